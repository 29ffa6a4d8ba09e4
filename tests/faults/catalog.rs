//! What is mutated and what is a check; ids; files as people save them.

use crate::common::Tree;
use crate::subject::Subject;
use std::collections::BTreeSet;
use threadchart_faults::{AssertionKind, Operator, Options};

fn owners(subject: &Subject) -> Vec<&str> {
    let owners: BTreeSet<_> = subject
        .catalog
        .mutants
        .iter()
        .map(|it| it.owner.as_str())
        .collect();
    owners.into_iter().collect()
}

fn ids(subject: &Subject, owner: &str) -> Vec<String> {
    let own = subject
        .catalog
        .mutants
        .iter()
        .filter(|it| it.owner == owner);
    own.map(|it| it.id.clone()).collect()
}

#[test]
fn only_production_rust_is_mutated() {
    let other = "fn other() -> u8 { 1 + 2 }\nfn main() { assert!(other() > 1); }";
    let library = "pub fn work(n: u8) -> u8 { debug_assert!(is_small(n) && shared(n) > 1); shared(n) }
        fn is_small(n: u8) -> bool { below(n) }
        fn below(n: u8) -> bool { n < 9 }
        fn shared(n: u8) -> u8 { n + 1 }
        #[cfg(test)] mod tests { const N: u8 = 1 + 1; fn helper() -> u8 { N + 1 } #[test] fn t() { assert_eq!(helper(), 3); } }";
    let subject = Subject::new(&[
        ("Cargo.toml", "[package]\nname = \"a\"\nedition = \"2021\""),
        ("src/lib.rs", library),
        ("build.rs", other),
        ("examples/e.rs", other),
        ("tests/t.rs", other),
        ("benches/b.rs", other),
    ]);
    assert_eq!(owners(&subject), ["shared", "work"]);
    assert_eq!(
        (
            subject.catalog.assertions.len(),
            subject.catalog.tests.len()
        ),
        (1, 1)
    );
}

#[test]
fn a_verifier_and_its_helpers_are_checks() {
    let tree = Tree::new(&[
        (
            "src/main/java/A.java",
            "public class A { private final int[] n = {0};
            public void add() { n[0]++; verify(); }
            public void verify() { if (!isEven()) throw new IllegalStateException(); }
            private boolean isEven() { return n[0] % 2 == 0; } }",
        ),
        (
            "src/test/java/B.java",
            "class B { int f(int a) { assert a > 0; return a + 1; } }",
        ),
    ]);
    let verifiers = vec!["A.verify".into(), "B.verify".into()];
    let subject = Subject::with(
        tree,
        &Options {
            verifiers,
            inserts_verifiers: true,
        },
    );
    assert_eq!(subject.catalog.unknown_verifiers, ["B.verify"]);
    let changes = subject
        .catalog
        .mutants
        .iter()
        .filter(|it| it.function.is_some());
    assert_eq!(
        Vec::from_iter(changes.map(|it| &it.change)),
        ["delete `n[0]++`", "replace `++` with `--` in `n[0]++`"]
    );
    let kinds = subject.catalog.assertions.iter().map(|it| it.kind);
    assert_eq!(
        Vec::from_iter(kinds),
        [AssertionKind::Inserted, AssertionKind::Verifier]
    );
}

#[test]
fn a_function_of_assertions_and_a_class_named_like_a_test_are_left_alone() {
    let subject = Subject::new(&[
        (
            "A.java",
            "class A { int[] all; void f() { check(); g(); } void check() { for (int i = 0; i < 2; i++) assert all[i] > 0; } }",
        ),
        ("a_test.rs", "fn main() { assert!(1 + 1 == 2); g(); }"),
        (
            "ATest.java",
            "class ATest { public static void main(String[] all) { assert all.length == 0; new A().f(); } }",
        ),
    ]);
    let changes = subject
        .catalog
        .mutants
        .iter()
        .filter(|it| it.function.is_some());
    assert_eq!(
        Vec::from_iter(changes.map(|it| &it.change)),
        ["delete `g()`"]
    );
    assert_eq!(subject.catalog.assertions.len(), 1);
}

#[test]
fn side_effects_in_checks_are_flagged() {
    let subject = Subject::new(&[
        ("A.java", "class A { int n; int next() { return bump(); } int bump() { return ++n; } int peek() { return n; }
            void f(java.util.Set<A> all) { assert next() > 0; assert peek() > 0; assert all.add(this); assert n-- > 0 : \"++\"; } }"),
        ("a.rs", "pub fn f(all: &mut Vec<u8>) { assert!(all.pop().is_some()); assert!(all.iter().next().is_some(), \"--\"); }"),
    ]);
    let effects = subject
        .catalog
        .assertions
        .iter()
        .map(|it| it.side_effect.as_deref().unwrap_or("none"));
    assert_eq!(
        Vec::from_iter(effects),
        [
            "it calls `next`, which changes state",
            "none",
            "it calls `add`, which changes state",
            "it assigns with `--`",
            "it calls `pop`, which changes state",
            "none",
        ]
    );
}

#[test]
fn ids_are_distinct_and_survive_other_edits() {
    let before = Subject::new(&[(
        "a.rs",
        "pub fn f(a: u8) -> u8 { g(a + a); g(a + a); h(a, a) }",
    )]);
    let after = "pub fn e(a: u8) { g(a + a); }\r\n/// New.\r\npub fn f(a: u8) -> u8 {\r\n  k(a - 1);\r\n  g(a+a); // one\r\n  g(a + a);\r\n  h(\r\n a,\r\n a,\r\n)\r\n}";
    let (old, new) = (
        ids(&before, "f"),
        ids(&Subject::new(&[("a.rs", after)]), "f"),
    );
    assert_eq!(old.iter().collect::<BTreeSet<_>>().len(), old.len());
    assert_eq!(new[new.len() - old.len()..], old);
}

#[test]
fn a_broken_or_too_deep_function_is_a_gap_and_the_rest_is_mutated() {
    let deep = format!("{}a + 1{}", "(".repeat(5000), ")".repeat(5000));
    let source = format!(
        "class A {{ int f(int a) {{ return a + ; }}\nint g(int a) {{ return {deep}; }}\nint h(int a) {{ return -a; }} }}"
    );
    let subject = Subject::new(&[("A.java", &source)]);
    assert_eq!(owners(&subject), ["A.h"]);
    assert_eq!(
        Vec::from_iter(subject.catalog.gaps.iter().map(|it| &it.1)),
        [
            "`A.f` has no mutants: its syntax could not be read",
            "`A.g` has no mutants: it nests over 256 levels deep",
        ]
    );
}

#[test]
fn a_diff_keeps_the_files_encoding_and_line_ends() {
    let original =
        b"\xef\xbb\xbfclass A { // \xe9\r\n  void f() {\r\n    g(); \r\n    h();\r\n  }\r\n}\r\n";
    let tree = Tree::new(&[]);
    tree.write("A.java", original);
    let subject = Subject::with(tree, &Options::default());
    let mutated = subject.catalog.mutants[subject.mutant("delete `g()`")]
        .rewriting()
        .bytes(original);
    assert_eq!(
        mutated,
        b"\xef\xbb\xbfclass A { // \xe9\r\n  void f() {\r\n    h();\r\n  }\r\n}\r\n"
    );
}

#[test]
fn the_manual_names_every_operator() {
    let manual = include_str!("../../docs/mutation-operators.md");
    let offered = Operator::ALL
        .iter()
        .map(|it| format!("| `{}` |", it.name()));
    for name in offered.chain(
        Operator::NOT_OFFERED
            .iter()
            .map(|it| format!("| {} |", it.0)),
    ) {
        assert!(manual.contains(&name), "{name}");
    }
}
