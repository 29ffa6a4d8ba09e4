//! What keeps a transition from firing, and which transitions of other threads can change that.

use super::map::{Map, Target};
use super::position::Position;
use super::stage::{Move, Stage};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use threadchart_machine::{Action, Comparison, Expression, Guard, StateId, VariableId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Obstacle {
    /// The variable holds `now`, and should compare so with `wanted`.
    Value {
        variable: VariableId,
        now: i64,
        comparison: Comparison,
        wanted: i64,
    },
    /// Any change of it may help.
    Involves(VariableId),
    NotIn(StateId),
}

pub struct Remedies<'a> {
    map: &'a Map<'a>,
    writes: FxHashMap<VariableId, Vec<Write>>,
    known: FxHashMap<Obstacle, Rc<[Target]>>,
}

struct Write {
    by: Move,
    change: Change,
    /// It happens only while the variable holds this.
    only_at: Option<i64>,
}

#[derive(Clone, Copy)]
enum Change {
    To(i64),
    Up,
    Down,
    Other,
}

/// `guard` does not hold. Of a conjunction, only the first part that fails is looked at.
pub fn obstacles(stage: &Stage, position: &Position, guard: &Guard, found: &mut Vec<Obstacle>) {
    match guard {
        Guard::All(parts) => {
            let failing = parts.iter().find(|it| !position.holds(stage, it));
            failing
                .into_iter()
                .for_each(|it| obstacles(stage, position, it, found));
        }
        Guard::Any(parts) => parts
            .iter()
            .for_each(|it| obstacles(stage, position, it, found)),
        &Guard::Compare(
            Expression::Variable(variable),
            comparison,
            Expression::Constant(wanted),
        ) => {
            let now = position.values[variable];
            found.push(Obstacle::Value {
                variable,
                now,
                comparison,
                wanted,
            });
        }
        Guard::Compare(left, _, right) => {
            [left, right].into_iter().for_each(|it| involved(it, found))
        }
        Guard::In(state) => found.push(Obstacle::NotIn(*state)),
        Guard::Constant(_) | Guard::Not(_) | Guard::Current(_) | Guard::NotYet(_) => {}
    }
}

fn involved(expression: &Expression, found: &mut Vec<Obstacle>) {
    match expression {
        Expression::Variable(variable) => found.push(Obstacle::Involves(*variable)),
        Expression::Add(both) | Expression::Subtract(both) => {
            both.iter().for_each(|it| involved(it, found))
        }
        _ => {}
    }
}

impl<'a> Remedies<'a> {
    pub fn new(map: &'a Map<'a>) -> Self {
        let mut remedies = Self {
            map,
            writes: FxHashMap::default(),
            known: FxHashMap::default(),
        };
        for step in map.stage.moves() {
            let transition = map.stage.transition(step);
            remedies.note(step, &transition.actions, &mut vec![&transition.guard]);
        }
        remedies
    }

    fn note<'g>(&mut self, by: Move, actions: &'g [Action], conditions: &mut Vec<&'g Guard>) {
        for action in actions {
            match action {
                Action::Assign(variable, value) => {
                    let only_at = conditions.iter().find_map(|it| fixed_by(it, *variable));
                    let change = Change::of(*variable, value);
                    self.writes.entry(*variable).or_default().push(Write {
                        by,
                        change,
                        only_at,
                    });
                }
                Action::If {
                    guard,
                    then,
                    otherwise,
                } => {
                    conditions.push(guard);
                    self.note(by, then, conditions);
                    conditions.pop();
                    self.note(by, otherwise, conditions);
                }
                Action::Send(..) | Action::Clear { .. } => {}
            }
        }
    }

    /// One for each region that can help.
    pub fn of(&mut self, obstacle: Obstacle) -> Rc<[Target]> {
        if let Some(known) = self.known.get(&obstacle) {
            return Rc::clone(known);
        }
        let writes = |variable| self.writes.get(&variable).into_iter().flatten();
        let moves: Vec<_> = match obstacle {
            Obstacle::NotIn(state) => self.map.stage.moves_into(state).to_vec(),
            Obstacle::Involves(variable) => writes(variable).map(|it| it.by).collect(),
            Obstacle::Value {
                variable,
                now,
                comparison,
                wanted,
            } => {
                let useful = writes(variable).filter(|it| {
                    it.only_at.is_none_or(|it| it == now)
                        && it.change.helps(now, comparison, wanted)
                });
                useful.map(|it| it.by).collect()
            }
        };
        let stage = self.map.stage;
        let by_region = moves.chunk_by(|&a, &b| stage.mover(a) == stage.mover(b));
        let targets = by_region.map(|own| {
            self.map
                .target(stage.mover(own[0]), own.to_vec(), Vec::new())
        });
        let targets: Rc<[_]> = targets.collect();
        self.known.insert(obstacle, Rc::clone(&targets));
        targets
    }
}

fn fixed_by(guard: &Guard, variable: VariableId) -> Option<i64> {
    match guard {
        &Guard::Compare(
            Expression::Variable(own),
            Comparison::Equal,
            Expression::Constant(value),
        ) => (own == variable).then_some(value),
        Guard::All(parts) => parts.iter().find_map(|it| fixed_by(it, variable)),
        _ => None,
    }
}

impl Change {
    fn of(variable: VariableId, value: &Expression) -> Self {
        let starts_with_itself = |both: &[Expression; 2]| both[0] == Expression::Variable(variable);
        match value {
            Expression::Constant(value) => Self::To(*value),
            Expression::Add(both) if starts_with_itself(both) => Self::Up,
            Expression::Subtract(both) if starts_with_itself(both) => Self::Down,
            _ => Self::Other,
        }
    }

    fn helps(self, now: i64, comparison: Comparison, wanted: i64) -> bool {
        let is_closer = |next: i64| {
            comparison.holds(next, wanted) || (next - wanted).abs() < (now - wanted).abs()
        };
        match self {
            Self::To(value) => comparison.holds(value, wanted),
            Self::Up => is_closer(now + 1),
            Self::Down => is_closer(now - 1),
            Self::Other => true,
        }
    }
}
