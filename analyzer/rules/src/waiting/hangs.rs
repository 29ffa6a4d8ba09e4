//! Finds the waits that stay stuck, and groups them by their first cause.

use super::code::{only_definition, op_at};
use super::gates::{Gates, Need, Want};
use super::stuck_joins::{join_of_endless_receiver, join_on_own_thread};
use super::supply::{Judge, Lack};
use super::survey::{Side, Survey};
use super::walk::{Gate, Mark, Walk};
use crate::Context;
use petgraph::Direction::Incoming;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use std::collections::BTreeSet;
use threadchart_ir::Op;
use threadchart_pcfg::{Action, EventRef, ObjectKind, ProgramKind, ThreadKind};

/// Times that the shut gates are tried again. A longer chain of waits gives no findings.
const MAX_ROUNDS: usize = 256;
/// With more stuck waits than this, the rest are not traced to a cause.
const MAX_STUCK: usize = 256;

/// Waits that never end, and that no other stuck wait explains.
pub(crate) struct Hang {
    pub cause: Cause,
    /// The one to report comes first.
    pub waits: Vec<(Need, Lack)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// Each waits for something that comes after another's wait.
    Cycle,
    /// What would end the wait does not exist, is too little, or comes after that wait.
    NoSignal,
}

pub(crate) fn hangs<'c>(cx: &'c Context) -> &'c [Hang] {
    cx.hangs.get_or_init(|| find(&Survey::new(cx)))
}

fn find(survey: &Survey) -> Vec<Hang> {
    let (pcfg, mut gates) = (survey.pcfg, survey.gates());
    let events = survey
        .operations
        .values()
        .chain(&survey.starts)
        .flatten()
        .chain(&survey.joins);
    let interrupts = pcfg.threads.iter().flat_map(|it| &it.interrupted_at);
    let interrupts = interrupts.chain(pcfg.objects.iter().flat_map(|it| &it.interrupted_at));
    let channels = survey.operations.keys().filter_map(|it| {
        pcfg.objects[it.0]
            .made
            .filter(|_| pcfg.objects[it.0].kind == ObjectKind::Channel)
    });
    let frames = events
        .map(|it| it.frame)
        .chain(interrupts.copied().chain(channels).map(|it| it.0));
    let followed = survey.frames_above(frames.collect());
    let begin = || {
        let mut walk = Walk::new(survey, &followed);
        // Gaps are not listed in tests, so a signal there could be hidden.
        let roots = pcfg
            .threads
            .indices()
            .filter(|&it| pcfg.threads[it].start.is_none() && !survey.is_in(it, ProgramKind::Test));
        roots.for_each(|it| walk.open(Gate::Start(it)));
        walk
    };
    let (mut unhindered, mut walk) = (begin(), begin());
    unhindered.run(|_| false);
    let judge = Judge {
        survey,
        followed: &followed,
        unhindered: &unhindered,
        senders: Default::default(),
    };
    let Some(stuck) = run_to_standstill(&judge, &mut walk, &mut gates) else {
        return Vec::new();
    };
    let mut hangs = first_causes(&judge, &walk, stuck);
    for &join in survey
        .joins
        .iter()
        .filter(|&&it| walk.has(Mark::At(pcfg.moment(it))) && survey.blocks(it))
    {
        let is_known = hangs
            .iter()
            .flat_map(|it| &it.waits)
            .any(|it| it.0.operation == join);
        if !is_known {
            hangs.extend(
                join_on_own_thread(survey, join).or_else(|| join_of_endless_receiver(&judge, join)),
            );
        }
    }
    hangs
}

fn run_to_standstill(
    judge: &Judge,
    walk: &mut Walk,
    gates: &mut Gates,
) -> Option<Vec<(Gate, Need, Lack)>> {
    let mut stopped = BTreeSet::new();
    for _ in 0..MAX_ROUNDS {
        stopped.extend(walk.run(|it| gates.contains_key(&it)));
        let (mut stuck, before) = (Vec::new(), stopped.len());
        stopped.retain(|&gate| {
            let lacking = gates[&gate]
                .iter()
                .find_map(|need| Some((gate, need.clone(), judge.lack(need, walk)?)));
            if lacking.is_none() {
                gates.remove(&gate);
                walk.open(gate);
            }
            lacking.map(|it| stuck.push(it)).is_some()
        });
        if stopped.len() == before {
            return Some(stuck);
        }
    }
    None
}

fn first_causes(judge: &Judge, walk: &Walk, mut stuck: Vec<(Gate, Need, Lack)>) -> Vec<Hang> {
    stuck.truncate(MAX_STUCK);
    // An edge leads from a wait to one that keeps something which it needs from happening.
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<_> = stuck.iter().map(|_| graph.add_node(())).collect();
    for (&blocker, (gate, ..)) in nodes.iter().zip(&stuck) {
        let beyond = walk.beyond(*gate);
        for (&node, (.., lack)) in nodes.iter().zip(&stuck) {
            if lack
                .awaited
                .iter()
                .any(|&it| beyond.has(it) && !walk.has(it))
            {
                graph.add_edge(node, blocker, ());
            }
        }
    }
    let hang_of = |mut members: Vec<NodeIndex>| {
        members.sort_unstable();
        let blockers = || members.iter().flat_map(|&it| graph.neighbors(it));
        let mut waits: Vec<_> = members
            .iter()
            .map(|it| &stuck[it.index()])
            .map(|it| (it.1.clone(), it.2.clone()))
            .collect();
        let is_unexplained = blockers().next().is_none()
            && waits[0]
                .1
                .awaited
                .iter()
                .any(|&it| judge.unhindered.has(it));
        if is_unexplained || blockers().any(|it| !members.contains(&it)) {
            return None;
        }
        let is_waited_for = members.len() > 1
            || graph
                .neighbors_directed(members[0], Incoming)
                .any(|it| it != members[0]);
        waits.sort_by_key(|(need, lack)| match need.want {
            Want::Room { .. } => 3,
            Want::EndOfAny | Want::EndOfAll => 2,
            _ => usize::from(lack.senders.len() != 1),
        });
        let cause = cause_of(judge.survey, &waits);
        (is_waited_for || !is_meant(judge, &waits[0].0, cause)).then_some(Hang { cause, waits })
    };
    kosaraju_scc(&graph)
        .into_iter()
        .filter_map(hang_of)
        .collect()
}

fn cause_of(survey: &Survey, waits: &[(Need, Lack)]) -> Cause {
    let is_join = |need: &Need| matches!(need.want, Want::EndOfAny | Want::EndOfAll);
    let is_kept_open = |(need, lack): &(Need, Lack)| {
        !lack.senders.is_empty()
            && (lack.unreached.is_empty() || matches!(need.want, Want::Disconnection(_)))
    };
    let is_barrier = |need: &Need| {
        survey
            .objects_of(need.operation)
            .iter()
            .any(|&it| survey.pcfg.objects[it].kind == ObjectKind::Barrier)
    };
    match waits {
        [(need, lack)]
            if matches!(
                need.want,
                Want::Supply {
                    side: Side::Gives,
                    ..
                }
            ) && !lack.unreached.is_empty() =>
        {
            Cause::Cycle
        }
        [(need, lack)] if is_join(need) || lack.full_pool.is_some() && !is_barrier(need) => {
            Cause::Cycle
        }
        [_] => Cause::NoSignal,
        _ if waits.iter().any(is_kept_open)
            && waits.iter().all(|it| is_kept_open(it) || is_join(&it.0)) =>
        {
            Cause::NoSignal
        }
        _ => Cause::Cycle,
    }
}

/// Whether a wait that nobody waits for in turn is a server's, or keeps the process alive.
fn is_meant(judge: &Judge, need: &Need, cause: Cause) -> bool {
    let (survey, pcfg, at) = (
        judge.survey,
        judge.survey.pcfg,
        judge.survey.pcfg.moment(need.operation),
    );
    let kinds = || pcfg.threads_of(at.0).map(|it| pcfg.threads[it].kind);
    let Some(&id) = survey
        .objects_of(need.operation)
        .first()
        .filter(|_| cause == Cause::NoSignal)
    else {
        return false;
    };
    // Firmware is not meant to end, so its `main` can serve too.
    let is_detached = !kinds().any(|it| matches!(it, ThreadKind::Main | ThreadKind::Caller))
        || pcfg.threads_of(at.0).all(|it| pcfg.priority(it).is_some());
    let is_unnamed = op_at(pcfg, at)
        .receiver()
        .and_then(|it| only_definition(pcfg.body(at.0), it));
    let parks = pcfg
        .event(need.operation)
        .modifiers
        .contains(threadchart_pcfg::Modifiers::MONITOR)
        && pcfg.objects[id].stays_in_thread
        && pcfg.objects[id].made.is_some_and(|it| it.0 == at.0)
        && survey.on(id, Side::Gives).is_empty();
    let serves = pcfg.objects[id].kind == ObjectKind::Channel
        && (matches!(need.want, Want::Disconnection(_))
            || survey.most_runs(at, survey.period(id)) == super::counts::ANY);
    matches!(is_unnamed, Some((_, Op::New { .. })))
        || parks
        || kinds().all(|it| it == ThreadKind::Callback)
        || serves
            && (is_detached
                || matches!(need.want, Want::Disconnection(_))
                    && survey
                        .on(id, Side::Gives)
                        .iter()
                        .any(|&it| sends_for_ever(survey, it)))
}

/// Whether a send is in a loop that neither counts its rounds nor passes on what it receives.
fn sends_for_ever(survey: &Survey, send: EventRef) -> bool {
    let (pcfg, loops) = (survey.pcfg, survey.loops(send.frame));
    let mut around = std::iter::successors(loops.around(pcfg.event(send).at), |&it| {
        loops.loops[it].outer
    });
    let receives = || {
        pcfg.events_of(send.frame).any(|it| {
            matches!(
                survey.cx.action(it.0),
                Some((Action::Receive(_) | Action::Drain(_), _))
            )
        })
    };
    pcfg.threads_of(send.frame)
        .any(|it| pcfg.threads[it].kind == ThreadKind::Callback)
        || around.any(|it| survey.counted(send.frame, it).is_none()) && !receives()
}
