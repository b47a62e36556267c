//! SCIM over HTTP, with requests in the forms that Microsoft documents for Entra.

use axum::{
    Router,
    body::{Body, to_bytes},
    http::{Request, header},
};
use plure_domain::{
    people::{Person, Standing},
    sign_on::Mapping,
};
use plure_service::{
    grants,
    people::{self, Bulk},
    scim, sign_on,
};
use serde_json::{Value, json};
use tower::ServiceExt;

use crate::{
    site::{Site, URL, token},
    support::Caller,
};

const ENTERPRISE: &str = "urn:ietf:params:scim:schemas:extension:enterprise:2.0:User";

struct Directory {
    router: Router,
    token: String,
    admin: Caller,
}

impl Directory {
    async fn of(site: &Site, admin: &Caller) -> Self {
        let router = plure_gateway::scim::router(site.world.installation.service.clone(), URL);
        Self { router, token: scim::make_token(&admin.cx().await).await.unwrap(), admin: admin.clone() }
    }

    async fn send(&self, method: &str, path: &str, body: impl ToString) -> (u16, Value) {
        let request = Request::builder().method(method).uri(format!("/scim/v2/{path}"));
        let request = request.header(header::AUTHORIZATION, format!("Bearer {}", self.token));
        let response = self.router.clone().oneshot(request.body(Body::from(body.to_string())).unwrap()).await.unwrap();
        let status = response.status().as_u16();
        assert!(status == 204 || response.headers()[header::CONTENT_TYPE] == "application/scim+json");
        (status, serde_json::from_slice(&to_bytes(response.into_body(), usize::MAX).await.unwrap()).unwrap_or_default())
    }

    /// Returns its path.
    async fn create(&self, kind: &str, resource: Value) -> String {
        let (status, made) = self.send("POST", kind, resource).await;
        assert_eq!(status, 201, "{made}");
        made["meta"]["location"].as_str().unwrap().strip_prefix(&format!("{URL}/scim/v2/")).unwrap().to_owned()
    }

    async fn patch(&self, path: &str, operations: Value) -> (u16, Value) {
        self.send("PATCH", path, json!({"Operations": operations})).await
    }

    async fn count(&self, kind: &str, filter: &str) -> Value {
        let filter: String = form_urlencoded::byte_serialize(filter.as_bytes()).collect();
        self.send("GET", &format!("{kind}?filter={filter}"), "").await.1["totalResults"].take()
    }

    /// If they are active.
    async fn person(&self, email: &str) -> Option<Person> {
        let policy = self.admin.cx().await.policy().await.unwrap();
        policy.people.all().iter().find(|person| person.email == email).cloned()
    }
}

fn id(path: &str) -> &str {
    path.rsplit('/').next().unwrap()
}

#[tokio::test]
async fn a_user_is_created_found_and_changed_in_both_of_entras_dialects() {
    let site = Site::new().await;
    let entra = Directory::of(&site, &site.world.admin).await;
    assert_eq!(entra.count("Users", r#"userName eq "nobody""#).await, 0);
    let sent = json!({
        "externalId": "Ab-1", "userName": "Ana@Contoso.example", "active": true, "password": "never kept",
        "name": {"givenName": "Ana", "familyName": "Peña"}, "roles": [],
    });
    let ana = entra.create("Users", sent.clone()).await;
    assert_eq!(entra.person("ana@contoso.example").await.unwrap().name, "Ana Peña");
    let (status, twin) = entra.send("POST", "Users", sent).await;
    assert_eq!((status, &twin["scimType"]), (409, &json!("uniqueness")));

    let older = json!([
        {"op": "Replace", "path": "emails[type eq \"work\"].value", "value": "ana.ruiz@contoso.example"},
        {"op": "Replace", "path": "name.familyName", "value": "Ruiz"},
        {"op": "Add", "path": "nickName", "value": "Anita"},
        {"op": "Add", "path": format!("{ENTERPRISE}:manager"), "value": [{"value": "7"}]},
    ]);
    assert_eq!(entra.patch(&ana, older).await.0, 200);
    let newer = json!([
        {"op": "replace", "value": {"name.givenName": "Ana María", format!("{ENTERPRISE}:employeeNumber"): "42"}},
        {"op": "remove", "path": "NICKNAME"},
        {"op": "remove", "path": format!("{ENTERPRISE}:manager")},
    ]);
    let mut changed = entra.patch(&ana, newer).await.1;
    changed["meta"].take();
    let expected = json!({
        "schemas": [plure_domain::scim::USER, ENTERPRISE], "id": id(&ana), "meta": null, "active": true, "roles": [],
        "externalId": "Ab-1", "userName": "Ana@Contoso.example",
        "name": {"givenName": "Ana María", "familyName": "Ruiz"},
        "emails": [{"type": "work", "value": "ana.ruiz@contoso.example"}], ENTERPRISE: {"employeeNumber": "42"},
    });
    assert_eq!(changed, expected);
    assert_eq!(entra.person("ana.ruiz@contoso.example").await.unwrap().name, "Ana María Ruiz");
    for (filter, count) in [
        (r#"USERNAME Eq "ana@contoso.example" and externalId eq "Ab-1""#, 1),
        (r#"emails[type eq "work"].value eq "ana.ruiz@contoso.example""#, 1),
        (r#"externalId eq "ab-1""#, 0),
        (r#"userName eq "x\" or 1=1 --""#, 0),
    ] {
        assert_eq!(entra.count("Users", filter).await, count, "{filter}");
    }
}

#[tokio::test]
async fn deprovisioning_is_a_deactivation_and_no_way_back_to_administering() {
    let site = Site::new().await;
    let (admin, email) = (&site.world.admin, "clerk@contoso.example");
    let (entra, client) = (Directory::of(&site, admin).await, site.client().await);
    let clerk = entra.create("Users", json!({"userName": email})).await;
    people::change_all(&admin.cx().await, [site.user.id()].into(), Bulk::Appoint(Standing::Administrator))
        .await
        .unwrap();
    let set_active = async |path, value: Value| {
        entra.patch(path, json!([{"op": "Replace", "path": "active", "value": value}])).await
    };

    assert_eq!(set_active(&clerk, "False".into()).await.1["active"], false);
    assert_eq!((entra.person(email).await, client.status().await.as_u16()), (None, 401));
    assert_eq!(entra.count("Users", &format!("userName eq \"{email}\"")).await, 1);
    set_active(&clerk, true.into()).await;
    assert_eq!((entra.person(email).await.unwrap().standing, client.status().await.as_u16()), (Standing::Member, 401));

    grants::create_token(&site.user.cx().await, token()).await.unwrap();
    assert_eq!((entra.send("DELETE", &clerk, "").await.0, entra.send("GET", &clerk, "").await.0), (204, 404));
    let former = people::get(&admin.cx().await, site.user.id()).await.unwrap();
    assert!(!former.active && former.person.roles.is_empty());
    assert_eq!(
        grants::list(&admin.cx().await, &Default::default(), plure_service::Paging::first(9)).await.unwrap().total,
        0
    );

    let last = entra.create("Users", json!({"userName": "admin@contoso.example"})).await;
    let (status, refusal) = set_active(&last, false.into()).await;
    assert!(status == 400 && refusal["detail"].as_str().unwrap().contains("no active administrator"), "{refusal}");
}

#[tokio::test]
async fn it_takes_over_no_account_and_reaches_no_other_tenant() {
    let site = Site::new().await;
    let (ours, theirs) =
        (Directory::of(&site, &site.world.admin).await, Directory::of(&site, &site.world.outsider).await);
    let (email, before) = ("clerk@contoso.example", ours.person("clerk@contoso.example").await.unwrap());
    let clerk = ours.create("Users", json!({"userName": email, "displayName": "Renamed"})).await;
    assert_eq!(ours.send("PUT", &clerk, json!({"userName": "taken@contoso.example"})).await.0, 200);
    let namesake = theirs.create("Users", json!({"userName": email})).await;
    assert_ne!(theirs.person(email).await.unwrap().id, before.id);
    theirs.send("DELETE", &namesake, "").await;
    assert_eq!(ours.person(email).await, Some(before));

    let group = ours.create("Groups", json!({"displayName": "Sales"})).await;
    for (method, path) in [("GET", &clerk), ("PUT", &clerk), ("DELETE", &clerk), ("GET", &group), ("DELETE", &group)] {
        assert_eq!(theirs.send(method, path, json!({"userName": email})).await.0, 404, "{method} {path}");
    }
    let smuggled = json!({"displayName": "Ours", "members": [{"value": id(&clerk)}]});
    assert_eq!(theirs.send("POST", "Groups", smuggled).await.0, 400);
    assert_eq!(theirs.send("GET", "Groups", "").await.1["totalResults"], 0);
    scim::revoke_token(&site.world.admin.cx().await).await.unwrap();
    assert_eq!(ours.send("GET", "Users", "").await.0, 401);
}

#[tokio::test]
async fn roles_follow_provisioned_groups() {
    let site = Site::new().await;
    let entra = Directory::of(&site, &site.world.admin).await;
    let (mut users, names) = (Vec::new(), ["a", "b", "c"].map(|name| format!("{name}@contoso.example")));
    for name in &names {
        users.push(id(&entra.create("Users", json!({"userName": name})).await).to_owned());
    }
    let holders = async || {
        let policy = site.world.admin.cx().await.policy().await.unwrap();
        String::from_iter(
            policy.people.holding(site.clerk).iter().filter(|it| names.contains(&it.email)).map(|it| &it.email[..1]),
        )
    };
    let group = entra
        .create("Groups", json!({"displayName": "Sales", "externalId": "G-1", "members": [{"value": users[0]}]}))
        .await;
    sign_on::map_group(&site.world.admin.cx().await, Mapping { group: "g-1".into(), role: site.clerk }).await.unwrap();
    assert_eq!(holders().await, "a");
    let everyone = Vec::from_iter(users.iter().map(|user| json!({"$ref": null, "value": user})));
    for (operation, left) in [
        (json!({"op": "Add", "path": "members", "value": everyone}), "abc"),
        (json!({"op": "Remove", "path": "members", "value": [{"$ref": null, "value": users[0]}]}), "bc"),
        (json!({"op": "remove", "path": format!("members[value eq \"{}\"]", users[1])}), "c"),
        (json!({"op": "Replace", "path": "displayName", "value": "Ventas"}), "c"),
    ] {
        assert_eq!(
            (entra.patch(&group, json!([operation])).await.0, holders().await.as_str()),
            (204, left),
            "{operation}"
        );
    }
    assert_eq!(
        entra.count("Groups", &format!("displayName eq \"ventas\" and members[value eq \"{}\"]", users[2])).await,
        1
    );
    assert_eq!(entra.send("GET", &format!("{group}?excludedAttributes=members"), "").await.1["members"], Value::Null);
    assert_eq!(entra.send("POST", "Groups", json!({"displayName": "VENTAS"})).await.0, 409);
    let page = entra.send("GET", "Users?startIndex=3&count=2", "").await.1;
    assert_eq!(
        (&page["totalResults"], &page["itemsPerPage"], &page["Resources"][0]["id"]),
        (&json!(3), &json!(1), &json!(users[2]))
    );
    assert_eq!((entra.send("DELETE", &group, "").await.0, holders().await.as_str()), (204, ""));
}

#[tokio::test]
async fn a_bad_request_is_refused_whole_with_its_kind() {
    let site = Site::new().await;
    let entra = Directory::of(&site, &site.world.admin).await;
    let ana = entra.create("Users", json!({"userName": "ana@contoso.example"})).await;
    let before = entra.send("GET", &ana, "").await;
    for (operation, kind) in [
        (json!({"op": "move", "path": "title"}), "invalidSyntax"),
        (json!({"op": "remove"}), "noTarget"),
        (json!({"op": "add", "path": "emails[type eq", "value": "a"}), "invalidPath"),
        (json!({"op": "add", "path": "userName.part", "value": "a"}), "invalidPath"),
        (json!({"op": "replace", "path": "active", "value": "maybe"}), "invalidValue"),
        (json!({"op": "replace", "path": "userName", "value": "no address"}), "invalidValue"),
        (json!({"op": "replace", "path": "externalId", "value": "a\u{0}"}), "invalidValue"),
        (json!({"op": "replace", "path": "title", "value": "a".repeat(40_000)}), "invalidValue"),
        (json!({"op": "replace", "path": "userName", "value": "clerk@contoso.example"}), "uniqueness"),
    ] {
        let refusal =
            entra.patch(&ana, json!([{"op": "add", "path": "nickName", "value": "Anita"}, operation])).await.1;
        assert_eq!(refusal["scimType"], kind, "{refusal}");
    }
    assert_eq!(entra.send("GET", &ana, "").await, before);
    for (method, path, body, status) in [
        ("POST", "Users", "[".repeat(10_000), 400),
        ("POST", "Users", " ".repeat(5 << 20), 413),
        ("GET", "Users?filter=userName+co+%22a%22", String::new(), 400),
        ("GET", "Users?filter=title+eq+%22a%22", String::new(), 400),
        ("GET", "Users?count=many", String::new(), 400),
        ("GET", "Users?startIndex=9223372036854775807", String::new(), 200),
        ("GET", "Users/7", String::new(), 404),
        ("DELETE", "Users", String::new(), 405),
        ("GET", "Schemas/urn:ietf:params:scim:schemas:core:2.0:User", String::new(), 200),
        ("GET", "ServiceProviderConfig", String::new(), 200),
    ] {
        assert_eq!(entra.send(method, path, body).await.0, status, "{method} {path}");
    }
}

#[tokio::test]
async fn a_path_cannot_store_the_key_that_makes_text_be_read_as_json() {
    let site = Site::new().await;
    let entra = Directory::of(&site, &site.world.admin).await;
    let ana = entra.create("Users", json!({"userName": "ana@contoso.example"})).await;
    let key = "$serde_json::private::RawValue";
    for path in [format!("ims[{key} eq \"[\"].value"), format!("ims[type eq \"a\"].{key}"), format!("{key}:a")] {
        let refusal = entra.patch(&ana, json!([{"op": "add", "path": path, "value": "["}])).await.1;
        assert_eq!(refusal["scimType"], "invalidPath", "{path}");
    }
    assert_eq!(entra.send("GET", &ana, "").await.0, 200);
}

#[tokio::test]
async fn a_leavers_address_brings_back_nobody_but_the_leaver() {
    let site = Site::new().await;
    let (entra, email) = (Directory::of(&site, &site.world.admin).await, "clerk@contoso.example");
    let user = |id: &str, active: bool| json!({"userName": email, "externalId": id, "active": active});
    let leaver = entra.create("Users", user("leaver", false)).await;
    assert_eq!(entra.send("PUT", &leaver, user("new hire", true)).await.0, 409);
    entra.send("DELETE", &leaver, "").await;
    assert_eq!(entra.send("POST", "Users", user("new hire", true)).await.0, 409);
    assert_eq!(entra.person(email).await, None);
    entra.create("Users", user("leaver", true)).await;
    assert_eq!(entra.person(email).await.unwrap().id, site.user.id());
}

#[tokio::test]
async fn one_patch_cannot_multiply_its_size_or_its_work() {
    let site = Site::new().await;
    let entra = Directory::of(&site, &site.world.admin).await;
    let ana = entra.create("Users", json!({"userName": "ana@contoso.example"})).await;
    let add = |count| json!({"op": "add", "path": "emails", "value": vec![json!({"type": "w"}); count]});
    let fill = |size| json!({"op": "replace", "path": "emails[type eq \"w\"].value", "value": "a".repeat(size)});
    let many = Vec::from_iter([add(10_000)].into_iter().chain(vec![json!({"op": "remove", "path": "title"}); 999]));
    for (operations, kind) in [
        (json!([add(11), fill(1)]), "invalidPath"),
        (json!([add(1), fill(40_000)]), "invalidPath"),
        (json!(many), "tooMany"),
    ] {
        assert_eq!(entra.patch(&ana, operations).await.1["scimType"], kind);
    }
}
