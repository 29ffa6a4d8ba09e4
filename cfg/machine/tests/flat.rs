//! Mealy DOT and .aut: their dialects, their errors and their round trips.

use threadchart_machine::{
    FlatStateId, FlatStates, Mealy, MealyBuilder, MealyTransition, ReadErrorKind, read_aut,
    read_mealy_dot, write_aut, write_mealy_dot,
};

/// The initial state, and then each transition, sorted.
fn listing(machine: &Mealy) -> Vec<String> {
    let name = |state| machine.states.name(state);
    let mut lines = Vec::from_iter(machine.transitions().iter().map(|it| {
        let outputs = Vec::from_iter(machine.output_names(it.response)).join("‖");
        let input = &machine.inputs[it.input];
        format!(
            "{} {input} → {outputs} {}",
            name(it.source),
            name(it.target)
        )
    }));
    lines.sort();
    lines.insert(0, name(machine.initial).into_owned());
    lines
}

fn dot(text: &str) -> Vec<String> {
    listing(&read_mealy_dot(text).unwrap())
}

fn aut(text: &str) -> (Vec<String>, Option<String>) {
    let (machine, note) = read_aut(text).unwrap().to_mealy_with_note();
    (listing(&machine), note)
}

#[test]
fn labels_are_read_as_tools_and_people_write_them() {
    for (label, expected) in [
        (r#""a/x""#, &["a → x"][..]),
        (r#"" a / x , y ""#, &["a → x‖y"]),
        (r#""a/""#, &["a → "]),
        (
            r#""SYN(V,V,0)/ACK(N,0),RST[1/2]""#,
            &["SYN(V,V,0) → ACK(N,0)‖RST[1/2]"],
        ),
        (r#""a/B|C & D""#, &["a → B|C & D"]),
        (r#""a/x / y""#, &["a → x / y"]),
        (r#""a :(/x,y""#, &["a :( → x‖y"]),
        (r#""a, b/x""#, &["a → x", "b → x"]),
        (r#""a/x\nb/y,z\l""#, &["a → x", "b → y‖z"]),
        (r#""a/x, b/y""#, &["a → x", "b → y"]),
        (r#""a/x; b/y""#, &["a → x", "b → y"]),
        (r#""a /\n x""#, &["a → x"]),
        (r#""a\/b/\"x\"""#, &["a/b → \"x\""]),
        ("\"a/\" + \"x\\\r\ny\"", &["a → xy"]),
        (
            "<a | b<br />Alert (1, 2) / Closed>",
            &["a → Alert (1, 2) / Closed", "b → Alert (1, 2) / Closed"],
        ),
        (
            "<<b>a&lt;1</b>/x<BR/>b/y &amp; z>",
            &["a<1 → x", "b → y & z"],
        ),
        (
            "<<table><tr><td>a</td><td>/</td><td>x</td></tr>\n<tr><td>b/</td></tr></table>>",
            &["a → x", "b → "],
        ),
    ] {
        let read = dot(&format!(
            "digraph {{ __start0 -> p; p -> q [label={label}] }}"
        ));
        let expected = Vec::from_iter(expected.iter().map(|it| format!("p {it} q")));
        assert_eq!(read[1..], expected, "{label}");
    }
}

#[test]
fn the_whole_language_is_read() {
    let text = "\u{feff}# generated\r\n/* a\n door */ strict DiGraph \"a b\" {\r\n\
        rankdir=LR; graph [size=\"8,5\"] node [shape=circle]\n\
        entry [shape=point] entry -> \"shut\" // initial\n\
        shut:n -> öpen:s:e [color=red; label=\"push/\"][weight=-1.5]\n\
        subgraph cluster { edge [label=\"kick/bang\"] {shut öpen} -> 3 -> 3 }\n\
        shut -> 3 [style=invis] }\n";
    let expected = [
        "shut",
        "3 kick → bang 3",
        "shut kick → bang 3",
        "shut push →  öpen",
        "öpen kick → bang 3",
    ];
    assert_eq!(dot(text), expected);
    assert_eq!(dot("digraph { a; b [initial=true] }"), ["b"]);
}

#[test]
fn a_bad_dot_file_has_a_line_and_a_cause() {
    for (text, line, cause) in [
        ("", 1, "expected `digraph`"),
        ("\ngraph { a -- b }", 2, "found `graph`"),
        ("digraph {\n}", 1, "no state"),
        ("digraph {\na -> b [label=\"a/x\"] }", 1, "`__start0 -> a`"),
        (
            "digraph { __start0 -> a\n__start1 -> b }",
            2,
            "both a and b",
        ),
        (
            "digraph { __start0 -> a\na -> b }",
            2,
            "a -> b: the edge has no",
        ),
        (
            "digraph { __start0 -> a\n\na -> b [label=go] }",
            3,
            "\"go\" has no `/`",
        ),
        (
            "digraph { __start0 -> a\na -> b [label=\"/x\"] }",
            2,
            "no input",
        ),
        (
            "digraph { __start0 -> a\na -> __start0 [label=\"a/x\"] }",
            2,
            "start marker",
        ),
        ("digraph {\na -> b [label=\"a/x]\n}", 2, "closing quote"),
        ("digraph {\na -> b [label=<a/x]\n}", 2, "closing `>`"),
        ("digraph {\na -> ;\n}", 2, "the edge's target"),
        ("digraph {\n/* a\n}", 2, "`*/`"),
        ("digraph {\na\n\n", 2, "the end of the file"),
        ("digraph { __start0 -> a }\ndigraph {}", 2, "nothing after"),
    ] {
        let error = read_mealy_dot(text).unwrap_err();
        assert!(
            error.line == line && error.cause.contains(cause),
            "{text}: {error}"
        );
    }
    let deep = format!("digraph {}", "{".repeat(100_000));
    assert_eq!(
        read_mealy_dot(&deep).unwrap_err().kind,
        ReadErrorKind::Limit
    );
}

#[test]
fn any_symbol_survives_both_formats() {
    let symbols = [
        "a", "a/b", "a,b", "f(a,b)", "(", ")", "\\", "\\n", "\"", "\\\"", " a ", "a\nb", "&amp;",
        "a|b", "a;b", "<b>", "é", "?a", "!a",
    ];
    let mut builder = MealyBuilder::default();
    for (first, second) in symbols.iter().flat_map(|a| symbols.map(|b| (a, b))) {
        let (input, response) = (builder.input(first), builder.response([second, first]));
        let [source, target] = [1, 0].map(FlatStateId::new);
        builder.add(MealyTransition {
            source,
            input,
            response,
            target,
        });
    }
    let mut machine = builder.finish(FlatStates::Numbered(2), FlatStateId::new(1));
    let mut text = Vec::new();
    write_aut(&machine.to_lts(), &mut text).unwrap();
    assert_eq!(
        aut(str::from_utf8(&text).unwrap()),
        (listing(&machine), None)
    );

    machine.states = FlatStates::Named(
        ["node", "a \"b\" \\"]
            .map(String::from)
            .into_iter()
            .collect(),
    );
    text.clear();
    write_mealy_dot(&machine, &mut text).unwrap();
    assert_eq!(dot(str::from_utf8(&text).unwrap()), listing(&machine));
}

#[test]
fn aut_labels_become_inputs_and_outputs() {
    let plain = aut("\u{feff}des(1,2,2)\r\n\r\n(0, \"f(1, 2)\", 1)\r\n( 1,go ,0 )\r\n");
    assert_eq!(plain.0, ["s1", "s0 f(1, 2) →  s1", "s1 go →  s0"]);
    assert_eq!(
        aut("des (0, 1, 1)\n(0, \"a/x,y\", 0)").0,
        ["s0", "s0 a → x‖y s0"]
    );
    let marked = "des (0, 5, 5)\n(0,?coin,1)\n(1,push?,2)\n(2,!tea,3)\n(3,i,4)\n(4,!bell,0)";
    let marked = aut(marked);
    assert_eq!(marked.0, ["s0", "s0 coin →  s1", "s1 push → tea‖bell s0"]);
    assert_eq!(marked.1, None);
}

#[test]
fn marks_that_make_no_machine_stay_in_the_inputs() {
    for (rows, why) in [
        ("(0,?a,1)\n(1,!x,1)", "go round"),
        ("(0,!x,1)\n(1,?a,0)", "before any input"),
        ("(0,?a,1)\n(0,!x,0)", "s0 can both"),
        ("(0,?a,1)\n(1,b,0)", "`b` has neither"),
    ] {
        let (lines, note) = aut(&format!("des (0, 2, 2)\n{rows}"));
        assert!(note.unwrap().contains(why), "{rows}");
        assert!(lines.len() == 3 && lines.concat().contains("?a"));
    }
}

#[test]
fn a_bad_aut_file_has_a_line_and_a_cause() {
    for (text, line, cause) in [
        ("", 1, "expected `des"),
        ("\ndes (0, 1)", 2, "expected `des"),
        ("des (2, 0, 2)", 1, "no state 2"),
        ("des (0, 1, 2)\n\n(0, a, 2)", 3, "no state 2"),
        ("des (0, 1, 2)\n(0, \"a, 1)", 2, "expected `(SOURCE"),
        (
            "des (0, 2, 2)\n(0, a, 1)",
            1,
            "counts 2 transitions, and the file has 1",
        ),
        ("des (0, 0, 99999999999)", 1, "limit"),
    ] {
        let error = read_aut(text).unwrap_err();
        assert!(
            error.line == line && error.cause.contains(cause),
            "{text}: {error}"
        );
    }
}
