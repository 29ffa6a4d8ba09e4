//! The files that a chart is written to.

use crate::source::java;
use threadchart_machine::*;

const GATE: &str = r#"
    static final Object gate = new Object();
    public static void main(String[] a) {
        synchronized (gate) { }
    }
"#;

fn written(
    chart: &Statechart,
    write: fn(&Statechart, &mut Vec<u8>) -> std::io::Result<()>,
) -> String {
    let mut bytes = Vec::new();
    write(chart, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn formats(chart: &Statechart) -> [(&'static str, String); 5] {
    [
        ("pcml", written(chart, |it, out| write_pcml(it, out))),
        ("scxml", written(chart, |it, out| write_scxml(it, out))),
        ("json", written(chart, |it, out| write_json(it, out))),
        ("dot", written(chart, |it, out| write_dot(it, out))),
        ("mermaid", written(chart, |it, out| write_mermaid(it, out))),
    ]
}

#[test]
fn each_format_shows_the_whole_chart() {
    for (name, text) in formats(&java(GATE).chart()) {
        insta::assert_snapshot!(name, text);
    }
}

#[test]
fn the_users_text_stays_text() {
    let source = java(
        "public static void main(String[] a) {
            new Thread(() -> System.exit(1), \"1 </state>&é\").start();
            System.out.println(\"]]><b>\\\"; }\u{1} --> direction LR\");
        }",
    );
    let [pcml, scxml, json, dot, mermaid] = formats(&source.chart()).map(|it| it.1);
    let shown = "System.out.println(\"]]><b>\\\"; }\u{fffd} --> direction LR\")";
    for text in [pcml, scxml] {
        let document = roxmltree::Document::parse(&text).unwrap();
        let attributes = document.descendants().flat_map(|it| it.attributes());
        let values: Vec<_> = attributes.map(|it| it.value()).collect();
        assert!(values.contains(&shown), "{text}");
        assert!(values.contains(&"x1_state_running"), "{text}");
    }
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    let states = json["states"].as_array().unwrap();
    assert!(states.iter().any(|it| it["description"] == shown));
    assert!(dot.contains(r#"(\"]]><b>\\\"; }"#), "{dot}");
    assert!(
        !mermaid.contains("<b>") && !mermaid.contains("direction LR"),
        "{mermaid}"
    );
}

#[test]
fn an_empty_chart_is_well_formed() {
    let [pcml, scxml, ..] = formats(&Statechart::default()).map(|it| it.1);
    for text in [pcml, scxml] {
        let document = roxmltree::Document::parse(&text).unwrap();
        let mut attributes = document.descendants().flat_map(|it| it.attributes());
        assert!(attributes.any(|it| it.value() == "ROOT"));
    }
}
