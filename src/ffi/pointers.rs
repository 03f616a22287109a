//! Strings and lists of them, on their way from C and to it.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr;

use super::status::{Attempt, Failure};

/// UTF-8 that ends with a zero byte.
#[repr(transparent)]
#[derive(Clone, Copy, Default)]
pub struct Text(*const c_char);

/// Texts, with NULL after the last. Arguments and settings are a name, its value, the next name,
/// and so on; in place of none of those, NULL will do.
#[repr(transparent)]
#[derive(Clone, Copy, Default)]
pub struct List(*const Text);

impl Text {
    pub fn of(text: &CStr) -> Self {
        Self(text.as_ptr())
    }

    /// `what` is what an error calls it.
    pub fn read(&self, what: &str) -> Attempt<&str> {
        if self.0.is_null() {
            return Err(Failure::null(what));
        }
        // SAFETY: the caller of the interface promises a terminated string that outlasts the call.
        let text = unsafe { CStr::from_ptr(self.0) };
        text.to_str().map_err(|_| Failure::bad_call(format!("{what} is not UTF-8")))
    }
}

impl List {
    pub fn texts(&self) -> &[Text] {
        if self.0.is_null() {
            return &[];
        }
        // SAFETY: the caller of the interface promises an array with a null at its end, and
        // nothing past that is read.
        unsafe {
            let length = (0..).take_while(|&index| !(*self.0.add(index)).0.is_null()).count();
            std::slice::from_raw_parts(self.0, length)
        }
    }

    pub fn pairs(&self) -> Attempt<Vec<(&str, &str)>> {
        let (pairs, odd) = self.texts().as_chunks();
        if let [name] = odd {
            return Err(Failure::bad_call(format!("`{}` has no value", name.read("a name")?)));
        }
        pairs
            .iter()
            .map(|[name, value]| Ok((name.read("a name")?, value.read("a value")?)))
            .collect()
    }
}

/// # Safety
/// `start` is null, or points at `length` bytes that last for `'a`.
pub unsafe fn bytes<'a>(start: *const c_void, length: usize) -> Option<&'a [u8]> {
    // SAFETY: as the caller promises.
    unsafe { items(start.cast(), length) }
}

/// # Safety
/// `start` is null, or points at `count` items that last for `'a`.
pub unsafe fn items<'a, T>(start: *const T, count: usize) -> Option<&'a [T]> {
    // SAFETY: as the caller promises.
    (!start.is_null()).then(|| unsafe { std::slice::from_raw_parts(start, count) })
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{FFFD}")).unwrap_or_default()
}

/// Owns what has been lent to C. Nothing in it moves, since each part is on the heap.
#[derive(Default)]
pub struct Loans {
    texts: Vec<CString>,
    lists: Vec<Vec<Text>>,
}

impl Loans {
    pub fn text(&mut self, text: &str) -> Text {
        self.texts.push(c_string(text));
        self.texts.last().map_or(Text(ptr::null()), |text| Text::of(text))
    }

    pub fn maybe(&mut self, text: Option<&str>) -> Text {
        text.map(|text| self.text(text)).unwrap_or_default()
    }

    pub fn list(&mut self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> List {
        let texts = texts.into_iter().map(|text| self.text(text.as_ref()));
        let texts: Vec<Text> = texts.chain([Text::default()]).collect();
        let list = List(texts.as_ptr());
        self.lists.push(texts);
        list
    }

    pub fn pairs<'a>(&mut self, pairs: impl IntoIterator<Item = (&'a String, &'a String)>) -> List {
        self.list(pairs.into_iter().flat_map(|(name, value)| [name, value]))
    }
}
