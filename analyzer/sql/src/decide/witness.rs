//! Runs a routine on given arguments and rows, and tells what happens.

use super::claim::{Claim, Meaning};
use super::graph::{Graph, Vertex};
use super::plan::{Extent, Plan};
use super::{Search, Setup, script};
use crate::lower::lower;
use crate::program::{Program, TableId, is_same_name};
use crate::run::{Effects, Mode, Model, Reliance};
use crate::solve::Domains;
use crate::values::{Opaque, Type, Value};
use crate::workspace::{Location, RoutineId, Workspace};
use rustc_hash::FxHashSet;
use serde::Serialize;
use threadchart_explore::ctl::{Ending, Evidence, Formula, Truth};
use threadchart_ir::IndexVec;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Witness {
    #[serde(serialize_with = "as_map")]
    pub arguments: Vec<(String, Value)>,
    /// Parents come before their children. Other tables are empty.
    pub rows: Vec<Rows>,
    /// If the run depends on it.
    pub clock: Option<Value>,
    /// The writes that have to fail, as they may in a deadlock or on a constraint that is not known.
    pub failures: Vec<Location>,
    pub script: String,
    #[serde(skip)]
    pub steps: Vec<Step>,
    #[serde(skip)]
    pub marks: Vec<Mark>,
    /// The steps after so many repeat for ever.
    #[serde(skip)]
    pub loop_start: Option<usize>,
    #[serde(skip)]
    pub is_ended: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Rows {
    pub table: String,
    pub columns: Vec<String>,
    pub values: Vec<Vec<Value>>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub location: Location,
    pub text: String,
    /// What came of it.
    pub remarks: Vec<String>,
}

/// A part of the formula, and its truth after so many steps.
#[derive(Clone, Debug)]
pub struct Mark {
    pub after: usize,
    pub formula: String,
    pub holds: bool,
}

fn as_map<S: serde::Serializer>(pairs: &[(String, Value)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(pairs.iter().map(|it| (&it.0, &it.1)))
}

impl Search<'_> {
    /// `None` unless the run goes against the claim. Statements that the claim does not depend on
    /// are left out only if one of them cannot be run.
    pub(super) fn replay(&self, setup: &Setup) -> Option<Witness> {
        let inquiry = self.inquiry;
        let whole = Plan::new(
            inquiry.program,
            self.claim,
            Extent::Whole,
            inquiry.keeps_transactions,
        );
        for plan in [&whole, self.exact] {
            let model = Model {
                program: inquiry.program,
                plan,
                domains: self.domains,
                mode: Mode::Replay(setup),
                turns: u32::MAX,
            };
            let mut graph = Graph::new(&model, inquiry.most_states);
            graph.grow(
                inquiry.most_states.max(inquiry.program.nodes.len() * 2),
                &FxHashSet::default(),
            );
            let answer = graph.check(Reliance::Failure);
            match (answer.truth, answer.evidence) {
                (Truth::False, evidence) => {
                    return Some(self.tell(&graph, setup, evidence.as_ref()));
                }
                (Truth::True, _) if !graph.is_cut => return None,
                _ => {}
            }
        }
        None
    }

    fn tell(&self, graph: &Graph, setup: &Setup, evidence: Option<&Evidence>) -> Witness {
        let (workspace, program) = (self.inquiry.workspace, self.inquiry.program);
        let rows = ordered_rows(program, setup);
        let mut witness = Witness {
            arguments: setup
                .arguments
                .iter()
                .map(|it| (program.variables[it.0].name.clone(), it.1.clone()))
                .collect(),
            clock: setup.clock.clone(),
            failures: setup
                .failures
                .iter()
                .map(|it| workspace.locate(program.nodes[it.0].place))
                .collect(),
            script: script::write(self.inquiry, self.domains, setup, &rows),
            rows: rows.into_iter().map(|it| it.1).collect(),
            ..Witness::default()
        };
        let Some(evidence) = evidence else {
            return witness;
        };
        let path = graph.follow(&evidence.steps);
        for (position, (_, edge)) in path.iter().enumerate() {
            let (vertex, leaving) = (
                &graph.vertices[edge.to],
                path.get(position + 1).map(|it| &it.1.effects),
            );
            let node = &program.nodes[vertex.node];
            let is_loop = matches!(evidence.ending, Ending::Loop { .. });
            if matches!(evidence.ending, Ending::Loop { start, .. } if start == position + 1) {
                witness.loop_start = Some(witness.steps.len());
            }
            if node.is_statement && !vertex.is_row && !(is_loop && leaving.is_none()) {
                let remarks = leaving
                    .map_or_else(|| vec!["about to run".to_owned()], |it| it.remarks.clone());
                witness.steps.push(Step {
                    location: workspace.locate(node.place),
                    text: workspace.quote(node.place),
                    remarks,
                });
            }
            for milestone in evidence
                .milestones
                .iter()
                .filter(|it| it.after == position + 1 && it.formula != self.claim.formula)
            {
                let formula = self.explained(&milestone.formula, vertex);
                witness.marks.push(Mark {
                    after: witness.steps.len(),
                    formula,
                    holds: milestone.holds,
                });
            }
            witness.is_ended = vertex.node == program.exit();
        }
        witness
    }

    fn explained(&self, formula: &Formula, vertex: &Vertex) -> String {
        let shown = self.claim.show(formula);
        let reason = self
            .claim
            .literals
            .iter()
            .find_map(|it| match &it.atom.meaning {
                Meaning::Steps(_, reasons) if shown.contains(&it.atom.text) => {
                    reasons.get(&vertex.node)
                }
                _ => None,
            });
        reason.map_or_else(|| shown.clone(), |reason| format!("{shown} ({reason})"))
    }
}

fn ordered_rows(program: &Program, setup: &Setup) -> Vec<(TableId, Rows)> {
    let mut waiting = Vec::from_iter(
        program
            .tables
            .indices()
            .filter(|&id| setup.rows.iter().any(|it| it.0 == id)),
    );
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let is_free = |&id: &TableId| {
            program.tables[id]
                .references
                .iter()
                .all(|it| it.parent == id || !waiting.contains(&it.parent))
        };
        let id = waiting.remove(waiting.iter().position(is_free).unwrap_or(0));
        let table = &program.tables[id];
        let stored = Vec::from_iter((0..table.columns.len()).filter(|&it| {
            table.columns[it].formula.is_none()
                && table.columns[it].kind != Type::Other(Opaque::RowVersion)
        }));
        let values = setup
            .rows
            .iter()
            .filter(|it| it.0 == id)
            .map(|row| stored.iter().map(|&it| row.1[it].clone()).collect());
        let columns = stored
            .iter()
            .map(|&it| table.columns[it].name.clone())
            .collect();
        ordered.push((
            id,
            Rows {
                table: table.name.clone(),
                columns,
                values: values.collect(),
            },
        ));
    }
    ordered
}

/// The rows of each query that a routine returns. `None` if its run cannot be followed to the end.
pub fn evaluate(
    workspace: &Workspace,
    routine: RoutineId,
    arguments: &[(String, Value)],
    tables: &[Rows],
) -> Option<Vec<Vec<Vec<Value>>>> {
    let program = &lower(workspace, routine).program;
    let mut setup = Setup::default();
    for (name, value) in arguments {
        setup.arguments.extend(
            program
                .variables
                .position(|it| is_same_name(&it.name, name))
                .map(|it| (it, value.clone())),
        );
    }
    for (id, table) in program.tables.iter_enumerated() {
        for given in tables
            .iter()
            .filter(|it| is_same_name(&it.table, &table.name))
        {
            let places = Vec::from_iter(table.columns.iter().map(|own| {
                given
                    .columns
                    .iter()
                    .position(|it| is_same_name(it, &own.name))
            }));
            let cells = |row: &Vec<Value>| {
                places
                    .iter()
                    .map(|it| {
                        it.and_then(|it| row.get(it))
                            .cloned()
                            .unwrap_or(Value::Null)
                    })
                    .collect()
            };
            setup
                .rows
                .extend(given.values.iter().map(|it| (id, cells(it))));
        }
    }
    let atoms = IndexVec::new();
    let claim = Claim::new(&Formula::constant(true), &atoms);
    let (plan, domains) = (
        &Plan::new(program, &claim, Extent::Whole, false),
        &Domains::new(program, [].iter(), [].iter()),
    );
    let model = Model {
        program,
        plan,
        domains,
        mode: Mode::Replay(&setup),
        turns: u32::MAX,
    };
    let mut graph = Graph::new(&model, crate::DEFAULT_STATES);
    graph.grow(crate::DEFAULT_STATES, &FxHashSet::default());
    let is_ended =
        program.spoiled.is_none() && graph.vertices.iter().any(|it| it.node == program.exit());
    let effects = graph
        .vertices
        .into_iter()
        .flat_map(|it| it.edges)
        .map(|it| it.effects);
    is_ended.then(|| effects.filter_map(|it: Effects| it.result).collect())
}
