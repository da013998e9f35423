//! The passes of each target, in order. A comment gives each constraint on that order.

use super::*;
use crate::options::Format;
use crate::passes::Setup;
use crate::passes::flatten::{FlattenControl, GraphKind, HoldIntegersInFloats, Obstacles, SplitLanes};
use crate::passes::fold_constants::FoldConstants;
use crate::passes::number_values::NumberValues;
use crate::passes::remove_dead_code::RemoveDeadCode;
use crate::transform::{Pass, Pipeline};

type Schedule = Vec<Box<dyn Pass>>;

/// Adds the passes that a format needs before it can be written.
pub(crate) fn prepare_for(format: Format, setup: &Setup, pipeline: &mut Pipeline) {
    let schedule = match format {
        Format::Wgsl => wgsl(),
        Format::Reflection => webgpu_interface(),
        Format::Glsl => glsl(),
        Format::Spirv | Format::Hlsl | Format::Msl => naga(format),
        Format::Nnef | Format::NnefTract => nnef(format, setup),
        Format::Onnx => onnx(),
        Format::Ir | Format::Json | Format::Dot => Schedule::new(),
    };
    pipeline.finish_for_target(schedule);
}

/// Settles all that a WebGPU host sees. Buffers still have the source's types, which the reflection describes.
fn webgpu_interface() -> Schedule {
    vec![
        // Before the passes that change a buffer's type or space, since they follow pointers within one function.
        Box::new(SpecializePointers(Passable::AllInWgslLayout)),
        Box::new(DropEarlyTests),
        // Before `flatten-stage-io`, so that a matrix has one warning.
        Box::new(ChangeProvokingVertex::TO_FIRST),
        Box::new(FlattenStageIo::WEBGPU),
        // After `flatten-stage-io`, which takes an array of colours apart.
        Box::new(WidenColors),
        // After `flatten-stage-io`, which brings a position out of a nested struct.
        Box::new(FlipY::TO_TOP_LEFT),
        Box::new(RemapDepth::TO_ZERO_TO_ONE),
        Box::new(NarrowAccess),
        Box::new(SplitHandleArrays),
        // After `flip-y` and `split-handle-arrays`, which add resources.
        Box::new(NumberResources(Api::WebGpu)),
        // After `flip-y`, which may add a loose uniform, and `number-resources`, which gives the block's binding.
        Box::new(GatherUniforms),
        // After `gather-uniforms`: the user names resources as the output has them.
        Box::new(FitHost),
        // After `number-resources`: push constants need a binding to become a buffer.
        Box::new(ChooseSpaces(Api::WebGpu)),
    ]
}

/// Spells out what GLSL defines and WGSL does not, and rewrites the lookups that WGSL lacks.
fn wgsl_semantics() -> Schedule {
    vec![Box::<GuardLoads>::default(), Box::new(FoldTexelOffsets), Box::new(Drop1dLevels), Box::new(KeepNanTests)]
}

fn wgsl() -> Schedule {
    let code: Schedule = vec![
        Box::new(DropQualifiers),
        // Before `unify-barriers`, which has to see the barriers that it adds.
        Box::new(FencesToBarriers),
        // After `narrow-access` and `choose-buffer-spaces`: what is read from a read-only buffer is uniform.
        Box::new(UnifyBarriers),
        // After `gather-uniforms` and `choose-buffer-spaces`, which need the source's layout rule.
        Box::new(LayOutBuffers),
        // Last, so that any other pass may use a fragment.
        Box::new(OutlineFragments::All),
    ];
    let mut schedule = webgpu_interface();
    schedule.push(Box::new(DemoteDiscards));
    schedule.extend(wgsl_semantics());
    schedule.extend(code);
    schedule
}

/// naga's IR has WGSL's shape, so the passes that these formats share with WGSL have the same constraints.
fn naga(format: Format) -> Schedule {
    let mut schedule: Schedule = vec![
        Box::new(SpecializePointers(Passable::WholeVariables)),
        Box::new(ChangeProvokingVertex::TO_FIRST),
        Box::new(FixOverrides),
        Box::new(if format == Format::Hlsl { FlattenStageIo::HLSL } else { FlattenStageIo::WITH_POINTS }),
        Box::new(FlipY::TO_TOP_LEFT),
        Box::new(RemapDepth::TO_ZERO_TO_ONE),
        Box::new(NarrowAccess),
        Box::new(SplitHandleArrays),
        Box::new(NumberResources(Api::Native)),
        Box::new(GatherUniforms),
        Box::new(FitHost),
        Box::new(ChooseSpaces(Api::Native)),
        Box::new(LayOutBuffers),
        // SPIR-V's discard ends the invocation. In HLSL and MSL it runs on, as in WGSL.
        if format == Format::Spirv { Box::new(DeferDiscards) } else { Box::new(DemoteDiscards) },
    ];
    schedule.extend(wgsl_semantics());
    if format == Format::Spirv {
        // After `defer-discards`, which may leave none to outline.
        schedule.push(Box::new(OutlineDiscards));
    }
    if format == Format::Msl {
        // Metal, like WebGPU, wants a component for each of the target's.
        schedule.push(Box::new(WidenColors));
        // naga writes a fence for Metal as a barrier, which every invocation would have to reach.
        schedule.push(Box::new(FencesToBarriers));
    }
    schedule.push(Box::new(OutlineFragments::All));
    schedule
}

fn glsl() -> Schedule {
    vec![
        // First: the other passes need not mend what is left out.
        Box::new(glsl::KeepOneEntry),
        Box::new(SpecializePointers(Passable::PartsOfVariables)),
        // Before all that follow, which ask for the version and add nothing that it lacks.
        Box::new(glsl::ChooseVersion),
        Box::new(glsl::FLIP_Y),
        Box::new(glsl::REMAP_DEPTH),
        Box::new(glsl::CHANGE_PROVOKING_VERTEX),
        Box::new(DeferDiscards),
        Box::new(glsl::WidenPrecision),
        Box::new(glsl::ClampTextureLoads),
        // After `clamp-texture-loads`, which need not clamp the load inside a guard.
        Box::new(GuardLoads::for_glsl()),
        // Before the polyfills, which work only inside functions.
        Box::new(glsl::HoistInitializers),
        Box::new(glsl::Polyfills::WithHelpers),
        // After `polyfill-with-helpers`, whose helpers are fragments until now.
        Box::new(OutlineFragments::Helpers),
        // After `outline-helpers`: a helper's own ops may need it.
        Box::new(glsl::Polyfills::InPlace),
        Box::new(glsl::AccessBlocksByMember),
        // Last: the printer does not write the entry point that it leaves, so nothing may be added to that.
        Box::new(glsl::StageVariables),
    ]
}

fn onnx() -> Schedule {
    vec![
        Box::new(FlattenControl(GraphKind::Onnx, Obstacles::Refuse)),
        Box::<FoldConstants>::default(),
        Box::<NumberValues>::default(),
        Box::new(RemoveDeadCode),
    ]
}

fn nnef(format: Format, setup: &Setup) -> Schedule {
    let tidy = || -> Schedule {
        vec![Box::<FoldConstants>::default(), Box::<NumberValues>::default(), Box::new(RemoveDeadCode)]
    };
    let mut schedule: Schedule = vec![
        Box::new(FlattenControl(GraphKind::Nnef, Obstacles::Refuse)),
        // After `flatten-control`: it takes one block.
        Box::new(SplitLanes::new(setup.registries)),
    ];
    schedule.extend(tidy());
    if format == Format::Nnef {
        // After `split-lanes`: it takes scalars. tract has integers of its own.
        schedule.push(Box::new(HoldIntegersInFloats(Obstacles::Refuse)));
        schedule.extend(tidy());
    }
    schedule
}
