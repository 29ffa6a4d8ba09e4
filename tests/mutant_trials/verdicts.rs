//! Who is said to notice each mutant, under each kind of command.

use crate::common::{Outcome, Tree, fixture};
use crate::{JAVA, QUICK_JVM, command, fates, gauge, mutants, mutate, setup};
use std::process::Command;

#[test]
fn cargo_tests_give_each_mutant_its_first_observer() {
    let tree = gauge("rust");
    let before = tree.files();
    let options = "--operators AORB --cost 2 --format json";
    let document = mutate(&tree, options, "cargo test").exits(0).json();
    let of = |function| fates(&document, function);
    assert_eq!(of("checked_by_a_test"), ["oracle/oracle"]);
    assert_eq!(of("checked_by_itself"), ["assertion/survived"]);
    assert_eq!(of("checked_by_nobody"), ["survived/survived"]);
    assert_eq!(of("called_by_nobody"), ["unreached/unreached"]);
    assert_eq!(of("checked_by_a_doctest"), ["oracle/oracle"]);
    assert_eq!(of("worked_out_once"), ["oracle/oracle"]);
    assert_eq!(of("BANKS"), ["oracle/oracle"]);
    assert_eq!(of("heats"), ["not-built"]);
    assert!(of("last").contains(&"runtime-error/runtime-error".to_owned()));
    assert!(of("settles").contains(&"timeout/timeout".to_owned()));
    assert_eq!(of("deadline"), ["not-compiled"]);

    let killer = &mutants(&document, "worked_out_once")[0]["with_assertions"];
    assert_eq!(killer["test"], "scales");
    let [keeper, refuser] = [0, 1].map(|it| &document["assertions"][it]);
    assert_eq!(
        keeper["only"],
        mutants(&document, "checked_by_itself").len()
    );
    assert_eq!(
        (&keeper["checks"], &refuser["expected"]),
        (&1.into(), &true.into())
    );
    assert!(document["score"].as_f64() > document["score_without_assertions"].as_f64());
    assert_eq!(document["unguarded"][0]["function"], "checked_by_nobody");
    assert_eq!(document["cost"]["repetitions"], 2);
    assert_eq!(tree.files(), before);
}

#[test]
fn a_script_is_compiled_once_and_its_diffs_apply_to_untidy_files() {
    let tree = gauge("java");
    let text = tree.read("Gauge.java").replace('\n', "\r\n");
    tree.write(
        "Gauge.java",
        [b"// caf\xe9\r\n", text.trim_end().as_bytes()].concat(),
    );
    let counter = tempfile::NamedTempFile::new().unwrap();
    let script = JAVA.replace("javac", "javac -encoding ISO-8859-1");
    let script = format!("echo >> {} && {script}", counter.path().display());
    let options = "Gauge.java --operators AORB --cost 0 --format json --diffs diffs";
    let document = mutate(&tree, options, &script).exits(0).json();
    let of = |function| fates(&document, function);
    assert_eq!(of("checkedByMain"), ["oracle/oracle"]);
    assert_eq!(of("checkedByItself"), ["assertion/survived"]);
    assert_eq!(of("checkedByNobody"), ["survived/survived"]);
    assert_eq!(of("calledByNobody"), ["unreached/unreached"]);
    assert!(counter.path().metadata().unwrap().len() <= 2);

    for mutant in mutants(&document, "Nobody") {
        tree.write("text.diff", mutant["diff"].as_str().unwrap());
        let script = format!(
            "git apply --check text.diff && git apply diffs/{0}.diff && patch --binary -R -p1 < text.diff",
            mutant["id"].as_str().unwrap()
        );
        Outcome::of(
            Command::new("sh")
                .args(["-c", &script])
                .current_dir(tree.path("")),
        )
        .exits(0);
    }
}

#[test]
fn maven_runs_the_tests_of_a_module() {
    let tree = Tree::copy_of(&fixture("cover/java_modules"));
    let repository = setup::maven_repository();
    let script = format!(
        "mvn -o -B -Dmaven.repo.local={} test",
        repository.path().display()
    );
    let mut run = command(&tree, "payload --operators COI --format json", &script);
    let document = Outcome::of(run.env("MAVEN_OPTS", QUICK_JVM))
        .exits(0)
        .json();
    assert_eq!(fates(&document, "Camera.run"), ["oracle/oracle"]);
    let killer = &mutants(&document, "Camera.run")[0]["with_assertions"];
    assert_eq!(killer["test"], "CameraTest.sendsABrightFrame");
}

#[test]
fn a_failing_baseline_stops_the_run() {
    let tree = gauge("java");
    let gauge = tree.read("Gauge.java");
    let fails = |text: String| {
        tree.write("Gauge.java", text);
        let outcome = mutate(&tree, "Gauge.java --operators COI,AORB", JAVA).exits(1);
        assert_eq!(outcome.stdout, "");
        outcome.complains("the baseline fails")
    };
    fails(gauge.replace("a + b", "a + b + 1")).complains("the sum is wrong");
    fails(gauge.replace("total - used", "total")).complains("the assertion at Gauge.java:9");
    mutate(&tree, "", "")
        .exits(0)
        .complains("no test reached any mutant");
    let missing = ["mutate", "--", "no-such-program"];
    Outcome::of(&mut setup::threadchart(&tree, &missing))
        .exits(2)
        .complains("cannot start");
}

#[test]
fn the_page_leads_from_an_assertion_to_a_diff() {
    let tree = gauge("java");
    let options = "Gauge.java --operators AORB --cost 1 --format html --out mutants.html";
    mutate(&tree, options, JAVA).exits(0);
    tree.passes_node("mutant_trials/page.test.mjs");
}
