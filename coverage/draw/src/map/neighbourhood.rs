//! One thread or one object, with what comes to it on the left and what it reaches on the right.

use super::{folder_of, more};
use crate::Drawing;
use crate::atlas::{Atlas, SharedId, Use};
use crate::canvas::Tag;
use crate::diagram::{Arrow, Diagram};
use crate::geometry::Direction;
use crate::layered::Reading;
use rustc_hash::FxHashMap;
use threadchart_pcfg::{ThreadId, counted, series};

/// The most on one side of a thread.
const OBJECTS: usize = 14;
const STARTS: usize = 9;
/// The most threads beyond each of those objects. More than that are only counted.
const PEERS: usize = 6;
/// The most threads on one side of an object.
const USERS: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Left,
    Right,
}

struct Sketch<'a> {
    atlas: &'a Atlas<'a>,
    diagram: Diagram,
    /// A thread can stand on both sides.
    threads: FxHashMap<(Side, ThreadId), usize>,
    is_folded: bool,
}

impl Atlas<'_> {
    pub(super) fn around_thread(&self, thread: ThreadId) -> Drawing {
        let mut sketch = Sketch::new(self);
        let centre = sketch.diagram.add(self.thread_tile(thread));
        let mut uses: Vec<_> = self.uses_of(thread).iter().collect();
        let files = &self.pcfg.workspace.files;
        let entry = self.pcfg.threads[thread].entries.last();
        let home =
            entry.map(|&it| folder_of(&files[self.pcfg.frames[it].function.file].shown_path));
        // What its own package makes says most about a thread, and hand-overs more than locks.
        uses.sort_by_cached_key(|it| {
            let shared = &self.shared[it.object];
            let made = &files[shared.row.object(self.pcfg).created.file];
            let (is_foreign, users) =
                (Some(folder_of(&made.shown_path)) != home, shared.uses.len());
            (is_foreign, self.is_lock(it.object), users == 1, users)
        });
        let mut sides = [Vec::new(), Vec::new()];
        for usage in uses {
            let is_mutual = usage.gets.is_some() || self.is_lock(usage.object);
            let is_left = usage.gives.is_none() || is_mutual && sides[0].len() < sides[1].len();
            sides[usize::from(!is_left)].push(usage);
        }
        for (side, uses) in [Side::Left, Side::Right].into_iter().zip(sides) {
            let (shown, rest) = first(&uses, OBJECTS);
            shown
                .iter()
                .for_each(|it| sketch.add_object(side, centre, it));
            let names = rest.iter().map(|it| self.shared[it.object].name);
            sketch.add_more(side, centre, "more object", names);
            sketch.add_starts(side, centre, thread);
        }
        sketch.finish()
    }

    pub(super) fn around_object(&self, object: SharedId) -> Drawing {
        let mut sketch = Sketch::new(self);
        let centre = sketch.diagram.add(self.object_tile(object));
        let mut uses: Vec<_> = self.shared[object].uses.iter().collect();
        uses.sort_by_key(|it| !self.is_started(it.thread));
        let is_lock = self.is_lock(object);
        let mut sides = [Vec::new(), Vec::new()];
        for usage in uses {
            let is_mutual = is_lock || usage.gets.is_some();
            let is_right = usage.gives.is_none() || is_mutual && sides[1].len() < sides[0].len();
            sides[usize::from(is_right)].push(usage);
        }
        for (side, uses) in [Side::Left, Side::Right].into_iter().zip(sides) {
            let (shown, rest) = first(&uses, USERS);
            shown
                .iter()
                .for_each(|it| sketch.add_user(side, centre, it));
            sketch.add_crowd(side, centre, rest, "more thread");
        }
        sketch.finish()
    }
}

/// All, if they are at most `most`; or else the first half of that many, and the rest.
fn first<T>(items: &[T], most: usize) -> (&[T], &[T]) {
    items.split_at(if items.len() > most {
        most / 2
    } else {
        items.len()
    })
}

impl<'a> Sketch<'a> {
    fn new(atlas: &'a Atlas<'a>) -> Self {
        Self {
            atlas,
            diagram: Diagram::default(),
            threads: FxHashMap::default(),
            is_folded: false,
        }
    }

    fn finish(self) -> Drawing {
        let note = "Dashed boxes stand for what is not drawn one by one.";
        let notes = Vec::from_iter(self.is_folded.then(|| note.to_owned()));
        let (canvas, _) = self.diagram.draw(Direction::Across, Reading::Given);
        self.atlas.finish(canvas, notes)
    }

    fn thread(&mut self, side: Side, thread: ThreadId) -> usize {
        let add = || self.diagram.add(self.atlas.thread_tile(thread));
        *self.threads.entry((side, thread)).or_insert_with(add)
    }

    /// Whichever way it points, `inner` lies nearer the centre.
    fn connect(&mut self, side: Side, inner: usize, arrow: Arrow) {
        let runs_right = (arrow.from == inner) == (side == Side::Right);
        self.diagram
            .connect(if runs_right { arrow } else { arrow.turned() });
    }

    fn add_object(&mut self, side: Side, centre: usize, usage: &Use) {
        let atlas = self.atlas;
        let object = self.diagram.add(atlas.object_tile(usage.object));
        self.connect(side, centre, atlas.use_arrow(usage, centre, object));
        let is_lock = atlas.is_lock(usage.object);
        let peers = atlas.shared[usage.object].uses.iter().filter(|it| {
            let answers = usage
                .gives
                .and(it.gets)
                .or(usage.gets.and(it.gives))
                .is_some();
            it.thread != usage.thread && (is_lock || answers)
        });
        match Vec::from_iter(peers) {
            few if few.len() <= PEERS => few.iter().for_each(|it| self.add_user(side, object, it)),
            many => self.add_crowd(side, object, &many, "other thread"),
        }
    }

    fn add_user(&mut self, side: Side, object: usize, usage: &Use) {
        let thread = self.thread(side, usage.thread);
        self.connect(side, object, self.atlas.use_arrow(usage, thread, object));
    }

    fn add_crowd(&mut self, side: Side, object: usize, uses: &[&Use], noun: &str) {
        let names = uses.iter().map(|it| self.atlas.thread_name(it.thread));
        if let Some(crowd) = self.box_for(noun, names) {
            self.connect(side, object, self.atlas.crowd_arrow(uses, crowd, object));
        }
    }

    fn add_more<'n>(
        &mut self,
        side: Side,
        centre: usize,
        noun: &str,
        names: impl ExactSizeIterator<Item = &'n str>,
    ) {
        let tag = Tag::titled(counted(names.len(), noun));
        match (self.box_for(noun, names), side) {
            (Some(rest), Side::Left) => self.diagram.connect(Arrow::new(rest, centre, tag)),
            (Some(rest), Side::Right) => self.diagram.connect(Arrow::new(centre, rest, tag)),
            (None, _) => {}
        }
    }

    fn box_for<'n>(
        &mut self,
        noun: &str,
        names: impl ExactSizeIterator<Item = &'n str>,
    ) -> Option<usize> {
        let words = (names.len() > 0).then(|| counted(names.len(), noun))?;
        self.is_folded = true;
        Some(
            self.diagram
                .add(more(&words, series(names.map(str::to_owned), "and"))),
        )
    }

    /// Those that start it are on the left, and those that it starts on the right.
    fn add_starts(&mut self, side: Side, centre: usize, thread: ThreadId) {
        let atlas = self.atlas;
        let mut others = Vec::from_iter(atlas.starts(thread, usize::from(side == Side::Left)));
        others.sort_by_key(|it| !atlas.is_started(it.0));
        let (shown, rest) = first(&others, STARTS);
        for (other, ties) in shown {
            let place = self.thread(side, *other);
            self.diagram.connect(match side {
                Side::Left => atlas.start_arrow([*other, thread], ties, place, centre),
                Side::Right => atlas.start_arrow([thread, *other], ties, centre, place),
            });
        }
        let noun = match side {
            Side::Left => "more starter",
            Side::Right => "more started thread",
        };
        self.add_more(
            side,
            centre,
            noun,
            rest.iter().map(|it| atlas.thread_name(it.0)),
        );
    }
}
