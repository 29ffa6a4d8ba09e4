//! Maven, Gradle and Cargo, each on a build of several modules.

use crate::common::{Outcome, Tree, fixture};
use crate::copy::{MAIN, snapshot};
use crate::setup::{Running, cover, cover_command, maven_repository, statuses, threadchart};
use serde_json::Value;
use std::fs;
use tempfile::TempDir;

const CAMERA: &str = "payload/src/main/java/payload/Camera.java";
const QUICK_JVM: &str = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

#[track_caller]
fn assert_only_the_bright_frame_was_sent(tree: &Tree, document: &Value) {
    for criterion in ["statement", "all-edges-s"] {
        let of = |text| statuses(tree, document, criterion, CAMERA, text);
        assert_eq!(
            [of("add(255)"), of("add(0)")],
            [["covered"], ["open"]],
            "{criterion}"
        );
    }
}

#[test]
fn a_maven_module_is_measured_with_its_sibling() {
    let tree = Tree::copy_of(&fixture("cover/java_modules"));
    let before = snapshot(&tree);
    let repository = maven_repository();
    let script = format!(
        "mvn -o -B -Dmaven.repo.local={} -pl payload -am test",
        repository.path().display()
    );
    let mut command = cover_command(&tree, &["payload"], &script);
    let outcome = Outcome::of(command.env("MAVEN_OPTS", QUICK_JVM)).exits(0);
    assert_only_the_bright_frame_was_sent(&tree, &outcome.complains("Tests run: 1").json());
    assert_eq!(snapshot(&tree), before);
}

#[test]
fn gradle_runs_its_tests_each_time_and_its_style_check_never() {
    let (tree, home) = (
        Tree::copy_of(&fixture("cover/java_modules")),
        TempDir::new().unwrap(),
    );
    let run = || {
        let mut command = cover_command(&tree, &[], "gradle --offline --console=plain check");
        command
            .env("GRADLE_USER_HOME", home.path())
            .env("JAVA_TOOL_OPTIONS", QUICK_JVM);
        Outcome::of(&mut command)
            .exits(0)
            .complains("checkstyleMain SKIPPED")
    };
    run();
    let second = run().complains(":payload:compileJava UP-TO-DATE");
    assert_only_the_bright_frame_was_sent(&tree, &second.json());
}

#[test]
fn a_workspace_member_is_driven_as_a_service() {
    let tree = Tree::copy_of(&fixture("cover/cargo_service"));
    // Both would lead Cargo back to the user's files.
    let absolute = tree
        .read("obsw/Cargo.toml")
        .replace("../protocol", tree.path("protocol").to_str().unwrap());
    tree.write("obsw/Cargo.toml", absolute);
    let output = TempDir::new().unwrap();
    tree.write(
        ".cargo/config.toml",
        format!("[build]\ntarget-dir = {:?}", output.path()),
    );
    let before = snapshot(&tree);
    let fly = |input, answer| {
        let mut command = threadchart(&tree, &["cover", "--format=json", "--", "cargo", "run"]);
        let mut service = Running::start(command.current_dir(tree.path("obsw")), input);
        service.says(answer);
        service.stop("TERM").exits(0)
    };

    let document = fly("ping\n", "accepted")
        .complains("Compiling protocol")
        .json();
    let of = |criterion, file, text| statuses(&tree, &document, criterion, file, text);
    assert_eq!(
        of("all-edges-s", "protocol/src/lib.rs", "self.send"),
        ["covered"]
    );
    assert_eq!(
        of("statement", "obsw/src/main.rs", "\"accepted\""),
        ["covered"]
    );
    assert_eq!(
        of("statement", "obsw/src/main.rs", "\"rejected\""),
        ["open"]
    );
    assert_eq!(
        of("statement", "obsw/src/main.rs", "\"tracing\""),
        ["not-built"]
    );

    let second = fly("reboot\n", "rejected");
    assert!(!second.stderr.contains("Compiling"), "{}", second.stderr);
    let accepted = second.json();
    assert_eq!(
        statuses(
            &tree,
            &accepted,
            "statement",
            "obsw/src/main.rs",
            "\"accepted\""
        ),
        ["open"]
    );
    assert_eq!(snapshot(&tree), before);
    assert_eq!(fs::read_dir(output.path()).unwrap().count(), 0);
}

#[test]
fn a_build_that_fails_is_blamed_on_whoever_broke_it() {
    // Probes cannot be inserted without changing the length, which this build checks.
    let javac = format!(
        "#!/bin/sh\n[ $(wc -c < Main.java) -eq {} ] && exit\necho \"$PWD/Main.java:1: error: too long\"; exit 1",
        MAIN.len()
    );
    let tree = Tree::new(&[("Main.java", MAIN), ("javac", &javac)]);
    fs::set_permissions(
        tree.path("javac"),
        std::os::unix::fs::PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    let build = |options: &[&str]| {
        let arguments = [&["cover", "--format=json"], options, &["--", "./javac"]].concat();
        Outcome::of(&mut threadchart(&tree, &arguments))
    };
    (build(&[]).exits(1))
        .complains(&format!("\n{}:1: error", tree.path("Main.java").display()))
        .complains("this is a bug in threadchart")
        .complains("--no-probes Main.java");
    let document = build(&["--no-probes", "Main.java"]).exits(0).json();
    assert_eq!(
        statuses(&tree, &document, "statement", "Main.java", "println"),
        ["unmeasured"]
    );

    tree.write("Main.java", MAIN.replace("println", "nothingLikeIt"));
    build(&[]).exits(1).complains("fails without probes too");
    // A script is never run a second time.
    let outcome = cover(&tree, &[], "echo flying; ./javac").exits(1);
    let outcome = outcome.complains("If the same build passes");
    assert_eq!(outcome.stderr.matches("flying\n").count(), 1);
}
