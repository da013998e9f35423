//! Builds the entry point, once the rest of the shader is lowered. Its parameters are the stage's inputs and its
//! result the outputs. It copies them to and from the private variables that the shader's own functions use, and calls
//! `main` or `mainImage` in between.

use rustc_hash::{FxHashMap, FxHashSet};

use super::function::Direction;
use super::interface::Variable;
use super::operand::Operand;
use super::predefined::{VEC2, VEC4};
use super::{Context, FunctionState, Lowered, Reported};
use crate::diagnostic::Diagnostic;
use crate::front::glsl::syntax::ast::Name;
use crate::ir::{
    Build, Builtin, EntryPoint, Function, FunctionId, GlobalId, Initializer, Io, Member, Scalar, StructType, Type,
    Value,
};
use crate::ops::Op;
use crate::options::Stage;

/// The function that the entry point calls.
#[derive(Clone, Copy)]
enum Main {
    Glsl(FunctionId),
    Shadertoy(Name),
}

/// The stage's variables that the shader's functions use.
type Used = FxHashSet<GlobalId>;

/// The values of inputs and outputs that the entry point has at hand.
type Values = FxHashMap<GlobalId, Value>;

/// The type that a variable has at the boundary: WebGPU's built-in integers are unsigned.
fn boundary_type(variable: &Variable) -> Type {
    if variable.location().is_none() && variable.ty == Type::I32 { Type::U32 } else { variable.ty }
}

impl Context<'_> {
    pub(super) fn build_entry_point(&mut self) -> Lowered<()> {
        let Some(main) = self.find_main() else {
            return if self.errors > 0 { Err(Reported) } else { self.finish_library() };
        };
        if self.errors > 0 {
            return Err(Reported);
        }
        let initializers = self.finish_initializers();
        let name = self.stage_name("main");
        self.body = FunctionState::new(Function::new(name, Type::Void, self.span()), self.here);
        let last_comment = self.take_comment(u32::MAX);
        match main {
            Main::Glsl(_) => self.add_to_heading(last_comment),
            Main::Shadertoy(_) => {
                self.body.function.comment = last_comment;
                self.builtin_variable("gl_FragCoord")?;
                self.stage_variable("fragColor", VEC4, true, Io::location(0));
            }
        }
        let added_last = self.interface.variables.last().map(|variable| variable.global);
        if self.stage == Stage::Vertex {
            self.builtin_variable("gl_Position")?;
            self.link_varyings();
        }

        let used = self.used_globals();
        let (inputs, outputs) = self.settle_interface(&used);
        let mut entry = self.describe_entry_point();
        let mut values = self.receive_inputs(&inputs, &used, &mut entry);
        if let Some(id) = initializers {
            self.emit(Op::Call(id), Type::Void, &[]);
        }
        match main {
            Main::Glsl(id) => drop(self.emit(Op::Call(id), Type::Void, &[])),
            Main::Shadertoy(name) => {
                let position = inputs.iter().find(|input| input.io == Io::builtin(Builtin::Position));
                let position = position.ok_or(Reported)?;
                let colour = self.call_main_image(name, values[&position.global])?;
                values.insert(added_last.ok_or(Reported)?, colour);
            }
        }
        self.return_outputs(&outputs, &values, &mut entry);
        for &global in values.keys().filter(|global| !used.contains(global)) {
            self.program.module.globals.remove(global);
        }
        self.body.function.entry = Some(entry);
        let function = self.take_function();
        self.program.module.functions.add(function);
        Ok(())
    }

    /// The name of a function that each stage of a pair has its own of.
    pub(super) fn stage_name(&mut self, name: &str) -> crate::ir::Symbol {
        let prefix = match self.stage {
            _ if !self.program.is_pair => "",
            Stage::Vertex => "vs_",
            _ => "fs_",
        };
        self.program.module.symbol(&[prefix, name].concat())
    }

    fn take_function(&mut self) -> Function {
        let empty = Function::new(self.body.function.name, Type::Void, self.body.function.span);
        std::mem::replace(&mut self.body, FunctionState::new(empty, self.here)).function
    }

    fn find_main(&mut self) -> Option<Main> {
        let defined = |name| {
            let overloads = self.words.find(name).map_or(&[][..], |name| self.overloads(name));
            let mut signatures = overloads.iter().map(|&at| &self.signatures[at]);
            signatures.find(|signature| signature.is_defined).map(|found| (found.id, found.name))
        };
        match (defined("main"), defined("mainImage")) {
            (Some((id, name)), _) => {
                self.here = name.extent();
                Some(Main::Glsl(id))
            }
            (None, Some((_, name))) if self.stage == Stage::Fragment => {
                self.here = name.extent();
                Some(Main::Shadertoy(name))
            }
            _ => None,
        }
    }

    /// What the `main` that Shadertoy adds does. Gives the pixel's colour.
    fn call_main_image(&mut self, name: Name, position: Value) -> Lowered<Value> {
        self.remark(|_| "an entry point is added that calls `mainImage` with the pixel's position".to_owned());
        let colour = Operand::Place(self.local_variable("fragColor", VEC4, None));
        let pixel = self.lanes(&Operand::Value(position), &[0, 1]);
        let args = [colour.clone(), pixel].map(|operand| self.argument(operand, self.here));
        let found = self.resolve(name, &args)?;
        let is_fit =
            |at: &usize| self.signatures[*at].params[1] == (VEC2, Direction::In) && self.signatures[*at].is_defined;
        let Some(at) = found.filter(is_fit) else {
            return Err(self.fail("`mainImage` must take `(out vec4 fragColor, in vec2 fragCoord)`"));
        };
        self.call_signature(at, &args)?;
        self.read(&colour)
    }

    /// The function that gives globals the initial values that are not constant, if there are any.
    pub(super) fn finish_initializers(&mut self) -> Option<FunctionId> {
        let last = self.last_inst()?;
        self.body.function.span = self.function()[last].span;
        self.body.function.name = self.stage_name("init_globals");
        self.terminate(Op::Return, &[]);
        let function = self.take_function();
        Some(self.program.module.functions.add(function))
    }

    fn used_globals(&self) -> Used {
        let mut used = Used::default();
        for (_, function) in self.module().functions.iter() {
            for arg in function.walk().flat_map(|id| &function[id].args) {
                if let Value::Global(global) = *arg {
                    used.insert(global);
                }
            }
        }
        used
    }

    /// The inputs and the outputs, each with its location.
    fn settle_interface(&mut self, used: &Used) -> (Vec<Variable>, Vec<Variable>) {
        let mut variables = std::mem::take(&mut self.interface.variables);
        for unused in variables.extract_if(.., |variable| variable.is_optional && !used.contains(&variable.global)) {
            self.program.module.globals.remove(unused.global);
        }
        for variable in &mut variables {
            if variable.is_output && variable.io == Io::builtin(Builtin::Position) {
                let invariant = self.interface.is_position_invariant;
                variable.io = Io::Builtin { builtin: Builtin::Position, invariant };
            }
        }
        variables.sort_by_key(|variable| variable.location().is_some());
        let (mut outputs, mut inputs): (Vec<_>, Vec<_>) =
            variables.into_iter().partition(|variable| variable.is_output);
        self.assign_locations(&mut inputs);
        self.assign_locations(&mut outputs);
        self.note_varyings(if self.stage == Stage::Vertex { &outputs } else { &inputs }, used);
        (inputs, outputs)
    }

    fn describe_entry_point(&mut self) -> EntryPoint {
        let mut entry = EntryPoint::new(self.stage);
        entry.early_depth_test = self.interface.early_depth_test;
        entry.mixes_precisions = self.precisions.are_mixed();
        if self.stage == Stage::Compute {
            let sizes = self.interface.workgroup_size;
            let one = self.tables().number(Type::U32, 1.0);
            let count = sizes.iter().rposition(Option::is_some).unwrap_or(0) + 1;
            entry.workgroup_size = sizes[..count].iter().map(|size| Initializer::of(size.unwrap_or(one))).collect();
        }
        entry
    }

    fn note_connection(&mut self, variable: &Variable) {
        if self.options.trace {
            let role = if variable.is_output { "result" } else { "parameters" };
            let message = format!("`{}` is flattened into the entry point's {role}", variable.key);
            self.diagnostics.push(Diagnostic::remark(variable.span, message));
        }
    }

    fn convert_to(&mut self, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty { value } else { self.emit(Op::Convert, ty, &[value]).into() }
    }

    /// Adds a parameter for each input, and stores it in the input's variable if anything reads that.
    fn receive_inputs(&mut self, inputs: &[Variable], used: &Used, entry: &mut EntryPoint) -> Values {
        let mut values = Values::default();
        for input in inputs {
            self.note_connection(input);
            let param = self.body.function.add_param(self.body.region, boundary_type(input), input.span);
            self.body.function[param].name = Some(self.module().globals[input.global].name);
            self.body.function[param].qualifiers = self.module().globals[input.global].qualifiers;
            entry.inputs.push(Some(input.io));
            values.insert(input.global, param.into());
            if used.contains(&input.global) {
                let mut value = self.convert_to(param.into(), input.ty);
                if input.io == Io::builtin(Builtin::Position) && self.interface.has_integer_pixel_centers {
                    self.remark(|_| "half a pixel is taken off, for `pixel_center_integer`".to_owned());
                    let half = [0.5, 0.5, 0.0, 0.0].map(|lane| Scalar::F32.encode(lane));
                    let half = self.tables().constant(VEC4, &half);
                    value = self.op(Op::Sub, &[value, half]);
                }
                self.store(input.global.into(), value);
            }
        }
        values
    }

    /// Ends the entry point. One output is its result, and several are the members of a struct.
    fn return_outputs(&mut self, outputs: &[Variable], at_hand: &Values, entry: &mut EntryPoint) {
        let mut parts = Vec::new();
        for output in outputs {
            self.note_connection(output);
            let value = match at_hand.get(&output.global) {
                Some(&value) => value,
                None => self.load(output.global.into()),
            };
            parts.push(self.convert_to(value, boundary_type(output)));
        }
        let result = match outputs {
            [] => None,
            [only] => {
                entry.output = Some(only.io);
                entry.output_name = Some(self.module().globals[only.global].name);
                self.body.function.qualifiers = self.module().globals[only.global].qualifiers;
                Some(parts[0])
            }
            _ => {
                let ty = self.output_struct(outputs);
                Some(self.construct(ty, &parts))
            }
        };
        self.body.function.result = result.map_or(Type::Void, |value| self.type_of(value));
        self.terminate(Op::Return, result.as_slice());
    }

    fn output_struct(&mut self, outputs: &[Variable]) -> Type {
        let member = |output: &Variable| {
            let global = &self.module().globals[output.global];
            Member {
                io: Some(output.io),
                qualifiers: global.qualifiers,
                comment: global.comment,
                ..Member::new(global.name, boundary_type(output))
            }
        };
        let members = outputs.iter().map(member).collect();
        let module = &mut self.program.module;
        let name = module.symbol(if self.stage == Stage::Vertex { "VertexOutput" } else { "FragmentOutput" });
        module.types.structure(StructType { name, members, size: None, comment: None })
    }
}
