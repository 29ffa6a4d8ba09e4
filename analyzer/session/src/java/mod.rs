//! Puts Java files in their modules, and adds the files that linking needs besides.

mod gradle;
mod maven;
mod scripts;

use crate::buffers::real_path;
use crate::discover::{Found, GRADLE_BUILD_FILES};
use crate::plan::Plan;
use crate::scope::{Scope, components_below, folder_of, name_of};
use rustc_hash::{FxHashMap, FxHashSet};
pub use scripts::Script;
use std::path::{Path, PathBuf};
use threadchart_ir::{Language, Name, PackageId};

const MODULE_INFO: &str = "module-info.java";

/// A Maven, Gradle or JPMS module of this run.
struct Module {
    folder: PathBuf,
    id: PackageId,
    /// Some file of it is in scope. Of the others, tests are not read.
    in_scope: bool,
    /// Its `module-info.java`.
    descriptor: Option<Script>,
    dependencies: Vec<usize>,
}

#[derive(Default)]
struct Modules {
    list: Vec<Module>,
    by_folder: FxHashMap<PathBuf, usize>,
    /// The folder of the nearest module, for each folder that was asked about.
    nearest: FxHashMap<PathBuf, Option<PathBuf>>,
    poms: maven::Poms,
    gradle: gradle::Builds,
}

pub fn plan(plan: &mut Plan, files: Vec<Found>) {
    let mut modules = Modules::default();
    let mut loose = None;
    for found in files {
        // A build file above the user's paths may have nothing to do with the file.
        let folder = (modules.nearest(folder_of(&found.path)))
            .filter(|folder| plan.scope.holds(folder) || modules.can_hold(folder, &found.path));
        let package = match folder {
            Some(folder) => {
                let module = modules.admit(plan, folder);
                modules.list[module].in_scope = true;
                modules.list[module].id
            }
            None => *loose.get_or_insert_with(|| plan.add_package(String::new(), None)),
        };
        plan.add_file(found, package, None);
    }
    modules.follow_build_files(plan);
    modules.follow_descriptors();
    modules.add_files_outside(plan);
    modules.set_dependencies(plan);
}

/// Whether the source root of `file`, which declares `package`, is one for tests or benchmarks.
pub fn in_tests(file: &Path, package: &[Name], module: Option<&Path>, scope: &Scope) -> bool {
    // `analyze src test` tells the tests from the rest; `analyze test` asks about the tests themselves.
    let given = || {
        scope.root_of(file).map(|root| {
            if scope.roots.len() > 1 {
                folder_of(root)
            } else {
                root
            }
        })
    };
    let Some(base) = module.or_else(given) else {
        return false;
    };
    let mut source_root = components_below(base, folder_of(file));
    for segment in package.iter().rev() {
        if source_root
            .pop_if(|folder| *folder == segment.as_str())
            .is_none()
        {
            break;
        }
    }
    source_root
        .iter()
        .any(|folder| matches!(*folder, "test" | "tests" | "testFixtures"))
        || source_root
            .windows(2)
            .any(|pair| pair[0] == "src" && is_test_set(pair[1]))
}

/// Whether a folder of `src` holds tests or benchmarks.
fn is_test_set(name: &str) -> bool {
    matches!(name, "test" | "it" | "jmh" | "testFixtures") || name.ends_with("Test")
}

impl Modules {
    fn nearest(&mut self, folder: &Path) -> Option<PathBuf> {
        if !self.nearest.contains_key(folder) {
            let nearest = if has_build_file(folder) {
                Some(folder.to_owned())
            } else {
                let above = folder.parent().and_then(|parent| self.nearest(parent));
                // A descriptor in `src/main/java` describes the build file's module.
                let describes = |module: &PathBuf| {
                    matches!(
                        components_below(module, folder)[..],
                        ["src"] | ["src", "main" | "test", _]
                    )
                };
                if folder.join(MODULE_INFO).is_file() && !above.as_ref().is_some_and(describes) {
                    Some(folder.to_owned())
                } else {
                    above
                }
            };
            self.nearest.insert(folder.to_owned(), nearest);
        }
        self.nearest[folder].clone()
    }

    /// The folders that hold the module's sources.
    fn areas(&mut self, folder: &Path) -> Vec<PathBuf> {
        if !has_build_file(folder) {
            return vec![folder.to_owned()];
        }
        let declared = self.poms.get(folder).map(|pom| pom.source_folders.clone());
        [vec![folder.join("src")], declared.unwrap_or_default()].concat()
    }

    fn can_hold(&mut self, folder: &Path, file: &Path) -> bool {
        !matches!(
            components_below(folder, file)[..],
            ["src", _, "resources", ..]
        ) && self.areas(folder).iter().any(|area| file.starts_with(area))
    }

    fn admit(&mut self, plan: &mut Plan, folder: PathBuf) -> usize {
        if let Some(&module) = self.by_folder.get(&folder) {
            return module;
        }
        let descriptor = (["", "src/main/java", "src"].into_iter())
            .map(|source_root| folder.join(source_root).join(MODULE_INFO))
            .find(|path| path.is_file())
            .and_then(|path| read_script(plan, &path));
        let artifact = self.poms.get(&folder).map(|pom| pom.artifact.name.clone());
        if let Some(fault) = self.poms.faults.remove(&folder) {
            plan.report(&folder.join(maven::FILE_NAME), fault);
        }
        let name = (artifact.filter(|name| !name.is_empty()))
            .or_else(|| Some(descriptor.as_ref()?.module_name()?.to_owned()))
            .unwrap_or_else(|| name_of(&folder));
        self.by_folder.insert(folder.clone(), self.list.len());
        self.list.push(Module {
            id: plan.add_package(name, Some(&folder)),
            folder,
            in_scope: false,
            descriptor,
            dependencies: Vec::new(),
        });
        self.list.len() - 1
    }

    fn follow_build_files(&mut self, plan: &mut Plan) {
        // Modules under the user's paths may depend on each other with no pom that lists them all.
        let given: FxHashMap<_, _> = (self.list.iter())
            .filter_map(|module| Some((self.poms.get(&module.folder)?, module.folder.clone())))
            .map(|(pom, folder)| (pom.artifact.name.clone(), (pom, folder)))
            .collect();
        let mut next = 0;
        while let Some(folder) = self.list.get(next).map(|module| module.folder.clone()) {
            let mut siblings = self.gradle.dependencies(plan, &folder);
            siblings.retain(|sibling| has_build_file(sibling));
            for wanted in self.poms.dependencies(&folder) {
                let among_given = || {
                    let (pom, folder) = given.get(&wanted.name)?;
                    pom.artifact.is(&wanted).then(|| folder.clone())
                };
                siblings.extend(self.poms.sibling(&folder, &wanted).or_else(among_given));
            }
            let siblings = siblings
                .into_iter()
                .map(|sibling| self.admit(plan, sibling));
            self.list[next].dependencies = siblings.collect();
            next += 1;
        }
    }

    fn follow_descriptors(&mut self) {
        let names = self
            .list
            .iter()
            .map(|module| module.descriptor.as_ref()?.module_name());
        let by_name: FxHashMap<_, _> = (names.enumerate())
            .filter_map(|(module, name)| Some((name?.to_owned(), module)))
            .collect();
        for module in &mut self.list {
            let required = module.descriptor.iter().flat_map(Script::required_modules);
            let required = required
                .chain(["java.base"])
                .filter_map(|name| by_name.get(name));
            module.dependencies.extend(required);
        }
    }

    fn add_files_outside(&mut self, plan: &mut Plan) {
        let folders: Vec<_> = self
            .list
            .iter()
            .map(|module| module.folder.clone())
            .collect();
        let areas = folders
            .iter()
            .flat_map(|folder| self.areas(folder))
            .collect();
        for found in plan.find_outside(areas, Language::Java) {
            let Some(folder) = self.nearest(folder_of(&found.path)) else {
                continue;
            };
            let is_test = matches!(components_below(&folder, &found.path)[..], ["src", set, ..] if is_test_set(set));
            if self.can_hold(&folder, &found.path)
                && let Some(module) = self
                    .by_folder
                    .get(&folder)
                    .map(|&module| &self.list[module])
                && (module.in_scope || !is_test)
                && plan.take(&found)
            {
                plan.add_file(found, module.id, None);
            }
        }
    }

    /// A class path is transitive; nearer modules come first.
    fn set_dependencies(&self, plan: &mut Plan) {
        for (start, module) in self.list.iter().enumerate() {
            let mut seen = FxHashSet::from_iter([start]);
            let (mut order, mut next) = (vec![start], 0);
            while let Some(&reached) = order.get(next) {
                order.extend(
                    self.list[reached]
                        .dependencies
                        .iter()
                        .filter(|&&other| seen.insert(other)),
                );
                next += 1;
            }
            let ids = order[1..].iter().map(|&other| self.list[other].id);
            let named = ids.map(|id| (Name::from(&plan.packages[id].package.name), id));
            plan.packages[module.id].package.dependencies = named.collect();
        }
    }
}

fn has_build_file(folder: &Path) -> bool {
    folder.join(maven::FILE_NAME).is_file()
        || gradle::first_file(folder, GRADLE_BUILD_FILES).is_some()
}

fn read_script(plan: &mut Plan, path: &Path) -> Option<Script> {
    let text = (plan.buffers.read(&real_path(path)))
        .map_err(|fault| plan.report(path, fault))
        .ok()?;
    Some(Script::new(&text))
}
