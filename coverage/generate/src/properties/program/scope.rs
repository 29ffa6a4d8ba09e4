//! Decides whether a verdict on the chart is one on the program.
//!
//! The chart has runs that the program has not, and lacks some that it has. So there are only two
//! ways. What no finite run can go against is checked again on an envelope, which lacks no run. What
//! one run shows carries over if the schedule alone brings that run about.

use super::{SourceProgram, telling};
use crate::cases::deadlock::follows_exactly;
use crate::properties::Bounds;
use fixedbitset::FixedBitSet;
use threadchart_explore::ctl::{
    AtomId, Evidence, Formula, Proposition, Question, Settings, Temporal, Truth, verify,
};
use threadchart_explore::{Condition, Exceptions, Limits, PrivateFlags};
use threadchart_machine::{Doubt, Envelope, Gauge};
use threadchart_pcfg::{ObjectId, ObjectKind, ProgramId};

/// The most states of one envelope.
const MOST_STATES: usize = 400_000;

const PROVED: &str = "proved on a chart that has every run of the program";
const FORCED: &str = "the schedule alone brings this run about";
const OTHER_RUNS: &str = "it is about all that the program can or must go on to do, where the chart has both more runs and fewer";
const OWN_NAMES: &str =
    "it names the chart's own data or states, or asks whether a thread is blocked";
const COUNTS_STEPS: &str = "it counts steps, and those are the chart's own";
const BROKEN: &str = "it changes in a chart that has every run of the program, in which any call can throw and any waiter can wake";

/// Either way, with the reason.
pub(super) fn carry_over(
    program: &SourceProgram,
    question: &Question,
    truth: bool,
    evidence: Option<&Evidence>,
    settings: Settings,
) -> Result<&'static str, String> {
    let stage = &program.stage;
    let id =
        (stage.program.id).ok_or("no entry runs the code, so the chart calls it in any order")?;
    let objects = question.property.terms().map(|it| program.objects_of(it));
    let objects = objects
        .collect::<Option<Vec<_>>>()
        .ok_or(OWN_NAMES)?
        .concat();
    if question.has_next() {
        return Err(COUNTS_STEPS.to_owned());
    }
    if program.all.is_narrowed {
        return Err("--thread or --object has narrowed the chart".to_owned());
    }
    if question.survives_fewer_runs(truth) {
        let proof = prove(program, id, question, truth, &objects, settings);
        return proof
            .map(|()| PROVED)
            .map_err(|it| format!("there is no proof, as {it}"));
    }
    let evidence = evidence.filter(|it| it.is_sufficient).ok_or(OTHER_RUNS)?;
    if let Some(index) = telling::first_choice(stage, &evidence.steps) {
        return Err(format!(
            "the program's data or timing may rule step {} out",
            index + 1
        ));
    }
    if !stage.program.is_whole {
        return Err("the chart leaves out or shares some of the program's code".to_owned());
    }
    follows_exactly(stage.pcfg, id)
        .map_err(|it| format!("the run is in doubt, as {}", it.reason()))?;
    Ok(FORCED)
}

/// Tries envelopes with ever more of the program's objects.
fn prove(
    program: &SourceProgram,
    id: ProgramId,
    question: &Question,
    truth: bool,
    objects: &[ObjectId],
    settings: Settings,
) -> Result<(), &'static str> {
    let pcfg = program.stage.pcfg;
    let whole = Envelope::of(pcfg, id).map_err(Doubt::reason)?;
    if let Some(doubt) = objects.iter().find_map(|it| *whole.objects.get(it)?) {
        return Err(doubt.reason());
    }
    let locks = whole
        .objects
        .keys()
        .filter(|&&it| pcfg.objects[it].kind == ObjectKind::Lock);
    let with_locks = Vec::from_iter(locks.chain(objects).copied());
    let mut envelopes = vec![whole.narrowed(objects), whole.narrowed(&with_locks)];
    envelopes.dedup_by_key(|it| it.objects.len());
    envelopes.push(whole);
    let limits = Limits {
        states: settings.limits.states.min(MOST_STATES),
        ..settings.limits
    };
    let mut doubt = BROKEN;
    for (index, envelope) in envelopes.iter().enumerate() {
        let flags = if index + 1 < envelopes.len() {
            PrivateFlags::Forgotten
        } else {
            PrivateFlags::Kept
        };
        match holds_in(
            program,
            (envelope, flags),
            question,
            truth,
            Settings {
                limits,
                finds_evidence: false,
                first_states: 1,
                ..settings
            },
        ) {
            Ok(()) => return Ok(()),
            Err(reason) => doubt = reason,
        }
    }
    Err(doubt)
}

fn holds_in(
    program: &SourceProgram,
    (envelope, flags): (&Envelope, PrivateFlags),
    question: &Question,
    truth: bool,
    settings: Settings,
) -> Result<(), &'static str> {
    let traced = program
        .all
        .charter
        .enveloping(envelope)
        .map_err(Doubt::reason)?;
    let bounds = Bounds {
        exceptions: Exceptions::Taken,
        ..program.bounds
    };
    let mut wider = SourceProgram::new(program.all, &traced, 0, bounds);
    // The other threads may run on for a while after `main` has ended.
    wider.guarded.halt = Condition::FALSE;
    let mut claim =
        Question::new(&question.property, &wider).map_err(|_| Doubt::UnmodelledUse.reason())?;
    if counts_inexactly(&wider, &claim) {
        return Err("a proof follows only the first few messages or permits of an object");
    }
    if !truth {
        claim.property.formula = !claim.property.formula;
    }
    let losses = wider
        .stage
        .moves()
        .filter(|&it| wider.stage.loses_thread(it));
    let mut questions = vec![claim];
    questions.extend(never(question, FixedBitSet::from_iter(losses)));
    wider.guarded.coarsen(&questions, flags);
    let answers = verify(&wider.guarded, &questions, settings).map_err(|_| BROKEN)?;
    let mut doubts = answers.iter().zip([BROKEN, Doubt::ManyInstances.reason()]);
    doubts.try_for_each(|(answer, doubt)| match answer.truth {
        Truth::True => Ok(()),
        Truth::False => Err(doubt),
        Truth::Unknown => Err(Doubt::TooManyStates.reason()),
    })
}

/// An envelope lets the greatest value of a count stand for all above it.
fn counts_inexactly(program: &SourceProgram, question: &Question) -> bool {
    let (stage, chart) = (&program.stage, program.regions.chart);
    let saturated = stage
        .program
        .gauges
        .iter()
        .filter(|&&(resource, gauge, variable)| {
            let object = &stage.pcfg.objects[resource.object];
            let is_exact = object.kind != ObjectKind::Semaphore
                && chart.variables[variable].most == object.size.map(i64::from);
            matches!(gauge, Gauge::Messages | Gauge::Count) && !is_exact
        });
    let saturated: Vec<_> = saturated.map(|it| it.2).collect();
    let mut is_inexact = false;
    for proposition in &question.propositions {
        let Proposition::State(condition) = proposition else {
            continue;
        };
        condition.each_comparison(&mut |comparison| {
            let is_below_most = (comparison.with_constant()).is_some_and(|(it, value)| {
                chart
                    .variables
                    .get(it)
                    .is_some_and(|it| Some(value) < it.most)
            });
            comparison
                .each_variable(&mut |it| is_inexact |= saturated.contains(&it) && !is_below_most);
        });
    }
    is_inexact
}

/// That none of the steps is ever taken, if there are any.
fn never(like: &Question, steps: FixedBitSet) -> Option<Question> {
    (!steps.is_clear()).then(|| {
        let mut question = like.clone();
        question.propositions = [Proposition::Event(steps)].into_iter().collect();
        let taken = Formula::atom(AtomId::new(0));
        question.property.formula = Formula::all(Temporal::Globally, [!taken]);
        question
    })
}
