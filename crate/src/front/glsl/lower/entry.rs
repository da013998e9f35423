//! Makes `main` an entry point. Inputs become its parameters and outputs its result; a private variable stays only
//! for those that other functions use.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::interface::Variable;
use super::operand::Operand;
use super::predefined::{VEC2, VEC4};
use super::{Context, FunctionState, Lowered, Reported};
use crate::ir::{
    Build, Builtin, EntryPoint, Function, FunctionId, GlobalId, Initializer, InstId, Io, Member, Position, Scalar,
    Space, StructType, Type, Value,
};
use crate::ops::Op;
use crate::options::Stage;

type Globals = FxHashSet<GlobalId>;

fn globals_in(function: &Function) -> impl Iterator<Item = GlobalId> {
    function
        .walk()
        .flat_map(|id| &function[id].args)
        .filter_map(|arg| if let Value::Global(id) = arg { Some(*id) } else { None })
}

/// The type that a variable has at the boundary: WebGPU's built-in integers are unsigned.
fn boundary_type(variable: &Variable) -> Type {
    if variable.location().is_none() && variable.ty == Type::I32 { Type::U32 } else { variable.ty }
}

impl Context<'_> {
    pub(super) fn finish_entry_point(&mut self) {
        let (Ok(id), 0) = (self.main_function(), self.errors) else { return };
        let leftover = self.take_comment(u32::MAX);
        self.add_to_heading(leftover);
        self.end_after_discards(id);
        let initializers = self.finish_initializers();
        if self.stage == Stage::Vertex {
            _ = self.builtin_variable("gl_Position");
            self.link_varyings();
        }
        let main = self.module().functions.get(id).cloned();
        self.program.module.functions.remove(id);
        let Some(main) = main.map(Arc::unwrap_or_clone) else { return };
        let shared: Globals = self.module().functions.iter().flat_map(|(_, function)| globals_in(function)).collect();
        let mut used: Globals = globals_in(&main).collect();
        used.extend(&shared);
        self.body = FunctionState::new(main, self.here);
        let (inputs, outputs) = self.settle_interface(&used);
        let first = self.function()[self.body.region].first().map_or(Position::End(self.body.region), Position::Before);
        let mut entry = EntryPoint::new(self.stage);
        let values = self.connect_inputs(&inputs, &shared, first, &mut entry);
        if let Some(id) = initializers {
            self.insert(first, Op::Call(id), Type::Void, &[]);
        }
        self.read_directly(values);
        self.connect_outputs(&outputs, &shared, &mut entry);
        self.describe_entry_point(entry);
        for variable in inputs.iter().chain(&outputs).filter(|variable| !shared.contains(&variable.global)) {
            self.program.module.globals.remove(variable.global);
        }
        let main = self.take_function();
        self.program.module.functions.set(id, Some(Arc::new(main)));
    }

    fn take_function(&mut self) -> Function {
        let empty = Function::new(self.body.function.name, Type::Void, self.body.function.span);
        std::mem::replace(&mut self.body, FunctionState::new(empty, self.here)).function
    }

    fn main_function(&mut self) -> Lowered<FunctionId> {
        let defined = |name| {
            let overloads = self.words.find(name).map_or(&[][..], |name| self.overloads(name));
            overloads
                .iter()
                .map(|&at| &self.signatures[at])
                .find(|signature| signature.is_defined)
                .map(|found| (found.id, found.name))
        };
        match (defined("main"), defined("mainImage")) {
            (Some((id, name)), _) => {
                self.here = name.extent();
                Ok(id)
            }
            (None, Some((_, name))) if self.stage == Stage::Fragment => {
                self.here = name.extent();
                self.shadertoy_main(name)
            }
            _ if self.errors > 0 => Err(Reported),
            _ => {
                let other = ["mainSound", "mainCubemap", "mainVR"].into_iter().find(|name| defined(name).is_some());
                let error = self.error("the shader has no `main`");
                Err(self.report(error.with_note(match other {
                    Some(name) => format!("of Shadertoy's entry points only `mainImage` is supported, not `{name}`"),
                    None => "define `void main()`, or Shadertoy's `void mainImage(out vec4 fragColor, in vec2 fragCoord)`".to_owned(),
                })))
            }
        }
    }

    /// The `main` that Shadertoy would add.
    fn shadertoy_main(&mut self, name: crate::front::glsl::syntax::ast::Name) -> Lowered<FunctionId> {
        self.remark(|_| "an entry point is added that calls `mainImage` with the pixel's position".to_owned());
        let mut main = Function::new(self.program.module.symbol("main"), Type::Void, self.span());
        main.comment = self.take_comment(u32::MAX);
        let outer = std::mem::replace(&mut self.body, FunctionState::new(main, self.here));
        let colour = Operand::Place(self.local_variable("fragColor", VEC4, None));
        let position = self.builtin_variable("gl_FragCoord")?;
        let position = self.lanes(&position, &[0, 1]);
        let args = [colour.clone(), position].map(|operand| self.argument(operand, self.here));
        let found = self.resolve(name, &args)?;
        let is_fit = |at: &usize| {
            self.signatures[*at].params[1] == (VEC2, super::function::Direction::In) && self.signatures[*at].is_defined
        };
        let Some(at) = found.filter(is_fit) else {
            return Err(self.fail("`mainImage` must take `(out vec4 fragColor, in vec2 fragCoord)`"));
        };
        self.call_signature(at, &args)?;
        let output = self.stage_variable("fragColor", VEC4, true, Io::location(0));
        let value = self.read(&colour)?;
        self.write(&output, value)?;
        self.terminate(Op::Return, &[]);
        let main = std::mem::replace(&mut self.body, outer).function;
        Ok(self.program.module.functions.add(main))
    }

    /// The function that gives globals the initial values that are not constant, if there are any.
    fn finish_initializers(&mut self) -> Option<FunctionId> {
        self.body.function.span = self.function()[self.last_inst()?].span;
        self.terminate(Op::Return, &[]);
        let function = self.take_function();
        Some(self.program.module.functions.add(function))
    }

    /// The inputs and the outputs, each with its location.
    fn settle_interface(&mut self, used: &Globals) -> (Vec<Variable>, Vec<Variable>) {
        let mut variables = std::mem::take(&mut self.interface.variables);
        for unused in variables.extract_if(.., |variable| variable.is_optional && !used.contains(&variable.global)) {
            self.program.module.globals.remove(unused.global);
        }
        for variable in
            variables.iter_mut().filter(|variable| variable.is_output && variable.io == Io::builtin(Builtin::Position))
        {
            variable.io = Io::Builtin { builtin: Builtin::Position, invariant: self.interface.is_position_invariant };
        }
        variables.sort_by_key(|variable| variable.location().is_some());
        let (mut outputs, mut inputs): (Vec<_>, Vec<_>) =
            variables.into_iter().partition(|variable| variable.is_output);
        self.assign_locations(&mut inputs);
        self.assign_locations(&mut outputs);
        if self.program.is_pair && self.stage == Stage::Fragment {
            let varyings = inputs.iter().filter(|input| input.location().is_some());
            self.program.varyings = varyings.map(|input| (input.clone(), used.contains(&input.global))).collect();
        }
        (inputs, outputs)
    }

    fn note_connection(&mut self, variable: &Variable, shared: &Globals) {
        if self.options.trace {
            let role = if variable.is_output { "result" } else { "parameters" };
            let route = if shared.contains(&variable.global) {
                ", through a private variable that other functions can use"
            } else {
                ""
            };
            let message = format!("`{}` is flattened into the entry point's {role}{route}", variable.key);
            self.diagnostics.push(crate::Diagnostic::remark(variable.span, message));
        }
    }

    /// Gives the value of each input that no other function uses.
    fn connect_inputs(
        &mut self,
        inputs: &[Variable],
        shared: &Globals,
        first: Position,
        entry: &mut EntryPoint,
    ) -> FxHashMap<Value, Value> {
        let mut values: FxHashMap<Value, Value> = FxHashMap::default();
        for input in inputs {
            self.note_connection(input, shared);
            let param = self.body.function.add_param(self.body.region, boundary_type(input), input.span);
            self.body.function[param].name = Some(self.module().globals[input.global].name);
            entry.inputs.push(Some(input.io));
            let value = self.convert_at(first, param.into(), input.ty);
            if shared.contains(&input.global) {
                self.insert(first, Op::Store, Type::Void, &[input.global.into(), value]);
            } else {
                values.insert(input.global.into(), value);
            }
        }
        values
    }

    fn convert_at(&mut self, position: Position, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty { value } else { self.insert(position, Op::Convert, ty, &[value]).into() }
    }

    /// Rewrites reads through pointers, given the value that each points to.
    fn read_directly(&mut self, mut pointees: FxHashMap<Value, Value>) {
        let function = &mut self.body.function;
        let mut loaded: FxHashMap<Value, Value> = FxHashMap::default();
        for id in function.walk().collect::<Vec<_>>() {
            let inst = &mut function[id];
            let Some(&value) = inst.args.first().and_then(|pointer| pointees.get(pointer)) else { continue };
            inst.args[0] = value;
            if inst.op == Op::Access {
                (inst.op, inst.ty) = (Op::Extract, inst.ty.pointee().unwrap_or_default());
                pointees.insert(id.into(), id.into());
            } else if inst.name.is_some() {
                inst.op = Op::Let;
            } else {
                function.remove(id, &mut |_| {});
                loaded.insert(id.into(), value);
            }
        }
        function.map_operands(|value| loaded.get(&value).copied().unwrap_or(value));
    }

    fn connect_outputs(&mut self, outputs: &[Variable], shared: &Globals, entry: &mut EntryPoint) {
        outputs.iter().for_each(|output| self.note_connection(output, shared));
        let returns: Vec<InstId> = self.function().walk().filter(|&id| self.function()[id].op == Op::Return).collect();
        match outputs {
            [] => {}
            [only] => {
                (entry.output, entry.output_name) = (Some(only.io), Some(self.module().globals[only.global].name));
                self.return_one(only, shared.contains(&only.global), &returns);
            }
            _ => self.return_struct(outputs, shared, &returns),
        }
    }

    fn leading_variable(&mut self, name: &str, ty: Type) -> Value {
        let id = self.insert(Position::Start(self.body.region), Op::Var, Type::pointer(Space::Function, ty), &[]);
        self.christen(id, name);
        id.into()
    }

    fn return_one(&mut self, output: &Variable, is_shared: bool, returns: &[InstId]) {
        let (global, ty) = (Value::Global(output.global), boundary_type(output));
        self.body.function.result = ty;
        let function = self.function();
        let store_before = |id: InstId| {
            let mut before = std::iter::successors(function[id].previous(), |&id| function[id].previous());
            let last = before.find(|&id| !matches!(function[id].op, Op::Comment { .. }));
            last.filter(|&store| function[store].op == Op::Store && function[store].args[0] == global)
        };
        let stores: Vec<InstId> = returns.iter().filter_map(|&id| store_before(id)).collect();
        let uses = globals_in(function).filter(|&id| id == output.global).count();
        // `color = value; return;` is `return value;` if that is all that happens to the output.
        let is_direct = !is_shared && stores.len() == returns.len() && uses == stores.len();
        let pointer = if is_shared || is_direct { global } else { self.leading_variable(&output.key, output.ty) };
        self.body.function.map_operands(|value| if value == global { pointer } else { value });
        for (at, &id) in returns.iter().enumerate() {
            let value = match is_direct {
                true => self.unstore(stores[at], id),
                false => self.insert(Position::Before(id), Op::Load, output.ty, &[pointer]).into(),
            };
            let value = self.convert_at(Position::Before(id), value, ty);
            self.body.function[id].args.push(value);
        }
    }

    /// Removes a store whose place a `return` takes, and gives the stored value.
    fn unstore(&mut self, store: InstId, replacement: InstId) -> Value {
        let function = &mut self.body.function;
        function[replacement].span = function[store].span;
        if let Some(Op::Comment { trailing, .. }) = function[store].next().map(|next| &mut function[next].op) {
            *trailing = false;
        }
        let value = function[store].args[1];
        self.remove(store);
        value
    }

    fn return_struct(&mut self, outputs: &[Variable], shared: &Globals, returns: &[InstId]) {
        let member = |output: &Variable| {
            let global = &self.module().globals[output.global];
            Member { io: Some(output.io), comment: global.comment, ..Member::new(global.name, boundary_type(output)) }
        };
        let members = outputs.iter().map(member).collect();
        let name =
            self.program.module.symbol(if self.stage == Stage::Vertex { "VertexOutput" } else { "FragmentOutput" });
        let ty = self.program.module.types.structure(StructType { name, members, size: None, comment: None });
        self.body.function.result = ty;
        let whole = self.leading_variable("result", ty);
        let member_at = |this: &mut Self, before: InstId, at: usize| -> Value {
            let (index, ty) = (this.tables().index(at), Type::pointer(Space::Function, boundary_type(&outputs[at])));
            let access = this.insert(Position::Before(before), Op::Access, ty, &[whole, index]);
            this.body.function[access].span = this.function()[before].span;
            access.into()
        };
        let positions = outputs.iter().enumerate().filter(|(_, output)| !shared.contains(&output.global));
        let mut members: FxHashMap<Value, usize> = positions.map(|(at, output)| (output.global.into(), at)).collect();
        let mut copied: Vec<(usize, Value)> = Vec::new();
        for (at, output) in outputs.iter().enumerate() {
            let global = output.global.into();
            if shared.contains(&output.global) {
                copied.push((at, global));
            } else if boundary_type(output) != output.ty {
                let local = self.leading_variable(&output.key, output.ty);
                self.body.function.map_operands(|value| if value == global { local } else { value });
                members.remove(&global);
                copied.push((at, local));
            }
        }
        for id in self.function().walk().collect::<Vec<_>>() {
            if let Some(&at) = self.function()[id].args.first().and_then(|pointer| members.get(pointer)) {
                self.body.function[id].args[0] = member_at(self, id, at);
            }
        }
        for &id in returns {
            for &(at, pointer) in &copied {
                let value = self.insert(Position::Before(id), Op::Load, outputs[at].ty, &[pointer]).into();
                let args = [
                    member_at(self, id, at),
                    self.convert_at(Position::Before(id), value, boundary_type(&outputs[at])),
                ];
                self.insert(Position::Before(id), Op::Store, Type::Void, &args);
            }
            let value = self.insert(Position::Before(id), Op::Load, ty, &[whole]).into();
            self.body.function[id].args.push(value);
        }
    }

    fn describe_entry_point(&mut self, mut entry: EntryPoint) {
        self.retype_accesses();
        entry.early_depth_test = self.interface.early_depth_test;
        if self.stage == Stage::Compute {
            let sizes = self.interface.workgroup_size;
            let (one, count) = (
                self.tables().number(Type::Scalar(Scalar::U32), 1.0),
                sizes.iter().rposition(Option::is_some).unwrap_or(0) + 1,
            );
            entry.workgroup_size = sizes[..count].iter().map(|size| Initializer::of(size.unwrap_or(one))).collect();
        }
        if self.program.is_pair {
            self.body.function.name =
                self.program.module.symbol(if self.stage == Stage::Vertex { "vs_main" } else { "fs_main" });
        }
        self.body.function.entry = Some(entry);
    }

    /// Pointers into outputs that have become local variables are now in the function's space.
    fn retype_accesses(&mut self) {
        let function = &mut self.body.function;
        for id in function.walk().filter(|&id| function[id].op == Op::Access).collect::<Vec<_>>() {
            if function[id].args[0].inst().is_some_and(|base| function[base].ty.space() == Some(Space::Function)) {
                function[id].ty = Type::pointer(Space::Function, function[id].ty.pointee().unwrap_or_default());
            }
        }
    }
}
