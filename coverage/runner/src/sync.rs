//! Brings a copy up to date, and touches nothing in it that is right already.

use crate::disk::{self, folder_of, real};
use crate::error::{At, Error, Result};
use crate::layout::{Entry, is_build_script};
use crate::mirror::Mirror;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use threadchart_ir::{SourceFile, Workspace};
use threadchart_probe::{Plan, Rewriting};
use threadchart_session::decode;

/// A larger file that has its original's length and time is not read.
const ALWAYS_COMPARED_BYTES: u64 = 1 << 20;

/// What goes into the copy besides the user's bytes.
#[derive(Default)]
pub struct Additions<'a> {
    /// Every file that was analysed, with its probes if it has any.
    sources: FxHashMap<PathBuf, (&'a SourceFile, Option<&'a Rewriting>)>,
    pub appendices: FxHashMap<PathBuf, String>,
    /// In place of the text of these build files.
    pub replacements: FxHashMap<PathBuf, String>,
}

pub struct Update<'a> {
    mirror: &'a Mirror<'a>,
    /// By their place in the copy, so each folder before what it holds.
    wanted: BTreeMap<PathBuf, (&'a Path, &'a Entry)>,
    /// Nothing has been built here, so no file has to look newer than some output.
    is_first: bool,
}

impl<'a> Additions<'a> {
    /// None, but the source must still be as it was analysed.
    pub fn unprobed(workspace: &'a Workspace) -> Self {
        let files = workspace.files.iter();
        Self {
            sources: files.map(|it| (real(&it.path), (it, None))).collect(),
            ..Self::default()
        }
    }

    pub fn of(plan: &'a Plan) -> Self {
        let mut additions = Self::unprobed(&plan.pcfg.workspace);
        let probed = plan.rewritings().map(|(file, it)| (file, Some(it)));
        (additions.sources).extend(probed.map(|it| (real(&it.0.path), it)));
        additions
    }
}

impl<'a> Update<'a> {
    pub fn new(mirror: &'a Mirror<'a>, previous: &BTreeSet<PathBuf>) -> Self {
        let mut wanted = BTreeMap::new();
        let mut last_link: Option<&Path> = None;
        for (path, entry) in &mirror.layout.entries {
            // Whatever was written below a link could end up in the user's folder.
            if last_link.is_some_and(|link| path.starts_with(link)) {
                continue;
            }
            last_link = matches!(entry, Entry::Link(_)).then_some(path);
            wanted.extend(mirror.counterpart(path).map(|it| (it, (&**path, entry))));
            for folder in path.ancestors().skip(1) {
                match mirror.counterpart(folder) {
                    Some(copy) if !wanted.contains_key(&copy) => {
                        wanted.insert(copy, (folder, &Entry::Folder))
                    }
                    _ => break,
                };
            }
        }
        Self {
            mirror,
            wanted,
            is_first: previous.is_empty(),
        }
    }

    /// Relative to the copy.
    pub fn paths(&self) -> BTreeSet<PathBuf> {
        let paths = self.wanted.keys();
        let paths = paths.filter_map(|it| it.strip_prefix(&self.mirror.root).ok());
        paths.map(Path::to_owned).collect()
    }

    /// Of what was copied before, removes what the user no longer has.
    pub fn remove_others(&self, previous: &BTreeSet<PathBuf>) -> Result<()> {
        for path in previous.iter().map(|it| self.mirror.root.join(it)) {
            // The last command may have put a link where a folder was.
            let is_ours = || real(folder_of(&path)) == folder_of(&path);
            if !self.wanted.contains_key(&path) && path.starts_with(&self.mirror.root) && is_ours()
            {
                disk::remove(&path)?;
            }
        }
        Ok(())
    }

    /// Gives a warning for each file that could not be read.
    pub fn write(&self, additions: &Additions) -> Result<Vec<String>> {
        for (copy, (original, entry)) in &self.wanted {
            if let Entry::Folder = entry {
                disk::make_folder(
                    copy,
                    original
                        .metadata()
                        .ok()
                        .filter(Metadata::is_dir)
                        .map(|it| it.permissions()),
                )?;
            }
        }
        let results = self.wanted.par_iter().map(|(copy, &(original, entry))| {
            match entry {
                Entry::Folder => {}
                Entry::File => return self.write_file(original, copy, additions),
                Entry::CopyOf(other) => return self.write_file(other, copy, additions),
                Entry::Link(target) => self.write_link(original, target, copy)?,
                Entry::Written(contents) => drop(disk::write_if_changed(copy, contents)?),
            }
            Ok(None)
        });
        results.filter_map(Result::transpose).collect()
    }

    fn write_link(&self, link: &Path, target: &Path, copy: &Path) -> Result<()> {
        let layout = self.mirror.layout;
        let is_above = layout.trees.iter().any(|tree| tree.starts_with(target));
        let leads_out = !layout.holds(target) && !is_above && target.exists();
        let text = match pathdiff::diff_paths(target, folder_of(link)) {
            _ if leads_out => target.to_owned(),
            Some(way) if way.as_os_str().is_empty() => PathBuf::from("."),
            Some(way) if self.mirror.counterpart(target).is_some() => way,
            _ => return disk::remove(copy),
        };
        if copy.read_link().is_ok_and(|present| present == text) {
            return Ok(());
        }
        disk::remove(copy)?;
        symlink(text, copy).at(copy)
    }

    fn write_file(
        &self,
        original: &Path,
        copy: &Path,
        additions: &Additions,
    ) -> Result<Option<String>> {
        let source = additions.sources.get(original);
        let opened = File::open(original).and_then(|it| Ok((it.metadata()?, it)));
        let (model, mut file) = match opened {
            Ok(opened) => opened,
            Err(error) if source.is_none() => {
                disk::remove(copy)?;
                let warning = format!("not copied: {}: {error}", original.display());
                return Ok((error.kind() != ErrorKind::NotFound).then_some(warning));
            }
            Err(error) => return Err(error).at(original),
        };
        // A hard link that the last command made may be one to the user's file.
        if copy
            .symlink_metadata()
            .is_ok_and(|it| !it.is_file() || it.nlink() > 1)
        {
            disk::remove(copy)?;
        }
        if let Some(&(source, rewriting)) = source {
            let bytes = fs::read(original).at(original)?;
            if decode(bytes.clone()) != source.text {
                return Err(Error::Edited(source.shown_path.clone()));
            }
            let probed = rewriting.map(|it| it.bytes(&bytes));
            disk::write_if_changed(copy, &probed.unwrap_or(bytes))?;
        } else if let Some(text) = additions.replacements.get(original) {
            disk::write_if_changed(copy, &self.mirror.relocate(text.as_bytes()))?;
        } else if is_build_script(original) {
            let mut text = self.mirror.relocate(&fs::read(original).at(original)?);
            text.extend(
                additions
                    .appendices
                    .get(original)
                    .iter()
                    .flat_map(|it| it.bytes()),
            );
            disk::write_if_changed(copy, &text)?;
        } else if !is_same(original, &model, copy).unwrap_or(false) {
            disk::remove(copy)?;
            let mut written = File::create_new(copy).at(copy)?;
            io::copy(&mut file, &mut written).at(copy)?;
            if self.is_first {
                model
                    .modified()
                    .and_then(|it| written.set_modified(it))
                    .at(copy)?;
            }
        }
        if copy.metadata().at(copy)?.permissions() != model.permissions() {
            fs::set_permissions(copy, model.permissions()).at(copy)?;
        }
        Ok(None)
    }
}

fn is_same(original: &Path, model: &Metadata, copy: &Path) -> io::Result<bool> {
    let present = copy.metadata()?;
    if present.len() != model.len() {
        return Ok(false);
    }
    if model.len() > ALWAYS_COMPARED_BYTES && present.modified()? == model.modified()? {
        return Ok(true);
    }
    let mut one = BufReader::new(File::open(original)?);
    let mut other = BufReader::new(File::open(copy)?);
    loop {
        let (left, right) = (one.fill_buf()?, other.fill_buf()?);
        let length = left.len().min(right.len());
        if length == 0 || left[..length] != right[..length] {
            return Ok(left == right);
        }
        one.consume(length);
        other.consume(length);
    }
}
