//! Paths under `/memories`. They are names in a list and never reach a file system.

use crate::base::{Code, Result};

pub const ROOT: &str = "/memories";
const MAX_BYTES: usize = 1024;

/// `path` without repeated or trailing slashes. Anything that looks like a way out of the root is refused.
pub fn clean(path: &str) -> Result<String> {
    if path.len() > MAX_BYTES {
        return Err(Code::TooLarge.because(format!("A path may have at most {MAX_BYTES} bytes")));
    }
    if !holds(ROOT, path) {
        return Err(Code::InvalidArgument.because(format!("Path must start with {ROOT}, got: {path}")));
    }
    let decoded = path.to_ascii_lowercase().replace("%2e", ".").replace("%2f", "/").replace("%5c", "/");
    if decoded.split(['/', '\\']).any(|name| name == "..") || path.contains(char::is_control) {
        return Err(Code::InvalidArgument.because(format!("Path {path} would escape the {ROOT} directory")));
    }
    Ok(path.split('/').filter(|name| !matches!(*name, "" | ".")).flat_map(|name| ["/", name]).collect())
}

/// Whether `path` is `directory` or lies inside it.
pub fn holds(directory: &str, path: &str) -> bool {
    path.strip_prefix(directory).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
