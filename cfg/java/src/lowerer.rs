//! The state of one walk over a file: the IR so far, and the functions that are being written.

use crate::anatomy::Constants;
use crate::code::{Assignments, Bindings, Copies, Exits};
use crate::node::Node;
use rustc_hash::FxHashMap;
use threadchart_ir::*;

pub const FILE_SCOPE: ScopeId = ScopeId::from_raw_unchecked(0);

pub struct Lowerer<'t> {
    pub text: &'t str,
    pub ir: FileIr,
    /// The function being written, after those that enclose it.
    pub frames: Vec<Frame>,
    pub bindings: Bindings,
    pub assignments: Assignments<'t>,
    /// Whether functions get their anatomy.
    pub records: bool,
    pub constants: Constants,
}

/// A function that is being written.
pub struct Frame {
    pub function: FunctionId,
    pub code: BodyBuilder,
    /// Its own local for each local of an enclosing frame that it uses.
    pub captured: FxHashMap<(usize, LocalId), LocalId>,
    pub exits: Exits,
    pub copies: Copies,
}

/// What is known of a function before its code.
pub struct Heading {
    pub name: Name,
    pub kind: FunctionKind,
    pub scope: ScopeId,
    pub flags: Flags,
    pub span: Span,
    pub name_span: Span,
}

/// Runs one level of a recursive walk, on a new stack if this one is nearly full.
pub fn nested<T>(walk: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 2 << 20, walk)
}

impl<'t> Lowerer<'t> {
    pub fn new(text: &'t str, root: Node<'t>, gaps: Vec<SyntaxGap>) -> Self {
        let mut lowerer = Self {
            ir: FileIr {
                gaps,
                ..FileIr::default()
            },
            text,
            frames: Vec::new(),
            bindings: Bindings::default(),
            assignments: Assignments::under(root),
            records: false,
            constants: Constants::default(),
        };
        lowerer.new_scope(None, ScopeKind::File, Flags::empty());
        lowerer
    }

    pub fn new_scope(&mut self, parent: Option<ScopeId>, kind: ScopeKind, flags: Flags) -> ScopeId {
        self.ir.scopes.push(Scope {
            parent,
            kind,
            imports: Vec::new(),
            generics: Vec::new(),
            flags: flags & Flags::TEST_CODE,
        })
    }

    /// Reserves a function, lets `write` fill it, and returns at its end if control gets there.
    pub fn function(&mut self, heading: Heading, write: impl FnOnce(&mut Self)) -> FunctionId {
        let enclosing = self.frames.last().map(|frame| frame.function);
        let function = self.ir.functions.push(Function {
            name: heading.name,
            kind: heading.kind,
            scope: heading.scope,
            inner: heading.scope,
            enclosing,
            flags: heading.flags | self.inherited_flags(),
            attributes: Vec::new(),
            result: None,
            body: Body::default(),
            span: heading.span.to(heading.name_span),
            name_span: heading.name_span,
            pool_size: None,
        });
        self.frames.push(Frame {
            function,
            code: BodyBuilder::default(),
            captured: FxHashMap::default(),
            exits: Exits::default(),
            copies: Copies::default(),
        });
        if self.records {
            self.code().record();
        }
        self.scoped(write);
        self.code()
            .terminate(Terminator::Return(Operand::Other), Span::default());
        if heading.flags.contains(Flags::ABSTRACT) {
            self.code().body.blocks.clear();
        }
        if let Some(frame) = self.frames.pop() {
            self.ir.functions[function].body = frame.code.finish();
        }
        function
    }

    /// What is declared inside a test is test code.
    pub fn inherited_flags(&self) -> Flags {
        let flags = self
            .frames
            .last()
            .map(|frame| self.ir.functions[frame.function].flags);
        flags.unwrap_or_default() & Flags::TEST_CODE
    }

    pub fn frame(&mut self) -> &mut Frame {
        self.frames
            .last_mut()
            .expect("code is lowered only inside `Lowerer::function`")
    }

    pub fn current(&mut self) -> &mut Function {
        let function = self.frame().function;
        &mut self.ir.functions[function]
    }

    /// The scope that belongs to the current function alone, made when it is first needed.
    pub fn own_scope(&mut self) -> ScopeId {
        let &mut Function {
            scope,
            inner,
            flags,
            ..
        } = self.current();
        if inner == scope {
            let kind = ScopeKind::Function(self.frame().function);
            self.current().inner = self.new_scope(Some(scope), kind, flags);
        }
        self.current().inner
    }

    pub fn code(&mut self) -> &mut BodyBuilder {
        &mut self.frame().code
    }

    /// Emits an instruction that sets a fresh temporary.
    pub fn produce(&mut self, span: Span, at: u32, op: impl FnOnce(LocalId) -> Op) -> LocalId {
        let code = self.code();
        let dest = code.temporary(span);
        code.emit(op(dest), span, at);
        dest
    }

    pub fn assign(&mut self, dest: LocalId, value: Operand, span: Span) {
        self.code()
            .emit(Op::Assign { dest, value }, span, span.start);
    }

    /// Starts a new block, which the open one falls into.
    pub fn start_new_block(&mut self) -> BlockId {
        let block = self.code().new_block();
        self.code().start(block);
        block
    }

    /// Ends the open block with a jump to `join`, which is made only if something gets there.
    pub fn join(&mut self, join: &mut Option<BlockId>) {
        let code = self.code();
        if code.is_open() {
            let block = *join.get_or_insert_with(|| code.new_block());
            code.jump(block);
        }
    }

    /// Goes on in `join`, if it was made.
    pub fn resume(&mut self, join: Option<BlockId>) {
        if let Some(block) = join {
            self.code().start(block);
        }
    }
}
