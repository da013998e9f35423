//! WebGPU and Metal order memory only at barriers, so each barrier does what any fence in the shader asks for.
//!
//! ```text
//! memoryBarrierBuffer();        storageBarrier();
//! barrier();               =>   workgroupBarrier();
//! ```

use rustc_hash::FxHashSet;

use super::shared::{edit_functions, functions_with};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Access, Build, Function, InstId, Module, Texture, TextureKind, Type};
use crate::ops::{Effect, Op};
use crate::transform::{Context, Pass, Scope};

pub(crate) struct FencesToBarriers;

impl Pass for FencesToBarriers {
    fn name(&self) -> &'static str {
        "fences-to-barriers"
    }

    fn help(&self) -> &'static str {
        "Moves the work of memory fences, which the target lacks, to the barriers"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let module = cx.module();
        let fenced = functions_with(module, |_, inst| inst.op.def().effect == Effect::Fence);
        if fenced.is_empty() {
            return;
        }
        let waiting = functions_with(module, |_, inst| inst.op == Op::WorkgroupBarrier);
        let barriers = barriers_asked_for(module);
        edit_functions(cx, fenced, |cx| {
            let awaited = fences_at_barriers(cx.function());
            cx.each_where(
                |inst| inst.op.def().effect == Effect::Fence,
                |cx, id| {
                    if !awaited.contains(&id) {
                        let message =
                            "the target orders memory only at a `barrier`, and none follows: this fence is dropped";
                        cx.report(Diagnostic::warning(cx[id].span, message).with_code(Code::Dropped));
                    } else {
                        cx.remark(cx[id].span, |_| "this fence takes effect at the next `barrier`");
                    }
                    cx.remove(id, "the target has no fences");
                },
            );
        });
        edit_functions(cx, waiting, |cx| {
            cx.each_where(
                |inst| inst.op == Op::WorkgroupBarrier,
                |cx, _| {
                    for &barrier in &barriers {
                        cx.op(barrier, &[]);
                    }
                },
            );
        });
    }
}

/// The fences that a barrier of the same function follows, or directly precedes.
fn fences_at_barriers(function: &Function) -> FxHashSet<InstId> {
    let (mut found, mut waiting) = (FxHashSet::default(), Vec::new());
    let mut follows_barrier = false;
    for id in function.walk() {
        match function[id].op {
            Op::WorkgroupBarrier => {
                found.extend(waiting.drain(..));
                follows_barrier = true;
            }
            Op::Comment { .. } => {}
            op if op.def().effect != Effect::Fence => follows_barrier = false,
            _ if follows_barrier => _ = found.insert(id),
            _ => waiting.push(id),
        }
    }
    found
}

/// The barriers for the kinds of memory that the module's fences order, workgroup memory aside.
fn barriers_asked_for(module: &Module) -> Vec<Op> {
    let has = |op: Op| !functions_with(module, |_, inst| inst.op == op).is_empty();
    let orders_all = has(Op::Fence) || has(Op::GroupFence);
    let is_shared_image =
        |ty: Type| matches!(ty, Type::Texture(Texture { kind: TextureKind::Storage(_, Access::ReadWrite), .. }));
    let has_shared_image = module.globals.iter().any(|(_, global)| is_shared_image(global.ty));
    let mut barriers = Vec::new();
    if orders_all || has(Op::StorageFence) {
        barriers.push(Op::StorageBarrier);
    }
    if (orders_all && has_shared_image) || has(Op::TextureFence) {
        barriers.push(Op::TextureBarrier);
    }
    barriers
}
