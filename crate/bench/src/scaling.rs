//! Time and memory per instruction, for each pass, on a shader and on one ten times its size.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Instant;

use shaderlens::view::Inspector;
use shaderlens::{Compiler, Format, Input};

use crate::{memory, options};

/// About 600 instructions after lowering, as a usual Shadertoy shader has.
const USUAL_UNITS: usize = 10;
const RUNS: usize = 15;

/// Some of everything that passes look for: variables, a struct, a branch, a short loop, repeated work.
fn unit(index: usize) -> String {
    format!(
        "{{ Hit h = Hit(p * {index}.5, sin(p.x + iTime)); vec3 q = h.at.yzx + vec3(h.d);
        for (int i = 0; i < 2; i++) q += cos(q.zxy * float(i + {index}));
        if (q.x > h.d) q.y *= 2.0 * 0.25; else q.z = -q.z;
        for (int i = 0; i < iFrame; i++) q.x += length(h.at) * q.y;
        p = mix(p, q, fract(p.x + iTime)) + 0.0; }}\n"
    )
}

fn shader(functions: &str, body: &str) -> Input {
    let main = format!("void mainImage(out vec4 c, vec2 at) {{ vec3 p = vec3(at, 1);\n{body}c = vec4(p, 1); }}");
    Input::new("generated.glsl", format!("struct Hit {{ vec3 at; float d; }};\n{functions}{main}"))
}

fn one_long_function(units: usize) -> Input {
    shader("", &(0..units).map(unit).collect::<String>())
}

fn many_functions(units: usize) -> Input {
    let functions: String = (0..units).map(|n| format!("vec3 f{n}(vec3 p) {{ {} return p; }}\n", unit(n))).collect();
    shader(&functions, &(0..units).map(|n| format!("p = f{n}(p);\n")).collect::<String>())
}

fn deep_call_chain(units: usize) -> Input {
    let link = |n: usize| format!("vec3 f{}(vec3 p) {{ {} return f{n}(p); }}\n", n + 1, unit(n));
    let functions = "vec3 f0(vec3 p) { return p; }\n".to_owned() + &(0..units).map(link).collect::<String>();
    shader(&functions, &format!("p = f{units}(p);\n"))
}

fn long_sum(units: usize) -> Input {
    let terms: String = (0..15 * units).map(|n| format!("s += sin(p.x + {n}.5) * p.y * 0.5;\n")).collect();
    shader("", &format!("float s = 0.0;\n{terms}p.x = s;\n"))
}

#[derive(Clone, Copy, Default)]
struct Usage {
    seconds: f64,
    /// The most that the compilation held while the pass ran.
    bytes: f64,
}

/// Charges what has been used since the last switch to what was running.
struct Meter {
    running: String,
    since: Instant,
    bytes_before: isize,
    usage: BTreeMap<String, Usage>,
}

impl Meter {
    fn switch(&mut self, next: &str) {
        let (seconds, bytes) = (self.since.elapsed().as_secs_f64(), (memory::take_peak() - self.bytes_before) as f64);
        let usage = self.usage.entry(std::mem::replace(&mut self.running, next.to_owned())).or_default();
        *usage = Usage { seconds: usage.seconds + seconds, bytes: usage.bytes.max(bytes) };
        self.since = Instant::now();
    }
}

fn measure(input: &Input) -> BTreeMap<String, Usage> {
    memory::take_peak();
    let meter = Meter {
        running: "lower".into(),
        since: Instant::now(),
        bytes_before: memory::in_use(),
        usage: BTreeMap::new(),
    };
    let meter = Rc::new(RefCell::new(meter));
    let shared = meter.clone();
    let compiler = Compiler::new(options("fast", false)).on_progress(move |pass, _| shared.borrow_mut().switch(pass));
    let compilation = compiler.compile(std::slice::from_ref(input));
    meter.borrow_mut().switch("print");
    compilation.output(Format::Wgsl).expect("a generated shader compiles");
    meter.borrow_mut().switch("");
    std::mem::take(&mut meter.borrow_mut().usage)
}

/// The least time of some runs over the instructions that a pass was given in all its rounds, and its memory over
/// the most that it was given.
fn per_instruction(input: &Input) -> BTreeMap<String, Usage> {
    let steps =
        Inspector::new(Compiler::new(options("fast", true)).compile(std::slice::from_ref(input))).summary().steps;
    let given = steps.windows(2).map(|pair| (pair[1].pass, pair[0].instructions));
    let given: Vec<_> =
        given.chain([("lower", steps[0].instructions), ("print", steps[steps.len() - 1].instructions)]).collect();
    let runs: Vec<_> = (0..RUNS).map(|_| measure(input)).collect();
    let scaled = |(pass, usage): (&String, &Usage)| {
        let counts = || given.iter().filter(|(name, _)| name == pass).map(|&(_, count)| count as f64);
        let seconds = runs.iter().map(|run| run[pass].seconds).fold(f64::INFINITY, f64::min) / counts().sum::<f64>();
        (pass.clone(), Usage { seconds, bytes: usage.bytes / counts().fold(1.0, f64::max) })
    };
    runs[0].iter().map(scaled).collect()
}

pub fn report() {
    let shapes = [one_long_function, many_functions, deep_call_chain, long_sum];
    let sizes = shapes.map(|shape| [USUAL_UNITS, 10 * USUAL_UNITS].map(|units| per_instruction(&shape(units))));
    println!("Ten times the size, against the usual size: time and memory per instruction");
    println!("  {:<24}{:>16}{:>16}{:>16}{:>16}", "", "long function", "many functions", "call chain", "long sum");
    for pass in sizes[0][0].keys() {
        let cell = |[usual, large]: &[BTreeMap<String, Usage>; 2]| match usual.get(pass).zip(large.get(pass)) {
            Some((usual, large)) => {
                format!("{:>11.2}{:>5.2}", large.seconds / usual.seconds, large.bytes / usual.bytes)
            }
            None => format!("{:>16}", "-"),
        };
        println!("  {pass:<24}{}", sizes.iter().map(cell).collect::<String>());
    }
}
