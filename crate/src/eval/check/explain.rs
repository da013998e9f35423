//! Puts a mismatch into words.

use super::compare::{Mismatch, Output, Precision};
use super::log::Entry;
use super::pair::Pair;
use super::{Difference, Divergence};
use crate::eval::machine::Ending;
use crate::eval::program::Program;
use crate::eval::scene::{input_ports, output_ports};
use crate::eval::text;
use crate::ir::{Builtin, GlobalKind, Id, Io, Module, Space, Type};

impl Pair<'_> {
    pub(super) fn explain(&self, mismatch: &Mismatch) -> Result<Difference, String> {
        let first = match self.terms.precision {
            // An output that was read back has no instruction in common with its source.
            Precision::ReadBack => None,
            _ => self.first_divergence(mismatch)?,
        };
        let (output, [before, after]) = self.outputs(mismatch);
        Ok(Difference {
            entry: self.modules()[0][self.subjects[0].program.entry.name].to_owned(),
            input: self.input(mismatch.invocation.or(first.as_ref().map(|(invocation, _)| *invocation))),
            output,
            before,
            after,
            first: first.map(|(_, divergence)| divergence),
        })
    }

    /// The first value that differs, and the invocation in which it does.
    fn first_divergence(&self, mismatch: &Mismatch) -> Result<Option<(usize, Divergence)>, String> {
        let (modules, precision) = (self.modules(), self.terms.precision);
        let logs = [self.log(0, mismatch.invocation, &mut |_| {})?, self.log(1, mismatch.invocation, &mut |_| {})?];
        let Some((old, new)) = logs[0].first_divergence(&logs[1], modules[0], precision) else { return Ok(None) };
        // An instruction that the pass replaced has no twin, so it shows up as the operand of one that has.
        let operand = |at| logs[0].operand(modules[0], old, at).zip(logs[1].operand(modules[1], new, at));
        let mut operands = (0..old.inst(modules[0]).args.len()).filter_map(operand);
        let is_wrong = |(old, new): &(&Entry, &Entry)| old.differs(new, modules[0], precision);
        let (old, new) = operands.find(is_wrong).unwrap_or((old, new));
        Ok(Some((old.invocation, divergence(modules, [old, new]))))
    }

    /// The invocation's own inputs, then the uniforms, buffers and overrides, each by a name that `set` takes.
    fn input(&self, invocation: Option<usize>) -> Vec<[String; 2]> {
        let (Program { module, entry, memory, .. }, scene) = (&self.subjects[0].program, &self.trial.scene);
        let mut input = Vec::new();
        if let Some(invocation) = invocation.map(|index| self.trial.launch.invocation(index)) {
            let ports = input_ports(module, entry).into_iter();
            input.extend(
                ports.map(|port| [port.name.clone(), scene.input_text(&self.subjects[0].program, &port, invocation)]),
            );
        }
        for held in memory.allocations.iter().filter(|held| held.space != Space::Workgroup) {
            let name = &module[module.globals[held.global].name];
            let bits = &self.records[0].outcome.memory[0][held.scalars.clone()];
            match held.ty {
                Type::Struct(id) if held.length == 0 => {
                    input.extend(module.types[id].members.iter().enumerate().map(|(index, member)| {
                        let value = text::value(module, member.ty, &bits[module.types.part_lanes(held.ty, index)]);
                        [format!("{name}.{}", &module[member.name]), value]
                    }));
                }
                ty => input.push([name.to_owned(), text::value(module, ty, bits)]),
            }
        }
        for (id, global) in module.globals.iter().filter(|(_, held)| matches!(held.kind, GlobalKind::Override { .. })) {
            let bits = scene.value(module, &memory.assignments, id.into());
            input.push([module[global.name].to_owned(), text::value(module, global.ty, &bits)]);
        }
        input
    }

    /// The name of what differs, and its value on each side.
    fn outputs(&self, mismatch: &Mismatch) -> (String, [String; 2]) {
        let (index, modules) = (mismatch.invocation.unwrap_or(0), self.modules());
        match &mismatch.output {
            Output::Ending => {
                let ending = self.records.map(|record| match record.outcome.endings[index] {
                    Ending::Returned => "returns",
                    Ending::Discarded => "discards",
                    Ending::Unfinished => "does not finish",
                });
                ("the invocation".to_owned(), ending.map(str::to_owned))
            }
            Output::Result(scalars) => {
                let [before, after] = [0, 1].map(|side| {
                    let Program { module, entry, .. } = &self.subjects[side].program;
                    let nth = scalars[side]?;
                    let port = output_ports(module, entry).into_iter().find(|port| port.scalars.contains(&nth))?;
                    let result = self.records[side].result_of(index);
                    let mut value = text::value(module, port.ty, &result[port.scalars]);
                    let is_position = matches!(port.io, Io::Builtin { builtin: Builtin::Position, .. });
                    if is_position && self.records[0].depth_range != self.records[1].depth_range {
                        value += &format!(" with depth {}", module.settings.depth_range.name());
                    }
                    Some((port.name, value))
                });
                let name = before.as_ref().or(after.as_ref()).map(|(name, _)| name.clone()).unwrap_or_default();
                (name, [before, after].map(|side| side.map_or("no such output".to_owned(), |(_, value)| value)))
            }
            &Output::Memory { cell, scalar, bits } => {
                (self.subjects[1].program.wiring.path(cell), bits.map(|bits| text::number(scalar, bits)))
            }
            Output::Texel(path) => {
                let value = |side: usize| match self.records[side].texels.get(path) {
                    Some((ty, bits)) => text::value(modules[side], *ty, bits),
                    None => "not written".to_owned(),
                };
                (path.clone(), [0, 1].map(value))
            }
        }
    }
}

fn divergence(modules: [&Module; 2], entries: [&Entry; 2]) -> Divergence {
    let insts = [0, 1].map(|side| entries[side].inst(modules[side]));
    let [before, after] = [0, 1].map(|side| {
        let (module, Entry { place, ty, bits, .. }) = (modules[side], entries[side]);
        format!("%{} = {} gives {}", place.inst.index(), insts[side].op.name(module), text::value(module, *ty, bits))
    });
    let place = entries[1].place;
    Divergence {
        function: modules[1][modules[1].functions[place.function].name].to_owned(),
        name: insts[0].name.map(|name| modules[0][name].to_owned()),
        visit: entries[1].visit,
        before,
        after,
        place,
        span: insts[0].span.or(insts[1].span),
    }
}
