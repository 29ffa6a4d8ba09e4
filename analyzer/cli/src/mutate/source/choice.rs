//! Which of the mutants a run is about.

use super::ForSource;
use crate::html::revision::git;
use crate::mutate::common::Common;
use crate::output::{printable, to_stderr};
use anyhow::{Context, Result, anyhow, bail};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::path::Path;
use threadchart_evidence::path_from;
use threadchart_faults::{Catalog, Family, MutantId, Operator};
use threadchart_ir::{FileId, Workspace};
use threadchart_session::read_verbatim;
use threadchart_trials::ChangedLines;

pub struct Choice<'a> {
    pub common: &'a Common,
    pub options: &'a ForSource,
    pub workspace: &'a Workspace,
    pub project: &'a Path,
    /// The files whose bytes matter.
    pub kept: &'a BTreeSet<FileId>,
}

impl Choice<'_> {
    /// In the order of the source.
    pub fn of(&self, catalog: &Catalog) -> Result<Vec<MutantId>> {
        let mutants = &catalog.mutants;
        let mut all = Vec::from_iter(mutants.indices());
        all.retain(|&it| !self.kept.contains(&mutants[it].location.file));
        if let Some(diff) = &self.options.diff {
            self.keep_changed(&self.changed_lines(diff)?, catalog, &mut all);
        }
        let (table, mut chosen) = (Vec::from_iter(Operator::ALL.iter().map(row)), Vec::new());
        let sample = self.common.sample.clone().unwrap_or_default();
        for position in self
            .common
            .operators(&table)
            .map_err(|it| self.explained(it))?
        {
            let own = all.iter().copied();
            let own = own.filter(|&it| mutants[it].operator == Operator::ALL[position]);
            let id = |&it: &MutantId| mutants[it].id.clone();
            chosen.extend(sample.draw(self.common.seed, &table[position], own.collect(), id));
        }
        chosen.retain(|&it| (self.options.shard).is_none_or(|shard| shard.holds(&mutants[it].id)));
        chosen.sort_unstable();
        Ok(chosen)
    }

    /// Says why, if the user has asked for an operator that there is none of.
    fn explained(&self, error: anyhow::Error) -> anyhow::Error {
        let is_asked = |name: &str| {
            self.common
                .operators
                .iter()
                .any(|it| it.eq_ignore_ascii_case(name))
        };
        let mut absent = Operator::NOT_OFFERED.iter();
        match absent.find(|it| it.0.split([',', ' ']).any(is_asked)) {
            Some((names, reason)) => anyhow!("--operators: there is no {names}: {reason}"),
            None => error,
        }
    }

    fn keep_changed(&self, changed: &ChangedLines, catalog: &Catalog, mutants: &mut Vec<MutantId>) {
        let mut by_file = BTreeMap::new();
        mutants.retain(|&id| {
            let mutant = &catalog.mutants[id];
            let file = &self.workspace.files[mutant.location.file];
            let changes = by_file.entry(mutant.location.file).or_insert_with(|| {
                let changes = changed.of_file(&file.path.to_string_lossy(), &file.text);
                if changes.is_misfit() {
                    let note = format!(
                        "--diff has other text for {}, which is left out",
                        file.shown_path
                    );
                    to_stderr("warning", printable(&note));
                }
                changes
            });
            let line = |offset| file.position(offset).line;
            let last = |it: threadchart_ir::Span| line(it.end.saturating_sub(1).max(it.start));
            (mutant.edits.iter()).any(|it| changes.touch(line(it.span.start)..=last(it.span)))
        });
    }

    fn changed_lines(&self, diff: &str) -> Result<ChangedLines> {
        let read =
            |text: &str| ChangedLines::read(text).map_err(|it| anyhow!("--diff {diff}:{it}"));
        let path = Path::new(diff);
        if diff == "-" {
            return read(&read_verbatim("--diff -", io::stdin())?);
        } else if path.exists() && !path.is_dir() {
            let name = format!("--diff {diff}");
            let file = File::open(path).with_context(|| name.clone())?;
            return read(&read_verbatim(&name, file)?);
        }
        let base = git(
            self.project,
            &["merge-base", "--end-of-options", diff, "HEAD"],
        );
        let plain = [
            "--no-ext-diff",
            "--no-textconv",
            "--no-color",
            "--dst-prefix=b/",
            "-U0",
        ];
        let text = base.and_then(|it| {
            git(
                self.project,
                &[&["diff"], &plain[..], &[it.trim()]].concat(),
            )
        });
        let Some(text) = text else {
            bail!(printable(&format!(
                "--diff: `{diff}` is neither a file nor a revision that Git knows here"
            )));
        };
        let mut changed = read(&text)?;
        let new = git(
            self.project,
            &["ls-files", "-z", "--others", "--exclude-standard"],
        );
        let new = BTreeSet::from_iter(new.iter().flat_map(|it| it.split('\0')));
        for file in &self.workspace.files {
            let name = path_from(self.project, &file.path);
            if new.contains(&*name) {
                changed.add_file(&name, &file.text);
            }
        }
        Ok(changed)
    }
}

fn row(operator: &Operator) -> threadchart_mutate::Operator {
    let class = match operator.family() {
        Family::Method => "method",
        Family::Class => "class",
        Family::Concurrency => "concurrency",
    };
    threadchart_mutate::Operator::new(operator.name(), class, operator.summary())
}
