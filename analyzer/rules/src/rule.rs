//! What a rule is.

use crate::Context;
use threadchart_ir::Location;
use threadchart_pcfg::{Finding, Severity, Witness};

pub struct Rule {
    pub name: &'static str,
    pub severity: Severity,
    /// The lines of its doc comment.
    pub(crate) doc: &'static [&'static str],
    /// Gives the same findings in the same order on every run.
    pub(crate) find: fn(&Context) -> Vec<Finding>,
}

/// Declares the file's `RULE`, whose doc comment is its manual page.
macro_rules! rule {
    ($(#[doc = $line:literal])* $name:literal, $severity:ident, $find:path) => {
        pub(crate) static RULE: crate::Rule = crate::Rule {
            name: $name,
            severity: threadchart_pcfg::Severity::$severity,
            doc: &[$($line),*],
            find: $find,
        };
    };
}
pub(crate) use rule;

impl Rule {
    pub fn named(name: &str) -> Option<&'static Self> {
        crate::RULES.iter().copied().find(|rule| rule.name == name)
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
