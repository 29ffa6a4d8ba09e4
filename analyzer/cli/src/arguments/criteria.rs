//! The flags that choose coverage criteria.

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use threadchart_criteria::Criterion;
use threadchart_evidence::{Preset, Scope};

#[derive(Args)]
#[command(next_help_heading = "Criteria")]
pub struct Criteria {
    /// Coverage criteria, separated by commas [default: the first five; to measure, statement, decision and all-edges-s]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = choice_parser())]
    criteria: Vec<Choice>,
    #[command(flatten)]
    pub presets: Presets,
    /// Require an edge once for each of its objects
    #[arg(long)]
    pub per_object: bool,
    /// Require only the lock pairs in which one section writes what the other touches
    #[arg(long)]
    pub conflicts_only: bool,
}

#[derive(Args)]
pub struct Presets {
    /// Add the criteria and the thresholds of these levels; that claims no compliance with them
    #[arg(long = "preset", value_name = "LIST", value_delimiter = ',', value_parser = preset_parser(), ignore_case = true)]
    pub chosen: Vec<Preset>,
}

#[derive(Clone, Copy, PartialEq)]
enum Choice {
    One(Criterion),
    All,
}

impl Criteria {
    pub fn are_named(&self) -> bool {
        !self.criteria.is_empty() || self.per_object || self.conflicts_only
    }

    /// As a run with this scope had them.
    pub fn of(criteria: &[Criterion], scope: &Scope) -> Self {
        Self {
            criteria: criteria.iter().copied().map(Choice::One).collect(),
            presets: Presets { chosen: Vec::new() },
            per_object: scope.per_object,
            conflicts_only: scope.conflicts_only,
        }
    }

    /// Sorted, and each once.
    pub fn chosen(&self) -> Vec<Criterion> {
        self.chosen_or(&Criterion::DEFAULT)
    }

    pub fn chosen_or(&self, usual: &[Criterion]) -> Vec<Criterion> {
        let has = |choice| self.criteria.contains(&choice);
        let added = Vec::from_iter(self.presets.chosen.iter().flat_map(|it| it.criteria()));
        let is_chosen = |&it: &Criterion| {
            has(Choice::All)
                || has(Choice::One(it))
                || added.contains(&it)
                || self.criteria.is_empty() && usual.contains(&it)
        };
        Criterion::ALL.into_iter().filter(is_chosen).collect()
    }
}

pub fn criterion_parser() -> impl TypedValueParser<Value = Criterion> {
    PossibleValuesParser::new(criterion_values()).try_map(|name| name.parse())
}

fn choice_parser() -> impl TypedValueParser<Value = Choice> {
    let all = PossibleValue::new("all").help("every criterion");
    PossibleValuesParser::new(criterion_values().chain([all]))
        .map(|name| name.parse().map_or(Choice::All, Choice::One))
}

fn criterion_values() -> impl Iterator<Item = PossibleValue> {
    let all = Criterion::ALL.into_iter();
    all.map(|criterion| PossibleValue::new(criterion.name()).help(criterion.summary()))
}

fn preset_parser() -> impl TypedValueParser<Value = Preset> {
    let values = Preset::ALL.map(|it| PossibleValue::new(it.name).help(it.title));
    PossibleValuesParser::new(values).try_map(|name| {
        let mut all = Preset::ALL.into_iter();
        let found = all.find(|it| it.name.eq_ignore_ascii_case(&name));
        found.ok_or("there is no such preset")
    })
}
