//! Variables that are there without being declared: GLSL's `gl_` names and those of the shader's host.
//! Each comes into being where it is first used.

use super::operand::{Operand, Values};
use super::scope::Entity;
use super::{Context, Lowered, Reported, plain_type};
use crate::front::glsl::dialect::{Since, Version};
use crate::front::glsl::host;
use crate::front::glsl::syntax::ast::{ExprKind, InterfaceBlock, Name, Qualifiers};
use crate::front::glsl::syntax::literal::Literal;
use crate::front::glsl::syntax::words::Qualifier;
use crate::ir::{Build, Builtin, Io, Length, Scalar, Type};
use crate::ops::Op;
use crate::options::Stage::{Compute, Fragment, Vertex};
use crate::options::{Origin, Stage};

pub(crate) const VEC2: Type = Type::Vector(Scalar::F32, 2);
pub(crate) const VEC4: Type = Type::Vector(Scalar::F32, 4);
const UVEC3: Type = Type::Vector(Scalar::U32, 3);
const DRAW_BUFFERS: u32 = 8;
const CLIP_DISTANCES: u32 = 8;

type Availability = fn(Version) -> bool;
const ANY: Availability = |_| true;
const MODERN: Availability = |version| version.has(Since::MODERN);
const OPENGL: Availability = |version| version.has(Since::MODERN) && !version.vulkan;
const VULKAN: Availability = |version| version.vulkan;
const RECENT: Availability = |version| version.has(Since(310, 150));
const LEGACY: Availability = Version::has_legacy;

/// Name, stage (`None` for several), what it is connected to, type, and the versions that have it.
type Entry = (&'static str, Option<Stage>, Builtin, Type, Availability);

const INPUTS: &[Entry] = &[
    ("gl_FragCoord", Some(Fragment), Builtin::Position, VEC4, ANY),
    ("gl_FrontFacing", Some(Fragment), Builtin::FrontFacing, Type::BOOL, ANY),
    ("gl_PointCoord", Some(Fragment), Builtin::PointCoord, VEC2, ANY),
    ("gl_SampleID", Some(Fragment), Builtin::SampleIndex, Type::I32, RECENT),
    ("gl_SampleMaskIn", Some(Fragment), Builtin::SampleMask, Type::I32, RECENT),
    ("gl_PrimitiveID", Some(Fragment), Builtin::PrimitiveIndex, Type::I32, RECENT),
    ("gl_VertexID", Some(Vertex), Builtin::VertexIndex, Type::I32, OPENGL),
    ("gl_InstanceID", Some(Vertex), Builtin::InstanceIndex, Type::I32, OPENGL),
    ("gl_VertexIndex", Some(Vertex), Builtin::VertexIndex, Type::I32, VULKAN),
    ("gl_InstanceIndex", Some(Vertex), Builtin::InstanceIndex, Type::I32, VULKAN),
    ("gl_ViewIndex", None, Builtin::ViewIndex, Type::I32, VULKAN),
    ("gl_GlobalInvocationID", Some(Compute), Builtin::GlobalInvocationId, UVEC3, ANY),
    ("gl_LocalInvocationID", Some(Compute), Builtin::LocalInvocationId, UVEC3, ANY),
    ("gl_LocalInvocationIndex", Some(Compute), Builtin::LocalInvocationIndex, Type::U32, ANY),
    ("gl_WorkGroupID", Some(Compute), Builtin::WorkgroupId, UVEC3, ANY),
    ("gl_NumWorkGroups", Some(Compute), Builtin::NumWorkgroups, UVEC3, ANY),
    ("gl_SubgroupID", Some(Compute), Builtin::SubgroupId, Type::U32, RECENT),
    ("gl_NumSubgroups", Some(Compute), Builtin::NumSubgroups, Type::U32, RECENT),
    ("gl_SubgroupSize", None, Builtin::SubgroupSize, Type::U32, RECENT),
    ("gl_SubgroupInvocationID", None, Builtin::SubgroupInvocationId, Type::U32, RECENT),
];

const OUTPUTS: &[Entry] = &[
    ("gl_Position", Some(Vertex), Builtin::Position, VEC4, ANY),
    ("gl_PointSize", Some(Vertex), Builtin::PointSize, Type::F32, ANY),
    ("gl_ClipDistance", Some(Vertex), Builtin::ClipDistances, Type::F32, MODERN),
    ("gl_FragDepth", Some(Fragment), Builtin::FragDepth, Type::F32, |version| version.has(Since(300, 110))),
    ("gl_FragDepthEXT", Some(Fragment), Builtin::FragDepth, Type::F32, LEGACY),
    ("gl_SampleMask", Some(Fragment), Builtin::SampleMask, Type::I32, RECENT),
];

/// WebGPU's default limits, where it has one to match.
const LIMITS: &[(&str, u32)] = &[
    ("gl_MaxDrawBuffers", DRAW_BUFFERS),
    ("gl_MaxClipDistances", CLIP_DISTANCES),
    ("gl_MaxVertexAttribs", 16),
    ("gl_MaxVaryingVectors", 16),
    ("gl_MaxVertexOutputVectors", 16),
    ("gl_MaxFragmentInputVectors", 16),
    ("gl_MaxTextureImageUnits", 16),
    ("gl_MaxVertexTextureImageUnits", 16),
    ("gl_MaxCombinedTextureImageUnits", 32),
    ("gl_MaxVertexUniformVectors", 4096),
    ("gl_MaxFragmentUniformVectors", 4096),
];

impl<'a> Context<'a> {
    /// Whether a bound name stands at a use, not at a declaration.
    pub(super) fn is_predefined(&self, name: Name) -> bool {
        self.usage.mentions.any_within(name.symbol, name.extent())
    }

    pub(super) fn predefined_variable(&mut self, name: Name) -> Lowered<Operand> {
        if self.text(name) == "gl_WorkGroupSize" && self.stage == Compute {
            let one = self.tables().number(Type::U32, 1.0);
            let sizes: Values = self.interface.workgroup_size.iter().map(|size| size.unwrap_or(one)).collect();
            return Ok(Operand::Value(self.spell(Op::Construct, UVEC3, &sizes)));
        }
        let Some(operand) = self.predefine(self.text(name)) else {
            let of_host = self.host.variables.iter().map(|variable| &*variable.name);
            let builtins: Vec<&str> =
                INPUTS.iter().chain(OUTPUTS).map(|entry| entry.0).chain(["gl_FragColor"]).chain(of_host).collect();
            let fits = |entity: &Entity| matches!(entity, Entity::Variable(_) | Entity::Member(..));
            let reported = self.unknown(name, "variable", fits, builtins.into_iter());
            self.scopes.bind(name, Entity::Broken);
            return Err(reported);
        };
        self.scopes.bind_global(name, operand.clone().map_or(Entity::Broken, Entity::Variable));
        operand
    }

    /// The operand of a built-in variable that lowering itself needs.
    pub(super) fn builtin_variable(&mut self, name: &str) -> Lowered<Operand> {
        self.predefine(name).unwrap_or(Err(Reported))
    }

    fn predefine(&mut self, name: &str) -> Option<Lowered<Operand>> {
        for (table, is_output) in [(INPUTS, false), (OUTPUTS, true)] {
            if let Some(entry) = table.iter().find(|entry| entry.0 == name) {
                return Some(self.connected_variable(entry, is_output));
            }
        }
        if let Some((_, limit)) = LIMITS.iter().find(|entry| entry.0 == name) {
            return Some(Ok(Operand::Value(self.tables().index(*limit as usize))));
        }
        match name {
            "gl_FragColor" | "gl_FragData" if self.stage != Fragment || !self.version.has_legacy() => None,
            "gl_FragColor" => Some(Ok(self.stage_variable("fragColor", VEC4, true, Io::location(0)))),
            "gl_FragData" => Some(self.draw_buffers()),
            _ if let Some((_, operand)) = self.host_variables.iter().find(|it| it.0 == name) => {
                Some(Ok(operand.clone()))
            }
            _ => self.host_variable(self.host.variables.iter().find(|variable| variable.name == name)?),
        }
    }

    fn connected_variable(&mut self, &(name, stage, builtin, ty, exists): &Entry, is_output: bool) -> Lowered<Operand> {
        if stage.is_some_and(|stage| stage != self.stage) {
            return Err(self.fail(format!("a {} shader does not have `{name}`", self.stage.name())));
        }
        if !exists(self.version) {
            let error = self.error(format!("{} does not have `{name}`", self.version));
            let mut twins = INPUTS
                .iter()
                .chain(OUTPUTS)
                .filter(|other| other.2 == builtin && other.3 == ty && other.4(self.version));
            return Err(self.report(
                twins.next().into_iter().fold(error, |error, twin| error.with_note(format!("it has `{}`", twin.0))),
            ));
        }
        let ty = if builtin == Builtin::ClipDistances {
            self.array_of(ty, Length::Fixed(self.clip_distance_count()))?
        } else {
            ty
        };
        let io = Io::builtin(builtin);
        let existing =
            self.interface.variables.iter().find(|variable| variable.io == io && variable.is_output == is_output);
        let operand = match existing.map(|variable| super::operand::Place::new(variable.global, ty)) {
            Some(place) => Operand::Place(super::operand::Place { fixed: (!is_output).then_some("an input"), ..place }),
            None => self.stage_variable(
                if name == "gl_FragCoord" { "frag_coord" } else { builtin.name() },
                ty,
                is_output,
                io,
            ),
        };
        match builtin {
            Builtin::SampleMask => Ok(Operand::Parts(self.array_of(ty, Length::Fixed(1))?, [operand].into())),
            _ => Ok(operand),
        }
    }

    /// As declared, or else as many as the literal indices reach.
    fn clip_distance_count(&self) -> u32 {
        let reach = |expr: &crate::front::glsl::syntax::ast::Expr| {
            let ExprKind::Index(base, index) = expr.kind else { return None };
            let ExprKind::Name(name) = self.ast[base].kind else { return None };
            (self.text(name) == "gl_ClipDistance").then(|| match self.ast[index].kind {
                ExprKind::Literal(Literal::Int(at @ 0..8)) => at as u32 + 1,
                _ => CLIP_DISTANCES,
            })
        };
        self.interface
            .clip_distances
            .or_else(|| self.ast.exprs.iter().filter_map(reach).max())
            .unwrap_or(CLIP_DISTANCES)
    }

    fn draw_buffers(&mut self) -> Lowered<Operand> {
        let buffers = (0..DRAW_BUFFERS).map(|at| {
            let operand = self.stage_variable(&format!("fragData{at}"), VEC4, true, Io::location(at));
            self.amend_last_variable(|variable| (variable.is_placed, variable.is_optional) = (true, true));
            operand
        });
        let buffers = buffers.collect();
        Ok(Operand::Parts(self.array_of(VEC4, Length::Fixed(DRAW_BUFFERS))?, buffers))
    }

    /// Adds the host's variables that are always there, but for those that the shader declares itself.
    pub(super) fn declare_host_variables(&mut self) {
        for variable in self.host.variables.iter().filter(|variable| variable.is_always_declared) {
            let mut declared = self.ast.items.iter().flat_map(|item| item.names());
            if !declared.any(|name| self.text(name) == variable.name)
                && let Some(Ok(operand)) = self.host_variable(variable)
            {
                self.host_variables.push((&variable.name, operand));
            }
        }
    }

    fn host_variable(&mut self, variable: &'a host::Variable) -> Option<Lowered<Operand>> {
        let (name, title) = (&variable.name, self.host.title);
        let mut ty = plain_type(variable.ty).or_else(|| Some(self.opaque_type(variable.ty)?.0))?;
        if let Some(length) = variable.length {
            ty = self.program.module.types.array(ty, Length::Fixed(length));
        }
        match (variable.is_attribute, self.stage) {
            (true, Vertex) => {
                self.remark(|_| format!("`{name}` is one of {title}'s attributes"));
                Some(Ok(self.stage_variable(name, ty, false, Io::location(0))))
            }
            (true, _) => None,
            (false, _) => {
                self.remark(|_| format!("`{name}` is one of {title}'s uniforms"));
                Some(self.loose_uniform(name, ty, None))
            }
        }
    }

    /// Takes a declaration such as `layout(origin_upper_left) in vec4 gl_FragCoord;`.
    pub(super) fn redeclares_builtin(&mut self, qualifiers: &Qualifiers, name: Name, ty: Lowered<Type>) -> bool {
        match self.text(name) {
            "gl_FragCoord" => {
                self.check_qualifiers(
                    qualifiers,
                    "`gl_FragCoord`",
                    |_| true,
                    &["origin_upper_left", "pixel_center_integer"],
                );
                self.interface.has_integer_pixel_centers |= self.has_layout(qualifiers, "pixel_center_integer");
                if self.has_layout(qualifiers, "origin_upper_left") && self.options.origin.is_none() {
                    self.program.module.settings.origin = Origin::TopLeft;
                }
            }
            "gl_Position" => self.interface.is_position_invariant |= qualifiers.has(Qualifier::Invariant),
            "gl_ClipDistance" => {
                self.interface.clip_distances =
                    ty.ok().and_then(|ty| self.module().types.part_count(ty)).map(|count| count as u32);
            }
            "gl_FragDepth" | "gl_PointSize" | "gl_CullDistance" => {}
            _ => return false,
        }
        true
    }

    pub(super) fn redeclare_per_vertex(&mut self, block: &InterfaceBlock) {
        if !block.qualifiers.has(Qualifier::Out) || block.instance.is_some() {
            self.unsupported("geometry or tessellation shaders");
        }
        for member in &block.members {
            let base = self.type_of_spec(&member.ty);
            for declarator in &member.declarators {
                let ty = base.and_then(|base| self.with_sizes(base, &declarator.sizes));
                if !self.redeclares_builtin(&member.qualifiers, declarator.name, ty) {
                    self.fail_at(
                        declarator.extent,
                        format!("`gl_PerVertex` has no member `{}`", self.text(declarator.name)),
                    );
                }
            }
        }
    }
}
