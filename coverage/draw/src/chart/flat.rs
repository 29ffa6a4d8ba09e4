//! Models with no nesting.

use super::{MOST_ARROWS, MOST_STATES};
use crate::Drawing;
use crate::canvas::{Form, Tag, Tile};
use crate::diagram::{Arrow, Diagram};
use crate::drawing::Palette;
use crate::geometry::Direction;
use crate::layered::Reading;
use crate::text::Text;
use threadchart_machine::{FlatStates, Lts, Net, NetArc};
use threadchart_pcfg::counted;

/// `None` past [`MOST_STATES`] or [`MOST_ARROWS`]. With no `names`, the states are numbered.
pub fn flat_machine(system: &Lts, names: Option<&FlatStates>) -> Option<Drawing> {
    if system.states > MOST_STATES || system.transitions.len() > MOST_ARROWS {
        return None;
    }
    let name = |state: usize| names.map_or(state.to_string(), |it| it.name(state.into()).into());
    let mut diagram = Diagram::default();
    let start = diagram.add(Tile::dot("start"));
    for name in (0..system.states).map(name) {
        diagram.add(Tile::new(
            Form::State,
            [Text::name(&name)],
            Tag::titled(name),
        ));
    }
    diagram.connect(Arrow::new(
        start,
        system.initial.index() + 1,
        Tag::titled("start"),
    ));
    for transition in &system.transitions {
        let (from, to) = (transition.source.index(), transition.target.index());
        let label = &system.labels[transition.label];
        let tag = Tag::titled(format!("{} → {}: {label}", name(from), name(to)));
        diagram.connect(Arrow {
            label: vec![Text::code(label)],
            ..Arrow::new(from + 1, to + 1, tag)
        });
    }
    Some(finish(diagram))
}

/// `None` past [`MOST_STATES`] or [`MOST_ARROWS`].
pub fn net(net: &Net) -> Option<Drawing> {
    let arcs = net
        .transitions
        .iter()
        .map(|it| it.inputs.len() + it.outputs.len());
    if net.places.len() + net.transitions.len() > MOST_STATES || arcs.sum::<usize>() > MOST_ARROWS {
        return None;
    }
    // The drawing is read from the first boxes, so the marked places come first.
    let mut places: Vec<_> = net.places.iter_enumerated().collect();
    places.sort_by_key(|it| it.1.tokens == 0);
    let (mut diagram, mut boxes) = (Diagram::default(), vec![0; places.len()]);
    for (id, place) in places {
        let tokens = match place.tokens {
            few @ 0..=3 => "●".repeat(few as usize),
            many => format!("{many} ●"),
        };
        let title = format!(
            "place {}\n{}",
            place.name,
            counted(place.tokens as usize, "token")
        );
        let lines = [Text::plain(&place.name), Text::plain(&tokens)];
        boxes[id.index()] = diagram.add(Tile::new(Form::Pill, lines, Tag::titled(title)));
    }
    for transition in &net.transitions {
        let tag = Tag::titled(format!("transition {}", transition.name));
        let own = diagram.add(Tile::new(Form::Thread, [Text::name(&transition.name)], tag));
        let arrow = |from, to, arc: &NetArc| Arrow {
            label: Vec::from_iter((arc.weight > 1).then(|| Text::plain(&arc.weight.to_string()))),
            ..Arrow::new(from, to, Tag::titled(counted(arc.weight as usize, "token")))
        };
        for arc in &transition.inputs {
            diagram.connect(arrow(boxes[arc.place.index()], own, arc));
        }
        for arc in &transition.outputs {
            diagram.connect(arrow(own, boxes[arc.place.index()], arc));
        }
    }
    Some(finish(diagram))
}

fn finish(diagram: Diagram) -> Drawing {
    let (canvas, _) = diagram.draw(Direction::Down, Reading::BreadthFirst);
    Drawing::new(canvas, Palette::Kinds, Vec::new())
}
