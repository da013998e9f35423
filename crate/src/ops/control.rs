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

pub(crate) static PARAM: OpDef = pseudo("param").means("A value that a function or a region of a loop is given.");
pub(crate) static RESULT: OpDef = pseudo("result").means("A value that an `if`, `switch` or `loop` gives.");
pub(crate) static COMMENT: OpDef =
    OpDef::new("comment", &[], void).effect(Effect::None).syntax().means("A comment from the source.");

pub(crate) static IF: OpDef = OpDef::new("if", &["condition"], conditional)
    .effect(Effect::Control)
    .syntax()
    .means("Runs its first region if `condition` holds, and otherwise its second.");
pub(crate) static SWITCH: OpDef =
    OpDef::new("switch", &["selector"], |signature| is_index(signature.args[0]).then_some(Type::Void))
        .effect(Effect::Control)
        .syntax()
        .means("Runs the one region that has the selector's case, or the default.");
pub(crate) static LOOP: OpDef = OpDef::new("loop", &["initial…"], void).effect(Effect::Control).syntax().means(
    "Runs its body and its continuing region in turn, carrying values from `initial` on, until a jump \
         leaves it.",
);

pub(crate) static YIELD: OpDef =
    terminator("yield", &["values…"]).means("Gives an `if` its results, or a loop the values for its next trip.");
pub(crate) static BREAK: OpDef =
    terminator("break", &["results…"]).means("Leaves the innermost loop or `switch` with its results.");
pub(crate) static CONTINUE: OpDef =
    terminator("continue", &["values…"]).means("Goes on to the continuing region of the innermost loop.");
pub(crate) static BREAK_IF: OpDef =
    OpDef { rule: conditional, ..terminator("break_if", &["condition", "next_then_results…"]) }
        .means("Leaves the loop if `condition` holds, and otherwise starts its next trip.");
pub(crate) static RETURN: OpDef = terminator("return", &["value?"]).means("Leaves the function.");
pub(crate) static UNREACHABLE: OpDef =
    terminator("unreachable", &[]).means("Follows control flow that never falls through.");

pub(crate) static DISCARD: OpDef = OpDef::new("discard", &[], void)
    .effect(Effect::Discards)
    .syntax()
    .means("Throws the fragment away, as WGSL does: the invocation runs on as a helper.");

/// GLSL's `discard`, after which the invocation runs no further. Like a call that never returns, it is no terminator:
/// the code after it stays in place for the targets in which an invocation goes on.
pub(crate) static TERMINATE_INVOCATION: OpDef = OpDef::new("terminate_invocation", &[], void)
    .effect(Effect::Discards)
    .syntax()
    .means("Throws the fragment away and ends the invocation.");

/// As in WGSL, a pointer argument never overlaps another, or a global that the callee uses, if either is written.
pub(crate) static CALL: OpDef = OpDef::new("call", &["arguments…"], call)
    .effect(Effect::Calls)
    .syntax()
    .means("Runs a function and gives its result.");

fn conditional(signature: &Signature) -> Option<Type> {
    (signature.args[0] == Type::BOOL).then_some(Type::Void)
}

fn call(signature: &Signature) -> Option<Type> {
    let Op::Call(id) = signature.op else { return None };
    let callee = signature.module.functions.get(id)?;
    let params = callee.params().iter().map(|&param| callee[param].ty);
    (callee.entry.is_none() && params.eq(signature.args.iter().copied())).then_some(callee.result)
}
