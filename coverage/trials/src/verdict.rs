//! Who noticed a mutant first.

use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Observer {
    /// One of the program's own was false, whether or not a test then failed.
    Assertion,
    /// The evaluation of an assertion threw, panicked or never ended.
    CrashInCheck,
    /// A test's own check.
    Oracle,
    /// An exception, a panic or a crash; or memory or output without end.
    RuntimeError,
    Timeout,
    Survived,
    Unreached,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sighting {
    pub observer: Observer,
    /// Its position among all the assertions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assertion: Option<usize>,
    /// Other assertions that fired afterwards, before the run ended.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub later: BTreeSet<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// It was seen only while threads were held.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub steered: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Judged {
        with: Sighting,
        without: Sighting,
    },
    /// With the compiler's message.
    NotCompiled(String),
    /// A `cfg` left its code out of every build.
    NotBuilt,
}

impl Observer {
    pub const ALL: [Self; 7] = [
        Self::Assertion,
        Self::CrashInCheck,
        Self::Oracle,
        Self::RuntimeError,
        Self::Timeout,
        Self::Survived,
        Self::Unreached,
    ];

    pub fn kills(self) -> bool {
        !matches!(self, Self::Survived | Self::Unreached)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Assertion => "assertion",
            Self::CrashInCheck => "crash in a check",
            Self::Oracle => "test oracle",
            Self::RuntimeError => "runtime error",
            Self::Timeout => "timeout",
            Self::Survived => "survived",
            Self::Unreached => "unreached",
        }
    }
}

impl Sighting {
    pub fn by(observer: Observer) -> Self {
        Self {
            observer,
            assertion: None,
            later: BTreeSet::new(),
            test: None,
            detail: None,
            steered: false,
        }
    }

    pub fn detailed(observer: Observer, detail: impl Into<String>) -> Self {
        Self {
            detail: Some(detail.into()).filter(|it| !it.is_empty()),
            ..Self::by(observer)
        }
    }
}

impl Verdict {
    /// The same with assertions and without.
    pub fn alike(sighting: Sighting) -> Self {
        Self::Judged {
            with: sighting.clone(),
            without: sighting,
        }
    }

    /// With assertions, and without.
    pub fn sightings(&self) -> Option<[&Sighting; 2]> {
        match self {
            Self::Judged { with, without } => Some([with, without]),
            Self::NotCompiled(_) | Self::NotBuilt => None,
        }
    }

    /// Whether tests ran its code, and nothing noticed.
    pub fn is_survival(&self) -> bool {
        (self.sightings()).is_some_and(|[with, _]| with.observer == Observer::Survived)
    }
}
