//! Source maps (ECMA-426) from a text output to the sources.

use std::cmp::Reverse;

use super::position::{Positions, Range};
use crate::{Compilation, Output};

/// The map as JSON. `locate` gives the address of a source file from its name.
pub(crate) fn source_map(
    compilation: &Compilation,
    output: &Output,
    file_name: &str,
    locate: impl Fn(&str) -> String,
) -> String {
    let files = compilation.sources.files();
    // What the compiler wrote itself is in no file of the user's.
    let listed: Vec<usize> = (0..files.len()).filter(|&index| !files[index].is_generated).collect();
    let positions = Positions::new(&compilation.sources);
    let origin = |&span| {
        let range = positions.range(span)?;
        Some(Range { file: listed.binary_search(&range.file).ok()?, ..range })
    };
    let origins: Vec<Option<Range>> = output.origins.iter().map(origin).collect();
    let contents = listed.iter().map(|&index| files[index].text.trim_start_matches('\u{feff}'));
    let map = serde_json::json!({
        "version": 3,
        "file": file_name,
        "sources": listed.iter().map(|&index| locate(&files[index].name)).collect::<Vec<_>>(),
        "sourcesContent": contents.collect::<Vec<_>>(),
        "names": [],
        "mappings": mappings(output.text().unwrap_or_default(), &origin_of_each_byte(output, &origins)),
    });
    map.to_string()
}

/// Marks nest, and the innermost that has an origin counts.
fn origin_of_each_byte<'a>(output: &Output, origins: &'a [Option<Range>]) -> Vec<Option<&'a Range>> {
    let mut marks: Vec<_> = output.marks.iter().zip(origins).filter(|(_, origin)| origin.is_some()).collect();
    marks.sort_by_key(|(mark, _)| Reverse(mark.bytes.len()));
    let mut of_byte = vec![None; output.bytes.len()];
    for (mark, origin) in marks {
        of_byte[mark.bytes.clone()].fill(origin.as_ref());
    }
    of_byte
}

fn mappings(text: &str, origins: &[Option<&Range>]) -> String {
    let (mut encoded, mut start) = (Vec::new(), 0);
    // Each field is written as its difference from the segment before.
    let mut last = [0; 4];
    for line in text.split_inclusive('\n') {
        let (mut column, mut current, mut separator) = (0, None, "");
        last[0] = 0;
        for (byte, character) in line.char_indices() {
            let origin = origins[start + byte];
            if origin != current && !character.is_whitespace() {
                encoded.extend(separator.bytes());
                let source = origin.map(|range| [range.file, range.line - 1, range.column - 1]);
                for (field, last) in [column].into_iter().chain(source.into_iter().flatten()).zip(&mut last) {
                    vlq::encode(field as i64 - *last, &mut encoded).expect("a vector takes any bytes");
                    *last = field as i64;
                }
                (current, separator) = (origin, ",");
            }
            column += character.len_utf16();
        }
        encoded.push(b';');
        start += line.len();
    }
    String::from_utf8_lossy(&encoded).into_owned()
}
