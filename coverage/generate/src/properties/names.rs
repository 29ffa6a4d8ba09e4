//! What the vocabularies of all models share.

use fixedbitset::FixedBitSet;
use threadchart_explore::Condition;
use threadchart_explore::ctl::{FormulaError, Meaning, Proposition, Signal, Term, Word};

pub type Meant = Result<Meaning, FormulaError>;

/// Names that each model has.
const BUILT_IN: [&str; 2] = ["deadlock", "terminated"];

pub fn state(condition: Condition) -> Meant {
    Ok(Meaning::Truth(Proposition::State(condition)))
}

pub fn event(signals: impl IntoIterator<Item = Signal>) -> Meant {
    Ok(Meaning::Truth(Proposition::Event(FixedBitSet::from_iter(
        signals,
    ))))
}

/// The error for a term that is no name of the model, nor one of its `functions`.
pub fn unknown(
    term: &Term,
    what: &str,
    names: impl IntoIterator<Item: AsRef<str>>,
    functions: &[&str],
) -> FormulaError {
    if term.arguments.is_empty() {
        let names = names.into_iter().map(|it| it.as_ref().to_owned());
        return FormulaError::unknown(what, &term.name, names.chain(BUILT_IN.map(str::to_owned)));
    }
    let operators = [
        "AG",
        "AF",
        "AX",
        "EG",
        "EF",
        "EX",
        "always",
        "never",
        "possibly",
        "eventually",
    ];
    let known = functions.iter().chain(&operators);
    let mut error = FormulaError::unknown("function", &term.name, known);
    error.cause += &format!(". This model has {}", functions.join(", "));
    error
}

/// The places in `names` of what each word names. A `*` in a word that is no name stands for any text.
pub fn find_all(
    what: &str,
    words: &[Word],
    names: &[impl AsRef<str>],
) -> Result<Vec<usize>, FormulaError> {
    let mut all = Vec::new();
    for word in words {
        let those = |fits: &dyn Fn(&str) -> bool| {
            Vec::from_iter((0..names.len()).filter(|&it| fits(names[it].as_ref())))
        };
        let mut found = those(&|name| name == word.text);
        if found.is_empty() {
            found = those(&|name| matches_wildcards(&word.text, name));
        }
        if found.is_empty() {
            return Err(FormulaError::unknown(what, word, names));
        }
        all.append(&mut found);
    }
    Ok(all)
}

/// A `*` stands for any text.
pub fn matches_wildcards(pattern: &str, name: &str) -> bool {
    let Some((first, others)) = pattern.split_once('*') else {
        return pattern == name;
    };
    let (middle, last) = others.rsplit_once('*').unwrap_or(("", others));
    let inner = name
        .strip_prefix(first)
        .and_then(|it| it.strip_suffix(last));
    let mut parts = middle.split('*');
    inner.is_some_and(|inner| {
        let rest = parts.try_fold(inner, |rest, part| Some(rest.split_once(part)?.1));
        rest.is_some()
    })
}
