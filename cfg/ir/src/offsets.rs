//! Every offset into the text that a file's IR holds.

use crate::{Anatomy, Body, DecisionShape, FileIr, Span, Terminator};

pub enum Offsets<'a> {
    Span(&'a mut Span),
    Point(&'a mut u32),
}

impl FileIr {
    /// In an order that depends on the structure alone.
    pub fn for_each_offset(&mut self, visit: &mut impl FnMut(Offsets)) {
        for function in &mut self.functions {
            visit(Offsets::Span(&mut function.span));
            visit(Offsets::Span(&mut function.name_span));
            function.body.for_each_offset(visit);
        }
        let mut span = |span: &mut Span| visit(Offsets::Span(span));
        for declared in &mut self.types {
            span(&mut declared.name_span);
            let of_variants = declared.variants.iter_mut().flat_map(|it| &mut it.fields);
            let fields = declared.fields.iter_mut().chain(of_variants);
            fields.for_each(|field| span(&mut field.name_span));
        }
        (self.statics.iter_mut()).for_each(|it| span(&mut it.field.name_span));
        self.gaps.iter_mut().for_each(|gap| span(&mut gap.span));
        self.unread_macros.iter_mut().for_each(&mut span);
        (self.texts.iter_mut().chain(&mut self.switched_off)).for_each(span);
    }
}

impl Body {
    fn for_each_offset(&mut self, visit: &mut impl FnMut(Offsets)) {
        for instruction in &mut self.instructions {
            visit(Offsets::Span(&mut instruction.span));
            visit(Offsets::Point(&mut instruction.at));
        }
        let mut span = |span: &mut Span| visit(Offsets::Span(span));
        self.locals.iter_mut().for_each(|it| span(&mut it.span));
        for block in &mut self.blocks {
            span(&mut block.terminator_span);
            match &mut block.terminator {
                Terminator::Branch { decision, .. } => span(decision),
                Terminator::Switch { arms, .. } => {
                    arms.iter_mut().for_each(|arm| span(&mut arm.span));
                }
                _ => {}
            }
        }
        if let Some(anatomy) = &mut self.anatomy {
            anatomy.for_each_span(&mut span);
        }
    }
}

impl Anatomy {
    fn for_each_span(&mut self, span: &mut impl FnMut(&mut Span)) {
        self.statements.iter_mut().for_each(|it| span(&mut it.span));
        for decision in &mut self.decisions {
            span(&mut decision.span);
            match &mut decision.shape {
                DecisionShape::Conditions(all) => all.iter_mut().for_each(|it| span(&mut it.span)),
                DecisionShape::Arms(all) => all.iter_mut().for_each(|it| span(&mut it.label)),
            }
        }
        for hook in &mut self.hooks {
            span(&mut hook.span);
            hook.attributes.iter_mut().for_each(&mut *span);
        }
        self.braces.iter_mut().for_each(|it| span(&mut it.0));
        self.repeated.iter_mut().for_each(|it| span(&mut it.0));
        self.scopes.iter_mut().for_each(span);
    }
}
