//! A piece of the report that the page unpacks when it needs it.

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use serde::Serialize;
use std::io::Write;

/// Level 1 leaves a file a third larger, and higher levels gain little.
const LEVEL: u32 = 2;

pub struct Part {
    pub name: String,
    /// JSON, as zlib, as Base64.
    pub packed: String,
}

impl Part {
    pub fn new(name: impl Into<String>, content: &impl Serialize) -> Self {
        let json = serde_json::to_vec(content).expect("records have no maps with other keys");
        let mut packer = ZlibEncoder::new(Vec::new(), Compression::new(LEVEL));
        let packed = packer.write_all(&json).and_then(|()| packer.finish());
        Self {
            name: name.into(),
            packed: BASE64_STANDARD.encode(packed.expect("writing to memory cannot fail")),
        }
    }
}
