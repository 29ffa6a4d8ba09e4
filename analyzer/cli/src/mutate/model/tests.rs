//! Gathers the suite: the session's tests after their edits, then those of files and flags.

use super::job::Job;
use crate::flat::TooLarge;
use crate::mutate::common::{read_if_there, save};
use crate::output::{counted, is_same_file, printable, to_stderr};
use anyhow::{Error, Result, anyhow, bail};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use threadchart_mutate::session::{Edit, GIT_ATTRIBUTES, Roster};
use threadchart_mutate::{
    Behaviour, Halt, Notation, Outcome, Suite, Test, TestRecord, is_json, read_line, read_tests,
    test_id, test_line,
};
use threadchart_session::{read_input, read_parsed};

#[derive(Default)]
pub struct Tests {
    /// Where each test of the suite is written.
    pub places: Vec<String>,
    pub notes: Vec<String>,
    session: Option<(PathBuf, Roster)>,
    /// The session's tests, disabled ones too.
    known: HashSet<String>,
    /// Where a test expects other outputs than the model gives, and which.
    mismatches: Vec<String>,
}

impl Tests {
    pub fn gather<'a, N: Notation>(
        job: &Job,
        model: &N,
        original: &'a dyn Behaviour<N>,
    ) -> Result<(Self, Suite<'a, N>)> {
        let flags = &job.options.for_models;
        let mut suite =
            Suite::new(original).map_err(|it| halted(&job.title, "at its start", it))?;
        let mut tests = Self::default();
        if let Some(folder) = &job.options.common.session {
            tests.open(job, folder, model, &mut suite)?;
        }
        for path in &flags.tests {
            let read = read_parsed(path, |text| read_tests(model, text))?;
            if read.is_empty() {
                to_stderr(
                    "warning",
                    printable(&format!("{} has no test", path.display())),
                );
            }
            let idle = read.iter().filter(|it| !it.is_enabled).count();
            if idle > 0 {
                tests.notes.push(format!(
                    "Not run, as disabled or for another chart of the program: {} of {}.",
                    counted(idle, "test"),
                    path.display()
                ));
            }
            for test in read.iter().filter(|it| it.is_enabled) {
                tests.add(model, &mut suite, test, place(path, test.line))?;
            }
        }
        for text in &flags.add_test {
            let inputs = read_line(model, text);
            let inputs = inputs.map_err(|it| anyhow!(printable(&format!("--add-test: {it}"))))?;
            let test = Test {
                line: 0,
                inputs,
                outputs: None,
                is_enabled: true,
            };
            if tests.add(model, &mut suite, &test, "--add-test".to_owned())? {
                tell_outputs(model, &suite, &test);
            }
        }
        if let Some(first) = tests.mismatches.first() {
            let count = counted(tests.mismatches.len(), "test");
            let note =
                format!("{first}; the model and {count} disagree, and the model is followed");
            to_stderr("warning", printable(&note));
        }
        tests.save()?;
        Ok((tests, suite))
    }

    /// Puts the tests from `given` on in the session.
    pub fn keep_added<N: Notation>(
        &mut self,
        model: &N,
        suite: &Suite<N>,
        given: usize,
    ) -> Result<()> {
        let Some((path, roster)) = &mut self.session else {
            return Ok(());
        };
        for test in given..suite.len() {
            let line = test_line(model, suite.steps(test).map(|it| it.0));
            // A test that was disabled is needed after all.
            if self.known.contains(&line) {
                let _ = roster.edit(model, [(Edit::Enable, test_id(&line).as_str())]);
                self.places.push(path.display().to_string());
            } else {
                self.places.push(place(path, roster.add(line)));
            }
        }
        self.save()
    }

    fn open<N: Notation>(
        &mut self,
        job: &Job,
        folder: &Path,
        model: &N,
        suite: &mut Suite<N>,
    ) -> Result<()> {
        let flags = &job.options.for_models;
        let path = folder.join(Roster::FILE_NAME);
        let stored = read_if_there(&path, Roster::read)?;
        let mut roster = stored.clone().unwrap_or_default();
        let edits = [
            (Edit::Disable, &flags.disable),
            (Edit::Enable, &flags.enable),
            (Edit::Remove, &flags.remove),
        ];
        let edits = edits
            .into_iter()
            .flat_map(|(edit, names)| names.iter().map(move |it| (edit, it.as_str())));
        roster.edit(model, edits).map_err(|name| {
            let path = path.display();
            anyhow!(printable(&format!(
                "{path} has no test with the id or line `{name}`"
            )))
        })?;
        if stored.is_some() {
            // At once, so that an error names a line of the file as it now is.
            save_if_changed(&path, &roster)?;
            let read = read_parsed(&path, |text| read_tests(model, text))?;
            let (enabled, disabled): (Vec<_>, Vec<_>) = read.iter().partition(|it| it.is_enabled);
            self.known
                .extend(disabled.iter().map(|it| test_line(model, &it.inputs)));
            if !self.known.is_empty() {
                self.notes.push(format!(
                    "The session has {}.",
                    counted(self.known.len(), "disabled test")
                ));
            }
            for test in enabled {
                if self.known.insert(test_line(model, &test.inputs)) {
                    self.add(model, suite, test, place(&path, test.line))?;
                }
            }
        }
        self.session = Some((path, roster));
        Ok(())
    }

    /// Whether it was new. A session takes it in.
    fn add<N: Notation>(
        &mut self,
        model: &N,
        suite: &mut Suite<N>,
        test: &Test<N::Input>,
        mut at: String,
    ) -> Result<bool> {
        let line = self
            .session
            .as_ref()
            .map(|_| test_line(model, &test.inputs));
        if line.clone().is_some_and(|line| !self.known.insert(line)) {
            return Ok(false);
        }
        suite.push(&test.inputs).map_err(|(step, halt)| {
            let input = model.input_name(&test.inputs[step]);
            halted(&at, &format!("at input {} ({input})", step + 1), halt)
        })?;
        let mismatch = mismatch(model, suite, test);
        self.mismatches
            .extend(mismatch.map(|it| format!("{at}: {it}")));
        if let (Some((path, roster)), Some(line)) = (&mut self.session, line) {
            at = place(path, roster.add(line));
        }
        self.places.push(at);
        Ok(true)
    }

    fn save(&self) -> Result<()> {
        let Some((path, roster)) = &self.session else {
            return Ok(());
        };
        let attributes = path.with_file_name(".gitattributes");
        if !path.exists() && !attributes.exists() {
            save(&attributes, GIT_ATTRIBUTES)?;
        }
        save_if_changed(path, roster)
    }
}

/// One of the `given` files keeps its own lines, with its comments and its disabled tests.
pub fn save_tests(path: &Path, given: &[PathBuf], outcome: &Outcome) -> Result<()> {
    let (mut text, mut own) = (String::new(), None);
    if let Some(same) = given.iter().find(|it| is_same_file(it, path)) {
        text = read_input(path)?;
        if is_json(&text) {
            let path = path.display();
            bail!(printable(&format!(
                "--save-tests: {path} is JSON, and plain text cannot be added to it"
            )));
        }
        own = Some(format!("{}:", same.display()));
    }
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let is_there = |test: &&TestRecord| {
        (test.place.as_ref().zip(own.as_ref())).is_some_and(|(place, own)| place.starts_with(own))
    };
    let written: HashSet<_> = text.lines().map(|it| it.trim().to_owned()).collect();
    for test in outcome
        .tests
        .iter()
        .filter(|it| !is_there(it) && !written.contains(&it.line))
    {
        if !text.is_empty() && !text.ends_with('\n') {
            text += ending;
        }
        text.extend([&test.line, ending]);
    }
    save(path, &text)
}

/// A file that needs no change keeps its bytes, whatever its line endings.
fn save_if_changed(path: &Path, roster: &Roster) -> Result<()> {
    match read_if_there(path, Roster::read)? {
        Some(stored) if stored == *roster => Ok(()),
        _ => save(path, &roster.text()),
    }
}

/// The first output of the suite's last test that `test` does not expect.
fn mismatch<N: Notation>(model: &N, suite: &Suite<N>, test: &Test<N::Input>) -> Option<String> {
    let expected = test.outputs.as_ref().filter(|_| N::SHOWS_OUTPUTS)?;
    let mut steps = (1..).zip(suite.steps(suite.len() - 1).zip(expected));
    let (number, ((input, output), expected)) =
        steps.find(|(_, ((_, output), expected))| model.output_names(output) != **expected)?;
    let expected = if expected.is_empty() {
        "no output".to_owned()
    } else {
        expected.join(", ")
    };
    let (input, output) = (model.input_name(input), model.output_in_words(output));
    Some(format!(
        "input {number} ({input}) expects {expected}, but the model {output}"
    ))
}

/// So that the user can confirm what the model does.
fn tell_outputs<N: Notation>(model: &N, suite: &Suite<N>, test: &Test<N::Input>) {
    let steps = suite.steps(suite.len() - 1).map(|(input, output)| {
        format!(
            "on {} it {}",
            model.input_name(input),
            model.output_in_words(output)
        )
    });
    let (id, steps) = (
        test_id(&test_line(model, &test.inputs)),
        Vec::from_iter(steps).join("; "),
    );
    to_stderr(
        "note",
        printable(&format!("the model ran the new test {id}: {steps}")),
    );
}

fn place(path: &Path, line: u32) -> String {
    format!("{}:{line}", path.display())
}

fn halted(place: &str, when: &str, halt: Halt) -> Error {
    let message = printable(&format!("{place}: {when}, the model {halt}"));
    match halt {
        Halt::Fault(_) => anyhow!(message),
        Halt::Limit => TooLarge(message).into(),
    }
}
