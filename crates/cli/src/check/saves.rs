//! The saves in a folder, among which a game may keep other files.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use crate::exit::Failure;
use crate::output::caution;

/// A save says what it is within so many bytes, in any encoding.
const HEAD: u64 = 256;

/// So that one that is cut short before it says what it is counts as damaged.
const EXTENSIONS: [&str; 3] = ["json", "sav", "save"];

fn is_save(path: &Path) -> io::Result<bool> {
    let mut head = Vec::new();
    fs::File::open(path)?.take(HEAD).read_to_end(&mut head)?;
    head.retain(|&byte| byte != 0);
    let is_named_so = path
        .extension()
        .is_some_and(|it| EXTENSIONS.iter().any(|known| it.eq_ignore_ascii_case(known)));
    Ok(String::from_utf8_lossy(&head).contains("petriplot_save") || is_named_so)
}

/// Those in `folder` and in the folders within it, by their paths from there.
pub fn read(folder: &Path) -> Result<Vec<(String, Vec<u8>)>, Failure> {
    let (mut saves, mut others, mut left) = (Vec::new(), 0, vec![folder.to_owned()]);
    while let Some(path) = left.pop() {
        let mut visit = || -> io::Result<()> {
            if path.is_dir() && (path == folder || !path.is_symlink()) {
                for entry in fs::read_dir(&path)? {
                    let entry = entry?;
                    left.extend(
                        (!entry.file_name().to_string_lossy().starts_with('.'))
                            .then(|| entry.path()),
                    );
                }
            } else if path.is_file() && is_save(&path)? {
                let name = path.strip_prefix(folder).unwrap_or(&path);
                saves.push((name.display().to_string(), fs::read(&path)?));
            } else {
                others += 1;
            }
            Ok(())
        };
        visit()
            .map_err(|cause| Failure::Usage(format!("cannot read {}: {cause}", path.display())))?;
    }
    if saves.is_empty() {
        return Err(Failure::Usage(format!("there is no save in {}", folder.display())));
    } else if others > 0 {
        caution(&format!(
            "passed over what is no save: {others} of the files in {}",
            folder.display()
        ));
    }
    saves.sort();
    Ok(saves)
}
