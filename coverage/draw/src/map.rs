//! The map of threads and the objects between them.

mod neighbourhood;
mod packages;

use crate::Drawing;
use crate::atlas::{Atlas, SharedId, Subject, Tie, Use};
use crate::canvas::{Canvas, Form, Heads, Tag, Tile};
use crate::diagram::{Arrow, Diagram};
use crate::geometry::{Direction, Size, size};
use crate::layered::Reading;
use crate::status::Blend;
use crate::text::Text;
use petgraph::unionfind::UnionFind;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use threadchart_pcfg::{EdgeKind, ThreadId, Usage, counted};

/// A map with more boxes than this is folded.
const MOST_BOXES: usize = 90;
/// So is one with more arrows than this, beyond those that a tree would have.
const MOST_CYCLES: usize = 45;
/// The room that a page is likely to give it.
const WINDOW: Size = size(1100, 800);

/// Some threads and objects, and all the arrows between them.
struct Network {
    boxes: Vec<Tile>,
    arrows: Vec<Arrow>,
}

impl Atlas<'_> {
    /// Threads and the objects between them; for a thread or an object, its neighbourhood.
    pub fn map(&self, subject: Subject) -> Drawing {
        match subject {
            Subject::Program => self.program_map(),
            Subject::Thread(thread) => self.around_thread(self.leader(thread)),
            Subject::Object(object) => match self.shared_id(object) {
                Some(object) => self.around_object(object),
                None => self.finish(remark("no thread shares it"), Vec::new()),
            },
        }
    }

    fn program_map(&self) -> Drawing {
        let mut objects: Vec<_> = self.shared.indices().collect();
        objects.retain(|&it| self.kind_of(it).is_some());
        let uses = objects.iter().flat_map(|&it| &self.shared[it].uses);
        let threads = (self.groups).leaders(uses.map(|it| it.thread).chain(self.threads.clone()));
        if threads.is_empty() && objects.is_empty() {
            return self.finish(remark("no threads"), Vec::new());
        }
        if let Some(whole) = self.readable_network(&threads, &objects) {
            return self.finish(whole.draw(WINDOW), Vec::new());
        }
        let (started, assumed): (Vec<_>, Vec<_>) =
            threads.iter().partition(|&&it| self.is_started(it));
        let used = started.iter().flat_map(|&it| self.uses_of(it));
        let used = Vec::from_iter(BTreeSet::from_iter(used.map(|it| it.object)));
        match self.readable_network(&started, &used) {
            Some(own) if !used.is_empty() => {
                let note = format!(
                    "Left out: {} that the source does not start, and {} that only they use.",
                    counted(assumed.len(), "thread"),
                    counted(objects.len() - used.len(), "object"),
                );
                self.finish(own.draw(WINDOW), vec![note])
            }
            _ => self.map_by_package(&threads, &objects),
        }
    }

    fn is_lock(&self, object: SharedId) -> bool {
        self.kind_of(object) == Some(EdgeKind::Lock)
    }

    fn readable_network(&self, threads: &[ThreadId], objects: &[SharedId]) -> Option<Network> {
        let boxes = threads.len() + objects.len();
        let network = (boxes <= MOST_BOXES).then(|| self.network(threads, objects))?;
        (network.arrows.len() <= boxes + MOST_CYCLES).then_some(network)
    }

    fn network(&self, threads: &[ThreadId], objects: &[SharedId]) -> Network {
        let places: BTreeMap<_, _> = threads.iter().copied().zip(0..).collect();
        let mut boxes: Vec<_> = threads.iter().map(|&it| self.thread_tile(it)).collect();
        let mut arrows = Vec::new();
        for &object in objects {
            for usage in &self.shared[object].uses {
                let thread = places.get(&usage.thread);
                arrows.extend(thread.map(|&it| self.use_arrow(usage, it, boxes.len())));
            }
            boxes.push(self.object_tile(object));
        }
        for (&starter, &from) in &places {
            for (started, ties) in self.starts(starter, 0) {
                let to = places.get(&started).filter(|&&it| it != from);
                arrows.extend(to.map(|&to| self.start_arrow([starter, started], &ties, from, to)));
            }
        }
        Network { boxes, arrows }
    }

    /// The threads at the other end of the spawns that have this thread at `end`.
    fn starts(&self, thread: ThreadId, end: usize) -> BTreeMap<ThreadId, Vec<&Tie<'_>>> {
        let mut others = BTreeMap::<_, Vec<_>>::new();
        for tie in self.ties.starts(thread, end) {
            for &other in tie.crews[1 - end].iter() {
                let pair = if end == 0 {
                    [thread, other]
                } else {
                    [other, thread]
                };
                if self.can_meet(EdgeKind::Spawn, pair) {
                    others.entry(other).or_default().push(tie);
                }
            }
        }
        others
    }

    fn start_arrow(&self, ends: [ThreadId; 2], ties: &[&Tie], from: usize, to: usize) -> Arrow {
        let [starter, started] = ends.map(|it| self.thread_name(it));
        let places = [0, 1].map(|end| ties.first().map(|it| self.line(it.site(end).location)));
        let tag = Tag {
            to: places[1],
            kind: Some(EdgeKind::Spawn),
            status: self.status(ties.iter().map(|it| it.blend).collect()),
            ..self.tag(&format!("{starter} starts {started}"), places[0])
        };
        Arrow {
            weight: 1,
            ..Arrow::new(from, to, tag)
        }
    }

    /// It points to the object, unless the thread only gets something from it.
    fn use_arrow(&self, usage: &Use, thread: usize, object: usize) -> Arrow {
        let shared = &self.shared[usage.object];
        let usages = || usage.gives.into_iter().chain(usage.gets);
        let verbs = Vec::from_iter(usages().map(Usage::verb)).join(" and ");
        let sites = (shared.row.operations.iter())
            .filter(|it| usages().any(|usage| usage == it.usage))
            .flat_map(|it| &it.sites);
        let is_there = |threads: &[ThreadId]| threads.binary_search(&usage.thread).is_ok();
        let mut sites =
            sites.filter(|it| it.thread_sets.iter().any(|&it| is_there(self.runners(it))));
        let title = format!("{} {verbs} {}", self.thread_name(usage.thread), shared.name);
        let kind = self.kind_of(usage.object);
        let is_lock = self.is_lock(usage.object);
        let ends = [usage.gives.is_some(), usage.gets.is_some() || is_lock];
        let tag = Tag {
            kind,
            status: self.status_in(usage.thread, self.ties.blend(usage.object, ends, is_there)),
            to: Some(self.line(shared.row.object(self.pcfg).created)),
            ..self.tag(&title, sites.next().map(|it| self.line(it.location)))
        };
        let mut arrow = match usage.gives {
            Some(_) => Arrow::new(thread, object, tag),
            None => Arrow::new(object, thread, tag),
        };
        if usages().count() > 1 {
            arrow.heads = Heads::Both;
        } else if kind == Some(EdgeKind::Channel) {
            arrow.weight = 6;
        }
        arrow
    }

    /// To a box that stands for several threads.
    fn crowd_arrow(&self, uses: &[&Use], crowd: usize, object: usize) -> Arrow {
        let together = Use {
            gives: uses.iter().find_map(|it| it.gives),
            gets: uses.iter().find_map(|it| it.gets),
            ..*uses[0]
        };
        let mut arrow = self.use_arrow(&together, crowd, object);
        let has_any = |crew: &[_]| uses.iter().any(|it| crew.binary_search(&it.thread).is_ok());
        let blend: Blend = self.ties.blend(together.object, [true; 2], has_any);
        arrow.tag.status = self.status(blend);
        let name = self.shared[together.object].name;
        arrow.tag.title = format!("{name} and {}", counted(uses.len(), "thread"));
        arrow
    }
}

impl Network {
    /// Its connected parts are laid out one by one, the largest first.
    fn draw(self, window: Size) -> Canvas {
        let mut connected = UnionFind::new(self.boxes.len());
        for arrow in &self.arrows {
            connected.union(arrow.from, arrow.to);
        }
        let mut parts = BTreeMap::<usize, Diagram>::new();
        let boxes = self.boxes.into_iter().enumerate();
        let places = boxes.map(|(at, tile)| parts.entry(connected.find(at)).or_default().add(tile));
        let places: Vec<_> = places.collect();
        for arrow in self.arrows {
            let part = parts.entry(connected.find(arrow.from)).or_default();
            let (from, to) = (places[arrow.from], places[arrow.to]);
            part.connect(Arrow { from, to, ..arrow });
        }
        let parts = parts.into_values();
        let mut parts = Vec::from_iter(parts.map(|it| best_fitting(it, window)));
        parts.sort_by_key(|it| Reverse(it.size.height));
        let widest = parts.iter().map(|it| it.size.width).max().unwrap_or(0);
        Canvas::shelves(&parts, widest.max(window.width), 24)
    }
}

/// Down or across, whichever must shrink less to fit.
fn best_fitting(diagram: Diagram, window: Size) -> Canvas {
    let [down, across] = [Direction::Down, Direction::Across]
        .map(|it| diagram.clone().draw(it, Reading::Downstream).0);
    let excess = |it: &Canvas| {
        (it.size.width * window.height)
            .max(it.size.height * window.width)
            .max(window.width * window.height)
    };
    std::cmp::min_by_key(down, across, excess)
}

/// A box that stands for what is not drawn.
fn more(words: &str, title: String) -> Tile {
    Tile::new(Form::More, [Text::small(words)], Tag::titled(title))
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |it| it.0)
}

fn remark(words: &str) -> Canvas {
    Canvas::of(&more(words, words.to_owned()))
}
