//! What a file's bytes are, and what is made from an image. Everything here blocks, and trusts nothing that it reads.

mod boxes;
mod clip;
mod clip_tags;
mod exif;
mod heic;
mod iptc;
mod jpeg;
mod kind;
mod photoshop;
mod place;
mod png;
mod resources;
mod thumbnail;
mod tracks;
mod webp;
mod xmp;

#[cfg(test)]
mod samples;
#[cfg(test)]
mod tests;

pub use self::clip::erase_location as erase_clip_location;
pub use self::kind::{HEAD_BYTES, Kind};
pub use self::thumbnail::Rendered;

pub struct Picture {
    /// Without location data.
    pub bytes: Vec<u8>,
    pub pixels: Option<(u32, u32)>,
    pub thumbnail: Option<Rendered>,
}

pub fn prepare(kind: Kind, mut bytes: Vec<u8>) -> Picture {
    erase_location(kind.content_type(), &mut bytes);
    // A decoder's bug on a damaged image must cost no more than the thumbnail.
    let (pixels, thumbnail) = std::panic::catch_unwind(|| thumbnail::render(&bytes)).unwrap_or_default();
    Picture { bytes, pixels, thumbnail }
}

fn erase_location(content_type: &str, bytes: &mut Vec<u8>) {
    match content_type {
        "image/png" => return png::erase_location(bytes),
        "image/webp" => return webp::erase_location(bytes),
        "image/jpeg" => jpeg::erase_location(bytes),
        heif if heif == "image/avif" || heif.starts_with("image/hei") => heic::erase_location(bytes),
        _ => return,
    }
    clip::erase_in_motion_photo(bytes);
}

/// A big-endian number of `width` bytes.
fn number(bytes: &[u8], at: usize, width: usize) -> Option<usize> {
    bytes.get(at..)?.get(..width)?.iter().try_fold(0usize, |sum, &byte| sum.checked_mul(256)?.checked_add(byte.into()))
}

/// As much of this range as a file of `total` bytes has, since it may have been cut short.
fn clipped(start: usize, length: usize, total: usize) -> std::ops::Range<usize> {
    start.min(total)..start.saturating_add(length).min(total)
}

/// Edits, as one block, metadata that a file keeps in several pieces.
fn edit_pieces(bytes: &mut [u8], pieces: &[std::ops::Range<usize>], edit: fn(&mut [u8])) {
    if pieces.iter().map(ExactSizeIterator::len).sum::<usize>() > bytes.len() {
        return;
    }
    let mut block: Vec<u8> = pieces.iter().flat_map(|piece| &bytes[piece.clone()]).copied().collect();
    edit(&mut block);
    pieces.iter().cloned().flatten().zip(block).for_each(|(at, byte)| bytes[at] = byte);
}
