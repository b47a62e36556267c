//! The options of a read: `$select`, `$filter`, `$orderby` and `$expand`.

use std::{collections::BTreeMap, sync::Arc};

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{
    EXPANSIONS_LIMIT, Kind, NESTING_LIMIT, Need, Outcome, PAGE_LIMIT, Projection, Stop, Table, Tables, USUAL_PAGE,
    filter::Filters, quoted, refuse,
};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Query {
    /// `*` stands for every field.
    pub select: Vec<String>,
    pub filter: Map<String, Value>,
    /// Each a field, with ` desc` after it if need be.
    pub order_by: Vec<String>,
    pub expand: BTreeMap<String, Query>,
    pub limit: Option<usize>,
}

#[derive(Debug)]
pub struct Built {
    /// Not yet percent-encoded.
    pub options: Vec<(&'static str, String)>,
    pub projection: Projection,
}

struct Builder<'a> {
    filters: Filters<'a>,
    expansions: usize,
}

impl Query {
    pub fn build(&self, tables: &dyn Tables, table: &Arc<Table>) -> Outcome<Built> {
        Builder { filters: Filters::new(tables), expansions: 0 }.build(table, self, 0)
    }

    pub fn page_size(&self) -> Outcome<usize> {
        match self.limit.unwrap_or(USUAL_PAGE) {
            size @ 1..=PAGE_LIMIT => Ok(size),
            _ => refuse(format!("`limit`: a page has from 1 to {PAGE_LIMIT} rows.")),
        }
    }
}

impl Builder<'_> {
    fn build(&mut self, table: &Arc<Table>, query: &Query, depth: usize) -> Outcome<Built> {
        let mut options = Vec::new();
        let selected = selected(table, &query.select).map_err(|stop| stop.at("`select`"))?;
        let mut projection = Projection::new(table, selected.as_deref());
        if selected.is_some() {
            options.push(("$select", projection.fields().map(|field| field.wire_name()).collect::<Vec<_>>().join(",")));
        }
        if !query.filter.is_empty() {
            options.push(("$filter", self.filters.build(table, &query.filter).map_err(|stop| stop.at("`filter`"))?));
        }
        if !query.order_by.is_empty() {
            options.push(("$orderby", order(table, &query.order_by).map_err(|stop| stop.at("`order_by`"))?));
        }
        if depth > 0 && query.limit.is_some() {
            options.push(("$top", query.page_size()?.to_string()));
        }
        let mut expansions = Vec::new();
        for (name, inner) in &query.expand {
            let built = self.expand(table, name, inner, depth + 1);
            let Built { options, projection: inner } =
                built.map_err(|stop| stop.at(format!("`expand` {}", quoted(name))))?;
            let options: Vec<_> = options.iter().map(|(option, value)| format!("{option}={value}")).collect();
            expansions.push(if options.is_empty() { name.clone() } else { format!("{name}({})", options.join(";")) });
            projection.expanded.push((name.clone(), inner));
        }
        if !expansions.is_empty() {
            options.push(("$expand", expansions.join(",")));
        }
        Ok(Built { options, projection })
    }

    fn expand(&mut self, table: &Table, name: &str, query: &Query, depth: usize) -> Outcome<Built> {
        self.expansions += 1;
        if depth > NESTING_LIMIT {
            return refuse(format!("expansions can be nested at most {NESTING_LIMIT} deep."));
        } else if self.expansions > EXPANSIONS_LIMIT {
            return refuse(format!("a query can expand at most {EXPANSIONS_LIMIT} relations."));
        }
        let link = table.link(name)?;
        let target = self.filters.tables.reach(&link.target, Need::Read)?;
        if !link.is_many && (!query.filter.is_empty() || !query.order_by.is_empty() || query.limit.is_some()) {
            return refuse("it leads to one record, so it takes only `select` and `expand`.");
        }
        self.build(&target, query, depth)
    }
}

/// `None` for every field.
fn selected<'a>(table: &'a Table, select: &'a [String]) -> Outcome<Option<Vec<&'a str>>> {
    let names = if select.is_empty() { &table.usual } else { select };
    if names.is_empty() || names.iter().any(|name| name == "*") {
        return Ok(None);
    }
    let readable = |name: &'a String| match table.field(name)?.kind {
        Kind::File => refuse(format!("`{name}` is a file, and these tools do not read files' contents.")),
        _ => Ok(name.as_str()),
    };
    names.iter().map(readable).collect::<Result<_, Stop>>().map(Some)
}

fn order(table: &Table, order_by: &[String]) -> Outcome<String> {
    let mut seen = Vec::new();
    let mut term = |text: &String| {
        let (name, direction) = text.trim().split_once(' ').unwrap_or((text.trim(), "asc"));
        let (name, direction) = (table.field(name)?.wire_name(), direction.trim().to_ascii_lowercase());
        if direction != "asc" && direction != "desc" {
            return refuse("write a field's name, with ` desc` after it for the highest first.");
        } else if seen.contains(&name) {
            return refuse(format!("`{name}` is there twice."));
        }
        seen.push(name.clone());
        Ok(format!("{name} {direction}"))
    };
    Ok(order_by.iter().map(&mut term).collect::<Outcome<Vec<_>>>()?.join(","))
}
