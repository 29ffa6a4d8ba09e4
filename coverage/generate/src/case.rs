//! A test case, and the JSON document of a suite.

use serde::Serialize;
use std::io::{self, Write};

/// It starts in the initial state, after a reset.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct TestCase<Text = String> {
    pub inputs: Vec<Text>,
    /// What each input must give.
    pub outputs: Vec<Vec<Text>>,
    /// The ids of requirements.
    pub covers: Vec<Text>,
}

#[derive(Serialize)]
struct Head<Summary> {
    version: u32,
    #[serde(flatten)]
    summary: Summary,
}

/// The fields of `summary` come before `tests`. Each test takes one line: a [`TestCase`], or a
/// record that flattens one.
pub fn write_json(
    summary: impl Serialize,
    tests: impl IntoIterator<Item: Serialize>,
    mut out: impl Write,
) -> io::Result<()> {
    let mut head = serde_json::to_vec(&Head {
        version: 1,
        summary,
    })?;
    // The object stays open.
    head.pop();
    out.write_all(&head)?;
    out.write_all(b",\n\"tests\":[")?;
    for (index, test) in tests.into_iter().enumerate() {
        out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
        serde_json::to_writer(&mut out, &test)?;
    }
    out.write_all(b"\n]}\n")
}
