//! `verify` for Transact-SQL.

mod text;
mod verdicts;

use super::{Formulas, Overall, Verify};
use crate::arguments::SummaryFormat;
use crate::commands::Answer;
use crate::output::{Length, printable, to_stderr, to_stdout, warn_of_each, write_json};
use anyhow::{Result, anyhow, bail, ensure};
use serde::Serialize;
use threadchart_explore::ctl::nearest;
use threadchart_generate::properties::Verdict;
use threadchart_session::SqlFiles;
use threadchart_sql::{self as sql, Bounds, Finding, Gap, RoutineId, Witness, Workspace};

#[derive(Serialize)]
struct Report {
    version: u32,
    #[serde(flatten)]
    overall: Overall,
    properties: Vec<Entry>,
    findings: Vec<Finding>,
    gaps: Vec<Gap>,
    routines: usize,
    statements: usize,
    modelled: usize,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Entry {
    #[serde(skip_serializing_if = "Option::is_none")]
    program: Option<String>,
    #[serde(flatten)]
    verdict: Verdict,
    bounds: Option<Bounds>,
    /// Why it is unknown.
    reason: Option<String>,
    example: Option<Witness>,
}

pub(super) fn run(options: &Verify, files: SqlFiles, formulas: &Formulas) -> Result<Answer> {
    refuse_other_flags(options)?;
    let workspace = Workspace::read(files.texts);
    let (faults, routines) = (
        workspace.faults(),
        chosen(&workspace, options.source.entry.as_deref())?,
    );
    let problems = faults
        .iter()
        .map(|it| format!("{}:{}: {}", it.location, it.location.column, it.reason));
    let problems = Vec::from_iter(files.unread.iter().map(ToString::to_string).chain(problems));
    let is_limited =
        faults.iter().any(|it| it.is_limit) || files.unread.iter().any(|it| it.is_limit());
    let states = options.limits.or_states(sql::DEFAULT_STATES).states;
    let inspection = sql::inspect(
        &workspace,
        &routines,
        formulas.properties.is_empty().then_some(states),
    );
    if inspection.statements == 0
        || !problems.is_empty() && inspection.skipped == routines.len() && !is_limited
    {
        let nothing = || format!("{} has no procedure or query", options.source.title());
        return match problems.first() {
            Some(first) if is_limited => {
                to_stderr("error", printable(first));
                Ok(Answer::LimitReached)
            }
            first => Err(anyhow!(printable(&first.cloned().unwrap_or_else(nothing)))),
        };
    }
    warn_of_each(&problems);
    let properties = match &formulas.properties[..] {
        [] => verdicts::built_in(&inspection, problems.is_empty()),
        _ => decide(&workspace, &routines, formulas, states)?,
    };
    let mut gaps = [faults, inspection.gaps].concat();
    gaps.sort();
    gaps.dedup_by(|a, b| (&a.location, &a.reason) == (&b.location, &b.reason));
    let report = Report {
        version: 1,
        overall: Overall::of(properties.iter().map(|it| &it.verdict), problems.is_empty()),
        properties,
        findings: inspection.findings,
        gaps,
        routines: routines.len(),
        statements: inspection.statements,
        modelled: inspection.modelled,
        notes: files.unread.iter().map(ToString::to_string).collect(),
    };
    to_stdout(|out| match options.format {
        SummaryFormat::Text => text::write(
            &report,
            Length::of(options.verbose),
            options.shows_witnesses(),
            out,
        ),
        SummaryFormat::Json => write_json(&report, out),
    })?;
    Ok(options.answer(report.overall))
}

fn refuse_other_flags(options: &Verify) -> Result<()> {
    let others = [
        ("--diagrams", options.diagrams.is_some()),
        ("--exceptions", options.exceptions),
        ("--max-memory", options.limits.bounds_memory()),
    ];
    let flag = options.source.first_flag().filter(|&it| it != "--entry");
    if let Some(flag) = flag.or(others.iter().find(|it| it.1).map(|it| it.0)) {
        bail!("{flag} does not apply to SQL");
    }
    Ok(())
}

fn decide(
    workspace: &Workspace,
    routines: &[RoutineId],
    formulas: &Formulas,
    states: usize,
) -> Result<Vec<Entry>> {
    let judgements = sql::verify(workspace, routines, &formulas.properties, states)
        .map_err(|(index, it)| formulas.error(index, &it))?;
    ensure!(
        !judgements.is_empty(),
        "no property is about the procedure of --entry"
    );
    let entries = judgements.into_iter().map(|it| {
        let property = &formulas.properties[it.property];
        verdicts::entry(workspace.name(it.routine), property, it.decision)
    });
    Ok(entries.collect())
}

fn chosen(workspace: &Workspace, entry: Option<&str>) -> Result<Vec<RoutineId>> {
    let all = workspace.subjects();
    let Some(entry) = entry.filter(|_| !all.is_empty()) else {
        return Ok(all);
    };
    let named = Vec::from_iter(
        all.iter()
            .copied()
            .filter(|&it| workspace.is_named(it, entry)),
    );
    let near = || nearest(entry, all.iter().map(|&it| workspace.name(it))).join("`, `");
    ensure!(
        !named.is_empty(),
        printable(&format!(
            "no procedure is named `{entry}`; the nearest: `{}`",
            near()
        ))
    );
    Ok(named)
}
