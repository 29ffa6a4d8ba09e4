//! The TOML files of a session, which start with their format and version.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use threadchart_machine::ReadError;
use toml::Spanned;

const VERSION: i64 = 1;

/// Read first, because a later version may hold anything else.
#[derive(Deserialize)]
struct Heading {
    format: Spanned<String>,
    version: Spanned<i64>,
}

/// `Content` has the keys after `format` and `version`. A blank file has the default content.
pub fn read_stored<Content: DeserializeOwned + Default>(
    format: &str,
    text: &str,
) -> Result<Content, ReadError> {
    if text.trim().is_empty() {
        return Ok(Content::default());
    }
    refuse_conflict(text)?;
    let unreadable = |it: toml::de::Error| {
        ReadError::at(text, it.span().unwrap_or_default().start, it.message())
    };
    let heading: Heading = toml::from_str(text).map_err(unreadable)?;
    if heading.format.get_ref() != format {
        let cause = format!("its format is `{}`, and not `{format}`", heading.format);
        return Err(ReadError::at(text, heading.format.span().start, cause));
    }
    if *heading.version.get_ref() != VERSION {
        let version = heading.version;
        let cause = format!("it is of version {version}, and only {VERSION} can be read");
        return Err(ReadError::at(text, version.span().start, cause));
    }
    toml::from_str(text).map_err(unreadable)
}

/// `content` must serialise as a table.
pub fn write_stored(format: &str, content: &impl Serialize) -> String {
    let content = toml::to_string(content).expect("the content is a table");
    format!("format = \"{format}\"\nversion = {VERSION}\n\n{content}")
}

pub(crate) fn refuse_conflict(text: &str) -> Result<(), ReadError> {
    match text.lines().position(|it| it.starts_with("<<<<<<<")) {
        Some(index) => Err(ReadError::new(
            index as u32 + 1,
            "it has an unresolved merge conflict",
        )),
        None => Ok(()),
    }
}
