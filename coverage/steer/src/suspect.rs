//! A finding of `check`, as something to bring about and to recognise.

use crate::atlas::Role;
use crate::{Atlas, Deadlock, Hold, Meeting, Objects, Performance, Stand, Until, Whose};
use std::collections::BTreeSet;
use std::time::Duration;
use threadchart_ir::Location;
use threadchart_pcfg::{Finding, StepKind, Trace};
use threadchart_probe::messages::Manner;

/// How many ways of steering there are for each.
pub const ATTEMPTS: usize = 3;
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Suspect<'a> {
    atlas: &'a Atlas<'a>,
    sort: Sort,
    /// Never empty.
    parts: Vec<Part>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    LockCycle,
    /// The first thread blocks with a lock that the others want.
    BlockedHolder,
    /// The first thread wants a lock again, perhaps behind a writer.
    Relock,
    Waits,
    /// A lock outlasts its section, and whoever wants it next is stuck.
    KeptLock,
    Race,
    LostUpdate,
}

/// What one thread does.
#[derive(Clone, PartialEq)]
struct Part {
    thread: Whose,
    /// Where it takes its locks, or reads what it will write.
    before: Vec<Location>,
    at: Location,
}

impl<'a> Suspect<'a> {
    /// `None` for a finding that is no deadlock and no race.
    pub fn new(finding: &Finding, atlas: &'a Atlas<'a>) -> Option<Self> {
        let sort = match finding.rule {
            "lock-order-cycle" => Sort::LockCycle,
            "blocks-holding-lock" => Sort::BlockedHolder,
            "double-lock" => Sort::Relock,
            "wait-cycle" | "never-signalled" => Sort::Waits,
            "lock-not-released" | "guard-across-await" => Sort::KeptLock,
            "data-race" => Sort::Race,
            "non-atomic-update" => Sort::LostUpdate,
            _ => return None,
        };
        let traces = finding.witness.traces.iter();
        let mut parts: Vec<_> = traces.filter_map(|it| part(it, sort, atlas)).collect();
        match sort {
            // One thread may be shown on several ways to one wait.
            Sort::Waits => parts.dedup_by_key(|it| (it.thread, it.at)),
            Sort::Race | Sort::LostUpdate if parts.len() == 1 => parts.push(parts[0].clone()),
            Sort::Race | Sort::LostUpdate => parts.truncate(2),
            _ => {}
        }
        (!parts.is_empty()).then_some(Self { atlas, sort, parts })
    }

    pub fn is_race(&self) -> bool {
        matches!(self.sort, Sort::Race | Sort::LostUpdate)
    }

    /// Where its threads must get to.
    pub fn goals(&self) -> Vec<Location> {
        match self.sort {
            Sort::KeptLock => self.parts[0].before.last().copied().into_iter().collect(),
            _ => self.parts.iter().map(|it| it.at).collect(),
        }
    }

    /// The accesses that need gates.
    pub fn accesses(&self) -> BTreeSet<Location> {
        let holds = if self.is_race() {
            self.holds(0)
        } else {
            Vec::new()
        };
        holds.iter().flat_map(Hold::places).collect()
    }

    /// Why no run can show it, if none can.
    pub fn obstacle(&self, has_gate: impl Fn(Location) -> bool) -> Option<String> {
        let (atlas, goals) = (self.atlas, self.goals());
        let shown = |place| atlas.pcfg.show(place);
        // A JVM says where any thread stands.
        let is_listed = |place: Location| {
            let language = atlas.pcfg.workspace.files[place.file].language;
            !self.is_race() && language == threadchart_ir::Language::Java
        };
        if let Some(&place) = goals.iter().find(|&&it| !has_gate(it) && !is_listed(it)) {
            return Some(format!("no probe can watch {}", shown(place)));
        }
        let mut accesses = goals.into_iter().filter(|_| self.is_race());
        let place = accesses.find(|&it| atlas.has_synchronising_operand(it))?;
        let cause = "its operands synchronise, so a thread at its gate is not yet at the access";
        Some(format!("{}: {cause}", shown(place)))
    }

    /// Those of one of the [`ATTEMPTS`], counted from 0.
    pub fn holds(&self, attempt: usize) -> Vec<Hold> {
        let (first, others) = (&self.parts[0], &self.parts[1..]);
        let hold = |at, until| Hold::new(at, until, PATIENCE);
        let behind = |leader: &Part, part: &Part| hold(part.at, Until::Blocked(leader.at));
        let mut holds = match (self.sort, attempt) {
            (Sort::LockCycle, 0) => self.meeting(Objects::Crossed),
            (Sort::LockCycle, 1) => [self.meeting(Objects::Crossed), self.early_meeting()].concat(),
            (Sort::LockCycle, _) => [self.meeting(Objects::Any), self.early_meeting()].concat(),
            (Sort::Race | Sort::LostUpdate, 0) => self.meeting(Objects::Same),
            // One of the two is held, since holding the other may be what keeps them apart.
            (Sort::Race | Sort::LostUpdate, _) => {
                let mut holds = self.meeting(Objects::Same);
                let hasty = (holds.len() > 1).then_some(attempt % 2);
                for (index, hold) in holds.iter_mut().enumerate() {
                    hold.limit = if Some(index) == hasty {
                        Duration::ZERO
                    } else {
                        2 * PATIENCE
                    };
                }
                holds
            }
            (Sort::Relock, _) => {
                let writers = others
                    .iter()
                    .map(|it| hold(it.at, Until::Reached(first.at)));
                let again = others.iter().map(|writer| Hold {
                    after: first.before.clone(),
                    ..behind(writer, first)
                });
                again.chain(writers).collect()
            }
            (Sort::BlockedHolder, 0) | (Sort::Waits, 1) => {
                others.iter().map(|it| behind(first, it)).collect()
            }
            // The holder must not get by while the other is still on its way, or already done.
            (Sort::BlockedHolder, 1) => {
                let sections = first.before.iter().zip(others.iter().cycle());
                let waiting = sections.map(|(&at, other)| hold(at, Until::Reached(other.at)));
                others
                    .iter()
                    .map(|it| behind(first, it))
                    .chain(waiting)
                    .collect()
            }
            (Sort::Waits, 2) => others.iter().take(1).map(|it| behind(it, first)).collect(),
            (Sort::KeptLock, 0 | 1) => self.orders_of_takers(attempt == 0),
            _ => Vec::new(),
        };
        holds.dedup();
        holds
    }

    fn meeting(&self, objects: Objects) -> Vec<Hold> {
        let hold = |(index, part): (usize, &Part)| {
            let others = self.parts.iter().enumerate().filter(|it| it.0 != index);
            let until = Until::Met(others.map(|it| it.1.at).collect(), objects);
            Hold {
                after: part.before.clone(),
                ..Hold::new(part.at, until, PATIENCE)
            }
        };
        self.parts.iter().enumerate().map(hold).collect()
    }

    /// Before the first locks, since a thread may need another's first lock on its way there.
    fn early_meeting(&self) -> Vec<Hold> {
        let firsts: Vec<_> = self
            .parts
            .iter()
            .filter_map(|it| it.before.first().copied())
            .collect();
        let hold = |index| {
            let mut others = firsts.clone();
            Hold::new(
                others.remove(index),
                Until::Met(others, Objects::Any),
                PATIENCE,
            )
        };
        (0..firsts.len()).map(hold).collect()
    }

    /// Has the thread of the finding take the lock before all others, or after one of them.
    fn orders_of_takers(&self, goes_first: bool) -> Vec<Hold> {
        let (Some(&section), keeper) = (self.goals().first(), self.parts[0].thread) else {
            return Vec::new();
        };
        if !goes_first {
            let hold = Hold::new(section, Until::Passed(section, Whose::Any), PATIENCE);
            return vec![Hold {
                thread: keeper,
                ..hold
            }];
        }
        let takers = self.atlas.users(self.atlas.objects(section), Role::Lock);
        let takers = takers
            .into_iter()
            .filter(|&it| it != section || keeper != Whose::Any);
        let hold = |at| Hold::new(at, Until::Passed(section, keeper), PATIENCE);
        takers.map(hold).collect()
    }

    /// The goals that no thread came to.
    pub fn unreached(&self, performance: &Performance) -> Vec<Location> {
        let is_reached = |&goal: &Location| {
            let mut stands = performance.last_stands.iter();
            performance.reached.contains(&goal) || stands.any(|it| it.is_at(goal, self.atlas))
        };
        self.goals()
            .into_iter()
            .filter(|it| !is_reached(it))
            .collect()
    }

    /// Why threads that were last seen waiting at its places are not known to be stuck.
    pub fn near_miss(&self, performance: &Performance) -> Option<String> {
        let (waiting, moving): (Vec<_>, Vec<_>) =
            (performance.last_stands.iter().cloned()).partition(Stand::waits);
        let mover = moving
            .first()
            .filter(|_| !self.is_race() && self.cast(&waiting, &mut Vec::new()))?;
        let name =
            (mover.name.as_ref()).map_or("another thread".to_owned(), |it| format!("`{it}`"));
        Some(format!(
            "its threads were waiting at their places, but {name} could still end a wait"
        ))
    }

    /// Whether the real threads are stuck where the finding says.
    pub fn is_shown_by(&self, deadlock: &Deadlock) -> bool {
        let (stands, goals) = (&deadlock.stands, self.goals());
        match self.sort {
            Sort::Race | Sort::LostUpdate => false,
            Sort::KeptLock => stands.iter().any(|waiter| {
                // The holder must be done with its section, and not just blocked within it.
                let is_by_holder = stands.iter().any(|holder| {
                    waiter.waits_for(holder) && holder != waiter && self.is_within_section(holder)
                });
                waiter.opened.is_some_and(|it| goals.contains(&it)) && !is_by_holder
            }),
            _ => self.cast(stands, &mut Vec::new()),
        }
    }

    fn is_within_section(&self, stand: &Stand) -> bool {
        let pcfg = self.atlas.pcfg;
        let mut places = stand
            .place()
            .into_iter()
            .chain(stand.callers.iter().copied());
        let function = pcfg.function_at(self.parts[0].at);
        // In Rust the finding is that a task does wait within the section.
        !stand.callers.is_empty() && places.any(|it| pcfg.function_at(it) == function)
    }

    /// Finds a thread for each part, such that none waits for a thread that has no part.
    fn cast<'s>(&self, stands: &'s [Stand], chosen: &mut Vec<&'s Stand>) -> bool {
        let Some(part) = self.parts.get(chosen.len()) else {
            // A ring of threads that run the same code can be longer than the finding's.
            let has_part = |it: &Stand| self.parts.iter().any(|own| it.is_at(own.at, self.atlas));
            let is_among_them =
                |waiter: &&Stand| (stands.iter().filter(|it| waiter.waits_for(it))).all(has_part);
            return self.sort == Sort::Waits || chosen.iter().all(is_among_them);
        };
        for stand in stands.iter().filter(|it| it.is_at(part.at, self.atlas)) {
            if !chosen.iter().any(|it| std::ptr::eq(*it, stand)) {
                chosen.push(stand);
                if self.cast(stands, chosen) {
                    return true;
                }
                chosen.pop();
            }
        }
        false
    }

    /// Whether two threads stood at its two accesses of one object.
    pub fn is_shown_at(&self, Meeting(members): &Meeting) -> bool {
        let ([one, other], [first, second]) = (&members[..], &self.parts[..]) else {
            return false;
        };
        let pairs = [[one, other], [other, one]].into_iter();
        let mut pairs = pairs.filter(|it| [it[0].at, it[1].at] == [first.at, second.at]);
        let is_one_object = one.object.is_some() && one.object == other.object;
        is_one_object
            && pairs.any(|[updater, _]| match self.sort {
                Sort::Race => one.manner != Manner::OnSafeObject,
                Sort::LostUpdate => {
                    first.before.is_empty() && self.atlas.has(first.at, Role::Read)
                        || updater
                            .object
                            .is_some_and(|it| updater.carried.contains(&it))
                }
                _ => false,
            })
    }
}

fn part(trace: &Trace, sort: Sort, atlas: &Atlas) -> Option<Part> {
    let of_kind = |kind| {
        (trace.steps.iter())
            .filter(move |it| it.kind == kind)
            .map(|it| it.location)
    };
    let at = of_kind(StepKind::Acts).next_back()?;
    let before = match sort {
        Sort::Race => Vec::new(),
        Sort::LostUpdate => of_kind(StepKind::Acts).filter(|&it| it != at).collect(),
        _ => (of_kind(StepKind::Holds).flat_map(|it| atlas.takings(it))).collect(),
    };
    let pcfg = atlas.pcfg;
    let thread = trace.thread.map(|it| &pcfg.threads[it]);
    let thread = match thread.map(|it| (it.start, it.kind)) {
        Some((Some(start), _)) => Whose::Started(pcfg.workspace.location(start), None),
        Some((None, threadchart_pcfg::ThreadKind::Caller)) | None => Whose::Any,
        Some(_) => Whose::Initial,
    };
    Some(Part { thread, before, at })
}
