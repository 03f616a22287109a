//! Between URIs and paths. It works on their spelling alone, since a WebAssembly build on Windows
//! has the `Path` of Unix. A path here has forward slashes, which Windows takes too.

use std::path::{Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A document that is no file, such as an untitled one, gets a path that no file has.
pub fn path_of(Uri(uri): &Uri) -> PathBuf {
    let decoded = percent_decode_str(uri).decode_utf8_lossy();
    let Some(rest) = decoded.strip_prefix("file:") else { return decoded.as_ref().into() };
    let rest = rest.strip_prefix("//localhost").filter(|it| it.starts_with('/')).unwrap_or(rest);
    // With a host after its two slashes, it is a shared folder on Windows.
    let rest = rest.strip_prefix("//").filter(|it| it.starts_with('/')).unwrap_or(rest);
    normal(Path::new(rest.strip_prefix('/').filter(|it| has_drive(it)).unwrap_or(rest)))
}

/// `path` is `normal`.
pub fn uri_of(path: &Path) -> Uri {
    let path = path.to_string_lossy();
    let slashes = match &*path {
        path if path.starts_with("//") => "",
        path if path.starts_with('/') => "//",
        _ => "///",
    };
    Uri(format!("file:{slashes}{}", utf8_percent_encode(&path, ESCAPED)))
}

/// With no `.`, `..` or backslash, no `\\?\` before it, and its drive in lower case.
pub fn normal(path: &Path) -> PathBuf {
    let path = path.to_string_lossy().replace('\\', "/").replacen("//?/UNC/", "//", 1);
    let mut path = path.strip_prefix("//?/").unwrap_or(&path).to_owned();
    if has_drive(&path) {
        path[..1].make_ascii_lowercase();
    }
    let (root, rest) = path.split_at((path.len() - path.trim_start_matches('/').len()).min(2));
    let mut parts = Vec::new();
    for part in rest.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    (root.to_owned() + &parts.join("/")).into()
}

/// The file that `user` names as `name`.
pub fn beside(user: &Path, name: &str) -> PathBuf {
    user.parent().unwrap_or(user).join(name.replace('\\', "/"))
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/', ..] if letter.is_ascii_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_system_s_uris_become_paths_and_back() {
        for (uri, path) in [
            ("file:///home/ann/caf%C3%A9%20%231.plot", "/home/ann/café #1.plot"),
            ("file:///c%3A/My%20Game/a.plot", "c:/My Game/a.plot"),
            ("file://studio/share/a.plot", "//studio/share/a.plot"),
        ] {
            assert_eq!(path_of(&uri.into()).to_str(), Some(path));
            assert_eq!(uri_of(Path::new(path)).0, uri);
        }
    }

    #[test]
    fn spellings_of_one_file_are_alike() {
        for uri in
            ["file:///C:/a/b.plot", "file:/c:/a/x/../b.plot", "file://localhost/C%3a/a/b.plot"]
        {
            assert_eq!(path_of(&uri.into()).to_str(), Some("c:/a/b.plot"), "{uri}");
        }
        assert_eq!(normal(Path::new(r"\\?\C:\a\.\b.plot")).to_str(), Some("c:/a/b.plot"));
        assert_eq!(normal(Path::new(r"\\?\UNC\studio\b.plot")).to_str(), Some("//studio/b.plot"));
    }
}
