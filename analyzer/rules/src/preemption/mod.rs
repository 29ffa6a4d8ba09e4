//! When one thread of firmware can run in the middle of another.

mod spinning;
mod switches;
mod turns;

pub(crate) use spinning::{Spin, spins};
pub(crate) use turns::{awaits_between, can_yield_holding};

use crate::context::Context;
use switches::Switches;
use threadchart_pcfg::{HoldIn, Moment, Priority, ThreadId, ThreadKind};

impl Context<'_> {
    /// Whether `intruder` can begin while `victim` is at a place, with these locks. `levels` are the
    /// place and the calls above it.
    pub fn can_interrupt<'p>(
        &self,
        intruder: ThreadId,
        (victim, levels): (ThreadId, &[Moment]),
        mut holds: impl Iterator<Item = HoldIn<'p>>,
    ) -> bool {
        let switches = Switches::of(self.pcfg, intruder);
        self.pcfg.preempts(intruder, victim)
            && !holds.any(|it| self.pcfg.masks(it.hold, intruder))
            && !levels.iter().any(|&it| switches.may_be_off(it))
            && switches.has_come_on(victim, levels)
    }

    /// "handler `TIM2`", or "task `log` (priority 2)".
    pub fn ranked_name(&self, id: ThreadId) -> String {
        let thread = &self.pcfg.threads[id];
        let noun = match thread.kind {
            ThreadKind::Handler => "handler ",
            ThreadKind::Task => "task ",
            _ => "",
        };
        match self.pcfg.priority(id) {
            Some(Priority::Level(level @ 1..)) => {
                format!("{noun}`{}` (priority {level})", thread.name)
            }
            _ => format!("{noun}`{}`", thread.name),
        }
    }
}
