//! Reads a list of Photoshop's image resources, which EXIF can hold and which can hold EXIF.

use std::ops::Range;

use memchr::memmem;

use super::{clipped, number};

pub const IPTC: usize = 0x404;
pub const EXIF: usize = 0x422;
pub const MORE_EXIF: usize = 0x423;
pub const XMP: usize = 0x424;

/// Each is a mark, an id, a name padded to an even size, a length and its data. Writers differ on padding the data.
pub fn list(block: &[u8]) -> Vec<(usize, Range<usize>)> {
    let next = |from: usize| {
        let mark = from + memmem::find(block.get(from..)?, b"8BIM")?;
        let length_at = mark + 6 + (number(block, mark + 6, 1)? + 1).next_multiple_of(2);
        Some((number(block, mark + 4, 2)?, clipped(length_at + 4, number(block, length_at, 4)?, block.len())))
    };
    std::iter::successors(next(0), |(_, data)| next(data.end)).collect()
}
