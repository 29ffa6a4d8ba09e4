//! From the tree of one file to its declarations and blocks.

mod anatomy;
mod assignment;
mod block;
mod builtin;
mod call;
mod condition;
mod drops;
mod expression;
mod function;
mod import;
mod item;
mod kinds;
mod loops;
mod matching;
mod pattern;
mod types;
mod unpack;
mod variables;

use crate::Edition;
use crate::scan::{Attributes, Built, Notes, Verbatim};
use function::Frame;
use pattern::Patterns;
use rustc_hash::{FxHashMap, FxHashSet};
use threadchart_ir::{
    BlockId, FileIr, Flags, LocalId, Op, Scope, ScopeId, ScopeKind, Span, Terminator,
};
use threadchart_syntax::{Node, Tree};
use variables::Variables;

struct Lowering<'t> {
    source: &'t str,
    notes: &'t Notes<'t>,
    edition: Edition,
    /// Only if functions get their anatomy.
    verbatim: Option<&'t Verbatim<'t>>,
    /// The invocations that write functions, and have been noted as a statement.
    counted_macros: FxHashSet<Span>,
    ir: FileIr,
    context: Context,
    /// The function that is being written.
    frame: Frame<'t>,
    /// Those around it, outermost first.
    outer_frames: Vec<Frame<'t>>,
    variables: Variables<'t>,
    patterns: Patterns<'t>,
    /// The expressions whose temporaries a `let` keeps alive, with the region that drops them.
    extended: FxHashMap<u32, usize>,
}

/// What a declaration takes from where it stands.
#[derive(Clone, Copy)]
struct Context {
    scope: ScopeId,
    /// Handed on to everything inside.
    inherited: Flags,
    /// Given to direct members: those of a trait are public, those of `thread_local!` per thread.
    of_members: Flags,
}

const INHERITED: Flags = Flags::TEST_CODE
    .union(Flags::NOT_BUILT)
    .union(Flags::GENERATED)
    .union(Flags::SYNTHETIC);

pub(crate) fn file(
    source: &str,
    tree: &Tree,
    mut notes: Notes,
    edition: Edition,
    verbatim: Option<&Verbatim>,
) -> FileIr {
    let inherited = notes
        .attributes
        .get(&Notes::FILE)
        .map_or(Flags::empty(), |it| it.flags & INHERITED);
    let mut ir = FileIr {
        gaps: std::mem::take(&mut notes.gaps),
        unread_macros: std::mem::take(&mut notes.unread_macros),
        ..FileIr::default()
    };
    let scope = ir
        .scopes
        .push(empty_scope(None, ScopeKind::File, inherited));
    let mut lowering = Lowering {
        source,
        notes: &notes,
        edition,
        verbatim,
        counted_macros: FxHashSet::default(),
        ir,
        context: Context {
            scope,
            inherited,
            of_members: Flags::empty(),
        },
        frame: Frame::default(),
        outer_frames: Vec::new(),
        variables: Variables::default(),
        patterns: Patterns::default(),
        extended: FxHashMap::default(),
    };
    lowering.items(tree.root());
    lowering.ir.finish()
}

fn empty_scope(parent: Option<ScopeId>, kind: ScopeKind, flags: Flags) -> Scope {
    Scope {
        parent,
        kind,
        imports: Vec::new(),
        generics: Vec::new(),
        flags,
    }
}

impl<'t> Lowering<'t> {
    /// The attributes of the construct that starts with `node`.
    fn attributes(&self, node: Node) -> Option<&'t Attributes> {
        self.notes.attributes.get(&node.range().start)
    }

    fn attribute_flags(&self, node: Node) -> Flags {
        self.attributes(node)
            .map_or(Flags::empty(), |attributes| attributes.flags)
    }

    /// Leaves out the statements, arms or operands that are switched off, and lists them.
    fn built(&mut self, nodes: impl Iterator<Item = Node<'t>>) -> Vec<Node<'t>> {
        nodes.filter(|&node| self.keeps(node)).collect()
    }

    fn keeps(&mut self, node: Node) -> bool {
        let is_off = self
            .attributes(node)
            .is_some_and(|it| it.built() == Built::Never);
        if is_off {
            self.ir.switched_off.push(node.span());
        }
        !is_off
    }

    fn emit(&mut self, op: Op, span: Span) {
        self.frame.builder.emit(op, span, span.start);
    }

    fn new_block(&mut self) -> BlockId {
        self.frame.builder.new_block()
    }

    fn start(&mut self, block: BlockId) {
        self.frame.builder.start(block);
    }

    fn terminate(&mut self, terminator: Terminator, span: Span) {
        self.frame.builder.terminate(terminator, span);
    }

    /// Ends the open block, if there is one, with a jump to `join`, which is made when first needed.
    fn jump_to_join(&mut self, join: &mut Option<BlockId>) {
        if self.frame.builder.is_open() {
            let target = *join.get_or_insert_with(|| self.new_block());
            self.frame.builder.jump(target);
        }
    }

    /// Goes on at `join`, if anything jumped there.
    fn resume(&mut self, join: Option<BlockId>) {
        if let Some(join) = join {
            self.start(join);
        }
    }

    /// Emits an instruction that sets a new temporary.
    fn set(
        &mut self,
        holds: variables::Holds,
        span: Span,
        op: impl FnOnce(LocalId) -> Op,
    ) -> LocalId {
        self.set_at(holds, span, span.start, op)
    }

    fn set_at(
        &mut self,
        holds: variables::Holds,
        span: Span,
        at: u32,
        op: impl FnOnce(LocalId) -> Op,
    ) -> LocalId {
        let dest = self.temporary(holds, span);
        self.frame.builder.emit(op(dest), span, at);
        dest
    }

    /// The last character of `span`.
    fn last_character(&self, span: Span) -> Span {
        let last = span.end.saturating_sub(1).max(span.start);
        Span::new(
            self.source.floor_char_boundary(last as usize) as u32,
            span.end,
        )
    }
}
