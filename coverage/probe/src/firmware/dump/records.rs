//! Memory as debuggers write it in text: Intel HEX and Motorola S-records.

use super::{Found, Position, Refusal, big_endian, from_hex};

/// Each with its address.
type Stretches = Vec<(usize, Vec<u8>)>;

enum Record {
    Data(usize, Vec<u8>),
    /// What is added to the addresses that follow.
    Base(usize),
    Other,
}

/// `None` unless the first line is a record.
pub fn read(text: &[u8]) -> Option<Result<Stretches, Found>> {
    // This passes over a byte-order mark.
    let start = text.iter().take(4).position(u8::is_ascii)?;
    let lines = text[start..]
        .split(|&it| it == b'\n')
        .map(<[u8]>::trim_ascii);
    let mut lines = lines.zip(1..).filter(|it| !it.0.is_empty()).peekable();
    let first = lines.peek()?.0;
    if !matches!(first, [b':' | b'S', rest @ ..] if rest.len() >= 9 && rest.iter().all(u8::is_ascii_hexdigit))
    {
        return None;
    }
    let (mut stretches, mut base) = (Stretches::new(), 0);
    for (line, number) in lines {
        match record(line) {
            Some(Record::Data(address, bytes)) => match stretches.last_mut() {
                Some((start, known)) if *start + known.len() == base + address => {
                    known.extend(bytes)
                }
                _ => stretches.push((base + address, bytes)),
            },
            Some(Record::Base(address)) => base = address,
            Some(Record::Other) => {}
            None => {
                return Some(Err(Found {
                    position: Position::Line(number),
                    dump: Err(Refusal::Line("its length or its checksum does not fit")),
                }));
            }
        }
    }
    Some(Ok(stretches))
}

fn record(line: &[u8]) -> Option<Record> {
    let with_sum = |digits, sum: u8| {
        let mut bytes = from_hex(digits)?;
        let is_sound = bytes.iter().fold(0u8, |all, &it| all.wrapping_add(it)) == sum;
        bytes.pop().filter(|_| is_sound).map(|_| bytes)
    };
    match line {
        [b':', digits @ ..] => match &with_sum(digits, 0)?[..] {
            [count, _, _, _, data @ ..] if usize::from(*count) != data.len() => None,
            [_, high, low, 0, data @ ..] => {
                Some(Record::Data(big_endian(&[*high, *low]), data.to_vec()))
            }
            [_, _, _, 2, high, low] => Some(Record::Base(big_endian(&[*high, *low]) << 4)),
            [_, _, _, 4, high, low] => Some(Record::Base(big_endian(&[*high, *low]) << 16)),
            _ => Some(Record::Other),
        },
        [b'S', kind, digits @ ..] => {
            let bytes = with_sum(digits, 0xff)?;
            let (_, rest) = bytes
                .split_first()
                .filter(|it| usize::from(*it.0) == bytes.len())?;
            let b'1'..=b'3' = kind else {
                return Some(Record::Other);
            };
            let (address, data) = rest.split_at_checked(usize::from(kind - b'0') + 1)?;
            Some(Record::Data(big_endian(address), data.to_vec()))
        }
        _ => None,
    }
}
