//! The propositions of a program: where its threads are, and the state of what they share.

use super::{SourceProgram, lookup, places};
use crate::cases::stage::Move;
use crate::properties::names::{Meant, event, state, unknown};
use std::collections::BTreeSet;
use threadchart_explore::ctl::{FormulaError, Meaning, Term, Vocabulary, Word};
use threadchart_explore::{Condition, Sum};
use threadchart_machine::{Deed, EffectKind, Gauge, RegionId, Repose, StateId, VariableId};
use threadchart_pcfg::{ObjectId, ObjectKind};

type Kinds = (&'static str, &'static [ObjectKind]);

const LOCKS: Kinds = ("lock", &[ObjectKind::Lock]);
const CHANNELS: Kinds = ("channel", &[ObjectKind::Channel]);
const COUNTED: Kinds = (
    "channel, semaphore or latch",
    &[
        ObjectKind::Channel,
        ObjectKind::Semaphore,
        ObjectKind::Latch,
    ],
);
const SIGNALS: Kinds = (
    "condition, semaphore, latch, barrier or future",
    &[
        ObjectKind::Condition,
        ObjectKind::Semaphore,
        ObjectKind::Latch,
        ObjectKind::Barrier,
        ObjectKind::Flag,
    ],
);

/// Each with its arguments.
const FUNCTIONS: [(&str, &str); 15] = [
    ("at", "[THREAD,] FILE:LINE"),
    ("in", "[THREAD,] FUNCTION"),
    ("running", "THREAD"),
    ("blocked", "THREAD"),
    ("ended", "THREAD"),
    ("held", "LOCK"),
    ("holds", "THREAD, LOCK"),
    ("empty", "CHANNEL"),
    ("full", "CHANNEL"),
    ("size", "CHANNEL"),
    ("locks", "[THREAD,] LOCK"),
    ("sends", "[THREAD,] CHANNEL"),
    ("receives", "[THREAD,] CHANNEL"),
    ("signals", "[THREAD,] OBJECT"),
    ("passes", "[THREAD,] OBJECT"),
];

impl Vocabulary for SourceProgram<'_> {
    fn meaning(&self, term: &Term) -> Meant {
        let name = &*term.name.text;
        let (thread, word) = match &term.arguments[..] {
            [] => return self.bare(term),
            [word] => (None, word),
            [thread, word] => (Some(thread), word),
            _ => return Err(misuse(term)),
        };
        let stage = &self.stage;
        let regions = |word| lookup::regions(stage, word);
        match (name, thread) {
            ("at", _) => self.is_among(&places::at_line(stage, word)?, thread, word),
            ("in", _) => self.is_among(&self.stacks.inside(stage, word)?, thread, word),
            ("running", None) => {
                let regions = regions(Some(word))?.into_iter();
                state(Condition::any(regions.map(|it| self.is_running(it))))
            }
            ("blocked", None) => {
                let regions = regions(Some(word))?.into_iter();
                state(Condition::any(regions.map(|it| self.is_blocked(it))))
            }
            ("ended", None) => state(self.have_ended(&regions(Some(word))?)),
            ("held", None) | ("holds", Some(_)) => self.holds(&regions(thread)?, word),
            ("empty", None) => {
                let gauges = self.gauges(word, CHANNELS)?.into_iter();
                state(Condition::all(gauges.map(|it| Condition::Is(it.2, 0))))
            }
            ("full", None) => self.is_full(word),
            ("size", None) => {
                let gauges = self.gauges(word, COUNTED)?;
                if gauges.iter().any(|it| it.1 == Gauge::Offer) {
                    return Err(FormulaError::new(
                        word.offset,
                        "a rendezvous holds no messages",
                    ));
                }
                let each = gauges.iter().map(|it| Sum::of_variable(it.2));
                Ok(Meaning::Number(
                    each.fold(Sum::default(), |sum, it| sum.plus(&it)),
                ))
            }
            ("locks", _) => self.does(term, LOCKS, |it| matches!(it, Deed::Locks { .. })),
            ("sends", _) => self.does(term, CHANNELS, |it| matches!(it, Deed::Sends { .. })),
            ("receives", _) => self.does(term, CHANNELS, |it| matches!(it, Deed::Receives(_))),
            ("signals", _) => self.does(term, SIGNALS, |it| !matches!(it, Deed::Passes(_))),
            ("passes", _) => self.does(term, SIGNALS, |it| matches!(it, Deed::Passes(_))),
            _ => Err(misuse(term)),
        }
    }
}

impl SourceProgram<'_> {
    /// The objects that a term is about. `None` if it is about what only this chart has: its data, its
    /// states, or the steps that it allows.
    pub(super) fn objects_of(&self, term: &Term) -> Option<Vec<ObjectId>> {
        let kinds = match (&*term.name.text, term.arguments.last()) {
            ("deadlock" | "terminated", None) | ("at" | "in" | "running" | "ended", Some(_)) => {
                return Some(Vec::new());
            }
            ("held" | "holds" | "locks", Some(_)) => LOCKS,
            ("empty" | "full" | "sends" | "receives", Some(_)) => CHANNELS,
            ("size", Some(_)) => COUNTED,
            ("signals" | "passes", Some(_)) => SIGNALS,
            _ => return None,
        };
        lookup::objects(&self.stage, term.arguments.last()?, kinds).ok()
    }

    /// A variable or a state, as `export` calls it.
    fn bare(&self, term: &Term) -> Meant {
        let (chart, name) = (self.regions.chart, &term.name.text);
        let mut used = BTreeSet::new();
        for command in &self.guarded.commands.commands {
            command.guard.each_variable(&mut |it| _ = used.insert(it));
        }
        let variables = chart
            .variables
            .iter_enumerated()
            .filter(|it| used.contains(&it.0));
        if let Some((id, _)) = variables.clone().find(|it| it.1.name == *name) {
            return Ok(Meaning::Number(Sum::of_variable(id)));
        }
        let found = chart.states.position(|it| it.name == *name);
        if let Some(id) = found.filter(|&it| self.regions.location(it).is_some()) {
            return state(self.regions.is_active(id));
        }
        let word = &term.name;
        let calls = [
            ("running", lookup::regions(&self.stage, Some(word)).is_ok()),
            ("held", lookup::objects(&self.stage, word, LOCKS).is_ok()),
            (
                "empty",
                lookup::objects(&self.stage, word, CHANNELS).is_ok(),
            ),
            ("at", places::at_line(&self.stage, word).is_ok()),
        ];
        Err(match calls.iter().find(|it| it.1) {
            Some((call, _)) => {
                let cause = format!("`{name}` alone is no proposition, but `{call}({name})` is");
                FormulaError::new(word.offset, cause)
            }
            None => unknown(term, "proposition", variables.map(|it| &it.1.name), &[]),
        })
    }

    fn is_among(&self, states: &BTreeSet<StateId>, thread: Option<&Word>, place: &Word) -> Meant {
        let mut each = Vec::new();
        for region in lookup::regions(&self.stage, thread)? {
            let own = states.range(self.stage.program.regions[region].states.clone());
            each.push(
                own.map(|&it| self.regions.is_active(it))
                    .collect::<Vec<_>>(),
            );
        }
        each.retain(|it| !it.is_empty());
        if let (Some(thread), []) = (thread, &each[..]) {
            let cause = format!(
                "the code of `{}` does not lead to {}",
                thread.text, place.text
            );
            return Err(FormulaError::new(place.offset, cause));
        }
        // Not flattened, so that a reduction sees each thread's places as one.
        state(Condition::Any(
            each.into_iter().map(Condition::Any).collect(),
        ))
    }

    fn states_of(&self, region: RegionId) -> impl Iterator<Item = StateId> {
        let states = &self.stage.program.regions[region].states;
        (states.start.index()..states.end.index()).map(StateId::new)
    }

    /// One has, and each other has too or was never begun.
    fn have_ended(&self, regions: &[RegionId]) -> Condition {
        let ends = regions
            .iter()
            .map(|&it| self.stage.program.regions[it].end());
        let some = Condition::any(ends.map(|it| self.regions.is_active(it)));
        Condition::all(regions.iter().map(|&it| !self.is_running(it)).chain([some]))
    }

    fn is_running(&self, region: RegionId) -> Condition {
        let chart = self.regions.chart;
        let resting = self
            .states_of(region)
            .filter(|&it| chart.repose(it) != Repose::Busy);
        Condition::all(resting.map(|it| !self.regions.is_active(it)))
    }

    fn is_blocked(&self, region: RegionId) -> Condition {
        let (stage, chart) = (&self.stage, self.regions.chart);
        let busy = self
            .states_of(region)
            .filter(|&it| chart.repose(it) == Repose::Busy);
        Condition::any(busy.map(|state| {
            let steps = stage.moves_from(state);
            let steps = steps.filter(|&it| stage.effect(it) != Some(EffectKind::Exception));
            let refused = steps.map(|it| !self.regions.condition(&stage.transition(it).guard));
            Condition::all(refused.chain([self.regions.is_active(state)]))
        }))
    }

    fn gauges(
        &self,
        word: &Word,
        kinds: Kinds,
    ) -> Result<Vec<(ObjectId, Gauge, VariableId)>, FormulaError> {
        let objects = lookup::objects(&self.stage, word, kinds)?;
        let gauges = self
            .stage
            .program
            .gauges
            .iter()
            .map(|it| (it.0.object, it.1, it.2));
        Ok(gauges.filter(|it| objects.contains(&it.0)).collect())
    }

    fn holds(&self, regions: &[RegionId], lock: &Word) -> Meant {
        let each = self
            .gauges(lock, LOCKS)?
            .into_iter()
            .map(|(_, gauge, variable)| match gauge {
                Gauge::Reading(reader) if regions.contains(&reader) => {
                    Condition::AtLeast(variable, 1)
                }
                Gauge::Holder if regions.len() == self.stage.program.regions.len() => {
                    Condition::IsNot(variable, 0)
                }
                Gauge::Holder => Condition::any(
                    regions
                        .iter()
                        .map(|it| Condition::Is(variable, it.index() as i64 + 1)),
                ),
                _ => Condition::FALSE,
            });
        state(Condition::any(each))
    }

    fn is_full(&self, channel: &Word) -> Meant {
        let each = self
            .gauges(channel, CHANNELS)?
            .into_iter()
            .map(|(object, _, variable)| {
                let capacity = self.stage.pcfg.objects[object].size.ok_or_else(|| {
                    let cause = format!(
                        "`{}` has no constant capacity; try `size({0}) >= N`",
                        channel.text
                    );
                    FormulaError::new(channel.offset, cause)
                })?;
                Ok(Condition::AtLeast(variable, capacity.max(1).into()))
            });
        state(Condition::any(each.collect::<Result<Vec<_>, _>>()?))
    }

    fn does(&self, term: &Term, kinds: Kinds, is_deed: fn(&Deed) -> bool) -> Meant {
        let (stage, arguments) = (&self.stage, &term.arguments);
        let regions = lookup::regions(stage, arguments.get(1).and(arguments.first()))?;
        let objects = lookup::objects(stage, &arguments[arguments.len() - 1], kinds)?;
        event(stage.moves().filter(|&step: &Move| {
            is_deed(&stage.trace(step).deed)
                && regions.contains(&stage.mover(step))
                && stage
                    .resources(step)
                    .iter()
                    .any(|it| objects.contains(&it.object))
        }))
    }
}

fn misuse(term: &Term) -> FormulaError {
    match FUNCTIONS.iter().find(|it| it.0 == term.name.text) {
        Some((name, arguments)) => {
            FormulaError::new(term.name.offset, format!("expected `{name}({arguments})`"))
        }
        None => unknown(term, "function", [""; 0], &FUNCTIONS.map(|it| it.0)),
    }
}
