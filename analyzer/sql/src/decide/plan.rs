//! What a claim watches at each step of a program, and so what has to be run.

use super::claim::{Claim, Literal, Meaning, Status};
use super::slice::Slice;
use crate::parts::Part;
use crate::program::{Action, BlockId, Expr, GapId, Node, NodeId, Program, TableId, VarId};
use threadchart_explore::ctl::Truth;
use threadchart_ir::IndexVec;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    /// Nothing is left out.
    Whole,
    /// What the claim depends on.
    Slice,
    /// The same, but tables do not remember what is written.
    LooseSlice,
}

pub(crate) enum Sensor<'a> {
    Condition(&'a Expr),
    Unassigned(VarId),
}

/// Each word has a bit for each literal.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Watch {
    /// The truth of those that the step decides, and the least favourable for the others.
    fixed: u64,
    /// To be evaluated before the step, and at its rows.
    states: u64,
    pub rows: u64,
    /// True as the step fails.
    pub errors: u64,
    pub doubted: u64,
    pub doubt: Option<GapId>,
}

pub(crate) struct Plan<'a> {
    pub(super) claim: &'a Claim<'a>,
    pub(super) watches: IndexVec<NodeId, Watch>,
    pub(super) slice: Slice,
    variables: usize,
    /// What is not modelled is taken to return, and to leave the count of transactions alone.
    keeps_transactions: bool,
}

impl<'a> Plan<'a> {
    pub(super) fn new(
        program: &Program,
        claim: &'a Claim<'a>,
        extent: Extent,
        keeps_transactions: bool,
    ) -> Self {
        let watches = program
            .nodes
            .iter_enumerated()
            .map(|(id, node)| watch(claim, id, node))
            .collect();
        let mut plan = Self {
            claim,
            watches,
            slice: Slice::default(),
            variables: program.variables.len(),
            keeps_transactions,
        };
        plan.slice = Slice::new(program, &plan, extent);
        plan
    }

    fn chosen(&self, bits: u64) -> impl Iterator<Item = (usize, &'a Meaning)> + use<'a> {
        let all = self.claim.literals.iter().enumerate();
        all.filter(move |it| bits >> it.0 & 1 == 1)
            .map(|(index, it)| (index, &it.atom.meaning))
    }

    pub fn at_state(
        &self,
        node: NodeId,
    ) -> (u64, impl Iterator<Item = (usize, Sensor<'a>)> + use<'a>) {
        let sensors = self
            .chosen(self.watches[node].states)
            .filter_map(|(index, meaning)| match meaning {
                Meaning::State(condition, _) | Meaning::Final(condition, _) => {
                    Some((index, Sensor::Condition(condition)))
                }
                Meaning::Unassigned(variable) => Some((index, Sensor::Unassigned(*variable))),
                _ => None,
            });
        (self.watches[node].fixed, sensors)
    }

    /// The literals as far as they are known, and the conditions that give the others.
    pub fn at_row(
        &self,
        node: NodeId,
        block: BlockId,
        mut bits: u64,
        is_selected: bool,
    ) -> Option<(u64, Vec<(usize, &'a Expr)>)> {
        let (watched, mut conditions) = (self.watches[node].rows, Vec::new());
        let is_seen = watched != 0
            && self.slice.has_rows[block.index()]
            && (is_selected || self.sees_rejected());
        for (index, meaning) in self.chosen(watched).filter(|_| is_seen) {
            match meaning {
                Meaning::Rows(blocks) => {
                    conditions.extend(blocks.get(&block).map(|it| (index, it)))
                }
                Meaning::Selected if !self.slice.has_filter[block.index()] => {}
                Meaning::Selected if !is_selected => bits &= !(1 << index),
                // An UPDATE has a row only once it has written it.
                Meaning::Row if !self.slice.is_final[block.index()] || !is_selected => {}
                _ => bits |= 1 << index,
            }
        }
        is_seen.then_some((bits, conditions))
    }

    /// The literals that become true as a step fails.
    pub fn at_error(&self, node: NodeId) -> u64 {
        self.watches[node].errors
    }

    /// All that is evaluated for the claim at a step.
    pub(super) fn conditions(&self, node: NodeId, action: &Action) -> (Vec<&'a Expr>, Vec<VarId>) {
        let (mut conditions, mut variables) = (Vec::new(), Vec::new());
        for (_, meaning) in self.chosen(self.watches[node].states | self.watches[node].rows) {
            match meaning {
                Meaning::State(condition, _) | Meaning::Final(condition, _) => {
                    conditions.push(condition)
                }
                Meaning::Rows(own) => {
                    conditions.extend(blocks(action).iter().filter_map(|it| own.get(it)))
                }
                Meaning::Unassigned(variable) => variables.push(*variable),
                _ => {}
            }
        }
        (conditions, variables)
    }

    pub fn sees_rejected(&self) -> bool {
        self.claim
            .literals
            .iter()
            .any(|it| matches!(it.atom.meaning, Meaning::Selected))
    }

    pub fn keeps_transactions(&self) -> bool {
        self.keeps_transactions
    }

    pub fn needs_variable(&self, node: NodeId, variable: VarId) -> bool {
        self.slice.before[node][variable.index()]
    }

    pub fn needs_table(&self, node: NodeId, table: TableId) -> bool {
        self.slice.before[node][self.variables + table.index()]
    }

    pub fn reads_after(&self, node: NodeId, variable: VarId) -> bool {
        self.slice.after[node][variable.index()]
    }

    pub fn needs_pair(&self, node: NodeId, index: usize) -> bool {
        self.slice.pairs[node][index]
    }

    /// Where control goes on, if the step need not be run.
    pub fn bypass(&self, node: NodeId) -> Option<NodeId> {
        self.slice.bypasses[node]
    }

    /// The last of the steps from this one on that the claim cannot tell apart.
    pub fn landing(&self, mut node: NodeId) -> NodeId {
        while let Some(next) = self
            .bypass(node)
            .filter(|&it| it > node && self.watches[it] == self.watches[node])
        {
            node = next;
        }
        node
    }

    pub fn is_in_loop(&self, node: NodeId) -> bool {
        self.slice.loops[node.index()]
    }
}

pub(crate) fn blocks(action: &Action) -> Vec<BlockId> {
    let selects = action.parts().filter_map(|it| match it {
        Part::Select(select) if select.from.is_some() => Some(select.block),
        _ => None,
    });
    let own = match action {
        Action::Write(write) => write.both().map(|it| it.block).collect(),
        Action::Query { result, .. } => Vec::from_iter(*result),
        _ => Vec::new(),
    };
    selects.chain(own).collect()
}

fn watch(claim: &Claim, id: NodeId, node: &Node) -> Watch {
    let speaks_of_rows = |it: &Literal| {
        matches!(
            it.atom.meaning,
            Meaning::Rows(_) | Meaning::Row | Meaning::Selected
        )
    };
    let blocks = if claim.literals.iter().any(speaks_of_rows) {
        blocks(&node.action)
    } else {
        Vec::new()
    };
    let mut watch = Watch::default();
    let (mut before, mut at_rows) = (Vec::new(), Vec::new());
    for (index, literal) in claim.literals.iter().enumerate() {
        let has_rows = match &literal.atom.meaning {
            Meaning::Rows(own) => blocks.iter().any(|it| own.contains_key(it)),
            Meaning::Error(_) => id != 0 && !matches!(node.action, Action::Pass),
            _ => speaks_of_rows(literal) && !blocks.is_empty(),
        };
        let status = match (&literal.atom.meaning, &node.action) {
            _ if id == 0 || literal.is_initial && id != 1 => Some(Status::Is(!literal.favour)),
            (Meaning::Steps(statuses, _) | Meaning::Error(statuses), _) => Some(statuses[id]),
            (Meaning::Final(_, exit), _) if id != *exit => Some(Status::Is(false)),
            (Meaning::State(_, declared), _) if id <= *declared => Some(Status::Undefined),
            (Meaning::State(..) | Meaning::Final(..) | Meaning::Unassigned(_), _) => None,
            (_, Action::Unmodelled { gap, .. }) => Some(Status::Doubtful(*gap)),
            (Meaning::Row, _) => Some(Status::Is(false)),
            _ => Some(Status::Undefined),
        };
        let truth = match status {
            Some(Status::Is(truth)) => truth.into(),
            Some(Status::Undefined) => literal.default.into(),
            Some(Status::Doubtful(gap)) => {
                (watch.doubted, watch.doubt) = (watch.doubted | 1 << index, Some(gap));
                Truth::Unknown
            }
            None => Truth::Unknown,
        };
        watch.fixed |= u64::from(if truth == Truth::Unknown {
            !literal.favour
        } else {
            truth == Truth::True
        }) << index;
        watch.errors |=
            u64::from(has_rows && matches!(literal.atom.meaning, Meaning::Error(_))) << index;
        before.push(truth);
        at_rows.push(if has_rows { Truth::Unknown } else { truth });
    }
    let (before, at_rows, of_rows) = (
        claim.open_literals(&before),
        claim.open_literals(&at_rows),
        claim.bits(speaks_of_rows),
    );
    watch.doubted &= before;
    watch.doubt = watch.doubt.filter(|_| watch.doubted != 0);
    watch.rows = at_rows & of_rows & !watch.doubted;
    watch.errors &= !watch.doubted;
    watch.states = (before | at_rows) & !of_rows & !watch.doubted;
    watch
}
