//! Prints coverage in the chosen format, with its justifications, and applies the gate.

use super::justify::JustificationFile;
use super::text;
use crate::commands::Answer;
use crate::output::{Length, counted, printable, to_stderr, to_stdout};
use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use threadchart_criteria::Criterion;
use threadchart_evidence::justification::{Review, Standing};
use threadchart_evidence::{Check, Completeness, Coverage, Gate, Listing, Scope};
use threadchart_report::coverage::{self as formats, TestNames};
use threadchart_session::Analysis;

#[derive(Args)]
pub struct View {
    /// How to print the coverage
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Exit with 1 below this percentage: 90, or statement=100,all-edges-s=80,channel=100 [default: `fail_under` under [cover]]
    #[arg(long, value_name = "LIST")]
    fail_under: Option<Gate>,
    #[command(flatten)]
    justifications: JustificationFile,
    /// Cut no list short
    #[arg(short, long)]
    verbose: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    Csv,
    Lcov,
    Cobertura,
}

impl View {
    /// Fails where [`Self::show`] would, whatever was covered. Stamps are asked for now, because
    /// writing one into a comment afterwards would cost the run.
    pub fn check(&self, analysis: &Analysis, scope: &Scope, listing: Listing) -> Result<()> {
        self.check_criteria(analysis, &listing.request.criteria)?;
        let mut nothing = Coverage::merge(listing, &[]);
        self.justifications.apply(analysis, scope, &mut nothing)?;
        let reviews = nothing.justifications.iter();
        let unstamped = reviews
            .filter(|it| matches!(it.standing, Standing::Changed(_) | Standing::Unstamped(_)));
        for note in unstamped.filter_map(flag) {
            to_stderr("note", printable(&note));
        }
        Ok(())
    }

    pub fn show(
        &self,
        analysis: &Analysis,
        scope: &Scope,
        mut coverage: Coverage,
    ) -> Result<Answer> {
        self.check_criteria(analysis, &coverage.listing.request.criteria)?;
        self.justifications.apply(analysis, scope, &mut coverage)?;
        let checks = self.gate(analysis).check(&coverage);
        let names = if self.verbose {
            TestNames::All
        } else {
            TestNames::First
        };
        to_stdout(|out| match self.format {
            Format::Text => text::write(&coverage, &checks, Length::of(self.verbose), out),
            Format::Json => formats::write_json(&coverage, &checks, names, out),
            Format::Csv => formats::write_csv(&coverage, names, out),
            Format::Lcov => formats::write_lcov(&coverage, out),
            Format::Cobertura => formats::write_cobertura(
                &coverage,
                &std::env::current_dir()?.to_string_lossy(),
                out,
            ),
        })?;
        for warning in warnings(&coverage, self.format) {
            to_stderr("warning", printable(&warning));
        }
        let mut answer = Answer::Complete;
        for check in checks.iter().filter(|it| !it.passes) {
            to_stderr("gate", shortfall(check));
            answer = Answer::GateFailed;
        }
        Ok(answer)
    }

    fn gate<'a>(&'a self, analysis: &'a Analysis) -> &'a Gate {
        self.fail_under
            .as_ref()
            .unwrap_or(&analysis.project.cover.fail_under)
    }

    fn check_criteria(&self, analysis: &Analysis, measured: &[Criterion]) -> Result<()> {
        if let Some(topic) = self.gate(analysis).unmeasured(measured) {
            let origin = match self.fail_under {
                Some(_) => "--fail-under",
                None => "`fail_under` in threadchart.toml",
            };
            bail!(
                "{origin} names `{}`, but `{}` is not measured; add it to the --criteria of `cover`",
                topic.name(),
                topic.criterion()
            );
        }
        if matches!(self.format, Format::Lcov | Format::Cobertura)
            && !measured.contains(&Criterion::Statement)
        {
            bail!(
                "this format shows lines, but `statement` is not measured; add it to the --criteria of `cover`"
            );
        }
        Ok(())
    }
}

/// What the reader must know, and the format does not say.
fn warnings(coverage: &Coverage, format: Format) -> Vec<String> {
    let mut warnings = Vec::new();
    for merged in &coverage.runs {
        let run = merged.run;
        if run.completeness == Completeness::Partial && format != Format::Text {
            warnings.push(format!(
                "the run {} is partial: it ended with {}",
                merged.label, run.ending
            ));
        }
        if let Some(first) = merged.unknown_ids.first() {
            warnings.push(format!(
                "{} has results for {} that this analysis does not list, such as {first}; they do not count (threadchart {} measured it)",
                merged.file,
                counted(merged.unknown_ids.len(), "requirement"),
                run.tool
            ));
        }
    }
    if format != Format::Text && !text::faults(coverage).is_empty() {
        let warning = "the runs did things that threadchart had not predicted; the text and JSON formats list them";
        warnings.push(warning.to_owned());
    }
    warnings.extend(coverage.justifications.iter().filter_map(flag));
    warnings
}

fn flag(review: &Review) -> Option<String> {
    let (written, flag) = (&review.justification, review.standing.flag()?);
    Some(format!(
        "{}:{}: {flag}",
        written.file, written.position.line
    ))
}

fn shortfall(check: &Check) -> String {
    let name = check.topic.name();
    match (check.tally.gated(), check.tally.coverage(), check.bound) {
        (Some(gated), Some(plain), Some(bound)) => {
            format!(
                "{name} is at {gated} ({plain} covered), under {}%",
                bound.number()
            )
        }
        _ => format!("nothing that {name} requires was built"),
    }
}
