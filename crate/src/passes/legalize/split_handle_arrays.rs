//! WebGPU has no arrays of textures or samplers. Each element becomes a resource or a parameter of its own, and an
//! index that varies becomes a `switch` around the instruction that uses the element.
//!
//! ```text
//! uniform sampler2D layers[2];        var layers_0: texture_2d<f32>;
//!                                     var layers_1: texture_2d<f32>;
//! c = texture(layers[i], uv);    =>   switch i {
//!                                         case 0:  { c = textureSample(layers_0, layers_0_sampler, uv); }
//!                                         default: { c = textureSample(layers_1, layers_1_sampler, uv); }
//!                                     }
//! ```

use rustc_hash::FxHashMap;

use super::shared::{edit_functions, rewrite};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{
    Build, Case, Function, Global, GlobalId, GlobalKind, InstId, Item, Length, Module, Position, Symbol, Type, Value,
};
use crate::ops::Op;
use crate::transform::{Context, InterfaceChange, Pass, Scope};

/// Elements in one array. WebGPU promises a stage only 16 textures.
const MAX_ELEMENTS: usize = 256;

const REASON: &str = "the array of textures or samplers is split";

pub(crate) struct SplitHandleArrays;

impl Pass for SplitHandleArrays {
    fn name(&self) -> &'static str {
        "split-handle-arrays"
    }

    fn help(&self) -> &'static str {
        "Makes a resource of each element in an array of textures or samplers"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let module = cx.module();
        let globals = module.globals.iter().filter(|(_, global)| is_handle_array(module, global.ty));
        let mut arrays: Vec<GlobalId> = globals.map(|(id, _)| id).collect();
        if arrays.is_empty() && module.functions.iter().all(|(_, function)| array_params(module, function).count() == 0)
        {
            return;
        }
        if let Err(error) = check_lengths(module, &arrays) {
            return cx.refuse(error);
        }
        // A sampler is named after its texture, so textures go first.
        arrays.sort_by_key(|&id| texture_of(&module.globals[id]).is_some());
        let mut known = Known::default();
        for &id in &arrays {
            let elements = split_global(cx, id, &known);
            let mut resources = Vec::new();
            for (element, value) in flattened(std::slice::from_ref(&elements)).into_iter().enumerate() {
                if let Value::Global(resource) = value {
                    cx.declare(InterfaceChange::Split { array: id, element, resource });
                    resources.push(resource);
                }
            }
            cx.replace_static_use(id, &resources);
            known.insert(id.into(), elements);
        }
        let functions = cx.module().functions.ids();
        edit_functions(cx, functions, |cx| {
            let mut known = known.clone();
            split_params(cx, &mut known);
            split_uses(cx, &mut known);
        });
        // After a fatal error some uses are left.
        if !cx.is_stopped() {
            arrays.into_iter().for_each(|id| cx.remove_item(Item::Global(id), REASON));
            // No browser knows the extension that declared them.
            let extension = cx.tables().symbol("wgpu_binding_array");
            cx.edit_settings().enables.retain(|&name| name != extension);
        }
    }
}

/// What a value that is, or came from, an array of handles stands for.
#[derive(Clone)]
enum Handles {
    One(Value),
    Array(Vec<Handles>),
    /// One of these, by an index that varies.
    Choice(Value, Vec<Handles>),
}

type Known = FxHashMap<Value, Handles>;

impl Handles {
    fn element(&self, module: &Module, index: Value) -> Handles {
        match (self, module.as_index(index)) {
            (Handles::Array(elements), Some(known)) => elements[known.min(elements.len() - 1)].clone(),
            (Handles::Array(elements), None) => Handles::Choice(index, elements.clone()),
            (Handles::Choice(outer, options), _) => {
                Handles::Choice(*outer, options.iter().map(|it| it.element(module, index)).collect())
            }
            (Handles::One(_), _) => self.clone(),
        }
    }

    /// What is left once `index` is known to be `value`.
    fn given(&self, index: Value, value: usize) -> Handles {
        match self {
            Handles::Choice(by, options) if *by == index => options[value.min(options.len() - 1)].given(index, value),
            Handles::Choice(by, options) => {
                Handles::Choice(*by, options.iter().map(|it| it.given(index, value)).collect())
            }
            _ => self.clone(),
        }
    }

    /// The index that varies, and how many values it can have.
    fn choice(&self) -> Option<(Value, usize)> {
        if let Handles::Choice(index, options) = self { Some((*index, options.len())) } else { None }
    }
}

fn flattened(handles: &[Handles]) -> Vec<Value> {
    let values = |handles: &Handles| match handles {
        Handles::One(value) => vec![*value],
        Handles::Array(parts) | Handles::Choice(_, parts) => flattened(parts),
    };
    handles.iter().flat_map(values).collect()
}

pub(super) fn is_handle_array(module: &Module, ty: Type) -> bool {
    matches!(ty, Type::Array(_)) && module.types.is_handle(ty)
}

fn array_params(module: &Module, function: &Function) -> impl Iterator<Item = InstId> {
    function.params().iter().copied().filter(move |&id| is_handle_array(module, function[id].ty))
}

fn texture_of(sampler: &Global) -> Option<GlobalId> {
    sampler.resource().and_then(|resource| resource.sampler_of)
}

fn element_count(module: &Module, ty: Type) -> Option<usize> {
    let Type::Array(id) = ty else { return Some(1) };
    let Length::Fixed(count) = module.types[id].length else { return None };
    element_count(module, module.types[id].element)?.checked_mul(count as usize).filter(|&total| total <= MAX_ELEMENTS)
}

fn check_lengths(module: &Module, arrays: &[GlobalId]) -> Result<(), Diagnostic> {
    for global in arrays.iter().map(|&id| &module.globals[id]) {
        if element_count(module, global.ty).is_none() {
            let name = &module[global.name];
            let cause = format!("`{name}` has no fixed length of at most {MAX_ELEMENTS} to split by");
            return Err(Diagnostic::error(global.span, format!("WebGPU has no arrays of textures, and {cause}"))
                .with_code(Code::Limit));
        }
    }
    for (_, function) in module.functions.iter() {
        if let Some(param) = array_params(module, function).find(|&id| element_count(module, function[id].ty).is_none())
        {
            return Err(
                Diagnostic::error(function[param].span, "this array of textures is too long").with_code(Code::Limit)
            );
        }
    }
    Ok(())
}

/// Calls `make` for each element, with its type and a name such as `shadows_2`.
fn expand(
    cx: &mut Context,
    ty: Type,
    name: &str,
    make: &mut impl FnMut(&mut Context, Type, Symbol) -> Value,
) -> Handles {
    let types = &cx.module().types;
    let (Some(element), Some(count)) = (types.part(ty, 0), types.part_count(ty)) else {
        let name = cx.tables().symbol(name);
        return Handles::One(make(cx, ty, name));
    };
    Handles::Array((0..count).map(|index| expand(cx, element, &format!("{name}_{index}"), make)).collect())
}

fn split_global(cx: &mut Context, id: GlobalId, known: &Known) -> Handles {
    let array = cx.module().globals[id].clone();
    let name = cx.module()[array.name].to_owned();
    if texture_of(&array).is_none() {
        let count = element_count(cx.module(), array.ty).unwrap_or(0);
        let message =
            format!("WebGPU has no arrays of textures or samplers, so `{name}` is split into {count} bindings");
        cx.report(Diagnostic::warning(array.span, message).with_code(Code::InterfaceChanged));
    }
    let textures = texture_of(&array).and_then(|texture| known.get(&texture.into()));
    let mut textures = flattened(textures.map_or(&[], std::slice::from_ref)).into_iter();
    expand(cx, array.ty, &name, &mut |cx, ty, name| {
        let mut element = Global { name, ty, ..array.clone() };
        if let (GlobalKind::Resource(resource), Some(Value::Global(texture))) = (&mut element.kind, textures.next()) {
            resource.sampler_of = Some(texture);
            let name = format!("{}_sampler", &cx.module()[cx.module().globals[texture].name]);
            element.name = cx.tables().symbol(&name);
        }
        cx.add_global(element).into()
    })
}

fn split_params(cx: &mut Context, known: &mut Known) {
    let params = cx.function().params().to_vec();
    let Some(first) = params.iter().position(|&id| is_handle_array(cx.module(), cx[id].ty)) else { return };
    let mut add_param = |cx: &mut Context, ty: Type, name: Symbol| {
        let id = cx.add_param(cx.function().body(), ty);
        cx.set_name(id, Some(name));
        Value::from(id)
    };
    // Parameters can only be appended, so all from the first array on are made again.
    for &param in &params[first..] {
        cx.focus(param);
        let (ty, name) = (cx[param].ty, cx[param].name);
        let name = name.unwrap_or_else(|| cx.tables().symbol("parameter"));
        if is_handle_array(cx.module(), ty) {
            let name = cx.module()[name].to_owned();
            known.insert(param.into(), expand(cx, ty, &name, &mut add_param));
            cx.remove(param, REASON);
        } else {
            let again = add_param(cx, ty, name);
            cx.replace(param, again, REASON);
        }
    }
}

fn split_uses(cx: &mut Context, known: &mut Known) {
    for id in cx.function().walk().collect::<Vec<_>>() {
        if !cx[id].args.iter().any(|arg| known.contains_key(arg)) {
            continue;
        }
        cx.focus(id);
        let handles = |arg: &Value| known.get(arg).cloned().unwrap_or(Handles::One(*arg));
        let operands: Vec<Handles> = cx[id].args.iter().map(handles).collect();
        match cx[id].op {
            Op::Let => {
                known.insert(id.into(), operands[0].clone());
                cx.remove(id, REASON);
            }
            Op::Extract => {
                known.insert(id.into(), operands[0].element(cx.module(), cx.arg(id, 1)));
                cx.remove(id, REASON);
            }
            _ if operands.iter().any(|operand| operand.choice().is_some()) => {
                cx.remark(cx[id].span, |_| "the index varies, so a `switch` chooses the texture or sampler");
                // The source did not sample under a condition, and may forbid it.
                cx.edit_settings().lenient.uniformity = true;
                match choose(cx, id, &operands, Position::Before(id), 1) {
                    Some(value) => cx.replace(id, value, REASON),
                    None => cx.remove(id, REASON),
                }
            }
            op => rewrite(cx, id, op, &flattened(&operands), REASON),
        }
    }
}

/// Adds a copy of an instruction for each choice of handles, and gives its value. `copies` counts those around it.
fn choose(cx: &mut Context, id: InstId, operands: &[Handles], position: Position, copies: usize) -> Option<Value> {
    let (op, ty) = (cx[id].op, cx[id].ty);
    cx.at(position);
    let Some((index, count)) = operands.iter().find_map(Handles::choice) else {
        let copy = cx.emit(op, ty, &flattened(operands));
        return (ty != Type::Void).then_some(copy.into());
    };
    if copies * count > MAX_ELEMENTS {
        if !cx.is_stopped() {
            let message = format!("this chooses among more than {MAX_ELEMENTS} textures and samplers");
            cx.fatal(Diagnostic::error(cx[id].span, message).with_code(Code::Limit));
        }
        return (ty != Type::Void).then(|| cx.tables().zero(ty));
    }
    let switch = cx.emit(Op::Switch, Type::Void, &[index]);
    for value in 0..count {
        let case = if value + 1 == count { Case::Default } else { Case::Value(value as u32) };
        let end = Position::End(cx.add_region(switch, vec![case]));
        let given: Vec<Handles> = operands.iter().map(|operand| operand.given(index, value)).collect();
        let result = choose(cx, id, &given, end, copies * count);
        cx.at(end).emit(Op::Break, Type::Void, result.as_slice());
    }
    (ty != Type::Void).then(|| cx.add_result(switch, ty).into())
}
