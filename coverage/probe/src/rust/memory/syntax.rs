//! Takes the text of an access apart, if it has a shape that probes cannot break.

use crate::rust::brackets;
use threadchart_ir::{FunctionRef, Instruction, Span};
use threadchart_pcfg::{Pcfg, tokens};

/// Macros whose arguments are expressions, whatever is put around them.
const PLAIN_MACROS: &str = "assert assert_eq assert_ne debug_assert debug_assert_eq \
    debug_assert_ne print println eprint eprintln format write writeln vec panic matches \
    trace debug info warn error";
/// A `!` after one of these negates.
const KEYWORDS: [&str; 5] = ["if", "while", "return", "match", "in"];

pub struct Form {
    /// An expression whose value is not a place. The access is over with it.
    pub whole: Span,
    pub subject: Subject,
    /// The last argument of an atomic operation.
    pub ordering: Option<Span>,
    /// It is the load of an atomic, and to evaluate it again has no other effect.
    pub is_repeatable: bool,
}

/// The data: in `lock().unwrap().items`, the path `.items` of a value. With no value, the path is
/// all of it, and can be written twice.
pub struct Subject {
    pub value: Option<Span>,
    pub path: String,
}

/// Those of an instruction.
pub struct Tokens<'a> {
    own: Vec<(&'a str, Span)>,
    /// Which of them is its method's or field's name.
    name: usize,
    next: &'a str,
    binds_by_reference: bool,
}

fn spanned(text: &str, span: Span) -> Vec<(&str, Span)> {
    let with_span = |word: &str| {
        let start = (word.as_ptr().addr() - text.as_ptr().addr()) as u32;
        Span::new(start, start + word.len() as u32)
    };
    let words = tokens(span.text(text)).map(|token| token.text);
    words.map(|word| (word, with_span(word))).collect()
}

fn is_word(token: &str) -> bool {
    token.chars().all(|it| it.is_alphanumeric() || it == '_')
}

fn span_of(tokens: &[(&str, Span)]) -> Option<Span> {
    Some(tokens.first()?.1.to(tokens.last()?.1))
}

fn is_in_path(token: &str) -> bool {
    (is_word(token) || matches!(token, "." | ":" | "[" | "]")) && token != "await"
}

/// Whether the last of these tokens lies in a macro that may treat it as anything.
fn ends_in_macro(tokens: &[(&str, Span)]) -> bool {
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match (token.0, &tokens[..index]) {
            ("(" | "[" | "{", [.., (name, _), ("!", _)]) if is_word(name) => {
                let mut harmless = PLAIN_MACROS.split_whitespace().chain(KEYWORDS);
                open.push(!harmless.any(|it| it == *name));
            }
            ("(" | "[" | "{", _) => open.push(false),
            (")" | "]" | "}", _) => drop(open.pop()),
            _ => {}
        }
    }
    open.contains(&true)
}

fn is_balanced(tokens: &[(&str, Span)]) -> bool {
    brackets::is_balanced(tokens.iter().map(|it| it.0))
}

fn subject(tokens: &[(&str, Span)]) -> Option<Subject> {
    let split = tokens.iter().rposition(|it| !is_in_path(it.0));
    let (value, path) = tokens.split_at(split.map_or(0, |it| it + 1));
    let has_keyword = path
        .windows(2)
        .any(|it| is_word(it[0].0) && is_word(it[1].0));
    let is_value = match value {
        [] => path
            .first()?
            .0
            .starts_with(|it: char| it.is_alphabetic() || it == '_'),
        // Parentheses and macros may hold a place, which must not be moved from.
        [(first, _), .., (")" | "?" | "await", _)] => {
            is_word(first) && value.iter().take(2).all(|it| it.0 != "!")
        }
        _ => false,
    };
    (is_value && !has_keyword && is_balanced(value) && is_balanced(path)).then(|| Subject {
        value: span_of(value),
        path: path.iter().map(|it| it.0).collect(),
    })
}

/// A name with a capital may be a constant, whose fields have no address.
fn field_subject(tokens: &[(&str, Span)]) -> Option<Subject> {
    let is_local = |path: &str| !path.contains(':') && !path.starts_with(char::is_uppercase);
    subject(tokens).filter(|it| it.value.is_some() || is_local(&it.path))
}

impl<'a> Tokens<'a> {
    pub fn of(pcfg: &'a Pcfg, function: FunctionRef, instruction: &Instruction) -> Option<Self> {
        let file = &pcfg.workspace.files[function.file];
        let functions = &file.ir.functions;
        let around = std::iter::successors(Some(function.function), |&it| functions[it].enclosing);
        let all = spanned(&file.text, functions[around.last()?].span);
        let start = all
            .iter()
            .position(|it| it.1.start == instruction.span.start)?;
        let last = all.iter().position(|it| it.1.end == instruction.span.end)?;
        let own = all.get(start..=last).filter(|own| is_balanced(own))?;
        let name = own.iter().position(|it| it.1.start == instruction.at)?;
        // The task could go on in another thread, in the middle of the access.
        let awaits = own[name..].iter().any(|it| it.0 == "await");
        (!awaits && !ends_in_macro(&all[..start])).then(|| Self {
            own: own.to_vec(),
            name,
            next: all.get(last + 1).map_or("", |it| it.0),
            binds_by_reference: all.iter().any(|it| it.0 == "ref"),
        })
    }

    pub fn call(&self, is_atomic: bool) -> Option<Form> {
        let [receiver @ .., (".", _)] = &self.own[..self.name] else {
            return None;
        };
        let ([_, arguments @ .., (",", _), (")", _)] | [_, arguments @ .., (")", _)]) =
            &self.own[self.name..]
        else {
            return None;
        };
        let before_last = arguments.iter().rposition(|it| !is_in_path(it.0))?;
        let last = span_of(&arguments[before_last + 1..]);
        let is_alone = matches!(arguments[before_last].0, "," | "(");
        let subject = subject(receiver)?;
        let is_load = self.own[self.name].0 == "load"
            && before_last == 0
            && matches!(arguments, [.., ("Relaxed" | "Acquire" | "SeqCst", _)]);
        Some(Form {
            whole: span_of(&self.own)?,
            is_repeatable: is_atomic && is_load && subject.value.is_none(),
            subject,
            ordering: match is_atomic {
                true => Some(last.filter(|_| is_alone)?),
                false => None,
            },
        })
    }

    pub fn assignment(&self) -> Option<Form> {
        let mut operator = self.own[self.name + 1..].iter().map(|it| it.0);
        let is_sign = |it: &str| it.len() == 1 && "+-*/%^&|<>".contains(it);
        operator.find(|it| !is_sign(it)).filter(|it| *it == "=")?;
        Some(Form {
            whole: span_of(&self.own)?,
            subject: field_subject(&self.own[..=self.name])?,
            ordering: None,
            is_repeatable: false,
        })
    }

    pub fn field_read(&self, is_copy: bool) -> Option<Form> {
        let subject = field_subject(&self.own).filter(|_| self.name + 1 == self.own.len())?;
        // Without a value to go through, the place itself becomes a value.
        let can_be_copied = is_copy && !matches!(self.next, "." | "[") && !self.binds_by_reference;
        Some(Form {
            whole: (subject.value).or(span_of(&self.own).filter(|_| can_be_copied))?,
            subject,
            ordering: None,
            is_repeatable: false,
        })
    }

    pub fn loop_head(&self) -> Option<Form> {
        let head = &self.own[self.own.iter().position(|it| it.0 == "in")? + 1..];
        let ([("&", _), ("mut", _), data @ ..] | [("&", _), data @ ..] | data) = head;
        let data = match data {
            [("*", _), inner @ ..] => inner,
            data => data,
        };
        Some(Form {
            whole: span_of(head)?,
            subject: subject(data)?,
            ordering: None,
            is_repeatable: false,
        })
    }
}
