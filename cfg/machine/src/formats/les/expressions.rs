//! Expressions, which bind as in Pascal, and their types.

use super::{Reader, quoted};
use crate::formats::reading::MAX_DEPTH;
use crate::{Comparison, Expression, Guard, Operator, ReadError, Sort, VariableId};

pub(super) const COMPARISONS: [(&str, Comparison); 7] = [
    ("=", Comparison::Equal),
    ("<>", Comparison::NotEqual),
    ("!=", Comparison::NotEqual),
    ("<", Comparison::Less),
    ("<=", Comparison::LessOrEqual),
    (">", Comparison::Greater),
    (">=", Comparison::GreaterOrEqual),
];

pub(super) enum Typed {
    Value(Expression, Sort),
    Truth(Guard),
}

type Parsed = Result<Typed, ReadError>;

impl Typed {
    /// A truth value is 0 or 1.
    pub fn into_number(self) -> Expression {
        match self {
            Self::Value(value, _) => value,
            Self::Truth(guard) => Expression::of_truth(guard),
        }
    }

    fn sort(&self) -> Sort {
        match self {
            Self::Value(_, sort) => *sort,
            Self::Truth(_) => Sort::Boolean,
        }
    }
}

fn noun(sort: Sort) -> &'static str {
    match sort {
        Sort::Boolean => "a truth value",
        Sort::Text => "a string",
        Sort::Count | Sort::Integer | Sort::Real => "a number",
    }
}

impl Reader<'_> {
    pub(super) fn condition(&mut self) -> Result<Guard, ReadError> {
        match self.expression()? {
            Typed::Truth(guard) => Ok(guard),
            other => Err(self.mismatch("a condition", other.sort())),
        }
    }

    pub(super) fn value_for(&mut self, variable: VariableId) -> Result<Expression, ReadError> {
        let (value, wanted) = (
            self.expression()?,
            noun(self.chart.variables[variable].sort),
        );
        match noun(value.sort()) == wanted {
            true => Ok(value.into_number()),
            false => Err(self.mismatch(wanted, value.sort())),
        }
    }

    pub(super) fn variable(&self, name: &str) -> Result<VariableId, ReadError> {
        self.variables.get(name).copied().ok_or_else(|| {
            let cause = format!(
                "{} is not declared as INT, BOOL, COND, REAL or STRING",
                quoted(name)
            );
            self.tokens.error_behind(cause)
        })
    }

    /// Bounds the depth of the recursion, and so of the trees.
    pub(super) fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, ReadError>,
    ) -> Result<T, ReadError> {
        let outer = self.depth;
        self.deepen()?;
        let result = read(self);
        self.depth = outer;
        result
    }

    fn deepen(&mut self) -> Result<(), ReadError> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            let cause = format!("the expression nests deeper than the limit of {MAX_DEPTH}");
            return Err(self.tokens.error_behind(cause).into_limit());
        }
        Ok(())
    }

    pub(super) fn expression(&mut self) -> Parsed {
        self.nested(|this| {
            let first = this.factor()?;
            this.expression_from(first)
        })
    }

    fn expression_from(&mut self, first: Typed) -> Parsed {
        let left = self.sum_from(first)?;
        let Some(&(_, comparison)) = COMPARISONS.iter().find(|it| self.tokens.eat(it.0)) else {
            return Ok(left);
        };
        let first = self.factor()?;
        let right = self.sum_from(first)?;
        if noun(left.sort()) != noun(right.sort()) {
            return Err(self.mismatch(noun(left.sort()), right.sort()));
        }
        Ok(Typed::Truth(Guard::Compare(
            left.into_number(),
            comparison,
            right.into_number(),
        )))
    }

    fn sum_from(&mut self, first: Typed) -> Parsed {
        let mut left = self.product_from(first)?;
        while let Some(symbol) = ["+", "-", "or"].into_iter().find(|it| self.tokens.eat(it)) {
            let first = self.factor()?;
            let right = self.product_from(first)?;
            left = self.combine(left, symbol, right)?;
        }
        Ok(left)
    }

    fn product_from(&mut self, mut left: Typed) -> Parsed {
        while let Some(symbol) = ["*", "/", "and"].into_iter().find(|it| self.tokens.eat(it)) {
            let right = self.factor()?;
            left = self.combine(left, symbol, right)?;
        }
        Ok(left)
    }

    fn combine(&mut self, left: Typed, symbol: &str, right: Typed) -> Parsed {
        self.deepen()?;
        if let "and" | "or" = symbol {
            let (Typed::Truth(left), Typed::Truth(right)) = (left, right) else {
                let cause = format!(
                    "`{symbol}` joins conditions, so a comparison beside it needs brackets"
                );
                return Err(self.tokens.error_behind(cause));
            };
            let join = if symbol == "and" {
                Guard::All
            } else {
                Guard::Any
            };
            return Ok(Typed::Truth(join(vec![left, right])));
        }
        let sorts = [left.sort(), right.sort()];
        if let Some(&other) = sorts
            .iter()
            .find(|it| matches!(it, Sort::Boolean | Sort::Text))
        {
            return Err(self.mismatch("a number", other));
        }
        let sort = if sorts.contains(&Sort::Real) {
            Sort::Real
        } else {
            Sort::Integer
        };
        let both = Box::new([left.into_number(), right.into_number()]);
        let value = match (symbol, sort) {
            ("+", _) => Expression::Add(both),
            ("-", _) => Expression::Subtract(both),
            ("*", _) => Expression::Apply(Operator::Multiply, both),
            (_, Sort::Real) => Expression::Apply(Operator::Divide, both),
            _ => Expression::Apply(Operator::DivideTowardZero, both),
        };
        Ok(Typed::Value(value, sort))
    }

    fn factor(&mut self) -> Parsed {
        let constant = |value| Typed::Value(Expression::Constant(value), Sort::Integer);
        let tokens = &mut self.tokens;
        let inner = if tokens.eat("not") {
            return self.nested(Self::negation);
        } else if let Some(sign) = ["+", "-"].into_iter().find(|it| tokens.eat(it)) {
            return match self.nested(Self::factor)? {
                Typed::Value(Expression::Constant(value), _) if sign == "-" => Ok(constant(-value)),
                number @ Typed::Value(_, Sort::Integer | Sort::Real) if sign == "+" => Ok(number),
                other => self.combine(constant(0), sign, other),
            };
        } else if tokens.eat("(") {
            self.expression()?
        } else if tokens.eat_call(&["in"]) {
            Typed::Truth(Guard::In(self.state(None)?))
        } else if tokens.eat_call(&["not-yet", "not_yet", "ny"]) {
            let start = self.heard.len();
            let trigger = self.trigger()?;
            self.denied.extend(&self.heard[start..]);
            Typed::Truth(Guard::NotYet(Box::new(trigger)))
        } else if tokens.eat_call(&["current", "cr"]) {
            match self.expression()? {
                Typed::Truth(guard) => Typed::Truth(Guard::Current(Box::new(guard))),
                Typed::Value(value, sort) => {
                    Typed::Value(Expression::Current(Box::new(value)), sort)
                }
            }
        } else if tokens.peek(0).starts_with(|it: char| it.is_ascii_digit()) {
            return self.number().map(constant);
        } else {
            return self.named();
        };
        self.tokens.expect(")").map(|()| inner)
    }

    /// `not x > 0` can only mean the comparison.
    fn negation(&mut self) -> Parsed {
        let operand = match self.factor()? {
            truth @ Typed::Truth(_) => truth,
            number => self.expression_from(number)?,
        };
        match operand {
            Typed::Truth(guard) => Ok(Typed::Truth(Guard::Not(Box::new(guard)))),
            other => Err(self.mismatch("a condition", other.sort())),
        }
    }

    fn named(&mut self) -> Parsed {
        let name = self.tokens.name("a value")?;
        let variable = match (self.variable(name), name.to_lowercase().as_str()) {
            (Err(_), "true" | "tr") => return Ok(Typed::Truth(Guard::TRUE)),
            (Err(_), "false" | "fs") => return Ok(Typed::Truth(Guard::Constant(false))),
            (variable, _) => variable?,
        };
        Ok(match self.chart.variables[variable].sort {
            Sort::Boolean => Typed::Truth(variable.is(1)),
            sort => Typed::Value(Expression::Variable(variable), sort),
        })
    }

    fn mismatch(&self, wanted: &str, found: Sort) -> ReadError {
        self.tokens
            .error_behind(format!("{wanted} is needed here, not {}", noun(found)))
    }
}
