//! The cases as JSON.

use super::{Report, Tally};
use serde::Serialize;
use std::io::{self, Write};
use threadchart_generate::cases::{Case, FlatVisits, Reliance, Visits};
use threadchart_generate::{TestCase, write_json};
use threadchart_pcfg::ShownLocation;

#[derive(Serialize)]
struct Summary<'a> {
    criterion: &'static str,
    requirements: Tally,
    charts: usize,
    chart: Visits,
    flat: Option<FlatVisits>,
    uncovered: Vec<Uncovered<'a>>,
}

#[derive(Serialize)]
struct Uncovered<'a> {
    id: String,
    status: &'static str,
    reason: String,
    from: ShownLocation<'a>,
    to: Option<ShownLocation<'a>>,
}

#[derive(Serialize)]
struct Test<'a> {
    #[serde(flatten)]
    case: TestCase,
    program: Option<&'a str>,
    chart: usize,
    relies_on: Vec<Reliance>,
    steps: Vec<Step<'a>>,
}

#[derive(Serialize)]
struct Step<'a> {
    thread: &'a str,
    file: Option<&'a str>,
    line: Option<u32>,
    action: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    relies_on: Option<Reliance>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    covers: Vec<String>,
}

impl Report<'_> {
    pub fn write_json(&self, out: impl Write) -> io::Result<()> {
        let uncovered = self
            .left()
            .into_iter()
            .map(|(requirement, reason)| Uncovered {
                id: requirement.id.to_string(),
                status: requirement.status.name(),
                reason,
                from: self.pcfg.show(requirement.from),
                to: requirement.to.map(|it| self.pcfg.show(it)),
            });
        let summary = Summary {
            criterion: self.criterion.name(),
            requirements: self.tally(),
            charts: self.suite.charts.len(),
            chart: self.suite.visits,
            flat: self.flat,
            uncovered: uncovered.collect(),
        };
        write_json(
            summary,
            self.suite.cases.iter().map(|it| self.test(it)),
            out,
        )
    }

    fn test<'a>(&'a self, case: &'a Case) -> Test<'a> {
        let steps = case.steps.iter().map(|step| Step {
            thread: &step.thread,
            file: step.place.as_ref().map(|it| it.0.as_str()),
            line: step.place.as_ref().map(|it| it.1),
            action: &step.action,
            relies_on: step.reliance,
            covers: self.ids(&step.covers),
        });
        Test {
            case: TestCase {
                inputs: case.inputs.clone(),
                outputs: case.outputs.iter().map(|it| vec![it.clone()]).collect(),
                covers: self.ids(&case.covers),
            },
            program: case.program.map(|it| self.pcfg.programs[it].name.as_str()),
            chart: case.chart + 1,
            relies_on: case.reliances().into_iter().map(|it| it.0).collect(),
            steps: steps.collect(),
        }
    }
}
