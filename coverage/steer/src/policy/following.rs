//! Makes the holds of a schedule.

use super::{Decision, Departure, Policy};
use crate::{Hold, Made, Scene, Until, Whose};
use rustc_hash::{FxHashMap, FxHashSet};
use threadchart_ir::{FunctionRef, Location};
use threadchart_pcfg::Pcfg;
use threadchart_probe::messages::Arrival;

/// Each wait in vain halves a hold's limit for the rest of the test, down to this share of it.
const MOST_HALVINGS: u32 = 7;
/// How often a hold is made in one test.
const MOST_TIMES: u32 = 200;

pub struct Following<'a> {
    holds: &'a [Hold],
    places: FxHashSet<Location>,
    tallies: FxHashMap<(usize, Option<FunctionRef>), Tally>,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    made: u32,
    met: u32,
    in_vain: u32,
}

impl<'a> Following<'a> {
    pub fn new(holds: &'a [Hold]) -> Self {
        Self {
            holds,
            places: holds.iter().flat_map(Hold::places).collect(),
            tallies: FxHashMap::default(),
        }
    }

    /// The first hold that no thread came to, or that never saw what it waited for.
    pub fn departure(&self, pcfg: &Pcfg) -> Option<Departure> {
        self.holds.iter().enumerate().find_map(|(index, hold)| {
            let own = self.tallies.iter().filter(|it| it.0.0 == index);
            let shown = |&place: &Location| pcfg.show(place).to_string();
            let reason = match &hold.until {
                _ if own.clone().all(|it| it.1.made == 0) => "its thread never came there".into(),
                _ if own.clone().any(|it| it.1.met > 0) => return None,
                Until::Time => return None,
                Until::Reached(at) => format!("no other thread came to {}", shown(at)),
                Until::Passed(at, _) => format!("no other thread got past {}", shown(at)),
                Until::Blocked(at) => format!("no other thread blocked at {}", shown(at)),
                Until::Met(places, _) => {
                    let places: Vec<_> = places.iter().map(shown).collect();
                    format!("no other thread stood at {}", places.join(" and "))
                }
            };
            Some(Departure {
                number: index + 1,
                at: hold.at,
                reason,
            })
        })
    }
}

fn applies(hold: &Hold, arrival: &Arrival, visit: u32, scene: &Scene) -> bool {
    let whose = scene.whose(arrival.process, arrival.who);
    let is_awaited =
        matches!(hold.until, Until::Passed(_, by) if by != Whose::Any && by.includes(whose));
    hold.at == arrival.at
        && hold.thread.includes(whose)
        && !is_awaited
        && hold.test.is_none_or(|it| arrival.test == Some(it))
        && hold.visit.is_none_or(|it| it == visit)
        && (hold.after.is_empty() || hold.after.iter().any(|&it| scene.has_passed(arrival, it)))
}

impl Policy for Following<'_> {
    fn cares_for(&self, place: Location) -> bool {
        self.places.contains(&place)
    }

    fn decide(&mut self, arrival: &Arrival, visit: u32, scene: &mut Scene) -> Decision {
        let mut holds = self.holds.iter().enumerate();
        let Some((index, hold)) = holds.find(|it| applies(it.1, arrival, visit, scene)) else {
            return Decision::Go;
        };
        let tally = self.tallies.entry((index, arrival.test)).or_default();
        if tally.made == MOST_TIMES {
            return Decision::Go;
        }
        tally.made += 1;
        let limit = hold.limit / (1 << tally.in_vain.min(MOST_HALVINGS));
        Decision::Hold(hold.clone(), limit)
    }

    fn is_patient(&self) -> bool {
        self.holds.iter().any(|it| it.until != Until::Time)
    }

    fn released(&mut self, made: &Made) {
        if let Some(index) = self.holds.iter().position(|it| *it == made.hold) {
            let tally = self.tallies.entry((index, made.test)).or_default();
            tally.met += u32::from(made.is_met);
            tally.in_vain += u32::from(!made.is_met && made.hold.until != Until::Time);
        }
    }
}
