//! Parses the part of ECMAScript that has only whole numbers and truth values.

use super::tokens::{integer, is_name, split_token, string};
use super::{Draft, quoted};
use crate::evaluate::LARGEST_INTEGER;
use crate::formats::operators::{Infix, Level};
use crate::{Comparison, Expression, Guard, Operator, Sort};

/// Of brackets and of operators in a row, other than `&&` and `||`.
pub(in crate::formats) const MAX_DEPTH: usize = 200;

pub(super) enum Term {
    Number(Expression),
    Truth(Guard),
    /// `&&` or `||` on numbers. Its value is one of them, so it serves only as a condition.
    Test(Guard),
}

pub(super) enum Refusal {
    Unusable(String),
    TooDeep,
}

/// With the height of its tree.
type Parsed = Result<(Term, usize), Refusal>;

struct Parser<'a> {
    draft: &'a Draft<'a>,
    rest: &'a str,
    depth: usize,
}

pub(super) fn parse(draft: &Draft, text: &str) -> Result<Term, Refusal> {
    let rest = text.trim_end().trim_end_matches(';');
    let mut parser = Parser {
        draft,
        rest,
        depth: 0,
    };
    let (term, _) = parser.expression(Level::Choice)?;
    parser.expect("")?;
    Ok(term)
}

impl<'a> Parser<'a> {
    /// Takes the operators that bind at least as tightly as `least`.
    fn expression(&mut self, least: Level) -> Parsed {
        self.depth += 1;
        bounded(self.depth)?;
        let (mut left, mut height) = self.operand()?;
        let mut previous = None;
        while let Some((infix, level)) = Infix::of(self.peek()).filter(|it| it.1 >= least) {
            let symbol = self.next();
            let (right, right_height) = self.expression(level.of_right_operand())?;
            let continues =
                previous.replace(infix) == Some(infix) && matches!(infix, Infix::And | Infix::Or);
            height = bounded((height + usize::from(!continues)).max(right_height + 1))?;
            left = combine(left, (infix, symbol), right, continues)?;
        }
        if least == Level::Choice && self.eat("?") {
            let (then, then_height) = self.expression(Level::Choice)?;
            self.expect(":")?;
            let (otherwise, otherwise_height) = self.expression(Level::Choice)?;
            height = bounded(height.max(then_height).max(otherwise_height) + 1)?;
            left = choose(left.into_guard(), then, otherwise)?;
        }
        self.depth -= 1;
        Ok((left, height))
    }

    fn operand(&mut self) -> Parsed {
        let token = self.next();
        if matches!(token, "!" | "-" | "+" | "~") {
            let (operand, height) = self.expression(Level::Prefix)?;
            return Ok((prefixed(token, operand)?, bounded(height + 1)?));
        }
        let term = match token {
            "(" => {
                let inner = self.expression(Level::Choice)?;
                return self.expect(")").map(|()| inner);
            }
            "true" | "false" => Term::Truth(Guard::Constant(token == "true")),
            "In" => self.state_test()?,
            "" => return refuse("it ends too early"),
            "[" | "{" => return unsupported("arrays and objects are"),
            _ if token.starts_with(['\'', '"', '`']) => return unsupported("strings are"),
            _ if token.starts_with(|it: char| it.is_ascii_digit()) => match integer(token) {
                Some(value) if value <= LARGEST_INTEGER => {
                    Term::Number(Expression::Constant(value))
                }
                _ => {
                    return refuse(format!(
                        "{} is not a whole number below 2^53",
                        quoted(token)
                    ));
                }
            },
            _ if self.eat("(") => return self.call(token),
            _ => self.variable(token)?,
        };
        Ok((term, 0))
    }

    fn state_test(&mut self) -> Result<Term, Refusal> {
        self.expect("(")?;
        let token = self.next();
        self.expect(")")?;
        let state = self.draft.state_named(string(token).unwrap_or(token));
        state
            .map(|it| Term::Truth(Guard::In(it)))
            .map_err(Refusal::Unusable)
    }

    fn variable(&self, name: &str) -> Result<Term, Refusal> {
        match self.draft.variable_named(name) {
            Ok(id) if self.draft.chart.variables[id].sort == Sort::Boolean => {
                Ok(Term::Truth(id.is(1)))
            }
            Ok(id) => Ok(Term::Number(Expression::Variable(id))),
            Err(_)
                if name.starts_with('_')
                    || name.contains('.')
                    || ["null", "undefined", "typeof", "new", "function"].contains(&name) =>
            {
                unsupported(&format!("{} is", quoted(name)))
            }
            Err(_) if !is_name(name) => unexpected(name),
            Err(cause) => refuse(cause),
        }
    }

    fn call(&mut self, function: &str) -> Parsed {
        let known = ["abs", "min", "max", "pow", "floor", "ceil", "trunc"];
        let Some(name) = function
            .strip_prefix("Math.")
            .filter(|it| known.contains(it))
        else {
            return refuse(format!(
                "the function {} is not supported",
                quoted(function)
            ));
        };
        let (mut arguments, mut height) = (Vec::new(), 0);
        while arguments.is_empty() || self.eat(",") {
            let (argument, own) = self.expression(Level::Choice)?;
            height = bounded(height.max(own) + 1)?;
            arguments.push(argument.into_number()?);
        }
        self.expect(")")?;
        let operator = match (name, arguments.len()) {
            ("min", _) => Operator::Minimum,
            ("max", _) => Operator::Maximum,
            ("pow", 2) => Operator::Power,
            ("floor", 1) => Operator::DivideDown,
            ("ceil", 1) => Operator::DivideUp,
            ("trunc", 1) => Operator::DivideTowardZero,
            ("abs", 1) => Operator::Distance,
            _ => return refuse(format!("`{function}` has the wrong number of arguments")),
        };
        let first = arguments.remove(0);
        let value = match (name, first) {
            ("abs", Expression::Subtract(both)) => Expression::Apply(operator, both),
            ("abs", first) => apply(operator, first, Expression::Constant(0)),
            ("floor" | "ceil" | "trunc", Expression::Apply(Operator::Divide, both)) => {
                Expression::Apply(operator, both)
            }
            (_, first) => arguments
                .into_iter()
                .fold(first, |left, right| apply(operator, left, right)),
        };
        Ok((Term::Number(value), height))
    }

    fn peek(&self) -> &'a str {
        split_token(self.rest).0
    }

    fn next(&mut self) -> &'a str {
        let token;
        (token, self.rest) = split_token(self.rest);
        token
    }

    fn eat(&mut self, token: &str) -> bool {
        self.peek() == token && self.next() == token
    }

    fn expect(&mut self, token: &str) -> Result<(), Refusal> {
        match self.next() {
            found if found == token => Ok(()),
            "" => refuse(format!("`{token}` is missing")),
            "=" => refuse("`=` assigns; compare with `==`"),
            found => unexpected(found),
        }
    }
}

impl Term {
    pub fn into_guard(self) -> Guard {
        match self {
            Self::Truth(guard) | Self::Test(guard) => guard,
            Self::Number(value) => {
                Guard::Compare(value, Comparison::NotEqual, Expression::Constant(0))
            }
        }
    }

    /// A truth value is 0 or 1.
    pub fn into_number(self) -> Result<Expression, Refusal> {
        match self {
            Self::Number(value) => Ok(value),
            Self::Truth(guard) => Ok(Expression::of_truth(guard)),
            Self::Test(_) => refuse("`&&` and `||` on numbers are supported only in a condition"),
        }
    }

    pub fn is_truth(&self) -> bool {
        matches!(self, Self::Truth(_))
    }
}

impl Refusal {
    pub fn cause(self) -> String {
        match self {
            Self::Unusable(cause) => cause,
            Self::TooDeep => format!("it nests deeper than the limit of {MAX_DEPTH}"),
        }
    }
}

/// `continues` says that `left` is a list of this very operator, with no brackets around it.
fn combine(
    left: Term,
    (infix, symbol): (Infix, &str),
    right: Term,
    continues: bool,
) -> Result<Term, Refusal> {
    let are_truths = left.is_truth() && right.is_truth();
    let both = |left: Term, right: Term| Ok(Box::new([left.into_number()?, right.into_number()?]));
    Ok(match infix {
        Infix::And | Infix::Or => {
            let mut parts = match left.into_guard() {
                Guard::All(parts) | Guard::Any(parts) if continues => parts,
                single => vec![single],
            };
            parts.push(right.into_guard());
            let guard = if infix == Infix::And {
                Guard::All(parts)
            } else {
                Guard::Any(parts)
            };
            if are_truths {
                Term::Truth(guard)
            } else {
                Term::Test(guard)
            }
        }
        Infix::Compare(_) if symbol.len() == 3 && left.is_truth() != right.is_truth() => {
            return refuse(format!("`{symbol}` compares a truth value with a number"));
        }
        Infix::Compare(comparison) => Term::Truth(match (comparison, right) {
            (Comparison::Equal | Comparison::NotEqual, Term::Truth(Guard::Constant(value)))
                if are_truths =>
            {
                match value == (comparison == Comparison::Equal) {
                    true => left.into_guard(),
                    false => Guard::Not(Box::new(left.into_guard())),
                }
            }
            (_, right) => Guard::Compare(left.into_number()?, comparison, right.into_number()?),
        }),
        Infix::Add => Term::Number(Expression::Add(both(left, right)?)),
        Infix::Subtract => Term::Number(Expression::Subtract(both(left, right)?)),
        Infix::Apply(operator) => Term::Number(Expression::Apply(operator, both(left, right)?)),
    })
}

fn prefixed(symbol: &str, operand: Term) -> Result<Term, Refusal> {
    if symbol == "!" {
        return Ok(Term::Truth(Guard::Not(Box::new(operand.into_guard()))));
    }
    Ok(Term::Number(match (symbol, operand.into_number()?) {
        ("-", Expression::Constant(value)) => Expression::Constant(-value),
        ("-", value) => Expression::Subtract(Box::new([Expression::Constant(0), value])),
        ("~", value) => apply(Operator::BitXor, value, Expression::Constant(-1)),
        (_, value) => value,
    }))
}

fn choose(guard: Guard, then: Term, otherwise: Term) -> Result<Term, Refusal> {
    let is_truth = then.is_truth();
    if is_truth != otherwise.is_truth() {
        return refuse("`?` chooses between a truth value and a number");
    }
    let choice = Expression::Choose(
        Box::new(guard),
        Box::new([then.into_number()?, otherwise.into_number()?]),
    );
    Ok(match is_truth {
        true => Term::Truth(Guard::Compare(
            choice,
            Comparison::Equal,
            Expression::Constant(1),
        )),
        false => Term::Number(choice),
    })
}

fn apply(operator: Operator, left: Expression, right: Expression) -> Expression {
    Expression::Apply(operator, Box::new([left, right]))
}

fn bounded(depth: usize) -> Result<usize, Refusal> {
    if depth > MAX_DEPTH {
        Err(Refusal::TooDeep)
    } else {
        Ok(depth)
    }
}

fn refuse<T>(cause: impl ToString) -> Result<T, Refusal> {
    Err(Refusal::Unusable(cause.to_string()))
}

fn unexpected<T>(token: &str) -> Result<T, Refusal> {
    refuse(format!("{} is not expected there", quoted(token)))
}

fn unsupported<T>(subject: &str) -> Result<T, Refusal> {
    refuse(format!(
        "{subject} not supported, only whole numbers and truth values"
    ))
}
