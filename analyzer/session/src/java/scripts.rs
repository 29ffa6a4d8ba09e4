//! Picks the names of modules out of Gradle scripts and `module-info.java`, without running them.

use regex::Regex;
use std::sync::LazyLock;

macro_rules! pattern {
    ($text:literal) => {{
        static PATTERN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new($text).expect("a valid pattern"));
        &*PATTERN
    }};
}

/// The text of a script, without its comments.
pub struct Script(String);

impl Script {
    pub fn new(text: &str) -> Self {
        let string_or_comment =
            pattern!(r#"("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|//[^\r\n]*|(?s:/\*.*?\*/)"#);
        Self(string_or_comment.replace_all(text, "$1").into_owned())
    }

    /// The `a:b` of each `project(':a:b')`.
    pub fn projects(&self) -> impl Iterator<Item = &str> {
        self.captured(pattern!(
            r#"project\s*\(\s*(?:path\s*[:=]\s*)?["']:?([^"']*)["']"#
        ))
    }

    /// The `a.someName` of each `projects.a.someName`.
    pub fn project_accessors(&self) -> impl Iterator<Item = &str> {
        self.captured(pattern!(r"[\s(]projects\.([0-9A-Za-z_.]+)"))
    }

    /// The projects that a settings script includes.
    pub fn included(&self) -> impl Iterator<Item = &str> {
        let lists = self.captured(pattern!(r#"include[\s(]+((?:["'][^"'\n]*["'][\s,]*)+)"#));
        let items = lists.flat_map(|list| list.split(['"', '\'']).skip(1).step_by(2));
        items.map(|project| project.trim_start_matches(':'))
    }

    /// Each project that a settings script moves, and its folder.
    pub fn moved_projects(&self) -> impl Iterator<Item = [&str; 2]> {
        let moved = pattern!(
            r#"project\s*\(\s*["']:?([^"']*)["']\s*\)\.projectDir\s*=[^"'\n]*["'](?:\$[^/"']*/)?([^"']*)["']"#
        );
        moved.captures_iter(&self.0).map(|found| found.extract().1)
    }

    pub fn module_name(&self) -> Option<&str> {
        self.captured(pattern!(r"(?:^|\s)module\s+([^\s{]+)\s*\{"))
            .next()
    }

    pub fn required_modules(&self) -> impl Iterator<Item = &str> {
        self.captured(pattern!(
            r"[\s{;]requires\s+(?:(?:static|transitive)\s+)*([^\s;]+)"
        ))
    }

    fn captured(&self, pattern: &'static Regex) -> impl Iterator<Item = &str> {
        pattern
            .captures_iter(&self.0)
            .map(|found| found.extract::<1>().1[0])
    }
}
