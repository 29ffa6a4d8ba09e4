//! One run on a model, whatever its notation.

use super::session::Session;
use super::tests::{Tests, save_tests};
use super::{rank, text};
use crate::commands::Answer;
use crate::flat::TooLarge;
use crate::input::Input;
use crate::mutate::Mutate;
use crate::mutate::common::Format;
use crate::output::{counted, printable, to_stderr, write_json};
use anyhow::{Result, anyhow};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use std::time::{Duration, Instant};
use threadchart_machine::Model;
use threadchart_mutate::chart::level_group;
use threadchart_mutate::{
    Analysis, Behaviour, Choice, ChoiceError, Listing, Measures, Notation, Outcome, Population,
    Status, Verdict,
};
use threadchart_report::write_mutation_html;

const LISTED_IN_TEXT: usize = 20;
const LISTED_IN_HTML: usize = 3000;
/// Batches grow until they take so long. Their size never shows in the result.
const BATCH_TIME: Duration = Duration::from_millis(200);

pub struct Job<'a> {
    pub options: &'a Mutate,
    pub input: &'a Input,
    pub model: &'a Model,
    /// The input, as the user wrote it.
    pub title: String,
    /// Sentences on how the model was read.
    pub notes: Vec<String>,
    /// Whether a test sees that an input has no transition.
    pub shows_refusals: bool,
    /// Any other setting that decides what kills. A session's results hold only for the same.
    pub rules: String,
    /// Those of a statechart's strategy, in the order in which they are taken.
    pub levels: Vec<Level>,
}

#[derive(Serialize)]
pub struct Level {
    pub level: usize,
    pub components: Vec<String>,
}

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    model: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    levels: &'a [Level],
    #[serde(flatten)]
    outcome: &'a Outcome,
}

impl<'a> Job<'a> {
    pub fn new(options: &'a Mutate, input: &'a Input, model: &'a Model) -> Self {
        Self {
            options,
            input,
            model,
            title: options.source.title(),
            notes: Vec::new(),
            shows_refusals: false,
            rules: String::new(),
            levels: Vec::new(),
        }
    }

    /// `whole` is `model` with none of its parts left out, which `--measures` compares it with.
    pub fn run<N: Notation>(self, model: &N, whole: &N) -> Result<Answer> {
        let outcome = model.with_behaviour(None, |it| self.analyse(model, whole, it))?;
        self.print(&outcome)?;
        let gate = self.options.common.gate(outcome.tally.score());
        if outcome.unknown == 0 {
            return Ok(self.input.qualify(gate));
        }
        let mutants = counted(outcome.unknown, "live mutant");
        to_stderr(
            "warning",
            format_args!("{mutants} may be equivalent, so the score may be too low"),
        );
        Ok(Answer::LimitReached)
    }

    fn analyse<N: Notation>(
        &self,
        model: &N,
        whole: &N,
        original: &dyn Behaviour<N>,
    ) -> Result<Outcome> {
        let (common, flags) = (&self.options.common, &self.options.for_models);
        let choice = Choice {
            operators: common.operators(N::OPERATORS)?,
            bases: flags.second_order.clone(),
            sample: common.sample.clone().unwrap_or_default(),
            seed: common.seed,
            most_mutants: flags.most_mutants(),
        };
        let population = self.population(model, &choice)?;
        let listing = self.listing(&population)?;
        let mut session = Session::open(self, &population)?;
        let (mut tests, suite) = Tests::gather(self, model, original)?;
        let fitting = || model.fitting_bound(population.len());
        let bound = flags.max_states.map_or_else(fitting, usize::from);
        let mut analysis = Analysis::new(population, suite, bound);
        match &mut session {
            Some(session) => session.judge(&mut analysis)?,
            None => judge(&mut analysis)?,
        }
        self.warn_of_wrong_marks(&analysis);
        if let Some(fault) = analysis.fault_of_model() {
            let title = &self.title;
            let warning =
                format!("{title}: on some inputs the model itself {fault}; `explore` shows how");
            to_stderr("warning", printable(&warning));
        }

        let given = analysis.suite.len();
        let ranking = flags.rank.then(|| rank::rank(self, &analysis));
        let measures = flags
            .measures
            .then(|| self.measures(&mut analysis, whole, &choice, session.as_ref()));
        let score_before = flags.complete.then(|| analysis.tally().score());
        if flags.complete {
            analysis.complete();
            tests.keep_added(model, &analysis.suite, given)?;
            session
                .iter_mut()
                .try_for_each(|it| it.record_all(&analysis))?;
        }
        let mut outcome = Outcome {
            score_before,
            measures: measures.transpose()?,
            notes: [&self.notes[..], &tests.notes].concat(),
            ..analysis.outcome(&listing, &tests.places, given)
        };
        outcome.groups.sort_by_key(|group| {
            let mut names = self.levels.iter().map(|it| level_group(it.level));
            names.position(|it| it == group.name).unwrap_or(usize::MAX)
        });
        if let Some((ranking, note)) = ranking {
            outcome.ranking = Some(ranking);
            outcome.notes.extend(note);
        }
        Ok(outcome)
    }

    fn population<'m, N: Notation>(
        &self,
        model: &'m N,
        choice: &Choice,
    ) -> Result<Population<'m, N>> {
        Population::new(model, choice).map_err(|error| {
            let too_large =
                |remedy| TooLarge(printable(&format!("{}: {error}; {remedy}", self.title)));
            match &error {
                ChoiceError::UnknownBase(cause) => {
                    anyhow!(printable(&format!("--second-order: {cause}")))
                }
                ChoiceError::TooMany { .. } => {
                    too_large("choose other --operators, or raise --max-mutants").into()
                }
                ChoiceError::TooManyBases(_) => too_large("name fewer with --second-order").into(),
            }
        })
    }

    fn listing<N: Notation>(&self, population: &Population<N>) -> Result<Listing> {
        let (common, flags) = (&self.options.common, &self.options.for_models);
        if !flags.show.is_empty() {
            let found = flags.show.iter().map(|id| {
                let cause =
                    || printable(&format!("--show: no mutant of this run has the id `{id}`"));
                population.find(id).ok_or_else(|| anyhow!(cause()))
            });
            return Ok(Listing::InDetail(found.collect::<Result<_>>()?));
        }
        let alive = vec![Status::Live, Status::Unknown, Status::Marked];
        Ok(match common.format {
            _ if !flags.status.is_empty() => Listing::With(flags.status.clone(), usize::MAX),
            _ if common.verbose => Listing::With(Status::ALL.to_vec(), usize::MAX),
            Format::Text if flags.rank || flags.measures => Listing::With(Vec::new(), 0),
            Format::Text => Listing::With(alive, LISTED_IN_TEXT),
            Format::Json => Listing::With(alive, usize::MAX),
            Format::Html => Listing::With(Status::ALL.to_vec(), LISTED_IN_HTML),
        })
    }

    /// Full mutation is every mutant of the default operators and of the chosen ones.
    fn measures<'m, N: Notation>(
        &self,
        reduced: &mut Analysis<'m, N>,
        whole: &'m N,
        choice: &Choice,
        session: Option<&Session>,
    ) -> Result<Measures> {
        let is_in = |it: &usize| N::OPERATORS[*it].is_default || choice.operators.contains(it);
        let full = Choice {
            operators: (0..N::OPERATORS.len()).filter(is_in).collect(),
            sample: Default::default(),
            ..choice.clone()
        };
        let mut full = reduced.of_others(self.population(whole, &full)?);
        if let Some(session) = session {
            full.marked = session.marked_among(&full.population);
        }
        judge(&mut full)?;
        Ok(reduced.measures(&mut full, choice.seed))
    }

    fn warn_of_wrong_marks<N: Notation>(&self, analysis: &Analysis<N>) {
        for &index in analysis.marked.keys() {
            let fault = match analysis.verdicts[index] {
                Verdict::Killed(_) => "but the suite kills it, so it counts as killed",
                Verdict::Live(_) => "and counts so, but there is a test that kills it",
                Verdict::Equivalent | Verdict::Unknown => continue,
            };
            let id = analysis.population.id(index);
            to_stderr(
                "warning",
                format_args!("{id} is marked as equivalent, {fault}"),
            );
        }
    }

    fn print(&self, outcome: &Outcome) -> Result<()> {
        let (common, flags) = (&self.options.common, &self.options.for_models);
        if let Some(path) = &flags.save_tests {
            save_tests(path, &flags.tests, outcome)?;
        }
        common.print(|out| match common.format {
            Format::Text if !flags.show.is_empty() => text::write_details(outcome, out),
            Format::Text => text::write(&self.title, self.model.noun(), outcome, out),
            Format::Html => write_mutation_html(&self.title, self.model.noun(), outcome, out),
            Format::Json => {
                let document = Document {
                    version: 1,
                    model: &self.title,
                    levels: &self.levels,
                    outcome,
                };
                write_json(&document, out)
            }
        })
    }
}

fn judge<N: Notation>(analysis: &mut Analysis<N>) -> Result<()> {
    in_batches(analysis, |analysis, count| {
        analysis.judge(count, |_| None);
        Ok(())
    })
}

/// Calls `judge` with a number of mutants until all are judged, and shows the progress.
pub fn in_batches<N: Notation>(
    analysis: &mut Analysis<N>,
    mut judge: impl FnMut(&mut Analysis<N>, usize) -> Result<()>,
) -> Result<()> {
    let style = ProgressStyle::with_template("{human_pos} of {human_len} mutants, {elapsed}")?;
    let bar = ProgressBar::new(analysis.population.len() as u64).with_style(style);
    let bar = bar.with_finish(ProgressFinish::AndClear);
    let least = rayon::current_num_threads() * 4;
    let mut count = least;
    while !analysis.is_judged() {
        let start = Instant::now();
        judge(analysis, count)?;
        // The next operator's mutants may be far slower, so there is a ceiling.
        count = if start.elapsed() < BATCH_TIME {
            count * 2
        } else {
            count / 2
        }
        .clamp(least, least * 256);
        if bar.elapsed() > Duration::from_secs(1) {
            bar.set_position(analysis.verdicts.len() as u64);
        }
    }
    Ok(())
}
