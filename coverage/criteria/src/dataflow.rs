//! Where values come from and where they go, within functions and across channels.

mod chains;
mod messages;
mod route;
mod trace;

pub use chains::{DefUse, outcomes};
pub use messages::Messages;
pub use route::{Consumption, Landing, Origin, Passing, Route, Sending};

use crate::identity::Anchor;
use crate::survey::Survey;
use threadchart_ir::{FunctionRef, Name, Span};
use threadchart_pcfg::Pcfg;

/// A place in the source that gives a value. The copies of a `finally` give equal ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Definition {
    pub function: FunctionRef,
    pub span: Span,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// A parameter, or a variable that a closure captures.
    Entry(Name),
    Assignment(Name),
    /// A message that is written out where it is sent or passed on.
    Expression,
}

impl Definition {
    pub fn anchor(&self, survey: &Survey) -> Anchor {
        let anchors = survey.anchors();
        match self.source {
            Source::Entry(name) => anchors.function(self.function).with(&name),
            Source::Assignment(name) => anchors.construct(self.function, self.span).with(&name),
            Source::Expression => anchors.construct(self.function, self.span),
        }
    }

    /// "the value that `x` has on entry", "the value that `x` gets from `x = 1`".
    pub fn describe(&self, pcfg: &Pcfg) -> String {
        let text = pcfg.quote(self.function.file, self.span);
        match self.source {
            Source::Entry(name) => format!("the value that `{name}` has on entry"),
            Source::Assignment(name) if text == name.as_str() => {
                let line = pcfg.workspace.files[self.function.file]
                    .position(self.span.start)
                    .line;
                format!("the value that `{name}` gets on line {line}")
            }
            Source::Assignment(name) => format!("the value that `{name}` gets from `{text}`"),
            Source::Expression => format!("the value written out in `{text}`"),
        }
    }
}
