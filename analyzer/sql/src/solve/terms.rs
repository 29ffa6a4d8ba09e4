//! Shared terms over inputs.

use super::Holder;
use super::facts::Masks;
use crate::program::{GapId, NodeId, TableId, VarId};
use crate::values::{Op, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::Arc;
use threadchart_ir::{IndexVec, ids};

ids!(pub(crate) TermId, pub(crate) InputId);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Term {
    Constant(Value),
    /// NULL, in a variable that nothing has assigned.
    Unset,
    Input(InputId),
    Apply(Op, Box<[TermId]>),
}

/// An input has the same name on each path, so that equal states are found equal.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    Parameter(VarId),
    Cell(TableId, usize, usize),
    Clock,
    Fresh {
        node: NodeId,
        turn: u32,
        ordinal: u32,
        holder: Holder,
        may_be_null: bool,
        gap: Option<GapId>,
    },
    /// Any result, but the same one for the same operands.
    Function(Op, Box<[TermId]>),
}

pub(super) struct Input {
    pub origin: Origin,
    pub values: Arc<[Value]>,
}

pub(super) struct Entry {
    pub term: Term,
    /// In order.
    pub inputs: SmallVec<[InputId; 4]>,
    /// As a tree.
    pub size: u32,
    pub irregular: Option<Op>,
}

#[derive(Default)]
pub(crate) struct Terms {
    pub(super) entries: IndexVec<TermId, Entry>,
    pub(super) inputs: IndexVec<InputId, Input>,
    ids: FxHashMap<Term, TermId>,
    origins: FxHashMap<Origin, TermId>,
    /// For a condition on one input, the values that it allows.
    pub(super) allowed: FxHashMap<TermId, u128>,
    pub(super) projections: FxHashMap<(Vec<TermId>, Masks, Vec<InputId>), Option<Masks>>,
    /// How many values have been tried.
    pub work: usize,
    pub most_work: usize,
    pub(super) answers: FxHashMap<(Vec<TermId>, Vec<u128>), bool>,
}

impl Terms {
    pub const NULL: TermId = TermId::from_raw_unchecked(0);
    pub const FALSE: TermId = TermId::from_raw_unchecked(1);
    pub const TRUE: TermId = TermId::from_raw_unchecked(2);
    pub const UNSET: TermId = TermId::from_raw_unchecked(3);

    pub fn new() -> Self {
        let mut terms = Self {
            most_work: usize::MAX,
            ..Self::default()
        };
        for value in [Value::Null, Value::FALSE, Value::TRUE] {
            terms.constant(value);
        }
        terms.intern(Term::Unset);
        terms
    }

    fn intern(&mut self, term: Term) -> TermId {
        if let Some(&known) = self.ids.get(&term) {
            return known;
        }
        let (mut inputs, mut size) = (SmallVec::new(), 1_u32);
        match &term {
            Term::Input(it) => inputs.push(*it),
            Term::Apply(_, operands) => operands.iter().for_each(|&it| {
                inputs.extend_from_slice(&self.entries[it].inputs);
                size = size.saturating_add(self.entries[it].size);
            }),
            _ => {}
        }
        inputs.sort();
        inputs.dedup();
        let irregular = match &term {
            Term::Apply(op, _) if op.is_irregular() => Some(*op),
            Term::Apply(_, operands) => operands.iter().find_map(|&it| self.irregular(it)),
            _ => None,
        };
        let id = self.entries.push(Entry {
            term: term.clone(),
            inputs,
            size,
            irregular,
        });
        self.ids.insert(term, id);
        id
    }

    pub fn constant(&mut self, value: Value) -> TermId {
        self.intern(Term::Constant(value))
    }

    pub fn integer(&mut self, value: usize) -> TermId {
        self.constant(Value::Integer(value as i64))
    }

    pub fn input(&mut self, origin: Origin, values: impl FnOnce() -> Arc<[Value]>) -> TermId {
        if let Some(&known) = self.origins.get(&origin) {
            return known;
        }
        let input = self.inputs.push(Input {
            origin: origin.clone(),
            values: values(),
        });
        let id = self.intern(Term::Input(input));
        self.origins.insert(origin, id);
        id
    }

    pub fn known(&self, origin: &Origin) -> Option<TermId> {
        self.origins.get(origin).copied()
    }

    pub fn value(&self, id: TermId) -> Option<&Value> {
        match &self.entries[id].term {
            Term::Constant(value) => Some(value),
            Term::Unset => Some(&Value::Null),
            _ => None,
        }
    }

    pub fn inputs_of(&self, id: TermId) -> &[InputId] {
        &self.entries[id].inputs
    }

    pub fn size(&self, id: TermId) -> u32 {
        self.entries[id].size
    }

    /// An operator in it for which the values that are tried may be too few.
    pub fn irregular(&self, id: TermId) -> Option<Op> {
        self.entries[id].irregular
    }

    /// Something that is not modelled, on which it depends.
    pub fn gap_in(&self, id: TermId) -> Option<GapId> {
        self.inputs_of(id)
            .iter()
            .find_map(|&it| match &self.inputs[it].origin {
                Origin::Fresh { gap, .. } => *gap,
                Origin::Function(_, operands) => operands.iter().find_map(|&it| self.gap_in(it)),
                _ => None,
            })
    }

    pub fn range(&self, input: InputId) -> (&Origin, &[Value]) {
        (&self.inputs[input].origin, &self.inputs[input].values)
    }

    pub fn apply(&mut self, op: Op, operands: &[TermId]) -> TermId {
        let values: SmallVec<[Value; 4]> = operands
            .iter()
            .map(|&it| self.value(it).cloned().unwrap_or(Value::Anything))
            .collect();
        let folded = op.apply(&values);
        if !folded.is_vague() || operands.iter().all(|&it| self.value(it).is_some()) {
            return self.constant(folded);
        }
        match (op, operands) {
            (Op::Same, [left, right]) if left == right => Self::TRUE,
            (Op::Equal, [left, right]) if left == right => {
                let is_null = self.apply(Op::IsNull, &[*left]);
                self.apply(Op::Case, &[is_null, Self::NULL, Self::TRUE])
            }
            (Op::Case, [Self::TRUE, only, ..] | [only]) => *only,
            (Op::Case, [Self::FALSE | Self::NULL, _, rest @ ..])
            | (Op::Coalesce, [Self::NULL, rest @ ..]) => self.apply(op, rest),
            (Op::And | Op::Or | Op::Coalesce, [only]) => *only,
            (Op::IsNull, [only]) if self.is_never_null(*only) => Self::FALSE,
            (Op::Cast(_), [only]) if self.is_kept_by(op, *only) => *only,
            _ => self.intern(Term::Apply(op, operands.into())),
        }
    }

    /// How many places follow the point at most, if it is a sum of decimals.
    pub fn scale(&self, id: TermId) -> Option<u32> {
        let of_value = |value: &Value| match value {
            Value::Decimal(it) => Some(it.normalize().scale()),
            other => (*other == Value::Null).then_some(0),
        };
        match &self.entries[id].term {
            Term::Constant(value) => of_value(value),
            Term::Input(it) => self.inputs[*it]
                .values
                .iter()
                .try_fold(0, |most, it| Some(of_value(it)?.max(most))),
            Term::Apply(Op::Cast(Type::Decimal(_, scale)), _) => Some(*scale),
            Term::Apply(Op::Add | Op::Subtract, parts) => {
                Some(self.scale(parts[0])?.max(self.scale(parts[1])?))
            }
            _ => None,
        }
    }

    fn is_never_null(&self, id: TermId) -> bool {
        matches!(self.entries[id].term, Term::Input(it) if !self.inputs[it].values.iter().any(|it| matches!(it, Value::Null | Value::Anything)))
    }

    /// The conversion changes none of its values.
    fn is_kept_by(&self, cast: Op, id: TermId) -> bool {
        match &self.entries[id].term {
            Term::Input(it) => self.inputs[*it]
                .values
                .iter()
                .all(|it| cast.apply(std::slice::from_ref(it)) == *it),
            Term::Apply(own, _) => *own == cast,
            _ => false,
        }
    }

    pub fn evaluate(&self, id: TermId, input: &impl Fn(InputId) -> Value) -> Value {
        match &self.entries[id].term {
            Term::Constant(value) => value.clone(),
            Term::Unset => Value::Null,
            Term::Input(it) => input(*it),
            Term::Apply(op @ (Op::And | Op::Or), operands) => {
                let decisive = Value::from(*op == Op::Or);
                operands
                    .iter()
                    .fold((*op == Op::And).into(), |all, &it| match all == decisive {
                        true => all,
                        false => op.apply(&[all, self.evaluate(it, input)]),
                    })
            }
            Term::Apply(op, operands) => match **operands {
                [only] => op.apply(&[self.evaluate(only, input)]),
                [left, right] => {
                    op.apply(&[self.evaluate(left, input), self.evaluate(right, input)])
                }
                _ => op.apply(
                    &operands
                        .iter()
                        .map(|&it| self.evaluate(it, input))
                        .collect::<SmallVec<[_; 8]>>(),
                ),
            },
        }
    }
}
