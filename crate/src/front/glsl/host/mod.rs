//! The programs that shaders are written for. Each adds declarations, and some an entry point, that its shaders lack.
//!
//! A host is one file with a `recognise` function, listed in [`HOSTS`].

mod evidence;
pub(crate) mod isf;
mod retroarch;
mod sandbox;
pub(crate) mod shadertoy;
mod three;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

pub(super) use evidence::Evidence;

use super::dialect::Version;
use crate::diagnostic::Diagnostic;
use crate::ir::{Control, ControlKind, GlobalKind, HostControls, Module, Type};
use crate::options::Stage;

/// Gives the name of a uniform, and its control.
type ReadControl = fn(&str) -> Option<(String, Control)>;
type Recognise = fn(&Evidence) -> Result<Option<Host>, Diagnostic>;

/// The first that recognises a shader is its host.
const HOSTS: &[Recognise] =
    &[isf::recognise, retroarch::recognise, shadertoy::recognise, three::recognise, sandbox::recognise];

/// What a host does around a shader's own text.
#[derive(Default)]
pub(crate) struct Host {
    /// As the reflection names it. Empty for a shader that has no host.
    pub name: &'static str,
    /// As messages name it.
    pub title: &'static str,
    /// The GLSL that it compiles, where that is not what the text suggests.
    pub version: Option<Version>,
    /// Whether one file holds both stages, each after its `#pragma stage`.
    pub has_sections: bool,
    /// GLSL before the shader: for one stage, or for all.
    pub preludes: Vec<(Option<Stage>, String)>,
    /// GLSL after the shader, which wraps its entry point.
    pub epilogue: Option<String>,
    /// A shader's own declaration of one of these wins.
    pub variables: Vec<Variable>,
    /// How it sets uniforms, by their names.
    pub controls: BTreeMap<String, Control>,
    /// The same for names that follow a pattern.
    pub control_named: Option<fn(&str) -> Option<Control>>,
    /// Reads a control from what follows a `#pragma`.
    pub control_in_pragma: Option<ReadControl>,
    /// Whether the shader draws to a texture, whatever its role.
    pub draws_to_texture: bool,
    pub warnings: Vec<Diagnostic>,
}

/// A uniform or an attribute that a host declares.
#[derive(Clone)]
pub(crate) struct Variable {
    pub name: Cow<'static, str>,
    /// As GLSL spells it.
    pub ty: &'static str,
    /// If it is an array.
    pub length: Option<u32>,
    pub is_attribute: bool,
    /// Whether it is there even if the shader does not use it. Otherwise it comes into being at its first use.
    pub is_always_declared: bool,
}

impl Variable {
    pub(super) fn uniform(name: impl Into<Cow<'static, str>>, ty: &'static str) -> Variable {
        Variable { name: name.into(), ty, length: None, is_attribute: false, is_always_declared: false }
    }

    fn attribute(name: &'static str, ty: &'static str) -> Variable {
        Variable { is_attribute: true, ..Variable::uniform(name, ty) }
    }
}

impl Host {
    pub(super) fn of(evidence: &Evidence) -> Result<Host, Diagnostic> {
        let found = HOSTS.iter().find_map(|recognise| recognise(evidence).transpose());
        found.unwrap_or_else(|| Ok(Host::default()))
    }

    /// Records how the uniforms of a finished module are set.
    pub(super) fn describe<'t>(&self, module: &mut Module, pragmas: impl Iterator<Item = &'t str>) {
        let mut controls = self.controls.clone();
        if let Some(read) = self.control_in_pragma {
            controls.extend(pragmas.filter_map(read));
        }
        if let Some(control_named) = self.control_named {
            for name in uniform_names(module) {
                if let Some(control) = control_named(name) {
                    controls.entry(name.to_owned()).or_insert(control);
                }
            }
        }
        for id in module.globals.ids() {
            let control = controls.get(&module[module.globals[id].name]);
            if control.is_some_and(|control| control.kind == ControlKind::TargetSize)
                && let GlobalKind::Resource(resource) = &mut module.globals[id].kind
            {
                resource.is_target_size = resource.loose;
            }
        }
        if !controls.is_empty() {
            module.settings.host = Some(Arc::new(HostControls { name: self.name, controls }));
        }
    }
}

/// Those of loose uniforms, and of the members of blocks.
fn uniform_names(module: &Module) -> Vec<&str> {
    let mut names = Vec::new();
    for (_, global) in module.globals.iter().filter(|(_, global)| global.resource().is_some()) {
        match global.ty.pointee() {
            Some(Type::Struct(id)) => names.extend(module.types[id].members.iter().map(|member| &module[member.name])),
            Some(_) => names.push(&module[global.name]),
            None => {}
        }
    }
    names
}
