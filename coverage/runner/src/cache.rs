//! The folder that keeps one copy for each project between runs.

use crate::Layout;
use crate::disk::{self, name_of, real};
use crate::error::{At, Error, Result};
use std::env;
use std::ffi::OsString;
use std::fs::{self, DirBuilder, File, TryLockError};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

/// Holds the path of the project, and is locked while the folder is in use.
const OWNER_FILE: &str = "threadchart-project";

/// This project's folder in `chosen`, or else in the user's cache.
pub fn folder_for(layout: &Layout, chosen: Option<&Path>) -> Result<PathBuf> {
    let cache = match chosen {
        Some(chosen) => real(&layout.working_directory.join(chosen)),
        None => default_cache(layout)?,
    };
    if layout.holds(&cache) {
        return Err(Error::WorkInsideProject(cache));
    }
    fs::create_dir_all(&cache).at(&cache)?;
    prune(&cache);
    // The path goes into lists of options that spaces and colons separate.
    let name = name_of(&layout.project).replace(|it: char| !it.is_ascii_alphanumeric(), "-");
    let hash = xxh3_64(layout.project.as_os_str().as_bytes());
    Ok(cache.join(format!("{name:.24}-{:010x}", hash >> 24)))
}

/// Keeps other runs out of `folder` for as long as the file is open.
pub fn claim(folder: &Path, project: &Path) -> Result<File> {
    fs::create_dir_all(folder).at(folder)?;
    let path = folder.join(OWNER_FILE);
    let file = File::options()
        .append(true)
        .create(true)
        .open(&path)
        .at(&path)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => return Err(Error::Busy(folder.to_owned())),
        // Some network file systems have no locks.
        Ok(()) | Err(TryLockError::Error(_)) => {}
    }
    // Written in place, since the lock is on it; and only once, since a kill could leave it empty.
    if owner(folder).as_deref() != Some(project) {
        fs::write(&path, project.as_os_str().as_bytes()).at(&path)?;
    }
    Ok(file)
}

/// The project that `folder` was last claimed for.
pub fn owner(folder: &Path) -> Option<PathBuf> {
    let path = fs::read(folder.join(OWNER_FILE)).ok()?;
    (!path.is_empty()).then(|| OsString::from_vec(path).into())
}

/// Whether `folder` holds nothing, or only what a claim of `own` below it left when it was cut short.
pub fn is_vacant(folder: &Path, own: &Path) -> bool {
    let is_of_claim = |path: &Path| path == own || path == own.join(OWNER_FILE);
    let mut entries = WalkDir::new(folder).min_depth(1).into_iter();
    !folder.exists()
        || folder.is_dir()
            && owner(own).is_none()
            && entries.all(|entry| entry.is_ok_and(|it| is_of_claim(it.path())))
}

fn default_cache(layout: &Layout) -> Result<PathBuf> {
    let named = env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let usual = env::home_dir().map(|home| home.join(".cache"));
    let caches = named.into_iter().chain(usual).filter(|it| it.is_absolute());
    let mut caches = caches.map(|it| real(&it.join("threadchart")));
    let is_usable = |it: &PathBuf| {
        !layout.holds(it)
            && fs::create_dir_all(it).is_ok()
            && rustix::fs::access(it, rustix::fs::Access::WRITE_OK).is_ok()
    };
    caches.find(is_usable).map_or_else(temporary_cache, Ok)
}

/// Code is run from it, so it must not be one that another user has made.
fn temporary_cache() -> Result<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let folder = real(&env::temp_dir()).join(format!("threadchart-cache-{user}"));
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(&folder)
        .at(&folder)?;
    match folder.symlink_metadata().at(&folder)?.uid() == user {
        true => Ok(folder),
        false => Err(std::io::Error::other("belongs to another user; use --work")).at(&folder),
    }
}

/// Removes the copies of projects that are gone.
fn prune(cache: &Path) {
    for entry in fs::read_dir(cache).into_iter().flatten().flatten() {
        let folder = entry.path();
        let is_gone = |project: PathBuf| project.try_exists().is_ok_and(|exists| !exists);
        if owner(&folder).is_some_and(is_gone)
            && let Ok(lock) = File::open(folder.join(OWNER_FILE))
            && lock.try_lock().is_ok()
        {
            // What cannot be removed now costs only space.
            let _ = disk::remove(&folder);
        }
    }
}
