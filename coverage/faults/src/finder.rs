//! Gathers the mutants of one file.

use crate::catalog::{Seat, Unit};
use crate::operations::Operations;
use crate::project::Project;
use crate::source::{Member, Source};
use crate::syntax::Node;
use crate::{Edit, Mutant, Operator, java, rust};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use threadchart_ir::Language;
use threadchart_pcfg::{quote, tokens};

/// How many variables, methods or locks are tried in the place of one.
pub const ALTERNATIVES: usize = 3;

/// At work on one member.
pub struct Finder<'a> {
    pub project: &'a Project<'a>,
    pub source: &'a Source<'a>,
    pub member: &'a Member<'a>,
    pub operations: &'a Operations,
    /// Of each Java class that has been asked about, by where its body starts.
    pub class_locks: &'a RefCell<FxHashMap<u32, Vec<java::ClassLock>>>,
    /// The member's nodes that may be changed, in order.
    pub nodes: Vec<Node<'a>>,
    found: Vec<Mutant>,
    seen: FxHashSet<Vec<Edit>>,
}

/// A mutant, as an operator proposes it.
pub struct Change<'a> {
    pub operator: Operator,
    /// Where it is reported.
    pub at: Node<'a>,
    pub words: String,
    pub edits: Vec<Edit>,
}

impl<'a> Change<'a> {
    pub fn new(operator: Operator, at: Node<'a>, words: String, edits: Vec<Edit>) -> Self {
        Self {
            operator,
            at,
            words,
            edits,
        }
    }

    pub fn replacing(operator: Operator, node: Node<'a>, text: &str) -> Self {
        let words = format!("replace {} with `{}`", quoted(node), quote(text));
        Self::new(operator, node, words, vec![Edit::replace(node, text)])
    }

    pub fn deleting(operator: Operator, node: Node<'a>, edit: Vec<Edit>) -> Self {
        Self::new(operator, node, format!("delete {}", quoted(node)), edit)
    }
}

pub fn quoted(node: Node) -> String {
    format!("`{}`", quote(node.text().trim_end_matches(';')))
}

impl<'a> Finder<'a> {
    /// Their ids are not yet hashed, and may repeat.
    pub fn mutants(project: &Project, source: &Source) -> Vec<Mutant> {
        let (language, operations) = (source.file.language, Operations::new(source));
        let is_left_alone = |it: Node| {
            project.is_check(it, language)
                || project.calls_asserter(it)
                || match language {
                    Language::Java => java::is_inert(it),
                    Language::Rust => rust::is_inert(it),
                }
        };
        let is_in_checker = |it: Node| {
            source
                .member_at(it)
                .is_some_and(|it| project.only_checks(it))
        };
        let (mut mutants, class_locks) = (Vec::new(), RefCell::default());
        for member in source.members.iter().filter(|it| it.is_production) {
            if (member.node.and_ancestors()).any(|it| is_left_alone(it) || is_in_checker(it)) {
                continue;
            }
            let mut skipped = 0;
            let nodes = source.nodes_of(member).filter(|node| {
                if node.start() >= skipped && is_left_alone(*node) {
                    skipped = node.end();
                }
                node.start() >= skipped
            });
            let mut finder = Finder {
                project,
                source,
                member,
                operations: &operations,
                class_locks: &class_locks,
                nodes: nodes.collect(),
                found: Vec::new(),
                seen: FxHashSet::default(),
            };
            match language {
                Language::Java => java::mutate(&mut finder),
                Language::Rust => rust::mutate(&mut finder),
            }
            mutants.append(&mut finder.found);
        }
        mutants.sort_by_key(|it| (it.location, it.operator));
        mutants
    }

    pub fn language(&self) -> Language {
        self.source.file.language
    }

    /// Adds a mutant whose edits all lie in `changed`, unless another operator has made the same.
    pub fn add(&mut self, change: Change<'a>, changed: Node<'a>) {
        let unit = match self.language() {
            Language::Java => java::unit(changed),
            Language::Rust => rust::unit(self, changed),
        };
        self.add_in(change, unit);
    }

    /// The same, for a mutant that is switched in this unit, or that no switch can make.
    pub fn add_in(&mut self, mut change: Change<'a>, unit: Option<Unit>) {
        change.edits.sort_by_key(|it| it.span);
        if !self.seen.insert(change.edits.clone()) {
            return;
        }
        let (body, probe) = match self.language() {
            Language::Java => (java::body(self.member), java::probe(self.member, change.at)),
            Language::Rust => (rust::body(self.member), rust::probe(self.member, change.at)),
        };
        let runs = self.project.is_run_time(self.member);
        self.found.push(Mutant {
            id: self.key(&change),
            operator: change.operator,
            location: self.source.location(change.at.start()),
            function: self.member.function,
            owner: self.source.name_of(self.member),
            change: change.words,
            edits: change.edits,
            seat: Seat {
                unit: unit.filter(|_| runs),
                body: body.filter(|_| runs && unit.is_some()),
                probe: probe.filter(|_| runs),
                member: self.member.node.span(),
            },
        });
    }

    /// What tells it from the other mutants, without positions or layout.
    fn key(&self, change: &Change) -> String {
        let (file, member) = (self.source.file, self.member);
        let is_statement = |it: &Node| {
            it.parent()
                .is(&["block", "constructor_body", "switch_block_statement_group"])
                || it.kind() == "match_arm"
                || *it == member.node
        };
        let statement = change
            .at
            .and_ancestors()
            .find(is_statement)
            .unwrap_or(change.at);
        let head = tokens(statement.text()).map(|it| it.text);
        // Formatters add and remove trailing commas.
        let head: String = head
            .take_while(|it| *it != "{")
            .filter(|it| *it != ",")
            .collect();
        let added = change.edits.iter().flat_map(|it| tokens(&it.text));
        let added: String = added
            .map(|it| it.text)
            .filter(|it| !matches!(*it, "(" | ")"))
            .collect();
        let folder = file.path.parent().filter(|_| file.path.ends_with("mod.rs"));
        format!(
            "{:?} {:?} {:?} {} {} {:?} {} {head} {} {added}",
            file.ir.package,
            folder.and_then(|it| it.file_name()),
            file.path.file_name(),
            member.owner,
            member.name.children().next().map_or(member.name(), |_| ""),
            member.parameters,
            change.operator.name(),
            tokens(change.at.text()).next().map_or("", |it| it.text),
        )
    }
}
