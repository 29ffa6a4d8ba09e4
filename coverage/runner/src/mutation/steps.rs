//! Parts a command into what compiles and what tests, so that only the second is run for each mutant.

use super::script::Script;
use crate::blame::compiling_part;
use crate::disk::name_of;
use std::ffi::OsString;
use std::path::Path;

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

    /// It runs in `folder`.
    pub fn of(command: &[String], folder: &Path) -> Self {
        let in_script = || Self::of_script(&Script::of(command, folder)?);
        let parted = Self::of_tool(command).or_else(in_script);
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

    fn of_script(script: &Script) -> Option<Self> {
        let is_plain = |it: char| it.is_alphanumeric() || " -_=./,:+".contains(it);
        if script.text.chars().all(is_plain) {
            let words = script.text.split_whitespace().map(str::to_owned);
            return Self::of_tool(&Vec::from_iter(words));
        }
        let [build, test] = script.parted()?;
        Some(Self {
            tool: Tool::Programs,
            build: Some(build),
            test,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_build_cleans() {
        let steps = Steps::of(
            &["sh", "-c", "mvn clean test"].map(str::to_owned),
            Path::new("."),
        );
        assert_eq!(steps.build.unwrap(), ["mvn", "clean", "test-compile"]);
        assert_eq!(steps.test, ["mvn", "test"]);
    }
}
