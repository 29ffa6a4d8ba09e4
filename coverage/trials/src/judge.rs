//! Says who noticed a mutant in one run of tests.

use crate::output::{self, FAILED_TEST, Thrown};
use crate::{Observer, Sighting};
use threadchart_faults::{self as faults, Catalog, Event, Observations, TestId};
use threadchart_ir::{FileId, FunctionRef};
use threadchart_pcfg::{Pcfg, Standing};

const UNCAUGHT: &str = "Exception in thread \"";

#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub pcfg: &'a Pcfg,
    pub catalog: &'a Catalog,
    /// What the tests do with no mutant.
    pub baseline: &'a Observations,
}

pub struct Run<'a> {
    pub end: End,
    pub output: &'a str,
    pub observations: Observations,
    pub harness: Harness,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Harness {
    /// Rust's own, which runs the tests one at a time.
    InTurn,
    /// Its lines are counted from its own start, so a panic's place may be taken for the program's.
    Doctest,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Passed,
    Failed,
    /// By this signal.
    Crashed(i32),
    TimeIsUp,
    OutOfMemory,
    Flooded,
}

/// Of a run in which a false assertion is logged, and the program goes on.
#[derive(Default)]
pub struct Ruling {
    pub with: Option<Sighting>,
    pub without: Option<Sighting>,
    /// A check may have ended the run, so only one with the checks off can say `without`.
    pub is_in_doubt: bool,
}

impl Judge<'_> {
    pub fn rule(&self, run: Run) -> Ruling {
        let (harness, output) = (run.harness, run.output);
        let mut ruling = self.rule_by_logs(run);
        let sightings = ruling.with.iter_mut().chain(&mut ruling.without);
        for sighting in sightings.filter(|_| harness == Harness::Doctest) {
            sighting.test.get_or_insert_with(|| "a doctest".to_owned());
            let is_thrown = matches!(sighting.observer, Observer::Oracle | Observer::RuntimeError);
            let check = output::first_thrown(output).filter(|it| it.words.starts_with("assertion"));
            if let Some(check) = check.filter(|_| is_thrown) {
                (sighting.observer, sighting.detail) = (Observer::Oracle, Some(check.words));
            }
        }
        ruling
    }

    fn rule_by_logs(&self, run: Run) -> Ruling {
        let Run { end, output, .. } = run;
        let mut seen = run.observations;
        let is_of_check = |it: &Event| Self::assertion_of(it).is_some();
        if end == End::Passed {
            seen.events.retain(is_of_check);
            let with = self.first_sighting(&seen);
            let is_crash = |it: &Sighting| it.observer == Observer::CrashInCheck;
            return Ruling {
                is_in_doubt: with.as_ref().is_some_and(is_crash),
                with,
                without: None,
            };
        }
        let failed = output::unfinished_test(output).filter(|_| run.harness == Harness::InTurn);
        let position = failed.and_then(|name| seen.starts.iter().position(|it| it.class == name));
        if let Some(position) = position {
            // Earlier tests passed, whatever they caught. Later ones ran only until we stopped them.
            let tests = Vec::from_iter(seen.starts[..=position].iter().map(|it| it.test));
            seen.events.retain(|event| match event.test {
                Some(test) if is_of_check(event) => tests.contains(&test),
                Some(test) => tests.last() == Some(&test),
                None => true,
            });
        }
        let with = self.first_sighting(&seen);
        (seen.events).retain(|it| !matches!(it.observer, faults::Observer::Assertion(_)));
        let logged = self.first_sighting(&seen).map(|it| Sighting {
            later: Default::default(),
            ..it
        });
        let is_unexplained = logged.is_none();
        let without = logged.unwrap_or_else(|| Sighting {
            test: failed.map(str::to_owned).or_else(|| {
                let running = seen.starts.last().filter(|_| end != End::Failed);
                running.map(|it| self.test_name(it.test, &seen))
            }),
            ..self.sighting_in_output(end, output)
        });
        let may_be_in_check = is_unexplained && end != End::Failed;
        Ruling {
            is_in_doubt: without.observer == Observer::CrashInCheck
                || may_be_in_check && !self.baseline.checks.is_empty(),
            with: with.or_else(|| Some(without.clone())),
            without: Some(without),
        }
    }

    /// For a failure of which the logs say nothing.
    pub fn sighting_in_output(&self, end: End, output: &str) -> Sighting {
        let error = |detail: &str| Sighting::detailed(Observer::RuntimeError, detail);
        match end {
            _ if output.contains("has overflowed its stack") => error("stack overflow"),
            End::Crashed(signal) => error(&format!("killed by signal {signal}")),
            End::OutOfMemory => error("stopped at the limit of memory"),
            End::Flooded => error("stopped at the limit of output"),
            // A thread that has died may leave the others waiting.
            End::TimeIsUp if !output.contains(FAILED_TEST) && !output.contains(UNCAUGHT) => {
                Sighting::by(Observer::Timeout)
            }
            _ => match output::first_thrown(output) {
                Some(thrown) if thrown.is_check || self.is_thrown_by_test(&thrown) => {
                    Sighting::detailed(Observer::Oracle, thrown.words)
                }
                Some(thrown) => error(&thrown.words),
                // A script has compared something, or a test has returned an error.
                None => Sighting::by(Observer::Oracle),
            },
        }
    }

    /// The assertion that has thrown, in a program that has them as they are written.
    pub fn assertion_in_output(&self, output: &str) -> Option<Sighting> {
        let thrown = output::first_thrown(output)?;
        let &(name, line) = thrown.places.first()?;
        let (files, named) = (&self.pcfg.workspace.files, self.files_named(name));
        let position = self.catalog.assertions.iter().position(|it| {
            let at = it.location;
            named.contains(&at.file) && files[at.file].position(at.offset).line == line
        })?;
        Some(Sighting {
            assertion: Some(position),
            ..Sighting::detailed(Observer::Assertion, thrown.words)
        })
    }

    fn first_sighting(&self, seen: &Observations) -> Option<Sighting> {
        let event = seen.first_observer(self.baseline)?;
        let (observer, detail) = match event.observer {
            faults::Observer::Assertion(_) => (Observer::Assertion, &*event.detail),
            faults::Observer::CrashInCheck(_) => (Observer::CrashInCheck, &*event.detail),
            faults::Observer::Oracle => (Observer::Oracle, &*event.detail),
            faults::Observer::RuntimeError => (Observer::RuntimeError, &*event.detail),
            // Which limit comes first depends on the machine.
            faults::Observer::StepLimit => (Observer::Timeout, ""),
        };
        let new = seen
            .events
            .iter()
            .filter(|it| !self.baseline.events.contains(it));
        let fired = new.filter_map(Self::assertion_of);
        let assertion = Self::assertion_of(event);
        Some(Sighting {
            assertion,
            later: fired.filter(|it| Some(*it) != assertion).collect(),
            test: event.test.map(|it| self.test_name(it, seen)),
            ..Sighting::detailed(observer, detail)
        })
    }

    pub fn assertion_of(event: &Event) -> Option<usize> {
        match event.observer {
            faults::Observer::Assertion(id) | faults::Observer::CrashInCheck(id) => {
                Some(id.index())
            }
            _ => None,
        }
    }

    fn test_name(&self, test: TestId, seen: &Observations) -> String {
        let (workspace, function) = (&self.pcfg.workspace, self.catalog.tests[test]);
        let own = workspace.function(function).name.as_str();
        // Rust's harness names a test's thread by its whole path.
        let mut threads = seen.starts.iter().filter(|it| it.test == test);
        let path = threads.find(|it| it.class.rsplit("::").next() == Some(own));
        path.map_or_else(|| workspace.function_name(function), |it| it.class.clone())
    }

    fn is_thrown_by_test(&self, thrown: &Thrown) -> bool {
        let Some(&(name, line)) = thrown.places.first() else {
            return false;
        };
        // A test need not be among the files that were analysed.
        let is_foreign = |it: &(&str, u32)| self.files_named(it.0).is_empty();
        if !thrown.is_from_platform && thrown.places.iter().all(is_foreign) {
            return true;
        }
        self.files_named(name).into_iter().any(|file| {
            let source = &self.pcfg.workspace.files[file];
            let line_of = |offset| source.position(offset).line;
            let mut functions = source.ir.functions.iter_enumerated();
            let mut mutants = self.catalog.mutants.iter();
            mutants.all(|it| it.location.file != file)
                || functions.any(|(function, it)| {
                    (line_of(it.span.start)..=line_of(it.span.end)).contains(&line)
                        && self.pcfg.standing(FunctionRef { file, function }) == Standing::Exempt
                })
        })
    }

    fn files_named(&self, name: &str) -> Vec<FileId> {
        let files = self.pcfg.workspace.files.iter_enumerated();
        let is_named = |path: &std::path::Path| {
            path.ends_with(name) || path.to_str().is_some_and(|it| name.ends_with(it))
        };
        (files.filter(|it| is_named(&it.1.path)).map(|it| it.0)).collect()
    }
}
