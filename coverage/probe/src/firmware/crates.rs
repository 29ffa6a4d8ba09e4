//! Which crates are firmware, and which others they take onto the target.

use std::collections::BTreeSet;
use threadchart_ir::{CrateKind, CrateRoot, FileId, PackageId, SourceFile};
use threadchart_pcfg::{Pcfg, tokens};

/// Source with one of these cannot be linked without an implementation of `critical-section`.
const NEED_CRITICAL_SECTION: [&str; 5] = [
    "critical_section::with",
    "CriticalSectionRawMutex",
    "embassy_time",
    "rtic_monotonics",
    "rtic_sync",
];

pub struct Crates<'a> {
    pcfg: &'a Pcfg,
    /// Those without `std` that have no `main` either, or have a panic handler.
    programs: Vec<&'a CrateRoot>,
    /// The roots of those, and of the libraries without `std` that they use.
    on_target: BTreeSet<FileId>,
}

impl<'a> Crates<'a> {
    pub fn new(pcfg: &'a Pcfg) -> Self {
        let (files, packages) = (&pcfg.workspace.files, &pcfg.workspace.packages);
        let roots = packages.iter().flat_map(|it| &it.crates);
        let bare = roots.filter(|it| has_attribute(&files[it.file], "no_std"));
        let bare: Vec<_> = bare.collect();
        let mut crates = Self {
            pcfg,
            programs: Vec::new(),
            on_target: BTreeSet::new(),
        };
        let is_program = |root: &&CrateRoot| {
            has_attribute(&files[root.file], "no_main") || crates.has_panic_handler(root.file)
        };
        crates.programs = bare.iter().copied().filter(is_program).collect();
        let used: BTreeSet<_> = (crates.programs.iter())
            .flat_map(|it| crates.packages_of(it))
            .collect();
        // With no program, the firmware is one that we do not see.
        let is_used = |root: &CrateRoot| {
            root.kind == CrateKind::Library && used.contains(&files[root.file].package)
                || used.is_empty()
        };
        let libraries = bare.iter().filter(|it| is_used(it));
        crates.on_target = libraries
            .chain(&crates.programs)
            .map(|it| it.file)
            .collect();
        crates
    }

    /// Whether any crate can be built without `std`.
    pub fn can_be_firmware(&self) -> bool {
        !self.on_target.is_empty()
    }

    /// Whether the user's paths hold a firmware that is more than an example or a test of a library.
    pub fn has_product(&self) -> bool {
        self.programs.iter().any(|root| {
            let file = &self.pcfg.workspace.files[root.file];
            let mut folders = file.path.ancestors().skip(1).take(2);
            let is_example =
                folders.any(|it| it.ends_with("examples")) && !file.path.ends_with("src/main.rs");
            file.in_scope && root.kind != CrateKind::Test && !is_example
        })
    }

    /// Whether the file is in a crate that only a target can run.
    pub fn is_in_program(&self, file: FileId) -> bool {
        let root = self.pcfg.crate_roots[file];
        self.programs.iter().any(|it| it.file == root)
    }

    pub(super) fn is_on_target(&self, file: FileId) -> bool {
        self.on_target.contains(&self.pcfg.crate_roots[file])
    }

    /// Whether each program is sure to have an implementation of `critical-section`.
    pub(super) fn link_critical_section(&self) -> bool {
        let needs_it = |root| {
            let packages = self.packages_of(root);
            let files = self.pcfg.workspace.files.iter_enumerated();
            let mut used = files.filter(|it| packages.contains(&it.1.package));
            used.any(|(id, file)| {
                let has_a_name = NEED_CRITICAL_SECTION
                    .iter()
                    .any(|it| file.text.contains(it));
                self.is_on_target(id) && has_a_name && {
                    let code: String = tokens(&file.text).map(|it| it.text).collect();
                    NEED_CRITICAL_SECTION.iter().any(|it| code.contains(it))
                }
            })
        };
        !self.programs.is_empty() && self.programs.iter().all(|it| needs_it(it))
    }

    fn has_panic_handler(&self, root: FileId) -> bool {
        let files = self.pcfg.workspace.files.iter_enumerated();
        let own = files.filter(|it| self.pcfg.crate_roots[it.0] == root);
        let mut attributes = own
            .flat_map(|it| &it.1.ir.functions)
            .flat_map(|it| &it.attributes);
        attributes.any(|it| *it == "panic_handler")
    }

    /// Its own, and all that it depends on.
    fn packages_of(&self, root: &CrateRoot) -> BTreeSet<PackageId> {
        let workspace = &self.pcfg.workspace;
        let (mut found, mut pending) = (BTreeSet::new(), vec![workspace.files[root.file].package]);
        while let Some(package) = pending.pop() {
            if found.insert(package) {
                let dependencies = &workspace.packages[package].dependencies;
                pending.extend(dependencies.iter().map(|it| it.1));
            }
        }
        found
    }
}

/// Whether one of the attributes that the file begins with has this word, under any condition.
fn has_attribute(file: &SourceFile, word: &str) -> bool {
    let mut depth = 0;
    for token in tokens(&file.text) {
        match token.text {
            "[" => depth += 1,
            "]" if depth > 0 => depth -= 1,
            "#" | "!" => {}
            _ if depth == 0 => break,
            text if text == word => return true,
            _ => {}
        }
    }
    false
}
