//! What earlier runs found, so that a run resumes.
//!
//! A line has a mutant's id, the stamp of the model that it is true of, a verdict and its grounds.
//! So it stays true, or is passed over, whatever a merge puts beside it.

use super::{check_heading, heading};
use crate::test_file::lines;
use crate::{
    Analysis, Notation, Recollection, Suite, Verdict, Witness, read_line, test_id, test_line,
};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::fmt::Write;
use threadchart_machine::ReadError;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

const FORMAT: &str = "threadchart-mutation-results";

pub struct Results {
    stamp: String,
    /// What follows the stamp, by mutant.
    facts: BTreeMap<String, String>,
}

/// The names by which results know the tests of a suite.
pub struct Ledger {
    ids: Vec<String>,
    /// Of the whole suite.
    digest: String,
    positions: FxHashMap<String, usize>,
    /// For each start of the suite, by its digest.
    lengths: FxHashMap<String, usize>,
}

impl Ledger {
    pub fn new<N: Notation>(model: &N, suite: &Suite<N>) -> Self {
        let line = |test| test_line(model, suite.steps(test).map(|it| it.0));
        let ids = Vec::from_iter((0..suite.len()).map(|test| test_id(&line(test))));
        let hashes = ids.iter().scan(0, |hash, id| {
            *hash = xxh3_64_with_seed(id.as_bytes(), *hash);
            Some(*hash)
        });
        let digests = Vec::from_iter([0].into_iter().chain(hashes).map(short));
        Self {
            digest: digests[ids.len()].clone(),
            positions: ids.iter().cloned().zip(0..).collect(),
            lengths: digests.into_iter().zip(0..).collect(),
            ids,
        }
    }
}

impl Results {
    pub const FILE_NAME: &str = "results.tsv";

    /// `model` is any text that changes with the model, and with the rules by which it is run.
    pub fn new(model: &str) -> Self {
        Self {
            stamp: short(xxh3_64(model.as_bytes())),
            facts: BTreeMap::new(),
        }
    }

    /// Takes in the lines that are about this model.
    pub fn read(&mut self, text: &str) -> Result<(), ReadError> {
        check_heading(FORMAT, text)?;
        for (number, line) in (1..).zip(lines(text)) {
            match Vec::from_iter(line.splitn(3, '\t'))[..] {
                _ if line.is_empty() || line.starts_with('#') => {}
                [id, stamp, fact] if stamp == self.stamp => {
                    self.facts.insert(id.to_owned(), fact.to_owned());
                }
                [_, _, _] => {}
                _ => {
                    let cause = "this is no result; delete the line, and its mutant runs again";
                    return Err(ReadError::new(number, cause));
                }
            }
        }
        Ok(())
    }

    pub fn text(&self) -> String {
        let mut text = heading(FORMAT) + "\n";
        for (id, fact) in &self.facts {
            writeln!(text, "{id}\t{}\t{fact}", self.stamp).expect("a string takes any text");
        }
        text
    }

    /// `None` if nothing that is stored still holds, as when the killer has been disabled.
    pub fn recall<N: Notation>(
        &self,
        id: &str,
        (model, most_states): (&N, usize),
        ledger: &Ledger,
    ) -> Option<Recollection<N::Input>> {
        let fields = Vec::from_iter(self.facts.get(id)?.splitn(3, '\t'));
        let verdict = match fields[..] {
            ["killed", test] => Some(Verdict::Killed(*ledger.positions.get(test)?)),
            ["equivalent"] => Some(Verdict::Equivalent),
            [kind @ ("live" | "live-unminimised"), _, test] => Some(Verdict::Live(Witness {
                inputs: read_line(model, test).ok()?.into(),
                is_shortest: kind == "live",
            })),
            ["unknown", _, bound] => {
                (bound.parse::<usize>().ok()? >= most_states).then_some(Verdict::Unknown)
            }
            _ => return None,
        };
        let survived = fields.get(1).and_then(|&it| ledger.lengths.get(it));
        let survived = survived.copied().unwrap_or(0);
        Some(Recollection { survived, verdict })
    }

    /// Notes the verdicts from the mutant `first` on. `ids` are those of all mutants.
    pub fn record<N: Notation>(
        &mut self,
        analysis: &Analysis<N>,
        first: usize,
        ids: &[String],
        ledger: &Ledger,
    ) {
        let (model, digest) = (analysis.population.model, &ledger.digest);
        for (id, verdict) in ids.iter().zip(&analysis.verdicts).skip(first) {
            let fact = match verdict {
                Verdict::Killed(test) => format!("killed\t{}", ledger.ids[*test]),
                Verdict::Equivalent => "equivalent".to_owned(),
                Verdict::Live(it) => {
                    let kind = if it.is_shortest {
                        "live"
                    } else {
                        "live-unminimised"
                    };
                    format!("{kind}\t{digest}\t{}", test_line(model, &it.inputs))
                }
                Verdict::Unknown => format!("unknown\t{digest}\t{}", analysis.most_states()),
            };
            self.facts.insert(id.clone(), fact);
        }
    }
}

fn short(hash: u64) -> String {
    format!("{:010x}", hash >> 24)
}
