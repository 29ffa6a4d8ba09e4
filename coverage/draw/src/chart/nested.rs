//! Any statechart, with states within states.
//!
//! An arrow joins two states of one parent. A transition that goes deeper at either end is drawn to
//! the border of the state around that end, and its label names the state within.

use super::{MOST_ARROWS, MOST_STATES, frame, region};
use crate::canvas::{Canvas, Form, Tag, Tile};
use crate::diagram::{Arrow, Diagram};
use crate::drawing::Palette;
use crate::geometry::Direction;
use crate::layered::Reading;
use crate::text::Text;
use crate::{Detail, Drawing};
use rustc_hash::FxHashMap;
use threadchart_ir::IndexVec;
use threadchart_machine::{StateId, StateKind, Statechart, Transition};
use threadchart_pcfg::counted;

/// A folded chart shows its first level, and as many more as stay within so many states.
const FOLDED_STATES: usize = 40;
const MOST_LEVELS: usize = 24;
/// The most lines in a state's box.
const LINES: usize = 10;

struct Nest<'a> {
    chart: &'a Statechart,
    depths: IndexVec<StateId, usize>,
    /// States below this depth are not drawn.
    levels: usize,
    /// By the XOR state in which they are drawn.
    arrows: FxHashMap<StateId, Vec<Passage<'a>>>,
    /// Those that join no two children of an XOR state, as lines of the state that holds both ends.
    remarks: FxHashMap<StateId, Vec<String>>,
}

struct Passage<'a> {
    transition: &'a Transition,
    target: StateId,
    /// The children that hold its source and its target.
    ends: [StateId; 2],
}

/// `None` past [`MOST_STATES`] or [`MOST_ARROWS`]; if folded, where the first level alone is.
pub fn statechart(chart: &Statechart, detail: Detail) -> Option<Drawing> {
    let mut depths: IndexVec<StateId, usize> = IndexVec::new();
    for state in &chart.states {
        depths.push(state.parent.map_or(0, |it| depths[it] + 1));
    }
    let within = |levels: usize| depths.iter().filter(|&&it| it <= levels).count() - 1;
    let fitting = (2..=MOST_LEVELS).take_while(|&it| within(it) <= FOLDED_STATES);
    let levels = match detail {
        Detail::Folded => fitting.last().unwrap_or(1),
        Detail::Unfolded => MOST_LEVELS,
    };
    let (shown, all) = (within(levels), chart.states.len() - 1);
    if shown > MOST_STATES {
        return None;
    }
    let mut nest = Nest {
        chart,
        depths,
        levels,
        arrows: FxHashMap::default(),
        remarks: FxHashMap::default(),
    };
    for transition in &chart.transitions {
        transition
            .targets
            .iter()
            .for_each(|&it| nest.add(transition, it));
    }
    if nest.arrows.values().map(Vec::len).sum::<usize>() > MOST_ARROWS {
        return None;
    }
    let mut notes: Vec<_> = chart.notes().collect();
    if shown < all {
        notes.push(format!(
            "Folded: {} within the dashed boxes.",
            counted(all - shown, "state")
        ));
    }
    let root = Statechart::ROOT;
    let canvas = match chart.states[root].kind {
        StateKind::Xor if !nest.remarks.contains_key(&root) => nest.inside(root),
        _ => nest.composite(root),
    };
    Some(Drawing::new(canvas, Palette::Kinds, notes))
}

impl<'a> Nest<'a> {
    /// From the root down to the state.
    fn path(&self, state: StateId) -> Vec<StateId> {
        let mut path: Vec<_> = [state]
            .into_iter()
            .chain(self.chart.ancestors(state))
            .collect();
        path.reverse();
        path
    }

    fn add(&mut self, transition: &'a Transition, target: StateId) {
        let states = &self.chart.states;
        let (from, to) = (self.path(transition.source), self.path(target));
        let common = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        let depth = common - usize::from(transition.source == target && common > 1);
        let around = from[depth - 1];
        if depth > self.levels {
            return;
        }
        match (from.get(depth), to.get(depth)) {
            (Some(&from), Some(&to)) if states[around].kind == StateKind::Xor => {
                self.arrows.entry(around).or_default().push(Passage {
                    transition,
                    target,
                    ends: [from, to],
                });
            }
            _ => {
                let caption = self.chart.transition_caption(transition).join(" ");
                let [from, to] = [transition.source, target].map(|it| &states[it].name);
                self.remarks
                    .entry(around)
                    .or_default()
                    .push(format!("{from} → {to}: {caption}"));
            }
        }
    }

    fn tile(&self, id: StateId, form: Form) -> Tile {
        let mut caption = self.chart.state_caption(id);
        caption.extend(self.remarks.get(&id).into_iter().flatten().cloned());
        let state = &self.chart.states[id];
        if form == Form::More {
            caption.insert(1.min(caption.len()), counted(state.children.len(), "state"));
        }
        let mut lines: Vec<_> = caption
            .iter()
            .take(LINES)
            .map(|it| Text::small(it))
            .collect();
        if let (Some(first), Some(name)) = (lines.first_mut(), caption.first()) {
            *first = Text::name(name);
        }
        if caption.len() > LINES {
            lines.push(Text::small(&format!(
                "and {}",
                counted(caption.len() - LINES, "more line")
            )));
        }
        caption.extend(
            state
                .source
                .iter()
                .map(|it| format!("{}:{}", it.file, it.line)),
        );
        caption.extend(state.declared_at.map(|it| format!("line {it}")));
        Tile::new(form, lines, Tag::titled(caption.join("\n")))
    }

    /// `None` for a state whose children are drawn.
    fn closed(&self, id: StateId) -> Option<Tile> {
        let state = &self.chart.states[id];
        let form = match state.kind {
            StateKind::Final => Form::Final,
            StateKind::ShallowHistory | StateKind::DeepHistory => Form::Pill,
            _ if state.children.is_empty() => Form::State,
            _ => (self.depths[id] >= self.levels).then_some(Form::More)?,
        };
        Some(self.tile(id, form))
    }

    fn composite(&self, id: StateId) -> Canvas {
        let state = &self.chart.states[id];
        let regions = match state.kind {
            StateKind::And => {
                let all = state.children.iter().chain(&state.histories);
                all.map(|&it| self.region(it)).collect()
            }
            _ => vec![self.inside(id)],
        };
        frame(&self.tile(id, Form::Heading), &regions)
    }

    fn region(&self, id: StateId) -> Canvas {
        match (self.closed(id), self.chart.states[id].kind) {
            (Some(tile), _) => Canvas::of(&tile),
            (None, StateKind::And) => self.composite(id),
            (None, _) => region(&self.tile(id, Form::Heading), &self.inside(id)),
        }
    }

    /// The children of an XOR state, and the arrows between them.
    fn inside(&self, id: StateId) -> Canvas {
        let (chart, state) = (self.chart, &self.chart.states[id]);
        let mut diagram = Diagram::default();
        let mut boxes = FxHashMap::from_iter([(id, diagram.add(Tile::dot("start")))]);
        for &child in state.children.iter().chain(&state.histories) {
            let index = match self.closed(child) {
                Some(tile) => diagram.add(tile),
                None => diagram.add_inset(self.composite(child)),
            };
            boxes.insert(child, index);
        }
        let mut connect = |ends: [StateId; 2], real: [StateId; 2], mut lines: Vec<String>| {
            let [from, to] = real.map(|it| &chart.states[it].name);
            let title = format!("{from} → {to}\n{}", lines.join("\n"));
            lines.extend((ends[0] != real[0]).then(|| format!("from {from}")));
            lines.extend((ends[1] != real[1]).then(|| format!("→ {to}")));
            if let (Some(&from), Some(&to)) = (boxes.get(&ends[0]), boxes.get(&ends[1])) {
                diagram.connect(Arrow {
                    label: lines.iter().map(|it| Text::code(it)).collect(),
                    ..Arrow::new(from, to, Tag::titled(title.trim_end()))
                });
            }
        };
        for &starter in [&id].into_iter().chain(&state.histories) {
            for &target in chart.states[starter].starts() {
                let child = self.path(target).get(self.depths[id] + 1).copied();
                let ends = [starter, child.unwrap_or(target)];
                connect(ends, [starter, target], chart.initial_caption(starter));
            }
        }
        for passage in self.arrows.get(&id).into_iter().flatten() {
            let real = [passage.transition.source, passage.target];
            connect(
                passage.ends,
                real,
                chart.transition_caption(passage.transition),
            );
        }
        diagram.draw(Direction::Down, Reading::BreadthFirst).0
    }
}
