//! The top level of a file: its package, imports and types.

use super::class::{ClassHeading, members_of};
use super::path_of;
use crate::lowerer::{FILE_SCOPE, Lowerer};
use crate::node::{Kind, Node};
use threadchart_ir::*;

/// The class of a compact source file, which takes its real name from the file.
const IMPLICIT_CLASS: &str = "Unnamed";

/// What `import module java.base` and a compact source file can use, as far as linking cares.
const BASE_PACKAGES: [&str; 12] = [
    "java.io",
    "java.net",
    "java.nio",
    "java.nio.channels",
    "java.nio.file",
    "java.time",
    "java.util",
    "java.util.concurrent",
    "java.util.concurrent.atomic",
    "java.util.concurrent.locks",
    "java.util.function",
    "java.util.stream",
];

impl<'t> Lowerer<'t> {
    pub fn file(&mut self, root: Node<'t>) {
        if root.child_of_kind(Kind::Module).is_some() {
            return;
        }
        let items = members_of(root);
        let is_sound = self.ir.gaps.is_empty();
        // Methods that a syntax error has cut off from their class do not make a file compact.
        let is_compact = is_sound && items.iter().any(|item| item.kind() == Kind::Method);
        let mut loose = Vec::new();
        for item in items {
            match item.kind() {
                Kind::Package => self.ir.package = dotted_name(item),
                Kind::Import => self.import(item),
                Kind::Method | Kind::Variables => loose.push(item),
                kind if kind.declares_type() && is_compact => loose.push(item),
                kind if kind.declares_type() => self.named_type(item, FILE_SCOPE, Flags::STATIC),
                _ if self.ir.gaps.is_empty() => self.ir.gaps.push(SyntaxGap {
                    span: item.span(),
                    reason: "syntax error: a statement outside any method".to_owned(),
                }),
                _ => {}
            }
        }
        if is_compact {
            self.import_base_module();
        }
        if let Some(first) = loose.first() {
            let heading = ClassHeading {
                name: Name::from(IMPLICIT_CLASS),
                kind: TypeKind::Class,
                scope: FILE_SCOPE,
                flags: Flags::STATIC | Flags::FINAL | Flags::SYNTHETIC,
                name_span: first.span(),
            };
            let class = self.declare_class(heading);
            self.class_members(class, &loose, None);
        }
    }

    fn import(&mut self, node: Node<'t>) {
        let path = dotted_name(node);
        if matches!(path[..], [java, module] if java == "java" && (module == "base" || module == "se"))
        {
            return self.import_base_module();
        }
        let takes_all = node.child_of_kind(Kind::Asterisk).is_some();
        let mut flags = Flags::empty();
        flags.set(Flags::STATIC, node.child_of_kind(Kind::Static).is_some());
        if let Some(&last) = path.last() {
            let binds = (!takes_all).then_some(last);
            self.ir.scopes[FILE_SCOPE]
                .imports
                .push(Import { path, binds, flags });
        }
    }

    fn import_base_module(&mut self) {
        let imports = BASE_PACKAGES.map(|package| Import {
            path: package.split('.').map(Name::from).collect(),
            binds: None,
            flags: Flags::empty(),
        });
        self.ir.scopes[FILE_SCOPE].imports.extend(imports);
    }
}

fn dotted_name(line: Node) -> Vec<Name> {
    let name = line.parts().find(|part| {
        matches!(
            part.kind(),
            Kind::Identifier | Kind::ScopedName | Kind::FieldAccess
        )
    });
    name.map(path_of).unwrap_or_default()
}
