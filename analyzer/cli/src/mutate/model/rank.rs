//! `--rank`: the suites that `generate` would write, held against the same mutants.

use super::job::Job;
use crate::flat::Flattener;
use crate::input::Input;
use threadchart_criteria::{self as criteria, Criterion, LockPairs};
use threadchart_explore::Limits;
use threadchart_generate::cases::{cases, is_supported};
use threadchart_generate::{FreeInputs, Method, Request, suite};
use threadchart_machine::{Charter, Mealy, Model};
use threadchart_mutate::{Analysis, Notation, Ranking};

/// Of the flat machine of a chart or a net.
const MOST_STATES: usize = 2000;
const MOST_INPUTS: u32 = 1_000_000;

/// With a note, if the suites are for a part of the model.
pub fn rank<N: Notation>(job: &Job, analysis: &Analysis<N>) -> (Ranking, Option<String>) {
    let mut ranking = Ranking::default();
    if !analysis.suite.is_empty() {
        ranking.enter_suite(analysis, "your tests".to_owned(), &analysis.suite);
    }
    let note = each_suite(job, &mut |name, tests| ranking.enter(analysis, name, tests));
    (ranking, note)
}

type Enter<'a> = &'a mut dyn FnMut(String, Result<Vec<Vec<String>>, String>);

/// A suite is called by the flags that make it.
fn each_suite(job: &Job, enter: Enter) -> Option<String> {
    by_criteria(job.input, enter);
    let flattener = Flattener {
        model: job.model,
        title: job.title.clone(),
        limits: Limits::of_states(MOST_STATES),
    };
    let flat = match flattener.within_limits() {
        Ok((flat, _)) => flat,
        Err(error) => {
            enter("--method".to_owned(), Err(format!("{error:#}")));
            return None;
        }
    };
    let machine = &*flat.machine;
    by_methods(machine, FreeInputs::Avoided, "", enter);
    let is_partial = machine.transitions().len() < machine.states.count() * machine.inputs.len();
    // A part of a machine does not say which inputs are free.
    if is_partial && flat.limit.is_none() {
        match job.shows_refusals {
            true => by_methods(
                machine,
                FreeInputs::Refused,
                " --free-inputs refused",
                enter,
            ),
            false => by_methods(
                machine,
                FreeInputs::Ignored,
                " --free-inputs ignored",
                enter,
            ),
        }
    }
    let noun = if matches!(job.model, Model::Net(_)) {
        "markings"
    } else {
        "states"
    };
    flat.limit.map(|_| {
        let states = machine.states.count();
        format!("The ranked methods saw the first {states} {noun} only, as with --max-states {MOST_STATES}.")
    })
}

fn by_methods(machine: &Mealy, free_inputs: FreeInputs, flag: &str, enter: Enter) {
    for method in Method::ALL {
        let request = Request {
            free_inputs,
            most_inputs: MOST_INPUTS,
            ..Request::new(method)
        };
        let tests = suite(machine, &request).map(|suite| {
            let names = suite
                .tests()
                .map(|it| it.inputs.into_iter().map(String::from).collect());
            names.collect()
        });
        enter(
            format!("--method {}{flag}", method.name()),
            tests.map_err(|it| it.to_string()),
        );
    }
}

/// Criteria are defined on source only.
fn by_criteria(input: &Input, enter: Enter) {
    let Input::Program(analysis, selection, tracking) = input else {
        return;
    };
    let charter = Charter::tracking(&analysis.pcfg, *tracking);
    for criterion in Criterion::ALL.into_iter().filter(|&it| is_supported(it)) {
        let request = criteria::Request {
            criteria: vec![criterion],
            selection: selection.clone(),
            per_object: false,
            lock_pairs: LockPairs::All,
        };
        let suite = cases(&charter, &criteria::requirements(&analysis.pcfg, &request));
        // The further charts of a program are not the one that is mutated.
        let cases = suite
            .cases
            .iter()
            .filter(|it| suite.charts[it.chart].is_none());
        let tests = Vec::from_iter(cases.map(|it| it.inputs.clone()));
        let tests = match tests.is_empty() && !suite.cases.is_empty() {
            true => Err("its cases run on another chart than the one that is mutated".to_owned()),
            false => Ok(tests),
        };
        enter(format!("--criterion {criterion}"), tests);
    }
}
