//! Access paths: how a frame's code gets to an object.
//!
//! One creation site says only that two objects may be one. Equal paths say that they are.

use crate::{EventKind, FrameId, Moment, Pcfg};
use smallvec::SmallVec;
use threadchart_resolve::{
    Call, FieldId, Flow, Home, Member, Source, Summary, Target, TypeId, Var,
};

/// Bounds the variables, captures and getters that are looked through.
const MAX_LINKS: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AccessPath {
    pub root: PathRoot,
    pub members: SmallVec<[Member; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PathRoot {
    /// A parameter, or a variable that is set once. A capture stands for its original.
    Variable(FrameId, Var),
    Static(FieldId),
    Class(TypeId),
}

impl AccessPath {
    pub fn starts_with(&self, other: &Self) -> bool {
        self.root == other.root && self.members.starts_with(&other.members)
    }

    fn then(mut self, members: &[Member]) -> Self {
        self.members.extend_from_slice(members);
        self
    }
}

impl Pcfg {
    pub fn summary(&self, frame: FrameId) -> &Summary {
        &self.declarations.summaries[self.frames[frame].key]
    }

    /// `None` if something on the way is assigned more than once.
    pub fn path_of(&self, frame: FrameId, var: Var) -> Option<AccessPath> {
        self.follow_path(frame, var, &mut { MAX_LINKS })
    }

    /// The same object in the terms of a call of `callee`. Only paths from its parameters change.
    pub fn path_in_caller(
        &self,
        call: Moment,
        callee: FrameId,
        path: &AccessPath,
    ) -> Option<AccessPath> {
        self.substitute(call, callee, path, &mut { MAX_LINKS })
    }

    /// The frame and the number of the parameter that a path starts from. A receiver is the first.
    pub fn parameter_under(&self, path: &AccessPath) -> Option<(FrameId, usize)> {
        let PathRoot::Variable(frame, var) = path.root else {
            return None;
        };
        match self.summary(frame).variables[var].source {
            Source::Parameter(index) => Some((frame, index)),
            _ => None,
        }
    }

    /// The variable that a call gives to a parameter of `callee`. `None` for a plain value, and
    /// where a library function makes the call.
    pub fn argument_for(&self, call: Moment, callee: FrameId, parameter: usize) -> Option<Var> {
        let function = &self.declarations.functions[self.frames[callee].key];
        let written = self.calls_at(call).find(|it| match it.target {
            Target::Function(key) => key == self.frames[callee].key,
            Target::Dispatch(selector) => selector.name == function.name || selector.functional,
            Target::Invoke => true,
            _ => false,
        })?;
        let receiver = function.has_receiver.then_some(written.receiver);
        let receiver = receiver.filter(|it| it.is_some() || function.name.is_empty());
        let arguments = written.arguments.iter().map(|it| it.var);
        receiver.into_iter().chain(arguments).nth(parameter)?
    }

    /// By the field that leads to the object, or by its class: the same in every context.
    pub fn declared_name(&self, path: &AccessPath) -> Option<String> {
        let declarations = &self.declarations;
        let mut fields = path.members.iter().rev().filter_map(|it| match it {
            Member::Field(field) => Some(&declarations.fields[*field]),
            _ => None,
        });
        match (fields.find(|it| it.name.parse::<u8>().is_err()), path.root) {
            _ if matches!(path.members.last(), Some(Member::Outer | Member::Named(_))) => None,
            (Some(field), _) => Some(format!(
                "{}.{}",
                declarations.types[field.owner?].name, field.name
            )),
            (None, PathRoot::Variable(frame, var)) if path.members.is_empty() => {
                let class =
                    &declarations.types[self.summary(frame).variables[var].declared.ty.head()?];
                (matches!(class.home, Home::Source(..)) && !class.name.is_empty())
                    .then(|| class.name.to_string())
            }
            _ => None,
        }
    }

    /// The calls that the source writes at an instruction.
    pub fn calls_at(&self, (frame, at): Moment) -> impl Iterator<Item = &Call> {
        let statements = &self.summary(frame).statements;
        let first = statements.partition_point(|it| it.at < at);
        let own = statements[first..].iter().take_while(move |it| it.at == at);
        own.filter_map(|it| match &it.flow {
            Flow::Call(call) => Some(&**call),
            _ => None,
        })
    }

    fn substitute(
        &self,
        call: Moment,
        callee: FrameId,
        path: &AccessPath,
        links: &mut usize,
    ) -> Option<AccessPath> {
        match self.parameter_under(path) {
            Some((frame, index)) if frame == callee => {
                let given = self.argument_for(call, callee, index)?;
                Some(self.follow_path(call.0, given, links)?.then(&path.members))
            }
            _ => Some(path.clone()),
        }
    }

    fn follow_path(&self, frame: FrameId, var: Var, links: &mut usize) -> Option<AccessPath> {
        *links = links.checked_sub(1)?;
        let summary = self.summary(frame);
        let root = match summary.variables[var].source {
            Source::Member(base, member) if !is_item(member) => {
                return Some(self.follow_path(frame, base, links)?.then(&[member]));
            }
            Source::Same(same) => return self.follow_path(frame, same, links),
            Source::Several => return None,
            Source::Static(field) => PathRoot::Static(field),
            Source::Class(class) => PathRoot::Class(class),
            Source::Captured => {
                let capture = summary.captures.iter().find(|it| it.inner == var);
                match self.frames[frame].environment.zip(capture) {
                    Some((outer, it)) => return self.follow_path(outer, it.outer, links),
                    None => PathRoot::Variable(frame, var),
                }
            }
            Source::Parameter(_) | Source::Each(_) | Source::Member(..) => {
                PathRoot::Variable(frame, var)
            }
            Source::Content(_) | Source::Other => match self.path_of_result(frame, var, links) {
                Some(path) => return Some(path),
                None => PathRoot::Variable(frame, var),
            },
        };
        Some(AccessPath {
            root,
            members: SmallVec::new(),
        })
    }

    /// Looks through a getter.
    fn path_of_result(&self, frame: FrameId, var: Var, links: &mut usize) -> Option<AccessPath> {
        let (at, _) = self.summary(frame).call_that_sets(var)?;
        let mut events = self.frames[frame].events_at(at).iter();
        let targets = events.find_map(|event| match &event.kind {
            EventKind::Call { targets, .. } => Some(targets),
            _ => None,
        })?;
        let (&callee, others) = targets.split_first()?;
        let is_same = |it: &FrameId| self.frames[*it].key == self.frames[callee].key;
        let mut returned = self.summary(callee).returned();
        let result = returned
            .next()
            .filter(|&first| returned.all(|it| it == first));
        let path = self.follow_path(
            callee,
            result.filter(|_| others.iter().all(is_same))?,
            links,
        )?;
        let path = self.substitute((frame, at), callee, &path, links)?;
        (!matches!(path.root, PathRoot::Variable(own, _) if own == callee)).then_some(path)
    }
}

/// A path cannot tell the items of a collection apart.
fn is_item(member: Member) -> bool {
    matches!(member, Member::Named(name) if name == "item" || name == "key")
}
