//! Writes a [`Body`] block by block, and trims the finished IR.

use crate::recorder::Recorder;
use crate::{
    Block, BlockId, Body, FileIr, Instruction, Local, LocalId, Name, Op, Span, Terminator,
    TypeRefId,
};

/// Each block is filled in one go: started, given its instructions, terminated.
#[derive(Debug)]
pub struct BodyBuilder {
    pub body: Body,
    current: Option<BlockId>,
    unwind: Option<BlockId>,
    pub(crate) recorder: Option<Box<Recorder>>,
}

impl Default for BodyBuilder {
    fn default() -> Self {
        let mut builder = Self {
            body: Body::default(),
            current: None,
            unwind: None,
            recorder: None,
        };
        let entry = builder.new_block();
        builder.start(entry);
        builder
    }
}

impl BodyBuilder {
    pub fn variable(&mut self, name: Name, declared: Option<TypeRefId>, span: Span) -> LocalId {
        self.body.locals.push(Local {
            name: Some(name),
            declared,
            captures: None,
            span,
        })
    }

    pub fn temporary(&mut self, span: Span) -> LocalId {
        self.body.locals.push(Local {
            name: None,
            declared: None,
            captures: None,
            span,
        })
    }

    pub fn new_block(&mut self) -> BlockId {
        self.body.blocks.push(Block {
            instructions: 0..0,
            terminator: Terminator::Unreachable,
            terminator_span: Span::default(),
            unwind: None,
        })
    }

    /// Goes on in `block`. A block that is still open falls through to it.
    pub fn start(&mut self, block: BlockId) {
        self.jump(block);
        let next = self.body.instructions.len() as u32;
        self.body.blocks[block].instructions = next..next;
        self.body.blocks[block].unwind = self.unwind;
        self.current = Some(block);
    }

    /// False after a terminator, until the next block starts.
    pub fn is_open(&self) -> bool {
        self.current.is_some()
    }

    /// The open block.
    pub fn current(&self) -> Option<BlockId> {
        self.current
    }

    /// Code after a terminator goes into a block that nothing reaches.
    pub fn emit(&mut self, op: Op, span: Span, at: u32) {
        let block = self.current.unwrap_or_else(|| {
            let dead = self.new_block();
            self.start(dead);
            dead
        });
        self.body.instructions.push(Instruction { op, span, at });
        self.body.blocks[block].instructions.end += 1;
    }

    /// Ends the open block, if there is one.
    pub fn terminate(&mut self, terminator: Terminator, span: Span) {
        if let Some(block) = self.current.take() {
            self.body.blocks[block].terminator = terminator;
            self.body.blocks[block].terminator_span = span;
            if let Some(recorder) = &mut self.recorder {
                recorder.ended.push(block);
            }
        }
    }

    /// Ends the open block, if there is one, with a jump that nobody wrote.
    pub fn jump(&mut self, target: BlockId) {
        self.terminate(Terminator::Jump(target), Span::default());
    }

    pub fn unwind(&self) -> Option<BlockId> {
        self.unwind
    }

    /// Sends the exceptions of what follows to `handler`, and returns the handler before it.
    pub fn set_unwind(&mut self, handler: Option<BlockId>) -> Option<BlockId> {
        let before = std::mem::replace(&mut self.unwind, handler);
        if before != handler && self.is_open() {
            let next = self.new_block();
            self.start(next);
        }
        before
    }

    pub fn finish(mut self) -> Body {
        self.body.anatomy = self.recorder.map(|it| Box::new(it.anatomy));
        self.body.locals.shrink_to_fit();
        self.body.blocks.shrink_to_fit();
        self.body.instructions.shrink_to_fit();
        self.body
    }
}

impl FileIr {
    /// Frees what only lowering needs.
    pub fn finish(mut self) -> Self {
        self.type_refs.finish();
        self.scopes.shrink_to_fit();
        self.types.shrink_to_fit();
        self.functions.shrink_to_fit();
        self.texts.shrink_to_fit();
        for declaration in &mut self.types {
            declaration.fields.shrink_to_fit();
        }
        for scope in &mut self.scopes {
            scope.imports.shrink_to_fit();
        }
        self
    }
}
