//! What the firmware and the reader of its dumps agree on. Both compile this file.

/// A mark holds four cells of two bits. Each is `01` until it is set, and then `10`, so that a
/// flipped bit shows. A probe of control flow sets all four.
pub const UNSET: u8 = 0x55;
pub const SET: u8 = 0xaa;
pub const CELLS_IN_MARK: usize = 4;

/// A line of text is this, the offset of its bytes, `:`, the bytes, `:`, and the checksum of all
/// bytes up to its last. The numbers are hexadecimal.
pub const LINE_START: &str = "tcov1:";
pub const OFFSET_DIGITS: usize = 6;
pub const CHECKSUM_DIGITS: usize = 8;
/// With these, a line fits a terminal of 80 columns.
pub const BYTES_IN_LINE: usize = 24;

/// The CRC-32 of some bytes and one more, from that of those bytes. That of none is 0.
pub fn checksum(so_far: u32, byte: u8) -> u32 {
    let mut crc = !so_far ^ u32::from(byte);
    for _ in 0..8 {
        crc = (crc >> 1) ^ (0xedb8_8320 & (crc & 1).wrapping_neg());
    }
    !crc
}
