//! Puts waits, and what they lack, into words.

use super::gates::Want;
use super::hangs::Hang;
use crate::Context;
use threadchart_pcfg::{Action, EventKind, EventRef, ObjectKind, Step, Witness, counted};

/// Operations and senders that one finding points to, for each wait.
const MAX_NOTES: usize = 3;

impl Context<'_> {
    /// "`jobs`", or "thread `writer`".
    pub fn awaited(&self, at: EventRef) -> String {
        match &self.pcfg.event(at).kind {
            EventKind::Operation { objects, .. } => format!("`{}`", self.object_name(objects)),
            EventKind::Join { threads, .. } | EventKind::Spawn { threads } => {
                let thread = threads.first().map(|&it| &self.pcfg.threads[it]);
                let is_task =
                    thread.is_some_and(|it| it.kind == threadchart_pcfg::ThreadKind::Task);
                format!(
                    "{} `{}`",
                    if is_task { "task" } else { "thread" },
                    thread.map_or("?", |it| &it.name)
                )
            }
            EventKind::Call { .. } => String::new(),
        }
    }

    pub fn awaited_kind(&self, at: EventRef) -> Option<ObjectKind> {
        Some(self.pcfg.objects[*self.action(at)?.1.first()?].kind)
    }

    /// "waits for a message on `jobs`".
    pub fn waiting(&self, at: EventRef) -> String {
        let what = self.awaited(at);
        match (self.action(at), self.awaited_kind(at)) {
            (Some((Action::Send(_), _)), _) => format!("waits for room in {what}"),
            (_, Some(ObjectKind::Channel)) => format!("waits for a message on {what}"),
            (_, Some(ObjectKind::Semaphore)) => format!("waits for a permit of {what}"),
            (_, Some(ObjectKind::Barrier)) => format!("waits for the other parties at {what}"),
            (_, Some(ObjectKind::Latch)) => format!("waits for {what} to reach zero"),
            (_, Some(_)) => format!("waits on {what}"),
            (_, None) => format!("waits for {what} to end"),
        }
    }

    /// "send to `jobs`".
    pub fn ending(&self, at: EventRef) -> String {
        let verb = match (self.action(at), self.awaited_kind(at)) {
            (Some((Action::Send(_), _)), _) => "send to",
            (_, Some(ObjectKind::Channel)) => "receive from",
            (_, Some(ObjectKind::Semaphore)) => "release",
            (_, Some(ObjectKind::Barrier)) => "arrive at",
            (_, Some(ObjectKind::Latch)) => "count down",
            _ => "signal",
        };
        format!("{verb} {}", self.awaited(at))
    }

    /// What identifies a wait when lines move.
    pub fn wait_subject(&self, at: EventRef) -> String {
        let awaited = self.awaited(at).replace('`', "");
        // The number of a thread changes when another of its name is added.
        let unnumbered = awaited.split(" #").next().unwrap_or_default();
        format!("{unnumbered} in {}", self.function_name(at.frame))
    }

    pub fn witness_of_hang(&self, hang: &Hang) -> Witness {
        let (pcfg, mut witness) = (self.pcfg, Witness::default());
        let mut note = |location, message: String| {
            let step = Step::note(location, message);
            if !witness.notes.contains(&step) {
                witness.notes.push(step);
            }
        };
        let mut traces = Vec::new();
        for (need, lack) in &hang.waits {
            let (at, what) = (pcfg.moment(need.operation), self.awaited(need.operation));
            match need.want {
                Want::Room { .. } => note(
                    pcfg.location(at),
                    format!("{what} is queued here, and gets no thread"),
                ),
                Want::Disconnection(_) => traces.push(self.any_trace(
                    &[],
                    at,
                    format!("receives from {what} until its last sender is dropped"),
                )),
                _ => traces.push(self.any_trace(&[], at, self.waiting(need.operation))),
            }
            for &other in lack.held_up.iter().chain(&need.join) {
                traces.push(self.any_trace(&[], pcfg.moment(other), self.waiting(other)));
            }
            for &ender in lack.unreached.iter().take(MAX_NOTES) {
                note(
                    pcfg.location(pcfg.moment(ender)),
                    format!("this would {}, but no thread gets here", self.ending(ender)),
                );
            }
            for &made in lack.senders.iter().take(MAX_NOTES) {
                note(pcfg.location(made), "this sender is still alive".to_owned());
            }
            if let Some(pool) = lack.full_pool {
                note(
                    pcfg.location(pool.made),
                    format!("the executor has {}", counted(pool.size as usize, "thread")),
                );
            }
            if let Some(&object) = self
                .action(need.operation)
                .and_then(|it| it.1.first())
                .filter(|_| lack.senders.is_empty())
            {
                note(pcfg.objects[object].created, format!("{what} is made here"));
            }
        }
        Witness { traces, ..witness }
    }
}
