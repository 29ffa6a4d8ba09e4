//! Explores a statechart that needs SCXML's step algorithm.

use super::{Part, Report};
use crate::flat::in_file;
use crate::output::spinner::Spinner;
use anyhow::Result;
use threadchart_explore::{Limits, Macrosteps, Reduction, Until, survey};
use threadchart_generate::story::Story;
use threadchart_machine::Statechart;

impl Report {
    pub(super) fn add_macrosteps(
        &mut self,
        name: String,
        chart: &Statechart,
        limits: Limits,
        spinner: &Spinner,
    ) -> Result<()> {
        let mut system = Macrosteps::new(chart).map_err(|it| in_file(&name, &it))?;
        let found = survey(&mut system, limits, Until::Exhausted, &|states| {
            spinner.show(&name, states)
        });
        system.check(limits).map_err(|it| in_file(&name, &it))?;
        let story = found.to_deadlock.map(|trace| {
            let inputs = trace.labels.iter().map(|&it| system.input(it).to_owned());
            Story::of_events(
                inputs,
                system
                    .interpreter
                    .describe(&system.configuration(&trace.state)),
            )
        });
        // Any input may move every region.
        self.reduction = Reduction::Off;
        self.parts.push(Part {
            name,
            counter: system.counter(found.counts.limit).map(str::to_owned),
            counts: found.counts,
            story,
        });
        Ok(())
    }
}
