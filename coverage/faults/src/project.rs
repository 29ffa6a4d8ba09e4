//! What is known of all files together. Members are found by name, with no compiler's help.

use crate::side_effects::Mutators;
use crate::source::{Member, Source, Time};
use crate::syntax::Node;
use crate::{Options, java, rust};
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::Hash;
use threadchart_ir::{Flags, Language};

pub struct Project<'a> {
    pub options: &'a Options,
    by_name: FxHashMap<&'a str, Vec<&'a Member<'a>>>,
    by_owner: FxHashMap<&'a str, Vec<&'a Member<'a>>>,
    by_owner_and_name: FxHashMap<&'a str, FxHashMap<&'a str, Vec<&'a Member<'a>>>>,
    /// The functions that are not public, and that only checks and tests call.
    check_helpers: FxHashSet<&'a str>,
    /// The functions that hold nothing but checks.
    asserters: FxHashSet<&'a str>,
    pub mutators: Mutators<'a>,
    /// The names of the `const fn`s that the compiler may run.
    evaluated: FxHashSet<&'a str>,
}

/// A function's name in production code.
struct Call<'a> {
    callee: &'a str,
    caller: &'a str,
    is_in_check: bool,
}

impl<'a> Project<'a> {
    pub fn new(sources: &'a [Source<'a>], options: &'a Options) -> Self {
        let mut project = Self {
            options,
            by_name: FxHashMap::default(),
            by_owner: FxHashMap::default(),
            by_owner_and_name: FxHashMap::default(),
            check_helpers: FxHashSet::default(),
            asserters: FxHashSet::default(),
            mutators: Mutators::new(sources),
            evaluated: rust::evaluated_functions(sources),
        };
        for member in sources.iter().flat_map(|it| &it.members) {
            project
                .by_name
                .entry(member.name())
                .or_default()
                .push(member);
            project
                .by_owner
                .entry(member.owner)
                .or_default()
                .push(member);
            let owned = project.by_owner_and_name.entry(member.owner).or_default();
            owned.entry(member.name()).or_default().push(member);
        }
        let calls: Vec<_> = sources.iter().flat_map(|it| project.calls(it)).collect();
        project.check_helpers = project.check_helpers(&calls);
        project.asserters = project.asserters(sources);
        project
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &'a Member<'a>> {
        self.by_name.get(name).into_iter().flatten().copied()
    }

    pub fn named_in(
        &self,
        owner: &str,
        name: &str,
    ) -> impl Iterator<Item = &'a Member<'a>> + use<'_, 'a> {
        let owned = self.by_owner_and_name.get(owner);
        owned
            .and_then(|it| it.get(name))
            .into_iter()
            .flatten()
            .copied()
    }

    pub fn members_of(&self, owner: &str) -> impl Iterator<Item = &'a Member<'a>> {
        self.by_owner.get(owner).into_iter().flatten().copied()
    }

    /// The declared type that all fields, or all functions, of this name agree on. Those of
    /// `owner` come first.
    pub fn declared(&self, name: &str, owner: &str, is_function: bool) -> Option<&'a str> {
        let is_same_sort = |it: &&Member| it.is_function == is_function;
        let is_own = self.named_in(owner, name).any(|it| is_same_sort(&it));
        let others = self.named(name).take_while(|_| !is_own);
        let mut fitting = (self.named_in(owner, name).chain(others)).filter(is_same_sort);
        let first = &fitting.next()?.declared;
        fitting.all(|it| it.declared == *first).then_some(first)
    }

    pub fn is_verifier(&self, member: &Member) -> bool {
        (self.options.verifiers.iter()).any(|name| is_called(member, name))
    }

    pub fn has_verifier(&self, name: &str) -> bool {
        !self.options.verifiers.is_empty() && self.named(name).any(|it| self.is_verifier(it))
    }

    pub fn unknown_verifiers(&self) -> Vec<String> {
        let all = || self.by_name.values().flatten();
        let names = self.options.verifiers.iter();
        let unknown = names.filter(|name| !all().any(|it| is_called(it, name)));
        unknown.cloned().collect()
    }

    /// Whether the member is there to check the program, and so is not mutated.
    pub fn only_checks(&self, member: &Member) -> bool {
        let names = [&self.check_helpers, &self.asserters];
        self.is_verifier(member)
            || member.is_function && names.iter().any(|it| it.contains(member.name()))
    }

    /// Whether it is taken for part of the checks, only because nothing else calls it.
    pub fn is_check_helper(&self, member: &Member) -> bool {
        member.is_production
            && member.is_function
            && self.check_helpers.contains(member.name())
            && !self.is_verifier(member)
    }

    /// Whether the node is a statement that calls a function of nothing but checks.
    pub fn calls_asserter(&self, node: Node) -> bool {
        let call = node
            .children()
            .next()
            .filter(|_| node.kind() == "expression_statement");
        call.and_then(callee)
            .is_some_and(|it| self.asserters.contains(it))
    }

    /// Whether only the running program runs the member, so that it can hold switches.
    pub fn is_run_time(&self, member: &Member) -> bool {
        match member.time {
            Time::Run => true,
            Time::Compile => false,
            Time::Either => !self.evaluated.contains(member.name()),
        }
    }

    /// Whether the node is an assertion, or a statement that calls a verifier.
    pub fn is_check(&self, node: Node, language: Language) -> bool {
        match language {
            Language::Java => java::is_check(self, node),
            Language::Rust => rust::is_check(self, node),
        }
    }

    fn calls(&self, source: &'a Source<'a>) -> Vec<Call<'a>> {
        let (mut calls, language) = (Vec::new(), source.file.language);
        for member in source.members.iter().filter(|it| it.is_production) {
            for node in source.nodes_of(member).filter(|it| *it != member.name) {
                if may_name_function(node) && self.named(node.text()).any(|it| it.is_function) {
                    calls.push(Call {
                        callee: node.text(),
                        caller: member.name(),
                        is_in_check: self.is_verifier(member)
                            // What `main` asserts on is the program under test.
                            || member.name() != "main"
                                && node.ancestors().any(|it| self.is_check(it, language)),
                    });
                }
            }
        }
        calls
    }

    fn check_helpers(&self, calls: &[Call<'a>]) -> FxHashSet<&'a str> {
        // One that changes something is at work for the program, even inside an assertion.
        let is_open = |it: &Member<'a>| {
            it.flags.intersects(Flags::PUBLIC | Flags::PROTECTED) || self.mutators.has(it)
        };
        let open = self.by_name.iter();
        let open = open.filter(|(_, all)| all.iter().any(|it| it.is_function && is_open(it)));
        let open: FxHashSet<_> = open.map(|it| *it.0).collect();
        let is_hidden = |name| !open.contains(name);
        let hidden = || calls.iter().filter(|it| is_hidden(it.callee));
        let checked = hidden().filter(|it| it.is_in_check).map(|it| it.callee);
        let helpers = reached(checked, hidden().map(|it| (it.caller, it.callee)));
        let working = || calls.iter().filter(|it| !it.is_in_check);
        let others = working()
            .map(|it| it.caller)
            .filter(|it| !helpers.contains(it));
        &helpers - &reached(others, working().map(|it| (it.caller, it.callee)))
    }

    fn asserters(&self, sources: &'a [Source<'a>]) -> FxHashSet<&'a str> {
        let (mut asserters, mut others) = (FxHashSet::default(), FxHashSet::default());
        for source in sources {
            let is_check = |it: Node| self.is_check(it, source.file.language);
            for member in source
                .members
                .iter()
                .filter(|it| it.is_production && it.is_function)
            {
                let body = member.body().filter(|it| it.subtree().any(is_check));
                let only_asserts = matches!(member.declared.as_str(), "" | "void")
                    && member.name() != member.owner
                    && body.is_some_and(|it| does_nothing_else(it, &is_check));
                if only_asserts {
                    &mut asserters
                } else {
                    &mut others
                }
                .insert(member.name());
            }
        }
        &asserters - &others
    }
}

/// Whether it has only checks, and loops or blocks of them.
fn does_nothing_else(node: Node, is_check: &impl Fn(Node) -> bool) -> bool {
    is_check(node)
        || match node.kind() {
            "block" | "expression_statement" => {
                node.children().all(|it| does_nothing_else(it, is_check))
            }
            "for_statement" | "enhanced_for_statement" | "for_expression" => node
                .child("body")
                .is_some_and(|it| does_nothing_else(it, is_check)),
            _ => false,
        }
}

/// The name of the function that a call runs.
pub fn callee<'a>(call: Node<'a>) -> Option<&'a str> {
    match rust::method(call) {
        Some((_, name)) => Some(name.text()),
        None if call.kind() == "method_invocation" => Some(call.text_of("name")),
        None => call.child("function")?.text().rsplit("::").next(),
    }
}

/// The seeds, and all that the links lead to from them.
pub fn reached<T: Copy + Eq + Hash>(
    seeds: impl IntoIterator<Item = T>,
    links: impl IntoIterator<Item = (T, T)>,
) -> FxHashSet<T> {
    let mut next = FxHashMap::<T, Vec<T>>::default();
    for (from, to) in links {
        next.entry(from).or_default().push(to);
    }
    let (mut reached, mut pending) = (FxHashSet::default(), Vec::from_iter(seeds));
    while let Some(item) = pending.pop() {
        reached.insert(item);
        pending.extend(next.remove(&item).into_iter().flatten());
    }
    reached
}

/// Whether it is the function that a user means by `f`, `Type.f`, `Type::f` or `package.Type.f`.
fn is_called(member: &Member, name: &str) -> bool {
    let mut segments = name
        .trim_end_matches("()")
        .rsplit(['.', ':', '#'])
        .filter(|it| !it.is_empty());
    member.is_function
        && segments.next() == Some(member.name())
        && segments
            .next()
            .is_none_or(|it| it == member.owner || member.owner.is_empty())
}

/// Whether it is a name that is called, ends a path, or is passed to a Rust function.
fn may_name_function(node: Node) -> bool {
    node.is(&["identifier", "field_identifier"]) && {
        let text = node.syntax().text;
        let (before, after) = (&text[..node.start() as usize], &text[node.end() as usize..]);
        after.trim_start().starts_with('(')
            || after.starts_with("::<")
            || before.ends_with("::")
            || node.parent().kind() == "arguments"
    }
}
