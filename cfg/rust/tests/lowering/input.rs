//! Broken, odd and very large input.

use crate::constructs::FIXTURES;
use crate::{listing, lower, lower_with};
use threadchart_ir::{FileIr, Flags, Op};
use threadchart_rust::{Configuration, Edition, Macros, Options};
use threadchart_syntax::Refusal;

/// How many damaged copies of each fixture are tried.
const ROUNDS: usize = 40;

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.0 >> 33) as usize % limit
    }
}

/// Each function, with the names of what it calls.
fn calls(ir: &FileIr, text: &str) -> String {
    let functions = ir.functions.iter().map(|function| {
        let calls = function
            .body
            .instructions
            .iter()
            .filter(|it| matches!(it.op, Op::Call { .. }));
        let names = calls.filter_map(|call| text[call.at as usize..].split(['(', '!']).next());
        format!("{}({})", function.name, names.collect::<Vec<_>>().join(" "))
    });
    functions.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_syntax_error_costs_only_its_statement() {
    let broken = [
        "let x = ;",
        "let x = 1 +* ? 2;",
        "let x = [1, 2;",
        "let x = 1);",
        "let x = 1",
        "if {\n        1;\n    }",
        "if x {\n        1;",
        "    1;\n    }",
        "match x {\n        1 => => 2,\n    }",
        "let s = \"open;",
        "let s = \"open;\n let t = \"closed\";",
        "fn struct impl <;",
        "@ ` \\ $;",
    ];
    for statement in broken {
        let text = format!(
            "fn a() {{\n    one();\n    {statement}\n    two();\n}}\nfn b() {{\n    three();\n}}\n"
        );
        let ir = lower(&text, Edition::E2021);
        assert_eq!(calls(&ir, &text), "a(one two) b(three)", "{statement}");
        assert_eq!(ir.gaps.len(), 1, "{statement}: {:?}", ir.gaps);
    }
}

#[test]
fn a_broken_signature_keeps_its_body() {
    for signature in ["fn a(x: , &&& ->) ->", "fn a<T(x: T)", "fn a", "fn a(x: u8"] {
        let text = format!(
            "impl S {{\n    {signature} {{\n        one();\n    }}\n    fn b() {{\n        two();\n    }}\n}}\n"
        );
        let ir = lower(&text, Edition::E2021);
        assert_eq!(calls(&ir, &text), "a(one) b(two)", "{signature}");
        assert_eq!((ir.impls.len(), ir.gaps.len()), (1, 1), "{signature}");
    }
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    for text in FIXTURES {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(
            listing(&windows, Edition::E2021),
            listing(text, Edition::E2021)
        );
    }
}

#[test]
fn any_part_of_a_file_is_well_formed() {
    let mut random = Random(1);
    for text in FIXTURES {
        for _ in 0..ROUNDS {
            let [end, start] = [(); 2].map(|()| text.floor_char_boundary(random.below(text.len())));
            let start = text.floor_char_boundary(end + start % 24);
            lower(&text[..end], Edition::E2021);
            lower(&[&text[..end], &text[start..]].concat(), Edition::E2024);
        }
    }
}

#[test]
fn ten_thousand_levels_give_a_graph_of_linear_size() {
    const LEVELS: usize = 10_000;
    let shapes = [
        ("(", ")"),
        ("{ let a = f(); g()?; ", "}"),
        ("{ let a = f(); g().h()?.i(", ") }"),
        ("if let Some(a) = f() { ", "} else { return }"),
        ("if x { 1 } else { ", "}"),
        ("loop { let a = f(); if a { break } ", "}"),
        ("match f() { A(a) if a => 1, _ => ", "}"),
        ("f(move || x + ", ")"),
        ("vec![", "]"),
        ("!x && ", ""),
        ("", ".f()?.g"),
        ("{ fn f(x: u8) { ", "} }"),
    ];
    for (before, after) in shapes {
        let text = format!(
            "fn f(x: T) {{ {}x{}; }}",
            before.repeat(LEVELS),
            after.repeat(LEVELS)
        );
        let ir = lower(&text, Edition::E2021);
        let size: usize = ir
            .functions
            .iter()
            .map(|it| it.body.instructions.len())
            .sum();
        assert!(
            ir.gaps.is_empty() && (1..40 * LEVELS).contains(&size),
            "{before}{after}: {size}"
        );
    }
    let nested = |before: &str, after: &str| {
        [before.repeat(LEVELS), "a".to_owned(), after.repeat(LEVELS)].concat()
    };
    let text = format!(
        "use {}; #[cfg({})] fn f(x: {}) {{ if let {} = x {{}} }}",
        nested("a::{", "}"),
        nested("not(", ")"),
        nested("Box<", ">"),
        nested("Some(", ")"),
    );
    assert!(lower(&text, Edition::E2021).functions[0].body.blocks.len() > LEVELS);
}

#[test]
fn deeper_nesting_is_refused() {
    let options = Options {
        edition: Edition::E2021,
        configuration: &Configuration::default(),
        macros: &Macros::default(),
    };
    let refusal = threadchart_rust::lower(&"(".repeat(1_000_000), &options).unwrap_err();
    assert!(matches!(refusal, Refusal::TooDeep(_)));
}

#[test]
fn a_macro_that_never_ends_is_cut_off() {
    let text = "macro_rules! again { ($($t:tt)*) => { again!($($t)* $($t)*); again!($($t)*); } }
        fn a() { again!(x); one(); }";
    assert_eq!(calls(&lower(text, Edition::E2021), text), "a(one)");
}

#[test]
fn a_macro_that_doubles_for_ever_leaves_the_budget_to_the_others() {
    let text = "macro_rules! twice { () => { twice!(); twice!(); } }
        macro_rules! define { ($name:ident) => { fn $name() {} } }
        twice!(); define!(a);";
    assert_eq!(calls(&lower(text, Edition::E2021), text), "a()");
}

#[test]
fn the_package_offers_its_macros_and_the_file_overrides_them() {
    let mut macros = Macros::defined_in("macro_rules! item { ($name:ident) => { fn $name() {} } }");
    macros.extend(Macros::defined_in(
        "mod inner { macro_rules! off { ($($i:item)*) => { $(#[cfg(loom)] $i)* } } }
        fn f() { macro_rules! local { () => { fn hidden() {} } } }",
    ));
    let text = "crate::item!(a); off! { fn b() {} } local!();
        macro_rules! item { ($name:ident) => { fn own() {} } } item!(c);";
    let ir = lower_with(text, Edition::E2021, &macros);
    assert_eq!(calls(&ir, text), "a() b() own()");
    assert!(ir.functions[1].flags.contains(Flags::NOT_BUILT));
}

#[test]
fn a_file_can_be_test_code_and_lists_what_is_switched_off() {
    let text = "#![cfg(all(test, unix))] fn a() { #[cfg(loom)] one(); two(#[cfg(any())] 1, 2); }";
    let ir = lower(text, Edition::E2021);
    assert_eq!(ir.scopes[0].flags, Flags::TEST_CODE);
    assert!(ir.functions[0].flags.contains(Flags::TEST_CODE));
    let off: Vec<_> = ir.switched_off.iter().map(|span| span.text(text)).collect();
    assert_eq!(off, ["one();", "1"]);
}

#[test]
fn shuffled_words_are_well_formed() {
    let mut random = Random(2);
    for text in FIXTURES {
        let mut words: Vec<_> = text
            .split_inclusive(|it: char| !it.is_alphanumeric())
            .collect();
        for _ in 0..ROUNDS {
            let (one, other) = (random.below(words.len()), random.below(words.len()));
            words.swap(one, other);
            lower(&words.concat(), Edition::E2021);
        }
    }
}

#[test]
fn a_name_may_have_the_letter_that_joins_paths() {
    for name in ["n\u{387}", "n\u{b7}", "a\u{387}b", "m::n\u{387}"] {
        for text in ["fn f() { NAME(); x.NAME(); }", "static r:t=NAME("] {
            lower(&text.replace("NAME", name), Edition::E2021);
        }
    }
}
