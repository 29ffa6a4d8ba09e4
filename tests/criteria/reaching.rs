//! Reaching definitions on random programs, against an evaluation of their syntax trees.

use crate::required;
use std::collections::BTreeSet;

/// A variable, and the line that set it.
type Definitions = BTreeSet<(u64, u64)>;

enum Statement {
    Set {
        line: u64,
        variable: u64,
    },
    Use {
        line: u64,
        variable: u64,
    },
    If(Vec<Statement>, Vec<Statement>),
    While(Vec<Statement>),
    /// `if (…) break;`
    Break,
    /// `if (…) continue;`
    Continue,
}

struct Generator {
    seed: u64,
    lines: Vec<String>,
}

impl Generator {
    fn below(&mut self, bound: u64) -> u64 {
        self.seed = self
            .seed
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.seed >> 33) % bound
    }

    fn line(&mut self, text: &str) -> u64 {
        self.lines.push(text.to_owned());
        self.lines.len() as u64
    }

    fn set(&mut self, prefix: &str, variable: u64) -> Statement {
        let line = self.line(&format!("{prefix} v{variable} = 1;"));
        Statement::Set { line, variable }
    }

    fn block(&mut self, opening: &str, depth: u32, in_loop: bool) -> Vec<Statement> {
        self.line(opening);
        let statements = (0..=self.below(4))
            .map(|_| self.statement(depth, in_loop))
            .collect();
        self.line("}");
        statements
    }

    fn statement(&mut self, depth: u32, in_loop: bool) -> Statement {
        let variable = self.below(2);
        match self.below(8) {
            0 if depth < 4 => Statement::If(
                self.block("if (test()) {", depth + 1, in_loop),
                self.block("else {", depth + 1, in_loop),
            ),
            1 if depth < 4 => Statement::While(self.block("while (test()) {", depth + 1, true)),
            2 if in_loop => {
                self.line("if (test()) { break; }");
                Statement::Break
            }
            3 if in_loop => {
                self.line("if (test()) { continue; }");
                Statement::Continue
            }
            4 | 5 => self.set("", variable),
            _ => Statement::Use {
                line: self.line(&format!("print(v{variable});")),
                variable,
            },
        }
    }
}

#[derive(Default)]
struct Evaluation {
    pairs: BTreeSet<(u64, u64)>,
    /// What reaches the `break`s and the `continue`s of the innermost loop.
    jumps: [Definitions; 2],
}

impl Evaluation {
    fn run(&mut self, statements: &[Statement], mut live: Definitions) -> Definitions {
        for statement in statements {
            match statement {
                &Statement::Set { line, variable } => {
                    live.retain(|it| it.0 != variable);
                    live.insert((variable, line));
                }
                &Statement::Use { line, variable } => {
                    let reaching = live.iter().filter(|it| it.0 == variable);
                    self.pairs.extend(reaching.map(|it| (it.1, line)));
                }
                Statement::If(then, otherwise) => {
                    live = &self.run(then, live.clone()) | &self.run(otherwise, live)
                }
                Statement::While(body) => {
                    let outer = std::mem::take(&mut self.jumps);
                    let mut before = Definitions::new();
                    while before != live {
                        before = live.clone();
                        live.extend(self.run(body, before.clone()));
                        live.extend(&self.jumps[1]);
                    }
                    live.extend(&std::mem::replace(&mut self.jumps, outer)[0]);
                }
                Statement::Break => self.jumps[0].extend(&live),
                Statement::Continue => self.jumps[1].extend(&live),
            }
        }
        live
    }
}

#[test]
fn c_uses_are_exactly_the_reaching_definitions() {
    let languages = [
        ("A.java", "class A {", "void", "int"),
        ("lib.rs", "mod a {", "fn", "let mut"),
    ];
    for (file, opening, function, declaration) in languages {
        let mut generator = Generator {
            seed: 2,
            lines: vec![opening.to_owned()],
        };
        let mut evaluation = Evaluation::default();
        for number in 0..200 {
            generator.line(&format!("{function} f{number}() {{"));
            let mut body = vec![generator.set(declaration, 0), generator.set(declaration, 1)];
            body.extend((0..6).map(|_| generator.statement(0, false)));
            generator.line("}");
            evaluation.run(&body, Definitions::new());
        }
        generator.line("}");
        let listed = required(file, &generator.lines.join("\n"), "all-c-uses");
        let lines = listed.iter().map(|it| {
            ["from", "to"]
                .map(|end| it[end]["line"].as_u64().unwrap())
                .into()
        });
        let mut pairs: Vec<(u64, u64)> = lines.collect();
        pairs.sort_unstable();
        assert!(pairs.len() > 2_000);
        assert_eq!(pairs, Vec::from_iter(evaluation.pairs), "{file}");
    }
}
