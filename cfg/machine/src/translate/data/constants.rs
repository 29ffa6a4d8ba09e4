//! Values that never change: literals, constant fields and variants.

use super::index::statements_at;
use super::name_of;
use super::slot::{Aspect, Facet};
use super::term::Term;
use super::values::Values;
use threadchart_ir::{
    Callee, FileId, Flags, FunctionKind, Name, Op, Operand, Operator, Place, Terminator, TypeDecl,
    TypeKind,
};
use threadchart_pcfg::{FrameId, Moment};
use threadchart_resolve::{FieldId, Flow, Home, Member, Source, Var};

/// Deriving anything else may make values whose fields no literal gives.
const PLAIN_DERIVES: [&str; 8] = [
    "derive",
    "allow",
    "Clone",
    "Copy",
    "Debug",
    "PartialEq",
    "Eq",
    "Hash",
];

/// Which value something is sure to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Identity {
    Absent,
    Named(Name),
    Text(Name),
    /// A text that starts so.
    Opening(Name),
    /// A new object, which no constant is.
    Fresh,
}

impl Identity {
    pub fn facet(self, facet: Facet) -> Term {
        match (facet.aspect, self) {
            _ if facet.depth > 0 => Term::Unknown,
            (Aspect::Number | Aspect::Length, _) => Term::Unknown,
            (Aspect::Presence, _) => (self != Self::Absent).into(),
            (Aspect::Named(name), _) => (self == Self::Named(name)).into(),
            (Aspect::Text(text), Self::Opening(start)) if text.starts_with(start.as_str()) => {
                Term::Unknown
            }
            (Aspect::Text(_), Self::Fresh) => Term::Unknown,
            (Aspect::Text(text), _) => (self == Self::Text(text)).into(),
        }
    }
}

impl Values<'_> {
    /// Whether two operands are equal, if one is a constant object. `by_method` says that the
    /// source calls `equals`, which any class but text may redefine.
    pub fn same(
        &self,
        frame: FrameId,
        [left, right]: [Operand; 2],
        by_method: bool,
    ) -> Option<Term> {
        [(left, right), (right, left)]
            .into_iter()
            .find_map(|(value, constant)| {
                let is = |aspect: Aspect| self.operand(frame, value, aspect.into());
                match self.identity(frame, constant)? {
                    Identity::Text(text) => Some(is(Aspect::Text(text))),
                    Identity::Absent if !by_method => Some(!is(Aspect::Presence)),
                    Identity::Named(name) if !by_method && self.is_bare(frame, constant) => {
                        Some(is(Aspect::Named(name)))
                    }
                    _ => None,
                }
            })
    }

    /// A variant with data is not equal to each other value of that variant.
    fn is_bare(&self, frame: FrameId, operand: Operand) -> bool {
        let source = self.source_of(frame, operand);
        source.is_some_and(|it| matches!(self.op(it), Op::Read { .. } | Op::Borrow { .. }))
    }

    /// The instruction that makes the operand's value, seen through copies.
    pub fn source_of(&self, frame: FrameId, operand: Operand) -> Option<Moment> {
        let local = operand
            .local()
            .filter(|it| !self.pcfg.body(frame).parameters.contains(it))?;
        let at = (frame, self.locals(frame).only_definition(local)?);
        match *self.op(at) {
            Op::Assign {
                value: value @ Operand::Local(_),
                ..
            } => self.deeper(|| self.source_of(frame, value)),
            Op::Borrow {
                place: Place::Local(local),
                mutable: false,
                ..
            } => self.deeper(|| self.source_of(frame, Operand::Local(local))),
            _ => Some(at),
        }
    }

    pub fn identity(&self, frame: FrameId, operand: Operand) -> Option<Identity> {
        match operand {
            Operand::Local(_) => self.identity_at(self.source_of(frame, operand)?),
            literal => self.identity_of_literal(self.pcfg.frames[frame].function.file, literal),
        }
    }

    fn identity_of_literal(&self, file: FileId, literal: Operand) -> Option<Identity> {
        match literal {
            Operand::Null => Some(Identity::Absent),
            Operand::Text(text) => {
                let file = &self.pcfg.workspace.files[file];
                let text = file.ir.texts[text].text(&file.text);
                (!text.contains('\\')).then(|| Identity::Text(Name::from(text)))
            }
            Operand::Integer(_) | Operand::Boolean(_) => Some(Identity::Fresh),
            Operand::Local(_) | Operand::Other => None,
        }
    }

    /// What its class's initialiser stores in a static. Linking need not have visited that.
    fn static_stores(&self, field: FieldId) -> Vec<Operand> {
        let declarations = &self.pcfg.declarations;
        let owner = declarations.fields[field].owner;
        let Some(key) = owner.and_then(|it| declarations.types[it].static_initializer) else {
            return Vec::new();
        };
        let body = &self
            .pcfg
            .workspace
            .function(declarations.functions[key].at)
            .body;
        let stores = declarations.summaries[key].statements.iter();
        let stores = stores
            .filter(|it| matches!(it.flow, Flow::StoreStatic { field: own, .. } if own == field));
        let values = stores.map(|it| match body.instructions[it.at].op {
            Op::Write { value, .. } => value,
            _ => Operand::Other,
        });
        values.collect()
    }

    /// What a field holds if no frame sets it as its owner is made.
    pub fn unset(&self, field: FieldId, facet: Facet) -> Term {
        let file = self.pcfg.declarations.fields[field].location.file;
        match (&self.static_stores(field)[..], facet) {
            ([], Facet::NUMBER) => 0.into(),
            ([], _) => Identity::Absent.facet(facet),
            (&[Operand::Integer(value)], Facet::NUMBER) => i64::from(value).into(),
            (&[Operand::Boolean(value)], Facet::NUMBER) => value.into(),
            (&[literal], _) => self
                .identity_of_literal(file, literal)
                .map_or(Term::Unknown, |it| it.facet(facet)),
            _ => Term::Unknown,
        }
    }

    pub fn identity_at(&self, at: Moment) -> Option<Identity> {
        let variant = |name: Name| match name.as_str() {
            "None" | "Err" => Some(Identity::Absent),
            _ => (self.owns_values(at.0) && self.is_variant(at.0, name))
                .then_some(Identity::Named(name)),
        };
        match *self.op(at) {
            Op::Assign { value, .. } => self.deeper(|| self.identity(at.0, value)),
            Op::New { .. } | Op::Sequence { .. } | Op::Closure { .. } => Some(Identity::Fresh),
            Op::Compute {
                operator: Operator::Add,
                operands,
                ..
            } => match self.deeper(|| self.identity(at.0, operands[0])) {
                Some(Identity::Text(start) | Identity::Opening(start)) => {
                    Some(Identity::Opening(start))
                }
                _ => Some(Identity::Fresh),
            },
            Op::Struct { path, .. }
            | Op::Call {
                callee: Callee::Named(path),
                ..
            } => variant(path.name),
            Op::Read { place, .. } | Op::Borrow { place, .. } => match (self.field_at(at), place) {
                (Some((field, None)), _) => self.deeper(|| self.identity_of_static(field)),
                (None, Place::Named(path)) => variant(path.name),
                _ => None,
            },
            _ => None,
        }
    }

    fn identity_of_static(&self, field: FieldId) -> Option<Identity> {
        let info = &self.pcfg.declarations.fields[field];
        info.flags.contains(Flags::FINAL).then_some(())?;
        // No initialiser stores a constant text, so this reads its declaration.
        let declaration = self.pcfg.workspace.files[info.location.file]
            .text
            .get(info.location.offset as usize..)?;
        let value = declaration
            .strip_prefix(info.name.as_str())
            .and_then(|it| it.trim_start().strip_prefix('='));
        if let Some((text, rest)) =
            value.and_then(|it| it.trim_start().strip_prefix('"')?.split_once('"'))
        {
            return (rest.starts_with([';', ',']) && !text.contains('\\'))
                .then(|| Identity::Text(Name::from(text)));
        }
        let &at = self.index.stores.get(&field)?.first()?;
        let Op::Write { value, .. } = *self.op(at) else {
            return None;
        };
        match self.identity(at.0, value)? {
            text @ Identity::Text(_) => Some(text),
            Identity::Fresh if matches!(self.op(self.source_of(at.0, value)?), Op::New { .. }) => {
                Some(Identity::Named(info.name))
            }
            _ => None,
        }
    }

    /// Whether a name in a pattern or a path is that of a variant or of an enum's constant.
    pub fn is_variant(&self, frame: FrameId, name: Name) -> bool {
        if self.owns_values(frame) {
            return name.starts_with(char::is_uppercase)
                && name.contains(char::is_lowercase)
                && name != "Self";
        }
        self.index.constants.contains(&name)
    }

    /// The field that the instruction loads, with the variable that has it.
    fn field_at(&self, at: Moment) -> Option<(FieldId, Option<Var>)> {
        statements_at(self.pcfg, at).find_map(|it| match it.flow {
            Flow::LoadStatic { field, .. } => Some((field, None)),
            Flow::Load {
                base,
                member: Member::Field(field),
                ..
            } => Some((field, Some(base))),
            _ => None,
        })
    }

    /// The integer that all constants of this name in the file are, or else all anywhere.
    pub fn literal(&self, frame: FrameId, name: Name) -> Option<i64> {
        let all = self.index.literals.get(&name)?;
        let file = self.pcfg.frames[frame].function.file;
        let is_near = all.iter().any(|it| it.0 == file);
        let found = all.iter().filter(|it| !is_near || it.0 == file);
        Term::common(found.map(|it| i64::from(it.1).into())).constant()
    }

    /// The read of a name or a field that the chart has no variable for.
    pub fn fixed(&self, at: Moment, place: Place, facet: Facet) -> Term {
        let known = self
            .identity_at(at)
            .map_or(Term::Unknown, |it| it.facet(facet));
        match (self.field_at(at), place) {
            _ if known != Term::Unknown => known,
            (Some((field, None)), _) if facet == Facet::NUMBER && self.is_enumerated(field) => {
                self.ordinal(field).into()
            }
            (Some((field, base)), _) => self
                .deeper(|| self.constant_field(at.0, field, base, facet))
                .unwrap_or(Term::Unknown),
            _ if facet != Facet::NUMBER => Term::Unknown,
            (None, Place::Field { base, name }) if name == "length" && !self.owns_values(at.0) => {
                self.operand(at.0, Operand::Local(base), Facet::LENGTH)
            }
            // Only a field that is set to a literal is read without a trace in the summary.
            (None, Place::Field { .. }) if self.owns_values(at.0) => Term::Unknown,
            _ => name_of(place)
                .and_then(|it| self.literal(at.0, it))
                .map_or(Term::Unknown, Term::from),
        }
    }

    fn declaration(&self, field: FieldId) -> Option<&TypeDecl> {
        let declarations = &self.pcfg.declarations;
        match declarations.types[declarations.fields[field].owner?].home {
            Home::Source(file, declared) => {
                Some(&self.pcfg.workspace.files[file].ir.types[declared])
            }
            Home::Library(_) => None,
        }
    }

    fn is_enumerated(&self, field: FieldId) -> bool {
        let info = &self.pcfg.declarations.fields[field];
        self.declaration(field)
            .is_some_and(|it| it.kind == TypeKind::Enum)
            && info.declared.ty.head() == info.owner
            && matches!(self.identity_of_static(field), Some(Identity::Named(_)))
    }

    /// From 1, since `null` is 0.
    fn ordinal(&self, field: FieldId) -> i64 {
        let fields = &self.pcfg.declarations.fields;
        let earlier = fields.raw[..=field.index()].iter().rev();
        earlier
            .take_while(|it| it.owner == fields[field].owner)
            .count() as i64
    }

    /// A field that is set only as its owner is made, and always to the same.
    fn constant_field(
        &self,
        frame: FrameId,
        field: FieldId,
        base: Option<Var>,
        facet: Facet,
    ) -> Option<Term> {
        let info = &self.pcfg.declarations.fields[field];
        let is_closed = match self.owns_values(frame) {
            true => {
                facet == Facet::NUMBER
                    && self
                        .declaration(field)?
                        .attributes
                        .iter()
                        .all(|it| PLAIN_DERIVES.contains(&it.as_str()))
            }
            false => {
                info.flags.contains(Flags::FINAL)
                    || info.flags.contains(Flags::PRIVATE) && facet.aspect != Aspect::Presence
            }
        };
        (is_closed && !self.index.loose_fields.contains(&info.name)).then_some(())?;
        let owner = base.and_then(|it| self.receiver_made(frame, it));
        let stores = self.index.stores.get(&field)?.iter().filter(|it| {
            let other = self.pcfg.frames[it.0]
                .receiver_made
                .filter(|_| self.kind(it.0) != FunctionKind::Named);
            owner.zip(other).is_none_or(|(a, b)| a == b)
        });
        Some(Term::common(stores.map(|&at| match self.op(at) {
            Op::Write { value, .. } if self.initialises(at) => self.operand(at.0, *value, facet),
            Op::Struct { fields, .. } => {
                let value = fields.iter().find(|it| it.0 == info.name);
                value.map_or(Term::Unknown, |it| self.operand(at.0, it.1, facet))
            }
            _ => Term::Unknown,
        })))
    }

    /// Where the variable's object is made, if it is the frame's one receiver.
    fn receiver_made(&self, frame: FrameId, var: Var) -> Option<Moment> {
        let own = &self.pcfg.frames[frame];
        let source = self.pcfg.declarations.summaries[own.key].variables[var].source;
        own.receiver_made.filter(|_| {
            source == Source::Parameter(0) && self.pcfg.declarations.functions[own.key].has_receiver
        })
    }

    fn kind(&self, frame: FrameId) -> FunctionKind {
        self.pcfg
            .workspace
            .function(self.pcfg.frames[frame].function)
            .kind
    }

    /// Whether the store is sure to be made as its object or class is, before any thread can see it.
    pub fn initialises(&self, (frame, at): Moment) -> bool {
        let body = self.pcfg.body(frame);
        let is_own =
            statements_at(self.pcfg, (frame, at)).any(|it| match (&it.flow, self.kind(frame)) {
                (Flow::StoreStatic { .. }, FunctionKind::StaticInitializer) => true,
                (
                    Flow::Store { base, .. },
                    FunctionKind::Constructor | FunctionKind::InstanceInitializer,
                ) => {
                    let summary = &self.pcfg.declarations.summaries[self.pcfg.frames[frame].key];
                    summary.variables[*base].source == Source::Parameter(0)
                }
                _ => false,
            });
        let is_first = body
            .blocks
            .first()
            .is_some_and(|it| it.instructions.contains(&at.raw()));
        let mut earlier = self.pcfg.frames[frame]
            .events
            .iter()
            .take_while(|it| it.at < at);
        is_own
            && (is_first
                || body.blocks.iter().all(|it| {
                    !matches!(
                        it.terminator,
                        Terminator::Branch { .. } | Terminator::Switch { .. }
                    )
                }))
            && earlier.all(|it| !matches!(it.kind, threadchart_pcfg::EventKind::Spawn { .. }))
    }
}
