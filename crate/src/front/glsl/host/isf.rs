//! The Interactive Shader Format: a fragment shader under a JSON comment that declares its inputs and passes.

use std::ops::Range;

use serde_json::Value as Json;

use super::{Evidence, Host, Variable};
use crate::diagnostic::{Code, Diagnostic};
use crate::front::glsl::dialect::Version;
use crate::ir::{Control, ControlKind};
use crate::options::Stage;
use crate::source::SourceFile;

/// What a vertex shader calls first.
pub(crate) const VERTEX_INIT: [&str; 2] = ["isf_vertShaderInit", "vv_vertShaderInit"];

const UNIFORMS: &[(&str, &str, ControlKind)] = &[
    ("RENDERSIZE", "vec2", ControlKind::TargetSize),
    ("TIME", "float", ControlKind::Time),
    ("TIMEDELTA", "float", ControlKind::TimeDelta),
    ("DATE", "vec4", ControlKind::Date),
    ("FRAMEINDEX", "int", ControlKind::Frame),
    ("PASSINDEX", "int", ControlKind::Fixed),
];

const MACROS: &str = "\
#define IMG_SIZE(image) vec2(textureSize(image, 0))
#define IMG_NORM_PIXEL(image, at) texture2D(image, at)
#define IMG_PIXEL(image, at) texture2D(image, (at) / IMG_SIZE(image))
#define IMG_THIS_NORM_PIXEL(image) texture2D(image, isf_FragNormCoord)
#define IMG_THIS_PIXEL(image) texture2D(image, isf_FragNormCoord)
#define isf_FragColor gl_FragColor
#define vv_FragNormCoord isf_FragNormCoord
#define vv_vertShaderInit isf_vertShaderInit
";

const FRAGMENT_ALONE: &str = "#define isf_FragNormCoord (gl_FragCoord.xy / RENDERSIZE)\n";
const FRAGMENT_OF_PAIR: &str = "varying vec2 isf_FragNormCoord;\n";

/// `isf_position` is a corner of the quad from 0 to 1.
const VERTEX: &str = "\
attribute vec2 isf_position;
varying vec2 isf_FragNormCoord;
void isf_vertShaderInit() {
    isf_FragNormCoord = isf_position;
    gl_Position = vec4(2.0 * isf_position - 1.0, 0.0, 1.0);
}
";

/// The JSON at the top of a filter.
pub(crate) struct Header(Json);

/// One entry of `PASSES`.
pub(crate) struct HeaderPass<'h> {
    pub target: Option<&'h str>,
    pub is_persistent: bool,
    pub is_float: bool,
    /// Numbers, or expressions over `$WIDTH`, `$HEIGHT` and the inputs.
    pub size: [Option<String>; 2],
}

impl Header {
    /// The bytes of the first block comment, if it looks like a header.
    pub(crate) fn find(text: &str) -> Option<Range<usize>> {
        let start = text.match_indices('*').find(|&(at, _)| text[..at].ends_with('/'))?.0 + 1;
        let comment = &text[start..start + text[start..].find("*/")?];
        let keys = ["\"INPUTS\"", "\"ISFVSN\"", "\"PASSES\"", "\"CATEGORIES\"", "\"DESCRIPTION\"", "\"CREDIT\""];
        let is_header = comment.trim_start().starts_with('{') && keys.iter().any(|key| comment.contains(key));
        is_header.then_some(start..start + comment.len())
    }

    pub(crate) fn parse(json: &str) -> serde_json::Result<Header> {
        serde_json::from_str(json).map(Header)
    }

    fn list(&self, key: &str) -> &[Json] {
        self.0[key].as_array().map_or(&[], Vec::as_slice)
    }

    pub(crate) fn passes(&self) -> Vec<HeaderPass<'_>> {
        let pass = |json| {
            let field = |key: &str| [key, &key.to_lowercase()].iter().find_map(|&key| Json::get(json, key));
            let is_set = |key| field(key).and_then(numbers).is_some_and(|value| value != [0.0]);
            let target = field("TARGET").and_then(Json::as_str);
            // The first version of the format listed these apart.
            let old = &self.0["PERSISTENT_BUFFERS"];
            let is_listed =
                |name| old.get(name).is_some() || self.list("PERSISTENT_BUFFERS").iter().any(|it| it == name);
            let side = |key| field(key).map(|side| side.as_str().map_or_else(|| side.to_string(), str::to_owned));
            HeaderPass {
                target,
                is_persistent: is_set("PERSISTENT") || target.is_some_and(is_listed),
                is_float: is_set("FLOAT"),
                size: ["WIDTH", "HEIGHT"].map(side),
            }
        };
        self.list("PASSES").iter().map(pass).collect()
    }

    /// The default of an input that is a number.
    pub(crate) fn default_of(&self, name: &str) -> Option<f64> {
        let input = self.list("INPUTS").iter().find(|input| input["NAME"] == name)?;
        numbers(&input["DEFAULT"])?.first().copied()
    }

    fn imported(&self) -> Vec<&str> {
        let by_key = self.0["IMPORTED"].as_object().into_iter().flat_map(|images| images.keys().map(String::as_str));
        by_key.chain(self.list("IMPORTED").iter().filter_map(|image| image["NAME"].as_str())).collect()
    }
}

fn numbers(json: &Json) -> Option<Vec<f64>> {
    match json {
        Json::Bool(value) => Some(vec![f64::from(u8::from(*value))]),
        Json::Array(lanes) => lanes.iter().map(Json::as_f64).collect(),
        Json::String(text) => Some(vec![text.trim().parse().ok().filter(|number: &f64| number.is_finite())?]),
        _ => Some(vec![json.as_f64()?]),
    }
}

/// The other file of a filter that has a vertex shader: the same name, with `.vs` for `.fs`.
pub(in crate::front::glsl) fn companion(file: &SourceFile) -> Option<String> {
    let (stem, extension) = file.name.rsplit(['/', '\\']).next()?.rsplit_once('.')?;
    let is_upper_case = extension.starts_with(char::is_uppercase);
    let other = match extension.to_lowercase().as_str() {
        "fs" if Header::find(&file.text).is_some() => "vs",
        "vs" if VERTEX_INIT.iter().any(|name| file.text.contains(name)) => "fs",
        _ => return None,
    };
    Some(format!("{stem}.{}", if is_upper_case { other.to_uppercase() } else { other.to_owned() }))
}

pub(super) fn recognise(evidence: &Evidence) -> Result<Option<Host>, Diagnostic> {
    let Some((file, range)) = evidence.files().find_map(|file| Some((file, Header::find(&file.text)?))) else {
        return Ok(None);
    };
    let built_in = ["isf_FragNormCoord", "vv_FragNormCoord", "IMG_PIXEL", "IMG_NORM_PIXEL", "IMG_THIS_PIXEL"];
    let mut names = UNIFORMS.iter().map(|uniform| uniform.0).chain(built_in).chain(VERTEX_INIT);
    let lacks_built_in = names.any(|name| evidence.lacks(name));
    let header = match Header::parse(&file.text[range.clone()]) {
        Ok(header) => header,
        Err(error) if lacks_built_in => return Err(damaged(file, range, &error)),
        Err(_) => return Ok(None),
    };
    let mut host = Host { name: "isf", title: "ISF", version: Some(Version::guessed(120, false)), ..Host::default() };
    let passes = header.passes();
    for &(name, ty, kind) in UNIFORMS {
        host.variables.push(Variable::uniform(name, ty));
        host.controls.insert(name.to_owned(), Control::new(kind));
    }
    host.controls.insert("PASSINDEX".to_owned(), Control::fixed(&[passes.len().saturating_sub(1) as f64]));
    for input in header.list("INPUTS") {
        add_input(&mut host, input).map_err(|problem| Diagnostic::error(file.span(range.clone()), problem))?;
    }
    let images = header.imported().into_iter().chain(passes.iter().filter_map(|pass| pass.target));
    host.variables.extend(images.map(|name| Variable::uniform(name.to_owned(), "sampler2D")));
    // A shader that someone has already adapted for another host keeps its header, and declares everything.
    if !lacks_built_in && !host.variables.iter().any(|variable| evidence.lacks(&variable.name)) {
        return Ok(None);
    }

    let fragment = if evidence.shaders.len() == 1 { FRAGMENT_ALONE } else { FRAGMENT_OF_PAIR };
    host.preludes = vec![
        (None, MACROS.to_owned() + &rectangle_macros(&host, evidence)),
        (Some(Stage::Vertex), VERTEX.to_owned()),
        (Some(Stage::Fragment), fragment.to_owned()),
    ];
    // One shader cannot flip y for its last pass alone.
    if evidence.role.is_none() && passes.iter().any(|pass| pass.target.is_some()) {
        host.draws_to_texture = true;
        let message = "this filter draws to textures, so every `PASSINDEX` gives its rows from the bottom up";
        let warning = Diagnostic::warning(file.span(range.start..range.start), message);
        let note = "`-o DIR` writes a shader for each pass, with the last one upright";
        host.warnings.push(warning.with_code(Code::InterfaceChanged).with_note(note));
    }
    Ok(Some(host))
}

fn damaged(file: &SourceFile, header: Range<usize>, error: &serde_json::Error) -> Diagnostic {
    let line = file.line(file.line_of(header.start) + error.line().saturating_sub(1));
    let problem = error.to_string();
    let problem = problem.split(" at line").next().unwrap_or_default();
    let span = file.span(line.start..line.start + file.text[line].trim_end().len());
    Diagnostic::error(span, format!("the ISF header is not valid JSON: {problem}")).with_code(Code::Syntax)
}

fn add_input(host: &mut Host, input: &Json) -> Result<(), String> {
    let name = input["NAME"].as_str().ok_or("an input of the ISF header has no `NAME`")?;
    let (ty, kind, lanes) = match input["TYPE"].as_str().unwrap_or_default() {
        "image" | "audio" | "audioFFT" => {
            host.variables.push(Variable::uniform(name.to_owned(), "sampler2D"));
            return Ok(());
        }
        "float" => ("float", ControlKind::Number, 1),
        "long" if input["VALUES"].is_array() => ("int", ControlKind::Choice, 1),
        "long" => ("int", ControlKind::Number, 1),
        "bool" => ("bool", ControlKind::Toggle, 1),
        "event" => ("bool", ControlKind::Event, 1),
        "point2D" => ("vec2", ControlKind::Point, 2),
        "color" => ("vec4", ControlKind::Color, 4),
        other => return Err(format!("the input `{name}` has the type `{other}`, which ISF does not have")),
    };
    let value = |key: &str| numbers(&input[key]).filter(|value| value.len() == lanes);
    let choices = numbers(&input["VALUES"]).map(|values| {
        let label = |index: usize| input["LABELS"][index].as_str().map_or(values[index].to_string(), str::to_owned);
        (0..values.len()).map(|index| (values[index], label(index))).collect()
    });
    let control = Control {
        label: input["LABEL"].as_str().map(str::to_owned),
        default: Some(value("DEFAULT").unwrap_or(vec![0.0; lanes])),
        min: value("MIN"),
        max: value("MAX"),
        choices,
        ..Control::new(kind)
    };
    host.controls.insert(name.to_owned(), control);
    let is_name = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    host.variables.push(Variable { is_always_declared: is_name, ..Variable::uniform(name.to_owned(), ty) });
    Ok(())
}

/// What hosts that had rectangle textures declared beside each image.
fn rectangle_macros(host: &Host, evidence: &Evidence) -> String {
    let mut macros = String::new();
    for Variable { name, .. } in host.variables.iter().filter(|variable| variable.ty == "sampler2D") {
        let size = format!("IMG_SIZE({name})");
        for (suffix, value) in
            [("imgRect", &format!("vec4(0.0, 0.0, {size})")[..]), ("imgSize", &size), ("flip", "false")]
        {
            if evidence.lacks(&format!("_{name}_{suffix}")) {
                macros += &format!("#define _{name}_{suffix} {value}\n");
            }
        }
    }
    macros
}
