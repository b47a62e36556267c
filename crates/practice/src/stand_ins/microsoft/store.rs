//! Rows in memory, and OData's query options over them.

use std::collections::{BTreeMap, HashMap};

use axum::{
    body::Bytes,
    extract::OriginalUri,
    http::{HeaderMap, Method, header},
};
use jiff::{Timestamp, ToSpan, tz::TimeZone};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Map, Value, json};
use url::form_urlencoded;

use super::{
    Answer, bad_request,
    filter::{self, Filter},
};

pub const ETAG: &str = "@odata.etag";
const EXPANSION_LIMIT: usize = 5;

/// Always an object. As a `Value`, a missing field reads as null.
pub type Row = Value;
type Options = BTreeMap<String, String>;

/// A request to either service.
pub struct Call {
    pub method: Method,
    pub headers: HeaderMap,
    pub options: Options,
    /// Without its query.
    url: String,
    body: Bytes,
}

impl Call {
    pub fn new(method: Method, OriginalUri(uri): OriginalUri, headers: HeaderMap, body: Bytes) -> Self {
        let options = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()).into_owned().collect();
        let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
        Self { method, url: format!("http://{host}{}", uri.path()), headers, options, body }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn values(&self) -> Answer<Map<String, Value>> {
        let invalid = |_| bad_request("The body is not a JSON object.");
        let shape = serde_json::from_slice::<plure_domain::json::Shape>(&self.body).map_err(invalid)?;
        shape.check().map_err(|why| bad_request(why.to_string()))?;
        serde_json::from_slice(&self.body).map_err(invalid)
    }

    fn page_size(&self) -> Option<usize> {
        self.header("prefer")?.split(',').find_map(|each| each.trim().strip_prefix("odata.maxpagesize=")?.parse().ok())
    }
}

/// `salesOrders(1)` as its name and its key.
pub fn keyed(segment: &str) -> (&str, Option<&str>) {
    let split = segment.strip_suffix(')').and_then(|rest| rest.split_once('('));
    split.map_or((segment, None), |(name, key)| (name, Some(key)))
}

/// Sample dates are written as `today-3`, so that the data is always recent.
pub fn sample_date(value: &Value) -> Option<String> {
    let days = value.as_str()?.strip_prefix("today")?.parse::<i64>().unwrap_or(0);
    Some(TimeZone::UTC.to_datetime(Timestamp::now()).date().saturating_add(days.days()).to_string())
}

pub fn now() -> String {
    format!("{:.0}", Timestamp::now())
}

pub struct Store {
    sets: HashMap<String, Vec<Row>>,
    versions: u64,
    /// Seeded, so that the sample records keep their ids over a restart.
    ids: StdRng,
}

impl Store {
    pub fn new(seed: u64) -> Self {
        Self { sets: HashMap::new(), versions: 0, ids: StdRng::seed_from_u64(seed) }
    }

    pub fn new_id(&mut self) -> String {
        uuid::Builder::from_random_bytes(self.ids.random()).into_uuid().to_string()
    }

    pub fn rows(&self, set: &str) -> &[Row] {
        self.sets.get(set).map_or(&[], Vec::as_slice)
    }

    pub fn rows_mut(&mut self, set: &str) -> &mut Vec<Row> {
        self.sets.entry(set.to_owned()).or_default()
    }

    pub fn find(&self, set: &str, field: &str, value: &Value) -> Option<&Row> {
        self.rows(set).iter().find(|row| row[field] == *value)
    }

    /// Adds the row, or replaces the one with its key, under a new version.
    pub fn put(&mut self, set: &str, key: &str, mut row: Row) -> Row {
        self.versions += 1;
        row[ETAG] = format!("W/\"{}\"", self.versions).into();
        let rows = self.rows_mut(set);
        match rows.iter().position(|other| !row[key].is_null() && other[key] == row[key]) {
            Some(index) => rows[index] = row.clone(),
            None => rows.push(row.clone()),
        }
        row
    }

    /// Both services undo a request that fails halfway.
    pub fn atomically<T>(&mut self, change: impl FnOnce(&mut Self) -> Answer<T>) -> Answer<T> {
        let before = self.sets.clone();
        change(self).inspect_err(|_| self.sets = before)
    }
}

/// The rows of `target` whose field `theirs` equals this row's `ours`.
pub struct Relation {
    pub target: String,
    pub is_many: bool,
    pub ours: String,
    pub theirs: String,
}

/// One service's rows, and its own ways with them.
pub trait View {
    fn store(&self) -> &Store;
    fn has_field(&self, set: &str, field: &str) -> bool;
    fn relation(&self, set: &str, name: &str) -> Option<Relation>;

    /// Refuses what the service cannot filter by, and drops what it ignores.
    fn supported(&self, filter: Filter) -> Answer<Filter> {
        Ok(filter)
    }

    /// Adds what the service says beside the values.
    fn annotate(&self, _set: &str, _row: &mut Row) {}

    fn related(&self, relation: &Relation, row: &Row) -> Vec<&Row> {
        let (rows, ours) = (self.store().rows(&relation.target).iter(), &row[&relation.ours]);
        rows.filter(|other| !ours.is_null() && other[&relation.theirs] == *ours).collect()
    }

    fn need_field(&self, set: &str, name: &str) -> Answer<()> {
        self.has_field(set, name).then_some(()).ok_or_else(|| no_property(set, name))
    }

    fn matches(&self, set: &str, row: &Row, filter: &Filter) -> Answer<bool> {
        let all = |parts: &[Filter]| parts.iter().map(|part| self.matches(set, row, part)).collect::<Answer<Vec<_>>>();
        let (Filter::Test(path, ..) | Filter::Each(path, ..)) = filter else {
            return Ok(match filter {
                Filter::And(parts) => !all(parts)?.contains(&false),
                Filter::Or(parts) => all(parts)?.contains(&true),
                Filter::Not(inner) => !self.matches(set, row, inner)?,
                _ => false,
            });
        };
        let (last, way) = path.split_last().ok_or_else(|| no_property(set, ""))?;
        let (mut set, mut row) = (set.to_owned(), row);
        for step in way {
            let relation = self.relation(&set, step).filter(|it| !it.is_many).ok_or_else(|| no_property(&set, step))?;
            let Some(&next) = self.related(&relation, row).first() else { return Ok(false) };
            (set, row) = (relation.target, next);
        }
        if let Filter::Test(_, operator, value) = filter {
            return self.need_field(&set, last).map(|()| filter::test(&row[last], operator, value));
        }
        let (Filter::Each(_, every, inner), Some(relation)) = (filter, self.relation(&set, last)) else {
            return Err(no_property(&set, last));
        };
        let results = self.related(&relation, row).into_iter().map(|each| self.matches(&relation.target, each, inner));
        let results = results.collect::<Answer<Vec<_>>>()?;
        Ok(if *every { !results.contains(&false) } else { results.contains(&true) })
    }

    /// By `$filter`, `$orderby` and `$top`.
    fn choose<'a>(&self, set: &str, mut rows: Vec<&'a Row>, options: &Options) -> Answer<Vec<&'a Row>> {
        if let Some(text) = options.get("$filter") {
            let filter = self.supported(filter::parse(text)?)?;
            let kept = rows.into_iter().map(|row| Ok(self.matches(set, row, &filter)?.then_some(row)));
            rows = kept.filter_map(Result::transpose).collect::<Answer<_>>()?;
        }
        for term in options.get("$orderby").into_iter().flat_map(|terms| terms.rsplit(',')) {
            let (field, direction) = term.split_once(' ').unwrap_or((term, "asc"));
            self.need_field(set, field)?;
            rows.sort_by(|a, b| match direction {
                "desc" => filter::compare(&b[field], &a[field]),
                _ => filter::compare(&a[field], &b[field]),
            });
        }
        rows.truncate(options.get("$top").and_then(|top| top.parse().ok()).unwrap_or(usize::MAX));
        Ok(rows)
    }

    /// By `$select` and `$expand`.
    fn show(&self, set: &str, row: &Row, options: &Options, depth: usize) -> Answer<Row> {
        let mut shown = row.clone();
        if let Some((names, fields)) = options.get("$select").zip(shown.as_object_mut()) {
            names.split(',').try_for_each(|name| self.need_field(set, name))?;
            fields
                .retain(|field, _| field == ETAG || names.split(',').any(|name| field.split('@').next() == Some(name)));
        }
        self.annotate(set, &mut shown);
        for expansion in options.get("$expand").into_iter().flat_map(|all| filter::split(all, ',')) {
            let (name, inner) = keyed(expansion);
            let inner =
                filter::split(inner.unwrap_or_default(), ';').into_iter().filter_map(|each| each.split_once('='));
            let inner: Options = inner.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
            let relation = self.relation(set, name).filter(|_| depth < EXPANSION_LIMIT);
            let relation = relation.ok_or_else(|| no_property(set, name))?;
            let rows = self.choose(&relation.target, self.related(&relation, row), &inner)?.into_iter();
            let mut rows =
                rows.map(|row| self.show(&relation.target, row, &inner, depth + 1)).collect::<Answer<Vec<_>>>()?;
            shown[name] = if relation.is_many { rows.into() } else { rows.pop().into() };
        }
        Ok(shown)
    }

    fn page(&self, set: &str, rows: Vec<&Row>, call: &Call) -> Answer<Value> {
        let rows = self.choose(set, rows, &call.options)?;
        let start = call.options.get("$skiptoken").map_or(Ok(0), |token| token.parse::<usize>());
        let (start, size) = (start.map_err(|_| bad_request("Invalid $skiptoken."))?, call.page_size().unwrap_or(5_000));
        let shown = rows.iter().skip(start).take(size).map(|row| self.show(set, row, &call.options, 0));
        let mut page = json!({"value": shown.collect::<Answer<Vec<_>>>()?});
        if call.options.get("$count").is_some_and(|count| count == "true") {
            page["@odata.count"] = rows.len().into();
        }
        if start.saturating_add(size) < rows.len() {
            let mut options = call.options.clone();
            options.insert("$skiptoken".to_owned(), (start + size).to_string());
            let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(options).finish();
            page["@odata.nextLink"] = format!("{}?{query}", call.url).into();
        }
        Ok(page)
    }
}

pub fn no_property(set: &str, name: &str) -> super::Fault {
    bad_request(format!("Could not find a property named '{name}' on the type of '{set}'."))
}
