//! Value numbering lane by lane. The probes of a gradient differ in one coordinate, and share the work on the others.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::shared::lanes::{self, Lane, Lanes};
use super::shared::regions::Scopes;
use crate::analysis::uniformity::is_checked;
use crate::ir::{Build, InstId, RegionId, Scalar, Type, Value};
use crate::ops::Op;
use crate::transform::{Context, Pass, Visitor};

/// What one lane of an instruction computes: the op, the scalars of its result and first operand, and its operands.
type Expression = (Op, [Option<Scalar>; 2], [Lane; 3]);

#[derive(Default)]
pub(crate) struct NumberLanes {
    /// By the hash of an [`Expression`], which keeps the table of a long function in the cache.
    seen: FxHashMap<u32, (InstId, u8)>,
    scopes: Scopes,
    needs_uniformity: Option<bool>,
}

impl Pass for NumberLanes {
    fn name(&self) -> &'static str {
        "number-lanes"
    }

    fn help(&self) -> &'static str {
        "Reuses single lanes that an earlier operation has computed"
    }

    fn transform_body(&mut self, cx: &mut Context) {
        // WGSL judges whole vectors, so taking a lane from one can make a uniform value look varying.
        if !*self.needs_uniformity.get_or_insert_with(|| is_checked(cx.module(), cx.effects())) {
            self.seen = FxHashMap::with_capacity_and_hasher(cx.function().walk().count(), Default::default());
            cx.walk(self);
        }
    }
}

fn expression(cx: &Context, id: InstId, index: u8) -> Expression {
    let inst = &cx[id];
    let (mut op, mut operands) = (inst.op, [Lane::Constant(0); 3]);
    operands.iter_mut().zip(&inst.args).for_each(|(operand, &arg)| *operand = lanes::lane(cx, arg, index));
    if let Some(twin) = op.def().flipped.filter(|_| operands[1] < operands[0]) {
        op = twin;
        operands.swap(0, 1);
    }
    (op, [inst.ty.scalar(), cx.type_of(inst.args[0]).scalar()], operands)
}

impl Visitor for NumberLanes {
    fn enter(&mut self, cx: &mut Context, id: InstId) {
        let (Type::Scalar(scalar) | Type::Vector(scalar, _)) = cx[id].ty else { return };
        if !lanes::is_lanewise(cx, &cx[id]) || cx[id].args.len() > 3 || cx.must_keep_form(id) {
            return;
        }
        let (mut whole, mut missing) = (Lanes::new(), SmallVec::<[(u8, u32); 4]>::new());
        for index in 0..cx[id].ty.width().unwrap_or(1) {
            let wanted = expression(cx, id, index);
            let hash = FxBuildHasher.hash_one(wanted) as u32;
            let has_it = |&&(earlier, lane): &&(InstId, u8)| {
                self.scopes.sees(cx.function(), earlier.into()) && expression(cx, earlier, lane) == wanted
            };
            match self.seen.get(&hash).filter(has_it) {
                Some(&(earlier, lane)) => whole.push(Lane::Of(earlier.into(), lane)),
                None => {
                    whole.push(Lane::Of(id.into(), missing.len() as u8));
                    missing.push((index, hash));
                }
            }
        }
        let mut source = id;
        if missing.len() < whole.len() {
            if !missing.is_empty() {
                source = lanes::narrowed(cx, id, &missing.iter().map(|lane| lane.0).collect::<SmallVec<[u8; 4]>>());
            }
            for lane in &mut whole {
                if let Lane::Of(from, _) = lane
                    && *from == Value::Inst(id)
                {
                    *from = source.into();
                }
            }
            let value = lanes::assemble(cx, scalar, &whole);
            cx.replace(id, value, "some of its lanes were computed before");
        }
        self.seen.extend(missing.into_iter().zip(0..).map(|((_, hash), lane)| (hash, (source, lane))));
    }

    fn enter_region(&mut self, _: &mut Context, region: RegionId) {
        self.scopes.enter(region);
    }

    fn leave_region(&mut self, _: &mut Context, region: RegionId) {
        self.scopes.leave(region);
    }
}
