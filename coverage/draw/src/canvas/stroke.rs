//! Edges: a line through points, with arrowheads, a label, and a wide twin that takes clicks.

use super::{Canvas, Tag};
use crate::geometry::{Direction, Point, point};
use crate::text::{Text, extent};
use std::fmt::Write;

const HEAD_LENGTH: i32 = 7;
const CORNER: i32 = 7;

/// Its first and last stretches are level or upright.
pub struct Stroke<'a> {
    pub points: &'a [Point],
    /// A slanting stretch becomes a curve that starts and ends in this direction.
    pub direction: Direction,
    pub heads: Heads,
    /// With its top left corner.
    pub label: Option<(&'a [Text], Point)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heads {
    Start,
    End,
    Both,
}

impl Canvas {
    pub fn stroke(&mut self, stroke: &Stroke, tag: &Tag) {
        let mut points = simplified(stroke.points);
        if points.len() < 2 {
            return;
        }
        let mut heads = String::new();
        if stroke.heads != Heads::Start {
            push_head(&mut heads, &mut points);
        }
        if stroke.heads != Heads::End {
            points.reverse();
            push_head(&mut heads, &mut points);
            points.reverse();
        }
        let path = path(&points, stroke.direction);
        self.open("edge", tag);
        self.write(format_args!(
            r#"<path class="hit" d="{path}"/><path d="{path}"/><path class="head" d="{heads}"/>"#
        ));
        if let Some((lines, corner)) = stroke.label {
            self.lines(lines, corner.x, corner.y);
            self.hold(extent(lines).at(corner.x, corner.y));
        }
        self.close();
    }
}

/// Without the points that lie within a straight stretch.
fn simplified(points: &[Point]) -> Vec<Point> {
    let mut kept: Vec<Point> = Vec::with_capacity(points.len());
    for &next in points {
        if let [.., a, b] = kept[..]
            && (a.x == b.x && b.x == next.x || a.y == b.y && b.y == next.y)
        {
            kept.pop();
        }
        if kept.last() != Some(&next) {
            kept.push(next);
        }
    }
    kept
}

fn heading(from: Point, to: Point) -> Point {
    point((to.x - from.x).signum(), (to.y - from.y).signum())
}

/// Draws a head at the last point, and ends the line within it.
fn push_head(out: &mut String, points: &mut [Point]) {
    let [.., before, tip] = points else { return };
    let way = heading(*before, *tip);
    let (back, side) = (
        point(-way.x * HEAD_LENGTH, -way.y * HEAD_LENGTH),
        point(way.y * 3, way.x * 3),
    );
    let _ = write!(
        out,
        "M{} {}l{} {} {} {}z",
        tip.x,
        tip.y,
        back.x + side.x,
        back.y + side.y,
        -2 * side.x,
        -2 * side.y
    );
    *tip = point(tip.x - way.x * 5, tip.y - way.y * 5);
}

fn path(points: &[Point], direction: Direction) -> String {
    let mut path = format!("M{} {}", points[0].x, points[0].y);
    let is_straight = |a: Point, b: Point| a.x == b.x || a.y == b.y;
    let length = |a: Point, b: Point| (b.x - a.x).abs() + (b.y - a.y).abs();
    for (index, pair) in points.windows(2).enumerate() {
        let (from, to) = (pair[0], pair[1]);
        let (x, y) = (to.x - from.x, to.y - from.y);
        let corner = points.get(index + 2).filter(|&&it| is_straight(to, it));
        let _ = match (corner, direction) {
            (_, Direction::Down) if !is_straight(from, to) => {
                write!(path, "c0 {0} {x} {0} {x} {y}", y / 2)
            }
            (_, Direction::Across) if !is_straight(from, to) => {
                write!(path, "c{0} 0 {0} {y} {x} {y}", x / 2)
            }
            (Some(&next), _) => {
                let radius = CORNER.min(length(from, to).min(length(to, next)) / 2);
                let [a, b] = [heading(from, to), heading(to, next)]
                    .map(|way| point(way.x * radius, way.y * radius));
                let (start, end) = (point(to.x - a.x, to.y - a.y), point(a.x + b.x, a.y + b.y));
                write!(
                    path,
                    "L{} {}q{} {} {} {}",
                    start.x, start.y, a.x, a.y, end.x, end.y
                )
            }
            (None, _) if x == 0 => write!(path, "V{}", to.y),
            (None, _) => write!(path, "H{}", to.x),
        };
    }
    path
}
