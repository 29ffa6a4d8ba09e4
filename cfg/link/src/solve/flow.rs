//! Moves objects along assignments, fields and statics until nothing changes.

use super::{Access, Mode, NO_USE, NodeId, Place, Singleton, ThingId, UNSEEN, Use, What, World};
use threadchart_ir::Flags;
use threadchart_pcfg::FrameId;
use threadchart_resolve::{Flow, FunctionKey, Making, Member, Source, Target, Var};

const MAX_DEREFS: usize = 200_000;

impl<'a> World<'a> {
    pub fn propagate(&mut self) {
        loop {
            if let Some(node) = self.changed.pop_front() {
                self.spread(node);
            } else if let Some(frame) = self.unopened.pop_front() {
                self.open(frame);
            } else {
                return;
            }
        }
    }

    pub(super) fn add(&mut self, node: NodeId, thing: ThingId) {
        if self.nodes[node].things.contains(&thing) {
            return;
        }
        let Some(admitted) = self.admit(node, thing) else {
            return;
        };
        let things = &self.nodes[node].things;
        if admitted != thing && things.contains(&admitted) {
            return;
        }
        if things.len() < self.limits.objects
            || thing == UNSEEN
            || self.adds_variety(node, admitted)
        {
            return self.insert(node, admitted);
        }
        // The node can no longer say what it holds, so the object is as good as with unseen code.
        self.lose(admitted);
        if !std::mem::replace(&mut self.nodes[node].overflowed, true) {
            self.add(node, UNSEEN);
        }
    }

    pub(super) fn adds_variety(&self, node: NodeId, thing: ThingId) -> bool {
        let (things, own) = (&self.nodes[node].things, &self.things[thing]);
        let carries = own.ty.is_some_and(|ty| {
            self.code.carriers.contains(ty.index()) && self.code.catalog.library_id(ty).is_none()
        });
        let is_made_here = matches!(own.what, What::Instance | What::Blank { .. });
        carries
            && is_made_here
            && things.len() < self.limits.variety
            && things.iter().all(|&it| self.things[it].ty != own.ty)
    }

    pub(super) fn insert(&mut self, node: NodeId, thing: ThingId) {
        let entry = &mut self.nodes[node];
        entry.things.push(thing);
        if entry.last_use == NO_USE {
            entry.done += 1;
        } else if !std::mem::replace(&mut entry.queued, true) {
            self.changed.push_back(node);
        }
    }

    pub(super) fn watch(&mut self, node: NodeId, usage: Use) {
        let before = std::mem::replace(&mut self.nodes[node].last_use, self.uses.len() as u32);
        self.uses.push((usage, before));
        for index in 0..usize::from(self.nodes[node].done) {
            self.apply(usage, self.nodes[node].things[index]);
        }
    }

    pub(super) fn copy(&mut self, source: NodeId, dest: NodeId) {
        if source != dest {
            self.watch(source, Use::Copy(dest));
        }
    }

    /// `*reference = value`: writes to wherever the reference was read from.
    pub(super) fn replace(&mut self, mut by: Place, mut reference: Var, source: NodeId) {
        for _ in 0..16 {
            self.copy(source, self.node_of(by.frame, reference));
            let frame = &self.frames[by.frame];
            let summary = &self.code.summaries[frame.function];
            let (base, member) = match summary.variables[reference].source {
                Source::Member(base, member) => (base, member),
                Source::Content(base) | Source::Each(base) => {
                    (base, Member::Named(self.words.item))
                }
                Source::Static(field) => {
                    let dest = self.static_node(field, by);
                    return self.copy(source, dest);
                }
                Source::Same(same) => {
                    reference = same;
                    continue;
                }
                Source::Parameter(index) => {
                    let site = &self.sites[frame.creator];
                    let given = site.arguments.get(index).copied().flatten();
                    if let Some(&(lock, slot)) = given.and_then(|it| self.loans.get(&it)) {
                        return self.store(lock, slot, source, by);
                    }
                    let passed = site.call.and_then(|call| {
                        let receiver = call.receiver.map(Some);
                        receiver
                            .into_iter()
                            .chain(call.arguments.iter().map(|it| it.var))
                            .nth(index)?
                    });
                    // `KEY.with(|cell| …)` lends the static itself.
                    let passed = passed.or_else(|| self.lent_static(site.from.place()?));
                    let Some(outer) = site.from.place().zip(passed) else {
                        return;
                    };
                    (by, reference) = outer;
                    continue;
                }
                Source::Captured => {
                    let capture = summary
                        .captures
                        .iter()
                        .find(|capture| capture.inner == reference);
                    let Some((frame, capture)) = frame.environment.zip(capture) else {
                        return;
                    };
                    (by.frame, reference) = (frame, capture.outer);
                    continue;
                }
                _ => return,
            };
            return self.store(self.node_of(by.frame, base), member, source, by);
        }
    }

    fn lent_static(&self, call: Place) -> Option<Var> {
        let summary = &self.code.summaries[self.frames[call.frame].function];
        let receivers = summary
            .statements
            .iter()
            .filter(|it| it.at == call.at)
            .filter_map(|it| match &it.flow {
                Flow::Call(call) => call.receiver,
                _ => None,
            });
        receivers
            .into_iter()
            .find(|&var| matches!(summary.variables[var].source, Source::Static(_)))
    }

    pub(super) fn initialize(&mut self, initializer: FunctionKey, by: Place, dest: Option<NodeId>) {
        if self.initialized.insert((by.frame, initializer))
            && self.frames[by.frame].function != initializer
        {
            let from = super::Caller {
                mode: Mode::Initializes,
                ..self.caller_at(by)
            };
            self.call(
                from,
                Target::Function(initializer),
                None,
                Default::default(),
                dest,
            );
        }
    }

    fn spread(&mut self, node: NodeId) {
        while let Some(&thing) = self.nodes[node]
            .things
            .get(usize::from(self.nodes[node].done))
        {
            self.nodes[node].done += 1;
            let mut next = self.nodes[node].last_use;
            while let Some(&(usage, before)) = self.uses.get(next as usize) {
                self.apply(usage, thing);
                next = before;
            }
        }
        self.nodes[node].queued = false;
    }

    fn apply(&mut self, usage: Use, thing: ThingId) {
        self.limits.take_step();
        match (usage, self.things[thing].what) {
            (Use::Copy(dest), _) => self.add(dest, thing),
            (Use::Mislay, _) => self.mislay(thing),
            (Use::Escape(site), _) => self.escape(thing, Some(site)),
            (Use::CallClosure(site), What::Closure(_) | What::Function(_)) => {
                self.receive(site, thing)
            }
            (Use::CallClosure(_), _) => {}
            (
                Use::View { dest, .. },
                What::Unknown(_) | What::Placeholder | What::Default { .. },
            ) => self.add(dest, thing),
            (Use::View { ty, dest }, _) => {
                let view = self.view(thing, ty);
                self.add(dest, view);
            }
            (_, What::Placeholder) => self.apply_to_pool(usage, thing),
            (Use::Want(_), _) => {}
            (Use::Receive(site), _) => self.receive(site, thing),
            (Use::Load(load), What::Unknown(_)) => self.add(self.accesses[load].node, thing),
            (Use::Load(load), What::Foreign(_)) => self.add(self.accesses[load].node, UNSEEN),
            (Use::Store(store), What::Unknown(_) | What::Foreign(_)) => {
                let Access { node, by, .. } = self.accesses[store];
                self.call(
                    self.caller_at(by),
                    Target::Unseen,
                    None,
                    [Some(node)].into_iter().collect(),
                    None,
                );
            }
            (Use::Load(access) | Use::Store(access), _) => {
                let Access { member, node, by } = self.accesses[access];
                match (self.cell(thing, member), usage) {
                    (Some(cell), Use::Load(_)) => self.copy(cell, node),
                    (Some(cell), _) => self.copy(node, cell),
                    (None, _) => self.apply_through_deref(usage, thing, by),
                }
            }
        }
    }

    pub(super) fn load(&mut self, base: NodeId, member: Member, node: NodeId, by: Place) {
        let load = self.accesses.push(Access { member, node, by });
        self.watch(base, Use::Load(load));
    }

    pub(super) fn store(&mut self, base: NodeId, member: Member, node: NodeId, by: Place) {
        let store = self.accesses.push(Access { member, node, by });
        self.watch(base, Use::Store(store));
    }

    /// A smart pointer lacks the field, but its target may have it.
    fn apply_through_deref(&mut self, usage: Use, thing: ThingId, by: Place) {
        let Some(deref) = self.things[thing]
            .ty
            .and_then(|ty| self.code.catalog.deref_method(ty))
        else {
            return;
        };
        // Once for each place and object, since a `deref` may lead back to where it started.
        if self.dereferenced.len() < MAX_DEREFS && self.dereferenced.insert((by, thing)) {
            let (receiver, target) = (self.node_with(thing), self.untyped_node());
            self.call(
                self.caller_at(by),
                Target::Function(deref),
                Some(receiver),
                Default::default(),
                Some(target),
            );
            self.watch(target, usage);
        }
    }

    pub(super) fn view(&mut self, thing: ThingId, ty: threadchart_resolve::TypeId) -> ThingId {
        let core = self.things[thing].core;
        if self.things[core].ty == Some(ty) {
            return core;
        }
        let view = self.singleton(
            Singleton::View(core, ty),
            What::Instance,
            Some(ty),
            self.things[core].made,
        );
        self.things[view].core = core;
        view
    }

    /// Sets up the statements of a new frame.
    fn open(&mut self, frame: FrameId) {
        let code = self.code;
        let first = self.frames[frame].first_node;
        let node = |var: Var| first + var.index();
        for statement in &code.summaries[self.frames[frame].function].statements {
            let by = Place {
                frame,
                at: statement.at,
            };
            match statement.flow {
                Flow::Copy { dest, source } => self.copy(node(source), node(dest)),
                Flow::Make { dest, ref what } => {
                    let thing = self.make(what, by);
                    self.add(node(dest), thing);
                }
                Flow::Load {
                    dest: Some(dest),
                    base,
                    member,
                } => self.load(node(base), member, node(dest), by),
                Flow::Store {
                    base,
                    member,
                    value: Some(value),
                } => {
                    self.store(node(base), member, node(value), by);
                }
                Flow::Load { base, member, .. } | Flow::Store { base, member, .. } => {
                    let is_volatile = matches!(member, Member::Field(it) if code.catalog.fields[it].flags.contains(Flags::VOLATILE));
                    if is_volatile {
                        self.watch(node(base), Use::Want(by));
                    }
                }
                Flow::LoadStatic {
                    dest: Some(dest),
                    field,
                } => {
                    let source = self.static_node(field, by);
                    self.copy(source, node(dest));
                }
                Flow::StoreStatic {
                    field,
                    value: Some(value),
                } => {
                    let dest = self.static_node(field, by);
                    self.copy(node(value), dest);
                }
                Flow::LoadStatic { .. }
                | Flow::StoreStatic { .. }
                | Flow::Monitor { enters: false, .. } => {}
                Flow::Replace { reference, value } => self.replace(by, reference, node(value)),
                Flow::Call(ref call) => self.open_call(call, by),
                Flow::Monitor { object, .. } => self.watch(node(object), Use::Want(by)),
            }
        }
    }

    fn make(&mut self, what: &'a Making, by: Place) -> ThingId {
        let thing = match *what {
            Making::Instance(ty) => self.new_thing(What::Instance, Some(ty), Some(by)),
            Making::Blank(ty) => self.new_thing(
                What::Blank {
                    ty: None,
                    owner: None,
                },
                Some(ty),
                Some(by),
            ),
            Making::Constant(ty) => {
                self.singleton(Singleton::Constant(ty), What::Constant, Some(ty), Some(by))
            }
            Making::Class(name) => {
                self.singleton(Singleton::Class(name), What::Class(name), None, Some(by))
            }
            Making::Foreign(name) => self.new_thing(What::Foreign(name), None, Some(by)),
            Making::Closure(function) => self.new_thing(What::Closure(function), None, Some(by)),
            Making::Function(ref target) => self.new_thing(What::Function(target), None, Some(by)),
            Making::Default => self.new_thing(What::Default { owner: None }, None, Some(by)),
            Making::Unknown => UNSEEN,
        };
        if let Some(ty) = self.things[thing].ty {
            self.made.insert(ty);
            if !self.published.is_empty()
                && self
                    .code
                    .catalog
                    .lineage(ty)
                    .any(|id| self.published.contains(&id))
            {
                self.pool_up(thing);
            }
        }
        thing
    }
}
