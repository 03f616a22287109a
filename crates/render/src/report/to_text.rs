//! A result as its command prints it.

/// A result that can be put into words for a person. The wording may change in any release.
pub trait ToText {
    /// What the command prints, with ANSI colours.
    fn to_styled_text(&self) -> String;

    /// The same with no colours, for a log or a window.
    fn to_text(&self) -> String {
        anstream::adapter::strip_str(&self.to_styled_text()).to_string()
    }
}
