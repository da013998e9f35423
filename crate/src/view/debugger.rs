//! Stepping through a recorded invocation by lines of source.

use serde::{Deserialize, Serialize};

use super::{Attempt, Inspector, InstructionKey, Range};
use crate::eval::{self, Inputs, Recording};
use crate::ir::Module;
use crate::ops::Op;
use crate::options::keywords;

/// The most values that are listed for one line.
const MAX_VALUES: usize = 32;

keywords! {
    /// A way from one stop to another.
    pub enum Motion {
        Stay = "stay",
        Into = "into",
        Over = "over",
        Out = "out",
        /// To the next breakpoint, or the end.
        Continue = "continue",
        BackInto = "back-into",
        BackOver = "back-over",
        /// To the last breakpoint, or the start.
        Reverse = "reverse",
    }
}

/// What to record.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct DebugTarget {
    /// A pixel's column and row from the top, a vertex index, or a global invocation id.
    pub invocation: [u32; 3],
    /// An instruction and a time to start at, from a finding's witness.
    #[serde(default)]
    pub start: Option<(InstructionKey, f64)>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct DebugQuery {
    pub from: usize,
    pub motion: Motion,
    /// Files and lines.
    #[serde(default)]
    pub breakpoints: Vec<(usize, usize)>,
    /// Whose variables to show: 0 for the innermost call.
    #[serde(default)]
    pub frame: usize,
}

/// The state just before a line runs, or after the last one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Pause {
    pub title: String,
    /// From 0. It equals `stops` at the end.
    pub stop: usize,
    pub stops: usize,
    /// The innermost call first.
    pub stack: Vec<StackFrame>,
    pub variables: Vec<VariableView>,
    /// What the line is about to compute.
    pub values: Vec<LineValue>,
    /// At the end: each output's name and value.
    pub outputs: Vec<(String, String)>,
    /// Why the recording ends before the invocation does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut_short: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct StackFrame {
    pub function: String,
    pub instruction: InstructionKey,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct VariableView {
    pub name: String,
    pub ty: String,
    /// None if a pass has optimised it away.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The stop at which it was last set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<usize>,
    pub is_global: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct LineValue {
    pub range: Range,
    pub value: String,
}

/// A run of moments on one line of one call.
struct Stop {
    moment: usize,
    line: (usize, usize),
    depth: usize,
}

pub(super) struct Session {
    step: usize,
    recording: Recording,
    stops: Vec<Stop>,
}

impl Session {
    fn stop_of(&self, moment: usize) -> usize {
        self.stops.partition_point(|stop| stop.moment <= moment).saturating_sub(1)
    }

    fn go(&self, DebugQuery { from, motion, breakpoints, .. }: &DebugQuery) -> usize {
        let (end, from) = (self.stops.len(), self.stops.len().min(*from));
        let depth = self.stops.get(from).map_or(usize::MAX, |stop| stop.depth);
        let here = self.stops.get(from).map(|stop| (stop.line, self.recording.moments[stop.moment].call));
        // Coming back from a call is not yet the next line.
        let is_elsewhere = |stop: &Stop| here != Some((stop.line, self.recording.moments[stop.moment].call));
        let next = |fits: &dyn Fn(&Stop) -> bool| (from + 1..end).find(|&at| fits(&self.stops[at])).unwrap_or(end);
        let last = |fits: &dyn Fn(&Stop) -> bool| (0..from).rfind(|&at| fits(&self.stops[at])).unwrap_or(0);
        match motion {
            Motion::Stay => from,
            Motion::Into => next(&|_| true),
            Motion::Over => next(&|stop| stop.depth <= depth && is_elsewhere(stop)),
            Motion::Out => next(&|stop| stop.depth < depth),
            Motion::Continue => next(&|stop| breakpoints.contains(&stop.line)),
            Motion::BackInto => last(&|_| true),
            Motion::BackOver => self.start_of_line(last(&|stop| stop.depth <= depth && is_elsewhere(stop))),
            Motion::Reverse => last(&|stop| breakpoints.contains(&stop.line)),
        }
    }

    /// The stop before the calls that a line makes.
    fn start_of_line(&self, mut at: usize) -> usize {
        let Some(&Stop { line, depth, .. }) = self.stops.get(at) else { return at };
        while let Some(earlier) = (0..at).rfind(|&other| self.stops[other].depth <= depth)
            && (self.stops[earlier].line, self.stops[earlier].depth) == (line, depth)
        {
            at = earlier;
        }
        at
    }
}

impl Inspector {
    /// Records one invocation of the shader of a step, for [`Inspector::pause`]. Gives the stop to start at.
    pub fn record(&self, step: usize, inputs: &Inputs, target: &DebugTarget) -> Attempt<usize> {
        self.attempt(Some(step), |module| {
            let recording = eval::record(module, &self.with_fixed_values(inputs), target.invocation)?;
            let session = Session { step, stops: self.stops(module, &recording), recording };
            let is_start = |moment: &eval::Moment| {
                target
                    .start
                    .is_some_and(|(InstructionKey(place), time)| moment.place == place && moment.time as f64 >= time)
            };
            let start = session.recording.moments.iter().position(is_start).map(|moment| session.stop_of(moment));
            // The entry point that lowering adds is none of the user's code.
            let in_main_image = session.stops.iter().position(|stop| {
                &module[module.functions[session.recording.moments[stop.moment].place.function].name] == "mainImage"
            });
            self.session.replace(Some(session));
            Ok(start.or(in_main_image).unwrap_or(0))
        })
    }

    fn stops(&self, module: &Module, recording: &Recording) -> Vec<Stop> {
        let (mut stops, mut last) = (Vec::new(), None);
        let sources = &self.compilation.sources;
        for (index, moment) in recording.moments.iter().enumerate() {
            let inst = &module.functions[moment.place.function][moment.place.inst];
            let is_work = !matches!(inst.op, Op::Yield | Op::Result | Op::Loop)
                && (inst.op != Op::Continue || inst.span.len() > 1);
            let Some((file, text)) = sources.index_of(inst.span).zip(sources.file_of(inst.span)) else { continue };
            let line = (file, text.line_of(text.bytes(inst.span).start) + 1);
            if is_work && last.replace((line, moment.call)) != Some((line, moment.call)) {
                stops.push(Stop { moment: index, line, depth: recording.calls[moment.call].depth });
            }
        }
        stops
    }

    /// Moves through the last recording.
    pub fn pause(&self, query: &DebugQuery) -> Option<Pause> {
        let session = self.session.borrow();
        let session = session.as_ref()?;
        let mut pause =
            self.at(session.step, |module| self.pause_at(module, session, session.go(query), query.frame))?;
        if session.step > 0 {
            self.add_optimised_away(&mut pause, query.frame);
        }
        Some(pause)
    }

    fn pause_at(&self, module: &Module, session: &Session, stop: usize, frame: usize) -> Pause {
        let Session { recording, stops, .. } = session;
        let start_of = |stop: usize| stops.get(stop).map_or(recording.moments.len(), |stop| stop.moment);
        let (now, is_end) = (start_of(stop), stop == stops.len());
        let inst = |moment: usize| {
            let place = recording.moments[moment].place;
            &module.functions[place.function][place.inst]
        };
        let callers =
            std::iter::successors((!is_end).then_some(now), |&at| recording.calls[recording.moments[at].call].from);
        let callers: Vec<usize> = callers.collect();
        let stack_frame = |&moment: &usize| {
            let place = recording.moments[moment].place;
            let function = module[module.functions[place.function].name].to_owned();
            StackFrame { function, instruction: InstructionKey(place), range: self.positions.range(inst(moment).span) }
        };
        let variables = callers.get(frame).map_or(Vec::new(), |&at| recording.variables(module, at, now));
        let variable = |variable: eval::Variable| VariableView {
            name: module[variable.name].to_owned(),
            ty: module.type_name(variable.ty),
            value: Some(variable.value),
            origin: variable.origin.map(|moment| session.stop_of(moment)),
            is_global: variable.is_global,
        };
        let mut values: Vec<LineValue> = Vec::new();
        for moment in (now..start_of(stop + 1))
            .filter(|&at| !matches!(inst(at).op, Op::Load | Op::Param | Op::Result | Op::Yield | Op::If))
        {
            if let Some((range, value)) = self.positions.range(inst(moment).span).zip(recording.value(module, moment)) {
                // Of the instructions for one piece of source, the last gives its value.
                values.pop_if(|last| last.range == range);
                values.push(LineValue { range, value });
            }
        }
        values.truncate(MAX_VALUES);
        Pause {
            title: recording.title.clone(),
            stop,
            stops: stops.len(),
            stack: callers.iter().map(stack_frame).collect(),
            variables: variables.into_iter().map(variable).collect(),
            values,
            outputs: if is_end { recording.outputs.clone() } else { Vec::new() },
            cut_short: recording.cut_short.clone(),
        }
    }

    /// Lists the names that the source declares above the current line of its function, and that have no value now.
    fn add_optimised_away(&self, pause: &mut Pause, frame: usize) {
        let here = pause.stack.get(frame).and_then(|frame| frame.range);
        let Some(here) = here.and_then(|range| self.positions.span(range.file, range.from, range.to)) else { return };
        self.at(0, |module| {
            let functions = module.functions.iter().filter(|(_, function)| function.span.contains(here));
            for (_, function) in functions {
                let is_around = |id| function.ancestors(id).all(|outer| function[outer].span.contains(here));
                for id in function.params().iter().copied().chain(function.walk().filter(|&id| is_around(id))) {
                    let inst = &function[id];
                    let Some(name) = inst.name.filter(|_| inst.span.end <= here.start) else { continue };
                    if !pause.variables.iter().any(|variable| variable.name == module[name]) {
                        let (name, ty) =
                            (module[name].to_owned(), module.type_name(inst.ty.pointee().unwrap_or(inst.ty)));
                        pause.variables.push(VariableView { name, ty, value: None, origin: None, is_global: false });
                    }
                }
            }
        });
    }
}
