//! Statecharts, flat machines and Petri nets.

mod flat;
mod fold;
mod nested;
mod regions;

pub use flat::{flat_machine, net};
pub use nested::statechart;
pub use regions::Charts;

use crate::canvas::{Canvas, Tile};
use crate::geometry::{point, size};
use threadchart_machine::EffectKind;
use threadchart_pcfg::EdgeKind;

/// The most states in one drawing; for a net, places and transitions.
pub const MOST_STATES: usize = 400;
/// The most transitions in one drawing; for a net, arcs.
pub const MOST_ARROWS: usize = 1_000;

const PADDING: i32 = 14;

/// A composite state: its title, and below it its regions side by side.
fn frame(title: &Tile, regions: &[Canvas]) -> Canvas {
    let heading = title.size();
    let filled: i32 = regions.iter().map(|it| it.size.width + 2 * PADDING).sum();
    let tallest = regions.iter().map(|it| it.size.height).max().unwrap_or(0);
    let (width, height) = (
        filled.max(heading.width + 8),
        heading.height + tallest + 2 * PADDING,
    );
    let mut canvas = Canvas::default();
    canvas.panel("frame", size(width, height).at(0, 0), 12);
    canvas.tile(title, heading.at(4, 0));
    canvas.rule(
        "ruler",
        point(0, heading.height),
        point(width, heading.height),
    );
    let mut x = (width - filled) / 2;
    for (index, region) in regions.iter().enumerate() {
        if index > 0 {
            canvas.rule("divider", point(x, heading.height), point(x, height));
        }
        canvas.place(region, x + PADDING, heading.height + PADDING);
        x += region.size.width + 2 * PADDING;
    }
    canvas
}

/// A region of a parallel state: its title, and its states below.
fn region(title: &Tile, states: &Canvas) -> Canvas {
    let (heading, mut canvas) = (title.size(), Canvas::default());
    let width = heading.width.max(states.size.width);
    canvas.tile(title, size(width, heading.height).at(0, 0));
    canvas.place(
        states,
        (width - states.size.width) / 2,
        heading.height + PADDING,
    );
    canvas
}

/// The kind of the edges that a transition with this effect belongs to.
pub(crate) fn edge_kind(effect: EffectKind) -> Option<EdgeKind> {
    use EffectKind::*;
    match effect {
        Acquire | AcquireShared | Release | ReleaseShared | Suspend | Resume => {
            Some(EdgeKind::Lock)
        }
        Send | Receive | Closed => Some(EdgeKind::Channel),
        Signal | Lost | Wait => Some(EdgeKind::Signal),
        Spawn | Start => Some(EdgeKind::Spawn),
        Join => Some(EdgeKind::Join),
        Refused | Exception => None,
    }
}
