//! Fuzz targets. Each gives any bytes to some of our readers, and passes if it returns.

mod models;
mod output;
mod program;
mod settings;
mod source;
mod sql;
mod words;

pub use words::rearrange;

use std::borrow::Cow;
use std::path::Path;
use threadchart_ir::Language::{Java, Rust};

/// By the names that `scripts/fuzz` takes.
pub fn target(name: &str) -> Option<fn(&[u8])> {
    Some(match name {
        "java" => |it| source::lowering(Java, &text(it)),
        "rust" => |it| source::lowering(Rust, &text(it)),
        "java-linked" => |it| source::linking(Java, &text(it)),
        "rust-linked" => |it| source::linking(Rust, &text(it)),
        "comments" => |it| source::directives(&text(it)),
        "sql" => |it| sql::script(&text(it)),
        "properties" => |it| sql::properties(&text(it)),
        "les" => |it| models::les(&text(it)),
        "xml" => |it| models::xml(&text(it)),
        "machines" => |it| models::machines(&text(it)),
        "sessions" => |it| models::sessions(&text(it)),
        "table" => |it| settings::table(&text(it)),
        "schedules" => |it| settings::schedules_and_justifications(&text(it)),
        "logs" => |it| output::logs(&text(it)),
        "tools" => output::tools,
        _ => return None,
    })
}

fn fixture(name: &str) -> String {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures");
    std::fs::read_to_string(fixtures.join(name)).expect("the fixture is in the checkout")
}

fn text(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}
