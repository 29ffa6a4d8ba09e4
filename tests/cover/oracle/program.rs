//! Random programs that say what they do. Each statement has a line to itself, and passes that
//! line's number to a function of `fixtures/cover/oracle`, which prints it.

use super::formula::Formula;
use fastrand::Rng;
use std::collections::BTreeMap;

const VARIABLES: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Java,
    Rust,
}

pub struct Program {
    language: Language,
    rng: Rng,
    pub lines: Vec<String>,
    /// By line, with the number of their leaves.
    pub decisions: BTreeMap<usize, (Formula, usize)>,
    /// For the line of an arm, or of a `switch` with no default: the line of its `switch`, and the
    /// values that take it.
    pub arms: BTreeMap<usize, (usize, Vec<usize>)>,
}

impl Program {
    pub fn new(language: Language, seed: u64, functions: usize) -> Self {
        let mut program = Self {
            language,
            rng: Rng::with_seed(seed),
            lines: Vec::new(),
            decisions: BTreeMap::new(),
            arms: BTreeMap::new(),
        };
        program.line("class Main extends Trace {", "mod trace; use trace::*;");
        for index in 0..functions {
            program.line(
                &format!("static void f{index}() {{"),
                &format!("fn f{index}() -> Option<()> {{"),
            );
            for variable in 0..VARIABLES {
                program.line(
                    &format!("int x{variable} = d(@);"),
                    &format!("let mut x{variable} = d(@);"),
                );
            }
            program.block(3, false);
            program.line("}", "None }");
        }
        let calls = |text: &str| {
            let calls = (0..functions).map(|it| text.replace('#', &it.to_string()));
            calls.collect::<String>()
        };
        program.line(
            &format!(
                "public static void main(String[] a) {{ {} }} }}",
                calls("thrice(Main::f#); ")
            ),
            &format!("fn main() {{ {} }}", calls("thrice(f#); ")),
        );
        program
    }

    fn next_line(&self) -> usize {
        self.lines.len() + 1
    }

    fn line(&mut self, java: &str, rust: &str) {
        let text = if self.language == Language::Java {
            java
        } else {
            rust
        };
        self.lines
            .push(text.replace('@', &self.next_line().to_string()));
    }

    fn both(&mut self, text: &str) {
        self.line(text, text);
    }

    fn variable(&mut self) -> String {
        format!("x{}", self.rng.usize(..VARIABLES))
    }

    /// Writes a line in which `#` stands for a condition.
    fn test(&mut self, java: &str, rust: &str) {
        let leaves = [1, 1, 2, 2, 3, 4, 5, 6][self.rng.usize(..8)];
        let formula = Formula::random(&mut self.rng, 0, leaves, self.language == Language::Java);
        let text = formula.text(&mut |leaf| format!("c(@, {leaf}, {})", self.variable()));
        self.decisions.insert(self.next_line(), (formula, leaves));
        self.line(&java.replace('#', &text), &rust.replace('#', &text));
    }

    /// Writes a line that has one condition of its own.
    fn simple_test(&mut self, java: &str, rust: &str) {
        self.decisions
            .insert(self.next_line(), (Formula::Leaf(0), 1));
        self.line(java, rust);
    }

    fn block(&mut self, depth: u32, in_loop: bool) {
        for _ in 0..self.rng.usize(usize::from(depth == 3) * 3..=4) {
            self.statement(depth, in_loop);
        }
    }

    fn body(&mut self, depth: u32, in_loop: bool) {
        self.block(depth - 1, in_loop);
        self.both("}");
    }

    fn statement(&mut self, depth: u32, in_loop: bool) {
        let variable = self.variable();
        match self.rng.u8(..if depth == 0 { 7 } else { 15 }) {
            0 | 1 => self.both(&format!("{variable} = d(@);")),
            2..=4 => self.both(&format!("u(@, {variable});")),
            5 => self.test("b(# && true);", "b(# && true);"),
            6 => {
                let jump =
                    ["return", "break", "continue"][self.rng.usize(..if in_loop { 3 } else { 1 })];
                self.test(
                    &format!("if (#) {jump};"),
                    &format!("if # {{ {}; }}", jump.replace("return", "return None")),
                );
            }
            7 | 8 => self.choice(depth, in_loop),
            9 => {
                match self.rng.u8(..3) {
                    0 => self.test("while (#) {", "while # {"),
                    1 => self.simple_test("for (int i@ : items(@)) {", "for _ in items(@) {"),
                    _ => self.simple_test("for (; c(@, 0, 0);) {", "while let Some(_) = o(@, 0) {"),
                }
                self.line("spend();", "spend()?;");
                self.body(depth, true);
            }
            10 => self.switch(depth, in_loop),
            11 if self.language == Language::Rust => self.simple_test("", "o(@, 0)?;"),
            12 if self.language == Language::Rust => {
                self.simple_test("", "let Some(_) = o(@, 0) else { return None };");
            }
            _ if self.language == Language::Rust => self.choice(depth, in_loop),
            _ => self.attempt(depth, in_loop),
        }
    }

    fn choice(&mut self, depth: u32, in_loop: bool) {
        for link in 0..self.rng.u8(1..=2) {
            let start = if link == 0 { "" } else { "} else " };
            match self.rng.u8(..4) {
                0 => self.simple_test(
                    &format!("{start}if (o(@, 0) instanceof String s@) {{"),
                    &format!("{start}if let Some(_) = o(@, 0) {{"),
                ),
                1 => {
                    let chain = Formula::And(Box::new([Formula::Leaf(0), Formula::Leaf(1)]));
                    self.decisions.insert(self.next_line(), (chain, 2));
                    self.line(
                        &format!("{start}if (o(@, 0) instanceof String s@ && c(@, 1, 0)) {{"),
                        &format!("{start}if let Some(_) = o(@, 0) && c(@, 1, 0) {{"),
                    );
                }
                _ => self.test(&format!("{start}if (#) {{"), &format!("{start}if # {{")),
            }
            self.block(depth - 1, in_loop);
        }
        if self.rng.bool() {
            self.both("} else {");
            self.block(depth - 1, in_loop);
        }
        self.both("}");
    }

    fn switch(&mut self, depth: u32, in_loop: bool) {
        let subject = self.next_line();
        self.line("switch (k(@)) {", "match k(@) {");
        for value in 0..2 {
            self.arms.insert(self.next_line(), (subject, vec![value]));
            self.line(&format!("case {value}: m(@);"), &format!("{value} => {{"));
            self.block(depth - 1, in_loop);
            let end = if self.rng.bool() { "break;" } else { "" };
            self.line(end, "}");
        }
        if self.language == Language::Rust || self.rng.bool() {
            self.arms.insert(self.next_line(), (subject, vec![2, 3]));
            self.line("default: m(@);", "_ => m(@),");
        } else {
            self.arms.insert(subject, (subject, vec![2, 3]));
        }
        self.both("}");
    }

    fn attempt(&mut self, depth: u32, in_loop: bool) {
        self.both("try {");
        self.block(depth - 1, in_loop);
        let clauses = self.rng.u8(1..=3);
        for (bit, clause) in [(1, "} catch (Fault e@) {"), (2, "} finally {")] {
            if clauses & bit != 0 {
                self.both(clause);
                // The compiler copies a `finally` for each way out, so nested ones outgrow a method.
                self.block(if bit == 2 { 0 } else { depth - 1 }, in_loop);
            }
        }
        self.both("}");
    }
}
