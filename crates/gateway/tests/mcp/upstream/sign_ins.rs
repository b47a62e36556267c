//! OAuth to another server. That server is our own `/bc`, which registers clients, demands PKCE and rotates tokens.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use axum::{
    Extension, Json,
    extract::Request,
    middleware::{Next, from_fn},
    response::IntoResponse,
};
use plure_domain::{ConnectionId, audit::Action, connection::upstream::Auth, people::Standing};
use plure_gateway::{
    mcp::{self, Endpoints},
    oauth::AuthorizationServer,
};
use plure_service::{
    ClientAddress, DAY, Error, Result, connections,
    grants::Choices,
    oauth::{Parameters, Throttle, consent, registered},
    people::{self, Bulk},
    upstream::{AcceptAs, sign_ins},
};
use plure_tools::Callback;
use serde_json::json;
use url::Url;

use super::{Rig, client_of, definition, listen, serve, settings, token};
use crate::{
    client::assert_refused,
    site::URL,
    support::{Caller, problems},
};

const TOOL: &str = "erp_plure_current_agent";

struct Protected {
    rig: Rig,
    issuer: String,
    /// Another authorization server, for the MCP server to name from then on.
    moved_to: Arc<OnceLock<String>>,
    id: ConnectionId,
}

/// Gives its address.
async fn serve_erp(rig: &Rig, moved_to: Arc<OnceLock<String>>) -> String {
    let ((listener, issuer), service) = (listen().await, &rig.site.world.installation.service);
    let (toolbox, stopping) = (rig.toolbox.clone(), rig.site.stop.subscribe());
    let endpoints =
        Endpoints { service: service.clone(), toolbox, public_url: issuer.clone(), allowed_origins: vec![], stopping };
    let (http, throttle, resource) = (Default::default(), Throttle::per_hour(0), format!("{issuer}/bc"));
    let oauth = AuthorizationServer { service: service.clone(), issuer: issuer.clone(), http, throttle }.router();
    let moving = from_fn(move |request: Request, next: Next| {
        let other = moved_to.get().filter(|_| request.uri().path().contains("oauth-protected-resource"));
        let metadata = other.map(|other| Json(json!({"resource": resource, "authorization_servers": [other]})));
        async { if let Some(metadata) = metadata { metadata.into_response() } else { next.run(request).await } }
    });
    let router =
        mcp::router(endpoints).merge(oauth).layer(moving).layer(Extension(ClientAddress([127, 0, 0, 1].into())));
    tokio::spawn(axum::serve(listener, router).into_future());
    issuer
}

impl Protected {
    /// An administrator has signed in, and accepted [`TOOL`].
    async fn new(auth: Auth) -> Self {
        Self::on(Rig::new().await, auth, "", "").await
    }

    async fn on(rig: Rig, auth: Auth, client_id: &str, secret: &str) -> Self {
        let moved_to = Arc::default();
        let issuer = serve_erp(&rig, Arc::clone(&moved_to)).await;
        let erp = definition("ERP", &format!("{issuer}/bc"), |it| (it.auth, it.client_id) = (auth, client_id.into()));
        let id = rig.connect(erp, secret).await;
        let protected = Self { rig, issuer, moved_to, id };
        let (rig, admin) = (&protected.rig, &protected.rig.site.world.admin);
        assert!(rig.read(id).await.problem().unwrap().to_string().contains("has to sign in"));
        protected.sign_in(admin).await;
        assert_eq!(rig.read(id).await.problem(), None);
        rig.accept(id, TOOL, AcceptAs::Read).await;
        protected
    }

    /// The query with which the other server sends `person` back.
    async fn consent(&self, person: &Caller) -> HashMap<String, String> {
        let (cx, service) = (person.cx().await, &self.rig.site.world.installation.service);
        let url = self.rig.toolbox.begin_sign_in(&cx, self.id).await.unwrap();
        let request = consent::read(service, &self.issuer, &Parameters::decode(url.query().unwrap().as_bytes())).await;
        let back =
            request.unwrap().approve(person.account(), None, Some(cx.tenant().id), Choices::default()).await.unwrap();
        assert!(back.starts_with(&format!("{URL}/connections/callback?")), "{back}");
        Url::parse(&back).unwrap().query_pairs().into_owned().collect()
    }

    async fn come_back(&self, person: &Caller, query: &HashMap<String, String>) -> Result<()> {
        let resumed = sign_ins::resume(person.account(), &query["state"]).await?;
        self.rig.toolbox.finish_sign_in(&resumed, Callback { code: &query["code"], issuer: Some(&query["iss"]) }).await
    }

    async fn sign_in(&self, person: &Caller) {
        self.come_back(person, &self.consent(person).await).await.unwrap();
    }

    /// Whom the other server took the latest call to come from.
    async fn last_caller(&self) -> String {
        let mut calls = self.rig.site.logged(Action::ToolCalled).await.into_iter();
        calls.find(|row| row.object_name == "plure_current_agent").unwrap().actor_name
    }

    async fn name_of(&self, person: &Caller) -> String {
        self.rig.admin().await.policy().await.unwrap().people.get(person.id()).unwrap().name.clone()
    }
}

#[tokio::test]
async fn each_person_is_given_the_link_and_then_calls_as_themselves() {
    let protected = Protected::new(Auth::PersonalOAuth).await;
    let (rig, id) = (&protected.rig, protected.id);
    let link = format!("{URL}/t/{}/connections/{id}/sign-in", rig.admin().await.tenant().slug);
    assert_refused(rig.client.call(TOOL, json!({})).await, &link);
    protected.sign_in(&rig.user).await;
    rig.client.call(TOOL, json!({})).await.unwrap();
    assert_eq!(protected.last_caller().await, protected.name_of(&rig.user).await);

    let other = rig.site.world.admin.add_person("bo", Standing::Member, &[rig.role]).await;
    assert_refused(client_of(&rig.router, &other, token()).await.call(TOOL, json!({})).await, &link);
    assert!(matches!(sign_ins::state(&rig.site.user.cx().await, id).await, Err(Error::NotFound)), "no role for it");
    protected.sign_in(&other).await;
    people::change_all(&rig.admin().await, [other.id()].into(), Bulk::Deactivate).await.unwrap();
    assert_eq!(sign_ins::count(&rig.admin().await, id).await.unwrap(), 2);

    let replica = rig.client.on(serve(&rig.site, rig.site.world.installation.replica().await).1);
    replica.call(TOOL, json!({})).await.unwrap();
    sign_ins::end(&rig.user.cx().await, id).await.unwrap();
    assert_refused(replica.call(TOOL, json!({})).await, &link);
}

#[tokio::test]
async fn a_sign_in_is_finished_once_by_whoever_began_it_and_for_the_issuer_it_began_with() {
    let protected = Protected::new(Auth::PersonalOAuth).await;
    let (user, admin) = (&protected.rig.user, &protected.rig.site.world.admin);
    let mut query = protected.consent(user).await;
    query.insert("iss".into(), format!("{}/other", protected.issuer));
    assert!(matches!(protected.come_back(user, &query).await, Err(Error::Invalid(_))));

    let query = protected.consent(user).await;
    assert!(matches!(protected.come_back(admin, &query).await, Err(Error::NotFound)));
    protected.come_back(user, &query).await.unwrap();
    assert!(matches!(protected.come_back(user, &query).await, Err(Error::NotFound)));
}

#[tokio::test]
async fn a_shared_sign_in_is_renewed_once_among_replicas_and_ends_with_its_address() {
    let protected = Protected::new(Auth::SharedOAuth).await;
    let (rig, id, world) = (&protected.rig, protected.id, &protected.rig.site.world);
    assert!(matches!(rig.toolbox.begin_sign_in(&rig.user.cx().await, id).await, Err(Error::NotFound)));
    let replica = rig.client.on(serve(&rig.site, world.installation.replica().await).1);
    for _ in 0..2 {
        // The access token expires. A refresh token that was used twice would revoke the grant.
        world.installation.clock.shift(DAY);
        let calls = [&rig.client, &replica, &rig.client, &replica].map(|client| client.call(TOOL, json!({})));
        futures_util::future::try_join_all(calls).await.unwrap();
    }
    assert_eq!(protected.last_caller().await, protected.name_of(&world.admin).await);

    rig.edit(id, |it| it.name = "Renamed".into()).await.unwrap();
    rig.client.call(TOOL, json!({})).await.unwrap();
    rig.edit(id, |it| settings(it).url = format!("{}/crm", protected.issuer)).await.unwrap();
    assert_refused(rig.client.call(TOOL, json!({})).await, "An administrator has to sign in");
    assert_eq!(sign_ins::count(&rig.admin().await, id).await.unwrap(), 0);
}

#[tokio::test]
async fn a_client_secret_can_be_replaced_and_goes_to_no_other_authorization_server() {
    let (rig, callback) = (Rig::new().await, format!("{URL}/connections/callback"));
    let client = registered::add(&rig.admin().await, "Gateway", &callback, true).await.unwrap();
    let donor = registered::add(&rig.admin().await, "Donor", &callback, true).await.unwrap();
    let protected = Protected::on(rig, Auth::SharedOAuth, &client.id, client.secret.as_deref().unwrap()).await;
    let (rig, id) = (&protected.rig, protected.id);
    let enter_new_secret = async || {
        let stored = connections::get(&rig.admin().await, id).await.unwrap().connection;
        let (seen, secret) = (stored.revision.to_string(), donor.secret.as_deref().unwrap().into());
        connections::update(&rig.admin().await, id, &seen, stored.definition, &secret).await.unwrap();
    };
    rig.site.execute("UPDATE clients SET secret_hash = (SELECT secret_hash FROM clients WHERE name = 'Donor')").await;
    enter_new_secret().await;
    rig.site.world.installation.clock.shift(DAY);
    rig.client.call(TOOL, json!({})).await.unwrap();

    protected.sign_in(&rig.site.world.admin).await;
    let other = serve_erp(rig, Arc::default()).await;
    protected.moved_to.set(other.clone()).unwrap();
    assert!(problems(rig.toolbox.begin_sign_in(&rig.admin().await, id).await).to_string().contains(&other));
    rig.site.world.installation.clock.shift(DAY);
    assert_refused(rig.client.call(TOOL, json!({})).await, "An administrator has to sign in");
    enter_new_secret().await;
    assert!(rig.toolbox.begin_sign_in(&rig.admin().await, id).await.unwrap().as_str().starts_with(&other));
}
