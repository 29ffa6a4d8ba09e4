//! Hovers, definitions, references and lenses, on the examples.

use crate::common::{Tree, fixture};
use crate::editor::{Editor, IN_ORDER, REVERSED, bank};
use serde_json::{Value, json};

fn java(class: &str) -> String {
    format!("src/main/java/org/example/obc/{class}.java")
}

fn hover(editor: &mut Editor, file: &str, at: &str) -> String {
    let hover = editor.request_at("textDocument/hover", file, at);
    hover["contents"]["value"]
        .as_str()
        .unwrap_or_default()
        .replace("\n\n", "\n")
}

fn places(editor: &mut Editor, method: &str, file: &str, at: &str) -> Vec<String> {
    let found = editor.request_at(&format!("textDocument/{method}"), file, at);
    found
        .as_array()
        .into_iter()
        .flatten()
        .map(|it| editor.quote(it))
        .collect()
}

#[test]
fn java_operations_lead_to_their_peers() {
    let tree = Tree::copy_of(&fixture("examples/obc-java"));
    let editor = &mut Editor::new(&tree, json!({}));
    let (modes, computer) = (java("ModeManager"), java("OnBoardComputer"));
    assert_eq!(
        hover(editor, &modes, "await()"),
        "Waits on condition `computer.modes.reached` (`Condition`, made at ModeManager.java:13)\n\
         Reached by `dispatcher`, holding `computer.modes.modeLock`.\n\
         Signals:\n- ModeManager.java:81 by `modes`, holding `computer.modes.modeLock`"
    );
    assert_eq!(
        hover(editor, &java("DataPool"), "heaterSetpoint;"),
        "Shared field `DataPool.heaterSetpoint`\n\
         Writes:\n- DataPool.java:37 by `dispatcher`, holding `pool.lock`\n\
         Reads:\n- DataPool.java:18 by `housekeeping` and `dispatcher`, holding `pool.lock` for reading\n\
         - DataPool.java:28 by `housekeeping`, holding `pool.lock`"
    );
    assert!(
        hover(editor, &modes, "reached.await")
            .starts_with("Shared condition `computer.modes.reached` (")
    );

    let mut definition = |file: &str, at| places(editor, "definition", file, at);
    assert_eq!(definition(&modes, "put(new"), ["Downlink.java:20 take()"]);
    assert_eq!(definition(&java("Downlink"), "take()").len(), 6);
    assert_eq!(
        definition(&modes, "signalAll"),
        ["ModeManager.java:36 await()"]
    );
    assert_eq!(
        definition(&modes, "lock();"),
        [45, 66, 78].map(|it| format!("ModeManager.java:{it} lock()"))
    );
    assert_eq!(definition(&computer, "start();"), ["Task.java:16 run()"]);
    assert_eq!(definition(&java("Task"), "run()").len(), 5);
    assert_eq!(
        places(editor, "references", &computer, "start();"),
        [
            "OnBoardComputer.java:36 start()",
            "OnBoardComputer.java:58 join()",
            "Task.java:16 run()"
        ]
    );
    for at in ["allows", "pool.power", "next)", "class"] {
        for method in ["hover", "definition", "references"] {
            assert_eq!(
                editor.request_at(&format!("textDocument/{method}"), &modes, at),
                Value::Null,
                "{at}"
            );
        }
    }
    assert_eq!(
        places(editor, "definition", &modes, "modeLock.lock"),
        [""; 0]
    );
}

#[test]
fn rust_operations_lead_to_their_peers() {
    let tree = Tree::copy_of(&fixture("examples/obc-rust"));
    let editor = &mut Editor::new(
        &tree,
        json!({"textDocument": {"hover": {"contentFormat": ["markdown"]}}}),
    );
    let there = places(editor, "definition", "src/computer.rs", "send(frame)");
    assert!(
        matches!(&there[..], [only] if only.starts_with("telecommand.rs:84 ")),
        "{there:?}"
    );
    let said = hover(editor, "src/computer.rs", "send(frame)");
    assert!(said.starts_with("**Sends on** channel `computer.uplink` (capacity 4, made at [`computer.rs:30`](file:///"), "{said}");
    assert!(
        said.ends_with("/src/telecommand.rs#L84) by `reception`"),
        "{said}"
    );
    assert!(
        hover(editor, "src/pool.rs", "heater_setpoint")
            .contains("by `dispatcher`, holding `pool.parameters`")
    );
}

#[test]
fn the_sections_of_a_wrapped_lock_are_at_the_calls_of_its_wrapper() {
    let tree = Tree::copy_of(&fixture("lsp/wrapper.rs"));
    let editor = &mut Editor::new(&tree, json!({}));
    assert_eq!(
        places(editor, "definition", "wrapper.rs", "count() +="),
        ["wrapper.rs:12 count()"]
    );
}

#[test]
fn a_referenced_method_is_an_entry_and_a_static_field_is_none() {
    let tree = Tree::copy_of(&fixture("lsp/Relay.java"));
    let (editor, file) = (&mut Editor::new(&tree, json!({})), "Relay.java");
    let lenses = editor.request(
        "textDocument/codeLens",
        json!({"textDocument": editor.document(file)}),
    );
    let lines = lenses
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["range"]["start"]["line"]);
    assert_eq!(Vec::from_iter(lines), [6, 10]);
    assert_eq!(
        places(editor, "definition", file, "start()"),
        ["Relay.java:7 produce()"]
    );
    for at in ["frames =", "LinkedBlockingQueue<>"] {
        assert!(
            hover(editor, file, at).starts_with("Shared channel"),
            "{at}"
        );
        let references = places(editor, "references", file, at);
        assert!(
            references.contains(&"Relay.java:13 take()".to_owned()),
            "{references:?}"
        );
    }
}

#[test]
fn lenses_lead_to_starts_and_hovers_know_the_locks_of_callers() {
    let tree = bank();
    let capabilities = json!({"workspace": {"codeLens": {"refreshSupport": true}}, "window": {"showDocument": {"support": true}}});
    let editor = &mut Editor::new(&tree, capabilities);
    editor.open("Teller.java");
    editor.open("Bank.java");
    let lens = |editor: &mut Editor| {
        let params = json!({"textDocument": editor.document("Teller.java")});
        editor.request("textDocument/codeLens", params)[0].take()
    };
    let first = lens(editor);
    assert_eq!(editor.under("Teller.java", &first["range"]), "run()");
    assert_eq!(
        first["command"]["title"],
        "thread teller: started at Bank.java:6"
    );
    editor.request("workspace/executeCommand", first["command"].clone());
    let shown = editor.take("window/showDocument").remove(0);
    assert_eq!(
        editor.quote(&json!({"uri": shown["uri"], "range": shown["selection"]})),
        "Bank.java:6 start()"
    );

    editor.replace(
        "Bank.java",
        "new Thread",
        "for (int i = 0; i < 3; i++) new Thread",
    );
    assert_eq!(editor.settle().take("workspace/codeLens/refresh").len(), 1);
    assert_eq!(
        lens(editor)["command"]["title"],
        "thread teller (3 instances): started at Bank.java:6"
    );

    editor.replace("Teller.java", IN_ORDER, REVERSED);
    let said = hover(editor, "Auditor.java", "synchronized (Bank.LEDGER)");
    assert!(
        said.contains("Reached by `auditor`, holding `Bank.ACCOUNTS`."),
        "{said}"
    );
    assert!(
        said.contains("See `threadchart explain lock-order-cycle`."),
        "{said}"
    );

    let body =
        "synchronized (this) { pay(); synchronized (Teller.class) { pay(); } } } void pay() {";
    editor.replace("Teller.java", "/* Ü", &format!("{body} /* Ü"));
    let said = hover(editor, "Teller.java", "synchronized (Bank.ACCOUNTS)");
    assert!(
        said.contains("holding `Bank.LEDGER` and `Teller`; on some paths `Teller.class`."),
        "{said}"
    );
}
