//! The mutants, assertions and tests of a project.

use crate::finder::Finder;
use crate::project::Project;
use crate::source::Source;
use crate::syntax::Syntax;
use crate::weave::Wrap;
use crate::{Edit, Operator, checks};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use threadchart_ir::{FileId, Flags, FunctionRef, IndexVec, Location, Span, ids};
use threadchart_pcfg::Pcfg;
use threadchart_probe::Rewriting;
use xxhash_rust::xxh3::xxh3_64_with_seed;

ids!(pub MutantId, pub AssertionId, pub TestId);

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Functions that check an invariant: `verify`, `Tree.verify` or `Tree::verify`.
    pub verifiers: Vec<String>,
    /// Calls a type's verifier before and after each of its public methods.
    pub inserts_verifiers: bool,
}

/// Everything is in the order of the source.
#[derive(Debug, Default)]
pub struct Catalog {
    pub mutants: IndexVec<MutantId, Mutant>,
    pub assertions: IndexVec<AssertionId, Assertion>,
    pub tests: IndexVec<TestId, FunctionRef>,
    /// Production code that has no mutants or no switch, and why.
    pub gaps: Vec<(Location, String)>,
    /// The names that fit no function.
    pub unknown_verifiers: Vec<String>,
    pub(crate) files: BTreeMap<FileId, Fittings>,
}

#[derive(Clone, Debug)]
pub struct Mutant {
    /// It survives reformatting, and edits outside its statement.
    pub id: String,
    pub operator: Operator,
    pub location: Location,
    /// The named function around it. `None` in a field or a constant.
    pub function: Option<FunctionRef>,
    /// The name of that function, field or constant, with its type's.
    pub owner: String,
    /// In words.
    pub change: String,
    /// In order, and apart.
    pub edits: Vec<Edit>,
    pub(crate) seat: Seat,
}

#[derive(Clone, Debug)]
pub struct Assertion {
    pub location: Location,
    pub function: Option<FunctionRef>,
    pub owner: String,
    /// On one line, and perhaps shortened.
    pub text: String,
    pub kind: AssertionKind,
    /// What in it seems to change the program's state. It is then evaluated even when it is off.
    pub side_effect: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssertionKind {
    /// `assert`, `assert!` or a relative.
    Assert,
    /// A call of a verifier that the user named.
    Verifier,
    /// The calls that were put around a public method.
    Inserted,
}

/// Where a mutant can be switched.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seat {
    /// The smallest text that can be replaced by a copy with no change of behaviour.
    pub unit: Option<Unit>,
    /// Its function's body, for when the compiler objects to that.
    pub body: Option<Unit>,
    /// Where a statement can say that the mutant's own was reached.
    pub probe: Option<u32>,
    /// Its function, field or constant.
    pub member: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Unit {
    pub span: Span,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Form {
    Block,
    Statement,
    /// In Java, an expression that must remain fit to be a statement.
    Effect,
    Expression,
    /// In Java, the value of the field with this name, which a mutant leaves as it is.
    Initializer(Span),
}

/// What a file gets in the copy, whichever mutants are chosen.
#[derive(Debug, Default)]
pub(crate) struct Fittings {
    /// What inserted text calls: a class in Java, a crate in Rust.
    pub runtime: String,
    pub comments: Vec<Span>,
    /// Those that lose their `const`, by a wrap among the `checks`.
    pub const_functions: Vec<Span>,
    pub checks: Vec<Wrap>,
    pub steps: Vec<Wrap>,
    pub tests: Vec<Wrap>,
}

impl Catalog {
    pub fn new(pcfg: &Pcfg, options: &Options) -> Self {
        let mut catalog = Self::default();
        let files = pcfg.workspace.files.iter_enumerated().filter(|(_, file)| {
            let mut functions = file.ir.functions.iter();
            file.in_scope || functions.any(|it| it.flags.contains(Flags::TEST))
        });
        let syntaxes: Vec<_> = (files.collect::<Vec<_>>().into_par_iter())
            .filter_map(|(id, file)| Some((id, Syntax::parse(&file.text, file.language)?)))
            .collect();
        let sources: Vec<_> = (syntaxes.par_iter())
            .map(|(id, syntax)| Source::new(pcfg, *id, syntax))
            .collect();
        let project = Project::new(&sources, options);
        catalog.unknown_verifiers = project.unknown_verifiers();
        for source in &sources {
            let fittings = checks::fit(&project, source, &mut catalog);
            catalog.files.insert(source.id, fittings);
            catalog.gaps.extend(source.gaps.iter().cloned());
            for helper in source
                .members
                .iter()
                .filter(|it| project.is_check_helper(it))
            {
                let (file, offset) = (source.id, helper.name.span().start);
                let reason = format!("only assertions call `{}`", helper.name());
                catalog.gaps.push((Location { file, offset }, reason));
            }
        }
        let found = sources.par_iter().map(|it| Finder::mutants(&project, it));
        let mut repeats = FxHashMap::default();
        for mut mutant in found.collect::<Vec<_>>().into_iter().flatten() {
            let repeat = repeats.entry(mutant.id.clone()).or_insert(0);
            mutant.id = format!("{:016x}", xxh3_64_with_seed(mutant.id.as_bytes(), *repeat));
            *repeat += 1;
            catalog.mutants.push(mutant);
        }
        catalog.gaps.sort();
        catalog
    }
}

impl Mutant {
    /// The plain change of its file.
    pub fn rewriting(&self) -> Rewriting {
        Rewriting::replacing(
            self.edits
                .iter()
                .map(|it| (it.span, it.text.clone()))
                .collect(),
        )
    }
}

impl Unit {
    pub fn of(node: crate::syntax::Node, form: Form) -> Self {
        let span = node.span();
        Self { span, form }
    }
}
