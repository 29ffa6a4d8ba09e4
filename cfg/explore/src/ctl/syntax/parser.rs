//! Reads a formula, in the spellings of textbooks, NuSMV and UPPAAL.

use super::cursor::Cursor;
use super::{Atom, Fairness, FormulaError, Pattern, Property, atoms, nearest, on_one_line};
use crate::ctl::{AtomId, Formula, Operator, Quantifier, Temporal};
use rustc_hash::FxHashMap;
use std::ops::Range;
use threadchart_ir::IndexVec;

pub(super) const MOST_DEPTH: usize = 200;
/// Definitions that use each other can double a formula with each line.
const MOST_OPERANDS: usize = 100_000;

const NOT: [&str; 4] = ["!", "~", "¬", "not"];
const AND: [&str; 5] = ["&&", "&", "∧", "/\\", "and"];
const OR: [&str; 5] = ["||", "|", "∨", "\\/", "or"];
const IMPLIES: [&str; 5] = ["->", "==>", "=>", "→", "implies"];
const IFF: [&str; 4] = ["<->", "<=>", "↔", "iff"];
const UNARY: [(&[&str], Temporal); 3] = [
    (&["G", "[]"], Temporal::Globally),
    (&["F", "<>"], Temporal::Finally),
    (&["X"], Temporal::Next),
];

/// A name for the formula in a part of the text.
pub(super) type Definition = (String, Range<usize>);

type Expansion = fn(Formula) -> Formula;
type Parsed = Result<Formula, FormulaError>;

struct Parser<'a> {
    cursor: Cursor<'a>,
    patterns: &'a [Pattern],
    definitions: &'a [Definition],
    atoms: IndexVec<AtomId, Atom>,
    ids: FxHashMap<String, AtomId>,
    depth: usize,
    operands: usize,
    /// A pattern is open, and no bracket since.
    is_in_pattern: bool,
}

pub(super) fn parse(
    text: &str,
    range: Range<usize>,
    patterns: &[Pattern],
    definitions: &[Definition],
) -> Result<Property, FormulaError> {
    let mut parser = Parser {
        cursor: Cursor::new(&text[..range.end], range.start),
        patterns,
        definitions,
        atoms: IndexVec::new(),
        ids: FxHashMap::default(),
        depth: 0,
        operands: 0,
        is_in_pattern: false,
    };
    let formula = parser.formula()?;
    if !parser.cursor.rest().is_empty() {
        return Err(parser.stray());
    }
    Ok(Property {
        name: None,
        text: on_one_line(&text[range]),
        formula,
        atoms: parser.atoms,
        fairness: Fairness::None,
        heading: None,
    })
}

impl<'a> Parser<'a> {
    fn formula(&mut self) -> Parsed {
        let outer = std::mem::take(&mut self.is_in_pattern);
        let mut formula = self.equivalence()?;
        for pattern in self.patterns {
            if let Pattern::Infix(words, expand) = pattern
                && self.cursor.take(&[words])
            {
                formula = expand(formula, self.equivalence()?);
                break;
            }
        }
        self.is_in_pattern = outer;
        Ok(formula)
    }

    fn equivalence(&mut self) -> Parsed {
        let left = self.implication()?;
        match self.cursor.take(&IFF) {
            true => Ok(Formula::new(
                Operator::Iff,
                [left, self.deeper(Self::equivalence)?],
            )),
            false => Ok(left),
        }
    }

    fn implication(&mut self) -> Parsed {
        let left = self.list(Operator::Or, &OR, |it| {
            it.list(Operator::And, &AND, Self::operand)
        })?;
        match self.cursor.take(&IMPLIES) {
            true => Ok(Formula::new(
                Operator::Implies,
                [left, self.deeper(Self::implication)?],
            )),
            false => Ok(left),
        }
    }

    fn list(
        &mut self,
        operator: Operator,
        signs: &[&str],
        item: fn(&mut Self) -> Parsed,
    ) -> Parsed {
        let mut items = vec![item(self)?];
        while self.cursor.take(signs) {
            if self.is_in_pattern && self.prefix_pattern().is_some() {
                let cause =
                    "a pattern takes all that follows it, so put each of the two in brackets";
                return Err(FormulaError::new(self.cursor.at, cause));
            }
            items.push(item(self)?);
        }
        Ok(<[_; 1]>::try_from(items).map_or_else(|it| Formula::new(operator, it), |[only]| only))
    }

    fn deeper(&mut self, read: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        self.operands += 1;
        if self.depth == MOST_DEPTH || self.operands > MOST_OPERANDS {
            let cause = format!(
                "a formula may be {MOST_DEPTH} operators deep, and have {MOST_OPERANDS} of them"
            );
            return Err(FormulaError::new(self.cursor.at, cause));
        }
        self.depth += 1;
        let formula = read(self);
        self.depth -= 1;
        formula
    }

    fn operand(&mut self) -> Parsed {
        self.deeper(|parser| match parser.prefixed()? {
            Some(formula) => Ok(formula),
            None => parser.primary(),
        })
    }

    /// What begins with an operator. A word is one only if a formula follows it.
    fn prefixed(&mut self) -> Result<Option<Formula>, FormulaError> {
        let mut ahead = self.cursor;
        if ahead.take(&NOT) && (ahead.starts_formula() || self.cursor.peek_name().is_empty()) {
            self.cursor = ahead;
            return Ok(Some(Formula::new(Operator::Not, [self.operand()?])));
        }
        if let Some((after, expand)) = self.prefix_pattern() {
            let is_call =
                after.sees(&["("]) && !after.text[..after.at].ends_with(char::is_whitespace);
            self.cursor = after;
            let outer = std::mem::replace(&mut self.is_in_pattern, true);
            let operand = match is_call {
                true => self.operand()?,
                false => self.equivalence()?,
            };
            self.is_in_pattern = outer;
            return Ok(Some(expand(operand)));
        }
        let (word, mut after) = (self.cursor.peek_name(), self.cursor);
        after.advance(word.len());
        let quantifier = match word.as_bytes().first() {
            Some(b'A') => Quantifier::All,
            Some(b'E') => Quantifier::Exists,
            _ => return Ok(None),
        };
        if word.len() == 1 {
            return self.path(quantifier, after);
        }
        if let (Some(temporal), true) = (binary(&word[1..]), after.sees(&["("])) {
            after.advance(1);
            self.cursor = after;
            let left = self.formula()?;
            self.cursor.expect(",")?;
            return self.second(Operator::Path(quantifier, temporal), left, ")");
        }
        // `AGEF p` is `AG EF p`.
        let is_pair = |pair: &[u8]| matches!(pair, [b'A' | b'E', b'G' | b'F' | b'X']);
        if !word.as_bytes().chunks(2).all(is_pair) || !after.starts_formula() {
            return Ok(None);
        }
        let mut unary = UNARY.iter().filter(|it| it.0[0] == &word[1..2]);
        let temporal = unary.next().map_or(Temporal::Next, |it| it.1);
        self.cursor.advance(2);
        let operator = Operator::Path(quantifier, temporal);
        Ok(Some(Formula::new(operator, [self.operand()?])))
    }

    /// What follows a lone `A` or `E`: `G p`, `[] p`, `(G p)` or `[p U q]`.
    fn path(
        &mut self,
        quantifier: Quantifier,
        mut after: Cursor<'_>,
    ) -> Result<Option<Formula>, FormulaError> {
        if let Some(temporal) = unary(&mut after) {
            self.cursor.at = after.at;
            let operator = Operator::Path(quantifier, temporal);
            return Ok(Some(Formula::new(operator, [self.operand()?])));
        }
        let Some((_, closing)) = [("[", "]"), ("(", ")")]
            .into_iter()
            .find(|it| after.take(&[it.0]))
        else {
            return Ok(None);
        };
        let temporal = unary(&mut after);
        self.cursor.at = after.at;
        let left = self.formula()?;
        if let Some(temporal) = temporal {
            self.cursor.expect(closing)?;
            let operator = Operator::Path(quantifier, temporal);
            return Ok(Some(Formula::new(operator, [left])));
        }
        let word = self.cursor.peek_name();
        let temporal = binary(word).ok_or_else(|| self.cursor.expected("`U` or `W`"))?;
        self.cursor.advance(word.len());
        self.second(Operator::Path(quantifier, temporal), left, closing)
    }

    fn second(
        &mut self,
        operator: Operator,
        left: Formula,
        closing: &str,
    ) -> Result<Option<Formula>, FormulaError> {
        let right = self.formula()?;
        self.cursor.expect(closing)?;
        Ok(Some(Formula::new(operator, [left, right])))
    }

    fn primary(&mut self) -> Parsed {
        if let Some(atom) = atoms::embedded(&mut self.cursor, self.patterns)? {
            return Ok(self.intern(atom));
        }
        if let Some(atom) = atoms::comparison(&mut self.cursor)? {
            return Ok(self.intern(atom));
        }
        for (opening, closing) in [("(", ")"), ("[", "]")] {
            if self.cursor.take(&[opening]) {
                let inner = self.formula()?;
                return match self.cursor.take(&[closing]) {
                    true => Ok(inner),
                    false if self.cursor.peek_name().is_empty() => {
                        Err(self.cursor.expected(&format!("`{closing}`")))
                    }
                    false => Err(self.stray()),
                };
            }
        }
        for (word, value) in [("true", true), ("false", false)] {
            if self.cursor.take(&[word]) {
                return Ok(Formula::constant(value));
            }
        }
        let name = self.cursor.peek_name();
        if let Some(index) = self.definitions.iter().rposition(|it| it.0 == name) {
            self.cursor.advance(name.len());
            let (cursor, definitions) = (self.cursor, self.definitions);
            let range = &definitions[index].1;
            self.cursor = Cursor::new(&cursor.text[..range.end], range.start);
            self.definitions = &definitions[..index];
            let formula = self.formula()?;
            (self.cursor, self.definitions) = (cursor, definitions);
            return Ok(formula);
        }
        let start = self.cursor.at;
        let atom = atoms::lone_term(&mut self.cursor)?;
        let is_operator =
            self.cursor.starts_formula() && !self.infix_words().any(|it| self.cursor.sees(&[it]));
        if is_operator && let Some(cause) = self.misspelt_prefix(name) {
            return Err(FormulaError::new(start, cause));
        }
        Ok(self.intern(atom))
    }

    fn intern(&mut self, atom: Atom) -> Formula {
        let entry = self.ids.entry(atom.text.clone());
        Formula::atom(*entry.or_insert_with(|| self.atoms.push(atom)))
    }

    /// With the cursor after its words.
    fn prefix_pattern(&self) -> Option<(Cursor<'a>, Expansion)> {
        self.patterns.iter().find_map(|pattern| {
            let (&Pattern::Prefix(words, expand), mut after) = (pattern, self.cursor) else {
                return None;
            };
            (after.take(&[words]) && after.starts_formula()).then_some((after, expand))
        })
    }

    fn infix_words(&self) -> impl Iterator<Item = &'static str> {
        self.patterns.iter().filter_map(|it| match *it {
            Pattern::Infix(words, _) => Some(words),
            _ => None,
        })
    }

    /// `name` has a formula right after it, as only an operator can.
    fn misspelt_prefix(&self, name: &str) -> Option<String> {
        if matches!(name, "G" | "F" | "X") {
            return Some(format!(
                "CTL needs `A{name}` (on all runs) or `E{name}` (on some run) for `{name}`"
            ));
        }
        let patterns = self.patterns.iter().filter_map(|it| match *it {
            Pattern::Prefix(words, _) => Some(words),
            _ => None,
        });
        let known = patterns.chain(["AG", "AF", "AX", "EG", "EF", "EX", "not"]);
        let near = nearest(name, known).into_iter().next()?;
        let distance = strsim::damerau_levenshtein(&name.to_lowercase(), &near.to_lowercase());
        let is_near = distance <= near.len() / 3 + 1 && name.len() > 1;
        is_near.then(|| format!("no operator is named `{name}`; the nearest is `{near}`"))
    }

    /// Something follows a whole formula.
    fn stray(&self) -> FormulaError {
        let word = self.cursor.peek_name();
        let cause = match word {
            "" => return self.cursor.expected("an operator"),
            "U" | "W" => format!("CTL needs `A[p {word} q]` or `E[p {word} q]` for `{word}`"),
            _ => {
                let known = self.infix_words().chain(["and", "or", "implies", "iff"]);
                let near = nearest(word, known).remove(0);
                format!("expected an operator, and found `{word}`; the nearest is `{near}`")
            }
        };
        FormulaError::new(self.cursor.at, cause)
    }
}

fn unary(cursor: &mut Cursor) -> Option<Temporal> {
    let mut after = *cursor;
    let &(_, temporal) = UNARY.iter().find(|it| after.take(it.0))?;
    after.starts_formula().then(|| {
        *cursor = after;
        temporal
    })
}

fn binary(word: &str) -> Option<Temporal> {
    match word {
        "U" | "until" => Some(Temporal::Until),
        "W" => Some(Temporal::WeakUntil),
        _ => None,
    }
}
