//! The parts of `pom.xml` that linking needs, and the modules of a multi-module build.

use crate::problem::{Fault, ProblemKind};
use crate::read::read_text;
use crate::scope::{folder_of, name_of, resolve};
use roxmltree::{Document, Node, ParsingOptions};
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use threadchart_ir::Position;

pub const FILE_NAME: &str = "pom.xml";

#[derive(Default)]
pub struct Pom {
    pub artifact: Artifact,
    /// Its own source folders, where it moves them from `src`.
    pub source_folders: Vec<PathBuf>,
    parent: Option<(Artifact, PathBuf)>,
    modules: Vec<PathBuf>,
    dependencies: Vec<Artifact>,
}

#[derive(Clone, Default)]
pub struct Artifact {
    /// `None` where a property gives it.
    group: Option<String>,
    pub name: String,
}

/// The folders of one build's modules, by artifact name.
type Reactor = FxHashMap<String, Vec<PathBuf>>;

/// The poms that have been read, by folder.
#[derive(Default)]
pub struct Poms {
    read: FxHashMap<PathBuf, Option<Rc<Pom>>>,
    reactors: FxHashMap<PathBuf, Rc<Reactor>>,
    /// By folder. Each is reported only if its module is in the run.
    pub faults: FxHashMap<PathBuf, Fault>,
}

impl Poms {
    pub fn get(&mut self, folder: &Path) -> Option<Rc<Pom>> {
        if !self.read.contains_key(folder) {
            let pom = folder.join(FILE_NAME).is_file().then(|| {
                Rc::new(Pom::read(folder).unwrap_or_else(|fault| {
                    self.faults.insert(folder.to_owned(), fault);
                    Pom::default()
                }))
            });
            self.read.insert(folder.to_owned(), pom);
        }
        self.read[folder].clone()
    }

    /// What the module depends on, by its own pom and its parents'.
    pub fn dependencies(&mut self, folder: &Path) -> Vec<Artifact> {
        let lineage = self.lineage(folder);
        lineage
            .iter()
            .flat_map(|(_, pom)| pom.dependencies.clone())
            .collect()
    }

    /// The folder of `wanted`, if it is built together with the module in `folder`.
    pub fn sibling(&mut self, folder: &Path, wanted: &Artifact) -> Option<PathBuf> {
        let parents = self.lineage(folder).into_iter().map(|(folder, _)| folder);
        let mut roots = folder.ancestors().map(Path::to_owned).chain(parents);
        roots.find_map(|root| {
            self.get(&root)?;
            let reactor = self.reactor(&root);
            let is_wanted =
                |folder: &&PathBuf| self.get(folder).is_some_and(|pom| pom.artifact.is(wanted));
            reactor.get(&wanted.name)?.iter().find(is_wanted).cloned()
        })
    }

    /// The module and its parents, as far as they are on disk.
    fn lineage(&mut self, folder: &Path) -> Vec<(PathBuf, Rc<Pom>)> {
        let mut lineage = Vec::from_iter(self.get(folder).map(|pom| (folder.to_owned(), pom)));
        while let Some((named, folder)) = lineage.last().and_then(|(_, pom)| pom.parent.clone())
            && lineage.iter().all(|(seen, _)| *seen != folder)
            && let Some(parent) = self.get(&folder).filter(|pom| pom.artifact.is(&named))
        {
            lineage.push((folder, parent));
        }
        lineage
    }

    fn reactor(&mut self, root: &Path) -> Rc<Reactor> {
        if !self.reactors.contains_key(root) {
            let (mut reactor, mut seen) = (Reactor::default(), FxHashSet::default());
            let mut pending = vec![root.to_owned()];
            while let Some(folder) = pending.pop() {
                if folder.canonicalize().is_ok_and(|real| seen.insert(real))
                    && let Some(pom) = self.get(&folder)
                {
                    pending.extend(pom.modules.iter().rev().cloned());
                    reactor
                        .entry(pom.artifact.name.clone())
                        .or_default()
                        .push(folder);
                }
            }
            self.reactors.insert(root.to_owned(), Rc::new(reactor));
        }
        self.reactors[root].clone()
    }
}

impl Pom {
    fn read(folder: &Path) -> Result<Self, Fault> {
        let text = read_text(&folder.join(FILE_NAME))?;
        let options = ParsingOptions {
            allow_dtd: true,
            ..ParsingOptions::default()
        };
        let document = Document::parse_with_options(&text, options).map_err(|error| Fault {
            at: Some(Position {
                line: error.pos().row,
                column: error.pos().col,
            }),
            ..Fault::new(
                ProblemKind::Manifest,
                format!("{error}; its dependencies are not known"),
            )
        })?;
        let project = document.root_element();
        // A path in a pom names a module's folder, or its pom.
        let module_folder = |path: &str| match resolve(folder, path) {
            path if path.is_file() => folder_of(&path).to_owned(),
            path => path,
        };
        let parent = children(project, "parent").next().map(|parent| {
            let path = child_text(parent, "relativePath").unwrap_or("..");
            (Artifact::of(parent), module_folder(path))
        });
        let mut artifact = Artifact::of(project);
        if artifact.name.is_empty() {
            artifact.name = name_of(folder);
        }
        if let (None, Some((parent, _))) = (child_text(project, "groupId"), &parent) {
            artifact.group = parent.group.clone();
        }
        let profiles = children(project, "profiles").flat_map(|list| children(list, "profile"));
        let sections: Vec<_> = std::iter::once(project).chain(profiles).collect();
        let listed = |list, item| {
            let lists = sections
                .iter()
                .flat_map(move |&section| children(section, list));
            lists.flat_map(move |list| children(list, item))
        };
        let source_folders =
            listed("build", "sourceDirectory").chain(listed("build", "testSourceDirectory"));
        Ok(Self {
            artifact,
            source_folders: (source_folders.filter_map(text_of))
                .map(|path| {
                    resolve(
                        folder,
                        path.split_once("basedir}/").map_or(path, |(_, rest)| rest),
                    )
                })
                .collect(),
            parent,
            modules: listed("modules", "module")
                .filter_map(text_of)
                .map(module_folder)
                .collect(),
            dependencies: listed("dependencies", "dependency")
                .map(Artifact::of)
                .collect(),
        })
    }
}

impl Artifact {
    fn of(element: Node) -> Self {
        let group = child_text(element, "groupId").filter(|group| !group.contains('$'));
        Self {
            group: group.map(str::to_owned),
            name: child_text(element, "artifactId")
                .unwrap_or_default()
                .to_owned(),
        }
    }

    pub fn is(&self, other: &Self) -> bool {
        let groups = self.group.as_ref().zip(other.group.as_ref());
        self.name == other.name && groups.is_none_or(|(own, other)| own == other)
    }
}

fn children<'a>(element: Node<'a, 'a>, name: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    element
        .children()
        .filter(move |child| child.tag_name().name() == name)
}

fn child_text<'a>(element: Node<'a, 'a>, name: &'a str) -> Option<&'a str> {
    children(element, name).find_map(text_of)
}

fn text_of<'a>(element: Node<'a, 'a>) -> Option<&'a str> {
    element.text().map(str::trim)
}
