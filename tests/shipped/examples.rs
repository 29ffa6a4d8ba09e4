//! The commands in the docs' blocks run as they are written, each page from the root of a checkout.
//!
//! - Each line of an `sh` block is a command. In a `console` block it follows `$ `, and its standard
//!   output is below it, where `…` stands for any text in a line, or alone for any lines.
//! - A command must exit with 0, unless its comment says `status N` or `until Ctrl-C`.
//! - A block with `title="FILE"` after its language is saved as that file.

use crate::common::{Outcome, Tree, fixture};
use crate::pages::{Block, Page};
use crate::{assert_none, board, in_checkout, shell};
use regex::Regex;
use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

/// How the commands begin that no test can run, and what is checked instead. Of the other commands
/// on the pages of benchmarks, the arguments are parsed.
const NOT_RUN: [(&str, Instead); 7] = [
    // These run this very test, or measure for minutes.
    ("scripts/", Instead::ScriptExists),
    ("cargo test ", Instead::ArgumentsParse),
    // It builds a release, and installs it.
    ("cargo install ", Instead::ArgumentsParse),
    // These download.
    ("rustup target add ", Instead::NamedIn(EXAMPLE_TARGET)),
    (
        "npm --prefix analyzer/lsp/vscode install",
        Instead::HasManifest,
    ),
    // These need what was downloaded, and the editor.
    (
        "npm --prefix analyzer/lsp/vscode run ",
        Instead::NamedIn(EXTENSION),
    ),
    ("code --install-extension ", Instead::NamedIn(EXTENSION)),
];
const EXAMPLE_TARGET: &str = "fixtures/examples/eps-firmware/.cargo/config.toml";
const EXTENSION: &str = "analyzer/lsp/vscode/package.json";

/// Blocks in these hold no command, or are run by `snippets`.
const OTHER_LANGUAGES: [&str; 9] = [
    "dot", "elisp", "java", "json", "lua", "rust", "toml", "xml", "yaml",
];

#[derive(Clone, Copy)]
enum Instead {
    ScriptExists,
    ArgumentsParse,
    /// The folder after `--prefix` has one.
    HasManifest,
    /// The command's last word, less its folder, is in this file.
    NamedIn(&'static str),
}

struct Example<'a> {
    command: &'a str,
    comment: &'a str,
    output: Option<Vec<&'a str>>,
    line: usize,
}

/// Someone who follows one page.
struct Reader<'a> {
    page: &'a Page,
    checkout: &'a Tree,
    folder: PathBuf,
}

#[test]
fn the_pages_that_only_read_their_input_work() {
    follow(Page::all().iter().filter(|it| !runs_a_program(it)));
}

#[test]
fn the_pages_that_run_a_program_work() {
    follow(Page::all().iter().filter(|it| runs_a_program(it)));
}

#[test]
fn a_wrong_status_output_or_block_is_a_fault() {
    let checkout = Tree::new(&[]);
    for (language, text, is_right) in [
        ("sh", "false # status 1", true),
        ("sh", "false | cat", false),
        ("sh", "true # status 1", false),
        ("sh", "scripts/none", false),
        ("sh", "cargo install --no-such-flag", false),
        ("console", "$ seq 8 12\n8\n…\n1…", true),
        ("console", "$ seq 3\n1\n2", false),
        ("console", "$ seq 3\n1…3", false),
        ("bash", "true", false),
        ("text", "output that nothing checks", false),
    ] {
        let block = Block {
            language: language.to_owned(),
            file: None,
            text: text.to_owned(),
            line: 1,
        };
        let page = Page {
            blocks: vec![block],
            ..Page::default()
        };
        let result = Reader::new(&page, &checkout).follow();
        assert_eq!(result.is_ok(), is_right, "{text}: {result:?}");
    }
}

fn runs_a_program(page: &Page) -> bool {
    page.blocks.iter().any(|it| it.text.contains(" -- "))
}

/// All in one place, so that each instrumented copy is built once.
fn follow<'a>(pages: impl Iterator<Item = &'a Page>) {
    let checkout = Tree::new(&[]);
    let results = pages.map(|page| Reader::new(page, &checkout).follow());
    assert_none(&Vec::from_iter(results.filter_map(Result::err)));
}

impl<'a> Reader<'a> {
    /// Leaves in `checkout` only the folders of `fixtures` that the page's blocks name.
    fn new(page: &'a Page, checkout: &'a Tree) -> Self {
        let folder = checkout.path("");
        fs::remove_dir_all(&folder).unwrap();
        fs::create_dir(&folder).unwrap();
        // The repository and the build around a fixture decide what `cover` takes for the project.
        fs::copy(in_checkout("Cargo.toml"), folder.join("Cargo.toml")).unwrap();
        Outcome::of(&mut shell(checkout, "git init --quiet")).exits(0);
        let words = page.blocks.iter().flat_map(|it| it.text.split_whitespace());
        let named = words.filter_map(|it| it.strip_prefix("fixtures/")?.split('/').next());
        for named in BTreeSet::from_iter(named) {
            let mut walk = ignore::WalkBuilder::new(fixture(named));
            walk.hidden(false).git_exclude(false).git_global(false);
            let entries = walk.require_git(false).build().flatten();
            for file in entries.map(|it| it.into_path()).filter(|it| it.is_file()) {
                let copy = folder.join(file.strip_prefix(in_checkout("")).unwrap());
                fs::create_dir_all(copy.parent().unwrap()).unwrap();
                fs::copy(file, copy).unwrap();
            }
        }
        Self {
            page,
            checkout,
            folder,
        }
    }

    /// Up to the first fault.
    fn follow(mut self) -> Result<(), String> {
        let page = self.page;
        for block in &page.blocks {
            match (block.language.as_str(), &block.file) {
                (_, Some(file)) => fs::write(self.folder.join(file), &block.text).unwrap(),
                ("sh" | "console", _) => {
                    for example in examples(block) {
                        let Example { line, command, .. } = example;
                        self.try_out(&example)
                            .map_err(|fault| format!("{}:{line}: {command}\n{fault}", page.path))?;
                    }
                }
                (language, _) if OTHER_LANGUAGES.contains(&language) => {}
                _ => {
                    let wanted = "`sh`, `console`, a known language or a `title`";
                    return Err(format!("{}:{}: needs {wanted}", page.path, block.line));
                }
            }
        }
        Ok(())
    }

    fn try_out(&mut self, example: &Example) -> Result<(), String> {
        static PREAMBLE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"^(time |[A-Z_]+=\S* )*").unwrap());
        // This build stands in for a release.
        let command = (example.command).replace("cargo run --release -- ", "threadchart ");
        let bare = PREAMBLE.replace(&command, "");
        if let Some((_, instead)) = NOT_RUN.iter().find(|it| bare.starts_with(it.0)) {
            self.check(*instead, &bare)
        } else if self.page.is_of_benchmarks() {
            self.check(Instead::ArgumentsParse, &bare)
        } else if let Some(folder) = command.strip_prefix("cd ") {
            let folder = self.folder.join(folder).canonicalize();
            self.folder = folder.map_err(|it| it.to_string())?;
            Ok(())
        } else if example.comment.contains("until Ctrl-C") {
            self.answers_and_goes_on(&command)
        } else {
            example.agrees_with(&Outcome::of(&mut self.shell(&command)))
        }
    }

    fn check(&self, instead: Instead, command: &str) -> Result<(), String> {
        let words = Vec::from_iter(command.split_whitespace());
        let (holds, fault) = match instead {
            Instead::ScriptExists => (in_checkout(words[0]).is_file(), "no such script".into()),
            Instead::HasManifest => {
                let manifest = in_checkout(words[2]).join("package.json");
                (manifest.is_file(), "no such package".into())
            }
            Instead::NamedIn(file) => {
                let name = command.rsplit([' ', '/']).next().unwrap();
                let text = fs::read_to_string(in_checkout(file)).unwrap();
                (text.contains(name), format!("no `{name}` in {file}"))
            }
            Instead::ArgumentsParse => {
                // What comes before `--help` is parsed, and nothing is done.
                let own = words.iter().take_while(|it| !["--", ">", "|"].contains(it));
                let own = Vec::from_iter(own.copied()).join(" ");
                let outcome = Outcome::of(&mut self.shell(&format!("{own} --help")));
                (outcome.status == Some(0), outcome.stderr)
            }
        };
        if holds { Ok(()) } else { Err(fault) }
    }

    fn answers_and_goes_on(&self, command: &str) -> Result<(), String> {
        let mut shell = self.shell(&format!("exec {command}"));
        shell.stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = shell.spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let has_answered = lines.next().is_some();
        child.kill().unwrap();
        match child.wait().unwrap().code() {
            None if has_answered => Ok(()),
            status => Err(format!("it ended by itself, with {status:?}")),
        }
    }

    fn shell(&self, command: &str) -> Command {
        let script = match self.page.path.as_str() {
            "docs/firmware.md" => format!("PATH='{}':$PATH; {command}", self.firmware_cargo()),
            _ => command.to_owned(),
        };
        let mut shell = shell(self.checkout, &script);
        shell.current_dir(&self.folder);
        shell
    }

    /// The folder of a `cargo` that shares its target and its dependencies with the tests of firmware.
    fn firmware_cargo(&self) -> String {
        let folder = self.checkout.path("bin").display().to_string();
        let cargo = board::cargo_line("\"$@\"");
        let script = format!("#!/usr/bin/env bash\nPATH=${{PATH/'{folder}:'/}}\n{cargo}\n");
        self.checkout.write("bin/cargo", script);
        let executable = fs::Permissions::from_mode(0o755);
        fs::set_permissions(self.checkout.path("bin/cargo"), executable).unwrap();
        folder
    }
}

fn examples(block: &Block) -> Vec<Example<'_>> {
    let is_console = block.language == "console";
    let mut examples: Vec<Example> = Vec::new();
    for (text, line) in block.text.lines().zip(block.line + 1..) {
        let command = match text.strip_prefix("$ ") {
            Some(command) => command,
            None if is_console => {
                let last = examples
                    .last_mut()
                    .expect("a console block begins with `$ `");
                last.output.get_or_insert_default().push(text);
                continue;
            }
            None => text,
        };
        let (command, comment) = command.split_once(" # ").unwrap_or((command, ""));
        examples.push(Example {
            command: command.trim(),
            comment,
            output: None,
            line,
        });
    }
    examples
}

impl Example<'_> {
    fn agrees_with(&self, outcome: &Outcome) -> Result<(), String> {
        let stated = self.comment.split_once("status ");
        let status = stated.map_or(0, |it| it.1[..1].parse().unwrap());
        let Outcome { stdout, stderr, .. } = outcome;
        if outcome.status != Some(status) {
            let real = outcome.status;
            Err(format!("status {real:?}, not {status}\n{stdout}{stderr}"))
        } else if self.output.as_ref().is_some_and(|it| !shows(it, stdout)) {
            Err(format!("its output is:\n{stdout}"))
        } else {
            Ok(())
        }
    }
}

fn shows(lines: &[&str], output: &str) -> bool {
    let pattern = |line: &&str| match line.trim() {
        "…" => r"(?:.*\n)*".to_owned(),
        _ => regex::escape(line).replace('…', ".*") + " *\n",
    };
    let lines = String::from_iter(lines.iter().map(pattern));
    Regex::new(&format!(r"^{lines}\n*$"))
        .unwrap()
        .is_match(output)
}
