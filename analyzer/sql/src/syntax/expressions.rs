//! Values and conditions. `BETWEEN`, `IN` with a list and a simple `CASE` become comparisons.

use super::lexer::Class;
use super::parser::{Parsed, Parser};
use super::{Expr, Form, Name};
use crate::values::{Op, Value};

const MOST_COPIED: usize = 200_000;
const COMPARISONS: [(&str, Op); 9] = [
    ("=", Op::Equal),
    ("<>", Op::NotEqual),
    ("!=", Op::NotEqual),
    ("<", Op::Less),
    ("<=", Op::AtMost),
    ("!>", Op::AtMost),
    (">", Op::Greater),
    (">=", Op::AtLeast),
    ("!<", Op::AtLeast),
];
const SUMS: [(&str, Op); 6] = [
    ("+", Op::Add),
    ("-", Op::Subtract),
    ("||", Op::Append),
    ("&", Op::BitAnd),
    ("|", Op::BitOr),
    ("^", Op::BitXor),
];
const PRODUCTS: [(&str, Op); 3] = [("*", Op::Multiply), ("/", Op::Divide), ("%", Op::Remainder)];

/// An operand that is written once and used often, with its size in tokens.
struct Repeated(Expr, usize);

impl Parser<'_> {
    pub fn expression(&mut self) -> Parsed<Expr> {
        self.deeper(|it| it.chain("OR", Op::Or, |it| it.chain("AND", Op::And, Self::negation)))
    }

    /// With no comparison outside brackets.
    pub fn value(&mut self) -> Parsed<Expr> {
        self.operators(&SUMS, |it| it.operators(&PRODUCTS, Self::signed))
    }

    /// `+=` and the like, as the operator that they apply; `None` within for `=`.
    pub fn take_assignment(&mut self) -> Option<Option<Op>> {
        let sign = self
            .peek()
            .text
            .strip_suffix('=')
            .filter(|_| self.peek().class == Class::Sign)?;
        let op = SUMS
            .iter()
            .chain(&PRODUCTS)
            .find(|it| it.0 == sign)
            .map(|it| it.1);
        (op.is_some() || sign.is_empty())
            .then(|| self.advance())
            .map(|_| op)
    }

    /// What follows an assignment's sign.
    pub fn assigned(&mut self, target: Form, op: Option<Op>) -> Parsed<Expr> {
        let value = self.value()?;
        let span = value.span;
        Ok(match op {
            Some(op) => Expr::apply(op, vec![Expr { form: target, span }, value], span),
            None => value,
        })
    }

    fn made(&self, first: usize, form: Form) -> Expr {
        let span = self.since(first);
        Expr { form, span }
    }

    fn applied(&self, first: usize, op: Op, operands: impl Into<Vec<Expr>>) -> Expr {
        self.made(first, Form::Apply(op, operands.into()))
    }

    fn chain(&mut self, word: &str, op: Op, item: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        let (first, mut items) = (self.at, vec![item(self)?]);
        while self.take(word) {
            items.push(item(self)?);
        }
        Ok(<[_; 1]>::try_from(items).map_or_else(|it| self.applied(first, op, it), |[only]| only))
    }

    fn negation(&mut self) -> Parsed<Expr> {
        let first = self.at;
        if !self.take("NOT") {
            return self.predicate();
        }
        let operand = self.deeper(Self::negation)?;
        Ok(self.applied(first, Op::Not, [operand]))
    }

    fn repeated(&mut self) -> Parsed<Repeated> {
        let (first, copied) = (self.at, self.copied);
        Ok(Repeated(
            self.value()?,
            self.at - first + self.copied - copied,
        ))
    }

    fn compared(&mut self, op: Op, left: &Repeated) -> Parsed<Expr> {
        self.copied += left.1;
        if self.copied > MOST_COPIED {
            return Err(self.past_limit(format!(
                "a statement's comparisons may have {MOST_COPIED} tokens"
            )));
        }
        let (first, right) = (self.at, self.value()?);
        Ok(self.applied(first, op, [left.0.clone(), right]))
    }

    pub fn predicate(&mut self) -> Parsed<Expr> {
        let (first, left) = (self.at, self.repeated()?);
        if let Some(op) = self.comparison() {
            if self.peek().is_any("ALL ANY SOME") {
                let is_all = self.advance().is("ALL");
                let query = self.bracketed(Self::query)?;
                return Ok(self.made(
                    first,
                    Form::Quantified(op, is_all, left.0.into(), query.into()),
                ));
            }
            let right = self.value()?;
            return Ok(self.applied(first, op, [left.0, right]));
        }
        let (is_negated, test) = if self.take("IS") {
            let is_negated = self.take("NOT");
            match () {
                () if self.take("NULL") => (is_negated, self.applied(first, Op::IsNull, [left.0])),
                () if self.take("DISTINCT FROM") => (!is_negated, self.compared(Op::Same, &left)?),
                () if self.is_in_property => (is_negated, self.compared(Op::Same, &left)?),
                () => return Err(self.expected("`NULL`")),
            }
        } else {
            (
                self.ahead(1).is_any("IN LIKE BETWEEN") && self.take("NOT"),
                self.membership(first, left)?,
            )
        };
        let test = self.made(first, test.form);
        Ok(if is_negated {
            self.applied(first, Op::Not, [test])
        } else {
            test
        })
    }

    fn comparison(&mut self) -> Option<Op> {
        let is_arrow = |sign: &&str| self.is_in_property && self.sees(sign);
        if ["< - >", "<= >", "= >", "= = >"].iter().any(is_arrow) {
            return None;
        }
        let spaced = [
            ("< >", Op::NotEqual),
            ("< =", Op::AtMost),
            ("> =", Op::AtLeast),
            ("! =", Op::NotEqual),
        ];
        let doubled = self.is_in_property.then_some(&("= =", Op::Equal));
        let mut signs = doubled.into_iter().chain(&spaced).chain(&COMPARISONS);
        signs.find(|it| self.take(it.0)).map(|it| it.1)
    }

    fn membership(&mut self, first: usize, left: Repeated) -> Parsed<Expr> {
        if self.take("BETWEEN") {
            let low = self.compared(Op::AtLeast, &left)?;
            self.expect("AND")?;
            let high = self.compared(Op::AtMost, &left)?;
            Ok(self.applied(first, Op::And, [low, high]))
        } else if self.take("LIKE") {
            let mut operands = vec![left.0, self.value()?];
            if self.take("ESCAPE") {
                operands.push(self.value()?);
            }
            Ok(self.applied(first, Op::Like, operands))
        } else if !self.take("IN") {
            Ok(left.0)
        } else if let Some(query) = self.subquery()? {
            Ok(self.made(
                first,
                Form::Quantified(Op::Equal, false, left.0.into(), query.into()),
            ))
        } else {
            let tests = self.bracketed(|it| it.list(|it| it.compared(Op::Equal, &left)))?;
            Ok(self.applied(first, Op::Or, tests))
        }
    }

    fn operators(
        &mut self,
        signs: &[(&str, Op)],
        item: fn(&mut Self) -> Parsed<Expr>,
    ) -> Parsed<Expr> {
        let (first, depth, mut left) = (self.at, self.depth, item(self)?);
        while !(self.is_in_property && (self.sees("- >") || self.peek().is_any("& | ||")))
            && let Some(&(_, op)) = signs.iter().find(|it| self.peek().is(it.0))
        {
            self.advance();
            self.descend()?;
            let right = item(self)?;
            left = self.applied(first, op, [left, right]);
        }
        self.depth = depth;
        Ok(left)
    }

    fn signed(&mut self) -> Parsed<Expr> {
        let first = self.at;
        if !self.peek().is_any("- + ~") {
            return self.suffixed();
        }
        let (sign, operand) = (self.advance(), self.deeper(Self::signed)?);
        Ok(match (sign.text, &operand.form) {
            ("+", _) => operand,
            ("-", Form::Literal(value)) => self.made(
                first,
                Form::Literal(Op::Negate.apply(std::slice::from_ref(value))),
            ),
            ("-", _) => self.applied(first, Op::Negate, [operand]),
            _ => self.made(first, Form::Unmodelled("`~`".into(), vec![operand])),
        })
    }

    fn suffixed(&mut self) -> Parsed<Expr> {
        let (first, mut operands) = (self.at, vec![self.atom()?]);
        let mut what = None;
        loop {
            what = Some(if self.take("COLLATE") {
                self.advance();
                "COLLATE".to_owned()
            } else if self.take("AT TIME ZONE") {
                operands.push(self.atom()?);
                "AT TIME ZONE".to_owned()
            } else if self.take("WITHIN GROUP") || self.take("OVER") {
                self.skip();
                "a window or an ordered aggregate".to_owned()
            } else if self.take(".") || self.take("::") {
                let method = self.advance().content();
                self.skip_brackets();
                format!("the method {method}")
            } else {
                return Ok(match what {
                    Some(what) => self.made(first, Form::Unmodelled(what, windowless(operands))),
                    None => operands.remove(0),
                });
            });
        }
    }

    fn atom(&mut self) -> Parsed<Expr> {
        let (first, token) = (self.at, self.peek());
        let is_call = self.ahead(1).is("(");
        let form = match token.class {
            Class::Number => match Value::of_number(self.advance().text) {
                Some(value) => Form::Literal(value),
                None => Form::Unmodelled(
                    format!(
                        "the constant {}",
                        String::from_iter(token.text.chars().take(12))
                    ),
                    Vec::new(),
                ),
            },
            Class::Text => Form::Literal(Value::text(&self.advance().content())),
            Class::Quoted if self.quotes_texts && !self.ahead(1).is(".") => {
                Form::Literal(Value::text(&self.advance().content()))
            }
            Class::Variable => Form::Variable(self.variable()?),
            _ if token.is("(") => match self.subquery()? {
                Some(query) => Form::Scalar(query.into()),
                None => self.bracketed(Self::expression)?.form,
            },
            _ if token.is("{") => {
                while !self.advance().is("}") && !self.is_at_end() {}
                Form::Unmodelled("an ODBC escape".into(), Vec::new())
            }
            _ if self.take("NULL") => Form::Literal(Value::Null),
            _ if self.take("DEFAULT") => Form::Default,
            _ if self.take("CASE") => self.deeper(Self::case)?,
            _ if self.take("EXISTS") => Form::Exists(self.bracketed(Self::query)?.into()),
            _ if self.take("NEXT VALUE FOR") => {
                Form::Unmodelled(format!("the sequence {}", self.name()?.shown()), Vec::new())
            }
            _ if is_call && self.take("CAST") => self.bracketed(Self::cast)?,
            _ if is_call && self.take("CONVERT") => self.bracketed(Self::convert)?,
            _ if is_call && self.take_any("LEFT RIGHT UPDATE") => {
                self.function(Name::of(token.text))?
            }
            _ if token.is_any("CURRENT_TIMESTAMP CURRENT_USER SESSION_USER SYSTEM_USER USER")
                && !self.ahead(1).is(".") =>
            {
                let (name, arguments) = (self.advance().text.to_uppercase(), Vec::new());
                Form::Function {
                    name,
                    arguments,
                    is_distinct: false,
                }
            }
            _ if !self.sees_name() => return Err(self.expected("a value")),
            _ => match self.name()? {
                name if self.sees("(") && !self.ahead(1).is("SELECT") => self.function(name)?,
                name => Form::Column(name),
            },
        };
        Ok(self.made(first, form))
    }

    fn cast(&mut self) -> Parsed<Form> {
        let operand = self.value()?;
        self.expect("AS")?;
        Ok(Form::Cast(operand.into(), self.type_name()?))
    }

    fn convert(&mut self) -> Parsed<Form> {
        let type_name = self.type_name()?;
        self.expect(",")?;
        let mut operands = self.list(Self::value)?;
        Ok(match operands.len() {
            1 => Form::Cast(operands.remove(0).into(), type_name),
            _ => Form::Unmodelled("CONVERT with a style".into(), operands),
        })
    }

    fn case(&mut self) -> Parsed<Form> {
        let subject = if self.sees("WHEN") {
            None
        } else {
            Some(self.repeated()?)
        };
        let mut operands = Vec::new();
        while self.take("WHEN") {
            operands.push(match &subject {
                Some(subject) => self.compared(Op::Equal, subject)?,
                None => self.expression()?,
            });
            self.expect("THEN")?;
            operands.push(self.value()?);
        }
        operands.push(match self.take("ELSE") {
            true => self.value()?,
            false => self.made(self.at, Form::Literal(Value::Null)),
        });
        self.expect("END")?;
        Ok(Form::Apply(Op::Case, operands))
    }

    fn function(&mut self, name: Name) -> Parsed<Form> {
        let name = if name.0.len() == 1 {
            name.last().to_uppercase()
        } else {
            name.0.join(".")
        };
        let (is_distinct, arguments) = self.bracketed(|it| {
            let is_distinct = !it.take("ALL") && it.take("DISTINCT");
            Ok((is_distinct, it.arguments(&name)?))
        })?;
        Ok(Form::Function {
            name,
            arguments,
            is_distinct,
        })
    }

    /// Some functions have words between their arguments, or types among them.
    pub fn arguments(&mut self, function: &str) -> Parsed<Vec<Expr>> {
        let mut arguments = Vec::new();
        if matches!(function, "TRY_CONVERT" | "IDENTITY") {
            self.type_name()?;
            self.take(",");
        }
        while !self.sees(")") {
            if self.take("*") || self.take_any("BULK CHANGES") {
                continue;
            }
            arguments.push(self.expression()?);
            if self.take("AS") {
                self.type_name()?;
            }
            if !self.take_any(", FROM USING : ;") {
                break;
            }
        }
        Ok(arguments)
    }
}

/// `SUM(x) OVER (…)` is no aggregate of its query, so only its arguments are kept.
fn windowless(operands: Vec<Expr>) -> Vec<Expr> {
    let parts = operands.into_iter().flat_map(|it| match it.form {
        Form::Function {
            arguments, name, ..
        } if name == "STRING_AGG" || !name.starts_with("DATE") => arguments,
        _ => vec![it],
    });
    parts.collect()
}
