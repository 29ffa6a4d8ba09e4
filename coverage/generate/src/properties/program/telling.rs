//! A run of a program's chart, by threads and lines.

use crate::cases::deadlock::is_forced;
use crate::cases::position::Position;
use crate::cases::stage::{Move, Stage};
use crate::cases::story::parts;
use crate::properties::chart::exchange;
use crate::properties::{Standing, Step};
use std::collections::BTreeSet;
use threadchart_explore::Label;
use threadchart_machine::{Deed, EffectKind, Gauge, RegionId, Repose};

pub(super) fn tell(stage: &Stage, labels: &[Label]) -> (Vec<Step>, Vec<Standing>) {
    let mut position = Position::initial(stage);
    let steps = labels.iter().map(|label| {
        let step = step(stage, &position, label.index());
        position.fire(stage, label.index());
        step
    });
    let steps = steps.collect();
    let regions = stage
        .program
        .regions
        .iter_enumerated()
        .filter(|it| !it.1.is_environment);
    (
        steps,
        regions.map(|it| standing(stage, &position, it.0)).collect(),
    )
}

/// The place among the labels of the first that the schedule alone does not bring about.
pub(super) fn first_choice(stage: &Stage, labels: &[Label]) -> Option<usize> {
    let mut position = Position::initial(stage);
    labels.iter().map(|it| it.index()).position(|step| {
        let is_forced = is_forced(stage, &position, step, &parts(stage, &position, step));
        position.fire(stage, step);
        !is_forced
    })
}

fn step(stage: &Stage, position: &Position, step: Move) -> Step {
    let (chart, trace, told) = (
        &stage.traced.chart,
        stage.trace(step),
        parts(stage, position, step),
    );
    let from = &chart.states[stage.transition(step).source];
    let site = trace
        .site
        .map(|it| stage.pcfg.show(it))
        .map(|it| (it.file.to_owned(), it.line));
    let place = (told.first().and_then(|it| it.place.clone()))
        .or(site)
        .or_else(|| from.source.as_ref().map(|it| (it.file.clone(), it.line)));
    let (file, line) = place.unzip();
    let relies_on = told.iter().find_map(|it| it.reliance);
    let actions = Vec::from_iter(told.iter().map(|it| &*it.action));
    Step {
        event: exchange(chart, step).0,
        outputs: Vec::new(),
        thread: Some(stage.program.regions[stage.mover(step)].name.clone()),
        file,
        line,
        does: match actions[..] {
            [] => format!("runs {}", from.description),
            _ => actions.join("; "),
        },
        relies_on,
        is_routine: told.is_empty()
            || matches!(trace.deed, Deed::Calls) && told.len() == 1 && relies_on.is_none(),
        parts: told,
    }
}

fn standing(stage: &Stage, position: &Position, region: RegionId) -> Standing {
    let (chart, id) = (&stage.traced.chart, position.states[region]);
    let state = &chart.states[id];
    let steps = stage
        .moves_from(id)
        .filter(|&it| stage.effect(it) != Some(EffectKind::Exception));
    let is_busy = chart.repose(id) == Repose::Busy;
    let awaited = steps.clone().find(|&it| stage.trace(it).told > 0);
    let is_blocked = is_busy && !steps.clone().any(|it| position.allows(stage, it));
    let mut text = match awaited {
        Some(step) if is_blocked => {
            format!(
                "blocked before it {}",
                &stage.transition(step).description[..stage.trace(step).told]
            )
        }
        _ => state.description.clone(),
    };
    let held = stage
        .program
        .gauges
        .iter()
        .filter(|&&(_, gauge, variable)| match gauge {
            Gauge::Holder => position.values[variable] == region.index() as i64 + 1,
            Gauge::Reading(reader) => reader == region && position.values[variable] > 0,
            _ => false,
        });
    let held: BTreeSet<_> = held
        .map(|it| &*stage.pcfg.objects[it.0.object].name)
        .collect();
    if !held.is_empty() {
        text += &format!("; holds {}", Vec::from_iter(held).join(", "));
    }
    let site = steps
        .clone()
        .find_map(|it| stage.trace(it).site)
        .map(|it| stage.pcfg.show(it));
    let source = state.source.as_ref().map(|it| (it.file.clone(), it.line));
    let place = site.map(|it| (it.file.to_owned(), it.line)).or(source);
    let (file, line) = place.filter(|_| is_busy).unzip();
    Standing {
        thread: Some(stage.program.regions[region].name.clone()),
        file,
        line,
        text,
        is_blocked,
    }
}
