//! What the probes of one file depend on in the others.

use super::calls::Shape;
use rustc_hash::FxHashSet;
use threadchart_criteria::{Criterion, Requirement};
use threadchart_ir::{Function, FunctionRef, Language, Name, Op, Place, SourceFile};
use threadchart_pcfg::{Action, EventKind, Pcfg, ThreadKind};

#[derive(Default)]
pub struct Survey {
    /// Some code can get a task back from an executor, and so could notice a wrapper.
    pub inspects_tasks: bool,
    /// Some edge is required once for each of its objects.
    pub tells_objects_apart: bool,
    /// The fields that threads communicate through. Each write of one is watched, predicted or not.
    pub shared_fields: FxHashSet<Name>,
    /// The functions in which threads and tasks begin.
    pub entries: FxHashSet<FunctionRef>,
    /// The packages with a class called `java`.
    shadowing: FxHashSet<Vec<Name>>,
}

impl Survey {
    pub fn new(pcfg: &Pcfg, criteria: &[Criterion], requirements: &[Requirement]) -> Self {
        let files = pcfg.workspace.files.iter();
        let files = files.filter(|file| file.language == Language::Java);
        let shadowing = files
            .clone()
            .filter(|file| file.ir.types.iter().any(|it| it.name == "java"));
        let mut ends = FxHashSet::default();
        let mut edges = (requirements.iter()).filter(|it| it.criterion == Criterion::AllEdgesS);
        Self {
            inspects_tasks: (files.clone())
                .any(|file| file.ir.functions.iter().any(|it| inspects_tasks(file, it))),
            tells_objects_apart: edges.any(|it| !ends.insert((it.kind, it.from, it.to))),
            shared_fields: match criteria.contains(&Criterion::AllCommUses) {
                true => shared_fields(pcfg),
                false => FxHashSet::default(),
            },
            entries: (pcfg.threads.iter())
                .filter(|it| matches!(it.kind, ThreadKind::Spawned | ThreadKind::Task))
                .filter_map(|it| Some(pcfg.frames[*it.entries.first()?].function))
                .collect(),
            shadowing: shadowing.map(|file| file.ir.package.clone()).collect(),
        }
    }

    pub fn hides_java_package(&self, file: &SourceFile) -> bool {
        let mut imports = file.ir.scopes.iter().flat_map(|scope| &scope.imports);
        self.shadowing.contains(&file.ir.package)
            || imports.any(|it| it.binds.is_some_and(|it| it == "java"))
    }
}

fn inspects_tasks(file: &SourceFile, function: &Function) -> bool {
    let body = &function.body;
    body.instructions.iter().any(|instruction| {
        let Some(shape) = Shape::of(&instruction.op) else {
            return false;
        };
        match (shape.name.as_str(), shape.arguments.len()) {
            ("getQueue", 0) => true,
            ("shutdownNow", 0) => !body.anatomy.iter().flat_map(|it| &it.statements).any(|it| {
                it.span.start == instruction.span.start && it.span.end <= instruction.span.end + 1
            }),
            ("remove", 1) => file.text.contains("ThreadPoolExecutor"),
            _ => false,
        }
    })
}

fn shared_fields(pcfg: &Pcfg) -> FxHashSet<Name> {
    let mut names = FxHashSet::default();
    for (id, frame) in pcfg.frames.iter_enumerated() {
        for event in &frame.events {
            let EventKind::Operation {
                action: Action::Write,
                ..
            } = event.kind
            else {
                continue;
            };
            if let Op::Write { place, .. } = pcfg.body(id).instructions[event.at].op {
                names.extend(field_name(place));
            }
        }
    }
    names
}

pub fn field_name(place: Place) -> Option<Name> {
    match place {
        Place::Field { name, .. } => Some(name),
        Place::Named(path) => Some(path.name),
        _ => None,
    }
}
