//! Splits a file into lines, and finds from their indentation which belongs under which.

use std::cmp::Ordering;
use std::ops::Range;

use super::words::{self, Word, Words, is_space};
use crate::source::xml::{Comment, MAX_DEPTH, MAX_PARTS};
use crate::source::{FileId, Problem, Problems, Span};

/// Words and lines in all. The text form has a few for each element or attribute.
const MAX_WORDS: usize = 4 * MAX_PARTS;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Comment,
    Statement,
    /// It goes on with a statement that ended in `,`, `and` or `or`.
    MoreStatement,
    /// It starts with `>`.
    Prose,
    MoreProse,
}

pub struct Line<'a> {
    pub role: Role,
    /// For a line that goes on with another, that one's.
    pub depth: usize,
    pub follows_blank: bool,
    /// Without its indentation and its comment.
    pub content: Range<usize>,
    pub words: Vec<Word<'a>>,
    pub comment: Option<Range<usize>>,
}

impl Line<'_> {
    fn end(&self) -> usize {
        self.comment.as_ref().unwrap_or(&self.content).end
    }
}

/// A statement or a line of prose, with all that is indented under it.
#[derive(Default)]
pub struct Block<'a> {
    pub words: Vec<Word<'a>>,
    /// The lines of its prose, the first with its `>`, and for each whether a blank line precedes it.
    pub prose: Vec<(Range<usize>, bool)>,
    pub own: Range<usize>,
    /// Of its children and comments too.
    pub end: usize,
    pub children: Vec<Block<'a>>,
}

/// The first word that is not in a comment.
pub fn first_word(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(is_space);
        if text.starts_with("//") {
            text = text.trim_start_matches(|c| c != '\n' && c != '\r');
        } else if let Some(rest) = text.strip_prefix("/*") {
            text = rest.split_once("*/").map_or("", |it| it.1);
        } else {
            return text.split(|c| is_space(c) || c == ',').next().unwrap_or_default();
        }
    }
}

/// How far a line is indented, if a tab is narrow and if it is wide.
#[derive(Clone, Copy, Default)]
struct Indent([usize; 2]);

impl Indent {
    fn of(spaces: &str) -> Self {
        Self([2, 8].map(|tab| {
            spaces.chars().fold(0, |width, c| match c {
                '\t' => (width / tab + 1) * tab,
                _ => width + usize::from(c.is_whitespace()),
            })
        }))
    }

    /// None if it depends on the width of a tab.
    fn compare(self, other: Self) -> Option<Ordering> {
        let [narrow, wide] = [0, 1].map(|it| self.0[it].cmp(&other.0[it]));
        (narrow == wide).then_some(narrow)
    }

    fn is_deeper_than(self, other: Self) -> bool {
        self.compare(other) == Some(Ordering::Greater)
    }
}

struct Splitter<'a, 'p> {
    source: &'a str,
    file: FileId,
    problems: &'p mut Problems,
    lines: Vec<Line<'a>>,
    /// The indentation of each block that is open.
    open: Vec<Indent>,
    /// What a line would be that is indented deeper than the last block.
    goes_on_as: Option<Role>,
    words_left: usize,
}

/// The lines that are not blank.
pub fn split<'a>(source: &'a str, file: FileId, problems: &mut Problems) -> Vec<Line<'a>> {
    let (lines, open, goes_on_as) = Default::default();
    let mut splitter =
        Splitter { source, file, problems, lines, open, goes_on_as, words_left: MAX_WORDS };
    let result = splitter.run();
    splitter.problems.keep(result);
    place_comments(&mut splitter.lines);
    splitter.lines
}

impl<'a> Splitter<'a, '_> {
    fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.file, range)
    }

    fn end_of_line(&self, from: usize) -> usize {
        self.source[from..].find(['\n', '\r']).map_or(self.source.len(), |length| from + length)
    }

    /// Fails only at a limit.
    fn run(&mut self) -> Result<(), Problem> {
        let (mut at, mut follows_blank) = (0, false);
        while at < self.source.len() {
            let mut end = self.end_of_line(at);
            let start = end - self.source[at..end].trim_start_matches(is_space).len();
            if start < end {
                let indent = Indent::of(&self.source[at..start]);
                let line = Line { follows_blank, ..self.line(indent, start..end)? };
                self.words_left =
                    self.words_left.checked_sub(1 + line.words.len()).ok_or_else(|| {
                        let message = format!("the file has more than {MAX_WORDS} words and lines");
                        Problem::limit(self.span(start..start + 1), message)
                    })?;
                end = self.end_of_line(line.end());
                self.lines.push(line);
            }
            follows_blank = start == end;
            at = end + if self.source[end..].starts_with("\r\n") { 2 } else { 1 };
        }
        Ok(())
    }

    fn line(&mut self, indent: Indent, range: Range<usize>) -> Result<Line<'a>, Problem> {
        let source = self.source;
        let text = &source[range.clone()];
        let is_deeper = self.open.last().is_some_and(|&last| indent.is_deeper_than(last));
        let role = match self.goes_on_as.filter(|_| is_deeper) {
            _ if text.starts_with("//") || text.starts_with("/*") => Role::Comment,
            Some(role) => role,
            None if text.starts_with('>') => Role::Prose,
            None => Role::Statement,
        };
        let depth = match role {
            Role::Comment => {
                let depth = self.open.iter().filter(|&&it| indent.is_deeper_than(it)).count();
                // One that is indented under a test or a consequence is beside it, not in it.
                depth.min(self.open.len().saturating_sub(1).max(1))
            }
            Role::Statement | Role::Prose => self.enter(indent, range.clone())?,
            Role::MoreStatement | Role::MoreProse => self.open.len() - 1,
        };
        let Words { words, comment, unclosed } = match role {
            Role::Comment => {
                Words { comment: Some(self.comment(range.clone())), ..Words::default() }
            }
            Role::Prose | Role::MoreProse => {
                self.goes_on_as = Some(Role::MoreProse);
                let mut slashes = text.match_indices("//").map(|it| it.0);
                let start = slashes.find(|&at| text[..at].ends_with(is_space));
                Words { comment: start.map(|at| range.start + at..range.end), ..Words::default() }
            }
            Role::Statement | Role::MoreStatement => {
                let words = words::split(source, range.clone(), self.words_left);
                let goes_on = words.words.last().is_some_and(|it| it.is_any(&[",", "and", "or"]));
                self.goes_on_as = goes_on.then_some(Role::MoreStatement);
                words
            }
        };
        if let Some(open) = unclosed {
            let sign = source[open.start..].chars().next().unwrap_or_default();
            let message = format!("this `{sign}` is not closed on its line");
            self.problems
                .add_last(Problem::error(self.span(open), message), self.span(range.clone()));
        }
        let before = &source[range.start..comment.as_ref().map_or(range.end, |it| it.start)];
        let content = range.start..range.start + before.trim_end_matches([' ', '\t']).len();
        Ok(Line { role, depth, follows_blank: false, content, words, comment })
    }

    /// The comment that `line` starts with. One in `/*` and `*/` may run over several lines.
    fn comment(&mut self, line: Range<usize>) -> Range<usize> {
        let Some(inside) = self.source[line.start..].strip_prefix("/*") else { return line };
        let Some(length) = inside.find("*/") else {
            let problem = Problem::error(self.span(line.clone()), "this comment is never closed");
            self.problems.add(problem.hint("end it with `*/`"));
            return line;
        };
        let end = line.start + length + 4;
        let rest = end..self.end_of_line(end);
        if !self.source[rest.clone()].chars().all(is_space) {
            let problem = Problem::error(self.span(rest), "nothing comes after `*/` on its line");
            self.problems.add(problem.hint("move this to the next line"));
        }
        line.start..end
    }

    /// Opens the block of a line, and returns its depth.
    fn enter(&mut self, indent: Indent, line: Range<usize>) -> Result<usize, Problem> {
        let span = self.span(line);
        let mut has_closed = false;
        while let Some(&last) = self.open.last() {
            match indent.compare(last) {
                Some(Ordering::Less) => has_closed = self.open.pop().is_some(),
                Some(Ordering::Greater) if !has_closed => break,
                Some(Ordering::Equal) => {
                    self.open.pop();
                    break;
                }
                Some(Ordering::Greater) => {
                    let message = "this line is indented less than the one above, and lines up with none before that";
                    let hint = "indent the lines of one block alike";
                    self.problems.add(Problem::error(span, message).hint(hint));
                    break;
                }
                None => {
                    let message = "where this line belongs depends on how wide a tab is";
                    let hint =
                        "indent the lines of one block with tabs or with spaces, not with both";
                    self.problems.add(Problem::error(span, message).hint(hint));
                    self.open.pop();
                    break;
                }
            }
        }
        if self.open.len() + 1 == MAX_DEPTH {
            return Err(Problem::limit(span, format!("lines nest more than {MAX_DEPTH} deep")));
        }
        self.open.push(indent);
        Ok(self.open.len() - 1)
    }
}

/// A comment belongs to the line after it, unless it is indented into a block that ends there.
fn place_comments(lines: &mut [Line]) {
    let mut most = 0;
    for line in lines.iter_mut() {
        if line.role == Role::Comment {
            line.depth = line.depth.min(most);
        }
        most = line.depth + usize::from(line.role != Role::Comment);
    }
    let mut least = 0;
    for line in lines.iter_mut().rev() {
        match line.role {
            Role::Comment => line.depth = line.depth.max(least),
            Role::Statement | Role::Prose => least = line.depth,
            Role::MoreStatement | Role::MoreProse => least = line.depth + 1,
        }
    }
}

pub fn comments(lines: &[Line], source: &str, file: FileId) -> Vec<Comment> {
    let comment = |range: &Range<usize>| {
        let written = &source[range.clone()];
        let text = match written.strip_prefix("/*") {
            Some(inside) => inside.strip_suffix("*/").unwrap_or(inside),
            None => &written[2..],
        };
        Comment { span: Span::new(file, range.clone()), text: text.into(), is_foreign: false }
    };
    lines.iter().filter_map(|line| line.comment.as_ref()).map(comment).collect()
}

/// The blocks that are in no other.
pub fn blocks(lines: Vec<Line<'_>>) -> Vec<Block<'_>> {
    // The first stands for the file.
    let mut open = vec![Block::default()];
    let close_to = |open: &mut Vec<Block>, depth: usize| {
        while open.len() > depth + 1
            && let Some(block) = open.pop()
            && let Some(parent) = open.last_mut()
        {
            parent.end = parent.end.max(block.end);
            parent.children.push(block);
        }
    };
    // A paragraph may be parted from the next by a comment as well as a blank line.
    let mut follows_blank = false;
    for line in lines {
        follows_blank |= line.follows_blank;
        let end = line.end();
        if line.role == Role::Comment {
            let innermost = open.len() - 1;
            open[line.depth.min(innermost)].end = end;
            continue;
        } else if matches!(line.role, Role::Statement | Role::Prose) {
            close_to(&mut open, line.depth);
            open.push(Block { own: line.content.clone(), ..Block::default() });
        }
        let Some(block) = open.last_mut() else { continue };
        (block.own.end, block.end) = (line.content.end, end);
        block.words.extend(line.words);
        if matches!(line.role, Role::Prose | Role::MoreProse) {
            block.prose.push((line.content, follows_blank));
        }
        follows_blank = false;
    }
    close_to(&mut open, 0);
    open.pop().unwrap_or_default().children
}
