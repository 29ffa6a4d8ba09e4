//! `--preset`.

use crate::common::{Outcome, Tree};
use serde_json::Value;

fn criteria(summary: &Value) -> Vec<&str> {
    let lines = summary.as_array().unwrap().iter();
    lines.map(|it| it["criterion"].as_str().unwrap()).collect()
}

#[test]
fn a_preset_chooses_criteria_and_no_flag_lowers_its_thresholds() {
    let tests: String = (0..15).map(|it| format!("if (x == {it}) x++;\n")).collect();
    let source = format!(
        "class Valve {{\n\
         static void step(int x) {{\n{tests}}}\n\
         public static void main(String[] arguments) {{ step(0); step(99); }}\n\
         }}"
    );
    let tree = Tree::new(&[("Valve.java", &source)]);
    let listed = tree.json(&["analyze", "--criteria", "all-nodes", "--preset", "ECSS-B"]);
    assert_eq!(
        criteria(&listed["criteria"]),
        ["all-nodes", "statement", "decision"]
    );

    let work = tempfile::tempdir().unwrap();
    let mut cover = tree.command(&["cover", ".", "--preset", "npr-7150.2", "--work"]);
    Outcome::of(cover.arg(work.path()).args(["--", "java", "Valve.java"]))
        .exits(1)
        .complains(
            "gate: complexity is above 15 in 1 function; `Valve.step` at Valve.java:2 has 16",
        );
    let lowered = tree.json(&["report", "--preset", "ecss-a", "--fail-under", "mcdc=50"]);
    assert_eq!(
        criteria(&lowered["summary"]),
        ["all-edges-s", "statement", "decision", "mcdc"]
    );
    assert_eq!(lowered["summary"][3]["fail_under"], 100.0);

    tree.run(&["report", "--preset", "amc-20-193"])
        .exits(2)
        .complains("needs `all-comm-uses`, which is not measured");
    tree.run(&[
        "report", "--preset", "ecss-a", "--format", "html", "--out", "site",
    ])
    .exits(0);
    assert!(
        tree.read("site/index.html")
            .contains("ECSS-E-ST-40C, category A")
    );
}
