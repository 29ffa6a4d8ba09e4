//! What the source calls an object or a thread, and the constants that it gives them.

use super::Assembly;
use super::objects::Identity;
use crate::solve::{Declaration, NodeId, Property, ThingId, What};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;
use threadchart_ir::{Flags, Location};
use threadchart_pcfg::FrameId;
use threadchart_resolve::{ClassName, FieldId, Flow, Home, Literal, Member, Source, TypeId, Var};

/// How many owners a name can have, as in `router.routes[]`.
const MAX_OWNERS: usize = 3;
/// How many factories up a name is looked for.
const MAX_FACTORIES: usize = 4;

pub(super) struct Names<'n, 'w, 'a> {
    assembly: &'n Assembly<'w, 'a>,
    /// The first field or slot that holds each object.
    holders: FxHashMap<ThingId, (ThingId, Member)>,
    mentions: RefCell<FxHashMap<FrameId, Rc<Mentions>>>,
}

/// Where a frame has each object: in which named variables, and in which of its stores.
#[derive(Default)]
struct Mentions {
    variables: FxHashMap<ThingId, Vec<Var>>,
    stores: FxHashMap<ThingId, Vec<usize>>,
}

impl<'w, 'a> Assembly<'w, 'a> {
    pub(super) fn names(&self) -> Names<'_, 'w, 'a> {
        let (world, mut holders) = (self.world, FxHashMap::default());
        // A thread's name says nothing of the object that it runs.
        let nameless = [Member::Outer, Member::Named("task".into())];
        for &(holder, node, member) in self
            .heap
            .cells()
            .iter()
            .filter(|cell| !nameless.contains(&cell.2))
        {
            for &thing in &world.nodes[node].things {
                let known = holders
                    .entry(world.things[thing].core)
                    .or_insert((holder, member));
                if matches!((known.1, member), (Member::Named(_), Member::Field(_))) {
                    *known = (holder, member);
                }
            }
        }
        Names {
            assembly: self,
            holders,
            mentions: RefCell::default(),
        }
    }

    pub(super) fn size_of(&self, thing: ThingId) -> Option<u32> {
        self.number_of(thing, Property::Size)
    }

    pub(super) fn number_of(&self, thing: ThingId, property: Property) -> Option<u32> {
        match self.noted(thing, property)? {
            (Literal::Integer(number), frame) => {
                let catalog = &self.world.code.catalog;
                catalog.workspace.note_numbers(self.function_of(frame));
                u32::try_from(number).ok()
            }
            _ => None,
        }
    }

    /// The name that the program gives it, or else that of the function it runs.
    pub(super) fn thread_name(&self, handle: Option<NodeId>, entry: FrameId) -> String {
        let (world, catalog) = (self.world, &self.world.code.catalog);
        let handle = handle.and_then(|node| world.objects_in(node).next());
        let builder = handle.and_then(|it| world.cells.get(&(it, Member::Named("named".into()))));
        let mut bearers = handle
            .into_iter()
            .chain(builder.into_iter().flat_map(|&node| world.objects_in(node)));
        if let Some((Literal::Text(text), frame)) =
            bearers.find_map(|it| self.noted(it, Property::Name))
        {
            let file = self.function_of(frame).file;
            let span = catalog.workspace.files[file].ir.texts[text];
            let name = (catalog.workspace.text(file, span))
                .trim_end_matches([' ', '-', '_', '#', ':', '(', '[']);
            if !name.is_empty() && !name.contains('\n') {
                return name.chars().take(60).collect();
            }
        }
        let function = |frame: FrameId| &catalog.functions[world.frames[frame].function];
        let shown = self
            .only_callee(entry)
            .filter(|_| function(entry).name.is_empty())
            .unwrap_or(entry);
        catalog.workspace.function_name(function(shown).at)
    }

    /// A size, a name or a priority, followed up through the parameters that passed it.
    fn noted(&self, thing: ThingId, property: Property) -> Option<(Literal, FrameId)> {
        let world = self.world;
        let note = &world.notes[*self.notes.get(&(thing, property))?];
        let (mut literal, mut frame) = (note.literal?, note.frame);
        for _ in 0..2 * MAX_FACTORIES {
            let Literal::Parameter(index) = literal else {
                return Some((literal, frame));
            };
            let site = &world.sites[self.only_caller(frame)?];
            let receivers = usize::from(site.call?.receiver.is_some());
            literal = site
                .call?
                .arguments
                .get(index.checked_sub(receivers)?)?
                .literal?;
            frame = site.from.place()?.frame;
        }
        None
    }
}

impl Names<'_, '_, '_> {
    /// Its name, its type's name, and where it is made.
    pub fn describe(&self, identity: Identity) -> (String, String, Location) {
        let (world, catalog) = (self.assembly.world, &self.assembly.world.code.catalog);
        let type_name = |ty: Option<TypeId>| ty.map_or_else(String::new, |ty| self.type_name(ty));
        match identity {
            Identity::Declared(declaration) => {
                let (name, location) = self.declared(declaration);
                (name, String::new(), location)
            }
            Identity::Field(owner, field) => {
                let info = &catalog.fields[field];
                let name = owner.map_or_else(
                    || self.field_name(field),
                    |owner| format!("{}.{}", self.name(owner, 1), info.name),
                );
                (name, type_name(info.declared.ty.head()), info.location)
            }
            Identity::Thing(id) => {
                let thing = &world.things[id];
                let location = match (thing.what, thing.made, thing.ty) {
                    (What::StandIn { declaration, .. }, ..) => self.declared(declaration).1,
                    (
                        What::Blank {
                            owner: Some((_, Member::Field(field))),
                            ..
                        },
                        ..,
                    ) => catalog.fields[field].location,
                    (What::Class(ClassName::Known(ty)), made, _) | (_, made @ None, Some(ty)) => {
                        self.declared_type(ty)
                            .or(self.place(made))
                            .unwrap_or(NOWHERE)
                    }
                    (_, made, _) => self.place(made).unwrap_or(NOWHERE),
                };
                let shown = match thing.what {
                    What::Foreign(name) => name.to_string(),
                    What::Class(_) => "Class".to_owned(),
                    _ => type_name(thing.ty),
                };
                (self.name(id, 0), shown, location)
            }
        }
    }

    fn name(&self, id: ThingId, owners: usize) -> String {
        let thing = &self.assembly.world.things[id];
        let held_by = |(holder, member): (ThingId, Member)| {
            (owners < MAX_OWNERS).then(|| self.member_name(holder, member, owners))
        };
        let found = match thing.what {
            What::Class(ClassName::Known(ty)) => Some(format!("{}.class", self.type_name(ty))),
            What::Class(ClassName::Foreign(name)) => Some(format!("{name}.class")),
            What::StandIn { declaration, .. } => Some(self.declared(declaration).0),
            What::Blank {
                owner: Some(owner), ..
            } => held_by(owner),
            What::Outsider { .. } | What::Constant => None,
            _ => thing
                .made
                .and_then(|made| self.name_in(made.frame, id, owners, MAX_FACTORIES))
                .or_else(|| held_by(*self.holders.get(&id)?)),
        };
        found.unwrap_or_else(|| match (thing.what, thing.ty) {
            (What::Foreign(name), _) => name.to_string(),
            (_, ty) => ty.map_or_else(|| "object".to_owned(), |ty| self.type_name(ty)),
        })
    }

    /// By the static, field or variable that the frame puts it in; or the caller, if it is returned.
    fn name_in(
        &self,
        frame: FrameId,
        thing: ThingId,
        owners: usize,
        factories: usize,
    ) -> Option<String> {
        let (assembly, world) = (self.assembly, self.assembly.world);
        let (summary, catalog) = (assembly.summary(frame), &world.code.catalog);
        let things = |var: Var| {
            world.nodes[world.node_of(frame, var)]
                .things
                .iter()
                .map(|&it| world.things[it].core)
        };

        let is_returned = |wanted: ThingId| {
            summary.result.into_iter().flat_map(things).any(|result| {
                let mut found = result == wanted;
                if world.things[result]
                    .ty
                    .is_some_and(|ty| catalog.types[ty].name == "Tuple")
                {
                    assembly
                        .heap
                        .contents(world, result, |item| found |= item == wanted);
                }
                found
            })
        };
        let creator = &world.sites[world.frames[frame].creator];
        if is_returned(thing) && factories > 0 {
            let initializes = |field: &FieldId| {
                catalog.fields[*field].initializer == Some(world.frames[frame].function)
            };
            let in_caller = match creator.dest.map(|dest| world.nodes[dest].declaration) {
                Some(Declaration::Field(field)) if initializes(&field) => {
                    Some(self.field_name(field))
                }
                _ => creator
                    .from
                    .place()
                    .and_then(|place| self.name_in(place.frame, thing, owners, factories - 1)),
            };
            if in_caller.is_some() {
                return in_caller;
            }
        }
        let mentions = self.mentions_in(frame);
        let stored = mentions
            .stores
            .get(&thing)
            .into_iter()
            .flatten()
            .find_map(|&index| match summary.statements[index].flow {
                Flow::StoreStatic { field, .. } => Some(self.field_name(field)),
                Flow::Store {
                    base,
                    member: member @ Member::Field(_),
                    ..
                } if owners < MAX_OWNERS => {
                    let is_given = matches!(summary.variables[base].source, Source::Parameter(_));
                    things(base)
                        .find(|&holder| is_given || is_returned(holder))
                        .map(|holder| self.member_name(holder, member, owners))
                }
                _ => None,
            });
        stored.or_else(|| {
            let mut names = Vec::new();
            let mut seen = Vec::new();
            for &var in mentions.variables.get(&thing).into_iter().flatten() {
                let variable = &summary.variables[var];
                let name = variable.local.and_then(|local| {
                    catalog
                        .workspace
                        .local_name(assembly.function_of(frame), local)
                });
                let own = world.nodes[world.node_of(frame, var)]
                    .things
                    .iter()
                    .find(|&&it| world.things[it].core == thing);
                // A channel has a name for each of its ends.
                if let Some((name, &view)) = name.zip(own).filter(|(_, view)| !seen.contains(*view))
                    && (names.is_empty()
                        || catalog.kind(world.things[view].ty?)
                            == Some(threadchart_effects::Kind::Channel))
                    && !matches!(variable.source, Source::Parameter(_) | Source::Each(_))
                {
                    names.push(name.as_str());
                    seen.push(view);
                }
            }
            (!names.is_empty()).then(|| names.join("/"))
        })
    }

    fn mentions_in(&self, frame: FrameId) -> Rc<Mentions> {
        let (world, summary, body) = (
            self.assembly.world,
            self.assembly.summary(frame),
            self.assembly.body(frame),
        );
        let things = |var: Var| {
            world.nodes[world.node_of(frame, var)]
                .things
                .iter()
                .map(|&it| world.things[it].core)
        };
        let index = || {
            let mut mentions = Mentions::default();
            for (var, variable) in summary.variables.iter_enumerated() {
                if variable
                    .local
                    .is_some_and(|local| body.locals[local].name.is_some())
                {
                    things(var)
                        .for_each(|thing| mentions.variables.entry(thing).or_default().push(var));
                }
            }
            for (index, statement) in summary.statements.iter().enumerate() {
                if let Flow::Store {
                    value: Some(value), ..
                }
                | Flow::StoreStatic {
                    value: Some(value), ..
                } = statement.flow
                {
                    things(value)
                        .for_each(|thing| mentions.stores.entry(thing).or_default().push(index));
                }
            }
            Rc::new(mentions)
        };
        Rc::clone(
            self.mentions
                .borrow_mut()
                .entry(frame)
                .or_insert_with(index),
        )
    }

    fn member_name(&self, holder: ThingId, member: Member, owners: usize) -> String {
        let (owner, catalog) = (
            self.name(holder, owners + 1),
            &self.assembly.world.code.catalog,
        );
        let is_lock = self.assembly.world.things[holder]
            .ty
            .and_then(|ty| catalog.kind(ty))
            == Some(threadchart_effects::Kind::Lock);
        match member {
            // A newtype or a variant adds nothing to the name.
            Member::Field(field) if catalog.fields[field].name.parse::<u8>().is_ok() => owner,
            // Nor does an owner that the front end made up.
            Member::Field(field) if owner.starts_with("__") => {
                catalog.fields[field].name.to_string()
            }
            Member::Field(field) => format!("{owner}.{}", catalog.fields[field].name),
            Member::Named(position) if position.parse::<u8>().is_ok() => {
                format!("{owner}.{position}")
            }
            _ if is_lock => owner,
            _ => format!("{owner}[]"),
        }
    }

    fn field_name(&self, field: FieldId) -> String {
        let info = &self.assembly.world.code.catalog.fields[field];
        match info.owner {
            Some(owner) if !info.flags.contains(Flags::CONSTANT) => {
                format!("{}.{}", self.type_name(owner), info.name)
            }
            _ => info.name.to_string(),
        }
    }

    fn type_name(&self, ty: TypeId) -> String {
        let catalog = &self.assembly.world.code.catalog;
        let named = catalog
            .lineage(ty)
            .map(|id| catalog.types[id].name)
            .find(|name| !name.is_empty());
        named.map_or_else(|| "Object".to_owned(), |name| name.to_string())
    }

    fn declared(&self, declaration: Declaration) -> (String, Location) {
        let code = self.assembly.world.code;
        match declaration {
            Declaration::Field(field) => {
                (self.field_name(field), code.catalog.fields[field].location)
            }
            Declaration::Variable(function, var) => {
                let (workspace, at) = (code.catalog.workspace, code.catalog.functions[function].at);
                let Some(local) = code.summaries[function].variables[var].local else {
                    return (
                        format!("{}()", workspace.function_name(at)),
                        workspace.entry(at),
                    );
                };
                let span = workspace.function(at).body.locals[local].span;
                let written = || workspace.text(at.file, span).split_whitespace();
                let name = workspace.local_name(at, local).map_or_else(
                    || written().collect::<String>().chars().take(60).collect(),
                    |it| it.to_string(),
                );
                (
                    name,
                    Location {
                        file: at.file,
                        offset: span.start,
                    },
                )
            }
            Declaration::None => ("object".to_owned(), NOWHERE),
        }
    }

    fn declared_type(&self, ty: TypeId) -> Option<Location> {
        let catalog = &self.assembly.world.code.catalog;
        let Home::Source(file, _) = catalog.types[ty].home else {
            return None;
        };
        Some(Location {
            file,
            offset: catalog.declaration(ty)?.name_span.start,
        })
    }

    fn place(&self, made: Option<crate::solve::Place>) -> Option<Location> {
        Some(
            self.assembly
                .world
                .code
                .catalog
                .workspace
                .location(self.assembly.instruction_at(made?)),
        )
    }
}

const NOWHERE: Location = Location {
    file: threadchart_ir::FileId::from_raw_unchecked(0),
    offset: 0,
};
