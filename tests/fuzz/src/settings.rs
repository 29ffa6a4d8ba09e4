//! TOML and JSON with a notation of ours inside: the library table, justifications, schedules and cases.

use crate::program::{PROJECT, SAMPLE};
use std::path::Path;
use threadchart_effects::{Library, Script};
use threadchart_evidence::justification;
use threadchart_steer::{Atlas, Case, Naming, Schedule};

/// As one script, and as a whole table.
pub fn table(text: &str) {
    let _ = Script::compile(text);
    if let Ok(table) = toml::from_str(text) {
        let _ = Library::load_hosted(&[], &table);
    }
}

pub fn schedules_and_justifications(text: &str) {
    let _ = justification::read_file("justifications.toml", text);
    let pcfg = &SAMPLE[0];
    let _ = Schedule::read(text, &Naming::new(&pcfg.workspace, Path::new(PROJECT)));
    if Case::is_in(text) {
        let _ = Case::read(text, Some(1), &Atlas::new(pcfg));
    }
}
