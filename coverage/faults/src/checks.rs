//! Finds the assertions, loops and tests of a file, and what is put around each.

use crate::catalog::Fittings;
use crate::project::Project;
use crate::source::{Member, Source};
use crate::syntax::Node;
use crate::weave::Wrap;
use crate::{Assertion, AssertionKind, Catalog, java, rust};
use threadchart_ir::{Flags, Language};
use threadchart_pcfg::{quote, tokens};

/// Methods of the standard libraries that change their receiver.
const MUTATORS: &[&str] = &[
    "add",
    "addAll",
    "addAndGet",
    "addFirst",
    "addLast",
    "clear",
    "compareAndSet",
    "compare_exchange",
    "decrementAndGet",
    "delete",
    "fetch_add",
    "fetch_and",
    "fetch_or",
    "fetch_sub",
    "getAndAdd",
    "getAndDecrement",
    "getAndIncrement",
    "getAndSet",
    "incrementAndGet",
    "insert",
    "join",
    "next",
    "offer",
    "poll",
    "pop",
    "pop_back",
    "pop_front",
    "push",
    "put",
    "putIfAbsent",
    "recv",
    "remove",
    "removeAll",
    "removeFirst",
    "removeLast",
    "replace",
    "send",
    "set",
    "swap",
    "take",
    "tryAcquire",
    "tryLock",
    "try_recv",
    "try_send",
    "write_all",
];

/// A loop that mentions one of these goes round as often as the clock or other threads decide.
const WAITING: &[&str] = &[
    "currentTimeMillis",
    "elapsed",
    "nanoTime",
    "now",
    "onSpinWait",
    "sleep",
    "snooze",
    "spin_loop",
    "yield",
    "yield_now",
];

/// A check, as its language's rewriting needs it.
pub struct Check<'a> {
    pub runtime: &'a str,
    /// In the copy and in logs, where 0 is none.
    pub number: usize,
    pub changes: bool,
}

/// Adds the file's assertions and tests to the catalog.
pub fn fit(project: &Project, source: &Source, catalog: &mut Catalog) -> Fittings {
    let language = source.file.language;
    let mut fitter = Fitter {
        project,
        source,
        catalog,
        fittings: Fittings {
            runtime: match language {
                Language::Java => java::stub_name(source.file),
                Language::Rust => rust::runtime_path(source),
            },
            comments: source.syntax.comments.clone(),
            ..Fittings::default()
        },
    };
    for member in &source.members {
        if member.flags.contains(Flags::TEST) {
            fitter.test(member);
        }
        if member.is_production {
            fitter.inserted_verifier(member);
            for node in source.nodes_of(member) {
                if project.is_check(node, language) {
                    fitter.check(member, node);
                }
                fitter.step(member, node);
            }
        }
    }
    fitter.fittings
}

struct Fitter<'a> {
    project: &'a Project<'a>,
    source: &'a Source<'a>,
    catalog: &'a mut Catalog,
    fittings: Fittings,
}

impl Fitter<'_> {
    fn test(&mut self, member: &Member) -> Option<()> {
        let (body, runtime) = (member.body()?, &self.fittings.runtime);
        let number = self.catalog.tests.push(member.function?).index() + 1;
        self.fittings.tests.push(match self.source.file.language {
            Language::Java => java::test_mark(runtime, number, member, body),
            Language::Rust => rust::test_mark(runtime, number, body),
        });
        Some(())
    }

    fn step(&mut self, member: &Member, node: Node) -> Option<()> {
        let loops = [
            "do_statement",
            "enhanced_for_statement",
            "for_statement",
            "while_statement",
            "for_expression",
            "loop_expression",
            "while_expression",
        ];
        let body = node
            .child("body")
            .filter(|_| node.is(&loops) && !member.is_compile_time)?;
        body.children().next()?;
        if tokens(node.text()).any(|it| WAITING.contains(&it.text)) {
            return None;
        }
        self.fittings.steps.push(match self.source.file.language {
            Language::Java => java::step(&self.fittings.runtime, body),
            Language::Rust => rust::step(&self.fittings.runtime, body)?,
        });
        Some(())
    }

    fn check(&mut self, member: &Member, node: Node) {
        let side_effect = side_effect(self.project, node);
        let check = self.next_check(side_effect.is_some());
        let wraps = match self.source.file.language {
            Language::Java => java::switched_check(&check, node),
            Language::Rust => rust::switched_check(&check, node),
        };
        let Some(wraps) = wraps.filter(|_| !member.is_compile_time) else {
            let gap = "this assertion cannot be switched, so its failure counts as a runtime error";
            return self
                .catalog
                .gaps
                .push((self.source.location(node.start()), gap.to_owned()));
        };
        let kind = match node.kind() {
            "expression_statement" => AssertionKind::Verifier,
            _ => AssertionKind::Assert,
        };
        let text = quote(node.text().trim_end_matches(';'));
        self.add(member, node, kind, text, side_effect, wraps);
    }

    fn inserted_verifier(&mut self, member: &Member) -> Option<()> {
        let project = self.project;
        let is_method = |it: &Member| it.is_function && !it.is_static() && it.name() != it.owner;
        if !project.options.inserts_verifiers
            || !is_method(member)
            || !member.flags.contains(Flags::PUBLIC)
            || member.is_compile_time
            || project.only_checks(member)
        {
            return None;
        }
        let mut own = project
            .members_of(member.owner)
            .filter(|it| it.is_production);
        let verifier =
            own.find(|it| project.is_verifier(it) && is_method(it) && it.parameters.is_empty())?;
        let check = self.next_check(false);
        let wrap = match self.source.file.language {
            Language::Java => java::verified(&check, member, verifier)?,
            Language::Rust => rust::verified(&check, member, verifier)?,
        };
        let text = format!("{}() around {}", verifier.name(), member.name());
        self.add(
            member,
            member.name,
            AssertionKind::Inserted,
            text,
            None,
            vec![wrap],
        );
        Some(())
    }

    fn next_check(&self, changes: bool) -> Check<'_> {
        Check {
            runtime: &self.fittings.runtime,
            number: self.catalog.assertions.len() + 1,
            changes,
        }
    }

    fn add(
        &mut self,
        member: &Member,
        at: Node,
        kind: AssertionKind,
        text: String,
        side_effect: Option<String>,
        wraps: Vec<Wrap>,
    ) {
        self.fittings.checks.extend(wraps);
        self.catalog.assertions.push(Assertion {
            location: self.source.location(at.start()),
            function: member.function,
            owner: self.source.name_of(member),
            text,
            kind,
            side_effect,
        });
    }
}

/// Goes by tokens, since the arguments of a Rust macro are not parsed.
fn side_effect(project: &Project, check: Node) -> Option<String> {
    let all: Vec<_> = check
        .subtree()
        .filter(|it| it.parts().next().is_none())
        .collect();
    all.windows(3).find_map(|window| {
        let [before, token, after] = [0, 1, 2].map(|index| window[index].text());
        let is_own = project
            .named(token)
            .any(|it| it.is_function && it.is_production);
        // After a call, the receiver is most often an iterator or a copy that the check has made.
        let is_on_temporary = || {
            let earlier = &check.syntax().text[..window[0].start() as usize];
            earlier.trim_end().ends_with(')')
                && matches!(token, "next" | "take" | "replace" | "join" | "add")
        };
        let is_known = MUTATORS.contains(&token) && before == "." && !is_on_temporary();
        match token {
            "++" | "--" | "+=" | "-=" | "*=" | "/=" | "|=" | "&=" | "^=" => {
                Some(format!("it assigns with `{token}`"))
            }
            "=" if window[1].parent().kind() == "assignment_expression" => {
                Some("it assigns with `=`".to_owned())
            }
            "mut" if before == "&" => Some(format!("it lends `{after}` mutably")),
            _ if after == "(" && (project.is_mutator(token) || is_known && !is_own) => {
                Some(format!("it calls `{token}`, which changes state"))
            }
            _ => None,
        }
    })
}
