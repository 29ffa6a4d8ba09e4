//! Changes whole words and lines, which leaves far more inputs readable than changing bytes does.

use fastrand::Rng;

/// Numbers at the edge of a type, and characters whose length a reader may get wrong.
const AWKWARD: &str = "0 -1 255 65536 2147483647 4294967295 4294967296 9223372036854775807 \
    -9223372036854775808 18446744073709551615 79228162514264337593543950335 1e400 \
    é İ 𝔘 \u{a0} \u{2028} \u{feff} \r \0";

pub fn rearrange(input: &[u8], seed: u32) -> Vec<u8> {
    let mut random = Rng::with_seed(seed.into());
    let is_in_word = |it: &u8| it.is_ascii_alphanumeric() || *it == b'_' || !it.is_ascii();
    let mut pieces = match random.u8(..3) {
        0 => Vec::from_iter(input.split_inclusive(|&it| it == b'\n')),
        _ => Vec::from_iter(input.chunk_by(|a, b| is_in_word(a) && is_in_word(b))),
    };
    let mut stretch = || {
        let start = random.usize(..=pieces.len());
        let longest = 1 << random.u8(..4);
        start..pieces.len().min(start + random.usize(1..=longest))
    };
    let (from, to) = (stretch(), stretch());
    let copy = pieces[from].to_vec();
    let (replaced, new) = match random.u8(..8) {
        0 | 1 => (to, Vec::new()),
        2 | 3 => (to.start..to.start, copy),
        4 | 5 => (to, copy),
        6 => (to.start..to.start, copy.repeat(random.usize(2..40))),
        _ => {
            let awkward = Vec::from_iter(AWKWARD.split(' ').map(str::as_bytes));
            let word = to.start..to.end.min(to.start + 1);
            (word, Vec::from_iter(random.choice(awkward)))
        }
    };
    pieces.splice(replaced, new);
    pieces.concat()
}
