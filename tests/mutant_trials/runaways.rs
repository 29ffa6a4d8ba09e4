//! Mutants that hang, flood, hoard or litter; and runs that are cut short.

use crate::common::{Tree, fixture};
use crate::setup::{Running, send};
use crate::{JAVA, command, fates, mutants, mutate};
use std::time::{Duration, Instant};

/// Its one mutant makes it print "odd".
const MAIN: &str = "public class Main {
    public static void main(String[] arguments) {
        if (Boolean.getBoolean(\"odd\")) System.out.println(\"odd\");
    }
}";

/// A command that runs `script` only for that mutant.
fn when_mutated(script: &str) -> String {
    format!("{JAVA} > said; if grep -q odd said; then {script}; fi")
}

fn is_running(pid: &str) -> bool {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat"));
    send("0", pid) && !stat.is_ok_and(|it| it.contains(") Z "))
}

#[test]
fn each_limit_ends_a_run() {
    let tree = Tree::new(&[("Main.java", MAIN)]);
    let sighting = |limit, script| {
        let options = format!("--operators COI --format json {limit}");
        let document = mutate(&tree, &options, &when_mutated(script))
            .exits(0)
            .json();
        mutants(&document, "main")[0]["with_assertions"].clone()
    };
    assert_eq!(sighting("--timeout 3s", "sleep 600")["observer"], "timeout");
    assert_eq!(
        sighting("", "yes")["detail"],
        "stopped at the limit of output"
    );
    if cfg!(target_os = "linux") {
        let hoard = "head -c 600M /dev/zero | tail -c 500M | sleep 600";
        assert_eq!(
            sighting("--memory 300", hoard)["detail"],
            "stopped at the limit of memory"
        );
    }
}

#[test]
fn what_a_mutant_leaves_behind_kills_no_other() {
    let tree = Tree::new(&[("Main.java", MAIN), ("table", "1")]);
    let spoil = when_mutated("touch lock; echo 2 > table");
    let script = format!("{spoil}; grep -q odd said || test ! -e lock -a $(cat table) = 1");
    let document = mutate(&tree, "--operators COI --format json", &script)
        .exits(0)
        .json();
    assert_eq!(fates(&document, "main"), ["survived/survived"]);

    let outside = tempfile::tempdir().unwrap();
    let lock = outside.path().join("lock");
    let script = format!(
        "{}; test ! -e {}",
        when_mutated(&format!("touch {}", lock.display())),
        lock.display()
    );
    mutate(&tree, "--operators COI", &script)
        .exits(1)
        .complains("a later run with no mutant");
}

#[test]
fn no_process_outlives_a_run_that_is_stopped_or_killed() {
    let tree = Tree::new(&[("Main.java", MAIN)]);
    for (signal, status) in [("INT", Some(3)), ("KILL", None)] {
        let note = tempfile::NamedTempFile::new().unwrap();
        let detach = format!(
            "(trap '' INT TERM; sleep 600 & echo $! > {}); sleep 600",
            note.path().display()
        );
        let mut run = command(
            &tree,
            "--operators COI --timeout 10m",
            &when_mutated(&detach),
        );
        let mut running = Running::start(&mut run, "");
        running.says("mutate: running the mutants");
        let pid = || {
            std::fs::read_to_string(note.path())
                .unwrap()
                .trim()
                .to_owned()
        };
        let begun = Instant::now();
        while pid().is_empty() && begun.elapsed() < Duration::from_secs(120) {
            std::thread::sleep(Duration::from_millis(20));
        }
        assert!(is_running(&pid()));
        let outcome = running.stop(signal);
        assert_eq!(outcome.status, status);
        assert_eq!(outcome.stdout.contains("1 not run"), signal == "INT");
        assert!(!is_running(&pid()));
    }
}

#[test]
fn steering_kills_a_swap_of_locks_that_plain_runs_miss() {
    let tree = Tree::copy_of(&fixture("trials/transfer-java"));
    let options = "--operators swap-locks --steer --budget 1s --format json";
    let document = mutate(&tree, options, JAVA).exits(0).json();
    let seen = &mutants(&document, "credit")[0]["with_assertions"];
    assert_eq!(
        (&seen["observer"], &seen["steered"]),
        (&"timeout".into(), &true.into())
    );
}
