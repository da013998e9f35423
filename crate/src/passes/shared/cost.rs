//! What passes weigh code by.

use smallvec::SmallVec;

use crate::ir::{Build, InstId, Type};
use crate::ops;
use crate::transform::Context;

/// What running an instruction costs.
pub(crate) fn cost(cx: &Context, id: InstId) -> ops::Cost {
    let inst = &cx[id];
    let types: SmallVec<[Type; 4]> = inst.args.iter().map(|&arg| cx.type_of(arg)).collect();
    ops::cost(cx.module(), inst.op, &types, inst.ty)
}
