//! Adds the states and labelled transitions of each program to the chart.

use super::cast::Member;
use super::encode::{Alternative, Encoder, Region};
use super::environment::Missing;
use super::track::{Arc, SpotKind};
use super::wording::{self, Identifiers};
use crate::program::ENDS_PROCESS;
use crate::{Approximation, State, StateId, StateKind, Statechart, Transition};
use threadchart_pcfg::Pcfg;

pub(super) struct Writer<'a> {
    pcfg: &'a Pcfg,
    chart: Statechart,
    identifiers: Identifiers,
    /// Where there are several programs, the XOR state around them.
    alternatives: Option<StateId>,
    regions: usize,
    nodes: usize,
}

impl<'a> Writer<'a> {
    pub fn new(pcfg: &'a Pcfg, programs: usize) -> Self {
        let mut chart = Statechart::default();
        let alternatives = (programs > 1).then(|| {
            let all = State::new("PROGRAMS".into(), StateKind::Xor, String::new());
            let all = chart.add_state(Statechart::ROOT, all);
            let choice = State::new("CHOICE".into(), StateKind::Basic, "no program runs".into());
            chart.add_state(all, choice);
            all
        });
        Self {
            pcfg,
            chart,
            identifiers: Identifiers::default(),
            alternatives,
            regions: 0,
            nodes: 0,
        }
    }

    pub fn note(&mut self, approximation: Approximation) {
        *self.chart.approximations.entry(approximation).or_default() += 1;
    }

    pub fn program(&mut self, name: &str, members: &[Member], missing: &Missing) {
        let parent = self.program_state(wording::brief(name));
        let instances = |member| (0..Member::instances(member)).map(move |it| (member, it));
        let regions = members.iter().flat_map(instances);
        let regions = regions.map(|(member, instance)| self.region(parent, member, instance));
        let regions: Vec<_> = regions.collect();
        let variables = std::mem::take(&mut self.chart.variables);
        let identifiers = std::mem::take(&mut self.identifiers);
        let encoder = Encoder::new(self.pcfg, &regions, missing, variables, identifiers);
        for (id, region) in encoder.regions() {
            for arc in &region.member.track.arcs {
                for alternative in encoder.alternatives(id, arc) {
                    self.step(region, arc, alternative);
                }
            }
        }
        for _ in 0..encoder.unknown_counts() {
            self.note(Approximation::UnknownCount);
        }
        (self.chart.variables, self.identifiers) = encoder.finish();
    }

    pub fn finish(mut self) -> Statechart {
        self.chart.transitions.sort_by_key(|it| it.source);
        self.chart
    }

    fn program_state(&mut self, name: String) -> StateId {
        let Some(all) = self.alternatives else {
            self.chart.states[Statechart::ROOT].description = name;
            return Statechart::ROOT;
        };
        let siblings = &self.chart.states[all].children;
        let (choice, number) = (siblings[0], siblings.len());
        let runs = Alternative::new(format!("runs {name}"));
        let state = State::new(format!("PROGRAM{number}"), StateKind::And, name);
        let state = self.chart.add_state(all, state);
        self.transition(choice, state, runs);
        state
    }

    fn region<'m>(&mut self, parent: StateId, member: &'m Member, instance: usize) -> Region<'m> {
        let workspace = &self.pcfg.workspace;
        self.regions += 1;
        let name = format!("THREAD{}", self.regions);
        let mut description = wording::brief(&member.runner.name);
        if member.instances() > 1 {
            description = format!("{description} #{}", instance + 1);
        }
        let state = State::new(name.clone(), StateKind::Xor, description.clone());
        let region = self.chart.add_state(parent, state);
        for &spot in &member.track.spots {
            let own = match spot.kind {
                SpotKind::Idle => format!("{name}_IDLE"),
                SpotKind::Choosing => format!("{name}_CHOICE"),
                SpotKind::Failed => format!("{name}_FAILED"),
                SpotKind::End => format!("{name}_END"),
                SpotKind::Environment => format!("{name}_ENVIRONMENT"),
                SpotKind::Code(_) | SpotKind::Leaving(_) => {
                    self.nodes += 1;
                    format!("S{}", self.nodes - 1)
                }
            };
            let description = match spot.kind {
                SpotKind::End if member.runner.ends_process => ENDS_PROCESS.to_owned(),
                _ => wording::describe_spot(workspace, spot),
            };
            let state = State {
                source: wording::source(workspace, spot),
                ..State::new(own, StateKind::Basic, description)
            };
            self.chart.add_state(region, state);
        }
        Region {
            member,
            instance,
            name,
            description,
            first: region + 1,
        }
    }

    fn step(&mut self, region: &Region, arc: &Arc, mut alternative: Alternative) {
        let spot = region.member.track.spots[arc.from];
        let mut parts = wording::describe_edges(&self.pcfg.workspace, spot, &arc.act);
        if !alternative.description.is_empty() {
            parts.insert(0, alternative.description);
        }
        alternative.description = parts.join("; ");
        self.transition(region.state(arc.from), region.state(arc.to), alternative);
    }

    fn transition(&mut self, source: StateId, target: StateId, alternative: Alternative) {
        let number = self.chart.transitions.len() + 1;
        let input = self.chart.events.push(format!("i{number}"));
        self.chart.transitions.push(Transition {
            guard: alternative.guard,
            actions: alternative.actions,
            output: Some(self.chart.events.push(format!("o{number}"))),
            effect: alternative.effect,
            description: alternative.description,
            ..Transition::new(source, input, target)
        });
    }
}
