//! Chooses the subject's own lanes, functions and operations.

use super::{Card, Lane, Owner, Row, Sketch};
use crate::atlas::{Detail, SharedId, Subject};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;
use threadchart_ir::FunctionRef;
use threadchart_pcfg::{
    Event, FrameId, OperationSite, Point, Site, Standing, ThreadId, Usage, counted,
};

pub const MOST_LANES: usize = 12;
/// The most functions in a folded lane, and in an unfolded one.
const CARDS: [usize; 2] = [12, 40];
/// The most operations in one function, and in all of an object's lanes.
const ROWS: usize = 24;
/// The most threads at one of an object's operations that get a lane each.
const RUNNERS: usize = 6;
/// The search of a thread's calls ends after so many frames.
const FRAMES: usize = 3_000;

/// A frame that a thread reaches.
struct Visit {
    frame: FrameId,
    /// The visit that calls it, and the offset of the call.
    caller: Option<(usize, u32)>,
}

impl Sketch<'_> {
    pub fn add_subject(&mut self) {
        let atlas = self.atlas;
        match self.subject {
            Subject::Thread(thread) => self.add_thread(atlas.leader(thread)),
            Subject::Object(object) => atlas
                .shared_id(object)
                .into_iter()
                .for_each(|it| self.add_object(it)),
            Subject::Program if atlas.threads.is_empty() => self.add_functions(),
            Subject::Program => {
                let mut threads = atlas.threads.clone();
                threads.sort_by_key(|&it| (!atlas.is_started(it), atlas.uses_of(it).is_empty()));
                let rest = threads.split_off(MOST_LANES.min(threads.len()));
                threads.into_iter().for_each(|it| self.add_thread(it));
                if !rest.is_empty() {
                    self.cut(format!(
                        "Left out: the lanes of {}.",
                        counted(rest.len(), "thread")
                    ));
                }
            }
        }
    }

    fn cut(&mut self, note: String) {
        self.is_cut = true;
        self.notes.insert(note);
    }

    fn most_cards(&self) -> usize {
        CARDS[usize::from(self.detail == Detail::Unfolded)]
    }

    fn add_functions(&mut self) {
        let pcfg = self.atlas.pcfg;
        let functions = pcfg
            .workspace
            .files
            .indices()
            .flat_map(|it| pcfg.functions_in(it));
        let required = functions.filter(|&it| {
            pcfg.standing(it) == Standing::Required
                && !pcfg.workspace.function(it).body.blocks.is_empty()
        });
        let mut cards: Vec<_> = required.map(|it| Card::new(it, String::new())).collect();
        let rest = cards.split_off(self.most_cards().min(cards.len()));
        if !rest.is_empty() {
            self.cut(format!("Left out: {}.", counted(rest.len(), "function")));
        }
        self.lanes.extend((!cards.is_empty()).then_some(Lane {
            owner: Owner::Nobody,
            is_peer: false,
            cards,
        }));
    }

    /// Those nearest to its entry are chosen, and then put in the order of the calls.
    fn add_thread(&mut self, thread: ThreadId) {
        let (atlas, pcfg) = (self.atlas, self.atlas.pcfg);
        let members = &atlas.groups.of(thread).threads;
        let entries = members.iter().flat_map(|&it| &pcfg.threads[it].entries);
        let mut seen = FxHashSet::default();
        let entries = entries.copied().filter(|&it| seen.insert(it));
        let mut visits: Vec<_> = entries
            .map(|frame| Visit {
                frame,
                caller: None,
            })
            .collect();
        let is_sequential = !visits.iter().any(|it| pcfg.frames[it.frame].synchronises);
        let shows_all = is_sequential && self.detail == Detail::Unfolded;
        let (mut cards, mut first_visits) = (Vec::<Card>::new(), Vec::new());
        let mut next = 0;
        while let Some(&Visit { frame, caller }) = visits.get(next) {
            let frame = &pcfg.frames[frame];
            let mut card = cards.iter().position(|it| it.function == frame.function);
            let known = card.map_or(&[][..], |it| &cards[it].rows);
            let mut rows = self.new_rows(frame.function, &frame.events, known);
            if caller.is_none() && card.is_none() {
                rows.extend(atlas.entry_and_exit(thread, frame.function));
            }
            let is_shown = !rows.is_empty()
                || next == 0
                || self.detail == Detail::Unfolded && (frame.synchronises || shows_all);
            let is_new = card.is_none() && is_shown;
            if is_new && cards.len() == self.most_cards() || next == FRAMES {
                self.cut(
                    "Lanes hold only the functions nearest to their threads' entries.".to_owned(),
                );
                break;
            }
            if is_new {
                let calls = caller.map(|it| pcfg.frames[visits[it.0].frame].function);
                let remark = calls.map(|it| format!("from {}", pcfg.workspace.function_name(it)));
                card = Some(cards.len());
                cards.push(Card::new(frame.function, remark.unwrap_or_default()));
                first_visits.push(next);
            }
            card.into_iter()
                .for_each(|it| cards[it].rows.append(&mut rows));
            for event in &frame.events {
                let targets = event.targets().iter().copied();
                let targets = targets.filter(|&it| shows_all || pcfg.frames[it].synchronises);
                for target in targets.filter(|&it| seen.insert(it)) {
                    let offset = atlas.site(frame.function, event).location.offset;
                    let caller = Some((next, offset));
                    visits.push(Visit {
                        frame: target,
                        caller,
                    });
                }
            }
            next += 1;
        }
        let mut cards: Vec<_> = first_visits.into_iter().zip(cards).collect();
        cards.sort_by_cached_key(|it| path_to(&visits, it.0));
        let mut cards: Vec<_> = cards.into_iter().map(|it| it.1).collect();
        for card in cards.iter_mut().filter(|it| it.rows.len() > ROWS) {
            card.rows.truncate(ROWS);
            self.cut(format!("A function shows at most {ROWS} operations."));
        }
        self.lanes.push(Lane {
            owner: Owner::Thread(thread),
            is_peer: false,
            cards,
        });
    }

    fn new_rows(&self, function: FunctionRef, events: &[Event], known: &[Row]) -> Vec<Row> {
        let mut rows: Vec<Row> = Vec::new();
        for event in events
            .iter()
            .filter(|it| self.atlas.event_kind(&it.kind).is_some())
        {
            let place = self.atlas.site(function, event).location;
            if known.len() + rows.len() <= ROWS
                && !known
                    .iter()
                    .chain(&rows)
                    .any(|it| it.site.location == place)
            {
                rows.extend(self.atlas.operation_row(function, event));
            }
        }
        rows
    }

    fn add_object(&mut self, object: SharedId) {
        let (atlas, shared) = (self.atlas, &self.atlas.shared[object]);
        let operations = shared.row.operations.iter();
        let room = ROWS / operations.len().max(1);
        for operations in operations {
            let end = usize::from(matches!(
                operations.usage,
                Usage::Receive | Usage::Wait | Usage::Read
            ));
            for site in operations.sites.iter().take(room) {
                let row = Row {
                    site: Site {
                        location: site.location,
                        function: site.at.function,
                        point: Point::Instruction(site.at.instruction),
                    },
                    kind: atlas.kind_of(object),
                    deed: format!("{} {}", operations.usage.verb(), shared.name),
                    object: Some(object),
                };
                self.add_operation(row, site, end);
            }
            if operations.sites.len() > room {
                let rest = counted(operations.sites.len() - room, "more place");
                self.cut(format!(
                    "Left out: {rest} where it is {}.",
                    operations.usage.participle()
                ));
            }
        }
    }

    fn add_operation(&mut self, row: Row, site: &OperationSite, end: usize) {
        let sets = site.thread_sets.iter().map(|&it| self.atlas.runners(it));
        let least = sets.clone().map(<[_]>::len).max().unwrap_or(0);
        let threads: BTreeSet<_> = sets.flat_map(|it| it.iter().take(RUNNERS + 1)).collect();
        let owners = threads.iter().map(|&&it| Owner::Thread(it));
        let new_lanes = owners
            .clone()
            .filter(|&it| self.lane_of(it).is_none())
            .count();
        if threads.len() <= RUNNERS && self.lanes.len() + new_lanes <= MOST_LANES {
            for owner in owners {
                self.add_row(owner, row.clone(), String::new);
            }
        } else {
            let remark = || format!("{} or more threads", least.max(threads.len()));
            self.add_row(Owner::Many(end), row, remark);
        }
    }
}

/// The visit of an entry, and then the offsets of the calls that lead from it.
fn path_to(visits: &[Visit], mut visit: usize) -> Vec<u32> {
    let mut path = Vec::new();
    while let Some((caller, offset)) = visits[visit].caller {
        path.push(offset);
        visit = caller;
    }
    path.push(visit as u32);
    path.reverse();
    path
}

impl Card {
    fn new(function: FunctionRef, remark: String) -> Self {
        Self {
            function,
            remark,
            rows: Vec::new(),
        }
    }
}
