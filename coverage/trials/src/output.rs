//! What a command's own output says of its failure.

use regex::Regex;
use std::sync::LazyLock;

/// Ends the line of a test that Rust's harness has seen fail.
pub const FAILED_TEST: &str = " ... FAILED\n";

const LONGEST_DETAIL: usize = 200;

static PANIC: LazyLock<Regex> = LazyLock::new(|| pattern(r"panicked at ([^\n]+?\.rs):(\d+):\d+"));
static EXCEPTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(?:\w+\.)*[A-Z][\w$]*(?:Error|Exception|Failure)\b[^\n]*(?:\r?\n[ \t]+at [^\n]*)+")
});
static FRAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"\(([\w$]+\.java):(\d+)\)"));
static COMPILER_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^error(?:\[E\d+\])?: (.+)|\.java:\d+: error: (.+)|\.java:\[\d+,\d+\] (.+)")
});

/// A panic, or an exception with its stack.
pub struct Thrown<'a> {
    pub words: String,
    /// It is what a failed check throws.
    pub is_check: bool,
    /// It began in the language's own library.
    pub is_from_platform: bool,
    /// The ends of files' paths, with lines, the innermost first.
    pub places: Vec<(&'a str, u32)>,
}

pub fn first_thrown(output: &str) -> Option<Thrown<'_>> {
    let places = |pattern: &Regex, text| {
        let found = pattern.captures_iter(text).map(|it| it.extract().1);
        Vec::from_iter(found.filter_map(|[file, line]| Some((file, line.parse().ok()?))))
    };
    if let Some(panic) = PANIC.find(output) {
        return Some(Thrown {
            words: shortened(output[panic.end()..].lines().nth(1).unwrap_or_default()),
            is_check: false,
            is_from_platform: panic.as_str().contains("library/"),
            places: places(&PANIC, panic.as_str()),
        });
    }
    let trace = EXCEPTION.find(output)?.as_str();
    let class = trace.split([':', '\r', '\n']).next()?;
    Some(Thrown {
        words: shortened(trace.lines().next()?),
        is_check: class.contains("Assert") || class.ends_with("Failure"),
        is_from_platform: trace.lines().nth(1)?.contains("at java."),
        places: places(&FRAME, trace),
    })
}

/// The test that Rust's harness, running one at a time, saw fail or never saw end.
pub fn unfinished_test(output: &str) -> Option<&str> {
    let mut tests = output.lines().filter_map(|line| {
        let (name, result) = line.strip_prefix("test ")?.split_once(" ...")?;
        Some((name.trim_end_matches(" - should panic"), result.trim()))
    });
    let last = tests.clone().next_back().filter(|it| it.1 != "ok");
    Some(tests.find(|it| it.1 == "FAILED").or(last)?.0)
}

pub fn first_compiler_error(output: &str) -> Option<String> {
    let found = COMPILER_ERROR.captures(output)?;
    Some(shortened(found.iter().skip(1).flatten().next()?.as_str()))
}

fn shortened(line: &str) -> String {
    line.trim().chars().take(LONGEST_DETAIL).collect()
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns are ours")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stack_gives_its_places() {
        let output = "Exception in thread \"main\" java.lang.AssertionError: size\n\
                      \tat Heap.pop(Heap.java:12)\n\tat Main.main(Main.java:4)\n";
        let thrown = first_thrown(output).unwrap();
        assert_eq!(thrown.words, "java.lang.AssertionError: size");
        assert!(thrown.is_check);
        assert_eq!(thrown.places, [("Heap.java", 12), ("Main.java", 4)]);
    }

    #[test]
    fn the_first_failure_comes_before_a_later_hang() {
        let hang = "running 3 tests\ntest a ... ok\ntest c - should panic ... ";
        assert_eq!(unfinished_test(hang), Some("c"));
        let both = hang.replace("ok\n", "ok\ntest b ... FAILED\n");
        assert_eq!(unfinished_test(&both), Some("b"));
        assert_eq!(unfinished_test("test a ... ok\n"), None);
    }
}
