//! Shaders that are wired together by textures: Shadertoy's tabs, or the passes of an ISF filter.
//!
//! A lone shader, or a vertex and a fragment shader, is a project of one pass.

mod export;
mod isf;
mod play;
mod size;
mod tabs;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[cfg(feature = "command")]
pub(crate) use self::tabs::read as read_tabs;
use crate::diagnostic::Diagnostic;
use crate::eval::{Filter, Wrap};
use crate::input::{Input, Tab};
use crate::options::{Channel, Options, Role, keywords};

/// Shadertoy's cube maps have this many texels a side.
const CUBE_SIDE: u32 = 1024;

/// Shaders, and the textures that they draw to and read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Project {
    /// As its author named it, if the input says.
    pub title: String,
    /// In the order in which they are drawn.
    pub passes: Vec<ProjectPass>,
    /// The sources of the passes.
    pub files: Vec<Input>,
    /// What comes before each of them.
    pub common: Option<Input>,
    /// What had to be assumed or left out.
    pub warnings: Vec<Diagnostic>,
}

/// One draw in each frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify), tsify(hashmap_as_object))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ProjectPass {
    /// `image`, `buffer-a` and so on. Its output has this name.
    pub name: String,
    /// Unknown for a lone shader.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
    /// The names of its one or two sources.
    pub files: Vec<String>,
    /// What its textures hold.
    pub feeds: Vec<Feed>,
    /// The texture that it draws to, if not the screen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
    /// Uniforms that are fixed for this pass, as in [`Options::set`].
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub set: BTreeMap<String, String>,
}

/// A texture that a pass draws to. It starts as zeros, and its rows go from the bottom up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Target {
    /// What a [`Feed`] calls it.
    pub name: String,
    /// Its width and height.
    pub size: [Side; 2],
    /// Whether it holds floats, and not bytes.
    pub float: bool,
    /// Whether it keeps its contents from one frame to the next.
    pub persistent: bool,
}

/// The width or the height of a target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum Side {
    /// This many times the picture's, rounded down.
    Share(f64),
    /// This many texels.
    Texels(u32),
}

keywords! {
    /// What kind of thing a texture holds. All but the first three are media, which the host has to supply.
    #[non_exhaustive]
    pub enum FeedKind {
        /// A pass's target.
        Buffer = "buffer",
        /// A pass's target with six faces.
        CubeBuffer = "cube-buffer",
        /// 256 keys by three rows: held, just pressed and toggled.
        Keyboard = "keyboard",
        Texture = "texture",
        Cubemap = "cubemap",
        Volume = "volume",
        Video = "video",
        Webcam = "webcam",
        /// 512 by two rows: the spectrum and the wave.
        Music = "music",
    }
}

/// What one texture of a pass holds, and how it is sampled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Feed {
    /// Its name in the shader, such as `iChannel0`.
    pub texture: String,
    /// What it holds.
    pub kind: FeedKind,
    /// The name of a [`Target`], or the path of the media.
    pub source: String,
    /// Between texels.
    pub filter: Filter,
    /// Past the edges.
    pub wrap: Wrap,
    /// Whether media are uploaded from the bottom row up.
    pub vflip: bool,
    /// Whether media are decoded from sRGB.
    pub srgb: bool,
}

impl Feed {
    /// With Shadertoy's defaults for a buffer.
    pub fn new(texture: impl Into<String>, kind: FeedKind, source: impl Into<String>) -> Feed {
        let (texture, source) = (texture.into(), source.into());
        Feed { texture, kind, source, filter: Filter::Linear, wrap: Wrap::Clamp, vflip: true, srgb: false }
    }
}

impl Project {
    /// The projects in some files. Only a list of Shadertoy's exports holds more than one.
    pub fn read(files: &[Input]) -> Result<Vec<Project>, Diagnostic> {
        if let [file] = files
            && export::is_export(file)
        {
            return export::read(file);
        }
        let project = match tabs::read(files)? {
            Some(project) => project,
            None => isf::read(files)?.unwrap_or_else(|| Project::of_one(files)),
        };
        Ok(vec![project])
    }

    /// One shader, or a vertex and a fragment shader.
    pub fn of_one(files: &[Input]) -> Project {
        let name = files.first().and_then(Input::stem).unwrap_or("shader").to_owned();
        let pass =
            ProjectPass { name, files: files.iter().map(|file| file.name.clone()).collect(), ..Default::default() };
        Project { passes: vec![pass], files: files.to_vec(), ..Project::default() }
    }

    /// The position of the pass whose picture is shown: the last that is no sound.
    pub fn shown(&self) -> usize {
        self.passes.iter().rposition(|pass| pass.role != Some(Role::Sound)).unwrap_or(0)
    }

    /// What to compile for a pass.
    pub fn sources(&self, pass: &ProjectPass) -> Vec<Input> {
        let file = |name: &String| self.files.iter().find(|file| file.name == *name).cloned();
        pass.files.iter().filter_map(file).collect()
    }
}

impl ProjectPass {
    fn of_tab(tab: Tab, file: &Input) -> ProjectPass {
        let target = |side| Some(Target { name: tab.name(), size: [side; 2], float: true, persistent: true });
        let target = match tab {
            Tab::Buffer(_) => target(Side::Share(1.0)),
            Tab::Cube => target(Side::Texels(CUBE_SIDE)),
            _ => None,
        };
        ProjectPass { name: tab.name(), role: tab.role(), files: vec![file.name.clone()], target, ..Default::default() }
    }

    /// The options for this pass, given those for the whole project.
    pub fn options(&self, mut options: Options) -> Options {
        options.in_project |= self.role.is_some();
        options.role = self.role.or(options.role);
        options.set.extend(self.set.clone());
        for (number, channel) in options.channels.iter_mut().enumerate() {
            *channel = match self.feeds.iter().find(|feed| feed.texture == format!("iChannel{number}")) {
                Some(Feed { kind: FeedKind::Cubemap | FeedKind::CubeBuffer, .. }) => Some(Channel::Cube),
                Some(Feed { kind: FeedKind::Volume, .. }) => Some(Channel::Volume),
                Some(_) => None,
                None => *channel,
            };
        }
        options
    }
}

impl Side {
    fn texels(self, picture: u32) -> u32 {
        match self {
            Side::Share(share) => ((f64::from(picture) * share) as u32).max(1),
            Side::Texels(count) => count.max(1),
        }
    }
}
