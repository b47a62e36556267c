//! The rules that need no server: money, schedules, and what is shown of a step.

use jiff::Timestamp;
use plure_domain::{
    model::{ModelDefinition, Money},
    run::shortened,
    trigger::Schedule,
};
use plure_service::{Millis, triggers::upcoming};
use plure_tools::Toolbox;

#[test]
fn money_is_read_exactly_or_not_at_all() {
    for (typed, exact) in [("3", "3.00"), (" $0.075", "0.075"), ("1,5", "1.50"), (".000001", "0.000001")] {
        assert_eq!(Money::parse(typed).map(Money::exact).as_deref(), Some(exact));
    }
    for typed in ["", ".", "-1", "1e3", "1,000", "1.2.3", "0.0000001", "99999999999999999999", "NaN"] {
        assert_eq!(Money::parse(typed), None, "{typed}");
    }
}

#[test]
fn a_reply_within_some_money_never_costs_more() {
    let model = ModelDefinition { input_price: Money(333_333), output_price: Money(1_700_001), ..Default::default() };
    for money in (400..90_000).step_by(37).map(Money) {
        assert!(model.cost(1_001, model.reply_within(money, 1_001)) <= money);
    }
}

/// Each from the one before, as the server finds them.
fn firings(cron: &str, from: &str) -> Vec<String> {
    let schedule = Schedule { cron: cron.to_owned(), zone: "Europe/Madrid".to_owned() };
    let next = |at: &Millis| Some(upcoming(&schedule, at + 400, 1).unwrap()[0]);
    let all = std::iter::successors(Some(from.parse::<Timestamp>().unwrap().as_millisecond()), next);
    all.skip(1).take(3).map(|at| Timestamp::from_millisecond(at).unwrap().to_string()).collect()
}

#[test]
fn a_time_of_day_fires_once_when_the_clocks_go_back() {
    let expected = ["2027-10-31T00:30:00Z", "2027-10-31T13:30:00Z", "2027-11-01T01:30:00Z"];
    assert_eq!(firings("30 2,14 * * *", "2027-10-30T20:00:00Z"), expected);
}

#[test]
fn a_time_of_day_that_the_clocks_skip_fires_right_after() {
    let expected = ["2027-03-28T01:00:00Z", "2027-03-29T00:30:00Z", "2027-03-30T00:30:00Z"];
    assert_eq!(firings("30 2 * * *", "2027-03-27T20:00:00Z"), expected);
}

#[test]
fn what_is_no_schedule_is_refused_by_its_field() {
    let refused = |cron: &str, zone: &str| {
        upcoming(&Schedule { cron: cron.to_owned(), zone: zone.to_owned() }, 0, 1).unwrap_err().0.remove(0).field
    };
    for cron in ["", "* * * *", "* * * * * *", "61 * * * *", "*/0 * * * *", "0 0 31 2 *", "é * * * *"] {
        assert_eq!(refused(cron, "UTC"), "cron", "{cron}");
    }
    assert_eq!(refused("0 7 * * *", "Europe/Atlantis"), "zone");
}

#[test]
fn credentials_are_masked_by_name_and_by_the_tools_own_rule() {
    let toolbox = Toolbox::new(&Default::default(), Default::default());
    let remembered = r#"{"key": "Portal", "content": "The password: hunter22"}"#;
    let answered = r#"It was approved and done. {"id": 7, "token": "hunter22"}"#;
    for (tool, text) in
        [("plure_remember", remembered), ("plure_remember", &remembered[..remembered.len() - 1]), ("a_write", answered)]
    {
        let shown = toolbox.masked(tool, text);
        assert!(shown.contains("[masked]") && !shown.contains("hunter2"), "{shown}");
    }
    assert_eq!(toolbox.masked("a_write", &shortened(answered, answered.len() - 1)), "It was approved and done. […]");
    assert_eq!(toolbox.masked("a_read", "See [1]."), "See [1].");
}

#[test]
fn a_long_result_is_masked_before_it_is_cut_for_pages() {
    use plure_domain::run::{Answer, CallEnding, Step};
    let text = serde_json::json!({"token": "hunter22", "rows": "é".repeat(90_000)}).to_string();
    let step = Step::Answered { call: 0, answer: Answer { ending: CallEnding::Done, text } };
    let Some(Step::Answered { answer, .. }) = step.brief() else { panic!("it has no brief") };
    assert!(answer.text.len() < 6_100 && answer.text.contains("[masked]") && !answer.text.contains("hunter22"));
}
