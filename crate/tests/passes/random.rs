//! Random programs through the passes and the printers: the verifier and the check hold for all.
//!
//! `PROPTEST_CASES` asks for a longer run, and `PROPTEST_RNG_SEED` for other programs.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};
use shaderlens::eval::{Inputs, Run, Verdict};
use shaderlens::view::{Attempt, DebugQuery, DebugTarget, Inspector, Motion};
use shaderlens::{Compilation, Compiler, Format, Input, ir};

use crate::programs::{Program, Programs, Shell};
use crate::{options, tools};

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
static PRESET_PASSES: LazyLock<Vec<&'static str>> = LazyLock::new(|| {
    let mut names: Vec<_> = shaderlens::view::catalog().presets.into_iter().flat_map(|preset| preset.passes).collect();
    names.sort_unstable();
    names.dedup();
    names
});

fn compile(program: &Program, passes: &str, format: Format) -> Result<Compilation, TestCaseError> {
    let mut options = options(passes);
    options.to = Some(format);
    let compilation = Compiler::new(options).compile(&[Input::new(program.shell.file_name(), program.to_string())]);
    prop_assert!(compilation.succeeded(), "{}", compilation.render(compilation.diagnostics()));
    Ok(compilation)
}

/// Many programs on few inputs find more than few on many.
const SCENES: u64 = 3;

/// Checks the steps from the `first` on, counting passes from 0.
fn holds_from(compilation: &Compilation, first: usize) -> Result<(), TestCaseError> {
    for step in first..compilation.steps().len() {
        prop_assert_eq!(ir::verify(&compilation.module_at(step).unwrap()), Ok(()));
    }
    let verdicts = compilation.check().with_scenes(SCENES).skip(first);
    let mut last = "";
    for (step, verdict) in compilation.checked_steps().skip(first).zip(verdicts) {
        prop_assert!(matches!(verdict, Verdict::Same(_)), "{step}: {verdict}");
        last = step;
    }
    prop_assert_eq!(last, "output");
    Ok(())
}

/// The target's passes and the output. The preset's own passes have a test of their own.
fn the_way_out_holds(program: &Program, preset: &str, format: Format) -> Result<(), TestCaseError> {
    let compilation = compile(program, preset, format)?;
    let steps: Vec<_> = compilation.checked_steps().collect();
    let last_of_preset = steps.iter().rposition(|step| PRESET_PASSES.contains(step));
    holds_from(&compilation, last_of_preset.map_or(0, |last| last + 1))
}

fn any_preset() -> impl Strategy<Value = &'static str> {
    prop::sample::select(PRESETS).no_shrink()
}

proptest! {
    #![proptest_config(config(16))]

    #[test]
    fn any_order_of_passes_keeps_the_meaning(
        passes in prop::collection::vec(prop::sample::select(PRESET_PASSES.clone()), 1..24),
        starts_in_ssa in any::<bool>(),
        program in Programs(Shell::ALL),
    ) {
        let start = if starts_in_ssa { "promote-variables," } else { "" };
        holds_from(&compile(&program, &format!("{start}{}", passes.join(",")), Format::Spirv)?, 0)?;
    }

    #[test]
    fn every_preset_keeps_the_meaning(preset in any_preset(), program in Programs(Shell::ALL)) {
        holds_from(&compile(&program, preset, Format::Wgsl)?, 0)?;
    }

    #[test]
    fn wgsl_output_keeps_the_meaning(preset in any_preset(), program in Programs(Shell::ALL)) {
        the_way_out_holds(&program, preset, Format::Wgsl)?;
    }

    #[test]
    fn glsl_output_keeps_the_meaning(preset in any_preset(), program in Programs(Shell::ALL)) {
        the_way_out_holds(&program, preset, Format::Glsl)?;
    }

    #[test]
    fn spirv_output_keeps_the_meaning(preset in any_preset(), program in Programs(Shell::ALL)) {
        the_way_out_holds(&program, preset, Format::Spirv)?;
    }
}

proptest! {
    #![proptest_config(config(16))]

    #[test]
    fn the_pixels_are_the_same_before_and_after_spirv_opt(program in Programs(&[Shell::Shadertoy])) {
        // In SPIR-V a variable that was never set holds anything, and spirv-opt makes use of that.
        let zeros = [("float taps[3]", "float[3](0, 0, 0)"), ("vec3 tint", "vec3(0)"), ("float cells[4]", "float[4](0, 0, 0, 0)")];
        let program = zeros.iter().fold(program.to_string(), |text, (variable, zero)| {
            text.replace(&format!("{variable};"), &format!("{variable} = {zero};"))
        });
        let source = format!(
            "#version 450\nlayout(binding = 0) uniform Toy {{ vec3 iResolution; float iTime; vec4 iMouse; int iFrame; }};
            layout(binding = 1) uniform sampler2D iChannel0;
            layout(binding = 2) uniform sampler2D iChannel1;\nlayout(location = 0) out vec4 shown;
            {program}\nvoid main() {{ mainImage(shown, gl_FragCoord.xy); }}"
        );
        let plain = tools::compile_glsl(&source, "frag", &[]);
        let inputs = [Input::new("a.frag", source), Input::new("a.spv", tools::optimize(&plain)), Input::new("a.spv", plain)];
        let [expected, optimized, plain] = inputs.map(|input| {
            let mut options = options("none");
            (options.size, options.trace, options.origin) = ([6, 4], false, Some(shaderlens::Origin::TopLeft));
            match Compiler::new(options).compile(&[input]).run().unwrap_or_else(|error| panic!("{error}")) {
                Run::Picture(picture) => picture.pixels,
                Run::Table(_) => unreachable!(),
            }
        });
        // Both tools fold constants in their own precision.
        let is_close = |(a, b): (&f32, &f32)| !a.is_finite() || (a - b).abs() <= 1e-3 * a.abs().max(1.0);
        for found in [plain, optimized] {
            prop_assert!(expected.iter().zip(&found).all(is_close), "{expected:?}\n{found:?}");
        }
    }
}

proptest! {
    #![proptest_config(config(16))]

    #[test]
    fn the_debugger_ends_with_the_pixel_and_steps_both_ways(preset in any_preset(), program in Programs(&[Shell::Shadertoy])) {
        let mut inputs = Inputs::default();
        inputs.size = [4, 2];
        let inspector = Inspector::new(compile(&program, preset, Format::Ir)?);
        let step = inspector.compilation().steps().len() - 1;
        let Attempt::Done(Run::Picture(picture)) = inspector.run(Some(step), &inputs) else { panic!("it did not run") };
        let target = DebugTarget { invocation: [2, 0, 0], start: None };
        prop_assert!(matches!(inspector.record(step, &inputs, &target), Attempt::Done(_)));
        let go = |from, motion| inspector.pause(&DebugQuery { from, motion, breakpoints: Vec::new(), frame: 0 }).unwrap();

        let end = go(usize::MAX, Motion::Stay);
        if !picture.discarded[2] {
            let lanes = end.outputs[0].1.trim_matches(['(', ')']).split(", ").map(|lane| lane.parse::<f32>().unwrap());
            prop_assert_eq!(format!("{:?}", lanes.collect::<Vec<_>>()), format!("{:?}", &picture.pixels[8..12]));
        }
        for stop in (1..=end.stops).step_by(1 + end.stops / 20) {
            prop_assert_eq!(go(go(stop, Motion::BackInto).stop, Motion::Into), go(stop, Motion::Stay));
        }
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
