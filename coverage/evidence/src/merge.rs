//! Adds runs up.

use crate::run::{RecordedHandover, TestSet};
use crate::{
    Coverage, Credit, Exercised, Item, Listing, MergedRun, Outcome, Run, RunId, Side, Translation,
    path_from,
};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use threadchart_criteria::{Evaluation, Requirement, RequirementId, Status};
use threadchart_ir::IndexVec;
use threadchart_pcfg::ShownLocation;

const NO_RUN: &str = "none of the runs measured it";
const LEFT_OUT: &str = "the measured build left it out";

/// A run that is known to have been measured on the present source.
#[derive(Clone, Copy)]
pub struct Admitted<'a> {
    /// As output shows it.
    pub file: &'a str,
    pub run: &'a Run,
    pub translation: &'a Translation,
}

/// What runs know of a requirement. The greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Knowledge<'a> {
    Nothing,
    NotBuilt,
    Unmeasured(&'a str),
    Measured,
}

struct Merger<'a> {
    tests: Vec<&'a str>,
    /// The path that output shows, for each from the project's folder.
    shown_paths: FxHashMap<String, &'a str>,
    /// For each requirement.
    known: Vec<(Knowledge<'a>, Credit)>,
    evaluations: Evaluations,
    handovers: BTreeMap<EdgeKey<'a>, Exercised<'a>>,
}

/// Its kind, and the file, line and column of each end.
type EdgeKey<'a> = (&'a str, [(&'a str, u32, u32); 2]);

/// By the id of their decision.
type Evaluations = FxHashMap<RequirementId, BTreeMap<Evaluation, Credit>>;

impl<'a> Coverage<'a> {
    /// With no justifications yet.
    pub fn merge(listing: Listing<'a>, runs: &[Admitted<'a>]) -> Self {
        let mut merger = Merger::new(listing, runs);
        let runs = runs.iter().enumerate();
        let runs = runs.map(|(id, &run)| merger.add(id.into(), run)).collect();
        let items = listing.requirements.par_iter().zip(merger.known);
        let items = items.map(|(requirement, (knowledge, credit))| {
            item(requirement, knowledge, credit, &merger.evaluations)
        });
        Self {
            listing,
            runs,
            tests: IndexVec::from_vec(merger.tests),
            items: items.collect(),
            handovers: merger.handovers.into_values().collect(),
            justifications: Vec::new(),
        }
    }

    /// What tests have yet to do: all that can be met is open.
    pub fn before_any_run(listing: Listing<'a>) -> Self {
        let mut coverage = Self::merge(listing, &[]);
        for item in &mut coverage.items {
            if let Outcome::Unmeasured(_) = item.outcome {
                item.outcome = Outcome::Open;
            }
        }
        coverage
    }
}

impl<'a> Merger<'a> {
    fn new(listing: Listing<'a>, runs: &[Admitted<'a>]) -> Self {
        let tests = runs.iter().flat_map(|it| &it.run.results.tests);
        let mut tests: Vec<_> = tests.map(String::as_str).collect();
        tests.sort_unstable();
        tests.dedup();
        let files = listing.pcfg.workspace.files.iter();
        let paths = files.map(|it| (path_from(listing.project, &it.path), &*it.shown_path));
        Self {
            tests,
            shown_paths: paths.collect(),
            known: vec![(Knowledge::Nothing, Credit::default()); listing.requirements.len()],
            evaluations: Evaluations::default(),
            handovers: BTreeMap::new(),
        }
    }

    fn add(&mut self, id: RunId, admitted: Admitted<'a>) -> MergedRun<'a> {
        let Admitted {
            file,
            run,
            translation,
        } = admitted;
        let results = &run.results;
        let rank = |name: &String| self.tests.partition_point(|it| *it < name.as_str());
        let ranks: Vec<_> = results.tests.iter().map(rank).collect();
        let credit = |tests: &TestSet| Credit {
            runs: [id].into(),
            tests: tests.select(&ranks).copied().collect(),
        };

        let mut unknown_ids = Vec::new();
        let mut learn = |ids: &[RequirementId], knowledge, credit: &Credit| {
            for id in ids {
                match translation.requirements.get(id) {
                    Some(&index) => {
                        let known = &mut self.known[index];
                        known.0 = known.0.max(knowledge);
                        known.1.add(credit);
                    }
                    // A report that has more switched on lists that code in another way.
                    None if knowledge == Knowledge::NotBuilt => {}
                    None => unknown_ids.push(*id),
                }
            }
        };
        let nobody = Credit::default();
        for group in &results.covered {
            learn(&group.ids, Knowledge::Measured, &credit(&group.tests));
        }
        learn(&results.open, Knowledge::Measured, &nobody);
        for (reason, ids) in &results.unmeasured {
            learn(ids, Knowledge::Unmeasured(reason), &nobody);
        }
        learn(&results.not_built, Knowledge::NotBuilt, &nobody);
        for &index in &translation.switched_off {
            self.known[index].0 = self.known[index].0.max(Knowledge::NotBuilt);
        }

        // The conditions of a decision that the report lacks are among the unknown ids already.
        for (decision, seen) in &results.evaluations {
            if let Some(&decision) = translation.decisions.get(decision) {
                let all = self.evaluations.entry(decision).or_default();
                for (evaluation, tests) in seen {
                    all.entry(evaluation.clone())
                        .or_default()
                        .add(&credit(tests));
                }
            }
        }

        for handover in &results.handovers {
            self.add_handover(handover, &credit(&handover.tests));
        }

        let file_name = file.rsplit(['/', '\\']).next().unwrap_or(file);
        MergedRun {
            label: run
                .name
                .as_deref()
                .unwrap_or(file_name.trim_end_matches(".json")),
            file,
            run,
            unknown_ids,
        }
    }

    fn add_handover(&mut self, handover: &'a RecordedHandover, credit: &Credit) {
        let [from, to] = [&handover.from, &handover.to].map(|place| ShownLocation {
            file: self
                .shown_paths
                .get(&place.file)
                .copied()
                .unwrap_or(&place.file),
            line: place.line,
            column: place.column,
        });
        let key = (
            &*handover.kind,
            [from, to].map(|it| (it.file, it.line, it.column)),
        );
        let exercised = self.handovers.entry(key).or_insert(Exercised {
            kind: &handover.kind,
            from,
            to,
            prediction: handover.prediction,
            credit: Credit::default(),
        });
        exercised.prediction = exercised.prediction.max(handover.prediction);
        exercised.credit.add(credit);
    }
}

fn item<'a>(
    requirement: &'a Requirement,
    knowledge: Knowledge<'a>,
    mut credit: Credit,
    evaluations: &Evaluations,
) -> Item<'a> {
    let pair = pair(requirement, evaluations);
    if let Some(sides) = pair.as_deref()
        && sides.iter().all(|side| !side.credit.is_empty())
    {
        sides.iter().for_each(|side| credit.add(&side.credit));
    }
    let status = requirement.status;
    let outcome = match (status, knowledge) {
        _ if !credit.is_empty() => Outcome::Covered,
        (Status::NotBuilt, Knowledge::Nothing | Knowledge::NotBuilt) => {
            Outcome::NotBuilt(status.reason().unwrap_or(LEFT_OUT))
        }
        (_, Knowledge::NotBuilt) => Outcome::NotBuilt(LEFT_OUT),
        (Status::Infeasible(reason), _) => Outcome::Infeasible(reason),
        (_, Knowledge::Nothing) => Outcome::Unmeasured(NO_RUN),
        (_, Knowledge::Unmeasured(reason)) => Outcome::Unmeasured(reason),
        (_, Knowledge::Measured) => Outcome::Open,
    };
    Item {
        requirement,
        outcome,
        credit,
        pair,
    }
}

fn pair(requirement: &Requirement, evaluations: &Evaluations) -> Option<Box<[Side; 2]>> {
    let (logic, condition) = requirement.condition()?;
    let none = BTreeMap::new();
    let seen = evaluations.get(&logic.id).unwrap_or(&none);
    let independence = logic.independence(condition, &Vec::from_iter(seen.keys().cloned()))?;
    Some(Box::new(independence.pair.map(|evaluation| Side {
        verdict: logic.verdict(&evaluation) == Some(true),
        credit: seen.get(&evaluation).cloned().unwrap_or_default(),
        evaluation,
    })))
}
