//! Why a requirement may stay uncovered, in a person's words.

mod comment;
mod file;
mod review;
mod stamp;

pub use comment::{comment_for, read_comments};
pub use file::{FileError, read_file, with_entries};
pub use review::{Review, Standing};
pub use stamp::Stamp;

use serde::Deserialize;
use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;
use threadchart_criteria::{Criterion, Requirement, RequirementId};
use threadchart_ir::{FileId, Position};

#[derive(Clone, Debug)]
pub struct Justification {
    /// Where it is written, as output shows it.
    pub file: String,
    pub position: Position,
    pub grounds: Grounds,
    pub(crate) targets: Vec<Target>,
    pub(crate) reach: Reach,
    /// Of the code that its author looked at.
    pub(crate) stamp: Option<Stamp>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grounds {
    pub class: Class,
    pub author: Words,
    pub reason: Words,
}

/// How a gap in coverage was resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub enum Class {
    MissingTest,
    MissingRequirement,
    DeadCode,
    DeactivatedCode,
    Analysis,
}

/// One line of text that says something.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Words(String);

#[derive(Clone, Debug)]
pub(crate) struct Target {
    criterion: Criterion,
    choice: Choice,
}

/// Which of a criterion's requirements.
#[derive(Clone, Debug)]
enum Choice {
    All,
    Kind(String),
    Id(RequirementId),
}

#[derive(Clone, Debug)]
pub(crate) enum Reach {
    /// A comment speaks of what starts or ends on these lines, or has an id that it names.
    Lines(FileId, RangeInclusive<u32>),
    /// An entry of the file speaks of one id. The rest tells whether a report should have it.
    Entry { file: String, per_object: bool },
}

impl Class {
    pub const ALL: [Self; 5] = [
        Self::MissingTest,
        Self::MissingRequirement,
        Self::DeadCode,
        Self::DeactivatedCode,
        Self::Analysis,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::MissingTest => "missing-test",
            Self::MissingRequirement => "missing-requirement",
            Self::DeadCode => "dead-code",
            Self::DeactivatedCode => "deactivated-code",
            Self::Analysis => "analysis",
        }
    }
}

impl FromStr for Class {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|it| it.name() == name);
        found.ok_or_else(|| {
            let all = Self::ALL.map(Self::name).join(", ");
            format!("`{name}` is not a class of justification; the classes are {all}")
        })
    }
}

impl TryFrom<String> for Class {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl Words {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Words {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.contains(char::is_alphanumeric) {
            true => Ok(Self(Vec::from_iter(text.split_whitespace()).join(" "))),
            false => Err("a justification needs an author and a reason"),
        }
    }
}

impl TryFrom<String> for Words {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl Target {
    fn includes(&self, requirement: &Requirement) -> bool {
        requirement.criterion == self.criterion
            && match &self.choice {
                Choice::All => true,
                Choice::Kind(name) => requirement.kind.name() == name,
                Choice::Id(id) => requirement.id == *id,
            }
    }
}

impl fmt::Display for Grounds {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{}: {} ({})",
            self.class.name(),
            self.reason.0,
            self.author.0
        )
    }
}
