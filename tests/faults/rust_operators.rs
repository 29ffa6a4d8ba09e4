//! Exactly the mutants that each operator makes of Rust.

use crate::subject::makes;

fn function(statements: &str) -> String {
    format!(
        "pub fn f(a: i32, n: usize, x: f64, s: String, p: bool, v: &mut Vec<u8>) {{\n{statements}\n}}"
    )
}

#[test]
fn arithmetic_keeps_its_operands_and_spares_strings() {
    makes(
        "AORB",
        &function("g(2 - a * 1);\ng(s + \"!\");\nprintln!(\"{}\", a + 1);"),
        &[
            "g(2 + a * 1);",
            "g(2 * (a * 1));",
            "g(2 / (a * 1));",
            "g(2 % (a * 1));",
            "g(2 - (a + 1));",
            "g(2 - (a - 1));",
            "g(2 - a % 1);",
        ],
    );
    makes(
        "AORB",
        &function("g(a+*r);"),
        &["g(a- *r);", "g(a* *r);", "g(a/ *r);", "g(a% *r);"],
    );
    makes(
        "ASRS",
        &function("v[0] += 0;\nv[0] >>= 2;"),
        &["v[0] *= 0;", "v[0] <<= 2;"],
    );
    makes(
        "SOR",
        &function("g(a as u8 >> 2);"),
        &["g((a as u8) << 2);"],
    );
    makes(
        "LOR",
        &function("g(a & 1 == 0);"),
        &["g(a | 1 == 0);", "g(a ^ 1 == 0);"],
    );
}

#[test]
fn unary_operators_follow_the_declared_types() {
    let source = function("let last = v.len() - 1;\ng(a, last, x, p, s);\nfor a in all { g(a); }");
    makes(
        "AOIU",
        &source,
        &["g(-a, last, x, p, s);", "g(a, last, -x, p, s);"],
    );
    makes(
        "LOI",
        &source,
        &["g(!a, last, x, p, s);", "g(a, !last, x, p, s);"],
    );
    let source = function("g(-a, !n, !p, -128i8);");
    makes("AODU", &source, &["g(a, !n, !p, -128i8);"]);
    makes("LOD", &source, &["g(-a, n, !p, -128i8);"]);
    makes("COD", &source, &["g(-a, !n, p, -128i8);"]);
}

#[test]
fn comparisons_fit_their_types_and_differ_from_the_original() {
    makes(
        "ROR",
        &function("g(n == 0);\ng(s == t);"),
        &[
            "g(n < 0);",
            "g(n > 0);",
            "g(n >= 0);",
            "g(n != 0);",
            "g(s != t);",
        ],
    );
}

#[test]
fn logic_leaves_patterns_alone() {
    let source = function(
        "if p && v.is_empty() {}\nif let Some(it) = g() {}\nmatch a { 1 if p => {} _ => {} }",
    );
    makes("COR", &source, &["if p || v.is_empty() {}"]);
    makes(
        "COI",
        &source,
        &[
            "if !(p && v.is_empty()) {}",
            "if !p && v.is_empty() {}",
            "if p && !v.is_empty() {}",
            "match a { 1 if !p => {} _ => {} }",
        ],
    );
}

#[test]
fn a_deleted_statement_leaves_what_inference_and_closures_need() {
    let source = function(
        "v.clear();\nlet mut all = Vec::new();\nall.push(1);\nlet b;\nb = 1;\nlet c = move || { g(s); };",
    );
    makes(
        "SDL",
        &source,
        &[
            "- v.clear();",
            "if false { all.push(1); }",
            "let c = move || { if false { g(s); } };",
        ],
    );
}

#[test]
fn fields_accessors_and_overrides_stand_in_for_each_other() {
    let source = "pub struct N { left: Link, right: Link, low: u8, high: u8 }\nimpl N {\n\
        fn low(&self) -> u8 { self.low }\nfn high(&self) -> u8 { self.high }\n\
        fn set_low(&mut self, it: u8) {}\nfn set_high(&mut self, it: u8) {}\n\
        fn f(&mut self) {\nlet old = self.left.take();\nself.set_low(self.high());\n}\n}\n\
        trait T { fn g(&self) -> u8 { 0 } fn h(&self); }\nimpl T for N {\n/// One.\nfn g(&self) -> u8 { 1 } fn h(&self) {}\n}";
    makes("PRV", source, &["let old = self.right.take();"]);
    makes("EAM", source, &["self.set_low(self.low());"]);
    makes("EMM", source, &["self.set_high(self.high());"]);
    makes("IOD", source, &["fn h(&self) {}"]);
}
