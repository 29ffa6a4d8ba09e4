//! Finds threads that can meet a goal, and the calls and spawns that lead them there.

use super::goal::{Goal, Mark, Meeting, edges_by_end};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use threadchart_ir::{FunctionRef, Location};
use threadchart_machine::Focus;
use threadchart_pcfg::{
    EdgeKind, EventKind, FrameId, ObjectId, Pcfg, Point, ProgramId, ProgramKind, Site, SyncEdge,
    ThreadId, ThreadKind,
};

/// How many objects of an edge, and how many frames and threads at each end, are weighed at once.
const MOST_OBJECTS: usize = 6;
const MOST_ENDS: usize = 32;
/// The longest line of threads that start each other.
const MOST_ANCESTORS: usize = 8;

pub struct Router<'a> {
    pcfg: &'a Pcfg,
    spawners: FxHashMap<ThreadId, Vec<FrameId>>,
    /// The edges with each end.
    edges: FxHashMap<Mark, Vec<&'a SyncEdge>>,
}

/// One way to meet a goal: a program, and where some of its threads must get.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Venue {
    pub program: ProgramId,
    pub object: Option<ObjectId>,
    pub places: Vec<(ThreadId, FrameId)>,
}

impl<'a> Router<'a> {
    pub fn new(pcfg: &'a Pcfg) -> Self {
        let mut spawners: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (id, frame) in pcfg.frames.iter_enumerated() {
            for event in &frame.events {
                if let EventKind::Spawn { threads } = &event.kind {
                    threads
                        .iter()
                        .for_each(|&it| spawners.entry(it).or_default().push(id));
                }
            }
        }
        let edges = edges_by_end(pcfg);
        Self {
            pcfg,
            spawners,
            edges,
        }
    }

    /// The likeliest first. Each `round` looks at other objects and threads, if there are many.
    pub fn venues(&self, goal: &Goal, round: usize) -> Vec<Venue> {
        let edges = |mark| self.edges.get(&mark).map_or(&[][..], |it| it);
        let mut venues = match (goal, goal.last_marks().first()) {
            (&Goal::Meet(Meeting { kind, from, to }), _) => {
                let mut edges = edges(Mark::Gives(from)).iter();
                let edge = edges.find(|it| it.kind == kind && it.to.location == to);
                edge.map(|it| self.on_edge(it, round)).unwrap_or_default()
            }
            (_, Some(&Mark::Stop(function, _))) => self.in_function(function, round),
            (_, Some(&end)) => {
                let edges = window(edges(end).to_vec(), 2, round).into_iter();
                edges.flat_map(|it| self.on_edge(it, round)).collect()
            }
            (_, None) => Vec::new(),
        };
        venues.sort_by_key(|it| self.remoteness(it));
        venues
    }

    /// Cases in the program's own threads say more than those that a test or unseen code drives.
    fn remoteness(&self, venue: &Venue) -> (bool, usize) {
        let driven = venue
            .places
            .iter()
            .map(|it| match self.pcfg.threads[it.0].kind {
                ThreadKind::Main | ThreadKind::Spawned | ThreadKind::Task => 0,
                ThreadKind::Caller | ThreadKind::Handler => 1,
                ThreadKind::Callback => 2,
            });
        (
            self.pcfg.programs[venue.program].kind == ProgramKind::Test,
            driven.sum(),
        )
    }

    fn in_function(&self, function: FunctionRef, round: usize) -> Vec<Venue> {
        let places = self.places(self.pcfg.frames_of(function).iter().copied(), round);
        places
            .into_iter()
            .filter_map(|it| self.venue(None, vec![it]))
            .collect()
    }

    fn on_edge(&self, edge: &SyncEdge, round: usize) -> Vec<Venue> {
        let (site, others) = match edge.kind {
            EdgeKind::Spawn => (edge.from, &edge.to_threads),
            EdgeKind::Join => (edge.to, &edge.from_threads),
            _ => {
                let objects = window(edge.objects.to_vec(), MOST_OBJECTS, round).into_iter();
                return objects
                    .flat_map(|it| self.on_object(edge, it, round))
                    .collect();
            }
        };
        let mut venues = Vec::new();
        for other in window(others.to_vec(), MOST_OBJECTS, round) {
            let frames = self.frames_at(site, |event| match event {
                EventKind::Spawn { threads } | EventKind::Join { threads, .. } => {
                    threads.contains(&other)
                }
                _ => false,
            });
            let entry = self.pcfg.threads[other].entries.first();
            let places = self.places(frames, round).into_iter();
            venues.extend(places.filter_map(|it| self.venue(None, vec![it, (other, *entry?)])));
        }
        venues
    }

    fn on_object(&self, edge: &SyncEdge, object: ObjectId, round: usize) -> Vec<Venue> {
        let uses = |event: &EventKind| matches!(event, EventKind::Operation { objects, .. } if objects.contains(&object));
        let [givers, takers] =
            [edge.from, edge.to].map(|site| self.places(self.frames_at(site, uses), round));
        let pairs = givers
            .iter()
            .flat_map(|&giver| takers.iter().map(move |&taker| [giver, taker]));
        let pairs = pairs.filter(|[giver, taker]| {
            self.pcfg
                .can_share(giver.0, taker.0, &self.pcfg.objects[object])
        });
        pairs
            .filter_map(|it| self.venue(Some(object), it.into()))
            .collect()
    }

    fn frames_at(
        &self,
        site: Site,
        fits: impl Fn(&EventKind) -> bool,
    ) -> impl Iterator<Item = FrameId> {
        let is_there =
            move |at: Location| at == site.location && matches!(site.point, Point::Instruction(_));
        let frames = self.pcfg.frames_of(site.function).iter().copied();
        frames.filter(move |&frame| {
            let mut events = self.pcfg.frames[frame].events.iter();
            events.any(|it| fits(&it.kind) && is_there(self.pcfg.location((frame, it.at))))
        })
    }

    /// One frame for each thread; another in each round.
    fn places(
        &self,
        frames: impl Iterator<Item = FrameId>,
        round: usize,
    ) -> Vec<(ThreadId, FrameId)> {
        let frames = window(frames.collect(), MOST_ENDS, round).into_iter();
        let places =
            frames.flat_map(|frame| self.pcfg.threads_of(frame).map(move |it| (it, frame)));
        let mut places: Vec<_> = places.collect();
        places.sort_unstable();
        let own = places.chunk_by(|a, b| a.0 == b.0);
        window(
            own.map(|it| it[round % it.len()]).collect(),
            MOST_ENDS,
            round,
        )
    }

    fn venue(&self, object: Option<ObjectId>, places: Vec<(ThreadId, FrameId)>) -> Option<Venue> {
        let programs = |thread: ThreadId| &self.pcfg.threads[thread].programs;
        let common = programs(places[0].0).iter().copied();
        let common =
            common.filter(|program| places.iter().all(|it| programs(it.0).contains(program)));
        let program = common.min_by_key(|&it| self.pcfg.programs[it].kind == ProgramKind::Test)?;
        Some(Venue {
            program,
            object,
            places,
        })
    }

    /// Adds the threads, those that start them, and the calls on their ways.
    pub fn bring(&self, venue: &Venue, focus: &mut Focus) {
        for &(thread, frame) in &venue.places {
            let mut next = Some((thread, frame));
            let mut line = Vec::new();
            while let Some((thread, frame)) = next.filter(|_| line.len() < MOST_ANCESTORS) {
                line.push(thread);
                focus.threads.insert(thread);
                focus.frames.extend(self.calls_to(thread, frame));
                next = self.starter(thread, venue.program, &line);
            }
        }
    }

    fn starter(
        &self,
        thread: ThreadId,
        program: ProgramId,
        line: &[ThreadId],
    ) -> Option<(ThreadId, FrameId)> {
        let frames = self.spawners.get(&thread)?.iter();
        let starters =
            frames.flat_map(|&frame| self.pcfg.threads_of(frame).map(move |it| (it, frame)));
        let starters = starters.filter(|it| {
            !line.contains(&it.0) && self.pcfg.threads[it.0].programs.contains(&program)
        });
        starters.min_by_key(|it| self.pcfg.threads[it.0].start.is_some())
    }

    /// A shortest chain of frames from an entry of the thread.
    fn calls_to(&self, thread: ThreadId, frame: FrameId) -> Vec<FrameId> {
        let pcfg = self.pcfg;
        let mut callees = FxHashMap::from_iter([(frame, None)]);
        let mut pending = VecDeque::from([frame]);
        while let Some(callee) = pending.pop_front() {
            if pcfg.threads_entering(callee).any(|it| it == thread) {
                return std::iter::successors(Some(callee), |it| callees[it]).collect();
            }
            for caller in pcfg.callers_of(callee).iter().map(|it| it.frame) {
                if pcfg.thread_sets[pcfg.frames[caller].threads].contains(thread) {
                    callees.entry(caller).or_insert_with(|| {
                        pending.push_back(caller);
                        Some(callee)
                    });
                }
            }
        }
        Vec::new()
    }
}

/// At most `size` of the items, evenly spread; others in each round.
fn window<T>(items: Vec<T>, size: usize, round: usize) -> Vec<T> {
    let stride = items.len().div_ceil(size).max(1);
    items
        .into_iter()
        .skip(round % stride)
        .step_by(stride)
        .collect()
}
