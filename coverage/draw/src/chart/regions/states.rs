//! The boxes and arrows of one region.

use super::{Charts, Users};
use crate::canvas::{Form, SourceLine, Tag, Tile};
use crate::chart::edge_kind;
use crate::chart::fold::Folded;
use crate::diagram::{Arrow, Diagram};
use crate::legend::Mark;
use crate::status::Blend;
use crate::text::{Face, Text};
use threadchart_ir::Location;
use threadchart_machine::{ChartedRegion, EffectKind, Passage, StateId};

impl Charts<'_> {
    pub(super) fn program_title(&self, region: usize) -> Tile {
        let program = self.traced.programs[self.regions[region].0].id;
        let name = program.map_or("functions, called directly", |it| {
            &self.atlas.pcfg.programs[it].name
        });
        let tag = Tag {
            at: self.place(self.regions[region].1.states.start),
            ..Tag::titled(format!("program {name}"))
        };
        Tile::new(Form::Heading, [Text::name(name)], tag)
    }

    pub(super) fn title(&self, region: &ChartedRegion) -> Tile {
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
        let source = self.traced.chart.states[state].source.as_ref();
        let own = source.and_then(|it| Some((it.function?.file, it.line)));
        let (file, line) = own.or_else(|| {
            let at = self.end_of_thread(state)?;
            Some((at.file, self.atlas.pcfg.show(at).line))
        })?;
        Some(SourceLine { file, line })
    }

    /// A state with no code of its own lies where its thread begins, or where it ends.
    fn end_of_thread(&self, state: StateId) -> Option<Location> {
        let pcfg = self.atlas.pcfg;
        let index = self.regions.partition_point(|it| it.1.states.end <= state);
        let thread = self.regions.get(index)?.1.thread?;
        let function = pcfg.frames[*pcfg.threads[thread].entries.last()?].function;
        Some(match self.traced.chart.transitions_from(state) {
            [] => pcfg.workspace.exit(function),
            _ => pcfg.workspace.entry(function),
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

    pub(super) fn unfolded(&self, region: &ChartedRegion) -> Diagram {
        let (chart, mut diagram) = (&self.traced.chart, started(self.place(region.states.start)));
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

    pub(super) fn folded(&self, folded: &Folded, users: Option<&Users>) -> Diagram {
        let mut diagram = started(folded.states.first().and_then(|&it| self.place(it)));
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
fn started(at: Option<SourceLine>) -> Diagram {
    let mut diagram = Diagram::default();
    let tag = || Tag {
        at,
        ..Tag::titled("start")
    };
    let dot = diagram.add(Tile {
        tag: tag(),
        ..Tile::dot("start")
    });
    diagram.connect(Arrow::new(dot, dot + 1, tag()));
    diagram
}
