//! Naming what a text is, once it has failed to be read: another language, another host's dialect, or part of a shader.

use super::detect::words;
use crate::diagnostic::{Code, Diagnostic};
use crate::options::Language;
use crate::source::SourceFile;

/// A kind of text, the runs of words that give it away, and the way in. `?` stands for any word.
struct Foreign {
    what: &'static str,
    signs: &'static [&'static str],
    way_in: &'static str,
}

/// In this order: a script can hold any shader, and Unity's and Slang's code looks like HLSL.
const FOREIGN: &[Foreign] = &[
    Foreign {
        what: "JavaScript with a shader in a string",
        signs: &["= `", "( `", ": `", "glsl `", "wgsl `", "< script", "= \" # version", "= \" precision"],
        way_in: "paste the text of the string alone, with each `${…}` filled in",
    },
    Foreign {
        what: "SPIR-V assembly",
        signs: &["OpCapability ?", "OpMemoryModel ?"],
        way_in: "assemble it and open the result: `spirv-as shader.spvasm -o shader.spv`",
    },
    Foreign {
        what: "Unity's ShaderLab",
        signs: &["CGPROGRAM", "HLSLPROGRAM", "SubShader {"],
        way_in: "in the shader's inspector, use \"Compile and show code\" for GLES3x, and paste one stage's GLSL",
    },
    Foreign {
        what: "Godot's shading language",
        signs: &["shader_type ? ;"],
        way_in: "keep its functions, and write `fragment()` as `void main()` with `UV`, `TIME` and `COLOR` declared",
    },
    Foreign {
        what: "Metal",
        signs: &["metal_stdlib", "using namespace metal", "[ [ stage_in ] ]"],
        way_in: "shaderlens writes Metal but does not read it: open the GLSL, WGSL or SPIR-V that it was made from",
    },
    Foreign {
        what: "Slang",
        signs: &["[ shader ( \"", "ParameterBlock <"],
        way_in: "compile it to SPIR-V and open that: `slangc shader.slang -target spirv -g2 -o shader.spv`",
    },
    Foreign {
        what: "HLSL",
        signs: &[
            ": SV_Target",
            ": SV_TARGET",
            ": SV_Target0",
            ": SV_Position",
            ": SV_POSITION",
            ": TEXCOORD0",
            "[ numthreads (",
            "cbuffer ?",
            ": register (",
            "SamplerState ?",
        ],
        way_in: "compile it to SPIR-V and open that: `dxc -spirv -fspv-debug=source -fspv-debug=line -T ps_6_0 \
                 -E main shader.hlsl -Fo shader.spv`, with `vs_6_0` or `cs_6_0` for other stages",
    },
    Foreign {
        what: "a compute.toys shader",
        signs: &["# storage", "# workgroup_count", "# dispatch_count", "# dispatch_once"],
        way_in: COMPUTE_TOYS,
    },
    Foreign {
        what: "written for Babylon.js, which expands its macros",
        signs: &["# include < ? >", ": VertexInputs )", ": FragmentInputs )"],
        way_in: "paste the expanded code, from `effect.vertexSourceCode` or `effect.fragmentSourceCode`",
    },
    Foreign {
        what: "written for the preprocessor of older Bevy",
        signs: &["# import ?", "# define_import_path"],
        way_in: "write it as WESL: `import a::b::c;` for `#import`, and `@if(NAME)` for `#ifdef NAME`",
    },
];

const COMPUTE_TOYS: &str = "declare what the site adds, such as `screen`, `time` and `mouse`, in a prelude (`--prelude`), \
                            and write each `#storage` as a `var<storage, read_write>`";

/// One error that says what a text is, if it is not what it was read as.
pub(super) fn name(file: &SourceFile, language: Language) -> Option<Diagnostic> {
    let words: Vec<&[u8]> = words(file.text.as_bytes()).collect();
    let find = |sign: &str| {
        let sign: Vec<&str> = sign.split(' ').collect();
        let fits = |found: &&[&[u8]]| {
            sign.iter().zip(*found).all(|(&wanted, &word)| wanted == "?" || wanted.as_bytes() == word)
        };
        words.windows(sign.len()).find(fits).map(|found| found[0])
    };
    let error = |word: &[u8], message: String, way_in: &str| {
        let start = word.as_ptr().addr() - file.text.as_ptr().addr();
        Diagnostic::error(file.span(start..start + word.len()), message).with_code(Code::Unsupported).with_note(way_in)
    };
    for Foreign { what, signs, way_in } in FOREIGN {
        if let Some(word) = signs.iter().find_map(|sign| find(sign)) {
            return Some(error(word, format!("this is {what}"), way_in));
        }
    }
    if let Some(word) = find("textureStore ( screen").filter(|_| find("screen :").is_none()) {
        return Some(error(word, "this is a compute.toys shader".to_owned(), COMPUTE_TOYS));
    }
    if let Some(word) = find("# ifdef").or_else(|| find("# define")).filter(|_| language == Language::Wgsl) {
        let way_in = "write `@if(NAME)` before what is conditional, as in WESL, and `const` for a number";
        return Some(error(word, "WGSL has no preprocessor".to_owned(), way_in));
    }
    let (what, way_in) = fragment_of_code(&words)?;
    Some(error(words[0], format!("this is {what}"), way_in).with_code(Code::Syntax))
}

/// For text that defines no function: whether it belongs inside one.
fn fragment_of_code(words: &[&[u8]]) -> Option<(&'static str, &'static str)> {
    let is_name = |word: &[u8]| word[0].is_ascii_alphabetic() || word[0] == b'_';
    let is_statement_word = |word: &[u8]| matches!(word, b"return" | b"else" | b"if" | b"for" | b"while" | b"let");
    let defines_function =
        words.windows(3).any(|run| is_name(run[0]) && !is_statement_word(run[0]) && is_name(run[1]) && run[2] == b"(");
    let has = |wanted: &[u8]| words.contains(&wanted);
    if defines_function || has(b"#") || has(b"struct") || has(b"import") {
        return None;
    }
    if !has(b";") {
        let computes = [b"(", b"*", b"+", b"/"].iter().any(|sign| has(*sign)) && !has(b"{");
        let way_in =
            "put it in a function: `void mainImage(out vec4 fragColor, in vec2 fragCoord) { fragColor = vec4(…); }`";
        return computes.then_some(("an expression, not a shader", way_in));
    }
    let mut statements = words.split(|&word| word == b";");
    let is_statement = |words: &[&[u8]]| match *words {
        [first, ..] if is_statement_word(first) => true,
        [first, b"=" | b"." | b"+" | b"-" | b"*" | b"/", ..] => is_name(first),
        _ => false,
    };
    let way_in = match has(b"let") || has(b"var") {
        true => "put them in `@fragment fn main(@builtin(position) position: vec4f) -> @location(0) vec4f { … }`",
        false => "put them in `void mainImage(out vec4 fragColor, in vec2 fragCoord) { … }`",
    };
    statements.any(is_statement).then_some(("a list of statements, with no function around them", way_in))
}
