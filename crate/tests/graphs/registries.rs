//! Each kind of entry, and registries on top of one another.

use shaderlens::ir::{Module, Scalar, Type};
use shaderlens::ops::Op;
use shaderlens::registry::syntax::{Expr, ExprKind};
use shaderlens::registry::{Call, Node, Parameterised, Registry, Stack, reference};
use shaderlens::{Compilation, Compiler, Format, Input};

use crate::{assert_refused, options, picture, text};

fn registry(fill: impl FnOnce(&mut Registry) -> Result<(), shaderlens::Diagnostic>) -> Registry {
    let mut registry = Registry::new("mine");
    fill(&mut registry).unwrap();
    registry
}

fn compile_with(registry: Registry, input: Input) -> Compilation {
    Compiler::new(options("none")).with_registries(Stack::default().with(registry)).compile(&[input])
}

/// Reads an expression over `%a` and `%b`.
fn read(registry: Registry, expression: &str) -> Compilation {
    compile_with(
        registry,
        Input::new("a.slir", format!("slir 1\nfn @f(%a.0: f32, %b.1: f32) {{\n%r.2 = {expression}\n}}")),
    )
}

fn meaning(registry: Registry, expression: &str) -> String {
    let ir = text(&read(registry, expression), Format::Ir);
    ir.lines().find_map(|line| line.trim().strip_prefix("%r.2: ")).unwrap().to_owned()
}

fn written(stack: &Stack, op: Op, ty: Type) -> Option<String> {
    let call = stack.serialize(&Node { module: &Module::default(), op, operands: &[ty; 2], result: ty })?;
    let names = ["a", "b"][..op.def().params.len()].iter().map(|&name| Expr::new(ExprKind::Name(name.to_owned())));
    Some(call.invoke(names.collect()).to_string())
}

#[test]
fn a_unit_op_is_read_and_written_by_its_name() {
    let mine = registry(|mine| mine.add_unit("ln", Op::Log));
    assert_eq!(meaning(mine.clone(), "ln(%a.0)"), "f32 = log(%a.0)");
    assert_eq!(written(&Stack::of(mine.clone()), Op::Log, Type::F32).unwrap(), "ln(a)");
    assert_eq!(written(&Stack::of(mine), Op::Exp, Type::F32), None);
}

#[test]
fn a_flipped_twin_swaps_its_operands_both_ways() {
    let mine = registry(|mine| mine.add_binary("below", Op::Lt, Some("above")));
    assert_eq!(meaning(mine.clone(), "below(%a.0, %b.1)"), "bool = lt(%a.0, %b.1)");
    assert_eq!(meaning(mine.clone(), "above(%a.0, %b.1)"), "bool = lt(%b.1, %a.0)");
    assert_eq!(written(&Stack::of(mine), Op::Gt, Type::F32).unwrap(), "below(b, a)");
}

#[test]
fn named_arguments_choose_a_parameterised_op() {
    let family = Parameterised {
        operands: &["x"],
        parameters: &["towards"],
        load: |parameters| match &*parameters[0].to_string() {
            "up" => Ok((Op::Ceil, Type::Void)),
            "down" => Ok((Op::Floor, Type::Void)),
            _ => Err("`towards` is up or down".to_owned()),
        },
        dump: |node| {
            (node.op == Op::Ceil).then(|| Call::new("snap").with("towards", Expr::new(ExprKind::Name("up".into()))))
        },
    };
    let mine = || registry(|mine| mine.add_parameterised("snap", family));
    assert_eq!(meaning(mine(), "snap(%a.0, towards = down)"), "f32 = floor(%a.0)");
    assert_eq!(written(&Stack::of(mine()), Op::Ceil, Type::F32).unwrap(), "snap(a, towards = up)");
    assert_refused(read(mine(), "snap(%a.0)").module(), &["`snap` needs `towards = …`", "a.slir:3:"]);
    assert_refused(read(mine(), "snap(%a.0, towards = left)").module(), &["is up or down"]);
    assert_refused(read(mine(), "snap(%a.0, to = up)").module(), &["has no parameter `to`"]);
}

#[test]
fn a_fragment_gets_its_type_and_value_from_its_body_and_travels_with_the_text() {
    let mine = registry(|mine| mine.add_fragment("fragment halfway(a, b) = (a + b) * 0.5"));
    let shader = "slir 1\nfragment fn @main() -> vec4f [location = 0] { return halfway(vec4f(1, 2, 3, 4), 1.0) }";
    let compilation = compile_with(mine, Input::new("a.slir", shader));
    assert_eq!(picture(&compilation)[..4], [1.0, 1.5, 2.0, 2.5]);
    let without_registry = crate::compile(&Input::new("a.slir", text(&compilation, Format::Ir)), "none");
    assert_eq!(picture(&without_registry), picture(&compilation));
}

#[test]
fn a_dumper_that_declines_leaves_the_node_to_earlier_dumpers_names_and_registries() {
    let mine = registry(|mine| {
        mine.add_binary("plus", Op::Add, None)?;
        mine.add_dumper(|node| node.result.scalar()?.is_integer().then(|| Call::new("integer")));
        mine.add_dumper(|node| (node.result.scalar()? == Scalar::U32).then(|| Call::new("unsigned")));
        Ok(())
    });
    let stack = Stack::default().with(mine);
    let calls = [Type::U32, Type::I32, Type::F32].map(|ty| written(&stack, Op::Add, ty).unwrap());
    assert_eq!(calls, ["unsigned(a, b)", "integer(a, b)", "plus(a, b)"]);
    assert_eq!(written(&stack, Op::Mul, Type::F32).unwrap(), "mul(a, b)");
}

#[test]
fn a_name_is_taken_once_in_a_registry_but_may_hide_one_below() {
    let mut mine = registry(|mine| mine.add_unit("sin", Op::Cos));
    let attempts = [
        mine.add_unit("sin", Op::Tan),
        mine.add_binary("less", Op::Lt, Some("sin")),
        mine.add_fragment("fragment sin(x) = x"),
        mine.add_compounds("fragment sin(x: tensor<scalar>) -> (y: tensor<scalar>) { y = x * x; }"),
    ];
    attempts
        .into_iter()
        .for_each(|attempt| assert_eq!(attempt.unwrap_err().message, "`sin` is defined twice in `mine`"));
    assert_eq!(meaning(mine, "sin(%a.0)"), "f32 = cos(%a.0)");
}

#[test]
fn a_users_ops_are_read_from_a_graph_and_written_to_one() {
    let compound = "fragment cube(x: tensor<scalar>) -> (y: tensor<scalar>) { y = x * x * x; }";
    let mine = registry(|mine| {
        mine.add_compounds(compound)?;
        mine.add_fragment("fragment cubed(x) = x * x * x")?;
        mine.add_fragment("fragment doubled(x) = x + x")?;
        mine.add_unit("private_name", Op::Sin)?;
        mine.add_dumper(|node| (node.op.name(node.module) == "cubed").then(|| Call::new("cube")));
        Ok(())
    });
    let graph = "version 1.0; graph g(p) -> (q) { p = external(shape = [1, 1]); q = cube(doubled(cubed(sin(p)))); }";
    let compilation = compile_with(mine.clone(), Input::new("a.nnef", graph));
    let exported = text(&compilation, Format::Nnef);
    assert!(exported.contains(compound) && exported.contains("= cube(") && exported.contains("= sin("), "{exported}");
    assert!(!exported.contains("doubled"), "{exported}");
    assert_eq!(picture(&crate::compile(&Input::new("a.nnef", exported), "none")), picture(&compilation));
    assert_refused(read(mine, "cube(%a.0)").module(), &["only a graph can use it"]);
}

#[test]
fn the_reference_gives_the_signature_kind_registry_and_spellings() {
    let ops = reference();
    let row = |registry: &str, name: &str| {
        let op = ops.iter().find(|op| op.registry == registry && op.name == name).unwrap();
        let spellings: Vec<String> = op.spellings.iter().map(|it| format!("{}: {}", it.target, it.text)).collect();
        format!("{} {}; {}", op.kind, op.signature, spellings.join("; "))
    };
    assert_eq!(
        row("core", "inverse_sqrt"),
        "unit inverse_sqrt(x); wgsl: inverseSqrt; glsl: inversesqrt; nnef: rsqrt; nnef-tract: rsqrt; onnx: inverse_sqrt"
    );
    assert_eq!(
        row("core", "xor"),
        "binary xor(a, b); wgsl: a ^ b; glsl: a ^ b; nnef-tract: tract_core_bitxor; onnx: BitwiseXor"
    );
    assert_eq!(row("nnef", "gt"), "flipped gt(a, b); ");
    assert_eq!(row("nnef", "softmax"), "fragment softmax(x, axes = [1]); ");
    assert_eq!(row("tract_core", "tract_core_cast"), "primitive tract_core_cast(input, to); ");
    assert!(ops.iter().all(|op| !op.help.is_empty()));
}

mod example {
    include!(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/extend.rs"));

    #[test]
    fn the_example_runs_and_the_manual_shows_it_whole() {
        main().unwrap();
        let [manual, example] = ["../docs/extending.md", "../crate/examples/extend.rs"]
            .map(|name| String::from_utf8(crate::file(name).bytes).unwrap());
        assert!(manual.contains(&example));
    }
}
