//! Accented names in models, tests and properties, in each way that they are saved.

use crate::common::Tree;

const MACHINE: &str = "// máquina
digraph { __start0 -> a
a -> a [label=\"começa/x\"] }";

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|letter| letter as u8).collect()
}

#[test]
fn a_decomposed_accent_is_the_same_letter() {
    let decomposed = |text: &str| text.replace('ç', "c\u{327}");
    let tree = Tree::new(&[
        ("m.dot", MACHINE),
        ("tests.txt", &decomposed("começa")),
        ("p.ctl", &decomposed("possibly input(começa)")),
    ]);
    (tree.run(&["mutate", "m.dot", "--tests", "tests.txt"])).exits(0);
    (tree.run(&["verify", "m.dot", "--properties", "p.ctl"])).exits(0);
}

#[test]
fn latin1_is_harmless_in_a_comment_and_refused_in_a_name() {
    let tree = Tree::new(&[]);
    tree.write("m.dot", latin1(&MACHINE.replace('ç', "c")));
    tree.run(&["explore", "m.dot"]).exits(0);
    for (file, text, place) in [
        ("m.dot", MACHINE, "m.dot:3:"),
        ("m.aut", "des (0,2,1)\n(0,é,0)\n(0,è,0)", "m.aut:2:"),
        ("m.les", "// máquina\nESTADO a ÁTOMO;", "m.les:2:"),
    ] {
        tree.write(file, latin1(text));
        (tree.run(&["explore", file]).exits(2))
            .complains(place)
            .complains("this line is not UTF-8");
    }
}

#[test]
fn latin1_is_named_as_the_cause_in_tests_and_properties() {
    let tree = Tree::new(&[("m.dot", MACHINE)]);
    for (command, flag, text) in [
        ("mutate", "--tests", "começa"),
        ("verify", "--properties", "possibly input(começa)"),
    ] {
        tree.write("given", latin1(text));
        (tree.run(&[command, "m.dot", flag, "given"]).exits(2)).complains("is not UTF-8");
    }
}

#[test]
fn xml_is_read_in_the_encoding_that_it_declares() {
    let net = "<?xml version='1.0' encoding='iso-8859-1'?>
<pnml><net id='n'><place id='saída'><initialMarking><text>1</text></initialMarking></place></net></pnml>";
    let tree = Tree::new(&[]);
    tree.write("n.pnml", latin1(net));
    (tree.run(&["explore", "n.pnml"]).exits(1)).prints("saída = 1");
}

#[test]
fn the_text_of_generate_is_told_from_a_file_of_tests() {
    let tree = Tree::new(&[("m.dot", MACHINE)]);
    let listing = tree.run(&["generate", "m.dot", "--method", "tour"]);
    tree.write("suite.txt", listing.exits(0).stdout);
    (tree
        .run(&["mutate", "m.dot", "--tests", "suite.txt"])
        .exits(2))
    .complains("--format json");
}
