//! A few files with their mutants, and builds of them by the compilers alone.

use crate::common::{Outcome, Tree};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use threadchart_faults::{
    Assertions, Catalog, Mutant, MutantId, Observations, Operator, Options, Schema, Trial,
};
use threadchart_ir::{Language, SourceFile};
use threadchart_pcfg::Pcfg;
use threadchart_probe::Rewriting;
use threadchart_probe::rust::{RUNTIME, RUNTIME_SOURCES};
use threadchart_session::{Input, LinkOptions, Sources};

const MOST_BUILDS: usize = 6;

pub struct Subject {
    pub tree: Tree,
    pub pcfg: Pcfg,
    pub catalog: Catalog,
}

/// A compiled copy. Java's starts at `Main`; Rust's is a test binary if its source has a test.
pub struct Program {
    tree: Tree,
    language: Language,
}

static RUST_RUNTIME: LazyLock<PathBuf> = LazyLock::new(|| {
    let (sources, library) = (
        Tree::new(RUNTIME_SOURCES),
        runtimes().join(format!("lib{RUNTIME}.rlib")),
    );
    let mut rustc = Command::new("rustc");
    rustc.args([
        "--edition=2021",
        "--crate-type=rlib",
        "--cap-lints=allow",
        "--crate-name",
        RUNTIME,
    ]);
    Outcome::of(rustc.arg(sources.path("lib.rs")).arg("-o").arg(&library)).exits(0);
    library
});

fn runtimes() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("faults");
    fs::create_dir_all(&folder).unwrap();
    folder
}

pub fn link(path: &Path) -> Pcfg {
    let input = Input {
        paths: vec![path.to_owned()],
        ..Input::default()
    };
    Sources::load(&input)
        .unwrap()
        .link(&LinkOptions::default())
        .unwrap()
        .pcfg
}

/// Checks what the operator makes of the source: for each mutant, the lines that are new or gone.
#[track_caller]
pub fn makes(operator: &str, source: &str, expected: &[&str]) {
    let name = if source.contains("class ") {
        "A.java"
    } else {
        "a.rs"
    };
    let subject = Subject::new(&[(name, source)]);
    let operator = Operator::named(operator).unwrap();
    let own = subject
        .catalog
        .mutants
        .iter()
        .filter(|it| it.operator == operator);
    let found: Vec<_> = own
        .map(|it| difference(source, &subject.mutated(it)))
        .collect();
    assert_eq!(found, expected);
}

/// The lines from the first that differs to the last, as they are now; or `-` and those that went.
fn difference(before: &str, after: &str) -> String {
    let [mut old, mut new] = [before, after].map(|it| Vec::from_iter(it.lines().map(str::trim)));
    while !old.is_empty() && old.last() == new.last() {
        old.pop();
        new.pop();
    }
    let same = old.iter().zip(&new).take_while(|it| it.0 == it.1).count();
    match new[same..].join(" ") {
        nothing if nothing.is_empty() => format!("- {}", old[same..].join(" ")),
        lines => lines,
    }
}

impl Subject {
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::with(Tree::new(files), &Options::default())
    }

    pub fn with(tree: Tree, options: &Options) -> Self {
        let pcfg = link(&tree.path(""));
        let catalog = Catalog::new(&pcfg, options);
        Self {
            tree,
            pcfg,
            catalog,
        }
    }

    pub fn mutated(&self, mutant: &Mutant) -> String {
        mutant
            .rewriting()
            .text(&self.pcfg.workspace.files[mutant.location.file].text)
    }

    #[track_caller]
    pub fn mutant(&self, change: &str) -> MutantId {
        let all = || self.catalog.mutants.iter().map(|it| &it.change);
        let found = all().position(|it| it == change);
        MutantId::new(found.unwrap_or_else(|| panic!("not among {:#?}", Vec::from_iter(all()))))
    }

    pub fn schema(&self) -> Schema<'_> {
        Schema::new(&self.pcfg, &self.catalog, self.catalog.mutants.indices())
    }

    /// Builds until nothing is left to blame.
    pub fn build(&self, schema: &mut Schema) -> Program {
        for _ in 0..MOST_BUILDS {
            match self.compile(schema.rewritings()) {
                Ok(program) => return program,
                Err(errors) => assert!(schema.blame(&errors), "{errors}"),
            }
        }
        panic!("{MOST_BUILDS} builds were not enough");
    }

    pub fn compile(&self, rewritings: Vec<(&SourceFile, Rewriting)>) -> Result<Program, String> {
        let copy = Tree::copy_of(&self.tree.path(""));
        for (file, rewriting) in rewritings {
            let original = fs::read(&file.path).unwrap();
            copy.write(file.path.file_name().unwrap(), rewriting.bytes(&original));
        }
        Program::compile(copy)
    }
}

impl Program {
    pub fn compile(tree: Tree) -> Result<Self, String> {
        let files = tree.files();
        let language = if files[0].ends_with(".java") {
            Language::Java
        } else {
            Language::Rust
        };
        let mut compiler = Command::new(if language == Language::Java {
            "javac"
        } else {
            "rustc"
        });
        if language == Language::Java {
            compiler
                .args([
                    "-J-XX:TieredStopAtLevel=1",
                    "-J-XX:+UseSerialGC",
                    "-Xmaxerrs",
                    "9999",
                    "-d",
                    "classes",
                ])
                .args(files);
        } else {
            compiler.args(["--edition=2021", "--cap-lints=allow", "main.rs", "--extern"]);
            compiler.arg(format!("{RUNTIME}={}", RUST_RUNTIME.display()));
            compiler.args(tree.read("main.rs").contains("#[test]").then_some("--test"));
        }
        match Outcome::of(compiler.current_dir(tree.path(""))) {
            outcome if outcome.status == Some(0) => Ok(Self { tree, language }),
            outcome => Err(outcome.stderr),
        }
    }

    pub fn command(&self) -> Command {
        let mut command = match self.language {
            Language::Java => Command::new("java"),
            Language::Rust => Command::new(self.tree.path("main")),
        };
        if self.language == Language::Java {
            command.args([
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                "classes",
                "Main",
            ]);
        }
        command
            .current_dir(self.tree.path(""))
            .env("RUST_TEST_THREADS", "1")
            .env("RUST_BACKTRACE", "0");
        command
    }

    pub fn survey(&self, schema: &Schema) -> Observations {
        let trial = Trial {
            mutant: None,
            assertions: Assertions::Abort,
            surveys: true,
            baseline: None,
        };
        let (outcome, seen) = self.run(schema, &trial);
        outcome.exits(0);
        seen
    }

    pub fn run(&self, schema: &Schema, trial: &Trial) -> (Outcome, Observations) {
        let (mut command, logs) = (self.command(), Tree::new(&[]));
        match self.language {
            Language::Java => command
                .envs(threadchart_runner::java::prepare(&runtimes(), &logs.path("")).unwrap()),
            Language::Rust => command.env("THREADCHART_RUST_LOGS", logs.path("")),
        };
        let outcome = Outcome::of(command.envs(schema.environment(trial)));
        let texts: Vec<_> = logs.files().iter().map(|it| logs.read(it)).collect();
        (outcome, schema.observe(texts.iter().map(String::as_str)))
    }
}
