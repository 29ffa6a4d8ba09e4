//! The probes of one file, while they are being placed.

use crate::Gates;
use crate::flow::{self, Credit};
use crate::insertions::{Insertions, Layer, Number};
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;
use threadchart_criteria::Criterion;
use threadchart_ir::{FileId, FunctionId, FunctionRef, Location, SourceFile, Span};
use threadchart_pcfg::Pcfg;

pub type Reason = Cow<'static, str>;

pub struct Draft<'a> {
    pub pcfg: &'a Pcfg,
    pub id: FileId,
    pub file: &'a SourceFile,
    pub criteria: &'a [Criterion],
    /// `None` unless the copy is to be steered.
    pub gates: Option<&'a Gates>,
    pub platform: Platform,
    pub insertions: Insertions,
    /// By number.
    pub meanings: Vec<Meaning>,
    /// The ends of edges that are watched, and those that cannot be, by their offsets. A
    /// requirement between threads is unmeasured unless each of its ends is watched.
    pub ends: FxHashMap<u32, Result<(), Reason>>,
    /// What [`Self::on_entry`] was given.
    pub entry_code: FxHashMap<FunctionId, Vec<String>>,
    pub sharing_text: FxHashSet<FunctionId>,
    /// What inserted Java puts before `Object` and its kin: nothing, where a class is called `java`.
    pub java_lang: &'static str,
}

/// Where the probes will run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Platform {
    Host,
    Target,
}

/// What a number in a log stands for.
#[derive(Clone, Debug)]
pub enum Meaning {
    /// Control passed a probe.
    Flow(Vec<Credit>),
    /// An operation, or the creation of an object, at this offset.
    Site(u32),
    /// A thread's function: its entry at the end of a spawn, its exit at the start of a join.
    Thread(FunctionId),
    Test(FunctionId),
}

impl<'a> Draft<'a> {
    pub fn new(pcfg: &'a Pcfg, id: FileId, criteria: &'a [Criterion], platform: Platform) -> Self {
        Self {
            pcfg,
            id,
            file: &pcfg.workspace.files[id],
            criteria,
            gates: None,
            platform,
            insertions: Insertions::default(),
            meanings: Vec::new(),
            ends: FxHashMap::default(),
            entry_code: FxHashMap::default(),
            sharing_text: flow::sharing_text(&pcfg.workspace.files[id]),
            java_lang: "java.lang.",
        }
    }

    pub fn number(&mut self, meaning: Meaning) -> Number {
        self.meanings.push(meaning);
        Number(self.meanings.len() as u32 - 1)
    }

    pub fn function(&self, function: FunctionId) -> FunctionRef {
        FunctionRef {
            file: self.id,
            function,
        }
    }

    pub fn location(&self, offset: u32) -> Location {
        Location {
            file: self.id,
            offset,
        }
    }

    pub fn wants(&self, criterion: Criterion) -> bool {
        self.criteria.contains(&criterion)
    }

    /// Whether any criterion needs locks, channels, signals and threads to be watched.
    pub fn watches_threads(&self) -> bool {
        self.criteria.iter().any(|it| !it.is_local())
    }

    /// Whether an access at this offset is to have a gate, and has no probe yet.
    pub fn lacks_gate(&self, offset: u32) -> bool {
        let is_wanted = |it: &Gates| it.accesses.contains(&self.location(offset));
        self.gates.is_some_and(is_wanted) && !self.ends.contains_key(&offset)
    }

    /// An end that has several operations, as a macro's call does, is watched only if all of them are.
    pub fn note_end(&mut self, offset: u32, watched: Result<(), Reason>) {
        let known = self.ends.entry(offset).or_insert(Ok(()));
        if known.is_ok() {
            *known = watched;
        }
    }

    pub fn wrap(&mut self, span: Span, layer: Layer, before: String, after: String) {
        self.insertions.wrap(span, layer, before, after);
    }

    /// Has `code` run first in the function: in Java an expression that is `true`, in Rust a
    /// statement with its `;`.
    pub fn on_entry(&mut self, function: FunctionId, code: String) -> Result<(), Reason> {
        flow::entry_hook(self, function)?;
        self.entry_code.entry(function).or_default().push(code);
        Ok(())
    }
}
