//! Specialisation-constant expressions, which naga does not read.
//!
//! One that sizes an array is worked out now, since WGSL can resize hardly any array. The others become ordinary
//! instructions at the start of each function that needs them.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, Op};

use super::Result;
use super::binary::{Binary, Id, Instruction};
use super::index::Index;

/// Turns every array length into a plain constant, and returns the names of the specialisation constants so fixed.
pub(crate) fn fix_array_lengths(
    binary: &mut Binary,
    index: &mut Index,
    set: &BTreeMap<String, String>,
) -> Result<Vec<String>> {
    let lengths = binary.declarations.iter().filter(|it| it.op == Op::TypeArray).map(|array| array.word(2));
    let needed = with_dependencies(&binary.declarations, lengths.collect());
    let (mut values, mut fixed) = (FxHashMap::default(), Vec::new());
    for declaration in &mut binary.declarations {
        let (ty, id) = (declaration.word(0), declaration.word(1));
        if !declaration.op.is_constant() || !needed.contains(&id) {
            continue;
        }
        let mut value = evaluate(declaration, &values).ok_or("an array's length is too involved to work out")?;
        if let Some(number) = index.decoration((id, None), Decoration::SpecId) {
            let name = index.name((id, None)).unwrap_or_else(|| number.to_string());
            if let Some(text) = set.get(&name).or_else(|| set.get(&number.to_string())) {
                let given = crate::front::naga::override_value(text).filter(|given| given.fract() == 0.0);
                value = given.ok_or_else(|| format!("`{name}` takes one whole number, not `{text}`"))? as i64 as u32;
            }
            index.decorations.remove(&(id, None));
            fixed.push(name);
        }
        values.insert(id, value);
        *declaration = match (index.declared_as(ty, Op::TypeBool), value) {
            (Some(_), 0) => Instruction::new(Op::ConstantFalse, &[ty, id]),
            (Some(_), _) => Instruction::new(Op::ConstantTrue, &[ty, id]),
            (None, _) => Instruction::new(Op::Constant, &[ty, id, value]),
        };
        index.declare(declaration);
    }
    Ok(fixed)
}

fn evaluate(constant: &Instruction, values: &FxHashMap<Id, u32>) -> Option<u32> {
    match constant.op {
        Op::Constant | Op::SpecConstant => return (constant.words.len() == 3).then(|| constant.word(2)),
        Op::ConstantTrue | Op::SpecConstantTrue => return Some(1),
        Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull => return Some(0),
        Op::SpecConstantOp => {}
        _ => return None,
    }
    let operand = |position: usize| values.get(&constant.word(3 + position)).copied();
    let (a, b) = (operand(0)?, operand(1).unwrap_or(0));
    let (signed_a, signed_b) = (a as i32, b as i32);
    Some(match Op::from_u32(constant.word(2))? {
        Op::SNegate => a.wrapping_neg(),
        Op::Not => !a,
        Op::LogicalNot => a ^ 1,
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UDiv => a.checked_div(b)?,
        Op::UMod => a.checked_rem(b)?,
        Op::SDiv => signed_a.checked_div(signed_b)? as u32,
        Op::SRem => signed_a.checked_rem(signed_b)? as u32,
        Op::SMod => signed_a.checked_rem(signed_b)?.wrapping_add(signed_b).checked_rem(signed_b)? as u32,
        Op::ShiftLeftLogical => a.checked_shl(b)?,
        Op::ShiftRightLogical => a.checked_shr(b)?,
        Op::ShiftRightArithmetic => signed_a.checked_shr(b)? as u32,
        Op::BitwiseAnd | Op::LogicalAnd => a & b,
        Op::BitwiseOr | Op::LogicalOr => a | b,
        Op::BitwiseXor => a ^ b,
        Op::IEqual | Op::LogicalEqual => (a == b).into(),
        Op::INotEqual | Op::LogicalNotEqual => (a != b).into(),
        Op::ULessThan => (a < b).into(),
        Op::ULessThanEqual => (a <= b).into(),
        Op::UGreaterThan => (a > b).into(),
        Op::UGreaterThanEqual => (a >= b).into(),
        Op::SLessThan => (signed_a < signed_b).into(),
        Op::SLessThanEqual => (signed_a <= signed_b).into(),
        Op::SGreaterThan => (signed_a > signed_b).into(),
        Op::SGreaterThanEqual => (signed_a >= signed_b).into(),
        Op::Select if a != 0 => b,
        Op::Select => operand(2)?,
        _ => return None,
    })
}

pub(crate) fn move_into_functions(binary: &mut Binary) {
    let is_expression = |it: &mut Instruction| matches!(it.op, Op::SpecConstantOp | Op::SpecConstantComposite);
    let expressions: Vec<_> = binary.declarations.extract_if(.., is_expression).collect();
    if expressions.is_empty() {
        return;
    }
    for function in &mut binary.functions {
        // A literal that happens to equal an id costs only an unused instruction. naga scopes ids by function.
        let words = function.iter().flat_map(|instruction| instruction.words.iter().copied());
        let needed = with_dependencies(&expressions, words.collect());
        let is_prologue =
            |it: &&Instruction| matches!(it.op, Op::Function | Op::FunctionParameter | Op::Label | Op::Variable);
        let start = function.iter().take_while(is_prologue).count();
        function.splice(start..start, expressions.iter().filter(|it| needed.contains(&it.word(1))).map(as_instruction));
    }
}

fn as_instruction(expression: &Instruction) -> Instruction {
    let mut instruction = Instruction::new(Op::CompositeConstruct, &expression.words);
    if expression.op == Op::SpecConstantOp {
        instruction.op = Op::from_u32(instruction.words.remove(2)).unwrap_or(Op::SpecConstantOp);
    }
    instruction
}

fn with_dependencies(declarations: &[Instruction], mut ids: FxHashSet<Id>) -> FxHashSet<Id> {
    for declaration in declarations.iter().rev() {
        match declaration.op {
            Op::SpecConstantOp if ids.contains(&declaration.word(1)) => ids.extend(declaration.rest(3)),
            Op::SpecConstantComposite if ids.contains(&declaration.word(1)) => ids.extend(declaration.rest(2)),
            _ => {}
        }
    }
    ids
}
