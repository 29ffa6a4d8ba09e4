//! The requirements that `report` lists as open, as hints in the files that are still as measured.

use crate::client::Client;
use crate::diagnostics::{diagnostic, related};
use crate::documents::Documents;
use crate::text::{self, Encoding};
use crate::transport::contained;
use crate::view::View;
use gen_lsp_types::{Diagnostic, DiagnosticSeverity, MessageType, Position};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use threadchart_evidence::Outcome;
use threadchart_ir::{FileId, Location};
use threadchart_pcfg::Pcfg;
use threadchart_session::runs::{self, Fit, Gathered};
use threadchart_session::{Error, real_path};

/// For each folder that holds an open file and has, or may come to have, recorded runs.
#[derive(Default)]
pub struct Hints {
    measured: BTreeMap<PathBuf, Measured>,
    /// The folders of the open files.
    folders: BTreeSet<PathBuf>,
}

/// What stays of one folder's runs once they are merged.
#[derive(Default)]
struct Measured {
    /// The runs' folder and the justifications, with when they last changed.
    stamps: Vec<(PathBuf, Option<SystemTime>)>,
    /// By the ids of the runs' own analysis.
    files: FxHashMap<FileId, MeasuredFile>,
    ids: FxHashMap<PathBuf, FileId>,
}

struct MeasuredFile {
    path: PathBuf,
    text: String,
    open: Vec<Hint>,
}

struct Hint {
    criterion: &'static str,
    message: String,
    from: Mark,
    to: Option<Mark>,
}

/// A place by line and character too, for an editor that has other line ends than the disk.
#[derive(Clone, Copy)]
struct Mark {
    location: Location,
    position: Position,
}

impl Hints {
    /// Reads the runs that are new. True if the hints may have changed.
    pub fn update(
        &mut self,
        documents: &Documents,
        client: &mut Client,
        shows_progress: bool,
    ) -> bool {
        self.folders = documents
            .iter()
            .filter_map(|it| Some(it.path.parent()?.to_owned()))
            .collect();
        let (mut before, mut has_changed) = (std::mem::take(&mut self.measured), false);
        for folder in self.measured_folders() {
            let measured = before
                .remove(&folder)
                .filter(Measured::is_current)
                .unwrap_or_else(|| {
                    has_changed = true;
                    let progress = shows_progress.then(|| client.begin("reading recorded runs"));
                    let mut measured = Measured::default();
                    let outcome =
                        contained(|| Ok(measured.read(&folder).map_err(|it| it.to_string())));
                    progress.into_iter().for_each(|it| client.end(it));
                    if let Err(cause) = outcome.unwrap_or_else(|panic| Err(panic.message)) {
                        client.log(MessageType::Warning, format!("no coverage hints: {cause}"));
                    }
                    measured
                });
            self.measured.insert(folder, measured);
        }
        has_changed || !before.is_empty()
    }

    /// Whether a run or a justification has come or gone since the last update.
    pub fn are_outdated(&self) -> bool {
        !self.measured_folders().iter().eq(self.measured.keys())
            || !self.measured.values().all(Measured::is_current)
    }

    pub fn has_any(&self) -> bool {
        self.measured.values().any(|it| !it.files.is_empty())
    }

    pub fn of(&self, view: &View, file: FileId) -> Vec<Diagnostic> {
        let real = real_path(view.path(file));
        let mut inner_first = self.measured.values().rev();
        let found = inner_first.find_map(|it| Some((it, *it.ids.get(&real)?)));
        found.map_or_else(Vec::new, |(measured, id)| measured.diagnostics(view, id))
    }

    /// As `report` finds them: the nearest above.
    fn measured_folders(&self) -> BTreeSet<PathBuf> {
        let has_runs = |folder: &&Path| folder.join(runs::FOLDER).is_dir();
        let nearest = self
            .folders
            .iter()
            .filter_map(|it| it.ancestors().find(has_runs));
        nearest.map(Path::to_owned).collect()
    }
}

impl Measured {
    fn read(&mut self, folder: &Path) -> Result<(), Error> {
        self.stamp(folder.join(runs::FOLDER));
        let stored =
            runs::read(&[folder.to_owned()]).map_err(|mut faults| faults.swap_remove(0))?;
        let fit = Fit::new(folder, stored);
        let Some(scope) = fit.scope() else {
            let cause = "no run fits the source any more; measure it again".to_owned();
            return Err(Error::Path {
                path: folder.display().to_string(),
                cause,
            });
        };
        let gathered = Gathered::new(fit, scope)?;
        let (analysis, mut coverage) = (gathered.analysis(), gathered.merge());
        self.stamp(analysis.project.justifications_path(folder));
        analysis.justify(None, &gathered.scope, &mut coverage)?;
        let open = coverage
            .items
            .iter()
            .filter(|it| it.outcome == Outcome::Open);
        for requirement in open.map(|it| it.requirement) {
            let hint = Hint {
                criterion: requirement.criterion.name(),
                message: format!(
                    "not covered: {} ({})",
                    requirement.description, requirement.id
                ),
                from: self.mark(&analysis.pcfg, requirement.from),
                to: requirement.to.map(|it| self.mark(&analysis.pcfg, it)),
            };
            self.files
                .entry(requirement.from.file)
                .and_modify(|it| it.open.push(hint));
        }
        Ok(())
    }

    /// Keeps the file's text, to hold the editor's against.
    fn mark(&mut self, pcfg: &Pcfg, location: Location) -> Mark {
        let source = &pcfg.workspace.files[location.file];
        self.files.entry(location.file).or_insert_with(|| {
            self.ids.insert(real_path(&source.path), location.file);
            MeasuredFile {
                path: source.path.clone(),
                text: source.text.clone(),
                open: Vec::new(),
            }
        });
        let at = source.position(location.offset);
        Mark {
            location,
            position: Position {
                line: at.line - 1,
                character: at.column - 1,
            },
        }
    }

    fn stamp(&mut self, path: PathBuf) {
        let time = modified(&path);
        self.stamps.push((path, time));
    }

    fn is_current(&self) -> bool {
        self.stamps
            .iter()
            .all(|(path, time)| modified(path) == *time)
    }

    /// A requirement with two ends is shown only while both files are as they were.
    fn diagnostics(&self, view: &View, id: FileId) -> Vec<Diagnostic> {
        let mut unchanged = FxHashMap::default();
        let mut place = |mark: Mark| {
            let then = &self.files[&mark.location.file];
            let file = (*unchanged.entry(mark.location.file).or_insert_with(|| {
                let file = view.snapshot.file_at(&then.path);
                file.filter(|&it| reads_the_same(&then.text, view.text(it)))
            }))?;
            let offset = match view.text(file) {
                now if now.len() == then.text.len() => mark.location.offset,
                now => Encoding::Utf32.offset(now, mark.position) as u32,
            };
            Some(Location { file, offset })
        };
        let shown = self.files[&id].open.iter().filter_map(|hint| {
            let from = place(hint.from)?;
            let to = match hint.to {
                Some(to) => Some(vec![related(view, place(to)?, "its other end".to_owned())]),
                None => None,
            };
            let range = view.range(
                from.file,
                text::operation(view.text(from.file), from.offset),
            );
            Some(Diagnostic {
                related_information: to,
                ..diagnostic(
                    range,
                    DiagnosticSeverity::Hint,
                    hint.criterion,
                    hint.message.clone(),
                )
            })
        });
        shown.collect()
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|it| it.modified()).ok()
}

/// An editor may turn line ends, end the last line, and know a character that was not UTF-8 on disk.
fn reads_the_same(measured: &str, present: &str) -> bool {
    let is_same_line = |(then, now): (&str, &str)| {
        let is_same = |(then, now): (char, char)| {
            then == now || then == char::REPLACEMENT_CHARACTER && !now.is_ascii()
        };
        then == now
            || then.chars().count() == now.chars().count()
                && then.chars().zip(now.chars()).all(is_same)
    };
    measured == present
        || measured.lines().count() == present.lines().count()
            && measured.lines().zip(present.lines()).all(is_same_line)
}
