//! The static type of what a table method returns, read off its effects.

use crate::{Catalog, Ty, TypeId};
use threadchart_effects::{Method, Modifiers, Script, Step, Value};
use threadchart_ir::Name;

pub(crate) struct ScriptCall<'c> {
    pub catalog: &'c Catalog<'c>,
    pub method: Method,
    /// The receiver, or the type that a function is called on.
    pub subject: &'c Ty,
    pub arguments: &'c [Ty],
}

impl ScriptCall<'_> {
    pub fn result(&self) -> Ty {
        let Some(result) = self.script().result() else {
            return Ty::plain();
        };
        let ty = self.of(result, 0);
        let wrapped = self
            .script()
            .operations()
            .any(|(_, it)| it.contains(Modifiers::WRAPPED));
        match wrapped.then(|| self.near(Name::from("Result"))).flatten() {
            Some(wrapper) => Ty::applied(wrapper, [ty]),
            None => ty,
        }
    }

    fn script(&self) -> &Script {
        &self.catalog.library.scripts[self.method.script]
    }

    fn near(&self, name: Name) -> Option<TypeId> {
        let listed = self.catalog.library.type_near(self.method.owner, name)?;
        Some(self.catalog.type_of_library(listed))
    }

    fn of(&self, value: &Value, depth: usize) -> Ty {
        let of = |value| self.of(value, depth + 1);
        match value {
            _ if depth > 6 => Ty::Unknown,
            Value::This => self.subject.clone(),
            // `Default::default()` names a trait, which says nothing of the result.
            Value::Default
                if self
                    .subject
                    .head()
                    .is_some_and(|id| self.catalog.is_transparent(id)) =>
            {
                self.subject.clone()
            }
            Value::Argument(index) => self.arguments.get(*index).cloned().unwrap_or_default(),
            Value::LastArgument => self.arguments.last().cloned().unwrap_or_default(),
            Value::Number(_) => Ty::plain(),
            Value::Either(values) => match of(&values[0]) {
                Ty::Plain(_) => Ty::Unknown,
                first => first,
            },
            Value::Slot(base, slot) => {
                let ty = of(base);
                let on_wrapper = self.catalog.library.is_transparent(self.method.owner);
                // A wrapper's method on what seems no wrapper: the wrapper was never written down.
                let unwrapped = !ty.head().is_some_and(|id| self.catalog.is_transparent(id));
                if on_wrapper && unwrapped && matches!(**base, Value::This) {
                    return ty;
                }
                self.catalog.slot_type(&ty, *slot).clone()
            }
            Value::View(seen, name) => {
                let ty = of(seen);
                self.with_slots(self.near(*name), |slot| {
                    self.catalog.slot_type(&ty, slot).clone()
                })
            }
            Value::Tuple(items) => {
                let language = self.catalog.library.types[self.method.owner].language;
                let tuple = self.catalog.library.builtins(language).tuple;
                Ty::applied(self.catalog.type_of_library(tuple), items.iter().map(of))
            }
            Value::New(Some(name)) => self.with_slots(self.near(*name), |_| Ty::Unknown),
            Value::New(None) => self.subject.clone(),
            Value::Variable(variable) => self.variable(*variable, depth),
            _ => Ty::Unknown,
        }
    }

    /// A new object's arguments are the types of what the script stores in it.
    fn variable(&self, variable: usize, depth: usize) -> Ty {
        let steps = &self.script().steps;
        let bound = steps.iter().find_map(|step| match step {
            Step::Bind(own, value) if *own == variable => Some(value),
            _ => None,
        });
        let ty = bound
            .map(|value| self.of(value, depth + 1))
            .unwrap_or_default();
        if !matches!(bound, Some(Value::New(_)))
            || ty.arguments().iter().any(|it| *it != Ty::Unknown)
        {
            return ty;
        }
        self.with_slots(ty.head(), |wanted| {
            let stored = steps.iter().find_map(|step| match step {
                Step::Store {
                    base: Value::Variable(own),
                    slot,
                    value,
                } if *own == variable && *slot == wanted => Some(self.of(value, depth + 1)),
                _ => None,
            });
            stored.unwrap_or_default()
        })
    }

    fn with_slots(&self, id: Option<TypeId>, slot_type: impl Fn(Name) -> Ty) -> Ty {
        let Some((id, listed)) = id.and_then(|id| Some((id, self.catalog.library_id(id)?))) else {
            return Ty::Unknown;
        };
        Ty::applied(
            id,
            self.catalog.library.types[listed]
                .slots
                .iter()
                .map(|&slot| slot_type(slot)),
        )
    }
}
