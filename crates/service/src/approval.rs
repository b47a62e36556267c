//! Agreeing to an access diff. The agreement holds only for the gains that were shown.

use plure_domain::{access::AccessDiff, msg};

use crate::{Error, Result};

#[derive(Clone, Debug, Default)]
pub struct Approval {
    /// [`AccessDiff::digest`] of the diff that was shown.
    pub digest: String,
    pub acknowledged: bool,
}

impl Approval {
    /// Agrees to all of `diff`.
    pub fn of(diff: &AccessDiff) -> Self {
        Self { digest: diff.digest(), acknowledged: true }
    }

    pub(crate) fn check(&self, diff: &AccessDiff) -> Result<()> {
        if self.digest != diff.digest() {
            let message =
                msg!("The access that this gives has changed since you saw it. Read the new diff, then decide.");
            return Err(Error::invalid("digest", message));
        }
        if diff.has_gains() && !self.acknowledged {
            return Err(Error::invalid(
                "acknowledged",
                msg!("This gives more access. Tick the box to acknowledge that."),
            ));
        }
        Ok(())
    }
}
