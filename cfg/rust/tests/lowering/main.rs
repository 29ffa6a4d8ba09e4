//! Tests of the Rust front end, through its public interface.

mod constructs;
mod drop_order;
mod input;
mod well_formed;

use threadchart_ir::FileIr;
use threadchart_rust::{Configuration, Edition, Macros, Options};

/// Lowers a file that is alone in its package, with the feature `on` and without `loom`.
fn lower(text: &str, edition: Edition) -> FileIr {
    lower_with(text, edition, &Macros::default())
}

fn lower_with(text: &str, edition: Edition, macros: &Macros) -> FileIr {
    let configuration = &Configuration {
        features: Some(vec!["on".to_owned()]),
        cfgs: vec!["!loom".to_owned()],
        is_complete: false,
    };
    let options = Options {
        edition,
        configuration,
        macros,
    };
    let ir = threadchart_rust::lower(text, &options).unwrap();
    assert_eq!(well_formed::check(&ir, text), Ok(()), "{text}");
    ir
}

fn listing(text: &str, edition: Edition) -> String {
    threadchart_ir::listing(&lower(text, edition), text)
}
