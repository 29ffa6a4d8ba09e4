//! Every way in which a run can end keeps what was measured, and leaves no process.

use crate::common::{Outcome, Tree};
use crate::setup::{Running, cover, cover_command, send, statuses, threadchart};
use serde_json::Value;
use std::fs;

const SERVICE: &str = r#"class Service {
    public static void main(String[] arguments) throws Exception {
        System.out.println("ready");
        if (arguments.length == 0) {
            Thread.sleep(Long.MAX_VALUE);
        }
    }
}"#;

const JAVA: &str = "java -XX:TieredStopAtLevel=1 -cp out Service";

fn built_service() -> Tree {
    let tree = Tree::new(&[("Service.java", SERVICE)]);
    cover(
        &tree,
        &[],
        "javac -J-XX:TieredStopAtLevel=1 -d out Service.java",
    )
    .exits(0);
    tree
}

#[track_caller]
fn assert_it_ran(tree: &Tree, outcome: &Outcome) {
    assert_eq!(
        statuses(tree, &outcome.json(), "statement", "Service.java", "ready"),
        ["covered"]
    );
}

/// What the recorded run of that name says.
#[track_caller]
fn is_partial(tree: &Tree, name: &str) -> bool {
    let document = Outcome::of(&mut threadchart(tree, &["report", "--format=json"])).json();
    let runs = document["runs"].as_array().unwrap();
    let run: &Value = runs.iter().find(|it| it["name"] == name).unwrap();
    run["completeness"] == "partial"
}

#[test]
fn a_stopped_run_is_complete_and_a_failed_one_partial() {
    let tree = built_service();
    let script = format!("{JAVA} & echo pid $!; wait");
    let mut service = Running::start(&mut cover_command(&tree, &["--name=stopped"], &script), "");
    let pid = service.says("pid");
    service.says("ready");
    cover(&tree, &[], "true")
        .exits(2)
        .complains("another threadchart");
    // The background job ignores this signal, as it would a Ctrl-C.
    assert_it_ran(&tree, &service.stop("INT").exits(0));
    assert!(!send("0", &pid), "the service outlived the run");

    let serve = format!("rm -f pipe; mkfifo pipe; {JAVA} > pipe & read line < pipe");
    for (name, script, status) in [
        ("own-stop", format!("{serve}; kill $!; wait $!"), 0),
        ("killed", format!("{serve}; kill -9 $! $$"), 1),
        ("failed", format!("{JAVA} once; exit 7"), 1),
        ("background", format!("({JAVA} once &)"), 0),
    ] {
        let outcome = cover(&tree, &["--name", name, "--linger=1h"], &script).exits(status);
        assert_it_ran(&tree, &outcome);
        assert_eq!(is_partial(&tree, name), status == 1, "{name}");
    }
    assert!(!is_partial(&tree, "stopped"));

    cover(&tree, &["--stop-after=10ms"], "sleep 1000").exits(0);
    cover(&tree, &["--linger=0"], "sleep 1000 &")
        .exits(0)
        .complains("stopped 1 background job");
    let missing = Outcome::of(&mut threadchart(&tree, &["cover", "--", "no-such-program"]));
    missing.exits(2).complains("cannot start `no-such-program`");
}

#[test]
fn neither_our_own_death_nor_stale_code_goes_unnoticed() {
    let tree = built_service();
    let script = format!("echo pid $$; exec {JAVA}");
    let mut service = Running::start(&mut cover_command(&tree, &["--name=lost"], &script), "");
    let pid = service.says("pid");
    service.says("ready");
    assert_eq!(service.stop("KILL").status, None);
    let too_early = cover(&tree, &[], "true");
    send("KILL", &pid);
    too_early
        .exits(2)
        .complains("still running")
        .complains(&pid);
    while fs::read(format!("/proc/{pid}/environ")).is_ok_and(|it| !it.is_empty()) {
        std::thread::yield_now();
    }
    cover(&tree, &[], "true")
        .exits(0)
        .complains("kept as partial");
    assert!(is_partial(&tree, "lost"));
    assert_it_ran(
        &tree,
        &Outcome::of(&mut threadchart(&tree, &["report", "--format=json"])),
    );

    tree.write("Service.java", SERVICE.replace("ready", "ready now"));
    let stale = cover(&tree, &[], &format!("{JAVA} once")).complains("earlier version");
    assert_eq!(
        statuses(&tree, &stale.json(), "statement", "Service.java", "ready"),
        ["open"]
    );
    cover(&tree, &[], "test ! -e out").exits(0);
}
