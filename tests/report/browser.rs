//! Writes reports for `pages.test.mjs`, which uses them in headless Chromium.

use crate::common::{Outcome, Tree, fixture};
use std::fs;
use std::path::Path;

const FOLDER: &str = "<img src=x>&'src";

#[test]
fn the_main_paths_work_in_a_browser() {
    let tree = Tree::new(&[]);
    for name in ["Station.java", "Log.java"] {
        let text = fs::read(fixture("report").join(name)).unwrap();
        tree.write(Path::new(FOLDER).join(name), text);
    }
    let work = tempfile::tempdir().unwrap();
    let script = "javac -d out */*.java && java -cp out Station # <img src=x>";
    let mut cover = tree.command(&["cover", ".", "--preset", "do-178c-a", "--work"]);
    cover.arg(work.path()).args(["--name", "<b>pass</b>"]);
    Outcome::of(cover.args(["--", "sh", "-c", script])).exits(1);

    let measured = tree.json(&["report"]);
    let mut requirements = measured["requirements"].as_array().unwrap().iter();
    let excused = requirements.find(|it| it["kind"] == "channel" && it["from"]["line"] == 23);
    let id = excused.unwrap()["id"].as_str().unwrap();
    let mut justify = tree.command(&["justify", id, "--class", "missing-test"]);
    justify.args(["--author", "<i>test team</i>", "--reason"]);
    Outcome::of(justify.arg("Static needs the <img src=x> simulator.")).exits(0);

    tree.write("measured.json", tree.json(&["report"]).to_string());
    let html = ["report", "--format", "html", "--preset", "do-178c-a"];
    tree.write("measured.html", tree.run(&html).exits(1).stdout);
    let example = fixture("examples/obc-rust");
    tree.run(&["analyze", example.to_str().unwrap(), "--out", "static"])
        .exits(0);

    tree.passes_node("report/pages.test.mjs");
}
