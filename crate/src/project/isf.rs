//! An ISF filter with several passes: one shader, drawn once for each value of `PASSINDEX`.

use super::{Feed, FeedKind, Project, ProjectPass, Side, Target, size};
use crate::diagnostic::Diagnostic;
use crate::front::glsl::host::isf::{Header, HeaderPass};
use crate::input::Input;
use crate::options::Role;
use crate::source::Span;

const MAX_PASSES: usize = 64;

/// A project, if the files are a filter that draws to a texture. The compiler reports a damaged header.
pub(super) fn read(files: &[Input]) -> Result<Option<Project>, Diagnostic> {
    let header_of = |file: &Input| {
        let text = String::from_utf8_lossy(&file.bytes);
        Header::parse(&text[Header::find(&text)?]).ok()
    };
    let Some(header) = files.iter().find_map(header_of) else { return Ok(None) };
    let passes = header.passes();
    if passes.len() > MAX_PASSES {
        return Err(Diagnostic::limit(Span::NONE, format!("a filter can have at most {MAX_PASSES} passes")));
    }
    let feed = |name| Feed::new(name, FeedKind::Buffer, name);
    let mut feeds: Vec<Feed> = passes.iter().filter_map(|pass| pass.target).map(feed).collect();
    feeds.sort_by(|a, b| a.texture.cmp(&b.texture));
    feeds.dedup();
    if feeds.is_empty() {
        return Ok(None);
    }

    let mut project = Project::of_one(files);
    let whole = project.passes.remove(0);
    for (index, pass) in passes.iter().enumerate() {
        let target = pass.target.map(|name| target(name, pass, &header)).transpose()?;
        project.passes.push(ProjectPass {
            name: format!("pass-{index}"),
            role: Some(if target.is_some() { Role::Buffer } else { Role::Image }),
            feeds: feeds.clone(),
            target,
            set: [("PASSINDEX".to_owned(), index.to_string())].into(),
            ..whole.clone()
        });
    }
    Ok(Some(project))
}

fn target(name: &str, pass: &HeaderPass, header: &Header) -> Result<Target, Diagnostic> {
    let side = |expression: &Option<String>| match expression {
        None => Ok(Side::Share(1.0)),
        Some(expression) => size::side(expression, &|input| header.default_of(input)).ok_or_else(|| {
            Diagnostic::error(Span::NONE, format!("cannot work out the size `{expression}` of the target `{name}`"))
        }),
    };
    let size = [side(&pass.size[0])?, side(&pass.size[1])?];
    Ok(Target { name: name.to_owned(), size, float: pass.is_float, persistent: pass.is_persistent })
}
