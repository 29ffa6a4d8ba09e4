//! What a library offers its users: the functions that they can call, and which share a caller.

use crate::Code;
use crate::limits::Limits;
use crate::plan::THRIFT;
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;
use threadchart_ir::{FileId, Flags, FunctionKind, Name, PackageId, TypeKind};
use threadchart_pcfg::Claim;
use threadchart_resolve::{Expectation, Flow, FunctionKey, Home, Making, Selector, Target, TypeId};

/// What the source calls, outside tests.
#[derive(Default)]
pub(crate) struct Called {
    functions: FixedBitSet,
    /// Called on a value whose type is not known.
    names: FxHashSet<Name>,
}

/// What shares one caller thread.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Unit {
    Type(TypeId),
    File(FileId),
    /// Everything in a package that does not synchronise by itself.
    Rest(PackageId),
}

impl Called {
    pub fn in_code(code: &Code) -> Self {
        let mut called = Self {
            functions: FixedBitSet::with_capacity(code.summaries.len()),
            ..Self::default()
        };
        let functions = code.catalog.functions.iter().zip(&code.summaries);
        let built = functions.filter(|it| !it.0.flags.contains(Flags::TEST_CODE));
        for statement in built.flat_map(|it| &it.1.statements) {
            let target = match &statement.flow {
                Flow::Call(call) => call.target,
                Flow::Make {
                    what: Making::Function(target),
                    ..
                } => **target,
                _ => continue,
            };
            match target {
                Target::Function(key)
                | Target::Dispatch(Selector {
                    declared: Some(key),
                    ..
                }) => called.functions.insert(key.index()),
                Target::Dispatch(selector) => drop(called.names.insert(selector.name)),
                _ => {}
            }
        }
        called
    }
}

impl Code<'_> {
    pub(crate) fn is_public(&self, key: FunctionKey) -> bool {
        let function = &self.catalog.functions[key];
        let is_callable = matches!(
            function.kind,
            FunctionKind::Named | FunctionKind::Constructor
        );
        is_callable
            && function.flags.contains(Flags::PUBLIC)
            && !function.flags.contains(Flags::TEST_CODE)
            && self.is_runnable(key)
    }

    pub(crate) fn package_of(&self, key: FunctionKey) -> PackageId {
        self.catalog.workspace.files[self.catalog.functions[key].at.file].package
    }

    pub(crate) fn declared_callees(&self, key: FunctionKey) -> impl Iterator<Item = FunctionKey> {
        self.summaries[key]
            .statements
            .iter()
            .filter_map(|statement| match &statement.flow {
                Flow::Call(call) => match call.target {
                    Target::Function(callee)
                    | Target::Dispatch(Selector {
                        declared: Some(callee),
                        ..
                    }) => Some(callee),
                    _ => None,
                },
                &Flow::Make {
                    what: Making::Closure(callee),
                    ..
                } => Some(callee),
                _ => None,
            })
    }

    /// Whether a user can get hold of the type.
    pub(crate) fn is_exposed(&self, id: TypeId) -> bool {
        let (catalog, info) = (&self.catalog, &self.catalog.types[id]);
        let (Home::Source(file, _), Some(declared)) = (info.home, catalog.declaration(id)) else {
            return false;
        };
        let source = &catalog.workspace.files[file];
        let is_local = matches!(
            source.ir.scopes[declared.scope].kind,
            threadchart_ir::ScopeKind::Function(_)
        );
        let is_hidden = info.outer.is_some() && declared.flags.contains(Flags::PRIVATE);
        source.in_scope
            && !is_local
            && !is_hidden
            && !info.name.is_empty()
            && !catalog
                .type_flags(id)
                .intersects(Flags::TEST_CODE | Flags::NOT_BUILT)
    }

    pub(crate) fn is_internal(&self, id: TypeId) -> bool {
        self.catalog.types[id].outer.is_some()
            && !self.catalog.type_flags(id).contains(Flags::PUBLIC)
    }

    /// Its public functions; and if threads share it, those of its package that nothing here calls,
    /// since their callers must be elsewhere.
    pub(crate) fn entries_of(&self, id: TypeId, called: &Called) -> Vec<FunctionKey> {
        let (catalog, info) = (&self.catalog, &self.catalog.types[id]);
        let is_spare = |&key: &FunctionKey| {
            let function = &catalog.functions[key];
            let mut inherited = info
                .ancestors
                .iter()
                .flat_map(|&it| &catalog.types[it].members);
            !function
                .flags
                .intersects(Flags::PUBLIC | Flags::PRIVATE | Flags::PROTECTED | Flags::TEST_CODE)
                && function.kind == FunctionKind::Named
                && self.is_runnable(key)
                && !called.functions.contains(key.index())
                && !called.names.contains(&function.name)
                && !inherited.any(|&it| catalog.functions[it].name == function.name)
        };
        let mut spare: Vec<_> = info.members.iter().copied().filter(is_spare).collect();
        if !spare.is_empty() && !matches!(self.unit_of_type(id), (Unit::Type(_), _)) {
            spare.clear();
        }
        [self.public_functions(id), spare].concat()
    }

    /// Its own, and those that it inherits from a class that synchronises.
    fn public_functions(&self, id: TypeId) -> Vec<FunctionKey> {
        let catalog = &self.catalog;
        let is_class = |id| {
            catalog
                .declaration(id)
                .is_some_and(|it| it.kind != TypeKind::Interface)
        };
        // Large code cannot afford to enter a class again for each subclass that adds no lock.
        let is_ample = !Limits::for_statements(THRIFT * self.statements).is_coarse();
        let matters = |id: TypeId| {
            self.synchronises(id)
                || is_ample && matches!(self.claims.of_types[id], Claim::ThreadSafe | Claim::Locks)
        };
        let inherits = matters(id);
        let parents = catalog.types[id]
            .ancestors
            .iter()
            .filter(|&&it| inherits && is_class(it) && matters(it));
        let inherited = parents
            .flat_map(|&parent| &catalog.types[parent].members)
            .filter(|&&key| {
                catalog.functions[key].has_receiver
                    && catalog.functions[key].kind == FunctionKind::Named
            });
        catalog.types[id]
            .members
            .iter()
            .chain(inherited)
            .copied()
            .filter(|&key| self.is_public(key))
            .collect()
    }

    pub(crate) fn unit_of_type(&self, id: TypeId) -> (Unit, bool) {
        let catalog = &self.catalog;
        let marked = matches!(self.claims.of_types[id], Claim::ThreadSafe | Claim::Locks);
        let mut members = catalog
            .lineage(id)
            .flat_map(|id| &catalog.types[id].members);
        let concurrent = marked || members.any(|&key| self.locks(key));
        match catalog.types[id].home {
            Home::Source(file, _) if !concurrent && !self.synchronises(id) => {
                (Unit::Rest(catalog.workspace.files[file].package), false)
            }
            _ => (Unit::Type(id), concurrent),
        }
    }

    pub(crate) fn unit_of_file(&self, file: FileId) -> (Unit, bool) {
        let source = &self.catalog.workspace.files[file];
        let keys = source.ir.functions.indices().map(|function| {
            self.catalog
                .key(threadchart_ir::FunctionRef { file, function })
        });
        let is_free = |key: &FunctionKey| {
            let function = &self.catalog.functions[self.outermost(*key)];
            function.owner.is_none() && !function.flags.contains(Flags::TEST_CODE)
        };
        let free: Vec<_> = keys.filter(is_free).collect();
        match free
            .iter()
            .any(|&key| self.summaries[key].synchronises || self.locks(key))
        {
            true => (
                Unit::File(file),
                free.iter()
                    .any(|&key| self.locks(key) && self.outermost(key) == key),
            ),
            false => (Unit::Rest(source.package), false),
        }
    }

    fn synchronises(&self, id: TypeId) -> bool {
        self.catalog.types[id]
            .members
            .iter()
            .any(|&key| self.summaries[key].synchronises)
    }

    /// By itself, or through a wrapper.
    pub(crate) fn locks(&self, key: FunctionKey) -> bool {
        self.summaries[key].locks
            || self
                .declared_callees(key)
                .any(|callee| self.summaries[callee].keeps_lock)
    }

    pub(crate) fn has_operations(&self, key: FunctionKey) -> bool {
        let is_expected = |flow: &Flow| matches!(flow, Flow::Call(call) if call.expectation != Expectation::Nothing);
        self.summaries[key].synchronises
            || self.summaries[key]
                .statements
                .iter()
                .any(|it| is_expected(&it.flow))
    }

    pub(crate) fn outermost(&self, key: FunctionKey) -> FunctionKey {
        let mut at = self.catalog.functions[key].at;
        while let Some(outer) = self.catalog.workspace.function(at).enclosing {
            at.function = outer;
        }
        self.catalog.key(at)
    }
}
