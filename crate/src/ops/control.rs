//! Control flow, calls and the instructions that only stand for something. The verifier checks what flows where.

use super::typing::{is_index, void};
use super::{Effect, Op, OpDef, Signature};
use crate::ir::Type;

const fn terminator(name: &'static str, params: &'static [&'static str]) -> OpDef {
    OpDef::new(name, params, void).effect(Effect::Terminator).syntax()
}

const fn pseudo(name: &'static str) -> OpDef {
    OpDef::new(name, &[], |signature| Some(signature.declared)).typed().effect(Effect::None).syntax()
}

pub static PARAM: OpDef = pseudo("param");
pub static RESULT: OpDef = pseudo("result");
pub static COMMENT: OpDef = OpDef::new("comment", &[], void).effect(Effect::None).syntax();

pub static IF: OpDef = OpDef::new("if", &["condition"], conditional).effect(Effect::Control).syntax();
pub static SWITCH: OpDef =
    OpDef::new("switch", &["selector"], |signature| is_index(signature.args[0]).then_some(Type::Void))
        .effect(Effect::Control)
        .syntax();
pub static LOOP: OpDef = OpDef::new("loop", &["initial…"], void).effect(Effect::Control).syntax();

pub static YIELD: OpDef = terminator("yield", &["values…"]);
pub static BREAK: OpDef = terminator("break", &["results…"]);
pub static CONTINUE: OpDef = terminator("continue", &["values…"]);
pub static BREAK_IF: OpDef =
    OpDef { rule: conditional, ..terminator("break_if", &["condition", "next_then_results…"]) };
pub static RETURN: OpDef = terminator("return", &["value?"]);
/// Follows control flow that never falls through.
pub static UNREACHABLE: OpDef = terminator("unreachable", &[]);

pub static DISCARD: OpDef = OpDef::new("discard", &[], void).effect(Effect::Discards).syntax();

/// GLSL's `discard`, after which the invocation runs no further. Like a call that never returns, it is no terminator:
/// the code after it stays in place for the targets in which an invocation goes on.
pub static TERMINATE_INVOCATION: OpDef =
    OpDef::new("terminate_invocation", &[], void).effect(Effect::Discards).syntax();

/// As in WGSL, a pointer argument never overlaps another, or a global that the callee uses, if either is written.
pub static CALL: OpDef = OpDef::new("call", &["arguments…"], call).effect(Effect::Calls).syntax();

fn conditional(signature: &Signature) -> Option<Type> {
    (signature.args[0] == Type::BOOL).then_some(Type::Void)
}

fn call(signature: &Signature) -> Option<Type> {
    let Op::Call(id) = signature.op else { return None };
    let callee = signature.module.functions.get(id)?;
    let params = callee.params().iter().map(|&param| callee[param].ty);
    (callee.entry.is_none() && params.eq(signature.args.iter().copied())).then_some(callee.result)
}
