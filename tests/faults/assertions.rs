//! The runtimes: who observes a mutant first, with assertions off, logging or aborting.

use crate::common::Tree;
use crate::subject::Subject;
use threadchart_faults::{AssertionId, Assertions, Observer, Options, Reach, TestId, Trial};

const JAVA: &str = "@interface Test {}
class Stack {
    private final int[] items = new int[4];
    private int size;
    public void push(int item) { assert item > 0 : \"no item\"; items[size] = item; size += 1; }
    public int sum() { int sum = 0; for (int at = 0; at < size; at += 2) { sum |= items[at]; } return sum; }
    public void clear() { size -= 3; assert items[size] >= 0; }
    public void grow() { size = size + 4; size -= 4; }
    public void unused() { size -= 7; }
    void verify() { if (size > 3) throw new IllegalStateException(); }
}
public class Main {
    @Test static void sums() {
        Stack stack = new Stack();
        stack.push(5);
        if (stack.sum() != 5) throw new AssertionError();
    }
    @Test static void refuses() {
        try { new Stack().push(0); } catch (AssertionError e) { if (e.getMessage().equals(\"no item\")) return; }
        throw new AssertionError();
    }
    @Test static void clears() {
        Stack stack = new Stack();
        for (int item = 1; item < 4; item++) stack.push(item);
        stack.clear();
        stack.grow();
    }
    public static void main(String[] arguments) { sums(); refuses(); clears(); }
}";

const RUST: &str = "#[derive(Default)]
pub struct Stack { items: [i32; 4], size: usize }
impl Stack {
    pub fn push(&mut self, item: i32) { assert!(item > 0); self.items[self.size] = item; self.size += 1; }
    pub fn sum(&self) -> i32 { let (mut sum, mut at) = (0i32, 0); while at < self.size { sum |= self.items[at]; at += 2; } sum }
    pub fn clear(&mut self) { self.size -= 3; debug_assert_ne!(self.items[self.size], -1, \"at {}\", self.size); }
    pub fn grow(&mut self) { self.size = self.size + 4; self.size -= 4; }
    pub fn unused(&mut self) { self.size -= 7; }
    fn verify(&self) -> bool { self.size <= 3 }
}
#[test] fn sums() {
    let mut stack = Stack::default();
    stack.push(5);
    assert_eq!(stack.sum(), 5);
}
#[test] #[should_panic(expected = \"assertion failed: item > 0\")] fn refuses() { Stack::default().push(0); }
#[test] fn clears() {
    let mut stack = Stack::default();
    (1..4).for_each(|item| stack.push(item));
    stack.clear();
    stack.grow();
}";

/// Each change, with `$` before a field; whether the tests pass with assertions off; and its first
/// observer with them on.
const CASES: [(&str, bool, &str); 6] = [
    ("delete `$size -= 4`", true, "verify() around grow"),
    ("replace `-=` with `+=` in `$size -= 3`", true, "crash"),
    ("replace `-=` with `%=` in `$size -= 3`", true, "None"),
    ("delete `$items[$size] = item`", false, "Some(Oracle)"),
    (
        "replace `+=` with `-=` in `at += 2`",
        false,
        "Some(RuntimeError)",
    ),
    (
        "replace `+=` with `*=` in `at += 2`",
        false,
        "Some(StepLimit)",
    ),
];

fn observes(file: (&str, &str), receiver: &str) {
    let options = Options {
        verifiers: vec!["verify".into()],
        inserts_verifiers: true,
    };
    let subject = Subject::with(Tree::new(&[file]), &options);
    let mut schema = subject.schema();
    let program = subject.build(&mut schema);
    let survey = program.survey(&schema);
    let mutant = |change: &str| subject.mutant(&change.replace('$', receiver));
    let text = |check: AssertionId| subject.catalog.assertions[check].text.as_str();
    let counts = survey
        .checks
        .iter()
        .map(|(check, count)| (text(*check), *count));
    assert_eq!(
        Vec::from_iter(counts.filter(|it| it.0.contains("item > 0")).map(|it| it.1)),
        [5]
    );
    assert_eq!(
        schema.reach(mutant("delete `$size -= 7`"), &survey),
        Reach::Unreached
    );
    assert_eq!(
        schema.reach(mutant(CASES[0].0), &survey),
        Reach::Tests(vec![TestId::new(2)])
    );
    let run = |mutant, assertions| {
        program.run(
            &schema,
            &Trial {
                mutant,
                assertions,
                surveys: false,
                baseline: Some(&survey),
            },
        )
    };
    for assertions in [Assertions::Off, Assertions::Muted, Assertions::Log] {
        let (outcome, seen) = run(None, assertions);
        outcome.exits(0);
        assert_eq!(seen.first_observer(&survey), None);
    }
    for (change, passes, expected) in CASES {
        let mutant = Some(mutant(change));
        assert_eq!(
            run(mutant, Assertions::Off).0.status == Some(0),
            passes,
            "{change}"
        );
        let (outcome, seen) = run(mutant, Assertions::Log);
        let observer = match seen.first_observer(&survey).map(|it| it.observer) {
            Some(Observer::Assertion(check)) => text(check).to_owned(),
            Some(Observer::CrashInCheck(check)) if text(check).contains("items[") => {
                "crash".to_owned()
            }
            other => format!("{other:?}"),
        };
        assert_eq!(observer, expected, "{change}");
        assert!(
            outcome.status == Some(0) || !passes || observer.starts_with("crash"),
            "{change}"
        );
    }
}

#[test]
fn each_observer_of_java_is_told_from_the_others() {
    observes(("Main.java", JAVA), "");
}

#[test]
fn each_observer_of_rust_is_told_from_the_others() {
    observes(("main.rs", RUST), "self.");
}
