//! `/super`, and what staff's decisions do to a tenant's clients.

use axum::http::StatusCode;
use plure_domain::{agent::Definition, audit::Action, grant::Resource, tools::STAFF_TOOLS};
use plure_service::{
    StaffContext,
    audit::{Cursor, Filter, Log},
    grants::{self, NewToken},
    platform,
    sample::{self, SamplePerson},
};
use serde_json::json;

use crate::{
    client::{Client, assert_refused},
    site::{RECOVERY, Site},
};

async fn staff(site: &Site) -> (StaffContext, Client) {
    let person = SamplePerson { name: "Sam".into(), email: "sam@plur-e.example".into(), ..Default::default() };
    let cx = sample::create_staff(&site.world.installation.service, person).await.unwrap().as_staff().unwrap();
    let token = grants::create_staff_token(&cx, NewToken::new("Script", Resource::Super)).await.unwrap();
    (cx, Client::new(&site.router, "/super".to_owned(), token))
}

#[tokio::test]
async fn staff_list_disable_and_re_enable_a_tenants_agent() {
    let site = Site::new().await;
    let ((cx, staff), member) = (staff(&site).await, site.client_with(site.desk, true).await.session().await);
    let [list_tenants, list, disable, enable] = STAFF_TOOLS;
    assert_eq!(staff.tools().await, [RECOVERY, STAFF_TOOLS].concat());
    assert_eq!(staff.call(list_tenants, json!({})).await.unwrap()["tenants"][1]["tenant"], "fabrikam");
    assert_refused(staff.call(list, json!({"tenant": "nobody"})).await, "Argument `tenant`");
    let reasoned = |reason| json!({"tenant": "contoso", "agent": "Desk", "reason": reason});
    assert_refused(staff.call(disable, reasoned(" ")).await, "Argument `reason`");

    staff.call(disable, reasoned("Under review")).await.unwrap();
    assert_refused(member.hand_off("Quotes").await, "Plur-e has disabled the AI agent “Desk” (“Under review”).");
    let listed = staff.call(list, json!({"tenant": "contoso"})).await.unwrap();
    assert_eq!(listed["agents"][0]["disabled_by_staff"], "Under review");
    assert!(site.logged(Action::AgentBlocked).await[0].by_staff);

    staff.call(enable, json!({"tenant": "contoso", "agent": "Desk"})).await.unwrap();
    member.hand_off("Quotes").await.unwrap();
    let latest = Log::of_platform(&cx).page(&Filter::default(), Cursor::Latest, 1).await.unwrap().rows.remove(0);
    assert_eq!((latest.action, latest.object_name.as_str()), (Some(Action::ToolCalled), enable));

    site.execute("UPDATE users SET is_staff = false").await;
    assert_eq!(staff.status().await, StatusCode::UNAUTHORIZED);
}

#[tokio::test]
async fn a_platform_agent_is_selected_like_any_other() {
    let site = Site::new().await;
    let (cx, staff) = staff(&site).await;
    let definition = Definition { name: "Support".into(), instructions: "Be brief.".into(), ..Default::default() };
    let support = platform::agents::create(&cx, definition).await.unwrap();
    assert_refused(staff.select("Desk").await, "There is no AI agent with that name.");
    assert_eq!(staff.select("Support").await.unwrap()["instructions"], "Be brief.");

    platform::agents::set_disabled(&cx, support, true).await.unwrap();
    assert_eq!(staff.tools().await, RECOVERY);
    assert_refused(staff.call(STAFF_TOOLS[0], json!({})).await, "disabled");
}

#[tokio::test]
async fn a_suspended_tenants_clients_are_refused_with_the_reason() {
    let site = Site::new().await;
    let ((cx, _), member) = (staff(&site).await, site.client().await);
    platform::tenants::suspend(&cx, site.user.cx().await.tenant().id, "Unpaid").await.unwrap();
    assert_eq!(member.tools().await, RECOVERY);
    assert_refused(member.call("plure_list_agents", json!({})).await, "Plur-e has suspended contoso: Unpaid");
}
