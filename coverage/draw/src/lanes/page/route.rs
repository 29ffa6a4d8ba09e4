//! The ports, the points and the tooltip of each arrow.

use super::{PITCH, Page};
use crate::canvas::{Heads, Tag};
use crate::geometry::{Point, point, spread};
use crate::lanes::{Arrow, End, Sketch};

impl Page<'_> {
    /// Where each arrow leaves and arrives. Those on one side of a box are in the order of their ways.
    pub fn ports(&self, passes: &[Vec<(usize, i32)>], tracks: &[Option<i32>]) -> Vec<[Point; 2]> {
        let mut wishes = Vec::new();
        for (index, arrow) in self.sketch.arrows.iter().enumerate() {
            let next = [passes[index].first(), passes[index].last()];
            for end in [0, 1] {
                let (near, far) = (arrow.ends[end], arrow.ends[1 - end]);
                let (column, rect) = (self.column_of(near), self.rect(near));
                let is_left = match tracks[index] {
                    Some(_) => self.has_tracks_left(column),
                    None => self.column_of(far) < column,
                };
                let towards = next[end].map_or(self.level(far), |it| it.1);
                // Nested arrows do not cross if the innermost is nearest to where they turn.
                let order = match tracks[index] {
                    Some(track) => (towards - rect.centre().y).signum() * (1_000_000 - track),
                    None => towards - rect.centre().y,
                };
                let x = if is_left { rect.x } else { rect.right() };
                wishes.push(((x, rect.y, rect.height), order, index, end));
            }
        }
        wishes.sort_unstable();
        let mut ports = vec![[Point::default(); 2]; passes.len()];
        for side in wishes.chunk_by(|a, b| a.0 == b.0) {
            let (x, top, height) = side[0].0;
            let mut levels = vec![top + height / 2; side.len()];
            spread(&mut levels, [top + 5, top + height - 5], PITCH + 1);
            side.iter()
                .zip(levels)
                .for_each(|(it, y)| ports[it.2][it.3] = point(x, y));
        }
        ports
    }

    pub fn route(
        &self,
        arrow: &Arrow,
        ports: [Point; 2],
        passes: &[(usize, i32)],
        track: Option<i32>,
    ) -> Vec<Point> {
        let [from, to] = arrow.ends.map(|it| self.column_of(it));
        if let Some(track) = track {
            let own = &self.columns[from];
            let x = match self.has_tracks_left(from) {
                true => own.x - track * PITCH,
                false => own.x + own.width + track * PITCH,
            };
            return vec![
                ports[0],
                point(x, ports[0].y),
                point(x, ports[1].y),
                ports[1],
            ];
        }
        let (enters, leaves) = if from < to { (0, 1) } else { (1, 0) };
        let mut points = vec![ports[0], point(self.reach(from)[leaves], ports[0].y)];
        for &(column, y) in passes {
            points.extend([enters, leaves].map(|side| point(self.reach(column)[side], y)));
        }
        points.extend([point(self.reach(to)[enters], ports[1].y), ports[1]]);
        points
    }
}

impl Sketch<'_> {
    pub(super) fn tag(&self, arrow: &Arrow) -> Tag {
        let atlas = self.atlas;
        let [at, to] = arrow.ends.map(|end| match (self.row(end), end) {
            (Some(row), _) => Some(atlas.line(row.site.location)),
            (None, End::Hub(hub)) => {
                Some(atlas.line(atlas.shared[self.hubs[hub]].row.object(atlas.pcfg).created))
            }
            _ => None,
        });
        let [first, second] = [(arrow.ends[0], at), (arrow.ends[1], to)].map(|it| match it {
            (End::Hub(hub), _) => atlas.shared[self.hubs[hub]].name.to_owned(),
            (_, place) => place.map(|it| atlas.place(it)).unwrap_or_default(),
        });
        let sign = if arrow.heads == Heads::Both {
            '↔'
        } else {
            '→'
        };
        let mut title = format!("{}: {first} {sign} {second}", arrow.kind.name());
        title.extend(arrow.infeasible.into_iter().flat_map(|it| ["\n", it]));
        Tag {
            at,
            to,
            kind: Some(arrow.kind),
            status: atlas.status(arrow.blend),
            ..Tag::titled(title)
        }
    }
}
