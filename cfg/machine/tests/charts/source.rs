//! Links one file of source, and charts it.

use std::sync::Arc;
use threadchart_effects::{Library, LibraryConfig};
use threadchart_ir::{Language, Package, SourceFile, Workspace};
use threadchart_machine::{Statechart, statechart};
use threadchart_pcfg::{Pcfg, Selection};

pub struct Source {
    pub text: String,
    pub pcfg: Pcfg,
}

/// The members of one class.
pub fn java(members: &str) -> Source {
    let packages = ["", ".concurrent", ".concurrent.locks"];
    let imports = packages.map(|it| format!("import java.util{it}.*; "));
    let text = format!("{}public class Main {{{members}}}", imports.concat());
    Source::new("Main.java", Language::Java, text)
}

pub fn rust(items: &str) -> Source {
    let text = format!(
        "use std::sync::{{mpsc, Arc, Barrier, Condvar, Mutex, RwLock}}; use std::thread;{items}"
    );
    Source::new("main.rs", Language::Rust, text)
}

impl Source {
    fn new(path: &str, language: Language, text: String) -> Self {
        let ir = match language {
            Language::Java => threadchart_java::lower(&text),
            Language::Rust => {
                let options = threadchart_rust::Options {
                    edition: threadchart_rust::Edition::E2021,
                    configuration: &Default::default(),
                    macros: &Default::default(),
                };
                threadchart_rust::lower(&text, &options)
            }
        };
        let mut workspace = Workspace::default();
        let package = workspace.packages.push(Package::default());
        workspace.files.push(SourceFile {
            path: format!("/{path}").into(),
            shown_path: path.to_owned(),
            language,
            package,
            in_scope: true,
            in_tests: false,
            text: text.clone(),
            ir: ir.unwrap(),
            lines: Default::default(),
        });
        let library = Library::load(&[language], &LibraryConfig::default()).unwrap();
        let pcfg =
            threadchart_link::link(Arc::new(workspace), Arc::new(library), &Default::default());
        Self {
            text,
            pcfg: pcfg.unwrap(),
        }
    }

    pub fn chart(&self) -> Statechart {
        statechart(&self.pcfg, &Selection::all())
    }

    pub fn narrowed(&self, threads: &[&str], objects: &[&str]) -> Statechart {
        let [threads, objects] = [threads, objects]
            .map(|names| names.iter().map(|it| it.to_string()).collect::<Vec<_>>());
        let selection = Selection::new(&self.pcfg, &threads, &objects).unwrap();
        statechart(&self.pcfg, &selection)
    }
}

/// Each state, followed by its transitions.
pub fn listing(chart: &Statechart) -> String {
    let mut lines: Vec<_> = chart.notes().collect();
    for (id, state) in chart.states.iter_enumerated() {
        let line = state.source.as_ref().map(|it| format!(" @{}", it.line));
        lines.push(format!(
            "{}{} {}",
            state.name,
            line.unwrap_or_default(),
            state.description
        ));
        for it in chart.transitions_from(id) {
            let target = &chart.states[it.target()].name;
            lines.push(format!("    -> {target} {}", it.description));
        }
    }
    let lines: Vec<_> = lines.iter().map(|line| line.trim_end()).collect();
    lines.join("\n")
}
