//! The threads that are held, and what the others have done.

use crate::atlas::Role;
use crate::{Atlas, Hold, Objects, Until, Whose};
use rustc_hash::FxHashMap;
use std::time::{Duration, Instant};
use threadchart_ir::{FunctionRef, Location};
use threadchart_probe::messages::{Arrival, Instance, Line, Manner, Process, Who};

/// Only locks say when they are done. Any other operation gets this long.
const HEAD_START: Duration = Duration::from_millis(5);

pub struct Scene<'a> {
    pub(crate) atlas: &'a Atlas<'a>,
    pub(crate) now: Instant,
    /// The oldest first.
    pub(crate) held: Vec<Held>,
    pub(crate) meetings: Vec<Meeting>,
    births: FxHashMap<(Process, Who), Whose>,
    starts: FxHashMap<(Process, Option<FunctionRef>, Location), u32>,
    /// The object on which each thread last passed each place.
    passed: FxHashMap<(Process, Who, Location), Option<Instance>>,
    latest_sections: FxHashMap<(Process, Instance), (Location, Who)>,
}

pub(crate) struct Held {
    pub arrival: Arrival,
    pub visit: u32,
    pub hold: Hold,
    pub since: Instant,
    pub deadline: Instant,
    /// What it waited for has happened.
    pub is_met: bool,
    /// `None` for a task between two polls.
    pub line: Option<(Line, Instant)>,
}

/// A hold that is over.
#[derive(Clone, Debug)]
pub struct Made {
    /// As the policy gave it.
    pub hold: Hold,
    pub test: Option<FunctionRef>,
    pub thread: Whose,
    pub visit: u32,
    pub lasted: Duration,
    pub is_met: bool,
}

/// Threads that were held at one and the same time.
#[derive(Clone, Debug)]
pub struct Meeting(pub Vec<Member>);

#[derive(Clone, Debug)]
pub struct Member {
    pub at: Location,
    pub thread: Whose,
    pub test: Option<FunctionRef>,
    pub(crate) object: Option<Instance>,
    pub(crate) manner: Manner,
    /// What it acted on at the `after` places of its hold.
    pub(crate) carried: Vec<Instance>,
}

impl<'a> Scene<'a> {
    pub(crate) fn new(atlas: &'a Atlas<'a>, now: Instant) -> Self {
        Self {
            atlas,
            now,
            held: Vec::new(),
            meetings: Vec::new(),
            births: FxHashMap::default(),
            starts: FxHashMap::default(),
            passed: FxHashMap::default(),
            latest_sections: FxHashMap::default(),
        }
    }

    pub(crate) fn whose(&self, process: Process, who: Who) -> Whose {
        *self.births.get(&(process, who)).unwrap_or(&Whose::Initial)
    }

    pub(crate) fn has_passed(&self, arrival: &Arrival, place: Location) -> bool {
        (self.passed).contains_key(&(arrival.process, arrival.who, place))
    }

    /// Of the lock that it wants.
    pub(crate) fn latest_section(&self, arrival: &Arrival) -> Option<(Location, Who)> {
        let key = (arrival.process, arrival.object?);
        self.latest_sections.get(&key).copied()
    }

    pub(crate) fn held_in(&self, process: Process) -> usize {
        let own = self.held.iter().filter(|it| it.arrival.process == process);
        own.count()
    }

    pub(crate) fn started(
        &mut self,
        thread: (Process, Who),
        at: Location,
        test: Option<FunctionRef>,
    ) {
        let count = self.starts.entry((thread.0, test, at)).or_default();
        *count += 1;
        self.births.insert(thread, Whose::Started(at, Some(*count)));
    }

    pub(crate) fn arrived(&mut self, arrival: &Arrival) {
        let thread = (arrival.process, arrival.who);
        self.meet_those(thread, Duration::ZERO, |it| {
            it.hold.until == Until::Reached(arrival.at)
        });
    }

    /// It has been let through its gate.
    pub(crate) fn went(&mut self, arrival: &Arrival) {
        if !self.atlas.has(arrival.at, Role::Lock) {
            let thread = (arrival.process, arrival.who);
            self.pass(thread, arrival.at, arrival.object, HEAD_START);
        }
    }

    pub(crate) fn took(&mut self, thread: (Process, Who), at: Location, lock: Instance) {
        (self.latest_sections).insert((thread.0, lock), (at, thread.1));
        self.pass(thread, at, Some(lock), Duration::ZERO);
    }

    pub(crate) fn blocked(&mut self, thread: (Process, Who), is_at: impl Fn(Location) -> bool) {
        let awaits_it = |held: &Held| matches!(held.hold.until, Until::Blocked(at) if is_at(at));
        self.meet_those(thread, Duration::ZERO, awaits_it);
    }

    pub(crate) fn hold(&mut self, arrival: Arrival, visit: u32, hold: Hold, limit: Duration) {
        let is_met = self.is_met_already(&arrival, &hold.until);
        self.held.push(Held {
            arrival,
            visit,
            hold,
            since: self.now,
            deadline: if is_met { self.now } else { self.now + limit },
            is_met,
            line: Some((arrival.line, self.now)),
        });
        self.convene(self.held.len() - 1);
    }

    fn is_met_already(&self, arrival: &Arrival, until: &Until) -> bool {
        match *until {
            Until::Reached(at) => (self.held.iter())
                .any(|it| it.arrival.at == at && it.arrival.process == arrival.process),
            Until::Passed(at, by) => self.latest_section(arrival).is_some_and(|(place, who)| {
                place == at && who != arrival.who && by.includes(self.whose(arrival.process, who))
            }),
            _ => false,
        }
    }

    fn pass(
        &mut self,
        thread: (Process, Who),
        place: Location,
        object: Option<Instance>,
        delay: Duration,
    ) {
        self.passed.insert((thread.0, thread.1, place), object);
        let (atlas, whose) = (self.atlas, self.whose(thread.0, thread.1));
        self.meet_those(thread, delay, |held| {
            let are_locks = atlas.has(place, Role::Lock) && atlas.has(held.hold.at, Role::Lock);
            matches!(held.hold.until, Until::Passed(at, by) if at == place && by.includes(whose))
                && (!are_locks || held.arrival.object == object)
        });
    }

    fn meet_those(&mut self, by: (Process, Who), delay: Duration, awaits: impl Fn(&Held) -> bool) {
        for held in &mut self.held {
            let is_other = held.arrival.process == by.0 && held.arrival.who != by.1;
            if is_other && !held.is_met && awaits(held) {
                held.meet(self.now + delay);
            }
        }
    }

    /// Lets the newcomer's meeting go, if it has completed one.
    fn convene(&mut self, newcomer: usize) {
        let Until::Met(places, objects) = &self.held[newcomer].hold.until else {
            return;
        };
        let mut chosen = vec![newcomer];
        if !self.complete(&mut chosen, places, *objects) {
            return;
        }
        let members = chosen.iter().map(|&it| self.member(it)).collect();
        self.meetings.push(Meeting(members));
        for index in chosen {
            // Whoever is between two steps of its own lets the others come between them.
            let held = &mut self.held[index];
            held.meet(self.now + HEAD_START * u32::from(!held.hold.after.is_empty()));
        }
    }

    fn complete(&self, chosen: &mut Vec<usize>, places: &[Location], objects: Objects) -> bool {
        let Some((&place, rest)) = places.split_first() else {
            let members: Vec<_> = chosen.iter().map(|&it| self.member(it)).collect();
            return suit(&members, objects);
        };
        let process = self.held[chosen[0]].arrival.process;
        for (index, held) in self.held.iter().enumerate() {
            let is_there = held.arrival.at == place && held.arrival.process == process;
            if is_there && !held.is_met && !chosen.contains(&index) {
                chosen.push(index);
                if self.complete(chosen, rest, objects) {
                    return true;
                }
                chosen.pop();
            }
        }
        false
    }

    fn member(&self, index: usize) -> Member {
        let Held { arrival, hold, .. } = &self.held[index];
        let carried =
            |&place: &Location| *self.passed.get(&(arrival.process, arrival.who, place))?;
        Member {
            at: arrival.at,
            thread: self.whose(arrival.process, arrival.who),
            test: arrival.test,
            object: arrival.object,
            manner: arrival.manner,
            carried: hold.after.iter().filter_map(carried).collect(),
        }
    }
}

fn suit(members: &[Member], objects: Objects) -> bool {
    let is_carried_by_other = |(index, own): (usize, &Member)| {
        let mut others = members.iter().enumerate().filter(|it| it.0 != index);
        others.any(|(_, other)| own.object.is_some_and(|it| other.carried.contains(&it)))
    };
    match objects {
        Objects::Any => true,
        Objects::Same => {
            (members.iter()).all(|it| it.object.is_some() && it.object == members[0].object)
        }
        Objects::Crossed => members.iter().enumerate().all(is_carried_by_other),
    }
}

impl Held {
    pub fn meet(&mut self, when: Instant) {
        (self.is_met, self.deadline) = (true, when);
    }
}

impl Made {
    /// The hold that does the same to that one arrival in another run.
    pub fn repetition(&self) -> Hold {
        /// What was awaited may come later in another run.
        const PATIENCE: Duration = Duration::from_secs(1);
        let (until, limit) = match self.is_met {
            true => (self.hold.until.clone(), PATIENCE),
            false => (Until::Time, self.lasted),
        };
        Hold {
            test: self.test,
            thread: self.thread,
            visit: Some(self.visit),
            ..Hold::new(self.hold.at, until, limit)
        }
    }
}
