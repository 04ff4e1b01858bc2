//! Which network addresses a user may make the server call.

use std::net::{IpAddr, Ipv4Addr};

use url::{Host, Url};

use crate::domain::error::{Error, Result};

/// IANA's special-purpose blocks, multicast and the reserved rest, as a first address and a prefix length.
const NOT_PUBLIC_V4: [([u8; 4], u32); 14] = [
    ([0, 0, 0, 0], 8),
    ([10, 0, 0, 0], 8),
    ([100, 64, 0, 0], 10),
    ([127, 0, 0, 0], 8),
    ([169, 254, 0, 0], 16),
    ([172, 16, 0, 0], 12),
    ([192, 0, 0, 0], 24),
    ([192, 0, 2, 0], 24),
    ([192, 88, 99, 0], 24),
    ([192, 168, 0, 0], 16),
    ([198, 18, 0, 0], 15),
    ([198, 51, 100, 0], 24),
    ([203, 0, 113, 0], 24),
    ([224, 0, 0, 0], 3),
];

/// Where a browser's push subscription may point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PushAddresses {
    PublicOnly,
    Any,
}

pub fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(v4) => NOT_PUBLIC_V4
            .iter()
            .all(|&(first, prefix)| (v4.to_bits() ^ u32::from_be_bytes(first)).leading_zeros() < prefix),
        IpAddr::V6(v6) => match v6.segments() {
            // Mapped, and through NAT64: these lead to the IPv4 address at their end.
            [0, 0, 0, 0, 0, 0xffff, ..] | [0x64, 0xff9b, 0, 0, 0, 0, ..] => {
                is_public(Ipv4Addr::from_bits(v6.to_bits() as u32).into())
            }
            // Protocol assignments, documentation and 6to4.
            [0x2001, 0..0x200 | 0xdb8, ..] | [0x2002 | 0x3fff, ..] => false,
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
    }
}

pub fn not_public() -> Error {
    Error::invalid("token", "be an https URL whose host has only public addresses")
}

/// Judges all that can be judged without a look-up, and returns the name that needs one.
pub fn require_public(endpoint: &Url) -> Result<Option<&str>> {
    match endpoint.host().filter(|_| endpoint.scheme() == "https") {
        Some(Host::Domain(name)) => Ok(Some(name)),
        Some(Host::Ipv4(address)) if is_public(address.into()) => Ok(None),
        Some(Host::Ipv6(address)) if is_public(address.into()) => Ok(None),
        _ => Err(not_public()),
    }
}
