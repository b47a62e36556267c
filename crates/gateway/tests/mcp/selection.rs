//! Choosing an agent and a tenant: by consent, by header, and by a call.

use plure_domain::{audit::Action, invitation::NewInvitation, layer::Audience, tools::HAND_OFF};
use plure_service::{
    audit::{Cursor, Log, Row},
    drafts::Then,
    grants::{Choices, NewToken},
    invitations, sample,
};
use serde_json::json;

use crate::{
    client::{assert_refused, names},
    site::{RECOVERY, Site, token},
};

#[tokio::test]
async fn a_selection_belongs_to_its_session_and_a_new_one_starts_at_the_consent_choice() {
    let site = Site::new().await;
    let client = site.client_with(site.desk, false).await;
    let (first, instructions) = client.initialize().await;
    assert!(instructions.ends_with("# Active AI agent: Desk\n\nGreet the caller."), "{instructions}");

    assert_eq!(first.select("Quotes").await.unwrap()["instructions"], "Quote in euros.");
    let read = first.result("resources/read", json!({"uri": "plure-bc://agent"})).await;
    assert_eq!(read["contents"][0]["text"], "# Active AI agent: Quotes\n\nQuote in euros.");
    assert_eq!(site.logged(Action::ResourceRead).await[0].object_name, "plure-bc://agent");
    assert_eq!(client.session().await.agent().await, "Desk");

    assert_refused(first.select("Nobody").await, "`plure_list_agents`");
    assert_eq!(first.on(site.replica(0).await).agent().await, "Quotes");
    first.select("none").await.unwrap();
    assert_eq!(first.agent().await, "none");
}

#[tokio::test]
async fn no_call_or_header_leaves_a_pin() {
    let site = Site::new().await;
    let client = site.client_with(site.quotes, true).await.session().await;
    let listed = client.call("plure_list_agents", json!({})).await.unwrap();
    assert_eq!(
        (names(&listed["agents"]), names(&listed["sub_agents"])),
        (vec!["Pricing".into(), "Quotes".into()], vec!["Pricing".into()])
    );
    for outside in ["Desk", "Sales"] {
        assert_refused(client.select(outside).await, "locked to “Quotes”");
        assert_eq!(client.with("x-plure-agent", outside).tools().await, RECOVERY);
    }
    assert_refused(client.call("select_tenant", json!({"tenant": "contoso"})).await, "locked");
    client.select("Pricing").await.unwrap();
    assert_eq!(client.with("x-plure-agent", "none").agent().await, "Quotes");
    client.select("none").await.unwrap();
    assert_eq!(client.agent().await, "Quotes");
}

#[tokio::test]
async fn the_header_fixes_the_agent_and_an_unknown_name_never_falls_back() {
    let site = Site::new().await;
    site.world.admin.add_agent("Almacén", None, |agent| agent.instructions = "Cuenta cajas.".into()).await;
    let client = site.client().await;
    for spelling in ["Almac%C3%A9n", "Almacén"] {
        let (named, instructions) = client.with("x-plure-agent", spelling).initialize().await;
        assert!(instructions.ends_with("Cuenta cajas."));
        assert_refused(named.select("none").await, "The agent is fixed");
    }
    let desk = client.with("x-plure-agent", "Desk").session().await;
    assert!(!desk.is_offered(HAND_OFF).await);
    assert_refused(desk.hand_off("Quotes").await, "fixed");
    for unknown in ["Nobody", "", "%FF%00"] {
        let named = client.with("x-plure-agent", unknown);
        assert_eq!(named.tools().await, RECOVERY);
        assert_refused(named.hand_off("Quotes").await, "there is no such AI agent");
    }
}

#[tokio::test]
async fn the_header_none_drops_the_consent_choice_and_still_lets_a_call_select() {
    let site = Site::new().await;
    let client = site.client_with(site.desk, false).await.with("x-plure-agent", "none").session().await;
    assert_eq!(client.agent().await, "none");
    client.select("Quotes").await.unwrap();
    assert_eq!(client.agent().await, "Quotes");
}

#[tokio::test]
async fn without_sessions_calls_follow_the_selection_and_lists_do_not() {
    let site = Site::new().await;
    site.publish(site.desk, |desk| desk.quick_prompts = vec!["¿Qué pedidos hay?".into()]).await;
    // So that `Desk` can still delegate once `Quotes` is disabled.
    site.world.admin.add_agent("Billing", Some(site.desk), |_| {}).await;
    let client = site.client_with(site.desk, false).await.modern();
    let listed = client.result("tools/list", json!({})).await;
    assert_eq!((&listed["ttlMs"], &listed["cacheScope"]), (&json!(0), &json!("private")));
    client.select("Quotes").await.unwrap();
    site.set_disabled(site.quotes, true).await;

    assert_refused(client.hand_off("Pricing").await, "disabled the AI agent “Quotes”");
    assert_eq!(client.result("tools/list", json!({})).await, listed);
    assert_eq!(names(&client.result("prompts/list", json!({})).await["prompts"]), ["que-pedidos-hay"]);
    let discovered = client.result("server/discover", json!({})).await;
    assert!(discovered["instructions"].as_str().unwrap().ends_with("Greet the caller."));
    assert_eq!(discovered["cacheScope"], "private");
    let result = client.result("tools/call", json!({"name": "plure_current_agent"})).await;
    assert_eq!(result["_meta"]["plure/agent"], "Quotes");
}

#[tokio::test]
async fn quick_prompts_follow_the_agent() {
    let site = Site::new().await;
    site.publish(site.desk, |desk| desk.quick_prompts = ["Open orders?", "Open orders!", "？"].map(Into::into).into())
        .await;
    let client = site.client().await.session().await;
    let get = json!({"name": "open-orders_2"});
    assert_eq!(client.post("prompts/get", get.clone()).await.answer().await["error"]["code"], -32602);
    client.select("Desk").await.unwrap();
    assert_eq!(
        names(&client.result("prompts/list", json!({})).await["prompts"]),
        ["open-orders", "open-orders_2", "_3"]
    );
    assert_eq!(client.result("prompts/get", get).await["messages"][0]["content"]["text"], "Open orders!");
}

#[tokio::test]
async fn a_grant_switches_only_among_its_tenants_and_each_write_names_one() {
    let site = Site::new().await;
    let (outsider, third) = (&site.world.outsider, site.world.installation.tenant("northwind").await);
    for administrator in [outsider, &third] {
        let roles = [administrator.add_role("Clerk", &[]).await].into();
        let invitation = NewInvitation { email: "clerk@contoso.example".into(), roles, ..Default::default() };
        let invited = invitations::invite(&administrator.cx().await, invitation).await.unwrap();
        let account = sample::account_of(&site.world.admin.cx().await, site.user.id()).await.unwrap();
        invitations::accept(&account, &invited.token.unwrap()).await.unwrap();
    }
    let other_tenants = [outsider.cx().await.tenant().id].into();
    let choices = Choices { agent: Some(site.desk), lock: false, other_tenants };
    let client = site.client_of(&site.user, NewToken { choices, ..token() }).await.session().await;
    let switch = async |tenant| client.call("select_tenant", json!({"tenant": tenant})).await;

    assert_refused(switch("northwind").await, "may work only in");
    client.hand_off("Quotes").await.unwrap();
    switch("fabrikam").await.unwrap();
    let now = client.current().await;
    assert_eq!(
        (&now["tenant"], &now["agent"], &now["handed_off_by"]),
        (&json!("fabrikam"), &json!(null), &json!(null))
    );
    assert_refused(client.select("Desk").await, "There is no AI agent with that name.");
    assert_eq!(site.last_call().await.object_name, "select_tenant");

    let mut entry = json!({"key": "Week", "content": "Starts on Monday.", "kind": "fact"});
    assert_refused(client.call("plure_remember", entry.clone()).await, "each write must name its own");
    entry["tenant"] = "contoso".into();
    assert_refused(client.call("plure_remember", entry.clone()).await, "not the active tenant");
    entry["tenant"] = "fabrikam".into();
    let there = Log::of_tenant(&outsider.cx().await).unwrap();
    let rows = there.page(&Default::default(), Cursor::Latest, 2).await.unwrap().rows;
    let misdirected = json!(rows.iter().map(Row::details).collect::<Vec<_>>()).to_string();
    assert!(misdirected.contains("active tenant") && !misdirected.contains("Monday"), "{misdirected}");
    client.call("plure_remember", entry).await.unwrap();
    for row in site.logged(Action::ToolCalled).await {
        assert!(!row.details().to_string().contains("fabrikam"), "{}", row.details());
    }
}

#[tokio::test]
async fn a_member_learns_nothing_of_a_draft_or_of_an_agent_whose_audience_they_have_left() {
    let site = Site::new().await;
    site.world.admin.save(None, Then::Keep, |agent| agent.name = "Layoffs".into()).await.unwrap();
    let client = site.client_with(site.quotes, false).await.session().await;
    assert_refused(client.select("Layoffs").await, "There is no AI agent with that name.");
    assert_eq!(client.with("x-plure-agent", "Layoffs").current().await["agent"], json!(null));

    let only_the_administrator = Audience::People([site.world.admin.id()].into());
    site.publish(site.desk, |agent| agent.limits.audience = only_the_administrator).await;
    let told = client.current().await.to_string();
    assert!(told.contains("cannot use") && !told.contains("Desk") && !told.contains("Quotes"), "{told}");
}

#[tokio::test]
async fn a_long_list_of_agents_is_cut_short_and_a_query_finds_the_rest() {
    let site = Site::new().await;
    let zone = |number| {
        let definition = plure_domain::agent::Definition {
            name: format!("Zone {number}"),
            parent: Some(site.desk),
            ..Default::default()
        };
        (plure_domain::AgentId::generate(), definition)
    };
    sample::add_agents(&site.world.admin.cx().await, (100..210).map(zone).collect()).await.unwrap();
    let client = site.client_with(site.desk, false).await;
    let all = client.call("plure_list_agents", json!({})).await.unwrap();
    assert_eq!((names(&all["agents"]).len(), &all["more"]), (100, &json!(true)));
    assert_eq!(names(&all["sub_agents"]).len(), 100);
    let found = client.call("plure_list_agents", json!({"query": "zone 209"})).await.unwrap();
    assert_eq!((names(&found["agents"]), &found["more"]), (vec!["Zone 209".to_owned()], &json!(false)));
    assert_eq!(names(&found["sub_agents"]), ["Zone 209"]);
}
