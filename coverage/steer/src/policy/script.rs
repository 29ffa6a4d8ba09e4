//! Lets the threads through their gates in the order of a test case.

use super::case::Turn;
use super::{Case, Decision, Departure, Policy};
use crate::atlas::Role;
use crate::{Hold, Made, Scene, Until, Whose};
use rustc_hash::FxHashMap;
use std::time::{Duration, Instant};
use threadchart_ir::Location;
use threadchart_pcfg::Pcfg;
use threadchart_probe::messages::{Arrival, Message, Process, Who};

/// How long the next step may keep all others waiting.
const PATIENCE: Duration = Duration::from_secs(3);
/// An operation that has not said that it is done is taken to be done, or blocked, after this long.
const HEAD_START: Duration = Duration::from_millis(20);
/// For one hold, while the case goes on.
const LONGEST: Duration = Duration::from_secs(60);

type Thread = (Process, Who);

pub struct Script<'a> {
    turns: Vec<&'a Turn>,
    next: usize,
    /// The real threads, with their names in the case.
    cast: FxHashMap<Thread, &'a str>,
    /// Whoever has the last step under way, and when the next may follow it.
    acting: Option<(Thread, Instant)>,
    last_step: Option<Instant>,
    /// The first gate that a thread came to, where the case has it do something else.
    detour: Option<(&'a str, Location)>,
    is_abandoned: bool,
}

impl<'a> Script<'a> {
    /// Steps at places with no gate are passed over.
    pub fn new(case: &'a Case, has_gate: impl Fn(Location) -> bool) -> Self {
        let turns = case.turns.iter();
        Self {
            turns: (turns.filter(|turn| turn.places.iter().any(|&it| has_gate(it)))).collect(),
            next: 0,
            cast: FxHashMap::default(),
            acting: None,
            last_step: None,
            detour: None,
            is_abandoned: false,
        }
    }

    /// The first step that was not taken in its turn.
    pub fn departure(&self, pcfg: &Pcfg) -> Option<Departure> {
        let Turn { thread, action, .. } = *self.turns.get(self.next)?;
        let detour = self.detour.map(|(name, place)| {
            let place = pcfg.show(place);
            format!("; the first to take another way was `{name}`, to {place}")
        });
        let detour = detour.unwrap_or_default();
        Some(Departure {
            number: self.turns[self.next].number,
            at: self.turns[self.next].places[0],
            reason: format!("in the case `{thread}` {action}, but it never came there{detour}"),
        })
    }

    fn is_over(&self) -> bool {
        self.is_abandoned || self.next == self.turns.len()
    }

    fn next_turn_of(&self, name: &str) -> Option<&'a Turn> {
        self.turns[self.next..]
            .iter()
            .copied()
            .find(|it| it.thread == name)
    }

    /// A thread that no step has started takes the first free part that begins where it is.
    fn name_of(&mut self, arrival: &Arrival, scene: &Scene) -> Option<&'a str> {
        let thread = (arrival.process, arrival.who);
        if let Some(&name) = self.cast.get(&thread) {
            return Some(name);
        }
        let is_initial = scene.whose(thread.0, thread.1) == Whose::Initial;
        let is_free = |name: &str| {
            let is_started = self.turns.iter().any(|it| started(it) == Some(name));
            !self.cast.values().any(|it| *it == name)
                && (!is_started || !is_initial && self.next > 0)
        };
        let names = self.turns[self.next..].iter().map(|it| it.thread.as_str());
        let mut turns = names
            .filter(|it| is_free(it))
            .filter_map(|it| self.next_turn_of(it));
        let name = &turns.find(|it| it.places.contains(&arrival.at))?.thread;
        let is_with_the_others = self.cast.keys().all(|it| it.0 == thread.0);
        is_with_the_others.then(|| *self.cast.entry(thread).or_insert(name))
    }
}

fn started(turn: &Turn) -> Option<&str> {
    turn.action.strip_prefix("starts ")
}

impl Policy for Script<'_> {
    fn cares_for(&self, _: Location) -> bool {
        !self.is_over()
    }

    fn decide(&mut self, arrival: &Arrival, _: u32, scene: &mut Scene) -> Decision {
        let Some(name) = self.name_of(arrival, scene) else {
            return Decision::GoAndReport;
        };
        (self.acting).take_if(|it| it.0 == (arrival.process, arrival.who));
        if self
            .next_turn_of(name)
            .is_some_and(|it| !it.places.contains(&arrival.at))
        {
            self.detour.get_or_insert((name, arrival.at));
            return Decision::GoAndReport;
        }
        self.last_step.get_or_insert(scene.now);
        Decision::Hold(Hold::new(arrival.at, Until::Time, LONGEST), LONGEST)
    }

    fn observe(&mut self, process: Process, message: &Message, _: &mut Scene) {
        match *message {
            Message::Took(who, ..) => drop(self.acting.take_if(|it| it.0 == (process, who))),
            Message::Starts { who, starter, .. } => {
                let name = self.cast.get(&(process, starter));
                let mut own = self.turns[..self.next]
                    .iter()
                    .filter(|it| Some(&&*it.thread) == name);
                let child = own.next_back().copied().and_then(started);
                if let Some(child) = child.filter(|it| !self.cast.values().any(|own| own == it)) {
                    self.cast.insert((process, who), child);
                }
            }
            _ => {}
        }
    }

    fn released(&mut self, made: &Made) {
        self.is_abandoned |= !made.is_met;
    }

    fn review(&mut self, scene: &mut Scene) -> Option<Instant> {
        let now = scene.now;
        if let Some((_, end)) = self.acting.filter(|it| it.1 > now) {
            return Some(end);
        }
        let limit = self.last_step? + PATIENCE;
        self.is_abandoned |= limit <= now;
        if self.is_over() {
            scene
                .held
                .iter_mut()
                .filter(|it| !it.is_met)
                .for_each(|it| it.meet(now));
            return None;
        }
        let turn = self.turns[self.next];
        for held in scene.held.iter_mut().filter(|it| !it.is_met) {
            let thread = (held.arrival.process, held.arrival.who);
            if self.cast.get(&thread) == Some(&turn.thread.as_str()) {
                held.meet(now);
                let is_lock = scene.atlas.has(held.arrival.at, Role::Lock);
                let reports = is_lock && !turn.action.starts_with("fails");
                let end = now + if reports { PATIENCE / 4 } else { HEAD_START };
                (self.acting, self.last_step) = (Some((thread, end)), Some(now));
                self.next += 1;
                return Some(end);
            }
        }
        Some(limit)
    }
}
