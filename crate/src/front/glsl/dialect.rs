//! Which GLSL a shader is written in, and for which stage.

use std::fmt;

use super::syntax::token::{Kind, Token};
use super::syntax::words::{Keyword, Qualifier, Words};
use crate::options::{Dialect, Stage};

/// The first versions of GLSL ES and of desktop GLSL that have a feature.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Since(pub u16, pub u16);

impl Since {
    pub(crate) const ALWAYS: Since = Since(100, 110);
    /// What WebGL 2 added to WebGL 1, most of which desktop GLSL got in 1.30.
    pub(crate) const MODERN: Since = Since(300, 130);
    /// In place of a version that does not exist.
    pub(crate) const NEVER: u16 = u16::MAX;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Version {
    pub number: u16,
    pub es: bool,
    pub vulkan: bool,
    /// Nothing in the shader says whether it is Vulkan's or OpenGL's, so `vulkan` only goes by the number.
    is_api_guessed: bool,
    /// Shadertoy's uniforms and macros are there.
    pub shadertoy: bool,
    /// The version is known, not guessed, so what it lacks is refused.
    pub exact: bool,
    /// An extension may have brought features of later versions.
    pub extended: bool,
}

impl Version {
    const fn new(number: u16, es: bool) -> Version {
        Version { number, es, vulkan: false, is_api_guessed: false, shadertoy: false, exact: true, extended: false }
    }

    /// A version that has the features of every other too.
    pub(crate) const fn guessed(number: u16, es: bool) -> Version {
        Version { exact: false, ..Version::new(number, es) }
    }

    /// Reads what follows `#version`.
    pub(crate) fn parse(operands: &[Token], words: &Words) -> Result<Version, String> {
        let texts: Vec<&str> = operands.iter().map(|token| token.text(words)).collect();
        let number = texts.first().and_then(|text| text.parse().ok()).unwrap_or(0);
        match (number, texts.get(1..).unwrap_or_default()) {
            (100, []) | (300 | 310 | 320, ["es"]) => Ok(Version::new(number, true)),
            (300 | 310 | 320, _) => Err(format!("this version is GLSL ES: write `#version {number} es`")),
            (110 | 120 | 130 | 140, [])
            | (150 | 330 | 400 | 410 | 420 | 430 | 440 | 450 | 460, [] | ["core" | "compatibility"]) => {
                Ok(Version::new(number, false))
            }
            _ => Err(format!("`{}` is not a version of GLSL: try `100`, `300 es`, `330` or `450`", texts.join(" "))),
        }
    }

    /// Decides from the tokens of the prelude and the source, before preprocessing, whose macros depend on it.
    pub(crate) fn infer(files: &[Vec<Token>], words: &Words, dialect: Option<Dialect>, shadertoy: bool) -> Version {
        let code = || files.iter().flat_map(|file| file.iter()).filter(|token| token.kind != Kind::Comment);
        let mentions = |names: &[&str]| names.iter().any(|name| words.find(name).is_some());
        let stated = files.iter().rev().find_map(|file| stated_version(file, words));
        // With a `main` as well, it is a toy that someone has wrapped for another host.
        let is_only_toy = shadertoy;
        let shadertoy = shadertoy || mentions(&["mainImage"]);
        let mut version = match (dialect, stated) {
            (Some(Dialect::Es100), _) => Version::new(100, true),
            (Some(Dialect::Es300), _) => Version::new(300, true),
            (Some(Dialect::Es310), _) => Version::new(310, true),
            (None, Some(stated)) => stated,
            (Some(_), Some(stated)) if !stated.es || dialect == Some(Dialect::Vulkan) => stated,
            (Some(_), _) => Version::guessed(450, false),
            (None, None) if shadertoy => Version { exact: is_only_toy, ..Version::new(300, true) },
            (None, None) if mentions(VULKAN_WORDS) => Version::new(450, false),
            (None, None) => {
                let is_legacy = mentions(&["attribute", "varying", "gl_FragColor", "gl_FragData"]);
                Version::guessed(if is_legacy { 100 } else { 300 }, true)
            }
        };
        version.shadertoy = shadertoy;
        version.extended = !version.es && mentions(&["extension"]);
        let is_vulkan = match dialect {
            Some(dialect) => Some(dialect == Dialect::Vulkan),
            None if shadertoy || version.number < 310 => Some(false),
            None if mentions(VULKAN_WORDS) || has_descriptor_set(code(), words) => Some(true),
            None if mentions(OPENGL_WORDS) || has_opengl_declaration(code(), words) => Some(false),
            None => None,
        };
        version.vulkan = is_vulkan.unwrap_or(version.number >= 450);
        version.is_api_guessed = is_vulkan.is_none();
        version
    }

    /// Whether the stages of one program are Vulkan's: as one of them shows, or else as all of their numbers suggest.
    /// `None` if they contradict each other.
    pub(crate) fn is_vulkan_program(stages: &[Version]) -> Option<bool> {
        let mut evidence = stages.iter().filter(|stage| !stage.is_api_guessed).map(|stage| stage.vulkan);
        match evidence.next() {
            Some(first) => evidence.all(|other| other == first).then_some(first),
            None => Some(stages.iter().all(|stage| stage.vulkan)),
        }
    }

    pub(crate) fn has(self, since: Since) -> bool {
        let first = if self.es { since.0 } else { since.1 };
        !self.exact || self.number >= first || (self.extended && first != Since::NEVER)
    }

    /// Unlike [`Version::has`], this gives a version that is only guessed no benefit of the doubt.
    pub(crate) fn is_at_least(self, since: Since) -> bool {
        let number = if self.exact {
            self.number
        } else if self.es {
            100
        } else {
            110
        };
        number >= if self.es { since.0 } else { since.1 }
    }

    /// Whether `attribute`, `gl_FragColor`, `texture2D` and their kin exist. Desktop drivers never dropped them.
    pub(crate) fn has_legacy(self) -> bool {
        !self.exact || self.number == 100 || !(self.es || self.vulkan)
    }

    pub(crate) fn is_webgl(self) -> bool {
        self.es && self.number <= 300
    }

    pub(crate) fn converts_implicitly(self) -> bool {
        !self.es && self.number >= 120
    }

    pub(crate) fn is_strict_es(self) -> bool {
        self.es && self.exact
    }

    /// The first version of this family that has a feature, or failing that, of the other.
    pub(crate) fn first_with(self, since: Since) -> Version {
        let es = since.0 != Since::NEVER && (self.es || since.1 == Since::NEVER);
        Version::new(if es { since.0 } else { since.1 }, es)
    }

    pub(crate) fn predefined_macros(self) -> impl Iterator<Item = (&'static str, u16)> {
        let webgl1 = self.number == 100;
        [
            ("__VERSION__", self.number, true),
            ("__FILE__", 0, true),
            ("GL_ES", 1, self.es),
            ("GL_FRAGMENT_PRECISION_HIGH", 1, self.es || self.number >= 130),
            ("GL_core_profile", 1, !self.es && self.number >= 150),
            ("VULKAN", 100, self.vulkan),
            ("HW_PERFORMANCE", 1, self.shadertoy),
            ("GL_OES_standard_derivatives", 1, webgl1),
            ("GL_EXT_shader_texture_lod", 1, webgl1),
            ("GL_EXT_frag_depth", 1, webgl1),
            ("GL_EXT_draw_buffers", 1, webgl1),
        ]
        .into_iter()
        .filter_map(|(name, value, defined)| defined.then_some((name, value)))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let family = if self.es {
            "GLSL ES"
        } else if self.vulkan {
            "Vulkan GLSL"
        } else {
            "GLSL"
        };
        write!(f, "{family} {}.{:02}", self.number / 100, self.number % 100)
    }
}

const VULKAN_WORDS: &[&str] = &["push_constant", "constant_id", "gl_VertexIndex", "gl_InstanceIndex", "subpassInput"];
const OPENGL_WORDS: &[&str] = &["gl_VertexID", "gl_InstanceID", "gl_FragColor", "gl_FragData", "attribute", "varying"];

fn stated_version(file: &[Token], words: &Words) -> Option<Version> {
    let mut code = file.iter().filter(|token| token.kind != Kind::Comment);
    code.next().filter(|token| token.kind == Kind::Hash)?;
    code.next().filter(|token| token.text(words) == "version")?;
    Version::parse(&code.take_while(|token| !token.starts_line).copied().collect::<Vec<_>>(), words).ok()
}

fn has_descriptor_set<'t>(code: impl Iterator<Item = &'t Token>, words: &Words) -> bool {
    let mut in_layout = false;
    code.map(|token| token.text(words)).any(|text| {
        in_layout = text == "layout" || (in_layout && text != ")");
        in_layout && text == "set"
    })
}

/// Vulkan has no uniform outside a block but opaque ones, and no input, output or resource without a `layout`.
fn has_opengl_declaration<'t>(code: impl Iterator<Item = &'t Token>, words: &Words) -> bool {
    let (mut depth, mut has_layout) = (0, false);
    let mut code = code.filter(|token| words.keyword(token.symbol) != Some(Keyword::Qualifier(Qualifier::Precision)));
    while let Some(token) = code.next() {
        match token.text(words) {
            "(" | "{" => depth += 1,
            ")" | "}" => depth -= 1,
            ";" if depth == 0 => has_layout = false,
            "layout" => has_layout = true,
            "uniform" | "in" | "out" if depth == 0 => {
                let is_uniform = token.text(words) == "uniform";
                let ty = code.next().map_or("", |token| token.text(words));
                let is_plain = super::lower::is_plain_type_name(ty);
                if (is_uniform && is_plain) || (!has_layout && (is_plain || ty.starts_with("sampler"))) {
                    return true;
                }
            }
            _ => {}
        }
    }
    false
}

/// The stage that preprocessed code gives away. With no sign of another, it is a fragment shader.
pub(crate) fn stage_of_code(tokens: &[Token], words: &Words) -> Stage {
    let uses = |names: &[&str]| {
        names.iter().filter_map(|name| words.find(name)).any(|name| tokens.iter().any(|token| token.symbol == name))
    };
    if uses(&["local_size_x", "local_size_y", "local_size_z", "local_size_x_id", "gl_GlobalInvocationID"]) {
        Stage::Compute
    } else if uses(&["gl_Position", "gl_PointSize", "attribute", "gl_VertexID", "gl_VertexIndex", "gl_InstanceID"])
        || uses(&super::host::isf::VERTEX_INIT)
    {
        Stage::Vertex
    } else {
        Stage::Fragment
    }
}
