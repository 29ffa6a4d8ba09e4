//! An XML file as a tree of bounded depth, whose elements know their lines.

use super::ReadError;
use quick_xml::events::{BytesStart, Event};
use roxmltree::{Document, Node, ParsingOptions};

/// The parser and the readers recurse over elements.
pub const MAX_XML_DEPTH: usize = 200;

/// The parser compares each attribute of an element with all the others.
const MOST_ATTRIBUTES: usize = 1000;

pub(crate) struct Tree<'a> {
    document: Document<'a>,
    /// The offset of each line feed, and the number of them that come before the document.
    line_ends: Vec<usize>,
    skipped_lines: usize,
}

impl<'a> Tree<'a> {
    pub fn parse(whole: &'a str) -> Result<Self, ReadError> {
        check_limits(whole)?;
        // XML allows nothing before its declaration, but editors leave blank lines there.
        let text = whole.trim_start();
        let skipped_lines = whole[..whole.len() - text.len()].matches('\n').count();
        let options = ParsingOptions {
            allow_dtd: true,
            ..ParsingOptions::default()
        };
        let document = Document::parse_with_options(text, options).map_err(|error| {
            use roxmltree::Error::{UnclosedRootNode, UnexpectedEndOfStream};
            let line = match error {
                UnclosedRootNode | UnexpectedEndOfStream => text.trim_end().lines().count() as u32,
                _ => error.pos().row,
            };
            let cause = error.to_string();
            let cause = cause.replace(&format!(" at {}", error.pos()), "");
            ReadError::new(
                line.max(1) + skipped_lines as u32,
                format!("not well-formed XML: {cause}"),
            )
        })?;
        Ok(Self {
            document,
            line_ends: text.match_indices('\n').map(|(at, _)| at).collect(),
            skipped_lines,
        })
    }

    pub fn root(&self) -> Node<'_, 'a> {
        self.document.root_element()
    }

    pub fn line(&self, node: Node) -> u32 {
        self.line_at(node.range().start)
    }

    pub fn error(&self, node: Node, cause: impl ToString) -> ReadError {
        ReadError::new(self.line(node), cause)
    }

    fn line_at(&self, offset: usize) -> u32 {
        (self.line_ends.partition_point(|&end| end < offset) + self.skipped_lines + 1) as u32
    }
}

/// The local name of the first element, and its offset.
pub(crate) fn root_name(text: &str) -> Option<(&str, usize)> {
    let mut reader = quick_xml::Reader::from_str(text);
    loop {
        let offset = reader.buffer_position() as usize;
        match reader.read_event().ok()? {
            Event::Start(_) | Event::Empty(_) => {
                let tag = text.get(offset + 1..)?;
                let name = tag
                    .split(|it: char| it.is_whitespace() || "/>".contains(it))
                    .next()?;
                return Some((name.rsplit(':').next()?, offset));
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

/// What is malformed is left for the parser to report.
fn check_limits(text: &str) -> Result<(), ReadError> {
    let mut reader = quick_xml::Reader::from_str(text);
    let mut depth = 0_usize;
    loop {
        let offset = reader.buffer_position() as usize;
        match reader.read_event() {
            Ok(Event::Start(_)) if depth == MAX_XML_DEPTH => {
                let cause = format!("elements nest deeper than the limit of {MAX_XML_DEPTH}");
                return Err(ReadError::at(text, offset, cause).into_limit());
            }
            Ok(Event::Start(tag) | Event::Empty(tag)) if has_too_many_attributes(&tag) => {
                let cause = format!("an element has more than {MOST_ATTRIBUTES} attributes");
                return Err(ReadError::at(text, offset, cause).into_limit());
            }
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            // An entity can hold elements, or grow without end.
            Ok(Event::DocType(_))
                if text
                    .get(offset..reader.buffer_position() as usize)
                    .is_some_and(|it| it.contains("<!ENTITY")) =>
            {
                return Err(ReadError::at(
                    text,
                    offset,
                    "XML entities are not supported; write their text in place",
                ));
            }
            Ok(Event::Eof) | Err(_) => return Ok(()),
            Ok(_) => {}
        }
    }
}

fn has_too_many_attributes(tag: &BytesStart) -> bool {
    // Only a long tag is worth a second reading.
    tag.len() > MOST_ATTRIBUTES && tag.attributes().with_checks(false).count() > MOST_ATTRIBUTES
}
