//! GLSL's `main` takes and returns nothing: its inputs and outputs are variables.
//!
//! ```text
//! @fragment fn fs(uv: vec2f) -> vec4f {        var<private> uv: vec2f;
//!     return shade(uv);                   =>   var<private> fragColor: vec4f;
//! }                                            fn main() { fragColor = shade(uv); }
//!                                              @fragment fn fs(a: vec2f) -> vec4f { uv = a; main(); return fragColor; }
//! ```
//!
//! What is left of the entry point does the pipeline's part, so the module still runs. The printer reads from it which
//! variable is which, and does not write it.

use super::ports::{self, Leaf};
use super::result_variable::ResultVariable;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{
    Build, Builtin, Function, FunctionId, Global, GlobalKind, InstId, Io, Item, Place, Position, Space, Type, Value,
};
use crate::ops::Op;
use crate::options::Stage;
use crate::passes::legalize::shared::{part, rewrite, sweep};
use crate::transform::{Context, Pass, Scope, ValueMap};

pub(super) const REASON: &str = "GLSL's inputs and outputs are variables";

pub(crate) struct StageVariables;

/// A parameter or the result, with the variable for each of its leaves.
pub(super) struct Connection {
    pub whole: Leaf,
    pub variables: Vec<Value>,
}

impl Pass for StageVariables {
    fn name(&self) -> &'static str {
        "stage-variables"
    }

    fn help(&self) -> &'static str {
        "Turns the entry point's parameters and result into GLSL's `in` and `out` variables"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let module = cx.module();
        let Some((entry, function)) = module.entry_points().next() else { return };
        if module.entry_points().count() > 1 || ports::find(module).is_some() {
            return;
        }
        let mut leaves = ports::input_leaves(module, entry).into_iter().chain(ports::output_leaves(module, entry));
        if let Some(leaf) = leaves.find(|leaf| leaf.io.is_none()) {
            let error = Diagnostic::error(leaf.span, "this input or output has no location");
            return cx.refuse(error.with_code(Code::Invalid));
        }
        let stage = function.entry.as_ref().map_or(Stage::Fragment, |entry| entry.stage);
        let (parameters, result) = (ports::parameters(function), ports::result(function));
        let (span, comment) = (function.span, function.comment);
        let inputs: Vec<Connection> = parameters.into_iter().map(|whole| connect(cx, whole, stage, false)).collect();
        let output = connect(cx, result, stage, true);
        let mut main = Function::new(cx.tables().symbol("main"), Type::Void, span);
        main.comment = comment;
        let main = cx.add_function(main);
        cx.open(Item::Function(main), |cx| {
            copy_body(cx, entry, &inputs);
            store_outputs(cx, &output);
        });
        cx.open(Item::Function(entry), |cx| call_main(cx, main, &inputs, &output));
        cx.edit_settings().glsl.has_stage_variables = true;
    }
}

/// Its name, and whether GLSL has it as an `int`.
fn builtin_variable(builtin: Builtin, is_output: bool, is_es: bool) -> (&'static str, bool) {
    match builtin {
        Builtin::Position => (if is_output { "gl_Position" } else { "gl_FragCoord" }, false),
        Builtin::VertexIndex => (if is_es { "gl_VertexID" } else { "gl_VertexIndex" }, true),
        Builtin::InstanceIndex => (if is_es { "gl_InstanceID" } else { "gl_InstanceIndex" }, true),
        Builtin::ClipDistances => ("gl_ClipDistance", false),
        Builtin::FrontFacing => ("gl_FrontFacing", false),
        Builtin::FragDepth => ("gl_FragDepth", false),
        Builtin::SampleIndex => ("gl_SampleID", true),
        Builtin::SampleMask => (if is_output { "gl_SampleMask[0]" } else { "gl_SampleMaskIn[0]" }, true),
        Builtin::PrimitiveIndex => ("gl_PrimitiveID", true),
        Builtin::LocalInvocationId => ("gl_LocalInvocationID", false),
        Builtin::LocalInvocationIndex => ("gl_LocalInvocationIndex", false),
        Builtin::GlobalInvocationId => ("gl_GlobalInvocationID", false),
        Builtin::WorkgroupId => ("gl_WorkGroupID", false),
        Builtin::NumWorkgroups => ("gl_NumWorkGroups", false),
        Builtin::SubgroupId => ("gl_SubgroupID", false),
        Builtin::NumSubgroups => ("gl_NumSubgroups", false),
        Builtin::SubgroupSize => ("gl_SubgroupSize", false),
        Builtin::SubgroupInvocationId => ("gl_SubgroupInvocationID", false),
        Builtin::PointSize => ("gl_PointSize", false),
        Builtin::PointCoord => ("gl_PointCoord", false),
        Builtin::ViewIndex => ("gl_ViewIndex", true),
    }
}

/// Adds a variable for each leaf.
fn connect(cx: &mut Context, whole: Leaf, stage: Stage, is_output: bool) -> Connection {
    let mut variables = Vec::new();
    for leaf in whole.leaves(cx.module()) {
        let glsl = &cx.module().settings.glsl;
        let (name, ty) = match leaf.io {
            Some(Io::Builtin { builtin, .. }) => {
                let (name, is_signed) = builtin_variable(builtin, is_output, !glsl.is_vulkan);
                (cx.tables().symbol(name), if is_signed { Type::I32 } else { leaf.ty })
            }
            Some(Io::Location(at))
                if is_output == (stage == Stage::Vertex)
                    && let Some(&(_, agreed)) = glsl.varyings.iter().find(|(location, _)| *location == at.location) =>
            {
                (agreed, leaf.ty)
            }
            _ => (leaf.name.unwrap_or(cx.tables().symbol(if is_output { "fragColor" } else { "value" })), leaf.ty),
        };
        cx.remark(leaf.span, |cx| format!("this is passed in the variable `{}`", &cx.module()[name]));
        let global = Global::new(name, Type::pointer(Space::Private, ty), GlobalKind::Variable, leaf.span);
        variables.push(cx.add_global(Global { qualifiers: leaf.qualifiers, comment: leaf.comment, ..global }).into());
    }
    Connection { whole, variables }
}

pub(super) fn held(cx: &Context, variable: Value) -> Type {
    cx.type_of(variable).pointee().unwrap_or_default()
}

fn converted(cx: &mut Context, value: Value, ty: Type) -> Value {
    if cx.type_of(value) == ty { value } else { cx.emit(Op::Convert, ty, &[value]).into() }
}

impl Connection {
    /// The whole, from its variables.
    fn load(&self, cx: &mut Context) -> Value {
        let mut parts = Vec::new();
        for (leaf, &variable) in self.whole.leaves(cx.module()).iter().zip(&self.variables) {
            let loaded = cx.load(variable);
            parts.push(converted(cx, loaded, leaf.ty));
        }
        if self.whole.is_struct() { cx.construct(self.whole.ty, &parts) } else { parts[0] }
    }

    fn store(&self, cx: &mut Context, whole: Value) {
        for (index, &variable) in self.variables.iter().enumerate() {
            let value = if self.whole.is_struct() { part(cx, whole, index) } else { whole };
            let value = converted(cx, value, held(cx, variable));
            cx.store(variable, value);
        }
    }
}

/// Fills the open function with the entry point's code, which reads the variables in place of its parameters.
fn copy_body(cx: &mut Context, entry: FunctionId, inputs: &[Connection]) {
    let source = &cx.module().functions[entry];
    let (params, insts): (Vec<InstId>, Vec<InstId>) = (source.params().to_vec(), source.insts(source.body()).collect());
    cx.at(Position::End(cx.function().body()));
    let mut map = ValueMap::default();
    let mut structs = Vec::new();
    for (&param, input) in params.iter().zip(inputs) {
        cx.on_behalf_of(Place { function: entry, inst: param });
        let whole = input.load(cx);
        map.insert(param, whole);
        structs.extend(whole.inst().filter(|_| input.whole.is_struct()));
    }
    for inst in insts {
        cx.copy(Place { function: entry, inst }, &mut map, REASON);
    }
    let is_member =
        |inst: &crate::ir::Inst| inst.op == Op::Extract && structs.iter().any(|&id| inst.args[0] == id.into());
    cx.each_where(is_member, |cx, id| {
        let index = cx.module().as_index(cx[id].args[1]).unwrap_or(0);
        let member = part(cx, cx[id].args[0], index);
        rewrite(cx, id, Op::Let, &[member], REASON);
    });
    sweep(cx, structs);
}

/// Has each `return` of the open function leave its value in the variables.
fn store_outputs(cx: &mut Context, output: &Connection) {
    if output.variables.is_empty() {
        return;
    }
    let returns: Vec<InstId> = cx.function().walk().filter(|&id| cx[id].op == Op::Return).collect();
    let returned: Vec<InstId> = returns.iter().filter_map(|&id| cx[id].args[0].inst()).collect();
    let local = ResultVariable::find(cx.module(), cx.function(), &returns, output);
    for id in returns {
        if local.is_none() {
            cx.focus(id);
            output.store(cx, cx[id].args[0]);
        }
        cx.edit(id, REASON).args.clear();
    }
    if let Some(local) = local {
        local.replace(cx, output);
    }
    sweep(cx, returned);
}

/// Leaves the open entry point only the pipeline's part.
fn call_main(cx: &mut Context, main: FunctionId, inputs: &[Connection], output: &Connection) {
    let body = cx.function().body();
    while let Some(last) = cx[body].last() {
        cx.remove(last, "it has moved to `main`");
    }
    *cx.edit_header().comment = None;
    cx.at(Position::End(body));
    for (param, input) in cx.function().params().to_vec().into_iter().zip(inputs) {
        input.store(cx, param.into());
    }
    cx.emit(Op::Call(main), Type::Void, &[]);
    let result = (!output.variables.is_empty()).then(|| output.load(cx));
    cx.emit(Op::Return, Type::Void, result.as_slice());
}
