//! What a rule reports, and the witness that backs it.

use crate::{Pcfg, ThreadId, ThreadKind};
use threadchart_ir::Location;

/// One cause of trouble, however many paths lead to it.
#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    /// One sentence with no full stop and no line number. Names from the source are in backticks.
    pub message: String,
    pub location: Location,
    /// What the finding is about, such as a field or the locks of a cycle, in words that do not
    /// change when lines move. With the rule and the file, it identifies the finding.
    pub subject: String,
    pub witness: Witness,
    /// How to fix it.
    pub help: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

#[derive(Clone, Debug, Default)]
pub struct Witness {
    pub traces: Vec<Trace>,
    /// Places that belong to no thread, such as a declaration.
    pub notes: Vec<Step>,
}

/// How one thread gets to its part in a finding.
#[derive(Clone, Debug)]
pub struct Trace {
    /// `None` in code that no entry reaches.
    pub thread: Option<ThreadId>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub kind: StepKind,
    pub location: Location,
    /// A phrase that follows the thread's name: "holds `stock`".
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
    Starts,
    Calls,
    Holds,
    /// What goes wrong: the lock that it wants, the wait, the access.
    Acts,
    Note,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl StepKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Starts => "starts",
            Self::Calls => "calls",
            Self::Holds => "holds",
            Self::Acts => "acts",
            Self::Note => "note",
        }
    }
}

impl Pcfg {
    /// Each trace, with the subject of its steps: "thread `main`", "another task `poll`".
    pub fn titled_traces<'w>(&self, witness: &'w Witness) -> Vec<(String, &'w Trace)> {
        let titled = witness.traces.iter().enumerate().map(|(index, trace)| {
            let is_repeat = (witness.traces[..index].iter()).any(|it| it.thread == trace.thread);
            let thread = trace.thread.map(|it| &self.threads[it]);
            let (article, noun) = match thread.map(|it| (it.kind, &it.name)) {
                None => ("a ", "thread".to_owned()),
                Some((ThreadKind::Caller, name))
                    if let Some(owner) = name.strip_prefix("callers of ") =>
                {
                    ("a ", format!("caller of `{owner}`"))
                }
                Some((ThreadKind::Task, name)) => ("", format!("task `{name}`")),
                Some((ThreadKind::Handler, name)) => ("", format!("handler `{name}`")),
                Some((ThreadKind::Callback, name)) => ("", format!("callback `{name}`")),
                Some((_, name)) => ("", format!("thread `{name}`")),
            };
            let article = if is_repeat { "another " } else { article };
            (format!("{article}{noun}"), trace)
        });
        titled.collect()
    }

    /// Each step of the witness, as a sentence that names its thread.
    pub fn related(&self, witness: &Witness) -> Vec<(Location, String)> {
        let mut related = Vec::new();
        for (title, trace) in self.titled_traces(witness) {
            let steps = trace.steps.iter();
            related.extend(steps.map(|it| (it.location, it.sentence(&title))));
        }
        let notes = witness.notes.iter();
        related.extend(notes.map(|it| (it.location, it.message.clone())));
        related
    }
}

impl Witness {
    pub fn of(trace: Trace) -> Self {
        Self {
            traces: vec![trace],
            notes: Vec::new(),
        }
    }

    /// The steps of each trace, then the notes.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        let traced = self.traces.iter().flat_map(|trace| &trace.steps);
        traced.chain(&self.notes)
    }
}

impl Step {
    /// `title` is that of its trace.
    pub fn sentence(&self, title: &str) -> String {
        match self.kind {
            StepKind::Note => format!("{title}: {}", self.message),
            _ => format!("{title} {}", self.message),
        }
    }

    pub fn note(location: Location, message: impl Into<String>) -> Self {
        Self {
            kind: StepKind::Note,
            location,
            message: message.into(),
        }
    }
}
