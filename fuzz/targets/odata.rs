use std::sync::Arc;

use plure_domain::odata::{
    self, Choice, Dialect, FILTER_TERMS_LIMIT, Field, Kind, Link, Need, Outcome, Query, Stop, Table, Tables, Verb,
};
use serde_json::{Map, Value, json};

use super::{Target, json::read};

pub const QUERY: Target = Target {
    name: "odata_query",
    seeds: &[
        r#"{"select": ["name", "owner"], "order_by": ["day desc", "count"], "filter": {"name": {"contains": "5%'_"},
            "or": [{"stage": ["In review", 2]}, {"not": {"price": {"ge": 1e-7}}}], "boss/boss/open": true}}"#,
        r#"{"filter": {"lines": {"any": {"at": {"lt": "2026-01-01T10:00:00+02:00"}, "tags": "New"}}},
            "expand": {"lines": {"limit": 5, "filter": {"day": "2026-03-31"},
            "expand": {"boss": {"select": ["*"]}}}}}"#,
        r#"{"filter": {"id": {"in": ["0a077d18-45e3-ea11-bb43-000d3a2feca1", null]}, "name": "salary/file"}}"#,
    ],
    check: a_query_names_only_what_may_be_read,
};

pub const BODY: Target = Target {
    name: "odata_body",
    seeds: &[
        r#"{"name": "salary", "count": "3", "tags": ["New", 2], "lines": [{"price": 1.5, "boss": {"open": null}}]}"#,
        r#"{"owner": {"table": "order", "id": "0a077d18-45e3-ea11-bb43-000d3a2feca1"}, "name": "ledger", "file": ""}"#,
    ],
    check: a_body_names_only_what_may_be_written,
};

const PLAIN_FIELDS: [&str; 8] = ["name", "count", "price", "open", "day", "at", "stage", "tags"];

/// `order` can be read and written, and `ledger` only read. `salary` is out of reach. Each links to them all.
struct System(Dialect);

impl Tables for System {
    fn dialect(&self) -> Dialect {
        self.0
    }

    fn reach(&self, name: &str, need: Need) -> Outcome<Arc<Table>> {
        if name == "salary" || (name == "ledger" && need == Need::Write) {
            return Err(Stop::Refused(String::new()));
        }
        let choices =
            || [("New", 1), ("In review", 2)].map(|(label, n)| Choice { label: label.into(), number: Some(n) });
        let kinds = [Kind::Text, Kind::Integer, Kind::Decimal, Kind::Boolean, Kind::Date, Kind::Time];
        let kinds = kinds.into_iter().chain([Kind::Choice(choices().into()), Kind::Choices(choices().into())]);
        let targets =
            ["order", "salary"].map(|table| odata::Target { table: table.into(), link: format!("to_{table}") });
        let mut fields: Vec<_> = PLAIN_FIELDS.iter().zip(kinds).map(|(name, kind)| Field::new(name, kind)).collect();
        fields.extend([
            Field { on_create: false, on_update: false, ..Field::new("id", Kind::Guid) },
            Field::new("owner", Kind::Lookup(targets.into())),
            Field::new("file", Kind::File),
        ]);
        let links = [("boss", "order"), ("lines", "order"), ("ledger", "ledger"), ("salary", "salary")];
        let link = |(name, target): (&str, &str)| Link {
            name: name.into(),
            target: target.into(),
            is_many: name == "lines",
            nests: true,
            cascades: false,
        };
        let (set, key, links, writes) =
            (format!("{name}s"), Some("id".into()), links.map(link).into(), Verb::ALL.into());
        Ok(Table { name: name.into(), set, key, fields, links, writes, ..Table::default() }.into())
    }
}

/// In each dialect. `None` if both refuse.
fn on_orders(check: impl Fn(&System, &Arc<Table>) -> Option<()>) -> Option<()> {
    let systems = [Dialect::BusinessCentral, Dialect::Dataverse].map(System);
    let [first, second] = systems.map(|system| check(&system, &system.reach("order", Need::Read).unwrap()));
    first.or(second)
}

fn a_query_names_only_what_may_be_read(input: &str) -> Option<()> {
    let query: Query = serde_json::from_value(read(input)?).ok()?;
    on_orders(|system, orders| {
        let built = query.build(system, orders).ok()?;
        let terms: usize = built.options.iter().map(|(_, option)| count_terms(option)).sum();
        assert!(terms <= FILTER_TERMS_LIMIT);
        let hidden = json!({"file": "secret", "salary": {"name": "secret"}});
        let row = json!({"file": "secret", "salary": hidden, "boss": hidden, "lines": [hidden], "ledger": hidden});
        assert!(!Value::from(built.projection.compact(&row)).to_string().contains("secret"));
        Some(())
    })
}

/// Fails on any word outside quotes that is not OData's own, a literal, or a name that may be read.
fn count_terms(option: &str) -> usize {
    const OPERATORS: [&str; 9] = ["eq", "ne", "gt", "ge", "lt", "le", "contains", "startswith", "endswith"];
    const OTHERS: &str = "and or not any all asc desc true false null $select $filter $orderby $top $expand \
        id _owner_value boss lines ledger";
    assert!(option.matches('\'').count().is_multiple_of(2), "{option}");
    let syntax = option.split('\'').step_by(2).collect::<Vec<_>>().join(" ");
    assert_eq!(syntax.matches('(').count(), syntax.matches(')').count(), "{option}");
    let words = || syntax.split([' ', '(', ')', ',', ';', '=', '/', ':']);
    for word in words() {
        let is_literal = word.trim_start_matches('x').bytes().all(|byte| b"0123456789abcdef.-TZ".contains(&byte));
        let mut known = OPERATORS.into_iter().chain(PLAIN_FIELDS).chain(OTHERS.split(' '));
        assert!(is_literal || known.any(|known| known == word), "{word} in {option}");
    }
    words().filter(|word| OPERATORS.contains(word)).count()
}

fn a_body_names_only_what_may_be_written(input: &str) -> Option<()> {
    let values = read(input)?;
    on_orders(|system, orders| {
        let verbs = [Verb::Create, Verb::Update].into_iter();
        let bodies =
            verbs.filter_map(|verb| Some((verb, odata::body(system, orders, verb, values.as_object()?).ok()?)));
        bodies.map(|(verb, body)| check_record(verb, &body)).reduce(|(), ()| ())
    })
}

fn check_record(verb: Verb, record: &Map<String, Value>) {
    for (name, value) in record {
        match (name.as_str(), value) {
            ("boss", Value::Object(nested)) if verb == Verb::Create => check_record(verb, nested),
            ("lines", Value::Array(lines)) if verb == Verb::Create => {
                lines.iter().for_each(|line| check_record(verb, line.as_object().unwrap()));
            }
            ("to_order@odata.bind", Value::Null) => {}
            ("to_order@odata.bind", Value::String(path)) => {
                let id = path.strip_prefix("/orders(").and_then(|rest| rest.strip_suffix(')')).unwrap();
                assert!(id.len() == 36 && id.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-'), "{path}");
            }
            (name, _) => {
                let is_writable = name == "file" || PLAIN_FIELDS.contains(&name);
                assert!(is_writable && !value.is_object() && !value.is_array(), "{name}: {value}");
            }
        }
    }
}
