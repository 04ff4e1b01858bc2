//! Erases the location from a list of Photoshop's image resources, which is where most writers put IPTC.

use super::resources::{self, EXIF, IPTC, MORE_EXIF, XMP};
use super::{exif, iptc, xmp};

pub fn erase_location(block: &mut [u8]) {
    for (id, data) in resources::list(block) {
        match id {
            IPTC => iptc::erase_location(&mut block[data]),
            EXIF | MORE_EXIF => exif::erase_location(&mut block[data]),
            XMP => xmp::erase_location(&mut block[data]),
            _ => {}
        }
    }
}
