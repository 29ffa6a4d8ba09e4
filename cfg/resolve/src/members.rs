//! Finding a type's fields, and the method that a call on it runs.

use crate::{Catalog, FieldId, FunctionKey, Selector, Ty, TypeId};
use smallvec::SmallVec;
use std::sync::LazyLock;
use threadchart_effects::Method;
use threadchart_ir::{Flags, FunctionKind, Language, Name};

#[derive(Clone, Debug)]
pub enum Dispatch {
    Functions(SmallVec<[FunctionKey; 2]>),
    Script(Method),
    /// The receiver lacks it, but this `deref` leads to something that may have it.
    Through(FunctionKey),
    Missing,
}

impl Catalog<'_> {
    pub fn field(&self, of: TypeId, name: Name) -> Option<FieldId> {
        self.lineage(of)
            .find_map(|owner| self.types[self.source_of(owner)].fields.get(&name).copied())
    }

    /// The fields of an instance, those of a Rust enum's variants included.
    pub fn own_fields(&self, of: TypeId) -> impl Iterator<Item = FieldId> {
        let ids = (self.types[of].first_field.index()..self.fields.len()).map(FieldId::new);
        ids.take_while(move |&field| self.fields[field].owner == Some(of))
    }

    pub fn constructors(&self, of: TypeId) -> &[FunctionKey] {
        self.own_methods(of, *crate::ty::NAMELESS)
    }

    /// The method that calling an object of this type runs.
    pub fn functional_method(&self, of: TypeId) -> Option<Name> {
        self.lineage(of)
            .find_map(|id| self.library.types[self.library_id(id)?].functional)
    }

    /// The `From` impls that `into()` may mean.
    pub fn conversions(&self, of: TypeId) -> &[FunctionKey] {
        &self.types[of].conversions
    }

    /// The type's own `Default`.
    pub fn default_function(&self, of: TypeId) -> Option<FunctionKey> {
        self.own_methods(of, Name::from("default")).first().copied()
    }

    pub fn deref_method(&self, of: TypeId) -> Option<FunctionKey> {
        static DEREF: LazyLock<Name> = LazyLock::new(|| Name::from("deref"));
        let methods = self.own_methods(of, *DEREF);
        methods
            .iter()
            .copied()
            .find(|&key| self.functions[key].of_trait.is_some())
    }

    /// What `selector` runs on an object of type `of`, or on a value that has no type here.
    pub fn dispatch(
        &self,
        of: Option<TypeId>,
        language: Language,
        selector: Selector,
        arguments: usize,
    ) -> Dispatch {
        let Selector { name, declared, .. } = selector;
        // A call through a trait means that trait's method, even where an inherent one has its name.
        let through_trait = declared
            .filter(|_| language == Language::Rust)
            .and_then(|key| self.trait_of(key));
        let runnable = |methods: &[FunctionKey]| -> Option<Dispatch> {
            let mut found: SmallVec<[FunctionKey; 2]> = methods
                .iter()
                .copied()
                .filter(|&key| {
                    let function = &self.functions[key];
                    function.has_receiver
                        && !function
                            .flags
                            .intersects(Flags::ABSTRACT | Flags::NOT_BUILT)
                        && self.accepts(key, arguments)
                        && match (language, declared) {
                            (Language::Java, Some(declared)) => self.overrides(key, declared),
                            _ => through_trait.is_none() || self.trait_of(key) == through_trait,
                        }
                })
                .collect();
            if found
                .iter()
                .any(|&key| self.functions[key].of_trait.is_none())
            {
                found.retain(|key| self.functions[*key].of_trait.is_none());
            }
            (!found.is_empty()).then_some(Dispatch::Functions(found))
        };
        let listed = |owner: TypeId| {
            let method = self
                .library
                .method(self.library_id(owner)?, name, arguments);
            method
                .filter(|_| through_trait.is_none())
                .map(Dispatch::Script)
        };
        let inherited = of.and_then(|of| {
            self.lineage(of)
                .find_map(|owner| listed(owner).or_else(|| runnable(self.own_methods(owner, name))))
        });
        let any = self.library.builtins(language).any;
        inherited
            .or_else(|| {
                self.library
                    .method(any, name, arguments)
                    .map(Dispatch::Script)
                    .filter(|_| {
                        declared.is_none_or(|key| {
                            language == Language::Java || self.trait_of(key).is_none()
                        }) && !of.is_some_and(|of| self.derefs_to_method(of, name))
                    })
            })
            .or_else(|| runnable(self.loose_methods.get(&name)?))
            .or_else(|| runnable(declared.as_slice()).filter(|_| through_trait.is_some()))
            .or_else(|| self.deref_method(of?).map(Dispatch::Through))
            .unwrap_or(Dispatch::Missing)
    }

    /// The methods that unseen code can call on an object of this type, once it has one.
    pub fn callbacks(&self, of: TypeId) -> Vec<FunctionKey> {
        let info = &self.types[of];
        let (functional, any) = (
            self.functional_method(of),
            self.library.builtins(info.language).any,
        );
        let mut found: Vec<FunctionKey> = Vec::new();
        if !info.has_foreign_ancestor && functional.is_none() {
            return found;
        }
        let overriding = Name::from("Override");
        for key in self
            .lineage(of)
            .flat_map(|owner| self.types[owner].members.iter().copied())
        {
            let function = &self.functions[key];
            let count = function.parameters.len();
            let overrides_foreign = || {
                let Some(owner) = function.owner else {
                    return false;
                };
                let in_source = self.types[owner]
                    .ancestors
                    .iter()
                    .any(|&id| !self.own_methods(id, function.name).is_empty());
                let said = self
                    .workspace
                    .function(function.at)
                    .attributes
                    .contains(&overriding)
                    || info.name.is_empty() && function.flags.contains(Flags::PUBLIC);
                said && !in_source
                    && self.types[owner].has_foreign_ancestor
                    && self.library.method(any, function.name, count).is_none()
            };
            let is_callback = match function.of_trait {
                Some(Ty::Foreign { standard, .. }) => !standard,
                Some(_) => false,
                None => Some(function.name) == functional || overrides_foreign(),
            };
            if is_callback && function.has_receiver && function.kind == FunctionKind::Named {
                let selector = Selector {
                    declared: Some(key),
                    ..Selector::named(function.name)
                };
                if let Dispatch::Functions(targets) =
                    self.dispatch(Some(of), info.language, selector, count)
                {
                    found.extend(targets);
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Whether a method of this name, on a receiver of unknown type, is taken to be a collection's or
    /// an iterator's.
    pub fn runs_closures_at_once(&self, language: Language, name: Name) -> bool {
        let builtins = self.library.builtins(language);
        let types = match language {
            Language::Java => [
                "java::util::stream::Stream",
                "java::util::Map",
                "java::util::Optional",
            ],
            Language::Rust => ["Iterator", "Vec", "Entry"],
        };
        let listed = types
            .into_iter()
            .filter_map(|it| self.library.type_near(builtins.any, Name::from(it)));
        let mut scripts = listed.filter_map(|of| self.library.method(of, name, usize::MAX));
        scripts.any(|method| self.library.scripts[method.script].calls)
    }

    /// How many parameters the type's nearest method of this name has.
    pub fn arity_of(&self, of: TypeId, name: Name) -> Option<usize> {
        let key = self
            .lineage(of)
            .find_map(|owner| self.own_methods(owner, name).first())?;
        Some(self.parameter_count(*key))
    }

    pub fn parameter_count(&self, key: FunctionKey) -> usize {
        self.functions[key].parameters.len()
    }

    pub(crate) fn own_methods(&self, of: TypeId, name: Name) -> &[FunctionKey] {
        self.types[of]
            .methods
            .get(&name)
            .map_or(&[], |methods| methods)
    }

    pub fn accepts(&self, key: FunctionKey, arguments: usize) -> bool {
        let function = &self.functions[key];
        let count = function.parameters.len();
        count == arguments || function.flags.contains(Flags::VARIADIC) && arguments + 1 >= count
    }

    /// The source trait that declares the function, or whose impl it is in.
    pub(crate) fn trait_of(&self, key: FunctionKey) -> Option<TypeId> {
        let function = &self.functions[key];
        let is_trait = |&id: &TypeId| {
            self.declaration(id)
                .is_some_and(|it| it.kind == threadchart_ir::TypeKind::Interface)
        };
        function
            .of_trait
            .as_ref()
            .map_or(function.owner, Ty::head)
            .filter(is_trait)
    }

    pub(crate) fn overrides(&self, key: FunctionKey, declared: FunctionKey) -> bool {
        let (own, other) = (&self.functions[key], &self.functions[declared]);
        let same = |(own, other): (&Ty, &Ty)| erases_to(own, other, self);
        key == declared
            || own.owner != other.owner
                && own.parameters.len() == other.parameters.len()
                && own.parameters.iter().zip(&other.parameters).all(same)
    }

    fn derefs_to_method(&self, of: TypeId, name: Name) -> bool {
        let target = self
            .deref_method(of)
            .and_then(|key| self.content(&self.functions[key].result).head());
        target.is_some_and(|target| {
            let listed = self
                .library_id(target)
                .and_then(|id| self.library.method(id, name, usize::MAX));
            listed.is_some() || !self.own_methods(target, name).is_empty()
        })
    }
}

/// Whether a parameter of an overriding method can be the one declared.
fn erases_to(own: &Ty, declared: &Ty, catalog: &Catalog) -> bool {
    match (own, declared) {
        (Ty::Parameter(..) | Ty::Unknown, _) | (_, Ty::Parameter(..) | Ty::Unknown) => true,
        (Ty::Named(own, items), Ty::Named(other, declared)) if own == other => {
            let array = catalog.library.builtins(Language::Java).array;
            catalog.library_id(*own) != Some(array)
                || items
                    .iter()
                    .zip(declared.iter())
                    .all(|(own, other)| erases_to(own, other, catalog))
        }
        _ => own == declared,
    }
}
