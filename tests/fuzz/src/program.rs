//! Programs of one file, made without a disk.

use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};
use threadchart_criteria::{Criterion, Request, Requirement};
use threadchart_effects::Library;
use threadchart_ir::{FileIr, Language, Package, SourceFile, Span, Workspace};
use threadchart_pcfg::{Pcfg, Selection};
use threadchart_rust::{Edition, Macros};

pub const PROJECT: &str = "/project";

/// What schedules and logs are about.
pub static SAMPLE: LazyLock<[Pcfg; 2]> = LazyLock::new(|| {
    let java = (Language::Java, "java_late_auditor_inverts.java");
    let rust = (Language::Rust, "rust_reply_awaited_under_lock.rs");
    [java, rust].map(|(language, name)| {
        let text = crate::fixture(&format!("cases/steer/{name}"));
        let ir = lower(language, &text, true).expect("the fixture is within the limits");
        link(workspace(language, &text, ir))
    })
});

pub fn lower(language: Language, text: &str, anatomy: bool) -> Option<FileIr> {
    use Edition::*;
    let lowered = match language {
        Language::Java if anatomy => threadchart_java::lower_with_anatomy(text),
        Language::Java => threadchart_java::lower(text),
        Language::Rust => {
            let options = threadchart_rust::Options {
                edition: [E2015, E2018, E2021, E2024][text.len() % 4],
                configuration: &Default::default(),
                macros: &Macros::defined_in(text),
            };
            match anatomy {
                true => threadchart_rust::lower_with_anatomy(text, &options),
                false => threadchart_rust::lower(text, &options),
            }
        }
    };
    lowered.ok()
}

pub fn workspace(language: Language, text: &str, ir: FileIr) -> Workspace {
    let name = match language {
        Language::Java => "Main.java",
        Language::Rust => "main.rs",
    };
    let mut workspace = Workspace::default();
    workspace.files.push(SourceFile {
        path: Path::new(PROJECT).join(name),
        shown_path: name.to_owned(),
        language,
        package: workspace.packages.push(Package::default()),
        in_scope: true,
        in_tests: false,
        text: text.to_owned(),
        ir,
        lines: OnceLock::new(),
    });
    workspace
}

pub fn link(workspace: Workspace) -> Pcfg {
    static LIBRARY: LazyLock<Arc<Library>> = LazyLock::new(|| {
        let library = Library::load(&[Language::Java, Language::Rust], &Default::default());
        Arc::new(library.expect("the built-in tables are valid"))
    });
    let options = threadchart_link::Options {
        entry: None,
        plain_accesses: true,
    };
    threadchart_link::link(Arc::new(workspace), Arc::clone(&LIBRARY), &options)
        .expect("no entry was named")
}

pub fn requirements(pcfg: &Pcfg, criteria: &[Criterion]) -> Vec<Requirement> {
    let request = Request {
        criteria: criteria.to_vec(),
        selection: Selection::all(),
        per_object: false,
        lock_pairs: Default::default(),
    };
    threadchart_criteria::requirements(pcfg, &request)
}

pub fn comments(file: &SourceFile) -> Vec<Span> {
    match file.language {
        Language::Java => threadchart_java::comments(&file.text),
        Language::Rust => threadchart_rust::comments(&file.text),
    }
}
