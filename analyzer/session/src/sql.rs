//! Finds and reads Transact-SQL, which only `verify` looks at.

use crate::discover::{is_build_output, language_of};
use crate::{Error, read_input};
use ignore::WalkBuilder;
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct SqlFiles {
    /// Each path, as it was reached, with its text.
    pub texts: Vec<(String, String)>,
    pub unread: Vec<Error>,
}

impl SqlFiles {
    /// `None` unless a `.sql` file is named, or the paths are folders with SQL and no other source.
    pub fn load(paths: &[PathBuf]) -> Result<Option<Self>, Error> {
        let is_named = paths.iter().any(|it| is_sql(it) && !it.is_dir());
        let mut found = Vec::new();
        for path in paths {
            match (path.is_dir(), is_named) {
                (false, true) if is_sql(path) && path.exists() => found.push(path.clone()),
                (false, true) => {
                    read_input(path)?;
                    let (path, cause) = (path.display().to_string(), "not a .sql file".to_owned());
                    return Err(Error::Path { path, cause });
                }
                (false, false) => return Ok(None),
                (true, _) => {
                    for file in files_in(path) {
                        if !is_named && language_of(&file).is_some() {
                            return Ok(None);
                        }
                        found.extend(is_sql(&file).then_some(file));
                    }
                }
            }
        }
        let (mut files, mut seen) = (Self::default(), FxHashSet::default());
        for path in found
            .iter()
            .filter(|it| seen.insert(it.canonicalize().unwrap_or_else(|_| it.to_path_buf())))
        {
            match read_input(path) {
                Ok(text) => files.texts.push((
                    path.strip_prefix(".").unwrap_or(path).display().to_string(),
                    text,
                )),
                Err(error) => files.unread.push(error),
            }
        }
        Ok((!found.is_empty()).then_some(files))
    }
}

fn is_sql(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("sql"))
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let mut walk = WalkBuilder::new(folder);
    walk.sort_by_file_path(Path::cmp)
        .filter_entry(|it| !it.path().is_dir() || !is_build_output(it.path()));
    walk.build()
        .flatten()
        .map(ignore::DirEntry::into_path)
        .filter(|it| !it.is_dir())
}
