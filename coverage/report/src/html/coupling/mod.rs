//! Control and data coupling: where one component calls, starts or hands something to another.

mod components;
mod control;
mod data;

use super::part::Part;
use super::records::{Context, Place, status};
use components::{ComponentId, Components};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;
use threadchart_criteria::Criterion;
use threadchart_ir::{Flags, FunctionRef, InstructionRef, Location};
use threadchart_pcfg::Frame;

/// One function that is called or started, or one object, between two components.
#[derive(Serialize)]
struct Link {
    #[serde(skip)]
    from: ComponentId,
    to: usize,
    /// `call`, `start`, or the kind of the object.
    kind: &'static str,
    name: String,
    /// The page of the object, if it has one.
    object: Option<usize>,
    threads: Reach,
    givers: Vec<Site>,
    /// Empty for control.
    takers: Vec<Site>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Reach {
    Within,
    Between,
    Either,
}

/// With its code, and the status of the statement that it is in, if that is required.
#[derive(Serialize)]
struct Site(Place, String, Option<u8>);

#[derive(Serialize)]
struct Totals<'a> {
    components: &'a [String],
    /// From, to, and how many links of control and of data there are.
    pairs: Vec<[usize; 4]>,
}

struct Survey<'a> {
    context: &'a Context<'a>,
    components: Components,
    /// Those that a listed thread runs, or that nothing does.
    frames: Vec<&'a Frame>,
    statements: FxHashMap<Location, u8>,
}

pub fn parts(context: &Context) -> Vec<Part> {
    let survey = Survey::new(context);
    let (mut links, data) = rayon::join(|| control::links(&survey), || data::links(&survey));
    links.extend(data);
    links.sort_by_key(|it| (it.from, it.to));
    let pairs = links.chunk_by(|a, b| (a.from, a.to) == (b.from, b.to));
    let pairs = pairs.map(|links| {
        let control = links.iter().filter(|it| it.takers.is_empty()).count();
        let first = &links[0];
        [first.from.index(), first.to, control, links.len() - control]
    });
    let totals = Totals {
        components: &survey.components.names,
        pairs: pairs.collect(),
    };
    let details = links.par_chunk_by(|a, b| a.from == b.from);
    let details = details.map(|it| Part::new(format!("links-{}", it[0].from.index()), &it));
    let mut parts: Vec<_> = details.collect();
    parts.push(Part::new("coupling", &totals));
    parts
}

impl<'a> Survey<'a> {
    fn new(context: &'a Context) -> Self {
        let pcfg = context.pcfg;
        let items = context.coverage.items.iter();
        let statements = items.filter(|it| it.requirement.criterion == Criterion::Statement);
        let statements = statements.map(|it| (it.requirement.from, status(&it.outcome) as u8));
        let mut survey = Self {
            context,
            components: Components::new(&pcfg.workspace),
            frames: Vec::new(),
            statements: statements.collect(),
        };
        let is_run = pcfg.sets_with(|_| true);
        let frames = pcfg.frames.iter().filter(|frame| {
            (context.is_listed_set[frame.threads] || !is_run[frame.threads])
                && survey.is_product(frame.function)
                && context.selection.has_function(frame.function)
        });
        survey.frames = frames.collect();
        survey
    }

    /// It is built, and is no test. It may lie in a dependency.
    fn is_product(&self, function: FunctionRef) -> bool {
        let pcfg = self.context.pcfg;
        let flags = pcfg.file_flags[function.file] | pcfg.workspace.function(function).flags;
        !flags.intersects(Flags::TEST_CODE | Flags::NOT_BUILT)
    }

    /// Coupling within the dependencies is not the user's concern.
    fn is_in_scope(&self, ends: [FunctionRef; 2]) -> bool {
        let files = &self.context.pcfg.workspace.files;
        ends.iter().any(|it| files[it.file].in_scope)
    }

    fn component(&self, function: FunctionRef) -> ComponentId {
        self.components.of_file[function.file]
    }

    fn site(&self, at: InstructionRef) -> Site {
        let pcfg = self.context.pcfg;
        let location = pcfg.workspace.location(at);
        let anatomy = pcfg.workspace.function(at.function).body.anatomy.iter();
        let spans = anatomy.flat_map(|it| &it.statements).map(|it| it.span);
        let around = spans.filter(|it| (it.start..it.end).contains(&location.offset));
        let innermost = around.map(|it| it.start).max();
        let statement =
            innermost.and_then(|offset| self.statements.get(&Location { offset, ..location }));
        Site(
            self.context.place(location),
            pcfg.quote_instruction(at),
            statement.copied(),
        )
    }
}
