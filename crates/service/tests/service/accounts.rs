use plure_domain::{area::Level, layer::Layer};
use plure_service::{Error, drafts::Then};

use crate::support::{World, problems};

#[tokio::test]
async fn a_tenant_starts_with_seven_system_agents_and_keeps_its_own_apart() {
    let World { admin, outsider, installation: _keep, .. } = World::new().await;
    let role = admin.add_role("Sales", &[("bc_sales", Level::Read)]).await;
    let agent = admin.add_agent("Quotes", None, |agent| agent.limits.roles = Layer::only([role])).await;
    assert_eq!(admin.cx().await.policy().await.unwrap().agents().len(), 8);
    assert_eq!(outsider.cx().await.policy().await.unwrap().agents().len(), 7);
    assert!(matches!(outsider.save(Some(agent), Then::Keep, |_| {}).await, Err(Error::NotFound)));
    let twin = admin.save(None, Then::Keep, |agent| agent.name = " QUOTES".into()).await;
    assert_eq!(problems(twin).to_string(), "name: There is already an agent named “Quotes”.");
}
