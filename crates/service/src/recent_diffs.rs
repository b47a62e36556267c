//! The access diffs that were shown last. A reviewer who searches or pages through one asks for it again and again.
//!
//! They are only for showing. A change works its diff out afresh, inside its transaction.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use plure_domain::{
    access::AccessDiff,
    draft::{Content, Subject},
    policy::Policy,
    role::Role,
};

const KEPT: usize = 16;

#[derive(PartialEq)]
pub enum Edit {
    Draft(Subject, Box<Content>),
    Roles(Vec<Role>),
}

/// A diff, with all that it depends on.
struct Entry {
    policy: Weak<Policy>,
    edit: Edit,
    diff: Arc<AccessDiff>,
}

/// Latest first.
#[derive(Default)]
pub struct RecentDiffs(Mutex<Vec<Entry>>);

impl RecentDiffs {
    pub fn of(
        &self,
        policy: &Arc<Policy>,
        edit: Edit,
        work_out: impl FnOnce() -> Option<AccessDiff>,
    ) -> Option<Arc<AccessDiff>> {
        // A policy never changes, and its address is not reused while a weak pointer to it remains.
        let weak = Arc::downgrade(policy);
        if let Some(entry) = self.0.lock().iter().find(|entry| entry.policy.ptr_eq(&weak) && entry.edit == edit) {
            return Some(entry.diff.clone());
        }
        let diff = Arc::new(work_out()?);
        let mut entries = self.0.lock();
        entries.retain(|entry| entry.policy.strong_count() > 0);
        entries.insert(0, Entry { policy: weak, edit, diff: diff.clone() });
        entries.truncate(KEPT);
        Some(diff)
    }
}
