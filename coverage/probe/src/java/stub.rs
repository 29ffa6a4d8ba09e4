//! The class at the end of an instrumented file, which its probes call.

use super::template::{self, Part};
use super::tokens::Tokens;
use crate::draft::Draft;
use crate::insertions::{Layer, Number};
use rustc_hash::FxHashSet;
use std::sync::LazyLock;
use threadchart_criteria::Criterion;
use threadchart_ir::{SourceFile, Span};
use xxhash_rust::xxh3::xxh3_64;

/// What the template calls the class.
const PLACEHOLDER: &str = "Probes";
const HOOK_TYPE: &str =
    "java.util.function.BiFunction<java.lang.Long, java.lang.Object, java.lang.Object>";

const TEMPLATE: &str = concat!(
    include_str!("../../runtime/java/stub/Probes.java.in"),
    include_str!("../../runtime/java/stub/locks.java.in"),
    include_str!("../../runtime/java/stub/tasks.java.in"),
    include_str!("../../runtime/java/stub/memory.java.in"),
);

static PARTS: LazyLock<Vec<Part>> = LazyLock::new(|| template::parts(TEMPLATE));

/// No test runner's default pattern fits it.
pub fn name(draft: &Draft) -> String {
    added_class_name(PLACEHOLDER, draft.file)
}

/// It differs for each path, since two modules can have one file name in one package.
pub fn added_class_name(stem: &str, file: &SourceFile) -> String {
    let path = file.path.as_os_str().as_encoded_bytes();
    format!("{stem}_{:010x}", xxh3_64(path) >> 24)
}

/// Adds the class, with the methods that the file's probes call.
pub fn finish(draft: &mut Draft) {
    let (name, text) = (name(draft), &draft.file.text);
    let probed = draft.insertions.finish(0, text).text(text);
    let mut used: FxHashSet<_> = methods_called(&probed, &name).collect();
    if draft.wants(Criterion::LockContention) {
        used.insert("contention");
    }
    let class = (with_parts(used).lines())
        .filter(|line| !line.is_empty() && !line.trim_start().starts_with("//"))
        .flat_map(|line| [line, "\n"])
        .collect::<String>()
        .replace(PLACEHOLDER, &name)
        .replace("Hook", HOOK_TYPE)
        .replace("COUNT", &draft.meanings.len().to_string())
        .replace("FIRST", &Number(0).to_string());
    draft.insertions.appendix = match draft.java_lang.is_empty() {
        true => with_imports(draft, &class),
        false => class,
    };
}

fn methods_called<'t>(text: &'t str, class: &str) -> impl Iterator<Item = &'t str> {
    let sequels = text.split(class).skip(1);
    sequels.filter_map(|sequel| Some(sequel.strip_prefix('.')?.split_once('(')?.0))
}

/// The parts for those methods, and for the methods that they call.
fn with_parts(mut used: FxHashSet<&str>) -> String {
    loop {
        let parts = PARTS.iter().filter(|it| it.is_for(|it| used.contains(it)));
        let texts: Vec<_> = parts.map(|part| part.text).collect();
        let count = used.len();
        used.extend(texts.iter().flat_map(|it| methods_called(it, PLACEHOLDER)));
        if used.len() == count {
            return texts.concat();
        }
    }
}

/// Where a class is called `java`, only an import can name that package.
fn with_imports(draft: &mut Draft, class: &str) -> String {
    let (mut imports, mut pieces) = (Vec::new(), class.split("java."));
    let mut simple = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let start = piece.find(char::is_uppercase).unwrap_or(0);
        let length = piece[start..].find(|it: char| !it.is_alphanumeric());
        imports.push(format!(
            "import java.{};",
            &piece[..start + length.unwrap_or(0)]
        ));
        simple.push_str(&piece[start..]);
    }
    imports.sort_unstable();
    imports.dedup();
    let tokens = Tokens::new(&draft.file.text);
    let package_end = (tokens.text(0) == "package").then(|| tokens.next_outside(0, ";"));
    let at = package_end.flatten().map_or(0, |it| tokens.span(it).end);
    draft.wrap(
        Span::new(at, at),
        Layer::Braces,
        imports.concat(),
        String::new(),
    );
    simple
}
