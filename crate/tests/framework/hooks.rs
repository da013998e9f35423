//! Which hooks run, and in what order.

use std::sync::Arc;

use shaderlens::ir::{Build, Builder, Function, FunctionId, Item, Type};
use shaderlens::ops::Op;
use shaderlens::transform::{Context, Pass, Preceding, Scope};
use shaderlens::{Compiler, Diagnostic, Options, Span};

use crate::{Log, body, compile, compiler, ir_at, name_of, options};

const CALLER_FIRST: &str = "
private @g: f32
fn @caller() -> f32 { return call @callee() }
fn @callee() -> f32 { return add(load(@g), 1.0) }";

/// Logs every item that it gets, and its end.
#[derive(Clone)]
struct Spy {
    name: &'static str,
    scope: Scope,
    log: Log,
}

impl Pass for Spy {
    fn name(&self) -> &'static str {
        self.name
    }

    fn help(&self) -> &'static str {
        "Logs"
    }

    fn scope(&self) -> Scope {
        self.scope
    }

    fn should_run(&self, options: &Options) -> bool {
        !options.defines.contains_key(self.name)
    }

    fn transform_item(&mut self, cx: &mut Context, item: Item) {
        self.log.push(format!("{} {}", self.name, name_of(cx, item)));
    }

    fn finalize(&mut self, _: &mut Context) {
        self.log.push(format!("{} done", self.name));
    }
}

/// `a` and `b` are function passes, `m` a module pass.
fn with_spies(mut compiler: Compiler, log: &Log) -> Compiler {
    for (name, scope) in [("a", Scope::Function), ("b", Scope::Function), ("m", Scope::Module)] {
        let spy = Spy { name, scope, log: log.clone() };
        compiler = compiler.with_pass(move || spy.clone());
    }
    compiler
}

#[test]
fn function_passes_fuse_and_finalize_after_their_block() {
    let log = Log::default();
    compile(with_spies(compiler("a,b"), &log), CALLER_FIRST);
    assert_eq!(log.joined(), "a g, b g, a callee, b callee, a caller, b caller, a done, b done");
}

#[test]
fn a_module_pass_ends_a_block() {
    let log = Log::default();
    compile(with_spies(compiler("a,m,b"), &log), "fn @f() { return }\nfn @h() { return }");
    assert_eq!(log.joined(), "a f, a h, a done, m f, m h, m done, b f, b h, b done");
}

#[test]
fn a_pass_that_should_not_run_gets_no_hook_and_splits_no_block() {
    let (log, mut options) = (Log::default(), options("a,m,b"));
    options.defines.insert("m".to_owned(), String::new());
    let compilation = compile(with_spies(Compiler::new(options), &log), "fn @f() { return }\nfn @h() { return }");
    assert_eq!(log.joined(), "a f, b f, a h, b h, a done, b done");
    assert_eq!(compilation.steps().collect::<Vec<_>>(), ["lower", "a", "b"]);
}

#[test]
fn the_default_hooks_forward_functions_to_transform_body() {
    let log = Log::default();
    let seen = log.clone();
    let pass = body("p", move |cx| seen.push(name_of(cx, Item::Function(cx.function_id()))));
    compile(compiler("p").with_pass(pass), CALLER_FIRST);
    assert_eq!(log.joined(), "callee, caller");
}

#[test]
fn transform_function_can_change_a_signature() {
    struct Rename;
    impl Pass for Rename {
        fn name(&self) -> &'static str {
            "rename"
        }

        fn help(&self) -> &'static str {
            "Renames"
        }

        fn transform_function(&mut self, cx: &mut Context, function: FunctionId) {
            let name = name_of(cx, Item::Function(function)) + "_new";
            *cx.edit_header().name = cx.tables().symbol(&name);
        }
    }
    let compilation = compile(compiler("rename").with_pass(|| Rename), "fn @f() { return }");
    assert!(ir_at(&compilation, 1).starts_with("fn @f_new()"));
}

#[test]
fn a_function_that_a_pass_brings_goes_through_the_passes_before_and_after_it() {
    struct Bring;
    impl Pass for Bring {
        fn name(&self) -> &'static str {
            "bring"
        }

        fn help(&self) -> &'static str {
            "Brings a function"
        }

        fn apply_preceding_passes(&mut self, cx: &mut Context, preceding: &mut Preceding) {
            let name = cx.tables().symbol("brought");
            let mut builder = Builder::new(cx.tables(), Function::new(name, Type::Void, Span::NONE));
            builder.terminate(Op::Return, &[]);
            let function = builder.function;
            let function = cx.add_function(function);
            preceding.apply(cx, function);
        }
    }
    let log = Log::default();
    let compilation = compile(with_spies(compiler("a,bring,b"), &log).with_pass(|| Bring), "fn @f() { return }");
    assert_eq!(log.joined(), "a brought, a f, b f, b brought, a done, b done");
    assert!(!ir_at(&compilation, 1).contains("@brought"));
    assert!(ir_at(&compilation, 2).contains("@brought"));
}

fn turn(from: Op, to: Op) -> impl Fn(&mut Context) + Clone {
    move |cx| {
        cx.each(|cx, id| {
            if cx[id].op == from {
                cx.edit(id, "the test says so").op = to;
            }
        })
    }
}

#[test]
fn each_step_of_a_fused_block_shows_the_whole_module_and_shares_what_is_unchanged() {
    let ir = "
fn @f(%x: f32) -> f32 { return add(%x, 1.0) }
fn @h(%x: f32) -> f32 { return add(%x, 2.0) }
fn @same() { return }";
    let passes =
        compiler("a,b").with_pass(body("a", turn(Op::Add, Op::Sub))).with_pass(body("b", turn(Op::Sub, Op::Mul)));
    let compilation = compile(passes, ir);
    for (step, op) in ["add(", "sub(", "mul("].into_iter().enumerate() {
        assert_eq!(ir_at(&compilation, step).matches(op).count(), 2, "{op}");
    }
    let [first, last] = [0, 2].map(|step| compilation.module_at(step).unwrap().functions);
    let shared = first.ids().into_iter().map(|id| Arc::ptr_eq(first.get(id).unwrap(), last.get(id).unwrap()));
    assert_eq!(shared.collect::<Vec<_>>(), [false, false, true]);
}

#[test]
fn an_error_lets_its_pass_finish_and_stops_the_rest() {
    let log = Log::default();
    let fail = body("fail", |cx| cx.report(Diagnostic::error(Span::NONE, "no")));
    let compilation =
        compile(with_spies(compiler("a,fail,b,m"), &log).with_pass(fail), "fn @f() { return }\nfn @h() { return }");
    assert_eq!(log.joined(), "a f, a h, a done");
    let contexts: Vec<_> = compilation.diagnostics().iter().map(|error| error.notes.join("")).collect();
    assert_eq!(contexts, ["found by the pass `fail`, in `f`", "found by the pass `fail`, in `h`"]);
    assert!(compilation.module().is_err());
    assert_eq!(compilation.steps().collect::<Vec<_>>(), ["lower", "a", "fail"]);
    assert!(ir_at(&compilation, 1).contains("fn @h"));
}

#[test]
fn a_fatal_error_stops_at_once() {
    let log = Log::default();
    let seen = log.clone();
    let fail = body("fail", move |cx| {
        cx.each(|cx, id| {
            seen.push(cx[id].op.def().name);
            cx.fatal(Diagnostic::error(Span::NONE, "no"));
        })
    });
    let compilation = compile(with_spies(compiler("a,fail,b"), &log).with_pass(fail), CALLER_FIRST);
    assert_eq!(log.joined(), "a g, b g, a callee, load");
    let [error] = compilation.diagnostics() else { panic!("one error") };
    assert_eq!(compilation.sources().text(error.span), "load(@g)");
}

#[test]
fn a_warning_stops_nothing() {
    let log = Log::default();
    let warn = body("warn", |cx| cx.report(Diagnostic::warning(Span::NONE, "mind")));
    let compilation = compile(with_spies(compiler("warn,m"), &log).with_pass(warn), "fn @f() { return }");
    assert_eq!(log.joined(), "m f, m done");
    assert!(compilation.succeeded());
    assert_eq!(compilation.diagnostics()[0].message, "mind");
}

#[test]
#[cfg(debug_assertions)]
fn the_verifier_blames_a_pass_that_breaks_the_ir() {
    let compilation = compile(compiler("bad").with_pass(body("bad", turn(Op::Add, Op::Xor))), CALLER_FIRST);
    let report = compilation.module().unwrap_err().to_string();
    assert!(report.contains("invalid IR: `xor` does not take (f32, f32)"), "{report}");
    assert!(report.contains("found by the pass `bad`"), "{report}");
}

#[test]
fn stop_after_runs_only_the_first_passes() {
    let (log, mut options) = (Log::default(), options("a,b,m"));
    options.stop_after = Some(1);
    let progress = log.clone();
    let compiler = with_spies(Compiler::new(options), &Log::default());
    let compilation =
        compile(compiler.on_progress(move |pass, step| progress.push(format!("{step} {pass}"))), CALLER_FIRST);
    assert_eq!(compilation.steps().collect::<Vec<_>>(), ["lower", "a"]);
    assert!(log.0.borrow().iter().all(|entry| entry == "1 a") && !log.joined().is_empty());
}
