//! The source of the runtime, of which each JVM has one copy.

use xxhash_rust::xxh3::xxh3_64;

/// Names the folder for logs. Without it the runtime records nothing.
pub const LOG_VARIABLE: &str = "THREADCHART_JAVA_LOGS";

/// Each file's name and text.
pub fn sources() -> Vec<(String, String)> {
    vec![(
        "Hub.java".into(),
        include_str!("../../runtime/java/Hub.java").into(),
    )]
}

/// A name for its compiled classes, which changes whenever the source does.
pub fn version() -> String {
    let all: String = sources().into_iter().map(|(_, text)| text).collect();
    format!("java-{:016x}", xxh3_64(all.as_bytes()))
}
