//! How many mutants met each fate, by operator, and the score.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use std::fmt;
use threadchart_evidence::Percent;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Killed,
    /// Proved so, or marked so by the user.
    Equivalent,
    Live,
}

/// Each mutant is counted under one fate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub generated: usize,
    pub equivalent: usize,
    pub killed: usize,
    pub live: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Row {
    pub name: String,
    #[serde(flatten)]
    pub counts: Counts,
}

/// It serialises as `operators`, `total` and `score`, to be flattened into a document.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub rows: Vec<Row>,
}

/// Killed over those that are not equivalent. It shows four decimals, and 1 only if none lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Score {
    pub killed: usize,
    pub killable: usize,
}

impl Counts {
    pub fn add(&mut self, fate: Fate) {
        self.generated += 1;
        *match fate {
            Fate::Killed => &mut self.killed,
            Fate::Equivalent => &mut self.equivalent,
            Fate::Live => &mut self.live,
        } += 1;
    }

    pub fn score(&self) -> Score {
        Score {
            killed: self.killed,
            killable: self.generated - self.equivalent,
        }
    }
}

impl Tally {
    /// With these rows, which stay even if they have no mutant.
    pub fn of(names: impl IntoIterator<Item: Into<String>>) -> Self {
        let row = |name: String| Row {
            name,
            counts: Counts::default(),
        };
        let rows = names.into_iter().map(Into::into).map(row).collect();
        Self { rows }
    }

    /// A new name gets a row at the end.
    pub fn add(&mut self, name: &str, fate: Fate) {
        let known = self.rows.iter().position(|it| it.name == name);
        let index = known.unwrap_or_else(|| {
            self.rows.extend(Self::of([name]).rows);
            self.rows.len() - 1
        });
        self.rows[index].counts.add(fate);
    }

    pub fn total(&self) -> Counts {
        let sum = |count: fn(&Counts) -> usize| self.rows.iter().map(|it| count(&it.counts)).sum();
        Counts {
            generated: sum(|it| it.generated),
            equivalent: sum(|it| it.equivalent),
            killed: sum(|it| it.killed),
            live: sum(|it| it.live),
        }
    }

    pub fn score(&self) -> Score {
        self.total().score()
    }
}

impl Score {
    /// From 0 to 1. `None` if there was nothing to kill.
    pub fn rounded(self) -> Option<f64> {
        let parts = (self.killed * 20_000 + self.killable).checked_div(self.killable * 2)?;
        let most = 10_000 - usize::from(self.killed < self.killable);
        Some(parts.min(most) as f64 / 10_000.0)
    }

    /// Compared before rounding. With nothing to kill, nothing is missed.
    pub fn is_under(self, bound: Percent) -> bool {
        Percent::of(self.killed, self.killable).is_some_and(|it| it < bound)
    }
}

impl fmt::Display for Score {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.rounded().map_or("-".into(), |it| format!("{it:.4}")))
    }
}

impl Serialize for Score {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.rounded().serialize(serializer)
    }
}

impl Serialize for Tally {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut record = serializer.serialize_struct("Tally", 3)?;
        record.serialize_field("operators", &self.rows)?;
        record.serialize_field("total", &self.total())?;
        record.serialize_field("score", &self.score())?;
        record.end()
    }
}
