//! Whether a check changes the program's state. It is a guess, from names.

use crate::project::{Project, reached};
use crate::source::{Member, Source};
use crate::syntax::Node;
use crate::{java, rust};
use rustc_hash::FxHashSet;
use threadchart_ir::{Flags, Language};

/// Methods of the standard libraries that change their receiver.
const LIBRARY_MUTATORS: &str = "add addAll addAndGet addFirst addLast clear compareAndSet \
    compare_exchange decrementAndGet delete fetch_add fetch_and fetch_or fetch_sub getAndAdd \
    getAndDecrement getAndIncrement getAndSet incrementAndGet insert join next offer poll pop \
    pop_back pop_front push put putIfAbsent recv remove removeAll removeFirst removeLast \
    replace send set swap take tryAcquire tryLock try_recv try_send write_all";

/// After another call, their receiver is most often an iterator or a copy that the check has made.
const OFTEN_PURE: [&str; 5] = ["add", "join", "next", "replace", "take"];

/// The functions that change a field or call one that does, by their type's name and their own.
pub struct Mutators<'a>(FxHashSet<(&'a str, &'a str)>);

impl<'a> Mutators<'a> {
    pub fn new(sources: &'a [Source<'a>]) -> Self {
        let (mut mutators, mut calls) = (Vec::new(), Vec::new());
        for source in sources {
            let members = source.members.iter();
            for member in members.filter(|it| it.is_production && it.is_function) {
                let key = (member.owner, member.name());
                let writes = member.node.subtree().any(match source.file.language {
                    Language::Java => java::writes_field,
                    Language::Rust => writes_cell,
                });
                if writes || member.flags.contains(Flags::MUTABLE) {
                    mutators.push(key);
                }
                let callees = member.node.subtree().filter_map(own_callee);
                calls.extend(callees.map(|it| ((member.owner, it), key)));
            }
        }
        Self(reached(mutators, calls))
    }

    pub fn has(&self, function: &Member<'a>) -> bool {
        self.0.contains(&(function.owner, function.name()))
    }
}

/// Goes by tokens, since the arguments of a Rust macro are not parsed.
pub fn side_effect(project: &Project, member: &Member, check: Node) -> Option<String> {
    let is_token = |it: &Node| it.parts().next().is_none() && !it.kind().starts_with("string");
    // The first token needs two before it.
    let tokens: Vec<_> = [check, check]
        .into_iter()
        .chain(check.subtree().filter(is_token))
        .collect();
    tokens.windows(4).find_map(|window| {
        let [receiver, dot, token, after] = [0, 1, 2, 3].map(|index| window[index].text());
        let is_assignment = window[2].parent().kind() == "assignment_expression";
        if is_assignment && window[2].field() == "operator"
            || matches!(token, "++" | "--" | "+=" | "-=")
        {
            return Some(format!("it assigns with `{token}`"));
        }
        if (dot, token) == ("&", "mut") {
            return Some(format!("it lends `{after}` mutably"));
        }
        let is_own = dot != "." || matches!(receiver, "self" | "this");
        let named = project
            .named(token)
            .filter(|it| it.is_function && it.is_production);
        let meant: Vec<_> = named
            .filter(|it| !is_own || it.owner == member.owner)
            .collect();
        let is_of_library = LIBRARY_MUTATORS.split(' ').any(|it| it == token) && !is_own;
        let may_be_pure = receiver == ")" && OFTEN_PURE.contains(&token);
        let changes = match meant.is_empty() {
            true => is_of_library,
            false => meant.iter().all(|it| project.mutators.has(it)),
        };
        (changes && !may_be_pure && after == "(")
            .then(|| format!("it calls `{token}`, which changes state"))
    })
}

fn writes_cell(node: Node) -> bool {
    rust::method(node).is_some_and(|(receiver, name)| {
        let name = name.text();
        receiver.text().starts_with("self.")
            && (matches!(name, "set" | "borrow_mut" | "store") || name.starts_with("fetch_"))
    })
}

/// The name of the method that a call runs on its caller's own receiver.
fn own_callee<'a>(call: Node<'a>) -> Option<&'a str> {
    match call.kind() {
        "method_invocation" if matches!(call.text_of("object"), "" | "this") => {
            Some(call.text_of("name"))
        }
        _ => rust::method(call)
            .filter(|it| it.0.text() == "self")
            .map(|it| it.1.text()),
    }
}
