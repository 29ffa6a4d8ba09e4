//! Statements and conditions, with the places for their probes.

use crate::lowerer::Lowerer;
use crate::node::{Kind, Node, Role};
use threadchart_ir::*;

/// What lies between the braces of a block.
pub fn inside(block: Node) -> Span {
    let Span { start, end } = block.span();
    Span::new(start + 1, end.saturating_sub(1).max(start + 1))
}

/// Whether a run can be said to execute it.
fn is_executable(statement: Node) -> bool {
    match statement.kind() {
        Kind::Block | Kind::Error => false,
        Kind::Variables => (statement.parts()).any(|it| it.child(Role::Value).is_some()),
        kind => statement.is_named() && !kind.declares_type(),
    }
}

/// The compiler refuses code after a statement that cannot complete, and for others that is hard to tell.
fn always_completes(mut statement: Node) -> bool {
    while statement.kind() == Kind::If {
        match statement.child(Role::Alternative) {
            Some(alternative) => statement = alternative,
            None => return true,
        }
    }
    match statement.kind() {
        Kind::ExpressionStatement | Kind::Variables | Kind::ForEach => true,
        Kind::Switch => {
            let groups = statement.all(Role::Body).flat_map(Node::parts);
            let mut labels = groups.flat_map(|it| it.all_of_kind(Kind::SwitchLabel));
            labels.all(leaves_values_out)
        }
        _ => false,
    }
}

/// Whether a switch with this label may match no case.
fn leaves_values_out(label: Node) -> bool {
    let is_plain = |it: Node| {
        matches!(it.kind(), Kind::Identifier | Kind::Integer | Kind::Quoted)
            && it.text() != "default"
    };
    label.first_part().is_some() && label.parts().all(is_plain)
}

impl<'t> Lowerer<'t> {
    /// Lowers statements that stand in a row, where more can be put between them.
    pub fn row(&mut self, statements: impl Iterator<Item = Node<'t>>) {
        let mut last = None;
        for statement in statements {
            self.note_statement(statement);
            self.statement(statement);
            last = Some(statement);
        }
        if let Some(last) = last.filter(|&it| self.records && always_completes(it)) {
            self.code().note_hook(last.span(), HookForm::After);
        }
    }

    pub fn block(&mut self, block: Node<'t>) {
        if self.records && !block.parts().any(is_executable) {
            self.code().note_hook(inside(block), HookForm::Before);
        }
        self.scoped(|this| this.row(block.parts()));
    }

    /// Lowers the one statement that is the body of another.
    pub fn lone_statement(&mut self, statement: Node<'t>) {
        if !self.records || statement.kind() == Kind::Block {
            return self.statement(statement);
        }
        let span = statement.span();
        // Braces would nest each link of an `else if` chain in the one before.
        if statement.kind() == Kind::If && statement.role() == Role::Alternative {
            self.code().note_statement(span);
            return self.statement(statement);
        }
        self.code().note_braces(span, Braces::Plain);
        if !is_executable(statement) {
            self.code().note_hook(span, HookForm::Before);
        }
        self.row(std::iter::once(statement));
    }

    pub fn note_statement(&mut self, statement: Node<'t>) {
        if self.records && is_executable(statement) {
            self.code().note_statement(statement.span());
            self.code().note_hook(statement.span(), HookForm::Before);
        }
    }

    /// Notes that the statements of a function or an initialiser block begin.
    pub fn note_scope(&mut self, statements: Span) {
        self.code().note_scope(statements);
        self.code().note_hook(statements, HookForm::Before);
    }

    pub fn note_finally(&mut self, statement: Node<'t>, block: Node<'t>) {
        let is_way_out = |it: &Node| {
            use Kind::{Break, Catch, Continue, Return, Yield};
            matches!(it.kind(), Return | Break | Continue | Yield | Catch)
        };
        if let Some(anatomy) = self.code().anatomy() {
            let protected = statement
                .descendants()
                .take_while(|it| it.id() < block.id());
            let copies = 2 + protected.filter(is_way_out).count() as u32;
            anatomy.repeated.push((block.span(), copies));
        }
    }

    /// Notes the place after the constants of an enum, with any `,` and `;` that follow the last.
    pub fn note_last_constant(&mut self, constant: Node<'t>) {
        let rest = &constant.tree().excerpt().text()[constant.range().end as usize..];
        let next = rest.find([';', '}']).filter(|_| self.records);
        if let Some(next) = next {
            let has_semicolon = rest[next..].starts_with(';');
            let at = (constant.tree().excerpt()).origin_of(constant.range().end + next as u32);
            let span = Span::new(constant.start(), at + u32::from(has_semicolon));
            (self.code()).note_hook(span, HookForm::AfterConstants { has_semicolon });
        }
    }

    /// Notes a condition that was lowered `since`, and leads to `targets` when false and when true.
    pub fn note_condition(&mut self, node: Node<'t>, targets: [BlockId; 2], since: Progress) {
        if !self.records {
            return;
        }
        let (span, is_constant) = (node.span(), self.constants.is_inside);
        let code = self.code();
        let spots = targets.map(|target| code.edges_into(target, since));
        if crate::code::has_pattern(node) && node.kind() == Kind::InstanceOf {
            code.note_hook_at(&spots[1], span, HookForm::Matched);
        } else if !is_constant {
            code.note_hook_at(&spots[0], span, HookForm::Outcome(false));
            code.note_hook_at(&spots[1], span, HookForm::Outcome(true));
        }
        code.note_condition(span, spots);
    }
}
