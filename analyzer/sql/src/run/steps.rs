//! One step: its action, where control goes after it, and what the next state keeps.

use super::{Binding, Content, Machine, Mode, Model, Ran, Reliance, Row, State, Stop};
use crate::decide::Sensor;
use crate::program::{
    Action, BlockId, DOOMED, ERROR, ERROR_NUMBER, Expr, FAILED, FETCH_STATUS, GapId, IDENTITY,
    NodeId, Query, ROW_COUNT, Role, SYSTEM, TRAN_COUNT, TableId, VarId, XACT_ABORT,
};
use crate::solve::{Facts, Holder, Origin, TermId, Terms};
use crate::values::{Op, Value};

const LEAST_ERROR_SEVERITY: usize = 11;
const RAISED: usize = 50_000;

impl Model<'_> {
    pub fn start(&self, terms: &mut Terms) -> State {
        let variables = self
            .program
            .variables
            .iter_enumerated()
            .map(|(id, variable)| match (variable.role, self.mode) {
                (Role::Parameter { .. }, Mode::Replay(setup)) => terms.constant(
                    setup
                        .arguments
                        .iter()
                        .find(|it| it.0 == id)
                        .map_or(Value::Null, |it| it.1.clone()),
                ),
                (Role::Parameter { .. }, _) if self.plan.needs_variable(NodeId::default(), id) => {
                    terms.input(Origin::Parameter(id), || {
                        self.domains.values(Holder::Variable(id), true)
                    })
                }
                _ if id < SYSTEM.len() && id != IDENTITY && id != ERROR_NUMBER => Terms::FALSE,
                _ => Terms::UNSET,
            });
        State {
            node: NodeId::new(0),
            variables: variables.collect(),
            tables: vec![Content::Unread; self.program.tables.len()],
            undo: Vec::new(),
            transaction: None,
            facts: Facts::default(),
            turns: Vec::new(),
            has_forked: false,
        }
    }
}

impl Machine<'_> {
    /// Returns the truth of the literals in the next state.
    pub(super) fn step(&mut self) -> Ran<u64> {
        let (plan, from) = (self.model.plan, self.state.node);
        let next = match plan.bypass(from).map_or_else(|| self.act(), Ok) {
            Err(Stop::Error(number)) => self.fail(number, false)?,
            other => other?,
        };
        if next <= from {
            self.turn(from)?;
        }
        let next = plan.landing(next);
        self.state.node = next;
        self.state.turns.retain(|it| it.0 >= next);
        let (mut bits, sensors) = plan.at_state(next);
        for (index, sensor) in sensors {
            let holds = match sensor {
                Sensor::Condition(condition) => self.proposition(condition)?,
                Sensor::Unassigned(variable) => self.get(variable) == Terms::UNSET,
            };
            bits = bits & !(1 << index) | u64::from(holds) << index;
        }
        self.forget();
        Ok(bits)
    }

    fn turn(&mut self, jump: NodeId) -> Ran<()> {
        if !std::mem::take(&mut self.state.has_forked) {
            return Ok(());
        }
        let turns = &mut self.state.turns;
        let index = turns.iter().position(|it| it.0 == jump).unwrap_or_else(|| {
            turns.push((jump, 0));
            turns.len() - 1
        });
        turns[index].1 += 1;
        if turns[index].1 > self.model.turns {
            Err(Stop::Beyond)
        } else {
            Ok(())
        }
    }

    /// Drops what no later step reads, so that states which differ only in that become one.
    fn forget(&mut self) {
        let (plan, state) = (self.model.plan, &mut self.state);
        let node = state.node;
        state.has_forked &= plan.is_in_loop(node);
        for (id, value) in state.variables.iter_mut().enumerate() {
            if !plan.needs_variable(node, id.into()) {
                *value = Terms::UNSET;
            }
        }
        for (id, content) in state.tables.iter_mut().enumerate() {
            if !plan.needs_table(node, id.into()) {
                *content = Content::Unread;
            }
        }
        state
            .undo
            .iter_mut()
            .for_each(|it| it.1.retain(|it| plan.needs_table(node, it.0)));
        let contents = state
            .tables
            .iter()
            .chain(state.undo.iter().flat_map(|it| &it.1).map(|it| &it.1));
        let rows = contents.flat_map(|it| {
            if let Content::Rows(rows) = it {
                &rows[..]
            } else {
                &[]
            }
        });
        state.facts.project(
            self.terms,
            rows.flat_map(|it| it.iter())
                .chain(&state.variables)
                .copied(),
        );
    }

    pub(super) fn get(&self, variable: VarId) -> TermId {
        self.state.variables[variable.index()]
    }

    pub(super) fn put(&mut self, variable: VarId, value: TermId) {
        self.state.variables[variable.index()] = value;
    }

    fn assign(&mut self, id: VarId, value: TermId) -> Ran<()> {
        let variable = &self.model.program.variables[id];
        let value = self.apply(Op::Cast(variable.kind), &[value])?;
        self.put(id, value);
        if variable.name.starts_with('@') && id >= SYSTEM.len() {
            self.remark(|it| format!("{} = {}", variable.name, it.shown(value)));
        }
        Ok(())
    }

    fn act(&mut self) -> Ran<NodeId> {
        let (id, mut count) = (self.state.node, None);
        let node = &self.model.program.nodes[id];
        let mut next = node.next;
        match &node.action {
            Action::Pass => return Ok(next),
            Action::Assign(pairs, counts) => {
                for (_, (variable, value)) in pairs
                    .iter()
                    .enumerate()
                    .filter(|it| self.model.plan.needs_pair(id, it.0))
                {
                    match value.form {
                        crate::program::Form::Constant(Value::Null) if !counts => {
                            self.put(*variable, Terms::NULL)
                        }
                        _ => self
                            .value(value)
                            .and_then(|it| self.assign(*variable, it))?,
                    }
                }
                if !counts {
                    return Ok(next);
                }
                (count, self.is_loose) = (Some(1), false);
            }
            Action::Branch {
                condition,
                otherwise,
                ..
            } => {
                let holds = self.test(condition)?;
                self.remark(|_| if holds { "true" } else { "not true" }.to_owned());
                next = if holds { next } else { *otherwise };
            }
            Action::Query {
                query,
                into,
                result,
            } => count = Some(self.retrieve(query, into, *result)?),
            Action::Write(write) => {
                let rows = self.write(write)?;
                self.remark(|_| rows_in_words(rows));
                count = Some(rows);
            }
            Action::Clear(table) => self.store(*table, Content::Rows(Default::default())),
            Action::Open(cursor, query) => {
                let mut rows = self.query(query, true)?;
                if self.is_loose && !rows.is_empty() && self.happens(Reliance::None)? {
                    rows.append(&mut self.query(query, true)?);
                }
                self.store(*cursor, Content::Rows(rows.into()));
            }
            Action::Fetch(cursor, into) => count = Some(self.fetch(*cursor, into)?),
            Action::Transaction(what, name) => self.transact(*what, name)?,
            Action::Raise(severity, _) => self.raise(severity)?,
            Action::Throw(number) => return self.value(number).and_then(|it| self.fail(it, true)),
            Action::Unmodelled {
                gap,
                variables,
                table,
                ..
            } => return self.anything(*gap, variables, *table),
            Action::Inert(_) => {}
        }
        let is_any = self.is_loose
            && count.is_some_and(|it| it > 0)
            && self.model.plan.reads_after(id, ROW_COUNT);
        let count = if is_any {
            self.at_least(Holder::Variable(ROW_COUNT), Terms::TRUE)?
        } else {
            self.terms.integer(count.unwrap_or(0))
        };
        self.put(ROW_COUNT, count);
        self.put(ERROR, Terms::FALSE);
        Ok(next)
    }

    fn retrieve(&mut self, query: &Query, into: &[VarId], result: Option<BlockId>) -> Ran<usize> {
        let rows = self.query(query, !into.is_empty() || self.is_replay())?;
        self.remark(|_| rows_in_words(rows.len()));
        for (&variable, &value) in into
            .iter()
            .zip(rows.last().into_iter().flat_map(|it| it.iter()))
        {
            self.assign(variable, value)?;
        }
        if let Some(block) = result {
            let source = self.model.program.blocks[block].scopes[0][0];
            for row in &rows {
                self.with(
                    &[Binding {
                        source,
                        row: row.clone(),
                        index: 0,
                    }],
                    |it| it.observe(block, true),
                )?;
            }
            let shown = |row: &Row| row.iter().map(|&it| self.shown(it)).collect();
            self.effects.result = self.is_replay().then(|| rows.iter().map(shown).collect());
        }
        self.is_loose &= !query.has_one_row();
        Ok(rows.len())
    }

    fn fetch(&mut self, cursor: TableId, into: &[VarId]) -> Ran<usize> {
        let rows = self.scan(cursor)?;
        let status = self
            .terms
            .constant(Value::Integer(-i64::from(rows.is_empty())));
        self.put(FETCH_STATUS, status);
        let Some((row, rest)) = rows.split_first() else {
            self.remark(|_| rows_in_words(0));
            return Ok(0);
        };
        let gap = self.effects.gap().filter(|_| self.is_loose);
        for (index, &variable) in into.iter().enumerate() {
            let value = row.get(index).copied().filter(|_| gap.is_none());
            let value = value.unwrap_or_else(|| self.fresh(Holder::Variable(variable), true, gap));
            self.assign(variable, value)?;
        }
        if !std::mem::take(&mut self.is_loose) {
            self.store(cursor, Content::Rows(rest.into()));
        }
        Ok(1)
    }

    fn raise(&mut self, severity: &Expr) -> Ran<()> {
        let pair = [
            self.value(severity)?,
            self.terms.integer(LEAST_ERROR_SEVERITY),
        ];
        if self.holds(Op::AtLeast, &pair)? {
            self.error(RAISED)
        } else {
            Ok(())
        }
    }

    /// With no CATCH, most errors end only their statement.
    fn fail(&mut self, number: TermId, ends_batch: bool) -> Ran<NodeId> {
        let program = self.model.program;
        let node = &program.nodes[self.state.node];
        self.effects.rows.clear();
        let raised = self.visit.bits | self.model.plan.at_error(self.state.node);
        self.effects
            .rows
            .extend((raised != self.visit.bits).then_some(raised));
        self.remark(|it| format!("error {}", it.shown(number)));
        self.put(ERROR, number);
        self.put(ROW_COUNT, Terms::FALSE);
        let aborts = self.get(XACT_ABORT) == Terms::TRUE
            && (node.handler.is_some() || !matches!(node.action, Action::Raise(..)));
        if let Some(handler) = node.handler {
            self.put(ERROR_NUMBER, number);
            if aborts && !self.state.undo.is_empty() {
                self.put(DOOMED, Terms::TRUE);
            }
            return Ok(handler);
        }
        if aborts {
            self.roll_back();
        }
        self.put(FAILED, Terms::TRUE);
        if aborts || ends_batch {
            return Ok(program.exit());
        }
        Ok(if let Action::Branch { end, .. } = node.action {
            end
        } else {
            node.next
        })
    }

    fn anything(&mut self, gap: GapId, variables: &[VarId], only: Option<TableId>) -> Ran<NodeId> {
        let (program, id) = (self.model.program, self.state.node);
        let counts = only.is_none() && !self.model.plan.keeps_transactions();
        for &variable in variables.iter().chain(&[IDENTITY]) {
            let value = self.fresh(Holder::Variable(variable), true, Some(gap));
            self.put(variable, value);
        }
        for &variable in [ROW_COUNT, ERROR]
            .iter()
            .chain(counts.then_some(&TRAN_COUNT))
        {
            let value = self.fresh(Holder::Variable(variable), false, Some(gap));
            self.put(variable, value);
        }
        for (table, _) in program
            .tables
            .iter_enumerated()
            .filter(|it| only.map_or(!it.1.is_variable, |only| only == it.0))
        {
            self.store(table, Content::Any(gap));
        }
        self.remark(|_| "not modelled; taken to return".to_owned());
        let may_fail = program.nodes[id].handler.is_some() || !self.model.plan.keeps_transactions();
        if may_fail && self.happens(Reliance::Gap(gap))? {
            return self.fail(self.get(ERROR), true);
        }
        Ok(program.nodes[id].next)
    }
}

impl super::Effects {
    pub fn gap(&self) -> Option<GapId> {
        if let Reliance::Gap(gap) = self.reliance {
            Some(gap)
        } else {
            None
        }
    }
}

fn rows_in_words(count: usize) -> String {
    threadchart_pcfg::counted(count, "row")
}
