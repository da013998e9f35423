//! An entry point's inputs and outputs one by one, and the variables that `stage-variables` has given them.

use crate::ir::{Function, FunctionId, GlobalId, Io, Module, Qualifiers, Symbol, Type, Value};
use crate::ops::Op;
use crate::options::Stage;
use crate::source::Span;

/// A parameter or result that is connected itself, or else one of its members.
#[derive(Clone, Copy)]
pub(super) struct Leaf {
    pub name: Option<Symbol>,
    pub ty: Type,
    pub io: Option<Io>,
    pub qualifiers: Qualifiers,
    pub comment: Option<Symbol>,
    pub span: Span,
}

impl Leaf {
    /// Whether its members are connected, and not the whole.
    pub(super) fn is_struct(&self) -> bool {
        self.io.is_none() && matches!(self.ty, Type::Struct(_))
    }

    pub(super) fn leaves(self, module: &Module) -> Vec<Leaf> {
        match (self.io, self.ty) {
            (_, Type::Void) => Vec::new(),
            (None, Type::Struct(id)) => {
                let leaves = module.types[id].members.iter().map(|member| Leaf {
                    name: Some(member.name),
                    ty: member.ty,
                    io: member.io,
                    qualifiers: member.qualifiers,
                    comment: member.comment,
                    span: self.span,
                });
                leaves.collect()
            }
            _ => vec![self],
        }
    }
}

/// The parameters of an entry point, each whole.
pub(super) fn parameters(function: &Function) -> Vec<Leaf> {
    let ios = function.entry.iter().flat_map(|entry| &entry.inputs);
    let whole = function.params().iter().zip(ios).map(|(&param, &io)| {
        let inst = &function[param];
        Leaf { name: inst.name, ty: inst.ty, io, qualifiers: inst.qualifiers, comment: None, span: inst.span }
    });
    whole.collect()
}

/// The result of an entry point, whole.
pub(super) fn result(function: &Function) -> Leaf {
    let (name, io) = function.entry.as_ref().map_or((None, None), |entry| (entry.output_name, entry.output));
    Leaf { name, ty: function.result, io, qualifiers: function.qualifiers, comment: None, span: function.span }
}

pub(super) fn input_leaves(module: &Module, entry: FunctionId) -> Vec<Leaf> {
    parameters(&module.functions[entry]).into_iter().flat_map(|whole| whole.leaves(module)).collect()
}

pub(super) fn output_leaves(module: &Module, entry: FunctionId) -> Vec<Leaf> {
    result(&module.functions[entry]).leaves(module)
}

/// An `in` or `out` variable, or a built-in one. In the module it is a private variable.
#[derive(Clone, Copy)]
pub(crate) struct Port {
    pub global: GlobalId,
    pub io: Io,
    pub is_output: bool,
}

impl Port {
    /// Whether it goes from the vertex shader to the fragment shader.
    pub(crate) fn is_varying(&self, stage: Stage) -> bool {
        self.is_output == (stage == Stage::Vertex)
    }
}

/// A stage in GLSL's form.
pub(crate) struct Wiring {
    pub stage: Stage,
    /// It does what GLSL leaves to the pipeline: it sets the inputs, calls `main` and collects the outputs.
    pub entry: FunctionId,
    pub main: FunctionId,
    pub ports: Vec<Port>,
}

/// How the module's entry point is wired, if it has the form that `stage-variables` gives.
pub(crate) fn find(module: &Module) -> Option<Wiring> {
    let (entry, function) = module.entry_points().next().filter(|_| module.settings.glsl.has_stage_variables)?;
    let (mut inputs, mut outputs) = (input_leaves(module, entry).into_iter(), output_leaves(module, entry).into_iter());
    let (mut main, mut ports) = (None, Vec::new());
    for inst in function.walk().map(|id| &function[id]) {
        match (inst.op, inst.args.first(), main) {
            (Op::Store, Some(&Value::Global(global)), None) => {
                ports.push(Port { global, io: inputs.next()?.io?, is_output: false });
            }
            (Op::Call(callee), None, None) => main = Some(callee),
            (Op::Load, Some(&Value::Global(global)), Some(_)) => {
                ports.push(Port { global, io: outputs.next()?.io?, is_output: true });
            }
            (Op::Extract | Op::Convert | Op::Construct | Op::Return, ..) => {}
            _ => return None,
        }
    }
    if inputs.next().is_some() || outputs.next().is_some() {
        return None;
    }
    Some(Wiring { stage: function.entry.as_ref()?.stage, entry, main: main?, ports })
}
