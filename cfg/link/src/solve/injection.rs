//! Receivers and fields that nothing in the source supplies, as under reflection or injection.

use super::{Declaration, NodeId, SiteId, UNSEEN, Use, World};
use rustc_hash::FxHashSet;
use threadchart_effects::Kind;
use threadchart_resolve::{Expectation, Flow, Source, Target, Ty};

impl<'a> World<'a> {
    /// A call that has a receiver in none of its frames gets it by reflection, by injection, or
    /// along a path that was not followed.
    pub(super) fn answer_silent_calls(&mut self) {
        let new_sites =
            std::mem::replace(&mut self.checked_sites, self.sites.len())..self.sites.len();
        let sites = || new_sites.clone().map(SiteId::new);
        let answered =
            sites().filter_map(|site| self.sites[site].call.filter(|_| self.sites[site].answered));
        self.answered_calls.extend(
            answered
                .map(|call| std::ptr::from_ref(call).addr())
                .collect::<Vec<_>>(),
        );
        let mut assumed = FxHashSet::default();
        for site in sites() {
            let entry = &self.sites[site];
            let (Some(call), Some(receiver), false) = (entry.call, entry.receiver, entry.answered)
            else {
                continue;
            };
            let Target::Dispatch(selector) = entry.target else {
                if !self
                    .answered_calls
                    .contains(&std::ptr::from_ref(call).addr())
                {
                    self.assume_receiver(receiver);
                }
                continue;
            };
            // An option of a number holds no object, yet its `map` calls the closure.
            let catalog = &self.code.catalog;
            let any = catalog.library.builtins(entry.from.language).any;
            let universal = catalog
                .library
                .method(any, selector.name, entry.arguments.len())
                .filter(|_| selector.declared.is_none());
            if let Some(method) = universal.filter(|_| catalog.library.is_transparent(any)) {
                self.sites[site].answered = true;
                self.run_script(site, method, catalog.type_of_library(any), None);
                self.propagate();
            } else if !self
                .answered_calls
                .contains(&std::ptr::from_ref(call).addr())
            {
                let matters = selector.declared.is_some()
                    || call.expectation != Expectation::Nothing
                    || self.is_in_safe_type(receiver)
                    || self.nodes[receiver]
                        .ty
                        .and_then(Ty::head)
                        .is_some_and(|it| catalog.kind(it) == Some(Kind::Lock))
                    || entry.arguments.iter().any(Option::is_some);
                if matters && assumed.insert(receiver) {
                    self.assume_receiver(receiver);
                }
            }
        }
    }

    /// What is injected into a type that is marked as thread-safe can be raced on.
    fn is_in_safe_type(&self, node: NodeId) -> bool {
        let (catalog, claims) = (&self.code.catalog, &self.code.claims);
        matches!(self.nodes[node].declaration, Declaration::Field(field)
            if catalog.fields[field].owner.is_some_and(|it| claims.of_types[it] == threadchart_pcfg::Claim::ThreadSafe))
    }

    /// A type that is marked as thread-safe writes through a field that nothing sets: it is injected.
    pub(super) fn fill_injected_fields(&mut self) {
        let (code, first) = (
            self.code,
            std::mem::replace(&mut self.checked_frames, self.frames.len()),
        );
        for frame in (first..self.checked_frames).map(threadchart_pcfg::FrameId::new) {
            let key = self.frames[frame].function;
            if code.catalog.functions[key]
                .owner
                .is_none_or(|it| code.claims.of_types[it] != threadchart_pcfg::Claim::ThreadSafe)
            {
                continue;
            }
            for statement in &code.summaries[key].statements {
                if let Flow::Store { base, .. } = statement.flow
                    && matches!(
                        code.summaries[key].variables[base].source,
                        Source::Static(_) | Source::Member(..) | Source::Several
                    )
                {
                    self.assume_receiver(self.node_of(frame, base));
                    self.watch(
                        self.node_of(frame, base),
                        Use::Want(super::Place {
                            frame,
                            at: statement.at,
                        }),
                    );
                }
            }
        }
    }

    fn assume_receiver(&mut self, receiver: NodeId) {
        // A variant that nothing makes is just not used.
        let catalog = &self.code.catalog;
        let in_variant = matches!(self.nodes[receiver].declaration, Declaration::Field(field)
            if catalog.fields[field].owner.and_then(|it| catalog.declaration(it)).is_some_and(|it| !it.variants.is_empty()));
        if self.nodes[receiver].things.is_empty() && !in_variant {
            self.add(receiver, UNSEEN);
            self.propagate();
        }
    }
}
