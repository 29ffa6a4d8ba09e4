//! Which files a path stands for.

use crate::common::Outcome;
use crate::{column, files_read, tree_of};

#[test]
fn extensions_match_in_any_letter_case() {
    let tree = tree_of(&["A.JAVA", "B.java", "c.Rs", "d.rs.orig", "E.javax"]);
    assert_eq!(files_read(&tree, &[]), ["A.JAVA", "B.java", "c.Rs"]);
}

#[test]
fn ignore_files_are_honoured_outside_a_repository() {
    let tree = tree_of(&[
        "src/Kept.java",
        "src/Old.java",
        "src/gen/Made.java",
        "src/.hidden/A.java",
    ]);
    tree.write(".gitignore", "gen/\r\n");
    tree.write("src/.ignore", "Old.java\n");
    assert_eq!(files_read(&tree, &[]), ["src/Kept.java"]);
    assert_eq!(files_read(&tree, &["src"]), ["src/Kept.java"]);
}

#[test]
fn each_path_has_its_own_ignore_files() {
    let tree = tree_of(&[
        "a/src/One.java",
        "a/src/Two.java",
        "b/src/One.java",
        "b/src/Two.java",
    ]);
    tree.write("a/.gitignore", "/src/One.java");
    tree.write("b/.gitignore", "/src/Two.java");
    assert_eq!(
        files_read(&tree, &["a/src", "b/src"]),
        ["a/src/Two.java", "b/src/One.java"]
    );
}

#[test]
fn a_gitignore_above_the_repository_does_not_count() {
    let tree = tree_of(&["project/.git/HEAD", "project/Main.java"]);
    tree.write(".gitignore", "*");
    assert_eq!(files_read(&tree, &["project"]), ["project/Main.java"]);
}

#[test]
fn a_path_that_is_named_is_read_though_ignored() {
    let tree = tree_of(&["gen/Made.java", "Old.java"]);
    tree.write(".gitignore", "gen/\nOld.java\n");
    assert_eq!(
        files_read(&tree, &["Old.java", "gen"]),
        ["Old.java", "gen/Made.java"]
    );
}

#[test]
fn build_output_is_skipped_but_packages_of_the_same_name_are_not() {
    let sources = [
        "g/src/main/java/build/B.java",
        "m/src/main/java/target/A.java",
        "r/build/main.rs",
        "r/src/target/arm.rs",
    ];
    let tree = tree_of(&sources);
    for path in [
        "g/build.gradle",
        "g/build/Made.java",
        "m/target/Made.java",
        "r/Cargo.toml",
        "r/target/made.rs",
        "cache/CACHEDIR.TAG",
        "cache/made.rs",
    ] {
        tree.write(path, "");
    }
    tree.write("m/pom.xml", "<project/>");
    assert_eq!(files_read(&tree, &[]), sources);
}

#[test]
fn paths_that_overlap_give_each_file_once() {
    let tree = tree_of(&["src/bus/Port.java", "src/Main.java"]);
    let paths = ["src/bus", "./src/../src/", "src/Main.java", "src/bus"];
    assert_eq!(
        files_read(&tree, &paths),
        ["src/Main.java", "src/bus/Port.java"]
    );
}

#[test]
fn a_file_outside_the_working_directory_is_shown_whole() {
    let tree = tree_of(&["here/Near.java", "there/Far.java"]);
    let mut command = tree.command(&["analyze", "..", "--format", "json"]);
    let document = Outcome::of(command.current_dir(tree.path("here")))
        .exits(0)
        .json();
    let far = tree.path("there/Far.java").canonicalize().unwrap();
    assert_eq!(
        column(&document["files"], "file"),
        ["Near.java", far.to_str().unwrap()]
    );
}

#[cfg(unix)]
mod links {
    use super::*;
    use std::os::unix::fs::symlink;

    #[test]
    fn links_are_followed() {
        let tree = tree_of(&["shared/bus/Port.java", "shared/Clock.java", "app/Main.java"]);
        symlink("../shared/bus", tree.path("app/bus")).unwrap();
        symlink("../shared/Clock.java", tree.path("app/Clock.java")).unwrap();
        assert_eq!(
            files_read(&tree, &["app"]),
            ["app/Clock.java", "app/Main.java", "app/bus/Port.java"]
        );
    }

    #[test]
    fn a_file_reached_twice_is_read_once_under_its_own_name() {
        let tree = tree_of(&["real/Port.java"]);
        symlink("real", tree.path("alias")).unwrap();
        symlink("real/Port.java", tree.path("Alias.java")).unwrap();
        assert_eq!(files_read(&tree, &[]), ["real/Port.java"]);
    }

    #[test]
    fn link_loops_are_harmless() {
        let tree = tree_of(&["Outside.java", "app/Main.java"]);
        for (link, target) in [
            ("here", "."),
            ("up", ".."),
            ("ping", "pong"),
            ("pong", "ping"),
        ] {
            symlink(target, tree.path("app").join(link)).unwrap();
        }
        // There are more than 14! ways through these.
        for from in 0..14 {
            tree.write(format!("app/{from}/notes.txt"), "");
            for to in 0..14 {
                symlink(format!("../{to}"), tree.path(format!("app/{from}/to{to}"))).unwrap();
            }
        }
        assert_eq!(files_read(&tree, &["app"]), ["app/Main.java"]);
    }
}
