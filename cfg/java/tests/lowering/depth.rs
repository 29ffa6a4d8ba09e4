//! Ten thousand levels of anything lower on a small stack, to an IR of linear size.

use crate::{calls, lower};
use threadchart_syntax::{MAX_DEPTH, Refusal};

const LEVELS: usize = 10_000;

fn nest(before: &str, open: &str, inside: &str, close: &str, after: &str) {
    let (open, close) = (open.repeat(LEVELS), close.repeat(LEVELS));
    let ir = lower(&format!(
        "class A {{ void f(int a) {{ {before} {open} {inside} {close} {after} }} }}"
    ));
    assert!(ir.gaps.is_empty());
    assert!(calls(&ir).iter().any(|call| call.ends_with(":deep")));
    let bodies = ir.functions.iter().map(|function| &function.body);
    let size: usize = bodies
        .map(|body| body.instructions.len() + body.blocks.len() + body.locals.len())
        .sum();
    assert!(size < 200 * LEVELS, "{size}");
}

fn statements(open: &str, close: &str) {
    nest("", open, "deep(a);", close, "");
}

fn expressions(open: &str, close: &str) {
    nest("Object o =", open, "deep(a)", close, ";");
}

#[test]
fn blocks_and_branches() {
    statements("{", "}");
    statements("if (a > 0) {", "}");
    statements("if (a > 0) return; else ", "");
    statements("while (a > 0) { if (a > 1) break;", "}");
    statements("switch (a) { case 1:", "}");
}

#[test]
fn protected_regions() {
    statements("synchronized (this) { if (a > 0) return;", "}");
    statements(
        "try { if (a > 0) return;",
        "} catch (E e) { } finally { g(); }",
    );
    statements("try { if (a > 0) return; } finally {", "}");
}

#[test]
fn functions_and_classes() {
    statements("run(() -> { use(a);", "});");
    statements("run(new Job() { void f() {", "} });");
    statements("class B { void f() {", "} }");
}

#[test]
fn operators() {
    expressions("(", ")");
    expressions("", " + a");
    expressions("", " && a > 0");
    expressions("!", "");
    expressions("a = ", "");
    expressions("a > 0 ? 1 : ", "");
}

#[test]
fn calls_arrays_and_types() {
    expressions("", ".g(a)");
    expressions("g(a, ", ")");
    expressions("{", "}");
    nest("", "List<", "A", ">", "list = deep();");
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let text = format!(
        "class A {{ {} {} }}",
        "{".repeat(MAX_DEPTH),
        "}".repeat(MAX_DEPTH)
    );
    assert!(matches!(
        threadchart_java::lower(&text),
        Err(Refusal::TooDeep(_))
    ));
}
