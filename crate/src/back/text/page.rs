//! The text under construction: indentation, wrapped lines, comments, and no spare spaces when minified.

use std::fmt::{Arguments, Write};

use crate::back::{Mark, Printed};
use crate::ir::Place;

const WIDTH: usize = 100;
/// A row of a matrix is worth a longer line.
const ROW_WIDTH: usize = 120;
const INDENT: &str = "    ";

/// A space at which a line may break; the lower the cost, the better.
#[derive(Clone, Copy)]
struct Gap {
    offset: usize,
    cost: usize,
    /// In how many constructors with rows it is.
    depth: usize,
    starts_row: bool,
}

/// A space that becomes a line break, and the indentation of the next line.
struct Break {
    offset: usize,
    indent: usize,
}

#[derive(Default)]
pub(crate) struct Page {
    text: String,
    marks: Vec<Mark>,
    minify: bool,
    pub indent: usize,
    /// When minified: whether a space was left out just now.
    owes_space: bool,
    line_start: usize,
    line_marks: usize,
    gaps: Vec<Gap>,
    brackets: usize,
    /// How many of the open brackets hold rows.
    row_depth: usize,
    scratch: String,
}

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || !character.is_ascii()
}

/// Whether two tokens would read as one, or start a comment, without a space between them.
fn would_fuse(last: char, next: char) -> bool {
    (is_word(last) && is_word(next)) || (last == next && "+-&|".contains(last)) || (last == '/' && next == '*')
}

impl Page {
    pub(crate) fn new(minify: bool) -> Self {
        Page { minify, text: String::with_capacity(4096), ..Page::default() }
    }

    pub(crate) fn put(&mut self, text: &str) {
        if !self.minify {
            self.start_line();
            return self.text.push_str(text);
        }
        for character in text.chars() {
            if character == ' ' {
                self.owes_space = true;
                continue;
            }
            if std::mem::take(&mut self.owes_space) && self.text.ends_with(|last| would_fuse(last, character)) {
                self.text.push(' ');
            }
            self.text.push(character);
        }
    }

    pub(crate) fn format(&mut self, arguments: Arguments) {
        self.with(|text| text.write_fmt(arguments).unwrap_or_default());
    }

    /// Puts what `write` adds to an empty string.
    pub(crate) fn with(&mut self, write: impl FnOnce(&mut String)) {
        let mut scratch = std::mem::take(&mut self.scratch);
        scratch.clear();
        write(&mut scratch);
        self.put(&scratch);
        self.scratch = scratch;
    }

    fn start_line(&mut self) {
        if self.text.len() == self.line_start {
            (0..self.indent).for_each(|_| self.text.push_str(INDENT));
        }
    }

    /// A space where a long line may break. Among gaps in the same brackets, a low `rank` goes first.
    pub(crate) fn soft_space(&mut self, rank: usize) {
        if !self.minify {
            let cost = 16 * self.brackets + rank;
            self.gaps.push(Gap { offset: self.text.len(), cost, depth: self.row_depth, starts_row: false });
        }
        self.put(" ");
    }

    /// A round bracket whose rows are indented under the statement.
    pub(crate) fn open_rows(&mut self) {
        self.open("(");
        self.row_depth += 1;
    }

    pub(crate) fn start_row(&mut self) {
        self.gaps.push(Gap { offset: self.text.len(), cost: 0, depth: self.row_depth, starts_row: true });
        self.put(" ");
    }

    pub(crate) fn close_rows(&mut self) {
        self.row_depth -= 1;
        self.start_row();
        self.close(")");
    }

    pub(crate) fn open(&mut self, bracket: &str) {
        self.put(bracket);
        self.brackets += 1;
    }

    pub(crate) fn close(&mut self, bracket: &str) {
        self.put(bracket);
        self.brackets -= 1;
    }

    /// Where the next text will start.
    pub(crate) fn offset(&mut self) -> usize {
        if !self.minify {
            self.start_line();
        }
        self.text.len()
    }

    /// Ties the text since `start`, which is on this line, to an instruction.
    pub(crate) fn mark(&mut self, start: usize, place: Option<Place>) {
        if let Some(place) = place {
            let start = start + usize::from(self.text[start..].starts_with(' '));
            self.marks.push(Mark { bytes: start..self.text.len(), place });
        }
    }

    pub(crate) fn line(&mut self, text: &str) {
        self.put(text);
        self.end_line();
    }

    pub(crate) fn end_line(&mut self) {
        if self.minify {
            self.owes_space = true;
            return;
        }
        if self.text.len() - self.line_start > WIDTH || self.gaps.iter().any(|gap| gap.starts_row) {
            self.wrap();
        }
        self.text.push('\n');
        self.gaps.clear();
        (self.line_start, self.line_marks) = (self.text.len(), self.marks.len());
    }

    /// A preprocessor line, which keeps its line break when minified.
    pub(crate) fn directive(&mut self, text: &str) {
        self.text.push_str(text);
        self.text.push('\n');
        self.line_start = self.text.len();
    }

    /// One empty line, except at the start of the text or of a block.
    pub(crate) fn blank_line(&mut self) {
        if !self.minify && !self.text.is_empty() && !self.text.ends_with("\n\n") && !self.text.ends_with("{\n") {
            self.end_line();
        }
    }

    /// Writes line comments. A `trailing` one of a single line goes at the end of the line before.
    pub(crate) fn comment(&mut self, text: &str, trailing: bool) {
        if self.minify {
            return;
        }
        // Any of these ends a comment in WGSL, and a final backslash would continue one in GLSL.
        let is_break =
            |character| matches!(character, '\n' | '\r' | '\x0b' | '\x0c' | '\u{85}' | '\u{2028}' | '\u{2029}');
        let text = text.replace("\r\n", "\n");
        if trailing && !text.contains(is_break) && self.text.ends_with('\n') && !self.text.ends_with("\n\n") {
            self.text.pop();
            self.text.push(' ');
            self.line_start = 0;
        }
        let is_padded = text.split(is_break).any(|line| line.starts_with([' ', '\t']))
            && text.split(is_break).all(|line| !line.starts_with(char::is_alphanumeric));
        for line in text.split(is_break) {
            let line = line.trim_end_matches(|last: char| last == '\\' || last.is_whitespace() || last.is_control());
            self.put(if is_padded || line.is_empty() || line.starts_with(['/', '!']) { "//" } else { "// " });
            self.text.extend(line.split(|character: char| character != '\t' && character.is_control()));
            self.text.push('\n');
            self.line_start = self.text.len();
        }
    }

    /// Writes a comment that stays in minified text too. It goes at the start of a line.
    pub(crate) fn notice(&mut self, text: &str) {
        let minify = std::mem::replace(&mut self.minify, false);
        self.comment(text, false);
        self.minify = minify;
    }

    /// Where the current line breaks: before each row, and at the cheapest gap that leaves a line well filled.
    fn breaks(&self) -> Vec<Break> {
        const NARROWEST: usize = WIDTH / 2;
        // A line that opens a block is indented further, so that it stands apart from the block.
        let hanging = if self.text.ends_with('{') { 2 } else { 1 };
        let mut breaks = Vec::new();
        let mut start = self.line_start;
        let mut gaps = &self.gaps[..];
        let mut room = WIDTH.max(self.indent * INDENT.len() + NARROWEST);
        while !gaps.is_empty() {
            let fitting = gaps.partition_point(|gap| gap.offset - start <= room).max(1);
            let next_room = WIDTH.saturating_sub((self.indent + hanging) * INDENT.len());
            // An early break is no waste if all the rest then fits on one line.
            let is_wasteful = |gap: &Gap| gap.offset - start < room / 3 && self.text.len() - gap.offset > next_room;
            let cost = |gap: &Gap| gap.cost + if is_wasteful(gap) { 40 } else { 0 };
            let best = match gaps[..fitting].iter().position(|gap| gap.starts_row) {
                Some(row) => row,
                None if self.text.len() - start <= room => break,
                None => (0..fitting).rev().min_by_key(|&index| cost(&gaps[index])).unwrap_or(0),
            };
            let gap = gaps[best];
            let indent = self.indent + gap.depth + if gap.starts_row { 0 } else { hanging };
            breaks.push(Break { offset: gap.offset, indent });
            start = gap.offset + 1;
            gaps = &gaps[best + 1..];
            let width = if gap.starts_row && gap.depth > 0 { ROW_WIDTH } else { WIDTH };
            room = width.saturating_sub(indent * INDENT.len()).max(NARROWEST);
        }
        breaks
    }

    fn wrap(&mut self) {
        let breaks = self.breaks();
        let line = self.text.split_off(self.line_start);
        // How far the text has moved after each number of breaks.
        let mut shifts = vec![0];
        let mut start = 0;
        for &Break { offset, indent } in &breaks {
            let end = offset - self.line_start;
            self.text.extend([&line[start..end], "\n", &INDENT.repeat(indent)]);
            shifts.push(self.text.len() - (offset + 1));
            start = end + 1;
        }
        self.text.push_str(&line[start..]);
        let moved = |offset: usize| offset + shifts[breaks.partition_point(|before| before.offset < offset)];
        for mark in &mut self.marks[self.line_marks..] {
            mark.bytes = moved(mark.bytes.start)..moved(mark.bytes.end);
        }
    }

    /// Adds another page's text, as whole lines.
    pub(crate) fn append(&mut self, other: Page) {
        let shift = self.text.len();
        let moved = |mark: Mark| Mark { bytes: mark.bytes.start + shift..mark.bytes.end + shift, ..mark };
        self.marks.extend(other.marks.into_iter().map(moved));
        self.text.push_str(&other.text);
        (self.line_start, self.line_marks) = (self.text.len(), self.marks.len());
    }

    pub(crate) fn finish(self) -> Printed {
        Printed { text: self.text, marks: self.marks }
    }
}
