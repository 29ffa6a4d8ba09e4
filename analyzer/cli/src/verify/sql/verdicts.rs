//! Decisions about SQL, in the form of every other verdict.

use super::Entry;
use threadchart_explore::ctl::{Property, Truth};
use threadchart_generate::properties::{End, Mark, Outcome, Run, Step, Stop, Vacuous, Verdict};
use threadchart_sql::{Decision, Inspection, Rule, Witness};

fn verdict(text: &str, truth: Truth) -> Verdict {
    let (outcome, holds) = match truth {
        Truth::True => (Outcome::True, Some(true)),
        Truth::False => (Outcome::False, Some(false)),
        Truth::Unknown => (Outcome::Unknown, None),
    };
    Verdict {
        name: None,
        property: text.to_owned(),
        formula: text.to_owned(),
        fair: false,
        outcome,
        holds,
        scope: None,
        states: 0,
        transitions: 0,
        reduced: false,
        limit: None,
        vacuous: false,
        vacuity: Vacuous {
            needless: Vec::new(),
            never: Vec::new(),
            complete: true,
        },
        witness: None,
    }
}

pub(super) fn entry(routine: String, property: &Property, decision: Decision) -> Entry {
    let verdict = Verdict {
        name: property.name.clone(),
        formula: property.show(&property.formula),
        states: decision.states,
        transitions: decision.transitions,
        limit: decision.is_limited.then_some(Stop::States),
        vacuous: !decision.needless.is_empty() || !decision.never.is_empty(),
        vacuity: Vacuous {
            needless: decision.needless,
            never: decision.never,
            complete: decision.is_vacuity_known,
        },
        witness: decision.witness.as_ref().map(run),
        ..verdict(&property.text, decision.truth)
    };
    Entry {
        program: Some(routine),
        verdict,
        bounds: decision.bounds,
        reason: decision.reason,
        example: decision.witness,
    }
}

/// One for each rule, in their order.
pub(super) fn built_in(inspection: &Inspection, is_all_read: bool) -> Vec<Entry> {
    let entries = Rule::ALL.map(|rule| {
        let truths = inspection
            .findings
            .iter()
            .filter(|it| it.rule == rule)
            .map(|it| {
                if it.doubt.is_some() {
                    Truth::Unknown
                } else {
                    Truth::False
                }
            });
        let is_whole = is_all_read && inspection.skipped == 0;
        let truth = truths
            .chain((!is_whole).then_some(Truth::Unknown))
            .min()
            .unwrap_or(Truth::True);
        let reason = (truth == Truth::Unknown && !is_whole)
            .then(|| "some of the code could not be followed".to_owned());
        Entry {
            program: None,
            verdict: verdict(rule.claim(), truth),
            bounds: None,
            reason,
            example: None,
        }
    });
    entries.into()
}

pub(super) fn run(witness: &Witness) -> Run {
    let steps = witness.steps.iter().map(|it| Step {
        event: it.text.clone(),
        thread: Some(String::new()),
        file: Some(it.location.file.clone()),
        line: Some(it.location.line),
        does: if it.remarks.is_empty() {
            it.text.clone()
        } else {
            format!("{}  → {}", it.text, it.remarks.join(", "))
        },
        ..Step::default()
    });
    let marks = witness.marks.iter().map(|it| Mark {
        after: it.after,
        formula: it.formula.clone(),
        holds: it.holds,
    });
    Run {
        steps: steps.collect(),
        end: match witness.loop_start {
            Some(_) => End::Loop,
            None if witness.is_ended => End::Terminated,
            None => End::Open,
        },
        loop_start: witness.loop_start,
        starved: Vec::new(),
        overtaken: Vec::new(),
        marks: marks.collect(),
        state: Vec::new(),
        shortest: false,
        sufficient: true,
    }
}
