//! Random programs through the passes and the printers: the verifier and the check hold for all.
//!
//! `PROPTEST_CASES` asks for a longer run, and `PROPTEST_RNG_SEED` for other programs.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};
use shaderlens::eval::Verdict;
use shaderlens::{Compilation, Compiler, Format, Input, ir};

use crate::programs::{Program, Programs, Shell};
use crate::{options, verdicts};

const PRESETS: &[&str] = &["port", "opt", "fast", "min"];

fn config(cases: u32) -> Config {
    let mut config = Config { failure_persistence: None, max_shrink_iters: 2000, ..Config::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = cases;
    }
    if std::env::var_os("PROPTEST_RNG_SEED").is_none() {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config
}

/// Every pass that some preset runs.
fn pass_names() -> Vec<&'static str> {
    let mut names: Vec<_> = shaderlens::view::catalog().presets.into_iter().flat_map(|preset| preset.passes).collect();
    names.sort_unstable();
    names.dedup();
    names
}

fn compile(program: &Program, passes: &str, format: Format) -> Result<Compilation, TestCaseError> {
    let mut options = options(passes);
    options.to = Some(format);
    let compilation = Compiler::new(options).compile(&[Input::new(program.shell.file_name(), program.to_string())]);
    prop_assert!(compilation.succeeded(), "{}", compilation.render(compilation.diagnostics()));
    Ok(compilation)
}

fn is_same(step: &str, verdict: &Verdict) -> Result<(), TestCaseError> {
    prop_assert!(matches!(verdict, Verdict::Same(_)), "{step}: {verdict}");
    Ok(())
}

fn every_step_holds(compilation: &Compilation) -> Result<(), TestCaseError> {
    for step in 0..compilation.steps().len() {
        prop_assert_eq!(ir::verify(&compilation.module_at(step).unwrap()), Ok(()));
    }
    for (step, verdict) in verdicts(compilation) {
        is_same(step, &verdict)?;
    }
    Ok(())
}

fn any_preset() -> impl Strategy<Value = &'static str> {
    prop::sample::select(PRESETS).no_shrink()
}

proptest! {
    #![proptest_config(config(16))]

    #[test]
    fn any_order_of_passes_keeps_the_meaning(
        passes in prop::collection::vec(prop::sample::select(pass_names()), 1..24),
        starts_in_ssa in any::<bool>(),
        program in Programs(Shell::ALL),
    ) {
        let start = if starts_in_ssa { "promote-variables," } else { "" };
        every_step_holds(&compile(&program, &format!("{start}{}", passes.join(",")), Format::Spirv)?)?;
    }

    #[test]
    fn wgsl_output_keeps_the_meaning(preset in any_preset(), program in Programs(Shell::ALL)) {
        every_step_holds(&compile(&program, preset, Format::Wgsl)?)?;
    }

    #[test]
    fn glsl_output_keeps_the_meaning(preset in any_preset(), program in Programs(Shell::ALL)) {
        every_step_holds(&compile(&program, preset, Format::Glsl)?)?;
    }

    #[test]
    fn spirv_output_keeps_the_meaning(preset in any_preset(), program in Programs(Shell::ALL)) {
        every_step_holds(&compile(&program, preset, Format::Spirv)?)?;
    }
}

/// The programs reach the code that a printer can get wrong, and what is left of one is short enough to read.
#[test]
fn a_printer_that_drops_a_continue_is_found_and_the_program_shrinks() {
    let config = Config { cases: 64, rng_seed: RngSeed::Fixed(2), ..config(0) };
    let outcome = TestRunner::new(config).run(&Programs(&[Shell::WgslVertex]), |program| {
        let compilation = compile(&program, "port", Format::Wgsl).unwrap();
        let mut output = compilation.output(Format::Wgsl).unwrap();
        if output.text().unwrap().contains("continue;") {
            output.bytes = output.text().unwrap().replace("continue;", "").into_bytes();
            prop_assert!(!compilation.check_output(&output).is_difference());
        }
        Ok(())
    });
    let Err(TestError::Fail(_, program)) = outcome else { panic!("the fault was not found") };
    let text = program.to_string();
    assert_eq!(text.matches("continue;").count(), 1, "{text}");
    assert!(text.matches("if (").count() <= 3, "{text}");
}
