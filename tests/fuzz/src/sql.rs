//! Transact-SQL, and files of properties, which may hold it.

use std::sync::LazyLock;
use threadchart_explore::ctl::{Fairness, PATTERNS, Property, read_properties};
use threadchart_sql::{Workspace, inspect, patterns, verify};

/// Enough to begin each search.
const STATES: usize = 20;

pub fn script(text: &str) {
    let workspace = read(text.to_owned());
    workspace.faults();
    inspect(&workspace, &workspace.subjects(), Some(STATES));
}

pub fn properties(text: &str) {
    static PAYMENT: LazyLock<Workspace> = LazyLock::new(|| {
        let files = ["schema.sql", "payment.sql"];
        read(
            files
                .map(|it| crate::fixture(&format!("sql/payment/{it}")))
                .join("\nGO\n"),
        )
    });
    let _ = Property::parse(text, PATTERNS);
    for patterns in [PATTERNS, &patterns()] {
        match read_properties(text, patterns, Fairness::Weak) {
            Ok(properties) => drop(verify(&PAYMENT, &PAYMENT.subjects(), &properties, STATES)),
            Err(error) => assert!(text.is_char_boundary(error.offset)),
        }
    }
}

fn read(text: String) -> Workspace {
    Workspace::read(vec![("script.sql".to_owned(), text)])
}
