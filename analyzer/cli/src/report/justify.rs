//! The `justify` command, and where justifications are read from.

use super::gather::Origin;
use crate::commands::Answer;
use crate::output::{printable, to_file, to_stderr, to_stdout};
use anyhow::{Result, anyhow, bail};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::io::Write;
use std::path::{Path, PathBuf};
use threadchart_criteria::{Requirement, RequirementId};
use threadchart_evidence::justification::{
    Class, Grounds, Words, comment_for, read_file, with_entries,
};
use threadchart_evidence::{Coverage, Scope};
use threadchart_session::Analysis;

#[derive(Args)]
pub struct Justify {
    /// Requirements, as a report names them
    #[arg(value_name = "ID", required = true)]
    ids: Vec<RequirementId>,
    /// How the gap was resolved
    #[arg(long, value_parser = class_parser())]
    class: Class,
    /// Why no test covers them
    #[arg(long, value_name = "TEXT")]
    reason: Words,
    /// Who answers for it
    #[arg(long, value_name = "NAME")]
    author: Words,
    /// Write no file, and print a comment for each to paste into the source
    #[arg(long, conflicts_with = "justifications")]
    comment: bool,
    /// A recorded run or a folder of them, as for `report`; may be repeated
    #[arg(long = "run", value_name = "RUN")]
    runs: Vec<PathBuf>,
    #[command(flatten)]
    origin: Origin,
    #[command(flatten)]
    file: JustificationFile,
}

#[derive(Args)]
pub struct JustificationFile {
    /// The file of justifications [default: `justifications` under [cover], or threadchart-justifications.toml]
    #[arg(long, value_name = "FILE")]
    justifications: Option<PathBuf>,
}

pub fn run(options: &Justify) -> Result<Answer> {
    let gathered = options.origin.gather(&options.runs)?;
    let (analysis, coverage) = (gathered.analysis(), gathered.merge());
    let found = options.ids.iter().map(|&id| uncovered(&coverage, id));
    let requirements = found.collect::<Result<Vec<_>>>()?;
    let grounds = Grounds {
        class: options.class,
        author: options.author.clone(),
        reason: options.reason.clone(),
    };
    let pcfg = &analysis.pcfg;
    if options.comment {
        to_stdout(|out| {
            requirements.iter().try_for_each(|it| {
                let comment = comment_for(&pcfg.workspace, it, &grounds);
                writeln!(
                    out,
                    "{}",
                    printable(&format!("{}: {comment}", pcfg.show(it.from)))
                )
            })
        })?;
        return Ok(Answer::Complete);
    }

    let path = options.file.path(analysis, coverage.listing.project);
    let file = analysis.project.show(&path);
    let before = match path.exists() {
        true => analysis.project.read(&path)?,
        false => String::new(),
    };
    // A file that cannot be read is not written over.
    read_file(&file, &before).map_err(mistake)?;
    let after = with_entries(&before, coverage.listing, &requirements, &grounds);
    let after = after.map_err(|cause| anyhow!("{file}: {cause}"))?;
    let after = match before.contains("\r\n") {
        true => after.replace("\r\n", "\n").replace('\n', "\r\n"),
        false => after,
    };
    to_file(&path, |out| out.write_all(after.as_bytes()))?;
    for it in requirements {
        let note = format!("{}: {}", pcfg.show(it.from), it.description);
        to_stderr("justified", printable(&note));
    }
    to_stderr("written", printable(&file));
    Ok(Answer::Complete)
}

fn uncovered<'a>(coverage: &Coverage<'a>, id: RequirementId) -> Result<&'a Requirement> {
    match coverage.items.iter().find(|it| it.requirement.id == id) {
        None => bail!(
            "{id} is not among the requirements of the runs; `threadchart report` lists those"
        ),
        Some(item) if item.is_covered() || !item.is_required() => {
            bail!(
                "{id} is {}, and needs no justification",
                item.outcome.shown().name
            )
        }
        Some(item) => Ok(item.requirement),
    }
}

impl JustificationFile {
    pub fn apply(&self, analysis: &Analysis, scope: &Scope, coverage: &mut Coverage) -> Result<()> {
        let named = self.justifications.as_deref();
        analysis.justify(named, scope, coverage).map_err(mistake)
    }

    fn path(&self, analysis: &Analysis, project: &Path) -> PathBuf {
        let usual = || analysis.project.justifications_path(project);
        self.justifications.clone().unwrap_or_else(usual)
    }
}

/// It may quote the file.
fn mistake(error: impl ToString) -> anyhow::Error {
    anyhow!(printable(&error.to_string()))
}

fn class_parser() -> impl TypedValueParser<Value = Class> {
    PossibleValuesParser::new(Class::ALL.map(Class::name)).try_map(|name| name.parse::<Class>())
}
