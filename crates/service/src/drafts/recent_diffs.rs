//! The access diffs that were shown last. A reviewer who searches or pages through one asks for it again and again.
//!
//! They are only for showing. Publishing works its diff out afresh, inside its transaction.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use plure_domain::{
    access::AccessDiff,
    draft::{Content, Subject},
    policy::Policy,
};

use super::subject;

const KEPT: usize = 16;

/// A diff, with all that it depends on.
struct Entry {
    policy: Weak<Policy>,
    subject: Subject,
    content: Content,
    diff: Arc<AccessDiff>,
}

/// Latest first.
#[derive(Default)]
pub struct RecentDiffs(Mutex<Vec<Entry>>);

impl RecentDiffs {
    pub fn of(&self, policy: &Arc<Policy>, subject: Subject, content: &Content) -> Option<Arc<AccessDiff>> {
        // A policy never changes, and its address is not reused while a weak pointer to it remains.
        let weak = Arc::downgrade(policy);
        let is_it =
            |entry: &&Entry| entry.policy.ptr_eq(&weak) && entry.subject == subject && entry.content == *content;
        if let Some(entry) = self.0.lock().iter().find(is_it) {
            return Some(entry.diff.clone());
        }
        let diff = Arc::new(subject::diff(policy, subject, content)?);
        let mut entries = self.0.lock();
        entries.retain(|entry| entry.policy.strong_count() > 0);
        entries.insert(0, Entry { policy: weak, subject, content: content.clone(), diff: diff.clone() });
        entries.truncate(KEPT);
        Some(diff)
    }
}
