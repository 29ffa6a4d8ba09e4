//! The arrows between functions: calls and synchronisation.

use super::lanes::{Layout, thread_names};
use super::{Arrow, Course, Form, Label, Line, Picture, ShapeId};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use threadchart_ir::FunctionRef;
use threadchart_pcfg::{
    EdgeKind, EventKind, Instances, ObjectId, Pcfg, Point, Selection, Site, ThreadGroups, ThreadId,
    series,
};

/// The most arrows for one object before a hub takes their place, if it saves any.
const DIRECT_ARROWS: usize = 6;

pub fn add_calls(pcfg: &Pcfg, layout: &Layout, picture: &mut Picture) {
    let mut calls = BTreeSet::new();
    for caller in layout.functions.values() {
        for frame in caller.frames.iter().map(|&it| &pcfg.frames[it]) {
            let running = &pcfg.thread_sets[frame.threads];
            let copies = caller
                .copies
                .iter()
                .filter(|copy| match layout.lanes[copy.lane][..] {
                    [only] => running.contains(only),
                    _ => true,
                });
            for (&copy, event) in
                copies.flat_map(|copy| frame.events.iter().map(move |event| (copy, event)))
            {
                let EventKind::Call { targets, .. } = &event.kind else {
                    continue;
                };
                let callees = targets
                    .iter()
                    .filter_map(|&it| layout.functions.get(&pcfg.frames[it].function));
                for callee in callees {
                    let own = callee.copies.iter().find(|it| it.lane == copy.lane);
                    if let Some(&target) = own.or(callee.copies.first()) {
                        calls.insert((
                            caller.shape(copy, Point::Instruction(event.at)),
                            callee.shape(target, Point::Entry),
                        ));
                    }
                }
            }
        }
    }
    let arrows = calls.into_iter().map(|(from, to)| Arrow {
        from,
        to,
        label: Label::default(),
        line: Line::Call,
    });
    picture.arrows.extend(arrows);
}

/// The arrows of one kind on the same objects, and whether each is feasible.
type Bundle = BTreeMap<(ShapeId, ShapeId), bool>;

pub fn add_synchronisation(
    pcfg: &Pcfg,
    selection: &Selection,
    layout: &Layout,
    picture: &mut Picture,
) {
    let shown = selection.listed_threads(pcfg);
    let is_shown = |thread: &ThreadId| shown[thread.index()];
    let mut ends = Ends {
        pcfg,
        layout,
        groups: ThreadGroups::new(pcfg),
        shown: &is_shown,
        elsewhere: FxHashMap::default(),
    };
    let mut bundles: BTreeMap<(EdgeKind, String, Option<ObjectId>), Bundle> = BTreeMap::new();
    let in_tests = |threads: &[ThreadId]| !threads.iter().any(is_shown);
    for edge in pcfg
        .sync_edges()
        .iter()
        .filter(|edge| selection.has_edge(edge))
    {
        let mut sources = ends.drawn(edge.from, &edge.from_threads);
        let mut targets = ends.drawn(edge.to, &edge.to_threads);
        if sources.is_empty() && targets.is_empty()
            || in_tests(&edge.from_threads)
            || in_tests(&edge.to_threads)
        {
            continue;
        }
        if sources.is_empty() {
            sources.push((
                None,
                ends.elsewhere(edge.from.function, &edge.from_threads, picture),
            ));
        }
        if targets.is_empty() {
            targets.push((
                None,
                ends.elsewhere(edge.to.function, &edge.to_threads, picture),
            ));
        }
        let objects: Vec<_> = edge
            .objects
            .iter()
            .copied()
            .filter(|&it| selection.has_object(it))
            .collect();
        let key = (
            edge.kind,
            caption(pcfg, edge.kind, &objects),
            objects.first().copied(),
        );
        let bundle = bundles.entry(key).or_default();
        for &(from_lane, from) in &sources {
            let apart = |lane: Option<usize>| {
                lane != from_lane || lane.is_none_or(|it| !ends.is_one_thread(it))
            };
            for &(_, to) in targets.iter().filter(|target| apart(target.0)) {
                *bundle.entry((from, to)).or_default() |= edge.infeasible.is_none();
            }
        }
    }
    for ((kind, caption, object), bundle) in bundles {
        let places: BTreeSet<_> = bundle.keys().flat_map(|&(from, to)| [from, to]).collect();
        let direct = merge_opposites(&bundle);
        let mut label = caption.as_str();
        let arrows = if object.is_some() && direct.len() > DIRECT_ARROWS.max(places.len()) {
            let hub =
                picture.add_outside(Label::new([std::mem::take(&mut label)]), Form::Hub(kind));
            merge_opposites(&through(hub, &bundle))
        } else {
            direct
        };
        let arrows = arrows.into_iter().map(|(from, to, course)| Arrow {
            from,
            to,
            label: Label::new([label]),
            line: Line::Sync(kind, course),
        });
        picture.arrows.extend(arrows);
    }
}

fn caption(pcfg: &Pcfg, kind: EdgeKind, objects: &[ObjectId]) -> String {
    let names: BTreeSet<_> = objects
        .iter()
        .map(|&it| pcfg.objects[it].name.clone())
        .collect();
    format!("{} {}", kind.name(), series(names.into_iter(), "or"))
        .trim_end()
        .to_owned()
}

fn through(hub: ShapeId, bundle: &Bundle) -> Bundle {
    let mut spokes = Bundle::new();
    for (&(from, to), &feasible) in bundle {
        for spoke in [(from, hub), (hub, to)] {
            *spokes.entry(spoke).or_default() |= feasible;
        }
    }
    spokes
}

/// Two feasible arrows between the same shapes become one with two heads.
fn merge_opposites(bundle: &Bundle) -> Vec<(ShapeId, ShapeId, Course)> {
    let arrows = bundle.iter().filter_map(|(&(from, to), &feasible)| {
        let returns = from != to && bundle.get(&(to, from)) == Some(&true);
        match (feasible, returns) {
            (true, true) => (from < to).then_some((from, to, Course::BothWays)),
            (true, false) => Some((from, to, Course::OneWay)),
            (false, _) => Some((from, to, Course::Infeasible)),
        }
    });
    arrows.collect()
}

struct Ends<'a> {
    pcfg: &'a Pcfg,
    layout: &'a Layout,
    groups: ThreadGroups,
    shown: &'a dyn Fn(&ThreadId) -> bool,
    elsewhere: FxHashMap<FunctionRef, ShapeId>,
}

impl Ends<'_> {
    /// The lanes and shapes in which any of the threads stand at the site.
    fn drawn(&self, site: Site, threads: &[ThreadId]) -> Vec<(Option<usize>, ShapeId)> {
        let Some(drawn) = self.layout.functions.get(&site.function) else {
            return Vec::new();
        };
        let copies = drawn.copies.iter().filter(|copy| {
            let lane = &self.layout.lanes[copy.lane];
            threads
                .iter()
                .any(|thread| lane.binary_search(thread).is_ok())
        });
        copies
            .map(|&copy| (Some(copy.lane), drawn.shape(copy, site.point)))
            .collect()
    }

    fn elsewhere(
        &mut self,
        function: FunctionRef,
        threads: &[ThreadId],
        picture: &mut Picture,
    ) -> ShapeId {
        *self.elsewhere.entry(function).or_insert_with(|| {
            let leaders = self
                .groups
                .leaders(threads.iter().copied().filter(self.shown));
            let lines = [
                self.pcfg.workspace.function_name(function),
                format!("on {}", thread_names(self.pcfg, &leaders)),
            ];
            picture.add_outside(Label::new(lines), Form::Elsewhere)
        })
    }

    fn is_one_thread(&self, lane: usize) -> bool {
        matches!(self.layout.lanes[lane][..], [only] if self.pcfg.threads[only].instances == Instances::One)
    }
}
