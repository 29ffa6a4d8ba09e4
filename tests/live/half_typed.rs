//! A function that does not parse keeps its last findings, in the right places.

use crate::common::{Tree, fixture};
use crate::editor::Editor;
use threadchart_session::Stage;

fn open(language: &str) -> Editor {
    Editor::open(Tree::copy_of(&fixture("live").join(language)), false)
}

/// Each finding, and the source from each of its steps to the end of the line.
fn findings(editor: &Editor) -> Vec<String> {
    let snapshot = editor.snapshot();
    let files = &snapshot.analysis.pcfg.workspace.files;
    let mut lines = Vec::new();
    for finding in snapshot.verdict.findings.iter().map(|it| &it.finding) {
        lines.push(finding.message.clone());
        for at in finding.witness.steps().map(|it| it.location) {
            let rest = &files[at.file].text[at.offset as usize..];
            lines.extend(rest.lines().next().map(str::to_owned));
        }
    }
    lines
}

/// Types `line` above `anchor`. Only its last character may make it parse.
fn type_above(editor: &mut Editor, path: &str, anchor: &str, line: &str) {
    let (text, before) = (editor.tree.read(path), findings(editor));
    assert!(!before.is_empty());
    for (end, _) in line.char_indices().skip(1) {
        let typed = text.replacen(anchor, &format!("{}\n        {anchor}", &line[..end]), 1);
        editor.set_buffer(path, &typed);
        assert_eq!(editor.refresh().first_stage, Stage::Judge, "{typed}");
        assert!(editor.is_half_typed(), "{typed}");
        assert_eq!(findings(editor), before, "{typed}");
        let snapshot = editor.snapshot();
        let file = snapshot.file_at(&editor.tree.path(path)).unwrap();
        assert_eq!(snapshot.analysis.pcfg.workspace.files[file].text, typed);
    }
    editor.set_buffer(
        path,
        &text.replacen(anchor, &format!("{line}\n        {anchor}"), 1),
    );
    editor.refresh();
    editor.agrees(line);
    editor.close(path);
    editor.refresh();
}

#[test]
fn no_keystroke_of_a_java_statement_changes_the_findings() {
    let mut editor = open("java");
    type_above(
        &mut editor,
        "Bus.java",
        "gate.lock",
        "int n = this.gate.toString().length();",
    );
    type_above(
        &mut editor,
        "Bus.java",
        "synchronized (fr",
        "synchronized (this) { System.out.print(\"é}\"); }",
    );
}

#[test]
fn no_keystroke_of_a_rust_statement_changes_the_findings_even_in_a_macro() {
    let mut editor = open("rust");
    type_above(
        &mut editor,
        "src/bus.rs",
        "let _frames",
        "let n = format!(\"é{}\", 1).len();",
    );
    type_above(
        &mut editor,
        "src/bus.rs",
        "println!",
        "loop { std::thread::park(); break; }",
    );
    type_above(
        &mut editor,
        "src/bus.rs",
        "println!",
        "let _spare = std::sync::Mutex::new(0);",
    );
}

/// The rules that have findings after each of `names` has stood in for `unlock`, in turn.
fn retype_unlock(editor: &mut Editor, names: &[&str]) -> Vec<Vec<&'static str>> {
    let text = editor.tree.read("Bus.java");
    let retype = |name: &&str| {
        editor.set_buffer("Bus.java", &text.replace("unlock", name));
        editor.refresh();
        let findings = editor.snapshot().verdict.findings.iter();
        findings.map(|it| it.finding.rule).collect()
    };
    names.iter().map(retype).collect()
}

#[test]
fn half_a_called_name_keeps_the_findings() {
    let mut editor = open("java");
    let names = ["unloc", "unl", "u", "", "i", "u", "unlo", "unlock"];
    for rules in retype_unlock(&mut editor, &names) {
        assert_eq!(rules, ["lock-order-cycle"]);
    }
    editor.agrees("retyping");
}

#[test]
fn a_whole_name_counts_at_once_even_if_no_source_declares_it() {
    for names in [["unl", "", "getHoldCount"], ["unl", "", "lock"]] {
        let mut editor = open("java");
        retype_unlock(&mut editor, &names);
        assert!(!editor.is_half_typed(), "{names:?}");
        editor.agrees("retyping");
    }
}

#[test]
fn half_a_name_counts_once_it_is_saved_or_anything_else_changes() {
    let mut editor = open("java");
    let text = editor.tree.read("Bus.java").replace("unlock", "unlo");
    editor.set_buffer("Bus.java", &text);
    editor.refresh();
    assert!(editor.is_half_typed());
    editor.set_buffer("Bus.java", &text.replace("(clock)", "(frames)"));
    editor.refresh();
    editor.agrees("another edit");

    let mut editor = open("java");
    editor.set_buffer("Bus.java", &text);
    editor.refresh();
    editor.write("Bus.java", &text);
    editor.refresh();
    editor.agrees("saving");
}

#[test]
fn other_functions_and_files_are_followed_while_one_is_broken() {
    let mut editor = open("java");
    let (bus, main) = (editor.tree.read("Bus.java"), editor.tree.read("Main.java"));
    let deadlock = findings(&editor);
    let broken = bus.replace("gate.lock();", "if (true) {\n\n        gate.lock();");
    let leaking = broken.replace(
        "System.out.println(\"idle\");",
        "gate.lock();\n        if (clock == null) return;\n        gate.unlock();",
    );
    editor.set_buffer("Bus.java", &leaking);
    editor.refresh();
    let both = findings(&editor);
    assert!(
        editor.is_half_typed() && both.len() > deadlock.len(),
        "{both:#?}"
    );
    assert!(deadlock.iter().all(|it| both.contains(it)));

    editor.set_buffer("Bus.java", &broken);
    editor.write("Spare.java", "class Spare { }");
    editor.refresh();
    assert_eq!(findings(&editor), deadlock);

    editor.set_buffer("Main.java", &main.replace("bus.frames", "bus.clock"));
    editor.refresh();
    assert!(editor.is_half_typed() && findings(&editor).is_empty());
}

#[test]
fn a_line_that_runs_on_is_taken_as_it_parses_once_it_is_saved() {
    let mut editor = open("java");
    let text = editor.tree.read("Bus.java");
    let text = text.replace("gate.lock();", "this.\n        gate.lock();");
    editor.set_buffer("Bus.java", &text);
    editor.refresh();
    assert!(editor.is_half_typed());
    editor.write("Bus.java", &text);
    editor.refresh();
    assert!(!editor.is_half_typed());
    editor.agrees("saving");
}

#[test]
fn a_file_that_was_broken_from_the_start_is_read_as_check_reads_it() {
    let mut editor = Editor::open(Tree::new(&[]), false);
    editor.agrees("opening an empty folder");
    let tree = Tree::copy_of(&fixture("live/java"));
    let broken = tree.read("Bus.java").replace("\"idle\");", "\"idle\")");
    editor.set_buffer("new/Bus.java", &broken);
    editor.set_buffer("new/Main.java", &tree.read("Main.java"));
    editor.refresh();
    editor.agrees("creating");
    editor.set_buffer("new/Bus.java", &broken.replace("(clock)", "(frames)"));
    editor.refresh();
    assert!(!editor.is_half_typed() && findings(&editor).is_empty());
    editor.agrees("an edit beside the old error");
}

#[test]
fn the_same_holds_in_a_file_that_is_mostly_other_functions() {
    let tree = Tree::copy_of(&fixture("live").join("java"));
    let others =
        (0..200).map(|it| format!("@Deprecated String é{it}() {{ return \"é}}\" + {it}; }}\n"));
    let others = String::from_iter(others);
    let text = tree.read("Bus.java");
    let (start, end) = (text.find("{\n").unwrap() + 2, text.rfind('}').unwrap());
    let (head, members) = (&text[..start], &text[start..end]);
    tree.write(
        "Bus.java",
        format!("{head}{others}{members}{}}}\n", others.replace('é', "ß")),
    );
    let mut editor = Editor::open(tree, false);
    for line in [
        "this.gate.unlock();",
        "synchronized (this) { String s = \"}\"; }",
    ] {
        type_above(&mut editor, "Bus.java", "gate.lock", line);
    }
}
