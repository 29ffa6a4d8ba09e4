//! One snapshot for each construct of the language.

use crate::listing;
use threadchart_rust::Edition;

macro_rules! snapshots {
    ($($name:ident: $file:literal in $edition:ident,)*) => {
        pub const FIXTURES: &[&str] = &[$(include_str!(concat!("../fixtures/", $file))),*];

        $(
            #[test]
            fn $name() {
                let text = include_str!(concat!("../fixtures/", $file));
                insta::assert_snapshot!(stringify!($name), listing(text, Edition::$edition), $file);
            }
        )*
    };
}

snapshots! {
    assignments: "assignments.rs" in E2021,
    asynchronous: "asynchronous.rs" in E2021,
    closures: "closures.rs" in E2021,
    conditions: "conditions.rs" in E2021,
    configuration: "configuration.rs" in E2021,
    declarations: "declarations.rs" in E2024,
    drops_2021: "drops.rs" in E2021,
    drops_2024: "drops.rs" in E2024,
    edition_2015: "edition_2015.rs" in E2015,
    expression_macros: "expression_macros.rs" in E2021,
    if_let_2021: "if_let.rs" in E2021,
    if_let_2024: "if_let.rs" in E2024,
    item_macros: "item_macros.rs" in E2021,
    let_chain: "let_chain.rs" in E2024,
    let_else: "let_else.rs" in E2021,
    loops: "loops.rs" in E2021,
    macro_rules: "macro_rules.rs" in E2021,
    match_guards: "match_guards.rs" in E2021,
    panics: "panics.rs" in E2021,
    patterns: "patterns.rs" in E2021,
    question_mark: "question_mark.rs" in E2021,
    select: "select.rs" in E2021,
    tokens: "tokens.rs" in E2021,
}
