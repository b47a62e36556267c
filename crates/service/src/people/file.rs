//! The file of people: written, and read as checked entries. One bad row refuses the whole file.

use std::collections::{BTreeSet, HashMap};

use plure_domain::{
    Keyed, Message, Problems, RoleId, msg,
    people::{self, Language, Standing},
    plural,
    policy::Policy,
    text::{fold, name_key},
};
use serde::{Deserialize, Serialize};

use crate::{
    OpContext,
    files::{
        sheet,
        table::{self, Column, Row, Table},
    },
};

const EMAIL: Column = Column {
    names: &["Email", "Email address", "Mail", "Correo", "Correo electrónico", "Dirección de correo"],
    required: true,
};
const NAME: Column =
    Column { names: &["Name", "Full name", "Display name", "Nombre", "Nombre completo"], required: false };
const STANDING: Column = Column { names: &["Standing", "Type", "Condición", "Tipo", "Perfil"], required: false };
const ROLES: Column = Column { names: &["Roles", "Role", "Role(s)", "Rol"], required: false };
const LANGUAGE: Column = Column { names: &["Language", "Idioma"], required: false };
/// What may stand between roles. The first that a cell has is the one that it uses.
const ROLE_SEPARATORS: [char; 4] = ['\n', '|', ';', ','];
const PROBLEMS_SHOWN: usize = 50;

/// What one row asks for. `None` is what it does not say.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub line: usize,
    pub email: String,
    pub name: String,
    pub standing: Option<Standing>,
    pub roles: Option<BTreeSet<RoleId>>,
    pub language: Language,
}

#[derive(Serialize, Deserialize)]
pub struct Entries {
    pub rows: Vec<Entry>,
    pub ignored_columns: Vec<String>,
}

/// The active people, as a CSV file that can be edited and imported. `say` puts its words in the caller's language.
pub async fn export(cx: &OpContext, say: impl Fn(&Message) -> String) -> crate::Result<Vec<u8>> {
    cx.require(Standing::Administrator)?;
    let policy = cx.policy().await?;
    let separator = if policy.roles().iter().any(|role| role.name().contains(ROLE_SEPARATORS)) { "\n" } else { ", " };
    let row = |person: &people::Person| {
        let roles: Vec<_> = person.roles.iter().filter_map(|id| Some(policy.role(*id)?.name())).collect();
        [person.email.clone(), person.name.clone(), say(&person.standing.label()), roles.join(separator)]
    };
    let header = [msg!("Email"), msg!("Name"), msg!("Standing"), msg!("Roles")].map(|name| say(&name));
    let mut file = sheet::BYTE_ORDER_MARK.to_vec();
    sheet::write_rows(&mut file, [header].into_iter().chain(policy.people.all().iter().map(row)));
    Ok(file)
}

/// The problems are those of the field `file`. `language` is for rows that give none.
pub fn read(bytes: &[u8], policy: &Policy, language: Language) -> Result<Entries, Problems> {
    let refused = |message| Problems::of("file", message);
    let table = table::read(bytes, &[EMAIL, NAME, STANDING, ROLES, LANGUAGE]).map_err(refused)?;
    if table.rows.is_empty() {
        return Err(refused(msg!("The file has no rows below its header.")));
    }
    let roles = policy.roles().iter().map(|role| (name_key(role.name()), role.id)).collect();
    let mut reader = Reader { table: &table, roles, lines: HashMap::new(), problems: Problems::default(), unshown: 0 };
    let rows = table.rows.iter().map(|row| reader.entry(row, language)).collect();
    let Reader { mut problems, unshown, .. } = reader;
    if unshown > 0 {
        problems.add("file", plural!(unshown, "There is {count} more problem.", "There are {count} more problems."));
    }
    problems.or_ok().map(|()| Entries { rows, ignored_columns: table.ignored })
}

struct Reader<'a> {
    table: &'a Table,
    roles: HashMap<String, RoleId>,
    /// Where each address was first seen.
    lines: HashMap<String, usize>,
    problems: Problems,
    unshown: usize,
}

impl Reader<'_> {
    fn entry(&mut self, row: &Row, language: Language) -> Entry {
        let email = self.cell(row, EMAIL, |reader, text| {
            let email = checked(text, |problems, text| problems.check_email("", text))?;
            match *reader.lines.entry(email.clone()).or_insert(row.line) {
                line if line == row.line => Ok(email),
                line => Err(msg!("{email} is also on line {line}. Keep one of the two.", email = email, line = line)),
            }
        });
        let name = |text: &str| checked(text, |problems, text| problems.check_line("", text, people::NAME_LIMIT));
        Entry {
            line: row.line,
            email,
            name: self.cell(row, NAME, |_, text| name(&on_one_line(text))),
            standing: self.cell(row, STANDING, |_, text| standing_named(text)),
            roles: self.table.has(ROLES).then(|| self.cell(row, ROLES, |reader, text| reader.roles_named(text))),
            language: self.cell(row, LANGUAGE, |_, text| language_named(text)).unwrap_or(language),
        }
    }

    fn cell<T: Default>(
        &mut self,
        row: &Row,
        column: Column,
        parse: impl FnOnce(&mut Self, &str) -> Result<T, Message>,
    ) -> T {
        let table = self.table;
        parse(self, &sheet::unguard(table.cell(row, column))).unwrap_or_else(|problem| {
            match self.problems.0.len() {
                ..PROBLEMS_SHOWN => self.problems.add("file", table.locate(row, column, problem)),
                _ => self.unshown += 1,
            }
            T::default()
        })
    }

    /// A role's name may itself hold a separator, so the text is split only as far as it must be.
    fn roles_named(&self, text: &str) -> Result<BTreeSet<RoleId>, Message> {
        if text.trim().is_empty() {
            return Ok(BTreeSet::new());
        } else if let Some(role) = self.roles.get(&name_key(text)) {
            return Ok([*role].into());
        }
        let separator = ROLE_SEPARATORS.into_iter().find(|separator| text.contains(*separator));
        let separator = separator.ok_or_else(|| msg!("There is no role named “{name}”.", name = quoted(text)))?;
        text.split(separator).try_fold(BTreeSet::new(), |mut all, part| {
            all.extend(self.roles_named(part)?);
            Ok(all)
        })
    }
}

/// A cell may be wrapped, or pasted with tabs and no-break spaces.
fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Enough of a cell to recognize it by.
fn quoted(text: &str) -> String {
    text.trim().chars().take(people::NAME_LIMIT).collect()
}

fn checked(text: &str, check: impl FnOnce(&mut Problems, &mut String)) -> Result<String, Message> {
    let (mut text, mut problems) = (text.to_owned(), Problems::default());
    check(&mut problems, &mut text);
    problems.0.into_iter().next().map_or(Ok(text), |problem| Err(problem.message))
}

fn standing_named(text: &str) -> Result<Option<Standing>, Message> {
    match fold(text).trim_end_matches('.') {
        "" => Ok(None),
        "member" | "miembro" => Ok(Some(Standing::Member)),
        "reviewer" | "revisor" | "revisora" => Ok(Some(Standing::Reviewer)),
        "administrator" | "admin" | "administrador" | "administradora" => Ok(Some(Standing::Administrator)),
        _ => Err(msg!("“{text}” is not a standing. Write Member, Reviewer or Administrator.", text = quoted(text))),
    }
}

fn language_named(text: &str) -> Result<Option<Language>, Message> {
    match fold(text).split(['-', '_', '.']).next().unwrap_or_default() {
        _ if text.is_empty() => Ok(None),
        "en" | "english" | "ingles" => Ok(Some(Language::English)),
        "es" | "spanish" | "espanol" | "castellano" => Ok(Some(Language::Spanish)),
        _ => Err(msg!("“{text}” is not one of the languages. Write English or Spanish.", text = quoted(text))),
    }
}
