//! The life of a session, and messages that are wrong.

use crate::diagnostics::DEADLOCK;
use crate::editor::{Editor, IN_ORDER, REVERSED, bank};
use serde_json::{Value, json};

const PARSE_ERROR: i64 = -32700;
const INVALID_REQUEST: i64 = -32600;
const METHOD_NOT_FOUND: i64 = -32601;
const INVALID_PARAMS: i64 = -32602;
const NOT_INITIALIZED: i64 = -32002;
const CANCELLED: i64 = -32800;

#[track_caller]
fn assert_refused(editor: &mut Editor, id: impl Into<Value>, code: i64) {
    let response = editor.response();
    assert_eq!(
        (&response["id"], &response["error"]["code"]),
        (&id.into(), &code.into())
    );
}

#[test]
fn a_bad_message_costs_only_itself() {
    let tree = bank();
    let mut editor = Editor::new(&tree, json!({}));
    editor.open("Teller.java");
    for (body, code) in [
        ("{\"id\": 1, ", PARSE_ERROR),
        ("", PARSE_ERROR),
        ("[]", INVALID_REQUEST),
        ("7", INVALID_REQUEST),
    ] {
        editor.frame(body);
        assert_refused(&mut editor, Value::Null, code);
    }
    let frames: [&[u8]; 4] = [
        b"Content-Length: many\r\n\r\n{}",
        b"Content-Length: 99999999999999\r\n\r\n{}",
        b"Content-Length: 2\r\n\r\n\xff\xfe",
        b"No such header\r\n\r\n{}",
    ];
    for frame in frames {
        editor.write(frame);
        assert_refused(&mut editor, Value::Null, PARSE_ERROR);
        editor.settle();
    }
    editor.frame(r#"{"id": "seven", "method": 7}"#);
    assert_refused(&mut editor, "seven", INVALID_REQUEST);
    let requests = [
        ("textDocument/rename", METHOD_NOT_FOUND),
        ("textDocument/hover", INVALID_PARAMS),
        ("workspace/executeCommand", INVALID_PARAMS),
        ("initialize", INVALID_REQUEST),
    ];
    for (method, code) in requests {
        let id = editor.ask(method, json!({"command": "none"}));
        assert_refused(&mut editor, id, code);
    }

    editor.notify("no/suchNotice", Value::Null);
    editor.notify("textDocument/didOpen", json!(3));
    let at = |line: u32| json!({"line": line, "character": 999});
    let document = json!({"uri": editor.document("Teller.java")["uri"], "version": 1});
    for (start, end) in [(at(2), at(0)), (at(998), at(999))] {
        let changes = json!([{"range": {"start": start, "end": end}, "text": "// at the end"}]);
        editor.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": changes}),
        );
    }
    let far = json!({"textDocument": document, "position": at(u32::MAX)});
    assert_eq!(editor.request("textDocument/hover", far), Value::Null);
    assert_eq!(editor.take("window/logMessage").len(), 2);
    editor.replace("Teller.java", IN_ORDER, REVERSED);
    assert_eq!(editor.codes(), [DEADLOCK]);

    // The text that comes with a save wins over what the edits came to.
    editor.notify(
        "textDocument/didSave",
        json!({"textDocument": document, "text": tree.read("Teller.java")}),
    );
    assert_eq!(editor.codes(), [""; 0]);
}

#[test]
fn queued_edits_cost_one_analysis_and_a_queued_request_can_be_cancelled() {
    let tree = bank();
    let mut editor = Editor::new(&tree, json!({"window": {"workDoneProgress": true}}));
    editor.open("Teller.java");
    let progress = editor.settle().take("$/progress");
    assert_eq!(
        [&progress[0]["value"]["kind"], &progress[1]["value"]["kind"]],
        ["begin", "end"]
    );
    assert_eq!(
        editor.take("window/workDoneProgress/create")[0]["token"],
        progress[0]["token"]
    );
    editor.heard.clear();

    // No pipe holds the answer, so the server takes nothing more until that is read. And once the
    // last notification is written, all before it are in the server's queue.
    let flood = "x".repeat(1 << 20);
    let blocker = editor.ask(&flood, Value::Null);
    for _ in 0..10 {
        editor.replace("Teller.java", "public", "public ");
    }
    let params = json!({"textDocument": editor.document("Teller.java")});
    let withdrawn = editor.ask("textDocument/codeLens", params);
    editor.replace("Teller.java", IN_ORDER, REVERSED);
    editor.notify("$/cancelRequest", json!({"id": withdrawn}));
    editor.notify(&flood, Value::Null);
    assert_refused(&mut editor, blocker, METHOD_NOT_FOUND);
    assert_refused(&mut editor, withdrawn, CANCELLED);
    assert_eq!(editor.codes(), [DEADLOCK]);
    let published = editor.take("textDocument/publishDiagnostics");
    assert_eq!(
        Vec::from_iter(published.iter().filter_map(|it| it["version"].as_u64())),
        [12]
    );
}

#[test]
fn the_status_says_whether_shutdown_came_first() {
    let tree = bank();
    let mut editor = Editor::spawn(&tree);
    let early = editor.ask("shutdown", Value::Null);
    assert_refused(&mut editor, early, NOT_INITIALIZED);
    editor.request("initialize", json!({"capabilities": {}}));
    assert_eq!(editor.request("shutdown", Value::Null), Value::Null);
    let late = editor.ask("textDocument/hover", Value::Null);
    assert_refused(&mut editor, late, INVALID_REQUEST);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.status(), Some(0));

    let mut editor = Editor::new(&tree, json!({}));
    editor.notify("exit", Value::Null);
    assert_eq!(editor.status(), Some(1));
    assert_eq!(Editor::new(&tree, json!({})).status(), Some(1));
}
