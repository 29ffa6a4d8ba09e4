//! A model's states and steps, with what the world outside sees of each step.

use super::interface::{Action, names};
use super::{Interface, Purpose, Refusal};
use crate::properties::{Checkable, Exchange};
use rustc_hash::{FxHashMap, FxHashSet};
use threadchart_explore::ctl::{Labelled, Signal, nearest};
use threadchart_ir::{IndexVec, ids};

ids!(pub KindId);

/// State 0 is the initial one.
#[derive(Default)]
pub(super) struct Behaviour {
    pub steps: Vec<Vec<Step>>,
    pub kinds: IndexVec<KindId, Kind>,
    ids: FxHashMap<String, KindId>,
    /// The states that only let an event pass, and so have no steps here.
    passing: FxHashSet<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub kind: KindId,
    /// The state in which its events hold. It is the target, unless they pass by themselves.
    pub via: usize,
    pub target: usize,
}

/// What the steps with one label have in common.
pub(super) struct Kind {
    pub label: String,
    /// An input can only come first.
    pub actions: Vec<Action>,
}

impl Behaviour {
    pub fn new(
        model: &dyn Checkable,
        labelled: &Labelled,
        interface: &Interface,
    ) -> Result<Self, Refusal> {
        let mut behaviour = Self::default();
        let mut known: FxHashMap<&[Signal], KindId> = FxHashMap::default();
        for (state, steps) in labelled.steps.iter().enumerate() {
            behaviour
                .passing
                .extend(steps.iter().any(|it| it.0.is_empty()).then_some(state));
            let steps = steps
                .iter()
                .filter(|it| !it.0.is_empty())
                .map(|(signals, via)| Step {
                    kind: *(known.entry(signals))
                        .or_insert_with(|| behaviour.kind(&model.exchange(signals), interface)),
                    via: *via,
                    target: match &labelled.steps[*via][..] {
                        [(signals, target)] if signals.is_empty() => *target,
                        _ => *via,
                    },
                });
            let steps = steps.collect();
            behaviour.steps.push(steps);
        }
        if labelled.counts.limit.is_none() {
            behaviour.check_interface(interface)?;
        }
        Ok(behaviour)
    }

    pub fn of_run(model: &dyn Checkable, run: &[Vec<Signal>], interface: &Interface) -> Self {
        let mut behaviour = Self::default();
        for (target, signals) in (1..).zip(run) {
            let kind = behaviour.kind(&model.exchange(signals), interface);
            behaviour.steps.push(vec![Step {
                kind,
                via: target,
                target,
            }]);
        }
        behaviour.steps.push(Vec::new());
        behaviour
    }

    pub fn kind_labelled(&self, label: &str) -> Option<KindId> {
        self.ids.get(label).copied()
    }

    pub fn is_dead(&self, state: usize) -> bool {
        self.steps[state].is_empty() && !self.passing.contains(&state)
    }

    pub fn check_labels(&self, purpose: &Purpose) -> Result<(), Refusal> {
        let labels = purpose
            .states
            .iter()
            .flat_map(|it| &it.edges)
            .map(|it| &it.0);
        self.check(labels, "the purpose", |label, kind| {
            names(label, &kind.label) || kind.actions.iter().any(|it| it.is_named(label))
        })
    }

    fn check_interface(&self, interface: &Interface) -> Result<(), Refusal> {
        let patterns = interface.inputs.iter().chain(&interface.outputs);
        self.check(patterns, "--inputs or --outputs", |pattern, kind| {
            names(pattern, &kind.label)
        })
    }

    fn check<'a>(
        &self,
        mut labels: impl Iterator<Item = &'a String>,
        whose: &str,
        fits: fn(&str, &Kind) -> bool,
    ) -> Result<(), Refusal> {
        let is_known = |label: &str| {
            self.ids.contains_key(label) || self.kinds.iter().any(|it| fits(label, it))
        };
        let Some(label) = labels.find(|it| !is_known(it)) else {
            return Ok(());
        };
        let known = self
            .kinds
            .iter()
            .flat_map(|it| it.actions.iter().map(Action::name).chain([&*it.label]));
        let near = nearest(label, known).into_iter().next();
        let advice = near
            .map(|it| format!("; the nearest is `{it}`"))
            .unwrap_or_default();
        Err(Refusal::Unusable(format!(
            "{whose} names `{label}`, which no step of the model has{advice}"
        )))
    }

    fn kind(&mut self, exchange: &Exchange, interface: &Interface) -> KindId {
        *self
            .ids
            .entry(exchange.label())
            .or_insert_with_key(|label| {
                let (label, actions) = (label.clone(), interface.actions(exchange));
                self.kinds.push(Kind { label, actions })
            })
    }
}
