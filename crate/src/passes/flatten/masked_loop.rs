//! Keeps a loop, with one trip of straight-line code in which every way out is a mask.
//!
//! ```text
//! loop (i = 0) {                        loop (i = 0) { continue } continuing {
//!     if i >= n { break(0) }                far = i >= n
//!     if hit(i) { break(i) }                done = far | hit(i)
//!     …                                     break_if(done, i + 1, select(far, 0, i))
//! }                                     }
//! ```

use super::control::{BREAK, CONTINUE, DISCARDED, Exits, Flattener, Frame, Memory, Path, Result, YIELD};
use crate::ir::{Build, Id, Inst, InstId, Operands, Position, Type, Value};
use crate::ops::Op;
use crate::passes::shared::regions::terminate;

const MASKED: &str = "the loop's ways out became masks";

impl Flattener<'_, '_> {
    pub(super) fn mask_loop(
        &mut self,
        frame: &mut Frame,
        inst: &Inst,
        values: Operands,
        memory: Memory,
    ) -> Result<Exits> {
        // Both arms of a branch are computed, and a loop need not end for a pixel that would never have reached it.
        let is_reached = self.is_reached();
        let is_skipped = self.out.not(is_reached);
        let initial: Vec<Value> = values.iter().chain(&memory).copied().collect();
        let id = self.out.cx.emit(Op::Loop, Type::Void, &[]);
        let [body, trip] = [(); 2].map(|()| self.out.cx.add_region(id, Vec::new()));
        let params: Vec<InstId> = initial.iter().map(|&value| self.param(body, value)).collect();
        terminate(self.out.cx, body, Op::Continue, &[]);
        let originals = self.out.cx.module().functions[frame.function][inst.regions()[0]].params().to_vec();
        for (&param, original) in params.iter().zip(originals) {
            let name = self.out.cx.module().functions[frame.function][original].name;
            self.out.cx.set_name(param, name);
        }

        let (outside, known) = (self.move_to(Position::End(trip)), self.out.known_count());
        let current: Vec<Value> = params.iter().map(|&param| param.into()).collect();
        let (mut exits, goes_on) = self.trip(frame, inst, &current, values.len())?;
        let mut is_done = match &goes_on {
            Some(path) => self.out.not(path.mask),
            None => self.out.boolean(true),
        };
        is_done = self.out.or(is_done, is_skipped);
        if let Some(path) = goes_on.as_ref().filter(|_| self.discards_end_pixels) {
            is_done = self.out.or(is_done, path.memory[DISCARDED]);
        }
        let next: Vec<Value> = goes_on.map_or(current, |path| path.values.into_iter().chain(path.memory).collect());

        // What no trip changes is not carried.
        let (mut entering, mut leaving) = (Operands::new(), vec![is_done]);
        for ((param, initial), next) in params.into_iter().zip(initial).zip(next) {
            if self.out.cx.resolve(next) == Value::Inst(param) {
                self.out.cx.replace(param, initial, "no trip changes it");
            } else {
                entering.push(initial);
                leaving.push(next);
            }
        }
        let first_result = leaving.len();
        for path in exits.iter_mut().flatten() {
            for value in std::iter::once(&mut path.mask).chain(&mut path.values).chain(&mut path.memory) {
                *value = self.after_loop(id, *value, &mut leaving, first_result);
            }
        }
        self.out.cx.emit(Op::BreakIf, Type::Void, &leaving);
        let made = self.out.cx.edit(id, MASKED);
        (made.args, made.span) = (entering, inst.span);
        self.out.forget_since(known);
        self.move_to(outside);
        Ok(exits)
    }

    fn param(&mut self, region: crate::ir::RegionId, initial: Value) -> InstId {
        let ty = self.out.cx.type_of(initial);
        self.out.cx.add_param(region, ty)
    }

    /// One trip: its ways out of the loop, and the path to the next trip.
    fn trip(&mut self, frame: &mut Frame, inst: &Inst, state: &[Value], count: usize) -> Result<(Exits, Option<Path>)> {
        let (values, memory) = (Operands::from_slice(&state[..count]), state[count..].to_vec());
        let mut sequence = self.sequence(&memory);
        let mut onward = Some(Path { mask: sequence.active, values, memory });
        for (&region, way) in inst.regions().iter().zip([CONTINUE, YIELD]) {
            let Some(path) = onward else { break };
            frame.bind(self.out.cx.module().functions[frame.function][region].params(), &path.values);
            let exits = self.guarded(&[(sequence.active, true)], |this| this.region(frame, region, path.memory))?;
            self.out.span = inst.span;
            onward = self.pass_through(&mut sequence, exits, way);
        }
        sequence.exits.swap(YIELD, BREAK);
        Ok((self.finish(sequence.exits), onward.map(|path| Path { mask: sequence.active, ..path })))
    }

    /// What a value of the last trip is called after the loop.
    fn after_loop(&mut self, owner: InstId, value: Value, leaving: &mut Vec<Value>, first_result: usize) -> Value {
        let value = self.out.cx.resolve(value);
        let Some(inside) = value.inst().filter(|id| id.index() > owner.index()) else { return value };
        if let Some(at) = leaving[first_result..].iter().position(|&other| other == value) {
            return self.out.cx[owner].results()[at].into();
        }
        leaving.push(value);
        let Inst { ty, name, .. } = self.out.cx[inside];
        let result = self.out.cx.add_result(owner, ty);
        self.out.cx.set_name(result, name);
        result.into()
    }

    /// Whether the shader would have come to the code that is being flattened.
    fn is_reached(&mut self) -> Value {
        let mut is_reached = self.out.boolean(true);
        for (condition, holds) in self.guards.clone() {
            let guard = if holds { condition } else { self.out.not(condition) };
            is_reached = self.out.and(is_reached, guard);
        }
        is_reached
    }
}
