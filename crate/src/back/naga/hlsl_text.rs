//! Respells what naga writes for wgpu and Microsoft's compilers, so that other hosts and glslang take it too.

use rustc_hash::FxHashMap;

const HEAP_DECLARATIONS: [&str; 3] = [
    "SamplerState nagaSamplerHeap[",
    "SamplerComparisonState nagaComparisonSamplerHeap[",
    "StructuredBuffer<uint> nagaGroup",
];

pub fn make_portable(text: &str) -> String {
    let mut writer = Respeller::default();
    for line in text.lines().filter(|line| !HEAP_DECLARATIONS.iter().any(|start| line.starts_with(start))) {
        writer.line(line);
    }
    writer.text
}

#[derive(Default)]
struct Respeller<'a> {
    text: String,
    /// Where the last line outside all braces that can start a declaration begins.
    item_start: usize,
    previous: &'a str,
    /// The struct that wraps each array type.
    wrappers: FxHashMap<String, String>,
    /// What each `ZeroValue…` function returns.
    zeros: FxHashMap<&'a str, String>,
}

impl<'a> Respeller<'a> {
    fn line(&mut self, line: &'a str) {
        let previous = std::mem::replace(&mut self.previous, line);
        if line.starts_with(|first: char| first.is_alphabetic() || first == '[') && !previous.starts_with('[') {
            self.item_start = self.text.len();
        }
        let mut line = direct_sampler(line).unwrap_or_else(|| self.without_array_casts(line));
        let zero_function = previous.strip_suffix("() {").and_then(|head| head.rsplit(' ').next());
        if let (Some(name), Some(value)) = (zero_function, line.trim().strip_prefix("return ")) {
            self.zeros.insert(name, value.trim_end_matches(';').to_owned());
        }
        if line.starts_with("static ") {
            line = self.without_calls(&line);
        }
        self.text.extend([&line, "\n"]);
    }

    /// glslang cannot cast zero to an array, but it can to a struct that holds one.
    fn without_array_casts(&mut self, mut line: &str) -> String {
        let mut out = String::new();
        while let Some((before, after)) = line.split_once("])0")
            && let Some((before, ty)) = before.rsplit_once('(')
            && let Some((element, sizes)) = ty.split_once('[')
        {
            let name = format!("naga_zeros{}", self.wrappers.len());
            let name = self.wrappers.entry(ty.to_owned()).or_insert_with(|| {
                self.text.insert_str(self.item_start, &format!("struct {name} {{ {element} array[{sizes}]; }};\n"));
                name
            });
            out.extend([before, "((", name, ")0).array"]);
            line = after;
        }
        out + line
    }

    /// glslang takes a call in a global's initialiser for recursion, so there arrays are written as lists.
    fn without_calls(&self, line: &str) -> String {
        let Some((declaration, value)) = line.split_once(" = ") else { return line.to_owned() };
        let (mut out, mut closers) = (format!("{declaration} = "), Vec::new());
        let mut pieces = value.split_inclusive(['(', ')', ' ']);
        while let Some(piece) = pieces.next() {
            if let Some(callee) = piece.strip_suffix('(') {
                if let Some(zero) = self.zeros.get(callee) {
                    pieces.next();
                    out += zero;
                } else {
                    let is_list = callee.starts_with("Constructarray");
                    closers.push(if is_list { " }" } else { ")" });
                    out += if is_list { "{ " } else { piece };
                }
            } else if let Some(last) = piece.strip_suffix(')') {
                out.extend([last, closers.pop().unwrap_or(")")]);
            } else {
                out += piece;
            }
        }
        out
    }
}

/// naga reaches samplers through a heap and an index buffer, as wgpu binds them. Other hosts expect a register each.
fn direct_sampler(line: &str) -> Option<String> {
    let (declaration, lookup) = line.strip_prefix("static const Sampler")?.split_once(" = ")?;
    let (group, register) = lookup.split_once("[nagaGroup")?.1.split_once("SamplerIndexArray[")?;
    Some(format!("Sampler{declaration} : register(s{}, space{group});", register.strip_suffix("]];")?))
}
