//! Parts a command into what compiles and what tests, so that only the second is run for each mutant.

use crate::blame::compiling_part;
use crate::disk::name_of;
use std::ffi::OsString;
use std::path::Path;

/// Programs that a script may run before its tests, and that need not run again.
const PREPARERS: [&str; 7] = ["javac", "rustc", "jar", "mkdir", "rm", "find", "echo"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Cargo,
    Maven,
    Gradle,
    /// What is left of a script after its compilers.
    Programs,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Steps {
    pub tool: Tool,
    pub build: Option<Vec<String>>,
    pub test: Vec<String>,
}

impl Steps {
    pub fn whole(command: &[String]) -> Self {
        Self {
            tool: Tool::Unknown,
            build: None,
            test: command.to_vec(),
        }
    }

    pub fn of(command: &[String]) -> Self {
        let parted = match command {
            [shell, option, script] if is_shell(shell) && matches!(&**option, "-c" | "-ec") => {
                Self::of_script(script, |it| vec![shell.clone(), option.clone(), it])
            }
            _ => Self::of_tool(command),
        };
        parted.unwrap_or_else(|| Self::whole(command))
    }

    fn of_tool(command: &[String]) -> Option<Self> {
        let tool = match name_of(Path::new(command.first()?)) {
            "cargo" => Tool::Cargo,
            "mvn" | "mvnw" => Tool::Maven,
            "gradle" | "gradlew" => Tool::Gradle,
            _ => return None,
        };
        let build = compiling_part(&Vec::from_iter(command.iter().map(OsString::from)))?;
        let test = command
            .iter()
            .filter(|it| tool == Tool::Cargo || *it != "clean");
        Some(Self {
            tool,
            build: Some(build.iter().map(|it| it.to_string_lossy().into()).collect()),
            test: test.cloned().collect(),
        })
    }

    fn of_script(script: &str, in_shell: impl Fn(String) -> Vec<String>) -> Option<Self> {
        let is_plain = |it: char| it.is_alphanumeric() || " -_=./,:+".contains(it);
        if script.chars().all(is_plain) {
            return Self::of_tool(&Vec::from_iter(
                script.split_whitespace().map(str::to_owned),
            ));
        }
        let links = chain(script)?;
        let program = |link: &str| {
            let mut words = link.split_whitespace();
            let first = words.next().unwrap_or_default();
            let piped = (first == "find" && link.contains("xargs javac")).then_some("javac");
            piped.unwrap_or(name_of(Path::new(first))).to_owned()
        };
        let programs = Vec::from_iter(links.iter().map(|it| program(it)));
        let prepares = |it: &&String| *it == "cd" || PREPARERS.contains(&it.as_str());
        let leading = &programs[..programs.iter().take_while(prepares).count()];
        let compilers = 1 + leading
            .iter()
            .rposition(|it| it == "javac" || it == "rustc")?;
        // Each job has a temporary folder of its own, and each shell its own process id.
        if compilers == links.len() || script.contains("TMP") || script.contains("$$") {
            return None;
        }
        let moves = (links.iter().zip(&programs).take(compilers)).filter(|it| it.1 == "cd");
        let test = moves.map(|it| it.0).chain(&links[compilers..]);
        Some(Self {
            tool: Tool::Programs,
            build: Some(in_shell(links[..compilers].join("&&"))),
            test: in_shell(Vec::from_iter(test.copied()).join("&&")),
        })
    }
}

fn is_shell(program: &str) -> bool {
    matches!(name_of(Path::new(program)), "sh" | "bash" | "dash")
}

/// The links of `A && B && C`. The last holds all from the first other operator on.
fn chain(script: &str) -> Option<Vec<&str>> {
    let (mut links, mut start, mut open) = (Vec::new(), 0, Vec::new());
    let mut bytes = script.bytes().enumerate().peekable();
    while let Some((at, byte)) = bytes.next() {
        match (open.last().copied(), byte) {
            (Some(closer), _) if closer == byte => drop(open.pop()),
            (Some(b'\''), _) => {}
            (_, b'\\') => drop(bytes.next()),
            (Some(b'"'), _) => {}
            (_, b'\'' | b'"' | b'`') => open.push(byte),
            (_, b'(') => open.push(b')'),
            (None, b'&') if bytes.next_if(|it| it.1 == b'&').is_some() => {
                links.push(&script[start..at]);
                start = at + 2;
            }
            (None, b'>') => drop(bytes.next_if(|it| it.1 == b'&')),
            (None, b'|') if bytes.peek().is_some_and(|it| it.1 != b'|') => {}
            (None, b'&' | b'|' | b';' | b'\n' | b'#') => break,
            _ => {}
        }
    }
    links.push(&script[start..]);
    open.is_empty().then_some(links)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(script: &str) -> Option<[String; 2]> {
        let steps = Steps::of(&["sh", "-c", script].map(str::to_owned));
        let line = |words: Vec<String>| words.join(" ").replace("sh -c ", "").trim().to_owned();
        Some([line(steps.build?), line(steps.test)])
    }

    #[test]
    fn leading_compilers_are_run_once() {
        assert_eq!(
            parts(
                "cd a && javac -d 'o&&' $(find . -name '*.java' && true) && rm -f x && java M; :"
            )
            .unwrap(),
            [
                "cd a && javac -d 'o&&' $(find . -name '*.java' && true)",
                "cd a && rm -f x && java M; :"
            ]
        );
        assert_eq!(
            parts("mvn clean test").unwrap(),
            ["mvn clean test-compile", "mvn test"]
        );
    }

    #[test]
    fn what_cannot_be_parted_safely_is_run_whole() {
        for script in [
            "D=$(mktemp -d) && javac -d $D A.java && java -cp $D A",
            "rustc a.rs; ./a && ./a",
            "rustc a.rs || true && ./a",
            "rustc a.rs -o /tmp/a$$ && /tmp/a$$",
            "./generate && javac A.java && java A",
        ] {
            assert_eq!(parts(script), None, "{script}");
        }
    }
}
