//! The patches that put hooks into one library.
//!
//! In the text that they insert, `@` stands for the runtime's module `libraries`.

use super::outline::{self, Function};
use regex::Regex;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry as Slot;
use std::path::Path;
use std::{fs, io};
use threadchart_probe::rust::{RUNTIME, RUNTIME_SOURCES};

const TRACKS_CALLER: &str = "#[track_caller]";
const WHOLE: &str = "(?s)^.*$";

#[derive(Deserialize)]
pub struct Recipe {
    /// The first and the last that it is known to fit. `1.8` includes every `1.8.x`.
    pub versions: [String; 2],
    /// The package that needs these hooks. Without it the library may have to do without `std`.
    pub serves: Option<String>,
    /// How an entry learns which call it serves, if not in the usual way.
    call: Option<String>,
    #[serde(default, rename = "edit")]
    edits: Vec<Edit>,
    #[serde(default, rename = "entry")]
    entries: Vec<Entry>,
}

/// Lists are separated by spaces, and a name may be a regular expression.
#[derive(Deserialize)]
struct Target {
    /// Below `src`.
    files: String,
    /// The types that the functions belong to.
    of: Option<String>,
    functions: Option<String>,
    /// The first and the last that it is for, if not all.
    versions: Option<[String; 2]>,
    /// Whether some versions lack it. Otherwise it must be in each of the files.
    #[serde(default)]
    is_optional: bool,
}

/// Replaces text in the functions, which then track their caller; or with none named, in the file.
#[derive(Deserialize)]
struct Edit {
    #[serde(flatten)]
    target: Target,
    /// A regular expression. By default, all of a function's body.
    find: Option<String>,
    replace: Option<String>,
}

/// Functions that make their caller's place known to every hook that runs within them.
#[derive(Deserialize)]
struct Entry {
    #[serde(flatten)]
    target: Target,
    call: Option<String>,
    /// What the future of an async function borrows and is generic in.
    #[serde(default)]
    captures: String,
    #[serde(default)]
    sends: bool,
}

impl Recipe {
    pub fn of(package: &str) -> Option<Self> {
        let path = format!("libraries/recipes/{package}.toml");
        toml::from_str(RUNTIME_SOURCES.iter().find(|it| it.0 == path)?.1).ok()
    }

    pub fn knows(&self, version: &str) -> bool {
        is_within(version, &self.versions)
    }

    /// The new text of each file below the folder `source` that it changes.
    pub fn apply(&self, source: &Path, version: &str) -> io::Result<BTreeMap<&str, String>> {
        let mut texts = BTreeMap::new();
        for edit in self.edits.iter().filter(|it| it.target.fits(version)) {
            (edit.target).change(source, &mut texts, |text| edit.apply(text))?;
        }
        for entry in self.entries.iter().filter(|it| it.target.fits(version)) {
            let call = entry.call.as_ref().or(self.call.as_ref());
            let call = expanded(call.map_or("@Call::of(file!())", String::as_str));
            (entry.target).change(source, &mut texts, |text| entry.apply(text, &call))?;
        }
        Ok(texts)
    }
}

impl Target {
    fn fits(&self, version: &str) -> bool {
        (self.versions.as_ref()).is_none_or(|it| is_within(version, it))
    }

    /// `change` says whether it found its place.
    fn change<'a>(
        &'a self,
        source: &Path,
        texts: &mut BTreeMap<&'a str, String>,
        change: impl Fn(&mut String) -> Result<bool, regex::Error>,
    ) -> io::Result<()> {
        for file in self.files.split(' ') {
            let text = match texts.entry(file) {
                Slot::Occupied(known) => known.into_mut(),
                Slot::Vacant(new) => {
                    let text = fs::read_to_string(source.join(file))?;
                    new.insert(outline::without_comments(&text))
                }
            };
            if !change(text).map_err(io::Error::other)? && !self.is_optional {
                return Err(io::Error::other(format!("a hook has no place in {file}")));
            }
        }
        Ok(())
    }

    /// `rewrite` gives the new header and body of a function, if it changes.
    fn rewrite(
        &self,
        text: &mut String,
        rewrite: impl Fn(&str, &str) -> Option<(String, String)>,
    ) -> Result<bool, regex::Error> {
        let one_of = |names: &Option<String>| {
            let names = names.as_deref().unwrap_or(".*");
            Regex::new(&format!("^(?:{})$", names.replace(' ', "|")))
        };
        let (owners, names) = (one_of(&self.of)?, one_of(&self.functions)?);
        let is_meant = |it: &Function| owners.is_match(&it.owner) && names.is_match(&it.name);
        let (mut result, mut done) = (String::new(), 0);
        for function in outline::functions(text).into_iter().filter(is_meant) {
            let (header, body) = (function.header, function.body);
            if header.start >= done
                && let Some(new) = rewrite(&text[header.clone()], &text[body.clone()])
            {
                result += &text[done..header.start];
                let attributes = result.rsplit(['{', '}', ';']).next().unwrap_or_default();
                let needs_attribute = !attributes.contains(TRACKS_CALLER)
                    && !new.0.contains(TRACKS_CALLER)
                    && !new.0.contains("async fn");
                if needs_attribute {
                    result += &format!("{TRACKS_CALLER} {}", new.0.trim_start());
                } else {
                    result += &new.0;
                }
                result += &format!("{{{}", new.1);
                done = body.end;
            }
        }
        *text = result + &text[done..];
        Ok(done > 0)
    }
}

impl Edit {
    fn apply(&self, text: &mut String) -> Result<bool, regex::Error> {
        let find = Regex::new(self.find.as_deref().unwrap_or(WHOLE))?;
        let replacement = expanded(self.replace.as_deref().unwrap_or("$0"));
        let replaced = |old: &str| {
            (find.is_match(old)).then(|| find.replace_all(old, &replacement).into_owned())
        };
        if self.target.of.is_some() || self.target.functions.is_some() {
            let rewrite = |header: &str, body: &str| Some((header.to_owned(), replaced(body)?));
            return self.target.rewrite(text, rewrite);
        }
        Ok(replaced(text).map(|new| *text = new).is_some())
    }
}

impl Entry {
    /// An async function cannot track its caller, so it becomes one that gives a future.
    fn apply(&self, text: &mut String, call: &str) -> Result<bool, regex::Error> {
        self.target.rewrite(text, |header, body| {
            if !header.contains("async fn") {
                return Some((
                    header.to_owned(),
                    format!("let _entered = {call}.enter();{body}"),
                ));
            }
            let header = header.replacen("async fn", "fn", 1);
            let (start, output) = header.rsplit_once("->").unwrap_or((&header, "()"));
            let (captures, sending) = (&self.captures, if self.sends { ".sending()" } else { "" });
            Some((
                format!("{start} -> impl std::future::Future<Output = {output}> + use<{captures}>"),
                format!("{call}{sending}.during(async move {{{body}}})"),
            ))
        })
    }
}

/// A pre-release is within nothing.
fn is_within(version: &str, bounds: &[String; 2]) -> bool {
    let numbers = |text: &str| -> Option<Vec<u32>> {
        text.split('.').map(|part| part.parse().ok()).collect()
    };
    let [first, last] = bounds.each_ref().map(|it| numbers(it));
    let (Some(version), Some(first), Some(last)) = (numbers(version), first, last) else {
        return false;
    };
    first <= version && version.iter().take(last.len()).le(&last)
}

fn expanded(text: &str) -> String {
    // The space ends the name of a group that stands before it.
    text.replace('@', &format!(" {RUNTIME}::libraries::"))
}
