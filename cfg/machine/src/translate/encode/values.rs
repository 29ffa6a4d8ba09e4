//! Tests of data become guards, and assignments actions. A test of an unknown value can go either way.

use super::ranges::Range;
use super::variables::Key;
use super::{Encoder, RegionId, Resource};
use crate::translate::data::{Aspect, Assignment, Slot, Sum, Term};
use crate::translate::step::Act;
use crate::translate::wording;
use crate::{Action, Comparison, Expression, Guard, VariableId};

impl Encoder<'_> {
    pub(super) fn data(&self, me: RegionId, act: &Act) -> (Guard, Vec<Action>) {
        let guard = act
            .test
            .as_ref()
            .map_or(Guard::TRUE, |it| self.may_hold(me, it));
        let assigned = act
            .assignments
            .iter()
            .filter_map(|Assignment { slot, value }| {
                let (variable, range) = self.slot(me, slot)?;
                Some(self.assign(me, variable, range, value))
            });
        let cleared = act
            .cleared
            .iter()
            .filter_map(|it| Some(self.slot(me, it)?.0.set(0)));
        (guard, assigned.chain(cleared).collect())
    }

    /// `None` for a slot that is always 0.
    fn slot(&self, me: RegionId, slot: &Slot) -> Option<(VariableId, Range)> {
        if let Slot::Backlog(object) = *slot {
            let channel = Resource { object, copy: 0 };
            let range = Range {
                most: i64::MAX / 2,
                ..Range::default()
            };
            return (self.size(channel) != Some(0))
                .then(|| (self.variable(Key::Messages(channel)), range));
        }
        let (index, range) = self.ranges.of(slot)?;
        Some((
            self.variable(Key::Value(slot.is_private().then_some(me), index)),
            range,
        ))
    }

    fn may_hold(&self, me: RegionId, term: &Term) -> Guard {
        match term {
            Term::Unknown => Guard::TRUE,
            Term::Sum(sum) => Guard::any([
                self.is_unknown(me, sum),
                self.compare(me, sum, Comparison::NotEqual),
            ]),
            Term::If(sum, comparison, arms) => {
                let ways = [*comparison, !*comparison].into_iter().zip(arms.iter());
                Guard::any(ways.map(|(comparison, arm)| {
                    let taken =
                        Guard::any([self.compare(me, sum, comparison), self.is_unknown(me, sum)]);
                    Guard::all([taken, self.may_hold(me, arm)])
                }))
            }
        }
    }

    fn assign(&self, me: RegionId, variable: VariableId, range: Range, term: &Term) -> Action {
        let forget = || variable.set(range.unknown());
        let (sum, known) = match term {
            Term::Unknown => return forget(),
            Term::If(sum, comparison, arms) => {
                let [then, otherwise] =
                    [&arms[0], &arms[1]].map(|it| self.assign(me, variable, range, it));
                (
                    sum,
                    either(self.compare(me, sum, *comparison), then, otherwise),
                )
            }
            Term::Sum(sum) => {
                let shifted = |by: i64| Sum {
                    constant: sum.constant - by,
                    parts: sum.parts.clone(),
                };
                let fits = Guard::all([
                    self.compare(me, &shifted(range.least), Comparison::GreaterOrEqual),
                    self.compare(me, &shifted(range.most), Comparison::LessOrEqual),
                ]);
                let value = match self.sides(me, &shifted(range.least)) {
                    [added, Expression::Constant(0)] => added,
                    both => Expression::Subtract(Box::new(both)),
                };
                (sum, either(fits, Action::Assign(variable, value), forget()))
            }
        };
        either(self.is_unknown(me, sum), forget(), known)
    }

    fn is_unknown(&self, me: RegionId, sum: &Sum) -> Guard {
        let slots = sum.parts.iter().filter_map(|it| self.slot(me, &it.0));
        Guard::any(
            slots
                .filter(|it| it.1.is_open)
                .map(|(variable, range)| variable.is(range.unknown())),
        )
    }

    /// How the sum compares with 0, if all its parts are known.
    fn compare(&self, me: RegionId, sum: &Sum, comparison: Comparison) -> Guard {
        let (mut least, mut most) = (sum.constant, sum.constant);
        for (slot, factor) in &sum.parts {
            let range = self.slot(me, slot).map(|it| it.1).unwrap_or_default();
            let ends = [range.least, range.most].map(|it| it.saturating_mul(*factor));
            least = least.saturating_add(ends[0].min(ends[1]));
            most = most.saturating_add(ends[0].max(ends[1]));
        }
        let samples = [least, most, 0.clamp(least, most)].map(|it| comparison.holds(it, 0));
        if samples.iter().all(|&it| it == samples[0]) {
            return Guard::Constant(samples[0]);
        }
        match self.sides(me, sum) {
            [constant @ Expression::Constant(_), right] => {
                Guard::Compare(right, mirrored(comparison), constant)
            }
            [left, right] => Guard::Compare(left, comparison, right),
        }
    }

    /// What the sum adds and what it subtracts, in terms of variables.
    fn sides(&self, me: RegionId, sum: &Sum) -> [Expression; 2] {
        let mut sides = [Vec::new(), Vec::new()];
        let mut constant = sum.constant;
        for (slot, factor) in &sum.parts {
            if let Some((variable, range)) = self.slot(me, slot) {
                constant += range.least * factor;
                let copies = (0..factor.abs()).map(|_| Expression::Variable(variable));
                sides[usize::from(*factor < 0)].extend(copies);
            }
        }
        sides[usize::from(constant < 0)]
            .extend((constant != 0).then(|| Expression::Constant(constant.abs())));
        sides.map(|side| {
            let total = side
                .into_iter()
                .reduce(|a, b| Expression::Add(Box::new([a, b])));
            total.unwrap_or(Expression::Constant(0))
        })
    }

    /// The name of a slot's variable, and what it holds.
    pub(super) fn explain_slot(&self, index: usize) -> (String, String) {
        let (pcfg, (slot, range)) = (self.pcfg, self.ranges.get(index));
        let line = |at| pcfg.show(pcfg.location(at)).line;
        let (name, facet) = match slot {
            Slot::Local(frame, local, facet) => {
                let name = pcfg.body(*frame).locals[*local].name;
                (
                    name.map_or("value", |it| it.as_str()).to_owned(),
                    Some(facet),
                )
            }
            Slot::Result(frame, facet) => {
                let name = wording::function_name(&pcfg.workspace, pcfg.frames[*frame].function);
                (format!("result of {name}"), Some(facet))
            }
            Slot::Rounds(frame, at) => (format!("rounds at line {}", line((*frame, *at))), None),
            Slot::Span(frame, at) => (format!("range at line {}", line((*frame, *at))), None),
            Slot::Datum(place, facet) => {
                let datum = &pcfg.sharing.data[*place];
                let field = datum
                    .field
                    .map(|it| pcfg.declarations.fields[it].name.to_string());
                (
                    field.unwrap_or_else(|| {
                        format!("data of line {}", pcfg.show(datum.object.created).line)
                    }),
                    Some(facet),
                )
            }
            Slot::Content(lock, path, facet) => {
                let fields = path.iter().map(|it| format!(".{it}"));
                (
                    format!("{}{}", pcfg.objects[*lock].name, String::from_iter(fields)),
                    Some(facet),
                )
            }
            Slot::Message(channel, facet, ahead) => (
                format!("{} message {}", pcfg.objects[*channel].name, ahead + 1),
                Some(facet),
            ),
            Slot::Backlog(channel) => (pcfg.objects[*channel].name.clone(), None),
        };
        let (suffix, mut meaning) = match facet.map(|it| it.aspect) {
            None => (String::new(), "a count".to_owned()),
            Some(Aspect::Number) => (" value".to_owned(), "its value".to_owned()),
            Some(Aspect::Length) => (" length".to_owned(), "how many items it has".to_owned()),
            Some(Aspect::Presence) => (
                " present".to_owned(),
                "0 for null, None or Err, else 1".to_owned(),
            ),
            Some(Aspect::Named(it) | Aspect::Text(it)) => (
                format!(" is {}", wording::brief(&it)),
                "1 if so, else 0".to_owned(),
            ),
        };
        if range.least != 0 {
            meaning += &format!(", plus {}", -range.least);
        }
        if range.is_open {
            meaning += &format!("; {} is unknown", range.unknown());
        }
        (wording::brief(&name) + &suffix, meaning)
    }

    pub(super) fn range_of_slot(&self, index: usize) -> (i64, Option<i64>) {
        let (slot, range) = self.ranges.get(index);
        let initial = self
            .scope
            .data
            .shared(slot)
            .map(|it| it.initial.map_or(range.unknown(), |it| it - range.least));
        (
            initial.unwrap_or(0),
            Some(range.unknown() - i64::from(!range.is_open)),
        )
    }
}

fn either(guard: Guard, then: Action, otherwise: Action) -> Action {
    match guard {
        Guard::Constant(true) => then,
        Guard::Constant(false) => otherwise,
        guard => Action::If {
            guard,
            then: vec![then],
            otherwise: vec![otherwise],
        },
    }
}

fn mirrored(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Less => Comparison::Greater,
        Comparison::LessOrEqual => Comparison::GreaterOrEqual,
        Comparison::Greater => Comparison::Less,
        Comparison::GreaterOrEqual => Comparison::LessOrEqual,
        Comparison::Equal | Comparison::NotEqual => comparison,
    }
}
