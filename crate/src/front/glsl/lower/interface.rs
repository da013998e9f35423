//! A stage's inputs and outputs. Each is lowered as a private variable, which the entry point later connects.

use super::operand::{Operand, Place};
use super::resource::{BLOCK_LAYOUTS, BlockStyle};
use super::scope::Entity;
use super::types::Field;
use super::{Context, Lowered};
use crate::diagnostic::Diagnostic;
use crate::front::glsl::dialect::Since;
use crate::front::glsl::limits::MAX_LOCATIONS;
use crate::front::glsl::syntax::ast::{InterfaceBlock, Name, Qualifiers};
use crate::front::glsl::syntax::words::Qualifier;
use crate::ir::{
    Build, GlobalId, GlobalKind, Initializer, Interpolation, Io, Location, Sampling, Scalar, Space, StructType, Type,
    Value,
};
use crate::options::Stage;
use crate::source::Span;

const SIZE_LAYOUTS: [[&str; 2]; 3] =
    [["local_size_x", "local_size_x_id"], ["local_size_y", "local_size_y_id"], ["local_size_z", "local_size_z_id"]];

#[derive(Clone)]
pub(crate) struct Variable {
    pub global: GlobalId,
    pub ty: Type,
    pub is_output: bool,
    pub io: Io,
    /// Whether the number in `io` is settled.
    pub is_placed: bool,
    /// Whether it is left out if nothing uses it.
    pub is_optional: bool,
    /// What the other stage knows it by: its name, after that of its block.
    pub key: String,
    pub span: Span,
}

impl Variable {
    pub(crate) fn location(&self) -> Option<Location> {
        if let Io::Location(location) = self.io { Some(location) } else { None }
    }
}

#[derive(Default)]
pub(crate) struct Interface {
    pub variables: Vec<Variable>,
    pub workgroup_size: [Option<Value>; 3],
    pub early_depth_test: bool,
    /// `gl_FragCoord` is a pixel's corner, not its centre.
    pub has_integer_pixel_centers: bool,
    pub is_position_invariant: bool,
    pub clip_distances: Option<u32>,
    /// For uniform blocks, then for buffers.
    pub block_styles: [BlockStyle; 2],
}

fn is_varying_qualifier(qualifier: Qualifier) -> bool {
    use Qualifier::*;
    !matches!(qualifier, Const | InOut | Uniform | Buffer | Shared | Memory | ReadOnly | WriteOnly)
}

impl Context<'_> {
    pub(super) fn stage_variable(&mut self, name: &str, ty: Type, is_output: bool, io: Io) -> Operand {
        let global = self.add_global(name, Type::pointer(Space::Private, ty), GlobalKind::Variable, None);
        let (key, span) = (name.to_owned(), self.span());
        self.interface.variables.push(Variable {
            global,
            ty,
            is_output,
            io,
            is_placed: false,
            is_optional: false,
            key,
            span,
        });
        Operand::Place(Place { fixed: (!is_output).then_some("an input"), ..Place::new(global, ty) })
    }

    /// A variable that is `in`, `out`, `attribute` or `varying`.
    pub(super) fn varying(&mut self, qualifiers: &Qualifiers, name: Name, ty: Type) -> Lowered<Operand> {
        self.check_qualifiers(qualifiers, "an input or output", is_varying_qualifier, &["location", "index"]);
        let is_output = self.direction(qualifiers)?;
        let mut next = self.layout_number(qualifiers, "location");
        self.varying_parts(self.text(name), "", ty, is_output, &[qualifiers], &mut next)
    }

    pub(super) fn varying_block(&mut self, block: &InterfaceBlock, fields: Vec<Field>) -> Lowered<Operand> {
        self.require(Since(310, 150), "`in` and `out` blocks");
        self.check_qualifiers(&block.qualifiers, "a block", is_varying_qualifier, &["location"]);
        let is_output = self.direction(&block.qualifiers)?;
        if block.instance.as_ref().is_some_and(|instance| !instance.sizes.is_empty()) {
            return Err(self.unsupported("arrays of `in` or `out` blocks, which geometry and tessellation shaders use"));
        }
        self.remark(|this| format!("`{}` is flattened into a variable for each member", this.text(block.name)));
        let (mut next, prefix) =
            (self.layout_number(&block.qualifiers, "location"), format!("{}.", self.text(block.name)));
        let parts = fields.iter().map(|Field { member, declaration, declarator }| {
            let own = &declaration.qualifiers;
            self.check_qualifiers(own, "a block's member", is_varying_qualifier, &["location"]);
            next = self.layout_number(own, "location").or(next);
            let name = self.text(declarator.name);
            let part = self.at(declarator.extent, |this| {
                this.varying_parts(name, &prefix, member.ty, is_output, &[own, &block.qualifiers], &mut next)
            })?;
            self.attach_comment(&part, member.comment);
            self.apply_qualifiers(&part, own);
            if block.qualifiers.has(Qualifier::Precise) {
                self.make_precise(&part);
            }
            Ok(part)
        });
        let parts = parts.collect::<Lowered<_>>()?;
        let (name, members) = (self.symbol(block.name), fields.into_iter().map(|field| field.member).collect());
        Ok(Operand::Parts(self.structure(StructType { name, members, size: None, comment: None })?, parts))
    }

    /// Whether the qualifiers make an output.
    fn direction(&mut self, qualifiers: &Qualifiers) -> Lowered<bool> {
        let storage = qualifiers.storage();
        if matches!(storage, Some(Qualifier::In | Qualifier::Out)) {
            self.require(Since::MODERN, "`in` and `out` globals: it has `attribute` and `varying`");
        } else if !self.version.has_legacy() {
            self.fail(format!("{} does not have `attribute` or `varying`: write `in` or `out`", self.version));
        }
        match (self.stage, storage) {
            (Stage::Compute, _) => Err(self.fail("a compute shader has no inputs or outputs of its own")),
            (Stage::Fragment, Some(Qualifier::Attribute)) => {
                Err(self.fail("only a vertex shader can have an `attribute`"))
            }
            (stage, _) => {
                Ok(storage == Some(Qualifier::Out) || (storage == Some(Qualifier::Varying) && stage == Stage::Vertex))
            }
        }
    }

    /// `next` is the location of the first part, if the source gives one.
    fn varying_parts(
        &mut self,
        name: &str,
        prefix: &str,
        ty: Type,
        is_output: bool,
        qualifiers: &[&Qualifiers],
        next: &mut Option<u32>,
    ) -> Lowered<Operand> {
        self.check_data(ty, "an input or output")?;
        let has = |qualifier| qualifiers.iter().any(|written| written.has(qualifier));
        let is_interpolated = is_output == (self.stage == Stage::Vertex);
        let blend_source = self.layout_number(qualifiers[0], "index");
        self.split(name, ty, &|this, ty| matches!(this.innermost(ty), Type::Struct(_)), &mut |this, name, ty| {
            let scalar = this.innermost(ty).scalar().unwrap_or(Scalar::F32);
            if scalar == Scalar::Bool {
                return Err(this.fail("an input or output cannot hold a `bool`"));
            }
            if scalar.is_integer() && is_interpolated && !has(Qualifier::Flat) && (!is_output || this.version.es) {
                this.fail(format!("`{name}` is an integer, so it must be `flat`"));
            }
            let modes = [
                (has(Qualifier::Flat) || scalar.is_integer(), Interpolation::Flat),
                (has(Qualifier::NoPerspective), Interpolation::Linear),
            ];
            let interpolation = modes.into_iter().find_map(|(holds, mode)| (holds && is_interpolated).then_some(mode));
            let places = [(Qualifier::Centroid, Sampling::Centroid), (Qualifier::Sample, Sampling::Sample)];
            let sampling = places.into_iter().find_map(|(qualifier, place)| has(qualifier).then_some(place));
            let sampling = sampling.filter(|_| is_interpolated && interpolation != Some(Interpolation::Flat));
            let interpolation = interpolation.or(sampling.map(|_| Interpolation::Perspective));
            let location = Location { location: next.unwrap_or(0), interpolation, sampling, blend_source };
            let operand = this.stage_variable(name, ty, is_output, Io::Location(location));
            this.amend_last_variable(|variable| {
                (variable.is_placed, variable.key) = (next.is_some(), [prefix, name].concat())
            });
            *next = next.map(|location| location.saturating_add(this.module().types.locations(ty)));
            Ok(operand)
        })
    }

    pub(super) fn amend_last_variable(&mut self, amend: impl FnOnce(&mut Variable)) {
        self.interface.variables.last_mut().map(amend);
    }

    /// Gives each variable without a location the lowest that is free. Varyings go by name, so that two stages agree
    /// whatever their order of declaration. Attributes and colour outputs go by that order, which the host can see.
    pub(super) fn assign_locations(&mut self, variables: &mut [Variable]) {
        // Only the second source of dual-source blending shares its location.
        let mut owners: Vec<Option<Span>> = vec![None; MAX_LOCATIONS as usize];
        let (placed, mut unplaced): (Vec<_>, Vec<_>) = variables.iter_mut().partition(|variable| variable.is_placed);
        if unplaced.first().is_some_and(|variable| variable.is_output == (self.stage == Stage::Vertex)) {
            unplaced.sort_by(|a, b| a.key.cmp(&b.key));
        }
        let is_dual = placed.iter().any(|variable| variable.location().is_some_and(|at| at.blend_source == Some(1)));
        for variable in placed.into_iter().chain(unplaced) {
            let Io::Location(at) = &mut variable.io else { continue };
            at.blend_source = is_dual.then(|| at.blend_source.unwrap_or(0));
            let count = self.module().types.locations(variable.ty).max(1) as usize;
            let free = || owners.windows(count).position(|run| run.iter().all(Option::is_none)).unwrap_or(owners.len());
            let first = if variable.is_placed { at.location as usize } else { free() };
            at.location = first as u32;
            let error = match owners.get_mut(first..first.saturating_add(count)) {
                _ if at.blend_source == Some(1) => continue,
                None => Diagnostic::error(
                    variable.span,
                    format!("`{}` does not fit in {MAX_LOCATIONS} locations", variable.key),
                ),
                Some(run) => match run.iter_mut().find_map(|owner| owner.replace(variable.span)) {
                    Some(other) => Diagnostic::error(variable.span, format!("location {first} is used twice"))
                        .with_label(other, "first used here"),
                    None => continue,
                },
            };
            self.report(error);
        }
    }

    /// A declaration of qualifiers alone, for the stage or for variables that exist.
    pub(super) fn qualify(&mut self, qualifiers: &Qualifiers, names: &[Name]) {
        match qualifiers.storage() {
            Some(storage @ (Qualifier::Uniform | Qualifier::Buffer)) => {
                self.check_qualifiers(qualifiers, "a default", Qualifier::is_storage, BLOCK_LAYOUTS);
                let at = usize::from(storage == Qualifier::Buffer);
                self.interface.block_styles[at] = self.block_style(qualifiers, self.interface.block_styles[at]);
            }
            _ if names.is_empty() => self.stage_layout(qualifiers),
            _ => {}
        }
        for &name in names {
            if qualifiers.has(Qualifier::Precise) {
                let variable = match self.scopes.get(name.symbol).map(|binding| &binding.entity) {
                    Some(Entity::Variable(operand)) => Some(operand.clone()),
                    Some(_) => None,
                    None => self.predefined_variable(name).ok(),
                };
                variable.iter().for_each(|operand| self.make_precise(operand));
            }
            if self.text(name) == "gl_Position" {
                self.interface.is_position_invariant |= qualifiers.has(Qualifier::Invariant);
            } else if !matches!(
                self.scopes.get(name.symbol).map(|binding| &binding.entity),
                Some(Entity::Variable(_) | Entity::Broken)
            ) {
                _ = self.predefined_variable(name);
            }
        }
    }

    fn stage_layout(&mut self, qualifiers: &Qualifiers) {
        let (what, layouts) = match self.stage {
            Stage::Compute => ("a compute shader", SIZE_LAYOUTS.as_flattened()),
            Stage::Fragment => ("a fragment shader", &["early_fragment_tests"][..]),
            Stage::Vertex => ("a vertex shader", &[][..]),
        };
        self.check_qualifiers(
            qualifiers,
            what,
            |qualifier| matches!(qualifier, Qualifier::In | Qualifier::Out),
            layouts,
        );
        self.interface.early_depth_test |= self.has_layout(qualifiers, "early_fragment_tests");
        for (axis, [fixed, specialized]) in SIZE_LAYOUTS.into_iter().enumerate() {
            let (size, id) = (self.layout_number(qualifiers, fixed), self.layout_number(qualifiers, specialized));
            if size == Some(0) {
                self.fail(format!("`{fixed}` must be at least 1"));
            }
            if size.or(id).is_some() {
                let size = self.tables().number(Type::U32, size.unwrap_or(1).into());
                let value =
                    id.map_or(size, |id| self.add_override(fixed, Some(id), Initializer::of(size), size).into());
                self.interface.workgroup_size[axis] = Some(value);
            }
        }
    }
}
