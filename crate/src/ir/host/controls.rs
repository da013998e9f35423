//! What a known host puts into a shader's uniforms.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::options::keywords;

keywords! {
    /// Where a uniform gets its value: from the user, or from the host itself.
    pub enum ControlKind {
        Number = "number",
        Toggle = "toggle",
        /// True for one frame.
        Event = "event",
        Choice = "choice",
        Color = "color",
        Point = "point",
        /// Seconds since the start.
        Time = "time",
        /// Seconds since the last frame.
        TimeDelta = "time-delta",
        Frame = "frame",
        /// Year, month, day and seconds.
        Date = "date",
        /// The target's width and height, and their reciprocals.
        TargetSize = "target-size",
        /// The same for a texture.
        TextureSize = "texture-size",
        /// Always its default.
        Fixed = "fixed",
    }
}

/// How a host sets one uniform.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Control {
    /// Where the value comes from.
    pub kind: ControlKind,
    /// What to call it in a user interface.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The reflection has it as the member's own.
    #[serde(skip)]
    pub default: Option<Vec<f64>>,
    /// The least value of each lane.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<Vec<f64>>,
    /// The greatest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<Vec<f64>>,
    /// The distance between values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<f64>,
    /// Each value with its label.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choices: Option<Vec<(f64, String)>>,
    /// The texture whose size it holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub texture: Option<String>,
}

impl Control {
    pub(crate) fn new(kind: ControlKind) -> Control {
        Control { kind, label: None, default: None, min: None, max: None, step: None, choices: None, texture: None }
    }

    pub(crate) fn fixed(value: &[f64]) -> Control {
        Control { default: Some(value.to_vec()), ..Control::new(ControlKind::Fixed) }
    }
}

/// The host that a shader was written for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct HostControls {
    pub name: &'static str,
    /// By the name of the uniform or of the block's member.
    pub controls: BTreeMap<String, Control>,
}
