//! The file of justifications, which is TOML.

use super::{Choice, Class, Grounds, Justification, Reach, Stamp, Target, Words};
use crate::{Listing, path_from};
use serde::Deserialize;
use std::fmt;
use threadchart_criteria::{Criterion, Requirement, RequirementId};
use threadchart_ir::{LineIndex, Position};
use toml::Spanned;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, value};

const VERSION: i64 = 1;

/// A mistake in a justification.
#[derive(Debug)]
pub struct FileError {
    pub file: String,
    pub position: Position,
    pub cause: String,
}

/// Read first, because a later version may hold anything else.
#[derive(Deserialize)]
struct Heading {
    version: Spanned<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(rename = "version")]
    _version: i64,
    #[serde(default, rename = "justification")]
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    id: Spanned<RequirementId>,
    criterion: Criterion,
    file: String,
    /// For people.
    #[serde(default, rename = "requirement")]
    _requirement: String,
    #[serde(default)]
    per_object: bool,
    stamp: Option<Stamp>,
    class: Class,
    author: Words,
    reason: Words,
}

/// `file` is its name, as output shows it.
pub fn read_file(file: &str, text: &str) -> Result<Vec<Justification>, FileError> {
    let lines = LineIndex::new(text);
    let position = |offset: usize| lines.position(text, offset as u32);
    let error = |offset, cause: &str| FileError {
        file: file.to_owned(),
        position: position(offset),
        cause: cause.to_owned(),
    };
    let unreadable = |problem: toml::de::Error| match text.find("\n<<<<<<<") {
        Some(offset) => error(offset + 1, "it has an unresolved merge conflict"),
        None => error(problem.span().unwrap_or_default().start, problem.message()),
    };
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    let Heading { version } = toml::from_str(text).map_err(unreadable)?;
    if *version.get_ref() != VERSION {
        let cause = format!("it is of version {version}, and only {VERSION} can be read");
        return Err(error(version.span().start, &cause));
    }
    let document: Document = toml::from_str(text).map_err(unreadable)?;
    let entries = document.entries.into_iter().map(|entry| Justification {
        file: file.to_owned(),
        position: position(entry.id.span().start),
        grounds: Grounds {
            class: entry.class,
            author: entry.author,
            reason: entry.reason,
        },
        targets: vec![Target {
            criterion: entry.criterion,
            choice: Choice::Id(entry.id.into_inner()),
        }],
        reach: Reach::Entry {
            file: entry.file,
            per_object: entry.per_object,
        },
        stamp: entry.stamp,
    });
    Ok(entries.collect())
}

/// The file's text with an entry for each requirement, in place of any that it had. Comments stay.
pub fn with_entries(
    text: &str,
    listing: Listing,
    requirements: &[&Requirement],
    grounds: &Grounds,
) -> Result<String, String> {
    let mut document = text.parse::<DocumentMut>().map_err(|it| it.to_string())?;
    document.entry("version").or_insert(value(VERSION));
    let entries = document.entry("justification");
    let entries = entries.or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
    let entries = entries
        .as_array_of_tables_mut()
        .ok_or("its entries are not written as `[[justification]]`")?;
    let workspace = &listing.pcfg.workspace;
    for &requirement in requirements {
        let fill = |entry: &mut Table| {
            let file = &workspace.files[requirement.from.file];
            entry["id"] = value(requirement.id.to_string());
            entry["criterion"] = value(requirement.criterion.name());
            entry["file"] = value(path_from(listing.project, &file.path));
            entry["requirement"] = value(requirement.description.to_string());
            if listing.request.per_object && !requirement.criterion.is_local() {
                entry["per_object"] = value(true);
            }
            entry["stamp"] = value(Stamp::of(workspace, [requirement]).to_string());
            entry["class"] = value(grounds.class.name());
            entry["author"] = value(grounds.author.as_str());
            entry["reason"] = value(grounds.reason.as_str());
        };
        let is_same = |entry: &Table| {
            let id = entry.get("id").and_then(Item::as_str);
            id.and_then(|it| it.parse().ok()) == Some(requirement.id)
        };
        if entries.iter().any(is_same) {
            entries.iter_mut().filter(|it| is_same(it)).for_each(fill);
        } else {
            let mut entry = Table::new();
            fill(&mut entry);
            entries.push(entry);
        }
    }
    Ok(document.to_string())
}

impl fmt::Display for FileError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Position { line, column } = self.position;
        write!(
            out,
            "{}:{line}:{column}: not a usable justification: {}",
            self.file, self.cause
        )
    }
}

impl std::error::Error for FileError {}
