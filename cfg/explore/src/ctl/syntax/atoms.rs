//! Reads a name, a call, or a comparison of sums of them.

use super::cursor::Cursor;
use super::parser::MOST_DEPTH;
use super::{Atom, FormulaError, Pattern, Term, Word, on_one_line};
use threadchart_machine::Comparison;

/// Each comes before those that it starts with.
const COMPARISONS: [(&[&str], Comparison); 6] = [
    (&["!==", "!=", "<>", "≠"], Comparison::NotEqual),
    (&["<=", "≤"], Comparison::LessOrEqual),
    (&[">=", "≥"], Comparison::GreaterOrEqual),
    (&["===", "==", "="], Comparison::Equal),
    (&["<"], Comparison::Less),
    (&[">"], Comparison::Greater),
];
const ARROWS: [&str; 6] = ["->", "-->", "<->", "<=>", "=>", "==>"];

#[derive(Default)]
struct Side {
    terms: Vec<(Term, i64)>,
    constant: i64,
}

/// `None`, with the cursor unmoved, if no sum with a comparison after it comes next.
pub(super) fn comparison(cursor: &mut Cursor) -> Result<Option<Atom>, FormulaError> {
    let (mut ahead, mut side) = (*cursor, Side::default());
    if side.add_sum(&mut ahead, 1, 0).is_err() || ahead.sees(&ARROWS) {
        return Ok(None);
    }
    let Some(&(_, comparison)) = COMPARISONS.iter().find(|it| ahead.take(it.0)) else {
        return Ok(None);
    };
    side.add_sum(&mut ahead, -1, 0)?;
    let text = on_one_line(&cursor.text[cursor.at..ahead.at]);
    *cursor = ahead;
    Ok(Some(Atom {
        text,
        terms: side.terms,
        comparison: Some((comparison, side.constant)),
    }))
}

pub(super) fn embedded(
    cursor: &mut Cursor,
    patterns: &[Pattern],
) -> Result<Option<Atom>, FormulaError> {
    let offset = cursor.at;
    for pattern in patterns {
        if let Pattern::Embedded(measure) = pattern
            && let Some(bytes) = measure(cursor.rest())
                .map_err(|it| FormulaError::new(offset + it.offset, it.cause))?
        {
            let name = Word {
                text: cursor.rest()[..bytes].to_owned(),
                offset,
                is_quoted: true,
            };
            cursor.advance(bytes);
            let arguments = Vec::new();
            return Ok(Some(Atom {
                text: on_one_line(&name.text),
                terms: vec![(Term { name, arguments }, 1)],
                comparison: None,
            }));
        }
    }
    Ok(None)
}

pub(super) fn lone_term(cursor: &mut Cursor) -> Result<Atom, FormulaError> {
    let start = cursor.at;
    Ok(Atom {
        terms: vec![(term(cursor)?, 1)],
        text: on_one_line(&cursor.text[start..cursor.at]),
        comparison: None,
    })
}

fn term(cursor: &mut Cursor) -> Result<Term, FormulaError> {
    let name = cursor.word()?;
    let mut arguments = Vec::new();
    if !name.is_quoted && cursor.take(&["("]) {
        arguments.push(cursor.argument()?);
        while cursor.take(&[","]) {
            arguments.push(cursor.argument()?);
        }
        cursor.expect(")")?;
    }
    Ok(Term { name, arguments })
}

impl Side {
    fn add_sum(
        &mut self,
        cursor: &mut Cursor,
        factor: i64,
        depth: usize,
    ) -> Result<(), FormulaError> {
        let mut is_first = true;
        loop {
            let factor = if !cursor.sees(&ARROWS) && cursor.take(&["-"]) {
                factor.saturating_neg()
            } else if cursor.take(&["+"]) || is_first {
                factor
            } else {
                return Ok(());
            };
            is_first = false;
            self.add_product(cursor, factor, depth)?;
        }
    }

    fn add_product(
        &mut self,
        cursor: &mut Cursor,
        mut factor: i64,
        depth: usize,
    ) -> Result<(), FormulaError> {
        while let Some(value) = number(cursor)? {
            factor = factor.saturating_mul(value);
            if !cursor.take(&["*"]) {
                self.constant = self.constant.saturating_add(factor);
                return Ok(());
            }
        }
        if depth < MOST_DEPTH && cursor.take(&["("]) {
            self.add_sum(cursor, factor, depth + 1)?;
            return cursor.expect(")");
        }
        let term = term(cursor)?;
        if cursor.take(&["*"]) {
            let value = number(cursor)?.ok_or_else(|| cursor.expected("a number"))?;
            factor = factor.saturating_mul(value);
        }
        self.terms.push((term, factor));
        Ok(())
    }
}

fn number(cursor: &mut Cursor) -> Result<Option<i64>, FormulaError> {
    let value = match cursor.peek_name() {
        "true" => 1,
        "false" => 0,
        digits if !digits.is_empty() && digits.bytes().all(|it| it.is_ascii_digit()) => digits
            .parse()
            .map_err(|_| FormulaError::new(cursor.at, "this number is too large"))?,
        _ => return Ok(None),
    };
    cursor.advance(cursor.peek_name().len());
    Ok(Some(value))
}
