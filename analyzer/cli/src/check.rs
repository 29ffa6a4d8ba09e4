//! The `check` command: findings, the baseline and the gate.

use crate::arguments::Source;
use crate::commands::{Accesses, Answer, link};
use crate::findings::Findings;
use crate::output::{Length, counted, to_file, to_stderr, to_stdout};
use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use threadchart_pcfg::Severity;
use threadchart_rules::triage::{Baseline, Verdict};
use threadchart_session::{Input, Project, Sources};

#[derive(Args)]
pub struct Check {
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = FindingFormat::Text)]
    pub format: FindingFormat,
    /// The lowest severity that makes the exit status 1
    #[arg(long, value_enum, value_name = "SEVERITY", default_value_t = FailOn::Warning)]
    pub fail_on: FailOn,
    /// Also fail if the analysis has a gap
    #[arg(long)]
    pub deny_gaps: bool,
    /// Known findings, which neither show nor fail [default: `baseline` under [check]]
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Write the present findings to the baseline, in place of those that it has for these paths
    #[arg(long)]
    pub update_baseline: bool,
    /// Do not read the configuration's baseline
    #[arg(long, conflicts_with_all = ["baseline", "update_baseline"])]
    pub no_baseline: bool,
    /// Keep running, and check again whenever a file changes
    #[arg(short, long, conflicts_with_all = ["update_baseline", "fail_on"])]
    pub watch: bool,
    /// Cut no call chain short, and list gaps and stale baseline entries
    #[arg(short, long)]
    pub verbose: bool,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FindingFormat {
    Text,
    Json,
    Sarif,
    Github,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FailOn {
    Note,
    Warning,
    Error,
    Never,
}

pub fn run(options: &Check) -> Result<Answer> {
    if options.watch {
        return crate::watch::run(options);
    }
    let sources = Sources::load(&options.input())?;
    let baseline = read_baseline(&sources.project, options)?;
    let (analysis, selection) = link(sources, &options.source, options.accesses())?;
    let mut verdict = analysis.check(baseline.as_ref());
    if let Some(path) = analysis.project.baseline_path()
        && options.update_baseline
    {
        update_baseline(path, &mut verdict)?;
    }
    let findings = Findings::new(analysis, &verdict, &selection);
    to_stdout(|out| options.write(&findings, out))?;
    let fails = (findings.reported()).any(|it| options.fail_on.is_met_by(it.severity))
        || options.deny_gaps && findings.gaps().next().is_some();
    let answer = if fails {
        Answer::GateFailed
    } else {
        Answer::Complete
    };
    Ok(answer.unless_limited(analysis))
}

impl Check {
    pub fn input(&self) -> Input {
        Input {
            baseline: self.baseline.clone(),
            ..self.source.input()
        }
    }

    /// `--object` can name a plain field.
    pub fn accesses(&self) -> Accesses {
        match self.source.objects.as_slice() {
            [] => Accesses::Synchronising,
            _ => Accesses::Plain,
        }
    }

    pub fn write(&self, findings: &Findings, out: &mut impl Write) -> io::Result<()> {
        let length = Length::of(self.verbose);
        let lists_gaps = self.deny_gaps || self.verbose;
        match self.format {
            FindingFormat::Text => findings.write_text(length, lists_gaps, out),
            FindingFormat::Json => findings.write_json(out),
            FindingFormat::Sarif => findings.write_sarif(out),
            FindingFormat::Github => findings.write_github(length, lists_gaps, out),
        }
    }
}

impl FailOn {
    fn is_met_by(self, severity: Severity) -> bool {
        match self {
            Self::Note => true,
            Self::Warning => severity >= Severity::Warning,
            Self::Error => severity == Severity::Error,
            Self::Never => false,
        }
    }
}

fn read_baseline(project: &Project, options: &Check) -> Result<Option<Baseline>> {
    let is_blank = |path: &Path| !path.metadata().is_ok_and(|it| it.len() > 0);
    match project.baseline_path() {
        None if options.update_baseline => {
            bail!(
                "--update-baseline needs --baseline FILE, or `baseline` under [check] in threadchart.toml"
            )
        }
        Some(path) if options.update_baseline && is_blank(path) => Ok(Some(Baseline::default())),
        _ if options.no_baseline => Ok(None),
        _ => Ok(project.read_baseline()?),
    }
}

fn update_baseline(path: &Path, verdict: &mut Verdict) -> Result<()> {
    let baseline = verdict.updated_baseline();
    to_file(path, |out| baseline.write(out))?;
    let changes = format!(
        "{} has {} ({} added, {} removed)",
        path.display(),
        counted(baseline.entries().count(), "finding"),
        verdict
            .findings
            .iter()
            .filter(|it| it.is_reported())
            .count(),
        verdict.stale.len()
    );
    to_stderr("baseline", changes);
    verdict.accept();
    Ok(())
}
