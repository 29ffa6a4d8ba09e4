//! Gives each callee a frame, and the frame its arguments and captures.

use super::{Declaration, Frame, Mode, Place, Singleton, SiteId, ThingId, UNSEEN, What, World};
use crate::gaps::is_thread;
use threadchart_effects::Modifiers;
use threadchart_ir::{Flags, FunctionKind, FunctionRef};
use threadchart_pcfg::FrameId;
use threadchart_resolve::{FunctionKey, Member, Source, Var};

/// How far up the callers a recursive call looks for its own frame.
const MAX_ANCESTRY: usize = 32;
const MAX_FACTORY_FRAMES: usize = 1000;

impl World<'_> {
    /// `receiver` is the object of a method, the closure itself, or what `into()` converts.
    pub(super) fn enter_function(
        &mut self,
        site: SiteId,
        function: FunctionKey,
        receiver: Option<ThingId>,
    ) {
        let code = self.code;
        let (info, summary) = (&code.catalog.functions[function], &code.summaries[function]);
        let is_closure = matches!(
            info.kind,
            FunctionKind::Closure | FunctionKind::AsyncBlock | FunctionKind::MethodReference
        );
        let forwarded = self.sites[site]
            .call
            .is_some_and(|call| call.forwards.is_some());
        if forwarded
            && !is_closure
            && !code
                .catalog
                .accepts(function, self.sites[site].arguments.len())
        {
            return;
        }
        if info.flags.intersects(Flags::ABSTRACT | Flags::NOT_BUILT) {
            return self.call_unseen(site);
        }
        let is_deferred =
            info.flags.contains(Flags::ASYNC) && self.sites[site].from.place().is_some();
        let frame = match self.is_single_task(site, function) {
            true => self.task_frame(site, function),
            false => self.frame_for(site, function, receiver),
        };
        let mut parameters = summary.parameters.as_slice();
        if let Some((first, rest)) = parameters
            .split_first()
            .filter(|_| receiver.is_some() && !is_closure)
        {
            if let Some((var, receiver)) = first.zip(receiver) {
                self.add(self.node_of(frame, var), receiver);
            }
            parameters = rest;
        }
        self.bind_captures(frame, receiver);
        if self.entered(site, function).contains(&frame) {
            return;
        }
        self.bind_arguments(
            site,
            frame,
            parameters,
            info.flags.contains(Flags::VARIADIC),
        );
        if !is_deferred {
            return self.run(site, frame);
        }
        self.futures.entry(site).or_default().push(frame);
        let future = self.singleton(
            Singleton::Future(frame),
            What::Future(frame),
            None,
            self.sites[site].from.place(),
        );
        self.sites[site]
            .dest
            .into_iter()
            .for_each(|dest| self.add(dest, future));
    }

    /// The frames, of `function` and its like, to which the call has given its arguments.
    pub(super) fn entered(&self, site: SiteId, function: FunctionKey) -> &[FrameId] {
        let is_async = self.code.catalog.functions[function]
            .flags
            .contains(Flags::ASYNC);
        is_async
            .then(|| self.futures.get(&site))
            .flatten()
            .unwrap_or(&self.sites[site].callees)
    }

    pub(super) fn run(&mut self, site: SiteId, frame: FrameId) {
        if self.sites[site].callees.contains(&frame) {
            return;
        }
        self.sites[site].callees.push(frame);
        let result = self.code.summaries[self.frames[frame].function].result;
        if let Some((result, dest)) = result.zip(self.sites[site].dest) {
            self.copy(self.node_of(frame, result), dest);
        }
    }

    pub(super) fn bind_arguments(
        &mut self,
        site: SiteId,
        frame: FrameId,
        parameters: &[Option<threadchart_resolve::Var>],
        variadic: bool,
    ) {
        let count = self.sites[site].arguments.len();
        for (index, parameter) in parameters.iter().enumerate() {
            let Some(dest) = parameter.map(|var| self.node_of(frame, var)) else {
                continue;
            };
            if variadic && index + 1 == parameters.len() {
                let array = self
                    .code
                    .catalog
                    .library
                    .builtins(self.sites[site].from.language)
                    .array;
                let array = self.new_thing(
                    What::Instance,
                    Some(self.code.catalog.type_of_library(array)),
                    self.sites[site].from.place(),
                );
                self.add(dest, array);
                for extra in index..count {
                    if let Some((source, items)) = self.sites[site].arguments[extra]
                        .zip(self.cell(array, Member::Named(self.words.item)))
                    {
                        self.copy(source, items);
                    }
                }
                if count != parameters.len() {
                    continue;
                }
            }
            if let Some(&Some(source)) = self.sites[site].arguments.get(index) {
                self.copy(source, dest);
            }
        }
    }

    /// The frame whose locals a function captures, for a closure or an object made at `made`.
    pub fn environment_of(&self, function: FunctionKey, made: Option<Place>) -> Option<FrameId> {
        let (catalog, at) = (&self.code.catalog, self.code.catalog.functions[function].at);
        let enclosing = catalog.key(FunctionRef {
            function: catalog.workspace.function(at).enclosing?,
            ..at
        });
        let around = std::iter::successors(made.map(|place| place.frame), |&frame| {
            self.frames[frame].environment
        });
        around
            .take(MAX_ANCESTRY)
            .find(|&frame| self.frames[frame].function == enclosing)
    }

    pub(super) fn bind_captures(&mut self, frame: FrameId, receiver: Option<ThingId>) {
        let (code, function) = (self.code, self.frames[frame].function);
        if !code.catalog.functions[function].is_enclosed {
            return;
        }
        let environment =
            self.environment_of(function, receiver.and_then(|it| self.things[it].made));
        if !self.environments.insert((frame, environment)) {
            return;
        }
        self.frames[frame].environment = self.frames[frame].environment.or(environment);
        for capture in &code.summaries[self.frames[frame].function].captures {
            let inner = self.node_of(frame, capture.inner);
            let Some(outer) =
                environment.map(|environment| self.node_of(environment, capture.outer))
            else {
                self.add(inner, UNSEEN);
                continue;
            };
            self.copy(outer, inner);
            if capture.written {
                self.copy(inner, outer);
            }
        }
    }

    /// Whether the function is a task of which one run at most exists, wherever it is started.
    pub fn is_single_task(&self, site: SiteId, function: FunctionKey) -> bool {
        self.code.catalog.functions[function].pool_size == Some(1)
            || matches!(self.sites[site].from.mode, Mode::Spawns(it) if self.spawns[it].modifiers.contains(Modifiers::SINGLE))
    }

    fn task_frame(&mut self, site: SiteId, function: FunctionKey) -> FrameId {
        let known = self.task_frames.get(&function).copied();
        let frame = known.unwrap_or_else(|| self.new_frame(site, function, None));
        self.task_frames.insert(function, frame);
        frame
    }

    pub(super) fn frame_for(
        &mut self,
        site: SiteId,
        function: FunctionKey,
        receiver: Option<ThingId>,
    ) -> FrameId {
        let (info, summary) = (
            &self.code.catalog.functions[function],
            &self.code.summaries[function],
        );
        let is_same = |frame: &FrameId| {
            self.frames[*frame].function == function && self.frames[*frame].receiver == receiver
        };
        let (copies, stake) = (self.copies[function], self.code.stakes[function]);
        let constructs = matches!(
            info.kind,
            FunctionKind::Constructor | FunctionKind::InstanceInitializer
        );
        // A method reference takes its arguments from the call that made its frame.
        let by_call = match info.kind {
            FunctionKind::MethodReference => 16 * (self.limits.call_contexts + 1),
            _ if constructs || self.sites[site].from.mode == Mode::Initializes => 0,
            _ if self.copied_variables > self.limits.copied_variables => 0,
            _ => stake.allowance(self.limits.call_contexts),
        };
        if let Some(own) = self.entered(site, function).iter().copied().find(is_same) {
            return own;
        }
        let may_copy = copies.by_call < by_call
            || constructs && self.copied_variables < self.limits.copied_variables;
        if let Some(running) = (may_copy && copies.total > 0)
            .then(|| self.recursion(site, function, receiver))
            .flatten()
        {
            return running;
        }
        if copies.by_call < by_call {
            self.copies[function].by_call += 1;
            return self.new_frame(site, function, receiver);
        }
        if self.is_thread_factory(function)
            && let Some(frame) = self.factory_frame(site, function, receiver)
        {
            return frame;
        }
        if (copies.by_receiver > 0 || summary.synchronises || constructs)
            && let Some(&known) = self.contexts.get(&(function, receiver))
        {
            return known;
        }
        let by_receiver = match stake.allowance(self.limits.receiver_contexts) {
            _ if self.copied_variables > 2 * self.limits.copied_variables => 0,
            allowance => allowance * if constructs { 4 } else { 1 },
        };
        // A library's own stand-in is never mixed with the instances that the library makes.
        let is_outsider = receiver
            .is_some_and(|it| matches!(self.things[it].what, What::Outsider { .. }))
            && (constructs && stake != crate::limits::Stake::Low || summary.synchronises);
        let receiver = receiver.filter(|_| copies.by_receiver < by_receiver || is_outsider);
        if let Some(shared) = copies.shared.filter(|_| receiver.is_none()) {
            return shared;
        }

        let frame = self.new_frame(site, function, receiver);
        if receiver.is_some() {
            self.copies[function].by_receiver += u32::from(!is_outsider);
            self.contexts.insert((function, receiver), frame);
        } else {
            self.copies[function].shared = Some(frame);
        }
        frame
    }

    /// Whether it takes a task and gives a thread.
    fn is_thread_factory(&self, function: FunctionKey) -> bool {
        let (code, summary) = (self.code, &self.code.summaries[function]);
        let head = |var: &Var| summary.variables[*var].declared.ty.head();
        let mut given = summary.parameters.iter().flatten().filter_map(head);
        (summary.result.iter().filter_map(head)).any(|it| is_thread(code, it))
            && given.any(|it| code.catalog.functional_method(it).is_some())
    }

    /// If all callers of a thread factory shared a frame, each of their starts would run every task.
    /// So it has one for each place that calls it, directly or through other factories.
    fn factory_frame(
        &mut self,
        site: SiteId,
        function: FunctionKey,
        receiver: Option<ThingId>,
    ) -> Option<FrameId> {
        let caller = |site: SiteId| self.sites[site].from.place();
        let calls = std::iter::successors(caller(site), |it| caller(self.frames[it.frame].creator));
        let origin = (calls.take(MAX_ANCESTRY))
            .map(|it| (self.frames[it.frame].function, it.at))
            .find(|it| !self.is_thread_factory(it.0))?;
        let key = (function, receiver, origin);
        if !self.factory_frames.contains_key(&key) && self.factory_frames.len() < MAX_FACTORY_FRAMES
        {
            let frame = self.new_frame(site, function, receiver);
            self.factory_frames.insert(key, frame);
        }
        self.factory_frames.get(&key).copied()
    }

    /// The frame among the callers that this call comes back to: with the same receiver, or with one
    /// that the recursion made in the place where it made that frame's.
    pub(super) fn recursion(
        &self,
        site: SiteId,
        function: FunctionKey,
        receiver: Option<ThingId>,
    ) -> Option<FrameId> {
        let made = |thing: Option<ThingId>| thing.and_then(|it| self.things[it].made);
        let is_alike = |&frame: &FrameId| {
            let own = self.frames[frame].receiver;
            let same_place = |(own, new): (Place, Place)| {
                new.frame >= frame
                    && own.at == new.at
                    && self.frames[own.frame].function == self.frames[new.frame].function
            };
            self.frames[frame].function == function
                && (own == receiver || made(own).zip(made(receiver)).is_some_and(same_place))
        };
        let caller_of = |site: SiteId| self.sites[site].from.place().map(|place| place.frame);
        let callers = std::iter::successors(caller_of(site), |&frame| {
            caller_of(self.frames[frame].creator)
        });
        callers.take(MAX_ANCESTRY).find(is_alike)
    }

    pub(super) fn new_frame(
        &mut self,
        creator: SiteId,
        function: FunctionKey,
        receiver: Option<ThingId>,
    ) -> FrameId {
        let first_node = self.nodes.next_idx();
        for (var, variable) in self.code.summaries[function].variables.iter_enumerated() {
            let declaration = match variable.source {
                Source::Member(_, Member::Field(field)) | Source::Static(field) => {
                    Declaration::Field(field)
                }
                _ => Declaration::Variable(function, var),
            };
            self.new_node(
                Some(&variable.declared.ty),
                variable.declared.is_checked,
                declaration,
            );
        }
        if self.has_frame(function) {
            self.copied_variables += self.nodes.len() - first_node.index();
        }
        self.copies[function].total += 1;
        let frame = self.frames.push(Frame {
            function,
            first_node,
            creator,
            receiver,
            environment: None,
        });
        self.unopened.push_back(frame);
        frame
    }
}
