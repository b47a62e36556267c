//! Personal tokens and an API key, with which scripts and the benchmark call the demo's endpoints.

use plure_domain::{Keyed, api_key::Permission, area::Endpoint, grant::TOKEN_DAYS};
use plure_service::{
    OpContext, Result, Service, accounts,
    api::keys::{self, NewKey},
    grants::{self, NewToken},
};

use crate::{Demo, sketch::unknown};

const PINNED_TO: &str = "WMS";

pub async fn add(service: &Service, demo: &mut Demo) -> Result<()> {
    let member = enter(service, demo, "member", &demo.tenant).await?;
    let other = enter(service, demo, "other_admin", &demo.other_tenant).await?;
    let pin = grants::usable_agents(&member).await?.into_iter().find(|(_, name)| name == PINNED_TO);
    let (pin, _) = pin.ok_or_else(|| unknown(PINNED_TO))?;

    let token = |name, endpoint: Endpoint| NewToken { days: *TOKEN_DAYS.end(), ..NewToken::new(name, endpoint) };
    let unpinned = Endpoint::ALL.iter().map(|&endpoint| (endpoint.key(), &member, token("Sample script", endpoint)));
    let pinned = ("bc_pinned_wms", &member, token("Sample scanner", Endpoint::Bc).with_agent(pin, true));
    let others = ("other_bc", &other, token("Sample script", Endpoint::Bc));
    for (key, cx, new) in unpinned.chain([pinned, others]).collect::<Vec<_>>() {
        demo.tokens.insert(key.to_owned(), grants::create_token(cx, new).await?);
    }
    let permissions = Permission::ALL.iter().copied().collect();
    let key = NewKey { name: "Sample pipeline".into(), days: *TOKEN_DAYS.end(), permissions };
    demo.api_key = keys::create(&enter(service, demo, "admin", &demo.tenant).await?, key).await?;
    Ok(())
}

pub async fn enter(service: &Service, demo: &Demo, who: &str, tenant: &str) -> Result<OpContext> {
    let login = &demo.accounts[who];
    accounts::sign_in(service, &login.email, &login.password.clone().into(), [127, 0, 0, 1].into()).await?.enter(tenant)
}
