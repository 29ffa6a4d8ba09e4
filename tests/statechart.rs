//! An independent SCXML interpreter runs the charts of the example projects.
//!
//! The checks read only what it reports, the active states and the outputs, and keep their own
//! accounts of locks and messages.

mod common;

use common::{Outcome, Tree, fixture};
use serde::Deserialize;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

const NAMESPACE: &str = "urn:threadchart:statechart:1";
const WALKS: usize = 100;

#[test]
fn the_java_example_keeps_its_synchronisation() {
    check_example("examples/obc-java", &[2, 4, 8]);
}

#[test]
fn the_rust_example_keeps_its_synchronisation() {
    check_example("examples/obc-rust", &[1, 2, 4, 8]);
}

#[test]
fn graphviz_accepts_the_charts_of_both_examples() {
    for example in ["examples/obc-java", "examples/obc-rust"] {
        let tree = Tree::copy_of(&fixture(example));
        let arguments = ["export", ".", "--format", "dot", "--view", "statechart"];
        tree.write("chart.dot", tree.run(&arguments).exits(0).stdout);
        let mut dot = Command::new("dot");
        let drawn = Outcome::of(dot.arg("-Tsvg").arg(tree.path("chart.dot")));
        assert_eq!(drawn.exits(0).prints("THREAD6_END").stderr, "");
    }
}

#[test]
fn the_java_example_builds_and_passes_its_tests() {
    let tree = Tree::copy_of(&fixture("examples/obc-java"));
    let run = |program: &str, arguments: &[&str]| {
        let mut command = Command::new(program);
        Outcome::of(command.args(arguments).current_dir(tree.path(""))).exits(0)
    };
    let junit = "/usr/share/java/junit-platform-console-standalone.jar";
    let files = tree.files();
    let mut arguments = vec!["--release", "17", "-d", "classes", "-cp", junit];
    arguments.extend(
        files
            .iter()
            .map(String::as_str)
            .filter(|it| it.ends_with(".java")),
    );
    run("javac", &arguments);
    run(
        "java",
        &["-jar", junit, "-cp", "classes", "--scan-classpath"],
    )
    .prints(" 5 tests successful");
    run("java", &["-cp", "classes", "org.example.obc.Main"]).prints("COMPLETED command 5");
}

#[test]
fn the_rust_example_builds_and_passes_its_tests() {
    let tree = Tree::copy_of(&fixture("examples/obc-rust"));
    let cargo = |task| {
        let mut command = Command::new(env!("CARGO"));
        command.args([task, "--offline", "--locked", "--target-dir", "target"]);
        Outcome::of(command.current_dir(tree.path(""))).exits(0)
    };
    cargo("test").prints("4 passed").prints("3 passed");
    cargo("run").prints("Completed { sequence: 5 }");
}

/// `capacities` are those that the source gives its queues, sorted.
fn check_example(example: &str, capacities: &[usize]) {
    let tree = Tree::copy_of(&fixture(example));
    let text = tree
        .run(&["export", ".", "--format", "scxml"])
        .exits(0)
        .stdout;
    let chart = Chart::parse(&text);
    tree.write("chart.scxml", text);
    let mut seen = Seen::default();
    for walk in chart.walks(&tree) {
        let mut accounts = Accounts::default();
        for attempt in &walk {
            accounts.observe(&chart, attempt, &mut seen);
        }
    }

    let threads: BTreeSet<_> = chart.regions.values().cloned().collect();
    assert_eq!(threads.len(), 6, "main and five tasks, with no environment");
    assert_eq!(seen.ended, threads, "threads that reached their end");
    assert!(
        seen.orderly_ends > 0,
        "no walk ended all threads in good order"
    );
    assert_eq!(
        seen.contended.len(),
        2,
        "locks that refused a second acquirer"
    );
    assert_eq!(
        seen.starved.len(),
        capacities.len(),
        "channels that refused a receive"
    );
    let mut fullest: Vec<_> = seen.fullest.into_values().collect();
    fullest.sort_unstable();
    assert_eq!(
        fullest, capacities,
        "the most messages that each channel held"
    );
}

struct Chart {
    /// By input label.
    transitions: BTreeMap<String, Transition>,
    /// The thread of each basic state.
    regions: BTreeMap<String, String>,
}

struct Transition {
    source: String,
    target: String,
    output: String,
    effect: String,
    subject: String,
}

#[derive(Deserialize)]
struct Attempt {
    input: String,
    outputs: Vec<String>,
    configuration: Vec<String>,
}

impl Chart {
    fn parse(text: &str) -> Self {
        let document = roxmltree::Document::parse(text).unwrap();
        let named = |name| {
            document
                .descendants()
                .filter(move |it| it.has_tag_name(name))
        };
        let id = |node: roxmltree::Node| node.attribute("id").unwrap().to_owned();
        let basic = named("state").filter(|it| !it.has_attribute("initial"));
        let regions = basic.map(|it| (id(it), id(it.parent().unwrap()))).collect();
        let mut transitions = BTreeMap::new();
        let mut labels = BTreeSet::new();
        for node in named("transition") {
            let own = |name| node.attribute((NAMESPACE, name)).unwrap_or("").to_owned();
            let raise = node.last_element_child().unwrap();
            let [input, output] = [node, raise].map(|it| it.attribute("event").unwrap());
            assert!(
                labels.insert(input) && labels.insert(output),
                "{input} is not unique"
            );
            let transition = Transition {
                source: id(node.parent().unwrap()),
                target: node.attribute("target").unwrap().to_owned(),
                output: output.to_owned(),
                effect: own("effect"),
                subject: own("subjects"),
            };
            transitions.insert(input.to_owned(), transition);
        }
        Self {
            transitions,
            regions,
        }
    }

    fn walks(&self, tree: &Tree) -> Vec<Vec<Attempt>> {
        let mut inputs: BTreeMap<_, Vec<_>> = self.regions.keys().map(|it| (it, vec![])).collect();
        for (input, it) in &self.transitions {
            // A walk in which calls often throw would be over before it met any synchronisation.
            let weight = if it.effect == "exception" { 0.002 } else { 1.0 };
            let offer = (input, &self.regions[&it.source], weight);
            inputs.get_mut(&it.source).unwrap().push(offer);
        }
        let plan = json!({
            "chart": tree.path("chart.scxml"), "seed": 20_260_101, "walks": WALKS, "steps": 400,
            "inputs": inputs,
        });
        tree.write("plan.json", plan.to_string());
        let driver = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scxml/walk.js");
        let mut node = Command::new("node");
        let printed = Outcome::of(node.arg(driver).arg(tree.path("plan.json"))).exits(0);
        let walks = printed.stdout.lines().map(serde_json::from_str);
        let walks: Vec<_> = walks.map(Result::unwrap).collect();
        assert_eq!(walks.len(), WALKS);
        walks
    }
}

/// What must have happened in some walk, or the checks would hold for want of a chance to fail.
#[derive(Default)]
struct Seen {
    contended: BTreeSet<String>,
    starved: BTreeSet<String>,
    fullest: BTreeMap<String, usize>,
    ended: BTreeSet<String>,
    orderly_ends: usize,
}

/// What the outputs of one walk add up to so far.
#[derive(Default)]
struct Accounts<'a> {
    /// Each lock and thread, and whether it only reads.
    holds: BTreeSet<(&'a str, &'a str, bool)>,
    messages: BTreeMap<&'a str, usize>,
    spawned: BTreeSet<&'a str>,
    has_failed: bool,
    configuration: &'a [String],
}

impl<'a> Accounts<'a> {
    fn observe(&mut self, chart: &'a Chart, attempt: &'a Attempt, seen: &mut Seen) {
        let transition = &chart.transitions[&attempt.input];
        let thread = chart.regions[&transition.source].as_str();
        let (effect, subject) = (transition.effect.as_str(), transition.subject.as_str());
        let fired = !attempt.outputs.is_empty();
        if fired {
            assert_eq!(attempt.outputs, [transition.output.as_str()]);
            assert!(attempt.configuration.contains(&transition.target));
        } else if !self.configuration.is_empty() {
            assert_eq!(attempt.configuration, self.configuration);
        }
        self.configuration = &attempt.configuration;

        let reads = effect.ends_with("shared");
        match effect {
            "acquire" | "acquire-shared" | "resume" => {
                let mut holds = self.holds.iter();
                let is_taken = holds.any(|it| it.0 == subject && !(reads && it.2));
                assert_eq!(fired, !is_taken, "{thread} and {subject}: {:?}", self.holds);
                if fired {
                    self.holds.insert((subject, thread, reads));
                } else {
                    seen.contended.insert(subject.to_owned());
                }
            }
            "receive" if !fired && self.messages.get(subject).is_none_or(|&it| it == 0) => {
                seen.starved.insert(subject.to_owned());
            }
            _ if fired => self.record(thread, transition, seen),
            _ => {}
        }
        self.check_sections(chart);
    }

    fn record(&mut self, thread: &'a str, transition: &'a Transition, seen: &mut Seen) {
        let subject = transition.subject.as_str();
        let is_active = |state: String| self.configuration.contains(&state);
        match transition.effect.as_str() {
            "release" | "release-shared" | "suspend" => {
                self.holds.retain(|it| (it.0, it.1) != (subject, thread));
            }
            "send" => {
                let count = self.messages.entry(subject).or_default();
                *count += 1;
                let fullest = seen.fullest.entry(subject.to_owned()).or_default();
                *fullest = (*fullest).max(*count);
            }
            "receive" => {
                let count = self.messages.entry(subject).or_default();
                *count = count
                    .checked_sub(1)
                    .expect("a receive passed before a send");
            }
            "spawn" => self.spawned.extend([subject]),
            "start" => assert!(self.spawned.contains(thread), "{thread} ran unspawned"),
            "join" if self.spawned.contains(subject) => {
                assert!(is_active(format!("{subject}_END")), "{subject} still runs");
            }
            _ => {}
        }
        self.has_failed |=
            transition.effect == "exception" || transition.target.ends_with("_FAILED");
        if transition.target.ends_with("_END") {
            self.holds.retain(|it| it.1 != thread);
            seen.ended.insert(thread.to_owned());
            let all_ended = self.configuration.iter().all(|it| it.ends_with("_END"));
            seen.orderly_ends += usize::from(all_ended && !self.has_failed);
        }
    }

    /// From the active states alone: no two threads stand before an unlock of the same lock, unless
    /// both only read.
    fn check_sections(&self, chart: &Chart) {
        let unlocks = chart.transitions.values().filter(|it| {
            matches!(it.effect.as_str(), "release" | "release-shared" | "suspend")
                && self.configuration.contains(&it.source)
        });
        let unlocks: Vec<_> = unlocks.collect();
        for writer in unlocks.iter().filter(|it| it.effect != "release-shared") {
            let is_rival =
                |it: &&&Transition| it.subject == writer.subject && it.source != writer.source;
            let rival = unlocks.iter().find(is_rival).map(|it| &it.source);
            assert_eq!(
                rival, None,
                "{} holds {} too",
                writer.source, writer.subject
            );
        }
    }
}
