//! The stand-ins refuse what the real services refuse, or the other tests would prove little.

use axum::{
    Router,
    body::{Body, to_bytes},
    http::Request,
};
use plure_practice::stand_ins::microsoft::{self, CLIENT_SECRET, CONTOSO};
use serde_json::Value;
use tower::ServiceExt;

struct Direct {
    router: Router,
    token: String,
}

impl Direct {
    async fn signed_in(resource: &str) -> Self {
        let direct = Self { router: microsoft::router(microsoft::ALLOWANCE), token: String::new() };
        let app = microsoft::dataverse_settings("").app;
        let form = format!(
            "grant_type=client_credentials&client_id={}&client_secret={CLIENT_SECRET}&scope={resource}/.default",
            app.client_id
        );
        let form_type = [("content-type", "application/x-www-form-urlencoded")];
        let (_, answer) = direct.send("POST", &app.token_url(), &form_type, &form).await;
        Self { token: answer["access_token"].as_str().unwrap().to_owned(), ..direct }
    }

    async fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> (u16, Value) {
        let request = Request::builder().method(method).uri(path.replace(' ', "%20"));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let request =
            request.header("authorization", format!("Bearer {}", self.token)).body(Body::from(body.to_owned()));
        let (parts, body) = self.router.clone().oneshot(request.unwrap()).await.unwrap().into_parts();
        (parts.status.as_u16(), serde_json::from_slice(&to_bytes(body, usize::MAX).await.unwrap()).unwrap_or_default())
    }

    async fn get(&self, path: &str) -> (u16, Value) {
        self.send("GET", path, &[], "").await
    }
}

#[tokio::test]
async fn business_centrals() {
    let direct = Direct::signed_in("https://api.businesscentral.dynamics.com").await;
    let companies = microsoft::business_central_settings("", CONTOSO).url + "/api/v2.0/companies";
    let company = format!("{companies}({})", direct.get(&companies).await.1["value"][0]["id"].as_str().unwrap());
    let order = format!(
        "{company}/salesOrders({})",
        direct.get(&format!("{company}/salesOrders")).await.1["value"][0]["id"].as_str().unwrap()
    );
    for (method, path, headers, body, code) in [
        ("PATCH", order.clone(), &[][..], "{}", "BadRequest_InvalidToken"),
        ("DELETE", order.clone(), &[("if-match", "W/\"old\"")], "", "Request_EntityChanged"),
        ("PATCH", order.clone(), &[("if-match", "*")], r#"{"status": "Draft"}"#, "BadRequest"),
        ("PATCH", order, &[("if-match", "*")], r#"{"salesOrderLines": []}"#, "BadRequest"),
        (
            "GET",
            format!("{company}/customers?$filter=city eq 'A' or state eq 'B'"),
            &[],
            "",
            "BadRequest_MethodNotImplemented",
        ),
        ("GET", format!("{company}/salesOrderLines"), &[], "", "BadRequest"),
        ("POST", format!("{company}/salesShipments"), &[], "{}", "BadRequest_MethodNotAllowed"),
        ("GET", companies.replace(CONTOSO, microsoft::FABRIKAM), &[], "", "Authentication_InvalidCredentials"),
    ] {
        assert_eq!(direct.send(method, &path, headers, body).await.1["error"]["code"], code, "{method} {path}");
    }
    let ignored = direct.get(&format!("{company}/salesOrders?$filter=salesOrderLines/any(l:l/quantity eq -1)")).await;
    assert_eq!(ignored.1["value"].as_array().unwrap().len(), 7);
}

#[tokio::test]
async fn dataverses() {
    let direct = Direct::signed_in("/dataverse").await;
    let lead = format!("/dataverse/api/data/v9.2/leads({})", uuid::Uuid::max());
    assert_eq!(direct.get("/dataverse/api/data/v9.2/leads?$skip=1").await.0, 400);
    assert_eq!(direct.send("PATCH", &lead, &[("if-match", "*")], "{}").await.0, 404);
    assert_eq!(direct.send("PATCH", &lead, &[], "{}").await.0, 204);
    assert_eq!(direct.get(&lead).await.0, 200, "without If-Match, an update creates");
    assert_eq!(direct.send("PATCH", &lead, &[("if-match", "W/\"old\"")], "{}").await.0, 412);
}
