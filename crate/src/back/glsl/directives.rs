//! The version, extensions and precisions.

use std::collections::BTreeSet;

use super::Glsl;
use super::qualifiers::precision_word;
use super::types::texture_type;
use crate::back::text::{Printer, Usage};
use crate::ir::{Builtin, Io, Layout, Scalar, Space, TextureKind, Type};
use crate::ops::{Effect, Op};
use crate::passes::glsl::layout::layout_of;
use crate::passes::glsl::target::innermost;

fn subgroup_extension(op: Op) -> &'static str {
    match op {
        Op::SubgroupElect => "GL_KHR_shader_subgroup_basic",
        Op::SubgroupAll | Op::SubgroupAny => "GL_KHR_shader_subgroup_vote",
        Op::SubgroupBallot | Op::SubgroupBroadcast | Op::SubgroupBroadcastFirst => "GL_KHR_shader_subgroup_ballot",
        Op::SubgroupShuffle | Op::SubgroupShuffleXor => "GL_KHR_shader_subgroup_shuffle",
        Op::SubgroupShuffleUp | Op::SubgroupShuffleDown => "GL_KHR_shader_subgroup_shuffle_relative",
        _ if op.def().combiner.is_some() => "GL_KHR_shader_subgroup_arithmetic",
        _ => "GL_KHR_shader_subgroup_quad",
    }
}

impl Printer<'_, Glsl> {
    pub(super) fn directives(&mut self, usage: &Usage) {
        if self.language.target.is_es {
            self.page.directive("#version 300 es");
        } else {
            self.page.directive("#version 450");
            self.extensions(usage).iter().for_each(|name| self.page.directive(&format!("#extension {name} : require")));
        }
        self.header(usage);
        self.precision_statements(usage);
    }

    fn precision_statements(&mut self, usage: &Usage) {
        let (is_es, defaults) = (self.language.target.is_es, self.language.defaults);
        let mut samplers = BTreeSet::new();
        for ty in usage.types.iter().filter(|_| is_es) {
            let Type::Texture(texture) = *ty else { continue };
            let is_shadow = texture.kind == TextureKind::Depth && !self.language.plain_depth.is_all;
            samplers.insert(texture_type("sampler", texture, is_shadow));
        }
        for (id, global) in self.module.globals.iter() {
            if let Type::Texture(texture) = global.ty
                && self.language.plain_depth.contains(id.into())
            {
                samplers.insert(texture_type("sampler", texture, false));
            }
        }
        let numbers = [("float".to_owned(), defaults.float), ("int".to_owned(), defaults.int)];
        self.page.blank_line();
        for (name, precision) in numbers.into_iter().chain(samplers.into_iter().map(|name| (name, None))) {
            if is_es || precision.is_some() {
                self.page.line(&format!("precision {} {name};", precision_word(precision)));
            }
        }
    }

    fn extensions(&self, usage: &Usage) -> BTreeSet<&'static str> {
        let module = self.module;
        let subgroup_ops = usage.ops.iter().filter(|op| op.def().effect == Effect::Subgroup);
        let mut names: BTreeSet<_> = subgroup_ops.map(|&op| subgroup_extension(op)).collect();
        let has_halves = usage.has_scalar(Scalar::F16);
        let has_builtin = |test: fn(Builtin) -> bool| {
            self.language.ports.iter().any(|port| matches!(port.io, Io::Builtin { builtin, .. } if test(builtin)))
        };
        let globals = || module.globals.iter().map(|(_, global)| global);
        let is_tight = |global: &crate::ir::Global| {
            global.ty.space() == Some(Space::Uniform)
                && global.resource().is_some_and(|resource| !resource.loose)
                && layout_of(module, global) == Some(Layout::Std430)
        };
        let has_textures = globals().any(|global| matches!(innermost(module, global.ty), Type::Texture(_)));
        let needs = [
            (has_halves, "GL_EXT_shader_explicit_arithmetic_types_float16"),
            (has_halves && !names.is_empty(), "GL_EXT_shader_subgroup_extended_types_float16"),
            (has_builtin(|builtin| builtin.name().contains("subgroup")), "GL_KHR_shader_subgroup_basic"),
            (has_builtin(|builtin| builtin == Builtin::ViewIndex), "GL_EXT_multiview"),
            (globals().any(is_tight), "GL_EXT_scalar_block_layout"),
            (has_textures && !self.language.target.combines_samplers, "GL_EXT_samplerless_texture_functions"),
            (self.language.has_null_initializer, "GL_EXT_null_initializer"),
        ];
        names.extend(needs.into_iter().filter_map(|(is_needed, name)| is_needed.then_some(name)));
        names
    }
}
