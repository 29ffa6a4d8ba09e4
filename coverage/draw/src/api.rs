//! The entry points, which draw nothing yet.
#![allow(unused_variables, dead_code)]

use crate::Statuses;
use threadchart_generate::cases::Case;
use threadchart_ir::FunctionRef;
use threadchart_machine::TracedChart;
use threadchart_pcfg::{Finding, ObjectId, Pcfg, Selection, SharedObject, ThreadId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// All that the selection holds.
    Program,
    /// Any thread of a group stands for the group.
    Thread(ThreadId),
    /// Any object of a `SharedObject` stands for it.
    Object(ObjectId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Only what synchronises. Its size is bounded.
    Folded,
    /// All control flow. Past a limit there is no drawing.
    Unfolded,
}

pub struct Drawing(String);

impl Drawing {
    fn empty() -> Self {
        Self(r#"<svg class="drawing" viewBox="0 0 10 10" width="10" height="10"></svg>"#.to_owned())
    }

    /// One `<svg class="drawing">` with `viewBox`, `width` and `height`; no style, no legend.
    pub fn inline(&self) -> &str {
        &self.0
    }

    /// Sentences that say what was folded or left out. They are not in [`Self::inline`].
    pub fn notes(&self) -> &[String] {
        &[]
    }

    /// The functions that its `data-function` attributes name, each once.
    pub fn functions(&self) -> &[FunctionRef] {
        &[]
    }

    /// The legend of the marks that this drawing uses, as an inline SVG.
    pub fn legend(&self) -> String {
        Self::empty().0
    }
}

/// One legend for all drawings, as an inline SVG.
pub fn legend(statuses: &Statuses) -> String {
    Drawing::empty().0
}

/// Build it once, and share it between threads.
pub struct Atlas<'a>(&'a Pcfg);

impl<'a> Atlas<'a> {
    /// `shared` is `pcfg.overview(selection).shared`.
    pub fn new(
        pcfg: &'a Pcfg,
        selection: &'a Selection,
        shared: &'a [SharedObject],
        statuses: &'a Statuses,
    ) -> Self {
        Self(pcfg)
    }

    /// Threads and the objects between them; for a thread or an object, its neighbourhood.
    pub fn map(&self, subject: Subject) -> Drawing {
        Drawing::empty()
    }

    /// `None` if there is nothing to draw, or too much to draw unfolded.
    pub fn lanes(&self, subject: Subject, detail: Detail) -> Option<Drawing> {
        None
    }

    /// One function's control flow. `None` if it has no body, or is too large.
    pub fn function(&self, function: FunctionRef) -> Option<Drawing> {
        None
    }
}

/// Draws parts of the program's one chart. Build it once, and share it between threads.
pub struct Charts<'a>(&'a Atlas<'a>);

impl<'a> Charts<'a> {
    /// `traced` is `Charter::new(pcfg).whole(selection)`.
    pub fn new(atlas: &'a Atlas<'a>, traced: &'a TracedChart) -> Self {
        Self(atlas)
    }

    /// `None` if the chart has no region for the subject, or too much to draw unfolded.
    pub fn regions(&self, subject: Subject, detail: Detail) -> Option<Drawing> {
        None
    }
}

pub struct Sequence;

impl Sequence {
    pub fn of_finding(atlas: &Atlas, finding: &Finding) -> Self {
        Self
    }

    pub fn of_case(atlas: &Atlas, case: &Case) -> Self {
        Self
    }

    pub fn draw(&self) -> Drawing {
        Drawing::empty()
    }
}
