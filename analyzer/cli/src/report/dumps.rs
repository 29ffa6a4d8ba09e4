//! Records the dumps among the files that `report` is given, each as an ordinary run.

use super::Execution;
use crate::cover::study::{Probing, Study};
use crate::output::{printable, to_stderr};
use anyhow::{Context, Result, bail};
use std::fs;
use std::path::{Path, PathBuf};
use threadchart_evidence::{Completeness, Ending};
use threadchart_probe::firmware::{Dump, Position, Refusal, find_dumps, source_hash};
use threadchart_runner::Instrumented;
use threadchart_session::{Sources, is_build_output, resolve, runs};
use walkdir::WalkDir;

/// How far below the working directory a project is looked for.
const SEARCH_DEPTH: usize = 3;
/// How many refusals of one file are shown.
const NAMED: usize = 10;

/// A file with dumps in it.
struct Capture<'a> {
    path: &'a Path,
    /// Those of each instrumented copy.
    kin: Vec<Vec<(Position, Dump)>>,
    refusals: Vec<(Position, String)>,
}

/// `paths`, with the recorded runs in place of each file of dumps.
pub fn record(paths: &[PathBuf], project: Option<&Path>) -> Result<Vec<PathBuf>> {
    let mut captures = Vec::new();
    let mut runs = Vec::new();
    for path in paths {
        match Capture::read(path)? {
            Some(capture) => captures.push(capture),
            None => runs.push(path.clone()),
        }
    }
    for mut capture in captures {
        let before = runs.len();
        for dumps in std::mem::take(&mut capture.kin) {
            runs.extend(capture.record(&dumps, project)?);
        }
        let refusals = capture
            .refusals
            .iter()
            .take(NAMED)
            .map(|(position, cause)| {
                printable(&format!(
                    "{}{position}: refused a dump: {cause}",
                    capture.path.display()
                ))
            });
        if runs.len() == before {
            bail!("{}", Vec::from_iter(refusals).join("\n  "));
        }
        // A log of dumps at intervals often begins or ends within one.
        refusals.for_each(|it| to_stderr("warning", it));
    }
    Ok(runs)
}

impl<'a> Capture<'a> {
    /// `None` if it is for the reader of runs to read, or to refuse.
    fn read(path: &'a Path) -> Result<Option<Self>> {
        let name = || printable(&path.display().to_string());
        let Some(metadata) = path.metadata().ok().filter(|it| it.is_file()) else {
            return Ok(None);
        };
        if metadata.len() > runs::MAX_RECORD_BYTES {
            bail!(
                "{}: larger than the limit of {} GiB",
                name(),
                runs::MAX_RECORD_BYTES >> 30
            );
        }
        let bytes = fs::read(path).with_context(name)?;
        let found = find_dumps(&bytes);
        if found.is_empty() {
            let is_json = path.extension().is_some_and(|it| it == "json");
            if !is_json && !bytes.iter().take(8).any(|&it| it == b'{') {
                bail!(
                    "{}: refused: it is no recorded run, and has no dump in it",
                    name()
                );
            }
            return Ok(None);
        }
        let (mut kin, mut refusals) = (Vec::<Vec<(_, Dump)>>::new(), Vec::new());
        for found in found {
            match found.dump {
                Ok(dump) => match kin.iter_mut().find(|it| it[0].1.is_akin(&dump)) {
                    Some(others) => others.push((found.position, dump)),
                    None => kin.push(vec![(found.position, dump)]),
                },
                Err(cause) => refusals.push((found.position, cause.to_string())),
            }
        }
        Ok(Some(Self {
            path,
            kin,
            refusals,
        }))
    }

    /// The run that these dumps make together, unless all are refused.
    fn record(
        &mut self,
        dumps: &[(Position, Dump)],
        named: Option<&Path>,
    ) -> Result<Option<PathBuf>> {
        let (position, first) = &dumps[0];
        let here = std::env::current_dir().context("the working directory is unusable")?;
        let mut folders = projects(&here, named, self.path);
        let Some(project) = folders.find(|it| has_source_of(it, first)) else {
            let place = named.map_or("in or near the working directory".into(), |it| {
                format!("in {}", it.display())
            });
            let remedy =
                "Check out the source that was instrumented, or name its folder with --project";
            let cause = format!("{} than that {place}. {remedy}", Refusal::OtherSource);
            self.refusals.push((*position, cause));
            return Ok(None);
        };
        let probing = Probing::of(&project, first.recipe());
        let study = Study::new(&probing, &[])?;
        let firmware = study.firmware()?;
        let mut sound = Vec::new();
        for (position, dump) in dumps {
            match firmware.accept(dump) {
                Ok(()) => sound.push(dump),
                Err(cause) => self.refusals.push((*position, cause.to_string())),
            }
        }
        if sound.is_empty() {
            return Ok(None);
        }
        let execution = Execution {
            command: Vec::new(),
            ending: Ending::Unseen,
            completeness: Completeness::Complete,
            steered: None,
        };
        let name = self
            .path
            .file_name()
            .map(|it| it.to_string_lossy().into_owned());
        let mut run = study
            .subject(&project)
            .run(name, &firmware.judge(&sound), execution);
        // The same file then gives the same run, which is recorded once.
        run.time = (self.path.metadata().and_then(|it| it.modified())).map_or(run.time, Into::into);
        let known = runs::read(&[project.join(runs::FOLDER)]).unwrap_or_default();
        if let Some(stored) = known.into_iter().find(|it| it.run == run) {
            return Ok(Some(stored.path));
        }
        let path = runs::write(&project, &run)?;
        to_stderr("recorded", printable(&study.analysis.project.show(&path)));
        Ok(Some(path))
    }
}

/// The folders that a dump's project may be in, the likeliest first.
fn projects(here: &Path, named: Option<&Path>, dump: &Path) -> Box<dyn Iterator<Item = PathBuf>> {
    if let Some(folder) = named {
        return Box::new(std::iter::once(resolve(here, folder)));
    }
    let dump = resolve(here, dump);
    let mut above = Vec::new();
    for folder in here.ancestors().chain(dump.ancestors()) {
        let folder = Instrumented::original(folder).unwrap_or_else(|| folder.to_owned());
        if !above.contains(&folder) {
            above.push(folder);
        }
    }
    let walk = WalkDir::new(here).min_depth(1).max_depth(SEARCH_DEPTH);
    let below = walk.sort_by_file_name().into_iter().filter_entry(|it| {
        let is_hidden = it.file_name().as_encoded_bytes().starts_with(b".");
        it.file_type().is_dir() && !is_hidden && !is_build_output(it.path())
    });
    let all = above
        .into_iter()
        .chain(below.flatten().map(|it| it.into_path()));
    Box::new(all.filter(|it| it.join("Cargo.toml").is_file()))
}

fn has_source_of(folder: &Path, dump: &Dump) -> bool {
    let sources = Sources::load(&Probing::of(folder, dump.recipe()).input());
    sources.is_ok_and(|it| source_hash(&it.workspace) == dump.source_hash())
}
