//! File operations that never follow a link at the path they change.

use crate::error::{At, Result};
use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

pub use threadchart_session::{folder_of, real_path as real};

const OWNER_MAY_ALL: u32 = 0o700;

pub fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|it| it.to_str()).unwrap_or("")
}

/// Whatever is there, if anything.
pub fn remove(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            unlock_folders(path);
            fs::remove_dir_all(path)
        }),
        Ok(_) => fs::remove_file(path),
        Err(error) if is_absence(&error) => Ok(()),
        Err(error) => Err(error),
    }
    .at(path)
}

/// A real folder that we can write in, in place of anything else.
pub fn make_folder(path: &Path, model: Option<Permissions>) -> Result<()> {
    if !path.symlink_metadata().is_ok_and(|it| it.is_dir()) {
        remove(path)?;
        fs::create_dir_all(path).at(path)?;
    }
    let present = path.metadata().at(path)?.permissions();
    let wanted = Permissions::from_mode(model.as_ref().unwrap_or(&present).mode() | OWNER_MAY_ALL);
    match wanted == present {
        true => Ok(()),
        false => fs::set_permissions(path, wanted).at(path),
    }
}

/// Leaves a file with these contents alone, so that nothing is rebuilt. Tells whether it wrote.
pub fn write_if_changed(path: &Path, contents: &[u8]) -> Result<bool> {
    let is_file = path.symlink_metadata().is_ok_and(|it| it.is_file());
    if is_file && fs::read(path).is_ok_and(|present| present == contents) {
        return Ok(false);
    }
    remove(path)?;
    fs::write(path, contents).at(path)?;
    Ok(true)
}

/// Makes `folder` unless it is there: `fill` is given a draft, which then takes its name. Other
/// processes wait for it, and the next one clears the draft of one that was killed.
pub fn make_once(folder: &Path, fill: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    if folder.exists() {
        return Ok(());
    }
    fs::create_dir_all(folder_of(folder))?;
    let lock = fs::File::create(folder.with_added_extension("lock"))?;
    // Some network file systems have no locks.
    let _ = lock.lock();
    if folder.exists() {
        return Ok(());
    }
    let draft = folder.with_added_extension("draft");
    remove(&draft).map_err(io::Error::other)?;
    fs::create_dir(&draft)?;
    fill(&draft)?;
    fs::rename(&draft, folder)
}

pub fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Tests leave read-only folders behind.
fn unlock_folders(path: &Path) {
    let _ = fs::set_permissions(path, Permissions::from_mode(OWNER_MAY_ALL));
    for entry in fs::read_dir(path).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|it| it.is_dir()) {
            unlock_folders(&entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_made_once_and_without_what_a_failed_attempt_left() {
        let above = tempfile::tempdir().unwrap();
        let folder = above.path().join("made");
        let failed = make_once(&folder, |draft| {
            fs::write(draft.join("half"), "")?;
            Err(ErrorKind::StorageFull.into())
        });
        assert!(failed.is_err() && !folder.exists());
        make_once(&folder, |draft| fs::write(draft.join("whole"), "")).unwrap();
        make_once(&folder, |_| panic!("it is made again")).unwrap();
        assert!(folder.join("whole").exists() && !folder.join("half").exists());
        assert!(!above.path().join("made.draft").exists());
    }
}
