//! Names that every tool reads: ASCII letters, digits and `_`.

use petriplot_syntax::plot::write::names::Namer;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// SPIN has buffers of a fixed size.
const MAX_LENGTH: usize = 80;

#[derive(Default)]
pub struct Identifiers(Namer);

impl Identifiers {
    /// One that was not given out before.
    pub fn fresh(&mut self, wanted: &str) -> String {
        self.0.name(&plain(wanted), '_')
    }
}

/// `český-děj` becomes `cesky_dej`, and `喧嘩` becomes `u55a7u5629`.
pub fn plain(name: &str) -> String {
    let spell = |c: char| match c {
        _ if c.is_ascii_alphanumeric() => c.to_string(),
        _ if c.is_alphanumeric() => format!("u{:x}", u32::from(c)),
        _ => "_".into(),
    };
    let mut name: String = name.nfd().filter(|&c| !is_combining_mark(c)).map(spell).collect();
    name.truncate(MAX_LENGTH);
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("n{name}") }
}
