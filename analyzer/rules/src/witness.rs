//! Puts a thread's way to an operation into words.

use crate::Context;
use crate::route::{Route, routes_to};
use threadchart_pcfg::{
    AccessPath, EventRef, FrameId, Hold, HoldIn, LockMode, Moment, ObjectId, Origin, Priority,
    Step, StepKind, ThreadId, ThreadKind, Trace,
};

impl Context<'_> {
    /// The thread's start, the route's calls and then `calls`, each with the locks held around it,
    /// and last what it does at `end`.
    pub fn trace(
        &self,
        route: Option<&Route>,
        calls: &[EventRef],
        end: Moment,
        acts: String,
    ) -> Trace {
        let pcfg = self.pcfg;
        let all: Vec<_> = route
            .iter()
            .flat_map(|it| &it.calls)
            .chain(calls)
            .copied()
            .collect();
        let first = all.first().map_or(end.0, |it| it.frame);
        let mut steps = Vec::from_iter(route.map(|it| self.start_of(it.thread, first)));
        let callees = all.iter().skip(1).map(|it| it.frame).chain([end.0]);
        for (&call, callee) in all.iter().zip(callees) {
            let holds = pcfg.possible_holds(call.frame, call.index as usize);
            steps.extend(holds.map(|it| self.holding(it)));
            steps.push(Step {
                kind: StepKind::Calls,
                location: pcfg.location(pcfg.moment(call)),
                message: format!("calls {}", self.quoted_function(callee)),
            });
        }
        let held = pcfg.held_at(end).unwrap_or_default().possibly;
        steps.extend(pcfg.holds(end.0, held).map(|it| self.holding(it)));
        steps.push(Step {
            kind: StepKind::Acts,
            location: pcfg.location(end),
            message: acts,
        });
        Trace {
            thread: route.map(|it| it.thread),
            steps,
        }
    }

    /// For a finding that holds in any thread: the trace of the first that gets there, if any does.
    pub fn any_trace(&self, calls: &[EventRef], end: Moment, acts: String) -> Trace {
        let routes = routes_to(self.pcfg, calls.first().map_or(end.0, |it| it.frame));
        self.trace(routes.first(), calls, end, acts)
    }

    /// The first of the objects, as the source names it.
    pub fn object_name(&self, objects: &[ObjectId]) -> &str {
        objects
            .first()
            .map_or("?", |&it| &self.pcfg.objects[it].name)
    }

    /// An object that is made once has its own name. Any other goes by the field that leads to it,
    /// or by its class.
    pub fn lock_name(&self, objects: &[ObjectId], path: Option<&AccessPath>) -> String {
        let pcfg = self.pcfg;
        let is_single = matches!(objects, [only] if pcfg.objects[*only].origin == Origin::Once);
        let name = path
            .filter(|_| !is_single)
            .and_then(|it| self.pcfg.declared_name(it));
        name.unwrap_or_else(|| self.object_name(objects).to_owned())
    }

    /// A name for a finding's subject, which must not depend on the context that found it.
    pub fn steady_name(&self, hold: &Hold) -> String {
        let declared = hold
            .path
            .as_ref()
            .and_then(|it| self.pcfg.declared_name(it));
        declared.unwrap_or_else(|| self.held_name(hold))
    }

    pub fn held_name(&self, hold: &Hold) -> String {
        self.lock_name(&hold.objects, hold.path.as_ref())
    }

    /// What an operation acts on.
    pub fn operand_name(&self, at: EventRef) -> String {
        let path = self
            .pcfg
            .event(at)
            .operand
            .and_then(|it| self.pcfg.path_of(at.frame, it));
        self.lock_name(self.action(at).map_or(&[], |it| it.1), path.as_ref())
    }

    /// "`Relay.run`", or "a closure in `Relay.run`".
    pub fn quoted_function(&self, frame: FrameId) -> String {
        let name = self.function_name(frame);
        match name.split_once(" in ") {
            Some(("closure", outer)) => format!("a closure in `{outer}`"),
            Some((own, outer)) => format!("`{own}` in `{outer}`"),
            None => format!("`{name}`"),
        }
    }

    fn holding(&self, HoldIn { frame, hold }: HoldIn) -> Step {
        let mode = if hold.mode() == LockMode::Shared {
            " for reading"
        } else {
            ""
        };
        Step {
            kind: StepKind::Holds,
            location: self.pcfg.location((frame, hold.opened)),
            message: format!("holds `{}`{mode}", self.held_name(hold)),
        }
    }

    fn start_of(&self, thread: ThreadId, entry: FrameId) -> Step {
        let (workspace, thread) = (&self.pcfg.workspace, &self.pcfg.threads[thread]);
        let (location, message) = match (thread.start, thread.kind) {
            (Some(start), ThreadKind::Callback) => (
                workspace.location(start),
                "is handed to unseen code".to_owned(),
            ),
            (_, ThreadKind::Handler) => (
                workspace.entry(self.pcfg.frames[entry].function),
                "runs when its interrupt fires".to_owned(),
            ),
            (Some(start), _) => (workspace.location(start), "starts here".to_owned()),
            (None, _) => (
                workspace.entry(self.pcfg.frames[entry].function),
                format!("enters {}", self.quoted_function(entry)),
            ),
        };
        let message = match thread.schedule.placement.map(|it| it.priority) {
            Some(priority @ Priority::Level(_)) => format!("{message}, at {priority}"),
            _ => message,
        };
        Step {
            kind: StepKind::Starts,
            location,
            message,
        }
    }
}
