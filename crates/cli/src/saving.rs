//! Puts a command's files in their places: each whole, and none unless all can be.

use std::ffi::c_int;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use tempfile::TempPath;

use super::destination::Output;
use super::exit::Failure;
use super::output::{caution, print};
use super::signals;

/// A result that is not yet in its place.
pub struct Draft {
    output: Output,
    contents: Contents,
}

enum Contents {
    Bytes(Vec<u8>),
    Spool(File),
}

impl Draft {
    pub fn of(output: Output, contents: impl Into<Vec<u8>>) -> Self {
        Self { output, contents: Contents::Bytes(contents.into()) }
    }

    /// For contents that come piece by piece. There is no draft if they have gone to standard output.
    pub fn streamed<T>(
        output: Output,
        write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T, Failure>,
    ) -> Result<(T, Option<Self>), Failure> {
        let Some(target) = &output.target else {
            return write(&mut io::stdout()).map(|it| (it, None));
        };
        // It has no name, so nothing is left of it however the program ends.
        let mut spool = tempfile::tempfile_in(folder(target)).map_err(|it| output.failure(it))?;
        let result = write(&mut spool)?;
        Ok((result, Some(Self { output, contents: Contents::Spool(spool) })))
    }

    /// Writes it beside its place, with the mode and the owner of the file that is there.
    fn stage(&mut self, target: &Path) -> io::Result<TempPath> {
        fs::create_dir_all(folder(target))?;
        // Not the private mode that a temporary file gets, since this one stays.
        let staged = tempfile::Builder::new().make_in(folder(target), |it| File::create_new(it));
        let (mut file, path) = staged?.into_parts();
        if let Ok(earlier) = target.metadata() {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Most users may give a file only to a group.
                _ = fchown(&file, None, Some(earlier.gid()));
                _ = fchown(&file, Some(earlier.uid()), None);
            }
            file.set_permissions(earlier.permissions())?;
        }
        match (&mut self.contents, self.output.seal()) {
            (Contents::Bytes(bytes), None) => file.write_all(bytes)?,
            (Contents::Bytes(bytes), Some(seal)) => {
                let line_end = ["\r\n", "\r"].into_iter().find(|it| bytes.ends_with(it.as_bytes()));
                seal.write(&bytes[..], bytes.len() as u64, line_end.unwrap_or("\n"), &mut file)?
            }
            (Contents::Spool(spool), seal) => {
                let length = spool.stream_position()?;
                spool.rewind()?;
                match seal {
                    Some(seal) => seal.write(UntilInterrupted(spool), length, "\n", &mut file)?,
                    None => _ = io::copy(spool, &mut file)?,
                }
            }
        }
        file.sync_all()?;
        Ok(path)
    }
}

struct UntilInterrupted<R>(R);

impl<R: Read> Read for UntilInterrupted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if signals::is_interrupted() { Ok(0) } else { self.0.read(buffer) }
    }
}

fn folder(target: &Path) -> &Path {
    target.parent().unwrap_or(target)
}

/// After Ctrl-C it writes no file, since a part of a result must not replace a whole one.
pub fn save(drafts: Vec<Draft>) -> Result<(), Failure> {
    save_despite(&signals::all(), drafts)
}

/// The same, where only these signals would end the program at once.
pub fn save_despite(signals: &[c_int], drafts: Vec<Draft>) -> Result<(), Failure> {
    let (printed, files): (Vec<_>, Vec<_>) =
        drafts.into_iter().partition(|draft| draft.output.is_standard());
    for draft in printed {
        if let Contents::Bytes(bytes) = draft.contents {
            print(&String::from_utf8_lossy(&bytes))?;
        }
    }
    if files.is_empty() {
        return Ok(());
    } else if signals::is_interrupted() {
        caution("interrupted, so no file is written");
        return Ok(());
    }
    // Somebody may have been at them while the work was done.
    files.iter().try_for_each(|draft| draft.output.check())?;
    signals::hold(signals, || {
        let mut staged = Vec::new();
        for mut draft in files {
            let Some(target) = draft.output.target.clone() else { continue };
            let path = draft.stage(&target).map_err(|cause| draft.output.failure(cause))?;
            staged.push((path, target, draft.output));
            if signals::is_interrupted() {
                return Ok(());
            }
        }
        staged.into_iter().try_for_each(|(path, target, output)| {
            replace(&target, path).map_err(|cause| output.failure(cause))
        })
    })
}

fn replace(target: &Path, staged: TempPath) -> io::Result<()> {
    // A new file would leave the other hard links with the old contents.
    #[cfg(unix)]
    if target.metadata().is_ok_and(|it| std::os::unix::fs::MetadataExt::nlink(&it) > 1) {
        return io::copy(&mut File::open(&staged)?, &mut File::create(target)?).map(drop);
    }
    staged.persist(target).map_err(|cause| cause.error)
}
