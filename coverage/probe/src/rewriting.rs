//! Changes to the decoded text of a file, made in its own bytes and encoding.

use threadchart_ir::Span;

/// The finished insertions of one file, or the changes that make a mutant of it.
#[derive(Clone, Debug, Default)]
pub struct Rewriting {
    /// In order, each with the part of the file's decoded text that it replaces.
    pieces: Vec<(Span, String)>,
}

impl Rewriting {
    /// The spans must be in order, and apart.
    pub fn replacing(pieces: Vec<(Span, String)>) -> Self {
        Self { pieces }
    }

    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    /// The file's decoded `text`, as the compiler will see it.
    pub fn text(&self, text: &str) -> String {
        let (mut result, mut copied) = (String::with_capacity(2 * text.len()), 0);
        for (span, piece) in &self.pieces {
            result.push_str(Span::new(copied, span.start).text(text));
            result.push_str(piece);
            copied = span.end;
        }
        result + &text[copied as usize..]
    }

    /// The file's `original` bytes with the insertions between them, in the file's own encoding.
    pub fn bytes(&self, original: &[u8]) -> Vec<u8> {
        let (encoding, mut copied) =
            encoding_rs::Encoding::for_bom(original).unwrap_or((encoding_rs::UTF_8, 0));
        if encoding != encoding_rs::UTF_8 {
            let text = self.text(&encoding.decode(original).0);
            let units = text
                .encode_utf16()
                .flat_map(match encoding == encoding_rs::UTF_16LE {
                    true => u16::to_le_bytes,
                    false => u16::to_be_bytes,
                });
            return original[..copied].iter().copied().chain(units).collect();
        }
        // Bytes that are no UTF-8, as in a Latin-1 comment, were decoded as one U+FFFD.
        let (mut stretches, mut decoded, mut start) = (vec![(0, copied)], 0, copied);
        let is_valid = str::from_utf8(original).is_ok();
        for chunk in original[copied..if is_valid { copied } else { original.len() }].utf8_chunks()
        {
            start += chunk.valid().len() + chunk.invalid().len();
            decoded += chunk.valid().len() + char::REPLACEMENT_CHARACTER.len_utf8();
            stretches.push((decoded, start));
        }
        let in_bytes = |offset: u32| {
            let after = stretches.partition_point(|it| it.0 <= offset as usize);
            let (decoded, start) = stretches[after - 1];
            start + offset as usize - decoded
        };
        let mut result = original[..copied].to_vec();
        for (span, piece) in &self.pieces {
            result.extend_from_slice(&original[copied..in_bytes(span.start)]);
            result.extend_from_slice(piece.as_bytes());
            copied = in_bytes(span.end);
        }
        result.extend_from_slice(&original[copied..]);
        result
    }

    /// Where an offset of [`Self::text`] lies in the original. Inserted text is at its point of
    /// insertion.
    pub fn original_offset(&self, mut offset: u32) -> u32 {
        for (span, piece) in &self.pieces {
            if offset <= span.start {
                break;
            }
            offset = match offset.checked_sub(span.start + piece.len() as u32) {
                Some(beyond) => span.end + beyond,
                None => span.start,
            };
        }
        offset
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn braces(start: u32, end: u32) -> Rewriting {
        let pieces = [(start, "{"), (end, "}")];
        Rewriting::replacing(
            pieces
                .map(|(at, text)| (Span::new(at, at), text.into()))
                .into(),
        )
    }

    #[test]
    fn bytes_that_are_no_utf8_are_kept() {
        let original = b"\xef\xbb\xbf/*\xe9\xe8*/a;";
        assert_eq!(
            braces(10, 12).bytes(original),
            b"\xef\xbb\xbf/*\xe9\xe8*/{a;}"
        );
    }

    #[test]
    fn text_is_replaced_between_bytes_that_are_no_utf8() {
        let rewriting = Rewriting::replacing(vec![(Span::new(8, 9), "<=".into())]);
        assert_eq!(
            rewriting.bytes(b"/*\xe9*/a<b/*\xe8*/"),
            b"/*\xe9*/a<=b/*\xe8*/"
        );
    }

    #[test]
    fn utf16_stays_utf16() {
        assert_eq!(braces(0, 1).bytes(b"\xff\xfea\0"), b"\xff\xfe{\0a\0}\0");
    }
}
