//! The types that no `main` of their own package reaches, entered as their users would.

use crate::Code;
use crate::limits::Limits;
use crate::plan::{LIBRARY, Plan, THRIFT};
use crate::solve::{Root, RootId, World};
use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};
use threadchart_ir::Name;
use threadchart_ir::{FileId, Flags, FunctionKind, PackageId, TypeKind};
use threadchart_pcfg::{Claim, Program, ProgramId, ProgramKind, ThreadKind};
use threadchart_resolve::{Expectation, Flow, FunctionKey, Home, Making, Selector, Target, TypeId};

/// What the mains reach.
#[derive(Default)]
pub(crate) struct Reached {
    /// By any main.
    functions: FxHashSet<FunctionKey>,
    /// By a main of their own package.
    types: FxHashSet<TypeId>,
    files: FxHashSet<FileId>,
}

/// The library's world, solved for all that the mains were not yet known to reach.
pub(crate) struct Begun<'a> {
    world: World<'a>,
    has_library: bool,
    /// The sites of each entry, and whose entry it is.
    entries: Vec<(crate::solve::SiteId, Subject)>,
    /// Entries that were left out, since the mains seemed to reach them.
    withheld: Vec<(Subject, FunctionKey)>,
    callers: Callers,
}

#[derive(Clone, Copy)]
enum Subject {
    Type(TypeId),
    File(FileId),
}

/// What the source calls, outside tests.
#[derive(Default)]
struct Called {
    functions: FixedBitSet,
    /// Called on a value whose type is not known.
    names: FxHashSet<Name>,
}

/// What shares one caller thread.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Unit {
    Type(TypeId),
    File(FileId),
    /// Everything in a package that does not synchronise by itself.
    Rest(PackageId),
}

impl Reached {
    pub fn in_world(plan: &Plan, world: &World) -> Self {
        let mut reached = Self {
            functions: world.frames.iter().map(|frame| frame.function).collect(),
            ..Self::default()
        };
        let callees = world.callees();
        for (package, mains) in mains_by_package(world.code, plan) {
            let roots: Vec<_> = mains.into_iter().map(RootId::new).collect();
            reached.add(world.code, package, world.functions_below(&roots, &callees));
        }
        reached
    }

    /// By the calls that declarations name, within each package: a quick first answer.
    fn by_declarations(code: &Code, plan: &Plan) -> Self {
        let mut reached = Self::default();
        for (package, mains) in mains_by_package(code, plan) {
            let mut pending: Vec<_> = mains.into_iter().map(|index| plan.mains[index]).collect();
            let mut seen = FxHashSet::default();
            while let Some(key) = pending.pop() {
                if code.package_of(key) == package && seen.insert(key) {
                    pending.extend(code.declared_callees(key));
                }
            }
            reached.add(code, package, seen.into_iter());
        }
        reached
    }

    fn add(
        &mut self,
        code: &Code,
        package: PackageId,
        functions: impl Iterator<Item = FunctionKey>,
    ) {
        for key in functions.filter(|&key| code.package_of(key) == package) {
            let made =
                code.summaries[key]
                    .statements
                    .iter()
                    .filter_map(|statement| match statement.flow {
                        Flow::Make {
                            what: Making::Instance(ty) | Making::Blank(ty),
                            ..
                        } => Some(ty),
                        _ => None,
                    });
            let is_own = |ty: &TypeId| matches!(code.catalog.types[*ty].home, Home::Source(file, _) if code.catalog.workspace.files[file].package == package);
            self.types
                .extend(made.filter(is_own).chain(code.catalog.functions[key].owner));
            self.files.insert(code.catalog.functions[key].at.file);
        }
    }

    fn has(&self, subject: Subject) -> bool {
        match subject {
            Subject::Type(id) => self.types.contains(&id),
            Subject::File(file) => self.files.contains(&file),
        }
    }
}

impl Called {
    fn in_code(code: &Code) -> Self {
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

fn mains_by_package(code: &Code, plan: &Plan) -> FxHashMap<PackageId, Vec<usize>> {
    let mut packages = FxHashMap::<_, Vec<_>>::default();
    for (index, &main) in plan.mains.iter().enumerate() {
        packages
            .entry(code.package_of(main))
            .or_default()
            .push(index);
    }
    packages
}

impl<'a> Begun<'a> {
    pub fn new(code: &'a Code<'a>, plan: &Plan) -> Self {
        let (catalog, mut world) = (
            &code.catalog,
            World::new(code, Limits::for_statements(THRIFT * code.statements)),
        );
        let program = world.programs.push(Program {
            name: LIBRARY.to_owned(),
            kind: ProgramKind::Library,
        });
        let callers = Callers {
            program,
            roots: FxHashMap::default(),
            of_files: FxHashMap::default(),
            of_types: FxHashMap::default(),
        };
        let mut begun = Self {
            world,
            has_library: plan.has_library,
            entries: Vec::new(),
            withheld: Vec::new(),
            callers,
        };
        if !plan.has_library {
            return begun;
        }
        let types = catalog.types.indices().filter(|&id| code.is_exposed(id));
        let called = Called::in_code(code);
        let members = types.flat_map(|id| {
            code.entries_of(id, &called)
                .into_iter()
                .map(move |key| (Subject::Type(id), key))
        });
        let free = catalog
            .functions
            .iter_enumerated()
            .filter(|&(key, function)| {
                function
                    .owner
                    .is_none_or(|owner| catalog.library_id(owner).is_some())
                    && code.is_public(key)
            });
        let reached = Reached::by_declarations(code, plan);
        let all = members.chain(free.map(|(key, function)| (Subject::File(function.at.file), key)));
        let (withheld, entries) = all.partition(|&(subject, _)| reached.has(subject));
        begun.withheld = withheld;
        if plan.mains.is_empty() {
            plan.enter_configured(&mut begun.world);
        }
        begun.expose(entries);
        begun
    }

    pub fn finish(mut self, reached: &Reached) -> World<'a> {
        if !self.has_library {
            self.world.programs.clear();
            return self.world;
        }
        let mut late = std::mem::take(&mut self.withheld);
        late.retain(|&(subject, _)| !reached.has(subject));
        self.expose(late);
        let nobody = self.world.roots.push(Root {
            name: String::new(),
            kind: ThreadKind::Caller,
            programs: Vec::new(),
            concurrent: false,
        });
        self.entries.extend(
            self.world
                .constructions()
                .into_iter()
                .map(|(site, ty)| (site, Subject::Type(ty))),
        );
        let ends = self
            .entries
            .iter()
            .filter(|&&(_, subject)| reached.has(subject));
        ends.for_each(|&(site, _)| self.world.disown(site, nobody));
        visit_unreached(&mut self.world, nobody, reached);
        self.world
    }

    fn expose(&mut self, entries: Vec<(Subject, FunctionKey)>) {
        let (code, catalog) = (self.world.code, &self.world.code.catalog);
        // A thread's body and a nested class's methods are usually run by the library itself.
        let (doubtful, certain): (Vec<_>, Vec<_>) = entries.into_iter().partition(|&(subject, key)| {
            matches!(subject, Subject::Type(id) if code.is_internal(id) || catalog.functional_method(id) == Some(catalog.functions[key].name))
        });
        certain
            .into_iter()
            .for_each(|(subject, key)| self.expose_one(subject, key));
        self.world.propagate();
        let is_unused = |&(subject, key): &(Subject, FunctionKey)| {
            !self.world.has_frame(key)
                && !matches!(subject, Subject::Type(id) if self.world.is_made(id))
        };
        for (subject, key) in doubtful.into_iter().filter(is_unused).collect::<Vec<_>>() {
            self.expose_one(subject, key);
        }
        self.world.settle();
    }

    fn expose_one(&mut self, subject: Subject, key: FunctionKey) {
        let root = self.callers.root(&mut self.world, subject);
        let class = match subject {
            Subject::Type(id) => Some(id),
            Subject::File(_) => None,
        };
        let first = self.world.sites.next_idx();
        self.world.expose(root, class, key);
        self.entries
            .extend((first.index()..self.world.sites.len()).map(|site| (site.into(), subject)));
    }
}

/// Code that no entry reaches has no thread, but its operations still have objects.
fn visit_unreached(world: &mut World, root: RootId, reached: &Reached) {
    let (code, catalog) = (world.code, &world.code.catalog);

    let wanted = |key: &FunctionKey| {
        code.is_runnable(*key)
            && !catalog.functions[*key].flags.contains(Flags::TEST_CODE)
            && code.has_operations(*key)
    };
    let wanted: Vec<_> = catalog
        .functions
        .indices()
        .filter(|key| !reached.functions.contains(key))
        .filter(wanted)
        .collect();
    // First through the function around each closure, which gives it its captures.
    for through_enclosing in [true, false] {
        for &key in &wanted {
            let start = if through_enclosing {
                code.outermost(key)
            } else {
                key
            };
            if !world.has_frame(key) && !world.has_frame(start) {
                world.expose(root, catalog.functions[start].owner, start);
            }
        }
        world.settle();
    }
}

struct Callers {
    program: ProgramId,
    roots: FxHashMap<Unit, RootId>,
    of_types: FxHashMap<TypeId, (Unit, bool)>,
    of_files: FxHashMap<FileId, (Unit, bool)>,
}

impl Callers {
    fn root(&mut self, world: &mut World, subject: Subject) -> RootId {
        let (unit, concurrent) = match subject {
            Subject::Type(id) => *self
                .of_types
                .entry(id)
                .or_insert_with(|| world.code.unit_of_type(id)),
            Subject::File(file) => *self
                .of_files
                .entry(file)
                .or_insert_with(|| world.code.unit_of_file(file)),
        };
        *self.roots.entry(unit).or_insert_with(|| {
            let catalog = &world.code.catalog;
            let subject = match unit {
                Unit::Type(id) => catalog.types[id].name.to_string(),
                Unit::File(file) => catalog.workspace.files[file].shown_path.clone(),
                Unit::Rest(package) => catalog.workspace.packages[package].name.clone(),
            };
            let who = if concurrent { "callers" } else { "caller" };
            let name = if subject.is_empty() {
                who.to_owned()
            } else {
                format!("{who} of {subject}")
            };
            world.roots.push(Root {
                name,
                kind: ThreadKind::Caller,
                programs: vec![self.program],
                concurrent,
            })
        })
    }
}

impl Code<'_> {
    fn is_public(&self, key: FunctionKey) -> bool {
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

    fn package_of(&self, key: FunctionKey) -> PackageId {
        self.catalog.workspace.files[self.catalog.functions[key].at.file].package
    }

    fn declared_callees(&self, key: FunctionKey) -> impl Iterator<Item = FunctionKey> {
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
    fn is_exposed(&self, id: TypeId) -> bool {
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

    fn is_internal(&self, id: TypeId) -> bool {
        self.catalog.types[id].outer.is_some()
            && !self.catalog.type_flags(id).contains(Flags::PUBLIC)
    }

    /// Its public functions; and if threads share it, those of its package that nothing here calls,
    /// since their callers must be elsewhere.
    fn entries_of(&self, id: TypeId, called: &Called) -> Vec<FunctionKey> {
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

    fn unit_of_type(&self, id: TypeId) -> (Unit, bool) {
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

    fn unit_of_file(&self, file: FileId) -> (Unit, bool) {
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

    fn has_operations(&self, key: FunctionKey) -> bool {
        let is_expected = |flow: &Flow| matches!(flow, Flow::Call(call) if call.expectation != Expectation::Nothing);
        self.summaries[key].synchronises
            || self.summaries[key]
                .statements
                .iter()
                .any(|it| is_expected(&it.flow))
    }

    fn outermost(&self, key: FunctionKey) -> FunctionKey {
        let mut at = self.catalog.functions[key].at;
        while let Some(outer) = self.catalog.workspace.function(at).enclosing {
            at.function = outer;
        }
        self.catalog.key(at)
    }
}
