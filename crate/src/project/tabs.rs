//! Files that are named after Shadertoy's tabs. They do not say what their channels hold.

use super::{Feed, FeedKind, Project, ProjectPass};
use crate::diagnostic::Diagnostic;
use crate::input::{Input, Tab};
use crate::source::Span;

/// A project, if there is an Image tab and another. One file that is named after no tab can be the Image.
pub(crate) fn read(files: &[Input]) -> Result<Option<Project>, Diagnostic> {
    let mut tabs: Vec<(Tab, &Input)> = files.iter().filter_map(|file| Some((file.tab()?, file))).collect();
    let mut toys = files.iter().filter(|file| file.tab().is_none() && mentions(file, "mainImage"));
    if let (Some(only), None, false) = (toys.next(), toys.next(), tabs.iter().any(|&(tab, _)| tab == Tab::Image)) {
        tabs.push((Tab::Image, only));
    }
    tabs.sort_by_key(|&(tab, _)| tab);
    if tabs.len() < 2 || !tabs.iter().any(|&(tab, file)| tab == Tab::Image && mentions(file, "mainImage")) {
        return Ok(None);
    }
    if let Some([(tab, first), (_, second)]) = tabs.array_windows().find(|[first, second]| first.0 == second.0) {
        let message = format!("`{}` and `{}` are both named after the tab `{}`", first.name, second.name, tab.name());
        return Err(Diagnostic::error(Span::NONE, message));
    }

    let mut project = Project::default();
    let buffers: Vec<Tab> =
        tabs.iter().map(|&(tab, _)| tab).filter(|tab| matches!(tab, Tab::Buffer(_) | Tab::Cube)).collect();
    for &(tab, file) in &tabs {
        if tab == Tab::Common {
            project.common = Some(file.clone());
            continue;
        }
        let channels = buffers.iter().take(4).enumerate().map(|(number, &buffer)| {
            let kind = if buffer == Tab::Cube { FeedKind::CubeBuffer } else { FeedKind::Buffer };
            Feed::new(format!("iChannel{number}"), kind, buffer.name())
        });
        project.passes.push(ProjectPass { feeds: channels.collect(), ..ProjectPass::of_tab(tab, file) });
        project.files.push(file.clone());
    }
    let wiring: Vec<String> =
        project.passes[0].feeds.iter().map(|feed| format!("`{}` reads `{}`", feed.texture, feed.source)).collect();
    if !wiring.is_empty() {
        let message = format!("files do not say what their channels hold, so in every pass {}", wiring.join(", "));
        project
            .warnings
            .push(Diagnostic::warning(Span::NONE, message).with_note("`--feed image:0=buffer-b` changes one"));
    }
    Ok(Some(project))
}

fn mentions(file: &Input, word: &str) -> bool {
    file.bytes.windows(word.len()).any(|found| found == word.as_bytes())
}
