//! A session's tests. They are edited as lines, so that the user's comments stay.

use super::{check_heading, heading};
use crate::test_file::{DISABLED, lines};
use crate::{Notation, read_line, test_id, test_line};
use threadchart_machine::ReadError;

const FORMAT: &str = "threadchart-tests";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Roster {
    lines: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Disable,
    Enable,
    Remove,
}

impl Default for Roster {
    fn default() -> Self {
        let lines = vec![heading(FORMAT)];
        Self { lines }
    }
}

impl Roster {
    pub const FILE_NAME: &str = "tests.txt";

    pub fn read(text: &str) -> Result<Self, ReadError> {
        check_heading(FORMAT, text)?;
        let lines = lines(text).map(str::to_owned).collect();
        Ok(Self { lines })
    }

    pub fn text(&self) -> String {
        self.lines.iter().flat_map(|it| [it, "\n"]).collect()
    }

    /// Gives the number of its line.
    pub fn add(&mut self, line: String) -> u32 {
        self.lines.push(line);
        self.lines.len() as u32
    }

    /// Each names a test by its id, or by its line before any edit. The error is one that names none.
    pub fn edit<'e, N: Notation>(
        &mut self,
        model: &N,
        edits: impl IntoIterator<Item = (Edit, &'e str)>,
    ) -> Result<(), &'e str> {
        let mut edits = edits.into_iter().peekable();
        if edits.peek().is_none() {
            return Ok(());
        }
        let ids = Vec::from_iter(self.lines.iter().map(|line| {
            let text = test_of(line)?;
            // A test that no longer fits the model can still be named by its line.
            let written = read_line(model, text).map(|it| test_line(model, &it));
            Some(test_id(written.as_deref().unwrap_or(text)))
        }));
        let mut lines = Vec::from_iter(self.lines.iter().cloned().map(Some));
        for (edit, name) in edits {
            let wanted = match name.parse::<usize>() {
                Ok(number) => ids.get(number.wrapping_sub(1)).and_then(Option::as_deref),
                Err(_) => ids
                    .iter()
                    .flatten()
                    .map(String::as_str)
                    .find(|&it| it == name),
            };
            let wanted = wanted.ok_or(name)?;
            // A merge may have left the test on several lines.
            for index in (0..ids.len()).filter(|&it| ids[it].as_deref() == Some(wanted)) {
                lines[index] = test_of(&self.lines[index]).and_then(|text| match edit {
                    Edit::Disable => Some(format!("{DISABLED} {text}")),
                    Edit::Enable => Some(text.to_owned()),
                    Edit::Remove => None,
                });
            }
        }
        self.lines = lines.into_iter().flatten().collect();
        Ok(())
    }
}

/// `None` of a comment or a blank line.
fn test_of(line: &str) -> Option<&str> {
    let enabled = Some(line).filter(|it| !it.is_empty() && !it.starts_with('#'));
    enabled.or_else(|| line.strip_prefix(DISABLED).map(str::trim))
}
