//! A copy that `instrument` wrote, and that the user has since built and run.

use crate::error::{Error, Result};
use crate::state::{self, State};
use crate::{Layout, Logs, OWN_FOLDER};
use std::path::{Path, PathBuf};
use threadchart_criteria::Criterion;
use threadchart_probe::{Ledger, Plan};

pub struct Instrumented {
    own: PathBuf,
    state: State,
}

impl Instrumented {
    pub fn open(folder: &Path) -> Result<Self> {
        let own = folder.join(OWN_FOLDER);
        let state = State::read(&own).ok_or_else(|| Error::NotInstrumented(folder.to_owned()))?;
        Ok(Self { own, state })
    }

    /// The project of which this folder is the copy, if it is one.
    pub fn original(folder: &Path) -> Option<PathBuf> {
        crate::cache::owner(&folder.join(OWN_FOLDER))
    }

    pub fn is_for_target(&self) -> bool {
        self.state.is_for_target
    }

    pub fn criteria(&self) -> Vec<Criterion> {
        self.state.criteria()
    }

    pub fn ledger(&self) -> Ledger {
        self.state.ledger.clone()
    }

    pub fn was_written_from(&self, plan: &Plan) -> bool {
        self.state.fingerprint == state::fingerprint(plan)
    }

    pub fn logs(&self, layout: &Layout) -> Result<Logs> {
        Logs::read(&self.own, layout.common_folder())
    }
}
