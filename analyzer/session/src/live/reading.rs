//! Brings the model's files up to date: those that changed, and which there are.

use super::Live;
use super::model::{Model, Stage};
use super::sound::{Chooser, Sound};
use super::territory::Territory;
use crate::config::Config;
use crate::lower::{self, Earlier};
use crate::plan::{Layout, Plan};
use crate::scope::Scope;
use crate::{Error, Project, Sources};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::PathBuf;
use std::sync::Arc;
use threadchart_effects::mentions_firmware;
use threadchart_ir::FileId;

/// What the last edits showed to be needed besides.
#[derive(Default)]
pub struct Upheaval {
    /// The files must be gathered anew, even if they are the same ones.
    pub regathers: bool,
    /// These could not be read or lowered, so their last versions are of no use.
    lost: FxHashSet<PathBuf>,
}

impl Live {
    pub(super) fn read(&mut self, model: &mut Option<Model>) -> Result<(), Error> {
        if let Some(model) = model {
            let changed = std::mem::take(&mut self.changed);
            let is_changed = |real: &PathBuf| {
                let mut below = changed.iter().map(|it| it.as_os_str().as_encoded_bytes());
                // Bytes compare much faster than components.
                below.any(|it| real.as_os_str().as_encoded_bytes().starts_with(it))
            };
            let files = model
                .origins
                .iter_enumerated()
                .filter(|it| is_changed(&it.1.real));
            let files: Vec<_> = files.map(|it| it.0).collect();
            let planned = model.layout.files.iter().filter(|it| is_changed(&it.real));
            self.upheaval.regathers |= planned.count() != files.len();
            self.follow(model, files);
        }
        self.changed.clear();
        while self.needs_plan || self.upheaval.regathers || model.is_none() {
            self.plan(model)?;
        }
        Ok(())
    }

    /// Reads and lowers files again.
    fn follow(&mut self, model: &mut Model, files: Vec<FileId>) {
        let known = &model.snapshot.analysis.pcfg;
        let choose = |file: FileId| {
            let (last, origin) = (&known.workspace.files[file], &model.origins[file]);
            let chooser = Chooser {
                last,
                lower: &|text| {
                    origin
                        .dialect
                        .lower(last.language, text, self.input.anatomy)
                },
                is_saved: self.buffers.is_saved(&origin.real),
                is_typing: model.drafts.contains_key(&file),
                known,
            };
            let text = self.buffers.read(&origin.real);
            let sound = text.and_then(|text| chooser.choose(text)).ok();
            let version = sound.as_ref().and_then(|it| it.version.as_ref());
            let stays = version.is_none_or(|it| lower::stays_in_place(last, &it.text, &it.ir));
            (file, sound, stays)
        };
        let chosen: Vec<_> = files.into_par_iter().map(choose).collect();
        for (file, sound, stays) in chosen {
            model.drafts.remove(&file);
            self.upheaval.regathers |= sound.is_none() || !stays;
            let real = &model.origins[file].real;
            let Some(Sound { version, draft }) = sound else {
                self.upheaval.lost.insert(real.clone());
                continue;
            };
            self.upheaval.lost.remove(real);
            model.drafts.extend(draft.map(|it| (file, it)));
            if self.upheaval.regathers {
                model.redo(Stage::Declare);
            }
            version.into_iter().for_each(|it| model.edit(file, it));
        }
        // The first or the last mention of firmware changes the library.
        let workspace = &model.snapshot.analysis.pcfg.workspace;
        self.upheaval.regathers |=
            model.next <= Stage::Link && mentions_firmware(workspace) != model.is_firmware;
    }

    /// Reads the settings and finds the files, as a fresh run does.
    fn plan(&mut self, model: &mut Option<Model>) -> Result<(), Error> {
        (self.effort.planned, self.needs_plan) = (true, true);
        let scope = Scope::seen_from(self.directory.clone(), &self.input.paths)?;
        let config = Config::load(&scope, &self.input)?;
        self.baseline_path = config.baseline.clone().filter(|_| self.reads_baseline);
        let plan = Plan::new(&scope, &config, &self.buffers)?;
        self.territory = Territory::of(&plan);
        let layout = Layout::of(&plan);
        let mut drafted = Vec::new();
        let model = match model {
            Some(model) if model.layout == layout && !self.upheaval.regathers => {
                model.snapshot.analysis.project = Project::new(scope, config);
                model
            }
            _ => {
                let languages = plan.languages();
                let library = Ok(config.hosted_library(&languages)?);
                let lost = std::mem::take(&mut self.upheaval).lost;
                let mut earlier = model.take().map_or_else(FxHashMap::default, |it| {
                    drafted.extend(it.drafts.keys().map(|&file| it.origins[file].real.clone()));
                    it.into_files()
                });
                earlier.retain(|real, _| !lost.contains(real));
                let lowered = lower::workspace(plan, self.input.anatomy, earlier);
                let sources = Sources::new(lowered, library, &languages, scope, config)?;
                model.insert(Model::new(sources, layout, &self.options))
            }
        };
        // Under new settings or macros, a draft may be sound.
        let drafted = drafted.iter().filter_map(|it| model.snapshot.file_at(it));
        let drafted = drafted.collect();
        self.follow(model, drafted);
        let project = &model.snapshot.analysis.project;
        self.baseline = match self.reads_baseline {
            true => project.read_baseline()?,
            false => None,
        };
        self.needs_plan = false;
        Ok(())
    }
}

impl Model {
    /// By real path.
    fn into_files(self) -> FxHashMap<PathBuf, Earlier> {
        let workspace = Arc::into_inner(self.snapshot.analysis.pcfg.workspace);
        let files = workspace
            .unwrap_or_default()
            .files
            .into_iter()
            .zip(self.origins);
        let earlier = files.map(|(file, origin)| {
            let (text, ir, dialect) = (file.text, file.ir, origin.dialect);
            (origin.real, Earlier { text, ir, dialect })
        });
        earlier.collect()
    }
}
