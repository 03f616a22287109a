//! The number at the end of a result, by which it is known again: as whose it is, and as unchanged.
//!
//! It is in the file itself, so it survives a copy of the project, a checkout and another machine.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use petriplot_engine::net::Site;

/// Four for the owner and the rest for the contents. A spreadsheet keeps no more.
const DIGITS: usize = 15;
const OWNER_DIGITS: usize = 4;
/// A seal lies within so many bytes of the end.
const TAIL: u64 = 256;

/// A result replaces only one of its own kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Csv,
    Page,
    Trace,
    Policy,
    FinalPlot,
    FlatPlot,
    Svg,
    Dot,
    Pnml,
    Promela,
}

impl Kind {
    /// It is part of the seal, so it must stay as it is.
    pub fn name(self) -> &'static str {
        match self {
            Self::Csv => "CSV file",
            Self::Page => "page",
            Self::Trace => "trace",
            Self::Policy => "policy",
            Self::FinalPlot => "final plot",
            Self::FlatPlot => "plot",
            Self::Svg | Self::Dot => "drawing",
            Self::Pnml | Self::Promela => "export",
        }
    }

    /// How many bytes at the end of the text give way to the seal, and what stands around it.
    fn frame(self, is_text: bool) -> (u64, &'static str, &'static str) {
        match self {
            // The last cell of the last row.
            Self::Csv => (1, "", ""),
            Self::Policy => (2, ",\n \"seal\": ", "}"),
            Self::Dot | Self::Promela => (0, "/* petriplot seal ", " */"),
            Self::Trace | Self::FinalPlot | Self::FlatPlot if is_text => {
                (0, "// petriplot seal ", "")
            }
            _ => (0, "<!-- petriplot seal ", " -->"),
        }
    }
}

/// What a file is to a seal.
#[derive(PartialEq, Eq)]
pub enum Standing {
    Untouched,
    Changed,
    OtherPlots,
    Unsealed,
}

#[derive(Clone, Copy)]
pub struct Seal {
    pub kind: Kind,
    /// Whether the file's name asks for the text form.
    is_text: bool,
    owner: u64,
}

impl Seal {
    /// `way` leads from the file to the plot, since two plots may have one name.
    pub fn new(kind: Kind, is_text: bool, plot_name: &str, way: &str) -> Self {
        Self { kind, is_text, owner: Site::new(format!("{}\0{plot_name}\0{way}", kind.name())).key }
    }

    /// Copies `text`, which is so many bytes long, and seals it.
    pub fn write(
        self,
        text: impl Read,
        length: u64,
        line_end: &str,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let (cut, before, after) = self.kind.frame(self.is_text);
        let body = text.take(length.saturating_sub(cut)).chain(before.as_bytes());
        let number = self.number(body, out)?;
        write!(out, "{number}{after}{line_end}")
    }

    pub fn judge(self, path: &Path) -> io::Result<Standing> {
        let (mut file, mut tail) = (File::open(path)?, Vec::new());
        let start = file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL)))?;
        file.read_to_end(&mut tail)?;
        let rest = tail.trim_ascii_end().strip_suffix(self.kind.frame(self.is_text).2.as_bytes());
        let found = rest.and_then(<[u8]>::split_last_chunk::<DIGITS>);
        let Some((rest, found)) = found.filter(|(_, it)| it.iter().all(u8::is_ascii_digit)) else {
            return Ok(Standing::Unsealed);
        };
        file.rewind()?;
        let number = self.number(file.take(start + rest.len() as u64), &mut io::sink())?;
        Ok(if number.as_bytes() == found {
            Standing::Untouched
        } else if number.as_bytes()[..OWNER_DIGITS] == found[..OWNER_DIGITS] {
            Standing::Changed
        } else {
            Standing::OtherPlots
        })
    }

    /// Line ends and a byte order mark do not count, since git and editors change them unasked.
    fn number(self, body: impl Read, copy: &mut impl Write) -> io::Result<String> {
        let (mut body, mut hash) = (BufReader::with_capacity(1 << 16, body), self.owner);
        let (mut mark, mut last) = ("\u{FEFF}".as_bytes(), 0);
        while let bytes @ [_, ..] = body.fill_buf()? {
            let counted = bytes.strip_prefix(std::mem::take(&mut mark)).unwrap_or(bytes);
            for &byte in counted {
                let byte = match (std::mem::replace(&mut last, byte), byte) {
                    (b'\r', b'\n') => continue,
                    (_, b'\r') => b'\n',
                    _ => byte,
                };
                // FNV-1a.
                hash = (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
            }
            copy.write_all(bytes)?;
            let length = bytes.len();
            body.consume(length);
        }
        Ok(format!("{}{:011}", 1000 + self.owner % 9000, hash % 100_000_000_000))
    }
}
