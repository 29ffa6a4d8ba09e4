//! A copy that does not compile is mended, and loses no mutant that compiles by itself.

use crate::subject::Subject;
use threadchart_faults::{Assertions, Build, Reach, Trial};

#[test]
fn an_error_far_from_its_cause_discards_only_that_mutant() {
    let source = "public class Main {
        static int f(int[] all) { int n; if (all != null ? (n = all.length) > 1 : false) return n; return 0; }
        public static void main(String[] arguments) { f(null); } }";
    let subject = Subject::new(&[("Main.java", source)]);
    let mut schema = subject.schema();
    subject.build(&mut schema);
    let all = subject.catalog.mutants.iter_enumerated();
    let lost = all.filter(|it| *schema.build(it.0) != Build::Switched);
    let lost: Vec<_> = lost
        .map(|it| (it.1.operator.name(), schema.build(it.0).clone()))
        .collect();
    let reason = Build::Discarded("variable n might not have been initialized".into());
    assert_eq!(lost, [("COI", reason)]);
}

#[test]
fn a_method_that_outgrows_the_jvm_has_some_mutants_built_alone() {
    let statements = "n = n * a + n * a;".repeat(400);
    let source =
        format!("public class Main {{ static int n; static void f(int a) {{ {statements} }} }}");
    let subject = Subject::new(&[("Main.java", &source)]);
    let chosen = subject
        .catalog
        .mutants
        .iter_enumerated()
        .filter(|it| it.1.operator.name() == "AORB");
    let chosen: Vec<_> = chosen.map(|it| it.0).collect();
    let mut schema =
        threadchart_faults::Schema::new(&subject.pcfg, &subject.catalog, chosen.clone());
    subject.build(&mut schema);
    let count = |build| {
        chosen
            .iter()
            .filter(|it| *schema.build(**it) == build)
            .count()
    };
    assert_eq!(count(Build::Switched) + count(Build::Alone), chosen.len());
    assert!(
        count(Build::Switched) > 1000 && count(Build::Alone) > 0,
        "{}",
        count(Build::Alone)
    );
}

#[test]
fn a_const_fn_is_switched_unless_the_compiler_runs_it() {
    let source = "const fn run(n: u8) -> u8 { n + 1 }
        const fn evaluated(n: usize) -> usize { n + 2 }
        const SIZE: usize = evaluated(1);
        #[test] fn t() { assert_eq!((run(1), SIZE), (2, 3)); }";
    let subject = Subject::new(&[("main.rs", source)]);
    let mut schema = subject.schema();
    let survey = subject.build(&mut schema).survey(&schema);
    let [run, evaluated] =
        [1, 2].map(|it| subject.mutant(&format!("replace `+` with `*` in `n + {it}`")));
    assert_eq!(
        [schema.build(run), schema.build(evaluated)],
        [&Build::Switched, &Build::Alone]
    );
    assert_eq!(schema.reach(evaluated, &survey), Reach::Anywhere);
    let trial = Trial {
        mutant: Some(evaluated),
        assertions: Assertions::Log,
        surveys: false,
        baseline: Some(&survey),
    };
    let alone = subject.compile(vec![schema.alone(evaluated)]).unwrap();
    alone
        .run(&schema, &trial)
        .0
        .exits(101)
        .prints("left: (2, 2)");
}

#[test]
fn a_const_that_a_macro_hides_is_given_back() {
    let source = "const fn size(n: usize) -> usize { n + 1 }
        macro_rules! zeros { ($n:expr) => { [0u8; $n] } }
        fn main() { zeros!(size(1)); }";
    let subject = Subject::new(&[("main.rs", source)]);
    let mut schema = subject.schema();
    subject.build(&mut schema);
    assert!(
        subject
            .catalog
            .mutants
            .indices()
            .all(|it| *schema.build(it) == Build::Alone)
    );
}

#[test]
fn the_users_own_error_is_not_blamed_for_ever() {
    let subject = Subject::new(&[("main.rs", "fn main() { let n: u8 = 1; missing(n + 1); }")]);
    let mut schema = subject.schema();
    let mut builds = std::iter::repeat_with(|| {
        let errors = subject.compile(schema.rewritings()).err().unwrap();
        schema.blame(&errors)
    });
    assert!(builds.by_ref().take(6).any(|has_changed| !has_changed));
}
