//! What the views say of a value, against what happens to the picture when the value is changed.
//!
//! `SHADERLENS_CORPUS=DIR cargo test --test framework corpus -- --ignored --nocapture` tries the shaders of a folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use shaderlens::eval::{Inputs, Run};
use shaderlens::ir::{Build, InstId, Module, Place, Position, Scalar, Type, Value};
use shaderlens::ops::Op;
use shaderlens::transform::Context;
use shaderlens::view::{Attempt, Highlight, Inspector, InstructionKey, Selection};
use shaderlens::{Compilation, Compiler, Format, Input};

use crate::{body, options};

const PRESETS: [&str; 4] = ["port", "opt", "fast", "min"];
/// What is added to a float. Two, since a value may be clamped on one side.
const NUDGES: [f64; 2] = [0.37, -3.1];

fn inputs() -> Inputs {
    let mut inputs = Inputs::default();
    inputs.size = [8, 6];
    inputs.set.insert("iTime".to_owned(), "1.7".to_owned());
    inputs
}

/// Has the users of a scalar, a vector or a matrix take another value.
fn perturb(cx: &mut Context, id: InstId, nudge: f64) {
    let (ty, function) = (cx[id].ty, cx.function());
    let uses = |user: &InstId| function[*user].args.contains(&id.into());
    let users: Vec<InstId> = function.walk_region(function.region_of(id)).filter(uses).collect();
    cx.focus(id);
    if !matches!(cx[id].op, Op::Param | Op::Result) {
        cx.at(Position::After(id));
    }
    let other = match ty {
        Type::Scalar(Scalar::Bool) | Type::Vector(Scalar::Bool, _) => cx.op(Op::Not, &[id.into()]),
        _ => {
            let is_whole =
                matches!(ty, Type::Scalar(Scalar::I32 | Scalar::U32) | Type::Vector(Scalar::I32 | Scalar::U32, _));
            let amount = cx.tables().number(ty, if is_whole { 1.0 } else { nudge });
            cx.op(Op::Add, &[id.into(), amount])
        }
    };
    for user in users {
        let args = cx.edit(user, "perturbed").args.iter_mut();
        args.filter(|arg| **arg == Value::Inst(id)).for_each(|arg| *arg = other);
    }
}

/// The IR of one step, which can be run with some of its values changed. IR text keeps the ids of instructions.
struct Subject {
    module: Module,
    text: String,
    picture: Vec<u8>,
}

impl Subject {
    /// None for a shader that gives no picture.
    fn new(compilation: &Compilation, step: usize) -> Option<Subject> {
        let text = compilation.output_at(step, Format::Ir).ok()?.text()?.to_owned();
        let mut subject = Subject { module: compilation.module_at(step).ok()?, text, picture: Vec::new() };
        subject.picture = subject.draw(&[], 0.0)?;
        Some(subject)
    }

    fn is_numeric(&self, place: Place) -> bool {
        let ty = self.module.functions[place.function][place.inst].ty;
        matches!(ty, Type::Scalar(_) | Type::Vector(..) | Type::Matrix(..))
    }

    /// Every parameter and result, and every instruction that gives numbers.
    fn expressions(&self) -> Vec<Place> {
        let mut places = Vec::new();
        for (id, function) in self.module.functions.iter() {
            let insts = function.walk().flat_map(|inst| [&[inst], function[inst].results()].concat());
            places.extend(function.params().iter().copied().chain(insts).map(|inst| Place { function: id, inst }));
        }
        places.retain(|&place| self.is_numeric(place));
        places
    }

    fn draw(&self, perturbed: &[Place], nudge: f64) -> Option<Vec<u8>> {
        // A function is known by its name and its place among the overloads.
        let identity = |module: &Module, id| {
            let name = &module[module.functions[id].name];
            let namesakes = module.functions.iter().filter(|(_, other)| &module[other.name] == name);
            (name.to_owned(), namesakes.take_while(|&(other, _)| other != id).count())
        };
        let numeric = perturbed.iter().filter(|&&place| self.is_numeric(place));
        let wanted: Vec<_> = numeric.map(|place| (identity(&self.module, place.function), place.inst)).collect();
        let pass = body("perturb", move |cx| {
            let open = identity(cx.module(), cx.function_id());
            wanted.iter().filter(|(function, _)| *function == open).for_each(|&(_, id)| perturb(cx, id, nudge));
        });
        let mut options = options("perturb");
        options.trace = false;
        let compilation =
            Compiler::new(options).with_pass(pass).compile(&[Input::new("step.slir", self.text.as_str())]);
        compilation.module().unwrap();
        match Inspector::new(compilation).run(None, &inputs()) {
            Attempt::Done(Run::Picture(picture)) => Some(picture.to_rgba8()),
            _ => None,
        }
    }

    /// Whether changing all these values changes the picture. None if a loop then never ends.
    fn depends_on(&self, places: &[Place]) -> Option<bool> {
        for nudge in NUDGES {
            if self.draw(places, nudge)?.iter().zip(&self.picture).any(|(a, b)| a.abs_diff(*b) > 1) {
                return Some(true);
            }
        }
        Some(false)
    }

    /// Those of some values that each change the picture. It is quick if none does.
    fn that_matter(&self, places: &[Place]) -> Vec<Place> {
        if places.is_empty() {
            return Vec::new();
        }
        match (self.depends_on(places), places) {
            (Some(false), _) | (None, [_]) => Vec::new(),
            (Some(true), [_]) => places.to_vec(),
            _ => places.chunks(places.len().div_ceil(2)).flat_map(|half| self.that_matter(half)).collect(),
        }
    }
}

fn inspect(input: &Input, preset: &str) -> Inspector {
    let mut options = options(preset);
    options.to = Some(Format::Wgsl);
    Inspector::new(Compiler::new(options).compile(std::slice::from_ref(input)))
}

fn follow(inspector: &Inspector, place: Place, step: usize) -> Highlight {
    inspector.highlight(step, Selection::Instruction { step: 0, instruction: InstructionKey(place) })
}

fn describe(inspector: &Inspector, place: Place) -> String {
    let range = follow(inspector, place, 0).ranges.first().map_or((0, 0), |range| (range.line, range.column));
    format!("{} at {range:?}", String::from(InstructionKey(place)))
}

#[derive(Debug, Default)]
struct Tally {
    shaders: usize,
    expressions: usize,
    called_unused: usize,
    untruths: Vec<String>,
}

/// Asks of every expression at the last step of each preset, and at one other step, which differs from one to the next.
fn check_unused(path: &Path, tally: &mut Tally) {
    let input = Input::new(path.to_str().unwrap(), std::fs::read(path).unwrap());
    let Some(source) = Subject::new(inspect(&input, "none").compilation(), 0) else { return };
    let (expressions, inspectors) = (source.expressions(), PRESETS.map(|preset| inspect(&input, preset)));
    let mut claims = Vec::new();
    for (preset, inspector) in PRESETS.iter().zip(&inspectors) {
        let steps = inspector.compilation().steps().len();
        for (nth, &place) in expressions.iter().enumerate() {
            for step in [steps - 1, nth % steps] {
                let Highlight { removed, fate, instructions, .. } = follow(inspector, place, step);
                let leads_somewhere = !instructions.is_empty() || fate.contains('`');
                if removed.is_some() || !leads_somewhere {
                    claims.push((place, format!("under {preset} at step {step}: {removed:?}")));
                }
            }
        }
    }
    let unused: BTreeSet<Place> = claims.iter().map(|&(place, _)| place).collect();
    for place in source.that_matter(&unused.iter().copied().collect::<Vec<_>>()) {
        let (_, claim) = claims.iter().find(|&&(claimed, _)| claimed == place).unwrap();
        tally.untruths.push(format!("{}: {} {claim}", path.display(), describe(&inspectors[0], place)));
    }
    tally.shaders += 1;
    tally.expressions += expressions.len();
    tally.called_unused += unused.len();
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../web/examples")
}

#[test]
fn no_value_that_changes_an_example_is_called_unused() {
    let mut tally = Tally::default();
    let is_shader =
        |path: &PathBuf| path.extension().is_some_and(|end| ["glsl", "wgsl", "frag"].iter().any(|known| end == *known));
    files_in(&examples()).into_iter().filter(is_shader).for_each(|path| check_unused(&path, &mut tally));
    assert!(tally.untruths.is_empty(), "{tally:#?}");
    assert!(tally.shaders >= 8 && tally.called_unused > 0, "{tally:#?}");
}

#[test]
#[ignore = "needs a folder of shaders in SHADERLENS_CORPUS"]
fn no_value_that_changes_a_shader_of_a_corpus_is_called_unused() {
    let mut tally = Tally::default();
    for path in files_in(Path::new(&std::env::var("SHADERLENS_CORPUS").unwrap())) {
        check_unused(&path, &mut tally);
        println!("{}: {} untrue so far", path.display(), tally.untruths.len());
    }
    println!("{tally:#?}");
    assert!(tally.untruths.is_empty() && tally.shaders > 0);
}

/// Parameters, lanes, regrouped work and unrolled counters: each way in which a value outlives its instruction.
const OUTLIVING: &str = "vec3 shade(vec2 at, float gain) {
    vec3 lanes = vec3(sin(at.x), cos(at.y), gain);
    lanes.z = lanes.z * 0.5;
    if (at.x > 4.0) return lanes.zyx;
    return lanes;
}
void mainImage(out vec4 colour, vec2 pixel) {
    vec3 both = shade(pixel, pixel.x / 9.0) * 0.2 + 0.4;
    vec4 wide = vec4(vec2(both.x, both.y), both.z, sin(pixel.y));
    float doubled = pixel.y * 0.02;
    float sum = doubled * 3.0;
    for (int i = 0; i < 2; i++) sum += 0.1 * float(i) * wide.w;
    colour = vec4(wide.x, wide.y * wide.z, sum, 1.0);
}";

#[test]
fn a_value_that_changes_the_picture_is_reached_and_leads_to_instructions_that_change_it() {
    let sunset = std::fs::read(examples().join("sunset.glsl")).unwrap();
    for input in [Input::new("outliving.glsl", OUTLIVING), Input::new("sunset.glsl", sunset)] {
        let lowered = inspect(&input, "none");
        let source = Subject::new(lowered.compilation(), 0).unwrap();
        let mut mattering = source.expressions();
        mattering.retain(|&place| source.depends_on(&[place]) == Some(true));
        assert!(mattering.len() > 30);
        for &place in &mattering {
            let origin = follow(&lowered, place, 1).origin.unwrap();
            let Attempt::Done(probe) = lowered.probe(origin.step, origin.instruction, &inputs()) else { panic!() };
            assert!(probe.reached.contains(&true), "{}", describe(&lowered, place));
        }
        for preset in ["opt", "fast"] {
            let inspector = inspect(&input, preset);
            let last = inspector.compilation().steps().len() - 1;
            let result = Subject::new(inspector.compilation(), last).unwrap();
            for &place in &mattering {
                let Highlight { instructions, constants, fate, .. } = follow(&inspector, place, last);
                // Changes to several carriers could cancel, so one is enough.
                let is_carried = instructions.iter().any(|key| result.depends_on(&[key.0]) == Some(true));
                assert!(is_carried || !constants.is_empty(), "{preset}, {}: {fate}", describe(&lowered, place));
            }
        }
    }
}
