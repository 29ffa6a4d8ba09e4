//! What makes a finding the same one in a later run.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize, Serializer};
use std::fmt;
use std::path::{MAIN_SEPARATOR, Path};
use threadchart_pcfg::Finding;
use xxhash_rust::xxh3::xxh3_64;

/// It has no line or column, so it survives edits around the finding. Several findings can share one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(expecting = "an object with `file`, `rule` and `subject`")]
pub struct Identity {
    /// From the project's root, with `/`.
    pub file: String,
    pub rule: String,
    pub subject: String,
}

/// A digest of an [`Identity`], and the finding's rank among those that share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprint {
    digest: u64,
    ordinal: u32,
}

/// How many findings have had each digest.
#[derive(Default)]
pub(super) struct Fingerprints(FxHashMap<u64, u32>);

impl Identity {
    pub(super) fn new(finding: &Finding, file: &Path, root: &Path) -> Self {
        let file = pathdiff::diff_paths(file, root).unwrap_or_else(|| file.to_owned());
        Self {
            file: file.to_string_lossy().replace(MAIN_SEPARATOR, "/"),
            rule: finding.rule.to_owned(),
            subject: finding.subject.clone(),
        }
    }

    /// What is compared. A subject may quote source, whose spacing a formatter changes.
    pub(super) fn key(&self) -> String {
        let subject = self.subject.replace(char::is_whitespace, "");
        format!("{}\0{}\0{subject}", self.file, self.rule)
    }
}

impl Fingerprints {
    /// To be called in the order of the findings' places.
    pub fn next(&mut self, identity: &Identity) -> Fingerprint {
        let digest = xxh3_64(identity.key().as_bytes());
        let ordinal = self.0.entry(digest).or_default();
        *ordinal += 1;
        Fingerprint {
            digest,
            ordinal: *ordinal,
        }
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:016x}:{}", self.digest, self.ordinal)
    }
}

impl Serialize for Fingerprint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
