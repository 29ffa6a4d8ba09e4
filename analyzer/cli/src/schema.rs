//! The `schema` command: the JSON Schemas in `schemas/`, each made whole.

use crate::commands::Answer;
use crate::output::to_stdout;
use anyhow::Result;
use clap::ValueEnum;
use serde_json::{Map, Value};
use std::io::Write;

const COMMON: &str = include_str!("../../../schemas/common.json");

#[derive(Clone, Copy, ValueEnum)]
pub enum Schema {
    /// threadchart.toml
    Config,
    Check,
    Requirements,
    /// Also of `report`
    Cover,
    Explore,
    Generate,
    Verify,
    Confirm,
    Mutate,
}

pub fn run(schema: Schema) -> Result<Answer> {
    let whole = schema.with_common_definitions()?;
    to_stdout(|out| writeln!(out, "{whole:#}"))?;
    Ok(Answer::Complete)
}

impl Schema {
    /// With those that it refers to copied in, so that it needs no other file.
    fn with_common_definitions(self) -> Result<Value> {
        let mut whole: Value = serde_json::from_str(&self.text().replace("common.json#", "#"))?;
        let mut common: Value = serde_json::from_str(COMMON)?;
        let mut left: Map<_, _> = serde_json::from_value(common["definitions"].take())?;
        loop {
            let text = whole.to_string();
            let is_used = |name: &&String| text.contains(&format!("\"#/definitions/{name}\""));
            let used = left.keys().find(is_used).cloned();
            let Some((name, definition)) = used.and_then(|it| left.remove_entry(&it)) else {
                return Ok(whole);
            };
            whole["definitions"][name] = definition;
        }
    }

    fn text(self) -> &'static str {
        match self {
            Self::Config => include_str!("../../../schemas/config.json"),
            Self::Check => include_str!("../../../schemas/check.json"),
            Self::Requirements => include_str!("../../../schemas/requirements.json"),
            Self::Cover => include_str!("../../../schemas/cover.json"),
            Self::Explore => include_str!("../../../schemas/explore.json"),
            Self::Generate => include_str!("../../../schemas/generate.json"),
            Self::Verify => include_str!("../../../schemas/verify.json"),
            Self::Confirm => include_str!("../../../schemas/confirm.json"),
            Self::Mutate => include_str!("../../../schemas/mutate.json"),
        }
    }
}
