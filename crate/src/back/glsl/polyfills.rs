//! Ops that GLSL lacks, or defines for fewer operands than the IR does, in terms of those that it has.

use std::sync::LazyLock;

use super::target::Target;
use super::{Result, leaves_undefined};
use crate::back::legalize::{Editor, edit, functions_with};
use crate::diagnostic::Diagnostic;
use crate::ir::{Build, Function, GlobalKind, Initializer, Inst, InstId, Module, Scalar, Type, Value};
use crate::ops::Op;
use crate::registry::{Registry, Stack};

const FRAGMENTS: &[&str] = &[
    "fragment remainder(a, b) = a - b * trunc(a / b)",
    "fragment int_divide(a, b) = a / select(or(b == 0, and(a == -2147483647 - 1, b == -1)), 1, b)",
    "fragment int_remainder(a, b) = a - int_divide(a, b) * select(b == 0, 1, b)",
    "fragment uint_divide(a, b) = a / max(b, 1u)",
    "fragment uint_remainder(a, b) = rem(a, max(b, 1u))",
    "fragment to_int(x) = convert<i32>(clamp(x, -2147483648.0, 2147483520.0))",
    "fragment to_uint(x) = convert<u32>(clamp(x, 0.0, 4294967040.0))",
    "fragment leading_zeros(x) = 31u - first_leading_bit(convert<u32>(x))",
    "fragment trailing_zeros(x) = min(first_trailing_bit(convert<u32>(x)), 32u)",
    "fragment mantissa(x) = select(x == 0.0, x, bitcast<f32>(or(and(bitcast<u32>(x), 0x807fffffu), 0x3f000000u)))",
    "fragment exponent(x) = select(x == 0.0, 0, and(shr(bitcast<i32>(x), 23u), 255) - 126)",
    "fragment half_precision(x: f32) = unpack2x16float(pack2x16float(vec2f(x, 0.0)))[0]",
    "fragment pack_bytes(x) = dot(and(convert<u32>(x), 255u), vec4u(1u, 0x100u, 0x10000u, 0x1000000u))",
    "fragment pack_clamped_ints(x: vec4i) = pack_bytes(clamp(x, -128, 127))",
    "fragment pack_clamped_uints(x: vec4u) = pack_bytes(min(x, 255u))",
    "fragment unpack_uints(x: u32) = and(shr(x, vec4u(0u, 8u, 16u, 24u)), 255u)",
    "fragment unpack_ints(x: u32) = shr(convert<i32>(shl(x, vec4u(24u, 16u, 8u, 0u))), 24u)",
    "fragment dot_of_ints(a: u32, b: u32) = dot(unpack_ints(a), unpack_ints(b))",
    "fragment dot_of_uints(a: u32, b: u32) = dot(unpack_uints(a), unpack_uints(b))",
];

static REGISTRIES: LazyLock<Stack> = LazyLock::new(|| {
    let mut registry = Registry::new("glsl");
    FRAGMENTS.iter().for_each(|text| registry.add_fragment(text).expect("these fragments parse"));
    Stack::default().with(registry)
});

/// The fragment that does an op. `is_plain` says that its last operand is a constant for which GLSL defines it.
fn fragment_for(module: &Module, op: Op, from: Type, to: Type, is_plain: bool) -> Option<&'static str> {
    let is_guarded = !leaves_undefined(module);
    Some(match (op, from.scalar()?, to.scalar()?) {
        (Op::Rem, scalar, _) if scalar.is_float() => "remainder",
        (Op::Rem, Scalar::I32, _) if is_guarded => "int_remainder",
        (Op::Div, Scalar::I32, _) if is_guarded && !is_plain => "int_divide",
        (Op::Div, Scalar::U32, _) if is_guarded && !is_plain => "uint_divide",
        (Op::Rem, Scalar::U32, _) if is_guarded && !is_plain => "uint_remainder",
        (Op::Convert, Scalar::F32, Scalar::I32) if is_guarded => "to_int",
        (Op::Convert, Scalar::F32, Scalar::U32) if is_guarded => "to_uint",
        (Op::CountLeadingZeros, ..) => "leading_zeros",
        (Op::CountTrailingZeros, ..) => "trailing_zeros",
        (Op::FrexpFract, Scalar::F32, _) => "mantissa",
        (Op::FrexpExp, Scalar::F32, _) => "exponent",
        (Op::QuantizeToF16, ..) => "half_precision",
        (Op::Pack4xI8 | Op::Pack4xU8, ..) => "pack_bytes",
        (Op::Pack4xI8Clamp, ..) => "pack_clamped_ints",
        (Op::Pack4xU8Clamp, ..) => "pack_clamped_uints",
        (Op::Unpack4xI8, ..) => "unpack_ints",
        (Op::Unpack4xU8, ..) => "unpack_uints",
        (Op::Dot4I8Packed, ..) => "dot_of_ints",
        (Op::Dot4U8Packed, ..) => "dot_of_uints",
        _ => return None,
    })
}

fn fragment_of(module: &Module, function: &Function, inst: &Inst) -> Option<&'static str> {
    let is_plain = module.as_number(*inst.args.last()?).is_some_and(|divisor| divisor > 0.0);
    fragment_for(module, inst.op, module.type_of(function, inst.args[0]), inst.ty, is_plain)
}

/// Puts a fragment in place of each op that is best written as a function.
pub fn use_fragments(module: &mut Module) {
    fold_initializers(module);
    for id in functions_with(module, |function, inst| fragment_of(module, function, inst).is_some()) {
        edit(module, id, |editor| {
            for id in editor.insts() {
                let inst = editor.function[id].clone();
                let Some(name) = fragment_of(editor.module, &editor.function, &inst) else { continue };
                let op = REGISTRIES.op(editor.module, name).expect("every name is in the table");
                editor.before(id);
                match inst.op {
                    Op::QuantizeToF16 => by_lane(editor, id, op),
                    Op::CountLeadingZeros | Op::CountTrailingZeros => {
                        let count = editor.op(op, &inst.args);
                        editor.rewrite(id, Op::Convert, &[count]);
                    }
                    _ => editor.function[id].op = op,
                }
            }
        });
    }
}

/// Outside a function there are no helpers, so a value that needs one is worked out here.
fn fold_initializers(module: &mut Module) {
    fn is_simple(Inst { op, ty, .. }: &Inst) -> bool {
        let is_float = ty.scalar().is_some_and(Scalar::is_float);
        let is_rewritten = match op {
            Op::Rem => is_float,
            Op::Dot | Op::Abs | Op::Select => !is_float,
            Op::Fma | Op::FrexpFract | Op::FrexpExp => true,
            _ => op.def().glsl == crate::ops::Spelling::Missing,
        };
        !is_rewritten
    }
    for id in module.globals.ids() {
        let Some(init) = module.globals[id].init.clone().filter(|init| !init.insts().all(is_simple)) else { continue };
        let folded = match module.globals[id].kind {
            GlobalKind::Constant(value) => Some(value),
            _ => init.evaluate(module),
        };
        module.globals[id].init = Some(folded.map_or(init, |value| Initializer::of(Value::Const(value))));
    }
}

fn plain_derivative(op: Op) -> Option<Op> {
    match op {
        Op::DpdxCoarse | Op::DpdxFine => Some(Op::Dpdx),
        Op::DpdyCoarse | Op::DpdyFine => Some(Op::Dpdy),
        Op::FwidthCoarse | Op::FwidthFine => Some(Op::Fwidth),
        _ => None,
    }
}

fn needs_expanding(module: &Module, function: &Function, inst: &Inst, target: Target) -> bool {
    let is_float = inst.ty.scalar().is_some_and(Scalar::is_float);
    let is_variable = |count: usize| inst.args.iter().rev().take(count).any(|&arg| module.as_constant(arg).is_none());
    match inst.op {
        Op::Dot => !is_float,
        Op::Abs => inst.ty.scalar() == Some(Scalar::U32),
        Op::Fma => target.is_es,
        op if plain_derivative(op).is_some() => target.is_es,
        Op::Select => target.is_es && !is_float && module.type_of(function, inst.args[0]) != Type::BOOL,
        Op::Shl | Op::Shr => {
            !leaves_undefined(module)
                && module.as_constant(inst.args[1]).is_none_or(|it| it.lanes.iter().any(|&n| n > 31))
        }
        Op::ExtractBits | Op::InsertBits => !leaves_undefined(module) && is_variable(2),
        Op::Bitcast => inst.ty.width() != module.type_of(function, inst.args[0]).width(),
        Op::StorageBarrier | Op::TextureBarrier | Op::WorkgroupUniformLoad | Op::FrexpFract | Op::FrexpExp => true,
        _ => false,
    }
}

/// Rewrites in place the ops that take only a few others.
pub fn expand(module: &mut Module, target: Target, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    let users = functions_with(module, |function, inst| needs_expanding(module, function, inst, target));
    users.into_iter().try_for_each(|id| {
        edit(module, id, |editor| {
            let mut insts = editor.insts();
            insts.retain(|&id| needs_expanding(editor.module, &editor.function, &editor.function[id], target));
            insts.into_iter().try_for_each(|id| expand_one(editor, id, warnings))
        })
    })
}

fn expand_one(editor: &mut Editor, id: InstId, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    let Inst { op, args, span, .. } = editor.function[id].clone();
    editor.before(id);
    match op {
        _ if let Some(plain) = plain_derivative(op) => {
            let warning = Diagnostic::warning(span, "WebGL 2 cannot choose between fine and coarse derivatives");
            warnings.extend(warnings.iter().all(|other| other.message != warning.message).then_some(warning));
            editor.rewrite(id, plain, &args);
        }
        Op::Abs => editor.rewrite(id, Op::Let, &args),
        Op::Select => by_lane(editor, id, op),
        Op::Fma => {
            let product = editor.op(Op::Mul, &args[..2]);
            editor.rewrite(id, Op::Add, &[product, args[2]]);
        }
        Op::Dot => {
            let products = editor.op(Op::Mul, &args);
            let last = usize::from(editor.type_of(products).width().unwrap_or(2)) - 1;
            let lanes: Vec<Value> = (0..=last).map(|lane| editor.extract(products, lane)).collect();
            let sum = lanes[1..last].iter().fold(lanes[0], |sum, &lane| editor.op(Op::Add, &[sum, lane]));
            editor.rewrite(id, Op::Add, &[sum, lanes[last]]);
        }
        Op::Shl | Op::Shr => {
            let mask = editor.module.number(Type::U32, 31.0);
            editor.function[id].args[1] = editor.op(Op::And, &[args[1], mask]);
        }
        Op::ExtractBits | Op::InsertBits => {
            let (at, all) = (args.len() - 2, editor.module.number(Type::U32, 32.0));
            let offset = editor.op(Op::Min, &[args[at], all]);
            let room = editor.op(Op::Sub, &[all, offset]);
            editor.function[id].args[at] = offset;
            editor.function[id].args[at + 1] = editor.op(Op::Min, &[args[at + 1], room]);
        }
        Op::StorageBarrier | Op::TextureBarrier => {
            editor.op(op, &[]);
            editor.rewrite(id, Op::WorkgroupBarrier, &[]);
        }
        Op::WorkgroupUniformLoad => {
            let is_atomic = matches!(editor.type_of(args[0]).pointee(), Some(Type::Atomic(_)));
            editor.op(Op::WorkgroupBarrier, &[]);
            let value = editor.op(if is_atomic { Op::AtomicLoad } else { Op::Load }, &args);
            editor.op(Op::WorkgroupBarrier, &[]);
            editor.replace(id, value);
        }
        _ => return Err(Diagnostic::error(span, format!("GLSL has no `{}` for this type", op.def().name))),
    }
    Ok(())
}

/// Does `op` on each lane of an instruction's operands in turn.
fn by_lane(editor: &mut Editor, id: InstId, op: Op) {
    let Inst { ty, args, .. } = editor.function[id].clone();
    let Type::Vector(_, width) = ty else { return editor.rewrite(id, op, &args) };
    let lane = |lane: usize| {
        let part = |&arg: &Value| if editor.type_of(arg).width() == Some(1) { arg } else { editor.extract(arg, lane) };
        let parts: Vec<Value> = args.iter().map(part).collect();
        editor.op(op, &parts)
    };
    let lanes: Vec<Value> = (0..width.into()).map(lane).collect();
    editor.rewrite(id, Op::Construct, &lanes);
}
