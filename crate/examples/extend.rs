// A program that brings an op and a pass of its own. Run it with `cargo run --example extend`.

use shaderlens::ir::Build;
use shaderlens::ops::Op;
use shaderlens::registry::{Call, Registry, Stack};
use shaderlens::transform::{Context, Pass};
use shaderlens::{Compiler, Format, Input, Options};

/// Replaces `x * x` by the op `square`.
struct FindSquares(Stack);

impl Pass for FindSquares {
    fn name(&self) -> &'static str {
        "find-squares"
    }

    fn help(&self) -> &'static str {
        "Turns a product of a value with itself into `square`"
    }

    fn transform_body(&mut self, cx: &mut Context) {
        let Some(square) = self.0.op(cx.tables(), "square") else { return };
        cx.each(|cx, id| {
            if cx[id].op == Op::Mul && cx.arg(id, 0) == cx.arg(id, 1) {
                let value = cx.op(square, &[cx.arg(id, 0)]);
                cx.replace(id, value, "both factors are the same");
            }
        });
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // The op's type rule, value, cost and code in every target follow from its body.
    let mut mine = Registry::new("mine");
    mine.add_fragment("fragment square(x) = x * x")?;
    // In NNEF it keeps its name, in place of being expanded.
    mine.add_compounds("fragment squared(x: tensor<scalar>) -> (y: tensor<scalar>) { y = x * x; }")?;
    mine.add_dumper(|node| (node.op.name(node.module) == "square").then(|| Call::new("squared")));
    let registries = Stack::default().with(mine);

    let mut options = Options::default();
    options.passes = "opt,find-squares".to_owned();
    let compiler =
        Compiler::new(options).with_registries(registries.clone()).with_pass(move || FindSquares(registries.clone()));
    let toy = "void mainImage(out vec4 colour, vec2 pixel) { float wave = sin(pixel.x); colour = vec4(wave * wave); }";
    let compilation = compiler.compile(&[Input::new("toy.glsl", toy)]);

    for (format, expected) in [(Format::Wgsl, "fn square"), (Format::Nnef, "squared(wave)")] {
        let text = String::from_utf8(compilation.output(format)?.bytes)?;
        assert!(text.contains(expected), "{text}");
        println!("{text}");
    }
    Ok(())
}
