//! Writes the files of a template, at any size.
//!
//! A line `==== PATH` starts a file. The lines between `{{` and `}}` are repeated for each `$N` below
//! `$SIZE`; `$NEXT` is one more. `$ANY`, up to `$SIZE`, and `$DIGIT` are drawn anew on each line.

use anyhow::{Context, Result};
use std::fs;
use std::path::Path;

pub fn write(template: &str, size: usize, folder: &Path) -> Result<()> {
    for file in expand(template, size).split("==== ").skip(1) {
        let (name, text) = file.split_once('\n').context("a file has no text")?;
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, text)?;
    }
    Ok(())
}

fn expand(template: &str, size: usize) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = String::new();
    for part in template.replace("$SIZE", &size.to_string()).split("{{\n") {
        let (repeated, rest) = part.split_once("}}\n").unwrap_or(("", part));
        for number in 0..size {
            text.extend(repeated.split_inclusive('\n').map(|line| {
                line.replace("$NEXT", &(number + 1).to_string())
                    .replace("$N", &number.to_string())
                    .replace("$ANY", &random.usize(..=size).to_string())
                    .replace("$DIGIT", &random.u8(..10).to_string())
            }));
        }
        text += rest;
    }
    text
}
