//! Reads the comments that silence findings: `// threadchart: allow(RULE, RULE) reason`.

use super::Disposition;
use crate::{Rule, UnknownRule};
use memchr::memmem::Finder;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::ops::RangeInclusive;
use threadchart_ir::{FileId, Location, SourceFile, Span, Workspace};
use threadchart_pcfg::{Finding, StepKind, tokens};

const MARKER: &str = "threadchart:";
/// How far below a comment the end of a statement or a signature is looked for.
const MAX_BYTES: usize = 4096;
const MAX_LINES: u32 = 64;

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
        let marker = Finder::new(MARKER);
        let ids = (0..workspace.files.len()).into_par_iter().map(FileId::new);
        let marked = ids.filter(|&id| marker.find(workspace.files[id].text.as_bytes()).is_some());
        let marked: Vec<_> = marked
            .map(|id| (id, comments(&workspace.files[id])))
            .collect();
        let mut all = Self {
            workspace,
            allowances: Vec::new(),
            faults: Vec::new(),
            by_line: FxHashMap::default(),
        };
        for (file, comments) in marked {
            for comment in comments {
                all.read(file, comment);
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

    fn read(&mut self, file: FileId, comment: Span) {
        let source = &self.workspace.files[file];
        let place = |part: &str| Location {
            file,
            offset: offset_in(&source.text, part),
        };
        let words = inside(comment.text(&source.text));
        let Some(directive) = words.strip_prefix(MARKER) else {
            return;
        };
        let Some((names, reason)) = names_and_reason(directive) else {
            // Prose can start with the tool's name too.
            if is_meant_as_directive(directive) {
                self.faults.push((place(words), Fault::Malformed));
            }
            return;
        };
        let has_reason = reason.contains(char::is_alphanumeric);
        if !has_reason {
            self.faults.push((place(words), Fault::NoReason));
        }
        let lines = covered_lines(source, comment);
        for name in names.split(',').map(str::trim).filter(|it| !it.is_empty()) {
            let at = place(name);
            match Rule::named(name) {
                Err(unknown) => self.faults.push((at, Fault::Unknown(unknown))),
                Ok(rule) if rule.find.is_none() => {
                    self.faults.push((at, Fault::Unsuppressible(rule)));
                }
                Ok(_) if !has_reason => {}
                Ok(rule) => {
                    for line in lines.clone() {
                        let covering = self.by_line.entry((file, line)).or_default();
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

/// A comment without its delimiters.
fn inside(comment: &str) -> &str {
    let words = match comment.strip_prefix("/*") {
        Some(block) => block.strip_suffix("*/").unwrap_or(block),
        None => comment,
    };
    let is_decoration = |it: char| matches!(it, '/' | '*' | '!') || it.is_whitespace();
    words.trim_start_matches(is_decoration).trim_end()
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

/// A comment that follows code covers its own line. Any other covers the code after it.
fn covered_lines(source: &SourceFile, comment: Span) -> RangeInclusive<u32> {
    let text = &source.text;
    let line_of = |offset| source.position(offset).line;
    let before = text[..comment.start as usize].trim_end();
    let own = line_of(comment.start);
    let follows_code = !before.is_empty() && line_of(before.len() as u32) == own;
    let end = comment.end as usize;
    let after = &text[end..text.floor_char_boundary(end + MAX_BYTES)];
    match head_of(after).filter(|_| !follows_code) {
        Some(ends) => {
            let [first, last] = ends.map(|token| line_of(offset_in(text, token)));
            first..=last.min(first + MAX_LINES)
        }
        None => own..=own,
    }
}

/// The first and last token of the statement or declaration that starts `code`, with its
/// annotations and without its body.
fn head_of(code: &str) -> Option<[&str; 2]> {
    let mut tokens = tokens(code).map(|token| token.text);
    let first = tokens.next()?;
    let (mut last, mut depth, mut in_annotation) = (first, 0, false);
    for token in std::iter::once(first).chain(tokens) {
        last = token;
        match token {
            "@" | "#" if depth == 0 => in_annotation = true,
            "(" | "[" => depth += 1,
            ")" | "]" if depth > 0 => {
                depth -= 1;
                in_annotation &= depth > 0;
            }
            "{" | "}" if in_annotation && depth > 0 => {}
            ";" | "," if depth > 0 => {}
            "{" | "}" | ";" | "," | ")" | "]" => break,
            _ => {}
        }
    }
    Some([first, last])
}

/// Where a slice of `text` starts.
fn offset_in(text: &str, part: &str) -> u32 {
    (part.as_ptr().addr() - text.as_ptr().addr()) as u32
}
