//! The graph as a JSON document, with one record to a line.

mod function;
mod records;

use rayon::prelude::*;
use serde::Serialize;
use std::io::{self, Write};
use threadchart_pcfg::{Pcfg, Selection};

/// How many records are made in parallel, and held, before they are written.
const BATCH: usize = 4_096;

pub fn write_json(pcfg: &Pcfg, selection: &Selection, mut out: impl Write) -> io::Result<()> {
    let part = records::Part::new(pcfg, selection);
    out.write_all(br#"{"version":1"#)?;
    let programs: Vec<_> = pcfg.programs.indices().collect();
    write_list("programs", &programs, |&id| part.program(id), &mut out)?;
    write_list("threads", &part.threads, |&id| part.thread(id), &mut out)?;
    write_list("objects", &part.objects, |&id| part.object(id), &mut out)?;
    write_list(
        "functions",
        &part.functions,
        |&at| function::record(pcfg, at),
        &mut out,
    )?;
    write_list("sync_edges", &part.edges, |edge| part.edge(edge), &mut out)?;
    write_list("gaps", &pcfg.gaps, |gap| part.gap(gap), &mut out)?;
    out.write_all(b"}\n")
}

fn write_list<'a, T: Sync, R: Serialize>(
    name: &str,
    items: &'a [T],
    record: impl Fn(&'a T) -> R + Sync,
    out: &mut impl Write,
) -> io::Result<()> {
    write!(out, ",\n\"{name}\":[")?;
    let mut separator = "\n";
    for batch in items.chunks(BATCH) {
        let lines: Vec<_> = batch
            .par_iter()
            .map(|item| serde_json::to_string(&record(item)))
            .collect();
        for line in lines {
            write!(out, "{separator}{}", line?)?;
            separator = ",\n";
        }
    }
    out.write_all(b"\n]")
}
