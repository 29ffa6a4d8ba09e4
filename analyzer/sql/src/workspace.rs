//! The files that are read together, and what they define.

use crate::program::{FileId, Place};
use crate::syntax::{
    self, Alteration, Definition, Kind, Layout, Name, Query, RoutineKind, Statement, TypeName, Verb,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use threadchart_ir::{IndexVec, ids};

/// So many characters of a statement are quoted.
const LONGEST_QUOTE: usize = 90;

ids!(pub RoutineId);

#[derive(Default)]
pub struct Workspace {
    pub(crate) files: IndexVec<FileId, File>,
    pub(crate) routines: IndexVec<RoutineId, Routine>,
    pub(crate) tables: FxHashMap<String, TableDefinition>,
    pub(crate) views: FxHashMap<String, (FileId, Vec<String>, Query)>,
    pub(crate) aliases: FxHashMap<String, TypeName>,
    pub(crate) triggered: FxHashSet<String>,
    /// The tables that are altered in a way that is not understood, and where.
    pub(crate) unsettled: FxHashMap<String, Place>,
    procedures: FxHashMap<String, Vec<RoutineId>>,
}

pub(crate) struct File {
    pub path: String,
    pub text: String,
    pub faults: Vec<syntax::Fault>,
}

pub(crate) struct Routine {
    pub file: FileId,
    pub syntax: syntax::Routine,
}

pub(crate) struct TableDefinition {
    pub file: FileId,
    pub name: Name,
    pub layout: Layout,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Location {
    pub file: String,
    pub line: u32,
    pub column: usize,
}

/// Something that is not modelled, or cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Gap {
    #[serde(flatten)]
    pub location: Location,
    pub reason: String,
    #[serde(skip)]
    pub is_limit: bool,
}

impl Workspace {
    /// Each file is a path, for messages, and a text.
    pub fn read(files: Vec<(String, String)>) -> Self {
        let scripts: Vec<_> = files
            .par_iter()
            .map(|it| crate::with_room(|| syntax::parse_script(&it.1)))
            .collect();
        let (mut workspace, mut alterations) = (Self::default(), Vec::<(String, _, Place)>::new());
        for ((path, text), script) in files.into_iter().zip(scripts) {
            let file = workspace.files.push(File {
                path,
                text,
                faults: script.faults,
            });
            for syntax in script.routines {
                let key = (syntax.kind == RoutineKind::Procedure).then(|| syntax.name.key());
                let id = workspace.routines.push(Routine { file, syntax });
                key.into_iter()
                    .for_each(|it| workspace.procedures.entry(it).or_default().push(id));
            }
            for definition in script.definitions {
                match definition {
                    Definition::Table(name, layout) => {
                        // A script may first take an earlier table of that name apart.
                        let key = name.key();
                        alterations.retain(|it| it.0 != key || it.2.file != file);
                        workspace
                            .tables
                            .insert(key, TableDefinition { file, name, layout });
                    }
                    Definition::Alteration(name, change, span) => {
                        alterations.push((name.key(), change, Place { file, span }))
                    }
                    Definition::View(name, columns, query) => {
                        drop(workspace.views.insert(name.key(), (file, columns, query)))
                    }
                    Definition::Alias(name, base) => {
                        drop(workspace.aliases.insert(name.key(), base))
                    }
                    Definition::Trigger(table) => drop(workspace.triggered.insert(table.key())),
                }
            }
        }
        for (key, change, place) in alterations {
            let is_known = match workspace.tables.get_mut(&key) {
                Some(table) => table.layout.alter(change).is_some(),
                None => !matches!(change, Alteration::Unknown),
            };
            if !is_known {
                workspace.unsettled.entry(key).or_insert(place);
            }
        }
        workspace
    }

    /// The faults of syntax.
    pub fn faults(&self) -> Vec<Gap> {
        let all = self
            .files
            .iter_enumerated()
            .flat_map(|(file, it)| it.faults.iter().map(move |it| (file, it)));
        let gaps = all.map(|(file, fault)| Gap {
            location: self.locate(Place {
                file,
                span: fault.span,
            }),
            reason: fault.cause.clone(),
            is_limit: fault.is_limit,
        });
        gaps.collect()
    }

    /// What there is to check: all but the batches that only define things or load rows.
    pub fn subjects(&self) -> Vec<RoutineId> {
        let counts_inserts = self.procedures.is_empty() && self.tables.is_empty();
        let is_subject = |it: &syntax::Routine| {
            it.kind != RoutineKind::Batch || it.body.iter().any(|it| has_logic(it, counts_inserts))
        };
        self.routines
            .indices()
            .filter(|&it| is_subject(&self.routines[it].syntax))
            .collect()
    }

    pub fn name(&self, id: RoutineId) -> String {
        let Routine { file, syntax } = &self.routines[id];
        match syntax.kind {
            RoutineKind::Batch => format!("{}:{}", self.files[*file].path, syntax.span.line),
            _ => syntax.name.shown(),
        }
    }

    /// With or without its schema, brackets and capitals. A file's name stands for its batches.
    pub fn is_named(&self, id: RoutineId, wanted: &str) -> bool {
        let Routine { file, syntax } = &self.routines[id];
        match syntax.kind {
            RoutineKind::Batch => {
                self.name(id).ends_with(wanted) || self.files[*file].path.ends_with(wanted)
            }
            _ => is_meant(wanted, &syntax.name.key()),
        }
    }

    /// Of several with one name, that of the same file, or else the last.
    pub(crate) fn procedure(&self, name: &Name, from: FileId) -> Option<RoutineId> {
        let all = self.procedures.get(&name.key())?;
        all.iter()
            .rfind(|&&it| self.routines[it].file == from)
            .or(all.last())
            .copied()
    }

    pub(crate) fn locate(&self, place: Place) -> Location {
        let File { path, text, .. } = &self.files[place.file];
        let before = text.get(..place.span.start).unwrap_or_default();
        let column = before
            .chars()
            .rev()
            .take_while(|it| !matches!(it, '\n' | '\r'))
            .count()
            + 1;
        Location {
            file: path.clone(),
            line: place.span.line,
            column,
        }
    }

    pub(crate) fn gap(&self, gap: &crate::program::Gap) -> Gap {
        Gap {
            location: self.locate(gap.place),
            reason: gap.what.clone(),
            is_limit: false,
        }
    }

    /// On one line.
    pub(crate) fn text(&self, place: Place) -> String {
        let text = self.files[place.file]
            .text
            .get(place.span.start..place.span.end);
        Vec::from_iter(text.unwrap_or_default().split_whitespace()).join(" ")
    }

    pub(crate) fn quote(&self, place: Place) -> String {
        let mut text = self.text(place);
        if let Some((end, _)) = text.char_indices().nth(LONGEST_QUOTE) {
            text.replace_range(end.., "…");
        }
        text
    }
}

/// Whether a user means an object by this name, which may lack its first parts.
pub(crate) fn is_meant(wanted: &str, name: &str) -> bool {
    let parts = wanted
        .split('.')
        .map(|it| it.trim().trim_matches(['[', ']', '"']).to_owned());
    let (wanted, name) = (Name(parts.collect()).key(), name.to_lowercase());
    let wanted = wanted.strip_prefix("dbo.").unwrap_or(&wanted);
    name.strip_suffix(wanted)
        .is_some_and(|it| it.is_empty() || it.ends_with('.'))
}

fn has_logic(statement: &Statement, counts_inserts: bool) -> bool {
    let within = |it: &Statement| has_logic(it, counts_inserts);
    match &statement.kind {
        Kind::Block(all) => all.iter().any(within),
        Kind::Try(body, handler) => body.iter().chain(handler).any(within),
        Kind::If(_, then, otherwise) => within(then) || otherwise.as_deref().is_some_and(within),
        Kind::Write(write) if write.verb == Verb::Insert => {
            counts_inserts
                || write
                    .rows
                    .as_ref()
                    .is_some_and(|it| !matches!(it.body, syntax::Body::Values(_)))
        }
        Kind::Query(_)
        | Kind::Write(_)
        | Kind::Declare(_)
        | Kind::While(..)
        | Kind::Transaction(..) => true,
        _ => false,
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
