//! How a thread came by an object, and whether any other can have it yet.

use super::Search;
use super::keys::Key;
use super::steps::{Role, Token};
use super::ways::{Climb, Root};
use threadchart_ir::InstructionId;
use threadchart_pcfg::{Access, AccessPath, Datum, EventKind, FrameId, Moment, PathRoot};
use threadchart_resolve::{
    Call, Flow, FunctionKey, Making, Member, Source, Statement, Target, Var,
};

impl Search<'_> {
    /// The thread took the collection out of its field, and put another in its place.
    pub(super) fn is_detached(&self, datum: &Datum, access: Access, climb: &Climb) -> bool {
        let (pcfg, frame) = (self.pcfg, access.at.0);
        let Some((var, field)) = access
            .var
            .zip(datum.field)
            .filter(|_| datum.kind.is_object())
        else {
            return false;
        };

        let got = pcfg
            .summary(frame)
            .statements
            .iter()
            .find(|it| match &it.flow {
                Flow::Load { dest, .. } | Flow::LoadStatic { dest, .. } => *dest == Some(var),
                Flow::Call(call) => call.dest == Some(var),
                _ => false,
            });
        let is_holder = |token| matches!(token, Token::Flag(id) if pcfg.sharing.data[id].field == Some(field) && !pcfg.sharing.data[id].kind.is_object());
        self.levels(access.at, climb).into_iter().any(|(own, at)| {
            self.steps(own).iter().any(|it| {
                it.role == Role::Gives
                    && it.at < at
                    && is_holder(it.token)
                    && got.is_none_or(|got| own == frame && got.at <= it.at)
            })
        })
    }

    /// Where the frame makes the object in a variable, itself or through a factory.
    pub(super) fn making_of(&self, frame: FrameId, var: Var) -> Option<InstructionId> {
        self.making_within(frame, var, 3)
    }

    fn making_within(&self, frame: FrameId, var: Var, depth: u8) -> Option<InstructionId> {
        let summary = self.pcfg.summary(frame);
        if summary.variables[var].source != Source::Other {
            return None;
        }
        let makes = |it: &&Statement| match &it.flow {
            Flow::Make { dest, what } => {
                *dest == var && matches!(what, Making::Instance(_) | Making::Blank(_))
            }
            Flow::Call(call) if call.dest == Some(var) && depth > 0 => {
                let events = self.pcfg.frames[frame].events_at(it.at).iter();
                let mut callees = events.flat_map(|it| it.targets());
                callees.any(|&callee| self.returns_new(callee, depth - 1))
            }
            _ => false,
        };
        let find = || Some(summary.statements.iter().find(makes)?.at);
        self.makings.get_or((frame, var, depth), find)
    }

    fn returns_new(&self, frame: FrameId, depth: u8) -> bool {
        let summary = self.pcfg.summary(frame);
        let returned = summary.returned();
        let is_new = |var| {
            let mut uses = summary.statements.iter();
            self.making_within(frame, var, depth).is_some()
                && !uses.any(|it| self.publishes(frame, it, var))
        };
        let mut returned = returned.peekable();
        returned.peek().is_some() && returned.all(is_new)
    }

    pub(super) fn is_unpublished(&self, (frame, at): Moment, path: Option<&AccessPath>) -> bool {
        let Some(PathRoot::Variable(own, var)) = path.map(|it| it.root) else {
            return false;
        };
        let Some(made) = (own == frame).then(|| self.making_of(frame, var)).flatten() else {
            return false;
        };
        let statements = &self.pcfg.summary(frame).statements;
        let mut publishing = statements
            .iter()
            .filter(|it| self.publishes(frame, it, var));
        !publishing.any(|it| match it.at == at {
            true => self.starts_thread((frame, at)),
            false => at != made && self.leads((frame, it.at), at, Some(made)),
        })
    }

    fn publishes(&self, frame: FrameId, statement: &Statement, var: Var) -> bool {
        match &statement.flow {
            Flow::Store { value, .. } | Flow::StoreStatic { value, .. } => *value == Some(var),
            Flow::Call(call) => {
                call.arguments.iter().any(|it| it.var == Some(var))
                    || call.receiver == Some(var) && self.starts_thread((frame, statement.at))
            }
            Flow::Make { what, .. } => {
                let declarations = &self.pcfg.declarations;
                let captures = |&key: &FunctionKey| {
                    declarations.summaries[key]
                        .captures
                        .iter()
                        .any(|it| it.outer == var)
                };
                match what {
                    Making::Closure(key) => captures(key),
                    Making::Instance(ty) => declarations.types[*ty].members.iter().any(captures),
                    _ => false,
                }
            }
            _ => false,
        }
    }

    fn starts_thread(&self, (frame, at): Moment) -> bool {
        self.pcfg.frames[frame].events_at(at).iter().any(|event| {
            matches!(event.kind, EventKind::Spawn { .. })
                || event
                    .targets()
                    .iter()
                    .any(|it| self.index.starters.contains(it))
        })
    }

    pub(super) fn root_of(&self, access: Access, climb: &Climb) -> Root {
        let (pcfg, levels) = (self.pcfg, self.levels(access.at, climb));
        let (frame, var) = match climb.path.as_ref().map(|it| it.root) {
            Some(PathRoot::Variable(frame, var)) => (frame, var),
            None if access.var.is_some() => return Root::Loose,
            _ => return Root::Global,
        };
        let (summary, level) = (
            pcfg.summary(frame),
            levels.iter().position(|it| it.0 == frame),
        );
        let has_receiver = pcfg.declarations.functions[pcfg.frames[frame].key].has_receiver;
        let is_found = |at: InstructionId, kinds: &[Key]| {
            level.is_some_and(|it| kinds.contains(&self.key_at((frame, at), &levels[it + 1..])))
        };
        match summary.variables[var].source {
            Source::Parameter(0) if has_receiver && frame == climb.entry => Root::Receiver,
            Source::Member(base, Member::Named(_)) => {
                let mut loads = summary.statements.iter();
                let load = loads.find(|it| {
                    matches!(it.flow, Flow::Load { dest, base: own, .. } if dest == Some(var) && own == base)
                });
                match load.is_some_and(|it| is_found(it.at, &[Key::Scattered])) {
                    true => Root::Found,
                    false => Root::Loose,
                }
            }
            Source::Each(_) => Root::Loose,
            Source::Content(base) => match summary.call_that_sets(var) {
                Some((at, call)) if !call.arguments.is_empty() && self.is_map(frame, base) => {
                    let is_shared = level
                        .is_some_and(|it| self.key_at((frame, at), &levels[it + 1..]) != Key::Own);
                    match is_shared && !self.takes_at((frame, at)) {
                        true => Root::Found,
                        false => Root::Loose,
                    }
                }
                Some((at, _)) if is_found(at, &[Key::Scattered]) => Root::Found,
                _ => Root::Loose,
            },
            _ if level.is_none() => Root::Captured,
            _ if self.making_of(frame, var).is_some() => Root::Made,
            _ => match summary.call_that_sets(var) {
                Some((at, call)) if self.gives_static((frame, at), call) => Root::Global,
                _ => Root::Loose,
            },
        }
    }

    /// A call such as `getInstance()`.
    fn gives_static(&self, (frame, at): Moment, call: &Call) -> bool {
        let Target::Function(key) = call.target else {
            return false;
        };
        let summary = &self.pcfg.declarations.summaries[key];
        let mut returned = summary.returned();
        let is_static = |var: Var| {
            matches!(
                summary.variables[var].source,
                Source::Static(_) | Source::Several
            )
        };
        call.receiver.is_none()
            && call.arguments.is_empty()
            && !self.pcfg.frames[frame].events_at(at).is_empty()
            && returned.all(is_static)
    }
}
