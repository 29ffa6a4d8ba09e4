//! Reads names and chains like `a.b(&c, 1).d?`, so that the parser sees one token for each.
//!
//! `Name(a)` may as well be a pattern or a type, so a chain is taken only if it has a dot in it or
//! stands where a value must. It is shown as a literal.

use super::{PARSER, PATH_JOINT, STRING};
use std::sync::LazyLock;
use threadchart_syntax::{Bytes, Sketch, StandIn, Suffix};

pub fn sketch(code: &str) -> Sketch {
    let (ids, sketch) = (&*IDS, Sketch::of(code));
    Reader { code, ids, sketch }.run()
}

struct Ids {
    name: StandIn,
    expression: StandIn,
    receiver: u16,
    boolean: u16,
    integer: u16,
    unit: u16,
    member: u16,
    field_access: u16,
    call: u16,
    arguments: u16,
    question: u16,
    wait: u16,
    reference: u16,
    mutable: u16,
    value_field: u8,
    field_field: u8,
    function_field: u8,
    arguments_field: u8,
}

static IDS: LazyLock<Ids> = LazyLock::new(|| Ids {
    name: PARSER.stand_in("x", "identifier"),
    expression: PARSER.stand_in(STRING, "char_literal"),
    receiver: PARSER.kind("self"),
    boolean: PARSER.kind("boolean_literal"),
    integer: PARSER.kind("integer_literal"),
    unit: PARSER.kind("unit_expression"),
    member: PARSER.kind("field_identifier"),
    field_access: PARSER.kind("field_expression"),
    call: PARSER.kind("call_expression"),
    arguments: PARSER.kind("arguments"),
    question: PARSER.kind("try_expression"),
    wait: PARSER.kind("await_expression"),
    reference: PARSER.kind("reference_expression"),
    mutable: PARSER.kind("mutable_specifier"),
    value_field: PARSER.field("value"),
    field_field: PARSER.field("field"),
    function_field: PARSER.field("function"),
    arguments_field: PARSER.field("arguments"),
});

struct Reader<'a> {
    code: &'a str,
    ids: &'static Ids,
    sketch: Sketch,
}

impl Reader<'_> {
    fn run(mut self) -> Sketch {
        let mut at = 0;
        while let Some(&byte) = self.code.as_bytes().get(at) {
            at = match byte {
                b'\'' => self.quoted_end(at),
                _ if is_word_part(byte) => self.word(at),
                _ => at + 1,
            };
        }
        self.sketch
    }

    /// Gives the word or the phrase at `start` a stand-in if it can, and returns its end.
    fn word(&mut self, start: usize) -> usize {
        let word_end = self.word_end(start);
        let word = &self.code[start..word_end];
        let before = self.code[..start].trim_ascii_end();
        let is_name = is_name(word) && self.code.byte(word_end) != b'\'';
        // `1.e3` is no name, nor is the `f32` of a number.
        if self.code.byte(start.wrapping_sub(1)) == b'.'
            && self.code.byte(start.wrapping_sub(2)).is_ascii_digit()
        {
            return word_end;
        }
        let may_start = !before.ends_with('.') && !before.ends_with("::");
        if may_start && (is_name || word == "self") {
            let mark = self.sketch.mark();
            if let Some(end) = self.phrase(start, 0).filter(|&end| end > word_end) {
                let after = self.code.byte(self.code.next(end));
                if self.code.as_bytes()[word_end..end].contains(&b'.') || is_value(before, after) {
                    self.sketch
                        .replace(self.code, start, end, self.ids.expression);
                    return end;
                }
            }
            self.sketch.undo(mark);
        }
        if is_name {
            self.sketch
                .replace(self.code, start, word_end, self.ids.name);
        }
        word_end
    }

    /// Writes the nodes of the longest phrase at `start`, and returns its end.
    fn phrase(&mut self, start: usize, depth: usize) -> Option<usize> {
        let (kind, mut end) = self.atom(start)?;
        let root = self.sketch.leaf(kind, start, end);
        while self.sketch.has_room(depth) {
            let (mark, at) = (self.sketch.mark(), self.code.next(end));
            let suffix = match self.code.byte(at) {
                b'.' => self.member(at),
                b'(' => self.arguments(at, depth),
                b'?' => Some(Suffix::new(self.ids.question, 0, at + 1)),
                _ => break,
            };
            let Some(suffix) = suffix else {
                self.sketch.undo(mark);
                break;
            };
            end = suffix.end;
            self.sketch.lengthen(root, suffix);
        }
        Some(end)
    }

    /// The kind and the end of a name or a plain literal.
    fn atom(&self, start: usize) -> Option<(u16, usize)> {
        if self.code.get(start..)?.starts_with(STRING) {
            return Some((self.ids.expression.kind, start + STRING.len()));
        }
        if self.code[start..].starts_with("()") {
            return Some((self.ids.unit, start + 2));
        }
        let end = self.word_end(start);
        let kind = match &self.code[start..end] {
            "" => return None,
            "self" => self.ids.receiver,
            "true" | "false" => self.ids.boolean,
            word if is_name(word) => self.ids.name.kind,
            word if word.bytes().all(|it| it.is_ascii_digit()) && self.code.byte(end) != b'.' => {
                self.ids.integer
            }
            _ => return None,
        };
        Some((kind, end))
    }

    /// `.name` or `.await`.
    fn member(&mut self, dot: usize) -> Option<Suffix> {
        let (ids, start) = (self.ids, self.code.next(dot + 1));
        let end = self.word_end(start);
        match &self.code[start..end] {
            "await" => {
                self.sketch.leaf(ids.member, start, end);
                Some(Suffix::new(ids.wait, 0, end))
            }
            // The grammar wants to see the field before a turbofish.
            word if is_name(word) && self.code.byte(self.code.next(end)) != b':' => {
                let name = self.sketch.leaf(ids.member, start, end);
                self.sketch.set_field(name, ids.field_field);
                Some(Suffix::new(ids.field_access, ids.value_field, end))
            }
            _ => None,
        }
    }

    /// `(…)`.
    fn arguments(&mut self, open: usize, depth: usize) -> Option<Suffix> {
        let (list, mut at) = (self.sketch.mark(), self.code.next(open + 1));
        while self.code.byte(at) != b')' {
            let end = self.argument(at, depth + 1)?;
            at = self.code.next(end);
            match self.code.byte(at) {
                b',' => at = self.code.next(at + 1),
                b')' => {}
                _ => return None,
            }
        }
        self.sketch.wrap(list, self.ids.arguments, open, at + 1);
        self.sketch.set_field(list, self.ids.arguments_field);
        Some(Suffix::new(self.ids.call, self.ids.function_field, at + 1))
    }

    fn argument(&mut self, start: usize, depth: usize) -> Option<usize> {
        if !self.sketch.has_room(depth) {
            return None;
        }
        if self.code.byte(start) != b'&' {
            return self.phrase(start, depth);
        }
        let (root, mut at) = (self.sketch.mark(), self.code.next(start + 1));
        let word_end = self.word_end(at);
        if &self.code[at..word_end] == "mut" {
            self.sketch.leaf(self.ids.mutable, at, word_end);
            at = self.code.next(word_end);
        }
        let (value, end) = (self.sketch.mark(), self.phrase(at, depth)?);
        self.sketch.set_field(value, self.ids.value_field);
        self.sketch.wrap(root, self.ids.reference, start, end);
        Some(end)
    }

    /// The end of a character, a lifetime or the stand-in of a string.
    fn quoted_end(&self, open: usize) -> usize {
        let end = match self.code.byte(open + 1) {
            b'\'' => open + 1,
            b'\\' => self
                .code
                .end_of(open + 3, |byte| !matches!(byte, b'\'' | 0)),
            _ => self.word_end(open + 1).max(open + 2),
        };
        end + usize::from(self.code.byte(end) == b'\'')
    }

    fn word_end(&self, start: usize) -> usize {
        let is_raw = self.code.byte(start) == b'r'
            && self.code.byte(start + 1) == b'#'
            && is_word_part(self.code.byte(start + 2));
        self.code
            .end_of(start + 2 * usize::from(is_raw), is_word_part)
    }
}

/// Whether a call between these stands where no pattern can.
fn is_value(before: &str, after: u8) -> bool {
    match after {
        b';' => before.ends_with([';', '{', '}', '=']),
        b'}' => before.ends_with([';', '}']) || before.ends_with("=>"),
        b',' => before.ends_with("=>"),
        _ => false,
    }
}

fn is_word_part(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | 0x80..)
}

/// Whether the grammar takes a word for an identifier wherever it stands. It alone judges letters
/// beyond ASCII.
#[rustfmt::skip]
pub(super) fn is_name(word: &str) -> bool {
    let is_keyword = matches!(
        word,
        "" | "_" | "as" | "async" | "await" | "bool" | "break" | "char" | "const" | "continue"
            | "crate" | "default" | "dyn" | "else" | "enum" | "extern" | "f32" | "f64" | "false"
            | "fn" | "for" | "gen" | "i128" | "i16" | "i32" | "i64" | "i8" | "if" | "impl" | "in"
            | "isize" | "let" | "loop" | "macro_rules" | "match" | "mod" | "move" | "mut" | "pub"
            | "raw" | "ref" | "return" | "self" | "static" | "str" | "struct" | "super" | "trait"
            | "true" | "try" | "type" | "u128" | "u16" | "u32" | "u64" | "u8" | "union" | "unsafe"
            | "use" | "usize" | "where" | "while" | "yield"
    );
    let is_plain = |byte: u8| byte.is_ascii() || PATH_JOINT.as_bytes().contains(&byte);
    !is_keyword && word.bytes().all(is_plain) && !word.as_bytes()[0].is_ascii_digit()
}

#[cfg(test)]
mod tests {
    use super::super::{PARSER, delimiters::token_trees, rewrite::Rewriter};
    use crate::{Configuration, Edition, Macros, Options};

    const STATEMENTS: &[&str] = &[
        "self.a.b(c, &d, &mut e.f, 1, true, \"s\", ()).g()?.await.h(i::j(k),);",
        "a.b(c + 1).d; a.0.1.b(); a.b::<T>(c); 1.e3.max(a.b); x = a.b..c.d; (a.b)(c); r#fn.r#if(d);",
        "let Some(a) = b(c) else { return d(e) }; let f: &dyn Fn(G) = H(i); *a.b += -c.d? as u8;",
        "match a.b { C(d) | E(F(g)) => h(d), i(1) if j.k() => { l(); M(()) } _ => n(o) }",
        "f('a', b'b', '\\'', '(', 'é', a.b); 'c: loop { break 'c d.e; } if a.b { c } else { D { e: f.g } };",
        "struct A(B); enum C { D(E), F(G) } fn h<'a>(i: &'a J<'a>) -> K { assert!(i.l(m)); i.n }",
    ];

    #[test]
    fn phrases_are_lowered_as_if_the_parser_had_read_them() {
        let options = Options {
            edition: Edition::E2024,
            configuration: &Configuration::default(),
            macros: &Macros::default(),
        };
        let long = format!(
            "a{}; {}x.y{};",
            ".b(c).d".repeat(90),
            "f(".repeat(20),
            ")".repeat(20)
        );
        for code in STATEMENTS.iter().copied().chain([long.as_str()]) {
            let text = format!("async fn m(self) {{ {code} }}");
            let (tokens, unreadable) = (token_trees(&text).unwrap().0, Default::default());
            let [quick, whole] = [true, false].map(|is_quick| {
                let (excerpt, notes, _) = Rewriter::run(&tokens, options, &unreadable);
                let sketch = super::sketch(excerpt.text());
                let tree = match is_quick {
                    true => PARSER.parse_sketch(excerpt, sketch).unwrap(),
                    false => PARSER.parse(excerpt).unwrap(),
                };
                let ir = crate::lower::file(&text, &tree, notes, options.edition, None);
                (tree.root().descendants().count(), format!("{ir:?}"))
            });
            assert!(quick.0 < whole.0, "{text}");
            assert_eq!(quick.1, whole.1, "{text}");
        }
    }
}
