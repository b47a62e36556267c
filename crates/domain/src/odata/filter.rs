//! `$filter`, from an object such as `{"status": "Open", "or": [{"city": "Leeds"}, {"city": {"startswith": "Y"}}]}`.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::{
    Dialect, FILTER_DEPTH_LIMIT, FILTER_TERMS_LIMIT, Field, Kind, Need, Outcome, Table, Tables, quoted, refuse, value,
};

const OPERATORS: &str = "eq, ne, gt, ge, lt, le, in, contains, startswith, endswith";

/// One for a whole request, so that the filters of its expansions share the limit on terms.
pub(super) struct Filters<'a> {
    pub tables: &'a dyn Tables,
    terms: usize,
}

struct Clause {
    text: String,
    fields: BTreeSet<String>,
    is_compound: bool,
}

/// Where in the filter, and in the data, a condition stands.
#[derive(Clone, Copy)]
struct Scope<'a> {
    table: &'a Table,
    /// What leads from the queried table to this one, such as `primarycontactid/`.
    prefix: &'a str,
    depth: usize,
}

impl<'a> Filters<'a> {
    pub fn new(tables: &'a dyn Tables) -> Self {
        Self { tables, terms: 0 }
    }

    pub fn build(&mut self, table: &Table, filter: &Map<String, Value>) -> Outcome<String> {
        Ok(self.all_of(Scope { table, prefix: "", depth: 0 }, Some(filter))?.text)
    }

    fn is_business_central(&self) -> bool {
        self.tables.dialect() == Dialect::BusinessCentral
    }

    fn all_of(&mut self, scope: Scope, filter: Option<&Map<String, Value>>) -> Outcome<Clause> {
        let Some(filter) = filter.filter(|filter| !filter.is_empty()) else {
            return refuse("a condition is an object with at least one field, such as {\"name\": \"A\"}.");
        };
        let scope = scope.deeper()?;
        let clauses = filter.iter().map(|(name, condition)| self.entry(scope, name, condition));
        let clauses = clauses.collect::<Outcome<_>>()?;
        self.join("and", clauses)
    }

    fn entry(&mut self, scope: Scope, name: &str, condition: &Value) -> Outcome<Clause> {
        match name {
            "and" | "or" => {
                let Some(filters) = condition.as_array().filter(|filters| !filters.is_empty()) else {
                    return refuse(format!("`{name}` takes a list of at least one condition."));
                };
                let clauses = filters.iter().map(|filter| self.all_of(scope, filter.as_object()));
                let clauses = clauses.collect::<Outcome<_>>()?;
                self.join(name, clauses)
            }
            "not" if self.is_business_central() => refuse("Business Central has no `not`. Use `ne`, `lt` or `gt`."),
            "not" => {
                let Clause { text, fields, .. } = self.all_of(scope, condition.as_object())?;
                Ok(Clause { text: format!("not ({text})"), fields, is_compound: true })
            }
            _ if name.contains('/') => self.across(scope, name, condition),
            _ if scope.table.find_field(name).is_none() && scope.table.find_link(name).is_some() => {
                self.across(scope, name, condition)
            }
            _ => self.conditions(scope, scope.table.field(name)?, condition),
        }
    }

    /// `relation/field`, or a relation with `any` or `all`.
    fn across(&mut self, scope: Scope, path: &str, condition: &Value) -> Outcome<Clause> {
        let (name, rest) = path.split_once('/').map_or((path, None), |(name, rest)| (name, Some(rest)));
        let link = scope.table.link(name)?;
        let table = &*self.tables.reach(&link.target, Need::Read).map_err(|stop| stop.at(quoted(name)))?;
        if self.is_business_central() {
            // It would answer as if the condition were not there.
            return refuse(format!(
                "Business Central cannot filter across `{name}`. Query `{}` first and filter by what it gives, or \
                filter inside `expand`.",
                table.name
            ));
        }
        let path = format!("{}{name}", scope.prefix);
        let only_entry =
            condition.as_object().filter(|object| object.len() == 1).and_then(|object| object.iter().next());
        match (link.is_many, rest, only_entry) {
            (false, Some(rest), _) => {
                self.entry(Scope { table, prefix: &format!("{path}/"), ..scope.deeper()? }, rest, condition)
            }
            (false, None, _) => refuse(format!("name a field of the relation, as in `{name}/field`.")),
            (true, None, Some((quantifier, filter))) if quantifier == "any" || quantifier == "all" => {
                let each = format!("x{}", scope.depth);
                let inner = self.all_of(Scope { table, prefix: &format!("{each}/"), ..scope }, filter.as_object())?;
                Ok(Clause { text: format!("{path}/{quantifier}({each}:{})", inner.text), is_compound: false, ..inner })
            }
            (true, ..) => {
                refuse(format!("`{name}` leads to many records, so write {{\"{name}\": {{\"any\": {{…}}}}}}."))
            }
        }
    }

    fn conditions(&mut self, scope: Scope, field: &Field, condition: &Value) -> Outcome<Clause> {
        if scope.table.parent.as_ref() == Some(&field.name) {
            return refuse(format!("`{}` follows from the parent, so it cannot be filtered.", field.name));
        }
        let clauses = match condition {
            Value::Object(operators) if operators.is_empty() => {
                return refuse(format!("`{}` needs a value, or one of {OPERATORS}.", field.name));
            }
            Value::Object(operators) => {
                operators.iter().map(|(operator, value)| self.term(scope, field, operator, value)).collect()
            }
            Value::Array(_) => self.term(scope, field, "in", condition).map(|clause| vec![clause]),
            _ => self.term(scope, field, "eq", condition).map(|clause| vec![clause]),
        };
        self.join("and", clauses?)
    }

    fn term(&mut self, scope: Scope, field: &Field, operator: &str, value: &Value) -> Outcome<Clause> {
        if operator == "in" {
            let Some(values) = value.as_array().filter(|values| !values.is_empty()) else {
                return refuse("`in` takes a list of at least one value.");
            };
            // Neither service has `in` by default.
            let clauses = values.iter().map(|value| self.term(scope, field, "eq", value)).collect::<Outcome<_>>()?;
            return self.join("or", clauses);
        }
        self.terms += 1;
        if self.terms > FILTER_TERMS_LIMIT {
            return refuse(format!("a query can have at most {FILTER_TERMS_LIMIT} terms. Each value of `in` is one."));
        }
        let (dialect, name) = (self.tables.dialect(), format!("{}{}", scope.prefix, field.wire_name()));
        let text = match (operator, &field.kind) {
            (_, Kind::File) => return refuse(format!("`{}` is a file, so it cannot be filtered.", field.name)),
            ("eq" | "ne" | "gt" | "ge" | "lt" | "le", _) => {
                format!("{name} {operator} {}", value::literal(dialect, field, value)?)
            }
            ("contains" | "startswith" | "endswith", Kind::Text) if !value.is_null() => {
                let text = value::literal(dialect, field, value)?;
                let text = match dialect {
                    // These are wildcards there, unless they stand in brackets.
                    Dialect::Dataverse => text.replace('[', "[[]").replace('%', "[%]").replace('_', "[_]"),
                    Dialect::BusinessCentral => text,
                };
                format!("{operator}({name},{text})")
            }
            ("contains" | "startswith" | "endswith", _) => {
                return refuse(format!("`{operator}` takes text, and a field that is text. `{}` is not.", field.name));
            }
            _ => return refuse(format!("{} is not an operator. They are {OPERATORS}.", quoted(operator))),
        };
        Ok(Clause { text, fields: [name].into(), is_compound: false })
    }

    fn join(&self, word: &str, mut clauses: Vec<Clause>) -> Outcome<Clause> {
        if clauses.len() == 1 {
            return Ok(clauses.remove(0));
        }
        let fields: BTreeSet<_> = clauses.iter().flat_map(|clause| clause.fields.iter().cloned()).collect();
        if word == "or" && fields.len() > 1 && self.is_business_central() {
            return refuse("Business Central allows `or` on one field only. Make one query for each field.");
        }
        let enclosed = |Clause { text, is_compound, .. }| if is_compound { format!("({text})") } else { text };
        let text = clauses.into_iter().map(enclosed).collect::<Vec<_>>().join(&format!(" {word} "));
        Ok(Clause { text, fields, is_compound: true })
    }
}

impl Scope<'_> {
    fn deeper(self) -> Outcome<Self> {
        match self.depth < FILTER_DEPTH_LIMIT {
            true => Ok(Self { depth: self.depth + 1, ..self }),
            false => refuse(format!("a filter can be nested at most {FILTER_DEPTH_LIMIT} deep.")),
        }
    }
}
