//! The manual's snippets for CI and the hooks for pre-commit: their commands run, and write what they upload.

use crate::common::{Outcome, Tree, fixture};
use crate::pages::Page;
use crate::{in_checkout, node};
use serde_json::Value;
use std::fs;

const RELOCK: &str =
    "pub fn twice(it: &std::sync::Mutex<u8>) { let _a = it.lock(); let _b = it.lock(); }";

fn yaml(text: &str) -> Value {
    Outcome::of(node("shipped/yaml.js").arg(text))
        .exits(0)
        .json()
}

fn snippet(page: &str, holding: &str) -> Value {
    let page = Page::read(&format!("docs/{page}"));
    yaml(page.code("yaml").find(|it| it.contains(holding)).unwrap())
}

fn items(list: &Value) -> impl Iterator<Item = &Value> + Clone {
    list.as_array().unwrap().iter()
}

fn shell(tree: &Tree, script: &str) -> Outcome {
    Outcome::of(&mut crate::shell(tree, script))
}

/// A job's commands, but for the installation, and the files that it uploads.
struct Job {
    script: String,
    sarif: String,
    cobertura: String,
}

impl Job {
    fn new<'a>(
        commands: impl Iterator<Item = &'a Value>,
        sarif: &Value,
        cobertura: &Value,
    ) -> Self {
        let commands = commands.filter_map(Value::as_str);
        Self {
            script: Vec::from_iter(commands.filter(|it| !it.starts_with("cargo install")))
                .join("\n"),
            sarif: sarif.as_str().unwrap().to_owned(),
            cobertura: cobertura.as_str().unwrap().to_owned(),
        }
    }

    fn of_github() -> Self {
        let workflow = snippet("installing.md", "runs-on");
        let steps = items(&workflow["jobs"]["threadchart"]["steps"]);
        let given = |key| steps.clone().find_map(|it| it["with"].get(key)).unwrap();
        Self::new(
            steps.clone().map(|it| &it["run"]),
            given("sarif_file"),
            given("path"),
        )
    }

    fn of_gitlab() -> Self {
        let job = &snippet("installing.md", "coverage_report")["threadchart"];
        let reports = &job["artifacts"]["reports"];
        Self::new(
            items(&job["script"]),
            &reports["sarif"],
            &reports["coverage_report"]["path"],
        )
    }
}

#[test]
fn each_job_writes_cobertura_and_on_a_finding_fails_after_writing_sarif() {
    // One tree, so that its copy is built once.
    let sound = Tree::copy_of(&fixture("shipped/tank"));
    for job in [Job::of_github(), Job::of_gitlab()] {
        shell(&sound, &job.script).exits(0);
        let xml = sound.read(&job.cobertura);
        assert!(xml.contains(r#"filename="src/lib.rs""#), "{xml}");
        assert!(xml.contains(r#"hits="1""#), "{xml}");
        fs::remove_file(sound.path(&job.cobertura)).unwrap();
        fs::remove_dir_all(sound.path(".threadchart")).unwrap();

        let faulty = Tree::new(&[("lib.rs", RELOCK)]);
        shell(&faulty, &job.script).exits(1).prints("double-lock");
        let log: Value = serde_json::from_str(&faulty.read(&job.sarif)).unwrap();
        assert_eq!(log["runs"][0]["results"][0]["ruleId"], "double-lock");
    }
}

#[test]
fn each_hook_and_the_annotating_step_fail_only_on_a_finding() {
    let offered = yaml(&fs::read_to_string(in_checkout(".pre-commit-hooks.yaml")).unwrap());
    let local = snippet("installing.md", "repos:");
    let step = snippet("check.md", "--format github");
    let hooks = items(&offered).chain(items(&local["repos"][0]["hooks"]));
    assert!(hooks.clone().all(|it| it["pass_filenames"] == false));
    let sound = Tree::new(&[("lib.rs", "pub fn nothing() {}")]);
    let faulty = Tree::new(&[("lib.rs", RELOCK)]);
    for command in hooks.map(|it| &it["entry"]).chain([&step[0]["run"]]) {
        let command = command.as_str().unwrap();
        shell(&sound, command).exits(0);
        shell(&faulty, command).exits(1).prints("double-lock");
    }
}

#[test]
fn the_commands_that_install_completions_pages_and_schemas_work() {
    let home = Tree::new(&[]);
    let script = String::from_iter(Page::read("docs/installing.md").code("sh").skip(1));
    shell(&home, &script).exits(0);
    for file in [
        ".local/share/bash-completion/completions/threadchart",
        ".local/share/man/man1/threadchart-check.1",
        "threadchart.schema.json",
    ] {
        assert!(home.read(file).contains("baseline"), "{file}");
    }
}

#[test]
fn the_docs_have_no_snippet_but_the_four_that_run_here() {
    let pages = Page::all();
    assert_eq!(pages.iter().flat_map(|it| it.code("yaml")).count(), 4);
}
