//! The `explain` command: the rules' pages.

use crate::commands::Answer;
use crate::output::{table, to_stdout};
use anyhow::Result;
use std::io::Write;
use threadchart_rules::Rule;

pub fn run(name: Option<&str>) -> Result<Answer> {
    let rule = name.map(Rule::named).transpose()?;
    to_stdout(|out| match rule {
        Some(rule) => {
            let (name, level) = (rule.name, rule.severity.name());
            write!(
                out,
                "# {name}\n\nDefault level: {level}.\n\n{}",
                rule.page()
            )
        }
        None => {
            let row = |it: &Rule| [it.name.into(), it.severity.name().into(), it.summary()];
            writeln!(out, "Rules (`threadchart explain RULE` shows one's page):")?;
            table::write(out, Rule::all().map(row))
        }
    })?;
    Ok(Answer::Complete)
}
