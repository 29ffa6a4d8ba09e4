//! What `cover` and `instrument` work out before they touch the disk.

use super::unprobed;
use crate::arguments::{Criteria, Source};
use crate::commands::{self, Accesses};
use crate::output::warn_of_each;
use crate::report::Subject;
use anyhow::{Result, bail};
use clap::Args;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use threadchart_criteria::{Criterion, Request, Requirement};
use threadchart_evidence::{Measurement, path_from};
use threadchart_ir::FileId;
use threadchart_pcfg::Selection;
use threadchart_probe::firmware::{Firmware, Recipe};
use threadchart_probe::{Gates, Judgement, Ledger, Plan};
use threadchart_runner::{Extent, Layout, Logs, doubt_inert_crates, doubt_unprobed_objects};
use threadchart_session::{Analysis, Input, NotBuilt, Sources, resolve};

#[derive(Args)]
pub struct Probing {
    /// Put no probes into this file or folder, and leave its requirements unmeasured; may be repeated
    #[arg(long, value_name = "PATH", help_heading = "Criteria")]
    no_probes: Vec<PathBuf>,
    #[command(flatten)]
    criteria: Criteria,
    #[command(flatten)]
    source: Source,
}

pub struct Study<'a> {
    options: &'a Probing,
    pub analysis: &'static Analysis,
    request: Request,
    requirements: &'static [Requirement],
    unprobed: BTreeSet<FileId>,
}

impl Probing {
    /// The options that a dump's firmware was instrumented with.
    pub fn of(project: &Path, recipe: &Recipe) -> Self {
        let no_probes = recipe.no_probes.iter();
        Self {
            no_probes: no_probes.map(|it| project.join(it)).collect(),
            criteria: Criteria::of(&recipe.criteria, &recipe.scope),
            source: Source::of(project, &recipe.scope),
        }
    }

    pub fn input(&self) -> Input {
        self.source.input()
    }
}

impl<'a> Study<'a> {
    /// `usual` are the criteria if the user names none.
    pub fn new(options: &'a Probing, usual: &[Criterion]) -> Result<Self> {
        Self::with_accesses(options, usual, Accesses::Synchronising)
    }

    /// For runs that measure nothing: every operation and access is known, and none is required.
    pub fn of_threads(options: &'a Probing) -> Result<Self> {
        if options.criteria.are_named() {
            bail!("only `cover` measures criteria");
        }
        let study = Self::with_accesses(options, &[], Accesses::Plain)?;
        let request = Request {
            criteria: vec![Criterion::AllEdgesS],
            ..study.request
        };
        Ok(Self { request, ..study })
    }

    /// Links at least those accesses.
    pub fn with_accesses(
        options: &'a Probing,
        usual: &[Criterion],
        least: Accesses,
    ) -> Result<Self> {
        let criteria = options.criteria.chosen_or(usual);
        let accesses = match criteria.iter().any(|it| it.needs_plain_accesses())
            || !options.source.objects.is_empty()
        {
            true => Accesses::Plain,
            false => least,
        };
        let mut input = options.source.input();
        input.anatomy = true;
        let (analysis, selection) =
            commands::link(Sources::load(&input)?, &options.source, accesses)?;
        let request = Request {
            criteria,
            ..commands::request(&options.criteria, selection)
        };
        analysis.ensure_few_pairs(&request)?;
        Ok(Self {
            options,
            analysis,
            requirements: threadchart_criteria::requirements(&analysis.pcfg, &request).leak(),
            request,
            unprobed: unprobed::files(&analysis.pcfg, &options.no_probes)?,
        })
    }

    pub fn layout(&self, command: &[OsString], extent: Extent) -> Result<Layout> {
        let (paths, workspace) = (&self.options.source.paths, &self.analysis.pcfg.workspace);
        let layout = Layout::survey(paths, workspace, command, extent)?;
        warn_of_each(&layout.warnings);
        Ok(layout)
    }

    pub fn plan(&self, ledger: &mut Ledger) -> Plan<'_> {
        self.plan_with(None, ledger)
    }

    pub fn plan_with(&self, gates: Option<&Gates>, ledger: &mut Ledger) -> Plan<'_> {
        let criteria = &self.request.criteria;
        Plan::with_gates(
            &self.analysis.pcfg,
            criteria,
            self.requirements,
            &self.unprobed,
            gates,
            ledger,
        )
    }

    pub fn watches_threads(&self) -> bool {
        self.request.criteria.iter().any(|it| !it.is_local())
    }

    pub fn selection(&self) -> &Selection {
        &self.request.selection
    }

    pub fn firmware(&self) -> Result<Firmware<'_>> {
        let (pcfg, directives) = (&self.analysis.pcfg, self.analysis.directives());
        let (criteria, requirements) = (&self.request.criteria, self.requirements);
        Ok(Firmware::new(
            pcfg,
            criteria,
            requirements,
            &self.unprobed,
            &directives,
        )?)
    }

    /// What [`Probing::of`] takes.
    pub fn recipe(&self, layout: &Layout) -> Result<Recipe> {
        let (here, project) = (
            std::env::current_dir()?,
            self.analysis.project.as_reached(&layout.project),
        );
        let no_probes = self.options.no_probes.iter();
        Ok(Recipe {
            criteria: self.request.criteria.clone(),
            scope: self.subject(&layout.project).scope(),
            no_probes: no_probes
                .map(|it| path_from(project, &resolve(&here, it)))
                .collect(),
        })
    }

    pub fn judge(&self, plan: &Plan, logs: &Logs) -> Judgement {
        let (pcfg, mut judgement) = (&self.analysis.pcfg, logs.judge(plan));
        let measurement = &mut judgement.measurement;
        doubt_unprobed_objects(pcfg, &self.unprobed, self.requirements, measurement);
        doubt_inert_crates(pcfg, self.requirements, logs, measurement);
        self.mark_not_built(&logs.rust_builds, measurement);
        judgement
    }

    /// Marks what lies in code that every build of its Rust package switched off.
    pub fn mark_not_built(&self, builds: &[(PathBuf, Vec<String>)], measurement: &mut Measurement) {
        let input = self.options.source.input();
        // A manifest that was broken during the run must not cost its results.
        let code = NotBuilt::find(&input, &self.analysis.pcfg, builds).unwrap_or_default();
        for requirement in self.requirements {
            if !measurement.covered.contains_key(&requirement.id)
                && requirement.ends().any(|it| code.holds(it))
            {
                measurement.unmeasured.remove(&requirement.id);
                measurement.not_built.insert(requirement.id);
            }
        }
    }

    pub fn subject<'s>(&'s self, project: &'s Path) -> Subject<'s> {
        Subject {
            project,
            source: &self.options.source,
            presets: &self.options.criteria.presets.chosen,
            analysis: self.analysis,
            request: &self.request,
            requirements: self.requirements,
        }
    }
}
