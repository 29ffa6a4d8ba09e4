//! What a rule is.

use crate::Context;
use std::fmt;
use threadchart_ir::Location;
use threadchart_pcfg::{Finding, Severity, Witness};

/// How much of an unknown name is repeated, and how like a rule's it must be to suggest that.
const LONGEST_NAME: usize = 60;
const LEAST_LIKENESS: f64 = 0.25;

pub struct Rule {
    pub name: &'static str,
    pub severity: Severity,
    /// The lines of its doc comment.
    pub(crate) doc: &'static [&'static str],
    /// Gives the same findings in the same order on every run. `None` for the rules about
    /// suppressions, which judge the others' findings.
    pub(crate) find: Option<fn(&Context) -> Vec<Finding>>,
}

/// A name that no rule has.
#[derive(Debug)]
pub struct UnknownRule(String);

/// Declares the file's `RULE`, whose doc comment is its manual page.
macro_rules! rule {
    ($(#[doc = $line:literal])* $name:literal, $severity:ident, $find:path) => {
        rule!(@declare [$($line),*], $name, $severity, Some($find));
    };
    ($(#[doc = $line:literal])* $name:literal, $severity:ident) => {
        rule!(@declare [$($line),*], $name, $severity, None);
    };
    (@declare $doc:expr, $name:literal, $severity:ident, $find:expr) => {
        pub(crate) static RULE: crate::Rule = crate::Rule {
            name: $name,
            severity: threadchart_pcfg::Severity::$severity,
            doc: &$doc,
            find: $find,
        };
    };
}
pub(crate) use rule;

impl Rule {
    /// In the order of the reference.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        crate::RULES.iter().copied().chain(crate::triage::RULES)
    }

    pub fn named(name: &str) -> Result<&'static Self, UnknownRule> {
        let found = Self::all().find(|rule| rule.name == name);
        found.ok_or_else(|| UnknownRule(name.to_owned()))
    }

    /// The first paragraph of its page, on one line.
    pub fn summary(&self) -> String {
        let lines = self.doc.iter().map(|it| it.trim());
        Vec::from_iter(lines.take_while(|it| !it.is_empty())).join(" ")
    }

    /// Its manual page, in Markdown. The first paragraph says in one sentence what it reports.
    pub fn page(&self) -> String {
        let lines = self.doc.iter().map(|it| it.strip_prefix(' ').unwrap_or(it));
        lines.flat_map(|line| [line, "\n"]).collect()
    }

    /// A finding that still lacks its witness and its help.
    pub(crate) fn finding(&self, location: Location, subject: String, message: String) -> Finding {
        Finding {
            rule: self.name,
            severity: self.severity,
            message,
            location,
            subject,
            witness: Witness::default(),
            help: String::new(),
        }
    }
}

impl fmt::Display for UnknownRule {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name = self.0.chars().take(LONGEST_NAME).collect::<String>();
        let wanted = name.to_lowercase();
        let likeness = |rule: &Rule| strsim::sorensen_dice(&wanted, rule.name);
        write!(out, "no rule is named `{name}`")?;
        match Rule::all().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            Some(nearest) if likeness(nearest) >= LEAST_LIKENESS => {
                write!(out, "; the nearest is `{}`", nearest.name)
            }
            _ => write!(out, "; `threadchart explain` lists the rules"),
        }
    }
}

impl std::error::Error for UnknownRule {}
