//! What is wrong with a formula, and where.

use super::Word;

const MOST_SUGGESTED: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct FormulaError {
    /// In bytes, from the start of the formula or of its file.
    pub offset: usize,
    pub cause: String,
    /// Out of 100: how near an unknown name is to a known one. It tells which of several models was meant.
    pub nearness: u8,
}

impl FormulaError {
    pub fn new(offset: usize, cause: impl Into<String>) -> Self {
        let cause = cause.into();
        Self {
            offset,
            cause,
            nearness: 100,
        }
    }

    /// `what` is a noun, such as "place".
    pub fn unknown(what: &str, word: &Word, known: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let near = nearest(&word.text, known);
        let nearness = near
            .first()
            .map_or(0.0, |it| 99.0 * likeness(&word.text, it)) as u8;
        let advice = match &near[..] {
            [] => "there is none".to_owned(),
            [only] => format!("the nearest is `{only}`"),
            several => format!("the nearest are `{}`", several.join("`, `")),
        };
        let cause = format!("no {what} is named `{}`; {advice}", word.text);
        Self {
            nearness,
            ..Self::new(word.offset, cause)
        }
    }

    /// Both count from 1, and the column counts characters.
    pub fn line_and_column(&self, text: &str) -> (usize, usize) {
        let before = text.get(..self.offset).unwrap_or(text);
        let start = before.rfind('\n').map_or(0, |it| it + 1);
        let line = before.matches('\n').count() + 1;
        (line, before[start..].chars().count() + 1)
    }
}

/// The most alike, and those that are nearly as like. A name may be meant by its last part.
pub fn nearest(wanted: &str, known: impl IntoIterator<Item: AsRef<str>>) -> Vec<String> {
    let ranked = known.into_iter().map(|it| it.as_ref().to_owned());
    let mut ranked: Vec<_> = ranked.map(|it| (likeness(wanted, &it), it)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
    ranked.dedup();
    let best = ranked.first().map_or(0.0, |it| it.0);
    let near = ranked.into_iter().take_while(|it| it.0 >= best - 0.1);
    near.take(MOST_SUGGESTED).map(|it| it.1).collect()
}

fn likeness(wanted: &str, name: &str) -> f64 {
    let (wanted, name) = (wanted.to_lowercase(), name.to_lowercase());
    let parts = name.split(['.', ':', '/']).chain([name.as_str()]);
    let scores = parts.map(|it| strsim::normalized_damerau_levenshtein(&wanted, it));
    scores.fold(0.0, f64::max)
}
