use plure_service::{
    drafts::Then,
    settings::{self, TwoPerson, change_two_person_rule},
};

use crate::support::World;

#[tokio::test]
async fn domains_are_saved_whole_or_not_at_all() {
    let World { installation: site, admin, outsider, .. } = World::new().await;
    let cx = admin.cx().await;
    settings::set_email_domains(&cx, "@A.example;\r\nb.example", "").await.unwrap();
    assert_eq!(settings::get(&cx).await.unwrap().email_domains, ["a.example", "b.example"]);
    assert_eq!(site.last_details(cx.tenant().id).await["after"]["domains"][1], "b.example");
    assert!(settings::get(&outsider.cx().await).await.unwrap().email_domains.is_empty());

    let (seen, too_many) = ("a.example,b.example", (1..=21).map(|n| format!("d{n}.example ")).collect::<String>());
    for (typed, seen, refusal) in [
        (too_many.as_str(), seen, "domains: The limit is 20 domains; “d21.example” is past it."),
        ("c.example, *.example", seen, "domains: “*.example” is a wildcard. List each domain in full."),
        ("c.example", "", "seen: This was changed elsewhere after you opened it, so nothing was saved."),
    ] {
        assert_eq!(site.refusal(settings::set_email_domains(&cx, typed, seen)).await, refusal);
    }
}

#[tokio::test]
async fn the_two_person_rule_needs_two_people_to_turn_on_and_two_to_turn_off() {
    let World { installation: site, admin, reviewer, member, outsider } = World::new().await;
    let (alone, cx) = (outsider.cx().await, admin.cx().await);
    assert!(site.refusal(change_two_person_rule(&alone, TwoPerson::TurnOn)).await.starts_with("The rule needs two"));
    change_two_person_rule(&cx, TwoPerson::TurnOn).await.unwrap();
    site.refusal(change_two_person_rule(&cx, TwoPerson::AgreeToTurnOff)).await;
    change_two_person_rule(&cx, TwoPerson::AskToTurnOff).await.unwrap();
    assert!(
        site.refusal(change_two_person_rule(&cx, TwoPerson::AgreeToTurnOff)).await.starts_with("You asked for this")
    );
    site.assert_forbidden(change_two_person_rule(&member.cx().await, TwoPerson::AgreeToTurnOff)).await;
    assert!(settings::get(&cx).await.unwrap().two_person);

    change_two_person_rule(&reviewer.cx().await, TwoPerson::AgreeToTurnOff).await.unwrap();
    assert!(!settings::get(&cx).await.unwrap().two_person);
    insta::assert_snapshot!(site.last_logged(cx.tenant().id, 3).await.join("\n"), @r"
    admin settings.two_person_on contoso
    admin settings.two_person_off_asked contoso
    reviewer settings.two_person_off contoso
    ");
}

#[tokio::test]
async fn under_the_two_person_rule_nobody_publishes_their_own_work() {
    let World { installation: site, admin, reviewer, .. } = World::new().await;
    let agent = admin.add_agent("Quotes", None, |_| {}).await;
    change_two_person_rule(&admin.cx().await, TwoPerson::TurnOn).await.unwrap();
    let reword = |then| admin.save(Some(agent), then, |agent| agent.description = "New".into());
    let forbidden = "The two-person rule is on, so someone else must publish your work.";
    assert_eq!(site.refusal(reword(Then::Publish)).await, forbidden);
    let submitted = reword(Then::Submit).await.unwrap();
    assert_eq!(site.refusal(admin.approve(submitted)).await, forbidden);
    assert_eq!(reviewer.approve(submitted).await.unwrap(), 2);
}
