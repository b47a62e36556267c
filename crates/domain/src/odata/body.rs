//! The body of a write. It can only hold what the table has: no annotation or binding of the caller's own.

use serde_json::{Map, Value};

use super::{
    Action, Field, Kind, Link, NESTING_LIMIT, Need, Outcome, PAGE_LIMIT, Stop, Table, Tables, Target, Verb, quoted,
    refuse, value,
};

type Object = Map<String, Value>;

/// For a create or an update.
pub fn body(tables: &dyn Tables, table: &Table, verb: Verb, values: &Object) -> Outcome<Object> {
    table.check_write(verb)?;
    if values.is_empty() {
        return refuse("`values`: give at least one field.");
    }
    Builder { tables, verb, records: 0 }.record(table, values, 0).map_err(|stop| stop.at("`values`"))
}

pub fn parameters(tables: &dyn Tables, action: &Action, values: &Object) -> Outcome<Object> {
    let parameter = |(name, given): (&String, &Value)| match action.parameters.iter().find(|each| each.name == *name) {
        Some(parameter) => Ok((name.clone(), value::json(tables.dialect(), parameter, given)?)),
        None => refuse(format!("`{}` has no parameter {}.", action.name, quoted(name))),
    };
    values.iter().map(parameter).collect::<Outcome<_>>().map_err(|stop| stop.at("`values`"))
}

struct Builder<'a> {
    tables: &'a dyn Tables,
    verb: Verb,
    records: usize,
}

impl Builder<'_> {
    fn record(&mut self, table: &Table, values: &Object, depth: usize) -> Outcome<Object> {
        self.records += 1;
        if self.records > PAGE_LIMIT {
            return refuse(format!("one write can create at most {PAGE_LIMIT} records."));
        }
        let mut body = Map::new();
        for (name, given) in values {
            // A lookup often has its relation's name. An object without an id is then a new record.
            let is_new = || given.as_object().is_some_and(|object| !object.contains_key("id"));
            match table.find_link(name).filter(|_| table.find_field(name).is_none() || is_new()) {
                Some(link) => {
                    let nested = self.nested(link, given, depth + 1).map_err(|stop| stop.at(quoted(name)))?;
                    body.insert(name.clone(), nested);
                }
                None => body.extend([self.field(table.field(name)?, given)?]),
            }
        }
        Ok(body)
    }

    fn field(&self, field: &Field, given: &Value) -> Outcome<(String, Value)> {
        let name = &field.name;
        match (self.verb, field.on_create, field.on_update) {
            (_, false, false) => refuse(format!("`{name}` is read-only.")),
            (Verb::Create, false, _) => refuse(format!("`{name}` can be set only once the record exists.")),
            (Verb::Update, _, false) => refuse(format!("`{name}` can be set only when the record is created.")),
            _ => match &field.kind {
                Kind::Lookup(targets) => self.binding(targets, given).map_err(|stop| stop.at(quoted(name))),
                _ => Ok((name.clone(), value::json(self.tables.dialect(), field, given)?)),
            },
        }
    }

    /// From an id, from `{"table", "id"}`, or from null, which clears the lookup.
    fn binding(&self, targets: &[Target], given: &Value) -> Outcome<(String, Value)> {
        let target = match (given["table"].as_str(), targets) {
            (Some(table), _) => targets.iter().find(|target| target.table == table),
            (None, [only]) => Some(only),
            (None, _) => targets.first().filter(|_| given.is_null()),
        };
        let Some(Target { table, link }) = target else {
            let tables: Vec<_> = targets.iter().take(20).map(|target| target.table.as_str()).collect();
            return refuse(format!("give {{\"table\", \"id\"}}, where the table is one of: {}.", tables.join(", ")));
        };
        let key = format!("{link}@odata.bind");
        if given.is_null() {
            return Ok((key, Value::Null));
        }
        let table = self.tables.reach(table, Need::Refer)?;
        let id = given.as_str().or(given["id"].as_str()).unwrap_or_default();
        Ok((key, format!("/{}", table.segment(self.tables.dialect(), &table.set, id)?).into()))
    }

    fn nested(&mut self, link: &Link, given: &Value, depth: usize) -> Outcome<Value> {
        if depth > NESTING_LIMIT {
            return refuse(format!("records can be nested at most {NESTING_LIMIT} deep."));
        }
        let table = self.tables.reach(&link.target, Need::Write)?;
        if self.verb != Verb::Create || !link.nests {
            return refuse(format!("it cannot be written here. Write to `{}` in a call of its own.", table.name));
        }
        table.check_write(Verb::Create)?;
        let mut record = |given: &Value| match given.as_object() {
            Some(values) => self.record(&table, values, depth).map(Value::from),
            None => refuse("a new record is an object of fields."),
        };
        match (link.is_many, given) {
            (true, Value::Array(records)) => records.iter().map(record).collect::<Result<_, Stop>>(),
            (true, _) => refuse("give a list of new records."),
            (false, _) => record(given),
        }
    }
}
