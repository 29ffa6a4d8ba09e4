//! Transact-SQL, from its text to verdicts and findings.

mod built_in;
mod definitions;
mod fixtures;
mod oracle;
mod queries;
mod semantics;

use threadchart_explore::ctl::{Fairness, Truth, read_properties};
use threadchart_sql::{DEFAULT_STATES, Decision, Workspace, patterns, verify};

fn workspace(texts: &[&str]) -> Workspace {
    let files = texts
        .iter()
        .enumerate()
        .map(|(index, it)| (format!("{index}.sql"), it.to_string()));
    let workspace = Workspace::read(files.collect());
    assert_eq!(workspace.faults(), [], "{texts:?}");
    workspace
}

fn decisions(texts: &[&str], properties: &str) -> Vec<Decision> {
    let (workspace, properties) = (
        workspace(texts),
        read_properties(properties, &patterns(), Fairness::None).unwrap(),
    );
    let judgements = verify(
        &workspace,
        &workspace.subjects(),
        &properties,
        DEFAULT_STATES,
    )
    .unwrap();
    judgements.into_iter().map(|it| it.decision).collect()
}

fn word(decision: &Decision) -> &'static str {
    match decision.truth {
        Truth::True if decision.needless.is_empty() && decision.never.is_empty() => "true",
        Truth::True => "vacuous",
        Truth::False => "false",
        Truth::Unknown => "unknown",
    }
}
