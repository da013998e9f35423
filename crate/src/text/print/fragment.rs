//! A fragment's definition, from its steps.

use crate::ir::{FragmentId, FragmentOperand, Type};
use crate::registry::literal;
use crate::text::Names;

/// A step whose text is longer than this gets a line of its own.
const INLINE_BYTES: usize = 60;

impl Names<'_> {
    /// One line, or several if a step is shared or long.
    pub(crate) fn fragment_definition(&self, id: FragmentId) -> String {
        let fragment = &self.module.fragments[id];
        let mut uses = vec![0; fragment.steps.len()];
        for operand in fragment.steps.iter().flat_map(|step| &step.args).chain([&fragment.result]) {
            if let FragmentOperand::Step(index) = *operand {
                uses[index as usize] += 1;
            }
        }
        let text_of = |operand: FragmentOperand, steps: &[String]| match operand {
            FragmentOperand::Param(index) => fragment.params[index as usize].name.to_string(),
            FragmentOperand::Step(index) => steps[index as usize].clone(),
            FragmentOperand::Literal(scalar, bits) => literal::write(scalar, bits),
        };
        let is_free = |name: &String| fragment.params.iter().all(|param| *param.name != **name);
        let mut free_names = (1..).map(|number| format!("t{number}")).filter(is_free);
        let (mut steps, mut body) = (Vec::new(), String::new());
        for (index, step) in fragment.steps.iter().enumerate() {
            let mut text = self.invocation(step.op, step.ty, step.args.iter().map(|&arg| text_of(arg, &steps)));
            let is_result = fragment.result == FragmentOperand::Step(index as u32);
            if uses[index] != 1 || (text.len() > INLINE_BYTES && !is_result) {
                let name = free_names.next().unwrap_or_default();
                body += &format!("  {name} = {text}\n");
                text = name;
            }
            steps.push(text);
        }
        let typed = |ty: Option<Type>| ty.map(|ty| format!(": {}", self.ty(ty))).unwrap_or_default();
        let params: Vec<String> =
            fragment.params.iter().map(|param| format!("{}{}", param.name, typed(param.ty))).collect();
        let glsl = fragment.glsl.as_ref().map(|name| format!(" [glsl = {name:?}]")).unwrap_or_default();
        let head = format!("fragment {}({}){glsl}", self.fragment(id), params.join(", "));
        match text_of(fragment.result, &steps) {
            result if body.is_empty() => format!("{head} = {result}"),
            result => format!("{head} {{\n{body}  return {result}\n}}"),
        }
    }
}
