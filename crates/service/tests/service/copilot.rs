use std::io::{Cursor, Read};

use plure_domain::{
    area::Endpoint,
    grant::{CopilotTools, Resource},
};
use plure_service::{
    DAY, Error, Result,
    copilot::{self, Of, REDIRECT, Server},
    drafts::Then,
    grants::{self, Choices},
    oauth::{registered, tokens::Issued},
    trash,
};
use serde_json::{Value, json};

use crate::{
    oauth_client::{Changes, Client, ISSUER, bearer, error, query_of},
    support::{World, problems},
};

const TO_TEAMS: Changes<'_> = &[("redirect_uri", REDIRECT), ("resource", "")];

async fn set_up() -> (World, Of, Client) {
    let world = World::new().await;
    let of = Of { agent: world.admin.add_agent("Desk", None, |_| {}).await, endpoint: Endpoint::Crm };
    let credentials = copilot::create(&world.admin.cx().await, of).await.unwrap();
    let client = Client { service: world.installation.service.clone(), credentials };
    (world, of, client)
}

async fn connect(world: &World, client: &Client, choices: Choices) -> Result<Issued> {
    let answer = client.approved_by(&world.member, TO_TEAMS, choices).await?;
    Ok(client.redeem(&query_of(&answer)["code"], TO_TEAMS).await.unwrap())
}

fn file(archive: &[u8], name: &str) -> Value {
    let (mut zip, mut text) = (zip::ZipArchive::new(Cursor::new(archive)).unwrap(), String::new());
    zip.by_name(name).unwrap().read_to_string(&mut text).unwrap();
    text.parse().unwrap()
}

#[tokio::test]
async fn its_grants_are_pinned_to_its_agent_and_endpoint_whatever_is_chosen() {
    let (world, of, client) = set_up().await;
    let (other, elsewhere) = (world.admin.add_agent("Other", None, |_| {}).await, world.outsider.cx().await);
    for choices in [
        Choices::default(),
        Choices { agent: Some(of.agent), lock: false, other_tenants: [elsewhere.tenant().id].into() },
        Choices { agent: Some(other), lock: true, ..Choices::default() },
    ] {
        let issued = connect(&world, &client, choices).await.unwrap();
        let caller = bearer(&client.service, &issued.access_token, Resource::Crm).await.unwrap();
        assert_eq!((caller.pin(), caller.tenants().len()), (Some(of.agent), 1));
        assert!(caller.select_agent("Other").await.is_err());
    }
    for endpoint in ["bc", "super"] {
        let request = client.ask(&[("redirect_uri", REDIRECT), ("resource", ""), ("scope", endpoint)]).await.unwrap();
        assert_eq!(request.fault().unwrap().code, "invalid_target");
    }
    assert!(matches!(client.approved_by(&world.outsider, TO_TEAMS, Choices::default()).await, Err(Error::NotFound)));
}

#[tokio::test]
async fn without_its_agent_the_client_gives_nothing() {
    let (world, of, client) = set_up().await;
    trash::delete(&world.admin.cx().await, of.agent).await.unwrap();
    assert!(problems(connect(&world, &client, Choices::default()).await).on("agent").next().is_some());

    world.installation.clock.shift(31 * DAY);
    trash::purge_expired(&client.service).await.unwrap();
    assert!(problems(client.ask(TO_TEAMS).await).to_string().contains("has been deleted"));
    grants::purge_expired(&client.service).await.unwrap();
    assert!(problems(client.ask(TO_TEAMS).await).to_string().contains("does not know the client"));
}

#[tokio::test]
async fn a_new_secret_keeps_the_grants_and_removal_ends_them() {
    let (world, of, mut client) = set_up().await;
    let (cx, issued) = (world.admin.cx().await, connect(&world, &client, Choices::default()).await.unwrap());
    problems(copilot::create(&cx, of).await);
    assert!(registered::list(&cx).await.unwrap().is_empty());

    let credentials = copilot::replace_secret(&cx, of).await.unwrap();
    assert_eq!(error(client.refresh(&issued).await), "invalid_client");
    client.credentials = credentials;
    let issued = client.refresh(&issued).await.unwrap();

    copilot::remove(&cx, of).await.unwrap();
    assert!(bearer(&client.service, &issued.access_token, Resource::Crm).await.is_none());
    assert_eq!(copilot::endpoints(&cx, of.agent).await.unwrap(), []);
}

#[tokio::test]
async fn each_download_updates_the_same_app_and_a_change_shows() {
    let (world, of, client) = set_up().await;
    let tools = [json!({"name": "crm_get", "description": "Reads.", "inputSchema": {"type": "object"}})];
    let (server, without_tools) =
        (Server { public_url: ISSUER, tools: &tools }, Server { public_url: ISSUER, tools: &[] });
    let download =
        async |id: &str, mode| copilot::download(&world.admin.cx().await, of, &server, id.into(), mode).await;
    let is_outdated =
        async |server| copilot::get(&world.admin.cx().await, of, server).await.unwrap().unwrap().is_outdated;
    for wrong in ["", "two words", &client.credentials.id] {
        assert!(problems(download(wrong, CopilotTools::Pinned).await).on("registration_id").next().is_some());
    }

    let pinned = download(" c2FtcGxl ", CopilotTools::Pinned).await.unwrap();
    assert_eq!(pinned.file_name, "desk-crm-copilot-1.0.1.zip");
    assert_eq!(file(&pinned.bytes, "tools.json"), json!({"tools": tools}));
    assert_eq!((is_outdated(&server).await, is_outdated(&without_tools).await), (false, true));

    let dynamic = download("c2FtcGxl", CopilotTools::Dynamic).await.unwrap();
    let [first, second] = [pinned, dynamic].map(|archive| file(&archive.bytes, "manifest.json"));
    assert_eq!((&second["id"], &second["version"]), (&first["id"], &json!("1.0.2")));
    assert!(!is_outdated(&without_tools).await);
    let saved = world.admin.save(Some(of.agent), Then::Keep, |agent| agent.instructions = "Be brief.".into()).await;
    assert!(!is_outdated(&server).await, "a draft changes nothing");
    world.admin.approve(saved.unwrap()).await.unwrap();
    assert!(is_outdated(&server).await);
}

#[tokio::test]
async fn a_draft_has_no_package() {
    let world = World::new().await;
    let saved = world.admin.save(None, Then::Keep, |agent| agent.name = "Soon".into()).await.unwrap();
    let of = Of { agent: plure_domain::AgentId(saved.subject.id()), endpoint: Endpoint::Bc };
    assert!(matches!(copilot::create(&world.admin.cx().await, of).await, Err(Error::Forbidden(_))));
}
