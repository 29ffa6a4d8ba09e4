//! Puts Rust files in their Cargo packages, and adds the files that linking needs besides.

mod features;
mod manifest;
mod package;
mod targets;

use crate::Error;
use crate::discover::Found;
use crate::plan::{Plan, PlannedFile};
use crate::problem::{Fault, ProblemKind};
use crate::scope::{components_below, folder_of};
use manifest::Serves;
use package::{CargoPackage, Dependency, Manifests};
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use targets::crate_name;
use threadchart_ir::{CrateKind, Language, PackageId};

/// A package of this run.
struct Member {
    package: Rc<CargoPackage>,
    id: PackageId,
    /// Some file of it is in scope. Of the others, only the library is read.
    in_scope: bool,
    /// The member that each of the package's dependencies leads to.
    leads_to: Vec<Option<usize>>,
}

#[derive(Default)]
struct Members {
    manifests: Manifests,
    list: Vec<Member>,
    by_real_folder: FxHashMap<PathBuf, usize>,
    by_folder: FxHashMap<PathBuf, usize>,
}

pub fn plan(plan: &mut Plan, files: Vec<Found>) -> Result<(), Error> {
    let mut members = Members::default();
    let mut strays = Vec::new();
    for found in files {
        // A manifest above the user's paths may have nothing to do with the file.
        let package = (members.manifests.nearest(folder_of(&found.path)))
            .filter(|package| plan.scope.holds(&package.folder) || package.can_hold(&found.path));
        match package {
            Some(package) => {
                let member = members.admit(plan, package);
                members.list[member].in_scope = true;
                members.list[member].add_file(plan, found);
            }
            None => strays.push(found),
        }
    }
    members.follow_dependencies(plan);
    members.add_files_outside(plan);
    let mut loose = None;
    for found in strays {
        // A target's `path` may lead out of its package's folder.
        match members.holder_of(&found.path) {
            Some(member) => member.add_file(plan, found),
            None => {
                let package = *loose.get_or_insert_with(|| plan.add_package(String::new(), None));
                plan.add_file(found, package, None);
            }
        }
    }
    members.set_features(plan, loose.is_some())
}

pub fn in_tests(file: &PlannedFile, package_folder: &Path) -> bool {
    match file.root_of {
        Some((_, kind)) => kind == CrateKind::Test,
        None => matches!(
            components_below(package_folder, &file.path)[..],
            ["tests" | "benches", ..]
        ),
    }
}

impl Members {
    fn admit(&mut self, plan: &mut Plan, package: Rc<CargoPackage>) -> usize {
        if let Some(&member) = self.by_folder.get(&package.folder) {
            return member;
        }
        let real = (package.folder.canonicalize()).unwrap_or_else(|_| package.folder.clone());
        let member = *self.by_real_folder.entry(real).or_insert(self.list.len());
        self.by_folder.insert(package.folder.clone(), member);
        if member == self.list.len() {
            for folder in [&package.folder, &package.workspace] {
                if let Some(fault) = self.manifests.faults.remove(folder) {
                    plan.report(&folder.join(manifest::FILE_NAME), fault);
                }
            }
            let id = plan.add_package(package.name.clone(), Some(&package.folder));
            plan.packages[id].edition = package.edition;
            self.list.push(Member {
                leads_to: vec![None; package.dependencies.len()],
                package,
                id,
                in_scope: false,
            });
        }
        member
    }

    fn follow_dependencies(&mut self, plan: &mut Plan) {
        let mut next = 0;
        while let Some(member) = self.list.get(next) {
            let (package, id, in_scope) = (member.package.clone(), member.id, member.in_scope);
            for (index, dependency) in package.dependencies.iter().enumerate() {
                if !in_scope && dependency.serves == Serves::Tools {
                    continue;
                }
                let target = self.follow(plan, &package, dependency);
                self.list[next].leads_to[index] = target;
                let key = crate_name(&dependency.key);
                let planned = &mut plan.packages[id].package;
                match (target.map(|target| &self.list[target]), &dependency.package) {
                    (Some(target), Some(_)) => {
                        add_once(&mut planned.dependencies, (key, target.id))
                    }
                    (Some(target), None) => {
                        let name = target.package.targets.library_name;
                        add_once(&mut planned.dependencies, (name, target.id));
                    }
                    (None, Some(own)) => add_once(&mut planned.renamed, (key, crate_name(own))),
                    (None, None) => {}
                }
            }
            next += 1;
        }
    }

    fn follow(
        &mut self,
        plan: &mut Plan,
        from: &CargoPackage,
        dependency: &Dependency,
    ) -> Option<usize> {
        let Some(package) = self.manifests.package(dependency.folder.as_ref()?) else {
            let reason = format!("the path dependency `{}` has no package", dependency.key);
            let fault = Fault::new(ProblemKind::Manifest, reason);
            plan.report(&from.folder.join(manifest::FILE_NAME), fault);
            return None;
        };
        Some(self.admit(plan, package))
    }

    fn add_files_outside(&mut self, plan: &mut Plan) {
        let areas = self.list.iter().flat_map(|member| match member.in_scope {
            true => member.package.areas.clone(),
            false => Vec::from_iter(member.package.targets.library_area().map(Path::to_owned)),
        });
        for found in plan.find_outside(areas.collect(), Language::Rust) {
            let member = match self.manifests.nearest(folder_of(&found.path)) {
                Some(package) => self
                    .by_folder
                    .get(&package.folder)
                    .map(|&member| &self.list[member]),
                None => self.holder_of(&found.path),
            };
            if let Some(member) = member
                && (member.in_scope || member.package.targets.library_holds(&found.path))
                && plan.take(&found)
            {
                member.add_file(plan, found);
            }
        }
    }

    fn holder_of(&self, file: &Path) -> Option<&Member> {
        self.list
            .iter()
            .find(|member| member.package.can_hold(file))
    }

    fn set_features(&self, plan: &mut Plan, has_loose_files: bool) -> Result<(), Error> {
        let Some(chosen) = plan
            .config
            .features
            .as_deref()
            .filter(|_| !self.list.is_empty())
        else {
            return Ok(());
        };
        let (enabled, unknown) = features::enabled(&self.list, chosen);
        // A file with no manifest may test any feature.
        if let Some(feature) = unknown.filter(|_| !has_loose_files) {
            let problems = plan.problems.clone();
            return Err(Error::UnknownFeature(feature.to_owned(), problems));
        }
        for (member, enabled) in self.list.iter().zip(enabled) {
            plan.packages[member.id].configuration.features = Some(Vec::from_iter(enabled));
        }
        Ok(())
    }
}

impl Member {
    fn add_file(&self, plan: &mut Plan, found: Found) {
        let root_of = self.package.targets.crate_at(&found.path);
        plan.add_file(found, self.id, root_of);
    }

    fn dependencies(&self) -> impl Iterator<Item = (&Dependency, Option<usize>)> {
        self.package
            .dependencies
            .iter()
            .zip(self.leads_to.iter().copied())
    }
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
