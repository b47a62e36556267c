//! Who may do what: every page and form action, tried by every kind of caller.

use axum::http::{StatusCode, header};
use plure_app::Scope;

use crate::{
    cases::{self, Case},
    forms::Form,
    site::{ANONYMOUS, Answer, AuditLogs, Site, original},
};

const LEGEND: &str = "\
yes       it is shown, or done       logged    it is done, and an audit log has it
sign in   sent to sign in first      -         the request names no tenant's object
outsider  the other tenant's administrator
smuggler  the same, sending the first tenant's ids to their own tenant's URL
";
/// Each column's heading, and who makes its request.
const CALLERS: [(&str, &str); 7] = [
    ("anonymous", ANONYMOUS),
    ("outsider", "other_admin"),
    ("smuggler", "other_admin"),
    ("staff", "staff"),
    ("member", "member"),
    ("reviewer", "reviewer"),
    ("admin", "admin"),
];
/// Its link dies with the first account, so in the demo it is shut to all.
const SET_UP: &str = "/setup/{spent_token}";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Outcome {
    Allowed,
    Logged,
    SignIn,
    Refused(StatusCode),
    NotTried,
}

impl Outcome {
    fn of(answer: &Answer, is_public: bool, is_logged: bool) -> Self {
        // Signing out also leads to that page, but with nowhere to go on to.
        let is_sent_to_sign_in =
            answer.header(header::LOCATION).starts_with(if is_public { "/login?" } else { "/login" });
        match answer.status {
            status if status == StatusCode::UNAUTHORIZED || is_sent_to_sign_in => Self::SignIn,
            status if status.as_u16() >= 400 => Self::Refused(status),
            _ if is_logged => Self::Logged,
            _ => Self::Allowed,
        }
    }

    fn got_in(self) -> bool {
        matches!(self, Self::Allowed | Self::Logged)
    }

    fn word(&self) -> &str {
        match self {
            Self::Allowed => "yes",
            Self::Logged => "logged",
            Self::SignIn => "sign in",
            Self::Refused(status) => status.as_str(),
            Self::NotTried => "-",
        }
    }
}

#[tokio::test]
async fn every_route_and_action_has_a_case() {
    let (cases, mut missing) = (cases::all().await, Vec::new());
    for screen in plure_app::screens() {
        for action in [None].into_iter().chain(screen.action_names().map(Some)) {
            if !cases.iter().any(|case| case.is_of(screen.path) && case.action() == action) {
                missing.push(format!("{} {}", screen.path, action.unwrap_or_default()));
            }
        }
    }
    assert!(missing.is_empty(), "add a line to cases.txt for each of:\n{}", missing.join("\n"));
}

#[tokio::test]
async fn who_may_do_what() {
    let (screens, mut bench) = (plure_app::screens(), Bench::default());
    let line = |title: &str, cells: [&str; 7]| {
        format!("{title:<50}{}", cells.map(|cell| format!("{cell:<10}")).concat()).trim_end().to_owned()
    };
    let (mut lines, mut area) = (vec![LEGEND.to_owned()], None);
    for case in cases::all().await {
        let screen = screens.iter().find(|screen| case.is_of(screen.path));
        let scope = screen.unwrap_or_else(|| panic!("{} is not a route", case.page)).scope;
        if area.replace(scope) != Some(scope) {
            lines.push(line(&format!("{scope:?}").to_uppercase(), CALLERS.map(|(heading, _)| heading)));
        }
        let outcomes = bench.try_all(&case, scope).await;
        lines.push(line(&case.title(), outcomes.each_ref().map(Outcome::word)));
        bench.breaches.extend(breaches(&case, scope, outcomes).map(|law| format!("{}: {law}", name(&case))));
    }
    let matrix = lines.join("\n");
    assert!(bench.breaches.is_empty(), "{matrix}\n\n{}", bench.breaches.join("\n"));
    insta::assert_snapshot!(matrix);
}

fn name(case: &Case) -> String {
    format!("{} {}", case.page, case.action().unwrap_or_default())
}

/// The laws that hold whatever the snapshot says.
fn breaches(case: &Case, scope: Scope, outcomes: [Outcome; 7]) -> impl Iterator<Item = &'static str> {
    let [anonymous, outsider, smuggler, staff, member, reviewer, admin] = outcomes;
    let not_found = |these: &[Outcome]| these.iter().all(|each| *each == Outcome::Refused(StatusCode::NOT_FOUND));
    let (in_tenant, in_platform) = (case.page.starts_with("/t/"), case.page.starts_with("/platform"));
    let has_id_in_path = in_tenant && has_id(cases::without_query(&case.url));
    let failed = outcomes.iter().any(|each| matches!(each, Outcome::Refused(status) if status.is_server_error()));
    let laws = [
        (scope == Scope::Public || anonymous == Outcome::SignIn, "the anonymous must be sent to sign in"),
        (!in_tenant || not_found(&[outsider, staff]), "a tenant must not exist for those outside it"),
        (!has_id_in_path || not_found(&[smuggler]), "another tenant's id in the path must answer 404"),
        (case.action().is_none() || !smuggler.got_in(), "a form with another tenant's id must be refused"),
        (!in_platform || not_found(&[outsider, member, reviewer, admin]), "the platform must exist only for staff"),
        (!failed, "the server must not fail"),
        (case.page == SET_UP || outcomes.iter().any(|each| each.got_in()), "a case must work for someone"),
    ];
    laws.into_iter().filter(|(holds, _)| !holds).map(|(_, law)| law)
}

pub fn has_id(text: &str) -> bool {
    let mut words = text.split(|c: char| c != '-' && !c.is_ascii_hexdigit());
    words.any(|word| word.len() == 36 && word.parse::<plure_domain::AgentId>().is_ok())
}

/// Keeps a copy of the demo for as long as nothing can have changed it.
#[derive(Default)]
struct Bench {
    untouched: Option<(Site, AuditLogs)>,
    breaches: Vec<String>,
}

/// A copy on which a case's request can be made next.
struct Ready {
    site: Site,
    logs: AuditLogs,
    last_rows: [i64; 3],
    form: Option<Form>,
}

impl Bench {
    async fn prepare(&mut self, case: &Case) -> Ready {
        let (site, logs) = match self.untouched.take() {
            Some(untouched) => untouched,
            None => {
                let site = Site::new().await;
                let logs = site.audit_logs().await;
                (site, logs)
            }
        };
        let (_, form) = case.prepare(&site).await;
        Ready { last_rows: logs.last_rows().await, site, logs, form }
    }

    async fn try_all(&mut self, case: &Case, scope: Scope) -> [Outcome; 7] {
        let demo = &original().await.demo;
        let (mut outcomes, mut ready) = ([Outcome::NotTried; 7], None);
        for (outcome, (heading, who)) in outcomes.iter_mut().zip(CALLERS) {
            let Ready { site, logs, last_rows, form } = match &ready {
                Some(ready) => ready,
                None => ready.insert(self.prepare(case).await),
            };
            let names_an_object = has_id(&case.url) || form.as_ref().is_some_and(|form| has_id(&form.encode()));
            let url = match heading {
                "smuggler" if scope != Scope::Tenant || !names_an_object => continue,
                "smuggler" => case.url.replacen(&demo.tenant, &demo.other_tenant, 1),
                _ => case.url.clone(),
            };
            let answer = match form {
                Some(form) => site.post(who, &url, form).await,
                None => site.get(who, &url).await,
            };
            let is_logged = logs.last_rows().await != *last_rows;
            *outcome = Outcome::of(&answer, scope == Scope::Public, is_logged);
            if is_logged && !outcome.got_in() {
                self.breaches.push(format!("{}: a refusal of the {heading} added an audit row", name(case)));
            }
            if is_logged || (form.is_some() && outcome.got_in()) {
                ready = None;
            }
        }
        self.untouched = ready.filter(|_| !case.has_earlier_steps()).map(|ready| (ready.site, ready.logs));
        outcomes
    }
}
