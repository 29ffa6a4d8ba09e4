//! What happened although the analysis had not predicted it.

use crate::{Coverage, Item, Prediction};
use serde::Serialize;
use threadchart_criteria::Criterion;

#[derive(Serialize)]
pub struct Fault {
    /// Of the edge, or the criterion.
    pub kind: String,
    pub place: String,
    pub fault: String,
}

impl Coverage<'_> {
    pub fn faults(&self) -> Vec<Fault> {
        let edges = self.handovers.iter().filter_map(|edge| {
            let fault = match edge.prediction {
                Prediction::Predicted => return None,
                Prediction::CalledInfeasible => "called infeasible",
                Prediction::Missing => "not predicted",
            };
            Some(Fault {
                kind: edge.kind.to_owned(),
                place: format!("{} -> {}", edge.from, edge.to),
                fault: fault.to_owned(),
            })
        });
        // An edge is among the hand-overs already.
        let items = self.items.iter();
        let others = items.filter(|it| it.requirement.criterion != Criterion::AllEdgesS);
        let refuted = others.filter_map(|item| {
            Some(Fault {
                fault: format!("called infeasible: {}", item.refuted()?),
                kind: item.requirement.criterion.to_string(),
                place: self.place_of(item),
            })
        });
        edges.chain(refuted).collect()
    }

    /// `file:line`, or `file:line -> file:line`.
    pub fn place_of(&self, item: &Item) -> String {
        let ends = item.requirement.ends();
        Vec::from_iter(ends.map(|at| self.listing.pcfg.show(at).to_string())).join(" -> ")
    }
}
