//! A syntax error gives one gap, and costs only its construct.

use crate::{CONSTRUCTS, calls, lower};
use threadchart_ir::LineIndex;

const SOUND: &str = "\
class Station {
    void first(int a, int b) {
        open();
        if (a > b) {
            send(a, \"text\");
        } else {
            int c = count();
        }
        later(() -> {
            work();
        });
    }

    void second() {
        close();
    }
}
";

/// Replaces a piece of the sound file, and checks the gap's line and the calls that are lost.
#[track_caller]
fn damage(sound: &str, broken: &str, line: u32, lost: &[&str]) {
    let text = SOUND.replacen(sound, broken, 1);
    let (ir, lines) = (lower(&text), LineIndex::new(&text));
    let gaps: Vec<_> = ir
        .gaps
        .iter()
        .map(|gap| lines.position(&text, gap.span.start).line)
        .collect();
    assert_eq!(gaps, [line]);
    let (mut missing, kept) = (calls(&lower(SOUND)), calls(&ir));
    missing.retain(|call| !kept.contains(call));
    assert_eq!(missing, lost);
    assert_eq!(ir.types.len(), 1);
}

#[test]
fn a_missing_closing_brace() {
    damage("} else", "else", 5, &[]);
    damage("count();\n        }", "count();", 7, &[]);
    damage("});\n    }", "});", 11, &[]);
    damage("    }\n}", "", 15, &[]);
}

#[test]
fn a_missing_or_spare_opening_brace() {
    damage("b) {\n        open", "b)\n        open", 2, &[]);
    damage("> b) {", "> b)", 4, &[]);
    damage("Station {", "Station", 1, &[]);
    damage("open();", "open();\n        }", 4, &[]);
}

#[test]
fn a_missing_parenthesis_semicolon_or_quote() {
    damage("> b)", "> b", 4, &[]);
    damage("if (", "if ", 4, &[]);
    damage("});", "};", 11, &[]);
    damage("second(", "second", 14, &[]);
    damage("open();", "open()", 3, &[]);
    damage("text\"", "text", 5, &[]);
}

#[test]
fn a_broken_statement() {
    damage("int c = count();", "int c = ;", 7, &["first:count"]);
    damage("open();", "open(); # ? ;", 3, &[]);
    damage("a, \"text\"", "a \"text\"", 5, &[]);
}

#[test]
fn a_broken_header_keeps_its_block() {
    damage("a > b", "a > > b c", 4, &[]);
    damage("int a, int b", "int a int b,", 2, &[]);
    damage("Station {", "Station extends {", 1, &[]);
    damage("later(()", "later(a b ()", 9, &["first:later"]);
}

#[test]
fn any_cut_or_hole_gives_a_well_formed_result() {
    for text in CONSTRUCTS {
        for at in (1..text.len()).step_by(29) {
            lower(&text[..at]);
            lower(&text[at..]);
            lower(&format!(
                "{}{}",
                &text[..at],
                text.get(at + 3..).unwrap_or("")
            ));
        }
    }
}

#[test]
fn an_unclosed_monitor_is_left_at_a_whole_character() {
    for ending in ["é", "f();\n\u{a0}", "f(); é"] {
        lower(&format!(
            "class A {{ void f() {{ synchronized (this) {{ {ending}"
        ));
    }
}
