//! Hard syntax, with the status of each requirement marked on its line.

use crate::common::{Tree, fixture};
use crate::setup::cover;
use regex::Regex;

fn is_as_marked(folder: &str, file: &str, command: &str) {
    let tree = Tree::copy_of(&fixture("cover/constructs").join(folder));
    let report = cover(&tree, &["--criteria", "all"], command)
        .exits(0)
        .json();
    let mark = Regex::new(r"// ([a-z-]+): ([coun]+)\b").unwrap();
    let (mut expected, mut found) = (String::new(), String::new());
    for (number, line) in (1..).zip(tree.read(file).lines()) {
        for (_, [criterion, statuses]) in mark.captures_iter(line).map(|it| it.extract()) {
            let requirements = report["requirements"].as_array().unwrap().iter();
            let own = requirements
                .filter(|it| it["criterion"] == criterion && it["from"]["line"] == number);
            let letters: String = own.map(|it| &it["status"].as_str().unwrap()[..1]).collect();
            if letters != statuses {
                expected += &format!("{number} {criterion} {statuses}; ");
                found += &format!("{number} {criterion} {letters}; ");
            }
        }
    }
    assert_eq!(found, expected);
}

#[test]
fn java_keeps_its_meaning_and_is_measured() {
    is_as_marked(
        "java",
        "Main.java",
        "javac -Xlint:all -Werror -d out Main.java && java -cp out Main",
    );
}

#[test]
fn rust_keeps_its_meaning_and_is_measured() {
    is_as_marked("rust", "src/main.rs", "cargo run -q");
}

#[test]
fn source_that_the_command_changes_is_not_credited() {
    let source =
        "class M { public static void main(String[] a) { if (a.length > 5) a = null; } }\x1a";
    let tree = Tree::new(&[("M.java", source)]);
    let outcome = cover(
        &tree,
        &[],
        "sed 's/> 5/< 5/' M.java >N && mv N M.java && java M.java",
    );
    let report = outcome
        .exits(0)
        .complains("the command changed M.java")
        .json();
    let statuses = report["requirements"].as_array().unwrap().iter();
    assert_eq!(
        Vec::from_iter(statuses.map(|it| &it["status"])),
        ["unmeasured"; 4]
    );
}
