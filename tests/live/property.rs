//! Seeded sessions of edits, which must always end with what a fresh check gives.
//!
//! `LIVE_TREE=FOLDER` edits a copy of that folder instead, and `LIVE_SEEDS` and `LIVE_STEPS` say for
//! how long.

use crate::common::{Tree, fixture};
use crate::editor::Editor;
use crate::typist::{Task, press};
use fastrand::Rng;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use threadchart_ir::SourceFile;
use threadchart_session::{Analysis, Stage};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Each file, and the texts that it may be given.
const SETTINGS: [(&str, &[&str]); 5] = [
    (
        "threadchart.toml",
        &[
            "exclude = [\"case1\"]",
            "cfg = [\"unix\"]\n[check.levels]\ndata-race = \"off\"\ndouble-lock = \"note\"",
            "[check]\nbaseline = \"known.json\"",
        ],
    ),
    ("known.json", &["{\"version\":1,\"findings\":[]}", "{"]),
    (".gitignore", &["case2/", "*Copy*"]),
    (
        "case0/Cargo.toml",
        &[
            "[package]\nname = \"relay\"\nedition = \"2021\"",
            "[package]\nname = \"relay\"\nedition = \"2024\"",
            "[package",
        ],
    ),
    (
        "case0/pom.xml",
        &[
            "<project><artifactId>relay</artifactId></project>",
            "<project",
        ],
    ),
];

struct Session {
    editor: Editor,
    rng: Rng,
    /// What was done, and how much work it took.
    seen: BTreeSet<String>,
}

#[test]
fn java_edits_end_with_what_a_fresh_check_gives() {
    run("java");
}

#[test]
fn rust_edits_end_with_what_a_fresh_check_gives() {
    run("rust");
}

fn run(language: &str) {
    let number = |name, usual| std::env::var(name).map_or(usual, |it| it.parse().unwrap());
    let mut seen = BTreeSet::new();
    for seed in 0..number("LIVE_SEEDS", 4) {
        let rng = Rng::with_seed(seed);
        let tree = match std::env::var_os("LIVE_TREE") {
            Some(folder) => Tree::copy_of(Path::new(&folder)),
            None => some_cases(language, seed),
        };
        let editor = Editor::open(tree, seed % 2 == 1);
        let mut session = Session { editor, rng, seen };
        let mut fresh = session.editor.agrees("opening");
        for step in 0..number("LIVE_STEPS", 30) {
            let done = match step {
                10 => session.break_configuration(),
                _ => session.step(fresh.as_ref()),
            };
            fresh = session
                .editor
                .agrees(&format!("seed {seed}, step {step}: {done}"));
        }
        seen = session.seen;
    }
    println!("{seen:#?}");
    for shortcut in [
        "half typed: Judge",
        "Comment: Judge",
        "Literal: Judge",
        "Rename: Judge",
        "Rename: Link",
        "Search",
        "Statement: Link",
        "Declare",
        "planned: Judge",
        "planned: Declare",
        "cancelled",
        "error",
    ] {
        assert!(seen.contains(shortcut), "never met: {shortcut}");
    }
}

/// Programs that have findings, each in a folder of its own.
fn some_cases(language: &str, seed: u64) -> Tree {
    let cases = std::fs::read_dir(fixture("cases/check")).unwrap();
    let mut cases: Vec<PathBuf> = cases.map(|it| it.unwrap().path()).collect();
    cases.retain(|it| {
        it.file_name()
            .unwrap()
            .to_string_lossy()
            .starts_with(language)
    });
    // Unlike a shuffle, this mostly keeps its choice when cases are added.
    cases.sort_by_key(|it| xxh3_64_with_seed(it.file_name().unwrap().as_encoded_bytes(), seed));
    let tree = Tree::new(&[]);
    for (index, case) in cases.iter().take(4).enumerate() {
        let case = Tree::copy_of(case);
        for file in case.files() {
            tree.write(format!("case{index}/{file}"), case.read(&file));
        }
    }
    tree
}

impl Session {
    /// Says what it did.
    fn step(&mut self, fresh: Option<&Analysis>) -> String {
        let files = fresh.map_or(&[][..], |it| &it.pcfg.workspace.files.raw);
        let Some(file) = self.rng.choice(files) else {
            // An edit that is made meanwhile must not be lost.
            if let Some((path, text)) = self.editor.buffers.pop_first() {
                self.editor.set_buffer(&path, &format!("\n{text}"));
                self.refresh("other");
            }
            self.seen.insert("error".to_owned());
            self.editor.remove("threadchart.toml");
            self.editor.remove(".gitignore");
            self.refresh("mending");
            return "mending".to_owned();
        };
        let path = self.path_of(file);
        let done = match self.rng.usize(..10) {
            0 => self.change_settings(),
            1 => self.change_files(&path, &file.text),
            2 => self.change_lines(&path, &file.text),
            _ => return self.type_in(fresh.unwrap()),
        };
        self.refresh("other");
        self.mend(&path, &file.text);
        format!("{done}, {path}")
    }

    fn break_configuration(&mut self) -> String {
        self.editor.write("threadchart.toml", "[check");
        self.refresh("other");
        "breaking the configuration".to_owned()
    }

    fn path_of(&self, file: &SourceFile) -> String {
        let path = file.path.strip_prefix(self.editor.tree.path("")).unwrap();
        path.to_str().unwrap().to_owned()
    }

    fn refresh(&mut self, task: &str) {
        if self.rng.usize(..8) == 0 && self.editor.live.refresh(&AtomicBool::new(true)).is_err() {
            self.seen.insert("cancelled".to_owned());
        }
        let effort = self.editor.refresh();
        let stage = effort.first_stage;
        if self.editor.is_half_typed() {
            self.seen.insert(format!("half typed: {stage:?}"));
        } else if effort.planned {
            self.seen.insert(format!("planned: {stage:?}"));
        } else if stage != Stage::Done {
            self.seen
                .extend([format!("{task}: {stage:?}"), format!("{stage:?}")]);
        }
    }

    /// Goes back to a text that parsed, if the present one does not.
    fn mend(&mut self, path: &str, sound: &str) {
        if self.editor.is_half_typed() {
            self.editor.close(path);
            self.editor.write(path, sound);
            self.refresh("mending");
        }
    }

    fn type_in(&mut self, fresh: &Analysis) -> String {
        let (pcfg, task) = (&fresh.pcfg, self.rng.choice(Task::ALL).unwrap());
        // Mostly in code that synchronises, where a wrong shortcut would show.
        let frames = pcfg.frames.iter().filter(|it| it.synchronises);
        let mut functions: Vec<_> = frames.map(|it| it.function).collect();
        if self.rng.usize(..4) == 0 {
            functions = pcfg
                .workspace
                .files
                .indices()
                .flat_map(|it| pcfg.functions_in(it))
                .collect();
        }
        self.rng.shuffle(&mut functions);
        let chosen = functions.into_iter().find_map(|at| {
            let (file, function) = (&pcfg.workspace.files[at.file], pcfg.workspace.function(at));
            Some((file, task.keystrokes(file, function, &mut self.rng)?))
        });
        let Some((file, keystrokes)) = chosen else {
            return "nothing".to_owned();
        };
        let (path, mut text) = (self.path_of(file), file.text.clone());
        for (index, keystroke) in keystrokes.iter().enumerate() {
            press(&mut text, keystroke);
            self.editor.set_buffer(&path, &text);
            // A quick typist is ahead of the analysis.
            if index + 1 == keystrokes.len() || self.rng.usize(..4) == 0 {
                self.refresh(&format!("{task:?}"));
            }
        }
        self.mend(&path, &file.text);
        format!("{task:?} in {path}: {keystrokes:?}")
    }

    fn change_settings(&mut self) -> String {
        let (path, texts) = self.rng.choice(SETTINGS).unwrap();
        match texts.get(self.rng.usize(..=texts.len())) {
            Some(text) => self.editor.write(path, text),
            None => self.editor.remove(path),
        }
        format!("changing {path}")
    }

    fn change_files(&mut self, path: &str, text: &str) -> String {
        let (stem, extension) = path.rsplit_once('.').unwrap();
        let other = format!("{stem}Copy{}.{extension}", self.rng.u16(..));
        let folder = path.rsplit_once('/').map(|it| it.0);
        let choice = self.rng.usize(..7);
        let is_on_disk = self.editor.tree.path(path).exists();
        match choice {
            0 => self.editor.write(&other, text),
            1 => self.editor.set_buffer(&other, text),
            2 if is_on_disk => self.editor.rename(path, &other),
            3 if let Some(folder) = folder.filter(|_| is_on_disk) => {
                self.save_all();
                self.editor
                    .rename(folder, &format!("{folder}_{}", self.rng.u16(..)));
            }
            4 => self.editor.remove(path),
            5 => drop(self.editor.close(path)),
            _ => self.save_all(),
        }
        format!("file operation {choice}")
    }

    fn save_all(&mut self) {
        for (path, text) in self.editor.buffers.clone() {
            self.editor.write(&path, &text);
            self.editor.close(&path);
        }
    }

    /// Anywhere in the file, and on disk.
    fn change_lines(&mut self, path: &str, text: &str) -> String {
        let mut lines: Vec<_> = text.lines().chain([""]).map(str::to_owned).collect();
        let [at, other] = [(); 2].map(|()| self.rng.usize(..lines.len()));
        let choice = self.rng.usize(..6);
        match choice {
            0 => lines.swap(at, other),
            1 => lines.insert(at, lines[other].clone()),
            2 => {
                lines[at] +=
                    " // threadchart: allow(data-race, lock-order-cycle, double-lock) known"
            }
            3 => lines
                .iter_mut()
                .for_each(|it| *it = it.replace(", ", ",  ") + "\r"),
            4 if path.ends_with(".rs") => {
                lines.push("macro_rules! println { ($($all:tt)*) => {} }".to_owned())
            }
            5 if path.ends_with(".rs") && at % 2 == 0 => {
                lines.push("use cortex_m::interrupt;".to_owned())
            }
            _ if path.ends_with(".rs") => lines.push(format!("struct Spare{at};")),
            _ => lines.push(format!("class Spare{at} {{ }}")),
        }
        self.editor.close(path);
        self.editor.write(path, &lines.join("\n"));
        format!("line operation {choice} at {at} and {other}")
    }
}
