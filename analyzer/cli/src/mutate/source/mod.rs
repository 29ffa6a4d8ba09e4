//! `mutate PATH -- COMMAND`: would the tests, or the program's own assertions, notice a fault?

mod choice;
mod diffs;
mod options;
mod progress;
mod session;
mod text;

pub use options::ForSource;

use super::common::{Common, Format};
use crate::arguments::Source;
use crate::commands::{self, Accesses, Answer};
use crate::cover::unprobed;
use crate::html;
use crate::output::{
    Length, Out, counted, printable, to_file, to_stderr, warn_of_each, write_json,
};
use anyhow::{Result, bail};
use choice::Choice;
use diffs::Originals;
use progress::Progress;
use rayon::prelude::*;
use session::Session;
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::time::{Duration, Instant};
use threadchart_faults::{Catalog, MutantId, Options};
use threadchart_ir::{FileId, Workspace};
use threadchart_pcfg::Selection;
use threadchart_runner::mutation::{Experiment, Failure, News, Workshop, fingerprint};
use threadchart_runner::{Extent, Layout, Reuse};
use threadchart_session::{Analysis, resolve};
use threadchart_trials::{Results, Shard, Subject, Summary};

const BETWEEN_SAVES: Duration = Duration::from_secs(2);
/// Of the output of a failed baseline, from its end.
const MOST_LINES: usize = 200;

pub fn run(options: &ForSource, common: &Common, source: &Source) -> Result<Answer> {
    check_flags(common, source)?;
    let (analysis, selection) = commands::load(source, Accesses::Plain)?;
    let (pcfg, workspace) = (&analysis.pcfg, &analysis.pcfg.workspace);
    let catalog = &catalog(analysis, options)?;
    let layout = Layout::survey(
        &source.paths,
        workspace,
        &options.command,
        Extent::Repository,
    )?;
    warn_of_each(&layout.warnings);
    let (project, kept) = (
        analysis.project.as_reached(&layout.project),
        &unprobed::files(pcfg, &[])?,
    );
    let choice = Choice {
        common,
        options,
        workspace,
        project,
        kept,
    };
    let chosen = choice.of(catalog)?;
    let originals = Originals::read(workspace, project, catalog, &chosen)?;
    let marks = common.marks(|id| catalog.mutants.iter().any(|it| it.id == id))?;
    let ours = Vec::from_iter(
        [&common.session, &common.out, &options.diffs]
            .into_iter()
            .flatten()
            .cloned(),
    );
    let fingerprint = fingerprint(&layout, &options.fingerprint(), &ours);
    let (session, mut results) =
        Session::open(common.session.as_deref(), options.shard, fingerprint)?;

    let here = std::env::current_dir()?;
    let settings = options.settings(source.paths.iter().map(|it| resolve(&here, it)).collect());
    let mut open = chosen.clone();
    open.retain(|&it| settings.leave_open(&catalog.mutants[it], &results));
    let mut is_interrupted = false;
    if open.len() < chosen.len() {
        let known = counted(chosen.len() - open.len(), "mutant");
        to_stderr(
            "resuming",
            format_args!("the session has the verdicts of {known}"),
        );
    }
    // Tests that fail are an error even where there is nothing to mutate, and never pass a gate.
    let needs_baseline = chosen.is_empty() || common.fail_under.is_some();
    let is_news = needs_baseline || !open.is_empty() || settings.lack_cost(&results);
    if is_news && !options.list {
        let workshop = open_workshop(options, &layout, workspace, kept)?;
        let experiment = Experiment {
            workshop: &workshop,
            input: &source.input(),
            pcfg,
            catalog,
            command: &options.command,
            settings,
        };
        match conduct(&experiment, &open, &mut results, &session) {
            Ok(()) => {}
            Err(Failure::Interrupted) => is_interrupted = true,
            Err(failure) => return complain(failure),
        }
    }

    let with_diff = |&it: &MutantId| (it, originals.text(&catalog.mutants[it]));
    let summary = Summary::new(Subject {
        pcfg,
        catalog,
        chosen: chosen.par_iter().map(with_diff).collect(),
        results: &results,
        marks: &marks,
        command: options
            .command
            .iter()
            .map(|it| it.to_string_lossy().into())
            .collect(),
    });
    let length = Length::of(common.verbose || options.list);
    print(&summary, common, length, (analysis, source, selection))?;
    if let Some(folder) = &options.diffs {
        let statuses = summary.mutants.iter().map(|it| it.status);
        let mutants = chosen.iter().map(|&it| &catalog.mutants[it]);
        originals.write_live(mutants.zip(statuses), folder)?;
    }
    if is_interrupted {
        let advice = match common.session {
            Some(_) => "the same command goes on from here",
            None => "with --session DIR, a run can be resumed",
        };
        to_stderr("interrupted", advice);
        return Ok(Answer::LimitReached);
    }
    Ok(gate(&summary, common).unless_limited(analysis))
}

fn open_workshop<'a>(
    options: &ForSource,
    layout: &'a Layout,
    workspace: &'a Workspace,
    kept: &BTreeSet<FileId>,
) -> Result<Workshop<'a>> {
    let Shard { number, .. } = options.shard.unwrap_or(Shard::WHOLE);
    let reuse = if options.clean {
        Reuse::Nothing
    } else {
        Reuse::Build
    };
    let place = (options.work.as_deref(), reuse);
    let workshop = Workshop::open(&format!("mutants-{number}"), layout, workspace, kept, place)?;
    warn_of_each(&workshop.warnings);
    to_stderr("running in", workshop.start().display());
    Ok(workshop)
}

fn check_flags(common: &Common, source: &Source) -> Result<()> {
    if common.format == Format::Html {
        html::refuse_terminal(common.out.as_deref())?;
    }
    if !source.threads.is_empty() || !source.objects.is_empty() {
        bail!(
            "--thread and --object do not choose mutants; name files, or use --operators or --diff"
        );
    }
    Ok(())
}

fn gate(summary: &Summary, common: &Common) -> Answer {
    if !summary.complete && common.fail_under.is_some() {
        to_stderr(
            "failed",
            "some mutants have no verdict, so the score is not known",
        );
        return Answer::LimitReached;
    }
    if summary.total.unreached > 0 && summary.total.unreached == summary.total.counts.generated {
        to_stderr(
            "warning",
            "no test reached any mutant; does the command build and run this source?",
        );
    }
    common.gate(summary.score)
}

fn catalog(analysis: &Analysis, options: &ForSource) -> Result<Catalog> {
    let options = Options {
        verifiers: options.verifiers.clone(),
        inserts_verifiers: options.insert_verifiers,
    };
    let catalog = Catalog::new(&analysis.pcfg, &options);
    if let Some(name) = catalog.unknown_verifiers.first() {
        bail!(printable(&format!(
            "--verifier: no function is called `{name}`"
        )));
    }
    Ok(catalog)
}

/// Shows its progress, and keeps what is found in the session.
fn conduct(
    experiment: &Experiment,
    open: &[MutantId],
    results: &mut Results,
    session: &Session,
) -> Result<(), Failure> {
    let (mut progress, mut saved) = (Progress::new(open.len()), Instant::now());
    let outcome = experiment.conduct(open, results, &mut |news| match news {
        News::Step(step) => progress.begin(step),
        News::Judged(mutant, results) => {
            progress.note(
                mutant,
                &results.verdicts[&experiment.catalog.mutants[mutant].id],
            );
            if saved.elapsed() >= BETWEEN_SAVES {
                // The last save reports a failure.
                let _ = session.save(results);
                saved = Instant::now();
            }
        }
    });
    drop(progress);
    // The tests may have run for hours, so their report is printed even if it cannot be kept.
    if let Err(error) = session.save(results) {
        to_stderr("warning", format_args!("{error:#}"));
    }
    outcome
}

fn complain(failure: Failure) -> Result<Answer> {
    let Some(complaint) = failure.complaint() else {
        return Err(failure.into());
    };
    let lines = Vec::from_iter(complaint.output.lines());
    for line in &lines[lines.len().saturating_sub(MOST_LINES)..] {
        let _ = writeln!(io::stderr(), "{line}");
    }
    to_stderr("error", printable(&failure.to_string()));
    Ok(Answer::GateFailed)
}

fn print(
    summary: &Summary,
    common: &Common,
    length: Length,
    (analysis, source, selection): (&Analysis, &Source, Selection),
) -> Result<()> {
    match common.format {
        Format::Text => common.print(|out| text::write(summary, length, out)),
        Format::Json => common.print(|out| write_json(summary, out)),
        Format::Html => {
            let write =
                |out: &mut Out| html::write_mutants(summary, analysis, source, selection, out);
            match common.out.as_deref().map(html::file_at) {
                Some(file) => to_file(&file, write).map(|()| to_stderr("report", file.display())),
                None => common.print(write),
            }
        }
    }
}
