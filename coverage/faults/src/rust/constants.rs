//! A `const fn` cannot ask which mutant is active. One that no constant needs loses its `const` in
//! the copy; that the copy then compiles shows that only the running program calls it.

use crate::project::reached;
use crate::source::{Member, Source, Time};
use crate::syntax::Node;
use crate::weave::Wrap;
use rustc_hash::FxHashSet;
use threadchart_ir::Language;

/// Every name that the compiler may have to evaluate, and more.
pub fn evaluated_functions<'a>(sources: &'a [Source<'a>]) -> FxHashSet<&'a str> {
    let sources = || {
        sources
            .iter()
            .filter(|it| it.file.language == Language::Rust)
    };
    let mut names = FxHashSet::default();
    for source in sources() {
        let constant = source
            .syntax
            .root()
            .subtree()
            .filter(|it| is_evaluated(*it));
        names.extend(constant.flat_map(|it| words(it.text())));
        // Doctests are compiled only when the tests run, and so too late to be put right.
        for comment in &source.syntax.comments {
            let text = comment.text(source.syntax.text);
            let keywords = ["const ", "static "].iter().filter_map(|it| text.find(it));
            for start in keywords.map(|it| comment.start as usize + it) {
                let rest = source.syntax.text[start..].split_inclusive('\n').take(4);
                let statement = rest.take_while(|it| !it.trim_start().starts_with("pub"));
                names.extend(statement.flat_map(words));
            }
        }
    }
    let members = sources().flat_map(|it| &it.members);
    let functions: Vec<_> = members.filter(|it| it.time == Time::Either).collect();
    // One that keeps its `const` for any reason needs that of its callees.
    let others = functions.iter().filter(|it| !it.is_production);
    names.extend(others.flat_map(|it| words(it.node.text())));
    let mentions =
        (functions.iter()).flat_map(|it| words(it.node.text()).map(|word| (it.name(), word)));
    reached(names, mentions)
}

pub fn without_const(function: &Member) -> Option<Wrap> {
    let keyword = function.node.part("function_modifiers")?.part("const")?;
    Some(Wrap::replacement(keyword.span(), ""))
}

fn is_evaluated(node: Node) -> bool {
    let may_declare = || words(node.text()).any(|it| matches!(it, "const" | "static"));
    node.is(&["const_block", "const_item", "static_item", "enum_variant"])
        || node.field() == "length"
        || node.kind() == "block" && node.parent().kind() == "type_arguments"
        || node.is(&["macro_definition", "macro_invocation"]) && may_declare()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_')
}
