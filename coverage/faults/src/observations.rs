//! What the logs of a trial say. Tests, assertions and sites count from 1; 0 is none.
//!
//! ```text
//! began    TEST MILLIS CLASS          a test began
//! hit      TEST SITE                  it reached a switch or a probe
//! violated TEST ASSERTION DETAIL      an assertion did not hold
//! crashed  TEST ASSERTION DETAIL      its evaluation threw or panicked
//! panic    TEST LINE PATH             any other panic
//! threw    TEST oracle|error CLASS    a Java test ended by an exception
//! limit    TEST ASSERTION             the steps ran out, perhaps in a check
//! checks   0 ASSERTION COUNT
//! steps    0 COUNT
//! ```

use crate::{AssertionId, MutantId, Schema, TestId};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use threadchart_ir::Flags;
use threadchart_probe::Words;

#[derive(Clone, Debug, Default)]
pub struct Observations {
    /// In order.
    pub events: Vec<Event>,
    /// In a survey, how often each was evaluated.
    pub checks: BTreeMap<AssertionId, u64>,
    /// Those that began.
    pub tests: BTreeSet<TestId>,
    pub starts: Vec<Start>,
    /// In a survey, the most of any one process.
    pub steps: u64,
    /// The tests that reached each site.
    reached: BTreeMap<u32, BTreeSet<Option<TestId>>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub test: Option<TestId>,
    pub observer: Observer,
    /// An exception's class, or the place of a panic. It may be empty.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Observer {
    Assertion(AssertionId),
    CrashInCheck(AssertionId),
    /// A test's own check.
    Oracle,
    RuntimeError,
    StepLimit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Start {
    pub test: TestId,
    /// In Java the class of its instance; in Rust the name of its thread.
    pub class: String,
    /// Since 1970.
    pub millis: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reach {
    Unreached,
    Tests(Vec<TestId>),
    /// It was reached outside the tests, or no probe can tell.
    Anywhere,
}

impl Observations {
    /// The first event that the baseline did not have too.
    pub fn first_observer(&self, baseline: &Self) -> Option<&Event> {
        self.events.iter().find(|it| !baseline.events.contains(it))
    }
}

impl Schema<'_> {
    /// From the text of each log of a trial, oldest first.
    pub fn observe<'t>(&self, logs: impl IntoIterator<Item = &'t str>) -> Observations {
        let mut seen = Observations::default();
        for line in logs.into_iter().flat_map(Words::lines) {
            self.read(line, &mut seen);
        }
        seen
    }

    pub fn reach(&self, mutant: MutantId, survey: &Observations) -> Reach {
        match self.witness(mutant).map(|site| survey.reached.get(&site)) {
            None => Reach::Anywhere,
            Some(None) => Reach::Unreached,
            Some(Some(tests)) => {
                let tests: Option<_> = tests.iter().copied().collect();
                tests.map_or(Reach::Anywhere, Reach::Tests)
            }
        }
    }

    fn read(&self, mut words: Words, seen: &mut Observations) -> Option<()> {
        let index = |words: &mut Words, count| {
            words
                .number::<usize>()?
                .checked_sub(1)
                .filter(|it| *it < count)
        };
        let check =
            |words: &mut Words| index(words, self.catalog.assertions.len()).map(AssertionId::new);
        let keyword = words.next();
        let test = index(&mut words, self.catalog.tests.len()).map(TestId::new);
        let (observer, detail) = match keyword {
            "violated" => (Observer::Assertion(check(&mut words)?), words.0.to_owned()),
            "crashed" => (
                Observer::CrashInCheck(check(&mut words)?),
                words.0.to_owned(),
            ),
            "limit" => match check(&mut words) {
                Some(check) => (Observer::CrashInCheck(check), "it does not end".to_owned()),
                None => (Observer::StepLimit, String::new()),
            },
            "threw" => match words.next() {
                "oracle" => (Observer::Oracle, words.0.to_owned()),
                _ => (Observer::RuntimeError, words.0.to_owned()),
            },
            "panic" => {
                let line = words.number()?;
                (
                    self.observer_of_panic(words.0, line),
                    format!("{}:{line}", words.0),
                )
            }
            "began" => {
                let (test, millis, class) = (test?, words.number()?, words.0.to_owned());
                seen.tests.insert(test);
                seen.starts.push(Start {
                    test,
                    class,
                    millis,
                });
                return Some(());
            }
            "hit" => {
                seen.reached
                    .entry(words.number()?)
                    .or_default()
                    .insert(test);
                return Some(());
            }
            "checks" => {
                let (check, count) = (check(&mut words)?, words.number::<u64>()?);
                *seen.checks.entry(check).or_default() += count;
                return Some(());
            }
            "steps" => {
                seen.steps = seen.steps.max(words.number()?);
                return Some(());
            }
            _ => return None,
        };
        seen.events.push(Event {
            test,
            observer,
            detail,
        });
        Some(())
    }

    /// A panic is a test's own if it begins in test code, or in the comment that holds a doctest.
    fn observer_of_panic(&self, path: &str, line: u32) -> Observer {
        let pcfg = self.pcfg;
        let Some(id) = self.file_named(path) else {
            let is_of_library = Path::new(path).is_absolute() || path.starts_with("library/");
            return match is_of_library && !path.contains("rustdoctest") {
                true => Observer::RuntimeError,
                false => Observer::Oracle,
            };
        };
        let file = &pcfg.workspace.files[id];
        let is_production = file.ir.functions.iter().any(|function| {
            let [first, last] =
                [function.name_span.start, function.span.end].map(|it| file.position(it).line);
            (first..=last).contains(&line)
                && !(function.flags | pcfg.file_flags[id]).contains(Flags::TEST_CODE)
        });
        match is_production && !file.in_tests {
            true => Observer::RuntimeError,
            false => Observer::Oracle,
        }
    }
}
