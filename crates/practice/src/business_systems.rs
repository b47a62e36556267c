//! The sample companies' connections to the stand-ins for Business Central and Dataverse.

use plure_domain::{
    area::Level,
    connection::{
        ConnectionDefinition, Target, WriteMode,
        erp::{AddedTable, BusinessCentralSettings, DataverseSettings, EntraApp, MappedSet},
    },
};
use plure_service::{Approval, OpContext, Result, Service, connections, roles, sample};

use crate::{
    contoso, fabrikam,
    stand_ins::microsoft::{self, CLIENT_SECRET, CONTOSO, FABRIKAM, WAREHOUSE_API},
};

/// Movements are left out, to show a section with nothing behind it.
const MAPPED: [(&str, &str); 5] = [
    ("warehouseReceipt", "bc_wms_receipts"),
    ("warehouseShipment", "bc_wms_shipments"),
    ("putAway", "bc_wms_putaways"),
    ("pick", "bc_wms_picks"),
    ("binCount", "bc_wms_counts"),
];
const ROLE_WITH_EVERY_TABLE: &str = "Full CRM";

pub async fn connect(service: &Service, url: &str) -> Result<()> {
    if let Some(cx) = sample::administrator(service, contoso::COMPANY.slug).await? {
        let with_lines = |(document, section): (&str, &str)| {
            let mapped = |set| MappedSet { api: WAREHOUSE_API.to_owned(), set, section: section.to_owned() };
            [format!("{document}s"), format!("{document}Lines")].map(mapped)
        };
        let mapped = MAPPED.into_iter().flat_map(with_lines).collect();
        let settings = BusinessCentralSettings { mapped, ..microsoft::business_central_settings(url, CONTOSO) };
        point(&cx, "Business Central (sample)", Target::BusinessCentral(settings)).await?;

        let warranties = AddedTable::new("cts_warranty", "Warranty");
        let settings = DataverseSettings { tables: vec![warranties.clone()], ..microsoft::dataverse_settings(url) };
        point(&cx, "Dynamics 365 (sample)", Target::Dataverse(settings)).await?;
        give(&cx.refreshed().await?, &warranties.area).await?;
    }
    if let Some(cx) = sample::administrator(service, fabrikam::COMPANY.slug).await? {
        let settings = microsoft::business_central_settings(url, FABRIKAM);
        point(&cx, "Business Central (sample)", Target::BusinessCentral(settings)).await?;
    }
    Ok(())
}

/// Adds the connection, or moves it with the demo. One that has been pointed at a real system is left alone.
async fn point(cx: &OpContext, name: &str, mut target: Target) -> Result<()> {
    let (all, secret) = (connections::list(cx).await?, CLIENT_SECRET.into());
    let Some(stored) = all.into_iter().map(|it| it.connection).find(|it| it.endpoint() == target.endpoint()) else {
        let definition = ConnectionDefinition { name: name.to_owned(), writes: WriteMode::default(), target };
        return connections::create(cx, definition, &secret).await.map(drop);
    };
    let is_sample = |stored: &EntraApp, ours: &EntraApp| stored.client_id == ours.client_id;
    match (&stored.definition.target, &mut target) {
        (Target::BusinessCentral(stored), Target::BusinessCentral(ours)) if is_sample(&stored.app, &ours.app) => {
            (ours.company, ours.mapped) = (stored.company.clone(), stored.mapped.clone());
        }
        (Target::Dataverse(stored), Target::Dataverse(ours)) if is_sample(&stored.app, &ours.app) => {
            ours.tables.clone_from(&stored.tables);
        }
        _ => return Ok(()),
    }
    if target == stored.definition.target {
        return Ok(());
    }
    sample::move_connection(cx, &stored, target, &secret).await
}

/// The area is there only if its connection has just been added.
async fn give(cx: &OpContext, area: &str) -> Result<()> {
    let policy = cx.policy().await?;
    let role = policy.role_named(ROLE_WITH_EVERY_TABLE).filter(|_| policy.catalog.find_area(area).is_some());
    let Some(mut role) = role.cloned() else { return Ok(()) };
    role.definition.levels.insert(area.to_owned(), Level::Write);
    let approval = Approval::of(&roles::preview(cx, vec![role.clone()]).await?);
    roles::update(cx, vec![role], Some(approval)).await.map(drop)
}
