//! Line ends, comments and literals leave the IR and its positions alone.

use crate::{CONSTRUCTS, calls, lower};
use threadchart_ir::*;

#[test]
fn every_kind_of_line_end_gives_the_same_listing() {
    for text in CONSTRUCTS {
        let commented = text.replace(";\n", "; // it's \"done\" /*\n");
        let expected = listing(&lower(text), text);
        for line_end in ["\n", "\r\n", "\r"] {
            let text = commented.replace('\n', line_end);
            assert_eq!(listing(&lower(&text), &text), expected);
        }
    }
}

#[test]
fn spans_point_into_the_original_text() {
    let text = "\u{feff}class A { /* é */ void f() {\r\n\t\tqueue // \"\r\n\t\t\t.put(\"é\\\\\", '\\'');\r\n} }";
    let ir = lower(text);
    assert!(ir.gaps.is_empty());
    let call = ir.functions[1].body.instructions.last().unwrap();
    assert_eq!(
        call.span.text(text),
        &text[text.find("queue").unwrap()..text.find(';').unwrap()]
    );
    assert_eq!(call.at as usize, text.find("put").unwrap());
    assert_eq!(ir.texts[0].text(text), "é\\\\");
    assert_eq!(ir.functions[1].name_span.text(text), "f");
}

#[test]
fn a_unicode_escape_in_a_name_is_its_letter() {
    let ir = lower(r"class A { void f() { \u0074ak\uu0065(); } }");
    assert!(ir.gaps.is_empty());
    assert_eq!(calls(&ir), ["f:take"]);
}

#[test]
fn a_module_declaration_is_empty() {
    let ir = lower("import a.B; open module a.b { requires transitive c; exports a.b; }");
    assert_eq!(listing(&ir, ""), "\n");
}

#[test]
fn a_table_keeps_only_what_is_computed() {
    let numbers = "1, -0x2f, (byte) 3, // row\n".repeat(10_000);
    let rows = "{\"a\", \"b\" + \"c\" + \"d\"},\n".repeat(10_000);
    let ir = lower(&format!(
        "class A {{ static Object[] t = {{ {numbers} first(), 4, {rows} \"e\" + \"f\" + \"g\".trim() }}; }}"
    ));
    assert!(ir.gaps.is_empty());
    assert_eq!(calls(&ir), [":first", ":trim"]);
    assert!(ir.functions[0].body.instructions.len() < 10);
}
