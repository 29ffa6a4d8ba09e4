//! A channel counts its messages, and the threads that can still use each of its ends.

use super::variables::Key;
use super::{Alternative, Deed, Encoder, RegionId, Resource};
use crate::translate::cast::Use;
use crate::translate::step::{Outcome, Step};
use crate::translate::track::{Arc, SpotId, Track};
use crate::{Action, EffectKind, Guard, VariableId};

impl Encoder<'_> {
    pub(super) fn send(
        &self,
        me: RegionId,
        channel: Resource,
        outcome: Outcome,
        hurried: bool,
    ) -> Alternative {
        let content = self.content(channel);
        let count = Key::Messages(channel);
        let backlog = (self.size(channel) != Some(0)).then_some(content);
        let (has_room, put) = match self.size(channel) {
            Some(0) => {
                let awaited = (hurried && !self.scope.is_envelope())
                    .then(|| self.has_waiting_receiver(me, channel));
                let guard = Guard::all([content.is(0)].into_iter().chain(awaited));
                (guard, content.set(me.code()))
            }
            Some(capacity) if self.saturation(count).is_none() => {
                (content.below(capacity), content.increment())
            }
            _ => (Guard::TRUE, self.count_up(count)),
        };
        match outcome {
            Outcome::Done => {
                let sends = self.act(EffectKind::Send, "sends on", &[channel]);
                sends
                    .when(has_room)
                    .then([put])
                    .doing(Deed::Sends { channel, backlog })
            }
            Outcome::Refused => {
                let refusal = self.act(EffectKind::Refused, "finds no room in", &[channel]);
                refusal.when(self.fails(!has_room))
            }
            Outcome::Closed => self.closed(channel, Use::Receive),
        }
    }

    pub(super) fn handover(
        &self,
        me: RegionId,
        channels: &[Resource],
        outcome: Outcome,
    ) -> Vec<Alternative> {
        let offers = |channel| self.content(channel).is(me.code());
        if outcome == Outcome::Done {
            let taken = Guard::all(channels.iter().map(|&it| !offers(it)));
            return vec![Alternative::new("its message is taken".to_owned()).when(taken)];
        }
        let withdrawals = channels.iter().map(|&channel| {
            let withdraws = match outcome {
                Outcome::Closed => self.closed(channel, Use::Receive),
                _ => self.act(EffectKind::Refused, "withdraws from", &[channel]),
            };
            let clear = self.content(channel).set(0);
            let withdraws = withdraws.doing(Deed::Withdraws(channel));
            withdraws.when(offers(channel)).then([clear])
        });
        withdrawals.collect()
    }

    pub(super) fn receive(&self, channel: Resource, outcome: Outcome) -> Vec<Alternative> {
        let content = self.content(channel);
        let failure = match outcome {
            Outcome::Done => {
                let receives = self.act(EffectKind::Receive, "receives from", &[channel]);
                let receives = receives.doing(Deed::Receives(channel));
                return match self.size(channel) {
                    Some(0) => vec![receives.when(content.above(0)).then([content.set(0)])],
                    _ => self.count_down(Key::Messages(channel), receives),
                };
            }
            Outcome::Refused => self.act(EffectKind::Refused, "finds nothing in", &[channel]),
            Outcome::Closed => self.closed(channel, Use::Send),
        };
        vec![failure.when(self.fails(content.is(0)))]
    }

    /// Counts the thread out of the channel ends that it cannot use after this step.
    pub(super) fn close_ends(&self, me: RegionId, arc: &Arc) -> Vec<Action> {
        let closed = self.open_ends(me, arc.from, Some(arc.to));
        closed.into_iter().map(VariableId::decrement).collect()
    }

    /// Counts a thread that is being spawned into the channel ends that it can use.
    pub(super) fn open_ends_of(&self, region: RegionId) -> Vec<Action> {
        let starts = self.region(region).member.track.arcs_from(Track::FIRST);
        let starts = starts
            .iter()
            .filter(|it| matches!(it.act.step, Step::Start));
        let opened = starts.flat_map(|start| self.open_ends(region, start.to, None));
        opened.map(VariableId::increment).collect()
    }

    /// The counts of the ends that the thread can use from `at`, and cannot from `but`.
    fn open_ends(&self, me: RegionId, at: SpotId, but: Option<SpotId>) -> Vec<VariableId> {
        let ends = self.region(me).member.open_ends.iter();
        let ends = ends.filter(|(_, it)| it[at.index()] && but.is_none_or(|but| !it[but.index()]));
        let counts = ends.flat_map(|(&(object, end), _)| {
            let channels = self.resources(me, &[object]).into_iter();
            channels.map(move |channel| self.variable(Key::Open(channel, end)))
        });
        counts.collect()
    }

    fn closed(&self, channel: Resource, end: Use) -> Alternative {
        let verb = match end {
            Use::Send => "finds no sender left on",
            _ => "finds no receiver left on",
        };
        let is_closed = self.variable(Key::Open(channel, end)).is(0);
        self.act(EffectKind::Closed, verb, &[channel])
            .when(self.fails(is_closed))
    }

    fn has_waiting_receiver(&self, me: RegionId, channel: Resource) -> Guard {
        let receivers = self.users(channel, Use::Receive).iter();
        let states = receivers.filter(|&&it| it != me).flat_map(|&receiver| {
            let region = self.region(receiver);
            let mut spots = region.member.uses[&(channel.object, Use::Receive)].clone();
            spots.dedup();
            spots.into_iter().map(|it| Guard::In(region.state(it)))
        });
        Guard::any(states)
    }

    fn content(&self, channel: Resource) -> VariableId {
        self.variable(match self.size(channel) {
            Some(0) => Key::Offer(channel),
            _ => Key::Messages(channel),
        })
    }
}
