//! Transactions, with their names and savepoints.

use super::{Machine, Ran};
use crate::program::{DOOMED, TRAN_COUNT};
use crate::solve::{TermId, Terms};
use crate::syntax::Transaction;
use crate::values::Op;

const NO_TRANSACTION: usize = 3902;
const NO_SUCH_NAME: usize = 6401;

impl Machine<'_> {
    pub(super) fn transact(&mut self, what: Transaction, name: &Option<String>) -> Ran<()> {
        let count = self.get(TRAN_COUNT);
        if what != Transaction::Begin && self.holds(Op::AtMost, &[count, Terms::FALSE])? {
            return self.error(NO_TRANSACTION + usize::from(what == Transaction::Rollback));
        }
        let savepoint = self
            .state
            .undo
            .iter()
            .rposition(|it| it.0.is_some() && it.0 == *name);
        let count = match (what, savepoint) {
            (Transaction::Begin, _) => {
                if self.state.undo.is_empty() {
                    self.state.undo.push((None, Vec::new()));
                    self.state.transaction.clone_from(name);
                }
                self.apply(Op::Add, &[count, Terms::TRUE])?
            }
            (Transaction::Commit, _) => {
                self.require_committable()?;
                if self.holds(Op::Equal, &[count, Terms::TRUE])? {
                    self.state.undo.clear();
                    self.state.transaction = None;
                }
                self.apply(Op::Subtract, &[count, Terms::TRUE])?
            }
            (Transaction::Save, _) => {
                self.state.undo.push((name.clone(), Vec::new()));
                count
            }
            (Transaction::Rollback, Some(level)) => {
                self.require_committable()?;
                self.restore(level);
                self.state.undo.push((name.clone(), Vec::new()));
                count
            }
            (Transaction::Rollback, None) if self.is_outermost(name) => self.roll_back(),
            (Transaction::Rollback, None) => return self.error(NO_SUCH_NAME),
        };
        self.put(TRAN_COUNT, count);
        self.remark(|it| format!("@@TRANCOUNT = {}", it.shown(count)));
        Ok(())
    }

    /// A name that a variable holds, or that unseen code gave, is taken to fit.
    fn is_outermost(&self, name: &Option<String>) -> bool {
        let own = &self.state.transaction;
        name.is_none()
            || name == own
            || name.iter().chain(own).any(|it| it.starts_with('@'))
            || self.state.undo.first().is_none_or(|it| it.0.is_some())
    }

    fn restore(&mut self, level: usize) {
        for (table, content) in self.state.undo.drain(level..).rev().flat_map(|it| it.1) {
            self.state.tables[table.index()] = content;
        }
    }

    pub(super) fn roll_back(&mut self) -> TermId {
        self.restore(0);
        self.state.transaction = None;
        self.put(DOOMED, Terms::FALSE);
        self.put(TRAN_COUNT, Terms::FALSE);
        Terms::FALSE
    }
}
