//! Visits every configuration of a small chart, and checks the marks in its source.
//!
//! A comment at the end of a line says what holds of the states on that line:
//! `reached`, `never` reached, `alone` (never with a second thread on such a line), `together` (at
//! some time with one), or `stuck` (a thread can wait there for ever). No thread may get stuck on
//! any other line. Exceptions that no `throw` raises are not taken.

use crate::source::{Source, listing};
use std::collections::{BTreeSet, HashSet};
use threadchart_machine::*;

/// Runs in which an unbounded variable passes this are not followed.
const LARGEST: i64 = 3;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Configuration {
    states: BTreeSet<StateId>,
    values: Vec<i64>,
}

impl Source {
    #[track_caller]
    pub fn check(&self) {
        self.check_chart(&self.chart());
    }

    #[track_caller]
    pub fn check_chart(&self, chart: &Statechart) {
        let marked = |mark: &str| -> BTreeSet<u32> {
            let lines = (1..).zip(self.text.lines());
            let lines = lines.filter(|(_, line)| line.ends_with(&format!("// {mark}")));
            lines.map(|(number, _)| number).collect()
        };
        let (alone, together) = (marked("alone"), marked("together"));
        let (mut reached, mut stuck) = (BTreeSet::new(), BTreeSet::new());
        let (mut most_alone, mut most_together) = (0, 0);
        for (configuration, is_final) in configurations(chart) {
            let states = configuration.states.iter().map(|&it| &chart.states[it]);
            let sources = states.filter_map(|state| state.source.as_ref());
            let lines: Vec<_> = sources
                .filter(|it| it.node.is_some())
                .map(|it| it.line)
                .collect();
            let count =
                |marked: &BTreeSet<u32>| lines.iter().filter(|it| marked.contains(it)).count();
            most_alone = most_alone.max(count(&alone));
            most_together = most_together.max(count(&together));
            reached.extend(&lines);
            stuck.extend(lines.iter().filter(|_| is_final));
        }
        let states = chart.states.iter().filter_map(|it| it.source.as_ref());
        let charted: BTreeSet<_> = states.map(|it| it.line).collect();
        let never = marked("never");
        let expectations = [
            (
                marked("reached").is_subset(&reached),
                "a line is not reached",
            ),
            (alone.is_subset(&reached), "a section is not reached"),
            (
                never.is_subset(&charted),
                "a line marked `never` has no state",
            ),
            (
                never.is_disjoint(&reached),
                "a line marked `never` is reached",
            ),
            (most_alone <= 1, "two threads are in a section"),
            (
                together.is_empty() || most_together > 1,
                "no two threads meet",
            ),
            (stuck == marked("stuck"), "threads get stuck on other lines"),
        ];
        for (holds, complaint) in expectations {
            assert!(
                holds,
                "{complaint}\nreached {reached:?}, stuck {stuck:?}\n{}",
                listing(chart)
            );
        }
    }
}

/// Each with whether no transition leaves it.
fn configurations(chart: &Statechart) -> Vec<(Configuration, bool)> {
    let mut first = Configuration {
        states: BTreeSet::new(),
        values: chart.variables.iter().map(|it| it.initial).collect(),
    };
    first.enter(chart, Statechart::ROOT);
    let mut known = HashSet::from([first.clone()]);
    let mut pending = vec![first];
    let mut visited = Vec::new();
    while let Some(current) = pending.pop() {
        let leaving = current
            .states
            .iter()
            .flat_map(|&it| chart.transitions_from(it));
        let enabled = leaving.filter(|it| {
            let effect = it.effect.as_ref().map(|effect| effect.kind);
            effect != Some(EffectKind::Exception) && current.holds(&it.guard)
        });
        let successors: Vec<_> = enabled.map(|it| current.after(chart, it)).collect();
        visited.push((current, successors.is_empty()));
        let new = successors
            .into_iter()
            .filter(|it| it.is_small(chart) && known.insert(it.clone()));
        pending.extend(new);
    }
    visited
}

impl Configuration {
    fn enter(&mut self, chart: &Statechart, id: StateId) {
        let children = &chart.states[id].children;
        match chart.states[id].kind {
            StateKind::Xor => self.enter(chart, children[0]),
            StateKind::And => children.iter().for_each(|&it| self.enter(chart, it)),
            _ => self.states.extend([id]),
        }
    }

    fn after(&self, chart: &Statechart, transition: &Transition) -> Self {
        let mut next = self.clone();
        next.states.remove(&transition.source);
        next.run(&transition.actions);
        next.enter(chart, transition.target());
        next
    }

    fn is_small(&self, chart: &Statechart) -> bool {
        chart
            .variables
            .iter()
            .zip(&self.values)
            .all(|(it, &value)| {
                let is_in_range = (0..=it.most.unwrap_or(value)).contains(&value);
                assert!(is_in_range, "{} is {value}", it.name);
                it.most.is_some() || value <= LARGEST
            })
    }

    fn run(&mut self, actions: &[Action]) {
        for action in actions {
            match action {
                Action::Assign(variable, value) => {
                    self.values[variable.index()] = self.value(value)
                }
                Action::If { guard, then, .. } if self.holds(guard) => self.run(then),
                Action::If { otherwise, .. } => self.run(otherwise),
                Action::Send(..) | Action::Clear { .. } => panic!("not a plain chart"),
            }
        }
    }

    fn value(&self, expression: &Expression) -> i64 {
        match expression {
            Expression::Constant(value) => *value,
            Expression::Variable(variable) => self.values[variable.index()],
            Expression::Add(both) => self.value(&both[0]) + self.value(&both[1]),
            Expression::Subtract(both) => self.value(&both[0]) - self.value(&both[1]),
            _ => panic!("not a plain chart"),
        }
    }

    fn holds(&self, guard: &Guard) -> bool {
        match guard {
            Guard::Constant(value) => *value,
            Guard::In(state) => self.states.contains(state),
            Guard::Current(_) | Guard::NotYet(_) => panic!("not a plain chart"),
            Guard::Not(inner) => !self.holds(inner),
            Guard::All(parts) => parts.iter().all(|it| self.holds(it)),
            Guard::Any(parts) => parts.iter().any(|it| self.holds(it)),
            Guard::Compare(left, comparison, right) => {
                let order = self.value(left).cmp(&self.value(right));
                match comparison {
                    Comparison::Equal => order.is_eq(),
                    Comparison::NotEqual => order.is_ne(),
                    Comparison::Less => order.is_lt(),
                    Comparison::LessOrEqual => order.is_le(),
                    Comparison::Greater => order.is_gt(),
                    Comparison::GreaterOrEqual => order.is_ge(),
                }
            }
        }
    }
}
