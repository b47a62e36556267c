//! `Test connection` names the step that failed.

use axum::{http::StatusCode, response::IntoResponse};
use plure_domain::{
    area::Endpoint,
    connection::{
        Target,
        erp::{AddedTable, BusinessCentralSettings, MappedSet},
    },
};
use plure_practice::stand_ins::microsoft::{self, CLIENT_SECRET, CONTOSO, WAREHOUSE_API};
use plure_tools::{Outside, Toolbox};

use super::Rig;

/// The last step, and what it said.
async fn last_step(rig: &Rig, toolbox: &Toolbox) -> Result<String, String> {
    let mut checks = toolbox.test_connection(&rig.site.world.admin.cx().await, rig.connection).await.unwrap();
    let last = checks.pop().unwrap();
    assert!(checks.iter().all(|check| check.outcome.is_ok()));
    last.outcome.map(|_| last.step.to_string()).map_err(|why| format!("{}: {why}", last.step))
}

async fn assert_fails(rig: &Rig, start: &str) {
    let failure = last_step(rig, &rig.toolbox()).await.unwrap_err();
    assert!(failure.starts_with(start), "{failure}");
}

fn refuse(rig: &Rig, words: &'static str) {
    rig.meddle(words, async |_, _| StatusCode::FORBIDDEN.into_response());
}

fn mapped(api: &str, set: &str) -> Vec<MappedSet> {
    vec![MappedSet { api: api.into(), set: set.into(), section: "bc_wms_picks".into() }]
}

#[tokio::test]
async fn each_fault_of_business_central_has_its_step() {
    let rig = Rig::new(Endpoint::Bc).await;
    assert_eq!(last_step(&rig, &rig.toolbox()).await.unwrap(), "Read data");
    let unallowed = last_step(&rig, &Toolbox::new(&Outside::default(), Default::default())).await.unwrap_err();
    assert!(unallowed.starts_with("Reach Microsoft Entra: ") && unallowed.contains("is not a public address"));
    refuse(&rig, "/companies");
    assert_fails(&rig, "Enter as the app's user: Grant the app API.ReadWrite.All").await;
    refuse(&rig, "/companyInformation");
    assert_fails(&rig, "Read data: Give the app permission sets").await;
    rig.edit_with_secret("wrong", |_| {}).await;
    assert_fails(&rig, "Sign in as the app: The client secret is wrong.").await;

    type Edit = fn(&mut BusinessCentralSettings);
    let faults: [(Edit, &str); 7] = [
        (|it| it.app.sign_in_url += "/nothing", "Reach Microsoft Entra: Check the sign-in address"),
        (|it| it.app.directory = "other.example".into(), "Sign in as the app: Entra knows no such directory."),
        (|it| it.app.client_id = uuid::Uuid::max().to_string(), "Sign in as the app: The directory has no app"),
        (|it| it.url += "2", "Reach the environment: Check the environment's name"),
        (|it| it.company = "Cronus".into(), "Find the company: The default company is none of these: Contoso (sample)"),
        (|it| it.mapped = mapped("a/b/v1.0", "picks"), "Read the API a/b/v1.0: There is no such API."),
        (|it| it.mapped = mapped(WAREHOUSE_API, "gone"), "Read the API contoso/warehouse/v1.0: No longer there: gone."),
    ];
    for (edit, failure) in faults {
        let mut settings = microsoft::business_central_settings(&rig.url, CONTOSO);
        edit(&mut settings);
        rig.edit_with_secret(CLIENT_SECRET, |connection| connection.target = Target::BusinessCentral(settings)).await;
        assert_fails(&rig, failure).await;
    }
}

#[tokio::test]
async fn each_fault_of_dataverse_has_its_step() {
    let rig = Rig::new(Endpoint::Crm).await;
    assert_eq!(last_step(&rig, &rig.toolbox()).await.unwrap(), "Read data");
    refuse(&rig, "WhoAmI");
    assert_fails(&rig, "Enter as the app's user: Add the app as an application user").await;
    refuse(&rig, "/accounts");
    assert_fails(&rig, "Read data: Give the application user a security role").await;

    let mut settings = microsoft::dataverse_settings(&rig.url);
    settings.tables.push(AddedTable::new("cts_gone", "Gone"));
    rig.edit(|connection| connection.target = Target::Dataverse(settings.clone())).await;
    assert_fails(&rig, "Find the added tables: No longer there: cts_gone.").await;
    settings.url += "2";
    rig.edit_with_secret(CLIENT_SECRET, |connection| connection.target = Target::Dataverse(settings)).await;
    assert_fails(&rig, "Sign in as the app: The directory has no service at this address.").await;
}
