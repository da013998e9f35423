//! The passes, one file each, and the pipeline that a list of their names asks for.

mod convert_branches;
mod expand_fragments;
mod flatten;
mod fold_constants;
mod forward_memory;
mod hoist_invariants;
mod inline;
mod legalize;
mod localize_globals;
pub(crate) mod lower;
mod minify;
mod number_lanes;
mod number_values;
mod presets;
mod promote_variables;
mod propagate_constants;
mod prune_branches;
mod remove_comments;
mod remove_dead_code;
mod remove_dead_lanes;
mod remove_unused_items;
mod rewrite;
mod select_entry;
mod shared;
mod simplify_composites;
mod sink_splats;
mod specialize;
mod split_composites;
mod trim_signatures;
mod unroll;

pub(crate) use self::legalize::is_packed_tightly;
use self::legalize::{Api, Passable};
pub(crate) use self::legalize::{LOOSE_STRUCT, glsl, prepare_for, verify_for};
use self::presets::{END, IMPLIED, MAX_ROUNDS, PRESETS, REPEAT};
use crate::diagnostic::Diagnostic;
use crate::options::Options;
use crate::registry::Stack;
use crate::source::{SourceFile, Span};
use crate::transform::{Pass, Pipeline};

/// The most passes in a list, with its presets written out.
const MAX_PASSES: usize = 1000;

/// What passes are made from.
pub(crate) struct Setup<'a> {
    pub options: &'a Options,
    pub registries: &'a Stack,
    /// The user's rules, if there are any.
    pub rules: Option<&'a SourceFile>,
    /// Makers of the passes that a program has registered; `options.passes` names them like any other.
    pub custom: &'a [Box<dyn Fn() -> Box<dyn Pass>>],
}

type Maker = fn(&Setup) -> Result<Box<dyn Pass>, Diagnostic>;

/// Every pass, in about the order in which the presets first run them.
const PASSES: &[Maker] = &[
    |_| Ok(Box::new(lower::DropUnusedCommon)),
    |_| Ok(Box::new(lower::MergeEntryPoint)),
    |_| Ok(Box::new(lower::ShareFunctions)),
    |_| Ok(Box::new(select_entry::SelectEntry)),
    |_| Ok(Box::new(specialize::Specialize)),
    |_| Ok(Box::new(remove_unused_items::RemoveUnusedItems)),
    |_| Ok(Box::new(remove_comments::RemoveComments)),
    |_| Ok(Box::new(expand_fragments::ExpandFragments::All)),
    |_| Ok(Box::new(expand_fragments::ExpandFragments::Helpers)),
    |_| Ok(Box::<promote_variables::PromoteVariables>::default()),
    |setup| Ok(Box::new(rewrite::UserRules::new(setup, false)?)),
    |setup| Ok(Box::new(rewrite::UserRules::new(setup, true)?)),
    |_| Ok(Box::new(inline::Inline::all())),
    |_| Ok(Box::new(inline::Inline::small())),
    |_| Ok(Box::<localize_globals::LocalizeGlobals>::default()),
    |_| Ok(Box::new(split_composites::SplitComposites)),
    |_| Ok(Box::<fold_constants::FoldConstants>::default()),
    |_| Ok(Box::new(propagate_constants::PropagateConstants)),
    |_| Ok(Box::new(prune_branches::PruneBranches)),
    |_| Ok(Box::new(simplify_composites::SimplifyComposites)),
    |_| Ok(Box::<number_values::NumberValues>::default()),
    |_| Ok(Box::<number_lanes::NumberLanes>::default()),
    |_| Ok(Box::<forward_memory::ForwardMemory>::default()),
    |_| Ok(Box::new(sink_splats::SinkSplats)),
    |_| Ok(Box::new(remove_dead_lanes::RemoveDeadLanes)),
    |_| Ok(Box::<unroll::Unroll>::default()),
    |_| Ok(Box::new(unroll::Unroll::fast())),
    |_| Ok(Box::<convert_branches::ConvertBranches>::default()),
    |_| Ok(Box::<hoist_invariants::HoistInvariants>::default()),
    |_| Ok(Box::new(trim_signatures::TrimSignatures)),
    |_| Ok(Box::new(rewrite::Rewrite::exact())),
    |_| Ok(Box::new(rewrite::Rewrite::fast())),
    |_| Ok(Box::<rewrite::Reassociate>::default()),
    |_| Ok(Box::new(rewrite::SparseLanes::exact())),
    |_| Ok(Box::new(rewrite::SparseLanes::fast())),
    |_| Ok(Box::new(remove_dead_code::RemoveDeadCode)),
    |_| Ok(Box::new(minify::Minify)),
    |_| Ok(Box::new(legalize::SpecializePointers(Passable::AllInWgslLayout))),
    |_| Ok(Box::new(legalize::SpecializePointers(Passable::PartsOfVariables))),
    |_| Ok(Box::new(legalize::SpecializePointers(Passable::WholeVariables))),
    |_| Ok(Box::new(legalize::DropEarlyTests)),
    |_| Ok(Box::new(legalize::FixOverrides)),
    |_| Ok(Box::new(legalize::FlattenStageIo::WEBGPU)),
    |_| Ok(Box::new(legalize::FlattenStageIo::WITH_POINTS)),
    |_| Ok(Box::new(legalize::WidenColors)),
    |_| Ok(Box::new(legalize::FlipY::TO_TOP_LEFT)),
    |_| Ok(Box::new(legalize::RemapDepth::TO_ZERO_TO_ONE)),
    |_| Ok(Box::new(legalize::NarrowAccess)),
    |_| Ok(Box::new(legalize::SplitHandleArrays)),
    |_| Ok(Box::new(legalize::NumberResources(Api::WebGpu))),
    |_| Ok(Box::new(legalize::NumberResources(Api::Native))),
    |_| Ok(Box::new(legalize::GatherUniforms)),
    |_| Ok(Box::new(legalize::FitHost)),
    |_| Ok(Box::new(legalize::ChooseSpaces(Api::WebGpu))),
    |_| Ok(Box::new(legalize::ChooseSpaces(Api::Native))),
    |_| Ok(Box::new(legalize::ChangeProvokingVertex::TO_FIRST)),
    |_| Ok(Box::new(legalize::DemoteDiscards)),
    |_| Ok(Box::new(legalize::DeferDiscards)),
    |_| Ok(Box::new(legalize::OutlineDiscards)),
    |_| Ok(Box::<legalize::GuardLoads>::default()),
    |_| Ok(Box::new(legalize::FoldTexelOffsets)),
    |_| Ok(Box::new(legalize::Drop1dLevels)),
    |_| Ok(Box::new(legalize::KeepNanTests)),
    |_| Ok(Box::new(legalize::UnifyBarriers)),
    |_| Ok(Box::new(legalize::LayOutBuffers)),
    |_| Ok(Box::new(legalize::OutlineFragments::All)),
    |_| Ok(Box::new(legalize::OutlineFragments::Helpers)),
    |_| Ok(Box::new(legalize::DropQualifiers)),
    |_| Ok(Box::new(legalize::FencesToBarriers)),
    |_| Ok(Box::new(glsl::KeepOneEntry)),
    |_| Ok(Box::new(glsl::ChooseVersion)),
    |_| Ok(Box::new(glsl::FLIP_Y)),
    |_| Ok(Box::new(glsl::REMAP_DEPTH)),
    |_| Ok(Box::new(glsl::WidenPrecision)),
    |_| Ok(Box::new(glsl::ClampTextureLoads)),
    |_| Ok(Box::new(glsl::HoistInitializers)),
    |_| Ok(Box::new(glsl::Polyfills::WithHelpers)),
    |_| Ok(Box::new(glsl::Polyfills::InPlace)),
    |_| Ok(Box::new(glsl::AccessBlocksByMember)),
    |_| Ok(Box::new(glsl::StageVariables)),
    |_| Ok(Box::new(flatten::FlattenControl(flatten::GraphKind::Onnx, flatten::Obstacles::Stay))),
    |_| Ok(Box::new(flatten::FlattenControl(flatten::GraphKind::Nnef, flatten::Obstacles::Stay))),
    |setup| Ok(Box::new(flatten::SplitLanes::new(setup.registries))),
    |_| Ok(Box::new(flatten::HoldIntegersInFloats(flatten::Obstacles::Stay))),
];

/// The pipeline that `options.passes` asks for: presets and pass names with commas, in any mix.
/// The passes that the reader needs come `first`, unless the list places them itself.
pub(crate) fn pipeline(setup: &Setup, first: &[&str]) -> Result<Pipeline, Diagnostic> {
    let mut names = Vec::new();
    for word in setup.options.passes.split(',').map(str::trim).filter(|word| !word.is_empty()) {
        match PRESETS.iter().find(|preset| preset.name == word) {
            Some(preset) => preset.passes().for_each(|name| names.push(name)),
            None => names.push(word),
        }
        if names.len() > MAX_PASSES {
            return Err(Diagnostic::limit(Span::NONE, format!("a list can have at most {MAX_PASSES} passes")));
        }
    }
    let is_placed = |implied: &str| names.iter().any(|name| name.strip_suffix("-fast").unwrap_or(name) == implied);
    let implied: Vec<&str> = first.iter().chain(IMPLIED).copied().filter(|name| !is_placed(name)).collect();
    let mut pipeline = Pipeline::default();
    add_passes(&[implied, names].concat(), setup, &mut pipeline)?;
    Ok(pipeline)
}

/// Adds passes by name. Those from a `repeat` up to the next `end` or `repeat`, or to the last, form a group.
fn add_passes(names: &[&str], setup: &Setup, pipeline: &mut Pipeline) -> Result<(), Diagnostic> {
    let custom: Vec<&str> = setup.custom.iter().map(|make| make().name()).collect();
    let built_in: Vec<&str> = descriptions().map(|(name, _)| name).collect();
    let make = |name: &&str| {
        let position = |known: &[&str]| known.iter().position(|other| other == name);
        match (position(&custom), position(&built_in)) {
            (Some(index), _) => Ok(setup.custom[index]()),
            (_, Some(index)) => PASSES[index](setup),
            _ => Err(unknown(name, custom.iter().chain(&built_in).copied())),
        }
    };
    for group in names.chunk_by(|_, &next| next != REPEAT && next != END) {
        let passes = group.iter().filter(|&&name| name != REPEAT && name != END).map(make);
        let passes = passes.collect::<Result<Vec<_>, _>>()?;
        match group[0] {
            REPEAT => pipeline.repeat(passes, MAX_ROUNDS),
            _ => passes.into_iter().for_each(|pass| pipeline.push(pass)),
        }
    }
    Ok(())
}

fn unknown<'a>(name: &str, passes: impl Iterator<Item = &'a str>) -> Diagnostic {
    let error = Diagnostic::error(Span::NONE, format!("there is no pass or preset named `{name}`"));
    let presets = PRESETS.iter().map(|preset| preset.name);
    let known: Vec<&str> = presets.chain(passes).collect();
    let likeness = |other: &str| strsim::jaro_winkler(name, other);
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|best| likeness(best) > 0.85) {
        Some(best) => error.with_note(format!("did you mean `{best}`?")),
        None => error.with_note(format!("there are: {}", known.join(", "))),
    }
}

fn descriptions() -> impl Iterator<Item = (&'static str, &'static str)> {
    let (options, registries) = (Options::default(), Stack::default());
    PASSES.iter().map(move |make| {
        let pass = make(&Setup { options: &options, registries: &registries, rules: None, custom: &[] });
        pass.map(|pass| (pass.name(), pass.help())).expect("only a user's rules can be wrong")
    })
}

/// The name and help of every pass, and of the two words that group passes.
pub(crate) fn catalog() -> Vec<(&'static str, &'static str)> {
    let grouping = [
        (REPEAT, "Runs the passes up to `end` in rounds, until one changes nothing"),
        (END, "Closes the group that `repeat` opened"),
    ];
    descriptions().chain(grouping).collect()
}

/// The name, help and pass list of every preset. The list, joined with commas, behaves as the preset does.
pub(crate) fn presets() -> Vec<(&'static str, &'static str, Vec<&'static str>)> {
    PRESETS.iter().map(|preset| (preset.name, preset.help, preset.passes().collect())).collect()
}
