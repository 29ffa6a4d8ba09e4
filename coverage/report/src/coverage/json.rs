//! All that is known of the coverage, as one JSON document.

use super::TestNames;
use serde::Serialize;
use serde_json::{Value, json};
use std::io::{self, Write};
use threadchart_criteria::{Complexity, Evaluation, JsonRow, complexities, json_row};
use threadchart_evidence::justification::Review;
use threadchart_evidence::{
    Check, Coverage, Credit, Exercised, Item, MergedRun, Percent, Prediction, Tally,
};
use threadchart_ir::FileId;
use threadchart_pcfg::{ShownLocation, write_json_list};

#[derive(Serialize)]
struct Requirement<'a> {
    #[serde(flatten)]
    row: JsonRow<'a>,
    #[serde(flatten)]
    credit: Credited<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pair: Option<[Side<'a>; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    called_infeasible: Option<&'a str>,
}

#[derive(Serialize)]
struct Credited<'a> {
    runs: Vec<&'a str>,
    tests: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    more_tests: Option<usize>,
}

#[derive(Serialize)]
struct Side<'a> {
    conditions: &'a Evaluation,
    decision: bool,
    seen: bool,
    #[serde(flatten)]
    credit: Credited<'a>,
}

#[derive(Serialize)]
struct Handover<'a> {
    kind: &'a str,
    from: ShownLocation<'a>,
    to: ShownLocation<'a>,
    prediction: Prediction,
    #[serde(flatten)]
    credit: Credited<'a>,
}

#[derive(Serialize)]
struct Figures {
    #[serde(flatten)]
    tally: Tally,
    coverage: Option<Percent>,
    gated: Option<Percent>,
}

#[derive(Serialize)]
struct Line {
    criterion: &'static str,
    kind: Option<&'static str>,
    #[serde(flatten)]
    figures: Figures,
    fail_under: Option<Percent>,
    passes: bool,
}

#[derive(Serialize)]
struct File<'a> {
    file: &'a str,
    #[serde(flatten)]
    figures: Figures,
}

#[derive(Serialize)]
struct Function<'a> {
    name: String,
    #[serde(flatten)]
    at: ShownLocation<'a>,
    complexity: usize,
}

#[derive(Clone, Copy)]
struct Rows<'a> {
    coverage: &'a Coverage<'a>,
    names: TestNames,
}

pub fn write_json(
    coverage: &Coverage,
    checks: &[Check],
    names: TestNames,
    mut out: impl Write,
) -> io::Result<()> {
    let (out, rows, pcfg) = (&mut out, Rows { coverage, names }, coverage.listing.pcfg);
    write!(
        out,
        r#"{{"version":1,"tool":"{}""#,
        env!("CARGO_PKG_VERSION")
    )?;
    write_json_list("runs", &coverage.runs.raw, run, out)?;
    write_json_list("summary", checks, line, out)?;
    out.write_all(b",\n\"edges\":")?;
    serde_json::to_writer(&mut *out, &coverage.edge_totals())?;
    write_json_list(
        "handovers",
        &coverage.handovers,
        |it| rows.handover(it),
        out,
    )?;
    let file = |&(id, tally): &(FileId, Tally)| File {
        file: &pcfg.workspace.files[id].shown_path,
        figures: Figures::new(tally),
    };
    write_json_list("files", &Vec::from_iter(coverage.files()), file, out)?;
    let functions = complexities(pcfg, &coverage.listing.request.selection);
    let function = |it: &Complexity| Function {
        name: pcfg.workspace.function_name(it.function),
        at: pcfg.show(it.location),
        complexity: it.number,
    };
    write_json_list("functions", &functions, function, out)?;
    write_json_list(
        "justifications",
        &coverage.justifications,
        justification,
        out,
    )?;
    write_json_list(
        "requirements",
        &coverage.items,
        |it| rows.requirement(it),
        out,
    )?;
    out.write_all(b"}\n")
}

impl<'a> Rows<'a> {
    fn requirement(self, item: &'a Item) -> Requirement<'a> {
        let sides = item.pair.as_deref().map(<[_; 2]>::each_ref);
        Requirement {
            row: json_row(
                self.coverage.listing.pcfg,
                item.requirement,
                item.outcome.shown(),
            ),
            credit: self.credited(&item.credit),
            pair: sides.map(|sides| {
                sides.map(|side| Side {
                    conditions: &side.evaluation,
                    decision: side.verdict,
                    seen: !side.credit.is_empty(),
                    credit: self.credited(&side.credit),
                })
            }),
            called_infeasible: item.refuted(),
        }
    }

    fn handover(self, edge: &'a Exercised) -> Handover<'a> {
        Handover {
            kind: edge.kind,
            from: edge.from,
            to: edge.to,
            prediction: edge.prediction,
            credit: self.credited(&edge.credit),
        }
    }

    fn credited(self, credit: &Credit) -> Credited<'a> {
        let (tests, more_tests) = self.names.of(self.coverage, credit);
        Credited {
            runs: self.coverage.runs_in(credit).collect(),
            tests,
            more_tests,
        }
    }
}

impl Figures {
    fn new(tally: Tally) -> Self {
        Self {
            tally,
            coverage: tally.coverage(),
            gated: tally.gated(),
        }
    }
}

fn line(check: &Check) -> Line {
    Line {
        criterion: check.topic.criterion().name(),
        kind: check.topic.is_part().then(|| check.topic.name()),
        figures: Figures::new(check.tally),
        fail_under: check.bound,
        passes: check.passes,
    }
}

fn run(merged: &MergedRun) -> Value {
    let run = merged.run;
    json!({
        "name": merged.label,
        "file": merged.file,
        "tool": run.tool,
        "command": run.command,
        "time": run.time,
        "ending": run.ending,
        "completeness": run.completeness,
        "steered": run.steered,
        "criteria": run.criteria,
        "unknown_ids": merged.unknown_ids,
    })
}

fn justification(review: &Review) -> Value {
    let written = &review.justification;
    json!({
        "file": written.file,
        "line": written.position.line,
        "column": written.position.column,
        "class": written.grounds.class.name(),
        "author": written.grounds.author.as_str(),
        "reason": written.grounds.reason.as_str(),
        "standing": review.standing.name(),
        "flag": review.standing.flag(),
        "requirements": review.requirements,
    })
}
