//! Reads the directories of a TIFF or an EXIF block, and erases its place where it stands, so that no offset moves.

use std::ops::Range;

use super::{clipped, iptc, resources, xmp};

const GPS_DIRECTORY: usize = 0x8825;
const EXIF_DIRECTORY: usize = 0x8769;
const XMP: usize = 700;
const IPTC: usize = 33_723;
const PHOTOSHOP: usize = 34_377;
const ENTRY_BYTES: usize = 12;
/// Directories can form a cycle, and entries can all claim the same bytes.
const MAX_DIRECTORIES: usize = 16;
const MAX_GPS_ENTRIES: usize = 64;

struct Tiff<'a> {
    bytes: &'a mut [u8],
    big_endian: bool,
}

/// `block` holds a TIFF header, after whichever short prefix its container likes.
pub fn erase_location(block: &mut [u8]) {
    let Some(start) = block.windows(4).take(64).position(|mark| mark == b"MM\0*" || mark == b"II*\0") else { return };
    let mut tiff = Tiff { big_endian: block[start] == b'M', bytes: &mut block[start..] };
    let mut directories = Vec::from_iter(tiff.number(4, 4));
    for _ in 0..MAX_DIRECTORIES {
        let Some(directory) = directories.pop() else { break };
        directories.extend(tiff.clean(directory).into_iter().flatten().filter(|next| *next >= 8));
    }
}

/// Where a TIFF's first directory is.
pub fn first_directory(head: &[u8]) -> Option<usize> {
    Tiff { bytes: &mut head.get(..8)?.to_vec(), big_endian: head.starts_with(b"MM") }.number(4, 4)
}

/// The tags in a directory of the TIFF that begins with `head`.
pub fn tags(head: &[u8], mut directory: Vec<u8>) -> Vec<usize> {
    let tiff = Tiff { bytes: &mut directory, big_endian: head.starts_with(b"MM") };
    tiff.entries(0).into_iter().filter_map(|entry| tiff.number(entry, 2)).collect()
}

impl Tiff<'_> {
    fn number(&self, at: usize, width: usize) -> Option<usize> {
        let (bytes, push) =
            (self.bytes.get(at..)?.get(..width)?.iter(), |sum, &byte: &u8| sum << 8 | usize::from(byte));
        Some(if self.big_endian { bytes.fold(0, push) } else { bytes.rev().fold(0, push) })
    }

    /// Where each of a directory's entries starts.
    fn entries(&self, directory: usize) -> Vec<usize> {
        let starts = (0..self.number(directory, 2).unwrap_or(0)).map(|n| directory + 2 + n * ENTRY_BYTES);
        starts.take_while(|entry| entry + ENTRY_BYTES <= self.bytes.len()).collect()
    }

    /// Where an entry's value is, if it is too long to stand in the entry.
    fn value(&self, entry: usize) -> Option<Range<usize>> {
        let unit = match self.number(entry + 2, 2)? {
            3 | 8 => 2,
            4 | 9 | 11 | 13 => 4,
            5 | 10 | 12 => 8,
            _ => 1,
        };
        let (length, start) = (self.number(entry + 4, 4)?.saturating_mul(unit), self.number(entry + 8, 4)?);
        (length > 4 && start >= 8).then(|| clipped(start, length, self.bytes.len()))
    }

    /// Returns the directories that this one leads to.
    fn clean(&mut self, directory: usize) -> [Option<usize>; 2] {
        let entries = self.entries(directory);
        let find = |tag| entries.iter().copied().find(|&entry| self.number(entry, 2) == Some(tag));
        let (gps, end) = (find(GPS_DIRECTORY), directory.saturating_add(2 + entries.len() * ENTRY_BYTES));
        let next = [self.number(end, 4), find(EXIF_DIRECTORY).and_then(|entry| self.number(entry + 8, 4))];
        let [packet, fields, resources] =
            [XMP, IPTC, PHOTOSHOP].map(|tag| find(tag).and_then(|entry| self.value(entry)).unwrap_or_default());
        xmp::erase_location(&mut self.bytes[packet]);
        iptc::erase_location(&mut self.bytes[fields]);
        // Not the EXIF among them, which could nest without end.
        let block = &mut self.bytes[resources];
        for (_, data) in resources::list(block).into_iter().filter(|(id, _)| *id == resources::IPTC) {
            iptc::erase_location(&mut block[data]);
        }
        if let Some(pointer) = gps {
            self.wipe(self.number(pointer + 8, 4).unwrap_or(0));
            // The entries after the pointer move up, and so does the link to the next directory.
            let end = (end + 4).min(self.bytes.len());
            self.bytes.copy_within(pointer + ENTRY_BYTES..end, pointer);
            self.bytes[end - ENTRY_BYTES..end].fill(0);
            let count = (entries.len() - 1) as u16;
            let count = if self.big_endian { count.to_be_bytes() } else { count.to_le_bytes() };
            self.bytes[directory..directory + 2].copy_from_slice(&count);
        }
        next
    }

    fn wipe(&mut self, directory: usize) {
        if directory < 8 {
            return;
        }
        let entries = self.entries(directory);
        let values: Vec<_> = entries.iter().take(MAX_GPS_ENTRIES).filter_map(|&entry| self.value(entry)).collect();
        let own = clipped(directory, 2 + entries.len() * ENTRY_BYTES, self.bytes.len());
        values.into_iter().chain([own]).for_each(|range| self.bytes[range].fill(0));
    }
}
