//! Random programs through the presets and through random lists of passes: the verifier and the check hold for all.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use shaderlens::{Compilation, Format, ir};

use crate::programs::program;
use crate::{compile, first_doubt};

fn config(cases: u32) -> Config {
    // `PROPTEST_CASES` asks for a longer run.
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { Config::default().cases } else { cases };
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 48, ..Config::default() }
}

/// Every pass that some preset runs.
fn pass_names() -> Vec<&'static str> {
    let mut names: Vec<_> = shaderlens::view::catalog().presets.into_iter().flat_map(|preset| preset.passes).collect();
    names.sort_unstable();
    names.dedup();
    names
}

fn holds(compilation: &Compilation, source: &str) -> Result<(), TestCaseError> {
    for step in 0..compilation.steps().len() {
        prop_assert_eq!(ir::verify(&compilation.module_at(step).unwrap()), Ok(()));
    }
    if let Some(doubt) = first_doubt(compilation) {
        return Err(TestCaseError::fail(format!("{doubt}\n{source}")));
    }
    // SPIR-V is written from the WGSL, so naga has accepted that.
    compilation.output(Format::Spirv).map_err(|error| TestCaseError::fail(format!("{error}\n{source}")))?;
    Ok(())
}

proptest! {
    #![proptest_config(config(24))]
    #[test]
    fn any_order_of_passes_keeps_the_meaning(
        seed in any::<u32>().no_shrink(),
        starts_in_ssa in any::<bool>(),
        passes in prop::collection::vec(prop::sample::select(pass_names()), 1..24),
    ) {
        let (source, start) = (program(seed.into()), if starts_in_ssa { "promote-variables," } else { "" });
        holds(&compile(&format!("{start}{}", passes.join(",")), &source), &source)?;
    }
}

proptest! {
    #![proptest_config(config(9))]
    #[test]
    fn every_preset_keeps_the_meaning(
        seed in any::<u32>().no_shrink(),
        preset in prop::sample::select(&["opt", "fast", "min"]).no_shrink(),
    ) {
        let source = program(seed.into());
        holds(&compile(preset, &source), &source)?;
    }
}
