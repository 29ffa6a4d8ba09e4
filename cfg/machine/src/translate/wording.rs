//! Identifiers and descriptions made from the user's text.

use super::trace::Passage;
use super::track::{Spot, SpotKind};
use crate::Source;
use crate::names::Names;
use threadchart_ir::{FunctionRef, Location, Span, Workspace};
use threadchart_pcfg::{Exit, FlowEdgeKind};

const LONGEST_QUOTE: usize = 60;

/// Hands out ASCII identifiers, each once.
#[derive(Default)]
pub(super) struct Identifiers {
    names: Names,
}

impl Identifiers {
    pub fn fresh(&mut self, text: &str) -> String {
        let words = text.split(|it: char| !it.is_ascii_alphanumeric());
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let mut stem = words.join("_");
        stem.truncate(2 * LONGEST_QUOTE);
        if !stem.starts_with(|it: char| it.is_ascii_alphabetic()) {
            stem.insert(0, 'x');
        }
        self.names.fresh(&stem)
    }
}

/// The start of a text, on one line.
pub(crate) fn brief(text: &str) -> String {
    let words = text.split_whitespace();
    let mut characters = words
        .flat_map(|word| std::iter::once(' ').chain(word.chars()))
        .skip(1);
    let mut shown: String = characters
        .by_ref()
        .take(LONGEST_QUOTE)
        .map(printable)
        .collect();
    shown.extend(characters.next().map(|_| '…'));
    shown
}

/// XML cannot carry control characters, even escaped.
fn printable(character: char) -> char {
    match character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}') {
        true => char::REPLACEMENT_CHARACTER,
        false => character,
    }
}

pub(super) fn function_name(workspace: &Workspace, function: FunctionRef) -> String {
    brief(&workspace.function_name(function))
}

pub(super) fn source(workspace: &Workspace, spot: Spot) -> Option<Source> {
    let function = spot.function?;
    let file = &workspace.files[function.file];
    let (offset, node) = match spot.kind {
        SpotKind::Code(place) => (place.offset, Some(place.node)),
        SpotKind::Idle | SpotKind::Choosing => (workspace.entry(function).offset, None),
        _ => (workspace.exit(function).offset, None),
    };
    Some(Source {
        file: file.shown_path.chars().map(printable).collect(),
        line: file.position(offset).line,
        function: Some(function),
        node,
    })
}

pub(super) fn describe_spot(workspace: &Workspace, spot: Spot) -> String {
    let function = || {
        spot.function
            .map(|it| function_name(workspace, it))
            .unwrap_or_default()
    };
    match spot.kind {
        SpotKind::Code(place) => match quote(workspace, spot, place.text) {
            text if !text.contains(char::is_alphanumeric) => format!("in {}", function()),
            text if place.is_under_way => format!("within {text}"),
            text => text,
        },
        SpotKind::Leaving(Exit::Returns) => format!("{} returns to any of its callers", function()),
        SpotKind::Leaving(Exit::Throws) => format!("{} throws to any of its callers", function()),
        SpotKind::Idle => "not started".to_owned(),
        SpotKind::Choosing => "between calls".to_owned(),
        SpotKind::Failed => "panics, or throws out of the thread".to_owned(),
        SpotKind::End => "ended".to_owned(),
        SpotKind::Environment => "code that is not in the chart".to_owned(),
    }
}

/// The branch that a passage takes, and where its test is written.
pub fn describe_branch(
    workspace: &Workspace,
    passage: Passage,
) -> Option<(String, Option<Location>)> {
    let Passage::Edge(FunctionRef { file, .. }, _, kind) = passage else {
        return None;
    };
    let quoted = |opening: &str, span: Span| {
        let text = brief(span.text(&workspace.files[file].text));
        let offset = span.start;
        Some((format!("{opening} {text}"), Some(Location { file, offset })))
    };
    match kind {
        FlowEdgeKind::Next => None,
        FlowEdgeKind::Branch {
            outcome, condition, ..
        } => quoted(&format!("{outcome}:"), condition),
        FlowEdgeKind::Arm { label, .. } if label.is_empty() => {
            Some(("no arm matches".to_owned(), None))
        }
        FlowEdgeKind::Arm { label, .. } => quoted("arm:", label),
        FlowEdgeKind::Exception => Some(("throws".to_owned(), None)),
        FlowEdgeKind::Catch { parameter } => quoted("catches", parameter),
    }
}

fn quote(workspace: &Workspace, spot: Spot, span: Span) -> String {
    let text = spot.function.map(|it| &workspace.files[it.file].text);
    brief(span.text(text.map_or("", String::as_str)))
}
