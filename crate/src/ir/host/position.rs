//! Whether a fragment shader reads the y of its position. To flip it, an output needs a uniform from the host.

use crate::ir::{Builtin, Function, GlobalId, Inst, InstId, Io, Module, Space, Type, Value};
use crate::ops::Op;
use crate::options::Stage;

const Y: usize = 1;

impl Module {
    /// The parameter with a fragment's position, and its member if it is a struct, if the code may use its y.
    pub(crate) fn position_with_used_y(&self, function: &Function) -> Option<(InstId, Option<usize>)> {
        let entry = function.entry.as_ref().filter(|entry| entry.stage == Stage::Fragment)?;
        let is_position = |io: Option<Io>| matches!(io, Some(Io::Builtin { builtin: Builtin::Position, .. }));
        for (&param, &io) in function.params().iter().zip(&entry.inputs) {
            let member = match function[param].ty {
                Type::Struct(id) => self.types[id].members.iter().position(|member| is_position(member.io)),
                _ => None,
            };
            let may_use_y = |inst: &Inst| match (member, inst.op, inst.args[0]) {
                (None, Op::Store, Value::Global(variable)) => self.may_read_y_from(variable, function),
                _ => self.may_take_part(inst, member.unwrap_or(Y)),
            };
            if (member.is_some() || is_position(io)) && users(function, param.into()).any(may_use_y) {
                return Some((param, member));
            }
        }
        None
    }

    /// GLSL's entry point hands the position to `main`, its last callee, in a variable. Looking through that gives the
    /// same answer before and after `main` is merged into the entry point.
    fn may_read_y_from(&self, variable: GlobalId, entry: &Function) -> bool {
        if self.globals[variable].ty.space() != Some(Space::Private) || users(entry, variable.into()).count() > 1 {
            return true;
        }
        let main = entry.walk().map(|id| entry[id].op).filter(|op| matches!(op, Op::Call(_))).last();
        for (id, function) in self.functions.iter().filter(|(_, function)| !std::ptr::eq(*function, entry)) {
            let is_loaded = |arg: &Value| {
                arg.inst()
                    .is_some_and(|load| function[load].op == Op::Load && function[load].args[0] == variable.into())
            };
            for inst in function.walk().map(|id| &function[id]) {
                let may_read_y = if inst.args.contains(&variable.into()) {
                    main != Some(Op::Call(id)) || (inst.op != Op::Load && self.may_take_part(inst, Y))
                } else {
                    inst.args.iter().any(is_loaded) && self.may_take_part(inst, Y)
                };
                if may_read_y {
                    return true;
                }
            }
        }
        false
    }

    fn may_take_part(&self, inst: &Inst, part: usize) -> bool {
        match inst.op {
            Op::Swizzle(swizzle) => swizzle.lanes().iter().any(|&lane| usize::from(lane) == part),
            Op::Extract | Op::Access => self.as_index(inst.args[1]).is_none_or(|index| index == part),
            _ => true,
        }
    }
}

fn users(function: &Function, value: Value) -> impl Iterator<Item = &Inst> {
    function.walk().map(|id| &function[id]).filter(move |inst| inst.args.contains(&value))
}
