//! Trees of runs, held in a transaction. They are changed in memory, and written back in one statement.

use std::collections::{BTreeSet, HashMap};

use plure_domain::{
    RunId, TriggerId, WriteId,
    run::{RunKind, RunState, Stop},
};
use sea_orm::{DatabaseTransaction, DbBackend, DerivePartialModel, Statement, Value, sea_query::LockType};

use crate::store::{prelude::*, run};

const ROWS_PER_STATEMENT: usize = 500;

/// What changes while a run goes on.
#[derive(DerivePartialModel)]
#[sea_orm(entity = "run::Entity")]
pub struct Node {
    pub id: RunId,
    pub root_id: RunId,
    pub parent_id: Option<RunId>,
    pub kind: Key<RunKind>,
    pub trigger_id: Option<TriggerId>,
    pub budget: i64,
    pub lease: i64,
    pub state: Key<RunState>,
    pub stop: Option<Key<Stop>>,
    pub detail: String,
    #[sea_orm(skip)]
    pub partial: String,
    pub due_at: Option<i64>,
    pub awaits: Option<WriteId>,
    pub ended_at: Option<i64>,
    pub logged: i64,
    pub steps: i64,
    pub refusals: i64,
    pub tokens: i64,
    pub cost: i64,
    pub reserved: i64,
}

impl Node {
    pub fn is_active(&self) -> bool {
        !self.state.0.is_over()
    }

    fn values(&self) -> [(&'static str, Value); 14] {
        // PostgreSQL's text cannot hold a NUL, and one bad row would fail them all.
        let text = |text: &str| Value::from(text.replace('\0', ""));
        [
            ("id", self.id.into()),
            ("state", self.state.into()),
            ("stop", self.stop.into()),
            ("detail", text(&self.detail)),
            ("partial", text(&self.partial)),
            ("due_at", self.due_at.into()),
            ("awaits", self.awaits.into()),
            ("ended_at", self.ended_at.into()),
            ("logged", self.logged.into()),
            ("steps", self.steps.into()),
            ("refusals", self.refusals.into()),
            ("tokens", self.tokens.into()),
            ("cost", self.cost.into()),
            ("reserved", self.reserved.into()),
        ]
    }
}

pub struct Trees {
    nodes: HashMap<RunId, Node>,
    by_root: HashMap<RunId, Vec<RunId>>,
    changed: BTreeSet<RunId>,
    now: Millis,
    /// The runs that have ended since the lock was taken.
    pub ended: Vec<RunId>,
}

impl Trees {
    pub async fn lock(db: &DatabaseTransaction, roots: BTreeSet<RunId>, now: Millis) -> Result<Self> {
        // First and apart, so that the next query sees every run that was added while we waited.
        if db.get_database_backend() == DbBackend::Postgres {
            let locked = run::Entity::find().filter(run::Column::Id.is_in(roots.iter().copied()));
            let locked = locked.order_by_asc(run::Column::Id).lock(LockType::NoKeyUpdate);
            locked.select_only().column(run::Column::Id).into_tuple::<RunId>().all(db).await?;
        }
        let found = run::Entity::find().filter(run::Column::RootId.is_in(roots)).lock(LockType::NoKeyUpdate);
        let (mut nodes, mut by_root) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for node in found.into_partial_model::<Node>().all(db).await? {
            by_root.entry(node.root_id).or_default().push(node.id);
            nodes.insert(node.id, node);
        }
        Ok(Self { nodes, by_root, changed: BTreeSet::new(), now, ended: Vec::new() })
    }

    pub fn get(&self, id: RunId) -> Option<&Node> {
        self.nodes.get(&id)
    }

    pub fn change(&mut self, id: RunId) -> Option<&mut Node> {
        self.nodes.get_mut(&id).inspect(|_| _ = self.changed.insert(id))
    }

    /// Every run of the tree that `id` is in.
    pub fn around(&self, id: RunId) -> impl Iterator<Item = &Node> {
        self.get(id).into_iter().flat_map(|node| &self.by_root[&node.root_id]).map(|id| &self.nodes[id])
    }

    pub fn active_children(&self, id: RunId) -> Vec<RunId> {
        self.around(id).filter(|node| node.parent_id == Some(id) && node.is_active()).map(|node| node.id).collect()
    }

    /// Without a `stop` it has succeeded. Its sub-agents end with it, and a parent that waited for it goes on.
    pub fn end(&mut self, id: RunId, stop: Option<Stop>, detail: &str) {
        let now = self.now;
        let Some(node) = self.change(id).filter(|node| node.is_active()) else { return };
        (node.state, node.stop) = (Key(stop.map_or(RunState::Succeeded, Stop::state)), stop.map(Key));
        (node.due_at, node.awaits, node.ended_at, node.reserved) = (None, None, Some(now), 0);
        (node.detail, node.partial) = (detail.to_owned(), String::new());
        let parent = node.parent_id;
        self.ended.push(id);
        for child in self.active_children(id) {
            self.end(child, Some(Stop::ParentEnded), "");
        }
        let waits = |parent: &RunId| self.get(*parent).is_some_and(|node| node.state.0 == RunState::AwaitingSubAgents);
        if let Some(parent) = parent.filter(waits).filter(|parent| self.active_children(*parent).is_empty()) {
            self.change(parent).into_iter().for_each(|parent| parent.due_at = Some(now));
        }
    }

    pub fn made_one_due(&self) -> bool {
        self.changed.iter().any(|id| self.nodes[id].due_at.is_some_and(|at| at <= self.now))
    }

    pub async fn save(&self, db: &DatabaseTransaction) -> Result<()> {
        let changed: Vec<_> = self.changed.iter().map(|id| self.nodes[id].values()).collect();
        for rows in changed.chunks(ROWS_PER_STATEMENT) {
            // Both databases name the columns of VALUES like this.
            let columns = (1..).zip(&rows[0]).skip(1).map(|(place, (name, _))| format!("{name} = v.column{place}"));
            let (columns, width) = (columns.collect::<Vec<_>>().join(", "), rows[0].len());
            // SQLite finds a numbered parameter by searching all the earlier ones.
            let mark = |place: usize| match db.get_database_backend() {
                DbBackend::Postgres => format!("${place}"),
                _ => "?".to_owned(),
            };
            let marks = |row: usize| (1..=width).map(|place| mark(row * width + place)).collect::<Vec<_>>().join(", ");
            let marks = (0..rows.len()).map(marks).collect::<Vec<_>>().join("), (");
            let text = format!("UPDATE runs SET {columns} FROM (VALUES ({marks})) AS v WHERE runs.id = v.column1");
            let values = rows.iter().flatten().map(|(_, value)| value.clone());
            db.execute_raw(Statement::from_sql_and_values(db.get_database_backend(), text, values)).await?;
        }
        Ok(())
    }
}
