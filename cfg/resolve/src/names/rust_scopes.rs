//! What a name means in one Rust scope: an item declared there, or one that a `use` brings.

use super::crates::Module;
use super::rust::{Found, Item, MAX_ALTERNATIVES, Namespace};
use super::{MAX_DEPTH, Names};
use smallvec::SmallVec;
use std::rc::Rc;
use threadchart_ir::{Flags, Import, Name};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Query {
    pub scope: Module,
    pub name: Name,
    pub namespace: Namespace,
    pub sees_private: bool,
}

pub(super) type Globs<'c> = Rc<[(Found, &'c Import)]>;

impl<'c> Names<'c> {
    pub(super) fn in_scope(&mut self, query: Query) -> Found {
        // A module that imports nothing is answered at once, and is not worth remembering.
        let scopes = &self.ir(query.scope.0).scopes;
        if scopes
            .get(query.scope.1)
            .is_none_or(|scope| scope.imports.is_empty())
        {
            return self.declared_item(query).unwrap_or_default();
        }
        if let Some(known) = self.items.get(&query) {
            return known.clone();
        }
        if self.depth > MAX_DEPTH {
            return Found::default();
        }
        // Imports can form cycles, which stop at this.
        self.items.insert(query, Found::default());
        self.depth += 1;
        let found = match self.declared_item(query) {
            Some(mut found) => {
                // A function and a `use` of one name can only be `cfg` alternatives.
                if matches!(found.item, Some(Item::Functions(_))) {
                    let imports = scopes[query.scope.1].imports.iter();
                    for import in imports.filter(|it| {
                        it.binds == Some(query.name) && !it.flags.contains(Flags::NOT_BUILT)
                    }) {
                        found.add_alternative(self.path_in(
                            query.scope,
                            &import.path,
                            query.namespace,
                        ));
                    }
                }
                found
            }
            None => self.imported_item(query),
        };
        self.depth -= 1;
        self.items.insert(query, found.clone());
        found
    }

    fn declared_item(
        &self,
        Query {
            scope: (file, scope),
            name,
            namespace,
            ..
        }: Query,
    ) -> Option<Found> {
        let items = self.catalog.index.crates.files[file]
            .items
            .get(&(scope, name))?;
        let functions = items.iter().flat_map(|item| match item {
            Item::Functions(functions) if namespace == Namespace::Values => &functions[..],
            _ => &[],
        });
        let functions: SmallVec<_> = functions.copied().collect();
        if !functions.is_empty() {
            return Some(Found::of(Item::Functions(functions)));
        }
        let fitting = items.iter().filter(|item| match item {
            Item::Type(_) | Item::Alias(..) => true,
            Item::Module(..) => namespace == Namespace::Types,
            _ => namespace == Namespace::Values && !matches!(item, Item::Functions(_)),
        });
        let mut found = Found::of(
            fitting
                .clone()
                .min_by_key(|item| self.is_for_tests(item))?
                .clone(),
        );
        fitting
            .filter(|item| !self.is_for_tests(item))
            .for_each(|item| found.add_alternative(Found::of(item.clone())));
        Some(found)
    }

    fn imported_item(&mut self, query: Query) -> Found {
        let Query {
            scope: (file, scope),
            name,
            namespace,
            sees_private,
        } = query;
        let Some(declared) = self.ir(file).scopes.get(scope) else {
            return Found::default();
        };
        let is_visible = |import: &Import| {
            !import.flags.contains(Flags::NOT_BUILT)
                && (sees_private || !import.flags.contains(Flags::PRIVATE))
        };
        let mut candidates = Vec::new();
        for import in declared
            .imports
            .iter()
            .filter(|import| import.binds == Some(name) && is_visible(import))
        {
            let mut found = self.path_in((file, scope), &import.path, namespace);
            // `use other_crate as name;`
            if found.is_nothing()
                && namespace == Namespace::Types
                && matches!(import.path[..], [only] if only != name)
            {
                found = Found::of(Item::Foreign { standard: false });
            }
            candidates.push((found, import.flags));
        }
        if candidates.iter().all(|(found, _)| found.is_nothing()) {
            let globs = self.globs((file, scope));
            for (from, import) in globs.iter().filter(|(_, import)| is_visible(import)) {
                let found = match from.item {
                    Some(Item::Module(file, scope))
                        if from.listed.is_none() && from.others.is_empty() =>
                    {
                        let sees_private =
                            import.path.iter().all(|&it| it == "super" || it == "crate");
                        self.in_scope(Query {
                            scope: (file, scope),
                            name,
                            namespace,
                            sees_private,
                        })
                    }
                    _ => self.member(from, name, namespace),
                };
                if !found.is_nothing() {
                    candidates.push((found, import.flags));
                }
            }
        }
        // Of `cfg` alternatives, prefer one that is known, and that is not just for tests.
        let rank = |(found, flags): &(Found, Flags)| {
            let for_tests = found
                .item
                .as_ref()
                .is_some_and(|item| self.is_for_tests(item));
            (
                found.is_nothing(),
                for_tests || flags.contains(Flags::TEST_CODE),
                found.is_vague(),
            )
        };
        candidates.sort_by_key(rank);
        let best = candidates.first().map(rank);
        let mut equals = candidates
            .iter()
            .take_while(|it| Some(rank(it)) == best)
            .map(|(found, _)| found.clone());
        let mut found = equals.next().unwrap_or_default();
        equals.for_each(|other| found.add_alternative(other));
        found
    }

    /// What each `use …::*` of a scope imports from.
    fn globs(&mut self, (file, scope): Module) -> Globs<'c> {
        if let Some(known) = self.globs.get(&(file, scope)) {
            return Rc::clone(known);
        }
        let mut globs = Vec::new();
        self.globs.insert((file, scope), Rc::default());
        for import in self.ir(file).scopes[scope]
            .imports
            .iter()
            .filter(|it| it.binds.is_none())
        {
            let mut from = self.path_in((file, scope), &import.path, Namespace::Types);
            // Any name could come from a foreign glob, so it proves nothing.
            from.item
                .take_if(|item| matches!(item, Item::Foreign { .. }));
            globs.push((from, import));
            // A later glob's path may start with a name that an earlier one brings.
            self.globs.insert(
                (file, scope),
                globs.iter().take(MAX_ALTERNATIVES).cloned().collect(),
            );
        }
        self.globs.insert((file, scope), globs.into());
        Rc::clone(&self.globs[&(file, scope)])
    }

    fn is_for_tests(&self, item: &Item) -> bool {
        let catalog = self.catalog;
        let flags = match *item {
            Item::Module(file, scope) => {
                catalog.file_flags[file]
                    | self
                        .ir(file)
                        .scopes
                        .get(scope)
                        .map_or(Flags::empty(), |it| it.flags)
            }
            Item::Type(id) => catalog.type_flags(id),
            _ => Flags::empty(),
        };
        flags.contains(Flags::TEST_CODE)
    }
}
