//! `export --format svg`.

use crate::common::{Outcome, Tree, fixture};
use crate::geometry::check;
use crate::titles_of;

fn export(tree: &Tree, arguments: &str) -> Outcome {
    tree.run_line(&format!("export --format svg {arguments}"))
}

/// Checks it, and gives it.
fn drawn(tree: &Tree, arguments: &str) -> Outcome {
    let outcome = export(tree, arguments).exits(0);
    assert!(check(&outcome.stdout, arguments) > 0);
    outcome.prints("<style>")
}

#[test]
fn source_is_drawn_in_each_view_and_can_be_narrowed() {
    let tree = Tree::copy_of(&fixture("examples/obc-rust"));
    let threads = |arguments| {
        let mut names = titles_of(&drawn(&tree, arguments).stdout, "thread");
        names.sort();
        names.join(" ")
    };
    let all = "dispatcher downlink housekeeping main modes reception";
    for arguments in [".", ". --fold", ". --view map", ". --view statechart"] {
        assert_eq!(threads(arguments), all, "{arguments}");
    }
    assert_eq!(threads(". --object commands"), "dispatcher reception");
    assert_eq!(
        threads(". --object commands --view map"),
        "dispatcher reception"
    );
    assert_eq!(
        threads(". --thread modes --view statechart --fold"),
        "modes"
    );
    let one = drawn(&tree, ". --thread dispatcher --jobs 1").prints("src/modes.rs:59");
    assert_eq!(
        one.prints("infeasible").stdout,
        drawn(&tree, ". --thread dispatcher").stdout
    );
}

#[test]
fn every_kind_of_model_is_drawn() {
    let tree = Tree::copy_of(&fixture("models"));
    drawn(&tree, "payload.scxml")
        .prints(">H* resume<")
        .prints("[stored &lt; 2]");
    drawn(&tree, "payload.scxml --view flat").prints("shoot");
    drawn(&tree, "iso_transport.dot --view statechart").prints("T_Creq");
    drawn(&tree, "iso_transport.dot").prints(">T_Creq/CR<");
    for (format, file) in [("aut", "m.aut"), ("pnml", "m.pnml")] {
        tree.run(&[
            "export",
            "iso_transport.dot",
            "--format",
            format,
            "-o",
            file,
        ])
        .exits(0);
        drawn(&tree, file).prints("T_Creq");
    }
    drawn(&tree, "m.pnml --view flat");
    export(&tree, "m.pnml --view statechart")
        .exits(2)
        .complains("has no statechart");
    export(&tree, "m.aut --view map")
        .exits(2)
        .complains("only source has a `--view map`");
    tree.run(&["export", "m.aut", "--format", "dot", "--fold"])
        .exits(2)
        .complains("only to `--format svg`");
}

#[test]
fn what_is_too_large_is_folded_or_refused() {
    let steps: String = (0..500)
        .map(|it| format!("({it}, \"a\", {})\n", it + 1))
        .collect();
    let branches = "if (all.length > 0) { System.exit(1); }\n".repeat(300);
    let tree = Tree::new(&[
        ("long.aut", &format!("des (0, 500, 501)\n{steps}")),
        (
            "Main.java",
            &format!("class Main {{ public static void main(String[] all) {{ {branches} }} }}"),
        ),
        ("Empty.java", "interface Empty {}"),
    ]);
    export(&tree, "long.aut")
        .exits(3)
        .complains("more than 400 states");
    export(&tree, "Main.java --view flat")
        .exits(3)
        .complains("more than 400 states");
    drawn(&tree, "Main.java").complains("the drawing is folded");
    drawn(&tree, "Empty.java").prints("no threads");
}
