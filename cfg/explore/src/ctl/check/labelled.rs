//! The explored graph with the states of some formulas, for those who derive more than a verdict.

use super::labelling::Labelling;
use super::space::Space;
use super::{Settings, Truth};
use crate::ctl::watched::PASSING;
use crate::ctl::{Formula, Question, Signal, Verifiable};
use crate::record::Keep;
use crate::{Counts, Successors};
use fixedbitset::FixedBitSet;

/// State 0 is the initial one.
pub struct Labelled {
    /// For each state: the signals of each step, and its target. A step with no signal only lets an
    /// event pass, and is its state's only one.
    pub steps: Vec<Vec<(Vec<Signal>, usize)>>,
    /// The states that may have further steps.
    pub open: FixedBitSet,
    /// For each formula that was asked for, where it surely holds.
    pub sets: Vec<FixedBitSet>,
    /// Of the question itself.
    pub truth: Truth,
    pub counts: Counts,
}

/// With no reduction. The formulas are over the question's atoms. The error is the model's own fault.
pub fn label(
    model: &dyn Verifiable,
    question: &Question,
    formulas: &[Formula],
    settings: Settings,
) -> Result<Labelled, String> {
    let mut space = Space::new(model, question.events(), Keep::Edges);
    space.grow(settings.limits, settings.progress, None);
    if let Some(fault) = space.system.subject.fault(settings.limits) {
        return Err(fault);
    }
    let mut scratch = Successors::default();
    let steps = (0..space.len()).map(|state| {
        let steps = space.labels(state, &mut scratch).iter();
        let steps = steps.zip(space.edges().of(state)).map(|(&label, &target)| {
            let (subject, mut signals) = (&space.system.subject, Vec::new());
            if label != PASSING {
                subject.each_signal(space.state(state), label, &mut |it| signals.push(it));
            }
            (signals, target as usize)
        });
        steps.collect()
    });
    let steps = steps.collect();
    let mut labelling = Labelling::new(&space, question);
    let root = labelling.terms.add(&question.property.formula);
    let sets = formulas.iter().map(|formula| {
        let claim = labelling.terms.add(formula);
        labelling.surely(claim)
    });
    Ok(Labelled {
        steps,
        open: space.open(),
        sets: sets.collect(),
        truth: labelling.truth(root),
        counts: space.run.counts(),
    })
}
