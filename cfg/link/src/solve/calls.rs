//! Opens each call, and sends it to a function, a script, a closure or unseen code.

use super::{Caller, NodeId, Place, Site, SiteId, ThingId, UNSEEN, Use, What, World};
use smallvec::SmallVec;
use threadchart_ir::FunctionKind;
use threadchart_pcfg::{FrameId, Runs};
use threadchart_resolve::{Call, Forwarding, Member, Selector, Target};

pub(super) type Arguments = SmallVec<[Option<NodeId>; 2]>;

/// Scripts, function values and `deref`s can lead back to themselves.
const MAX_DEPTH: u8 = 6;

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
        let runs = if call.repeats {
            Runs::Repeatedly
        } else {
            Runs::Once
        };
        let site = self.new_site(
            Caller {
                runs,
                ..self.caller_at(by)
            },
            call.target,
            receiver,
            arguments,
            dest,
        );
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

    pub(super) fn is_forwarded_from_script(&self, frame: FrameId) -> bool {
        let frame = &self.frames[frame];
        self.code.catalog.functions[frame.function].kind == FunctionKind::MethodReference
            && self.sites[frame.creator].call.is_none()
    }

    pub(super) fn invoke(&mut self, site: SiteId, thing: ThingId) {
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
                    // A script takes as many as it is given.
                    if catalog.library_id(ty).is_none()
                        || catalog.types[ty].language == threadchart_ir::Language::Java
                    {
                        arguments.resize(catalog.arity_of(ty, name).unwrap_or(0), None);
                    }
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

    pub(super) fn call_immediate(&mut self, site: SiteId, keeps: bool) {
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

    pub(super) fn call_unseen(&mut self, site: SiteId) {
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
}
