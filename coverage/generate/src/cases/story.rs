//! Tells a run as steps that a person can follow.

use super::position::Position;
use super::run::Run;
use super::stage::{Move, Stage};
use serde::Serialize;
use threadchart_ir::Location;
use threadchart_machine::{Deed, EffectKind, Passage, RegionId, describe_branch};
use threadchart_pcfg::{FlowEdgeKind, ObjectId, ThreadId};

/// What one thread does. The straight lines of code between steps are not told.
#[derive(Clone, Debug)]
pub struct Step {
    pub thread: String,
    /// `None` for the environment, and for whoever calls functions directly.
    pub runner: Option<ThreadId>,
    /// The file and the line; `None` for the environment.
    pub place: Option<(String, u32)>,
    pub action: String,
    pub reliance: Option<Reliance>,
    /// The requirements that are met by now, by their places in the list.
    pub covers: Vec<usize>,
    /// What it does, and to what, if other threads can tell.
    pub contact: Option<(EffectKind, Party)>,
}

#[derive(Clone, Debug)]
pub enum Party {
    /// By its identifier in the chart. Not every step knows which object that stands for.
    Object(String, Option<ObjectId>),
    /// As [`Step::thread`] names it.
    Thread(String, Option<ThreadId>),
}

/// What a step takes for granted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reliance {
    /// The chart does not know the data, so the test must make the branch or the call go this way.
    FreeChoice,
    /// The test must make a call throw.
    Exception,
    /// Code that is not in the chart must do it.
    Environment,
    /// A call that synchronises is taken to return, and to do nothing that matters here.
    SteppedOver,
}

impl Reliance {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::FreeChoice => "a free choice; the test's data must make the branch go this way",
            Self::Exception => "the test must make a call throw",
            Self::Environment => "done by the environment, that is, by code outside the chart",
            Self::SteppedOver => {
                "a call that synchronises is taken to return without getting in the way"
            }
        }
    }
}

pub fn tell(stage: &Stage, run: &Run) -> Vec<Step> {
    let mut met: Vec<_> = run.met.iter().map(|(&goal, &when)| (when, goal)).collect();
    met.sort_unstable();
    let mut met = met.into_iter().peekable();
    let regions = &stage.program.regions;
    let (mut last_moves, mut untold) = (vec![0; regions.len()], vec![Vec::new(); regions.len()]);
    for (now, &step) in run.path.iter().enumerate() {
        last_moves[stage.mover(step).index()] = now;
    }
    let mut position = Position::initial(stage);
    let mut steps = Vec::new();
    for (now, &step) in run.path.iter().enumerate() {
        let region = stage.mover(step).index();
        untold[region].extend(std::iter::from_fn(|| met.next_if(|it| it.0 == now)).map(|it| it.1));
        let mut told = parts(stage, &position, step);
        if told.is_empty() && last_moves[region] == now && !untold[region].is_empty() {
            let state = &stage.traced.chart.states[stage.transition(step).source];
            told.push(part(
                stage,
                step,
                None,
                format!("runs {}", state.description),
                None,
            ));
        }
        if let Some(first) = told.first_mut() {
            first.covers = std::mem::take(&mut untold[region]);
        }
        steps.extend(told);
        position.fire(stage, step);
    }
    steps
}

/// Its deed, each branch that it takes, and the end of its thread.
pub fn parts(stage: &Stage, position: &Position, step: Move) -> Vec<Step> {
    let (transition, trace) = (stage.transition(step), stage.trace(step));
    let mut parts = Vec::new();
    for &passage in &trace.passages {
        let Some((branch, at)) = describe_branch(&stage.pcfg.workspace, passage) else {
            continue;
        };
        let (action, reliance) = match passage {
            Passage::Edge(_, _, FlowEdgeKind::Exception) => {
                let state = &stage.traced.chart.states[transition.source];
                (
                    format!("throws in {}", state.description),
                    Some(Reliance::Exception),
                )
            }
            Passage::Edge(_, _, FlowEdgeKind::Catch { .. }) => (branch, None),
            _ => (
                branch,
                is_free(stage, position, step, passage).then_some(Reliance::FreeChoice),
            ),
        };
        parts.push(part(stage, step, at, action, reliance));
    }
    let is_felt = !matches!(trace.deed, Deed::Quiet)
        || stage
            .effect(step)
            .is_some_and(|it| it != EffectKind::Exception);
    if is_felt && trace.told > 0 {
        let reliance = match trace.deed {
            Deed::StepsOver => Some(Reliance::SteppedOver),
            Deed::StartsUnasked => Some(Reliance::Environment),
            Deed::Calls if has_other_callee(stage, position, step) => Some(Reliance::FreeChoice),
            _ => stage.program.regions[stage.mover(step)]
                .is_environment
                .then_some(Reliance::Environment),
        };
        let action = transition.description[..trace.told].to_owned();
        let deed = Step {
            contact: contact(stage, step),
            ..part(stage, step, trace.site, action, reliance)
        };
        parts.insert(0, deed);
    }
    if stage.ends_thread(step) {
        let exit = stage.exit_of(stage.mover(step));
        parts.push(part(stage, step, exit, "ends".to_owned(), None));
    }
    parts
}

fn contact(stage: &Stage, step: Move) -> Option<(EffectKind, Party)> {
    let effect = stage.transition(step).effect.as_ref()?;
    let thread = |region: RegionId| {
        let region = &stage.program.regions[region];
        Party::Thread(region.name.clone(), region.thread)
    };
    let party = match (&stage.trace(step).deed, &effect.subjects[..]) {
        (&Deed::Spawns(region), _) => thread(region),
        (Deed::Joins { regions, .. }, [_]) => thread(*regions.first()?),
        (_, [only]) => Party::Object(
            only.clone(),
            stage.resources(step).first().map(|it| it.object),
        ),
        _ => return None,
    };
    Some((effect.kind, party))
}

/// Whether the thread could as well have gone another way at this branch.
fn is_free(stage: &Stage, position: &Position, step: Move, branch: Passage) -> bool {
    let mut others = stage.moves_from(stage.transition(step).source);
    others.any(|other| {
        !stage.trace(other).passages.contains(&branch)
            && stage.effect(other) == stage.effect(step)
            && position.allows(stage, other)
    })
}

/// Whether the call could as well have gone to another function.
fn has_other_callee(stage: &Stage, position: &Position, step: Move) -> bool {
    let callee = |step| {
        let passages = &stage.trace(step).passages;
        passages.iter().find(|it| matches!(it, Passage::Entry(_)))
    };
    let mut others = stage.moves_from(stage.transition(step).source);
    others.any(|other| {
        matches!(stage.trace(other).deed, Deed::Calls)
            && callee(other) != callee(step)
            && position.allows(stage, other)
    })
}

fn part(
    stage: &Stage,
    step: Move,
    at: Option<Location>,
    action: String,
    reliance: Option<Reliance>,
) -> Step {
    let source = &stage.traced.chart.states[stage.transition(step).source].source;
    let exact = at
        .map(|at| stage.pcfg.show(at))
        .map(|it| (it.file.to_owned(), it.line));
    let region = &stage.program.regions[stage.mover(step)];
    Step {
        thread: region.name.clone(),
        runner: region.thread,
        place: exact.or_else(|| source.as_ref().map(|it| (it.file.clone(), it.line))),
        action,
        reliance,
        covers: Vec::new(),
        contact: None,
    }
}
