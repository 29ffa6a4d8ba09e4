//! Proves requirements infeasible, by visiting every state of a chart that has every run of the program.

mod eager;
mod meetings;
mod space;

use super::goal::{Goal, Goals, Mark, Meeting, edges_by_end};
use super::stage::Stage;
use meetings::possible_meetings;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use space::Space;
use std::collections::{BTreeMap, BTreeSet};
use threadchart_criteria::{Requirement, Status};
use threadchart_ir::{FunctionRef, Location};
use threadchart_machine::{Charter, Doubt, Envelope};
use threadchart_pcfg::{EdgeKind, EventKind, ObjectId, Pcfg, ProgramId, SyncEdge, ThreadId};

/// The most states of one envelope, and of all those of one program.
const MOST_STATES: usize = 300_000;
const MOST_STATES_OF_PROGRAM: usize = 1_200_000;

const MET_IN_CHART: &str =
    "the chart, which may allow more than the program does, has a run that meets it";
const NOT_CHARTED: &str = "its function is not in the chart, which has only code that synchronises";
const UNREACHED: &str = "no entry reaches it, so a test would have to call it";
const NO_VALUES: &str = "a chart does not follow values from thread to thread";

/// What must be ruled out for one goal.
struct Claim {
    goal: usize,
    programs: BTreeSet<ProgramId>,
    objects: Vec<ObjectId>,
}

/// What some run of an envelope does.
struct Possible {
    marks: FxHashSet<Mark>,
    meetings: FxHashSet<Meeting>,
}

/// Makes each open requirement that no run can meet infeasible, and says of the others why not.
/// Those at the places in `met` are known to have a run, and are left as they are.
pub fn prove(charter: &Charter, requirements: &mut [Requirement], met: &BTreeSet<usize>) {
    let (pcfg, goals) = (charter.pcfg, Goals::new(requirements));
    let mut verdicts: BTreeMap<usize, Result<&'static str, &'static str>> = BTreeMap::new();
    let edges = edges_by_end(pcfg);
    let mut claims = Vec::new();
    let open = requirements
        .iter()
        .enumerate()
        .filter(|(index, it)| it.status == Status::Open && !met.contains(index));
    for (index, _) in open {
        let claim = goals.get(index).ok_or(NO_VALUES).and_then(|goal| {
            claims.push(claim(pcfg, &edges, index, goal)?);
            Ok(reason(goal))
        });
        verdicts.insert(index, claim);
    }
    let programs: BTreeSet<_> = claims.iter().flat_map(|it| &it.programs).copied().collect();
    let doubts = programs.into_par_iter().flat_map_iter(|program| {
        let own: Vec<_> = claims
            .iter()
            .filter(|it| it.programs.contains(&program))
            .collect();
        doubts_in(charter, &goals, program, &own)
    });
    for (goal, doubt) in doubts.collect::<Vec<_>>().into_iter().rev() {
        verdicts.insert(goal, Err(doubt));
    }
    for (index, verdict) in verdicts {
        match verdict {
            Ok(reason) => requirements[index].status = Status::Infeasible(reason),
            Err(doubt) => requirements[index].unproved = Some(doubt),
        }
    }
}

fn claim(
    pcfg: &Pcfg,
    edges: &FxHashMap<Mark, Vec<&SyncEdge>>,
    index: usize,
    goal: &Goal,
) -> Result<Claim, &'static str> {
    let programs_of = |threads: Vec<ThreadId>| -> BTreeSet<_> {
        threads
            .into_iter()
            .flat_map(|it| &pcfg.threads[it].programs)
            .copied()
            .collect()
    };
    let running = |function| programs_of(pcfg.threads_running(function));
    let (programs, objects) = match (goal, *goal.last_marks().first().ok_or(NOT_CHARTED)?) {
        (_, Mark::Stop(function, _)) => {
            let mut frames = pcfg.frames_of(function).iter();
            if frames
                .any(|&it| !pcfg.frames[it].synchronises && pcfg.threads_of(it).next().is_some())
            {
                return Err(NOT_CHARTED);
            }
            (running(function), Vec::new())
        }
        (&Goal::Meet(meeting), end) => {
            let mut edges = edges.get(&end).into_iter().flatten();
            let edge = edges
                .find(|it| it.kind == meeting.kind && it.from.location == meeting.from)
                .ok_or(UNREACHED)?;
            (
                &running(edge.from.function) & &running(edge.to.function),
                edge.objects.to_vec(),
            )
        }
        (_, end) => {
            let site = edges.get(&end).and_then(|it| it.first()).ok_or(UNREACHED)?;
            let site = if matches!(end, Mark::Gives(_)) {
                site.from
            } else {
                site.to
            };
            (
                running(site.function),
                objects_at(pcfg, site.function, site.location),
            )
        }
    };
    match programs.is_empty() {
        true => Err(UNREACHED),
        false => Ok(Claim {
            goal: index,
            programs,
            objects,
        }),
    }
}

/// Also those that have no edge there.
fn objects_at(pcfg: &Pcfg, function: FunctionRef, site: Location) -> Vec<ObjectId> {
    let events = pcfg
        .frames_of(function)
        .iter()
        .flat_map(|&it| pcfg.events_of(it));
    let events = events.filter(|&(at, _)| pcfg.location(pcfg.moment(at)) == site);
    let objects = events.flat_map(|(_, event)| match &event.kind {
        EventKind::Operation { objects, .. } => &objects[..],
        _ => &[],
    });
    objects.copied().collect()
}

fn reason(goal: &Goal) -> &'static str {
    match goal {
        Goal::Meet(meeting) => match meeting.kind {
            EdgeKind::Channel => "proved: in no run does that receive get a message of that send",
            EdgeKind::Lock => {
                "proved: in no run is the second section the next after the first, in another thread"
            }
            EdgeKind::Signal => "proved: in no run does that signal end that wait",
            EdgeKind::Spawn => "proved: in no run is the thread started there",
            EdgeKind::Join => "proved: in no run does the join return after the thread's end",
        },
        _ => "proved: no run gets there",
    }
}

/// The claims that cannot be proved for this program, each with why.
fn doubts_in(
    charter: &Charter,
    goals: &Goals,
    program: ProgramId,
    claims: &[&Claim],
) -> Vec<(usize, &'static str)> {
    let envelope = match Envelope::of(charter.pcfg, program) {
        Ok(envelope) => envelope,
        Err(doubt) => return claims.iter().map(|it| (it.goal, doubt.reason())).collect(),
    };
    let mut left = MOST_STATES_OF_PROGRAM;
    let mut whole = None;
    let mut narrowed: BTreeMap<&[ObjectId], _> = BTreeMap::new();
    let doubts = claims.iter().filter_map(|claim| {
        if let Some(doubt) = claim
            .objects
            .iter()
            .find_map(|it| *envelope.objects.get(it)?)
        {
            return Some((claim.goal, doubt.reason()));
        }
        let possible = match whole.get_or_insert_with(|| explore(charter, &envelope, &mut left)) {
            Err(Doubt::TooManyStates) => {
                let entry = narrowed.entry(&claim.objects);
                entry.or_insert_with(|| {
                    explore(charter, &envelope.narrowed(&claim.objects), &mut left)
                })
            }
            possible => possible,
        };
        let doubt = match possible {
            Ok(possible) => possible
                .meets(goals.get(claim.goal)?)
                .then_some(MET_IN_CHART)?,
            Err(doubt) => doubt.reason(),
        };
        Some((claim.goal, doubt))
    });
    doubts.collect()
}

/// `left` is what remains of the program's budget of states.
fn explore(charter: &Charter, envelope: &Envelope, left: &mut usize) -> Result<Possible, Doubt> {
    if *left == 0 {
        return Err(Doubt::TooManyStates);
    }
    let traced = charter.enveloping(envelope)?;
    let stage = Stage::new(charter.pcfg, &traced, &traced.programs[0]);
    let (space, states) = Space::new(&stage, MOST_STATES.min(*left));
    *left = left.saturating_sub(states);
    let space = space?;
    let mut marks = FxHashSet::default();
    for step in space.fired.ones() {
        marks.extend(stage.marks(step));
        // An operation that fails has been run too.
        let site = stage.trace(step).site.into_iter();
        marks.extend(site.flat_map(|it| [Mark::Gives(it), Mark::Takes(it)]));
    }
    let meetings = possible_meetings(&stage, &space);
    Ok(Possible { marks, meetings })
}

impl Possible {
    fn meets(&self, goal: &Goal) -> bool {
        match goal {
            Goal::Meet(meeting) => self.meetings.contains(meeting),
            _ => goal.last_marks().iter().any(|it| self.marks.contains(it)),
        }
    }
}
