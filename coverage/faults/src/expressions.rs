//! The operators on expressions that Java and Rust share.

use crate::finder::{Change, Finder, quoted};
use crate::syntax::Node;
use crate::{Edit, Operator, java, rust};
use threadchart_ir::Language;

const ARITHMETIC: &[&str] = &["+", "-", "*", "/", "%"];
pub const COMPARISONS: &[&str] = &["<", "<=", ">", ">=", "==", "!="];
const BITWISE: &[&str] = &["&", "|", "^"];
const SHIFTS: &[&str] = &["<<", ">>", ">>>"];
const LOGICAL: &[&str] = &["&&", "||"];

/// As much of an expression's type as the operators need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Signed,
    /// Or a length, which is never negative.
    Unsigned,
    /// Arithmetic gives it another type, or it has none: `byte`, `char`, `Integer`, a bare literal.
    Number,
    Float,
    Boolean,
    Text,
    Other,
    Unknown,
}

impl Sort {
    pub fn is_numeric(self) -> bool {
        self.is_integer() || matches!(self, Self::Number | Self::Float)
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Signed | Self::Unsigned)
    }
}

impl<'a> Finder<'a> {
    pub fn sort(&self, node: Node<'a>) -> Sort {
        match self.language() {
            Language::Java => java::sort(self, node),
            Language::Rust => rust::sort(self, node),
        }
    }

    /// AORB, ROR, COR, LOR and SOR.
    pub fn binary(&mut self, node: Node<'a>) -> Option<()> {
        let [left, token, right] = operands(node)?;
        let (operator, others) = self.replacements(token.text(), left, right)?;
        for other in others {
            if operator == Operator::Ror && self.compares_alike(node, other) {
                continue;
            }
            let mut change = Change::replacing(operator, token, other);
            change.words += &format!(" in {}", quoted(node));
            change.edits = self.regrouped(node, other)?;
            self.add(change, node);
        }
        Some(())
    }

    /// ASRS.
    pub fn compound_assignment(&mut self, node: Node<'a>) -> Option<()> {
        let [left, token, right] = operands(node)?;
        let (_, others) = self.replacements(token.text().strip_suffix('=')?, left, right)?;
        for other in others {
            let mut change = Change::replacing(Operator::Asrs, token, &format!("{other}="));
            change.words += &format!(" in {}", quoted(node));
            self.add(change, node);
        }
        Some(())
    }

    /// AODU, COD and LOD.
    pub fn unary(&mut self, node: Node<'a>) -> Option<()> {
        let (token, operand) = (node.parts().next()?, node.children().next()?);
        let operator = match token.text() {
            "-" if literal(operand) != Some(0.0) && !is_limit(operand) => Operator::Aodu,
            "~" => Operator::Lod,
            "!" if self.sort(operand).is_numeric() => Operator::Lod,
            "!" if !binds(operand) => Operator::Cod,
            _ => return None,
        };
        let words = format!("delete the `{}` of {}", token.text(), quoted(node));
        // Without a space, `return-x` would become one word.
        let before = &node.syntax().text[..node.start() as usize];
        let space = if before.ends_with(char::is_alphanumeric) {
            " "
        } else {
            ""
        };
        self.add(
            Change::new(operator, token, words, vec![Edit::replace(token, space)]),
            node,
        );
        Some(())
    }

    /// COI. A negated comparison or `!` is another operator's mutant.
    pub fn condition(&mut self, node: Node<'a>) {
        let node = node.bare();
        let is_comparison = COMPARISONS.contains(&node.text_of("operator"));
        let is_literal = matches!(node.text(), "true" | "false");
        if is_comparison
            || is_literal
            || node.text().starts_with('!') && node.kind() == "unary_expression"
            || binds(node)
        {
            return;
        }
        let simple = [
            "identifier",
            "field_access",
            "method_invocation",
            "field_expression",
            "call_expression",
        ];
        let edits = match node.is(&simple) {
            true => Edit::around(node, "!", ""),
            false => Edit::around(node, "!(", ")"),
        };
        let words = format!("negate {}", quoted(node));
        self.add(Change::new(Operator::Coi, node, words, edits), node);
    }

    /// A variable with an operator before or after it.
    pub fn affix(&mut self, operator: Operator, variable: Node<'a>, before: &str, after: &str) {
        let earlier = &variable.syntax().text[..variable.start() as usize];
        let edits = match earlier.ends_with(['+', '-', '<']) && !before.is_empty() {
            true => Edit::around(variable, &format!("({before}"), ")"),
            false => Edit::around(variable, before, after),
        };
        let name = variable.spelling();
        let words = format!("replace `{name}` with `{before}{name}{after}`");
        self.add(Change::new(operator, variable, words, edits), variable);
    }

    fn replacements(
        &self,
        token: &str,
        left: Node<'a>,
        right: Node<'a>,
    ) -> Option<(Operator, Vec<&'static str>)> {
        let (sorts, language) = ([self.sort(left), self.sort(right)], self.language());
        let is_ordered = !matches!(token, "==" | "!=")
            || sorts.iter().any(|it| it.is_numeric()) && !sorts.contains(&Sort::Other);
        let (operator, family) = match token {
            "+" if sorts.contains(&Sort::Text) => return None,
            "+" if sorts.contains(&Sort::Other) && language == Language::Java => return None,
            "+" | "-" if sorts.contains(&Sort::Other) => (Operator::Aorb, &ARITHMETIC[..2]),
            _ if ARITHMETIC.contains(&token) => (Operator::Aorb, ARITHMETIC),
            _ if !is_ordered => (Operator::Ror, &COMPARISONS[4..]),
            _ if COMPARISONS.contains(&token) => (Operator::Ror, COMPARISONS),
            _ if BITWISE.contains(&token) => (Operator::Lor, BITWISE),
            _ if SHIFTS.contains(&token) && language == Language::Rust => {
                (Operator::Sor, &SHIFTS[..2])
            }
            _ if SHIFTS.contains(&token) => (Operator::Sor, SHIFTS),
            _ if LOGICAL.contains(&token) && !binds(left) && !binds(right) => {
                (Operator::Cor, LOGICAL)
            }
            _ => return None,
        };
        let is_futile = |other: &str| match literal(right) {
            Some(0.0) if operator == Operator::Sor => true,
            Some(0.0) => matches!(
                (token, other),
                ("+", "-") | ("-", "+") | ("|", "^") | ("^", "|") | (_, "/" | "%")
            ),
            // Rust rejects `1 - 2` if it is unsigned.
            Some(value) if other == "-" && literal(left).is_some_and(|it| it < value) => {
                language == Language::Rust
            }
            Some(1.0) => matches!((token, other), ("*", "/") | ("/", "*")),
            _ => false,
        };
        let others = family.iter().filter(|it| **it != token && !is_futile(it));
        Some((operator, others.copied().collect()))
    }

    /// Whether the comparison means the same with the other operator.
    fn compares_alike(&self, node: Node<'a>, other: &str) -> bool {
        let Some([left, token, right]) = operands(node) else {
            return false;
        };
        let is_between =
            |one, another| [(one, another), (another, one)].contains(&(token.text(), other));
        let is_count = |it, zero| self.sort(it) == Sort::Unsigned && literal(zero) == Some(0.0);
        let choice = node.parenthesized().parent();
        let mut chosen =
            ["consequence", "alternative"].map(|it| choice.child(it).map(value_spelling));
        let mut compared = [left, right].map(|it| Some(it.spelling()));
        chosen.sort();
        compared.sort();
        let is_extreme = chosen == compared && self.sort(left).is_integer();
        is_count(left, right) && (is_between("==", "<=") || is_between("!=", ">"))
            || is_count(right, left) && (is_between("==", ">=") || is_between("!=", "<"))
            || is_extreme && (is_between("<", "<=") || is_between(">", ">="))
    }

    /// The other operator, with the parentheses that keep its operands the same.
    fn regrouped(&self, node: Node<'a>, other: &str) -> Option<Vec<Edit>> {
        let [left, token, right] = operands(node)?;
        let strength = |operator| precedence(operator, self.language());
        let strength_of = |it: Node<'a>| match it.kind() {
            "binary_expression" => strength(it.text_of("operator")),
            _ => u8::MAX,
        };
        // Rust would read `as usize < n` as the start of a type's arguments.
        let ends_in_cast = |it: Node| it.kind() == "type_cast_expression" && it.end() == left.end();
        let is_ambiguous = matches!(other, "<" | "<<") && left.subtree().any(ends_in_cast);
        let outer = strength_of(node.parent());
        let is_loose =
            outer != u8::MAX && strength(other) < outer + u8::from(node.field() == "right");
        let touches =
            right.start() == token.end() && right.text().starts_with(['+', '-', '*', '&', '|']);
        let mut edits = vec![Edit::replace(
            token,
            other.to_owned() + if touches { " " } else { "" },
        )];
        for (part, is_needed) in [
            (node, is_loose),
            (left, strength_of(left) < strength(other) || is_ambiguous),
            (right, strength_of(right) <= strength(other)),
        ] {
            edits.extend(
                Edit::around(part, "(", ")")
                    .into_iter()
                    .filter(|_| is_needed),
            );
        }
        Some(edits)
    }
}

pub fn operands(node: Node) -> Option<[Node; 3]> {
    Some([
        node.child("left")?,
        node.child("operator")?,
        node.child("right")?,
    ])
}

/// Whether it is an operand of `&&` or `||`.
pub fn is_logical_operand(node: Node) -> bool {
    matches!(node.field(), "left" | "right") && LOGICAL.contains(&node.parent().text_of("operator"))
}

/// The value of a decimal literal.
pub fn literal(node: Node) -> Option<f64> {
    let node = Some(node.bare()).filter(|it| it.kind().ends_with("_literal"))?;
    let (text, is_digit) = (node.text(), |it: char| {
        it.is_ascii_digit() || "._".contains(it)
    });
    let (digits, suffix) = text.split_at(text.find(|it| !is_digit(it)).unwrap_or(text.len()));
    let is_plain =
        suffix.is_empty() || suffix.starts_with(['i', 'u', 'f', 'F', 'l', 'L', 'd', 'D']);
    digits.replace('_', "").parse().ok().filter(|_| is_plain)
}

/// Whether the literal may fit its type only with a minus before it.
fn is_limit(node: Node) -> bool {
    literal(node).is_some_and(|it| [7, 15, 31, 63].iter().any(|bits| it == 2f64.powi(*bits)))
}

/// Whether the condition declares a variable, whose scope depends on its logic.
fn binds(condition: Node) -> bool {
    condition.is(&["let_condition", "let_chain"])
        || condition.subtree().any(|it| {
            it.kind() == "instanceof_expression"
                && it.child("name").or(it.child("pattern")).is_some()
        })
}

/// What a branch of `?:` or of Rust's `if` gives.
fn value_spelling(branch: Node) -> String {
    branch
        .spelling()
        .trim_start_matches("else{")
        .trim_matches(['{', '}'])
        .to_owned()
}

fn precedence(operator: &str, language: Language) -> u8 {
    match (operator, language) {
        ("*" | "/" | "%", _) => 11,
        ("+" | "-", _) => 10,
        ("<<" | ">>" | ">>>", _) => 9,
        ("<" | "<=" | ">" | ">=", Language::Java) => 8,
        ("==" | "!=", Language::Java) => 7,
        ("&", _) => 6,
        ("^", _) => 5,
        ("|", _) => 4,
        ("&&", _) => 2,
        ("||", _) => 1,
        _ => 3,
    }
}
