//! How each tool is told to run only some tests.

use crate::mutation::steps::Tool;

/// The options of Rust's harness that say which tests count, as opposed to how they are shown.
const KEPT_OPTIONS: [&str; 2] = ["--ignored", "--include-ignored"];

/// Asks a program of Rust's harness for the tests that `command` would run.
pub fn listing(command: &[String]) -> Vec<String> {
    let words = command.iter().filter(|it| *it != "--quiet" && *it != "-q");
    let added = ["--list", "--format=terse"].map(str::to_owned);
    words.cloned().chain(added).collect()
}

/// `None` if this is not the harness's answer.
pub fn listed(output: &str) -> Option<Vec<String>> {
    let name = |line: &str| {
        let name = line
            .strip_suffix(": test")
            .or(line.strip_suffix(": benchmark"));
        name.map(str::to_owned)
    };
    output.lines().map(name).collect()
}

/// `command` for these tests only: paths for Rust's harness, and `CLASS#method` for Java.
pub fn narrowed(tool: Tool, command: &[String], tests: &[String]) -> Vec<String> {
    let mut words = command.to_vec();
    match tool {
        Tool::Maven => {
            words.retain(|it| !it.starts_with("-Dtest="));
            words.push(format!("-Dtest={}", tests.join(",")));
            let lenient = [
                "-Dsurefire.failIfNoSpecifiedTests=false",
                "-DfailIfNoTests=false",
            ];
            words.extend(lenient.map(str::to_owned));
        }
        Tool::Gradle => {
            while let Some(at) = words.iter().position(|it| it == "--tests") {
                words.drain(at..words.len().min(at + 2));
            }
            words.retain(|it| !it.starts_with("--tests="));
            let after = gradle_task(&words).map_or(words.len(), |it| it + 1);
            let filters = tests
                .iter()
                .map(|it| ["--tests".to_owned(), it.replace('#', ".")]);
            words.splice(after..after, filters.flatten());
        }
        _ => {
            let kept = words.split_off(1).into_iter();
            words.extend(kept.filter(|it| KEPT_OPTIONS.contains(&it.as_str())));
            words.extend(["--test-threads=1", "--color=never", "--exact"].map(str::to_owned));
            words.extend_from_slice(tests);
        }
    }
    words
}

/// Whether a Java build tool's `command` runs unit tests, and nothing after them.
pub fn can_narrow(tool: Tool, command: &[String]) -> bool {
    match tool {
        Tool::Maven => command.iter().any(|it| it == "test"),
        Tool::Gradle => gradle_task(command).is_some(),
        _ => false,
    }
}

fn gradle_task(command: &[String]) -> Option<usize> {
    (command.iter()).position(|it| it == "test" || it.ends_with(":test"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_choice_takes_the_place_of_the_users() {
        let narrow = |tool, command: &str| {
            let command = Vec::from_iter(command.split(' ').map(str::to_owned));
            narrowed(tool, &command, &["a.B#c".to_owned()]).join(" ")
        };
        assert!(narrow(Tool::Maven, "mvn -Dtest=B* test").starts_with("mvn test -Dtest=a.B#c "));
        assert_eq!(
            narrow(Tool::Gradle, "gradle test --tests B* --offline"),
            "gradle test --tests a.B.c --offline"
        );
        assert_eq!(
            narrow(Tool::Cargo, "t --skip x --ignored b"),
            "t --ignored --test-threads=1 --color=never --exact a.B#c"
        );
    }
}
