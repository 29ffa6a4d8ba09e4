//! Where programs, tests and the users of a library come in.

use super::calls::Arguments;
use super::{Caller, FROM_CALLER, Fit, Mode, Origin, RootId, SiteId, Use, What, World};
use threadchart_ir::FunctionKind;
use threadchart_pcfg::Runs;
use threadchart_resolve::{FunctionKey, Selector, Target, TypeId};

impl World<'_> {
    /// Runs a `main`.
    pub fn enter(&mut self, root: RootId, main: FunctionKey) {
        let function = &self.code.catalog.functions[main];
        self.run_on_new_instance(
            root,
            function.owner.filter(|_| function.has_receiver),
            [main],
        );
    }

    /// Runs an interrupt handler.
    pub fn enter_repeatedly(&mut self, root: RootId, handler: FunctionKey) {
        let from = Caller {
            runs: Runs::Repeatedly,
            ..self.root_caller(root, handler)
        };
        let arguments = self.arguments_from_caller(handler);
        self.call(from, Target::Function(handler), None, arguments, None);
    }

    /// Runs functions one after another, those with a receiver on one new instance of `class`.
    pub fn run_on_new_instance(
        &mut self,
        root: RootId,
        class: Option<TypeId>,
        functions: impl IntoIterator<Item = FunctionKey>,
    ) {
        let catalog = &self.code.catalog;
        let instance = class.map(|class| self.new_thing(What::Instance, Some(class), None));
        let constructors = class
            .map_or(&[][..], |class| catalog.constructors(class))
            .iter()
            .take(1);
        for function in constructors.copied().chain(functions) {
            let (info, from) = (
                &catalog.functions[function],
                self.root_caller(root, function),
            );
            if let Some(initializer) = info
                .owner
                .and_then(|owner| catalog.types[owner].static_initializer)
            {
                self.call(
                    Caller {
                        mode: Mode::Initializes,
                        ..from
                    },
                    Target::Function(initializer),
                    None,
                    Arguments::new(),
                    None,
                );
            }
            let receiver = instance
                .filter(|_| info.has_receiver)
                .map(|instance| self.node_with(instance));
            let arguments = self.arguments_from_caller(function);
            self.call(from, Target::Function(function), receiver, arguments, None);
        }
    }

    /// Lets a library's users call a function, on the instances of `class` that they have.
    pub fn expose(&mut self, root: RootId, class: Option<TypeId>, function: FunctionKey) {
        let catalog = &self.code.catalog;
        let (info, from) = (
            &catalog.functions[function],
            self.root_caller(root, function),
        );
        let from = Caller {
            runs: Runs::Repeatedly,
            ..from
        };
        let class = class.filter(|&class| catalog.library_id(class).is_none());
        if let (FunctionKind::Constructor, Some(class)) = (info.kind, class) {
            if self.is_concrete(class) {
                self.make_outsider(class, from);
            }
            return;
        }
        let receiver = info.has_receiver.then(|| match class {
            Some(class) => self.wanted_pool(
                class,
                if self.is_concrete(class) {
                    Fit::Exactly
                } else {
                    Fit::OrSubtype
                },
                from,
            ),
            None => self.node_with(FROM_CALLER),
        });
        let target = match info.owner == class || class.is_none() {
            true => Target::Function(function),
            false => Target::Dispatch(Selector {
                declared: Some(function),
                ..Selector::named(info.name)
            }),
        };
        let arguments = self.arguments_from_caller(function);
        let dest = self.code.summaries[function]
            .result
            .map(|_| self.untyped_node());
        let site = self.new_site(from, target, receiver, arguments, dest);
        match (receiver, class) {
            (Some(_), None) => self.enter_function(site, function, Some(FROM_CALLER)),
            _ => self.start(site),
        }
        dest.into_iter()
            .for_each(|dest| self.watch(dest, Use::Escape(site)));
    }

    /// Gives an entry to another root.
    pub fn disown(&mut self, site: SiteId, heir: RootId) {
        if let Origin::Root(root) = &mut self.sites[site].from.origin {
            *root = heir;
        }
    }

    /// The calls by which a library's user makes a stand-in, each with its type.
    pub fn constructions(&self) -> Vec<(SiteId, TypeId)> {
        let by_users = self
            .sites
            .iter_enumerated()
            .filter(|(_, site)| site.from.mode == Mode::Initializes && site.from.place().is_none());
        let made = by_users.filter_map(|(id, site)| match site.target {
            Target::Function(constructor) => {
                Some((id, self.code.catalog.functions[constructor].owner?))
            }
            _ => None,
        });
        made.collect()
    }

    pub fn publish_instances(&mut self, types: impl IntoIterator<Item = TypeId>) {
        self.published.extend(types);
    }

    pub(super) fn root_caller(&self, root: RootId, function: FunctionKey) -> Caller {
        let catalog = &self.code.catalog;
        Caller::new(
            Origin::Root(root),
            catalog.workspace.files[catalog.functions[function].at.file].language,
        )
    }

    pub(super) fn arguments_from_caller(&mut self, function: FunctionKey) -> Arguments {
        let count = self.code.catalog.parameter_count(function);
        let given = (count > 0).then(|| self.node_with(FROM_CALLER));
        Arguments::from_elem(given, count)
    }
}
