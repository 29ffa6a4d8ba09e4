//! The example's dumps as people save them, and as they get damaged.

use crate::common::{Outcome, Tree};
use serde_json::Value;
use std::process::Command;
use threadchart_probe::firmware::find_dumps;

fn summary(tree: &Tree, file: &str) -> Value {
    tree.json(&["report", file])["summary"].take()
}

#[track_caller]
fn refuses(tree: &Tree, contents: impl AsRef<[u8]>, cause: &str) {
    tree.write("bad.log", contents);
    let outcome = tree.run(&["report", "bad.log"]).exits(2);
    outcome.complains("bad.log").complains(cause);
}

pub fn check_logs(tree: &Tree, log: &str) {
    let whole = summary(tree, "uart.log");
    let recorded = tree.files().len();
    summary(tree, "uart.log");
    assert_eq!(tree.files().len(), recorded, "one file is one run");

    let lines = Vec::from_iter(log.lines().filter(|it| it.starts_with("tcov1:")));
    let stamped = |it: &&str| format!("[12:00:01] \x1b[32mINFO {it}\x1b[0m\r\n\r\nh\u{e9}llo\r\n");
    let noisy: String = lines.iter().map(stamped).collect();
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{noisy}")
            .encode_utf16()
            .flat_map(bytes)
            .collect()
    };
    let among_cut_ones = [&lines[2..], &lines, &lines, &lines[..2]]
        .concat()
        .join("\n");
    let forms: [Vec<u8>; 5] = [
        noisy.clone().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        lines.concat().into(),
        among_cut_ones.into(),
    ];
    for form in forms {
        tree.write("saved.log", form);
        assert_eq!(summary(tree, "saved.log"), whole);
    }
    let outcome = tree.run(&["report", "saved.log"]);
    outcome.complains("saved.log:1: refused a dump: its beginning is missing");

    let text = lines.join("\n");
    refuses(tree, lines[..3].join("\n"), "it has 72 of its");
    refuses(
        tree,
        [&lines[..2], &lines[3..]].concat().join("\n"),
        ":3: refused a dump: a line is missing",
    );
    refuses(tree, text.replacen("55", "aa", 1), "checksum does not fit");
    refuses(tree, "payload on\n", "has no dump in it");
    check_every_fault(text.as_bytes());
}

pub fn check_memory(tree: &Tree, dump_bytes: usize) {
    let whole = summary(tree, "ram.bin");
    for format in ["ihex", "srec"] {
        let mut objcopy = Command::new("objcopy");
        objcopy.args([
            "-I",
            "binary",
            "-O",
            format,
            "--change-addresses",
            "0x20000000",
        ]);
        Outcome::of(
            objcopy
                .args(["ram.bin", "ram.hex"])
                .current_dir(tree.path("")),
        )
        .exits(0);
        assert_eq!(summary(tree, "ram.hex"), whole, "{format}");
        refuses(
            tree,
            tree.read("ram.hex").replacen("AA", "AB", 1),
            "checksum does not fit",
        );
    }
    let ram = std::fs::read(tree.path("ram.bin")).unwrap();
    let start = ram.windows(6).position(|it| it == b"TCHART").unwrap() - 1;
    let mut symbol = ram[start..start + dump_bytes].to_vec();
    tree.write("symbol.bin", &symbol);
    assert_eq!(summary(tree, "symbol.bin"), whole);
    check_every_fault(&symbol);
    refuses(tree, &symbol[..dump_bytes - 1], "cut short");
    symbol[dump_bytes / 2] ^= 4;
    refuses(tree, symbol, "byte 0: refused a dump: it is damaged");
}

/// No cut and no flipped bit gives a dump other than the true one.
fn check_every_fault(bytes: &[u8]) {
    let sound =
        |bytes: &[u8]| Vec::from_iter(find_dumps(bytes).into_iter().filter_map(|it| it.dump.ok()));
    let truth = sound(bytes);
    assert_eq!(truth.len(), 1);
    for at in 0..bytes.len() {
        assert_eq!(sound(&bytes[..at]), [], "cut at {at}");
        for bit in 0..8 {
            let mut flipped = bytes.to_vec();
            flipped[at] ^= 1 << bit;
            let found = sound(&flipped);
            let is_other_case = bytes[at].eq_ignore_ascii_case(&flipped[at]) || bytes[at] == b'\n';
            assert!(
                found.is_empty() || is_other_case && found == truth,
                "bit {bit} of {at}"
            );
        }
    }
}

pub fn check_other_source(tree: &Tree) {
    let source = tree.read("src/board.rs");
    tree.write("src/board.rs", source.replace('\n', "\r\n"));
    tree.run(&["report", "uart.log"]).exits(0);
    tree.write("src/board.rs", source.replace("8_100", "8_200"));
    refuses(tree, tree.read("uart.log"), "built from other source");
    tree.write("src/board.rs", source);
}
