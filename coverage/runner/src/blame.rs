//! Whose fault it is when the copy does not compile.
//!
//! Only commands that compile are run for this: the user's own may be a system test.

use crate::disk::{self, name_of};
use crate::error::Result;
use crate::layout::has_any;
use crate::mirror::Mirror;
use crate::process::{Ending, Launch, Output, Patience, Signals};
use crate::stage::write_copy;
use crate::sync::Additions;
use crate::{Environment, Stage, tools};
use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;
use threadchart_session::{GRADLE_BUILD_FILES, GRADLE_SETTINGS_FILES};

const MAVEN_PHASES: [&str; 6] = [
    "test",
    "package",
    "integration-test",
    "verify",
    "install",
    "deploy",
];

pub enum Blame {
    /// This command fails with the probes, and passes without.
    Probes(String),
    /// This command, the compiling part of the user's, fails without probes too.
    Project(String),
    Unknown,
}

impl Stage<'_> {
    /// Builds a second copy, which has no probes.
    pub fn blame(&self, command: &[OsString], signals: &Signals) -> Result<Blame> {
        let own = self.own.join("plain");
        let derived = compiling_part(command);
        let Some(build) = derived.clone().or_else(|| self.usual_build(&own)) else {
            return Ok(Blame::Unknown);
        };
        let run = |launch: Launch| {
            let patience = Patience {
                stop_after: None,
                linger: Duration::ZERO,
            };
            launch.run(signals, patience, Output::Hidden).ok()
        };
        let fails_to_compile = |launch| run(launch).is_some_and(|it| it.compiler_errors.any);
        disk::remove(&own)?;
        disk::make_folder(&own, None)?;
        // The errors may have come from something that this build leaves out, such as a doctest.
        let blame = if fails_to_compile(self.launch(&build)?) {
            let mirror = Mirror {
                root: own.join("copy"),
                ..self.mirror.clone()
            };
            write_copy(&mirror, &own, Additions::default())?;
            let settings = tools::environment(&mirror, &own, Environment::new());
            let shown = shown(&build);
            match run(Launch::new(&mirror, &own, &build, settings)) {
                Some(plain) if plain.ending == Ending::Passed => Blame::Probes(shown),
                Some(plain) if plain.compiler_errors.any && derived.is_some() => {
                    Blame::Project(shown)
                }
                _ => Blame::Unknown,
            }
        } else {
            Blame::Unknown
        };
        disk::remove(&own)?;
        Ok(blame)
    }

    /// For a script, whose own way to build we cannot know.
    fn usual_build(&self, scratch: &Path) -> Option<Vec<OsString>> {
        let layout = self.mirror.layout;
        let has = |names: &[&str]| has_any(&layout.start, names);
        let words = |text: &str| Some(text.split(' ').map(OsString::from).collect());
        if has(&["Cargo.toml"]) {
            return words("cargo test --no-run --offline");
        } else if has(&["pom.xml"]) {
            return words("mvn --offline test-compile");
        } else if has(&GRADLE_SETTINGS_FILES) || has(&GRADLE_BUILD_FILES) {
            let program = if has(&["gradlew"]) {
                "./gradlew"
            } else {
                "gradle"
            };
            return words(&format!("{program} --offline testClasses"));
        }
        let sources = layout.entries.keys();
        let sources =
            sources.filter(|it| it.starts_with(&layout.start) && name_of(it).ends_with(".java"));
        let sources: Vec<_> = sources.map(OsString::from).collect();
        let javac = [
            "javac".into(),
            "-proc:none".into(),
            "-d".into(),
            scratch.into(),
        ];
        (!sources.is_empty()).then(|| javac.into_iter().chain(sources).collect())
    }
}

/// `command` made to stop before it runs anything, if it is a build tool's.
pub(crate) fn compiling_part(command: &[OsString]) -> Option<Vec<OsString>> {
    let words: Vec<_> = command
        .iter()
        .map(|it| it.to_str())
        .collect::<Option<_>>()?;
    let mut words: Vec<_> = words.into_iter().take_while(|it| *it != "--").collect();
    match name_of(Path::new(words.first()?)) {
        "sh" | "bash" => {
            let [_, "-c", line] = words[..] else {
                return None;
            };
            let is_plain = |it: char| it.is_alphanumeric() || " -_=./,:+".contains(it);
            let words: Vec<_> = line.split_whitespace().map(OsString::from).collect();
            return compiling_part(&words).filter(|_| line.chars().all(is_plain));
        }
        "javac" | "rustc" => {}
        "cargo" => {
            let verb = 1 + words[1..]
                .iter()
                .position(|it| !it.starts_with(['-', '+']))?;
            match words[verb] {
                "build" | "check" => {}
                "test" | "bench" if words.contains(&"--no-run") => {}
                "test" | "bench" => words.push("--no-run"),
                "run" => words[verb] = "build",
                _ => return None,
            }
        }
        "gradle" | "gradlew" => {
            let is_option =
                |it: &&str| it.starts_with("-P") || it.starts_with("-D") || *it == "--offline";
            let options = words[1..].iter().copied().filter(is_option);
            // Which tasks compile cannot be told from their names.
            let tests_all = words[1..].iter().all(|it| {
                it.starts_with('-') || matches!(*it, "clean" | "test" | "check" | "build")
            });
            words = [words[0]]
                .into_iter()
                .chain(options)
                .chain(["testClasses"])
                .collect();
            tests_all.then_some(())?;
        }
        "mvn" | "mvnw" => {
            for word in words.iter_mut().filter(|it| MAVEN_PHASES.contains(it)) {
                *word = "test-compile";
            }
            let is_harmless = |pair: &[&str]| {
                pair[1].starts_with('-')
                    || matches!(pair[1], "clean" | "compile" | "test-compile")
                    || matches!(pair[0], "-pl" | "-f" | "-s" | "-P" | "-T" | "-D")
            };
            words.windows(2).all(is_harmless).then_some(())?;
        }
        _ => return None,
    }
    Some(words.into_iter().map(OsString::from).collect())
}

fn shown(command: &[OsString]) -> String {
    let words = command.iter().map(|it| it.to_string_lossy());
    match command.first().is_some_and(|it| it == "javac") {
        true => "javac".to_owned(),
        false => words.collect::<Vec<_>>().join(" "),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_compiles_is_run_again() {
        let part = |text: &str| {
            let command: Vec<_> = text.split(' ').map(OsString::from).collect();
            compiling_part(&command)
                .map(|it| shown(&it))
                .unwrap_or_default()
        };
        assert_eq!(
            part("cargo +stable test -p bus -- --nocapture"),
            "cargo +stable test -p bus --no-run"
        );
        assert_eq!(
            part("cargo run --bin obsw -- --fly"),
            "cargo build --bin obsw"
        );
        assert_eq!(
            part("./mvnw -o -pl core clean verify"),
            "./mvnw -o -pl core clean test-compile"
        );
        assert_eq!(
            part("./gradlew --offline check"),
            "./gradlew --offline testClasses"
        );
        for runs_more in ["cargo xtask fly", "mvn compile exec:java", "sh run.sh"] {
            assert_eq!(part(runs_more), "");
        }
    }
}
