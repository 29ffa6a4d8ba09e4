//! One Cargo package, with what it inherits from its workspace.

use super::manifest::{self, Detail, EditionField, Manifest, PackageSection, Serves};
use super::targets::Targets;
use crate::problem::Fault;
use crate::scope::{name_of, resolve};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use threadchart_rust::Edition;

pub struct CargoPackage {
    pub name: String,
    pub folder: PathBuf,
    /// The root of its workspace, or its own folder.
    pub workspace: PathBuf,
    pub edition: Edition,
    pub targets: Targets,
    /// See [`Targets::areas`].
    pub areas: Vec<PathBuf>,
    pub dependencies: Vec<Dependency>,
    pub features: BTreeMap<String, Vec<String>>,
}

pub struct Dependency {
    /// Its name in the manifest.
    pub key: String,
    /// The package's own name, where `key` renames it.
    pub package: Option<String>,
    /// Its folder, for a path dependency.
    pub folder: Option<PathBuf>,
    pub serves: Serves,
    pub optional: bool,
    /// With `default`, unless that is switched off.
    pub features: Vec<String>,
}

/// The manifests that have been read, by folder.
#[derive(Default)]
pub struct Manifests {
    read: FxHashMap<PathBuf, Option<Rc<Manifest>>>,
    packages: FxHashMap<PathBuf, Option<Rc<CargoPackage>>>,
    /// By folder. Each is reported only if a package of the run needs it.
    pub faults: FxHashMap<PathBuf, Fault>,
}

impl Manifests {
    /// The package of the nearest manifest at or above `folder`.
    pub fn nearest(&mut self, folder: &Path) -> Option<Rc<CargoPackage>> {
        let folder = folder
            .ancestors()
            .find(|folder| self.manifest(folder).is_some())?;
        self.package(folder)
    }

    pub fn package(&mut self, folder: &Path) -> Option<Rc<CargoPackage>> {
        if !self.packages.contains_key(folder) {
            let package = self.build(folder).map(Rc::new);
            self.packages.insert(folder.to_owned(), package);
        }
        self.packages[folder].clone()
    }

    fn manifest(&mut self, folder: &Path) -> Option<Rc<Manifest>> {
        if !self.read.contains_key(folder) {
            let path = folder.join(manifest::FILE_NAME);
            let manifest = path.is_file().then(|| {
                Rc::new(Manifest::read(&path).unwrap_or_else(|fault| {
                    self.faults.insert(folder.to_owned(), fault);
                    Manifest::default()
                }))
            });
            self.read.insert(folder.to_owned(), manifest);
        }
        self.read[folder].clone()
    }

    fn build(&mut self, folder: &Path) -> Option<CargoPackage> {
        let manifest = self.manifest(folder)?;
        let assumed = PackageSection {
            edition: Some(EditionField::Year("2021".to_owned())),
            ..PackageSection::default()
        };
        let section = match &manifest.package {
            None if manifest.workspace.is_some() => return None,
            section => section.as_ref().unwrap_or(&assumed),
        };
        let workspace = match &section.workspace {
            Some(path) => resolve(folder, path),
            None => self.workspace_of(folder).unwrap_or(folder).to_owned(),
        };
        let root = self.manifest(&workspace).unwrap_or_default();
        let name = section.name.clone().unwrap_or_else(|| name_of(folder));
        let targets = Targets::new(folder, &name, &manifest, section);
        let dependencies = manifest.all_dependencies().map(|(key, detail, serves)| {
            Dependency::new(key, detail, serves, folder, (&workspace, &root))
        });
        Some(CargoPackage {
            name,
            folder: folder.to_owned(),
            edition: edition(section, &root),
            areas: targets.areas(),
            targets,
            dependencies: dependencies.collect(),
            features: manifest.features.clone(),
            workspace,
        })
    }

    /// A broken manifest above a package may be its workspace, so the search ends there too.
    fn workspace_of<'a>(&mut self, folder: &'a Path) -> Option<&'a Path> {
        folder.ancestors().find(|folder| {
            let manifest = self.manifest(folder);
            manifest.is_some_and(|manifest| manifest.workspace.is_some())
                || self.faults.contains_key(*folder)
        })
    }
}

impl CargoPackage {
    pub fn can_hold(&self, file: &Path) -> bool {
        self.areas.iter().any(|area| file.starts_with(area))
    }
}

impl Dependency {
    fn new(
        key: &str,
        own: Detail,
        serves: Serves,
        folder: &Path,
        (workspace, root): (&Path, &Manifest),
    ) -> Self {
        let shared = (root.workspace.as_ref())
            .filter(|_| own.workspace)
            .and_then(|section| section.dependencies.get(key))
            .map(|field| field.detail())
            .unwrap_or_default();
        let package = own.package.or(shared.package);
        let patched = || {
            let name = package.as_deref().unwrap_or(key);
            root.patch
                .values()
                .find_map(|table| table.get(name)?.detail().path)
        };
        let folder = match own.path {
            Some(path) => Some(resolve(folder, path)),
            None => shared
                .path
                .or_else(patched)
                .map(|path| resolve(workspace, path)),
        };
        let mut features = [own.features, shared.features].concat();
        if own.default_features.or(shared.default_features) != Some(false) {
            features.push("default".to_owned());
        }
        Self {
            key: key.to_owned(),
            package,
            folder,
            serves,
            optional: own.optional,
            features,
        }
    }
}

fn edition(package: &PackageSection, root: &Manifest) -> Edition {
    let inherited = root
        .workspace
        .as_ref()
        .and_then(|section| section.package.edition.as_ref());
    let year = match (&package.edition, inherited) {
        (None, _) => return Edition::E2015,
        (Some(EditionField::Year(year)), _) | (_, Some(EditionField::Year(year))) => year,
        _ => return Edition::E2021,
    };
    match year.as_str() {
        "2015" => Edition::E2015,
        "2018" => Edition::E2018,
        "2021" => Edition::E2021,
        _ => Edition::E2024,
    }
}
