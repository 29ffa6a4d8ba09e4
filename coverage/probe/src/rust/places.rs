//! From the places that the compiler reports to those of the graph.

use super::operations::operations;
use super::tracking;
use crate::Plan;
use crate::draft::Draft;
use crate::insertions::Layer;
use crate::log::Place;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use threadchart_ir::InstructionRef;
use threadchart_ir::{Callee, FileId, Instruction, Language, Location, Op, SourceFile, Span};
use threadchart_pcfg::Pcfg;
use unicode_width::UnicodeWidthChar;

/// More columns than the text and the probes of a line are likely to take.
const APART: usize = 300;

/// How well an instruction fits a place. The greater is the better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    is_end: bool,
    /// What a loop goes through may begin with a probe.
    is_users_text: bool,
}

/// The operation that the compiler saw at a place of the instrumented source.
pub(crate) fn locate(plan: &Plan, place: &Place) -> Option<Location> {
    // The path counts from the root of a workspace, and does not say of which.
    let ending = without_dots(Path::new(place.path));
    let files = plan.pcfg.workspace.files.iter_enumerated();
    let mut found: Vec<_> = files
        .filter(|(_, file)| file.language == Language::Rust && file.path.ends_with(&ending))
        .filter_map(|(id, _)| operation_at(plan, id, place))
        .collect();
    found.sort_unstable();
    let (likeness, location) = found.pop()?;
    let is_ambiguous = found.last().is_some_and(|other| other.0 == likeness);
    location.filter(|_| !is_ambiguous)
}

/// Two packages can each have a `src/lib.rs` with an operation at the same place. Spaces before the
/// operation give each its own column.
pub(super) fn set_apart(draft: &mut Draft) {
    let (pcfg, own) = (draft.pcfg, draft.file);
    let lines = first_of_each_line(pcfg, draft.id);
    if lines.is_empty() {
        return;
    }
    let has_manifest = !pcfg.workspace.packages[own.package].crates.is_empty();
    let earlier = pcfg.workspace.files[..draft.id].iter_enumerated();
    let namesakes: Vec<_> = earlier
        .filter(|(_, other)| other.path.file_name() == own.path.file_name())
        .filter(|(_, other)| other.package != own.package || !has_manifest)
        .map(|(id, _)| first_of_each_line(pcfg, id))
        .collect();
    for (line, offset) in lines {
        let rivals = namesakes.iter().filter(|it| it.contains_key(&line)).count();
        if rivals > 0 {
            let (point, spaces) = (Span::new(offset, offset), " ".repeat(rivals * APART));
            draft.wrap(point, Layer::Operation, spaces, String::new());
        }
    }
}

/// Where the first operation of each line starts, for the compiler.
fn first_of_each_line(pcfg: &Pcfg, file: FileId) -> BTreeMap<u32, u32> {
    let mut lines = BTreeMap::new();
    for (_, instruction, _) in operations(pcfg, file) {
        let offset = match instruction.op.method() {
            Some(_) => instruction.at,
            None => instruction.span.start,
        };
        let line = pcfg.workspace.files[file].position(offset).line;
        let first = lines.entry(line).or_insert(offset);
        *first = offset.min(*first);
    }
    lines
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(plain.pop()),
            Component::CurDir => {}
            other => plain.push(other),
        }
    }
    plain
}

fn operation_at(plan: &Plan, id: FileId, place: &Place) -> Option<(Likeness, Option<Location>)> {
    let (pcfg, planned) = (plan.pcfg, &plan.files[id]);
    let file = &pcfg.workspace.files[id];
    let reported = offset_of(&planned.rewriting.text(&file.text), place)?;
    let offset = planned.rewriting.original_offset(reported);
    let point = Span::new(offset, offset);
    let around =
        (pcfg.functions_in(id)).filter(|&it| pcfg.workspace.function(it).span.contains(point));
    let instructions = around.flat_map(|function| {
        let all = pcfg
            .workspace
            .function(function)
            .body
            .instructions
            .iter_enumerated();
        let own = all.filter(|it| is_reported_at(file, it.1, offset));
        own.map(move |(instruction, _)| InstructionRef {
            function,
            instruction,
        })
    });
    let candidates = instructions.map(|instruction| {
        let location = tracking::operation_behind(pcfg, instruction);
        let likeness = Likeness {
            is_end: location.is_some_and(|it| plan.files[it.file].ends.contains_key(&it.offset)),
            is_users_text: planned.rewriting.original_offset(reported + 1) > offset,
        };
        (
            likeness,
            location,
            pcfg.workspace.instruction(instruction).span.end,
        )
    });
    // A loop over `receiver()` starts where that call does.
    let best = candidates.max_by_key(|it| (it.0, Reverse(it.2)))?;
    Some((best.0, best.1))
}

/// The compiler reports a method's name, the start of any other call, what a loop goes through,
/// and for all that a macro writes, that macro's call.
fn is_reported_at(file: &SourceFile, instruction: &Instruction, offset: u32) -> bool {
    let span = instruction.span;
    match instruction.op {
        Op::Call {
            callee: Callee::Method { .. },
            ..
        } => instruction.at == offset,
        Op::Call { .. } => span.start == offset,
        Op::Next { .. } if (span.start..span.end).contains(&offset) => {
            let before = Span::new(span.start, offset).text(&file.text);
            let head = before.trim_end_matches(|it: char| it.is_whitespace() || it == '(');
            before.is_empty() || head.ends_with("in")
        }
        Op::Next { .. } => instruction.at == offset,
        _ => false,
    }
}

fn offset_of(text: &str, place: &Place) -> Option<u32> {
    let mut lines = text.split_inclusive('\n');
    let earlier = lines.by_ref().take(place.line.checked_sub(1)? as usize);
    let start: usize = earlier.map(str::len).sum();
    let mut column = 1;
    for (offset, character) in lines.next()?.char_indices() {
        if column == place.column && width(character) > 0 && !character.is_whitespace() {
            return Some((start + offset) as u32);
        }
        column += width(character);
    }
    None
}

/// The compiler counts the cells that its messages would take on a terminal.
fn width(character: char) -> u32 {
    match character {
        '\t' => 4,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => 1,
        _ => character.width().unwrap_or(1) as u32,
    }
}
