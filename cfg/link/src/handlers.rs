//! The interrupt handlers of firmware, each a thread of the programs that it is built into.

use crate::Code;
use crate::solve::{Root, World};
use threadchart_effects::EntryPoint;
use threadchart_ir::{CrateKind, Flags};
use threadchart_pcfg::{Priority, ProgramId, ThreadKind};
use threadchart_resolve::FunctionKey;

pub(crate) struct Handler {
    function: FunctionKey,
    priority: Priority,
}

impl Handler {
    pub fn new(code: &Code, function: FunctionKey, entry: &EntryPoint) -> Option<Self> {
        let info = &code.catalog.functions[function];
        let priority = entry
            .priority
            .map_or(Priority::Interrupt(None), Priority::Level);
        (!info.has_receiver && !info.flags.intersects(Flags::ASYNC | Flags::TEST_CODE))
            .then_some(Self { function, priority })
    }

    /// `mains` are those of the programs that run on bare metal.
    pub fn enter(&self, world: &mut World, mains: &[(ProgramId, FunctionKey)]) {
        let code = world.code;
        let hosts = mains.iter().filter(|it| self.is_built_into(code, it.1));
        let programs: Vec<_> = hosts.map(|it| it.0).collect();
        if !programs.is_empty() {
            let root = world.roots.push(Root {
                name: code.catalog.functions[self.function].name.to_string(),
                kind: ThreadKind::Handler,
                programs,
                concurrent: false,
                priority: Some(self.priority),
            });
            world.enter_repeatedly(root, self.function);
        }
    }

    /// It is in the program's own crate, or in the library of its package or of a dependency.
    fn is_built_into(&self, code: &Code, main: FunctionKey) -> bool {
        let (catalog, packages) = (&code.catalog, &code.catalog.workspace.packages);
        let root_of = |key: FunctionKey| catalog.crate_root(catalog.functions[key].at.file);
        let (root, own, host) = (
            root_of(self.function),
            code.package_of(self.function),
            code.package_of(main),
        );
        root == root_of(main)
            || catalog.crate_kind(root) == Some(CrateKind::Library)
                && (own == host || packages[host].dependencies.iter().any(|it| it.1 == own))
    }
}
