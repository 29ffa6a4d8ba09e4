//! Writes a file whole or not at all: its text goes into a draft, which then takes its name.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use tempfile::TempPath;

/// Replaces the file at `path`, which keeps its permissions.
pub fn write_whole(path: &Path, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    let draft = draft_in(path.parent().unwrap_or(path), write)?;
    if let Ok(earlier) = path.metadata() {
        // Some file systems have no permissions.
        let _ = fs::set_permissions(&draft, earlier.permissions());
    }
    Ok(draft.persist(path)?)
}

/// As [`write_whole`].
pub fn write_whole_bytes(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_whole(path, |mut file| file.write_all(bytes))
}

/// A finished file under a hidden name that ends in random letters. Dropping it removes it.
pub(crate) fn draft_in(
    folder: &Path,
    write: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<TempPath> {
    fs::create_dir_all(folder)?;
    #[cfg(target_os = "linux")]
    if let Some(file) = nameless::create_in(folder) {
        write(&file)?;
        return nameless::give_name(&file, folder);
    }
    // Made with the usual permissions, where `tempfile` would make it private.
    let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    write(draft.as_file())?;
    Ok(draft.into_temp_path())
}

/// A file with no name is gone when its process is, so that not even a kill leaves a draft.
#[cfg(target_os = "linux")]
mod nameless {
    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};
    use std::fs::File;
    use std::io::{self, Seek};
    use std::os::fd::AsRawFd;
    use std::path::Path;
    use tempfile::TempPath;

    /// `None` if the file system has no such files.
    pub fn create_in(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        Some(open(folder, flags, Mode::from_raw_mode(0o666)).ok()?.into())
    }

    pub fn give_name(mut file: &File, folder: &Path) -> io::Result<TempPath> {
        let handle = format!("/proc/self/fd/{}", file.as_raw_fd());
        let link = |path: &Path| Ok(linkat(CWD, &handle, CWD, path, AtFlags::SYMLINK_FOLLOW)?);
        if let Ok(named) = tempfile::Builder::new().make_in(folder, link) {
            return Ok(named.into_temp_path());
        }
        // There is no /proc, or links are not allowed.
        let copy = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.rewind()?;
        io::copy(&mut file, &mut copy.as_file())?;
        Ok(copy.into_temp_path())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_leaves_the_earlier_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("kept");
        write_whole_bytes(&path, b"earlier").unwrap();
        let failed = write_whole(&path, |mut file| {
            file.write_all(b"half")?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert_eq!(failed.unwrap_err().kind(), io::ErrorKind::StorageFull);
        assert_eq!(fs::read(&path).unwrap(), b"earlier");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_draft_has_no_name_for_a_kill_to_leave_behind() {
        let folder = tempfile::tempdir_in("/dev/shm").unwrap();
        let names = || fs::read_dir(&folder).unwrap().count();
        let written = write_whole(&folder.path().join("new"), |mut file| {
            assert_eq!(names(), 0);
            file.write_all(b"text")
        });
        written.unwrap();
        assert_eq!(names(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn a_private_file_stays_private() {
        use std::os::unix::fs::PermissionsExt;
        let file = tempfile::NamedTempFile::new().unwrap();
        write_whole_bytes(file.path(), b"new").unwrap();
        let mode = file.path().metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600);
    }
}
