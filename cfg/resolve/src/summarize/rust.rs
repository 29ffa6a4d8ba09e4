//! Rust's reads and calls by path, its struct literals and its variants.

use super::rust_paths::Meaning;
use super::{Holds, Summarizer, Value};
use crate::overloads::Candidates;
use crate::{Expectation, FieldId, Flow, Making, Member, Selector, Target, Ty, TypeId, Var};
use threadchart_ir::{Flags, ItemPath, LocalId, Name, Operand, TypeKind};

/// With more impls than this, a call through a type parameter is not followed.
const MAX_IMPLS: usize = 8;

impl Summarizer<'_, '_> {
    pub(super) fn read_path(&mut self, path: ItemPath) -> Value {
        let catalog = self.catalog;
        let target = match self.meaning(path) {
            Meaning::Static(field) => return self.read_known_field(None, field),
            Meaning::Shape(id, _, 0) => return self.make(Ty::named(id), Making::Constant(id)),
            Meaning::Shape(id, first, _) => Target::Construct(id, first),
            Meaning::Functions(keys) => {
                match catalog.functions[keys[0]].flags.contains(Flags::ABSTRACT) {
                    true => Target::Dispatch(Selector {
                        declared: Some(keys[0]),
                        ..Selector::named(path.name)
                    }),
                    false => Target::Function(keys[0]),
                }
            }
            Meaning::Listed(_, name) if name == "None" => return Value::default(),
            // An associated constant is a new value at each use.
            Meaning::Listed(ty, name) if !name.contains(char::is_lowercase) => {
                return self
                    .listed_function(&ty, name, &[])
                    .unwrap_or_else(Value::unknown);
            }
            Meaning::Listed(ty, name) => {
                let listed = ty.head().and_then(|id| Some((id, catalog.library_id(id)?)));
                match listed.and_then(|(id, it)| {
                    Some((catalog.library.function(it, name, usize::MAX)?, id))
                }) {
                    Some((method, id)) => Target::Script(method, id),
                    None => return Value::unknown(),
                }
            }
            Meaning::Under(Ty::Plain(_)) => return Value::plain(),
            Meaning::Under(_) if path.name.starts_with(char::is_lowercase) => {
                Target::Dispatch(Selector::named(path.name))
            }
            Meaning::Under(_) | Meaning::Foreign { .. } => return Value::unknown(),
        };
        self.make(Ty::Closure, Making::Function(Box::new(target)))
    }

    pub(super) fn static_at(&mut self, path: ItemPath) -> Option<FieldId> {
        match self.meaning(path) {
            Meaning::Static(field) => Some(field),
            _ => None,
        }
    }

    pub(super) fn path_call(&mut self, path: ItemPath, arguments: &[Value]) -> Value {
        let catalog = self.catalog;
        match (self.meaning(path), arguments) {
            (Meaning::Functions(keys), [receiver, rest @ ..])
                if catalog.functions[keys[0]].has_receiver =>
            {
                let is_trait = catalog.functions[keys[0]].of_trait.is_none()
                    && catalog.trait_of(keys[0]).is_some();
                if is_trait && receiver.var().is_some() {
                    let selector = Selector {
                        declared: Some(keys[0]),
                        ..Selector::named(path.name)
                    };
                    return self.emit_call(
                        &[Target::Dispatch(selector)],
                        receiver.var(),
                        rest,
                        Ty::Unknown,
                    );
                }
                if receiver.var().is_none() {
                    return self.method_call(receiver.clone(), path.name, rest);
                }
                self.function_call(&keys, Some(receiver), rest)
            }
            (Meaning::Functions(keys), _) => {
                let keys = self.overloads(self.implementations(keys), arguments);
                self.function_call(&keys, None, arguments)
            }
            (Meaning::Shape(id, first, count), _) => {
                let instance = self.make(Ty::named(id), Making::Instance(id));
                for (index, argument) in arguments.iter().enumerate().take(count) {
                    self.initialize(&instance, first + index, argument);
                }
                instance
            }
            (Meaning::Static(field), _) => {
                let callee = self.read_known_field(None, field).var();
                self.emit_call(&[Target::Invoke], callee, arguments, Ty::Unknown)
            }
            (Meaning::Listed(ty, name), _) => {
                if name == "drop"
                    && let [dropped] = arguments
                {
                    self.run_destructor(dropped);
                }
                let value = self
                    .listed_function(&ty, name, arguments)
                    .unwrap_or_else(Value::unknown);
                // An error says nothing of the type of what succeeds.
                if name == "Err" {
                    Value {
                        ty: Ty::Unknown,
                        ..value
                    }
                } else {
                    value
                }
            }
            (Meaning::Under(ty), _) => self.undeclared_call(ty, path.name, arguments),
            // `Reverse(x)`, `Poll::Ready(x)`: such wrappers stand for their content.
            (Meaning::Foreign { standard: true }, [inner])
                if path.name.starts_with(char::is_uppercase) =>
            {
                inner.clone()
            }
            (Meaning::Foreign { standard }, _) => {
                let target = if standard {
                    Target::Immediate { keeps: true }
                } else {
                    Target::Unseen
                };
                if !standard && catalog.library.suspects.contains(&path.name) {
                    self.emit_one(target, None, arguments, None, Expectation::Suspect);
                    return Value::unknown();
                }
                self.unseen_call(target, arguments)
            }
        }
    }

    pub(super) fn struct_literal(
        &mut self,
        path: ItemPath,
        fields: &[(Name, Operand)],
        rest: Option<LocalId>,
    ) -> Value {
        let Meaning::Shape(id, first, count) = self.meaning(path) else {
            let values: Vec<_> = fields
                .iter()
                .map(|&(_, value)| self.operand(value))
                .collect();
            return self.unseen_call(Target::Unseen, &values);
        };
        let instance = self.make(Ty::named(id), Making::Instance(id));
        let rest = rest.map(|rest| self.retype(self.values[rest].clone(), Ty::named(id)));
        for field in (0..count).map(|index| first + index) {
            let given = fields
                .iter()
                .find(|(name, _)| *name == self.catalog.fields[field].name);
            let value = match (given, &rest) {
                (Some(&(_, value)), _) => self.operand(value),
                (None, Some(rest)) => self.read_known_field(Some(rest), field),
                (None, None) => continue,
            };
            self.initialize(&instance, field, &value);
        }
        instance
    }

    pub(super) fn read_variant(&mut self, base: Value, variant: ItemPath, name: Name) -> Value {
        match self.meaning(variant) {
            Meaning::Shape(_, first, count) => {
                match (0..count)
                    .map(|index| first + index)
                    .find(|&it| self.catalog.fields[it].name == name)
                {
                    Some(field) => self.read_known_field(Some(&base), field),
                    None => Value::unknown(),
                }
            }
            // An error is not followed, except that a poisoned lock's has the guard inside.
            Meaning::Listed(_, name) if name == "Err" => Value {
                ty: Ty::Unknown,
                holds: base.holds,
            },
            Meaning::Listed(..) => self.unwrapped(base),
            // `Poll::Ready(x)`, `Entry::Occupied(x)`: the table treats such wrappers as their content.
            Meaning::Foreign { standard: true }
            | Meaning::Under(Ty::Foreign { standard: true, .. }) => Value {
                ty: Ty::Unknown,
                holds: base.holds,
            },
            _ => Value::unknown(),
        }
    }

    /// What `?`, `Some(_)` or `Ok(_)` takes out.
    pub(super) fn unwrapped(&self, value: Value) -> Value {
        let mut ty = &value.ty;
        while let Some(id) = ty.head().filter(|&id| self.catalog.is_transparent(id)) {
            ty = ty.arguments().first().unwrap_or(&Ty::Unknown);
            if self.catalog.kind(id) == Some(threadchart_effects::Kind::Optional) {
                break;
            }
        }
        Value {
            ty: ty.clone(),
            holds: value.holds,
        }
    }

    /// `#[derive(new)]` and Lombok write constructors that take the fields in order.
    pub(super) fn fill_fields_in_order(
        &mut self,
        of: TypeId,
        instance: Option<Var>,
        arguments: &[Value],
    ) {
        let catalog = self.catalog;
        let Some((declared, base)) = catalog.declaration(of).zip(instance) else {
            return;
        };
        let fields = catalog.own_fields(of).zip(&declared.fields);
        let mut fields: Vec<_> = fields
            .filter(|(_, it)| !it.flags.contains(Flags::STATIC))
            .collect();
        if fields.len() > arguments.len() {
            let is_set_apart =
                |field: &threadchart_ir::Field| field.attributes.iter().any(|it| *it == "new");
            let any_final = fields.iter().any(|(_, it)| it.flags.contains(Flags::FINAL));
            for &(field, _) in fields.iter().filter(|(_, it)| is_set_apart(it)) {
                let value = self.make(Ty::Unknown, Making::Default).var();
                self.emit(Flow::Store {
                    base,
                    member: Member::Field(field),
                    value,
                });
            }
            fields.retain(|(_, it)| {
                !is_set_apart(it) && (!any_final || it.flags.contains(Flags::FINAL))
            });
        }
        for ((field, _), argument) in fields.into_iter().zip(arguments) {
            if let value @ Some(_) = self.var_of(argument) {
                self.emit(Flow::Store {
                    base,
                    member: Member::Field(field),
                    value,
                });
            }
        }
    }

    fn initialize(&mut self, instance: &Value, field: FieldId, value: &Value) {
        if let value @ Some(_) = self.var_of(value) {
            self.store(instance, Member::Field(field), value);
        }
    }

    /// A trait's function with no receiver, called through a type parameter, may be any impl's.
    fn implementations(&self, keys: Candidates) -> Candidates {
        let catalog = self.catalog;
        let function = &catalog.functions[keys[0]];
        let Some(declaring) = function
            .owner
            .filter(|_| function.flags.contains(Flags::ABSTRACT))
        else {
            return keys;
        };
        let implementors = catalog.types[declaring].descendants.iter();
        let all = implementors
            .flat_map(|&id| catalog.own_methods(id, function.name))
            .copied();
        let all: Candidates = all
            .filter(|&key| catalog.trait_of(key) == Some(declaring))
            .collect();
        if all.len() <= MAX_IMPLS {
            all
        } else {
            Candidates::new()
        }
    }

    /// Derived and provided functions, and methods called by path.
    fn undeclared_call(&mut self, ty: Ty, name: Name, arguments: &[Value]) -> Value {
        let catalog = self.catalog;
        let source = match ty {
            Ty::Named(id, _) => catalog
                .declaration(id)
                .filter(|it| it.kind != TypeKind::Interface)
                .map(|_| id),
            _ => None,
        };
        match (source, name.as_str(), arguments) {
            (Some(id), "default", []) => self.make(ty, Making::Blank(id)),
            (Some(id), "new", _) => {
                let instance = self.make(ty, Making::Instance(id));
                self.fill_fields_in_order(id, instance.var(), arguments);
                instance
            }
            (Some(_), "clone", [value]) => value.clone(),
            (Some(_), ..) => {
                let unknown = self.unseen_call(Target::Unseen, arguments);
                if name.starts_with("from") {
                    self.retype(unknown, ty)
                } else {
                    unknown
                }
            }
            (None, ..) if matches!(ty, Ty::Plain(_)) => {
                let literal = arguments
                    .first()
                    .map(|it| it.holds.clone())
                    .filter(|it| matches!(it, Holds::Literal(_)));
                Value {
                    ty,
                    holds: literal.unwrap_or_default(),
                }
            }
            (None, _, [receiver, rest @ ..]) if ty.head().is_some() => {
                self.method_call(receiver.clone(), name, rest)
            }
            (None, _, [value])
                if matches!(ty, Ty::Foreign { standard: true, .. })
                    && name.starts_with(char::is_uppercase) =>
            {
                Value {
                    ty: Ty::Unknown,
                    holds: value.holds.clone(),
                }
            }
            (None, ..) => {
                let standard = matches!(ty, Ty::Foreign { standard: true, .. } | Ty::Named(..));
                let unknown = self.unseen_call(
                    if standard {
                        Target::Immediate { keeps: true }
                    } else {
                        Target::Unseen
                    },
                    arguments,
                );
                if name == self.words.new {
                    Value { ty, ..unknown }
                } else {
                    unknown
                }
            }
        }
    }

    /// What `collect()` gave, as the source type that it was collected into.
    pub(super) fn collected_into(&mut self, value: &Value, wanted: &Ty) -> Option<Value> {
        let catalog = self.catalog;
        value.ty.head().filter(|&id| {
            catalog.library_id(id).is_some() && catalog.types[id].name == "Collected"
        })?;
        let makers = catalog.own_methods(catalog.content(wanted).head()?, Name::from("from_iter"));
        (!makers.is_empty()).then(|| self.function_call(makers, None, std::slice::from_ref(value)))
    }
}
