//! Built-in functions. Most are the op that the op table spells so.

use std::rc::Rc;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{Context, Lowered, Operand, Operands, Values};
use crate::front::wgsl::ast::ExprId;
use crate::ir::{Build, Dimension, Member, SampledPair, Scalar, Space, StructType, TextureKind, Type, Value};
use crate::ops::{self, Broadcast, Effect, Op, Role, Spelling};

static CALLS: LazyLock<FxHashMap<&str, Op>> = LazyLock::new(|| {
    let call = |&op: &Op| if let Spelling::Call(name, _) = op.def().wgsl { Some((name, op)) } else { None };
    let adapted =
        [("select", Op::Select), ("bitcast", Op::Bitcast), ("atomicCompareExchangeWeak", Op::AtomicCompareExchange)];
    // The first op with a name is the one that means it.
    Op::PLAIN.iter().rev().filter_map(call).chain(adapted).collect()
});

/// One of WGSL's predeclared structs of two members.
#[derive(Clone, Copy)]
pub(super) enum Pair {
    Modf,
    Frexp,
    Exchange,
}

impl Pair {
    pub(super) fn name(self) -> &'static str {
        ["modf_result", "frexp_result", "atomic_compare_exchange_result"][self as usize]
    }

    pub(super) fn members(self) -> [&'static str; 2] {
        [["fract", "whole"], ["fract", "exp"], ["old_value", "exchanged"]][self as usize]
    }
}

/// Whether a call of a built-in function can stand as a statement.
pub(super) fn is_statement(name: &str) -> bool {
    CALLS.get(name).is_some_and(|op| name.starts_with("atomic") || *op == Op::TextureStore || name.ends_with("Barrier"))
}

impl Context<'_> {
    pub(super) fn call_builtin(
        &mut self,
        reference: usize,
        template: &[ExprId],
        args: Lowered<Operands>,
    ) -> Lowered<Operand> {
        let (name, op) = match CALLS.get_key_value(self.spelling(reference)) {
            Some((&name, &op)) => (name, op),
            None if self.spelling(reference) == "modf" => ("modf", Op::Trunc),
            None if self.spelling(reference) == "frexp" => ("frexp", Op::FrexpFract),
            None => return Err(self.unknown(reference, "function", &CALLS.keys().copied().collect::<Vec<_>>())),
        };
        let mut args = args?;
        self.ensure(template.len() == usize::from(op == Op::Bitcast), |_| match op {
            Op::Bitcast => "`bitcast` needs a type, as in `bitcast<u32>(x)`".to_owned(),
            _ => format!("`{name}` takes no template list"),
        })?;
        self.ensure(op.def().effect == Effect::Pure || !self.body.is_module_scope, |_| {
            format!("`{name}` cannot be used at module scope")
        })?;
        if op.def().effect == Effect::Subgroup {
            self.require("subgroups", &format!("`{name}`"))?;
        }
        let shapes: Vec<Type> = args.iter().map(|arg| self.shape(arg)).collect();
        match (op, &shapes[..]) {
            _ if name.starts_with("texture") && op != Op::TextureBarrier => self.texture_call(op, &args, name),
            (Op::Bitcast, [_]) => self.bitcast(template[0], &args[0]),
            (_, &[shape]) if matches!(name, "modf" | "frexp") && shape.width().is_some() => {
                let is_float = matches!(args[0], Operand::Abstract(_)) || shape.scalar().is_some_and(Scalar::is_float);
                let pair = if name == "modf" { Pair::Modf } else { Pair::Frexp };
                if is_float {
                    Ok(Operand::Pair(pair, Rc::new(args.remove(0))))
                } else {
                    Err(self.no_overload(name, &args))
                }
            }
            (_, [Type::Pointer(..), ..]) => self.memory_call(op, &args, name),
            (Op::Select, &[reject, accept, condition])
                if reject.width() == accept.width() && [Some(1), accept.width()].contains(&condition.width()) =>
            {
                args.reverse();
                args[0] = Operand::Value(self.coerce(&args[0], condition.with_scalar(Scalar::Bool))?);
                self.operation_with(op, Type::Void, &args, 0..1, name)
            }
            _ if op == Op::Select || !widths_fit(op, &shapes) => Err(self.no_overload(name, &args)),
            _ => self.plain_call(op, args, name),
        }
    }

    fn plain_call(&mut self, op: Op, mut args: Operands, name: &str) -> Lowered<Operand> {
        use Op::{
            QuadBroadcast, SubgroupBroadcast, SubgroupShuffle, SubgroupShuffleDown, SubgroupShuffleUp,
            SubgroupShuffleXor,
        };
        let count = args.len();
        // The operands that do not share the others' type, and the type that they have.
        let (apart, scalar) = match op {
            Op::ExtractBits | Op::InsertBits if count > 2 => (count - 2..count, Some(Scalar::U32)),
            SubgroupShuffleUp | SubgroupShuffleDown | SubgroupShuffleXor if count == 2 => (1..2, Some(Scalar::U32)),
            Op::Ldexp if count == 2 => (1..2, Some(Scalar::I32)),
            SubgroupShuffle | SubgroupBroadcast | QuadBroadcast if count == 2 => (1..2, None),
            _ => (0..0, None),
        };
        for position in apart.clone() {
            let mut value = match scalar {
                Some(scalar) => self.coerce(&args[position], self.shape(&args[position]).with_scalar(scalar))?,
                None => self.concrete(&args[position])?,
            };
            if matches!(op, SubgroupBroadcast | QuadBroadcast) {
                value = self.expect_constant(value, "the invocation to read from")?;
            }
            args[position] = Operand::Value(value);
        }
        self.operation_with(op, Type::Void, &args, apart, name)
    }

    fn bitcast(&mut self, ty: ExprId, operand: &Operand) -> Lowered<Operand> {
        let ty = self.resolve_type(ty)?;
        let value = match operand {
            // Such a literal may be too large for an `i32`.
            Operand::Abstract(number)
                if !self.is_float(number) && number.lanes.iter().all(|&bits| bits as i64 >= 0) =>
            {
                self.materialize(number, Scalar::U32)?
            }
            _ => self.concrete(operand)?,
        };
        let is_same = self.type_of(value) == ty && ty.width().is_some() && ty.scalar() != Some(Scalar::Bool);
        if is_same { Ok(value) } else { self.apply(Op::Bitcast, ty, &[value]) }.map(Operand::Value)
    }

    /// Atomics, `arrayLength` and `workgroupUniformLoad`.
    fn memory_call(&mut self, op: Op, args: &[Operand], name: &str) -> Lowered<Operand> {
        let pointer = self.concrete(&args[0])?;
        let mut values = Values::from_slice(&[pointer]);
        for arg in &args[1..] {
            let Some(Type::Atomic(scalar)) = self.type_of(pointer).pointee() else {
                return Err(self.no_overload(name, args));
            };
            values.push(self.coerce(arg, Type::Scalar(scalar))?);
        }
        let is_in_buffer = matches!(self.type_of(pointer).space(), Some(Space::Storage | Space::StorageReadWrite));
        if ops::result_type(self.module, self.function(), op, Type::Void, &values).is_err()
            || (op == Op::ArrayLength && !is_in_buffer)
        {
            return Err(self.no_overload(name, args));
        }
        let result = Operand::Value(self.apply(op, Type::Void, &values)?);
        Ok(if op == Op::AtomicCompareExchange { Operand::Pair(Pair::Exchange, Rc::new(result)) } else { result })
    }

    fn texture_call(&mut self, op: Op, args: &[Operand], name: &str) -> Lowered<Operand> {
        let types: Vec<Type> = args.iter().map(|arg| self.shape(arg)).collect();
        let texture = types.iter().find_map(|ty| if let Type::Texture(texture) = ty { Some(*texture) } else { None });
        let takes_1d = !matches!(
            op,
            Op::TextureSampleBias | Op::TextureSampleGrad | Op::TextureGather | Op::TextureSampleBaseClampToEdge
        );
        let is_flat = !matches!(op, Op::TextureGather | Op::TextureSampleBaseClampToEdge);
        let texture = texture
            .filter(|it| (it.dimension != Dimension::D1 || takes_1d) && (it.dimension != Dimension::D3 || is_flat));
        let Some((texture, roles)) = texture.zip(ops::texture_roles(op, &types)) else {
            return Err(self.no_overload(name, args));
        };
        let samples = roles.contains(&Role::Sampler);
        let mut values = Values::new();
        for (role, arg) in roles.iter().zip(args) {
            let scalar = match role {
                Role::Coordinate if samples => Scalar::F32,
                Role::Level if samples && texture.kind != TextureKind::Depth => Scalar::F32,
                Role::Bias | Role::Ddx | Role::Ddy | Role::Reference => Scalar::F32,
                Role::Value => texture.scalar(),
                _ => Scalar::I32,
            };
            let mut value = match arg {
                Operand::Abstract(number) if self.converts_to(number, scalar) => self.materialize(number, scalar)?,
                _ => self.concrete(arg)?,
            };
            if matches!(role, Role::Offset | Role::Component) {
                value = self.small_constant(value, *role)?;
            }
            values.push(value);
        }
        if ops::result_type(self.module, self.function(), op, Type::Void, &values).is_err() {
            return Err(self.no_overload(name, args));
        }
        if let [Value::Global(texture), Value::Global(sampler), ..] = values[usize::from(roles[0] == Role::Component)..]
            && samples
        {
            self.body.pairs.push(SampledPair { texture, sampler });
        }
        self.apply(op, Type::Void, &values).map(Operand::Value)
    }

    fn small_constant(&mut self, value: Value, role: Role) -> Lowered<Value> {
        let (what, range) =
            if role == Role::Offset { ("a texel offset", -8.0..=7.0) } else { ("the component to gather", 0.0..=3.0) };
        let known = self.expect_constant(value, what)?;
        let fits = crate::analysis::numbers(self.module, known).all(|number| range.contains(&number));
        self.ensure(fits, |_| format!("{what} must be from {} to {}", range.start(), range.end()))?;
        let Value::Inst(id) = value else { return Ok(value) };
        if self.function()[id].name.is_none() {
            self.body.function.remove(id, &mut |_| {});
        }
        Ok(known)
    }

    pub(super) fn part_of_pair(&mut self, pair: Pair, inner: &Operand, index: usize) -> Lowered<Operand> {
        let mut of = |op: Op| self.operation(op, Type::Void, std::slice::from_ref(inner), pair.name());
        match (pair, index) {
            (Pair::Modf, 0) => of(Op::Trunc).and_then(|whole| self.binary("-", inner.clone(), whole)),
            (Pair::Modf, _) => of(Op::Trunc),
            (Pair::Frexp, 0) => of(Op::FrexpFract),
            (Pair::Frexp, _) => {
                let exponent = of(Op::FrexpExp)?;
                // The op table gives it in 32 bits.
                let Operand::Abstract(number) = &exponent else { return Ok(exponent) };
                let lanes = number.lanes.iter().map(|&bits| i64::from(bits as i32) as u64).collect();
                Ok(super::abstracts::Abstract::literal(number.ty, lanes, self.span))
            }
            (Pair::Exchange, _) => {
                let both = self.concrete(inner)?;
                let part = self.extract(both, index);
                if index == 0 { Ok(part) } else { self.apply(Op::Convert, Type::BOOL, &[part]) }.map(Operand::Value)
            }
        }
    }

    pub(super) fn whole_pair(&mut self, pair: Pair, inner: &Operand) -> Lowered<Value> {
        let (mut parts, mut members) = (Values::new(), Vec::new());
        for (index, name) in pair.members().into_iter().enumerate() {
            let part = self.part_of_pair(pair, inner, index).and_then(|part| self.concrete(&part))?;
            members.push(Member::new(self.module.symbol(name), self.type_of(part)));
            parts.push(part);
        }
        let of = self.module.type_name(members[0].ty).replace('<', "_").replace('>', "");
        let name = self.module.symbol(&format!("{}_{of}", pair.name()));
        let ty = self.module.types.structure(StructType { name, members, size: None, comment: None });
        self.apply(Op::Construct, ty, &parts)
    }
}

/// The IR lets a scalar stand for a vector in any op that goes lane by lane. WGSL does in few.
fn widths_fit(op: Op, shapes: &[Type]) -> bool {
    let is_free = |position: usize| match op.def().wgsl {
        Spelling::Call(_, Broadcast::Together(positions)) => {
            positions.contains(&position) && shapes[position].width() == Some(1)
        }
        _ => op.def().effect == Effect::Subgroup || op == Op::Refract,
    };
    (1..shapes.len()).all(|position| is_free(position) || shapes[position].width() == shapes[0].width())
}
