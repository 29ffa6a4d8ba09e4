//! The properties of source code, asked of its statechart one program at a time.

mod lookup;
mod places;
mod scope;
mod telling;
mod vocabulary;

use super::chart::{exchange, guarded};
use super::{Bounds, Checkable, Exchange, Scope, Standing, Step};
use crate::cases::stage::Stage;
use places::Stacks;
use std::collections::BTreeSet;
use threadchart_explore::Regions;
use threadchart_explore::ctl::{
    Actor, Answer, EventSpan, Evidence, Guarded, Property, Question, Settings, Signal, Truth,
    Verifiable, Word,
};
use threadchart_machine::{Charter, Deed, Gauge, TracedChart, Tracking, VariableId};
use threadchart_pcfg::{Pcfg, Selection};

/// An envelope of a few objects is mostly far smaller than a chart that has more states than this.
const STATES_BEFORE_PROOF: usize = 100_000;

/// The chart of some source, with all the code that some properties name.
pub struct Programs<'a> {
    charter: Charter<'a>,
    pub traced: TracedChart,
    is_narrowed: bool,
}

pub struct SourceProgram<'a> {
    all: &'a Programs<'a>,
    stage: Stage<'a>,
    regions: Regions<'a>,
    guarded: Guarded,
    stacks: Stacks,
    bounds: Bounds,
}

impl<'a> Programs<'a> {
    pub fn new(
        pcfg: &'a Pcfg,
        selection: &Selection,
        tracking: Tracking,
        properties: &[Property],
    ) -> Self {
        let charter = Charter::tracking(pcfg, tracking).showing(places::named_in(pcfg, properties));
        Self {
            traced: charter.whole(selection),
            charter,
            is_narrowed: !selection.is_all(),
        }
    }

    pub fn each(&self, bounds: Bounds) -> impl Iterator<Item = SourceProgram<'_>> {
        let indices = 0..self.traced.programs.len();
        indices.map(move |index| SourceProgram::new(self, &self.traced, index, bounds))
    }
}

impl<'a> SourceProgram<'a> {
    fn new(all: &'a Programs<'a>, traced: &'a TracedChart, index: usize, bounds: Bounds) -> Self {
        let stage = Stage::new(all.charter.pcfg, traced, &traced.programs[index]);
        let regions = Regions::new(
            &traced.chart,
            traced.chart.programs()[index],
            bounds.exceptions,
        );
        let mut guarded = guarded(&regions, bounds.headroom, EventSpan::Instant);
        // Code that is not in the chart owes the program nothing.
        for step in stage.moves() {
            if stage.program.regions[stage.mover(step)].is_environment
                || matches!(stage.trace(step).deed, Deed::StartsUnasked)
            {
                guarded.actors[step] = None;
            }
        }
        Self {
            all,
            stacks: Stacks::new(&stage),
            stage,
            regions,
            guarded,
            bounds,
        }
    }

    /// Empty where functions are called directly.
    pub fn name(&self) -> &str {
        let id = self.stage.program.id;
        id.map_or("", |it| &self.stage.pcfg.programs[it].name)
    }
}

impl Checkable for SourceProgram<'_> {
    fn model(&self) -> &dyn Verifiable {
        &self.guarded
    }

    fn tell(&self, evidence: &Evidence) -> (Vec<Step>, Vec<Standing>) {
        telling::tell(&self.stage, &evidence.steps)
    }

    fn actor_name(&self, actor: Actor) -> String {
        self.stage.program.regions[actor].name.clone()
    }

    fn variable_name(&self, variable: VariableId) -> Option<&str> {
        let resource = self.stage.program.gauges.iter().find(|it| it.2 == variable);
        match resource {
            Some((resource, ..)) => Some(&self.stage.pcfg.objects[resource.object].name),
            None => Some(&self.regions.chart.variables.get(variable)?.name),
        }
    }

    fn exchange(&self, signals: &[Signal]) -> Exchange {
        let (input, outputs) = exchange(self.regions.chart, signals[0]);
        Exchange::Reaction(input, outputs)
    }

    /// This also finds the threads that are stuck with a lock while others go on.
    fn built_in(&self) -> Vec<(String, String)> {
        let locks = self
            .stage
            .program
            .gauges
            .iter()
            .filter(|it| it.1 == Gauge::Holder);
        let names = locks.map(|it| &*self.stage.pcfg.objects[it.0.object].name);
        let each = BTreeSet::from_iter(names).into_iter().map(|name| {
            let is_plain = name
                .chars()
                .all(|it| it.is_alphanumeric() || "_.:/".contains(it));
            let word = if is_plain {
                name.to_owned()
            } else {
                Word::quote(name)
            };
            format!("(held({word}) -> possibly (!held({word}) | terminated))")
        });
        let all = Some(Vec::from_iter(each).join(" & ")).filter(|it| !it.is_empty());
        Vec::from_iter(all.map(|it| {
            (
                "no lock is held for good".to_owned(),
                format!("always {it}"),
            )
        }))
    }

    fn prove(&self, question: &Question, settings: Settings) -> Option<(bool, Scope)> {
        [true, false].into_iter().find_map(|truth| {
            let reason = scope::carry_over(self, question, truth, None, settings).ok()?;
            Some((truth, Scope::Program(reason.to_owned())))
        })
    }

    fn states_before_proof(&self) -> usize {
        STATES_BEFORE_PROOF
    }

    fn scope(&self, question: &Question, answer: &Answer, settings: Settings) -> Option<Scope> {
        Some(
            match scope::carry_over(
                self,
                question,
                answer.truth == Truth::True,
                answer.evidence.as_ref(),
                settings,
            ) {
                Ok(reason) => Scope::Program(reason.to_owned()),
                Err(reason) => Scope::Model(reason),
            },
        )
    }
}
