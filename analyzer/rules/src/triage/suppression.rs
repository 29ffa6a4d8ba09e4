//! Reads the comments that silence findings: `// threadchart: allow(RULE, RULE) reason`.

use super::Disposition;
use crate::{Rule, UnknownRule};
use rustc_hash::FxHashMap;
use threadchart_ir::{FileId, Location, SourceFile, Span, Workspace};
use threadchart_pcfg::{DUMP, Directive, Finding, JUSTIFY, StepKind, directives, tokens};

pub(super) struct Suppressions<'w> {
    workspace: &'w Workspace,
    /// Sorted by place.
    pub allowances: Vec<Allowance<'w>>,
    pub faults: Vec<(Location, Fault)>,
    /// The allowances that cover each line.
    by_line: FxHashMap<(FileId, u32), Vec<usize>>,
}

/// One rule of one comment.
pub(super) struct Allowance<'w> {
    pub rule: &'static Rule,
    /// Where the comment names the rule.
    pub at: Location,
    pub is_used: bool,
    reason: &'w str,
}

pub(super) enum Fault {
    Malformed,
    NoReason,
    Unknown(UnknownRule),
    /// It names a rule about suppressions.
    Unsuppressible(&'static Rule),
}

impl<'w> Suppressions<'w> {
    pub fn new(workspace: &'w Workspace, comments: fn(&SourceFile) -> Vec<Span>) -> Self {
        let mut all = Self {
            workspace,
            allowances: Vec::new(),
            faults: Vec::new(),
            by_line: FxHashMap::default(),
        };
        for directive in directives(workspace, comments) {
            // Those are read where coverage is measured and reported.
            if directive.after(JUSTIFY).or(directive.after(DUMP)).is_none() {
                all.read(&directive);
            }
        }
        all
    }

    /// Marks every comment that silences the finding as used, and gives the first.
    pub fn apply(&mut self, finding: &Finding) -> Disposition {
        // Many findings share the calls that lead to them, so a comment there silences none.
        let steps = (finding.witness.steps())
            .filter(|step| !matches!(step.kind, StepKind::Starts | StepKind::Calls));
        let mut disposition = Disposition::Reported;
        for at in std::iter::once(finding.location).chain(steps.map(|step| step.location)) {
            let line = self.workspace.files[at.file].position(at.offset).line;
            for &index in self.by_line.get(&(at.file, line)).into_iter().flatten() {
                let allowance = &mut self.allowances[index];
                if allowance.rule.name != finding.rule {
                    continue;
                }
                allowance.is_used = true;
                if disposition == Disposition::Reported {
                    disposition = Disposition::Suppressed {
                        comment: allowance.at,
                        reason: allowance.reason.to_owned(),
                    };
                }
            }
        }
        disposition
    }

    fn read(&mut self, directive: &Directive<'w>) {
        let Some((names, reason)) = names_and_reason(directive.text) else {
            // Prose can start with the tool's name too.
            if is_meant_as_directive(directive.text) {
                self.faults.push((directive.at, Fault::Malformed));
            }
            return;
        };
        let has_reason = reason.contains(char::is_alphanumeric);
        if !has_reason {
            self.faults.push((directive.at, Fault::NoReason));
        }
        for name in names.split(',').map(str::trim).filter(|it| !it.is_empty()) {
            let at = directive.place_of(name);
            match Rule::named(name) {
                Err(unknown) => self.faults.push((at, Fault::Unknown(unknown))),
                Ok(rule) if rule.find.is_none() => {
                    self.faults.push((at, Fault::Unsuppressible(rule)));
                }
                Ok(_) if !has_reason => {}
                Ok(rule) => {
                    for line in directive.lines.clone() {
                        let covering = self.by_line.entry((at.file, line)).or_default();
                        covering.push(self.allowances.len());
                    }
                    self.allowances.push(Allowance {
                        rule,
                        at,
                        is_used: false,
                        reason,
                    });
                }
            }
        }
    }
}

fn names_and_reason(directive: &str) -> Option<(&str, &str)> {
    let list = directive.trim_start().strip_prefix("allow")?;
    let (names, rest) = list.trim_start().strip_prefix('(')?.split_once(')')?;
    let reason = rest.trim_start_matches(|it: char| "-–—:".contains(it) || it.is_whitespace());
    names
        .contains(char::is_alphanumeric)
        .then_some((names, reason))
}

fn is_meant_as_directive(text: &str) -> bool {
    let mut words = tokens(text).map(|token| token.text.to_lowercase());
    let verbs = ["allow", "ignore", "disable", "suppress"];
    words.next().is_some_and(|first| verbs.contains(&&*first))
        || words.next().is_some_and(|second| second == "(")
}
