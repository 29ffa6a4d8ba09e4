//! `use` trees and `extern crate`.

use super::kinds::{Kind, Role, Syntax};
use super::types::{declared_name, segments_backwards};
use super::{INHERITED, Lowering};
use crate::deeper;
use crate::scan::Visibility;
use threadchart_ir::{Flags, Import, Name};
use threadchart_syntax::{Node, intern};

impl<'t> Lowering<'t> {
    pub(super) fn import(&mut self, item: Node<'t>) {
        let visibility = match self.visibility(item) {
            Visibility::Unwritten => Flags::PRIVATE,
            _ => Flags::PUBLIC,
        };
        let flags = visibility | self.context.inherited & INHERITED;
        let imports = &mut self.ir.scopes[self.context.scope].imports;
        let mut add = |path: &[Name], binds| {
            let path = path.to_vec();
            imports.push(Import { path, binds, flags });
        };
        match item.child(Role::Argument) {
            Some(tree) => leaves(tree, &mut Vec::new(), &mut add),
            None => {
                let name = declared_name(item);
                add(&[name], Some(alias(item).unwrap_or(name)));
            }
        }
    }
}

fn leaves(tree: Node, prefix: &mut Vec<Name>, add: &mut impl FnMut(&[Name], Option<Name>)) {
    let length = prefix.len();
    let kind = tree.form();
    let path = match kind {
        Kind::UseList | Kind::Error => None,
        Kind::ScopedUseList | Kind::UseAs => tree.child(Role::Path),
        Kind::UseWildcard => tree.first(),
        _ => Some(tree),
    };
    // In `a::{self}` the path is the prefix.
    if length == 0 || path.is_none_or(|path| path.form() != Kind::SelfValue) {
        let parts = std::iter::successors(path, |path| path.child(Role::Path));
        prefix.extend(parts.flat_map(segments_backwards).map(intern));
        prefix[length..].reverse();
    }
    match kind {
        Kind::UseList | Kind::ScopedUseList => {
            for branch in tree.child(Role::List).unwrap_or(tree).named_children() {
                deeper(|| leaves(branch, prefix, add));
            }
        }
        Kind::UseWildcard => add(prefix, None),
        Kind::Error => {}
        _ => add(prefix, alias(tree).or(prefix.last().copied())),
    }
    prefix.truncate(length);
}

fn alias(node: Node) -> Option<Name> {
    node.child(Role::Alias).map(Node::name)
}
