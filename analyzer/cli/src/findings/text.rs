//! Findings for a person, in the style of rustc.
//!
//! Each thread is a block that reads from top to bottom in the order in which it runs: a line for
//! its start and for each call that leads to the trouble, then the source from its first lock on.

use super::excerpt::Excerpt;
use super::{Findings, Leg, legs};
use crate::output::{Length, printable};
use crate::summary::table;
use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use anstream::{AutoStream, ColorChoice};
use std::io::{self, Write};
use threadchart_ir::Location;
use threadchart_pcfg::{Finding, Severity, Step, StepKind};

/// The most characters of a message or a name.
const LONGEST_PHRASE: usize = 400;

impl Findings<'_> {
    pub fn write_text(
        &self,
        length: Length,
        lists_gaps: bool,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let renderer = match AutoStream::choice(&io::stdout()) {
            ColorChoice::Never => Renderer::plain(),
            _ => Renderer::styled(),
        };
        for finding in self.reported() {
            writeln!(out, "{}\n", renderer.render(&self.groups(finding, length)))?;
        }
        if lists_gaps {
            let row = |gap: threadchart_pcfg::ShownGap| {
                [
                    gap.kind.to_owned(),
                    gap.at.to_string(),
                    gap.reason.to_owned(),
                ]
            };
            list("Gaps", self.gaps().map(row).collect(), out)?;
        }
        if length == Length::Whole {
            let stale = self.verdict.stale.iter().cloned();
            let rows = stale.map(|it| [it.rule, it.file, it.subject]);
            list("Stale in the baseline", rows.collect(), out)?;
        }
        let hides = !lists_gaps && self.gaps().next().is_some()
            || length == Length::Brief && !self.verdict.stale.is_empty();
        let advice = if hides { " (--verbose lists them)" } else { "" };
        writeln!(out, "{}{advice}", self.total())
    }

    fn groups(&self, finding: &Finding, length: Length) -> Vec<Group<'static>> {
        let level = match finding.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let title = level.clone().primary_title(phrase(&finding.message));
        let mut heading = Group::with_title(title.id(finding.rule));
        let witness = &finding.witness;
        if witness
            .steps()
            .any(|step| step.location == finding.location)
        {
            heading = heading.element(self.origin(finding.location));
        } else {
            let place = Step {
                kind: StepKind::Acts,
                ..Step::note(finding.location, "")
            };
            heading = heading.elements(self.source(&[Leg::Step(&place)]));
        }
        let mut groups = vec![heading];
        for (title, trace) in self.pcfg.titled_traces(witness) {
            let legs = legs(&trace.steps, length);
            let leads_there = |leg: &&Leg| match leg {
                Leg::Step(step) => matches!(step.kind, StepKind::Starts | StepKind::Calls),
                Leg::Calls(_) => true,
            };
            let (way, scene) = legs.split_at(legs.iter().take_while(leads_there).count());
            let lines = way.iter().map(|&leg| format!("\n    {}", self.line(leg)));
            let title = phrase(&title) + &lines.collect::<String>();
            let title = level.clone().no_name().secondary_title(title);
            groups.push(title.elements(self.source(scene)));
        }
        for note in &witness.notes {
            let title = Level::NOTE.secondary_title(phrase(&note.message));
            let place = Step::note(note.location, "");
            groups.push(title.elements(self.source(&[Leg::Step(&place)])));
        }
        if !finding.help.is_empty() {
            let help = Level::HELP.secondary_title(phrase(&finding.help));
            groups.push(Group::with_title(help));
        }
        groups
    }

    fn line(&self, leg: Leg) -> String {
        match leg {
            Leg::Step(step) => {
                let at = printable(&self.pcfg.show(step.location).to_string());
                format!("{} ({at})", phrase(&step.message))
            }
            Leg::Calls(count) => format!("… {count} more calls"),
        }
    }

    /// Steps that follow each other down a file share a snippet.
    fn source(&self, mut legs: &[Leg]) -> Vec<Element<'static>> {
        let around = |at: Location| Excerpt::around(&self.pcfg.workspace.files[at.file], at.offset);
        let mut elements = Vec::new();
        while let Some((&leg, rest)) = legs.split_first() {
            legs = rest;
            let Leg::Step(first) = leg else {
                elements.push(Level::NOTE.no_name().message(self.line(leg)).into());
                continue;
            };
            let (mut excerpt, mut steps) = (around(first.location), vec![first]);
            while let [Leg::Step(next), rest @ ..] = legs
                && excerpt.absorb(&around(next.location))
            {
                steps.push(next);
                legs = rest;
            }
            let annotations = steps.iter().map(|step| {
                let kind = match step.kind {
                    StepKind::Acts => AnnotationKind::Primary,
                    _ => AnnotationKind::Context,
                };
                let label = Some(phrase(&step.message)).filter(|it| !it.is_empty());
                kind.span(excerpt.token_at(step.location.offset))
                    .label(label)
            });
            let snippet = Snippet::source(excerpt.text()).line_start(excerpt.first_line());
            elements.push(self.origin(first.location).into());
            elements.push(snippet.annotations(annotations).into());
        }
        elements
    }

    /// Apart from the snippet, whose columns are off where a long line is cut.
    fn origin(&self, at: Location) -> Origin<'static> {
        let at = self.pcfg.show(at);
        Origin::path(printable(at.file))
            .line(at.line as usize)
            .char_column(at.column as usize)
    }
}

fn list(title: &str, rows: Vec<[String; 3]>, out: &mut impl Write) -> io::Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    writeln!(out, "{title}:")?;
    table::write(out, rows)?;
    writeln!(out)
}

fn phrase(text: &str) -> String {
    match text.char_indices().nth(LONGEST_PHRASE) {
        Some((end, _)) => printable(&text[..end]) + "…",
        None => printable(text),
    }
}
