//! What linking could not see, and how many operations it resolved.

use crate::Code;
use crate::assemble::{Outcome, Outcomes, SpawnOutcome};
use rayon::prelude::*;
use std::collections::BTreeMap;
use threadchart_ir::{FunctionKind, InstructionRef, Location};
use threadchart_pcfg::{Gap, GapKind, Pcfg, Resolution, Standing, ThreadKind};
use threadchart_resolve::{Expectation, Flow, FunctionKey, Making, TypeId};

/// A place that should have become an operation or a thread.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Expected {
    Operation(Option<Outcome>),
    Spawn(Option<SpawnOutcome>),
    UnstartedThread,
}

pub(crate) fn list(code: &Code, pcfg: &Pcfg, outcomes: &[Outcomes]) -> (Vec<Gap>, Resolution) {
    let workspace = &pcfg.workspace;
    let (mut gaps, mut resolution) = (syntax_gaps(pcfg), Resolution::default());
    for (expected, at) in expectations(code, pcfg, outcomes) {
        if let Expected::Operation(outcome) = expected {
            resolution.operations += u32::from(outcome != Some(Outcome::NoOperation));
            resolution.resolved += u32::from(outcome == Some(Outcome::Resolved));
        }
        let Some((kind, cause)) = expected.gap() else {
            continue;
        };
        gaps.push(Gap {
            location: workspace.location(at),
            kind,
            reason: format!("`{}` {cause}", quoted(pcfg, at)),
        });
    }
    for &(at, cost) in outcomes
        .iter()
        .flat_map(|it| &it.bounds)
        .filter(|(at, _)| is_required(pcfg, *at))
    {
        let reason = format!("`{}` {cost}", quoted(pcfg, at));
        gaps.push(Gap {
            location: workspace.location(at),
            kind: GapKind::Bound,
            reason,
        });
    }
    gaps.extend(callback_gaps(pcfg));
    gaps.sort();
    gaps.dedup();
    (gaps, resolution)
}

fn is_required(pcfg: &Pcfg, at: InstructionRef) -> bool {
    pcfg.standing(at.function) == Standing::Required
}

/// What became of each place that should synchronise or start a thread.
fn expectations(
    code: &Code,
    pcfg: &Pcfg,
    outcomes: &[Outcomes],
) -> Vec<(Expected, InstructionRef)> {
    let declared = (0..code.summaries.len())
        .into_par_iter()
        .flat_map_iter(|key| expected_in(code, FunctionKey::new(key), outcomes));
    let mut found: Vec<_> = declared.collect();
    found.retain(|&(at, it)| it != Expected::UnstartedThread || !supplies_pool(pcfg, at));
    if code.options.entry.is_some() {
        // What only other programs run was not looked for.
        found.retain(|(at, _)| !pcfg.frames_of(at.function).is_empty());
    }
    for outcomes in outcomes {
        found.extend(
            outcomes
                .operations
                .iter()
                .map(|(&at, &it)| (at, Expected::Operation(Some(it)))),
        );
        found.extend(
            outcomes
                .spawns
                .iter()
                .map(|(&at, &it)| (at, Expected::Spawn(Some(it)))),
        );
    }
    // By place, so that the copies of a `finally` count once; the best outcome stands.
    let mut best: BTreeMap<_, (Expected, InstructionRef)> = BTreeMap::new();
    for (at, expected) in found.into_iter().filter(|&(at, _)| is_required(pcfg, at)) {
        let key = (
            pcfg.workspace.location(at),
            matches!(expected, Expected::Operation(_)),
            expected == Expected::UnstartedThread,
        );
        let known = best.entry(key).or_insert((expected, at));
        *known = (expected, at).max(*known);
    }
    best.into_values().collect()
}

impl Expected {
    fn gap(self) -> Option<(GapKind, &'static str)> {
        Some(match self {
            Self::Operation(None) => (GapKind::Unresolved, "acts on an object that was not found"),
            Self::Operation(Some(Outcome::Suspect)) => (
                GapKind::Unresolved,
                "may synchronise, but what it is called on is not known",
            ),
            Self::Operation(Some(Outcome::Declared)) => (
                GapKind::Unresolved,
                "acts on an object known only by its declaration",
            ),
            Self::Spawn(None) => (GapKind::Thread, "starts a thread that was not found"),
            Self::Spawn(Some(SpawnOutcome::Unreached)) => {
                (GapKind::Thread, "starts a thread, but no entry reaches it")
            }
            Self::Spawn(Some(SpawnOutcome::CodeUnknown)) => (
                GapKind::Thread,
                "starts a thread whose code is not in the source, or was not found",
            ),
            Self::UnstartedThread => (
                GapKind::Thread,
                "makes a thread whose start or code was not found",
            ),
            _ => return None,
        })
    }
}

fn callback_gaps(pcfg: &Pcfg) -> impl Iterator<Item = Gap> {
    let callbacks = pcfg
        .threads
        .iter()
        .filter(|it| it.kind == ThreadKind::Callback);
    callbacks.filter_map(|thread| {
        let at = thread.start.filter(|&at| is_required(pcfg, at))?;
        let entry = &pcfg.frames[*thread.entries.first()?];
        let function = pcfg.workspace.function_name(entry.function);
        let others = match thread.entries.len() - 1 {
            0 => String::new(),
            count => format!(" (and {count} more)"),
        };
        let reason = format!(
            "{function}{others} goes to code that was not followed, and is taken to run on any thread"
        );
        Some(Gap {
            location: pcfg.workspace.location(at),
            kind: GapKind::Callback,
            reason,
        })
    })
}

/// A `ThreadFactory` makes the workers of a pool, whose tasks are threads of their own.
fn supplies_pool(pcfg: &Pcfg, at: InstructionRef) -> bool {
    let function = pcfg.workspace.function(at.function);
    let is_uncalled_closure =
        function.kind == FunctionKind::Closure && pcfg.frames_of(at.function).is_empty();
    is_uncalled_closure || function.name == "newThread"
}

fn expected_in(
    code: &Code,
    key: FunctionKey,
    outcomes: &[Outcomes],
) -> Vec<(InstructionRef, Expected)> {
    let function = code.catalog.functions[key].at;
    let expected = code.summaries[key]
        .statements
        .iter()
        .filter_map(|statement| {
            let at = InstructionRef {
                function,
                instruction: statement.at,
            };
            let expected = match &statement.flow {
                Flow::Monitor { enters: true, .. } => Expected::Operation(None),
                Flow::Call(call) if call.expectation == Expectation::Operation => {
                    Expected::Operation(None)
                }
                Flow::Call(call) if call.expectation == Expectation::Spawn => Expected::Spawn(None),
                &Flow::Make {
                    what: Making::Instance(ty),
                    ..
                } if is_thread(code, ty) => Some(Expected::UnstartedThread)
                    .filter(|_| !outcomes.iter().any(|it| it.started.contains(&at)))?,
                _ => return None,
            };
            Some((at, expected))
        });
    expected.collect()
}

pub(crate) fn is_thread(code: &Code, ty: TypeId) -> bool {
    let mut listed = code
        .catalog
        .lineage(ty)
        .filter_map(|id| code.catalog.library_id(id));
    listed.any(|id| code.catalog.library.is_thread(id))
}

fn syntax_gaps(pcfg: &Pcfg) -> Vec<Gap> {
    let files = pcfg
        .workspace
        .files
        .iter_enumerated()
        .filter(|(_, source)| source.in_scope);
    let gaps = files.flat_map(|(file, source)| source.ir.gaps.iter().map(move |gap| (file, gap)));
    let gap = |(file, gap): (_, &threadchart_ir::SyntaxGap)| Gap {
        location: Location {
            file,
            offset: gap.span.start,
        },
        kind: GapKind::Syntax,
        reason: gap.reason.clone(),
    };
    gaps.map(gap).collect()
}

fn quoted(pcfg: &Pcfg, at: InstructionRef) -> String {
    const CHARACTERS: usize = 70;
    let span = pcfg.workspace.instruction(at).span;
    pcfg.workspace.read_start(at.function.file, span, |text| {
        let words = text
            .split_whitespace()
            .flat_map(|word| word.chars().chain([' ']));
        let quoted: String = words.take(CHARACTERS).collect();
        let mut visible = text.char_indices().filter(|it| !it.1.is_whitespace());
        let read = visible.nth(CHARACTERS).map_or(usize::MAX, |it| it.0);
        (quoted.trim_end().to_owned(), read)
    })
}
