//! What is asked of SQL when the user names no property.
//!
//! Dead code and empty filters are proved for all values, with no bounds. The other findings need a
//! run, which is searched for and replayed like the counter-example of a property.

mod dead;
mod flow;
mod narrowing;
mod possible;
mod transactions;
mod unassigned;

use crate::decide::{Atom, Decision, Inquiry, Meaning, Witness};
use crate::lower::{Builder, lower};
use crate::parts::Part;
use crate::program::{Action, Body, Form, From, GapId, Node, NodeId, Place, Program};
use crate::workspace::{Gap, Location, RoutineId, Workspace};
use flow::Flow;
use rayon::prelude::*;
use serde::Serialize;
use threadchart_explore::ctl::Formula;

/// Each suspicion gets so small a share of the states, as a routine may raise many.
const SHARE: usize = 40;
/// In a routine of several times so many steps, the share is smaller still.
const USUAL_STEPS: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    DeadBranch,
    UnsatisfiableFilter,
    NullComparison,
    UnassignedVariable,
    OpenTransaction,
    WriteOrder,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub rule: Rule,
    pub routine: String,
    pub message: String,
    #[serde(flatten)]
    pub location: Location,
    pub related: Vec<Location>,
    /// Why it could be neither shown nor ruled out. With none, it is certain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doubt: Option<String>,
    #[serde(rename = "example", skip_serializing_if = "Option::is_none")]
    pub witness: Option<Witness>,
}

#[derive(Default)]
pub struct Inspection {
    pub findings: Vec<Finding>,
    /// What is not modelled.
    pub gaps: Vec<Gap>,
    pub statements: usize,
    /// The statements with no gap in them.
    pub modelled: usize,
    /// The routines whose flow could not be followed.
    pub skipped: usize,
}

struct Subject<'a> {
    builder: Builder<'a>,
    routine: RoutineId,
    most_states: usize,
}

impl Rule {
    pub const ALL: [Self; 6] = [
        Self::DeadBranch,
        Self::UnsatisfiableFilter,
        Self::NullComparison,
        Self::UnassignedVariable,
        Self::OpenTransaction,
        Self::WriteOrder,
    ];

    /// What holds if it finds nothing.
    pub fn claim(self) -> &'static str {
        match self {
            Self::DeadBranch => "no branch is found dead",
            Self::UnsatisfiableFilter => "no filter is found unsatisfiable",
            Self::NullComparison => "nothing is compared with NULL",
            Self::UnassignedVariable => "no variable is used unassigned",
            Self::OpenTransaction => "no transaction is left open",
            Self::WriteOrder => "no two transactions write tables in opposite orders",
        }
    }
}

/// With no states to spend, it only lists the gaps and counts the statements.
pub fn inspect(
    workspace: &Workspace,
    routines: &[RoutineId],
    most_states: Option<usize>,
) -> Inspection {
    let each = routines.par_iter().map(|&routine| {
        crate::with_room(|| {
            let builder = lower(workspace, routine);
            let share = SHARE * (1 + builder.program.nodes.len() / USUAL_STEPS);
            let subject = Subject {
                builder,
                routine,
                most_states: most_states.unwrap_or(0).div_ceil(share),
            };
            let mut inspection = subject.census();
            let orders = most_states.map(|_| subject.check(&mut inspection));
            (inspection, orders.unwrap_or_default())
        })
    });
    let (parts, orders): (Vec<_>, Vec<_>) = each.unzip();
    let mut whole = Inspection {
        findings: transactions::opposed(&orders.concat()),
        ..Inspection::default()
    };
    for mut part in parts {
        whole.findings.append(&mut part.findings);
        whole.gaps.append(&mut part.gaps);
        whole.statements += part.statements;
        whole.modelled += part.modelled;
        whole.skipped += part.skipped;
    }
    whole
        .findings
        .sort_by(|a, b| (a.rule, &a.location, &a.message).cmp(&(b.rule, &b.location, &b.message)));
    whole
        .findings
        .dedup_by(|a, b| (a.rule, &a.location, &a.message) == (b.rule, &b.location, &b.message));
    whole.gaps.sort();
    whole.gaps.dedup();
    whole
}

impl Subject<'_> {
    fn program(&self) -> &Program {
        &self.builder.program
    }

    /// Not those of the routines that it calls, which are subjects themselves.
    fn own_nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.program()
            .nodes
            .iter_enumerated()
            .filter(|it| it.1.stack.len() == 1)
    }

    fn census(&self) -> Inspection {
        let program = self.program();
        let mut census = Inspection {
            skipped: program.is_broken.into(),
            ..Inspection::default()
        };
        let mut gaps = Vec::from_iter(program.spoiled);
        for (_, node) in self.own_nodes() {
            let before = gaps.len();
            gaps.extend(gaps_in(program, &node.action));
            census.statements += usize::from(node.is_statement);
            census.modelled += usize::from(node.is_statement && gaps.len() == before);
        }
        census.gaps = gaps
            .into_iter()
            .map(|it| self.builder.workspace.gap(&program.gaps[it]))
            .collect();
        census
    }

    fn check(&self, inspection: &mut Inspection) -> Vec<transactions::Order> {
        dead::null_comparisons(self, &mut inspection.findings);
        if self.program().is_broken {
            return Vec::new();
        }
        let flow = Flow::of(self.program());
        dead::branches(self, &flow, &mut inspection.findings);
        dead::filters(self, &flow, &mut inspection.findings);
        unassigned::uses(self, &flow, &mut inspection.findings);
        inspection.findings.extend(transactions::left_open(self));
        transactions::orders(self, &flow)
    }

    fn finding(&self, rule: Rule, place: Place, message: String) -> Finding {
        let workspace = self.builder.workspace;
        Finding {
            rule,
            routine: workspace.name(self.routine),
            message,
            location: workspace.locate(place),
            related: Vec::new(),
            doubt: None,
            witness: None,
        }
    }

    /// The formula's atoms are the positions of the propositions.
    fn decide(
        &self,
        program: &Program,
        propositions: Vec<(String, Meaning)>,
        formula: &Formula,
    ) -> Decision {
        let atoms = &propositions
            .into_iter()
            .map(|(text, meaning)| Atom { text, meaning })
            .collect();
        Inquiry {
            workspace: self.builder.workspace,
            routine: self.routine,
            program,
            atoms,
            most_states: self.most_states,
            keeps_transactions: true,
        }
        .decide(formula)
    }
}

fn gaps_in(program: &Program, action: &Action) -> Vec<GapId> {
    let own = match action {
        Action::Unmodelled { gap, .. } => Some(*gap),
        Action::Write(write) => program.tables[write.table].foreign,
        Action::Fetch(table, _) => program.tables[*table].foreign,
        _ => None,
    };
    let inner = action.parts().filter_map(|part| match (part, part.form()) {
        (_, Some(Form::Unmodelled { gap, .. })) => Some(*gap),
        (Part::From(From::Table(_, table, _)), _) => program.tables[*table].foreign,
        (Part::Query(query), _) if let Body::Unmodelled(table, _) = query.body => {
            program.tables[table].foreign
        }
        _ => None,
    });
    own.into_iter().chain(inner).collect()
}
