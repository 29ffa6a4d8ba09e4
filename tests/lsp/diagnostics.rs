//! Findings: what they say, where they are, and how they get to the client.

use crate::common::{Tree, fixture};
use crate::editor::{Editor, IN_ORDER, REVERSED, add_deadlock, bank, folder};
use serde_json::{Value, json};

const PUBLISH: &str = "textDocument/publishDiagnostics";
pub const DEADLOCK: &str = "Auditor.java lock-order-cycle";

#[test]
fn they_are_the_findings_of_check() {
    let cases = Tree::copy_of(&fixture("cases/check"));
    let files = cases
        .files()
        .into_iter()
        .filter(|it| it.ends_with(".java") || it.ends_with(".rs"));
    let tree = Tree::new(&[]);
    let mut expected = Vec::new();
    let mut folders = Vec::new();
    let place = |file: &str, at: &Value| {
        format!("{file}:{}:{} {}", at["line"], at["column"], at["message"])
    };
    for (index, file) in files.step_by(16).enumerate() {
        let name = index.to_string();
        tree.write(
            format!("{name}/{}", file.rsplit('/').next().unwrap()),
            cases.read(&file),
        );
        folders.push(folder(&tree, &name));
        for finding in tree.json(&["check", &name, "--fail-on", "never"])["findings"]
            .as_array()
            .unwrap()
        {
            let places = [finding]
                .into_iter()
                .chain(finding["related"].as_array().unwrap());
            let places = Vec::from_iter(places.map(|it| place(it["file"].as_str().unwrap(), it)));
            expected.push(format!(
                "{} {} {places:#?}",
                finding["rule"], finding["severity"]
            ));
        }
    }
    let capabilities = json!({"general": {"positionEncodings": ["utf-32"]}});
    let mut editor = Editor::with(
        &tree,
        json!({"workspaceFolders": folders, "capabilities": capabilities}),
    );
    editor.settle();
    let place = |file: &str, range: &Value, message: &Value| {
        let [line, column] =
            ["line", "character"].map(|it| range["start"][it].as_u64().unwrap() + 1);
        assert_ne!(editor.under(file, range), "");
        place(
            file,
            &json!({"line": line, "column": column, "message": message}),
        )
    };
    let mut found = Vec::new();
    for (file, it) in editor
        .shown
        .iter()
        .flat_map(|(file, all)| all.iter().map(move |it| (file, it)))
    {
        let related = it["relatedInformation"].as_array().unwrap().iter();
        let related = related.map(|it| {
            place(
                &editor.file_of(&it["location"]["uri"]),
                &it["location"]["range"],
                &it["message"],
            )
        });
        let places = Vec::from_iter(
            [place(file, &it["range"], &it["message"])]
                .into_iter()
                .chain(related),
        );
        let severity = ["error", "warning", "note"][it["severity"].as_u64().unwrap() as usize - 1];
        found.push(format!("{} {severity:?} {places:#?}", it["code"]));
    }
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
    assert!(found.len() >= 5, "{found:?}");
}

#[test]
fn an_unsaved_edit_changes_the_findings_of_another_file() {
    let tree = bank();
    let mut editor = Editor::new(&tree, json!({}));
    let published = |editor: &mut Editor| {
        let all = editor.settle().take(PUBLISH);
        Vec::from_iter(
            all.iter()
                .map(|it| format!("{} {}", editor.file_of(&it["uri"]), it["version"])),
        )
    };
    editor.open("Teller.java");
    assert_eq!(published(&mut editor), ["Teller.java 1"]);

    editor.replace("Teller.java", IN_ORDER, REVERSED);
    assert_eq!(
        published(&mut editor),
        ["Auditor.java null", "Teller.java 2"]
    );
    assert_eq!(editor.codes(), [DEADLOCK]);
    editor.replace("Teller.java", "{ } }", "{ } } // moves nothing");
    assert_eq!(published(&mut editor), ["Teller.java 3"]);

    editor.replace("Teller.java", "{ } }", "{ int x = ; } }");
    assert_eq!(
        editor.codes(),
        [DEADLOCK],
        "half-typed code keeps its findings"
    );
    editor.close("Teller.java");
    assert_eq!(editor.codes(), [""; 0]);

    // A file that was never saved counts too.
    editor.open_with(
        "Fixes.java",
        &std::fs::read_to_string(fixture("lsp/fixes/Fixes.java")).unwrap(),
    );
    assert!(
        editor
            .codes()
            .contains(&"Fixes.java thread-misuse".to_owned())
    );
}

#[test]
fn ranges_cover_the_operation_however_text_is_saved_and_counted() {
    let tree = Tree::new(&[]);
    let folders = ["crlf", "cr", "bom", "latin 1 %ü#"];
    for name in folders {
        add_deadlock(&tree, name);
        for file in ["Auditor.java", "Teller.java"].map(|it| format!("{name}/{it}")) {
            let text = tree.read(&file);
            let bytes = match name {
                "crlf" => text.replace('\n', "\r\n").into_bytes(),
                "cr" => text.replace('\n', "\r").into_bytes(),
                "bom" => format!("\u{feff}{text}").into_bytes(),
                _ => text
                    .chars()
                    .filter_map(|it| u8::try_from(it).ok())
                    .collect(),
            };
            tree.write(&file, bytes);
        }
    }
    for encoding in ["utf-8", "utf-16", "utf-32"] {
        let params = json!({
            "workspaceFolders": folders.map(|it| folder(&tree, it)),
            "capabilities": {"general": {"positionEncodings": ["ebcdic", encoding]}},
        });
        let mut editor = Editor::with(&tree, params);
        assert_eq!(editor.offer["positionEncoding"], encoding);
        let assert_placed = |editor: &mut Editor, name: &str| {
            let file = format!("{name}/Auditor.java");
            let finding = editor.settle().shown[&file][0].clone();
            assert_eq!(
                editor.under(&file, &finding["range"]),
                "synchronized (Bank.LEDGER)",
                "{name}, {encoding}"
            );
            let related = finding["relatedInformation"].as_array().unwrap();
            let quoted = Vec::from_iter(related.iter().map(|it| editor.quote(&it["location"])));
            assert!(
                quoted.contains(&"Teller.java:3 synchronized (Bank.ACCOUNTS)".to_owned()),
                "{quoted:?}"
            );
        };
        for name in folders {
            // Only the editor knows how many bytes of UTF-8 a Latin-1 letter will take.
            if encoding != "utf-8" || !name.starts_with("latin") {
                assert_placed(&mut editor, name);
            }
            let [auditor, teller] =
                ["Auditor.java", "Teller.java"].map(|it| format!("{name}/{it}"));
            for file in [&auditor, &teller] {
                let mark = if name == "bom" { "\u{feff}" } else { "" };
                editor.open_with(file, &format!("{mark}{}", editor.text(file)));
            }
            editor.replace(&auditor, "class", "/* 🛰 */ class");
            assert_placed(&mut editor, name);
            editor.replace(&teller, REVERSED, IN_ORDER);
            assert!(!editor.settle().shown.contains_key(&auditor));
        }
    }
}

#[test]
fn a_client_that_pulls_is_never_pushed_to() {
    let tree = bank();
    let pulls = json!({"diagnostic": {"relatedDocumentSupport": true}});
    let pull = |editor: &mut Editor, file: &str, previous: &Value| {
        let params = json!({"textDocument": editor.document(file), "previousResultId": previous});
        editor.request("textDocument/diagnostic", params)
    };
    let refreshes = json!({"diagnostics": {"refreshSupport": true}});
    let mut editor = Editor::new(
        &tree,
        json!({"textDocument": pulls, "workspace": refreshes}),
    );
    assert_eq!(
        editor.offer["diagnosticProvider"]["interFileDependencies"],
        true
    );
    editor.open("Teller.java");
    let clean = pull(&mut editor, "Auditor.java", &Value::Null);
    assert_eq!(clean["items"], json!([]));
    assert_eq!(
        pull(&mut editor, "Auditor.java", &clean["resultId"])["kind"],
        "unchanged"
    );
    assert!(editor.take("workspace/diagnostic/refresh").is_empty());

    editor.replace("Teller.java", IN_ORDER, REVERSED);
    let found = pull(&mut editor, "Auditor.java", &clean["resultId"]);
    assert_eq!(found["items"][0]["code"], "lock-order-cycle");
    assert_eq!(editor.take("workspace/diagnostic/refresh").len(), 1);
    let all = editor.request("workspace/diagnostic", json!({"previousResultIds": []}));
    assert_eq!(all["items"][0]["items"], found["items"]);
    assert_eq!(all["items"][1]["version"], 2);

    editor.replace("Teller.java", REVERSED, IN_ORDER);
    let known = json!([{"uri": all["items"][0]["uri"], "value": found["resultId"]}]);
    let all = editor.request("workspace/diagnostic", json!({"previousResultIds": known}));
    assert_eq!(editor.file_of(&all["items"][0]["uri"]), "Auditor.java");
    assert_eq!(all["items"][0]["items"], json!([]));
    assert!(editor.take(PUBLISH).is_empty());

    // One that cannot be told to pull again gets the other file with its answer.
    let mut editor = Editor::new(&tree, json!({"textDocument": pulls}));
    editor.open("Teller.java");
    editor.replace("Teller.java", IN_ORDER, REVERSED);
    let answer = pull(&mut editor, "Teller.java", &Value::Null);
    let others = answer["relatedDocuments"].as_object().unwrap();
    assert_eq!(
        Vec::from_iter(others.values().map(|it| &it["items"][0]["code"])),
        ["lock-order-cycle"]
    );

    // Or pushes, if it takes them.
    let editor = Editor::new(
        &tree,
        json!({"textDocument": {"diagnostic": {}, "publishDiagnostics": {}}}),
    );
    assert_eq!(editor.offer.get("diagnosticProvider"), None);
}
