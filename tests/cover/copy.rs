//! What the copy holds, and that the user's tree stays as it is. Nothing is compiled here.

use crate::common::{Outcome, Tree};
use crate::setup::{cover, cover_command, threadchart};
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Command;
use threadchart_probe::Plan;
use threadchart_runner::{Error, Extent, Layout, Stage};
use threadchart_session::{Input, Sources};

pub const MAIN: &str =
    "class Main { public static void main(String[] a) { System.out.println(); } }\n";

/// Contents, mode and time of last change of all but our own folder.
pub fn snapshot(tree: &Tree) -> BTreeMap<PathBuf, (Vec<u8>, u32, [i64; 2])> {
    let walk = ignore::WalkBuilder::new(tree.path(""))
        .standard_filters(false)
        .filter_entry(|it| it.file_name() != ".threadchart")
        .build();
    let describe = |path: PathBuf| {
        let about = path.symlink_metadata().unwrap();
        let changed =
            [about.ctime(), about.ctime_nsec()].map(|it| if about.is_dir() { 0 } else { it });
        let contents = fs::read(&path).unwrap_or_default();
        (path, (contents, about.mode(), changed))
    };
    walk.map(|it| describe(it.unwrap().into_path())).collect()
}

/// Runs `script`, which must pass in every step, from `folder`.
#[track_caller]
fn passes_in(tree: &Tree, folder: &str, path: &str, script: &str) -> Outcome {
    let mut command = cover_command(tree, &[path], &format!("set -ex\n{script}"));
    Outcome::of(command.current_dir(tree.path(folder))).exits(0)
}

#[test]
fn no_link_or_absolute_path_leads_back_to_the_users_files() {
    let tree = Tree::new(&[
        ("my app/Main.java", MAIN),
        ("my app/data/own.txt", "own"),
        ("shared/Far.java", "class Far { void f() { f(); } }"),
        ("shared/notes.txt", "notes"),
    ]);
    let at = |path: &str| tree.path("my app").join(path);
    symlink("../shared", at("far")).unwrap();
    symlink(at("data"), at("absolute")).unwrap();
    symlink(at("data/later.txt"), at("dangling")).unwrap();
    symlink("..", at("data/up")).unwrap();
    symlink("my app", tree.path("alias")).unwrap();
    fs::hard_link(at("data/own.txt"), at("twin.txt")).unwrap();
    tree.write(
        "my app/run.sh",
        format!("echo x > '{}'", at("by-script").display()),
    );
    let before = snapshot(&tree);

    let script = format!(
        r#"set -ex; sh run.sh; test -L far; cat far/notes.txt
        for file in far/notes.txt absolute/own.txt dangling data/up/new twin.txt "$DATA/new" "{}" "{}"
        do echo x >> "$file"; done
        test -f by-script -a -f by-argument -a -f by-alias -a -f data/new -a -f data/later.txt"#,
        at("by-argument").display(),
        tree.path("alias/by-alias").display(),
    );
    let mut command = cover_command(&tree, &[], &script);
    Outcome::of(command.current_dir(at("")).env("DATA", at("data"))).exits(0);
    assert_eq!(snapshot(&tree), before);

    // Nor does a link that one command leaves in the copy lead the next update astray.
    let name = "'my app'";
    let root = tree.path("").display().to_string();
    let plant = format!(
        "rm -r data Main.java; r={}; ln -s /$r/{name}/data .; ln /$r/{name}/Main.java .",
        &root[1..]
    );
    passes_in(&tree, "my app", ".", &plant);
    fs::remove_file(at("data/up")).unwrap();
    tree.write("my app/data/more.txt", "more");
    passes_in(
        &tree,
        "my app",
        ".",
        "test ! -L data -a -f data/more.txt; echo x > data/own.txt; echo x >> Main.java",
    );
    assert_eq!(
        [
            tree.read("my app/data/own.txt"),
            tree.read("my app/Main.java")
        ],
        ["own", MAIN]
    );
}

#[test]
fn a_second_run_changes_only_what_the_user_changed() {
    let tree = Tree::new(&[
        ("Main.java", MAIN),
        ("Edited.java", "class Edited { void f() { f(); } }"),
        ("gone/Gone.java", "class Gone {}"),
        ("input.txt", "input"),
        ("tool", "true"),
    ]);
    passes_in(
        &tree,
        "",
        ".",
        "mkdir out; touch out/built; echo spoilt > input.txt; touch -d 2001-01-01 *.java tool",
    );
    tree.write("Edited.java", "class Edited { void f() { f(); f(); } }");
    tree.write("Main.java", MAIN);
    fs::remove_dir_all(tree.path("gone")).unwrap();
    fs::set_permissions(tree.path("tool"), fs::Permissions::from_mode(0o755)).unwrap();
    let script = "touch -d 2002-01-01 out/then; test -f out/built -a ! -e gone -a -x tool
        test Main.java -ot out/then -a tool -ot out/then -a Edited.java -nt out/then
        test $(cat input.txt) = input";
    passes_in(&tree, "", ".", script);
    cover(&tree, &["--clean"], "test ! -e out -a -f Main.java").exits(0);
}

#[test]
fn a_module_brings_what_its_build_needs_and_no_build_output() {
    let parent = "<project><packaging>pom</packaging><modules><module>app</module>\
        <module>../apart</module></modules><x>${basedir}/../rules/style.xml</x></project>";
    let tree = Tree::new(&[
        ("build/pom.xml", parent),
        ("build/.gitignore", "generated.txt"),
        ("build/generated.txt", ""),
        ("build/app/pom.xml", "<project/>"),
        ("build/app/src/main/java/Main.java", MAIN),
        (
            "build/app/src/main/java/target/Aim.java",
            "package target; class Aim {}",
        ),
        ("build/app/src/test/resources/Main.class", ""),
        ("build/app/target/classes/Old.class", ""),
        ("build/app/bin/Main$1.class", ""),
        ("build/app/.threadchart/note", ""),
        ("apart/pom.xml", "<project/>"),
        ("rules/style.xml", ""),
        ("unrelated/file", ""),
        (".mvn/jvm.config", ""),
    ]);
    let script = "test -f ../pom.xml -a -f ../generated.txt -a -f ../../apart/pom.xml
        test -f ../../rules/style.xml -a -f ../../.mvn/jvm.config; (cd ..; cd ..; test ! -e unrelated)
        test -f src/main/java/target/Aim.java -a -f src/test/resources/Main.class
        test ! -e target -a ! -e 'bin/Main$1.class' -a ! -e .threadchart";
    passes_in(&tree, "build/app", "src", script);
    passes_in(&tree, "unrelated", "../build/app/src", script);
}

#[test]
fn tools_and_scripts_outside_the_project_find_their_own_files() {
    let tree = Tree::new(&[
        ("app/Main.java", MAIN),
        (
            "tool/bin/start",
            "#!/bin/sh\ncat $(dirname $(readlink -f $0))/../library",
        ),
        ("tool/library", ""),
        ("scripts/test.sh", ". $(dirname $0)/common"),
        ("scripts/common", "true"),
    ]);
    fs::set_permissions(
        tree.path("tool/bin/start"),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    passes_in(
        &tree,
        "app",
        ".",
        "../tool/bin/start; sh -e ../scripts/test.sh",
    );
}

#[test]
fn a_loose_file_does_not_bring_the_home_folder() {
    let tree = Tree::new(&[("Main.java", MAIN), ("input", ""), ("photos/one", "")]);
    let mut command = cover_command(&tree, &["Main.java"], "test -f input -a ! -e photos");
    Outcome::of(command.env("HOME", tree.path(""))).exits(0);
}

#[test]
fn source_that_is_read_as_data_gets_no_probes() {
    let tree = Tree::new(&[
        ("src/test/resources/Main.java", MAIN),
        ("vendor/one/.cargo-checksum.json", "{}"),
        ("vendor/one/lib.rs", "fn one() { one(); }"),
        ("ui/wrong.rs", "fn main() { main(); }"),
        ("ui/wrong.stderr", ""),
        ("main.rs", "fn main() { main(); }"),
    ]);
    let outcome = cover(
        &tree,
        &[],
        "cat src/test/resources/Main.java vendor/one/lib.rs ui/wrong.rs main.rs",
    );
    let outcome = outcome.exits(0).complains(&format!(
        "{MAIN}fn one() {{ one(); }}fn main() {{ main(); }}"
    ));
    assert_eq!(outcome.stderr.matches("{ main(); }").count(), 1);
}

#[test]
fn a_file_that_is_edited_after_its_analysis_is_refused() {
    let tree = Tree::new(&[("app/Main.java", MAIN)]);
    let input = Input {
        paths: vec![tree.path("app")],
        anatomy: true,
        ..Input::default()
    };
    let pcfg = Sources::load(&input)
        .unwrap()
        .link(&Default::default())
        .unwrap()
        .pcfg;
    let mut layout = Layout::survey(&input.paths, &pcfg.workspace, &[], Extent::Build).unwrap();
    let mut stage = Stage::in_folder(&mut layout, &tree.path("out")).unwrap();
    let plan = Plan::new(&pcfg, &[], &[], &Default::default(), stage.ledger());
    tree.write("app/Main.java", MAIN.replace("Main", "Niam"));
    assert!(matches!(stage.write(&plan, None), Err(Error::Edited(_))));
}

#[test]
fn the_command_runs_where_its_words_make_sense() {
    let tree = Tree::new(&[
        ("one/code/Main.java", MAIN),
        ("one/run.sh", "test -f code/Main.java"),
        ("two/Main.java", MAIN),
        ("two/run.sh", "test -f Main.java"),
        ("elsewhere/check.sh", "test -f Main.java"),
    ]);
    for (folder, path, script) in [
        ("one", "code", "run.sh"),
        ("", "two", "run.sh"),
        ("elsewhere", "../two/Main.java", "./check.sh"),
    ] {
        let mut command = threadchart(&tree, &["cover", path, "--", "sh", script]);
        Outcome::of(command.current_dir(tree.path(folder))).exits(0);
    }
}

#[test]
fn git_knows_the_revision_and_cannot_change_the_users_repository() {
    let tree = Tree::new(&[("main/Main.java", MAIN)]);
    let git = "git -c user.name=a -c user.email=a@example.org";
    let setup = format!(
        "git init -q; git add .; {git} commit -qm first; git tag v1; git worktree add -q ../linked"
    );
    let mut shell = Command::new("sh");
    Outcome::of(shell.args(["-ec", &setup]).current_dir(tree.path("main"))).exits(0);
    let before = snapshot(&tree);
    for folder in ["main", "linked"] {
        let script = format!(
            "test $(git describe --tags) = v1; echo x > new; git add new; {git} commit -qm second; git tag v2"
        );
        passes_in(&tree, folder, ".", &script);
    }
    assert_eq!(snapshot(&tree), before);
}

#[test]
fn copies_of_projects_that_are_gone_are_removed() {
    let tree = Tree::new(&[
        ("one/Main.java", MAIN),
        ("two/Main.java", MAIN),
        ("work/mine/file", ""),
    ]);
    let copies = |start: &str| {
        let names = fs::read_dir(tree.path("work"))
            .unwrap()
            .map(|it| it.unwrap().file_name());
        names
            .filter(|it| it.to_string_lossy().starts_with(start))
            .count()
    };
    // The runtime is there already.
    symlink(
        concat!(env!("CARGO_TARGET_TMPDIR"), "/runtime"),
        tree.path("work/runtime"),
    )
    .unwrap();
    cover(&tree, &["one", "--work", "work"], "true")
        .exits(0)
        .complains("no probe ran");
    assert_eq!(copies("one"), 1);
    fs::remove_dir_all(tree.path("one")).unwrap();
    cover(&tree, &["two", "--work", "work"], "true").exits(0);
    assert_eq!(["one", "two", "mine"].map(copies), [0, 1, 1]);
    cover(&tree, &["two", "--work", "two/work"], "true")
        .exits(2)
        .complains("inside the project");
}
