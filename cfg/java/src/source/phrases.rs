//! Reads names and chains like `a.b(c, 1).d[i]`, so that the parser sees one token for each.
//!
//! What can only be an expression is shown as a literal. The parser then does not try it as a type
//! too, and a wrong guess is a syntax error, after which the whole excerpt is parsed.

use super::scan::character_end;
use super::{PARSER, STRING};
use std::sync::LazyLock;
use threadchart_syntax::{Bytes, Mark, Sketch, StandIn, Suffix};

pub fn sketch(code: &str) -> Sketch {
    let (ids, sketch) = (&*IDS, Sketch::of(code));
    Reader { code, ids, sketch }.run()
}

struct Ids {
    name: StandIn,
    expression: StandIn,
    this: u16,
    null: u16,
    truths: [u16; 2],
    integer: u16,
    field_access: u16,
    array_access: u16,
    call: u16,
    creation: u16,
    new: u16,
    type_name: u16,
    argument_list: u16,
    object_field: u8,
    field_field: u8,
    name_field: u8,
    type_field: u8,
    arguments_field: u8,
    array_field: u8,
    index_field: u8,
}

static IDS: LazyLock<Ids> = LazyLock::new(|| Ids {
    name: PARSER.stand_in("x", "identifier"),
    expression: PARSER.stand_in(STRING, "character_literal"),
    this: PARSER.kind("this"),
    null: PARSER.kind("null_literal"),
    truths: [PARSER.kind("false"), PARSER.kind("true")],
    integer: PARSER.kind("decimal_integer_literal"),
    field_access: PARSER.kind("field_access"),
    array_access: PARSER.kind("array_access"),
    call: PARSER.kind("method_invocation"),
    creation: PARSER.kind("object_creation_expression"),
    new: PARSER.kind("new"),
    type_name: PARSER.kind("type_identifier"),
    type_field: PARSER.field("type"),
    argument_list: PARSER.kind("argument_list"),
    object_field: PARSER.field("object"),
    field_field: PARSER.field("field"),
    name_field: PARSER.field("name"),
    arguments_field: PARSER.field("arguments"),
    array_field: PARSER.field("array"),
    index_field: PARSER.field("index"),
});

/// The most that a phrase may be, going by the token before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Extent {
    Word,
    DottedName,
    Expression,
}

#[derive(Clone, Copy)]
struct Phrase {
    end: usize,
    /// The least that it needs.
    extent: Extent,
}

struct Reader<'a> {
    code: &'a str,
    ids: &'static Ids,
    sketch: Sketch,
}

impl Reader<'_> {
    fn run(mut self) -> Sketch {
        let (mut at, mut allowed) = (0, Extent::Expression);
        // The constants of an enum look like calls.
        let mut in_constants = false;
        while let Some(&byte) = self.code.as_bytes().get(at) {
            let before = self.code.byte(at.wrapping_sub(1));
            (at, allowed) = match byte {
                b' ' | b'\t'..=b'\r' => (at + 1, allowed),
                b'0'..=b'9' => (self.number_end(at), Extent::Word),
                b'\'' => {
                    let end = character_end(self.code.as_bytes(), at);
                    (end.unwrap_or(at + 1), Extent::Word)
                }
                _ if is_word_part(byte) => {
                    let end = self.word_end(at);
                    let word = &self.code[at..end];
                    in_constants |= word == "enum";
                    if in_constants && allowed == Extent::Expression {
                        allowed = Extent::DottedName;
                    }
                    match self.replace(at, end, allowed) {
                        Some(end) => (end, Extent::Word),
                        None => (end, extent_after(word)),
                    }
                }
                b'.' | b']' => (at + 1, Extent::Word),
                b':' if before == b':' => (at + 1, Extent::Word),
                b'>' if before != b'-' => (at + 1, Extent::Word),
                b'@' => (at + 1, Extent::DottedName),
                _ => {
                    in_constants &= byte != b';';
                    (at + 1, Extent::Expression)
                }
            };
        }
        self.sketch
    }

    /// Gives a stand-in to a name, or to the phrase that a word starts, and returns its end.
    fn replace(&mut self, start: usize, mut end: usize, allowed: Extent) -> Option<usize> {
        let mark = self.sketch.mark();
        let phrase = self.phrase(start, allowed, 0);
        let mut stand_in = self.ids.name;
        match phrase.map(|it| (it, &self.code[self.code.next(it.end)..])) {
            Some((phrase, rest)) if phrase.extent == Extent::Expression && !ends_header(rest) => {
                end = phrase.end;
                if self.code.byte(end - 1) == b')' || !starts_assignment(rest) {
                    stand_in = self.ids.expression;
                }
            }
            // The grammar takes a dotted name before `::` for a type only if it sees the dots.
            Some((phrase, rest))
                if phrase.extent == Extent::DottedName && !rest.starts_with("::") =>
            {
                end = phrase.end;
            }
            _ => {
                self.sketch.undo(mark);
                if !is_name(&self.code[start..end]) {
                    return None;
                }
            }
        }
        self.sketch.replace(self.code, start, end, stand_in);
        Some(end)
    }

    /// Writes the nodes of the longest phrase at `start`.
    fn phrase(&mut self, start: usize, allowed: Extent, depth: usize) -> Option<Phrase> {
        if allowed == Extent::Word {
            return None;
        }
        let (ids, root) = (self.ids, self.sketch.mark());
        let (kind, mut end) = self.head(start, allowed, depth)?;
        let is_name = kind == ids.name.kind;
        let mut extent = match kind == ids.call || kind == ids.creation {
            true => Extent::Expression,
            false => Extent::Word,
        };
        while self.sketch.has_room(depth) {
            let (mark, at) = (self.sketch.mark(), self.code.next(end));
            let suffix = match self.code.byte(at) {
                b'.' => self.member(at, allowed, depth, &mut extent),
                b'[' if allowed == Extent::Expression => self.index(at, depth),
                _ => break,
            };
            let Some(suffix) = suffix else {
                self.sketch.undo(mark);
                break;
            };
            end = suffix.end;
            self.sketch.lengthen(root, suffix);
            if !is_name || suffix.kind != ids.field_access {
                extent = Extent::Expression;
            } else if extent == Extent::Word {
                extent = Extent::DottedName;
            }
        }
        Some(Phrase { end, extent })
    }

    /// Writes an atom, `name(…)` or `new Name(…)`, and returns its kind and its end.
    fn head(&mut self, start: usize, allowed: Extent, depth: usize) -> Option<(u16, usize)> {
        let (ids, (kind, end)) = (self.ids, self.atom(start)?);
        let (root, mut open) = (self.sketch.leaf(kind, start, end), self.code.next(end));
        let (kind, field) = if kind == ids.new {
            let type_end = self.word_end(open);
            if !is_name(&self.code[open..type_end]) {
                return None;
            }
            let class = self.sketch.leaf(ids.type_name, open, type_end);
            self.sketch.set_field(class, ids.type_field);
            let has_diamond = self.code[type_end..].starts_with("<>");
            open = self.code.next(type_end + 2 * usize::from(has_diamond));
            (ids.creation, 0)
        } else if kind == ids.name.kind && self.code.byte(open) == b'(' {
            (ids.call, ids.name_field)
        } else {
            return Some((kind, end));
        };
        if self.code.byte(open) != b'(' || allowed < Extent::Expression {
            return None;
        }
        let end = self.arguments(open, depth)?;
        self.sketch.lengthen(root, Suffix::new(kind, field, end));
        Some((kind, end))
    }

    /// The kind and the end of a name, a plain literal, `this` or `new`.
    fn atom(&self, start: usize) -> Option<(u16, usize)> {
        if self.code.byte(start) == b'\'' {
            let end = character_end(self.code.as_bytes(), start).filter(|&end| end > start + 2)?;
            return Some((self.ids.expression.kind, end));
        }
        let end = self.word_end(start);
        let kind = match self.code.get(start..end)? {
            "this" => self.ids.this,
            "new" => self.ids.new,
            "null" => self.ids.null,
            word @ ("true" | "false") => self.ids.truths[usize::from(word == "true")],
            word if is_name(word) => self.ids.name.kind,
            word if is_integer(word) && self.code.byte(end) != b'.' => self.ids.integer,
            _ => return None,
        };
        Some((kind, end))
    }

    /// `.name` or `.name(…)`.
    fn member(
        &mut self,
        dot: usize,
        allowed: Extent,
        depth: usize,
        extent: &mut Extent,
    ) -> Option<Suffix> {
        let (ids, start) = (self.ids, self.code.next(dot + 1));
        let end = self.word_end(start);
        if !is_name(&self.code[start..end]) {
            return None;
        }
        let name = self.sketch.leaf(ids.name.kind, start, end);
        if self.code.byte(self.code.next(end)) != b'(' {
            self.sketch.set_field(name, ids.field_field);
            return Some(Suffix::new(ids.field_access, ids.object_field, end));
        }
        if allowed < Extent::Expression {
            return None;
        }
        // A receiver is an expression, even if the arguments are left to the parser.
        *extent = Extent::Expression;
        self.sketch.set_field(name, ids.name_field);
        let end = self.arguments(self.code.next(end), depth)?;
        Some(Suffix::new(ids.call, ids.object_field, end))
    }

    /// `[index]`.
    fn index(&mut self, open: usize, depth: usize) -> Option<Suffix> {
        let (index, close) = self.operand(open + 1, depth)?;
        self.sketch.set_field(index, self.ids.index_field);
        let suffix = Suffix::new(self.ids.array_access, self.ids.array_field, close + 1);
        (self.code.byte(close) == b']').then_some(suffix)
    }

    fn arguments(&mut self, open: usize, depth: usize) -> Option<usize> {
        let (list, mut at) = (self.sketch.mark(), self.code.next(open + 1));
        if self.code.byte(at) != b')' {
            at = self.operand(at, depth)?.1;
            while self.code.byte(at) == b',' {
                at = self.operand(at + 1, depth)?.1;
            }
        }
        self.sketch.wrap(list, self.ids.argument_list, open, at + 1);
        self.sketch.set_field(list, self.ids.arguments_field);
        (self.code.byte(at) == b')').then_some(at + 1)
    }

    /// A phrase inside brackets, and where the token after it starts.
    fn operand(&mut self, at: usize, depth: usize) -> Option<(Mark, usize)> {
        if !self.sketch.has_room(depth + 1) {
            return None;
        }
        let mark = self.sketch.mark();
        let phrase = self.phrase(self.code.next(at), Extent::Expression, depth + 1)?;
        Some((mark, self.code.next(phrase.end)))
    }

    fn word_end(&self, start: usize) -> usize {
        self.code.end_of(start, is_word_part)
    }

    fn number_end(&self, start: usize) -> usize {
        self.code
            .end_of(start, |byte| is_word_part(byte) || byte == b'.')
    }
}

fn is_word_part(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

fn is_integer(word: &str) -> bool {
    let (digits, radix) = word.strip_prefix("0x").map_or((word, 10), |hex| (hex, 16));
    !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix))
}

/// What follows `Name()` where it declares a constructor or an anonymous class.
fn ends_header(rest: &str) -> bool {
    rest.starts_with('{') || rest.starts_with("throws")
}

fn starts_assignment(rest: &str) -> bool {
    match rest.as_bytes() {
        [b'=', b'=', ..] => false,
        [b'=', ..]
        | [
            b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^',
            b'=',
            ..,
        ]
        | [b'<', b'<', b'=', ..]
        | [b'>', b'>', b'=', ..]
        | [b'>', b'>', b'>', b'=', ..] => true,
        _ => false,
    }
}

fn extent_after(keyword: &str) -> Extent {
    match keyword {
        "return" | "else" | "throw" | "assert" | "do" => Extent::Expression,
        "import" | "package" | "static" | "new" | "extends" | "case" => Extent::DottedName,
        _ => Extent::Word,
    }
}

/// Whether the grammar takes a word for an identifier wherever it stands. It alone judges letters
/// beyond ASCII.
#[rustfmt::skip]
fn is_name(word: &str) -> bool {
    let is_keyword = matches!(
        word,
        "" | "_" | "abstract" | "assert" | "boolean" | "break" | "byte" | "case" | "catch" | "char"
            | "class" | "continue" | "default" | "do" | "double" | "else" | "enum" | "exports"
            | "extends" | "false" | "final" | "finally" | "float" | "for" | "if" | "implements"
            | "import" | "instanceof" | "int" | "interface" | "long" | "module" | "native" | "new"
            | "non" | "null" | "open" | "opens" | "package" | "permits" | "private" | "protected"
            | "provides" | "public" | "record" | "requires" | "return" | "sealed" | "short"
            | "static" | "strictfp" | "super" | "switch" | "synchronized" | "this" | "throw"
            | "throws" | "to" | "transient" | "transitive" | "true" | "try" | "uses" | "void"
            | "volatile" | "when" | "while" | "with" | "yield"
    );
    !is_keyword && word.is_ascii() && !word.as_bytes()[0].is_ascii_digit()
}

#[cfg(test)]
mod tests {
    use super::super::{PARSER, scan::strip};
    use crate::lower_tree;

    const MEMBERS: &[&str] = &[
        "C() { this(a.b); } C(int a) throws x.Y { a.b.super(a); } abstract List<T> f(); int[] g();",
        "enum E { A(x.y(1)), B(new F(2), a.b) { }, C; E() {} int f() { return g(1); } }",
        "@a.b.Test @B(c.d) @C(e = f.g) static a.B.C<d.E> f(g.H[] i, j.K... l) { return null; }",
    ];

    const STATEMENTS: &[&str] = &[
        "a.b.c(d, 1, 0x1f, 'x', \"s\", null, true, this).e[i].f(g(h[0]));",
        "a.b\t(c); a . b . c (d); a.b(c + 1).d.e(); a.b(1L, 2.5, 1.e3, -1);",
        "a.b = c.d; a[i] += 1; this.a >>>= b.c(); a.b[i]++; f(a.b == c, a[i] <= d, a[i] >= e);",
        "x = new A(b).c(new D<>(), new e.F(), new G<H>(), new I() { }, new J[k], l.new M());",
        "a.B c = (a.B) d; a.B[] e; x = (a[i]) - c; x = a.b < c || d() > e();",
        "f(a.B.class, a.B.this.c, a.b::c, a.b()::c, B[]::new, a.<T>b(), super.c(d), e -> f(e));",
        "switch (a.b) { case c.D, E -> f(); case G(H h) when h.i() -> j(); default -> { } }",
        "for (a(); b.c(); d()) e(); for (a.B c : d.e()) { break; } int i = 0; f(i, g(i), i++);",
        "try (a.b; var c = d()) { open.with(to); } catch (e.F | G h) { throw new I(h); } été.f(é);",
    ];

    #[test]
    fn phrases_are_lowered_as_if_the_parser_had_read_them() {
        let long = format!(
            "a{}; {}x{};",
            ".b(c).d".repeat(90),
            "f(".repeat(20),
            ")".repeat(20)
        );
        let statements = STATEMENTS.iter().copied().chain([long.as_str()]);
        let methods = statements.map(|code| format!("void m() {{ {code} }}"));
        for members in methods.chain(MEMBERS.iter().map(|&it| it.to_owned())) {
            let text =
                format!("package p.q; import static r.S.t; import u.v.*; class C {{ {members} }}");
            let (excerpt, whole) = (strip(&text).0, PARSER.parse(strip(&text).0).unwrap());
            let sketch = super::sketch(excerpt.text());
            let quick = PARSER.parse_sketch(excerpt, sketch).unwrap();
            assert!(
                quick.root().descendants().count() < whole.root().descendants().count(),
                "{text}"
            );
            let [quick, whole] = [quick, whole]
                .map(|tree| format!("{:?}", lower_tree(&text, &tree, Vec::new(), true)));
            assert_eq!(quick, whole, "{text}");
        }
    }

    #[test]
    fn a_field_in_parentheses_is_no_cast() {
        let text = "class C { int m() { return (a.b) - c; } }";
        let ir = crate::lower(text).unwrap();
        let code = &ir.functions.last().unwrap().body.instructions;
        let last = &code.last().unwrap().op;
        assert!(
            matches!(last, threadchart_ir::Op::Compute { .. }),
            "{last:?}"
        );
    }
}
