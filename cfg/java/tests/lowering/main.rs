//! Tests of the Java front end, through `lower`.

mod broken;
mod depth;
mod text;
mod well_formed;

use threadchart_ir::*;
use well_formed::lower;

/// Each file of `tests/constructs` is listed, and compared with the snapshot beside it.
macro_rules! constructs {
    ($($name:ident),* $(,)?) => {
        const CONSTRUCTS: &[&str] = &[$(include_str!(concat!("../constructs/", stringify!($name), ".java"))),*];

        $(#[test]
        fn $name() {
            let text = include_str!(concat!("../constructs/", stringify!($name), ".java"));
            insta::with_settings!(
                { snapshot_path => "../constructs", prepend_module_to_snapshot => false, omit_expression => true },
                { insta::assert_snapshot!(stringify!($name), listing(&lower(text), text)) }
            );
        })*
    };
}

constructs![
    classes,
    compact_file,
    conditions,
    enums,
    exceptions,
    expressions,
    initialisers,
    labelled_jumps,
    lambdas,
    local_classes,
    loops,
    method_references,
    monitors,
    nested_finally,
    patterns,
    recent_syntax,
    records,
    resources,
    switches,
];

/// `method:callee` for each call by name, in order. A lambda's method has no name.
fn calls(ir: &FileIr) -> Vec<String> {
    let mut calls = Vec::new();
    for function in &ir.functions {
        for instruction in &function.body.instructions {
            if let Op::Call {
                callee: Callee::Named(ItemPath { name, .. }) | Callee::Method { name, .. },
                ..
            } = instruction.op
            {
                calls.push(format!("{}:{name}", function.name));
            }
        }
    }
    calls
}
