//! The memory tools, their resource, and what the log keeps of them.

use futures_util::future::join_all;
use plure_domain::{audit::Action, layer::Layer};
use plure_service::{
    Paging,
    audit::{Cursor, Filter, Log},
    memory,
};
use serde_json::json;

use crate::{client::assert_refused, site::Site};

#[tokio::test]
async fn what_is_remembered_is_recalled_counted_and_forgotten() {
    let site = Site::new().await;
    let client = site.client().await;
    let note = json!({"key": "Albarán", "content": "A delivery note.", "kind": "glossary", "scope": "tenant"});
    let place = json!({"key": "Albarán", "area": "bc", "scope": "tenant"});
    assert_eq!(client.call("plure_remember", note).await.unwrap()["replaced"], false);
    assert_eq!(site.logged(Action::MemoryAdded).await[0].client.as_deref(), Some("Script"));

    let recalls = join_all((0..12).map(|_| client.call("plure_recall", json!({"query": "albaranes"})))).await;
    assert!(recalls.into_iter().all(|found| found.unwrap()["entries"][0]["content"] == "A delivery note."));
    let resource = client.result("resources/read", json!({"uri": "plure-bc://memory"})).await;
    assert_eq!(resource["contents"][0]["text"], "# Memory\n\n- **Albarán** (glossary, tenant): A delivery note.");
    let stored = memory::list(&site.world.admin.cx().await, &Default::default(), Paging::first(1)).await.unwrap();
    assert_eq!((stored.items[0].record.use_count, stored.items[0].record.last_used_at.is_some()), (12, true));

    assert_eq!(client.call("plure_forget", json!({"key": "albarán"})).await, Ok(json!({"deleted": place})));
    assert_eq!(client.call("plure_recall", json!({})).await, Ok(json!({"entries": [], "more": 0})));
}

#[tokio::test]
async fn the_instructions_and_the_resource_follow_the_tools() {
    let site = Site::new().await;
    let client = site.client_with(site.desk, true).await;
    let instructions = client.initialize().await.1;
    assert!(instructions.contains("`plure_recall` at the start") && instructions.contains("Never store passwords"));

    site.publish(site.desk, |agent| agent.limits.tools = Layer::only(["bc_sales_read"])).await;
    assert!(!client.initialize().await.1.contains("plure_re"));
    assert!(!client.result("resources/list", json!({})).await.to_string().contains("://memory"));
    let answer = client.post("resources/read", json!({"uri": "plure-bc://memory"})).await.answer().await;
    assert!(answer["error"]["message"].as_str().unwrap().contains("leave out `plure_recall`"), "{answer}");
}

#[tokio::test]
async fn a_credential_is_refused_and_kept_out_of_the_log() {
    let site = Site::new().await;
    let client = site.client().await;
    let (secret, phrase) = ("hunter22", "The password is hunter22");
    for (arguments, words) in [
        (json!({"key": "Portal", "content": phrase, "kind": "fact"}), "`content`: This looks like a password"),
        (json!({"key": "Portal password", "content": secret, "kind": "fact"}), "`content`: This looks like"),
        (json!({"key": "Portal", "content": "See tags.", "kind": "fact", "tags": [phrase]}), "`tags`: This looks like"),
        (json!({"key": "Portal", "content": "See tags.", "kind": "fact", "tags": phrase}), "`tags`: invalid type"),
        (json!({"key": "Portal", "content": "See kind.", "kind": phrase}), "`kind`: unknown variant"),
    ] {
        assert_refused(client.call("plure_remember", arguments).await, words);
    }
    client.call("plure_recall", json!({"query": phrase})).await.unwrap();
    let log = Log::of_tenant(&site.world.admin.cx().await).unwrap();
    for row in log.page(&Filter::default(), Cursor::Latest, 100).await.unwrap().rows {
        assert!(!format!("{row:?}").contains(secret), "{row:?}");
    }
    assert!(site.logged(Action::MemoryAdded).await.is_empty());
}
