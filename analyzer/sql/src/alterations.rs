//! What a table is once the statements that alter it have run.

use crate::program::is_same_name;
use crate::syntax::{Alteration, Constraint, Layout, NamedConstraint};

impl Layout {
    /// `None` if the outcome is not known.
    pub fn alter(&mut self, change: Alteration) -> Option<()> {
        match change {
            Alteration::Add(mut added) => {
                added.columns.retain(|it| self.position(&it.name).is_none());
                self.columns.append(&mut added.columns);
                self.constraints.append(&mut added.constraints);
            }
            Alteration::Column(mut column) => {
                let index = self.position(&column.name)?;
                column.is_identity = self.columns[index].is_identity;
                column.is_nullable &= !column.is_identity;
                self.columns[index] = column;
            }
            Alteration::DropColumn(name) => {
                self.columns.retain(|it| !is_same_name(&it.name, &name))
            }
            Alteration::DropConstraint(name) => {
                self.accounts_for(&name)?;
                self.remove(&name);
            }
            Alteration::DropIndex(name) => self.remove(&name),
            Alteration::Enforce(name, is_on) => {
                if let Some(name) = name.as_ref().filter(|_| !is_on) {
                    self.accounts_for(name)?;
                }
                for constraint in &mut self.constraints {
                    if matches!(
                        constraint.rule,
                        Constraint::Check(_) | Constraint::Reference { .. }
                    ) && name.as_ref().is_none_or(|it| constraint.is_named(it))
                    {
                        constraint.is_enforced = is_on;
                    }
                }
            }
            Alteration::Unknown => return None,
        }
        Some(())
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.columns
            .iter()
            .position(|it| is_same_name(&it.name, name))
    }

    /// `None` if it may be the name that the server gave to a constraint with none.
    fn accounts_for(&self, name: &str) -> Option<()> {
        let all = || self.constraints.iter();
        (all().any(|it| it.is_named(name)) || all().all(|it| it.name.is_some())).then_some(())
    }

    fn remove(&mut self, name: &str) {
        for removed in self.constraints.extract_if(.., |it| it.is_named(name)) {
            // The columns of a primary key stay NOT NULL.
            if let Constraint::Key {
                columns,
                is_primary: true,
            } = removed.rule
            {
                for column in &mut self.columns {
                    column.is_nullable &= !columns.iter().any(|it| is_same_name(it, &column.name));
                }
            }
        }
    }
}

impl NamedConstraint {
    fn is_named(&self, name: &str) -> bool {
        self.name.as_ref().is_some_and(|it| is_same_name(it, name))
    }
}
