//! A run as the text of a file, with a format version and a checksum.

use super::Run;
use serde::{Deserialize, Serialize};
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::value::RawValue;
use std::io::{self, Write};
use xxhash_rust::xxh3::xxh3_128;

const FORMAT: &str = "threadchart-run";
const VERSION: u64 = 1;

/// All optional, so that the version can be read whatever else a later one holds.
#[derive(Deserialize)]
#[serde(expecting = "a recorded run")]
struct Envelope<'a> {
    format: Option<String>,
    version: Option<u64>,
    #[serde(borrow)]
    checksum: Option<&'a RawValue>,
    #[serde(borrow)]
    run: Option<&'a RawValue>,
}

impl Run {
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let mut body = Vec::new();
        let formatter = PrettyFormatter::with_indent(b"\t");
        self.serialize(&mut Serializer::with_formatter(&mut body, formatter))?;
        let checksum = checksum(&body);
        write!(
            out,
            r#"{{"format": "{FORMAT}", "version": {VERSION}, "checksum": {checksum}, "run": "#
        )?;
        out.write_all(&body)?;
        out.write_all(b"}\n")
    }

    /// The error says what is wrong with the file.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        if bytes.trim_ascii().is_empty() {
            return Err("it is empty".to_owned());
        }
        let envelope: Envelope =
            serde_json::from_slice(bytes).map_err(|error| match error.is_eof() {
                true => format!("it is cut short at line {}", error.line()),
                false => format!("it is damaged, or no recorded run: {error}"),
            })?;
        if envelope.format.as_deref() != Some(FORMAT) {
            return Err(format!(
                "it is no recorded run: its `format` is not `{FORMAT}`"
            ));
        }
        if let Some(version) = envelope.version.filter(|&it| it > VERSION) {
            return Err(format!(
                "it is of format version {version}, and this threadchart reads up to {VERSION}; use a later release"
            ));
        }
        let body = envelope.run.map_or("", RawValue::get);
        let is_intact = envelope.version == Some(VERSION)
            && envelope.checksum.map(RawValue::get) == Some(&checksum(body.as_bytes()));
        if !is_intact {
            return Err("it was edited or damaged: its checksum does not match".to_owned());
        }
        serde_json::from_str(body)
            .map_err(|error| format!("it holds what this threadchart cannot read: {error}"))
    }
}

/// As a JSON string. White space does not count, so that a checkout may change line ends.
fn checksum(body: &[u8]) -> String {
    let mut bytes = body.to_vec();
    bytes.retain(|byte| !byte.is_ascii_whitespace());
    format!("\"{:032x}\"", xxh3_128(&bytes))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::results::Covered;
    use crate::{Completeness, Ending, Results};
    use threadchart_criteria::{Criterion, RequirementId};

    fn run(results: Results) -> Run {
        Run {
            tool: "0.1.0".to_owned(),
            name: Some("thermal \"vacuum\"\n".to_owned()),
            command: vec!["make".to_owned()],
            time: std::time::SystemTime::now().into(),
            ending: Ending::Signal(15),
            completeness: Completeness::Complete,
            steered: None,
            criteria: vec![Criterion::Mcdc],
            scope: Default::default(),
            files: Default::default(),
            results,
        }
    }

    fn text_of(run: &Run) -> Vec<u8> {
        let mut text = Vec::new();
        run.write(&mut text).unwrap();
        text
    }

    #[test]
    fn every_cut_and_every_changed_letter_is_refused() {
        let run = run(Results::default());
        let text = text_of(&run);
        assert_eq!(Run::parse(&text), Ok(run));
        for index in 0..text.trim_ascii_end().len() {
            assert!(Run::parse(&text[..index]).is_err(), "cut at {index}");
            let mut edited = text.clone();
            edited[index] ^= 1;
            assert!(Run::parse(&edited).is_err(), "changed at {index}");
        }
    }

    #[test]
    fn a_hundred_thousand_requirements_and_thousands_of_tests_take_under_four_megabytes() {
        let groups = (0..10_000).map(|group| Covered {
            tests: (0..3)
                .flat_map(|it| (0..50).map(move |test| group % 997 + it * 900 + test))
                .collect(),
            ids: (0..10)
                .map(|it| RequirementId(group as u64 * 10 + it))
                .collect(),
        });
        let run = run(Results {
            tests: (0..3_000)
                .map(|it| format!("PoolTest.borrows{it}"))
                .collect(),
            covered: groups.collect(),
            ..Results::default()
        });
        let text = text_of(&run);
        assert!(text.len() < 4_000_000, "{} bytes", text.len());
        assert!(Run::parse(&text) == Ok(run));
    }
}
