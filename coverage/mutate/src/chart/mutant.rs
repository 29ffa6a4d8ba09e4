//! A chart or one of its mutants, ready to run.

use super::Chart;
use super::edit::Patch;
use super::inputs::Step;
use super::original::{Move, Original, Standing, halt};
use super::sight::{Look, Moments, Reach, Response};
use crate::{Behaviour, Footprint, Halt, Inputs, Reaction};
use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use threadchart_machine::{EventId, Interpreter, StateId, Transition};

/// The most sets of events that are tried in one pair of configurations.
const MOST_SETS: usize = 2000;

pub struct Mutant<'a> {
    pub original: &'a Original<'a>,
    pub interpreter: Interpreter<'a>,
    /// `None` if any step may differ from the original's.
    pub locus: Option<Locus>,
    scope: Option<Arc<[StateId]>>,
    is_inert: bool,
}

/// A step is the original's unless it starts in one of the states, on one of the inputs.
#[derive(Default)]
pub struct Locus {
    pub sources: Vec<StateId>,
    /// `None` in LES, where any set may matter.
    pub inputs: Option<Vec<Step>>,
}

impl<'a> Mutant<'a> {
    pub fn none(original: &'a Original<'a>) -> Self {
        Self {
            locus: Some(Locus::default()),
            ..Self::anew(original, original.interpreter.clone())
        }
    }

    /// One that shares no step with the original.
    pub fn anew(original: &'a Original<'a>, interpreter: Interpreter<'a>) -> Self {
        Self {
            original,
            interpreter,
            locus: None,
            scope: None,
            is_inert: false,
        }
    }

    pub fn patched(
        original: &'a Original<'a>,
        patch: &Patch,
        replacements: &'a [(StateId, Vec<Transition>)],
    ) -> Self {
        let anatomy = &*original.anatomy;
        let old = patch.altered.keys().map(|&it| anatomy.transition(it));
        let mut touched = old
            .chain(patch.altered.values().flatten())
            .chain(&patch.added);
        let is_matched = |&input: &EventId| {
            let descriptors = original.interpreter.matching(input);
            touched
                .clone()
                .any(|it| it.inputs.iter().any(|it| descriptors.contains(it)))
        };
        let inputs = match anatomy.is_program {
            // Its inputs have no dots, and may be very many.
            true => BTreeSet::from_iter(touched.clone().flat_map(|it| &it.inputs).copied()),
            false => original
                .alphabet
                .events
                .iter()
                .copied()
                .filter(is_matched)
                .collect(),
        };
        let is_local = anatomy.is_les() || touched.all(|it| anatomy.starts_a_step(it));
        let locus = is_local.then(|| Locus {
            sources: replacements.iter().map(|it| it.0).collect(),
            inputs: (!anatomy.is_les())
                .then(|| inputs.into_iter().map(|it| Step::of([it])).collect()),
        });
        Self {
            locus,
            ..Self::anew(
                original,
                original.interpreter.with_transitions(replacements),
            )
        }
    }

    pub fn of(self, component: StateId, is_inert: bool) -> Self {
        let is_alone = self.original.plan.reach == Reach::Component;
        Self {
            scope: is_alone.then(|| self.original.scope(component)),
            is_inert,
            ..self
        }
    }

    pub fn first(&self) -> Result<Standing, Halt> {
        self.interpreter.start().map(Standing::after).map_err(halt)
    }

    /// Whether some step from here may differ from the original's.
    pub fn is_near(&self, state: &Standing) -> bool {
        let is_active = |&it: &StateId| self.interpreter.is_active(&state.configuration, it);
        self.locus
            .as_ref()
            .is_none_or(|it| it.sources.iter().any(is_active))
    }

    pub fn take(&self, from: &Standing, step: &Step) -> Arc<Move> {
        let inputs = self.locus.as_ref().and_then(|it| it.inputs.as_ref());
        match inputs.is_none_or(|it| it.contains(step)) && self.is_near(from) {
            true => Arc::new(Move::new(
                &self.original.anatomy,
                &self.interpreter,
                from,
                step,
            )),
            false => self.original.step(from, step),
        }
    }

    pub fn see(&self, state: &Standing) -> Look {
        Look {
            leaves: self.interpreter.leaves(&state.configuration).collect(),
            scope: self.scope.clone(),
        }
    }

    pub fn looks_apart(&self, original: &Standing, own: &Standing) -> bool {
        let has_same_outline = self.locus.is_some();
        !(has_same_outline && own.configuration.has_states_of(&original.configuration))
            && Self::none(self.original).see(original) != self.see(own)
    }

    pub fn joint_inputs(&self, original: &Standing, own: &Standing) -> Inputs<Step> {
        if self.original.anatomy.is_les() {
            return self.joint_sets(original, own);
        }
        let sides = [
            (&self.original.interpreter, original),
            (&self.interpreter, own),
        ];
        let awaited = sides
            .into_iter()
            .flat_map(|(side, state)| side.awaited(&state.configuration));
        let events = BTreeSet::from_iter(awaited.map(|it| self.interpreter.inputs()[it]));
        Inputs {
            list: events.into_iter().map(|it| Step::of([it])).collect(),
            is_exhaustive: true,
        }
    }

    /// Both sides take the empty set, and say which events they looked for. Each of those starts
    /// a larger set, which lacks the ones before it. So each set acts like exactly one that is tried.
    fn joint_sets(&self, original: &Standing, own: &Standing) -> Inputs<Step> {
        let mut open = VecDeque::from([(Step::default(), Vec::new())]);
        let mut list = Vec::new();
        while list.len() < MOST_SETS
            && let Some((step, mut absent)) = open.pop_front()
        {
            let moves = [self.original.step(original, &step), self.take(own, &step)];
            for &event in moves.iter().flat_map(|it| &it.missed) {
                if !absent.contains(&event) && self.original.alphabet.events.contains(&event) {
                    open.push_back((
                        Step::of(step.0.iter().copied().chain([event])),
                        absent.clone(),
                    ));
                    absent.push(event);
                }
            }
            list.push(step);
        }
        Inputs {
            list,
            is_exhaustive: open.is_empty(),
        }
    }
}

impl<'c> Behaviour<Chart<'c>> for Mutant<'_> {
    fn start(&self) -> Result<Standing, Halt> {
        self.first()
    }

    fn step(&self, state: &Standing, input: &Step) -> Result<Reaction<Chart<'c>>, Halt> {
        let taken = self.take(state, input);
        let target = taken.target.clone()?;
        let is_seen = self.original.plan.moments == Moments::Steps;
        let look = is_seen.then(|| Box::new(self.see(target.as_ref().unwrap_or(state))));
        Ok(Reaction {
            output: Response {
                events: taken.outputs.clone(),
                look,
            },
            target,
        })
    }

    fn look(&self, state: &Standing) -> Look {
        self.see(state)
    }

    fn inputs(&self, original: &Standing, own: &Standing) -> Inputs<Step> {
        self.joint_inputs(original, own)
    }

    fn footprint(&self) -> Footprint<Standing, Step> {
        match &self.locus {
            Some(Locus {
                inputs: Some(inputs),
                ..
            }) => Footprint::Inputs(inputs.clone()),
            _ => Footprint::Anywhere,
        }
    }

    fn is_evidently_equivalent(&self) -> bool {
        self.is_inert
    }

    fn distant_test(&self) -> Option<Vec<Step>> {
        super::pursuit::killing_test(self)
    }
}
