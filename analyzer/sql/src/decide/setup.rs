//! The arguments and rows that make a program take one run of its graph.

use super::graph::Graph;
use crate::program::{NodeId, Role, TableId, VarId};
use crate::run::Reliance;
use crate::solve::{Assignment, Facts, Holder, Origin, TermId};
use crate::values::{Op, Value};
use threadchart_explore::Label;

/// Parents are added to a counter-example up to so many rows in all.
const MOST_ROWS: usize = 200;

#[derive(Default)]
pub(crate) struct Setup {
    pub arguments: Vec<(VarId, Value)>,
    pub rows: Vec<(TableId, Vec<Value>)>,
    /// If the run depends on it.
    pub clock: Option<Value>,
    /// The writes that fail for an outside reason: each step, and which time that it is run.
    pub failures: Vec<(NodeId, usize)>,
}

impl Setup {
    pub(super) fn of_run(graph: &mut Graph, labels: &[Label]) -> Option<Self> {
        let (mut setup, mut conditions, mut rows, mut steps) =
            (Self::default(), Vec::new(), Vec::new(), Vec::new());
        for (vertex, edge) in graph.follow(labels).into_iter().filter(|it| !it.0.is_row) {
            conditions.extend(&edge.effects.assumed);
            rows.extend(
                edge.effects
                    .opened
                    .iter()
                    .flat_map(|(table, rows)| rows.iter().map(|it| (*table, it.clone()))),
            );
            steps.push(vertex.node);
            if edge.effects.reliance == Reliance::Failure {
                setup.failures.push((
                    vertex.node,
                    steps.iter().filter(|&&it| it == vertex.node).count(),
                ));
            }
        }
        graph.terms.most_work = graph.terms.most_work.saturating_add(graph.terms.work);
        let solution = solve(graph, &conditions)?;
        let (terms, program) = (&graph.terms, graph.model.program);
        for (id, _) in program
            .variables
            .iter_enumerated()
            .filter(|it| matches!(it.1.role, Role::Parameter { .. }))
        {
            let any = || graph.model.domains.values(Holder::Variable(id), true)[0].clone();
            setup.arguments.push((
                id,
                terms
                    .known(&Origin::Parameter(id))
                    .map_or_else(any, |it| solution.value(terms, it)),
            ));
        }
        let is_asked = |clock: &_| {
            conditions
                .iter()
                .any(|&it| terms.inputs_of(it).contains(&terms.inputs_of(*clock)[0]))
        };
        setup.clock = terms
            .known(&Origin::Clock)
            .filter(is_asked)
            .map(|it| solution.value(terms, it));
        setup.rows = rows
            .iter()
            .map(|(table, row)| {
                (
                    *table,
                    row.iter().map(|&it| solution.value(terms, it)).collect(),
                )
            })
            .collect();
        setup.add_parents(graph)?;
        Some(setup)
    }

    /// Gives each foreign key its row, in the tables that the run did not read.
    fn add_parents(&mut self, graph: &mut Graph) -> Option<()> {
        for next in 0..MOST_ROWS {
            let Some((table, row)) = self.rows.get(next).cloned() else {
                return Some(());
            };
            for reference in &graph.model.program.tables[table].references {
                let key =
                    Vec::from_iter(reference.columns.iter().map(|it| (it.1, row[it.0].clone())));
                let others = Vec::from_iter(
                    self.rows
                        .iter()
                        .filter(|it| it.0 == reference.parent)
                        .map(|it| &it.1[..]),
                );
                let is_parent = |row: &&[Value]| {
                    key.iter().all(|(column, value)| {
                        row[*column].compare(value).is_some_and(|it| it.is_eq())
                    })
                };
                if key.iter().any(|it| it.1 == Value::Null) || others.iter().any(is_parent) {
                    continue;
                }
                let (parent, conditions) =
                    graph
                        .model
                        .spare_row(&mut graph.terms, reference.parent, &key, &others)?;
                let solution = Facts::solution(&mut graph.terms, &conditions)?;
                self.rows.push((
                    reference.parent,
                    parent
                        .iter()
                        .map(|&it| solution.value(&graph.terms, it))
                        .collect(),
                ));
            }
        }
        None
    }
}

/// A script cannot set the clock, so its first value is used where that will do.
fn solve(graph: &mut Graph, conditions: &[TermId]) -> Option<Assignment> {
    let terms = &mut graph.terms;
    let timely = terms.known(&Origin::Clock).and_then(|clock| {
        let now = terms.constant(Assignment::default().value(terms, clock));
        let is_now = terms.apply(Op::Equal, &[clock, now]);
        Facts::solution(terms, &[conditions, &[is_now]].concat())
    });
    timely.or_else(|| Facts::solution(terms, conditions))
}
