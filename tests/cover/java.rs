//! The Java runtime: what it sees beside the edges of the cases, and what it leaves alone.

use crate::common::cases::{Mark, line_of, take_marks, values};
use crate::common::{Outcome, Tree, fixture};
use crate::setup::cover;
use serde_json::Value;
use std::collections::BTreeSet;
use std::process::Command;

const JAVAC: &str = "javac -J-XX:TieredStopAtLevel=1 -Xlint:all -Werror -d out";
const BETWEEN_THREADS: &str = "all-edges-s,all-comm-uses,lock-contention";

struct Program {
    tree: Tree,
    marks: Vec<Mark>,
}

impl Program {
    fn new(name: &str) -> Self {
        let tree = Tree::copy_of(&fixture("probes/java").join(name));
        let marks = take_marks(&tree);
        Self { tree, marks }
    }

    fn cover(&self, criteria: &str, script: &str) -> Outcome {
        cover(&self.tree, &["--criteria", criteria], script).exits(0)
    }

    /// The requirements between marked sites, as `kind:site` or `kind:site->site`.
    fn requirements<'d>(&self, document: &'d Value) -> Vec<(String, &'d Value)> {
        let site = |location: &Value| {
            let line = line_of(location);
            Some(values(&self.marks, "site").find(|it| *it.1 == line)?.0)
        };
        let label = |requirement: &'d Value| {
            let from = format!(
                "{}:{}",
                requirement["kind"].as_str()?,
                site(&requirement["from"])?
            );
            match &requirement["to"] {
                Value::Null => Some((from, requirement)),
                to => Some((format!("{from}->{}", site(to)?), requirement)),
            }
        };
        let all = document["requirements"].as_array().unwrap();
        all.iter().filter_map(label).collect()
    }

    fn with_status(&self, document: &Value, status: &str) -> BTreeSet<String> {
        let all = self.requirements(document).into_iter();
        all.filter(|it| it.1["status"] == status)
            .map(|it| it.0)
            .collect()
    }

    fn marked(&self) -> BTreeSet<String> {
        values(&self.marks, "covered")
            .map(|it| it.0.to_owned())
            .collect()
    }
}

#[test]
fn a_read_pairs_with_the_write_that_it_saw_and_a_section_knows_whether_it_waited() {
    let program = Program::new("sharing");
    let script = format!("{JAVAC} Main.java && java -cp out Main");
    let document = program.cover(BETWEEN_THREADS, &script).json();
    assert_eq!(program.with_status(&document, "covered"), program.marked());
    assert!((program.with_status(&document, "unmeasured")).contains("channel:twin->twin_taken"));
}

#[test]
fn a_program_prints_the_same_with_probes_and_with_no_runtime() {
    let program = Program::new("syntax");
    let script = format!("{JAVAC} Main.java && java -cp out Main");
    let mut plain = Command::new("sh");
    plain.args(["-c", &format!("{script} && rm -r out")]);
    let plain = Outcome::of(plain.current_dir(program.tree.path(""))).exits(0);
    assert!(
        plain.stdout.ends_with("collected true\n"),
        "{}",
        plain.stdout
    );

    let script = format!("{script} && echo alone && env -u JAVA_TOOL_OPTIONS java -cp out Main");
    let expected = format!("{0}alone\n{0}", plain.stdout);
    (program.cover(&format!("statement,{BETWEEN_THREADS}"), &script)).complains(&expected);
}

#[test]
fn classes_may_have_the_names_that_the_probes_need() {
    let program = Program::new("shadows");
    let script = format!(
        "{JAVAC} -Xlint:-auxiliaryclass odd/Main.java && java -cp out odd.Main && java Named.java"
    );
    let document = program.cover("all-edges-s", &script).json();
    assert_eq!(program.with_status(&document, "covered"), program.marked());
}

#[test]
fn a_call_that_only_looks_like_a_collections_still_compiles() {
    let script = format!("{JAVAC} Main.java && java -cp out Main");
    (Program::new("namesakes").cover("all-comm-uses", &script)).complains("top0");
}

#[test]
fn overlapping_tests_get_what_their_own_threads_and_tasks_cover() {
    let program = Program::new("tests");
    let script =
        format!("{JAVAC} src/Steps.java src/test/StepsTest.java && java -cp out StepsTest");
    let document = program.cover("statement,all-edges-s", &script).json();
    let tests =
        |(label, requirement): (String, &Value)| format!("{label} {}", requirement["tests"]);
    let found: Vec<_> = program
        .requirements(&document)
        .into_iter()
        .map(tests)
        .collect();
    let expected = [
        r#"statement:first ["StepsTest.left"]"#,
        r#"statement:second ["StepsTest.right"]"#,
        r#"statement:in_thread ["StepsTest.left"]"#,
        r#"statement:in_pool ["StepsTest.right"]"#,
        r#"statement:common ["StepsTest.earlier","StepsTest.later"]"#,
    ];
    assert_eq!(found, expected);
}

#[test]
fn modules_and_class_loaders_share_one_runtime_which_outlasts_an_interrupt_and_a_halt() {
    let program = Program::new("loaders");
    let script = format!("{JAVAC} app/*.java app/demo/*.java && java -p out -m demo/demo.Main");
    let document = program.cover("all-edges-s", &script).json();
    assert_eq!(program.with_status(&document, "covered"), program.marked());
}
