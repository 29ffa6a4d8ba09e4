//! Reads and lowers the planned files, in parallel.

use crate::buffers::Buffers;
use crate::plan::{Plan, PlannedFile, PlannedPackage};
use crate::problem::{Fault, Problem, ProblemKind};
use crate::scope::Scope;
use crate::{cargo, java};
use rayon::prelude::*;
use std::cmp::Reverse;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use threadchart_ir::{CrateRoot, FileIr, IndexVec, Language, PackageId, SourceFile, Workspace};
use threadchart_rust::{Macros, Options};
use threadchart_syntax::{MAX_DEPTH, Refusal};

pub fn workspace(plan: Plan, scope: &Scope, anatomy: bool) -> (Workspace, Vec<Problem>) {
    let Plan {
        files,
        packages,
        buffers,
        ..
    } = plan;
    let mut problems = Vec::new();
    let mut report =
        |file: &PlannedFile, fault: Fault| problems.push(fault.in_file(scope.show(&file.path)));

    let read: Vec<_> = files.par_iter().map(|file| read(file, buffers)).collect();
    let mut macros: IndexVec<PackageId, _> = packages.iter().map(|_| Macros::default()).collect();
    let mut texts = Vec::with_capacity(files.len());
    for (file, read) in files.into_iter().zip(read) {
        match read {
            Ok((text, defined)) => {
                if let Some(fault) = endless_comment(file.language, &text) {
                    report(&file, fault);
                }
                macros[file.package].extend(defined);
                texts.push((file, text));
            }
            Err(fault) => report(&file, fault),
        }
    }

    // Largest first, so that no thread is left with a large file at the end.
    let mut queue: Vec<_> = texts.into_iter().enumerate().collect();
    queue.sort_by_key(|(_, (_, text))| Reverse(text.len()));
    let mut lowered: Vec<_> = (queue.into_iter().par_bridge())
        .map(|(index, (file, text))| {
            let package = &packages[file.package];
            let source = lower(&file, &text, package, &macros[file.package], anatomy)
                .map(|ir| Box::new(source_file(&file, text, ir, package, scope)));
            (index, file, source)
        })
        .collect();
    lowered.sort_unstable_by_key(|(index, ..)| *index);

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
            }
            Err(fault) => report(&planned, fault),
        }
    }
    (workspace, problems)
}

fn read(file: &PlannedFile, buffers: &Buffers) -> Result<(String, Macros), Fault> {
    let text = buffers.read(&file.real)?;
    let macros = match file.language {
        Language::Java => Macros::default(),
        Language::Rust => contained(|| Macros::defined_in(&text))?,
    };
    Ok((text, macros))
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

fn lower(
    file: &PlannedFile,
    text: &str,
    package: &PlannedPackage,
    macros: &Macros,
    anatomy: bool,
) -> Result<FileIr, Fault> {
    let options = Options {
        edition: package.edition,
        configuration: &package.configuration,
        macros,
    };
    let lowered = contained(|| match file.language {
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
