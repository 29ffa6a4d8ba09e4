//! Findings for a person, in the style of rustc.
//!
//! Each thread is a block that reads from top to bottom in the order in which it runs: a line for
//! its start and for each call that leads to the trouble, then the source from its first lock on.

use super::excerpt::Excerpt;
use super::{Findings, Leg, legs};
use crate::output::{Length, printable, table};
use annotate_snippets::renderer::Style;
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Padding, Renderer, Snippet};
use anstream::{AutoStream, ColorChoice};
use std::io::{self, Write};
use threadchart_ir::Location;
use threadchart_pcfg::{Finding, Pcfg, Severity, ShownGap, Step, StepKind};

/// The most characters of a message or a name.
const LONGEST_PHRASE: usize = 400;
/// A call on the way gives only the file name of a longer path.
const LONGEST_PATH: usize = 48;

/// Turns a finding into what the renderer draws.
struct Layout<'a> {
    pcfg: &'a Pcfg,
    length: Length,
    emphasis: Style,
}

impl Findings<'_> {
    pub fn write_text(
        &self,
        length: Length,
        lists_gaps: bool,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let (renderer, emphasis) = match AutoStream::choice(&io::stdout()) {
            ColorChoice::Never => (Renderer::plain(), Style::new()),
            _ => (Renderer::styled(), Style::new().bold()),
        };
        let layout = Layout {
            pcfg: self.pcfg,
            length,
            emphasis,
        };
        for finding in self.reported() {
            writeln!(out, "{}\n", renderer.render(&layout.groups(finding)))?;
        }
        if lists_gaps {
            let row = |gap: ShownGap| {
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
}

impl Layout<'_> {
    fn groups(&self, finding: &Finding) -> Vec<Group<'static>> {
        let level = match finding.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let title = level.clone().primary_title(phrase(&finding.message));
        let heading = Group::with_title(title.id(finding.rule));
        let witness = &finding.witness;
        let mut groups = if witness.steps().any(|it| it.location == finding.location) {
            vec![heading.element(self.origin(finding.location))]
        } else {
            let place = Step {
                kind: StepKind::Acts,
                ..Step::note(finding.location, "")
            };
            self.with_source(heading, &level, &[Leg::Step(&place)])
        };
        for (title, trace) in self.pcfg.titled_traces(witness) {
            let legs = legs(&trace.steps, self.length);
            let leads_there = |leg: &&Leg| match leg {
                Leg::Step(step) => matches!(step.kind, StepKind::Starts | StepKind::Calls),
                Leg::Calls(_) => true,
            };
            let (way, scene) = legs.split_at(legs.iter().take_while(leads_there).count());
            let lines = way.iter().map(|&leg| format!("\n    {}", self.line(leg)));
            let (bold, lines) = (self.emphasis, lines.collect::<String>());
            let title = format!("{bold}{}{bold:#}{lines}", phrase(&title));
            let title = level.clone().no_name().secondary_title(title);
            groups.extend(self.with_source(Group::with_title(title), &level, scene));
        }
        for note in &witness.notes {
            let title = Level::NOTE.secondary_title(phrase(&note.message));
            let place = Step::note(note.location, "");
            groups.extend(self.with_source(Group::with_title(title), &level, &[Leg::Step(&place)]));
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
                let at = self.pcfg.show(step.location);
                let fits = at.file.len() <= self.length.room(LONGEST_PATH);
                let file = printable(if fits { at.file } else { at.file_name() });
                format!("{} ({file}:{})", phrase(&step.message), at.line)
            }
            Leg::Calls(count) => format!("… {count} more calls"),
        }
    }

    /// Steps that follow each other down a file share a snippet.
    fn with_source(
        &self,
        mut group: Group<'static>,
        level: &Level<'static>,
        mut legs: &[Leg],
    ) -> Vec<Group<'static>> {
        let around = |at: Location| Excerpt::around(&self.pcfg.workspace.files[at.file], at.offset);
        let mut groups = Vec::new();
        while let Some((&leg, rest)) = legs.split_first() {
            legs = rest;
            let Leg::Step(first) = leg else {
                group = group.element(Level::NOTE.no_name().message(self.line(leg)));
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
            let at = self.pcfg.show(first.location);
            let snippet = Snippet::source(excerpt.text()).line_start(at.line as usize);
            let snippet = snippet.annotations(annotations);
            group = if excerpt.is_cut_at_start() {
                // The renderer would count columns from the cut, so the place is given apart.
                groups.push(group.element(self.origin(first.location)));
                Group::with_level(level.clone()).element(snippet)
            } else {
                group.element(snippet.path(printable(at.file)))
            };
        }
        groups.push(group.element(Padding));
        groups
    }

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
