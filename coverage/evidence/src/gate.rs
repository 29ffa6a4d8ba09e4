//! `--fail-under`: the least coverage that passes.

use crate::{Coverage, Percent, Preset, Tally, Topic};
use serde::{Deserialize, Deserializer, de};
use std::collections::{BTreeMap, BTreeSet};
use std::str::FromStr;
use threadchart_criteria::Criterion;
use toml::Value;

/// The default asks for nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Gate {
    /// For what is not named.
    general: Option<Percent>,
    named: BTreeMap<Topic, Percent>,
    /// What a preset wants in full, whatever the bounds say.
    full: BTreeSet<Topic>,
}

/// One line of the summary, with what the gate asks of it.
#[derive(Clone, Copy, Debug)]
pub struct Check {
    pub topic: Topic,
    pub tally: Tally,
    pub bound: Option<Percent>,
    pub passes: bool,
}

impl Gate {
    pub fn with(&self, presets: &[Preset]) -> Self {
        Self {
            full: presets.iter().flat_map(|it| it.topics()).collect(),
            ..self.clone()
        }
    }

    /// One that it names, and that is not among `measured`.
    pub fn unmeasured(&self, measured: &[Criterion]) -> Option<Topic> {
        let mut topics = self.named.keys().copied();
        topics.find(|it| !measured.contains(&it.criterion()))
    }

    pub fn check(&self, coverage: &Coverage) -> Vec<Check> {
        let summary = coverage.summary();
        // A command that builds nothing leaves nothing required, and has shown nothing.
        let any_is_required = summary.iter().any(|(_, tally)| tally.required() > 0);
        let checks = summary.into_iter().map(|(topic, tally)| {
            let bound = self.bound(topic);
            let passes = bound.is_none_or(|bound| match tally.gated() {
                Some(share) => share >= bound,
                None => any_is_required || tally.not_built == 0 || bound.number() == 0.0,
            });
            Check {
                topic,
                tally,
                bound,
                passes,
            }
        });
        checks.collect()
    }

    /// Naming `all-edges-s` frees its kinds from the general bound, which may be a higher one.
    fn bound(&self, topic: Topic) -> Option<Percent> {
        if self.full.contains(&topic) {
            return Some(Percent::FULL);
        }
        let whole = Topic::Criterion(topic.criterion());
        let is_general = topic != Topic::Conflicts && !self.named.contains_key(&whole);
        (self.named.get(&topic).copied()).or(self.general.filter(|_| is_general))
    }
}

impl FromStr for Gate {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let mut gate = Self::default();
        for item in list.split(',').map(str::trim) {
            let earlier = match item.split_once('=') {
                Some((name, bound)) => gate
                    .named
                    .insert(name.trim().parse()?, bound.trim().parse()?),
                None if item.parse::<Topic>().is_ok() => {
                    return Err(format!("`{item}` needs a percentage, as in `{item}=90`"));
                }
                None => gate.general.replace(item.parse()?),
            };
            if earlier.is_some() {
                return Err(format!("`{item}` is a second bound for the same thing"));
            }
        }
        Ok(gate)
    }
}

/// A number, the flag's text, or a table of numbers.
impl<'de> Deserialize<'de> for Gate {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = |value: &Value| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned)
        };
        let list = match Value::deserialize(deserializer)? {
            Value::Table(table) if table.is_empty() => return Ok(Self::default()),
            Value::Table(table) => {
                let items = table
                    .iter()
                    .map(|(name, it)| format!("{name}={}", text(it)));
                items.collect::<Vec<_>>().join(",")
            }
            other => text(&other),
        };
        list.parse().map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bounds(list: &str) -> [Option<f64>; 5] {
        let gate: Gate = list.parse().unwrap();
        ["statement", "all-edges-s", "channel", "lock", "conflict"]
            .map(|name| gate.bound(name.parse().unwrap()).map(Percent::number))
    }

    #[test]
    fn a_bare_number_stands_for_what_is_not_named() {
        let [low, middle, full] = [80.0, 90.0, 100.0].map(Some);
        assert_eq!(bounds("90"), [middle, middle, middle, middle, None]);
        assert_eq!(
            bounds("90%, lock = 80"),
            [middle, middle, middle, low, None]
        );
        assert_eq!(
            bounds("90,all-edges-s=80,channel=100"),
            [middle, low, full, None, None]
        );
        assert_eq!(bounds("conflict=100"), [None, None, None, None, full]);
    }

    #[test]
    fn nonsense_is_refused() {
        for list in [
            "",
            "101",
            "-1",
            "NaN",
            "90,5",
            "lines=90",
            "mcdc",
            "mcdc=1,mcdc=2",
        ] {
            assert!(list.parse::<Gate>().is_err(), "{list}");
        }
    }
}
