//! What a pass can do through its context.

use shaderlens::ir::{Build, Global, GlobalKind, InstId, Item, Position, RegionId, Space, Type};
use shaderlens::ops::Op;
use shaderlens::transform::{Context, Element, ValueMap, Visitor};
use shaderlens::view::Inspector;
use shaderlens::{Compiler, Span};

use crate::{Log, body, compile, compiler, ir_at, name_of, options};

const NESTED: &str = "
fn @f(%x: f32, %c: bool) -> f32 {
  loop {
    if %c {
      %y = sin(%x)
      return %y
    }
    break
  }
  return %x
}";

/// A pass that does something at each instruction with one op.
fn at(op: Op, act: impl Fn(&mut Context, InstId) + Clone) -> impl Fn(&mut Context) + Clone {
    move |cx| {
        cx.each(|cx, id| {
            if cx[id].op == op {
                act(cx, id);
            }
        })
    }
}

/// The ops of the result in order, each after a dot per level of nesting.
fn shape(transform: impl Fn(&mut Context) + Clone + 'static, ir: &str) -> String {
    let compilation = compile(compiler("p").with_pass(body("p", transform)), ir);
    let module = compilation.module().unwrap();
    let (_, function) = module.functions.iter().next().unwrap();
    let ops = function.walk().map(|id| ".".repeat(function.ancestors(id).count()) + function[id].op.def().name);
    ops.filter(|op| !op.ends_with("yield")).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_context_knows_the_open_item_regions_and_instruction() {
    let log = Log::default();
    let seen = log.clone();
    let look = at(Op::Sin, move |cx, id| {
        assert_eq!(cx.current(), Some(id));
        cx.ancestors().for_each(|ancestor| seen.push(cx[ancestor].op.def().name));
        seen.push(name_of(cx, Item::Function(cx.function_id())));
    });
    shape(look, NESTED);
    assert_eq!(log.joined(), "if, loop, f");
}

#[test]
fn a_visitor_enters_and_leaves_in_order() {
    struct Stops(Log);
    impl Visitor for Stops {
        fn enter(&mut self, cx: &mut Context, id: InstId) {
            self.0.push(cx[id].op.def().name);
        }

        fn enter_region(&mut self, _: &mut Context, _: RegionId) {
            self.0.push("{");
        }

        fn leave_region(&mut self, _: &mut Context, _: RegionId) {
            self.0.push("}");
        }

        fn leave(&mut self, cx: &mut Context, id: InstId) {
            self.0.push(format!("end {}", cx[id].op.def().name));
        }
    }
    let log = Log::default();
    let seen = log.clone();
    shape(move |cx| cx.walk(&mut Stops(seen.clone())), "fn @f(%c: bool) {\nif %c { discard }\nreturn\n}");
    assert_eq!(log.joined(), "{, if, {, discard, yield, }, {, yield, }, end if, return, }");
}

#[test]
fn instructions_go_before_or_after_the_current_one_or_any_ancestor() {
    let insert = at(Op::Sin, |cx, id| {
        let (x, ancestors) = (cx.arg(id, 0), cx.ancestors().collect::<Vec<_>>());
        cx.op(Op::Floor, &[x]);
        cx.at(Position::After(id)).op(Op::Ceil, &[x]);
        cx.op(Op::Abs, &[x]);
        cx.at(Position::Before(ancestors[0])).op(Op::Exp, &[x]);
        cx.at(Position::After(ancestors[1])).op(Op::Log, &[x]);
    });
    assert_eq!(shape(insert, NESTED), "loop .exp .if ..floor ..sin ..ceil ..abs ..return .break log return");
}

#[test]
fn the_pass_runs_over_what_it_inserts_only_if_it_asks() {
    // tan becomes sin, and sin becomes cos.
    let lower = |again: bool| {
        move |cx: &mut Context| {
            cx.each(|cx, id| {
                let Some((_, op)) =
                    [(Op::Tan, Op::Sin), (Op::Sin, Op::Cos)].into_iter().find(|pair| pair.0 == cx[id].op)
                else {
                    return;
                };
                let value = cx.op(op, &[cx.arg(id, 0)]);
                cx.replace(id, value, "the test says so");
                if again {
                    cx.revisit(value.inst().unwrap());
                }
            })
        }
    };
    let ir = "fn @f(%x: f32) -> f32 { return tan(%x) }";
    assert_eq!(shape(lower(false), ir), "sin return");
    assert_eq!(shape(lower(true), ir), "cos return");
}

#[test]
fn a_walk_survives_the_removal_of_what_it_would_visit_next() {
    let log = Log::default();
    let seen = log.clone();
    let remove_next = move |cx: &mut Context| {
        cx.each(|cx, id| {
            seen.push(cx[id].op.def().name);
            if cx[id].op == Op::Sin {
                cx.remove(cx[id].next().unwrap(), "the test says so");
            }
        })
    };
    shape(remove_next, "fn @f(%x: f32) -> f32 {\n%a = sin(%x)\n%b = cos(%x)\nreturn tan(%a)\n}");
    assert_eq!(log.joined(), "sin, tan, return");
}

#[test]
fn instructions_move_and_are_copied_with_their_regions() {
    let hoist = at(Op::Sin, |cx, id| {
        let outermost = cx.ancestors().last().unwrap();
        cx.move_to(id, Position::Before(outermost), "the test says so");
    });
    assert_eq!(shape(hoist, NESTED), "sin loop .if ..return .break return");
    let double = at(Op::Loop, |cx, id| _ = cx.copy(cx.place(id), &mut ValueMap::default(), "the test says so"));
    assert_eq!(shape(double, NESTED), "loop .if ..sin ..return .break loop .if ..sin ..return .break return");
}

fn sine_to_cosine(cx: &mut Context, id: InstId) {
    let cosine = cx.op(Op::Cos, &[cx.arg(id, 0)]);
    cx.replace(id, cosine, "a cosine is better");
}

#[test]
fn a_replacement_takes_over_uses_name_span_and_attributes() {
    struct Colour(&'static str);
    let log = Log::default();
    let seen = log.clone();
    let paint = at(Op::Sin, |cx, id| cx.set_attribute(Element::Inst(cx.place(id)), Colour("red")));
    let read = at(Op::Cos, move |cx, id| {
        let element = Element::Inst(cx.place(id));
        assert!(cx.attribute::<u8>(element).is_none());
        seen.push(cx.attribute::<Colour>(element).unwrap().0);
    });
    let passes = compiler("paint,replace,read")
        .with_pass(body("paint", paint))
        .with_pass(body("replace", at(Op::Sin, sine_to_cosine)))
        .with_pass(body("read", read));
    let compilation = compile(passes, NESTED);
    assert_eq!(log.joined(), "red");
    let module = compilation.module().unwrap();
    let (_, function) = module.functions.iter().next().unwrap();
    let cosine = function.walk().find(|&id| function[id].op == Op::Cos).unwrap();
    assert_eq!(&module[function[cosine].name.unwrap()], "y");
    assert!(compilation.sources().text(function[cosine].span).ends_with("sin(%x)"));
    assert_eq!(function[function[cosine].next().unwrap()].args[..], [cosine.into()]);
}

#[test]
fn a_pass_gets_provenance_and_remarks_only_when_tracking_is_on() {
    let log = Log::default();
    let seen = log.clone();
    let replace = at(Op::Sin, move |cx, id| {
        cx.remark(Span::NONE, |_| {
            seen.push("made");
            "replaced"
        });
        sine_to_cosine(cx, id);
    });
    let mut untracked = options("p");
    untracked.trace = false;
    assert_eq!(compile(Compiler::new(untracked).with_pass(body("p", replace.clone())), NESTED).steps().len(), 0);
    assert_eq!(log.joined(), "");

    let trace = Inspector::new(compile(compiler("p").with_pass(body("p", replace)), NESTED)).trace_json();
    let step = &serde_json::from_str::<serde_json::Value>(&trace).unwrap()["steps"][1];
    assert_eq!((&step["remarks"][0]["message"], &step["remarks"][0]["range"]["line"]), (&"replaced".into(), &6.into()));
    let [created, replaced] = &step["changes"].as_array().unwrap()[..] else { panic!("{step}") };
    assert_eq!((&created["kind"], &replaced["kind"]), (&"created".into(), &"replaced".into()));
    assert_eq!((&created["other"], &created["instruction"]), (&replaced["instruction"], &replaced["other"]));
    assert_eq!(replaced["reason"], "a cosine is better");
}

#[test]
fn a_pass_adds_items() {
    let spill = at(Op::Sin, |cx, id| {
        let (name, ty) = (cx.tables().symbol("last"), Type::pointer(Space::Private, Type::F32));
        let global = cx.add_global(Global::new(name, ty, GlobalKind::Variable, Span::NONE));
        cx.at(Position::After(id)).store(global.into(), id.into());
    });
    let compilation = compile(compiler("p").with_pass(body("p", spill)), NESTED);
    assert!(!ir_at(&compilation, 0).contains("@last"));
    let after = ir_at(&compilation, 1);
    assert!(after.starts_with("private @last: f32") && after.contains("store(@last, %y."), "{after}");
}
