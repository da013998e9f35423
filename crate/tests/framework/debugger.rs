//! The profiler, the debugger, and compute shaders on the user's own data.

use shaderlens::Input;
use shaderlens::eval::Inputs;
use shaderlens::view::{Attempt, DebugQuery, DebugTarget, Inspector, Motion, Pause};

use crate::compiler;
use crate::folder::Folder;

const TOY: &str = "float twice(float x) {
    return x * 2.0;
}
void mainImage(out vec4 c, vec2 p) {
    float sum = sin(0.0 * p.x);
    for (float i = 0.0; i < p.x; i += 1.0) {
        sum += twice(i);
    }
    c = vec4(sum);
}";

fn inputs() -> Inputs {
    let mut inputs = Inputs::default();
    inputs.size = [4, 2];
    inputs
}

#[test]
fn the_profile_is_a_count_made_by_hand() {
    let profile = compiler("none").compile(&[Input::new("a.glsl", TOY)]).profile(&inputs()).unwrap();
    // The columns make 1, 2, 3 and 4 trips. Line 6 compares once more than it adds, and a sine costs 4.
    let lines: Vec<(usize, f64)> = profile.lines.iter().map(|line| (line.line, line.cost)).collect();
    assert_eq!(lines, [(2, 2.5), (5, 5.0), (6, 6.0), (7, 2.5)]);
    assert_eq!((profile.loops[0].trips, profile.loops[0].max_trips), (2.5, 4));
    assert_eq!(profile.pixels[..4], [10, 14, 18, 22]);
}

fn recorded(passes: &str) -> (Inspector, usize) {
    let inspector = Inspector::new(compiler(passes).compile(&[Input::new("a.glsl", TOY)]));
    let (step, target) =
        (inspector.compilation().steps().len() - 1, DebugTarget { invocation: [2, 0, 0], start: None });
    let Attempt::Done(start) = inspector.record(step, &inputs(), &target) else { panic!("it was not recorded") };
    (inspector, start)
}

fn go(inspector: &Inspector, from: usize, motion: Motion) -> Pause {
    inspector.pause(&DebugQuery { from, motion, breakpoints: vec![(0, 2)], frame: 0 }).unwrap()
}

fn line(pause: &Pause) -> usize {
    pause.stack[0].range.unwrap().line
}

#[test]
fn stepping_goes_into_over_and_back_to_where_a_variable_was_set() {
    let (inspector, start) = recorded("none");
    let inside = go(&inspector, go(&inspector, start, Motion::Continue).stop, Motion::Continue);
    assert_eq!(inside.stack.iter().take(2).map(|frame| &*frame.function).collect::<Vec<_>>(), ["twice", "mainImage"]);
    assert_eq!((&*inside.variables[0].name, inside.variables[0].value.as_deref()), ("x", Some("1.0")));

    let mut pause = go(&inspector, start, Motion::Stay);
    while line(&pause) != 9 {
        assert_ne!(line(&pause), 2);
        pause = go(&inspector, pause.stop, Motion::Over);
    }
    let sum = pause.variables.iter().find(|variable| variable.name == "sum").unwrap();
    assert_eq!((sum.value.as_deref(), line(&go(&inspector, sum.origin.unwrap(), Motion::Stay))), (Some("6.0"), 7));
}

#[test]
fn the_end_has_the_pixel_and_going_back_and_forth_changes_nothing() {
    for passes in ["none", "opt"] {
        let (inspector, _) = recorded(passes);
        let end = go(&inspector, usize::MAX, Motion::Stay);
        assert!(end.outputs[0].1.contains("6.0, 6.0, 6.0, 6.0"), "{end:?}");
        for stop in 1..=end.stops {
            let back = go(&inspector, stop, Motion::BackInto);
            assert_eq!(go(&inspector, back.stop, Motion::Into), go(&inspector, stop, Motion::Stay));
        }
    }
}

#[test]
fn the_command_takes_data_and_gives_findings_and_profiles() {
    let doubling = "@group(0) @binding(0) var<storage, read_write> data: array<f32>;
        @compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] *= 2; }";
    let folder = Folder::with(&[("a.wgsl", doubling), ("data.json", "[1, 2, 3, 4]"), ("toy.glsl", TOY)]);
    folder.ok("run a.wgsl --buffer data=@data.json --dispatch 2 -o out");
    assert_eq!(folder.read("out/data.bin"), [2f32, 4.0, 6.0, 8.0].map(f32::to_le_bytes).concat());
    let statuses =
        [2, 3].map(|groups| folder.run(&format!("sanitize a.wgsl --buffer data=ramp(4) --dispatch {groups}")).status);
    assert_eq!(statuses, [0, 1]);
    let profile: serde_json::Value = serde_json::from_str(&folder.ok("profile toy.glsl --json --size 4x2")).unwrap();
    assert_eq!([&profile["lines"][0]["file"], &profile["lines"][0]["line"]], [0, 2]);
}
