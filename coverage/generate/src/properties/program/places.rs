//! The states of a chart in which a thread is at a line, or in a function.

use super::lookup::{ambiguous, is_meant};
use crate::cases::stage::Stage;
use std::collections::BTreeSet;
use threadchart_explore::ctl::{FormulaError, Property, Word};
use threadchart_ir::{FileId, FunctionRef};
use threadchart_machine::{Deed, Shown, StateId};
use threadchart_pcfg::Pcfg;

/// The functions that a thread is in, at each state of a program; the innermost comes last.
pub(super) struct Stacks(Vec<Option<Vec<FunctionRef>>>);

/// What the chart must have for the properties. Faults in their names are reported later.
pub(super) fn named_in(pcfg: &Pcfg, properties: &[Property]) -> Shown {
    let mut shown = Shown::default();
    for term in properties.iter().flat_map(Property::terms) {
        match (&*term.name.text, term.arguments.last()) {
            ("in", Some(word)) => {
                functions_named(pcfg, &word.text).for_each(|it| shown.add_function(pcfg, it))
            }
            ("at", Some(word)) if let Some((path, line)) = path_and_line(&word.text) => {
                for file in files_named(pcfg, path) {
                    functions_at(pcfg, file, line).for_each(|it| shown.add_line(pcfg, it, line));
                }
            }
            _ => {}
        }
    }
    shown
}

/// Where a thread is about to run the line, or is held up on it.
pub(super) fn at_line(stage: &Stage, word: &Word) -> Result<BTreeSet<StateId>, FormulaError> {
    let files = &stage.pcfg.workspace.files;
    let (path, line) = path_and_line(&word.text).ok_or_else(|| {
        FormulaError::new(
            word.offset,
            format!("expected FILE:LINE, and found `{}`", word.text),
        )
    })?;
    let charted: BTreeSet<_> = code(stage).map(|it| it.1.file).collect();
    let mut named: Vec<_> = files_named(stage.pcfg, path).collect();
    if named.iter().any(|it| charted.contains(it)) {
        named.retain(|it| charted.contains(it));
    }
    let file = match named[..] {
        [only] => only,
        [] => {
            let word = Word {
                text: path.to_owned(),
                ..word.clone()
            };
            let names = files.iter().filter_map(|it| it.path.file_name()?.to_str());
            return Err(FormulaError::unknown("file", &word, names));
        }
        _ => {
            return Err(ambiguous(
                word,
                named.iter().map(|&it| &files[it].shown_path).collect(),
            ));
        }
    };
    let sited = stage.moves().filter_map(|step| {
        let site = stage.trace(step).site.filter(|it| it.file == file)?;
        Some((
            files[file].position(site.offset).line,
            stage.transition(step).source,
        ))
    });
    let begun = code(stage)
        .filter(|it| it.1.file == file)
        .map(|it| (it.2, it.0));
    let (sited, begun): (Vec<_>, Vec<_>) = (sited.collect(), begun.collect());
    // A line such as `break;` has no instruction, but a node can begin with it.
    for states in [&sited, &begun] {
        let own: BTreeSet<_> = states
            .iter()
            .filter(|it| it.0 == line)
            .map(|it| it.1)
            .collect();
        if !own.is_empty() {
            return Ok(own);
        }
    }
    let lines = sited.iter().chain(&begun).map(|it| it.0);
    let advice = lines.min_by_key(|it| (it.abs_diff(line), *it));
    let advice = advice.map(|it| format!("; the nearest step is at line {it}"));
    let cause = format!(
        "no thread runs any code at {}{}",
        word.text,
        advice.unwrap_or_default()
    );
    Err(FormulaError::new(word.offset, cause))
}

impl Stacks {
    /// The chart has no recursion, so a step into a function that is on the stack returns to it.
    pub fn new(stage: &Stage) -> Self {
        let function = |state: StateId| {
            let source = stage.traced.chart.states[state].source.as_ref()?;
            source.node.and(source.function)
        };
        let mut stacks = vec![None; stage.slots()];
        let firsts = stage.program.regions.iter().map(|it| it.states.start);
        let mut pending: Vec<_> = firsts
            .map(|it| (it, Vec::from_iter(function(it))))
            .collect();
        while let Some((state, stack)) = pending.pop() {
            if stacks[stage.slot(state)].is_some() {
                continue;
            }
            for step in stage.moves_from(state) {
                let target = stage.transition(step).target();
                let own = function(target);
                let kept = match stack.iter().position(|&it| Some(it) == own) {
                    Some(depth) => depth,
                    None if matches!(stage.trace(step).deed, Deed::Calls) => stack.len(),
                    None => 0,
                };
                pending.push((target, stack[..kept].iter().copied().chain(own).collect()));
            }
            stacks[stage.slot(state)] = Some(stack);
        }
        Self(stacks)
    }

    /// Where a thread runs the function, or something that it has called.
    pub fn inside(&self, stage: &Stage, word: &Word) -> Result<BTreeSet<StateId>, FormulaError> {
        let (pcfg, workspace) = (stage.pcfg, &stage.pcfg.workspace);
        let charted: BTreeSet<_> = code(stage).map(|it| it.1).collect();
        let named: BTreeSet<_> = functions_named(pcfg, &word.text).collect();
        if named.is_empty() {
            let names = functions(pcfg).map(|it| workspace.function_name(it));
            return Err(FormulaError::unknown("function", word, names));
        }
        let mut named = &named & &charted;
        let name = |&it: &FunctionRef| workspace.function_name(it);
        if named.iter().any(|it| name(it) == word.text) {
            named.retain(|it| name(it) == word.text);
        }
        let names: BTreeSet<_> = named.iter().map(name).collect();
        match names.len() {
            0 => Err(FormulaError::new(
                word.offset,
                format!("no thread of the chart runs `{}`", word.text),
            )),
            1 => Ok(code(stage)
                .map(|it| it.0)
                .filter(|&it| {
                    self.0[stage.slot(it)]
                        .iter()
                        .flatten()
                        .any(|it| named.contains(it))
                })
                .collect()),
            _ => Err(ambiguous(word, names)),
        }
    }
}

/// The states within functions, each with its function and its line.
fn code<'a>(stage: &'a Stage) -> impl Iterator<Item = (StateId, FunctionRef, u32)> + 'a {
    let regions = stage.program.regions.iter();
    let states = regions.flat_map(|it| it.states.start.index()..it.states.end.index());
    states.map(StateId::new).filter_map(|state| {
        let source = stage.traced.chart.states[state].source.as_ref()?;
        Some((state, source.node.and(source.function)?, source.line))
    })
}

fn path_and_line(text: &str) -> Option<(&str, u32)> {
    let (path, line) = text.rsplit_once(':')?;
    Some((path.trim_start_matches("./"), line.trim().parse().ok()?))
}

fn files_named(pcfg: &Pcfg, path: &str) -> impl Iterator<Item = FileId> {
    let files = pcfg.workspace.files.iter_enumerated();
    let named = files.filter(move |(_, it)| it.shown_path == path || it.path.ends_with(path));
    named.map(|it| it.0)
}

fn functions(pcfg: &Pcfg) -> impl Iterator<Item = FunctionRef> {
    pcfg.workspace
        .files
        .indices()
        .flat_map(|it| pcfg.functions_in(it))
}

/// `Type.method` and `Type::method` are the same. A closure is not named by its function.
fn functions_named(pcfg: &Pcfg, wanted: &str) -> impl Iterator<Item = FunctionRef> {
    let wanted = wanted.replace("::", ".");
    functions(pcfg).filter(move |&function| {
        let own = pcfg.workspace.function(function).name;
        (own.is_empty() || wanted.contains(own.as_str())) && {
            let name = pcfg.workspace.function_name(function).replace("::", ".");
            name == wanted || !name.contains(' ') && is_meant(&wanted, &name)
        }
    })
}

fn functions_at(pcfg: &Pcfg, file: FileId, line: u32) -> impl Iterator<Item = FunctionRef> {
    pcfg.functions_in(file).filter(move |&function| {
        let span = pcfg.workspace.function(function).span;
        let [first, last] =
            [span.start, span.end].map(|it| pcfg.workspace.files[file].position(it).line);
        (first..=last).contains(&line)
    })
}
