//! Which files of a Cargo package are crate roots, and where its modules can lie.

use super::manifest::{BuildField, Manifest, PackageSection, Target};
use crate::scope::{components_below, folder_of, resolve};
use std::path::{Path, PathBuf};
use threadchart_ir::{CrateKind, Name};

const LIBRARY: &str = "src/lib.rs";
const BUILD_SCRIPT: &str = "build.rs";

pub struct Targets {
    folder: PathBuf,
    package_name: String,
    pub library_name: Name,
    library: Option<PathBuf>,
    build_script: Option<PathBuf>,
    families: [Family; 4],
}

/// The binaries, the examples, the tests or the benchmarks.
struct Family {
    folder: PathBuf,
    kind: CrateKind,
    /// Whether each file in `folder` is a target, or only those in `named`.
    discovered: bool,
    named: Vec<String>,
    placed: Vec<(PathBuf, String)>,
}

impl Targets {
    pub fn new(folder: &Path, name: &str, manifest: &Manifest, package: &PackageSection) -> Self {
        let family = |usual: &str, kind, declared: &[Target], discovered: Option<bool>| {
            let (mut named, mut placed) = (Vec::new(), Vec::new());
            for target in declared {
                let name = target.name.as_deref().unwrap_or(name).to_owned();
                match &target.path {
                    Some(path) => placed.push((resolve(folder, path), name)),
                    None => named.push(name),
                }
            }
            Family {
                folder: folder.join(usual),
                kind,
                discovered: discovered.unwrap_or(true),
                named,
                placed,
            }
        };
        let library = match &manifest.lib {
            Some(target) => Some(target.path.as_deref().unwrap_or(LIBRARY)),
            None => (package.autolib != Some(false)).then_some(LIBRARY),
        };
        let library_name = manifest
            .lib
            .as_ref()
            .and_then(|target| target.name.as_deref());
        let build_script = match &package.build {
            Some(BuildField::Path(path)) => Some(path.as_str()),
            Some(BuildField::Enabled(false)) => None,
            Some(BuildField::Enabled(true)) | None => Some(BUILD_SCRIPT),
        };
        Self {
            folder: folder.to_owned(),
            package_name: name.to_owned(),
            library_name: crate_name(library_name.unwrap_or(name)),
            library: library.map(|path| resolve(folder, path)),
            build_script: build_script.map(|path| resolve(folder, path)),
            families: [
                family(
                    "src/bin",
                    CrateKind::Program,
                    &manifest.bin,
                    package.autobins,
                ),
                family(
                    "examples",
                    CrateKind::Example,
                    &manifest.example,
                    package.autoexamples,
                ),
                family("tests", CrateKind::Test, &manifest.test, package.autotests),
                family(
                    "benches",
                    CrateKind::Test,
                    &manifest.bench,
                    package.autobenches,
                ),
            ],
        }
    }

    /// The crate that starts at `file`.
    pub fn crate_at(&self, file: &Path) -> Option<(Name, CrateKind)> {
        if self.library.as_deref() == Some(file) {
            return Some((self.library_name, CrateKind::Library));
        }
        if self.build_script.as_deref() == Some(file) {
            return Some((crate_name("build_script_build"), CrateKind::Program));
        }
        let placed = self.placed().find(|(path, ..)| *path == file);
        let (name, kind) =
            (placed.map(|(_, name, kind)| (name, kind))).or_else(|| self.discover(file))?;
        Some((crate_name(name), kind))
    }

    /// The folders and files that its module trees can hold.
    pub fn areas(&self) -> Vec<PathBuf> {
        let usual = ["src", "examples", "tests", "benches"].map(|name| self.folder.join(name));
        let roots = self
            .placed()
            .map(|(path, ..)| path)
            .chain(self.library.as_deref());
        // A build script beside the manifest does not make everything below it a module.
        let build_script = self
            .build_script
            .as_deref()
            .map(|script| match folder_of(script) {
                folder if folder == self.folder => script,
                folder => folder,
            });
        let declared = roots.map(folder_of).chain(build_script).map(Path::to_owned);
        let mut areas: Vec<_> = declared.chain(usual).collect();
        areas.sort();
        areas.dedup_by(|inner, outer| inner.starts_with(outer));
        areas
    }

    /// The folder of its library's modules.
    pub fn library_area(&self) -> Option<&Path> {
        self.library.as_deref().map(folder_of)
    }

    /// Whether a package that depends on this one can reach `file`.
    pub fn library_holds(&self, file: &Path) -> bool {
        match self.crate_at(file) {
            Some((_, kind)) => kind == CrateKind::Library,
            None => {
                self.library_area()
                    .is_some_and(|area| file.starts_with(area))
                    && !self
                        .families
                        .iter()
                        .any(|family| file.starts_with(&family.folder))
            }
        }
    }

    fn placed(&self) -> impl Iterator<Item = (&Path, &str, CrateKind)> {
        self.families.iter().flat_map(|family| {
            (family.placed.iter()).map(|(path, name)| (path.as_path(), name.as_str(), family.kind))
        })
    }

    fn discover<'a>(&'a self, file: &'a Path) -> Option<(&'a str, CrateKind)> {
        let [binaries, ..] = &self.families;
        if components_below(&self.folder, file) == ["src", "main.rs"] {
            return binaries.admit(&self.package_name);
        }
        (self.families.iter()).find_map(|family| match components_below(&family.folder, file)[..] {
            [name] => family.admit(name.strip_suffix(".rs")?),
            [name, "main.rs"] => family.admit(name),
            _ => None,
        })
    }
}

impl Family {
    fn admit<'a>(&self, name: &'a str) -> Option<(&'a str, CrateKind)> {
        let is_target = self.discovered || self.named.iter().any(|named| named == name);
        is_target.then_some((name, self.kind))
    }
}

/// A package's or a target's name, as code writes it.
pub fn crate_name(name: &str) -> Name {
    Name::from(&name.replace('-', "_"))
}
