//! Commands and flags that the docs quote in a sentence or a table are those of `--help`.

use crate::common::Tree;
use crate::pages::Page;
use crate::{assert_none, command_names};
use regex::Regex;
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// Those of Cargo and genhtml, and Java's decrement.
const FLAGS_OF_OTHER_TOOLS: [&str; 3] = ["--locked", "--ignore-errors", "--x"];

/// A flag, and its value if that is literal: one choice, or several with bars between.
static FLAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(--[a-z][a-z-]*)(?:[ =]([a-z][a-z0-9|-]*))?").unwrap());

/// The help of each command.
struct Help(BTreeMap<String, String>);

#[test]
fn each_quoted_command_and_flag_exists() {
    let help = Help::new();
    let mut unknown = Vec::new();
    for page in Page::all() {
        let is_of_script = |span: &str| page.is_of_benchmarks() && span.starts_with("--");
        let wrong = (page.spans.iter()).filter(|it| !is_of_script(it) && !help.allows(it));
        unknown.extend(wrong.map(|it| format!("{}: {it}", page.path)));
    }
    assert_none(&unknown);

    for wrong in [
        "threadchart chekc",
        "threadchart check --steer",
        "check --format text|csv",
        "--no-such-flag",
    ] {
        assert!(!help.allows(wrong), "{wrong}");
    }
}

#[test]
fn the_usage_page_lists_every_command() {
    let spans = Page::read("docs/usage.md").spans;
    let mut missing = command_names();
    missing.retain(|name| {
        let start = format!("threadchart {name}");
        !spans.iter().any(|it| it.starts_with(&start))
    });
    assert_none(&missing);
}

impl Help {
    fn new() -> Self {
        let tree = Tree::new(&[]);
        let with_help = |name: String| {
            let help = tree.run(&[&name, "--help"]).exits(0).stdout;
            (name, help)
        };
        Self(command_names().into_iter().map(with_help).collect())
    }

    /// A flag by itself may be that of any command. Other code is always allowed.
    fn allows(&self, span: &str) -> bool {
        let own_part = span.split(" -- ").next().unwrap();
        let arguments = own_part.strip_prefix("threadchart ");
        let first = arguments.unwrap_or(own_part).split(' ').next().unwrap();
        let candidates = match self.0.get(first) {
            Some(help) => vec![help],
            None if FLAGS_OF_OTHER_TOOLS.contains(&first) => return true,
            None if first.starts_with("--") => self.0.values().collect(),
            None => return arguments.is_none(),
        };
        candidates.iter().any(|help| {
            FLAG.captures_iter(own_part)
                .all(|it| offers(help, &it[1], it.get(2).map_or("", |it| it.as_str())))
        })
    }
}

fn offers(help: &str, flag: &str, values: &str) -> bool {
    static OPTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\n  (?:-\w, |    )--").unwrap());
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(|it: char| !it.is_alphanumeric() && it != '-')
    }
    let mut options = OPTION.split(help).skip(1);
    let Some(option) = options.find(|it| words(it).next() == flag.strip_prefix("--")) else {
        return false;
    };
    let Some((_, choices)) = option.split_once("ossible values:") else {
        return true;
    };
    (values.split_terminator('|')).all(|value| words(choices).any(|it| it == value))
}
