//! What must hold of every page's markup.

use std::collections::BTreeMap;

use axum::http::header;
use scraper::Html;

use crate::{
    cases,
    forms::selector,
    site::{ANONYMOUS, Answer, Site, original},
};

/// Each page of the cases, the previews and states that their earlier steps lead to, and the pages of refusal.
async fn all_pages(site: &Site) -> Vec<(&'static str, Answer)> {
    let mut pages = Vec::new();
    for case in cases::all().await {
        if case.has_earlier_steps() {
            pages.push((case.page, case.prepare(&Site::new().await).await.0));
        } else if case.action().is_none() {
            pages.push((case.page, site.get(case.owner, &case.url).await));
            pages.push((case.page, site.get("member", &case.url).await));
        }
    }
    pages.push(("no route", site.get(ANONYMOUS, "/nowhere").await));
    pages.retain(|(_, answer)| answer.header(header::CONTENT_TYPE).starts_with("text/html"));
    pages
}

#[tokio::test]
async fn every_page_keeps_to_a_strict_security_policy_and_every_class_yields_css() {
    let site = Site::new().await;
    let (mut classes, mut stylesheet) = (BTreeMap::new(), String::new());
    for (name, answer) in all_pages(&site).await {
        let page = Html::parse_document(&answer.body);
        check_security_policy(name, answer.header(header::CONTENT_SECURITY_POLICY), &page);
        for element in page.select(&selector("[class]")) {
            classes.extend(element.value().classes().map(|class| (class.to_owned(), name)));
        }
        stylesheet = page.select(&selector("link[rel=stylesheet]")).next().unwrap().attr("href").unwrap().to_owned();
    }
    assert!(classes.contains_key("sidebar"), "no page was read");

    // Selectors escape the punctuation in a utility's name.
    let css = site.get(ANONYMOUS, &stylesheet).await.body.replace('\\', "");
    let ends_name = |rest: &str| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '-');
    classes.retain(|class, _| !css.split(&format!(".{class}")).skip(1).any(ends_name));
    assert!(classes.is_empty(), "classes without CSS, each with a page that has it: {classes:#?}");
}

fn check_security_policy(name: &str, policy: &str, page: &Html) {
    for directive in ["default-src 'none'", "form-action 'self'", "base-uri 'none'", "frame-ancestors 'none'"] {
        assert!(policy.contains(directive), "{name} lacks {directive}");
    }
    assert!(!policy.contains("'unsafe-"), "{name} has {policy}");
    assert_eq!(page.select(&selector("style, [style]")).count(), 0, "{name} has styles that its policy blocks");
    for script in page.select(&selector("script:not([src])")) {
        let nonce = script.attr("nonce").unwrap_or("missing");
        assert!(policy.contains(&format!("'nonce-{nonce}'")), "{name} has a script that its policy blocks");
    }
}

#[tokio::test]
async fn no_page_of_one_tenant_names_an_object_of_the_other() {
    let (site, original) = (Site::new().await, original().await);
    let pages = cases::all().await.into_iter().filter(|case| case.page.starts_with("/t/") && case.action().is_none());
    for case in pages {
        let url = case.url.replacen(&original.demo.tenant, &original.demo.other_tenant, 1);
        let page = site.get("other_admin", &url).await.body;
        // The page's own URL is in its forms, and tells the visitor nothing new.
        let leaked: Vec<_> =
            original.objects.telltales().filter(|each| page.contains(each) && !url.contains(each)).collect();
        assert!(leaked.is_empty(), "{} shows {leaked:?}", case.page);
    }
}
