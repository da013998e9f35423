//! Shadertoy's JSON: what its API gives, what the site exports, and lists of either.

use serde_json::Value as Json;

use super::{Feed, FeedKind, Project, ProjectPass};
use crate::diagnostic::{Code, Diagnostic};
use crate::eval::{Filter, Wrap};
use crate::input::{Input, Tab};
use crate::source::Span;

const MAX_BYTES: usize = 32 << 20;

/// What Buffers A to D are called by the site, and by the API.
const BUFFER_IDS: [(&str, u64); 4] = [("4dXGR8", 257), ("XsXGR8", 258), ("4sXGR8", 259), ("XdfGR8", 260)];
const CUBE_ID: (&str, u64) = ("4dX3Rr", 41);

fn json_text(file: &Input) -> &[u8] {
    file.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&file.bytes).trim_ascii_start()
}

pub(super) fn is_export(file: &Input) -> bool {
    let (text, key) = (json_text(file), b"\"renderpass\"");
    matches!(text.first(), Some(b'{' | b'[')) && text.windows(key.len()).any(|found| found == key)
}

pub(super) fn read(file: &Input) -> Result<Vec<Project>, Diagnostic> {
    let name = &file.name;
    if file.bytes.len() > MAX_BYTES {
        return Err(Diagnostic::limit(
            Span::NONE,
            format!("`{name}` is over the limit of {} MiB for an export", MAX_BYTES >> 20),
        ));
    }
    let damaged = |problem: String| {
        Diagnostic::error(Span::NONE, format!("the Shadertoy export `{name}` is damaged: {problem}"))
            .with_code(Code::Syntax)
    };
    let json: Json =
        serde_json::from_str(&String::from_utf8_lossy(json_text(file))).map_err(|error| damaged(error.to_string()))?;
    let list = json.as_array().or(json["shaders"].as_array()).map_or(std::slice::from_ref(&json), Vec::as_slice);
    if list.is_empty() {
        return Err(damaged("its list of shaders is empty".to_owned()));
    }
    list.iter().map(|shader| project(shader.get("Shader").unwrap_or(shader)).map_err(damaged)).collect()
}

fn project(shader: &Json) -> Result<Project, String> {
    let mut tabs = Vec::new();
    for pass in shader["renderpass"].as_array().ok_or("a shader has no list `renderpass`")? {
        let tab = tab_of(pass, &tabs)?;
        match tabs.iter().find(|&&(other, _)| other == tab) {
            // The site has saved some shaders with a pass twice.
            Some((_, earlier)) if *earlier == pass => {}
            Some(_) => return Err(format!("it has two passes for `{}`", tab.name())),
            None => tabs.push((tab, pass)),
        }
    }
    tabs.sort_by_key(|&(tab, _)| tab);

    let mut project =
        Project { title: shader["info"]["name"].as_str().unwrap_or_default().to_owned(), ..Project::default() };
    for &(tab, json) in &tabs {
        let code = json["code"].as_str().ok_or_else(|| format!("the pass `{}` has no `code`", tab.name()))?;
        let file = Input::new(format!("{}.glsl", tab.name()), code);
        if tab == Tab::Common {
            project.common = Some(file);
            continue;
        }
        let mut pass = ProjectPass::of_tab(tab, &file);
        for input in json["inputs"].as_array().into_iter().flatten() {
            let feed = feed(input, &tabs).map_err(|problem| format!("in the pass `{}`, {problem}", pass.name))?;
            let is_drawn = matches!(feed.kind, FeedKind::Buffer | FeedKind::CubeBuffer);
            if is_drawn && !tabs.iter().any(|(tab, _)| tab.name() == feed.source) {
                let (texture, source) = (&feed.texture, &feed.source);
                let message =
                    format!("`{texture}` of `{}` reads `{source}`, which no pass draws: it holds zeros", pass.name);
                project.warnings.push(Diagnostic::warning(Span::NONE, message));
            }
            pass.feeds.retain(|other| other.texture != feed.texture);
            pass.feeds.push(feed);
        }
        pass.feeds.sort_by(|a, b| a.texture.cmp(&b.texture));
        project.passes.push(pass);
        project.files.push(file);
    }
    if project.passes.is_empty() { Err("a shader has no pass that draws".to_owned()) } else { Ok(project) }
}

fn tab_of(pass: &Json, earlier: &[(Tab, &Json)]) -> Result<Tab, String> {
    match pass["type"].as_str().unwrap_or_default() {
        "image" => Ok(Tab::Image),
        "common" => Ok(Tab::Common),
        "sound" => Ok(Tab::Sound),
        "cubemap" => Ok(Tab::Cube),
        "buffer" => {
            let by_name = || Input::new(pass["name"].as_str()?, []).tab().filter(|tab| matches!(tab, Tab::Buffer(_)));
            let next_free = || (0..4).map(Tab::Buffer).find(|tab| earlier.iter().all(|(other, _)| other != tab));
            let tab = buffer_with_id(&pass["outputs"][0]["id"]).or_else(by_name).or_else(next_free);
            tab.ok_or_else(|| "it has more than four buffers".to_owned())
        }
        other => Err(format!("a pass has the type `{other}`, which Shadertoy does not have")),
    }
}

fn is_id(id: &Json, (text, number): (&str, u64)) -> bool {
    id == text || id == number || id.as_str().is_some_and(|id| id == number.to_string())
}

fn buffer_with_id(id: &Json) -> Option<Tab> {
    (0..4).find(|&index| is_id(id, BUFFER_IDS[usize::from(index)])).map(Tab::Buffer)
}

fn feed(input: &Json, tabs: &[(Tab, &Json)]) -> Result<Feed, String> {
    let channel =
        input["channel"].as_u64().filter(|&channel| channel < 4).ok_or("an input has no channel from 0 to 3")?;
    let text = |keys: [&str; 2]| keys.iter().find_map(|key| input[key].as_str()).unwrap_or_default();
    let (id, path) = (&input["id"], text(["filepath", "src"]));
    let drawn_by = tabs.iter().find(|(_, pass)| !id.is_null() && pass["outputs"][0]["id"] == *id).map(|&(tab, _)| tab);
    let (kind, source) = match text(["type", "ctype"]) {
        "buffer" => (FeedKind::Buffer, drawn_by.or(buffer_with_id(id)).map_or_else(|| id.to_string(), Tab::name)),
        "cubemap" if drawn_by == Some(Tab::Cube) || is_id(id, CUBE_ID) => (FeedKind::CubeBuffer, Tab::Cube.name()),
        "musicstream" | "mic" => (FeedKind::Music, path.to_owned()),
        other => {
            let kind = FeedKind::from_name(other)
                .ok_or_else(|| format!("channel {channel} has the unknown type `{other}`"))?;
            (kind, path.to_owned())
        }
    };
    let (sampler, usual) = (&input["sampler"], Feed::new(format!("iChannel{channel}"), kind, source));
    let flag = |key: &str| sampler[key].as_bool().or(sampler[key].as_str().map(|text| text == "true"));
    Ok(Feed {
        filter: sampler["filter"].as_str().and_then(Filter::from_name).unwrap_or(usual.filter),
        wrap: sampler["wrap"].as_str().and_then(Wrap::from_name).unwrap_or(usual.wrap),
        vflip: flag("vflip").unwrap_or(usual.vflip),
        srgb: flag("srgb").unwrap_or(usual.srgb),
        ..usual
    })
}
