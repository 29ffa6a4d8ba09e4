//! The programs of a workspace, and where each is entered.

use crate::handlers::Handler;
use crate::limits::Limits;
use crate::solve::{Root, RootId, World};
use crate::{Code, UnknownEntry};
use rustc_hash::{FxHashMap, FxHashSet};
use threadchart_effects::EntryRole;
use threadchart_ir::{Flags, FunctionKind, Name};
use threadchart_pcfg::{Priority, Program, ProgramKind, ThreadKind};
use threadchart_resolve::FunctionKey;

/// Tests and libraries have many entries, each of which says little, so they get the limits of
/// code this many times as large.
pub(crate) const THRIFT: usize = 6;
const MANY_TESTS: usize = 500;
pub(crate) const LIBRARY: &str = "library";

pub(crate) struct Plan {
    pub mains: Vec<FunctionKey>,
    tests: Vec<FunctionKey>,
    pub has_library: bool,
    /// The mains only say what is no library.
    pub is_library_alone: bool,
    /// From the table's `entries`, with whether several threads can run each.
    configured: Vec<(FunctionKey, bool)>,
    /// The mains that run on bare metal, with their priorities.
    firmware: FxHashMap<FunctionKey, Priority>,
    handlers: Vec<Handler>,
}

impl Plan {
    pub fn new(code: &Code) -> Result<Self, UnknownEntry> {
        let catalog = &code.catalog;

        let mut plan = Self {
            mains: Vec::new(),
            tests: Vec::new(),
            has_library: true,
            is_library_alone: false,
            configured: Vec::new(),
            firmware: FxHashMap::default(),
            handlers: Vec::new(),
        };
        let main = Name::from("main");
        for (key, function) in catalog.functions.iter_enumerated() {
            if !code.is_runnable(key) || function.kind != FunctionKind::Named {
                continue;
            }
            let entry = code.entry_point(key);
            let priority = match entry.map(|it| it.role) {
                Some(EntryRole::Main) => Some(Priority::THREAD_MODE),
                Some(EntryRole::Setup) => Some(Priority::Setup),
                _ => None,
            };
            plan.firmware.extend(priority.map(|it| (key, it)));
            let is_main =
                priority.is_some() || function.name == main && code.has_main_signature(key);
            if function.flags.contains(Flags::TEST)
                || is_main && function.flags.contains(Flags::TEST_CODE)
            {
                plan.tests.push(key);
            } else if is_main {
                plan.mains.push(key);
            } else if let Some(entry) = entry {
                match entry.role {
                    EntryRole::Handler => plan.handlers.extend(Handler::new(code, key, entry)),
                    _ => plan.configured.push((key, entry.concurrent)),
                }
            }
        }
        if let Some(wanted) = &code.options.entry {
            plan.keep_only(code, wanted)?;
        }
        Ok(plan)
    }

    pub fn solve_mains<'a>(&self, code: &'a Code<'a>) -> World<'a> {
        let mut world = World::new(code, Limits::for_statements(code.statements));
        world.publish_instances(
            self.configured
                .iter()
                .filter_map(|&(key, _)| code.catalog.functions[key].owner),
        );
        let mut firmware = Vec::new();
        for &main in &self.mains {
            let root = add_program(&mut world, code.program_name(main), ProgramKind::Main);
            if let Some(&priority) = self.firmware.get(&main) {
                world.roots[root].priority = Some(priority);
                firmware.push((world.roots[root].programs[0], main));
            }
            world.enter(root, main);
        }
        if let [only] = &mut world.roots.raw[..] {
            only.name = code.catalog.functions[self.mains[0]].name.to_string();
        }
        for handler in &self.handlers {
            handler.enter(&mut world, &firmware);
        }
        self.enter_configured(&mut world);
        world.settle();
        world
    }

    /// With no mains to solve, many tests are split in two, so that no core waits for them.
    pub fn test_groups(&self) -> impl Iterator<Item = &[FunctionKey]> {
        let groups = if self.mains.is_empty() && self.tests.len() > MANY_TESTS {
            2
        } else {
            1
        };
        self.tests.chunks(self.tests.len().div_ceil(groups).max(1))
    }

    pub fn solve_tests<'a>(code: &'a Code<'a>, tests: &[FunctionKey]) -> World<'a> {
        let (catalog, mut world) = (
            &code.catalog,
            World::new(code, Limits::for_statements(THRIFT * code.statements)),
        );
        let mut fixtures = FxHashMap::default();
        for &test in tests {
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
            let (before, after): &(Vec<_>, Vec<_>) = fixtures.entry(owner).or_insert_with(|| {
                (
                    annotated(&catalog.library.before_test).collect(),
                    annotated(&catalog.library.after_test).collect(),
                )
            });
            let steps = before.iter().chain([&test]).chain(after).copied();
            world.run_on_new_instance(
                root,
                owner.filter(|_| catalog.functions[test].has_receiver),
                steps,
            );
        }
        world.settle();
        world
    }

    pub fn enter_configured(&self, world: &mut World) {
        let programs: Vec<_> = world.programs.indices().collect();
        for &(key, concurrent) in self.configured.iter().filter(|_| !programs.is_empty()) {
            let name = world.code.program_name(key);
            let root = world.roots.push(Root {
                name,
                kind: ThreadKind::Caller,
                programs: programs.clone(),
                concurrent,
                priority: None,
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
        self.is_library_alone = self.has_library;
        Ok(())
    }
}

fn add_program(world: &mut World, name: String, kind: ProgramKind) -> RootId {
    let programs = vec![world.programs.push(Program {
        name: name.clone(),
        kind,
    })];

    world.roots.push(Root {
        name,
        kind: ThreadKind::Main,
        programs,
        concurrent: false,
        priority: None,
    })
}
