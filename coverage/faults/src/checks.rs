//! Finds the assertions, loops and tests of a file, and what is put around each.

use crate::catalog::Fittings;
use crate::project::Project;
use crate::side_effects::side_effect;
use crate::source::{Member, Source};
use crate::syntax::Node;
use crate::weave::Wrap;
use crate::{Assertion, AssertionKind, Catalog, java, rust};
use threadchart_ir::{Flags, Language};
use threadchart_pcfg::{quote, tokens};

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
            if let Some(wrap) = rust::without_const(member).filter(|_| project.is_run_time(member))
            {
                fitter.fittings.const_functions.push(member.node.span());
                fitter.fittings.checks.push(wrap);
            }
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
            .filter(|_| node.is(&loops) && self.project.is_run_time(member))?;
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
        let side_effect = side_effect(self.project, member, node);
        let check = self.next_check(side_effect.is_some());
        let wraps = match self.source.file.language {
            Language::Java => java::switched_check(&check, node),
            Language::Rust => rust::switched_check(&check, node),
        };
        let Some(wraps) = wraps.filter(|_| self.project.is_run_time(member)) else {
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
            || !project.is_run_time(member)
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
