//! What is asked when the user names no property.

use super::{Checkable, Verdict, check};
use threadchart_explore::ctl::{PATTERNS, Property, Question, Settings, Truth, verify};
use threadchart_explore::{Limits, Reduction};

/// No one has asked for the expectations, so they may cost little.
const MOST_EXPECTATIONS: usize = 2000;
const MOST_STATES: usize = 100_000;
/// The properties after the first get far less reduction, and one in so many of its states.
const SHARE: usize = 20;

/// Adds a note for each expectation that is surely unmet.
pub fn check_built_in(
    model: &dyn Checkable,
    settings: Settings,
    notes: &mut Vec<String>,
) -> Result<Vec<Verdict>, String> {
    let question =
        |formula: &str| Question::new(&Property::parse(formula, PATTERNS).ok()?, model).ok();
    let deadlock = ("no deadlock".to_owned(), "AG !deadlock".to_owned());
    let questions = [deadlock]
        .into_iter()
        .chain(model.built_in())
        .filter_map(|(name, formula)| {
            let mut question = question(&formula)?;
            question.property.name = Some(name);
            Some(question)
        });
    let (mut verdicts, mut limits) = (Vec::new(), settings.limits);
    for question in questions {
        verdicts.extend(check(model, &[question], Settings { limits, ..settings })?);
        let most = settings.limits.states;
        limits.states = (most / SHARE).max(most.min(MOST_STATES));
    }
    // That a part of one is needless is not the user's concern.
    verdicts.iter_mut().for_each(Verdict::forget_vacuity);

    let expectations = model.expectations().into_iter().take(MOST_EXPECTATIONS);
    let asked = expectations.filter_map(|(formula, remark)| Some((question(&formula)?, remark)));
    let (questions, remarks): (Vec<_>, Vec<_>) = asked.unzip();
    let settings = Settings {
        reduction: Reduction::Off,
        finds_evidence: false,
        limits: Limits {
            states: settings.limits.states.min(MOST_STATES),
            ..settings.limits
        },
        ..settings
    };
    let answers = verify(model.model(), &questions, settings)?;
    let unmet = answers
        .iter()
        .zip(remarks)
        .filter(|it| it.0.truth == Truth::False);
    notes.extend(unmet.map(|it| it.1));
    Ok(verdicts)
}
