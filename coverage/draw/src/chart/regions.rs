//! The regions of a program's chart, for the program, a thread or an object.

mod states;

use super::fold::{Folded, MOST_KEPT};
use super::{MOST_ARROWS, MOST_STATES, frame, region};
use crate::Drawing;
use crate::atlas::{Atlas, Detail, SharedId, Subject};
use crate::canvas::Canvas;
use crate::geometry::Direction;
use crate::layered::Reading;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::ops::Range;
use threadchart_machine::{ChartedRegion, Deed, EffectKind, StateId, TracedChart};
use threadchart_pcfg::{ThreadId, counted};

/// The most regions in a folded chart of the program, and of a thread or an object.
const REGIONS: [usize; 2] = [12, 6];

/// Draws parts of the program's one chart. Build it once, and share it between threads.
pub struct Charts<'a> {
    atlas: &'a Atlas<'a>,
    traced: &'a TracedChart,
    /// With the place of its program.
    regions: Vec<(usize, &'a ChartedRegion)>,
    by_thread: FxHashMap<ThreadId, Vec<usize>>,
    by_object: FxHashMap<SharedId, Users<'a>>,
}

#[derive(Default)]
struct Users<'a> {
    regions: BTreeSet<usize>,
    /// What the chart calls the object.
    identifiers: BTreeSet<&'a str>,
}

impl<'a> Charts<'a> {
    /// `traced` is `Charter::new(pcfg).whole(selection)`.
    pub fn new(atlas: &'a Atlas<'a>, traced: &'a TracedChart) -> Self {
        let programs = traced.programs.iter().enumerate();
        let regions = programs.flat_map(|(at, it)| it.regions.iter().map(move |it| (at, it)));
        let mut charts = Self {
            atlas,
            traced,
            regions: regions.collect(),
            by_thread: FxHashMap::default(),
            by_object: FxHashMap::default(),
        };
        for (index, &(_, region)) in charts.regions.iter().enumerate() {
            if let Some(thread) = region.thread {
                charts
                    .by_thread
                    .entry(atlas.leader(thread))
                    .or_default()
                    .push(index);
            }
            for step in charts.steps(region) {
                let subjects = traced.chart.transitions[step]
                    .effect
                    .iter()
                    .flat_map(|it| &it.subjects);
                for (resource, identifier) in
                    traced.traces[step].deed.resources().iter().zip(subjects)
                {
                    if let Some(object) = atlas.shared_id(resource.object) {
                        let users = charts.by_object.entry(object).or_default();
                        users.regions.insert(index);
                        users.identifiers.insert(identifier);
                    }
                }
            }
        }
        charts
    }

    /// `None` if the chart has no region for the subject, or too much to draw unfolded.
    pub fn regions(&self, subject: Subject, detail: Detail) -> Option<Drawing> {
        let (mut chosen, users): (Vec<_>, _) = match subject {
            Subject::Program => ((0..self.regions.len()).collect(), None),
            Subject::Thread(it) => (self.by_thread.get(&self.atlas.leader(it))?.clone(), None),
            Subject::Object(object) => {
                let users = self.by_object.get(&self.atlas.shared_id(object)?)?;
                (users.regions.iter().copied().collect(), Some(users))
            }
        };
        let mut notes = Vec::new();
        if detail == Detail::Folded {
            self.choose(
                &mut chosen,
                REGIONS[usize::from(subject != Subject::Program)],
                &mut notes,
            );
        } else if !self.fit(&chosen) {
            return None;
        }
        let mut is_cut = false;
        let mut draw = |&index: &usize| {
            let own = self.regions[index].1;
            let diagram = match detail {
                Detail::Unfolded => self.unfolded(own),
                Detail::Folded => {
                    let folded = Folded::new(&self.traced.chart, own, |it| self.shows(it, users));
                    is_cut |= folded.is_cut;
                    self.folded(&folded, users)
                }
            };
            region(
                &self.title(own),
                &diagram.draw(Direction::Down, Reading::DepthFirst).0,
            )
        };
        let programs = chosen.chunk_by(|&a, &b| self.regions[a].0 == self.regions[b].0);
        let frames = programs.map(|own| {
            frame(
                &self.program_title(own[0]),
                &Vec::from_iter(own.iter().map(&mut draw)),
            )
        });
        let frames: Vec<_> = frames.collect();
        if is_cut {
            notes.push(format!(
                "A region shows at most {MOST_KEPT} states, and not every path between them."
            ));
        }
        if subject == Subject::Program {
            notes.extend(self.traced.chart.notes());
        }
        (!frames.is_empty()).then(|| self.atlas.finish(Canvas::shelves(&frames, 1400, 20), notes))
    }

    /// One region for each thread, and not too many.
    fn choose(&self, chosen: &mut Vec<usize>, most: usize, notes: &mut Vec<String>) {
        let (all, mut seen) = (chosen.len(), BTreeSet::new());
        let thread = |index: usize| self.regions[index].1.thread.map(|it| self.atlas.leader(it));
        chosen.retain(|&it| thread(it).is_none_or(|thread| seen.insert(thread)));
        chosen.sort_by_key(|&it| !thread(it).is_some_and(|it| self.atlas.is_started(it)));
        chosen.truncate(most);
        chosen.sort_unstable();
        notes.push(
            "Folded: only the states that synchronise. An arrow stands for any path between two that throws no exception."
                .to_owned(),
        );
        if chosen.len() < all {
            notes.push(format!(
                "Left out: {}, of further instances or threads.",
                counted(all - chosen.len(), "region")
            ));
        }
    }

    fn fit(&self, chosen: &[usize]) -> bool {
        let regions = chosen.iter().map(|&it| self.regions[it].1);
        let states = regions
            .clone()
            .map(|it| it.states.end.index() - it.states.start.index());
        states.sum::<usize>() <= MOST_STATES
            && regions.map(|it| self.steps(it).len()).sum::<usize>() <= MOST_ARROWS
    }

    fn steps(&self, region: &ChartedRegion) -> Range<usize> {
        self.steps_from(region.states.clone())
    }

    /// The places of their transitions.
    fn steps_from(&self, states: Range<StateId>) -> Range<usize> {
        let before = |state| {
            self.traced
                .chart
                .transitions
                .partition_point(|it| it.source < state)
        };
        before(states.start)..before(states.end)
    }

    /// Whether a folded chart keeps the state.
    fn shows(&self, state: StateId, users: Option<&Users>) -> bool {
        self.deed_of(state, users).is_some()
    }

    /// The first of its transitions that other threads can tell, on the object if there is one.
    fn deed_of(&self, state: StateId, users: Option<&Users>) -> Option<usize> {
        self.steps_from(state..state + 1).find(|&step| {
            let Some(effect) = &self.traced.chart.transitions[step].effect else {
                return false;
            };
            let enlists = match (&self.traced.traces[step].deed, users) {
                (Deed::Enlists(it), Some(users)) => (self.atlas.shared_id(it.object))
                    .and_then(|it| self.by_object.get(&it))
                    .is_some_and(|it| std::ptr::eq(it, users)),
                _ => false,
            };
            let is_on = |users: &Users| {
                effect
                    .subjects
                    .iter()
                    .any(|it| users.identifiers.contains(&**it))
            };
            effect.kind != EffectKind::Exception && (enlists || users.is_none_or(is_on))
        })
    }
}
