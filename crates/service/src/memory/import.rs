//! Importing a file, all or nothing. An entry with the key, area and scope of a stored one updates it.

use std::collections::HashMap;

use plure_domain::{
    Keyed, Message, Problems, UserId,
    audit::Action,
    memory::{Entry, Scope, Source},
    msg,
    people::Standing,
    text::fold,
};

use super::{
    Record,
    fields::{Field, File},
    ledger::Ledger,
};
use crate::store::{membership, prelude::*, user};

const PROBLEMS_SHOWN: usize = 20;
/// How much of a wrong value a refusal quotes.
const QUOTED: usize = 60;
/// What else people and spreadsheets write for a key, as [`fold`] leaves it.
#[rustfmt::skip]
const SYNONYMS: [(&str, &[&str]); 13] = [
    ("fact", &["hecho", "dato"]), ("glossary", &["glosario"]), ("preference", &["preferencia"]),
    ("correction", &["correccion"]), ("procedure", &["procedimiento"]),
    ("all", &["todas", "todo", "todas las areas"]),
    ("tenant", &["compartida", "compartido"]), ("user", &["usuario"]),
    ("administrator", &["admin", "administrador"]), ("model", &["modelo"]),
    ("crm", &["dynamics 365"]),
    ("true", &["yes", "y", "1", "si", "verdadero"]), ("false", &["no", "n", "0", "falso"]),
];

/// What to do with a personal entry whose owner is not in this tenant. It is never made shared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Strangers {
    Refuse,
    LeaveOut,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Imported {
    pub added: usize,
    pub updated: usize,
    pub unchanged: usize,
    pub left_out: usize,
    /// Columns or fields that mean nothing here.
    pub ignored: Vec<String>,
}

/// Every refusal is on the field `file`, and says where in the file its cause is.
pub async fn import(cx: &OpContext, bytes: Vec<u8>, strangers: Strangers) -> Result<Imported> {
    cx.require(Standing::Administrator)?;
    let read = move || File::read(&bytes).map_err(|message| Error::invalid("file", message));
    let (file, _turn) = crate::files::turns::read(cx.tenant().id, read).await?;
    let mut ledger = Ledger::open(cx, Standing::Administrator).await?;
    let owners = owners(&ledger.tx, &file).await?;
    let mut imported = Imported { ignored: file.ignored.clone(), ..Default::default() };
    let (mut refusals, mut seen) = (Problems::default(), HashMap::new());
    for index in 0..file.count() {
        let mut reader = Reader { file: &file, index, problems: Problems::default() };
        if strangers == Strangers::LeaveOut && reader.email().is_some_and(|email| !owners.contains_key(&email)) {
            imported.left_out += 1;
            continue;
        }
        let record = reader.record(&ledger, &owners);
        let mut problems = reader.problems;
        if problems.is_empty() {
            match seen.insert(record.entry.identity(), index) {
                Some(earlier) => problems.add(Field::Key.name(), file.repeats(earlier)),
                None => problems = store(&mut ledger, record, &mut imported).await?,
            }
        }
        for problem in problems.0 {
            let field = Field::ALL.into_iter().find(|field| field.name() == problem.field).unwrap_or(Field::Key);
            refusals.add("file", file.locate(index, field, problem.message));
        }
    }
    if refusals.0.len() > PROBLEMS_SHOWN {
        let more = refusals.0.drain(PROBLEMS_SHOWN..).count();
        refusals
            .add("file", plure_domain::plural!(more, "There is 1 more problem.", "There are {count} more problems."));
    }
    refusals.or_ok()?;
    ledger.commit().await.map(|()| imported)
}

async fn store(ledger: &mut Ledger, record: Record, imported: &mut Imported) -> Result<Problems> {
    let (tally, stored) = match ledger.twin(&record.entry).cloned() {
        Some(old) if old.record() == record => (&mut imported.unchanged, Ok(())),
        Some(old) => (&mut imported.updated, ledger.replace(old, record, Action::MemoryImported).await),
        None => (&mut imported.added, ledger.add(record, Action::MemoryImported).await.map(drop)),
    };
    *tally += 1;
    match stored {
        Err(Error::Invalid(problems)) => Ok(problems),
        other => other.map(|()| Problems::default()),
    }
}

/// Those of the file's owners who belong, or once belonged, to this tenant.
async fn owners(tx: &Transaction, file: &File) -> Result<HashMap<String, UserId>> {
    let emails = (0..file.count()).filter_map(|index| file.value(index, Field::Owner)).map(str::to_lowercase);
    let members = membership::Entity::find().filter(membership::Column::TenantId.eq(tx.tenant.id));
    let users = user::Entity::find()
        .filter(user::Column::Email.is_in(emails.filter(|email| !email.contains('\0'))))
        .filter(user::Column::Id.in_subquery(members.select_only().column(membership::Column::UserId).into_query()));
    Ok(users.all(&tx.db).await?.into_iter().map(|user| (user.email, user.id)).collect())
}

/// Reads one entry of a file, and notes what is wrong with it by field.
struct Reader<'a> {
    file: &'a File,
    index: usize,
    problems: Problems,
}

impl Reader<'_> {
    fn text(&self, field: Field) -> String {
        self.file.value(self.index, field).unwrap_or_default().to_owned()
    }

    fn email(&self) -> Option<String> {
        Some(self.text(Field::Owner).to_lowercase()).filter(|email| !email.is_empty())
    }

    /// `None` if the field is absent or empty, or if it was refused.
    fn parse<T>(
        &mut self,
        field: Field,
        parse: impl Fn(&str) -> Option<T>,
        refusal: impl Fn(String) -> Message,
    ) -> Option<T> {
        let text = Some(self.text(field)).filter(|text| !text.is_empty())?;
        let value = parse(&text);
        if value.is_none() {
            self.problems.add(field.name(), refusal(text.chars().take(QUOTED).collect()));
        }
        value
    }

    fn choice<K: Keyed>(&mut self, field: Field) -> Option<K> {
        let named = |text: &str| {
            let word = usual_word(text);
            K::ALL.iter().copied().find(|each| each.key() == word || fold(&each.label().to_string()) == word)
        };
        let keys = || K::ALL.iter().map(|each| each.key()).collect::<Vec<_>>().join(", ");
        self.parse(field, named, |value| msg!("“{value}” is not one of {choices}.", value = value, choices = keys()))
    }

    fn owner(&mut self, owners: &HashMap<String, UserId>) -> Option<UserId> {
        match (self.choice(Field::Scope), self.email()) {
            (Some(Scope::User), None) => self.problems.add("owner", msg!("A personal entry needs its owner's email.")),
            (Some(Scope::Tenant), Some(_)) => {
                self.problems.add("owner", msg!("A shared entry has no owner. Empty this, or set the scope to user."));
            }
            _ => {}
        }
        self.parse(
            Field::Owner,
            |email| owners.get(&email.to_lowercase()).copied(),
            |email| {
                msg!(
                    "Nobody in this tenant has the address “{email}”. Invite them, or leave their entries out.",
                    email = email
                )
            },
        )
    }

    /// What the file does not say stays as it is stored, or takes its default in a new entry.
    fn record(&mut self, ledger: &Ledger, owners: &HashMap<String, UserId>) -> Record {
        let mut entry = Entry {
            key: self.text(Field::Key),
            content: self.text(Field::Content),
            area: self.choice(Field::Area).unwrap_or_default(),
            owner: self.owner(owners),
            tags: vec![self.text(Field::Tags)],
            ..Default::default()
        };
        self.problems.extend(entry.tidy());
        let stored = ledger.twin(&entry).map(|row| row.record()).unwrap_or_default();
        if self.file.value(self.index, Field::Tags).is_none() {
            entry.tags = stored.entry.tags;
        }
        entry.kind = self.choice(Field::Kind).unwrap_or(stored.entry.kind);
        let enabled = self.parse(
            Field::Enabled,
            |text| usual_word(text).parse::<bool>().ok(),
            |value| msg!("“{value}” is neither true nor false.", value = value),
        );
        entry.disabled = enabled.map_or(stored.entry.disabled, |enabled| !enabled);
        let use_count = self
            .parse(Field::UseCount, count, |value| msg!("“{value}” is not a count. Write only digits.", value = value));
        let last_used_at = self.parse(
            Field::LastUsed,
            |text| text.parse::<jiff::Timestamp>().ok().map(jiff::Timestamp::as_millisecond),
            |value| {
                msg!(
                    "“{value}” is not a time with a zone, such as 2026-12-31T09:30:00Z. It can be left empty.",
                    value = value
                )
            },
        );
        let unsaid_source = if entry.content == stored.entry.content { stored.source } else { Source::Administrator };
        Record {
            entry,
            source: self.choice(Field::Source).unwrap_or(unsaid_source),
            use_count: use_count.map_or(stored.use_count, i64::from),
            last_used_at: last_used_at.or(stored.last_used_at),
        }
    }
}

/// Programs also write a whole number as 12.0 or 1.2E+01. But 12.000 may as well be twelve thousand.
fn count(text: &str) -> Option<u32> {
    let is_ambiguous = text.split_once('.').is_some_and(|(_, rest)| rest == "000");
    let number: f64 = text.parse().ok().filter(|_| !is_ambiguous)?;
    Some(number as u32).filter(|whole| f64::from(*whole) == number)
}

fn usual_word(text: &str) -> String {
    let word = fold(text);
    SYNONYMS.iter().find(|(_, others)| others.contains(&word.as_str())).map_or(word, |(key, _)| key.to_string())
}
