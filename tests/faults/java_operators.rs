//! Exactly the mutants that each operator makes of Java.

use crate::subject::makes;

fn method(statements: &str) -> String {
    format!(
        "class A {{\nint n; final int fixed = 1; int[] all;\nvoid f(int a, long b, String s, Object o, boolean p) {{\n{statements}\n}}\n}}"
    )
}

#[test]
fn arithmetic_keeps_its_operands_and_spares_strings() {
    makes(
        "AORB",
        &method("n = 2 - a * 1;\ns = s + a;"),
        &[
            "n = 2 + a * 1;",
            "n = 2 * (a * 1);",
            "n = 2 / (a * 1);",
            "n = 2 % (a * 1);",
            "n = 2 - (a + 1);",
            "n = 2 - (a - 1);",
            "n = 2 - a % 1;",
        ],
    );
    makes(
        "AORB",
        &method("n = a+-n;"),
        &["n = a- -n;", "n = a* -n;", "n = a/ -n;", "n = a% -n;"],
    );
    makes(
        "ASRS",
        &method("n += 0;\ns += a;\nb >>= 2;"),
        &["n *= 0;", "b <<= 2;", "b >>>= 2;"],
    );
    makes(
        "SOR",
        &method("n = a << 2;\nn = a << 0;"),
        &["n = a >> 2;", "n = a >>> 2;"],
    );
    makes(
        "LOR",
        &method("n = a & n | 0;"),
        &["n = a | n | 0;", "n = a ^ n | 0;", "n = a & n & 0;"],
    );
}

#[test]
fn unary_operators_are_deleted_and_inserted() {
    makes(
        "AODU",
        &method("n = -a;\nn = -0;\nn = -2147483648;"),
        &["n = a;"],
    );
    makes("LOD", &method("n = ~a;"), &["n = a;"]);
    makes("AOIU", &method("n = 1-a;\ns = s;"), &["n = 1-(-a);"]);
    makes(
        "LOI",
        &method("all[a] = all.length;"),
        &["all[~a] = all.length;"],
    );
}

#[test]
fn steps_are_not_put_where_nothing_sees_them_or_javac_forbids_them() {
    makes(
        "AOIS",
        &method("g(a);\ng(a, fixed);"),
        &[
            "g(++a);",
            "g(a++);",
            "g(--a);",
            "g(a--);",
            "g(++a, fixed);",
            "g(--a, fixed);",
        ],
    );
    makes("AOIS", &method("g(b);\ng(() -> h(b));"), &[]);
    makes(
        "AORS",
        &method("n++;\nall[--a] = 0;\ng(b++);"),
        &["n--;", "all[++a] = 0;"],
    );
    makes("AODS", &method("n++;\nall[n++] = 0;"), &["all[n] = 0;"]);
}

#[test]
fn comparisons_fit_their_types_and_differ_from_the_original() {
    makes(
        "ROR",
        &method("p = a < b;\np = o == null;"),
        &[
            "p = a <= b;",
            "p = a > b;",
            "p = a >= b;",
            "p = a == b;",
            "p = a != b;",
            "p = o != null;",
        ],
    );
    makes(
        "ROR",
        &method("p = all.length > 0;"),
        &[
            "p = all.length < 0;",
            "p = all.length <= 0;",
            "p = all.length >= 0;",
            "p = all.length == 0;",
        ],
    );
    makes(
        "ROR",
        &method("n = a > n ? a : n;"),
        &[
            "n = a < n ? a : n;",
            "n = a <= n ? a : n;",
            "n = a == n ? a : n;",
            "n = a != n ? a : n;",
        ],
    );
}

#[test]
fn logic_leaves_patterns_their_scope() {
    let source = method(
        "if (p || !g() && a < b) {}\nif (!(o instanceof String t) || t.isEmpty()) {}\nwhile (true) {}",
    );
    makes(
        "COR",
        &source,
        &[
            "if (p && (!g() && a < b)) {}",
            "if (p || (!g() || a < b)) {}",
        ],
    );
    makes("COD", &source, &["if (p || g() && a < b) {}"]);
    makes(
        "COI",
        &source,
        &[
            "if (!(p || !g() && a < b)) {}",
            "if (!p || !g() && a < b) {}",
            "if (p || !(!g() && a < b)) {}",
            "if (!(o instanceof String t) || !t.isEmpty()) {}",
        ],
    );
}

#[test]
fn logic_that_assigns_a_blank_local_keeps_its_shape() {
    let source = method("int c;\nif (p && (c = a) > 0) n = c;");
    makes("COR", &source, &[]);
    makes("COI", &source, &["if (!p && (c = a) > 0) n = c;"]);
}

#[test]
fn a_deleted_statement_leaves_what_javac_needs() {
    let source = method("int c;\nc = 1;\nn = c;\nif (p) g();\ntry { g(); } catch (Exception e) {}");
    makes(
        "SDL",
        &source,
        &[
            "- n = c;",
            "if (p) {}",
            "try { if (false) g(); } catch (Exception e) {}",
        ],
    );
}

#[test]
fn references_are_exchanged_for_others_of_their_type() {
    let source = "class A {\nA left, right; String name;\nvoid f(A other) {\nleft = other;\nA next = other.left;\n}\n}";
    makes("PRV", source, &["left = right;", "A next = other.right;"]);
    let source = "class A {\nint n;\nvoid f(int n) {\nthis.n = n;\n}\n}";
    makes("JTD", source, &["n = n;"]);
    makes("JTI", source, &["this.n = this.n;"]);
}

#[test]
fn fields_lose_and_gain_what_they_can_do_without() {
    let source = "class A<T> {\nprivate int a = 1;\nint b = 0;\nT c;\nfinal int d = 2;\nstatic int e;\nstatic int f;\n\
        static void g() { f++; }\nA() {\na = b;\n}\n}";
    makes(
        "JSI",
        source,
        &["private static int a = 1;", "static int b = 0;"],
    );
    makes("JSD", source, &["int e;"]);
    makes("JID", source, &["private int a;"]);
    makes("JDC", source, &["- A() { a = b; }"]);
}

#[test]
fn accessors_and_overloads_stand_in_for_each_other() {
    let source = "class A {\nint getX() { return 1; }\nint getY() { return 2; }\nlong getZ() { return 3; }\n\
        void setX(int x) {}\nvoid setY(int y) {}\nvoid put(int a) {}\nvoid put(int a, int b) { g(); }\n\
        void f(A other) {\nother.setX(getX());\nput(1, 2);\n}\n}";
    makes("EAM", source, &["other.setX(getY());"]);
    makes("EMM", source, &["other.setY(getX());"]);
    makes("OAN", source, &["put(1);"]);
    makes("OMR", source, &["void put(int a, int b) { put(a); }"]);
}

#[test]
fn only_an_override_with_something_under_it_is_touched() {
    let source = "abstract class B { void f() {} abstract void g(); }\nclass A extends B {\n\
        void f() { super.f(); g(); }\nvoid g() { f(); }\n}";
    makes("IOD", source, &["- void f() { super.f(); g(); }"]);
    makes("ISD", source, &["void f() { f(); g(); }"]);
    makes("ISI", source, &["void g() { super.f(); }"]);
}
