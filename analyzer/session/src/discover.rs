//! Finds the source files under some paths.
//!
//! Links are followed in rounds, after everything that needs no link. So each real folder is walked
//! once however many links lead to it, and a file has the same path on every run.

use crate::problem::{Fault, ProblemKind};
use crate::scope::folder_of;
use ignore::gitignore::Gitignore;
use ignore::{DirEntry, WalkBuilder, WalkState};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use threadchart_ir::Language;

pub const GRADLE_BUILD_FILES: [&str; 2] = ["build.gradle", "build.gradle.kts"];
pub const GRADLE_SETTINGS_FILES: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];

#[derive(Debug)]
pub struct Found {
    /// As it was reached.
    pub path: PathBuf,
    /// With every link resolved.
    pub real: PathBuf,
    pub language: Language,
}

#[derive(Default)]
pub struct Findings {
    /// A file that was reached twice is here twice, first by the way with fewer links.
    pub files: Vec<Found>,
    pub faults: Vec<(PathBuf, Fault)>,
    /// The real paths of those that were walked, in no order.
    pub folders: Vec<PathBuf>,
}

/// The folders of one round: each real path, and the path that reached it.
type Round = BTreeMap<PathBuf, PathBuf>;

enum Met {
    Folder(PathBuf),
    File(Found),
    Link(PathBuf),
    Fault(PathBuf, Fault),
}

/// A path in `roots` is taken even if it is hidden, ignored or excluded.
pub fn find(roots: &[PathBuf], exclude: &Gitignore) -> Findings {
    let mut findings = Findings::default();
    let mut walked = FxHashSet::default();
    let mut round = Round::new();
    for root in roots {
        if !root.is_dir() && language_of(root).is_none() {
            let reason = "not a .java or .rs file; `verify` also reads .sql files";
            let fault = Fault::new(ProblemKind::Unread, reason);
            findings.faults.push((root.clone(), fault));
        } else if let Some(real) = findings.follow(root) {
            round.entry(real).or_insert_with(|| root.clone());
        }
    }
    while !round.is_empty() {
        let first = findings.files.len();
        let mut links = Vec::new();
        for met in walk(&round, &walked, exclude) {
            match met {
                Met::Folder(real) => drop(walked.insert(real)),
                Met::File(found) => findings.files.push(found),
                Met::Link(path) => links.push(path),
                Met::Fault(path, fault) => findings.faults.push((path, fault)),
            }
        }
        findings.files[first..].sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        links.sort();
        round.clear();
        for link in links {
            if let Some(real) = findings.follow(&link)
                && !walked.contains(&real)
                && !leads_upwards(&link, &real)
            {
                round.entry(real).or_insert(link);
            }
        }
    }
    findings.folders.extend(walked);
    findings
}

/// A file that is not on disk yet, if a walk of `roots` would find it there.
pub fn unwritten(real: &Path, roots: &[PathBuf], exclude: &Gitignore) -> Option<Found> {
    let language = language_of(real)?;
    roots.iter().find_map(|root| {
        let real_root = root.canonicalize().ok()?;
        let below = real.strip_prefix(&real_root).ok()?;
        let path = root.join(below);
        let is_left_out = |it: &Path| {
            exclude.matched(it, it != path).is_ignore() || it != path && is_build_output(it)
        };
        let mut builder = WalkBuilder::new(&real_root);
        builder.require_git(is_in_repository(&real_root));
        let mut ignored = builder.git_global(false).build_matchers().pop()?;
        let is_found = !(path.ancestors().take_while(|it| it != root)).any(is_left_out)
            && !ignored.matched(below, false).is_ignore();
        is_found.then(|| Found {
            path,
            real: real.to_owned(),
            language,
        })
    })
}

fn is_in_repository(folder: &Path) -> bool {
    folder.ancestors().any(|above| above.join(".git").exists())
}

impl Findings {
    /// Records a source file; for a folder, returns its real path.
    fn follow(&mut self, path: &Path) -> Option<PathBuf> {
        match (path.canonicalize(), language_of(path)) {
            (Ok(real), _) if real.is_dir() => return Some(real),
            (Ok(real), Some(language)) => self.files.push(Found {
                path: path.to_owned(),
                real,
                language,
            }),
            (Err(error), Some(_)) => self.faults.push((path.to_owned(), error.into())),
            (_, None) => {}
        }
        None
    }
}

/// Whether a link leads to a folder that holds it: a loop, which may also leave the user's paths.
fn leads_upwards(link: &Path, target: &Path) -> bool {
    let holds_link = |folder: &Path| {
        folder
            .canonicalize()
            .is_ok_and(|real| real.starts_with(target))
    };
    link.ancestors().skip(1).any(holds_link)
}

fn walk(round: &Round, walked: &FxHashSet<PathBuf>, exclude: &Gitignore) -> Vec<Met> {
    let (sender, met) = mpsc::channel();
    // In a repository, ignore files above its root do not count; elsewhere they all do.
    let (tracked, loose): (Vec<_>, Vec<_>) =
        (round.keys()).partition(|root| is_in_repository(root));
    for (roots, in_repository) in [(tracked, true), (loose, false)] {
        let Some((first, others)) = roots.split_first() else {
            continue;
        };
        let mut builder = WalkBuilder::new(first);
        for root in others {
            builder.add(root);
        }
        builder.require_git(in_repository).git_global(false);
        builder.threads(rayon::current_num_threads());
        builder.build_parallel().run(|| {
            Box::new(|entry| {
                let met = match entry {
                    Ok(entry) => meet(entry, round, walked, exclude),
                    Err(error) => unreadable(error, round),
                };
                match met.map(|met| sender.send(met)) {
                    Some(_) => WalkState::Continue,
                    None => WalkState::Skip,
                }
            })
        });
    }
    met.try_iter().collect()
}

fn meet(
    entry: DirEntry,
    round: &Round,
    walked: &FxHashSet<PathBuf>,
    exclude: &Gitignore,
) -> Option<Met> {
    let (kind, real) = (entry.file_type()?, entry.path());
    if entry.depth() == 0 {
        return Some(Met::Folder(entry.into_path()));
    }
    if kind.is_file() {
        language_of(real)?;
    }
    let path = as_reached(real, round);
    let is_folder = kind.is_dir() || kind.is_symlink() && real.is_dir();
    if exclude.matched(&path, is_folder).is_ignore() || is_folder && is_build_output(real) {
        None
    } else if kind.is_symlink() {
        Some(Met::Link(path))
    } else if kind.is_dir() {
        let is_new = !walked.contains(real) && !round.contains_key(real);
        is_new.then(|| Met::Folder(entry.into_path()))
    } else {
        Some(Met::File(Found {
            language: language_of(real)?,
            path,
            real: entry.into_path(),
        }))
    }
}

/// A folder that could not be listed. A bad line in an ignore file is passed over, as git does.
fn unreadable(error: ignore::Error, round: &Round) -> Option<Met> {
    match error {
        ignore::Error::WithDepth { err, .. } => unreadable(*err, round),
        ignore::Error::WithPath { path, err } => {
            let fault = err.into_io_error()?.into();
            Some(Met::Fault(as_reached(&path, round), fault))
        }
        _ => None,
    }
}

fn as_reached(real: &Path, round: &Round) -> PathBuf {
    let through = |root: &Path| {
        let mut path = round.get(root)?.clone();
        path.extend(real.strip_prefix(root).ok()?);
        Some(path)
    };
    real.ancestors()
        .find_map(through)
        .unwrap_or_else(|| real.to_owned())
}

/// A folder's name alone does not say: `target` and `build` are also names of source packages.
pub fn is_build_output(folder: &Path) -> bool {
    let beside = |names: &[&str]| {
        names
            .iter()
            .any(|name| folder_of(folder).join(name).is_file())
    };
    let by_name = match folder.file_name().and_then(|name| name.to_str()) {
        Some("target") => beside(&["Cargo.toml", "pom.xml"]) && !folder.join("mod.rs").is_file(),
        Some("build") => beside(&GRADLE_BUILD_FILES),
        _ => false,
    };
    by_name || folder.join("CACHEDIR.TAG").is_file()
}

pub fn language_of(path: &Path) -> Option<Language> {
    match path.extension()? {
        extension if extension.eq_ignore_ascii_case("java") => Some(Language::Java),
        extension if extension.eq_ignore_ascii_case("rs") => Some(Language::Rust),
        _ => None,
    }
}
