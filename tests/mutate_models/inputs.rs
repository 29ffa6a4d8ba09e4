//! Files of tests as people write them, bad input, and limits.

use crate::{TOUR, W, json, list, models, mutate};

#[test]
fn a_file_as_people_save_it_gives_the_same_result() {
    let tree = models();
    let (clean, expected) = (
        tree.read("iso_transport.w.txt"),
        json(&tree, W)["operators"].clone(),
    );
    let each_line =
        |edit: &dyn Fn(&str) -> String| Vec::from_iter(clean.lines().map(edit)).join("\n");
    let variants = [
        format!("\u{feff}# W\r\n\r\n{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        each_line(&|it| format!("  {} ,,\n,,,", it.replace(',', " , "))),
        each_line(&|it| format!("({it})")),
        each_line(&|it| format!("\"{}\"", it.replace(',', "\",\""))),
    ];
    for text in variants {
        tree.write("other.txt", &text);
        assert_eq!(
            json(&tree, "iso_transport.dot --tests other.txt")["operators"],
            expected,
            "{text}"
        );
    }
}

#[test]
fn a_comma_in_brackets_belongs_to_its_input() {
    let tree = models();
    tree.write(
        "m.dot",
        "digraph { __start0 -> a; a -> b [label=\"SYN(V,0)/ACK\"]; b -> a [label=\"RST/\"] }",
    );
    tree.write("t.txt", "SYN(V,0),RST,SYN(V,0)\n()\n");
    let document = json(&tree, "m.dot --tests t.txt");
    let lengths = list(&document, "tests")
        .iter()
        .map(|it| list(it, "inputs").len());
    assert_eq!(Vec::from_iter(lengths), [3, 0]);
}

#[test]
fn a_bad_test_is_an_error_with_its_line() {
    let tree = models();
    let cases = [
        (
            "CR\n\nCR,T_Crep\n",
            "t:3: `T_Crep` is no input of the machine; did you mean",
        ),
        ("CR,,DR", "t:1: input 2 is empty"),
        ("DR\n\"CR", "t:2: a quoted name has no end"),
        (
            "DR\n<<<<<<< ours\n",
            "t:2: it has an unresolved merge conflict",
        ),
        (
            "{\"tests\": [{\"inputs\": []},\n{\"inputs\": [\"CR\",\n\"X\"]}]}",
            "t:3: test 2: `X` is no input",
        ),
        (
            "{\"tests\": [\n{\"outputs\": []}]}",
            "t:2: missing field `inputs`",
        ),
        (
            "{\"tests\": [\n{\"inputs\": [null]}]}",
            "t:2: an input must be a name",
        ),
        (
            "{\n\"version\": 2, \"tests\": []}",
            "t:2: it is of version 2",
        ),
        ("{\"tests\": [\n", "t:2: EOF"),
    ];
    for (text, message) in cases {
        tree.write("t", text);
        mutate(&tree, "iso_transport.dot --tests t")
            .exits(2)
            .complains(message);
    }
    tree.write("t", "10,3\n12\n");
    mutate(&tree, "protocol3.pnml --tests t")
        .exits(2)
        .complains("t:2: `12` is no transition of the net");
    mutate(&tree, "protocol3.pnml --tests gone.txt")
        .exits(2)
        .complains("gone.txt");
}

#[test]
fn a_bad_model_or_flag_is_an_error() {
    let tree = models();
    tree.write("broken.dot", "digraph {\n__start0 -> a\na -> a\n}");
    mutate(&tree, "broken.dot --complete")
        .exits(2)
        .complains("broken.dot:3: ");
    tree.write(
        "choice.dot",
        "digraph { __start0 -> a; a -> a [label=\"i/x\"]; a -> b [label=\"i/y\"] }",
    );
    mutate(&tree, "choice.dot --complete")
        .exits(2)
        .complains("nondeterministic: in state a, input `i`");
    mutate(&tree, "iso_transport.dot")
        .exits(2)
        .complains("--tests FILE");
    let flags = [
        ("--operators PN-OutAlt", "did you mean `FSM-OutAlt`"),
        ("--sample Foo=10", "--sample: `Foo` is no operator"),
        (
            "--second-order StaDel-0",
            "no first-order mutant has the id",
        ),
        ("--show OutAlt-0", "no mutant of this run"),
    ];
    for (flags, message) in flags {
        mutate(&tree, &format!("{W} {flags}"))
            .exits(2)
            .complains(message);
    }
}

#[test]
fn an_output_that_the_model_does_not_give_is_pointed_out() {
    let tree = models();
    tree.write(
        "t.json",
        "{\"tests\": [\n{\"inputs\": [\"CR\", \"CR\"], \"outputs\": [[\"T_Cind\"], []]}]}",
    );
    let warning = "t.json:2: input 2 (CR) expects no output, but the model gives ERR";
    mutate(&tree, "iso_transport.dot --tests t.json")
        .exits(0)
        .complains(warning);
}

#[test]
fn a_transition_system_is_read_as_a_machine() {
    let tree = models();
    tree.run(&[
        "export",
        "iso_transport.dot",
        "--format",
        "aut",
        "--out",
        "m.aut",
    ])
    .exits(0);
    let exported = json(&tree, "m.aut --tests iso_transport.tour.txt");
    assert_eq!(exported["operators"], json(&tree, TOUR)["operators"]);

    // With no outputs, only refusals can tell a mutant from it.
    tree.write(
        "bare.aut",
        "des (0, 2, 2)\n(0, \"on\", 1)\n(1, \"off\", 0)\n",
    );
    let document = json(&tree, "bare.aut --add-test on,off,on");
    assert!(document["total"]["equivalent"] == 0 && document["total"]["killed"].as_u64() > Some(0));
}

#[test]
fn limits_give_status_3() {
    let tree = models();
    mutate(&tree, &format!("{W} --max-mutants 404"))
        .exits(3)
        .complains("FSM-StaDel takes the mutants past");
    mutate(&tree, &format!("{W} --max-mutants 405")).exits(0);

    let bounded = mutate(
        &tree,
        "protocol3.pnml --complete --max-states 2 --format json",
    )
    .exits(3)
    .json();
    assert!(bounded["unknown"].as_u64() > Some(0) && bounded["total"]["equivalent"] == 0);
    assert_eq!(bounded["unknown"], bounded["total"]["live"]);
}

#[test]
fn a_mutant_that_goes_on_where_the_model_fails_is_not_equivalent() {
    let tree = models();
    let states = "INT x; ESTADO r OU SUBESTADOS a DEF, b ESTADO a ATOMO ESTADO b ATOMO;";
    let transitions = "EVENTO e ORIGEM a DESTINO b EVENTO f ORIGEM b DESTINO a ACAO {x := 1 / x};";
    tree.write("faulty.les", format!("{states}\n{transitions}"));
    let line = "faulty.les --complete --operators TraArcDel";
    mutate(&tree, line)
        .exits(3)
        .complains("the model itself fails");
}

#[test]
fn a_flag_for_source_is_refused_on_a_model() {
    mutate(&models(), "iso_transport.dot --rank --shard 1/2").exits(2);
}
