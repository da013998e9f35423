//! Findings in words: what is wrong, one witness, the way to an output, and the usual mend.

use super::FindingKind;
use super::observer::{Sanitizer, Subject, variable_name};
use super::races::{AccessKind, MAX_TRACKED};
use super::sites::{Basis, Evidence, Fault, Sink, Site, Sites};
use crate::diagnostic::Diagnostic;
use crate::eval::machine::Launch;
use crate::eval::program::{Program, Slot};
use crate::eval::run::Job;
use crate::eval::text;
use crate::ir::{Bits, Module, Place, Scalar, Space, Value};
use crate::ops::Op;
use crate::source::Span;

/// The parts of a finding that depend on its kind.
struct Words {
    kind: FindingKind,
    message: String,
    /// What the witness saw.
    seen: String,
    mend: &'static str,
    /// Another place that takes part.
    other: Option<(Span, String)>,
}

pub(super) fn finding(
    subject: &Subject,
    sites: &Sites,
    site: &Site,
    [affected, all]: [usize; 2],
) -> Option<(FindingKind, Diagnostic)> {
    let (job, program) = (subject.job, &subject.job.program);
    let (example, trail, sink) = site.witness.as_ref()?;
    let Words { kind, message, seen, mend, other } = words(job, site, &example.evidence);
    let (span, witness) = (span_of(program, site.place), job.describe(example.invocation));
    let mut diagnostic = Diagnostic::warning(span, message);
    diagnostic
        .labels
        .push((span, if seen.is_empty() { format!("in {witness}") } else { format!("in {witness}: {seen}") }));
    diagnostic.labels.extend(other.filter(|(other, _)| !other.is_none()));

    let unit = match job.launch {
        Launch::Quads(_) => "pixels",
        Launch::Vertices(_) => "vertices",
        Launch::Workgroups { .. } => "invocations",
    };
    let share = format!("{affected} of {all} {unit} ({})", percent(affected, all));
    let mut names: Vec<String> = sites.stops(*trail).into_iter().filter_map(|stop| stop_name(program, stop)).collect();
    names.dedup();
    let way = if names.is_empty() { String::new() } else { format!(", through {}", names.join(" → ")) };
    diagnostic.notes.push(match *sink {
        Sink::Itself => format!("it happens in {share}"),
        Sink::Output(_) => format!("it affects {share}: it reaches an output{way}"),
        Sink::Branch(_) => format!("it affects {share}: it decides a branch{way}"),
    });
    let sink_label = match *sink {
        Sink::Branch(place) => Some((condition_span(program, place), "it decides this branch")),
        Sink::Output(place) if !program.inst(place).op.is_terminator() => {
            Some((span_of(program, place), "it is written here"))
        }
        _ => None,
    };
    if let Some((at, text)) = sink_label.filter(|(at, _)| !at.is_none() && !at.contains(span) && !span.contains(*at)) {
        diagnostic.labels.push((at, text.to_owned()));
    }
    if site.basis != Basis::Given {
        let note =
            "it rests on made-up contents of buffers, uniforms, textures or stage inputs; yours may not cause it";
        diagnostic.notes.push(note.to_owned());
    }
    let is_across = matches!(site.fault, Fault::Race { is_across_workgroups: true, .. });
    if let (Some(size), None) = (job.launch.workgroup_len(), subject.inputs.dispatch)
        && (is_across || example.invocation >= size)
    {
        diagnostic.notes.push("no dispatch size was given, so two workgroups ran".to_owned());
    }
    Some((kind, diagnostic.with_note(format!("help: {mend}"))))
}

/// What a run left unchecked.
pub(super) fn gaps(job: &Job, sanitizer: &Sanitizer) -> Vec<Diagnostic> {
    let module = job.program.module;
    let mut gaps = Vec::new();
    for held in job.program.memory.allocations.iter().filter(|held| sanitizer.overrun.contains(&held.global)) {
        let global = &module.globals[held.global];
        let message = format!(
            "`{}` is used past the {} elements that were made up for it; give its contents to have that checked",
            &module[global.name], held.length
        );
        gaps.push(Diagnostic::remark(global.span, message));
    }
    if sanitizer.races.is_full {
        let message = format!("races were looked for in the first {MAX_TRACKED} scalars that were used, and no more");
        gaps.push(Diagnostic::remark(job.program.entry.span, message));
    }
    gaps
}

fn percent(part: usize, all: usize) -> String {
    match 100.0 * part as f64 / all as f64 {
        share if share < 1.0 => "under 1%".to_owned(),
        share => format!("{}%", share.floor()),
    }
}

fn span_of(program: &Program, place: Place) -> Span {
    program.inst(place).span.or(program.module.functions[place.function].span)
}

/// A branch's own span covers its arms.
fn condition_span(program: &Program, branch: Place) -> Span {
    let condition = program.inst(branch).args.first().and_then(|condition| condition.inst());
    condition.map_or(Span::NONE, |inst| program.inst(Place { inst, ..branch }).span)
}

fn stop_name(program: &Program, place: Place) -> Option<String> {
    let (module, inst) = (program.module, program.inst(place));
    let function = &module.functions[place.function];
    match (inst.op, inst.name) {
        (Op::Return, _) => function.entry.is_none().then(|| format!("`{}()`", &module[function.name])),
        (_, Some(name)) => Some(format!("`{}`", &module[name])),
        _ => variable_name(program, place).map(|name| format!("`{name}`")),
    }
}

fn words(job: &Job, site: &Site, evidence: &Evidence) -> Words {
    let (program, module) = (&job.program, job.program.module);
    let op = program.inst(site.place).op;
    let variable = variable_name(program, site.place).map(|name| format!("`{name}`"));
    let words = |kind, message: String, seen: String, mend| Words { kind, message, seen, mend, other: None };
    match (site.fault, evidence) {
        (Fault::Texel, Evidence::Values(slots, bits)) => {
            let numbers: Vec<String> =
                split(slots, bits).map(|(slot, bits)| text::value(module, slot.ty, bits)).collect();
            let seen = format!("it asks for {}", numbers.join(", "));
            let mend = "clamp the coordinate to the texture's size less one, or test it first";
            words(FindingKind::OutOfRange, "a texel is fetched from outside its texture".to_owned(), seen, mend)
        }
        (_, Evidence::Values(slots, bits)) => bad_operands(module, op, site.fault, slots, bits),
        (_, Evidence::Index { index, length }) => {
            let message = format!("an index into {} is out of range", variable.as_deref().unwrap_or("this value"));
            let seen = format!("the index is {index}, and the length {length}");
            words(FindingKind::OutOfRange, message, seen, "test the index against the length first, or clamp it")
        }
        (
            Fault::Race { other, is_across_workgroups },
            &Evidence::Race { address, own, other: kind, other_invocation },
        ) => {
            let held = program.memory.holder(address);
            let name = &module[module.globals[held.global].name];
            let path = text::path(module, name, held.ty, address - held.scalars.start);
            let message = match is_across_workgroups && job.launch.workgroup_len().is_some() {
                true => format!("a data race on `{name}` between workgroups"),
                false => format!("a data race on `{name}`: no barrier orders these accesses"),
            };
            let label = format!("{} {} it here", job.describe(other_invocation), verb(kind));
            Words {
                other: Some((span_of(program, other), label)),
                ..words(
                    FindingKind::Race,
                    message,
                    format!("it {} `{path}`", verb(own)),
                    barrier_for(module, held.space, is_across_workgroups),
                )
            }
        }
        (_, Evidence::Barrier { arrived }) => {
            let seen =
                format!("{arrived} of the {} in its workgroup wait here", job.launch.workgroup_len().unwrap_or(0));
            let mend = "move the barrier out of the branch or loop, and do not return before it";
            words(FindingKind::Barrier, "not all invocations reach this barrier".to_owned(), seen, mend)
        }
        (_, Evidence::Trips(trips)) => {
            let seen = format!("it is still running after {trips} trips");
            let mend = "make sure that the condition changes, or bound the number of trips";
            words(FindingKind::EndlessLoop, format!("this loop does not end within {} steps", job.budget), seen, mend)
        }
        (Fault::Unset, _) => {
            let function = &module.functions[site.place.function];
            let declared = match function.root(program.inst(site.place).args[0]) {
                Value::Inst(id) => function[id].span,
                Value::Global(id) => module.globals[id].span,
                Value::Const(_) => Span::NONE,
            };
            let message = format!("{} is read before it is set", variable.as_deref().unwrap_or("a variable"));
            let mend = "give it a value first; browsers start it at zero, but other drivers leave anything in it";
            let is_elsewhere = declared != span_of(program, site.place);
            let other = is_elsewhere.then(|| (declared, "it starts without a value".to_owned()));
            Words { other, ..words(FindingKind::Unset, message, String::new(), mend) }
        }
        _ => {
            let (message, mend) = if op.name(module).starts_with("texture") {
                (
                    "this sample takes its level from a derivative, but a neighbouring pixel is not running",
                    "sample before the branch, or give the level; it shows only if the texture has mip levels",
                )
            } else {
                (
                    "this derivative needs a neighbouring pixel that is not running",
                    "take the derivative before the branch, loop exit or `discard` that parts the pixels",
                )
            };
            words(FindingKind::Derivative, message.to_owned(), String::new(), mend)
        }
    }
}

fn split<'e>(slots: &'e [Slot], mut bits: &'e [Bits]) -> impl Iterator<Item = (Slot, &'e [Bits])> {
    slots.iter().map(move |&slot| (slot, bits.split_off(..slot.scalars).unwrap_or(&[])))
}

fn bad_operands(module: &Module, op: Op, fault: Fault, slots: &[Slot], bits: &[Bits]) -> Words {
    let mut operands: Vec<(Slot, &[Bits])> = split(slots, bits).collect();
    let (out, result) = operands.pop().unwrap_or_default();
    let numbers = |slot: Slot, bits: &[Bits]| -> Vec<f64> {
        bits.iter().map(|&bits| slot.ty.scalar().unwrap_or(Scalar::U32).decode(bits)).collect()
    };
    let gives = match numbers(out, result) {
        numbers if numbers.iter().any(|number| number.is_nan()) => Some("a NaN"),
        numbers => numbers.iter().any(|number| number.is_infinite()).then_some("an infinity"),
    };
    let shown: Vec<String> = operands.iter().map(|&(slot, bits)| text::value(module, slot.ty, bits)).collect();
    let name = op.name(module);
    let call = match op.def().wgsl {
        crate::ops::Spelling::Infix(symbol, _) => shown.join(&format!(" {symbol} ")),
        _ if op == Op::Convert => format!("{}({})", module.type_name(out.ty), shown.join(", ")),
        _ => format!("{name}({})", shown.join(", ")),
    };
    let divides_by_zero = matches!(name, "div" | "rem" | "mod") && numbers(operands[1].0, operands[1].1).contains(&0.0);
    let (kind, message) = match (fault, gives.unwrap_or("a value that is not finite")) {
        (Fault::Domain(_), _) if divides_by_zero => (FindingKind::Domain, "an integer division by zero".to_owned()),
        (Fault::Domain(_), _) if op == Op::Convert => {
            (FindingKind::Domain, "a float is out of range for the integer that it is converted to".to_owned())
        }
        (Fault::Domain(position), _) => {
            let what = if matches!(op, Op::Shl | Op::Shr) { "a shift".to_owned() } else { format!("`{name}`") };
            let outcome = gives.map_or(String::new(), |gives| format!(", which gives {gives}"));
            (FindingKind::Domain, format!("{what} is outside its domain: {}{outcome}", op.def().domain[position].fault))
        }
        (_, gives) if divides_by_zero => (FindingKind::NotFinite, format!("a division by zero gives {gives}")),
        (_, gives) => (FindingKind::NotFinite, format!("`{name}` gives {gives} from finite operands")),
    };
    let mend =
        if divides_by_zero { "test the divisor first, or keep it away from zero with `max`" } else { mend_for(op) };
    Words { kind, message, seen: call, mend, other: None }
}

fn mend_for(op: Op) -> &'static str {
    match op {
        Op::Pow => "keep the base positive with `max` or `abs`, or multiply for a whole exponent",
        Op::Sqrt => "write `sqrt(max(x, 0.0))`, or test `x` first",
        Op::Log | Op::Log2 | Op::InverseSqrt => "keep the operand positive, as with `max(x, 1e-20)`",
        Op::Asin | Op::Acos => "write `clamp(x, -1.0, 1.0)`: rounding takes even a dot product of unit vectors past 1",
        Op::Normalize => "test the vector's length first, or divide by `max(length(v), 1e-20)`",
        Op::Smoothstep => "keep the edges apart, or use `step` where they meet",
        Op::Clamp => "the order is `clamp(x, low, high)`; `min(max(x, low), high)` is defined for any bounds",
        Op::Atan2 => "treat the origin by itself",
        Op::Shl | Op::Shr => "test the count first, or write `count & 31` if it should wrap",
        Op::Convert => "clamp the float first; for a negative one, convert to a signed integer",
        _ => "keep the operands in range, as with `clamp`",
    }
}

fn verb(kind: AccessKind) -> &'static str {
    match kind {
        AccessKind::Read => "reads",
        AccessKind::Write(_) => "writes",
        AccessKind::Update => "updates",
    }
}

fn barrier_for(module: &Module, space: Space, is_across_workgroups: bool) -> &'static str {
    match (space, module.settings.lenient.edge_cases) {
        _ if is_across_workgroups => "no barrier can order these; use an atomic, a second buffer or a second dispatch",
        (Space::Workgroup, false) => "put `workgroupBarrier()` between the two accesses, or use an atomic",
        (Space::Workgroup, true) => "put `barrier()` between the two accesses, or use an atomic",
        (_, false) => "put `storageBarrier()` between the two accesses, or use an atomic or a second buffer",
        (_, true) => {
            "put `memoryBarrierBuffer(); barrier();` between the two accesses, or use an atomic or a second buffer"
        }
    }
}
