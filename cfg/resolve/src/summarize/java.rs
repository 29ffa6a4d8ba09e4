//! Java's unqualified names, enclosing instances, constructors and `super`.

use super::{Holds, Summarizer, Value};
use crate::ClassName;
use crate::{Expectation, FieldId, Making, Member, Selector, Source, Target, Ty, TypeId, Var};
use threadchart_effects::Kind;
use threadchart_ir::{Class, Flags, LocalId, Name, Operand, TypeKind};

impl<'c> Summarizer<'_, 'c> {
    pub(super) fn this(&self) -> Value {
        self.function
            .body
            .receiver
            .map(|local| self.values[local].clone())
            .unwrap_or_default()
    }

    pub(super) fn read_name(&mut self, name: Name) -> Value {
        if let Some((base, field)) = self.visible_field(name) {
            return self.read_known_field(base.as_ref(), field);
        }
        match self.names.class(self.function.inner, &[name]) {
            Some(class) => self.class_name(class),
            None => Value {
                ty: Ty::Unknown,
                holds: Holds::Package(vec![name]),
            },
        }
    }

    /// `Class.name` or `package.name`.
    pub(super) fn read_qualified(&mut self, base: Value, name: Name) -> Value {
        let class = match base.holds {
            Holds::Class(class) => match self.catalog.field(class, name) {
                Some(field) => return self.read_known_field(None, field),
                None if self.catalog.kind(class) == Some(Kind::Plain) => return Value::plain(),
                None => self.names.member_class(class, name),
            },
            Holds::Package(mut path) if path.len() < 16 => {
                match self.names.class_in_package(&path, name) {
                    None => {
                        path.push(name);
                        return Value {
                            ty: Ty::Unknown,
                            holds: Holds::Package(path),
                        };
                    }
                    class => class,
                }
            }
            _ => None,
        };
        class.map_or_else(Value::unknown, |class| self.class_name(class))
    }

    /// A field of this class, of one around it, or of a static import; and its instance.
    pub(super) fn visible_field(&mut self, name: Name) -> Option<(Option<Value>, FieldId)> {
        let catalog = self.catalog;
        let inherited = self
            .classes_around()
            .find_map(|class| Some((class, catalog.field(class, name)?)));
        let Some((class, field)) = inherited else {
            return self
                .names
                .static_import_sources(name)
                .find_map(|class| Some((None, catalog.field(class, name)?)));
        };
        let is_static = catalog.fields[field].flags.contains(Flags::STATIC);
        Some((
            (!is_static).then(|| {
                self.enclosing_instance(class)
                    .unwrap_or_else(Value::unknown)
            }),
            field,
        ))
    }

    /// `this`, or the instance of the class `wanted` around it.
    pub(super) fn enclosing_instance(&mut self, wanted: TypeId) -> Option<Value> {
        let catalog = self.catalog;
        let mut instance = self.this();
        instance.var()?;
        let target = self.classes_around().find(|&class| class == wanted);
        let target = target.or_else(|| {
            self.classes_around()
                .find(|&class| catalog.is_subtype(class, wanted))
        })?;
        for class in self.classes_around().take_while(|&class| class != target) {
            instance = self.load(
                &instance,
                Member::Outer,
                Ty::named(catalog.types[class].outer?),
            );
        }
        Some(instance)
    }

    pub(super) fn unqualified_call(&mut self, name: Name, arguments: &[Value]) -> Value {
        let catalog = self.catalog;
        let has_method = |&class: &TypeId| {
            catalog
                .lineage(class)
                .any(|owner| match catalog.library_id(owner) {
                    Some(listed) => {
                        catalog
                            .library
                            .method(listed, name, arguments.len())
                            .is_some()
                            || catalog
                                .library
                                .function(listed, name, arguments.len())
                                .is_some()
                    }
                    None => !catalog.own_methods(owner, name).is_empty(),
                })
        };
        let of_object = catalog
            .library
            .method(self.builtins.any, name, arguments.len())
            .is_some();
        let owner = self
            .classes_around()
            .find(|class| of_object || has_method(class));
        if let Some(owner) = owner {
            let declared = self.overloads(catalog.visible_methods(owner, name), arguments);
            let is_static = match declared.first() {
                Some(&key) => !catalog.functions[key].has_receiver,
                None => catalog.lineage(owner).any(|id| {
                    catalog
                        .library_id(id)
                        .and_then(|id| catalog.library.function(id, name, arguments.len()))
                        .is_some()
                }),
            };
            return match (!is_static)
                .then(|| self.enclosing_instance(owner))
                .flatten()
            {
                Some(instance) => self.method_call(instance, name, arguments),
                None => self.static_call(owner, name, arguments),
            };
        }
        let imported: Vec<_> = self.names.static_import_sources(name).collect();
        match imported
            .iter()
            .copied()
            .find(has_method)
            .or(imported.first().copied())
        {
            Some(class) => self.static_call(self.as_used(class), name, arguments),
            None => self.unseen_call(Target::Unseen, arguments),
        }
    }

    pub(super) fn static_call(&mut self, class: TypeId, name: Name, arguments: &[Value]) -> Value {
        let catalog = self.catalog;
        let declared = self.overloads(catalog.visible_methods(class, name), arguments);
        let (on_instance, statics): (Vec<_>, Vec<_>) = declared
            .into_iter()
            .partition(|&key| catalog.functions[key].has_receiver);
        if !statics.is_empty() {
            return self.function_call(&statics, None, arguments);
        }
        if let Some(value) = self.listed_function(&Ty::named(class), name, arguments) {
            return value;
        }
        // `Type::method` takes its receiver from its first argument.
        if self.is_reference() {
            let selector = Selector {
                name,
                declared: on_instance.first().copied(),
                functional: true,
            };
            return self.emit_call(&[Target::Dispatch(selector)], None, arguments, Ty::Unknown);
        }
        match catalog
            .library_id(class)
            .map(|id| catalog.library.types[id].kind)
        {
            Some(Some(Kind::Plain)) => Value::plain(),
            Some(_) => self.unseen_call(Target::Immediate { keeps: true }, arguments),
            None => self.unseen_call(Target::Unseen, arguments),
        }
    }

    pub(super) fn super_call(&mut self, name: Name, arguments: &[Value]) -> Value {
        let (catalog, this) = (self.catalog, self.this());
        let own = self.classes_around().next();
        let parents = own
            .iter()
            .flat_map(|&own| &catalog.types[own].supertypes)
            .filter_map(Ty::head);
        for parent in parents {
            let mut declared = catalog.visible_methods(parent, name);
            declared.retain(|key| !catalog.functions[*key].flags.contains(Flags::ABSTRACT));
            let declared = self.overloads(declared, arguments);
            if !declared.is_empty() {
                return self.function_call(&declared, Some(&this), arguments);
            }
            let mut listed = catalog
                .lineage(parent)
                .filter_map(|id| catalog.library_id(id));
            if let Some(method) =
                listed.find_map(|id| catalog.library.method(id, name, arguments.len()))
            {
                return self.script_call(method, &this, arguments);
            }
        }
        match catalog
            .library
            .method(self.builtins.any, name, arguments.len())
        {
            Some(method) => self.script_call(method, &this, arguments),
            None => self.unseen_call(Target::Unseen, arguments),
        }
    }

    pub(super) fn super_constructor(&mut self, arguments: &[Value]) -> Value {
        match self
            .info
            .owner
            .and_then(|own| self.catalog.types[own].supertypes.first())
        {
            Some(&Ty::Named(parent, _)) => self.construct(parent, self.this().var(), arguments),
            Some(Ty::Foreign { .. }) => self.unseen_call(Target::Unseen, arguments),
            _ => Value::plain(),
        }
    }

    /// Runs a constructor of `class` on an instance.
    pub(super) fn construct(
        &mut self,
        class: TypeId,
        instance: Option<Var>,
        arguments: &[Value],
    ) -> Value {
        let catalog = self.catalog;
        if let Some(listed) = catalog.library_id(class) {
            if let Some(method) = catalog
                .library
                .function(listed, self.words.new, arguments.len())
            {
                self.emit_one(
                    Target::Script(method, class),
                    instance,
                    arguments,
                    None,
                    Expectation::Nothing,
                );
            }
            return Value::plain();
        }
        let mut constructors: crate::overloads::Candidates = catalog.constructors(class).into();
        constructors.retain(|key| catalog.functions[*key].at != self.info.at);
        let targets: Vec<_> = self
            .overloads(constructors, arguments)
            .into_iter()
            .map(Target::Function)
            .collect();
        let is_interface = catalog
            .declaration(class)
            .is_some_and(|it| it.kind == TypeKind::Interface);
        if targets.is_empty() && !is_interface {
            self.fill_fields_in_order(class, instance, arguments);
        }
        self.emit_call(&targets, instance, arguments, Ty::plain())
    }

    pub(super) fn new_instance(
        &mut self,
        class: Class,
        outer: Option<LocalId>,
        operands: &[Operand],
    ) -> Value {
        let (catalog, arguments) = (self.catalog, self.operands(operands));
        let mut ty = self.class_type(class);
        // In `outer.new Inner()`, the name is a member of `outer`'s class.
        if let (Ty::Foreign { name, .. }, Some(around)) =
            (&ty, outer.and_then(|outer| self.values[outer].ty.head()))
        {
            ty = self
                .names
                .member_class(around, *name)
                .map_or(ty.clone(), Ty::named);
        }
        let id = match ty {
            Ty::Named(id, _) => id,
            Ty::Foreign { name, .. } => {
                self.unseen_call(Target::Unseen, &arguments);
                return self.make(ty, Making::Foreign(name));
            }
            _ => return self.retype(Value::unknown(), ty),
        };
        let instance = self.make(ty, Making::Instance(id));
        let inner = catalog
            .lineage(id)
            .find(|&id| !catalog.type_flags(id).contains(Flags::STATIC));
        if let Some(around) = inner.and_then(|inner| catalog.types[inner].outer) {
            let given = outer.map(|outer| self.values[outer].clone());
            let value = given
                .or_else(|| self.enclosing_instance(around))
                .and_then(|it| it.var());
            if value.is_some() {
                self.store(&instance, Member::Outer, value);
            }
        }
        self.construct(id, instance.var(), &arguments);
        instance
    }

    pub(super) fn class_literal(&mut self, class: Class) -> Value {
        let ty = self.class_type(class);
        let (name, source) = match (ty.head().map(|id| self.catalog.source_of(id)), ty) {
            (Some(id), _) => (ClassName::Known(id), Source::Class(id)),
            (None, Ty::Foreign { name, .. }) => (ClassName::Foreign(name), Source::Other),
            _ => return Value::unknown(),
        };
        let dest = self.variable(Ty::Unknown, source);
        self.emit(crate::Flow::Make {
            dest,
            what: Making::Class(name),
        });
        Value {
            ty: Ty::Foreign {
                name: Name::from("Class"),
                standard: true,
            },
            holds: Holds::Var(dest),
        }
    }

    fn class_type(&mut self, class: Class) -> Ty {
        match class {
            Class::Written(written) => self.names.ty(self.function.inner, written),
            Class::Declared(declared) => Ty::named(self.catalog.type_in(self.file, declared)),
        }
    }

    fn class_name(&self, class: TypeId) -> Value {
        let class = self.as_used(class);
        Value {
            ty: Ty::named(class),
            holds: Holds::Class(class),
        }
    }

    fn as_used(&self, class: TypeId) -> TypeId {
        self.catalog
            .library_id(class)
            .map_or(self.catalog.types[class].twin.unwrap_or(class), |_| class)
    }

    fn classes_around(&self) -> impl Iterator<Item = TypeId> + use<'c> {
        let catalog = self.catalog;
        let innermost = catalog.type_around(self.file, self.function.scope);
        std::iter::successors(innermost, move |&class| catalog.types[class].outer).take(32)
    }
}
