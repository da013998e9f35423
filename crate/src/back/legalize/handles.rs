//! WebGPU has no arrays of textures or samplers. Each element becomes a resource or a parameter of its own, and an
//! index that varies becomes a `switch` around the instruction that uses the element.

use rustc_hash::FxHashMap;

use super::Result;
use super::edit::{Editor, edit};
use crate::diagnostic::Diagnostic;
use crate::ir::{Build, Case, Global, GlobalId, GlobalKind, InstId, Length, Module, Position, Symbol, Type, Value};
use crate::ops::Op;

/// Elements in one array. WebGPU promises a stage only 16 textures.
const MAX_ELEMENTS: usize = 256;

/// What a value that is, or came from, an array of handles stands for.
#[derive(Clone)]
enum Handles {
    One(Value),
    Array(Vec<Handles>),
    /// One of these, by an index that varies.
    Choice(Value, Vec<Handles>),
}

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

    fn flatten(&self, values: &mut Vec<Value>) {
        match self {
            Handles::One(value) => values.push(*value),
            Handles::Array(parts) | Handles::Choice(_, parts) => parts.iter().for_each(|part| part.flatten(values)),
        }
    }
}

fn is_handle_array(module: &Module, ty: Type) -> bool {
    matches!(ty, Type::Array(_)) && module.types.is_handle(ty)
}

fn element_count(module: &Module, ty: Type) -> Option<usize> {
    let Type::Array(id) = ty else { return Some(1) };
    let Length::Fixed(count) = module.types[id].length else { return None };
    element_count(module, module.types[id].element)?.checked_mul(count as usize).filter(|&total| total <= MAX_ELEMENTS)
}

/// Calls `make` for each element, with its type and a name such as `shadows_2`.
fn expand(
    module: &mut Module,
    ty: Type,
    name: &str,
    make: &mut impl FnMut(&mut Module, Type, Symbol) -> Value,
) -> Handles {
    let (Some(element), Some(count)) = (module.types.part(ty, 0), module.types.part_count(ty)) else {
        let name = module.symbol(name);
        return Handles::One(make(module, ty, name));
    };
    Handles::Array((0..count).map(|index| expand(module, element, &format!("{name}_{index}"), make)).collect())
}

pub fn split_arrays(module: &mut Module, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    let mut arrays: Vec<(GlobalId, Global)> = module
        .globals
        .iter()
        .filter(|(_, global)| is_handle_array(module, global.ty))
        .map(|(id, global)| (id, global.clone()))
        .collect();
    let has_array_param =
        |function: &crate::ir::Function| function.params().iter().any(|&id| is_handle_array(module, function[id].ty));
    if arrays.is_empty() && !module.functions.iter().any(|(_, function)| has_array_param(function)) {
        return Ok(());
    }
    arrays.sort_by_key(|(_, global)| global.resource().is_some_and(|resource| resource.sampler_of.is_some()));
    let mut known = FxHashMap::<Value, Handles>::default();
    for (id, global) in &arrays {
        let name = module[global.name].to_owned();
        let Some(count) = element_count(module, global.ty) else {
            let message = format!(
                "WebGPU has no arrays of textures, and `{name}` has no fixed length of at most {MAX_ELEMENTS} to split by"
            );
            return Err(Diagnostic::error(global.span, message));
        };
        let mut textures = Vec::new();
        match global.resource().and_then(|resource| resource.sampler_of) {
            Some(texture) => known.get(&texture.into()).into_iter().for_each(|halves| halves.flatten(&mut textures)),
            None => warnings.push(Diagnostic::warning(
                global.span,
                format!("WebGPU has no arrays of textures or samplers, so `{name}` is split into {count} bindings"),
            )),
        }
        let mut textures = textures.into_iter();
        let elements = expand(module, global.ty, &name, &mut |module, ty, name| {
            let mut element = Global { name, ty, ..global.clone() };
            if let (GlobalKind::Resource(resource), Some(Value::Global(texture))) = (&mut element.kind, textures.next())
            {
                resource.sampler_of = Some(texture);
                element.name = module.symbol(&format!("{}_sampler", &module[module.globals[texture].name]));
            }
            module.globals.add(element).into()
        });
        known.insert((*id).into(), elements);
    }
    module
        .functions
        .ids()
        .into_iter()
        .try_for_each(|id| edit(module, id, |editor| split_uses(editor, known.clone())))?;
    arrays.iter().for_each(|(id, _)| module.globals.remove(*id));
    Ok(())
}

fn split_uses(editor: &mut Editor, mut known: FxHashMap<Value, Handles>) -> Result<()> {
    let params = editor.function.params().to_vec();
    // Parameters can only be appended, so all from the first array on are made again.
    for &param in
        params.iter().skip_while(|&&id| !is_handle_array(editor.module, editor.function[id].ty)).collect::<Vec<_>>()
    {
        let Editor { module, function, .. } = editor;
        let (inst, body) = (function[param].clone(), function.body());
        let mut make = |_: &mut Module, ty, name| {
            let id = function.add_param(body, ty, inst.span);
            function[id].name = Some(name);
            Value::from(id)
        };
        let name = inst.name.unwrap_or_else(|| module.symbol("parameter"));
        if !is_handle_array(module, inst.ty) {
            let again = make(module, inst.ty, name);
            editor.replace(param, again);
            continue;
        }
        element_count(module, inst.ty)
            .ok_or_else(|| Diagnostic::error(inst.span, "this array of textures is too long"))?;
        let name = module[name].to_owned();
        known.insert(param.into(), expand(module, inst.ty, &name, &mut make));
        editor.remove(param);
    }
    for id in editor.insts() {
        let inst = editor.function[id].clone();
        if !inst.args.iter().any(|arg| known.contains_key(arg)) {
            continue;
        }
        let operands: Vec<Handles> =
            inst.args.iter().map(|arg| known.get(arg).cloned().unwrap_or(Handles::One(*arg))).collect();
        if matches!(inst.op, Op::Extract | Op::Let) {
            known.insert(
                id.into(),
                inst.args
                    .get(1)
                    .map_or_else(|| operands[0].clone(), |&index| operands[0].element(editor.module, index)),
            );
            editor.remove(id);
        } else if operands.iter().any(|operand| matches!(operand, Handles::Choice(..))) {
            editor.before(id);
            let value = choose(editor, id, &operands, 1)?;
            editor.replace(id, value);
        } else {
            editor.rewrite(id, inst.op, &flattened(&operands));
        }
    }
    Ok(())
}

fn flattened(operands: &[Handles]) -> Vec<Value> {
    let mut values = Vec::new();
    operands.iter().for_each(|operand| operand.flatten(&mut values));
    values
}

/// Adds a copy of an instruction for each choice of handles; `copies` counts those around it.
fn choose(editor: &mut Editor, id: InstId, operands: &[Handles], copies: usize) -> Result<Value> {
    let (op, ty, span) = (editor.function[id].op, editor.function[id].ty, editor.function[id].span);
    let choice = |operand: &Handles| {
        if let Handles::Choice(index, options) = operand { Some((*index, options.len())) } else { None }
    };
    let Some((index, count)) = operands.iter().find_map(choice) else {
        return Ok(editor.emit(op, ty, &flattened(operands)).into());
    };
    if copies * count > MAX_ELEMENTS {
        return Err(Diagnostic::error(
            span,
            format!("this chooses among more than {MAX_ELEMENTS} textures and samplers"),
        ));
    }
    editor.module.settings.lenient.uniformity = true;
    let (outer, switch) = (editor.position, editor.emit(Op::Switch, Type::Void, &[index]));
    for value in 0..count {
        let region = editor.function.add_region(switch);
        editor.function[region].cases.push(if value + 1 == count { Case::Default } else { Case::Value(value as u32) });
        editor.position = Position::End(region);
        let given: Vec<Handles> = operands.iter().map(|operand| operand.given(index, value)).collect();
        let result = choose(editor, id, &given, copies * count)?;
        editor.emit(Op::Break, Type::Void, (ty != Type::Void).then_some(result).as_slice());
    }
    editor.position = outer;
    Ok(if ty == Type::Void { switch } else { editor.function.add_result(switch, ty, span) }.into())
}
