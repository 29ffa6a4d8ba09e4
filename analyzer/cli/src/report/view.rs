//! Prints coverage in the chosen format, with its justifications, and applies the gate.

use super::justify::JustificationFile;
use super::text;
use crate::commands::Answer;
use crate::findings::Findings;
use crate::html::{self, HtmlOptions};
use crate::output::{
    Length, Out, counted, printable, spare_inputs, to_file, to_stderr, to_stdout, warn_of_each,
};
use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use std::io;
use std::path::PathBuf;
use threadchart_criteria::Criterion;
use threadchart_evidence::justification::{Review, Standing};
use threadchart_evidence::{Check, Completeness, Coverage, Gate, Listing, Preset, Scope};
use threadchart_machine::Charter;
use threadchart_report::coverage::{self as formats, TestNames};
use threadchart_session::Analysis;

#[derive(Args)]
pub struct View {
    /// How to print the coverage
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Write it to this file, not to standard output; for html, a folder will do
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    html: HtmlOptions,
    /// Exit with 1 below this percentage: 90, or statement=100,all-edges-s=80,channel=100 [default: `fail_under` under [cover]]
    #[arg(long, value_name = "LIST")]
    fail_under: Option<Gate>,
    #[command(flatten)]
    justifications: JustificationFile,
    /// Cut no list short
    #[arg(short, long)]
    verbose: bool,
}

/// What coverage is held against.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub analysis: &'a Analysis,
    pub scope: &'a Scope,
    pub presets: &'a [Preset],
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Html,
    Json,
    Csv,
    Lcov,
    Cobertura,
}

impl View {
    /// Fails where [`Self::show`] would, whatever was covered. Stamps are asked for now, because
    /// writing one into a comment afterwards would cost the run.
    pub fn check(&self, terms: Terms, listing: Listing) -> Result<()> {
        self.check_options(terms, &listing.request.criteria)?;
        let mut nothing = Coverage::merge(listing, &[]);
        self.justifications
            .apply(terms.analysis, terms.scope, &mut nothing)?;
        let reviews = nothing.justifications.iter();
        let unstamped = reviews
            .filter(|it| matches!(it.standing, Standing::Changed(_) | Standing::Unstamped(_)));
        for note in unstamped.filter_map(flag) {
            to_stderr("note", printable(&note));
        }
        Ok(())
    }

    pub fn show(&self, terms: Terms, mut coverage: Coverage) -> Result<Answer> {
        self.check_options(terms, &coverage.listing.request.criteria)?;
        self.justifications
            .apply(terms.analysis, terms.scope, &mut coverage)?;
        let checks = self
            .gate(terms.analysis)
            .with(terms.presets)
            .check(&coverage);
        let write = |out: &mut Out| self.write(terms, &coverage, &checks, out);
        match self.file() {
            Some(file) => {
                to_file(&file, write)?;
                to_stderr("report", file.display());
            }
            None => to_stdout(write)?,
        }
        warn_of_each(&warnings(&coverage, self.format));
        let mut answer = Answer::Complete;
        for check in checks.iter().filter(|it| !it.passes) {
            to_stderr("gate", shortfall(check));
            answer = Answer::GateFailed;
        }
        for excess in terms.presets.iter().filter_map(|&it| excess(it, &coverage)) {
            to_stderr("gate", printable(&excess));
            answer = Answer::GateFailed;
        }
        Ok(answer)
    }

    fn write(
        &self,
        terms: Terms,
        coverage: &Coverage,
        checks: &[Check],
        out: &mut Out,
    ) -> io::Result<()> {
        let names = if self.verbose {
            TestNames::All
        } else {
            TestNames::First
        };
        match self.format {
            Format::Text => text::write(coverage, checks, Length::of(self.verbose), out),
            Format::Html => self.write_html(terms, coverage, checks, out),
            Format::Json => formats::write_json(coverage, checks, names, out),
            Format::Csv => formats::write_csv(coverage, names, out),
            Format::Lcov => formats::write_lcov(coverage, out),
            Format::Cobertura => {
                formats::write_cobertura(coverage, &std::env::current_dir()?.to_string_lossy(), out)
            }
        }
    }

    fn write_html(
        &self,
        terms: Terms,
        coverage: &Coverage,
        checks: &[Check],
        out: &mut Out,
    ) -> io::Result<()> {
        let (analysis, selection) = (terms.analysis, &coverage.listing.request.selection);
        let charter = &Charter::new(&analysis.pcfg);
        let (verdict, chart) = rayon::join(|| analysis.check(None), || charter.whole(selection));
        let contents = html::Contents {
            analysis,
            scope: terms.scope,
            coverage,
            checks,
            presets: terms.presets,
            findings: &Findings::new(analysis, &verdict, selection),
            charter,
            chart: &chart,
            mutants: None,
        };
        contents.write(&self.html, out)
    }

    fn file(&self) -> Option<PathBuf> {
        let path = self.out.clone()?;
        Some(match self.format {
            Format::Html => html::file_at(&path),
            _ => path,
        })
    }

    fn gate<'a>(&'a self, analysis: &'a Analysis) -> &'a Gate {
        self.fail_under
            .as_ref()
            .unwrap_or(&analysis.project.cover.fail_under)
    }

    fn check_options(&self, terms: Terms, measured: &[Criterion]) -> Result<()> {
        spare_inputs("--out", self.out.as_deref(), [])?;
        if self.format == Format::Html {
            html::refuse_terminal(self.out.as_deref())?;
        }
        for preset in terms.presets {
            if let Some(criterion) = preset.criteria().find(|it| !measured.contains(it)) {
                bail!(
                    "the preset `{name}` needs `{criterion}`, which is not measured; run `cover --preset {name}`",
                    name = preset.name
                );
            }
        }
        if let Some(topic) = self.gate(terms.analysis).unmeasured(measured) {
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
    if format != Format::Text && !coverage.faults().is_empty() {
        let warning = "the runs did things that threadchart had not predicted; the text, HTML and JSON formats list them";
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

fn excess(preset: Preset, coverage: &Coverage) -> Option<String> {
    let (pcfg, functions) = (coverage.listing.pcfg, preset.too_complex(coverage));
    let worst = functions.iter().max_by_key(|it| it.number)?;
    Some(format!(
        "complexity is above {} in {}; `{}` at {} has {}",
        preset.most_complexity?,
        counted(functions.len(), "function"),
        pcfg.workspace.function_name(worst.function),
        pcfg.show(worst.location),
        worst.number
    ))
}
