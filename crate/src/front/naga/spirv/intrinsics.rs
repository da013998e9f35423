//! Instructions that naga does not read, or reads wrongly, pass through it as calls to empty functions.

use rustc_hash::FxHashMap;
use spirv::{GlslStd450Op as Glsl, Op};

use super::binary::{Binary, Id, Instruction};
use super::handles::Handles;
use super::index::Index;
use super::{Result, inexpressible};

/// What a call stands for. Its arguments are the instruction's id operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Intrinsic {
    Core(Op),
    Glsl(Glsl),
    /// The arguments are the texture, the sampler if it samples, the fixed operands, then those that the mask lists.
    Image {
        op: Op,
        mask: u32,
        subpass: bool,
    },
}

pub(crate) fn compares_depth(op: Op) -> bool {
    matches!(
        op,
        Op::ImageSampleDrefImplicitLod
            | Op::ImageSampleDrefExplicitLod
            | Op::ImageSampleProjDrefImplicitLod
            | Op::ImageSampleProjDrefExplicitLod
            | Op::ImageDrefGather
    )
}

/// Returns what each of the added functions stands for.
pub(crate) fn replace(binary: &mut Binary, index: &Index, handles: &Handles) -> Result<FxHashMap<Id, Intrinsic>> {
    let void = binary.declarations.iter().find(|it| it.op == Op::TypeVoid).map_or(0, |void| void.word(0));
    let mut stubs = FxHashMap::<(Intrinsic, Id), Id>::default();
    let mut functions = std::mem::take(&mut binary.functions);
    for instruction in functions.iter_mut().flatten() {
        if instruction.op == Op::TerminateInvocation {
            instruction.op = Op::Kill;
        }
        if let Some((intrinsic, arguments)) = classify(instruction, index, handles)? {
            let (id, ty) =
                instruction.result().map_or_else(|| (binary.fresh_id(), void), |(id, ty)| (id, ty.unwrap_or(0)));
            let stub = *stubs.entry((intrinsic, ty)).or_insert_with(|| add_stub(binary, ty));
            *instruction = Instruction::new(Op::FunctionCall, &[&[ty, id, stub], &arguments[..]].concat());
        }
    }
    binary.functions.extend(functions);
    Ok(stubs.into_iter().map(|((intrinsic, _), stub)| (stub, intrinsic)).collect())
}

/// naga's reader does not match arguments with parameters, so a stub needs none.
fn add_stub(binary: &mut Binary, result: Id) -> Id {
    let [signature, function, label] = [(); 3].map(|()| binary.fresh_id());
    binary.declarations.push(Instruction::new(Op::TypeFunction, &[signature, result]));
    binary.functions.push(vec![
        Instruction::new(Op::Function, &[result, function, 0, signature]),
        Instruction::new(Op::Label, &[label]),
        Instruction::new(Op::Unreachable, &[]),
        Instruction::new(Op::FunctionEnd, &[]),
    ]);
    function
}

fn classify(instruction: &Instruction, index: &Index, handles: &Handles) -> Result<Option<(Intrinsic, Vec<Id>)>> {
    let op = instruction.op;
    let core = |from| Some((Intrinsic::Core(op), instruction.rest(from).to_vec()));
    // How many id operands lie between the image and the mask.
    let fixed = match op {
        Op::ImageQuerySize | Op::ImageQueryLevels | Op::ImageQuerySamples => 0,
        Op::ImageSampleImplicitLod | Op::ImageSampleExplicitLod | Op::ImageFetch | Op::ImageRead => 1,
        Op::ImageSampleProjImplicitLod | Op::ImageSampleProjExplicitLod | Op::ImageQuerySizeLod => 1,
        Op::ImageGather | Op::ImageWrite => 2,
        _ if compares_depth(op) => 2,
        Op::ImageTexelPointer => return Err(inexpressible("atomic operations on images")),
        Op::ImageQueryLod => return Err(inexpressible("queries of the level of detail")),
        Op::ExtInst => {
            let extended = Glsl::from_u32(instruction.word(3)).filter(|&extended| misread_glsl(extended));
            return Ok(extended.map(|extended| (Intrinsic::Glsl(extended), instruction.rest(4).to_vec())));
        }
        Op::DemoteToHelperInvocation => return Ok(core(0)),
        Op::GroupNonUniformElect => return Ok(core(3)),
        _ => return Ok(core(2).filter(|_| misread(op))),
    };
    let at = if op == Op::ImageWrite { 0 } else { 2 };
    let image = instruction.word(at);
    let mut arguments = vec![handles.resolve(image)];
    arguments.extend(handles.samplers.get(&image));
    arguments.extend((1..=fixed).map(|position| instruction.word(at + position)));
    arguments.extend(instruction.rest(at + fixed + 2));
    let declared = index.declared_as(index.type_of(image), Op::TypeImage);
    let subpass = declared.is_some_and(|image| image.word(2) == spirv::Dim::DimSubpassData as u32);
    Ok(Some((Intrinsic::Image { op, mask: instruction.word(at + fixed + 1), subpass }, arguments)))
}

/// naga takes the sign of integer arithmetic from the operands, where SPIR-V takes it from the instruction, and
/// computes `OpSMod` in floats. The rest it lacks, or spells out where one op of ours reads better.
fn misread(op: Op) -> bool {
    use Op::*;
    matches!(op, SDiv | UDiv | SRem | SMod | UMod | FMod | SNegate | ShiftRightLogical | ShiftRightArithmetic)
        || matches!(op, ConvertSToF | ConvertUToF | BitFieldSExtract | BitFieldUExtract | BitCount)
        || matches!(op, IAddCarry | ISubBorrow | UMulExtended | SMulExtended | QuantizeToF16 | CopyLogical)
        || matches!(op, VectorExtractDynamic | FUnordLessThan | FUnordGreaterThan)
        || matches!(op, FUnordLessThanEqual | FUnordGreaterThanEqual)
}

fn misread_glsl(op: Glsl) -> bool {
    use Glsl::*;
    matches!(op, SAbs | SSign | SMin | SMax | SClamp | UMin | UMax | UClamp | FindILsb | FindSMsb | FindUMsb)
        || matches!(op, Modf | ModfStruct | Frexp | FrexpStruct | Ldexp)
        || matches!(op, InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset)
}
