//! What a run cannot show, because a library was compiled without its hooks.

use super::table::Library;
use crate::rust::operations::{library_path, operations};
use rustc_hash::FxHashMap;
use threadchart_ir::Location;
use threadchart_pcfg::{EventKind, Pcfg};

/// How each package was compiled, in all the builds that a copy has seen.
#[derive(Default)]
pub struct Builds(FxHashMap<String, Build>);

#[derive(Default)]
struct Build {
    has_hooks: bool,
    /// Why one build has none.
    obstacle: Option<String>,
}

#[derive(Clone)]
pub struct Doubt {
    pub reason: String,
    /// Otherwise there are several versions, and an operation that has reported has the hooks.
    pub is_certain: bool,
}

impl Builds {
    /// An empty reason says that it has hooks.
    pub fn add(&mut self, package: &str, reason: &str) {
        let build = self.0.entry(package.to_owned()).or_default();
        match reason {
            "" => build.has_hooks = true,
            _ => build.obstacle = Some(reason.to_owned()),
        }
    }

    /// The operations on such libraries, and those of tasks that a run could not tell apart.
    pub fn doubts(&self, pcfg: &Pcfg) -> FxHashMap<Location, Doubt> {
        let (mut doubts, mut tasks) = (FxHashMap::default(), FxHashMap::default());
        for file in pcfg.workspace.files.indices() {
            for (_, instruction, event) in operations(pcfg, file) {
                let library = Library::of(&library_path(pcfg, event));
                let Some(doubt) = library.and_then(|it| self.doubt(it)) else {
                    continue;
                };
                if let EventKind::Spawn { threads } = &event.kind {
                    tasks.extend(threads.iter().map(|&it| (it, doubt.clone())));
                }
                let offset = instruction.at;
                doubts.insert(Location { file, offset }, doubt);
            }
        }
        for edge in pcfg.sync_edges().iter().take_while(|_| !tasks.is_empty()) {
            let ends = [
                (&edge.from, &edge.from_threads),
                (&edge.to, &edge.to_threads),
            ];
            for (end, threads) in ends {
                let doubt = threads.iter().find_map(|it| tasks.get(it));
                if let Some(doubt) = doubt.filter(|it| it.is_certain) {
                    doubts.insert(end.location, doubt.clone());
                }
            }
        }
        doubts
    }

    fn doubt(&self, library: &Library) -> Option<Doubt> {
        let doubts = library.packages.iter().filter_map(|&package| {
            let Some(build) = self.0.get(package) else {
                let reason = format!("{package} is not watched: Cargo did not fetch and build it");
                let is_certain = true;
                return Some(Doubt { reason, is_certain });
            };
            let (reason, is_certain) = (build.obstacle.clone()?, !build.has_hooks);
            Some(Doubt { reason, is_certain })
        });
        doubts.max_by_key(|it| it.is_certain)
    }
}
