//! How much of the flat machine the cases visit.

use super::position::Position;
use super::stage::Stage;
use super::suite::{Suite, Visits};
use rustc_hash::FxHashSet;
use serde::Serialize;
use threadchart_explore::{DEFAULT_HEADROOM, Exceptions, Limits, Packed, Regions, Until, survey};
use threadchart_machine::{Charter, EffectKind, Statechart, TracedChart};
use threadchart_pcfg::Pcfg;

/// The flat machines of more charts are not counted, nor more states of one.
const MOST_CHARTS: usize = 3;
const MOST_STATES: usize = 250_000;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct FlatVisits {
    #[serde(flatten)]
    pub visits: Visits,
    /// If not, the totals are only those that were counted: the machine has more.
    pub complete: bool,
}

impl Suite {
    /// `None` if the cases run on many charts, or on none.
    pub fn flat_visits(&self, charter: &Charter) -> Option<FlatVisits> {
        (1..=MOST_CHARTS)
            .contains(&self.charts.len())
            .then_some(())?;
        let mut flat = FlatVisits {
            visits: Visits::default(),
            complete: true,
        };
        for index in 0..self.charts.len() {
            let traced = self.chart(index, charter);
            let (states, transitions, exceptions) = self.visited(index, charter.pcfg, &traced);
            let mut regions = Regions::new(&traced.chart, Statechart::ROOT, exceptions);
            regions.commands.limit_counters(DEFAULT_HEADROOM);
            let limits = Limits::of_states(MOST_STATES);
            let counts = survey(
                &mut Packed::new(&regions.commands),
                limits,
                Until::Exhausted,
                &|_| {},
            )
            .counts;
            flat.visits
                .states
                .add(states, counts.states.max(states as u64));
            flat.visits
                .transitions
                .add(transitions, counts.transitions.max(transitions as u64));
            flat.complete &= counts.limit.is_none();
        }
        Some(flat)
    }

    /// The machine has the exceptions only if a case takes one, so that otherwise it is the one
    /// that `explore` counts.
    fn visited(
        &self,
        chart: usize,
        pcfg: &Pcfg,
        traced: &TracedChart,
    ) -> (usize, usize, Exceptions) {
        let (mut states, mut transitions) = (FxHashSet::default(), FxHashSet::default());
        let (mut openings, mut exceptions) = (0, Exceptions::LeftOut);
        for program in &traced.programs {
            let stage = Stage::new(pcfg, traced, program);
            let cases = self
                .cases
                .iter()
                .filter(|it| it.chart == chart && it.program == program.id);
            openings += usize::from(program.opening.is_some() && cases.clone().next().is_some());
            for case in cases {
                let mut position = Position::initial(&stage);
                for &step in &case.path[usize::from(program.opening.is_some())..] {
                    transitions.insert((position.clone(), step));
                    states.insert(position.clone());
                    position.fire(&stage, step);
                    if stage.effect(step) == Some(EffectKind::Exception) {
                        exceptions = Exceptions::Taken;
                    }
                }
                states.insert(position);
            }
        }
        (
            states.len() + openings.min(1),
            transitions.len() + openings,
            exceptions,
        )
    }
}
