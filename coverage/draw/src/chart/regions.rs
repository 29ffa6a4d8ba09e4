//! The regions of a program's chart, for the program, a thread or an object.

use super::fold::{Folded, MOST_KEPT};
use super::{MOST_ARROWS, MOST_STATES, edge_kind, frame, region};
use crate::Drawing;
use crate::atlas::{Atlas, Detail, SharedId, Subject};
use crate::canvas::{Canvas, Form, SourceLine, Tag, Tile};
use crate::diagram::{Arrow, Diagram};
use crate::geometry::Direction;
use crate::layered::Reading;
use crate::legend::Mark;
use crate::status::Blend;
use crate::text::{Face, Text, counted};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::ops::Range;
use threadchart_machine::{ChartedRegion, Deed, EffectKind, Passage, StateId, TracedChart};
use threadchart_pcfg::ThreadId;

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
            "Folded: only the states that synchronise. An arrow stands for any path between two."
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

    fn program_title(&self, region: usize) -> Tile {
        let program = self.traced.programs[self.regions[region].0].id;
        let name = program.map_or("functions, called directly", |it| {
            &self.atlas.pcfg.programs[it].name
        });
        Tile::new(
            Form::Heading,
            [Text::name(name)],
            Tag::titled(format!("program {name}")),
        )
    }

    fn title(&self, region: &ChartedRegion) -> Tile {
        let states = &self.traced.chart.states;
        let identifier = states[region.states.start]
            .parent
            .map_or("", |it| &states[it].name);
        let mut tile = match region.thread {
            Some(thread) => self.atlas.thread_tile(self.atlas.leader(thread)),
            None => Tile::new(Form::More, [], Tag::titled(&*region.name)),
        };
        tile.lines = vec![Text::name(&region.name), Text::small(identifier)];
        tile
    }

    fn place(&self, state: StateId) -> Option<SourceLine> {
        let source = self.traced.chart.states[state].source.as_ref()?;
        Some(SourceLine {
            file: source.function?.file,
            line: source.line,
        })
    }

    fn state(&self, id: StateId, deed: Option<usize>, is_folded: bool) -> Tile {
        let (chart, state) = (&self.traced.chart, &self.traced.chart.states[id]);
        let node = state
            .source
            .as_ref()
            .and_then(|it| it.function.zip(it.node));
        let blend =
            node.and_then(|(function, node)| self.atlas.flow(function).nodes.get(node).copied());
        let told = deed.map(|it| &chart.transitions[it].description[..self.traced.traces[it].told]);
        let mut below = state.name.clone();
        below.extend(
            told.filter(|it| is_folded && !it.is_empty())
                .into_iter()
                .flat_map(|it| [" · ", it]),
        );
        let tag = Tag {
            kind: deed.and_then(|it| edge_kind(chart.transitions[it].effect.as_ref()?.kind)),
            status: blend.and_then(|it| self.atlas.status(it)),
            ..self
                .atlas
                .tag(&format!("{}\n{below}", state.description), self.place(id))
        };
        let is_last = chart.transitions_from(id).is_empty();
        let lines = match node {
            Some(_) => vec![
                Text::cut(Face::Code, &state.description, 30),
                Text::cut(Face::Small, &below, 40),
            ],
            None => vec![Text::plain(&state.description)],
        };
        Tile::new(if is_last { Form::Final } else { Form::State }, lines, tag)
    }

    fn unfolded(&self, region: &ChartedRegion) -> Diagram {
        let (chart, mut diagram) = (&self.traced.chart, started());
        let place = |state: StateId| state.index() - region.states.start.index() + 1;
        for state in (region.states.start.index()..region.states.end.index()).map(StateId::new) {
            diagram.add(self.state(state, self.deed_of(state, None), false));
        }
        for step in self.steps(region) {
            let transition = &chart.transitions[step];
            let effect = transition.effect.as_ref().map(|it| it.kind);
            let throws = effect == Some(EffectKind::Exception);
            let words = &transition.description;
            let input = transition.input().map_or("", |it| &chart.events[it]);
            let tag = Tag {
                to: self.place(transition.target()),
                kind: effect.and_then(edge_kind),
                status: self.atlas.status(self.blend(step)),
                mark: throws.then_some(Mark::Exception),
                ..self.atlas.tag(
                    format!("{input} {words}").trim_end(),
                    self.place(transition.source),
                )
            };
            // A branch need not repeat the test that its state shows.
            let test = &chart.states[transition.source].description;
            let short = words
                .split_once(": ")
                .filter(|it| it.1 == test)
                .map_or(&**words, |it| it.0);
            let label =
                (!short.is_empty() && short != "throws").then(|| Text::cut(Face::Small, short, 36));
            diagram.connect(Arrow {
                label: Vec::from_iter(label),
                weight: if throws { 1 } else { 4 },
                ..Arrow::new(place(transition.source), place(transition.target()), tag)
            });
        }
        diagram
    }

    /// Of the branches that a transition takes. One that waits, or gives up, has more to it than those.
    fn blend(&self, step: usize) -> Blend {
        if self.traced.chart.transitions[step].effect.is_some() {
            return Blend::default();
        }
        let edges = self.traced.traces[step]
            .passages
            .iter()
            .filter_map(|it| match *it {
                Passage::Edge(function, edge, _) => {
                    self.atlas.flow(function).edges.get(edge as usize).copied()
                }
                _ => None,
            });
        edges.collect()
    }

    fn folded(&self, folded: &Folded, users: Option<&Users>) -> Diagram {
        let mut diagram = started();
        for &state in &folded.states {
            diagram.add(self.state(state, self.deed_of(state, users), true));
        }
        let mut rest = None;
        for &(from, to) in &folded.paths {
            let words = "further states";
            let more = || {
                diagram.add(Tile::new(
                    Form::More,
                    [Text::small(words)],
                    Tag::titled(words),
                ))
            };
            let target = to.map_or_else(|| *rest.get_or_insert_with(more), |it| it + 1);
            let name = |it: usize| self.traced.chart.states[folded.states[it]].name.as_str();
            let tag = Tag {
                at: self.place(folded.states[from]),
                to: to.and_then(|it| self.place(folded.states[it])),
                ..Tag::titled(format!("{} → {}", name(from), to.map_or(words, name)))
            };
            diagram.connect(Arrow::new(from + 1, target, tag));
        }
        diagram
    }
}

/// With the dot that leads to the box which is added next.
fn started() -> Diagram {
    let mut diagram = Diagram::default();
    let dot = diagram.add(Tile::dot("start"));
    diagram.connect(Arrow::new(dot, dot + 1, Tag::titled("start")));
    diagram
}
