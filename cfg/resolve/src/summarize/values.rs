//! What each local holds, and the variables that stand for that.

use super::{Holds, Summarizer, Value};
use crate::{Argument, Flow, Literal, Making, Source, Ty, Var, Variable};
use threadchart_ir::{Language, LocalId, Operand};

impl Summarizer<'_, '_> {
    pub(super) fn assign(&mut self, dest: LocalId, value: Value) {
        let written = self.written_type(dest);
        if self.assignments[dest.index()] <= 1 {
            let value = match written {
                Some(ty) => {
                    let value = self.collected_into(&value, &ty).unwrap_or(value);
                    self.retype(value, ty)
                }
                None => value,
            };
            if let Some(var) = value.var() {
                let (locals, variable) =
                    (&self.function.body.locals, &mut self.summary.variables[var]);
                if variable
                    .local
                    .is_none_or(|local| locals[local].name.is_none())
                {
                    variable.local = Some(dest);
                }
            }
            self.values[dest] = value;
            return;
        }
        self.forget_latest(dest);
        if let (Holds::Literal(Literal::Integer(first)), 2) =
            (&value.holds, self.assignments[dest.index()])
        {
            self.counters.truncate(7);
            self.counters.insert(0, (dest, *first));
        }
        if self.values[dest].var().is_none() {
            // `null` and `None` say nothing of what comes later.
            let telling = !matches!(value.holds, Holds::Nothing) || value.ty != Ty::plain();
            let ty = written
                .or(telling.then(|| value.ty.clone()))
                .unwrap_or_default();
            self.values[dest] = self.fresh(ty, Source::Several);
        } else if self.values[dest].ty == Ty::Unknown && value.var().is_some() {
            self.values[dest].ty = value.ty.clone();
        } else if self.function.body.locals[dest].declared.is_none()
            && self.language == Language::Java
            && value.var().is_some()
            && self.values[dest].ty.head() != value.ty.head()
        {
            // The arms of a conditional can have different classes.
            self.values[dest].ty = Ty::Bounds(Default::default());
            self.forget_type(dest);
        }
        if let Some(var) = self.values[dest].var() {
            self.summary.variables[var].local = Some(dest);
            if let Some(source) = self.var_of(&value) {
                self.emit(Flow::Copy { dest: var, source });
            }
            self.remember_latest(dest, value);
        }
    }

    pub(super) fn forget_type(&mut self, local: LocalId) {
        if let Some(var) = self.values[local].var() {
            self.summary.variables[var].declared = Default::default();
        }
    }

    /// The same value under a written type.
    pub(super) fn retype(&mut self, value: Value, ty: Ty) -> Value {
        if matches!(ty, Ty::Unknown) {
            return value;
        }
        if self.catalog.is_plain(&ty) {
            let is_literal = matches!(value.holds, Holds::Literal(_));
            return Value {
                ty,
                holds: if is_literal {
                    value.holds
                } else {
                    Holds::Nothing
                },
            };
        }
        let Some(source) = self.var_of(&value) else {
            return Value {
                ty,
                holds: Holds::Nothing,
            };
        };
        let known = self
            .catalog
            .content(&self.summary.variables[source].declared.ty)
            .head();
        let implied = match (known, self.catalog.content(&ty).head()) {
            (Some(known), Some(wanted)) => self.catalog.is_subtype(known, wanted),
            (_, wanted) => wanted.is_none(),
        };
        if implied {
            return Value {
                ty,
                holds: Holds::Var(source),
            };
        }
        let typed = self.fresh(ty, Source::Same(source));
        if let Some(dest) = typed.var() {
            self.emit(Flow::Copy { dest, source });
        }
        typed
    }

    /// A string or a boxed number can be locked too, so here a plain value gets a variable.
    pub(super) fn monitor_var(&mut self, local: LocalId) -> Var {
        self.values[local].var().unwrap_or_else(|| {
            let source = self.summary.statements.iter().rev().find_map(|statement| {
                let set = self.function.body.instructions[statement.at].op.dest();
                match statement.flow {
                    Flow::Load { base, member, .. } if set == Some(local) => {
                        Some(Source::Member(base, member))
                    }
                    Flow::LoadStatic { field, .. } if set == Some(local) => {
                        Some(Source::Static(field))
                    }
                    _ => None,
                }
            });
            let var = self.variable(Ty::Unknown, source.unwrap_or(Source::Other));
            self.summary.variables[var].local = Some(local);
            self.emit(Flow::Make {
                dest: var,
                what: Making::Unknown,
            });
            self.values[local].holds = Holds::Var(var);
            var
        })
    }

    pub(super) fn written_type(&mut self, local: LocalId) -> Option<Ty> {
        let written = self.function.body.locals[local].declared?;
        Some(self.names.ty(self.function.inner, written))
    }

    pub(super) fn operand(&self, operand: Operand) -> Value {
        let literal = |name, literal| Value {
            ty: Ty::Plain(name),
            holds: Holds::Literal(literal),
        };
        match operand {
            Operand::Local(local) => self.values[local].clone(),
            Operand::Integer(value) => literal(self.words.int, Literal::Integer(value)),
            Operand::Text(text) => literal(self.words.string, Literal::Text(text)),
            Operand::Boolean(_) => Value {
                ty: Ty::Plain(self.words.boolean),
                holds: Holds::Nothing,
            },
            Operand::Null => Value::default(),
            Operand::Other => Value::plain(),
        }
    }

    pub(super) fn operand_var(&mut self, operand: Operand) -> Option<Var> {
        let value = self.values[operand.local()?].clone();
        self.var_of(&value)
    }

    pub(super) fn var_of(&mut self, value: &Value) -> Option<Var> {
        match value.holds {
            Holds::Var(var) => Some(var),
            Holds::Unknown | Holds::Package(_) => Some(self.unknown.unwrap_or_else(|| {
                let dest = self.variable(Ty::Unknown, Source::Other);
                self.emit(Flow::Make {
                    dest,
                    what: Making::Unknown,
                });
                *self.unknown.insert(dest)
            })),
            _ => None,
        }
    }

    pub(super) fn argument(&mut self, value: &Value) -> Argument {
        match value.holds {
            Holds::Literal(literal) => Argument {
                var: None,
                literal: Some(literal),
            },
            _ => Argument {
                var: self.var_of(value),
                literal: None,
            },
        }
    }

    pub(super) fn variable(&mut self, ty: Ty, source: Source) -> Var {
        let declared = self.catalog.declared(ty, self.language);
        self.summary.variables.push(Variable {
            declared,
            local: None,
            source,
        })
    }

    /// A new variable, unless the type is plain.
    pub(super) fn fresh(&mut self, ty: Ty, source: Source) -> Value {
        if self.catalog.is_plain(&ty) {
            return Value {
                ty,
                holds: Holds::Nothing,
            };
        }
        Value {
            holds: Holds::Var(self.variable(ty.clone(), source)),
            ty,
        }
    }

    pub(super) fn make(&mut self, ty: Ty, what: Making) -> Value {
        let value = self.fresh(ty, Source::Other);
        if let Some(dest) = value.var() {
            self.emit(Flow::Make { dest, what });
        }
        value
    }
}
