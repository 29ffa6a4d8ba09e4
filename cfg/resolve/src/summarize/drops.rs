//! Which of Rust's candidate drops run a destructor of the source.

use super::{Summarizer, Value};
use crate::{
    Catalog, Expectation, FieldId, Flow, FunctionKey, Member, Selector, Target, Ty, TypeId,
};
use threadchart_ir::{Callee, Flags, LocalId, Name, Op, Place, Terminator, TypeRef};

/// Standard methods that give their receiver's value back, owned or borrowed as it was.
const PASSING: [&str; 6] = ["unwrap", "expect", "ok", "map_err", "into_iter", "ok_or"];
/// Standard methods and prefixes that lend what their receiver keeps.
const LENDING: [&str; 14] = [
    "get", "iter", "as_", "peek", "first", "last", "front", "back", "borrow", "lock", "read",
    "write", "values", "deref",
];

/// How deep in fields and collections a destructor is looked for.
const MAX_NESTING: usize = 3;

impl Catalog<'_> {
    pub(crate) fn find_droppable_types(&mut self) {
        let drop = Name::from("drop");
        for function in self
            .functions
            .iter()
            .filter(|it| it.name == drop && it.of_trait.is_some())
        {
            self.has_destructors = true;
            function
                .owner
                .into_iter()
                .for_each(|owner| self.types[owner].needs_drop = true);
        }
        for field in (0..MAX_NESTING)
            .flat_map(|_| self.fields.indices())
            .collect::<Vec<_>>()
        {
            if let Some(owner) = self.fields[field]
                .owner
                .filter(|_| self.owns_droppable(field))
            {
                self.types[owner].needs_drop = true;
            }
        }
    }

    /// The `drop` of its `impl Drop`.
    pub fn destructor(&self, of: TypeId) -> Option<FunctionKey> {
        if !self.types[of].needs_drop {
            return None;
        }
        let mut methods = self.own_methods(of, Name::from("drop")).iter().copied();
        methods.find(|&it| self.functions[it].of_trait.is_some())
    }

    fn owns_droppable(&self, field: FieldId) -> bool {
        !self.fields[field].is_reference && self.needs_drop(&self.fields[field].declared.ty)
    }

    /// Behind a shared pointer, a value outlives most drops.
    fn needs_drop(&self, ty: &Ty) -> bool {
        let Ty::Named(id, arguments) = ty else {
            return false;
        };
        let is_container = self.library_id(*id).is_some()
            && !matches!(
                self.types[*id].name.as_str(),
                "Arc" | "Rc" | "Weak" | "Sender" | "SyncSender"
            );
        self.types[*id].needs_drop || is_container && arguments.iter().any(|it| self.needs_drop(it))
    }
}

impl Summarizer<'_, '_> {
    pub(super) fn drop_value(&mut self, local: LocalId) {
        let value = self.values[local].clone();
        let is_named = self.function.body.locals[local].name.is_some();
        let may_have_destructor = match self.catalog.content(&value.ty) {
            ty @ Ty::Named(..) => self.catalog.needs_drop(ty),
            Ty::Unknown => is_named && self.catalog.has_destructors,
            _ => false,
        };
        if may_have_destructor && value.var().is_some() && self.owns(local) {
            self.run_destructor(&value);
        }
    }

    pub(super) fn run_destructor(&mut self, value: &Value) {
        if self.catalog.has_destructors {
            self.destroy(value, MAX_NESTING);
        }
    }

    pub(super) fn drop_field(&mut self, base: &Value, field: FieldId) {
        if self.catalog.has_destructors && self.catalog.owns_droppable(field) {
            let old = self.read_known_field(Some(base), field);
            self.destroy(&old, MAX_NESTING);
        }
    }

    /// Its own destructor, then those of its fields or items.
    fn destroy(&mut self, value: &Value, depth: usize) {
        let (catalog, Some(var)) = (self.catalog, value.var()) else {
            return;
        };
        let ty = catalog.content(&value.ty);
        if ty
            .head()
            .is_none_or(|id| !catalog.own_methods(id, self.words.drop).is_empty())
        {
            let target = Target::Dispatch(Selector::named(self.words.drop));
            self.emit_one(target, Some(var), &[], None, Expectation::Nothing);
        }
        let Some(id) = ty.head().filter(|_| depth > 0) else {
            return;
        };
        let item = catalog.slot_type(ty, self.words.item);
        if catalog.needs_drop(item) {
            let item = self.load(value, Member::Named(self.words.item), item.clone());
            let first = self.summary.statements.len();
            self.destroy(&item, depth - 1);
            for statement in &mut self.summary.statements[first..] {
                if let Flow::Call(call) = &mut statement.flow {
                    call.repeats = true;
                }
            }
        }
        for field in catalog
            .own_fields(id)
            .filter(|&it| catalog.owns_droppable(it))
        {
            let inner = self.read_known_field(Some(value), field);
            self.destroy(&inner, depth - 1);
        }
    }

    /// Whether the local is no reference, and no instruction moves out of it.
    fn owns(&mut self, local: LocalId) -> bool {
        if self.owners.is_empty() {
            self.owners = self.find_owners();
        }
        self.owners[local.index()]
    }

    fn find_owners(&self) -> Vec<bool> {
        let (body, ir) = (
            &self.function.body,
            &self.catalog.workspace.files[self.file].ir,
        );
        // A generic type of the source is owned, whatever its argument is.
        let is_reference = |(id, local): (LocalId, &threadchart_ir::Local)| {
            let is_listed = self.values[id]
                .ty
                .head()
                .is_none_or(|it| self.catalog.library_id(it).is_some());
            local
                .declared
                .is_some_and(|it| matches!(ir.type_refs[it], TypeRef::Reference(_)))
                || is_listed && is_borrowed(&ir.type_refs, local.declared)
        };
        let mut borrows: Vec<_> = body.locals.iter_enumerated().map(is_reference).collect();
        if let Some(receiver) = body
            .receiver
            .filter(|_| !self.info.flags.contains(Flags::CONSUMES_RECEIVER))
        {
            borrows[receiver.index()] = true;
        }
        let mut moved = vec![false; body.locals.len()];
        let mut mark =
            |local: Option<LocalId>| local.into_iter().for_each(|it| moved[it.index()] = true);
        for op in body.instructions.iter().map(|it| &it.op) {
            let (lends, from) = match *op {
                Op::Assign { value, .. } | Op::Await { future: value, .. } => {
                    (false, value.local())
                }
                Op::Unwrap { value: from, .. }
                | Op::Next { source: from, .. }
                | Op::Read {
                    place: Place::Variant { base: from, .. },
                    ..
                } => (false, Some(from)),
                Op::Call {
                    callee: Callee::Method { receiver, name },
                    ..
                } if PASSING.contains(&name.as_str()) => (false, Some(receiver)),
                Op::Call {
                    callee: Callee::Method { receiver, name },
                    ..
                } => (self.lends(receiver, name), None),
                Op::Borrow { .. } | Op::Read { .. } => (true, None),
                _ => (false, None),
            };
            if let Some(dest) = op.dest() {
                borrows[dest.index()] |= lends || from.is_some_and(|from| borrows[from.index()]);
            }
            mark(from);
            match op {
                Op::Call {
                    arguments: items, ..
                }
                | Op::Sequence { items, .. } => items.iter().for_each(|it| mark(it.local())),
                Op::Struct { fields, .. } => {
                    fields.iter().for_each(|(_, value)| mark(value.local()))
                }
                Op::Write { value, .. } => mark(value.local()),
                Op::Closure {
                    function,
                    moves: true,
                    ..
                } => ir.functions[*function]
                    .body
                    .locals
                    .iter()
                    .for_each(|it| mark(it.captures)),
                _ => {}
            }
        }
        for block in &body.blocks {
            if let Terminator::Return(value) = block.terminator {
                mark(value.local());
            }
        }
        borrows
            .into_iter()
            .zip(moved)
            .map(|(borrows, moved)| !borrows && !moved)
            .collect()
    }

    fn lends(&self, receiver: LocalId, method: Name) -> bool {
        let catalog = self.catalog;
        let owner = catalog.content(&self.values[receiver].ty).head();
        match owner.and_then(|owner| catalog.own_methods(owner, method).first()) {
            Some(&key) => {
                let at = catalog.functions[key].at;
                let refs = &catalog.workspace.files[at.file].ir.type_refs;
                is_borrowed(refs, catalog.workspace.function(at).result)
            }
            None => LENDING.iter().any(|prefix| method.starts_with(prefix)),
        }
    }
}

/// A reference, or an option or a collection of references.
fn is_borrowed(
    refs: &threadchart_ir::TypeRefs,
    written: Option<threadchart_ir::TypeRefId>,
) -> bool {
    let mut layers = std::iter::successors(written, |&it| match &refs[it] {
        TypeRef::Named { arguments, .. } => arguments.first().copied(),
        _ => None,
    });
    layers.any(|it| matches!(refs[it], TypeRef::Reference(_)))
}
