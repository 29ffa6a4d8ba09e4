//! Tests in JSON. Borrowed strings say where they stand, and so give an error its line.

use super::Test;
use crate::Notation;
use serde::de::{Error, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use std::borrow::Cow;
use std::fmt;
use threadchart_ir::LineIndex;
use threadchart_machine::ReadError;

#[derive(Deserialize)]
struct Document<'a> {
    version: Option<u64>,
    #[serde(borrow)]
    tests: Vec<Case<'a>>,
}

struct Case<'a> {
    /// The key `inputs`, in the text.
    key: &'a str,
    inputs: Vec<Step<'a>>,
    outputs: Option<Vec<Vec<String>>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "an input must be a name, or a list of names")]
enum Step<'a> {
    Name(#[serde(borrow)] Cow<'a, str>),
    Number(u64),
    Set(Vec<String>),
}

/// A line of plain text may start with a brace too, but no quote follows that.
pub fn is_json(text: &str) -> bool {
    let inner = text.trim_start().strip_prefix('{').map(str::trim_start);
    inner.is_some_and(|it| it.is_empty() || it.starts_with('"'))
}

pub fn read<N: Notation>(model: &N, text: &str) -> Result<Vec<Test<N::Input>>, ReadError> {
    let document: Document = serde_json::from_str(text).map_err(|error| {
        let message = error.to_string();
        let cause = message
            .rsplit_once(" at line ")
            .map_or(&*message, |it| it.0);
        ReadError::new(error.line() as u32, cause)
    })?;
    if let Some(version @ (0 | 2..)) = document.version {
        let cause = format!("it is of version {version}, and only 1 can be read");
        return Err(ReadError::at(
            text,
            text.find("\"version\"").unwrap_or(0),
            cause,
        ));
    }
    let lines = LineIndex::new(text);
    let line_of = |part: &str| {
        let offset = part.as_ptr().addr() - text.as_ptr().addr();
        lines.position(text, offset as u32).line
    };
    let tests = (1..).zip(document.tests).map(|(number, case)| {
        let is_elsewhere =
            matches!(case.inputs.first(), Some(Step::Name(it)) if model.is_input_elsewhere(it));
        let steps = case.inputs.iter().filter(|_| !is_elsewhere);
        let inputs = steps.map(|step| {
            let (name, place) = match step {
                Step::Name(name @ Cow::Borrowed(place)) => (name.clone(), *place),
                Step::Name(name) => (name.clone(), case.key),
                Step::Number(number) => (number.to_string().into(), case.key),
                Step::Set(names) => (format!("{{{}}}", names.join(", ")).into(), case.key),
            };
            model
                .read_input(&name)
                .map_err(|cause| ReadError::new(line_of(place), format!("test {number}: {cause}")))
        });
        Ok(Test {
            line: line_of(case.key),
            inputs: inputs.collect::<Result<_, _>>()?,
            outputs: case.outputs,
            is_enabled: !is_elsewhere,
        })
    });
    tests.collect()
}

impl<'de: 'a, 'a> Deserialize<'de> for Case<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(CaseVisitor)
    }
}

struct CaseVisitor;

impl<'de> Visitor<'de> for CaseVisitor {
    type Value = Case<'de>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a test, as an object with `inputs`")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Case<'de>, A::Error> {
        let (mut inputs, mut outputs) = (None, None);
        while let Some(key) = map.next_key()? {
            match key {
                Step::Name(Cow::Borrowed(key @ "inputs")) => {
                    inputs = Some((key, map.next_value()?))
                }
                // Only the inputs are needed, so outputs of another shape are passed over.
                Step::Name(Cow::Borrowed("outputs")) => {
                    outputs = serde_json::from_value(map.next_value()?).ok();
                }
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        let (key, inputs) = inputs.ok_or_else(|| A::Error::missing_field("inputs"))?;
        Ok(Case {
            key,
            inputs,
            outputs,
        })
    }
}
