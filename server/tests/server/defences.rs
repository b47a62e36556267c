//! What stands round every form: its origin, its size, and the sign-in behind it.

use axum::http::{HeaderValue, StatusCode, header};
use plure_service::{DAY, MINUTE, settings};

use crate::{
    forms::Form,
    site::{ANONYMOUS, Site, original},
};

const SETTINGS: &str = "/t/contoso/settings";
const NEW_DOMAIN: &str = "tailspin.example";

async fn new_domains(site: &Site) -> Form {
    Form::all_on(&site.get("admin", SETTINGS).await.body, "domains").remove(0).with("domains", NEW_DOMAIN)
}

async fn is_stored(site: &Site) -> bool {
    let cx = site.account("admin").await.enter("contoso").unwrap();
    settings::get(&cx).await.unwrap().email_domains == [NEW_DOMAIN]
}

async fn admins_sign_in() -> Form {
    let login = &original().await.demo.accounts["admin"];
    Form::signing_in(&login.email, &login.password)
}

#[tokio::test]
async fn a_form_from_another_site_is_refused() {
    let site = Site::new().await;
    let form = new_domains(&site).await;
    // An older browser says only where the form came from.
    for relation in [Some("cross-site"), Some("same-site"), None] {
        let mut request = form.as_body_of(site.request("admin", "POST", SETTINGS));
        let headers = request.headers_mut();
        headers.insert(header::ORIGIN, HeaderValue::from_static("https://other.admin.example"));
        match relation {
            Some(relation) => headers.insert("sec-fetch-site", HeaderValue::from_static(relation)),
            None => headers.remove("sec-fetch-site"),
        };
        assert_eq!(site.send(request).await.status, StatusCode::FORBIDDEN, "{relation:?}");
    }
    site.get("admin", &format!("{SETTINGS}?{}", form.encode())).await;
    assert!(!is_stored(&site).await);

    site.post("admin", SETTINGS, &form).await;
    assert!(is_stored(&site).await, "the same form works from our own page");
}

#[tokio::test]
async fn the_eleventh_failed_sign_in_must_wait() {
    let (site, right) = (Site::new().await, admins_sign_in().await);
    let wrong = right.clone().with("password", "not the password");
    let status = async |form| site.post(ANONYMOUS, "/login", form).await.status;
    for _ in 0..10 {
        assert_eq!(status(&wrong).await, StatusCode::UNPROCESSABLE_ENTITY);
    }
    assert_eq!(status(&wrong).await, StatusCode::TOO_MANY_REQUESTS);
    assert_eq!(status(&right).await, StatusCode::TOO_MANY_REQUESTS);
    site.clock.shift(15 * MINUTE);
    assert_eq!(status(&right).await, StatusCode::SEE_OTHER);
}

#[tokio::test]
async fn the_session_cookie_is_kept_from_scripts_other_sites_and_plain_http() {
    let site = Site::new().await;
    assert_eq!(site.get(ANONYMOUS, "/login").await.session_cookie(), None);
    let answer = site.post(ANONYMOUS, "/login", &admins_sign_in().await).await;
    let attributes: Vec<_> = answer.session_cookie().unwrap().split("; ").collect();
    for expected in ["HttpOnly", "SameSite=Lax", "Secure", "Path=/"] {
        assert!(attributes.contains(&expected), "{expected} is not in {attributes:?}");
    }
}

#[tokio::test]
async fn signing_out_ends_the_session_on_the_server() {
    let site = Site::new().await;
    site.post("admin", "/logout", &Form::decode("do=sign_out")).await;
    assert!(site.get("admin", SETTINGS).await.header(header::LOCATION).starts_with("/login"));
}

#[tokio::test]
async fn a_form_that_is_held_back_until_after_signing_out_is_not_saved() {
    let site = Site::new().await;
    let (head, body) = new_domains(&site).await.as_body_of(site.request("second_admin", "POST", SETTINGS)).into_parts();
    let ((awaited, is_awaited), (release, released)) =
        (tokio::sync::oneshot::channel(), tokio::sync::oneshot::channel());
    let held = axum::body::Body::from_stream(futures_util::stream::once(async move {
        awaited.send(()).unwrap();
        released.await
    }));
    let (answer, ()) = tokio::join!(site.send(axum::http::Request::from_parts(head, held)), async {
        is_awaited.await.unwrap();
        site.post("second_admin", "/logout", &Form::decode("do=sign_out")).await;
        release.send(axum::body::to_bytes(body, usize::MAX).await.unwrap()).unwrap();
    });
    assert_eq!(answer.status, StatusCode::UNAUTHORIZED);
    assert!(!is_stored(&site).await);
}

#[tokio::test]
async fn a_body_over_the_limit_is_refused_by_name() {
    let site = Site::new().await;
    for kind in ["text", "@file"] {
        let form = new_domains(&site).await.with("padding", &(kind.to_owned() + &"x".repeat(4 << 20)));
        let answer = site.post("admin", SETTINGS, &form).await;
        assert_eq!(answer.status, StatusCode::PAYLOAD_TOO_LARGE);
        assert!(answer.body.contains("more than 4 MB"));
    }
    assert!(!is_stored(&site).await);
}

#[tokio::test]
async fn the_room_for_a_file_is_not_for_text_or_for_countless_fields() {
    let site = Site::new().await;
    let text = "x".repeat(5 << 20);
    let part = format!("--b\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\n{text}\r\n--b--\r\n");
    for (kind, body, words) in [
        ("application/x-www-form-urlencoded", format!("a={text}"), "more than 4 MB"),
        ("multipart/form-data; boundary=b", part, "more than 4 MB"),
        ("application/x-www-form-urlencoded", "a&".repeat(300_000), "fields, so nothing was saved"),
    ] {
        let request = site.request("admin", "POST", "/t/contoso/people/import").header(header::CONTENT_TYPE, kind);
        let answer = site.send(request.body(body.into()).unwrap()).await;
        assert_eq!(answer.status, StatusCode::PAYLOAD_TOO_LARGE);
        assert!(answer.body.contains(words), "{words}");
    }
}

#[tokio::test]
async fn an_upload_that_breaks_off_is_no_failure_of_the_servers() {
    let site = Site::new().await;
    let request = site.request("admin", "POST", "/t/contoso/people/import");
    let request = request.header(header::CONTENT_TYPE, "multipart/form-data; boundary=b");
    let chunks = futures_util::stream::iter([Ok("--b\r\n"), Err(std::io::Error::other("reset"))]);
    let answer = site.send(request.body(axum::body::Body::from_stream(chunks)).unwrap()).await;
    assert_eq!(answer.status, StatusCode::BAD_REQUEST);
    assert!(answer.body.contains("did not arrive whole"));
}

#[tokio::test]
async fn signing_in_leads_on_only_within_the_site() {
    let (site, form) = (Site::new().await, admins_sign_in().await);
    let elsewhere = ["https://other.example", "//other.example", "/\\other.example", "/\r\nx: y"];
    for (next, expected) in elsewhere.map(|next| (next, "/")).into_iter().chain([(SETTINGS, SETTINGS)]) {
        let answer = site.post(ANONYMOUS, "/login", &form.clone().with("next", next)).await;
        assert_eq!(answer.header(header::LOCATION), expected, "{next:?}");
    }
}

#[tokio::test]
async fn a_form_sent_after_the_sign_in_expired_comes_back_as_typed_and_unsaved() {
    let mut site = Site::new().await;
    let form = new_domains(&site).await;
    site.clock.shift(15 * DAY);
    let expired = site.post("admin", SETTINGS, &form).await;
    assert_eq!(expired.status, StatusCode::UNAUTHORIZED);

    let sign_in = Form::all_on(&expired.body, "sign_in").remove(0).filled_with(&admins_sign_in().await);
    let signed_in = site.post("admin", "/login", &sign_in).await;
    assert_eq!((signed_in.status, signed_in.header(header::LOCATION)), (StatusCode::TEMPORARY_REDIRECT, SETTINGS));
    site.keep_session("admin", &signed_in);

    let back = site.post("admin", SETTINGS, &sign_in).await;
    let offered = Form::all_on(&back.body, "domains").remove(0);
    assert_eq!(offered.get("domains"), NEW_DOMAIN);
    assert!(!back.body.contains(sign_in.get("password")));
    assert!(!is_stored(&site).await);

    site.post("admin", SETTINGS, &offered).await;
    assert!(is_stored(&site).await);
}
