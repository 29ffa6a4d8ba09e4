//! A session's marks and results on disk.

use super::job::{Job, in_batches};
use crate::mutate::common::{read_if_there, save};
use crate::output::{counted, printable, to_stderr};
use anyhow::Result;
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use threadchart_mutate::session::{Ledger, Results};
use threadchart_mutate::{Analysis, Marked, Marks, Notation, Population};
use threadchart_pcfg::series;

/// An interruption loses about so much work, or ten times what saving takes.
const SAVED_EVERY: Duration = Duration::from_secs(1);

pub struct Session {
    path: PathBuf,
    /// Of all mutants.
    ids: Vec<String>,
    marks: Marks,
    results: Results,
}

impl Session {
    /// `None` if none was asked for.
    pub fn open<N: Notation>(job: &Job, population: &Population<N>) -> Result<Option<Self>> {
        let common = &job.options.common;
        let Some(folder) = &common.session else {
            return Ok(None);
        };
        let ids = ids(population);
        let version = env!("CARGO_PKG_VERSION");
        let stamp = format!(
            "{version} {:?} {} {}",
            job.model, job.shows_refusals, job.rules
        );
        let (path, mut results) = (folder.join(Results::FILE_NAME), Results::new(&stamp));
        read_if_there(&path, |text| results.read(text))?;
        let marks = common.marks(|id| ids.iter().any(|it| it == id))?;
        if job.options.keeps_every_mutant() {
            note_stale_marks(&marks, &ids, population);
        }
        Ok(Some(Self {
            path,
            ids,
            marks,
            results,
        }))
    }

    pub fn judge<N: Notation>(&mut self, analysis: &mut Analysis<N>) -> Result<()> {
        analysis.marked = self.marked(&self.ids);
        let subject = (analysis.population.model, analysis.most_states());
        let ledger = Ledger::new(subject.0, &analysis.suite);
        let mut due = Instant::now() + SAVED_EVERY;
        in_batches(analysis, |analysis, count| {
            let first = analysis.verdicts.len();
            analysis.judge(count, |it| {
                self.results.recall(&self.ids[it], subject, &ledger)
            });
            self.results.record(analysis, first, &self.ids, &ledger);
            let now = Instant::now();
            if now >= due || analysis.is_judged() {
                save(&self.path, &self.results.text())?;
                due = Instant::now() + SAVED_EVERY.max(now.elapsed() * 10);
            }
            Ok(())
        })
    }

    /// Of other mutants than the run's own.
    pub fn marked_among<N: Notation>(&self, population: &Population<N>) -> Marked {
        self.marked(&ids(population))
    }

    /// After the suite has grown.
    pub fn record_all<N: Notation>(&mut self, analysis: &Analysis<N>) -> Result<()> {
        let ledger = Ledger::new(analysis.population.model, &analysis.suite);
        self.results.record(analysis, 0, &self.ids, &ledger);
        save(&self.path, &self.results.text())
    }

    fn marked(&self, ids: &[String]) -> Marked {
        let reason = |id| self.marks.equivalent.get(id).cloned();
        let marked = ids
            .iter()
            .enumerate()
            .filter_map(|(index, id)| Some((index, reason(id)?)));
        marked.collect()
    }
}

fn note_stale_marks<N: Notation>(marks: &Marks, ids: &[String], population: &Population<N>) {
    let mut stale = BTreeSet::from_iter(marks.equivalent.keys());
    for id in ids {
        stale.remove(id);
    }
    stale.retain(|id| population.has_operator_of(id));
    if !stale.is_empty() {
        let count = counted(stale.len(), "mark");
        let named = series(stale.into_iter().cloned(), "and");
        let note = format!(
            "this run has no mutant for {count} ({named}); if the model has changed, use --unmark"
        );
        to_stderr("note", printable(&note));
    }
}

fn ids<N: Notation>(population: &Population<N>) -> Vec<String> {
    let all = (0..population.len()).into_par_iter();
    all.map(|it| population.id(it)).collect()
}
