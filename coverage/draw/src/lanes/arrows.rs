//! Joins the operations by their edges, and adds the far ends that are not yet in a lane.

use super::cards::MOST_LANES;
use super::{Arrow, End, Owner, Row, Sketch};
use crate::atlas::{SharedId, Subject, Tie};
use crate::canvas::Heads;
use std::collections::{BTreeMap, BTreeSet};
use threadchart_ir::Location;
use threadchart_pcfg::{EdgeKind, Point, Site, Usage, counted, series};

/// The most pairs of places on one object, before its own box stands between them.
const PAIRS: usize = 15;
/// The same, where the drawing is of that object.
const OWN_PAIRS: usize = 28;
/// The most arrows that lead to far ends, in all.
const FAR_ENDS: usize = 60;
/// The most threads at a far end that get a lane each.
const PEERS: usize = 6;
const MOST_PEERS: usize = 10;

/// An edge, seen from a row at one of its ends.
struct Reach<'t> {
    tie: &'t Tie<'t>,
    end: usize,
    row: End,
    owner: Owner,
}

type Arrows = BTreeMap<[End; 2], Arrow>;

impl<'a> Sketch<'a> {
    pub fn add_arrows(&mut self) {
        let mut bundles = Vec::from_iter(self.reaches());
        // Starts and joins come first, and locks last.
        let kind = |reaches: &[Reach]| reaches[0].tie.edge.kind;
        bundles.sort_by_key(|it| (it.0.is_some(), kind(&it.1) == EdgeKind::Lock, it.1.len()));
        let mut arrows = Arrows::new();
        for (object, reaches) in bundles {
            match object {
                Some(object) if self.are_many(&reaches, arrows.len()) => {
                    self.add_hub(object, &reaches, &mut arrows);
                }
                _ => reaches
                    .iter()
                    .for_each(|it| self.add_direct(it, &mut arrows)),
            }
        }
        while let Some(([from, to], mut arrow)) = arrows.pop_first() {
            let is_alike = |it: &Arrow| it.blend == arrow.blend && it.kind == arrow.kind;
            if arrows.get(&[to, from]).is_some_and(is_alike) {
                arrows.remove(&[to, from]);
                arrow.heads = Heads::Both;
            }
            self.arrows.push(arrow);
        }
    }

    /// By the object of their row.
    fn reaches(&self) -> BTreeMap<Option<SharedId>, Vec<Reach<'a>>> {
        let mut bundles = BTreeMap::<_, Vec<_>>::new();
        for (lane, own) in self.lanes.iter().enumerate() {
            for (card, function) in own.cards.iter().enumerate() {
                for (index, row) in function.rows.iter().enumerate() {
                    let ties = self.atlas.ties.at(row.site.location);
                    let ties = ties.filter(|(tie, end)| {
                        stands_at(own.owner, tie, *end) && self.is_on_subject(tie)
                    });
                    for (tie, end) in ties {
                        bundles.entry(row.object).or_default().push(Reach {
                            tie,
                            end,
                            row: End::Row {
                                lane,
                                card,
                                row: index,
                            },
                            owner: own.owner,
                        });
                    }
                }
            }
        }
        bundles
    }

    fn is_on_subject(&self, tie: &Tie) -> bool {
        let Subject::Object(object) = self.subject else {
            return true;
        };
        let own = self
            .atlas
            .shared_id(object)
            .map(|it| &self.atlas.shared[it].row.objects);
        (own.into_iter().flatten()).any(|it| tie.edge.objects.binary_search(it).is_ok())
    }

    /// The lanes in which the edge's other end lies, or would.
    fn far_owners(&self, reach: &Reach) -> Vec<Owner> {
        let (tie, end) = (reach.tie, 1 - reach.end);
        let crew = &tie.crews[end];
        let mut owners: Vec<_> = match self.subject {
            Subject::Object(_) => {
                let lanes =
                    (0..self.lanes.len()).filter(|&it| self.find(it, tie.site(end)).is_some());
                let owners = lanes.map(|it| self.lanes[it].owner);
                owners.filter(|&it| stands_at(it, tie, end)).collect()
            }
            Subject::Thread(_) if crew.len() > PEERS => vec![Owner::Many(0)],
            Subject::Program if crew.len() > MOST_LANES => vec![Owner::Many(0)],
            _ => crew.iter().copied().map(Owner::Thread).collect(),
        };
        owners.retain(|&far| match (reach.owner, far) {
            (Owner::Thread(near), Owner::Thread(far)) => {
                let pair = if end == 1 { [near, far] } else { [far, near] };
                self.atlas.can_meet(tie.edge.kind, pair)
            }
            _ => true,
        });
        owners
    }

    fn are_many(&self, reaches: &[Reach], arrows: usize) -> bool {
        let most = match self.subject {
            Subject::Object(_) if self.lanes.len() == 1 => PAIRS / 2,
            Subject::Object(_) => OWN_PAIRS,
            _ => PAIRS.min(FAR_ENDS.saturating_sub(arrows)),
        };
        let mut pairs = BTreeSet::<[(Owner, Location); 2]>::new();
        let mut weight = 0;
        reaches.iter().any(|reach| {
            let [near, far] = [reach.end, 1 - reach.end].map(|end| reach.tie.site(end).location);
            for owner in self.far_owners(reach) {
                let (a, b) = ((reach.owner, near), (owner, far));
                // Far ends that many threads share say little, and each would take a card.
                let is_vague = matches!((reach.owner, owner), (Owner::Thread(_), Owner::Many(_)));
                weight +=
                    usize::from(pairs.insert([a.min(b), a.max(b)])) * if is_vague { 3 } else { 1 };
            }
            weight > most
        })
    }

    fn add_hub(&mut self, object: SharedId, reaches: &[Reach], arrows: &mut Arrows) {
        let hub = End::Hub(self.hubs.len());
        self.hubs.push(object);
        for reach in reaches {
            // A section is at both ends of a lock's edges, so it has one arrow for them all.
            let is_source = reach.end == 0 || reach.tie.edge.kind == EdgeKind::Lock;
            add(
                arrows,
                if is_source {
                    [reach.row, hub]
                } else {
                    [hub, reach.row]
                },
                reach.tie,
            );
        }
        let note = "Where an object has many edges, arrows to its own box stand for them.";
        self.notes.insert(note.to_owned());
    }

    fn add_direct(&mut self, reach: &Reach, arrows: &mut Arrows) {
        let (tie, end) = (reach.tie, 1 - reach.end);
        for mut owner in self.far_owners(reach) {
            let peers = self.lanes.iter().filter(|it| it.is_peer).count();
            if peers >= MOST_PEERS && self.lane_of(owner).is_none() {
                owner = Owner::Many(0);
            }
            let known = self
                .lane_of(owner)
                .and_then(|it| self.find(it, tie.site(end)));
            if known.is_none() && arrows.len() >= 2 * FAR_ENDS {
                self.notes.insert("Some edges found no room.".to_owned());
                continue;
            }
            let far = known.unwrap_or_else(|| {
                let remark = || match owner {
                    Owner::Many(_) => counted(tie.crews[end].len(), "thread"),
                    _ => String::new(),
                };
                self.add_row(owner, self.far_row(tie, end), remark)
            });
            add(
                arrows,
                if end == 1 {
                    [reach.row, far]
                } else {
                    [far, reach.row]
                },
                tie,
            );
        }
    }

    fn far_row(&self, tie: &Tie, end: usize) -> Row {
        let (atlas, site): (_, Site) = (self.atlas, tie.site(end));
        if !matches!(site.point, Point::Instruction(_)) {
            return Row::terminal(site);
        }
        let verb = match tie.edge.kind {
            EdgeKind::Channel => [Usage::Send, Usage::Receive][end].verb(),
            EdgeKind::Signal => [Usage::Signal, Usage::Wait][end].verb(),
            EdgeKind::Lock => Usage::Acquire.verb(),
            EdgeKind::Spawn => "starts",
            EdgeKind::Join => "joins",
        };
        let objects = &tie.edge.objects;
        let what = match objects.first() {
            Some(&object) => atlas.pcfg.objects[object].name.clone(),
            None => series(
                tie.crews[1 - end]
                    .iter()
                    .map(|&it| atlas.thread_name(it).to_owned()),
                "or",
            ),
        };
        Row {
            site,
            kind: Some(tie.edge.kind),
            deed: format!("{verb} {what}"),
            object: objects.iter().find_map(|&it| atlas.shared_id(it)),
        }
    }
}

fn stands_at(owner: Owner, tie: &Tie, end: usize) -> bool {
    match owner {
        Owner::Thread(thread) => tie.has(end, thread),
        Owner::Many(_) | Owner::Nobody => true,
    }
}

fn add(arrows: &mut Arrows, ends: [End; 2], tie: &Tie) {
    let arrow = arrows.entry(ends).or_insert(Arrow {
        ends,
        kind: tie.edge.kind,
        heads: Heads::End,
        blend: tie.blend,
        infeasible: tie.edge.infeasible,
    });
    arrow.blend |= tie.blend;
    arrow.infeasible = tie.edge.infeasible.and(arrow.infeasible);
}
