//! Keeps the summary's tables short and narrow.

use super::Summary;
use crate::output::{Length, printable, table};
use std::io::{self, Write};

/// The room for a list of names. The first is shown however long it is.
pub const NAMES_WIDTH: usize = 60;
/// A folder that all the places of a table share is said once, if it is longer than this.
const SHORT_FOLDER: usize = 16;
/// A table with a longer place than this gives only the last folder of each.
const PLACE_WIDTH: usize = 64;

pub(super) struct Text<'a, W> {
    pub summary: &'a Summary<'a>,
    pub length: Length,
    pub out: &'a mut W,
}

impl<W: Write> Text<'_, W> {
    pub fn table<const N: usize>(
        &mut self,
        title: &str,
        total: String,
        mut rows: Vec<[String; N]>,
        place: usize,
    ) -> io::Result<()> {
        let folder = common_folder(rows.iter().map(|row| row[place].as_str())).to_owned();
        if folder.len() > self.room(SHORT_FOLDER) {
            writeln!(
                self.out,
                "\n{title}: {total} (places in {})",
                printable(&folder)
            )?;
            rows.iter_mut()
                .for_each(|row| row[place].replace_range(..folder.len(), ""));
        } else {
            self.heading(title, total)?;
        }
        if rows
            .iter()
            .any(|row| row[place].len() > self.room(PLACE_WIDTH))
        {
            rows.iter_mut().for_each(|row| shorten(&mut row[place]));
        }
        table::write(self.out, rows)
    }

    pub fn heading(&mut self, title: &str, count: impl ToString) -> io::Result<()> {
        match count.to_string().as_str() {
            "0" => writeln!(self.out, "\n{title}: none"),
            count => writeln!(self.out, "\n{title}: {count}"),
        }
    }

    pub fn left_out(&mut self, what: String) -> io::Result<()> {
        if what.is_empty() {
            return Ok(());
        }
        writeln!(self.out, "  and {what} (--verbose lists them)")
    }

    pub fn room(&self, when_brief: usize) -> usize {
        self.length.room(when_brief)
    }

    pub fn names(&self, names: impl ExactSizeIterator<Item = impl AsRef<str>>) -> String {
        let count = names.len();
        let mut list = String::new();
        for (index, name) in names.enumerate() {
            if index > 0 {
                if list.len() + name.as_ref().len() > self.room(NAMES_WIDTH) {
                    return format!("{list} and {} more", count - index);
                }
                list += ", ";
            }
            list += name.as_ref();
        }
        list
    }
}

/// With its last `/`; empty if the paths share none.
fn common_folder<'a>(paths: impl Iterator<Item = &'a str>) -> &'a str {
    let folders = paths.map(|path| path.trim_end_matches(|letter| letter != '/'));
    let common = folders.reduce(|common, folder| {
        let pairs = common.split_inclusive('/').zip(folder.split_inclusive('/'));
        &common[..pairs
            .take_while(|(a, b)| a == b)
            .map(|(a, _)| a.len())
            .sum()]
    });
    common.unwrap_or("")
}

fn shorten(path: &mut String) {
    if let Some((end, _)) = path.rmatch_indices('/').nth(1) {
        path.replace_range(..end, "…");
    }
}
