//! Where each of the user's paths is in a copy.

use crate::Layout;
use crate::disk::real;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub struct Mirror<'a> {
    pub layout: &'a Layout,
    /// The user's folder that `root` stands for.
    pub base: &'a Path,
    pub root: PathBuf,
}

impl Mirror<'_> {
    /// `None` above the base.
    pub fn counterpart(&self, path: &Path) -> Option<PathBuf> {
        let below = path.strip_prefix(self.base).ok()?;
        Some(self.root.components().chain(below.components()).collect())
    }

    pub fn start(&self) -> PathBuf {
        (self.counterpart(&self.layout.start)).unwrap_or_else(|| self.root.clone())
    }

    /// An argument of the command, as it must read in the copy.
    pub fn argument(&self, argument: &OsStr) -> OsString {
        let layout = self.layout;
        let meant = layout.working_directory.join(argument);
        let is_left_behind = layout.start != layout.working_directory
            && argument.as_bytes().iter().any(|it| b"./".contains(it))
            && meant.exists()
            && !layout.start.join(argument).exists();
        self.relocate_os(if is_left_behind {
            meant.as_os_str()
        } else {
            argument
        })
    }

    pub fn relocate_os(&self, text: &OsStr) -> OsString {
        OsString::from_vec(self.relocate(text.as_bytes()))
    }

    /// `text` with each absolute path into the project leading into the copy.
    pub fn relocate(&self, text: &[u8]) -> Vec<u8> {
        let (mut result, mut at) = (Vec::with_capacity(text.len()), 0);
        while at < text.len() {
            let can_begin = text[at] == b'/' && can_precede_path(&text[..at]);
            match can_begin.then(|| self.leading_path(&text[at..])).flatten() {
                Some((length, path)) => {
                    result.extend_from_slice(path.as_os_str().as_bytes());
                    at += length;
                }
                None => {
                    result.push(text[at]);
                    at += 1;
                }
            }
        }
        result
    }

    /// The length of the path into the project that `text` begins with, and its counterpart.
    fn leading_path(&self, text: &[u8]) -> Option<(usize, PathBuf)> {
        let word = text.iter().take_while(|it| is_in_path(**it)).count();
        // The name of a tree may hold spaces; any other way to it is taken to be one word.
        let trees = self.layout.trees.iter().map(|it| it.as_os_str().as_bytes());
        let trees = trees.filter(|tree| text.starts_with(tree)).map(<[u8]>::len);
        let ends = trees
            .chain(2..=word)
            .filter(|&end| (text.get(end)).is_none_or(|&next| next == b'/' || !is_in_path(next)));
        let mut paths = ends.map(|end| (end, real(Path::new(OsStr::from_bytes(&text[..end])))));
        let (length, path) = paths.find(|(_, path)| self.layout.holds(path))?;
        let is_in_copy = text.starts_with(self.root.as_os_str().as_bytes());
        Some((length, self.counterpart(&path).filter(|_| !is_in_copy)?))
    }
}

fn is_in_path(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"/._-+~@".contains(&byte)
}

/// Not in `${base}/src`, `"$base"/src`, `</src>` or `http://host/src`.
fn can_precede_path(before: &[u8]) -> bool {
    let ends_value = |byte: u8| is_in_path(byte) || b"})*".contains(&byte);
    match before {
        [] | [.., b'f', b'i', b'l', b'e', b':', b'/', b'/'] => true,
        [.., b'f', b'i', b'l', b'e', b':'] => false,
        [b'@'] | [b'-', b'A'..=b'Z'] | [.., b' ', b'-', b'A'..=b'Z'] => true,
        [.., inner, b'"' | b'\''] => !ends_value(*inner),
        [.., last] => !ends_value(*last) && *last != b'<',
    }
}
