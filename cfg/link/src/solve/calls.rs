//! Finds each call's callees, and gives each callee a frame.

use super::{
    Caller, Declaration, Frame, Mode, NodeId, Place, Singleton, Site, SiteId, ThingId, UNSEEN, Use,
    What, World,
};

use smallvec::SmallVec;
use threadchart_ir::{Flags, FunctionKind, FunctionRef};
use threadchart_pcfg::{FrameId, Runs};
use threadchart_resolve::{
    Call, Dispatch, Forwarding, FunctionKey, Member, Selector, Source, Target, TypeId,
};

pub(super) type Arguments = SmallVec<[Option<NodeId>; 2]>;

/// Scripts, function values and `deref`s can lead back to themselves.
const MAX_DEPTH: u8 = 6;
/// How far up the callers a recursive call looks for its own frame.
const MAX_ANCESTRY: usize = 32;

impl<'a> World<'a> {
    pub(super) fn open_call(&mut self, call: &'a Call, by: Place) {
        let node = |var| self.node_of(by.frame, var);
        let (mut receiver, dest) = (call.receiver.map(node), call.dest.map(node));
        let mut arguments: Arguments = call
            .arguments
            .iter()
            .map(|argument| argument.var.map(node))
            .collect();
        if let Some(forwarding) = call.forwards {
            arguments = self.sites[self.frames[by.frame].creator].arguments.clone();
            if forwarding == Forwarding::ReceiverAndArguments && !arguments.is_empty() {
                receiver = arguments.remove(0);
            }
            // A script offers all that its closure may want.
            if let Target::Function(key)
            | Target::Dispatch(Selector {
                declared: Some(key),
                ..
            }) = call.target
                && self.is_forwarded_from_script(by.frame)
                && !self.code.catalog.accepts(key, arguments.len())
            {
                arguments.truncate(self.code.catalog.parameter_count(key));
            }
        }
        let site = self.new_site(self.caller_at(by), call.target, receiver, arguments, dest);
        self.sites[site].call = Some(call);
        self.start(site);
    }

    pub(super) fn call(
        &mut self,
        from: Caller,
        target: Target,
        receiver: Option<NodeId>,
        arguments: Arguments,
        dest: Option<NodeId>,
    ) {
        if from.depth <= MAX_DEPTH {
            let site = self.new_site(from, target, receiver, arguments, dest);
            self.start(site);
        }
    }

    /// An object has reached the receiver of a call.
    pub(super) fn receive(&mut self, site: SiteId, thing: ThingId) {
        self.sites[site].answered = true;
        match self.sites[site].target {
            Target::Function(function) => {
                let catalog = &self.code.catalog;
                let fits = match (self.things[thing].ty, catalog.functions[function].owner) {
                    (Some(ty), Some(owner)) => catalog.is_subtype(ty, owner),
                    (None, Some(_)) => matches!(
                        self.things[thing].what,
                        What::Unknown(_) | What::Closure(_) | What::Default { .. }
                    ),
                    _ => true,
                };
                if fits {
                    self.enter_function(site, function, Some(thing));
                }
            }
            Target::Script(method, ty) => self.run_script_on(site, method, ty, thing),
            Target::Dispatch(selector) => self.dispatch(site, selector, thing),
            Target::Invoke | Target::Immediate { .. } => self.invoke(site, thing),
            Target::Construct(..) | Target::Unseen => {}
        }
    }

    pub(super) fn new_site(
        &mut self,
        from: Caller,
        target: Target,
        receiver: Option<NodeId>,
        arguments: Arguments,
        dest: Option<NodeId>,
    ) -> SiteId {
        self.sites.push(Site {
            from,
            target,
            receiver,
            arguments,
            dest,
            call: None,
            callees: SmallVec::new(),
            answered: false,
            unseen: false,
        })
    }

    pub(super) fn start(&mut self, site: SiteId) {
        let Site {
            target,
            receiver,
            dest,
            from,
            ..
        } = self.sites[site];
        match (target, receiver) {
            (Target::Script(method, ty), _)
                if receiver.is_none()
                    || !self.code.catalog.library.scripts[method.script].spawns =>
            {
                self.sites[site].answered = true;
                self.run_script(site, method, ty, receiver);
            }
            (Target::Unseen, _) => self.call_unseen(site),
            (Target::Immediate { keeps }, _) => self.call_immediate(site, keeps),
            (Target::Construct(ty, first), _) => {
                let made = self.new_thing(What::Instance, Some(ty), from.place());
                for (index, argument) in self.sites[site].arguments.clone().into_iter().enumerate()
                {
                    let field = Some(first + index)
                        .filter(|it| it.index() < self.code.catalog.fields.len());
                    if let Some((source, cell)) =
                        argument.zip(field.and_then(|it| self.cell(made, Member::Field(it))))
                    {
                        self.copy(source, cell);
                    }
                }
                dest.into_iter().for_each(|dest| self.add(dest, made));
            }
            (_, Some(receiver)) => self.watch(receiver, Use::Receive(site)),
            (Target::Function(function), None) => {
                self.sites[site].answered = true;
                self.enter_function(site, function, None);
            }
            _ => {}
        }
    }

    /// The same call once more, with another target or receiver.
    pub(super) fn redirect(
        &mut self,
        site: SiteId,
        target: Target,
        receiver: Option<NodeId>,
        arguments: Arguments,
    ) {
        let Site { from, dest, .. } = self.sites[site];
        self.call(
            Caller {
                depth: from.depth + 1,
                ..from
            },
            target,
            receiver,
            arguments,
            dest,
        );
    }

    fn is_forwarded_from_script(&self, frame: FrameId) -> bool {
        let frame = &self.frames[frame];
        self.code.catalog.functions[frame.function].kind == FunctionKind::MethodReference
            && self.sites[frame.creator].call.is_none()
    }

    fn dispatch(&mut self, site: SiteId, selector: Selector, thing: ThingId) {
        let (catalog, awaits) = (
            &self.code.catalog,
            selector.name == self.words.awaits && !selector.functional,
        );
        let (what, ty) = (self.things[thing].what, self.things[thing].ty);
        let is_async_block =
            |key: FunctionKey| catalog.functions[key].kind == FunctionKind::AsyncBlock;
        match what {
            What::Future(frame) if awaits => return self.run(site, frame),
            What::Closure(function) if awaits && is_async_block(function) => {
                return self.invoke(site, thing);
            }
            _ => {}
        }
        if let Some(ty) = ty.filter(|&ty| catalog.library_id(ty).is_none()) {
            let declared = selector
                .declared
                .and_then(|key| catalog.functions[key].owner);
            if selector.functional && declared.is_some_and(|owner| !catalog.is_subtype(ty, owner)) {
                return;
            }
            if awaits && self.poll(site, ty, thing) {
                return;
            }
        }
        if self.words.into.contains(&selector.name) {
            for &conversion in ty.map_or(&[][..], |ty| catalog.conversions(ty)) {
                self.enter_function(site, conversion, Some(thing));
            }
        }
        let (language, count) = (
            self.sites[site].from.language,
            self.sites[site].arguments.len(),
        );
        let lookup = || catalog.dispatch(ty, language, selector, count);
        match self
            .dispatches
            .entry((ty, selector, count * 2 + language as usize))
            .or_insert_with(lookup)
            .clone()
        {
            Dispatch::Functions(functions) => {
                for function in functions {
                    self.enter_function(site, function, Some(thing));
                }
            }
            Dispatch::Script(method) => {
                let owner = catalog.type_of_library(method.owner);
                self.run_script_on(site, method, ty.unwrap_or(owner), thing);
            }
            Dispatch::Through(deref) => {
                let (from, receiver, target) = (
                    self.sites[site].from,
                    self.node_with(thing),
                    self.untyped_node(),
                );
                self.call(
                    Caller {
                        depth: from.depth + 1,
                        ..from
                    },
                    Target::Function(deref),
                    Some(receiver),
                    Arguments::new(),
                    Some(target),
                );
                self.redirect(
                    site,
                    Target::Dispatch(selector),
                    Some(target),
                    self.sites[site].arguments.clone(),
                );
            }
            Dispatch::Missing
                if count > 0
                    && ty.is_some()
                    && self.sites[site]
                        .from
                        .place()
                        .is_some_and(|it| self.is_forwarded_from_script(it.frame)) =>
            {
                let (receiver, fewer) = (
                    self.node_with(thing),
                    self.sites[site].arguments[..count - 1].into(),
                );
                self.redirect(site, Target::Dispatch(selector), Some(receiver), fewer);
            }
            Dispatch::Missing => self.dispatch_missing(site, selector, thing),
        }
    }

    fn dispatch_missing(&mut self, site: SiteId, selector: Selector, thing: ThingId) {
        let catalog = &self.code.catalog;
        let (what, ty) = (self.things[thing].what, self.things[thing].ty);
        let from_script = self.sites[site].call.is_none() && self.sites[site].from.depth > 0;
        match what {
            What::Closure(_) | What::Function(_) => match selector.declared {
                Some(key) if !catalog.functions[key].flags.contains(Flags::ABSTRACT) => {
                    self.enter_function(site, key, Some(thing))
                }
                _ if selector.functional => self.invoke(site, thing),
                _ => {}
            },
            What::Unknown(_) if from_script => self.sites[site]
                .dest
                .into_iter()
                .for_each(|dest| self.add(dest, thing)),
            _ if from_script => {}
            What::Default { .. } | What::Future(_) => {}
            What::StandIn { .. } if ty.is_some_and(|ty| catalog.kind(ty).is_none()) => {
                self.call_unseen(site)
            }
            _ if ty.is_some_and(|ty| catalog.library_id(ty).is_some()) => {
                if selector.declared.is_none() {
                    self.mislay(thing);
                    self.call_immediate(site, true);
                }
            }
            What::Unknown(_) | What::Foreign(_) | What::Class(_) | What::Outsider { .. } => {
                self.call_unknown(site, selector)
            }
            // The method is inherited from, or derived by, something that is not in the source.
            _ if ty.is_some_and(|ty| catalog.types[ty].has_foreign_ancestor) => {
                self.call_unknown(site, selector)
            }
            _ if selector.declared.is_none()
                && ty.is_some_and(|ty| {
                    catalog
                        .lineage(ty)
                        .any(|it| catalog.library_id(it).is_some())
                }) =>
            {
                self.call_immediate(site, true);
            }
            _ => {}
        }
    }

    fn call_unknown(&mut self, site: SiteId, selector: Selector) {
        let Site {
            from,
            ref arguments,
            unseen,
            ..
        } = self.sites[site];
        let has_arguments = arguments.iter().any(Option::is_some);
        match !unseen && has_arguments && self.runs_closures_at_once(from.language, selector.name) {
            true => self.call_immediate(site, true),
            false => self.call_unseen(site),
        }
    }

    fn runs_closures_at_once(
        &mut self,
        language: threadchart_ir::Language,
        name: threadchart_ir::Name,
    ) -> bool {
        *self
            .immediate_names
            .entry((language, name))
            .or_insert_with(|| self.code.catalog.runs_closures_at_once(language, name))
    }

    /// Awaiting a future that the source implements runs its `poll`.
    fn poll(&mut self, site: SiteId, ty: TypeId, thing: ThingId) -> bool {
        let language = self.sites[site].from.language;
        let Dispatch::Functions(polls) =
            self.code
                .catalog
                .dispatch(Some(ty), language, Selector::named(self.words.poll), 1)
        else {
            return false;
        };
        let (receiver, context) = (self.node_with(thing), self.node_with(UNSEEN));
        for poll in polls {
            self.redirect(
                site,
                Target::Function(poll),
                Some(receiver),
                [Some(context)].into_iter().collect(),
            );
        }
        true
    }

    fn invoke(&mut self, site: SiteId, thing: ThingId) {
        let catalog = &self.code.catalog;
        let mut arguments = self.sites[site].arguments.clone();
        match self.things[thing].what {
            What::Closure(function) => self.enter_function(site, function, Some(thing)),
            What::Function(&target) => {
                let takes_receiver = match target {
                    Target::Dispatch(_) => true,
                    Target::Function(function) => catalog.functions[function].has_receiver,
                    _ => false,
                };
                let receiver = if takes_receiver && !arguments.is_empty() {
                    arguments.remove(0)
                } else {
                    None
                };
                self.redirect(site, target, receiver, arguments);
            }
            What::Unknown(_) | What::Foreign(_) | What::StandIn { .. } => self.call_unseen(site),
            _ => {
                let Some(ty) = self.things[thing].ty else {
                    return;
                };
                let receiver = self.node_with(thing);
                if let Some(name) = catalog.functional_method(ty) {
                    arguments.resize(catalog.arity_of(ty, name).unwrap_or(0), None);
                    self.redirect(
                        site,
                        Target::Dispatch(Selector::named(name)),
                        Some(receiver),
                        arguments,
                    );
                }
            }
        }
    }

    fn call_immediate(&mut self, site: SiteId, keeps: bool) {
        if std::mem::replace(&mut self.sites[site].unseen, true) {
            return;
        }
        let Site { from, dest, .. } = self.sites[site];
        dest.into_iter().for_each(|dest| self.add(dest, UNSEEN));
        let given: Arguments = self.sites[site]
            .arguments
            .iter()
            .copied()
            .filter(Option::is_some)
            .collect();
        given
            .iter()
            .flatten()
            .filter(|_| keeps)
            .for_each(|&argument| self.watch(argument, Use::Mislay));
        if !given.is_empty() && from.depth < MAX_DEPTH {
            let unknown = Some(self.node_with(UNSEEN));
            let from = Caller {
                runs: Runs::Repeatedly,
                depth: from.depth + 1,
                ..from
            };
            let calls = self.new_site(
                from,
                Target::Invoke,
                None,
                SmallVec::from_elem(unknown, 2),
                None,
            );
            given
                .into_iter()
                .flatten()
                .for_each(|argument| self.watch(argument, Use::CallClosure(calls)));
        }
    }

    fn call_unseen(&mut self, site: SiteId) {
        if std::mem::replace(&mut self.sites[site].unseen, true) {
            return;
        }
        self.sites[site]
            .dest
            .into_iter()
            .for_each(|dest| self.add(dest, UNSEEN));
        for argument in self.sites[site].arguments.clone().into_iter().flatten() {
            self.watch(argument, Use::Escape(site));
        }
    }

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
        let frame = self.frame_for(site, function, receiver);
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
    fn entered(&self, site: SiteId, function: FunctionKey) -> &[FrameId] {
        let is_async = self.code.catalog.functions[function]
            .flags
            .contains(Flags::ASYNC);
        is_async
            .then(|| self.futures.get(&site))
            .flatten()
            .unwrap_or(&self.sites[site].callees)
    }

    fn run(&mut self, site: SiteId, frame: FrameId) {
        if self.sites[site].callees.contains(&frame) {
            return;
        }
        self.sites[site].callees.push(frame);
        let result = self.code.summaries[self.frames[frame].function].result;
        if let Some((result, dest)) = result.zip(self.sites[site].dest) {
            self.copy(self.node_of(frame, result), dest);
        }
    }

    fn bind_arguments(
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

    fn bind_captures(&mut self, frame: FrameId, receiver: Option<ThingId>) {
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

    fn frame_for(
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

    /// The frame among the callers that this call comes back to: with the same receiver, or with one
    /// that the recursion made in the place where it made that frame's.
    fn recursion(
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

    fn new_frame(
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
