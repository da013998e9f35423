//! A fragment's type rule, evaluation, cost and expansion, each derived from its body.

use smallvec::SmallVec;

use super::{Batch, Cost, Op, OpDef, Operand, Signature};
use crate::ir::{
    Bits, Build, Fragment, FragmentId, FragmentOperand, FragmentStep, Interners, Module, Scalar, Type, Value,
};

pub(super) static FRAGMENT: OpDef = OpDef::new("fragment", &["arguments…"], |_| None)
    .syntax()
    .means("An op that is defined by an expression over others.");

/// A fragment with the types that it has for some arguments.
struct Typed<'a> {
    args: &'a [Type],
    steps: SmallVec<[Type; 8]>,
}

impl<'a> Typed<'a> {
    fn new(module: &Module, fragment: &Fragment, args: &'a [Type]) -> Option<Self> {
        let fits = |(param, &arg): (&crate::ir::FragmentParam, &Type)| {
            param.ty.unwrap_or(arg) == arg && arg.scalar().is_some()
        };
        (fragment.params.len() == args.len() && fragment.params.iter().zip(args).all(fits)).then_some(())?;
        let mut typed = Typed { args, steps: SmallVec::new() };
        for step in &fragment.steps {
            let operands = typed.operand_types(step);
            let declared = match (step.op, step.ty) {
                (Op::Convert | Op::Bitcast, Type::Scalar(scalar)) => operands.first()?.with_scalar(scalar),
                _ => step.ty,
            };
            let result = Signature { module, op: step.op, declared, args: &operands, index: None }.result();
            typed.steps.push(result.ok()?);
        }
        Some(typed)
    }

    /// An operand's type; `float` is the one that an `f32` literal takes.
    fn type_of(&self, operand: FragmentOperand, float: Scalar) -> Type {
        match operand {
            FragmentOperand::Param(index) => self.args[index as usize],
            FragmentOperand::Step(index) => self.steps[index as usize],
            FragmentOperand::Literal(Scalar::F32, _) => Type::Scalar(float),
            FragmentOperand::Literal(scalar, _) => Type::Scalar(scalar),
        }
    }

    fn operand_types(&self, step: &FragmentStep) -> SmallVec<[Type; 4]> {
        let scalars = step.args.iter().filter_map(|&arg| self.type_of(arg, Scalar::F32).scalar());
        let float =
            scalars.into_iter().find(|scalar| matches!(scalar, Scalar::F16 | Scalar::F64)).unwrap_or(Scalar::F32);
        step.args.iter().map(|&arg| self.type_of(arg, float)).collect()
    }
}

fn literal_bits(scalar: Scalar, bits: Bits, ty: Type) -> Bits {
    ty.scalar().filter(|&wanted| wanted != scalar).map_or(bits, |wanted| wanted.encode(scalar.decode(bits)))
}

/// The type of a fragment's result, if it takes these arguments.
pub(crate) fn result_type(module: &Module, id: FragmentId, args: &[Type]) -> Option<Type> {
    let fragment = &module.fragments[id];
    Some(Typed::new(module, fragment, args)?.type_of(fragment.result, Scalar::F32))
}

pub(super) fn is_lanewise(module: &Module, id: FragmentId) -> bool {
    let fragment = &module.fragments[id];
    // A parameter that the result ignores would not widen it, as an operand of a lane-wise op does.
    let mut reaches_result = vec![false; fragment.params.len()];
    let mut live = vec![false; fragment.steps.len()];
    let mut mark = |operand: FragmentOperand, live: &mut [bool]| match operand {
        FragmentOperand::Param(index) => reaches_result[index as usize] = true,
        FragmentOperand::Step(index) => live[index as usize] = true,
        FragmentOperand::Literal(..) => {}
    };
    mark(fragment.result, &mut live);
    for (index, step) in fragment.steps.iter().enumerate().rev() {
        if live[index] {
            step.args.iter().for_each(|&arg| mark(arg, &mut live));
        }
    }
    let is_generic =
        |step: &FragmentStep| step.op.is_lanewise(module) && step.ty.width().is_none_or(|width| width == 1);
    reaches_result.iter().all(|&reaches| reaches)
        && fragment.params.iter().all(|param| param.ty.is_none())
        && fragment.steps.iter().all(is_generic)
}

pub(super) fn cost(module: &Module, id: FragmentId, args: &[Type]) -> Cost {
    let fragment = &module.fragments[id];
    let mut total = Cost::default();
    if let Some(typed) = Typed::new(module, fragment, args) {
        for (step, &ty) in fragment.steps.iter().zip(&typed.steps) {
            total += super::cost(module, step.op, &typed.operand_types(step), ty);
        }
    }
    total
}

pub(super) fn evaluate(batch: &mut Batch, id: FragmentId) {
    let (module, count) = (batch.module, batch.count);
    let fragment = &module.fragments[id];
    let types: SmallVec<[Type; 4]> = batch.args.iter().map(|arg| arg.ty).collect();
    let typed = Typed::new(module, fragment, &types).expect("the verifier accepted these operands");
    let mut values: Vec<Vec<Bits>> = Vec::with_capacity(fragment.steps.len());
    let bits_of = |operand: FragmentOperand, ty: Type, values: &[Vec<Bits>]| match operand {
        FragmentOperand::Param(index) => batch.args[index as usize].bits.to_vec(),
        FragmentOperand::Step(index) => values[index as usize].clone(),
        FragmentOperand::Literal(scalar, bits) => vec![literal_bits(scalar, bits, ty); count],
    };
    for (step, &result) in fragment.steps.iter().zip(&typed.steps) {
        let types = typed.operand_types(step);
        let bits: Vec<Vec<Bits>> = step.args.iter().zip(&types).map(|(&arg, &ty)| bits_of(arg, ty, &values)).collect();
        let args: Vec<Operand> = bits.iter().zip(types).map(|(bits, ty)| Operand { ty, bits }).collect();
        let mut out = vec![0; module.types.lanes(result) * count];
        super::evaluate(&mut Batch { module, op: step.op, args: &args, result, count, out: &mut out });
        values.push(out);
    }
    let result = bits_of(fragment.result, batch.result, &values);
    batch.out.copy_from_slice(&result);
}

/// Adds a fragment's body in place of a use of it, and returns its result. Fragments within it stay as they are.
pub(crate) fn expand(builder: &mut impl Build, id: FragmentId, args: &[Value]) -> Option<Value> {
    let fragment = builder.module().fragments[id].clone();
    let types: SmallVec<[Type; 4]> = args.iter().map(|&arg| builder.type_of(arg)).collect();
    let typed = Typed::new(builder.module(), &fragment, &types)?;
    let mut values: Vec<Value> = Vec::with_capacity(fragment.steps.len());
    let value_of = |tables: &mut dyn Interners, operand: FragmentOperand, ty: Type, values: &[Value]| match operand {
        FragmentOperand::Param(index) => args[index as usize],
        FragmentOperand::Step(index) => values[index as usize],
        FragmentOperand::Literal(scalar, bits) => tables.constant(ty, &[literal_bits(scalar, bits, ty)]),
    };
    for (step, &result) in fragment.steps.iter().zip(&typed.steps) {
        let operands = step.args.iter().zip(typed.operand_types(step));
        let operands: Vec<Value> = operands.map(|(&arg, ty)| value_of(builder.tables(), arg, ty, &values)).collect();
        values.push(builder.emit(step.op, result, &operands).into());
    }
    Some(value_of(builder.tables(), fragment.result, typed.type_of(fragment.result, Scalar::F32), &values))
}
