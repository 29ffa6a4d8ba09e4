//! The Rust code that the `cfg` settings of real builds have switched off.

use crate::buffers::Buffers;
use crate::config::Config;
use crate::plan::Plan;
use crate::scope::Scope;
use crate::{Error, Input, lower};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::path::PathBuf;
use threadchart_ir::{FileId, Flags, Language, Location, PackageId, SourceFile, Span};
use threadchart_pcfg::Pcfg;
use threadchart_resolve::Catalog;
use threadchart_rust::Configuration;

/// The distinct settings of each package that was built.
type Settings<'a> = FxHashMap<PackageId, BTreeSet<&'a [String]>>;

#[derive(Debug, Default)]
pub struct NotBuilt {
    /// For each build of a file's package, what it left out.
    files: FxHashMap<FileId, Vec<Vec<Span>>>,
}

impl NotBuilt {
    /// `pcfg` was read from `input`. Each build is a crate's first file, with all that was on.
    pub fn find(
        input: &Input,
        pcfg: &Pcfg,
        builds: &[(PathBuf, Vec<String>)],
    ) -> Result<Self, Error> {
        let files = &pcfg.workspace.files;
        let ids: FxHashMap<_, _> = (files.iter_enumerated())
            .map(|(id, file)| (file.path.as_path(), id))
            .collect();
        let mut settings = Settings::default();
        for (root, cfgs) in builds {
            if let Some(&id) = ids.get(root.as_path()) {
                settings.entry(files[id].package).or_default().insert(cfgs);
            }
        }
        let with_cfgs: BTreeSet<_> = (files.iter().filter(|file| file.text.contains("cfg")))
            .map(|file| file.package)
            .collect();
        settings.retain(|package, _| with_cfgs.contains(package));
        let mut not_built = Self::default();
        for round in 0..settings.values().map(BTreeSet::len).max().unwrap_or(0) {
            let scope = Scope::new(&input.paths)?;
            let config = Config::load(&scope, input)?;
            let buffers = Buffers::default();
            let mut plan = Plan::new(&scope, &config, &buffers)?;
            let build_of = |file: FileId| settings.get(&files[file].package)?.iter().nth(round);
            plan.files.retain(|file| {
                let cfgs = ids.get(file.path.as_path()).and_then(|&id| build_of(id));
                let cfgs = cfgs.filter(|_| file.language == Language::Rust);
                cfgs.inspect(|cfgs| plan.packages[file.package].configuration = exactly(cfgs))
                    .is_some()
            });
            let workspace = lower::workspace(plan, false, FxHashMap::default()).workspace;
            let flags = Catalog::new(&workspace, &pcfg.library).file_flags;
            for (file, flags) in workspace.files.iter().zip(flags) {
                let id = ids[file.path.as_path()];
                let is_unchanged = file.text == files[id].text;
                let spans = is_unchanged.then(|| left_out(file, flags));
                let builds = not_built.files.entry(id).or_default();
                builds.push(spans.unwrap_or_default());
            }
        }
        Ok(not_built)
    }

    /// Whether its package was built, and each time without it.
    pub fn holds(&self, place: Location) -> bool {
        let leaves_out = |spans: &Vec<Span>| {
            (spans.iter()).any(|span| (span.start..span.end).contains(&place.offset))
        };
        (self.files.get(&place.file)).is_some_and(|builds| builds.iter().all(leaves_out))
    }
}

fn exactly(cfgs: &[String]) -> Configuration {
    Configuration {
        features: None,
        cfgs: cfgs.to_vec(),
        is_complete: true,
    }
}

fn left_out(file: &SourceFile, flags: Flags) -> Vec<Span> {
    if flags.contains(Flags::NOT_BUILT) {
        return vec![Span::new(0, u32::MAX)];
    }
    let functions = file.ir.functions.iter();
    let functions = functions.filter(|it| it.flags.contains(Flags::NOT_BUILT));
    let statements = file.ir.switched_off.iter().copied();
    functions.map(|it| it.span).chain(statements).collect()
}
