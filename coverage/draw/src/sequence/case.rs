//! A generated test case as a sequence.

use super::{Deed, Lifeline, Party, Sequence, Standing, Step};
use crate::Atlas;
use crate::atlas::edge_kind;
use rustc_hash::FxHashMap;
use threadchart_generate::cases::{self, Case};
use threadchart_machine::EffectKind;
use threadchart_pcfg::ObjectId;

#[derive(PartialEq, Eq, Hash)]
enum Name<'a> {
    Thread(&'a str),
    Object(&'a str),
}

impl Sequence {
    /// Its steps have the numbers that `generate` prints.
    pub fn of_case(atlas: &Atlas, case: &Case) -> Self {
        Self::of_steps(atlas, &case.steps)
    }

    pub(super) fn of_steps(atlas: &Atlas, steps: &[cases::Step]) -> Self {
        let mut sequence = Self::default();
        let mut places = FxHashMap::default();
        for step in steps {
            let mut place = |name, lifeline: &dyn Fn() -> Option<Lifeline>| {
                if let Some(&known) = places.get(&name) {
                    return Some(known);
                }
                sequence.lifelines.push(lifeline()?);
                Some(*places.entry(name).or_insert(sequence.lifelines.len() - 1))
            };
            let thread = || Some(atlas.thread_lifeline(&step.thread, step.runner));
            let actor = place(Name::Thread(&step.thread), &thread).unwrap_or(0);
            let deed = step.contact.as_ref().and_then(|(effect, party)| {
                let other = match party {
                    cases::Party::Thread(name, thread) => place(Name::Thread(name), &|| {
                        Some(atlas.thread_lifeline(name, *thread))
                    }),
                    cases::Party::Object(identifier, object) => {
                        place(Name::Object(identifier), &|| {
                            object.map(|it| atlas.object_lifeline(&atlas.pcfg.objects[it].name, it))
                        })
                    }
                };
                Some(deed(*effect, other?))
            });
            sequence.steps.push(Step {
                actor,
                label: step.action.clone(),
                place: (step.place.as_ref())
                    .map(|it| (it.0.clone(), it.1, atlas.file_shown_as(&it.0))),
                deed: deed.unwrap_or(Deed::Local),
                standing: step.reliance.map_or(Standing::Plain, |_| Standing::Assumed),
            });
        }
        sequence.put_objects_among_users();
        sequence
    }

    /// Threads keep their order. Each object goes to the middle of those that use it.
    fn put_objects_among_users(&mut self) {
        let mut users = vec![Vec::new(); self.lifelines.len()];
        for step in &self.steps {
            step.deed
                .other()
                .into_iter()
                .for_each(|it| users[it].push(step.actor));
        }
        let keys =
            (self.lifelines.iter().zip(&mut users).enumerate()).map(|(at, (lifeline, users))| {
                users.sort_unstable();
                users.dedup();
                match lifeline.party {
                    Party::Object(..) if !users.is_empty() => (users[(users.len() - 1) / 2], 1),
                    _ => (at, 0),
                }
            });
        let keys: Vec<_> = keys.collect();
        self.reorder(|it| keys[it]);
    }
}

fn deed(effect: EffectKind, other: usize) -> Deed {
    use EffectKind::*;
    match effect {
        Acquire | AcquireShared | Resume => Deed::Takes(other),
        Release | ReleaseShared | Suspend => Deed::Frees(other),
        Send | Signal | Lost | Spawn => Deed::Gives(other),
        Receive | Wait | Join => Deed::Gets(other),
        Start | Refused | Closed | Exception => Deed::Local,
    }
}

impl Atlas<'_> {
    pub(super) fn object_lifeline(&self, name: &str, object: ObjectId) -> Lifeline {
        let kind = self.pcfg.objects[object].kind;
        let first = self
            .shared_id(object)
            .map(|it| self.shared[it].row.objects[0]);
        Lifeline {
            name: name.to_owned(),
            noun: kind.name().to_owned(),
            party: Party::Object(edge_kind(kind), first),
        }
    }
}
