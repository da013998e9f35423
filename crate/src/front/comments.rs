//! The text of a C-style comment, as the IR keeps it.

/// Appends a comment without its markers, indentation and decorative stars.
pub(super) fn append_content(text: &mut Vec<String>, comment: &str) {
    let Some(block) = comment.strip_prefix("/*") else {
        let line = &comment[2..];
        return text.push(line.strip_prefix(' ').unwrap_or(line).trim_end().to_owned());
    };
    let mut lines = block.trim_end_matches('/').trim_matches('*').lines().map(str::trim_end);
    let first = lines.next().unwrap_or_default().trim_start();
    let indent = |line: &str| line.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    let filled = || lines.clone().filter(|line| !line.is_empty());
    let starred = filled().all(|line| line[indent(line)..].starts_with('*'));
    let margin = filled().map(indent).min().unwrap_or(0);
    let rest = lines.clone().map(|line| match line[indent(line)..].strip_prefix('*') {
        Some(bare) if starred => bare.strip_prefix(' ').unwrap_or(bare),
        _ => line.get(margin..).unwrap_or_default(),
    });
    text.extend(std::iter::once(first).chain(rest).skip_while(|line| line.is_empty()).map(str::to_owned));
    while text.pop_if(|line| line.is_empty()).is_some() {}
}
