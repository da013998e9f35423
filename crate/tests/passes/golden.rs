//! Each `tests/passes/NAME.slir` goes through the pass of that name, and must give the reviewed text beside it.
//! Comments in the file can say otherwise: `// passes: a,b`, `// set: name=value`, `// rule: a * 2 => a + a`,
//! and `// options: {…}` for those that fit a host.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use shaderlens::{Compiler, Format};

use crate::{compile_with, first_doubt, options, remarks, text};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/passes")
}

/// The name and text of each case.
fn cases() -> Vec<(String, String)> {
    let paths = std::fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path());
    let name = |path: &Path| path.file_stem().unwrap().to_str().unwrap().to_owned();
    let inputs = paths.filter(|path| path.extension().is_some_and(|extension| extension == "slir"));
    inputs.map(|path| (name(&path), std::fs::read_to_string(path).unwrap())).collect()
}

fn settings<'a>(source: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    source.lines().filter_map(move |line| line.strip_prefix("// ")?.strip_prefix(key)?.strip_prefix(": "))
}

fn passes<'a>(name: &'a str, source: &'a str) -> &'a str {
    settings(source, "passes").next().unwrap_or(name)
}

#[test]
fn each_case_gives_its_reviewed_text_and_keeps_its_meaning() {
    for (name, source) in cases() {
        let mut options = options(passes(&name, &source));
        if let Some(given) = settings(&source, "options").next() {
            let shaderlens::Options { rename, bind, blocks, .. } = serde_json::from_str(given).unwrap();
            (options.rename, options.bind, options.blocks) = (rename, bind, blocks);
        }
        let set = settings(&source, "set").filter_map(|pair| pair.split_once('='));
        options.set = set.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        options.rules = settings(&source, "rule").collect::<Vec<_>>().join("\n");
        options.entry = settings(&source, "entry").next().map(str::to_owned);
        let compilation = compile_with(Compiler::new(options), &source);
        assert_eq!(first_doubt(&compilation), None, "in {name}");
        let mut result = text(&compilation, Format::Ir);
        assert_ne!(result.as_bytes(), compilation.output_at(0, Format::Ir).unwrap().bytes, "{name} changed nothing");
        for remark in remarks(compilation) {
            write!(result, "\n// line {}: {}", remark.range.map_or(0, |range| range.line), remark.message).unwrap();
        }
        insta::with_settings!({ snapshot_path => folder(), prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, result);
        });
    }
}

#[test]
fn every_pass_has_a_case_and_is_documented() {
    let cases = cases();
    let tested: Vec<&str> = cases.iter().flat_map(|(name, source)| passes(name, source).split(',')).collect();
    for name in shaderlens::view::catalog().passes.into_iter().map(|pass| pass.name) {
        // IR text has no Common tab, so this one's case is among the tests of projects.
        assert!(tested.contains(&name) || name == "drop-unused-common", "`{name}` has no case");
        assert!(include_str!("../../../docs/passes.md").contains(&format!("`{name}`")), "`{name}` is not documented");
    }
}
