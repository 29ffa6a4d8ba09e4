//! The graph as a JSON document, with one record to a line.

mod function;
mod records;

use std::io::{self, Write};
use threadchart_pcfg::{Pcfg, Selection, ShownGap, write_json_list};

/// `file_gaps` are those of files that are not in the graph.
pub fn write_json(
    pcfg: &Pcfg,
    selection: &Selection,
    file_gaps: &[ShownGap],
    mut out: impl Write,
) -> io::Result<()> {
    let part = records::Part::new(pcfg, selection);
    out.write_all(br#"{"version":1"#)?;
    let programs: Vec<_> = pcfg.programs.indices().collect();
    write_json_list("programs", &programs, |&id| part.program(id), &mut out)?;
    write_json_list("threads", &part.threads, |&id| part.thread(id), &mut out)?;
    write_json_list("objects", &part.objects, |&id| part.object(id), &mut out)?;
    write_json_list(
        "functions",
        &part.functions,
        |&at| function::record(pcfg, at),
        &mut out,
    )?;
    write_json_list("sync_edges", &part.edges, |edge| part.edge(edge), &mut out)?;
    let gaps: Vec<_> = pcfg.shown_gaps(file_gaps).collect();
    write_json_list("gaps", &gaps, |gap| gap, &mut out)?;
    out.write_all(b"}\n")
}
