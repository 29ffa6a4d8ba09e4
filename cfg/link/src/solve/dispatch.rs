//! Which method a call runs, given one object that reached its receiver.

use super::calls::Arguments;
use super::{Caller, Site, SiteId, ThingId, UNSEEN, What, World};
use threadchart_ir::{Flags, FunctionKind};
use threadchart_resolve::{Dispatch, FunctionKey, Selector, Target, TypeId};

impl<'a> World<'a> {
    pub(super) fn dispatch(&mut self, site: SiteId, selector: Selector, thing: ThingId) {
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
            // Awaiting what a combinator returns runs the future inside it.
            What::Future(_) => self.sites[site]
                .dest
                .into_iter()
                .for_each(|dest| self.add(dest, thing)),
            What::Closure(function) if is_async_block(function) => self.sites[site]
                .dest
                .into_iter()
                .for_each(|dest| self.add(dest, thing)),
            _ => {}
        }
        if let Some(ty) = ty.filter(|&ty| catalog.library_id(ty).is_none()) {
            let declared = selector
                .declared
                .and_then(|key| catalog.functions[key].owner);
            if selector.functional && declared.is_some_and(|owner| !catalog.is_subtype(ty, owner)) {
                return;
            }
            if awaits && self.poll(site, self.words.poll, ty, thing) {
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
            Dispatch::Through(deref) => self.dispatch_through(site, selector, deref, thing),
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

    /// The call goes on to what `deref` returns: once for all receivers, or wrappers of wrappers
    /// would multiply.
    fn dispatch_through(
        &mut self,
        site: SiteId,
        selector: Selector,
        deref: FunctionKey,
        thing: ThingId,
    ) {
        let known = self.deref_targets.get(&site).copied();
        let target = known.unwrap_or_else(|| self.untyped_node());
        self.deref_targets.insert(site, target);
        let (from, receiver) = (self.sites[site].from, self.node_with(thing));
        let from = Caller {
            depth: from.depth + 1,
            ..from
        };
        self.call(
            from,
            Target::Function(deref),
            Some(receiver),
            Arguments::new(),
            Some(target),
        );
        if known.is_none() {
            let arguments = self.sites[site].arguments.clone();
            self.redirect(site, Target::Dispatch(selector), Some(target), arguments);
        }
    }

    fn dispatch_missing(&mut self, site: SiteId, selector: Selector, thing: ThingId) {
        let catalog = &self.code.catalog;
        let (what, ty) = (self.things[thing].what, self.things[thing].ty);
        let is_listed = ty.is_some_and(|ty| catalog.library_id(ty).is_some());
        let from_script = self.sites[site].call.is_none() && self.sites[site].from.depth > 0;
        if let Some(ty) = ty.filter(|_| !is_listed && self.words.next.contains(&selector.name))
            && self.poll(site, self.words.poll_next, ty, thing)
        {
            return;
        }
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
            What::Default { .. } => {}
            What::Future(_) => self.call_immediate(site, false),
            What::StandIn { .. } if ty.is_some_and(|ty| catalog.kind(ty).is_none()) => {
                self.call_unseen(site)
            }
            _ if is_listed && selector.declared.is_some() => {}
            _ if is_listed => {
                self.mislay(thing);
                self.call_immediate(site, true);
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

    /// Awaiting a future that the source implements runs its `poll`, and a stream's next item comes
    /// from its `poll_next`.
    fn poll(
        &mut self,
        site: SiteId,
        method: threadchart_ir::Name,
        ty: TypeId,
        thing: ThingId,
    ) -> bool {
        let language = self.sites[site].from.language;
        let Dispatch::Functions(polls) =
            self.code
                .catalog
                .dispatch(Some(ty), language, Selector::named(method), 1)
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
}
