//! Files of tests: plain text with a sequence on each line, or the JSON that `generate` writes.

mod json;
mod line;

pub use json::is_json;

use crate::Notation;
use crate::stored::refuse_conflict;
use threadchart_explore::ctl::nearest;
use threadchart_machine::ReadError;
use threadchart_pcfg::series;
use xxhash_rust::xxh3::xxh3_64;

/// Starts a line whose test is kept and not run.
pub const DISABLED: &str = "# disabled:";
const LISTING: &str =
    "this is what `generate` prints for people to read; save its output with `--format json`";
/// So much of an unknown name is shown and compared.
const LONGEST_NAME: usize = 80;

pub struct Test<Input> {
    pub line: u32,
    pub inputs: Vec<Input>,
    /// What the file expects of each input.
    pub outputs: Option<Vec<Vec<String>>>,
    pub is_enabled: bool,
}

pub fn read_tests<N: Notation>(model: &N, text: &str) -> Result<Vec<Test<N::Input>>, ReadError> {
    refuse_conflict(text)?;
    if is_json(text) {
        return json::read(model, text);
    }
    let mut tests = Vec::new();
    for (line, row) in (1..).zip(lines(text)) {
        let disabled = row.strip_prefix(DISABLED);
        let is_blank = row.chars().all(|it| it == ',' || it.is_whitespace());
        if is_blank || disabled.is_none() && row.starts_with('#') {
            continue;
        }
        match read_line(model, disabled.unwrap_or(row)) {
            Ok(inputs) => tests.push(Test {
                line,
                inputs,
                outputs: None,
                is_enabled: disabled.is_none(),
            }),
            // Disabling is the way out for a test that no longer fits the model.
            Err(_) if disabled.is_some() => {}
            Err(_) if is_listing(text) => return Err(ReadError::new(line, LISTING)),
            Err(cause) => return Err(ReadError::new(line, cause)),
        }
    }
    Ok(tests)
}

/// Whether it has a heading of `generate`'s text, for a suite or for cases.
fn is_listing(text: &str) -> bool {
    lines(text).any(|it| it.starts_with("test 1, from ") || it.starts_with("Case 1: "))
}

/// The inputs of one test, separated by commas. Parentheses may enclose them all.
pub fn read_line<N: Notation>(model: &N, text: &str) -> Result<Vec<N::Input>, String> {
    let read = |text| -> Result<Vec<_>, String> {
        let names = line::split(text)?;
        names.iter().map(|it| model.read_input(it)).collect()
    };
    let text = text.trim();
    let enclosed = text.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    let is_one_piece = line::split(text).is_ok_and(|it| it.len() == 1);
    match (read(text), enclosed) {
        (Err(_), Some(inner)) if is_one_piece => read(inner),
        (result, _) => result,
    }
}

/// As [`read_line`] takes it back.
pub fn test_line<'a, N: Notation<Input: 'a>>(
    model: &N,
    inputs: impl IntoIterator<Item = &'a N::Input>,
) -> String {
    line::write_line(inputs.into_iter().map(|it| model.input_name(it)))
}

/// Such as `t3fa91c02b7e4`, from the test as [`test_line`] has it.
pub fn test_id(line: &str) -> String {
    format!("t{:012x}", xxh3_64(line.as_bytes()) >> 16)
}

/// Trimmed, whichever of the three line endings the text has.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    let ending = if text.contains('\n') { '\n' } else { '\r' };
    text.split_terminator(ending).map(str::trim)
}

/// "`x` is no input of the machine; did you mean `y`?"
pub(crate) fn unknown_input(
    name: &str,
    noun: &str,
    known: impl IntoIterator<Item: AsRef<str>>,
) -> String {
    let name = &name[..name.floor_char_boundary(LONGEST_NAME)];
    let near = nearest(name, known).into_iter().map(|it| format!("`{it}`"));
    match series(near, "or") {
        near if near.is_empty() => format!("`{name}` is no {noun}"),
        near => format!("`{name}` is no {noun}; did you mean {near}?"),
    }
}
