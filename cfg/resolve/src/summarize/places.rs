//! Reads and writes of fields, elements and statics.

use super::{Holds, Summarizer, Value};
use crate::{FieldId, Flow, Literal, Member, Source, Ty, Var};
use threadchart_ir::{Flags, Language, Name, Place};

impl Summarizer<'_, '_> {
    pub(super) fn read(&mut self, place: Place) -> Value {
        match place {
            Place::Local(local) | Place::Deref(local) => self.values[local].clone(),
            Place::Field { base, name } => {
                let base = self.values[base].clone();
                match base.holds {
                    Holds::Class(_) | Holds::Package(_) => self.read_qualified(base, name),
                    _ => self.read_field(&base, name),
                }
            }
            Place::Variant {
                base,
                variant,
                name,
            } => self.read_variant(self.values[base].clone(), variant, name),
            Place::Element { base, index } => {
                let base = self.values[base].clone();
                let indexer = self
                    .catalog
                    .content(&base.ty)
                    .head()
                    .filter(|&id| self.catalog.library_id(id).is_none());
                if let Some(owner) = indexer {
                    let (index, methods) = (
                        [self.operand(index)],
                        self.catalog.own_methods(owner, Name::from("index")),
                    );
                    return self.function_call(
                        &self.overloads(methods.into(), &index),
                        Some(&base),
                        &index,
                    );
                }
                let range = self.catalog.type_of_library(self.builtins.range);
                if self.operand(index).ty.head() == Some(range) {
                    return base;
                }
                let ty = self
                    .catalog
                    .slot_type(self.catalog.content(&base.ty), self.words.item)
                    .clone();
                self.load(&base, Member::Named(self.words.item), ty)
            }
            Place::Named(path) => match self.language {
                Language::Java => self.read_name(path.name),
                Language::Rust => self.read_path(path),
            },
        }
    }

    pub(super) fn write(&mut self, place: Place, value: Option<Var>) {
        match place {
            Place::Local(local) | Place::Deref(local) => {
                if let (Some(reference), Some(value)) = (self.values[local].var(), value) {
                    self.emit(Flow::Replace { reference, value });
                }
            }
            Place::Field { base, name } | Place::Variant { base, name, .. } => {
                let base = self.values[base].clone();
                match self.field_of(&base, name) {
                    Some(field) => {
                        self.drop_field(&base, field);
                        self.write_field(Some(&base), field, value);
                    }
                    None => self.store(&base, Member::Named(name), value),
                }
            }
            Place::Element { base, .. } if value.is_some() => {
                self.store(
                    &self.values[base].clone(),
                    Member::Named(self.words.item),
                    value,
                );
            }
            Place::Element { .. } => {}
            Place::Named(path) => {
                let found = match self.language {
                    Language::Java => self.visible_field(path.name),
                    Language::Rust => self.static_at(path).map(|field| (None, field)),
                };
                if let Some((base, field)) = found {
                    self.write_field(base.as_ref(), field, value);
                }
            }
        }
    }

    pub(super) fn read_field(&mut self, base: &Value, name: Name) -> Value {
        if let Some(field) = self.field_of(base, name) {
            return self.read_known_field(Some(base), field);
        }
        let content = self.catalog.content(&base.ty);
        let is_array = content.head() == Some(self.catalog.type_of_library(self.builtins.array));
        let ty = if is_array {
            Ty::Plain(self.words.int)
        } else {
            self.catalog.slot_type(content, name).clone()
        };
        self.load(base, Member::Named(name), ty)
    }

    pub(super) fn read_known_field(&mut self, base: Option<&Value>, field: FieldId) -> Value {
        let info = &self.catalog.fields[field];
        if let Some(literal) = info.literal {
            return Value {
                ty: info.declared.ty.clone(),
                holds: Holds::Literal(Literal::Integer(literal)),
            };
        }
        match base.filter(|_| !info.flags.contains(Flags::STATIC)) {
            Some(base) => {
                let through = self.catalog.content(&base.ty);
                let ty = self
                    .catalog
                    .member_type(&info.declared.ty, info.owner, through);
                self.load(base, Member::Field(field), ty)
            }
            None => {
                let value = self.fresh(info.declared.ty.clone(), Source::Static(field));
                self.emit(Flow::LoadStatic {
                    dest: value.var(),
                    field,
                });
                value
            }
        }
    }

    pub(super) fn load(&mut self, base: &Value, member: Member, ty: Ty) -> Value {
        let Some(base) = base.var() else {
            let nothing = matches!(base.holds, Holds::Nothing | Holds::Literal(_));
            let unknown = if nothing {
                Value::default()
            } else {
                Value::unknown()
            };
            return self.retype(unknown, ty);
        };
        let value = self.fresh(ty, Source::Member(base, member));
        if value.var().is_some() || matches!(member, Member::Field(_)) {
            self.emit(Flow::Load {
                dest: value.var(),
                base,
                member,
            });
        }
        value
    }

    pub(super) fn store(&mut self, base: &Value, member: Member, value: Option<Var>) {
        if let Some(base) = base.var() {
            self.emit(Flow::Store {
                base,
                member,
                value,
            });
        }
    }

    fn write_field(&mut self, base: Option<&Value>, field: FieldId, value: Option<Var>) {
        match base.filter(|_| !self.catalog.fields[field].flags.contains(Flags::STATIC)) {
            Some(base) => self.store(base, Member::Field(field), value),
            None => self.emit(Flow::StoreStatic { field, value }),
        }
    }

    fn field_of(&self, base: &Value, name: Name) -> Option<FieldId> {
        let owner = self.catalog.content(&base.ty).head()?;
        // A record pattern takes its components by position.
        let by_position = || {
            let is_instance =
                |&field: &FieldId| !self.catalog.fields[field].flags.contains(Flags::STATIC);
            self.catalog
                .own_fields(owner)
                .filter(is_instance)
                .nth(name.parse().ok()?)
        };
        self.catalog
            .field(owner, name)
            .or_else(|| by_position().filter(|_| self.language == Language::Java))
    }
}
