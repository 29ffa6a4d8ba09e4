//! The programs of a workspace, and where each is entered.

use crate::limits::Limits;
use crate::solve::{Root, RootId, World};
use crate::{Code, UnknownEntry};
use rustc_hash::{FxHashMap, FxHashSet};
use threadchart_ir::{FileId, Flags, FunctionKind, Language, Name, PackageId, TypeKind};
use threadchart_pcfg::{Program, ProgramId, ProgramKind, ThreadKind};
use threadchart_resolve::{Expectation, Flow, FunctionKey, Home, Selector, Target, TypeId};

const LIBRARY: &str = "library";

pub(crate) struct Plan {
    mains: Vec<FunctionKey>,
    tests: Vec<FunctionKey>,
    has_library: bool,
    /// From the table's `entries`, with whether several threads can run each.
    configured: Vec<(FunctionKey, bool)>,
    limits: Limits,
}

/// What the mains reach.
pub(crate) struct Reached {
    /// By any main.
    functions: FxHashSet<FunctionKey>,
    /// By a main of their own package.
    types: FxHashSet<TypeId>,
    files: FxHashSet<FileId>,
}

/// What shares one caller thread.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Unit {
    Type(TypeId),
    File(FileId),
    /// Everything in a package that does not synchronise by itself.
    Rest(PackageId),
}

impl Plan {
    pub fn new(code: &Code) -> Result<Self, UnknownEntry> {
        let catalog = &code.catalog;
        let statements = code
            .summaries
            .iter()
            .map(|summary| summary.statements.len())
            .sum();
        let mut plan = Self {
            mains: Vec::new(),
            tests: Vec::new(),
            has_library: true,
            configured: Vec::new(),
            limits: Limits::for_statements(statements),
        };
        let main = Name::from("main");
        for (key, function) in catalog.functions.iter_enumerated() {
            if !code.is_runnable(key) || function.kind != FunctionKind::Named {
                continue;
            }
            let is_main = function.name == main && code.has_main_signature(key);
            if function.flags.contains(Flags::TEST)
                || is_main && function.flags.contains(Flags::TEST_CODE)
            {
                plan.tests.push(key);
            } else if is_main {
                plan.mains.push(key);
            } else if let Some(entry) = catalog
                .library
                .entries
                .iter()
                .find(|entry| code.is_entry(key, entry))
            {
                plan.configured.push((key, entry.concurrent));
            }
        }
        if let Some(wanted) = &code.options.entry {
            plan.keep_only(code, wanted)?;
        }
        Ok(plan)
    }

    pub fn solve_mains<'a>(&self, code: &'a Code<'a>) -> World<'a> {
        let mut world = World::new(code, self.limits);
        world.publish_instances(
            self.configured
                .iter()
                .filter_map(|&(key, _)| code.catalog.functions[key].owner),
        );
        for &main in &self.mains {
            let root = add_program(&mut world, code.program_name(main), ProgramKind::Main);
            world.enter(root, main);
        }
        self.enter_configured(&mut world);
        world.settle();
        world
    }

    pub fn solve_tests<'a>(&self, code: &'a Code<'a>) -> World<'a> {
        let (catalog, mut world) = (&code.catalog, World::new(code, self.limits));
        for &test in &self.tests {
            let root = add_program(&mut world, code.program_name(test), ProgramKind::Test);
            let owner = catalog.functions[test].owner;
            let annotated = |names: &'a FxHashSet<Name>| {
                let members = owner.into_iter().flat_map(|owner| catalog.lineage(owner));
                members
                    .flat_map(|id| catalog.types[id].members.iter().copied())
                    .filter(move |&key| {
                        code.attributes(key)
                            .iter()
                            .any(|attribute| names.contains(attribute))
                    })
            };
            let steps = annotated(&catalog.library.before_test)
                .chain([test])
                .chain(annotated(&catalog.library.after_test));
            world.run_on_new_instance(
                root,
                owner.filter(|_| catalog.functions[test].has_receiver),
                steps,
            );
        }
        world.settle();
        world
    }

    pub fn reached_by(&self, world: &World) -> Reached {
        let (catalog, mut packages) = (&world.code.catalog, FxHashMap::<_, Vec<_>>::default());
        let package_of =
            |key: FunctionKey| catalog.workspace.files[catalog.functions[key].at.file].package;
        for (index, &main) in self.mains.iter().enumerate() {
            packages
                .entry(package_of(main))
                .or_default()
                .push(RootId::new(index));
        }
        let functions = world.frames.iter().map(|frame| frame.function).collect();
        let mut reached = Reached {
            functions,
            types: FxHashSet::default(),
            files: FxHashSet::default(),
        };
        let callees = world.callees();
        for (package, roots) in packages {
            for key in world
                .functions_below(&roots, &callees)
                .filter(|&key| package_of(key) == package)
            {
                reached.types.extend(catalog.functions[key].owner);
                reached.files.insert(catalog.functions[key].at.file);
            }
        }
        reached
    }

    pub fn solve_library<'a>(&self, code: &'a Code<'a>, reached: &Reached) -> World<'a> {
        let (catalog, mut world) = (&code.catalog, World::new(code, self.limits));
        if !self.has_library {
            return world;
        }
        let program = world.programs.push(Program {
            name: LIBRARY.to_owned(),
            kind: ProgramKind::Library,
        });
        let mut callers = Callers {
            program,
            roots: FxHashMap::default(),
        };
        // A thread's body and a nested class's methods are usually run by the library itself.
        let mut doubtful = Vec::new();
        for id in catalog
            .types
            .indices()
            .filter(|id| code.is_exposed(*id) && !reached.types.contains(id))
        {
            let (entries, is_nested) = (code.public_functions(id), code.is_internal(id));
            let root = callers.root(&mut world, code.unit_of_type(id));
            let body = catalog.functional_method(id);
            for key in entries {
                match is_nested || Some(catalog.functions[key].name) == body {
                    true => doubtful.push((root, id, key)),
                    false => world.expose(root, Some(id), key),
                }
            }
        }
        for (key, function) in catalog.functions.iter_enumerated() {
            let is_free = function
                .owner
                .is_none_or(|owner| catalog.library_id(owner).is_some());
            if is_free && code.is_public(key) && !reached.files.contains(&function.at.file) {
                let root = callers.root(&mut world, code.unit_of_file(function.at.file));
                world.expose(root, None, key);
            }
        }
        if self.mains.is_empty() {
            self.enter_configured(&mut world);
        }
        world.propagate();
        let unused: Vec<_> = doubtful
            .into_iter()
            .filter(|&(_, id, key)| !world.has_frame(key) && !world.is_made(id))
            .collect();
        for (root, id, key) in unused {
            world.expose(root, Some(id), key);
        }
        world.settle();
        visit_unreached(&mut world, reached);
        world
    }

    fn enter_configured(&self, world: &mut World) {
        let programs: Vec<_> = world.programs.indices().collect();
        for &(key, concurrent) in self.configured.iter().filter(|_| !programs.is_empty()) {
            let name = world.code.program_name(key);
            let root = world.roots.push(Root {
                name,
                kind: ThreadKind::Caller,
                programs: programs.clone(),
                concurrent,
            });
            world.expose(root, world.code.catalog.functions[key].owner, key);
        }
    }

    fn keep_only(&mut self, code: &Code, wanted: &str) -> Result<(), UnknownEntry> {
        self.has_library = wanted == LIBRARY;
        let all: Vec<_> = self
            .mains
            .iter()
            .chain(&self.tests)
            .map(|&key| (key, code.program_name(key)))
            .collect();
        let file_of = |key: FunctionKey| {
            &code.catalog.workspace.files[code.catalog.functions[key].at.file].shown_path
        };
        let spelled = |text: &str| text.replace("::", ".");
        let exact = |(key, name): &&(FunctionKey, String)| {
            spelled(name) == spelled(wanted) || file_of(*key) == wanted
        };
        let partly = |(_, name): &&(FunctionKey, String)| {
            format!(".{}.", spelled(name)).contains(&format!(".{}.", spelled(wanted)))
        };
        let mut found: Vec<_> = all.iter().filter(exact).collect();
        if found.is_empty() {
            found = all.iter().filter(partly).collect();
        }
        match found[..] {
            _ if self.has_library => self.tests.clear(),
            [(chosen, _)] => {
                self.mains.retain(|key| key == chosen);
                self.tests.retain(|key| key == chosen);
            }
            [] => {
                let names = all
                    .iter()
                    .map(|(_, name)| name.clone())
                    .chain([LIBRARY.to_owned()]);
                return Err(UnknownEntry {
                    candidates: names.collect(),
                });
            }
            _ => {
                return Err(UnknownEntry {
                    candidates: found.iter().map(|(key, _)| file_of(*key).clone()).collect(),
                });
            }
        }
        if self.has_library {
            self.mains.clear();
        }
        Ok(())
    }
}

fn add_program(world: &mut World, name: String, kind: ProgramKind) -> RootId {
    let programs = vec![world.programs.push(Program {
        name: name.clone(),
        kind,
    })];
    let name = if kind == ProgramKind::Main {
        "main".to_owned()
    } else {
        name
    };
    world.roots.push(Root {
        name,
        kind: ThreadKind::Main,
        programs,
        concurrent: false,
    })
}

/// Code that no entry reaches has no thread, but its operations still have objects.
fn visit_unreached(world: &mut World, reached: &Reached) {
    let (code, catalog) = (world.code, &world.code.catalog);
    let root = world.roots.push(Root {
        name: String::new(),
        kind: ThreadKind::Caller,
        programs: Vec::new(),
        concurrent: false,
    });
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
}

impl Callers {
    fn root(&mut self, world: &mut World, (unit, concurrent): (Unit, bool)) -> RootId {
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
    fn attributes(&self, key: FunctionKey) -> &[Name] {
        &self
            .catalog
            .workspace
            .function(self.catalog.functions[key].at)
            .attributes
    }

    fn is_runnable(&self, key: FunctionKey) -> bool {
        let function = &self.catalog.functions[key];
        !function
            .flags
            .intersects(Flags::NOT_BUILT | Flags::ABSTRACT)
            && self.catalog.workspace.files[function.at.file].in_scope
    }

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

    fn has_main_signature(&self, key: FunctionKey) -> bool {
        let (function, count) = (
            &self.catalog.functions[key],
            self.catalog.parameter_count(key),
        );
        match self.catalog.workspace.files[function.at.file].language {
            Language::Rust => function.owner.is_none() && count == 0,
            Language::Java => count <= 1 && !function.flags.contains(Flags::PRIVATE),
        }
    }

    fn is_entry(&self, key: FunctionKey, entry: &threadchart_effects::EntryPoint) -> bool {
        let named = entry.function.as_ref().is_some_and(|written| {
            let mut segments = written
                .rsplit(['.', ':'])
                .filter(|segment| !segment.is_empty());
            let function = &self.catalog.functions[key];
            let owner = function.owner.map(|owner| self.catalog.types[owner].name);
            segments.next() == Some(&function.name)
                && owner.is_none_or(|owner| segments.next() == Some(&owner))
        });
        named
            || self
                .attributes(key)
                .iter()
                .any(|it| Some(it.as_str()) == entry.annotation.as_deref())
    }

    fn program_name(&self, key: FunctionKey) -> String {
        let (workspace, function) = (self.catalog.workspace, &self.catalog.functions[key]);
        let own = workspace.function_name(function.at);
        if function.owner.is_some() {
            return own;
        }
        let file = &workspace.files[function.at.file];
        let root = workspace.packages[file.package]
            .crates
            .iter()
            .find(|root| root.file == function.at.file);
        match root {
            Some(root) => format!("{}::{own}", root.name),
            None => format!(
                "{}::{own}",
                file.path.file_stem().unwrap_or_default().to_string_lossy()
            ),
        }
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

    /// Its own, and those that it inherits from a class that synchronises.
    fn public_functions(&self, id: TypeId) -> Vec<FunctionKey> {
        let catalog = &self.catalog;
        let is_class = |id| {
            catalog
                .declaration(id)
                .is_some_and(|it| it.kind != TypeKind::Interface)
        };
        let inherits = self.synchronises(id);
        let parents = catalog.types[id]
            .ancestors
            .iter()
            .filter(|&&it| inherits && is_class(it) && self.synchronises(it));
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
        let marked = catalog.declaration(id).is_some_and(|it| {
            it.attributes
                .iter()
                .any(|it| catalog.library.thread_safe.contains(it))
        });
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
    fn locks(&self, key: FunctionKey) -> bool {
        self.summaries[key].locks
            || self.summaries[key]
                .statements
                .iter()
                .any(|statement| match &statement.flow {
                    Flow::Call(call) => match call.target {
                        Target::Function(callee)
                        | Target::Dispatch(Selector {
                            declared: Some(callee),
                            ..
                        }) => self.summaries[callee].keeps_lock,
                        _ => false,
                    },
                    _ => false,
                })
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
