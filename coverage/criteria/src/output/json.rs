//! Requirements as a JSON document, one to a line.

use super::ShownStatus;
use crate::{Requirement, Sentence};
use serde::Serialize;
use std::io::{self, Write};
use threadchart_pcfg::{Pcfg, ShownLocation, write_json_list};

/// A requirement as JSON shows it.
#[derive(Serialize)]
pub struct JsonRow<'a> {
    id: String,
    criterion: &'static str,
    kind: &'static str,
    from: ShownLocation<'a>,
    to: Option<ShownLocation<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    via: Option<[ShownLocation<'a>; 2]>,
    status: &'static str,
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unproved: Option<&'static str>,
    unreached: bool,
    conflict: bool,
    description: &'a Sentence,
    objects: Vec<Object<'a>>,
    threads: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    more_threads: Option<usize>,
}

#[derive(Serialize)]
struct Object<'a> {
    name: &'a str,
    kind: &'static str,
    #[serde(flatten)]
    created: ShownLocation<'a>,
}

pub fn write_json<'a>(
    pcfg: &'a Pcfg,
    requirements: &'a [Requirement],
    mut out: impl Write,
) -> io::Result<()> {
    out.write_all(br#"{"version":1"#)?;
    let row = |it: &'a Requirement| json_row(pcfg, it, it.status.into());
    write_json_list("requirements", requirements, row, &mut out)?;
    out.write_all(b"}\n")
}

pub fn json_row<'a>(
    pcfg: &'a Pcfg,
    requirement: &'a Requirement,
    status: ShownStatus<'a>,
) -> JsonRow<'a> {
    let objects = requirement.objects.iter().map(|&id| {
        let object = &pcfg.objects[id];
        Object {
            name: &object.name,
            kind: object.kind.name(),
            created: pcfg.show(object.created),
        }
    });
    let (threads, more) = super::thread_names(pcfg, requirement);
    JsonRow {
        id: requirement.id.to_string(),
        criterion: requirement.criterion.name(),
        kind: requirement.kind.name(),
        from: pcfg.show(requirement.from),
        to: requirement.to.map(|at| pcfg.show(at)),
        via: requirement.via.map(|ends| ends.map(|at| pcfg.show(at))),
        status: status.name,
        reason: status.reason,
        unproved: requirement.unproved,
        unreached: requirement.unreached,
        conflict: requirement.conflict,
        description: &requirement.description,
        objects: objects.collect(),
        threads,
        more_threads: more,
    }
}
