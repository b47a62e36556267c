//! Knowledge in files. A typed entry is written in its agent's file, and an uploaded one lies under `knowledge`.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use plure_domain::{
    KnowledgeId, Problems, TenantId,
    agent::Agent,
    import::{ChangeSet, UNPACKED_LIMIT},
    knowledge::Entry,
    msg,
};

use super::{Files, Source, export::stems, form::KnowledgeFile};
use crate::{
    knowledge::{self, NewEntry},
    store::prelude::*,
};

/// What an export knows of its agents' entries.
pub struct Library {
    texts: HashMap<KnowledgeId, String>,
    paths: HashMap<KnowledgeId, String>,
}

impl Library {
    /// Adds each uploaded entry to `files`, once however many agents list it.
    pub async fn load(
        db: &impl ConnectionTrait,
        tenant: TenantId,
        agents: &[&Agent],
        files: &mut BTreeMap<String, Vec<u8>>,
    ) -> Result<Self> {
        let entries: Vec<_> = agents.iter().flat_map(|agent| agent.definition.knowledge.clone()).collect();
        let uploads = entries.iter().filter(|entry| entry.kind.is_upload());
        let uploads: BTreeMap<_, _> = uploads.filter_map(|it| Some((it.id, it.title.rsplit_once('.')?))).collect();
        let names = stems(uploads.iter().map(|(id, (name, _))| (*name, id.to_string())));
        let (mut paths, mut room) = (HashMap::new(), UNPACKED_LIMIT);
        for ((id, (_, ending)), stem) in uploads.into_iter().zip(names) {
            let content = knowledge::content_in(db, tenant, id).await?;
            room = room.checked_sub(content.len()).ok_or_else(|| Error::refused(too_much()))?;
            let path = format!("knowledge/{stem}.{}", ending.to_ascii_lowercase());
            files.insert(path.clone(), content);
            paths.insert(id, path);
        }
        Ok(Self { texts: knowledge::typed_texts_in(db, tenant, &entries).await?, paths })
    }

    pub fn files_of(&self, agent: &Agent) -> Vec<KnowledgeFile> {
        let file = |entry: &Entry| KnowledgeFile {
            title: Some(entry.title.clone()),
            text: self.texts.get(&entry.id).cloned(),
            file: self.paths.get(&entry.id).cloned(),
        };
        agent.definition.knowledge.iter().map(file).collect()
    }
}

fn too_much() -> plure_domain::Message {
    msg!(
        "These agents' knowledge is more than {limit} MB. Take one subtree at a time.",
        limit = UNPACKED_LIMIT / 1_000_000
    )
}

/// The entries that an import's agents list.
#[derive(Default)]
pub struct Knowledge {
    entries: HashMap<KnowledgeId, NewEntry>,
    /// By path, then title, so that a file which many agents list is read once.
    uploads: HashMap<String, HashMap<String, Entry>>,
    by_agent: HashMap<String, Vec<Entry>>,
    bytes_read: usize,
}

impl Knowledge {
    /// Reads the list of the agent whose file is at `agent`.
    pub fn add(&mut self, files: &Files, agent: &str, listed: &[KnowledgeFile]) -> Problems {
        let (mut entries, mut problems) = (Vec::new(), Problems::default());
        for (number, written) in (1..).zip(listed) {
            match self.read(files, written) {
                Ok(entry) => entries.push(entry),
                Err(Error::Invalid(found)) => found.0.into_iter().for_each(|problem| {
                    let number: usize = number;
                    problems
                        .add("knowledge", msg!("Entry {number}: {problem}", number = number, problem = problem.message))
                }),
                Err(other) => problems.add("knowledge", plure_domain::Message::verbatim(other.to_string())),
            }
        }
        self.by_agent.insert(agent.to_owned(), entries);
        problems
    }

    fn read(&mut self, files: &Files, KnowledgeFile { title, text, file }: &KnowledgeFile) -> Result<Entry> {
        let new = match (title, text, file) {
            (Some(title), Some(text), None) => NewEntry::typed(title, text)?,
            (_, None, Some(path)) => {
                let path = path.replace('\\', "/");
                let title = title.as_ref().unwrap_or(&path);
                if let Some(known) = self.uploads.get(&path).and_then(|by_title| by_title.get(title)) {
                    return Ok(known.clone());
                }
                let absent = || Error::refused(msg!("There is no file “{path}” in this import.", path = &path));
                let content = files.0.get(&path).ok_or_else(absent)?;
                self.bytes_read += content.len();
                if self.bytes_read > UNPACKED_LIMIT {
                    return Err(Error::refused(too_much()));
                }
                let new = NewEntry::file(title, content)?;
                self.uploads.entry(path.clone()).or_default().insert(title.clone(), new.entry().clone());
                new
            }
            _ => return Err(Error::refused(msg!("Give it a title and a text, or else a file."))),
        };
        let entry = new.entry().clone();
        self.entries.insert(entry.id, new);
        Ok(entry)
    }

    pub fn uses(&self, path: &str) -> bool {
        self.uploads.contains_key(path)
    }

    pub fn listed_by(&self, agent: &str) -> Vec<Entry> {
        self.by_agent.get(agent).cloned().unwrap_or_default()
    }
}

impl Source {
    /// What must be stored for `set` to be read in review, and published.
    pub fn knowledge_new_in(&self, set: &ChangeSet) -> Vec<NewEntry> {
        let added = set.agents.iter().flat_map(|change| {
            let is_new = |entry: &&Entry| change.before.as_ref().is_none_or(|before| !before.knowledge.contains(entry));
            change.after.knowledge.iter().filter(is_new).map(|entry| entry.id)
        });
        added.collect::<BTreeSet<_>>().iter().filter_map(|id| self.knowledge.entries.get(id).cloned()).collect()
    }
}
