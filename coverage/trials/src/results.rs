//! All that runs have found out, in a form that can be stored and merged.

use crate::{Cost, Verdict};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use threadchart_machine::ReadError;

const FORMAT: &str = "threadchart-source-mutation";
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// Of the source, the tests, the command and the options that verdicts depend on.
    pub fingerprint: String,
    /// By the mutants' ids.
    pub verdicts: BTreeMap<String, Verdict>,
    /// The survivors that have also survived steering.
    pub steered: BTreeSet<String>,
    /// How often the tests evaluate each assertion when there is no mutant.
    pub checks: BTreeMap<usize, u64>,
    /// The assertions that some test makes fail on purpose.
    pub expected: BTreeSet<usize>,
    pub cost: Option<Cost>,
    /// What a reader of the scores must know.
    pub notes: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
struct Heading {
    format: String,
    version: u32,
}

impl Results {
    pub fn read(text: &str) -> Result<Self, ReadError> {
        let unreadable = |it: serde_json::Error| ReadError::new(it.line() as u32, it.to_string());
        let Heading { format, version } = serde_json::from_str(text).map_err(unreadable)?;
        if (format.as_str(), version) != (FORMAT, VERSION) {
            let cause =
                format!("it is `{format}` {version}, and only `{FORMAT}` {VERSION} can be read");
            return Err(ReadError::new(1, cause));
        }
        serde_json::from_str(text).map_err(unreadable)
    }

    pub fn text(&self) -> String {
        #[derive(Serialize)]
        struct Stored<'a> {
            #[serde(flatten)]
            heading: Heading,
            #[serde(flatten)]
            results: &'a Results,
        }
        let stored = Stored {
            heading: Heading {
                format: FORMAT.to_owned(),
                version: VERSION,
            },
            results: self,
        };
        serde_json::to_string(&stored).expect("all keys are strings or numbers") + "\n"
    }

    /// Takes in those of another run with the same fingerprint. Where the two differ, a kill stands.
    pub fn merge(&mut self, other: Self) {
        let is_kill = |it: &Verdict| it.sightings().is_some_and(|it| it[0].observer.kills());
        for (id, verdict) in other.verdicts {
            if !self.verdicts.get(&id).is_some_and(is_kill) {
                self.verdicts.insert(id, verdict);
            }
        }
        self.steered.extend(other.steered);
        self.checks.extend(other.checks);
        self.expected.extend(other.expected);
        self.cost = self.cost.take().or(other.cost);
        self.notes.extend(other.notes);
    }
}
