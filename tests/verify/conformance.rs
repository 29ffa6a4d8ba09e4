//! Generated tests against implementations that conform, and against some that do not.

use crate::common::{Tree, fixture};
use fastrand::Rng;
use std::collections::VecDeque;
use std::convert::Infallible;
use threadchart_explore::ctl::{PATTERNS, Property, Question, Settings};
use threadchart_explore::{Exceptions, Limits};
use threadchart_generate::properties::{Bounds, checkable};
use threadchart_generate::purposes::*;
use threadchart_machine::{Model, read_aut, read_mealy_dot};

type Edge = (usize, String, usize);

/// Runs a transition system behind two queues, at its own pace, and ignores an input that it cannot take.
struct Simulated<'a> {
    edges: &'a [Edge],
    state: usize,
    rng: Rng,
    inputs: VecDeque<String>,
    outputs: VecDeque<String>,
}

impl Simulated<'_> {
    /// False if it is at rest.
    fn step(&mut self) -> bool {
        let wanted = self.inputs.front().map(|it| format!("?{it}"));
        let is_possible = |it: &&Edge| {
            it.0 == self.state && (!it.1.starts_with('?') || Some(&it.1) == wanted.as_ref())
        };
        let Some((_, label, target)) = self
            .rng
            .choice(Vec::from_iter(self.edges.iter().filter(is_possible)))
        else {
            return self.inputs.pop_front().is_some();
        };
        self.state = *target;
        self.outputs
            .extend(label.strip_prefix('!').map(str::to_owned));
        self.inputs.drain(..usize::from(label.starts_with('?')));
        true
    }
}

impl Implementation for Simulated<'_> {
    type Error = Infallible;

    fn send(&mut self, input: &str) -> Result<(), Infallible> {
        // What it says meanwhile crosses the input.
        while self.rng.bool() && self.step() {}
        self.inputs.push_back(input.to_owned());
        Ok(())
    }

    fn poll(&mut self) -> Result<Heard, Infallible> {
        Ok(self
            .outputs
            .pop_front()
            .map_or(Heard::Silence, Heard::Output))
    }

    fn listen(&mut self) -> Result<Heard, Infallible> {
        // Only an internal cycle outlasts this.
        let _ = (0..2000).all(|_| self.outputs.is_empty() && self.step());
        self.poll()
    }
}

fn judge(test: &Test, edges: &[Edge], first: usize, seed: u64) -> TestVerdict {
    let mut simulated = Simulated {
        edges,
        state: first,
        rng: Rng::with_seed(seed),
        inputs: VecDeque::new(),
        outputs: VecDeque::new(),
    };
    let Ok(judgement) = run(test, &mut simulated, 60);
    judgement.verdict
}

/// As it comes back from its file.
fn test_for(model: &Model, formula: &str) -> Option<(Test, Vec<&'static str>)> {
    let bounds = Bounds {
        headroom: 0,
        exceptions: Exceptions::LeftOut,
    };
    let model = checkable(model, bounds).unwrap();
    let question = Question::new(&Property::parse(formula, PATTERNS).unwrap(), &*model).ok()?;
    let request = Request {
        interface: &Interface::default(),
        settings: Settings::new(Limits::of_states(10_000)),
        most_states: 10_000,
    };
    let derivation = from_formula(&*model, &question, &request).ok()?;
    Some((
        Test::from_lts(&derivation.test.to_lts()).unwrap(),
        derivation.notes,
    ))
}

#[test]
fn no_test_fails_an_implementation_that_conforms() {
    let (mut tests, mut verdicts) = (0, [0; 3]);
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let states = rng.usize(3..7);
        let mut edges: Vec<Edge> = (0..rng.usize(states..3 * states))
            .map(|_| {
                let label = rng
                    .choice(["?a", "?a", "?b", "?b", "!x", "!y", "!z", "i"])
                    .unwrap();
                (rng.usize(..states), label.to_owned(), rng.usize(..states))
            })
            .collect();
        edges.sort();
        edges.dedup();
        let lines = String::from_iter(
            edges
                .iter()
                .map(|(from, label, to)| format!("({from}, \"{label}\", {to})\n")),
        );
        let model =
            Model::Lts(read_aut(&format!("des (0, {}, {states})\n{lines}", edges.len())).unwrap());
        let [p, q] = [(); 2].map(|()| format!("s{}", rng.usize(1..states)));
        for formula in [
            format!("E[!{p} U {q}]"),
            format!("EF ({p} & EF output(x))"),
            format!("EG !{p}"),
            format!("EX EX {q}"),
        ] {
            // Where the test says that it gambles on an input, the model itself need not conform.
            let Some((test, _)) = test_for(&model, &formula)
                .filter(|it| !it.1.iter().any(|it| it.contains("only some")))
            else {
                continue;
            };
            tests += 1;
            for run in 0..10 {
                let verdict = judge(&test, &edges, 0, run);
                assert_ne!(
                    verdict,
                    TestVerdict::Fail,
                    "seed {seed}, run {run}: {formula}\n{lines}{test:?}"
                );
                verdicts[verdict as usize] += 1;
            }
        }
    }
    println!("{tests} tests; passes, inconclusive runs and failures: {verdicts:?}");
    assert!(tests > 500 && verdicts[0] > verdicts[1] && verdicts[1] > 100);
}

#[test]
fn the_test_for_a_transition_fails_each_fault_in_its_outputs() {
    let text = std::fs::read_to_string(fixture("models/iso_transport.dot")).unwrap();
    let machine = read_mealy_dot(&text).unwrap();
    let with_outputs = |changed: usize, outputs: &[&str]| {
        let (mut edges, mut fresh) = (Vec::new(), machine.states.count());
        for (index, it) in machine.transitions().iter().enumerate() {
            let own: Vec<_> = machine.output_names(it.response).collect();
            let (mut source, mut label) =
                (it.source.index(), format!("?{}", machine.inputs[it.input]));
            for output in if index == changed { outputs } else { &own } {
                edges.push((
                    source,
                    std::mem::replace(&mut label, format!("!{output}")),
                    fresh,
                ));
                (source, fresh) = (fresh, fresh + 1);
            }
            edges.push((source, label, it.target.index()));
        }
        edges
    };
    let (model, mut faults) = (Model::Mealy(machine.clone()), 0);
    for (index, it) in machine.transitions().iter().enumerate() {
        let formula = format!(
            "EF (in({}) & EX input({}))",
            machine.states.name(it.source),
            machine.inputs[it.input]
        );
        let (test, _) = test_for(&model, &formula).unwrap();
        let verdict = |outputs: &[&str]| {
            judge(
                &test,
                &with_outputs(index, outputs),
                machine.initial.index(),
                0,
            )
        };
        let right: Vec<_> = machine.output_names(it.response).collect();
        assert_eq!(verdict(&right), TestVerdict::Pass, "{formula}");
        let others = machine.outputs.iter().map(String::as_str);
        let wrong = others.flat_map(|other| [vec![other], [&right[..], &[other]].concat()]);
        for outputs in wrong.chain([Vec::new()]).filter(|it| *it != right) {
            assert_eq!(
                verdict(&outputs),
                TestVerdict::Fail,
                "{formula}: {outputs:?}"
            );
            faults += 1;
        }
    }
    println!("{faults} faults");
}

#[cfg(unix)]
#[test]
fn a_program_is_run_to_a_verdict_and_leaves_nothing_behind() {
    let model = "des (0, 4, 4)\n(0, \"?ping\", 1)\n(1, \"!ping\", 2)\n(1, \"!busy\", 3)\n(2, \"!done\", 2)\n";
    let tree = Tree::new(&[("echo.aut", model)]);
    tree.run(&["generate", "echo.aut", "--purpose", "EF s2", "--out", "."])
        .exits(0);
    // No verdict here rests on a time-out: a program that has ended is silent at once.
    let conform = |command: &[&str]| {
        tree.run(&[&["conform", "test.aut", "--timeout", "60s", "--"], command].concat())
    };
    conform(&["cat"])
        .exits(0)
        .prints("sent   ping")
        .prints("pass");
    conform(&["sed", "s/ping/busy/;q"])
        .exits(3)
        .prints("inconclusive");
    conform(&["sed", "s/ping/pong/;q"])
        .exits(1)
        .prints("expected `busy` or `ping`");
    conform(&["sed", "-n", "q"]).exits(1).prints("silence");
    conform(&["false"]).exits(1).prints("exit status 1");
    conform(&["no-such-program"])
        .exits(2)
        .complains("cannot run no-such-program");
    let silent = tree.run(&[
        "conform",
        "test.aut",
        "--timeout",
        "1ms",
        "--startup",
        "0",
        "--format",
        "json",
        "--",
        "sleep",
        "600",
    ]);
    assert_eq!(silent.exits(1).json()["trace"][1]["kind"], "silence");

    conform(&["sh", "-c", "trap '' TERM; sleep 600 & echo $! > child; cat"]).exits(0);
    let is_alive = std::process::Command::new("sh")
        .args(["-c", "kill -0 $(cat child)"])
        .current_dir(tree.path(""))
        .output();
    assert!(!is_alive.unwrap().status.success());
    tree.write(
        "test.aut",
        "des (0, 2, 2)\n(0, \"!a\", 1)\n(0, \"!b\", 1)\n",
    );
    conform(&["cat"])
        .exits(2)
        .complains("test.aut: state 0 sends both");
}
