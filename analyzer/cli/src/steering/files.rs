//! Schedules and cases on disk.

use crate::output::{printable, to_file, to_stderr};
use anyhow::{Result, anyhow, bail};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::Path;
use threadchart_probe::{Gates, Plan};
use threadchart_session::Analysis;
use threadchart_steer::{Atlas, Case, Departure, Hold, Naming, Schedule, ScheduleError};

/// Below the project's folder.
const FOLDER: &str = ".threadchart/schedules";

/// What `--replay` names.
pub enum Replay {
    Schedule(Schedule),
    Case(Case),
}

#[derive(Clone, Copy)]
pub struct Files<'a> {
    analysis: &'a Analysis,
    project: &'a Path,
}

impl<'a> Files<'a> {
    pub fn new(analysis: &'a Analysis, project: &'a Path) -> Self {
        let project = analysis.project.as_reached(project);
        Self { analysis, project }
    }

    fn naming(&self) -> Naming<'a> {
        Naming::new(&self.analysis.pcfg.workspace, self.project)
    }

    pub fn read(&self, path: &Path, case: Option<usize>, atlas: &Atlas) -> Result<Replay> {
        let text = self.analysis.project.read(path)?;
        let read = match case.is_some() || Case::is_in(&text) {
            true => Case::read(&text, case, atlas).map(Replay::Case),
            false => Schedule::read(&text, &self.naming()).map(Replay::Schedule),
        };
        read.map_err(|error: ScheduleError| {
            let line = error.line.map(|it| format!(":{it}")).unwrap_or_default();
            anyhow!(printable(&format!("{}{line}: {error}", path.display())))
        })
    }

    /// Its name begins with `stem`. Gives its path, as output shows it. A failure is only a
    /// warning, since what was seen must still be reported.
    pub fn keep(&self, stem: &str, schedule: &Schedule) -> Option<String> {
        let warn = |error: &anyhow::Error| to_stderr("warning", format_args!("{error:#}"));
        self.save(stem, schedule).inspect_err(warn).ok()
    }

    fn save(&self, stem: &str, schedule: &Schedule) -> Result<String> {
        let (text, mut hasher) = (schedule.write(&self.naming()), DefaultHasher::new());
        text.hash(&mut hasher);
        let folder = self.project.join(FOLDER);
        let path = folder.join(format!("{stem}-{:08x}.toml", hasher.finish() as u32));
        to_file(&folder.join(".gitignore"), |out| out.write_all(b"*\n"))?;
        to_file(&path, |out| out.write_all(text.as_bytes()))?;
        Ok(self.analysis.project.show(&path))
    }
}

impl Replay {
    fn holds(&self) -> &[Hold] {
        match self {
            Self::Schedule(schedule) => &schedule.holds,
            Self::Case(_) => &[],
        }
    }

    pub fn gates(&self) -> Gates {
        let accesses = self.holds().iter().flat_map(Hold::places).collect();
        Gates { accesses }
    }

    /// Refuses a hold at which no thread would ever stop.
    pub fn check(&self, path: &Path, plan: &Plan) -> Result<()> {
        let mut holds = self.holds().iter().zip(1..);
        if let Some((hold, number)) = holds.find(|it| !plan.watches(it.0.at)) {
            let (path, place) = (path.display(), plan.pcfg.show(hold.at));
            bail!("{path}: hold {number}: no thread can be held at {place}");
        }
        Ok(())
    }

    pub fn departure(&self, departure: &Departure, plan: &Plan) -> String {
        let (whole, part) = match self {
            Self::Schedule(_) => ("schedule", "hold"),
            Self::Case(_) => ("case", "step"),
        };
        let Departure { number, at, reason } = departure;
        let at = plan.pcfg.show(*at);
        printable(&format!(
            "the program left the {whole} at {part} {number}, {at}: {reason}"
        ))
    }
}
