//! Operators, the names that users call them by, and the ids of their mutants.

use threadchart_explore::ctl::nearest;
use threadchart_pcfg::series;
use xxhash_rust::xxh3::xxh3_64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operator {
    /// With its notation's prefix, if that has one: `FSM-TraArcDel`.
    pub name: &'static str,
    /// Other spellings, with no prefix.
    pub aliases: &'static [&'static str],
    /// One word that selects it together with its like: `transition`.
    pub class: &'static str,
    /// The change, as a short sentence with no full stop.
    pub summary: &'static str,
    pub is_default: bool,
}

const PREFIXES: [&str; 3] = ["FSM-", "PN-", "ST-"];

impl Operator {
    /// One of the default set.
    pub const fn new(name: &'static str, class: &'static str, summary: &'static str) -> Self {
        Self {
            name,
            aliases: &[],
            class,
            summary,
            is_default: true,
        }
    }

    pub const fn on_request(self) -> Self {
        Self {
            is_default: false,
            ..self
        }
    }

    pub const fn also(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    /// The name without its prefix.
    pub fn acronym(&self) -> &'static str {
        let mut rests = PREFIXES.iter().filter_map(|it| self.name.strip_prefix(it));
        rests.next().unwrap_or(self.name)
    }

    /// Whether `word` is its name, with or without the prefix, or its class; in any letter case.
    pub fn answers_to(&self, word: &str) -> bool {
        let prefix = &self.name[..self.name.len() - self.acronym().len()];
        let bare = match word.split_at_checked(prefix.len()) {
            Some((start, rest)) if start.eq_ignore_ascii_case(prefix) => rest,
            _ => word,
        };
        let is = |name: &str| name.eq_ignore_ascii_case(bare);
        is(self.acronym())
            || self.aliases.iter().copied().any(is)
            || is(self.class)
            || is("all")
            || is("default") && self.is_default
    }
}

/// The positions in `table` of those that `words` name, sorted. No words mean the default set.
pub fn choose_operators(table: &[Operator], words: &[String]) -> Result<Vec<usize>, String> {
    let mut words = Vec::from_iter(words.iter().map(|it| it.trim()));
    if words.is_empty() {
        words.push("default");
    }
    let is_unknown = |word: &&&str| !table.iter().any(|it| it.answers_to(word));
    if let Some(word) = words.iter().find(is_unknown) {
        let names = table
            .iter()
            .flat_map(|it| [it.name, it.acronym(), it.class]);
        let near = nearest(word, names).into_iter().map(|it| format!("`{it}`"));
        let near = series(near, "or");
        return Err(format!(
            "`{word}` is no operator for this input; did you mean {near}?"
        ));
    }
    let is_named = |&index: &usize| words.iter().any(|word| table[index].answers_to(word));
    Ok((0..table.len()).filter(is_named).collect())
}

/// Such as `TraArcDel-3fa91c02b7e4`. `key` tells the mutant from the operator's others.
pub fn mutant_id(operator: &Operator, key: &str) -> String {
    // A star would need quoting in a shell.
    let acronym = operator.acronym().replace('*', "x");
    format!("{acronym}-{:012x}", xxh3_64(key.as_bytes()) >> 16)
}
