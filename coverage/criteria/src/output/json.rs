//! Requirements as a JSON document, one to a line.

use crate::Requirement;
use serde::Serialize;
use std::io::{self, Write};
use threadchart_pcfg::{Pcfg, ShownLocation, write_json_list};

#[derive(Serialize)]
struct Row<'a> {
    id: String,
    criterion: &'static str,
    kind: &'static str,
    from: ShownLocation<'a>,
    to: Option<ShownLocation<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    via: Option<[ShownLocation<'a>; 2]>,
    status: &'static str,
    reason: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unproved: Option<&'static str>,
    unreached: bool,
    conflict: bool,
    description: &'a str,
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

pub fn write_json(
    pcfg: &Pcfg,
    requirements: &[Requirement],
    mut out: impl Write,
) -> io::Result<()> {
    out.write_all(br#"{"version":1"#)?;
    write_json_list("requirements", requirements, |it| row(pcfg, it), &mut out)?;
    out.write_all(b"}\n")
}

fn row<'a>(pcfg: &'a Pcfg, requirement: &'a Requirement) -> Row<'a> {
    let objects = requirement.objects.iter().map(|&id| {
        let object = &pcfg.objects[id];
        Object {
            name: &object.name,
            kind: object.kind.name(),
            created: pcfg.show(object.created),
        }
    });
    let (threads, more) = super::thread_names(pcfg, requirement);
    Row {
        id: requirement.id.to_string(),
        criterion: requirement.criterion.name(),
        kind: requirement.kind.name(),
        from: pcfg.show(requirement.from),
        to: requirement.to.map(|at| pcfg.show(at)),
        via: requirement.via.map(|ends| ends.map(|at| pcfg.show(at))),
        status: requirement.status.name(),
        reason: requirement.status.reason(),
        unproved: requirement.unproved,
        unreached: requirement.unreached,
        conflict: requirement.conflict,
        description: &requirement.description,
        objects: objects.collect(),
        threads,
        more_threads: more,
    }
}
