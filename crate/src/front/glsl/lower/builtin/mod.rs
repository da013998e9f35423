//! Calls to built-in functions.

mod image;
mod signature;
mod special;
mod table;
mod texture;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use signature::Params;
use table::{How, Row, TABLE};

use super::operand::{Argument, Values};
use super::usage::builtin_outputs;
use super::{Context, Lowered};
use crate::front::glsl::dialect::Since;
use crate::front::glsl::syntax::ast::Name;
use crate::ir::{Build, Scalar, Type, Value};
use crate::ops::{Effect, Op};
use crate::options::Stage;

/// The rows of each function, which stand together in the table.
static ROWS: LazyLock<FxHashMap<&str, &[Row]>> = LazyLock::new(|| {
    TABLE.chunk_by(|a, b| a.0 == b.0).flat_map(|rows| rows[0].0.split(' ').map(move |name| (name, rows))).collect()
});

const PRINT: &str = "debugPrintfEXT";

/// The first versions that have a built-in function of this name.
pub(crate) fn builtin_since(name: &str) -> Option<Since> {
    let other = || texture::Lookup::of(name).map(|lookup| lookup.since).or_else(|| image::since(name));
    ROWS.get(name).map(|rows| rows[0].1).or_else(other).or((name == PRINT).then_some(Since(Since::NEVER, 450)))
}

pub(crate) fn is_builtin_function(name: &str) -> bool {
    builtin_since(name).is_some()
}

pub(crate) fn builtin_names<'a>() -> impl Iterator<Item = &'a str> {
    let lookups =
        ["texture", "textureLod", "textureGrad", "textureProj", "textureOffset", "textureGather", "texelFetch"];
    TABLE
        .iter()
        .flat_map(|row| row.0.split(' '))
        .chain(lookups)
        .chain(image::FUNCTIONS.iter().map(|function| function.0))
}

impl Context<'_> {
    pub(super) fn call_builtin(&mut self, callee: Name, args: &[Argument]) -> Lowered<Value> {
        let name = self.text(callee);
        let Some(rows) = ROWS.get(name) else {
            return match texture::Lookup::of(name) {
                Some(lookup) => self.texture_lookup(callee, lookup, args),
                None if name == PRINT => {
                    self.warn("WebGPU cannot print from a shader: this call is dropped");
                    Ok(self.nothing())
                }
                None => self.image_function(callee, args),
            };
        };
        let Some((&(_, since, _, how), params)) = self.choose_overload(name, rows, args) else {
            let is_there = |row: &&Row| self.version.has(row.1) || !self.version.has(rows[0].1);
            let candidates = rows.iter().filter(is_there).flat_map(|row| signature::describe(name, row.2)).collect();
            return Err(self.no_overload(callee, args, candidates));
        };
        self.require(since, format_args!("this `{name}`"));
        let outputs = builtin_outputs(name);
        let inputs = args.iter().zip(&params).enumerate().filter(|(position, _)| !outputs.contains(position));
        let values = inputs.map(|(_, (arg, &ty))| self.read_as(arg, ty.scalar())).collect::<Lowered<Values>>()?;
        if !matches!(how, How::Geometric(_) | How::BitField(_) | How::Op(Op::SubgroupShuffle)) {
            self.remark_on_splats(args.iter());
        }
        self.lower_builtin(name, how, values, args)
    }

    pub(super) fn builtin_takes_exactly(&self, callee: Name, args: &[Argument]) -> bool {
        let name = self.text(callee);
        let chosen = ROWS.get(name).and_then(|rows| self.choose_overload(name, rows, args));
        chosen.is_some_and(|(_, params)| params.iter().eq(args.iter().map(|arg| &arg.ty)))
    }

    /// The overload with the fewest and nearest conversions. One that the version lacks is the last resort.
    fn choose_overload(&self, name: &str, rows: &'static [Row], args: &[Argument]) -> Option<(&'static Row, Params)> {
        let mut best: Option<(u32, &Row, Params)> = None;
        for (row, overload) in rows.iter().flat_map(|row| row.2.split('|').map(move |overload| (row, overload))) {
            let Some(params) = signature::instantiate(overload, args) else { continue };
            let rank = |(position, (arg, &ty)): (usize, (&Argument, &Type))| {
                let rank = self.conversion_rank(arg.ty, ty)?;
                (rank == 0 || !builtin_outputs(name).contains(&position)).then_some(u32::from(rank))
            };
            let Some(cost) = args.iter().zip(&params).enumerate().map(rank).sum::<Option<u32>>() else { continue };
            match if self.version.has(row.1) { cost } else { u32::MAX } {
                0 => return Some((row, params)),
                cost if best.as_ref().is_none_or(|best| cost < best.0) => best = Some((cost, row, params)),
                _ => {}
            }
        }
        best.map(|(_, row, params)| (row, params))
    }

    fn lower_builtin(&mut self, name: &str, how: How, mut values: Values, args: &[Argument]) -> Lowered<Value> {
        match how {
            How::Op(op) => self.checked_op(name, op, values),
            How::Counts(op) => self.checked_op(name, op, values).map(|count| self.cast(count, Scalar::I32)),
            How::BitField(op) => {
                values.iter_mut().rev().take(2).for_each(|value| *value = self.cast(*value, Scalar::U32));
                self.checked_op(name, op, values)
            }
            How::Geometric(op) if matches!(args[0].ty, Type::Scalar(_)) => Ok(self.on_scalars(op, values)),
            How::Geometric(op) => self.checked_op(name, op, values),
            How::Bitcast(scalar) => {
                let ty = self.type_of(values[0]).with_scalar(scalar);
                self.try_op(Op::Bitcast, ty, &values).map_err(|_| self.lacks_overload(name, &values))
            }
            How::Polyfill => {
                let types: Params = values.iter().map(|&value| self.type_of(value)).collect();
                let op = crate::registry::polyfill(self.tables(), name, &types);
                op.ok_or_else(|| self.lacks_overload(name, &values)).map(|op| self.op(op, &values))
            }
            How::Select => Ok(self.op(Op::Select, &[values[2], values[1], values[0]])),
            How::Modf | How::Frexp => self.split_number(how == How::Modf, values[0], &args[1]),
            How::Carry(op) => self.with_carry(op, values[0], values[1], &args[2]),
            How::WideProduct => self.wide_product(values[0], values[1], &args[2], &args[3]),
            How::Atomic(op) => self.atomic(op, &args[0], &values),
            How::Barrier => Ok(self.barrier()),
            How::Fence => Ok(self.fence(name)),
            How::Identity => Ok(values[0]),
        }
    }

    fn checked_op(&mut self, name: &str, op: Op, mut values: Values) -> Lowered<Value> {
        match op {
            Op::SubgroupBroadcast | Op::QuadBroadcast => {
                values[1] = self.settle(values[1], "the invocation to read")?
            }
            _ if op.def().effect == Effect::Derivative && self.stage != Stage::Fragment => {
                self.fail(format!("only a fragment shader has `{name}`"));
            }
            _ => {}
        }
        self.try_op(op, Type::Void, &values).map_err(|_| self.lacks_overload(name, &values))
    }

    fn lacks_overload(&mut self, name: &str, values: &[Value]) -> super::Reported {
        self.unsupported(&format!("`{name}` for ({})", self.type_list(values.iter().map(|&value| self.type_of(value)))))
    }

    /// The result of a `void` function that leaves no instruction.
    fn nothing(&mut self) -> Value {
        let id = self.emit(Op::Unreachable, Type::Void, &[]);
        self.remove(id);
        id.into()
    }
}
