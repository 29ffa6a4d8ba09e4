//! Reads and lowers the planned files, in parallel.

use crate::plan::{Plan, PlannedFile, PlannedPackage};
use crate::problem::{Fault, Problem, ProblemKind};
use crate::scope::Scope;
use crate::{cargo, java};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use threadchart_ir::{
    CrateRoot, FileId, FileIr, IndexVec, Language, PackageId, SourceFile, Workspace,
};
use threadchart_rust::{Configuration, Edition, Macros, Options};
use threadchart_syntax::{MAX_DEPTH, Refusal};

pub struct Lowered {
    pub workspace: Workspace,
    pub origins: IndexVec<FileId, Origin>,
    /// With those of the plan.
    pub problems: Vec<Problem>,
}

/// What it takes to read and lower a file again.
pub struct Origin {
    pub real: PathBuf,
    pub dialect: Arc<Dialect>,
}

/// All that a file's IR depends on besides its text. A package has one.
#[derive(PartialEq)]
pub struct Dialect {
    edition: Edition,
    configuration: Configuration,
    macros: Macros,
}

/// A file that need not be read again.
pub struct Earlier {
    pub text: String,
    pub ir: FileIr,
    pub dialect: Arc<Dialect>,
}

/// `earlier` is by real path.
pub fn workspace(plan: Plan, anatomy: bool, mut earlier: FxHashMap<PathBuf, Earlier>) -> Lowered {
    let Plan {
        scope,
        files,
        packages,
        buffers,
        mut problems,
        ..
    } = plan;
    let mut report =
        |file: &PlannedFile, fault: Fault| problems.push(fault.in_file(scope.show(&file.path)));

    let read = |file: &PlannedFile| {
        let text = match earlier.get(&file.real) {
            Some(earlier) => earlier.text.clone(),
            None => buffers.read(&file.real)?,
        };
        Ok((macros_in(file.language, &text)?, text))
    };
    let read: Vec<_> = files.par_iter().map(read).collect();
    let mut macros: IndexVec<PackageId, _> = packages.iter().map(|_| Macros::default()).collect();
    let mut texts = Vec::with_capacity(files.len());
    for (file, read) in files.into_iter().zip(read) {
        match read {
            Ok((defined, text)) => {
                if let Some(fault) = endless_comment(file.language, &text) {
                    report(&file, fault);
                }
                macros[file.package].extend(defined);
                let kept = earlier
                    .remove(&file.real)
                    .map(|it| Box::new((it.ir, it.dialect)));
                texts.push((file, text, kept));
            }
            Err(fault) => report(&file, fault),
        }
    }
    let dialect = |(package, macros): (&PlannedPackage, _)| {
        Arc::new(Dialect {
            edition: package.edition,
            configuration: package.configuration.clone(),
            macros,
        })
    };
    let dialects: IndexVec<PackageId, _> = packages.iter().zip(macros).map(dialect).collect();

    // Largest first, so that no thread is left with a large file at the end.
    let mut queue: Vec<_> = texts.into_iter().enumerate().collect();
    queue.sort_by_key(|(_, (_, text, _))| Reverse(text.len()));
    let mut lowered: Vec<_> = (queue.into_iter().par_bridge())
        .map(|(index, (file, text, kept))| {
            let (package, dialect) = (&packages[file.package], &dialects[file.package]);
            let ir = match kept {
                Some(kept) if file.language == Language::Java || kept.1 == *dialect => Ok(kept.0),
                _ => dialect.lower(file.language, &text, anatomy),
            };
            let source = ir.map(|ir| Box::new(source_file(&file, text, ir, package, scope)));
            (index, file, source)
        })
        .collect();
    lowered.sort_unstable_by_key(|(index, ..)| *index);

    let mut origins = IndexVec::with_capacity(lowered.len());
    let mut workspace = Workspace {
        files: IndexVec::with_capacity(lowered.len()),
        packages: packages
            .into_iter()
            .map(|planned| planned.package)
            .collect(),
        ..Workspace::default()
    };
    for (_, planned, source) in lowered {
        match source {
            Ok(source) => {
                let file = workspace.files.push(*source);
                let root = planned
                    .root_of
                    .map(|(name, kind)| CrateRoot { name, file, kind });
                workspace.packages[planned.package].crates.extend(root);
                origins.push(Origin {
                    real: planned.real,
                    dialect: Arc::clone(&dialects[planned.package]),
                });
            }
            Err(fault) => report(&planned, fault),
        }
    }
    Lowered {
        workspace,
        origins,
        problems,
    }
}

/// Whether a new version of a file changes nothing in the workspace but its own text and IR.
pub fn stays_in_place(old: &SourceFile, text: &str, ir: &FileIr) -> bool {
    let versions = [old.text.as_str(), text];
    let [before, after] = versions.map(|it| macros_in(old.language, it).ok());
    old.ir.package == ir.package
        && before == after
        && versions
            .iter()
            .all(|it| endless_comment(old.language, it).is_none())
}

fn macros_in(language: Language, text: &str) -> Result<Macros, Fault> {
    match language {
        Language::Java => Ok(Macros::default()),
        Language::Rust => contained(|| Macros::defined_in(text)),
    }
}

/// Java ends a line at a bare carriage return, but Rust does not.
fn endless_comment(language: Language, text: &str) -> Option<Fault> {
    let text = text.trim_end();
    if language != Language::Rust || text.contains('\n') {
        return None;
    }
    let comment = text[..text.rfind('\r')?].find("//")?;
    let reason =
        "lines end in a bare carriage return, so a `//` comment hides the rest of the file";
    Some(Fault::new(ProblemKind::Unread, reason).at(text, comment))
}

impl Dialect {
    pub fn lower(&self, language: Language, text: &str, anatomy: bool) -> Result<FileIr, Fault> {
        let options = Options {
            edition: self.edition,
            configuration: &self.configuration,
            macros: &self.macros,
        };
        let lowered = contained(|| match language {
            Language::Java if anatomy => threadchart_java::lower_with_anatomy(text),
            Language::Rust if anatomy => threadchart_rust::lower_with_anatomy(text, &options),
            Language::Java => threadchart_java::lower(text),
            Language::Rust => threadchart_rust::lower(text, &options),
        })?;
        lowered.map_err(|refusal| match refusal {
            Refusal::TooDeep(offset) => {
                let reason = format!("nests deeper than the limit of {MAX_DEPTH} syntax levels");
                Fault::new(ProblemKind::Limit, reason).at(text, offset as usize)
            }
            Refusal::Unparsed => Fault::new(ProblemKind::Unread, "the parser gave no tree"),
        })
    }
}

fn source_file(
    file: &PlannedFile,
    text: String,
    ir: FileIr,
    package: &PlannedPackage,
    scope: &Scope,
) -> SourceFile {
    let folder = package.folder.as_deref();
    SourceFile {
        path: file.path.clone(),
        shown_path: scope.show(&file.path),
        language: file.language,
        package: file.package,
        in_scope: file.in_scope,
        in_tests: match file.language {
            Language::Java => java::in_tests(&file.path, &ir.package, folder, scope),
            Language::Rust => folder.is_some_and(|folder| cargo::in_tests(file, folder)),
        },
        text,
        ir,
        lines: OnceLock::new(),
    }
}

/// Lets a panic in a front end cost one file.
fn contained<T>(work: impl FnOnce() -> T) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| {
        Fault::new(
            ProblemKind::Unread,
            "left out after an internal error in threadchart",
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_fault_of_its_file() {
        let fault = contained::<()>(|| panic!("a bug in a front end")).unwrap_err();
        assert_eq!(fault.kind, ProblemKind::Unread);
        assert_eq!(contained(|| 7).unwrap(), 7);
    }
}
