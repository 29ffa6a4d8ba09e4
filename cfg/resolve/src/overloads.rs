//! Which declaration a call means, and the type of its result.

use crate::{Catalog, FunctionKey, Ty, TypeId};
use smallvec::SmallVec;
use threadchart_ir::{Flags, Language, Name, TypeKind};

pub(crate) type Candidates = SmallVec<[FunctionKey; 2]>;

const EXACT: u32 = 1000;
const SUBTYPE: u32 = 100;
const POSSIBLE: u32 = 10;

impl Catalog<'_> {
    /// The methods named `name` that a type declares or inherits, less those that are overridden.
    pub(crate) fn visible_methods(&self, of: TypeId, name: Name) -> Candidates {
        let mut found = Candidates::new();
        for owner in self.lineage(of) {
            for &key in self.own_methods(owner, name) {
                let hidden = found.iter().any(|&nearer| {
                    self.functions[nearer].owner != Some(owner) && self.overrides(nearer, key)
                });
                if !hidden && !self.functions[key].flags.contains(Flags::NOT_BUILT) {
                    found.push(key);
                }
            }
        }
        found
    }

    /// The overloads that fit best. Several remain when the arguments' types do not decide.
    pub(crate) fn best_overloads(
        &self,
        mut candidates: Candidates,
        arguments: &[Ty],
    ) -> Candidates {
        candidates.retain(|key| self.accepts(*key, arguments.len()));
        if candidates.len() > 1 {
            let scores: SmallVec<[_; 8]> = candidates
                .iter()
                .map(|&key| self.fit(key, arguments))
                .collect();
            let best = scores.iter().copied().max().flatten();
            let mut scores = scores.into_iter();
            candidates.retain(|_| scores.next().flatten() == best);
        }
        candidates
    }

    /// The declared result, with the type parameters that the receiver and arguments fix.
    pub(crate) fn result_type(&self, key: FunctionKey, receiver: &Ty, arguments: &[Ty]) -> Ty {
        let function = &self.functions[key];
        if !function.result.is_generic() {
            return function.result.clone();
        }
        let seen = function
            .owner
            .and_then(|owner| self.as_ancestor(receiver, owner))
            .unwrap_or_default();
        function.result.substitute(&|name| {
            let from_arguments = || {
                function
                    .parameters
                    .iter()
                    .zip(arguments)
                    .find_map(|(own, ty)| own.binding(name, ty))
            };
            function
                .subject
                .binding(name, &seen)
                .or_else(from_arguments)
        })
    }

    /// A member's declared type, as seen through a value of type `through`.
    pub(crate) fn member_type(&self, declared: &Ty, owner: Option<TypeId>, through: &Ty) -> Ty {
        match owner
            .filter(|_| declared.is_generic())
            .and_then(|owner| self.as_ancestor(through, owner))
        {
            Some(seen) => self.instantiate(declared, &seen),
            None => declared.clone(),
        }
    }

    /// `ty` as its ancestor, with the arguments that it passes up.
    pub(crate) fn as_ancestor(&self, ty: &Ty, ancestor: TypeId) -> Option<Ty> {
        let mut seen = ty.clone();
        for _ in 0..=self.types[ty.head()?].ancestors.len() {
            let id = seen.head()?;
            if id == ancestor || self.library_id(id).is_some() {
                return Some(seen);
            }
            let leads_there = |parent: &&Ty| {
                parent
                    .head()
                    .is_some_and(|id| self.is_subtype(id, ancestor))
            };
            seen = self.instantiate(self.types[id].supertypes.iter().find(leads_there)?, &seen);
        }
        None
    }

    /// `declared`, which is written inside `owner`'s declaration, with `owner`'s arguments.
    fn instantiate(&self, declared: &Ty, owner: &Ty) -> Ty {
        let generics = owner
            .head()
            .and_then(|id| match self.types[self.source_of(id)].home {
                crate::Home::Source(file, declared) => {
                    let ir = &self.workspace.files[file].ir;
                    Some(&ir.scopes[ir.types[declared].inner].generics)
                }
                crate::Home::Library(_) => None,
            });
        declared.substitute(&|name| {
            let given = owner
                .arguments()
                .get(generics?.iter().position(|it| it.name == name)?)?;
            (*given != Ty::Unknown).then(|| given.clone())
        })
    }

    fn fit(&self, key: FunctionKey, arguments: &[Ty]) -> Option<u32> {
        let function = &self.functions[key];
        let variadic = function.flags.contains(Flags::VARIADIC);
        let fixed = function
            .parameters
            .len()
            .saturating_sub(usize::from(variadic));
        let pairs = arguments.iter().zip(&function.parameters[..fixed]);
        let sum: u32 = pairs
            .map(|(given, wanted)| self.closeness(given, wanted))
            .sum::<Option<_>>()?;
        Some(sum + u32::from(!variadic))
    }

    fn closeness(&self, given: &Ty, wanted: &Ty) -> Option<u32> {
        let (given, wanted) = (self.content(given), self.content(wanted));
        let is_root = |id: TypeId| self.library_id(id).is_some() && self.types[id].name == "Object";
        let is_text = |name: &Name| name.starts_with("String") || *name == "CharSequence";
        let is_truth = |name: &Name| name.eq_ignore_ascii_case("boolean");
        match (given, wanted) {
            (Ty::Unknown | Ty::Parameter(..) | Ty::Bounds(_), _) => Some(POSSIBLE),
            (_, Ty::Unknown | Ty::Parameter(..) | Ty::Bounds(_)) => Some(POSSIBLE),
            (Ty::Plain(own), Ty::Plain(other)) if own == other => Some(EXACT),
            (Ty::Plain(own), Ty::Plain(other)) => {
                let alike = is_text(own) == is_text(other) && is_truth(own) == is_truth(other);
                (own.is_empty() || alike).then_some(SUBTYPE)
            }
            (Ty::Named(own, _), Ty::Named(other, _)) if own == other => {
                let array = self.library.builtins(Language::Java).array;
                if self.library_id(*own) != Some(array) {
                    return Some(EXACT);
                }
                self.closeness(&given.argument(0), &wanted.argument(0))
            }
            (_, Ty::Named(other, _)) if is_root(*other) => Some(POSSIBLE),
            (Ty::Named(own, _), Ty::Named(other, _)) if self.is_subtype(*own, *other) => {
                Some(SUBTYPE + self.types[*other].ancestors.len() as u32)
            }
            // The table's hierarchy is only a sketch.
            (Ty::Named(own, _), Ty::Named(other, _)) => {
                let open = self.library_id(*own).is_some() || self.types[*own].has_foreign_ancestor;
                (open && self.library_id(*other).is_some()).then_some(1)
            }
            (Ty::Closure, Ty::Named(other, _)) => match self.declaration(*other) {
                Some(declared) => (declared.kind == TypeKind::Interface).then_some(SUBTYPE),
                None => self.functional_method(*other).map(|_| SUBTYPE),
            },
            (Ty::Foreign { name: own, .. }, Ty::Foreign { name: other, .. }) if own == other => {
                Some(EXACT)
            }
            (Ty::Closure, Ty::Foreign { .. } | Ty::Closure) => Some(SUBTYPE),
            (Ty::Named(own, _), Ty::Foreign { .. }) if self.types[*own].has_foreign_ancestor => {
                Some(SUBTYPE)
            }
            (Ty::Foreign { .. }, Ty::Named(other, _)) => self.library_id(*other).map(|_| POSSIBLE),
            (Ty::Foreign { .. }, Ty::Foreign { .. }) => Some(POSSIBLE),
            (_, Ty::Foreign { .. }) => Some(1),
            _ => None,
        }
    }
}
