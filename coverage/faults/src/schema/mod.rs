//! The copy in which one build holds all mutants that types allow.
//!
//! Each mutant has a **unit**: an expression, statement or block around its edits. The copy
//! chooses at run time between the unit as it is and, for each mutant, the unit's plain text with
//! that mutant's edits. So a mutant is compiled from the very text of its diff.

mod blame;
mod diagnostics;

use crate::catalog::{Fittings, Form, Unit};
use crate::weave::{Layer, Piece, Wrap, weave, woven};
use crate::{Catalog, MutantId, java, rust};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};
use threadchart_ir::{FileId, IndexVec, Language, Location, SourceFile, Span};
use threadchart_pcfg::Pcfg;
use threadchart_probe::Rewriting;

/// Of the copies of one unit. The mutants that do not fit are built alone.
const MOST_COPIED_BYTES: u32 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Build {
    Switched,
    /// It needs a build of its own.
    Alone,
    /// It does not compile, as this message of the compiler says.
    Discarded(String),
}

pub struct Schema<'a> {
    pub(crate) pcfg: &'a Pcfg,
    pub(crate) catalog: &'a Catalog,
    states: IndexVec<MutantId, State>,
    counts_steps: bool,
    /// Functions, as a file and a span, that do not compile with marks and checks.
    bare: BTreeSet<(FileId, Span)>,
    /// How many builds have cost each function a mutant.
    failures: BTreeMap<(FileId, Span), u32>,
}

struct State {
    is_chosen: bool,
    build: Build,
    /// Where it is switched.
    unit: Option<Unit>,
    /// The number of that unit, which all its mutants share.
    site: u32,
}

/// What a file is rewritten for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Switching,
    Alone(MutantId),
}

impl<'a> Schema<'a> {
    /// With no mutant chosen, the copy only switches assertions, and counts no steps.
    pub fn new(
        pcfg: &'a Pcfg,
        catalog: &'a Catalog,
        chosen: impl IntoIterator<Item = MutantId>,
    ) -> Self {
        let unchosen = |_| State {
            is_chosen: false,
            build: Build::Alone,
            unit: None,
            site: 0,
        };
        let mut schema = Self {
            pcfg,
            catalog,
            states: catalog.mutants.iter().map(unchosen).collect(),
            counts_steps: false,
            bare: BTreeSet::new(),
            failures: BTreeMap::new(),
        };
        for id in chosen {
            schema.states[id].is_chosen = true;
            schema.states[id].unit = catalog.mutants[id].seat.unit;
            schema.counts_steps = true;
        }
        schema.number_sites();
        schema
    }

    pub fn build(&self, mutant: MutantId) -> &Build {
        &self.states[mutant].build
    }

    /// The files that differ in the copy.
    pub fn rewritings(&self) -> Vec<(&'a SourceFile, Rewriting)> {
        let files = self.catalog.files.keys();
        let all = files.map(|id| self.rewriting(*id, Purpose::Switching));
        all.filter(|it| !it.1.is_empty()).collect()
    }

    /// The mutant's file with its edits made, to take the place of that file's rewriting.
    pub fn alone(&self, mutant: MutantId) -> (&'a SourceFile, Rewriting) {
        self.rewriting(
            self.catalog.mutants[mutant].location.file,
            Purpose::Alone(mutant),
        )
    }

    /// The site at which the mutant is switched.
    pub(crate) fn switch(&self, mutant: MutantId) -> Option<u32> {
        let state = &self.states[mutant];
        state.unit.map(|_| state.site)
    }

    /// The site that a survey logs when it reaches the mutant.
    pub(crate) fn witness(&self, id: MutantId) -> Option<u32> {
        self.probe(id).map(|it| it.1).or(self.switch(id))
    }

    /// The file that a compiler or a panic means: the one whose path ends most like this one.
    pub(crate) fn file_named(&self, path: &str) -> Option<FileId> {
        let given = Path::new(path);
        let parts = || {
            given
                .components()
                .rev()
                .take_while(|it| matches!(it, Component::Normal(_)))
        };
        let files = self.pcfg.workspace.files.iter_enumerated();
        let shared = files.map(|(id, file)| {
            let pairs = file.path.components().rev().zip(parts());
            let count = pairs.take_while(|(own, other)| own == other).count();
            (count, std::cmp::Reverse(file.path.components().count()), id)
        });
        let (count, _, id) = shared.max()?;
        let is_foreign = ["/rustc/", "/registry/src/", "/git/checkouts/"]
            .iter()
            .any(|it| path.contains(it));
        let needed = if given.is_absolute() {
            1
        } else {
            parts().count().max(1)
        };
        (count >= needed && !is_foreign).then_some(id)
    }

    /// The offset and the site of the probe of a mutant that has no switch close to it.
    fn probe(&self, id: MutantId) -> Option<(u32, u32)> {
        let (state, mutant) = (&self.states[id], &self.catalog.mutants[id]);
        let is_wanted = state.is_chosen
            && state.unit.is_none_or(|it| it.form == Form::Block)
            && !matches!(state.build, Build::Discarded(_));
        let offset = mutant.seat.probe.filter(|_| is_wanted)?;
        let site = (self.states.len() + id.index() + 1) as u32;
        (!self.is_bare(mutant.location.file, Span::new(offset, offset))).then_some((offset, site))
    }

    fn is_bare(&self, file: FileId, span: Span) -> bool {
        self.bare
            .iter()
            .any(|it| it.0 == file && it.1.contains(span))
    }

    fn number_sites(&mut self) {
        let mut sites = BTreeMap::new();
        for (id, state) in self.states.iter_mut_enumerated() {
            if let Some(unit) = state.unit {
                let key = (self.catalog.mutants[id].location.file, unit);
                let (site, bytes) = sites.entry(key).or_insert((id.index() as u32 + 1, 0u32));
                *bytes = bytes.saturating_add(unit.span.end - unit.span.start);
                state.site = *site;
                state.unit = state.unit.filter(|_| *bytes <= MOST_COPIED_BYTES);
            }
            if !matches!(state.build, Build::Discarded(_)) {
                state.build = state.unit.map_or(Build::Alone, |_| Build::Switched);
            }
        }
    }

    /// The catalog has those of a file side by side.
    fn mutants_in(&self, file: FileId) -> impl Iterator<Item = MutantId> + use<> {
        let before = |file| {
            self.catalog
                .mutants
                .raw
                .partition_point(|it| it.location < Location { file, offset: 0 })
        };
        (before(file)..before(file + 1)).map(MutantId::new)
    }

    fn rewriting(&self, id: FileId, purpose: Purpose) -> (&'a SourceFile, Rewriting) {
        let (file, wraps) = (&self.pcfg.workspace.files[id], self.wraps(id, purpose));
        let pieces = weave(&wraps)
            .into_iter()
            .filter(|it| !it.text.is_empty() || !it.span.is_empty());
        let pieces = pieces.map(|Piece { span, text, .. }| (span, text.to_owned()));
        (file, Rewriting::replacing(pieces.collect()))
    }

    fn wraps(&self, id: FileId, purpose: Purpose) -> Vec<Wrap> {
        let (file, fittings) = (&self.pcfg.workspace.files[id], &self.catalog.files[&id]);
        let steps = fittings.steps.iter().filter(|_| self.counts_steps);
        let fitted = fittings.checks.iter().chain(steps).chain(&fittings.tests);
        let mut wraps: Vec<_> = fitted
            .filter(|it| !self.is_bare(id, it.span))
            .cloned()
            .collect();
        if purpose == Purpose::Switching {
            let switches = self.switches(id, fittings, &wraps);
            wraps.extend(switches);
        }
        if file.language == Language::Java && !wraps.is_empty() {
            wraps.push(java::stub(&fittings.runtime, &file.text));
        }
        if let Purpose::Alone(mutant) = purpose {
            for edit in &self.catalog.mutants[mutant].edits {
                // Panics and messages keep the user's line numbers.
                let breaks = edit.span.text(&file.text).matches('\n').collect::<String>();
                wraps.push(Wrap::replacement(
                    edit.span,
                    edit.text.replace(['\n', '\r'], " ") + &breaks,
                ));
            }
        }
        wraps
    }

    fn switches(&self, id: FileId, fittings: &Fittings, fitted: &[Wrap]) -> Vec<Wrap> {
        let (file, runtime) = (&self.pcfg.workspace.files[id], fittings.runtime.as_str());
        let (mut units, mut wraps) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for mutant in self.mutants_in(id) {
            if let Some(unit) = self.states[mutant].unit {
                units
                    .entry((unit, self.states[mutant].site))
                    .or_default()
                    .push(mutant);
            }
            wraps.extend(
                self.probe(mutant)
                    .map(|(offset, site)| match file.language {
                        Language::Java => Wrap::mark(offset, format!("{runtime}.at({site});")),
                        Language::Rust => {
                            Wrap::mark(offset, format!("{runtime}::faults::at({site});"))
                        }
                    }),
            );
        }
        for ((unit, site), mutants) in units {
            let comments = fittings
                .comments
                .iter()
                .filter(|it| unit.span.contains(**it));
            let mut inside: Vec<_> = comments.map(|it| Wrap::replacement(*it, " ")).collect();
            inside.extend(fitted.iter().filter(|it| it.is_inside(unit.span)).cloned());
            let copies = mutants
                .iter()
                .map(|it| (*it, self.copy(*it, unit, &inside)));
            let mut switch = Wrap::new(unit.span, Layer::Switch, "", "");
            switch.copies = copies.collect();
            match file.language {
                Language::Java => java::switch(runtime, site, unit.form, &mut switch),
                Language::Rust => rust::switch(runtime, site, unit.form, &mut switch),
            }
            wraps.push(switch);
        }
        wraps
    }

    /// The unit as the mutant has it, on one line.
    fn copy(&self, id: MutantId, unit: Unit, inside: &[Wrap]) -> String {
        let mutant = &self.catalog.mutants[id];
        let text = &self.pcfg.workspace.files[mutant.location.file].text;
        if let Form::Initializer(name) = unit.form {
            return format!("this.{}", name.text(text));
        }
        let mut edits: Vec<_> = mutant.edits.iter().map(Wrap::from).collect();
        for edit in &mut edits {
            // A deleted statement takes its indentation with it.
            edit.span = Span::new(
                edit.span.start.max(unit.span.start),
                edit.span.end.min(unit.span.end),
            );
        }
        let copy = woven(text, unit.span, &weave(inside.iter().chain(&edits)));
        let lines: Vec<_> = copy.split(['\n', '\r']).map(str::trim).collect();
        lines.join(" ")
    }
}
