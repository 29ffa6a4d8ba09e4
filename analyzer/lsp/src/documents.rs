//! The source files that are open in the editor.

use crate::text::Encoding;
use crate::uri;
use gen_lsp_types::{TextDocumentContentChangeEvent as Change, TextDocumentItem, Uri};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use threadchart_session::language_of;

#[derive(Default)]
pub struct Documents {
    by_path: BTreeMap<PathBuf, Document>,
    openings: u64,
}

pub struct Document {
    /// As the client spells it.
    pub uri: Uri,
    pub path: PathBuf,
    pub text: String,
    pub revision: Revision,
}

/// Differs after each edit, and after the file is opened again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision {
    /// The client's.
    pub version: i32,
    opening: u64,
    edits: u64,
}

impl Documents {
    /// `None` if it is no source file. The configuration and manifests count as they are saved.
    pub fn open(&mut self, item: TextDocumentItem) -> Option<&Document> {
        let path = uri::to_path(&item.uri).filter(|it| language_of(it).is_some())?;
        self.openings += 1;
        let document = Document {
            uri: item.uri,
            path: path.clone(),
            text: item.text,
            revision: Revision {
                version: item.version,
                opening: self.openings,
                edits: 0,
            },
        };
        Some(self.by_path.entry(path).insert_entry(document).into_mut())
    }

    pub fn close(&mut self, uri: &Uri) -> Option<Document> {
        self.by_path.remove(&uri::to_path(uri)?)
    }

    pub fn get(&self, path: &Path) -> Option<&Document> {
        self.by_path.get(path)
    }

    pub fn get_mut(&mut self, uri: &Uri) -> Option<&mut Document> {
        self.by_path.get_mut(&uri::to_path(uri)?)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Document> {
        self.by_path.values()
    }
}

impl Document {
    /// Makes all the changes, or none.
    pub fn edit(
        &mut self,
        version: i32,
        changes: Vec<Change>,
        encoding: Encoding,
    ) -> Result<(), &'static str> {
        let mut text = self.text.clone();
        for change in changes {
            match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => text = whole.text,
                Change::TextDocumentContentChangePartial(part) => {
                    let [start, end] =
                        [part.range.start, part.range.end].map(|it| encoding.offset(&text, it));
                    if start > end {
                        return Err("an edit ends before it starts, and was left out");
                    }
                    text.replace_range(start..end, &part.text);
                }
            }
        }
        self.text = text;
        self.revision.version = version;
        self.revision.edits += 1;
        Ok(())
    }
}
