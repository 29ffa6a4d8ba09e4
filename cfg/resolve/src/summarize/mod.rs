//! One pass over a function's instructions, which infers local types and writes its summary.

mod calls;
mod drops;
mod instructions;
mod java;
mod places;
mod reassignment;
mod rust;
mod rust_paths;
mod scripts;
mod text;
mod values;

use crate::names::Names;
use crate::{
    Capture, Catalog, Flow, FunctionInfo, FunctionKey, Literal, Member, Source, Statement, Summary,
    Target, Ty, TypeId, Var,
};
use threadchart_effects::Builtins;
use threadchart_ir::{
    FileId, Flags, Function, FunctionId, IndexVec, InstructionId, Language, LocalId, Name, Operand,
    Terminator,
};

pub fn summarize(catalog: &Catalog) -> IndexVec<FunctionKey, Summary> {
    let mut all = IndexVec::with_capacity(catalog.functions.len());
    for summaries in catalog.per_file(|file| summarize_file(catalog, file)) {
        all.extend(summaries);
    }
    all
}

pub(crate) fn summarize_file(catalog: &Catalog, file: FileId) -> Vec<Summary> {
    let (source, mut names) = (&catalog.workspace.files[file], Names::new(catalog, file));
    let words = Words::new();
    let mut is_enclosing = vec![false; source.ir.functions.len()];
    let mut assigned_inside = rustc_hash::FxHashSet::default();
    for function in &source.ir.functions {
        let Some(outer) = function.enclosing else {
            continue;
        };
        is_enclosing[outer.index()] = true;
        let assigned = function
            .body
            .instructions
            .iter()
            .filter_map(|it| it.op.dest());
        assigned_inside.extend(
            assigned.filter_map(|local| Some((outer, function.body.locals[local].captures?))),
        );
    }
    let mut kept: IndexVec<FunctionId, IndexVec<LocalId, Value>> = IndexVec::new();
    let mut summaries = Vec::with_capacity(source.ir.functions.len());
    for (id, function) in source.ir.functions.iter_enumerated() {
        let mut summarizer = Summarizer {
            catalog,
            names: &mut names,
            words: &words,
            file,
            language: source.language,
            builtins: catalog.library.builtins(source.language),
            function,
            info: &catalog.functions[catalog.function_in(file, id)],
            summary: Summary::default(),
            values: function
                .body
                .locals
                .iter()
                .map(|_| Value::default())
                .collect(),
            assignments: vec![0; function.body.locals.len()],
            unknown: None,
            outputs: Vec::new(),
            counters: Vec::new(),
            unlocks: false,
            owners: Vec::new(),
            latest: Vec::new(),
            at: InstructionId::new(0),
        };
        if !summarizer
            .info
            .flags
            .intersects(Flags::NOT_BUILT | Flags::ABSTRACT)
        {
            if is_enclosing[id.index()] && !assigned_inside.is_empty() {
                for local in function.body.locals.indices() {
                    summarizer.assignments[local.index()] =
                        u8::MAX * u8::from(assigned_inside.contains(&(id, local)));
                }
            }
            summarizer.run(function.enclosing.and_then(|outer| kept.get(outer)));
        }
        kept.push(if is_enclosing[id.index()] {
            summarizer.values
        } else {
            IndexVec::new()
        });
        summaries.push(summarizer.summary);
    }
    summaries
}

/// Names that the languages give a meaning.
struct Words {
    each: Name,
    awaits: Name,
    item: Name,
    new: Name,
    string: Name,
    int: Name,
    boolean: Name,
    drop: Name,
}

impl Words {
    fn new() -> Self {
        let [each, awaits, item, new, string, int, boolean, drop] = [
            "for", "await", "item", "new", "String", "int", "boolean", "drop",
        ]
        .map(Name::from);
        Self {
            each,
            awaits,
            item,
            new,
            string,
            int,
            boolean,
            drop,
        }
    }
}

/// What is known of a local.
#[derive(Clone, Debug, Default)]
struct Value {
    ty: Ty,
    holds: Holds,
}

#[derive(Clone, Debug, Default)]
enum Holds {
    /// Nothing yet, null, or something plain.
    #[default]
    Nothing,
    Literal(Literal),
    Var(Var),
    /// The result of unseen code. It gets a variable only if it is put somewhere.
    Unknown,
    /// In Java, a class's name or the start of a qualified one.
    Class(TypeId),
    Package(Vec<Name>),
}

impl Value {
    fn plain() -> Self {
        Self {
            ty: Ty::plain(),
            holds: Holds::Nothing,
        }
    }

    fn unknown() -> Self {
        Self {
            ty: Ty::Unknown,
            holds: Holds::Unknown,
        }
    }

    fn var(&self) -> Option<Var> {
        match self.holds {
            Holds::Var(var) => Some(var),
            _ => None,
        }
    }
}

struct Summarizer<'s, 'c> {
    catalog: &'c Catalog<'c>,
    names: &'s mut Names<'c>,
    words: &'s Words,
    file: FileId,
    language: Language,
    builtins: Builtins,
    function: &'c Function,
    info: &'c FunctionInfo,
    summary: Summary,
    values: IndexVec<LocalId, Value>,
    /// How often each local is set, up to 255.
    assignments: Vec<u8>,
    unknown: Option<Var>,
    /// The latest locals that are set to a number and once more, as a loop's counter is.
    counters: Vec<(LocalId, i32)>,
    unlocks: bool,
    /// What awaiting each future gives.
    outputs: Vec<(Var, Ty)>,
    /// By local; worked out at the first drop that could run a destructor.
    owners: Vec<bool>,
    latest: reassignment::Latest,
    at: InstructionId,
}

impl Summarizer<'_, '_> {
    fn run(&mut self, enclosing: Option<&IndexVec<LocalId, Value>>) {
        let body = &self.function.body;
        self.summary
            .statements
            .reserve_exact(body.instructions.len());
        self.summary.variables.reserve(body.locals.len());
        let receiver = body.receiver.filter(|_| self.info.has_receiver);
        let parameters = receiver.iter().chain(&body.parameters).copied();
        for local in body
            .instructions
            .iter()
            .filter_map(|it| it.op.dest())
            .chain(parameters.clone())
        {
            self.assignments[local.index()] = self.assignments[local.index()].saturating_add(1);
        }
        for (index, local) in parameters.enumerate() {
            let ty = match self.written_type(local) {
                None if Some(local) == receiver => self.info.subject.clone(),
                written => written.unwrap_or_default(),
            };
            let reassigned = self.assignments[local.index()] > 1;
            let mut value = self.fresh(
                ty,
                if reassigned {
                    Source::Several
                } else {
                    Source::Parameter(index)
                },
            );
            match value.var() {
                Some(var) => self.summary.variables[var].local = Some(local),
                None if !reassigned => value.holds = Holds::Literal(Literal::Parameter(index)),
                None => {}
            }
            self.summary.parameters.push(value.var());
            self.values[local] = value;
        }
        if let Some(enclosing) = enclosing {
            self.capture(enclosing);
        }
        let is_reassigned = |(local, declared): (LocalId, &threadchart_ir::Local)| {
            self.assignments[local.index()] > 1
                && declared.name.is_some()
                && !declared.declared.is_some_and(|it| {
                    matches!(
                        self.catalog.workspace.files[self.file].ir.type_refs[it],
                        threadchart_ir::TypeRef::Primitive(_)
                    )
                })
        };
        if body.locals.iter_enumerated().any(is_reassigned) {
            self.follow_blocks();
        } else {
            body.instructions.indices().for_each(|id| self.step(id));
        }
        self.summary.result = self.fresh(self.info.result.clone(), Source::Other).var();
        for block in &body.blocks {
            // Whoever catches it finds it among the objects of its type that were lost from sight.
            if let Terminator::Throw(Operand::Local(thrown)) = block.terminator
                && self.values[thrown]
                    .ty
                    .head()
                    .is_some_and(|id| self.catalog.library_id(id).is_none())
            {
                self.unseen_call(
                    Target::Immediate { keeps: true },
                    &[self.values[thrown].clone()],
                );
            }
            if let (Terminator::Return(value), Some(dest)) =
                (&block.terminator, self.summary.result)
                && let Some(source) = self.operand_var(*value)
            {
                self.emit(Flow::Copy { dest, source });
            }
        }
        self.summary.keeps_lock &= match self.language {
            Language::Java => !self.unlocks,
            Language::Rust => self.catalog.mentions_guard(&self.info.result),
        };
        self.summary.statements.shrink_to_fit();
        self.summary.variables.shrink_to_fit();
    }

    fn capture(&mut self, enclosing: &IndexVec<LocalId, Value>) {
        for (local, declared) in self.function.body.locals.iter_enumerated() {
            let Some(mut value) = declared
                .captures
                .and_then(|outer| enclosing.get(outer))
                .cloned()
            else {
                continue;
            };
            match value.holds {
                Holds::Var(outer) => {
                    let inner = self.variable(value.ty.clone(), Source::Captured);
                    self.summary.variables[inner].local = Some(local);
                    let written = self.assignments[local.index()] > 0;
                    self.summary.captures.push(Capture {
                        outer,
                        inner,
                        written,
                    });
                    value.holds = Holds::Var(inner);
                }
                Holds::Literal(Literal::Parameter(_)) => value.holds = Holds::Nothing,
                _ => {}
            }
            self.assignments[local.index()] = u8::MAX;
            self.values[local] = value;
        }
    }

    fn emit(&mut self, flow: Flow) {
        if let Flow::Load {
            member: Member::Field(field),
            ..
        }
        | Flow::Store {
            member: Member::Field(field),
            ..
        }
        | Flow::LoadStatic { field, .. }
        | Flow::StoreStatic { field, .. } = flow
        {
            self.summary.touches_volatile |=
                self.catalog.fields[field].flags.contains(Flags::VOLATILE);
        }
        self.summary
            .statements
            .push(Statement { at: self.at, flow });
    }
}
