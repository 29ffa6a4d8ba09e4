//! The types that no `main` of their own package reaches, entered as their users would.
//!
//! An example shows only one use of a library, so it takes nothing from it.

use crate::Code;
use crate::limits::Limits;
use crate::plan::{LIBRARY, Plan, THRIFT};
use crate::solve::{Root, RootId, World};
use crate::surface::{Called, Unit};
use rustc_hash::{FxHashMap, FxHashSet};
use threadchart_ir::{CrateKind, FileId, Flags, PackageId};
use threadchart_pcfg::{Program, ProgramId, ProgramKind, ThreadKind};
use threadchart_resolve::{Flow, FunctionKey, Home, Making, TypeId};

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

/// The code that is no library once a main reaches it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Territory {
    package: PackageId,
    is_of_example: bool,
}

#[derive(Clone, Copy)]
enum Subject {
    Type(TypeId),
    File(FileId),
}

impl Territory {
    fn of(code: &Code, main: FunctionKey) -> Self {
        let file = code.catalog.functions[main].at.file;
        Self {
            package: code.package_of(main),
            is_of_example: code.catalog.crate_kind(file) == Some(CrateKind::Example),
        }
    }

    fn has(self, code: &Code, file: FileId) -> bool {
        code.catalog.workspace.files[file].package == self.package
            && !(self.is_of_example && code.catalog.crate_kind(file) == Some(CrateKind::Library))
    }

    fn has_function(self, code: &Code, key: FunctionKey) -> bool {
        self.has(code, code.catalog.functions[key].at.file)
    }
}

impl Reached {
    pub fn in_world(plan: &Plan, world: &World) -> Self {
        let mut reached = Self {
            functions: world.frames.iter().map(|frame| frame.function).collect(),
            ..Self::default()
        };
        let callees = world.callees();
        for (territory, mains) in mains_by_territory(world.code, plan) {
            let roots: Vec<_> = mains.into_iter().map(RootId::new).collect();
            reached.add(
                world.code,
                territory,
                world.functions_below(&roots, &callees),
            );
        }
        reached
    }

    /// By the calls that declarations name, within each package: a quick first answer.
    fn by_declarations(code: &Code, plan: &Plan) -> Self {
        let mut reached = Self::default();
        for (territory, mains) in mains_by_territory(code, plan) {
            let mut pending: Vec<_> = mains.into_iter().map(|index| plan.mains[index]).collect();
            let mut seen = FxHashSet::default();
            while let Some(key) = pending.pop() {
                if territory.has_function(code, key) && seen.insert(key) {
                    pending.extend(code.declared_callees(key));
                }
            }
            reached.add(code, territory, seen.into_iter());
        }
        reached
    }

    fn add(
        &mut self,
        code: &Code,
        territory: Territory,
        functions: impl Iterator<Item = FunctionKey>,
    ) {
        for key in functions.filter(|&key| territory.has_function(code, key)) {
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
            let is_own = |ty: &TypeId| matches!(code.catalog.types[*ty].home, Home::Source(file, _) if territory.has(code, file));
            self.types
                .extend(made.chain(code.catalog.functions[key].owner).filter(is_own));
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

fn mains_by_territory(code: &Code, plan: &Plan) -> FxHashMap<Territory, Vec<usize>> {
    let mut territories = FxHashMap::<_, Vec<_>>::default();
    for (index, &main) in plan.mains.iter().enumerate() {
        territories
            .entry(Territory::of(code, main))
            .or_default()
            .push(index);
    }
    territories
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
            priority: None,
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
            && !catalog.functions[*key]
                .flags
                .intersects(Flags::TEST_CODE | Flags::GENERATED)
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
                priority: None,
            })
        })
    }
}
