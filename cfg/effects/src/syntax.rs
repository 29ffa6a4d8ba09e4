//! The grammar of a method's effects, without their meaning.

use winnow::ascii::{multispace0, multispace1};
use winnow::combinator::{alt, delimited, opt, preceded, repeat, separated};
use winnow::token::take_while;
use winnow::{Parser, Result};

#[derive(Clone, Debug)]
pub(crate) enum Term<'text> {
    Word(&'text str),
    Apply(&'text str, Vec<Self>),
    Member(Box<Self>, &'text str, Option<Vec<Self>>),
    Either(Vec<Self>),
}

pub(crate) enum Clause<'text> {
    Return(Term<'text>),
    Assign(Term<'text>, Term<'text>),
    Evaluate(Term<'text>),
}

/// Bounds the parser's recursion.
const MAX_LENGTH: usize = 600;

pub(crate) fn parse(text: &str) -> std::result::Result<Vec<Clause<'_>>, String> {
    if text.len() > MAX_LENGTH {
        return Err(format!("effects are limited to {MAX_LENGTH} characters"));
    }
    let clauses = separated(0.., clause, symbol(';'));
    delimited(multispace0, clauses, opt(symbol(';')))
        .parse(text)
        .map_err(|error| {
            format!(
                "cannot read these effects from `{}` on",
                &text[error.offset()..]
            )
        })
}

fn clause<'text>(input: &mut &'text str) -> Result<Clause<'text>> {
    let assignment = (term, opt(preceded(symbol('='), term))).map(|(left, right)| match right {
        Some(right) => Clause::Assign(left, right),
        None => Clause::Evaluate(left),
    });
    alt((
        preceded(("return", multispace1), term).map(Clause::Return),
        assignment,
    ))
    .parse_next(input)
}

fn term<'text>(input: &mut &'text str) -> Result<Term<'text>> {
    let mut terms: Vec<_> = separated(1.., chain, symbol('|')).parse_next(input)?;
    Ok(if terms.len() == 1 {
        terms.remove(0)
    } else {
        Term::Either(terms)
    })
}

fn chain<'text>(input: &mut &'text str) -> Result<Term<'text>> {
    let first = match (word, opt(arguments)).parse_next(input)? {
        (name, Some(arguments)) => Term::Apply(name, arguments),
        (name, None) => Term::Word(name),
    };
    let members: Vec<_> =
        repeat(0.., preceded(symbol('.'), (word, opt(arguments)))).parse_next(input)?;
    Ok(members.into_iter().fold(first, |base, (name, arguments)| {
        Term::Member(Box::new(base), name, arguments)
    }))
}

fn arguments<'text>(input: &mut &'text str) -> Result<Vec<Term<'text>>> {
    delimited(symbol('('), separated(0.., term, symbol(',')), symbol(')')).parse_next(input)
}

fn word<'text>(input: &mut &'text str) -> Result<&'text str> {
    let word = take_while(1.., |c: char| c.is_alphanumeric() || c == '_' || c == ':');
    (word, multispace0).map(|(word, _)| word).parse_next(input)
}

fn symbol(wanted: char) -> impl FnMut(&mut &str) -> Result<()> {
    move |input| (wanted, multispace0).void().parse_next(input)
}
