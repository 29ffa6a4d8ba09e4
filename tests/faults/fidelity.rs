//! A switched mutant prints what its plain diff prints, and a discarded one does not compile.

use crate::common::{Outcome, Tree, fixture};
use crate::subject::{Program, Subject};
use std::collections::{BTreeMap, BTreeSet};
use threadchart_faults::{Assertions, Build, MutantId, Options, Schema, Trial};

/// Of each operator. Each mutant costs a compilation of the whole file, and in Java two JVMs.
const JAVA_SAMPLE: usize = 1;
const RUST_SAMPLE: usize = 6;

fn subject(folder: &str) -> Subject {
    Subject::with(Tree::copy_of(&fixture(folder)), &Options::default())
}

fn with_build(subject: &Subject, schema: &Schema, fits: impl Fn(&Build) -> bool) -> Vec<MutantId> {
    let all = subject.catalog.mutants.indices();
    all.filter(|it| fits(schema.build(*it))).collect()
}

fn switched_sample(subject: &Subject, schema: &Schema, size: usize) -> Vec<MutantId> {
    let mut by_operator = BTreeMap::<_, Vec<_>>::new();
    for mutant in with_build(subject, schema, |it| *it == Build::Switched) {
        by_operator
            .entry(subject.catalog.mutants[mutant].operator)
            .or_default()
            .push(mutant);
    }
    let mut random = fastrand::Rng::with_seed(12);
    let groups = by_operator.into_values();
    groups
        .flat_map(|all| random.choose_multiple(all, size))
        .collect()
}

fn switched_output(program: &Program, schema: &Schema, mutant: Option<MutantId>) -> String {
    let trial = Trial {
        mutant,
        assertions: Assertions::Abort,
        surveys: false,
        baseline: None,
    };
    program.run(schema, &trial).0.exits(0).stdout
}

/// The original and these mutants as modules of one program, which runs the one that it is told.
fn plain_rust(subject: &Subject, mutants: &[MutantId]) -> Result<Program, String> {
    let tree = Tree::new(&[("original.rs", &subject.tree.read("main.rs"))]);
    let (mut modules, mut arms) = ("mod original;".to_owned(), String::new());
    for mutant in mutants {
        let name = format!("m{}", mutant.index());
        tree.write(
            format!("{name}.rs"),
            subject.mutated(&subject.catalog.mutants[*mutant]),
        );
        modules += &format!("mod {name};");
        arms += &format!("Some(\"{name}\") => {name}::main(),");
    }
    let choice =
        format!("match std::env::args().nth(1).as_deref() {{ {arms} _ => original::main() }}");
    tree.write("main.rs", format!("{modules} fn main() {{ {choice} }}"));
    Program::compile(tree)
}

/// The same, as packages.
fn plain_java(subject: &Subject, mutants: &[MutantId]) -> Result<Program, String> {
    let main = "class Main { public static void main(String[] names) throws Exception {
        Class.forName(names[0] + \".Main\").getMethod(\"main\", String[].class).invoke(null, (Object) names); } }";
    let original = format!("package original; {}", subject.tree.read("Main.java"));
    let tree = Tree::new(&[("Main.java", main), ("original/Main.java", &original)]);
    for mutant in mutants {
        let (name, text) = (
            format!("m{}", mutant.index()),
            subject.mutated(&subject.catalog.mutants[*mutant]),
        );
        tree.write(
            format!("{name}/Main.java"),
            format!("package {name}; {text}"),
        );
    }
    Program::compile(tree)
}

/// Gives how many of the mutants print something else than the original.
fn compare(
    subject: &Subject,
    schema: &Schema,
    [switched, plain]: [&Program; 2],
    mutants: &[MutantId],
) -> usize {
    let plain_output = |name: &str| Outcome::of(plain.command().arg(name)).exits(0).stdout;
    let original = plain_output("original");
    assert_eq!(switched_output(switched, schema, None), original);
    let differs = |id: &&MutantId| {
        let (expected, mutant) = (
            plain_output(&format!("m{}", id.index())),
            &subject.catalog.mutants[**id],
        );
        assert_eq!(
            switched_output(switched, schema, Some(**id)),
            expected,
            "{}: {}",
            mutant.owner,
            mutant.change
        );
        expected != original
    };
    mutants.iter().filter(differs).count()
}

#[test]
fn rust_mutants_of_each_operator_behave_as_their_diffs() {
    let subject = subject("cases/mutants/rust");
    let mut schema = subject.schema();
    let program = subject.build(&mut schema);
    let discarded = with_build(&subject, &schema, |it| matches!(it, Build::Discarded(_)));
    let errors = plain_rust(&subject, &discarded).err().unwrap();
    for mutant in &discarded {
        assert!(
            errors.contains(&format!("--> m{}.rs", mutant.index())),
            "{:?}",
            subject.catalog.mutants[*mutant]
        );
    }
    let switched = switched_sample(&subject, &schema, RUST_SAMPLE);
    let plain = plain_rust(&subject, &switched).unwrap_or_else(|errors| panic!("{errors}"));
    let differing = compare(&subject, &schema, [&program, &plain], &switched);
    assert!(
        differing * 2 > switched.len(),
        "{differing} of {}",
        switched.len()
    );
    let alone = with_build(&subject, &schema, |it| *it == Build::Alone);
    let owners: BTreeSet<_> = alone
        .iter()
        .map(|it| subject.catalog.mutants[*it].owner.as_str())
        .collect();
    assert_eq!(
        Vec::from_iter(owners),
        ["LIMIT", "Square::sides", "doubled"]
    );
}

#[test]
fn java_mutants_of_each_operator_behave_as_their_diffs() {
    let subject = subject("cases/mutants/java");
    let mut schema = subject.schema();
    let program = subject.build(&mut schema);
    let sample = switched_sample(&subject, &schema, JAVA_SAMPLE);
    let alone = with_build(&subject, &schema, |it| *it == Build::Alone);
    let plain = plain_java(&subject, &[&sample[..], &alone].concat())
        .unwrap_or_else(|errors| panic!("{errors}"));
    let differing = compare(&subject, &schema, [&program, &plain], &sample);
    assert!(
        differing * 2 > sample.len(),
        "{differing} of {}",
        sample.len()
    );
}
