//! `file:` URIs and paths.

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use std::path::{Path, PathBuf};
use threadchart_session::resolve;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// Absolute, and the same however the URI is spelled. `None` for other schemes, such as that of a
/// class inside a jar or of an older revision.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    let (scheme, rest) = uri.0.split_once(':')?;
    let rest = rest
        .strip_prefix("//localhost")
        .or(rest.strip_prefix("//"))
        .unwrap_or(rest);
    let is_local = scheme.eq_ignore_ascii_case("file") && rest.starts_with('/');
    is_local.then(|| resolve(Path::new(""), native(percent_decode_str(rest).collect())))
}

pub fn from_path(path: &Path) -> Uri {
    let encoded = escape_path(path);
    Uri(match cfg!(windows) {
        true => format!("file:///{}", encoded.replace("%5C", "/")),
        false => format!("file://{encoded}"),
    })
}

/// For the path of a URI.
pub fn escape_path(path: &Path) -> String {
    percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED).to_string()
}

#[cfg(unix)]
fn native(bytes: Vec<u8>) -> PathBuf {
    use std::os::unix::ffi::OsStringExt;
    std::ffi::OsString::from_vec(bytes).into()
}

/// From `/c:/folder`.
#[cfg(not(unix))]
fn native(bytes: Vec<u8>) -> PathBuf {
    String::from_utf8_lossy(&bytes[1..]).into_owned().into()
}
