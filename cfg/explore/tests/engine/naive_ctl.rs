//! CTL by the textbook's fixpoints, each operator by its own, sharing no logic with the checker.

use crate::naive::{fire, initial};
use std::collections::{BTreeMap, BTreeSet};
use threadchart_explore::ctl::*;

type Set = Vec<bool>;
/// The variables, and the label of the step that led here while that is an event.
type State = (Vec<i64>, Option<usize>);

pub struct Kripke<'a> {
    model: &'a Guarded,
    question: &'a Question,
    states: Vec<State>,
    /// A dead state has one to itself. `None` is no step of the model.
    pub steps: Vec<Vec<(Option<usize>, usize)>>,
}

impl<'a> Kripke<'a> {
    /// `None` if there are more than `most` states.
    pub fn new(model: &'a Guarded, question: &'a Question, most: usize) -> Option<Self> {
        let mut states = vec![(initial(&model.commands), None)];
        let mut ids = BTreeMap::from([(states[0].clone(), 0)]);
        let is_event = |label| {
            (question.propositions.iter())
                .any(|it| matches!(it, Proposition::Event(all) if all.contains(label)))
        };
        let mut steps = Vec::new();
        while let Some((values, event)) = states.get(steps.len()).cloned() {
            let mut next = firings(model, &values);
            if next.is_empty() || event.is_some() && model.event_span == EventSpan::Instant {
                next = vec![(None, values)];
            }
            let own = next.into_iter().map(|(label, values)| {
                let state = (values, label.filter(|&it| is_event(it)));
                let id = *ids.entry(state.clone()).or_insert_with(|| {
                    states.push(state);
                    states.len() - 1
                });
                (label, id)
            });
            steps.push(own.collect());
            (states.len() <= most).then_some(())?;
        }
        Some(Self {
            model,
            question,
            states,
            steps,
        })
    }

    pub fn holds(&self, formula: &Formula) -> Set {
        let sets: Vec<_> = formula.operands.iter().map(|it| self.holds(it)).collect();
        let (quantifier, temporal) = match formula.operator {
            Operator::Constant(value) => return self.each(|_| value),
            Operator::Atom(atom) => return self.each(|it| self.atom(atom, it)),
            Operator::Not => return self.each(|it| !sets[0][it]),
            Operator::And => return self.each(|at| sets.iter().all(|it| it[at])),
            Operator::Or => return self.each(|at| sets.iter().any(|it| it[at])),
            Operator::Implies => return self.each(|it| !sets[0][it] || sets[1][it]),
            Operator::Iff => return self.each(|it| sets[0][it] == sets[1][it]),
            Operator::Path(quantifier, temporal) => (quantifier, temporal),
        };
        let (all, none) = (self.each(|_| true), self.each(|_| false));
        let (stay, goal, may_stay) = match temporal {
            Temporal::Next => return self.next(quantifier, &sets[0]),
            Temporal::Finally => (&all, &sets[0], false),
            Temporal::Globally => (&sets[0], &none, true),
            Temporal::Until => (&sets[0], &sets[1], false),
            Temporal::WeakUntil => (&sets[0], &sets[1], true),
        };
        let unfair = |from_above| {
            self.fixpoint(from_above, |set| {
                let next = self.next(quantifier, set);
                self.each(|it| goal[it] || stay[it] && next[it])
            })
        };
        match (self.question.property.fairness, quantifier, may_stay) {
            (Fairness::Weak, Quantifier::Exists, true) => {
                let (reaches, stays) = (unfair(false), self.fairly_stays(stay));
                self.each(|it| reaches[it] || stays[it])
            }
            (Fairness::Weak, Quantifier::All, false) => {
                let (keeps, avoids) = (unfair(true), self.fairly_stays(&self.each(|it| !goal[it])));
                self.each(|it| keeps[it] && !avoids[it])
            }
            _ => unfair(may_stay),
        }
    }

    /// Emerson and Lei: for each actor, a way to a step by which it moves or need not.
    fn fairly_stays(&self, stay: &Set) -> Set {
        let actors: BTreeSet<_> = self
            .model
            .actors
            .iter()
            .flatten()
            .copied()
            .chain([usize::MAX])
            .collect();
        let ready: Vec<_> = (0..self.states.len()).map(|it| self.ready(it)).collect();
        self.fixpoint(true, |outer| {
            let mut kept = stay.clone();
            for &actor in &actors {
                let pays = |at: usize, label| {
                    !ready[at].contains(&actor) || self.actor(label) == Some(actor)
                };
                let reaches = self.fixpoint(false, |inner| {
                    self.each(|at| {
                        stay[at]
                            && self.steps[at]
                                .iter()
                                .any(|&(label, to)| inner[to] || outer[to] && pays(at, label))
                    })
                });
                kept = self.each(|it| kept[it] && reaches[it]);
            }
            kept
        })
    }

    pub fn actor(&self, label: Option<usize>) -> Option<Actor> {
        self.model.actors[label?]
    }

    pub fn ready(&self, state: usize) -> BTreeSet<Actor> {
        let firings = firings(self.model, &self.states[state].0);
        firings.iter().filter_map(|it| self.actor(it.0)).collect()
    }

    pub fn values(&self, state: usize) -> &[i64] {
        &self.states[state].0
    }

    fn atom(&self, atom: AtomId, state: usize) -> bool {
        let (values, event) = &self.states[state];
        let value = |it: threadchart_machine::VariableId| values[it.index()];
        let is_dead = || {
            firings(self.model, values).is_empty()
                && (event.is_none() || self.model.event_span == EventSpan::UntilNextStep)
        };
        match &self.question.propositions[atom] {
            Proposition::State(condition) => condition.holds(&value),
            Proposition::Event(labels) => event.is_some_and(|it| labels.contains(it)),
            Proposition::Deadlock => is_dead() && !self.model.commands.end.holds(&value),
            Proposition::Terminated => is_dead() && self.model.commands.end.holds(&value),
        }
    }

    fn next(&self, quantifier: Quantifier, set: &Set) -> Set {
        self.each(|at| match quantifier {
            Quantifier::All => self.steps[at].iter().all(|it| set[it.1]),
            Quantifier::Exists => self.steps[at].iter().any(|it| set[it.1]),
        })
    }

    fn fixpoint(&self, from_above: bool, step: impl Fn(&Set) -> Set) -> Set {
        let mut set = self.each(|_| from_above);
        loop {
            let next = step(&set);
            if next == set {
                return set;
            }
            set = next;
        }
    }

    fn each(&self, holds: impl Fn(usize) -> bool) -> Set {
        (0..self.states.len()).map(holds).collect()
    }

    /// The fewest steps from a state to each other, through those of a set.
    pub fn distances(&self, from: usize, through: &Set) -> Vec<Option<usize>> {
        let mut distances = vec![None; self.states.len()];
        let mut pending = std::collections::VecDeque::from([(from, 0)]);
        while let Some((state, distance)) = pending.pop_front() {
            if distances[state].is_none() && through[state] {
                distances[state] = Some(distance);
                pending.extend(self.steps[state].iter().map(|it| (it.1, distance + 1)));
            }
        }
        distances
    }
}

fn firings(model: &Guarded, values: &Vec<i64>) -> Vec<(Option<usize>, Vec<i64>)> {
    if model.halt.holds(&|it| values[it.index()]) {
        return Vec::new();
    }
    let commands = model.commands.commands.iter();
    commands
        .filter_map(|it| Some((Some(it.label.index()), fire(&model.commands, it, values)?)))
        .collect()
}
