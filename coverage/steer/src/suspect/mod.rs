//! A finding of `check`, as something to bring about and to recognise.

mod attempts;
mod evidence;

pub use attempts::ATTEMPTS;

use crate::{Atlas, Hold, Whose};
use std::collections::BTreeSet;
use threadchart_ir::{Language, Location};
use threadchart_pcfg::{Finding, StepKind, ThreadKind, Trace};

pub struct Suspect<'a> {
    atlas: &'a Atlas<'a>,
    sort: Sort,
    /// Never empty.
    parts: Vec<Part>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    LockCycle,
    /// The first thread blocks with a lock that the others want.
    BlockedHolder,
    /// The first thread wants a lock again, perhaps behind a writer.
    Relock,
    Waits,
    /// A lock outlasts its section, and whoever wants it next is stuck.
    KeptLock,
    Race,
    LostUpdate,
}

/// What one thread does.
#[derive(Clone, PartialEq)]
struct Part {
    thread: Whose,
    /// Where it takes its locks, or reads what it will write.
    before: Vec<Location>,
    at: Location,
}

impl<'a> Suspect<'a> {
    /// `None` for a finding that is no deadlock and no race.
    pub fn new(finding: &Finding, atlas: &'a Atlas<'a>) -> Option<Self> {
        let sort = match finding.rule {
            "lock-order-cycle" => Sort::LockCycle,
            "blocks-holding-lock" => Sort::BlockedHolder,
            "double-lock" => Sort::Relock,
            "wait-cycle" | "never-signalled" => Sort::Waits,
            "lock-not-released" | "guard-across-await" => Sort::KeptLock,
            "data-race" => Sort::Race,
            "non-atomic-update" => Sort::LostUpdate,
            _ => return None,
        };
        let traces = finding.witness.traces.iter();
        let mut parts: Vec<_> = traces.filter_map(|it| part(it, sort, atlas)).collect();
        match sort {
            // One thread may be shown on several ways to one wait.
            Sort::Waits => parts.dedup_by_key(|it| (it.thread, it.at)),
            Sort::Race | Sort::LostUpdate if parts.len() == 1 => parts.push(parts[0].clone()),
            Sort::Race | Sort::LostUpdate => parts.truncate(2),
            _ => {}
        }
        (!parts.is_empty()).then_some(Self { atlas, sort, parts })
    }

    pub fn is_race(&self) -> bool {
        matches!(self.sort, Sort::Race | Sort::LostUpdate)
    }

    /// Where its threads must get to.
    pub fn goals(&self) -> Vec<Location> {
        match self.sort {
            Sort::KeptLock => self.parts[0].before.last().copied().into_iter().collect(),
            _ => self.parts.iter().map(|it| it.at).collect(),
        }
    }

    /// The accesses that need gates.
    pub fn accesses(&self) -> BTreeSet<Location> {
        let holds = if self.is_race() {
            self.holds(0)
        } else {
            Vec::new()
        };
        holds.iter().flat_map(Hold::places).collect()
    }

    /// Why no run can show it, if none can.
    pub fn obstacle(&self, has_gate: impl Fn(Location) -> bool) -> Option<String> {
        let (atlas, goals) = (self.atlas, self.goals());
        let shown = |place| atlas.pcfg.show(place);
        // A JVM says where any thread stands.
        let is_listed = |place: Location| {
            let language = atlas.pcfg.workspace.files[place.file].language;
            !self.is_race() && language == Language::Java
        };
        if let Some(&place) = goals.iter().find(|&&it| !has_gate(it) && !is_listed(it)) {
            return Some(format!("no probe can watch {}", shown(place)));
        }
        let mut accesses = goals.into_iter().filter(|_| self.is_race());
        let place = accesses.find(|&it| atlas.has_synchronising_operand(it))?;
        let cause = "its operands synchronise, so a thread at its gate is not yet at the access";
        Some(format!("{}: {cause}", shown(place)))
    }
}

fn part(trace: &Trace, sort: Sort, atlas: &Atlas) -> Option<Part> {
    let of_kind = |kind| {
        (trace.steps.iter())
            .filter(move |it| it.kind == kind)
            .map(|it| it.location)
    };
    let at = of_kind(StepKind::Acts).next_back()?;
    let before = match sort {
        Sort::Race => Vec::new(),
        Sort::LostUpdate => of_kind(StepKind::Acts).filter(|&it| it != at).collect(),
        _ => (of_kind(StepKind::Holds).flat_map(|it| atlas.takings(it))).collect(),
    };
    let pcfg = atlas.pcfg;
    let thread = trace.thread.map(|it| &pcfg.threads[it]);
    let thread = match thread.map(|it| (it.start, it.kind)) {
        Some((Some(start), _)) => Whose::Started(pcfg.workspace.location(start), None),
        Some((None, ThreadKind::Caller)) | None => Whose::Any,
        Some(_) => Whose::Initial,
    };
    Some(Part { thread, before, at })
}
