//! The file itself: style, scripts, the catalogue and the parts.

use super::catalogue::Catalogue;
use super::part::Part;
use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use include_dir::{Dir, include_dir};
use serde::Serialize;
use serde_json::{Map, json};
use std::io::{self, Write};

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/page");

#[derive(Template)]
#[template(path = "index.html")]
struct Document<'a> {
    catalogue: &'a Catalogue<'a>,
    catalogue_json: String,
    import_map: String,
    style_sheets: Vec<&'static str>,
    parts: &'a [Part],
}

pub fn write(catalogue: &Catalogue, parts: &[Part], mut out: impl Write) -> io::Result<()> {
    // A file cannot import its own scripts by name, but it can map each name to a `data:` address.
    let imports = files("js").map(|(name, text)| {
        let address = format!(
            "data:text/javascript;base64,{}",
            BASE64_STANDARD.encode(text)
        );
        (format!("page/{name}"), address.into())
    });
    let style_sheets = files("css").map(|(_, text)| text);
    let document = Document {
        catalogue,
        catalogue_json: script_json(catalogue)?,
        import_map: script_json(&json!({ "imports": Map::from_iter(imports) }))?,
        style_sheets: style_sheets.chain([threadchart_draw::STYLE]).collect(),
        parts,
    };
    document.write_into(&mut out)
}

/// Their paths and texts, sorted.
fn files(extension: &str) -> impl Iterator<Item = (String, &'static str)> {
    let folders = std::iter::once(&PAGE).chain(PAGE.dirs());
    let files = folders.flat_map(Dir::files);
    let files = files.filter(move |file| file.path().extension().is_some_and(|it| it == extension));
    files.filter_map(|file| {
        let name = file.path().to_string_lossy().replace('\\', "/");
        Some((name, file.contents_utf8()?))
    })
}

/// With no `<`, nothing in it can end its element.
fn script_json(value: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string(value)?.replace('<', "\\u003c"))
}
