//! Telling an input's language from its name and content.

use super::glsl::host::shadertoy;
use crate::input::Input;
use crate::options::{Language, Stage};

const SPIRV_MAGIC: u32 = 0x0723_0203;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
pub(crate) const GLSL_EXTENSIONS: &[&str] = &[
    "glsl", "vert", "frag", "comp", "vs", "fs", "vsh", "fsh", "glslv", "glslf", "essl", "geom", "tesc", "tese", "mesh",
    "task", "rgen", "rchit", "rahit", "rmiss", "rint", "rcall",
];

/// The stage that a file name such as `blur.frag` or `blur.vs.glsl` announces.
pub(crate) fn stage_of_extension(extension: &str) -> Option<Stage> {
    match extension {
        "vert" | "vs" | "vsh" | "glslv" | "vertex" => Some(Stage::Vertex),
        "frag" | "fs" | "fsh" | "glslf" | "fragment" => Some(Stage::Fragment),
        "comp" | "cs" | "csh" | "compute" => Some(Stage::Compute),
        _ => None,
    }
}

/// The language that a file's extension names or, failing that, the one that its content looks like.
/// GLSL that defines `mainImage`, `mainCubemap` or `mainSound` and no `main` is Shadertoy's.
pub fn detect_language(input: &Input) -> Language {
    let bytes = &input.bytes[..];
    if bytes.starts_with(&SPIRV_MAGIC.to_le_bytes()) || bytes.starts_with(&SPIRV_MAGIC.to_be_bytes()) {
        return Language::Spirv;
    }
    if is_gzip(bytes) || is_tar(bytes) {
        return Language::Nnef;
    }
    match input.extensions().first().map_or("", String::as_str) {
        "wgsl" | "wesl" => Language::Wgsl,
        "spv" => Language::Spirv,
        "onnx" => Language::Onnx,
        "slir" => Language::Ir,
        "json" => Language::Json,
        "nnef" | "tar" | "tgz" => Language::Nnef,
        extension if GLSL_EXTENSIONS.contains(&extension) => glsl_flavour(bytes),
        _ => by_content(bytes),
    }
}

pub(super) fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(&GZIP_MAGIC)
}

pub(super) fn is_tar(bytes: &[u8]) -> bool {
    matches!(bytes.get(257..263), Some(b"ustar\0" | b"ustar ")) && bytes[..257].contains(&0)
}

fn by_content(bytes: &[u8]) -> Language {
    let words: Vec<&[u8]> = words(bytes).collect();
    match words[..] {
        [b"{", ..] => return Language::Json,
        [b"slir", ..] => return Language::Ir,
        _ if words.starts_with(&[b"version"]) => return Language::Nnef,
        _ => {}
    }
    let is_name = |word: &[u8]| word[0].is_ascii_alphabetic() || word[0] == b'_' || !word[0].is_ascii();
    let is_nnef = |words: &[&[u8]]| matches!(words, [b"graph", name, b"("] if is_name(name));
    let is_wgsl = |words: &[&[u8]]| match *words {
        [b"@", _, _] | [b"var", b"<", b"private" | b"uniform" | b"storage" | b"workgroup"] => true,
        [b"fn", name, b"("] | [b"const" | b"override" | b"alias" | b"var", name, b":" | b"="] => is_name(name),
        [b"{", name, b":"] => is_name(name) && name != b"default",
        _ => false,
    };
    let is_glsl = |words: &[&[u8]]| matches!(words, [b"void", name, b"("] if is_name(name));
    let verdict = |words: &[&[u8]]| match () {
        () if is_glsl(words) => Some(glsl_flavour(bytes)),
        () if is_nnef(words) => Some(Language::Nnef),
        () => is_wgsl(words).then_some(Language::Wgsl),
    };
    words.windows(3).find_map(verdict).unwrap_or_else(|| glsl_flavour(bytes))
}

fn glsl_flavour(bytes: &[u8]) -> Language {
    let (mut has_main, mut has_main_image, mut previous) = (false, false, &b""[..]);
    for word in words(bytes) {
        if word.starts_with(b"main") {
            has_main |= word == b"main" && previous == b"void";
            has_main_image |= shadertoy::ENTRY_POINTS.iter().any(|name| name.as_bytes() == word);
        }
        previous = word;
    }
    if has_main_image && !has_main { Language::Shadertoy } else { Language::Glsl }
}

/// Names and single punctuation marks, without C-style comments and NNEF's `# ` comments.
pub(super) fn words(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_ascii_start();
            let (length, is_comment) = match rest {
                [] => return None,
                [b'/', b'/', ..] | [b'#', b' ' | b'#', ..] => (rest.iter().position(|&byte| byte == b'\n'), true),
                [b'/', b'*', inner @ ..] => (inner.windows(2).position(|pair| pair == b"*/").map(|at| at + 4), true),
                [first, ..] if is_word(first) => (rest.iter().position(|byte| !is_word(byte)), false),
                _ => (Some(1), false),
            };
            let word;
            (word, rest) = rest.split_at(length.unwrap_or(rest.len()));
            if !is_comment {
                return Some(word);
            }
        }
    })
}
