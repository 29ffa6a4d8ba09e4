//! What the catalog, and the summaries of other files, can know of a file.

use threadchart_ir::{Body, Field, FileIr, Local, Offsets, Op, Span, TypeRef, TypeRefId, TypeRefs};

/// A file's IR without positions and without the code of its functions.
#[derive(PartialEq)]
pub struct Interface {
    ir: FileIr,
    /// By function.
    takes_monitor: Vec<bool>,
}

impl Interface {
    pub fn of(mut ir: FileIr) -> Self {
        let bodies = ir.functions.iter().map(|it| &it.body);
        let takes_monitor = bodies.map(takes_monitor).collect();
        for function in &mut ir.functions {
            function.body = signature(&function.body);
        }
        (ir.texts, ir.gaps, ir.switched_off, ir.unread_macros) = Default::default();
        ir.for_each_offset(&mut |offsets| match offsets {
            Offsets::Span(span) => *span = Span::default(),
            Offsets::Point(point) => *point = 0,
        });
        // Written types are numbered as they are met, in code too.
        let (old, mut new) = (std::mem::take(&mut ir.type_refs), TypeRefs::default());
        for_each_type(&mut ir, &mut |id| *id = copy_type(&old, *id, &mut new));
        ir.type_refs = new;
        Self { ir, takes_monitor }
    }
}

/// Whether it has no parameters and enters a monitor, as a `toString` that is worth a call does.
pub(crate) fn takes_monitor(body: &Body) -> bool {
    let mut instructions = body.instructions.iter();
    body.parameters.is_empty() && instructions.any(|it| matches!(it.op, Op::MonitorEnter { .. }))
}

fn signature(body: &Body) -> Body {
    let mut kept = Body::default();
    let mut keep = |local| {
        let Local { declared, span, .. } = body.locals[local];
        kept.locals.push(Local {
            name: None,
            declared,
            captures: None,
            span,
        })
    };
    let receiver = body.receiver.map(&mut keep);
    let parameters = body.parameters.iter().copied().map(keep).collect();
    Body {
        receiver,
        parameters,
        ..kept
    }
}

fn for_each_type(ir: &mut FileIr, visit: &mut impl FnMut(&mut TypeRefId)) {
    let generics = ir.scopes.iter_mut().flat_map(|it| &mut it.generics);
    generics.flat_map(|it| &mut it.bounds).for_each(&mut *visit);
    for declared in &mut ir.types {
        declared.supertypes.iter_mut().for_each(&mut *visit);
        let of_variants = declared.variants.iter_mut().flat_map(|it| &mut it.fields);
        let fields = declared.fields.iter_mut().chain(of_variants);
        fields.for_each(|field: &mut Field| visit(&mut field.declared));
    }
    for owner in &mut ir.impls {
        visit(&mut owner.subject);
        owner.of_trait.iter_mut().for_each(&mut *visit);
    }
    for function in &mut ir.functions {
        let locals = function.body.locals.iter_mut();
        let declared = locals.flat_map(|it| &mut it.declared);
        declared.chain(&mut function.result).for_each(&mut *visit);
    }
    (ir.statics.iter_mut()).for_each(|it| visit(&mut it.field.declared));
    ir.aliases.iter_mut().for_each(|it| visit(&mut it.target));
}

fn copy_type(from: &TypeRefs, id: TypeRefId, into: &mut TypeRefs) -> TypeRefId {
    let mut written = from[id].clone();
    let mut copy = |id: &mut TypeRefId| *id = copy_type(from, *id, into);
    match &mut written {
        TypeRef::Named { arguments: all, .. } | TypeRef::Tuple(all) | TypeRef::Bounds(all) => {
            all.iter_mut().for_each(copy);
        }
        TypeRef::Array(inner) | TypeRef::Reference(inner) => copy(inner),
        TypeRef::Function { parameters, result } => {
            parameters.iter_mut().chain(result).for_each(copy);
        }
        TypeRef::AsTrait { subject, as_trait } => [subject, as_trait].into_iter().for_each(copy),
        TypeRef::Primitive(_) | TypeRef::Unknown => {}
    }
    into.intern(written)
}
