//! Finds the digits of literals and the letters of swizzles, which naga does not keep, by the spans that it does.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::text::Text;
use super::tokens::Kind;
use crate::ir::{Function, GlobalKind, Inst, Magnitude, Module, Notation, Symbol, Type, Value};
use crate::ops::Op;
use crate::source::Span;

/// For each value, where the source has digits for it that are worth keeping, in order.
type Literals = FxHashMap<Magnitude, Vec<(Span, Symbol)>>;

pub(crate) fn add_notation(module: &mut Module, text: &Text) {
    let mut literals = Literals::default();
    for token in text.tokens.list.iter().filter(|token| token.kind == Kind::Number) {
        let mut bytes = token.range();
        if text.tokens.text[..bytes.start].ends_with('.') {
            bytes.start -= 1;
        }
        if let Some((magnitude, digits)) = Magnitude::of_token(&text.tokens.text[bytes.clone()]) {
            literals.entry(magnitude).or_default().push((text.file.span(bytes), module.symbol(&digits)));
        }
    }

    for id in module.globals.ids() {
        let global = &module.globals[id];
        let Some(declaration) = text.declaration_span(&module[global.name]) else { continue };
        let GlobalKind::Constant(value) = global.kind else { continue };
        module.globals[id].notation = shared(of_literals(module, &literals, &[Value::Const(value)], declaration));
    }
    for id in module.functions.ids() {
        for inst in module.functions[id].walk().collect::<Vec<_>>() {
            let function = &module.functions[id];
            if !function[inst].regions().is_empty() {
                continue;
            }
            let mut notation = of_literals(module, &literals, &function[inst].args, function[inst].span);
            notation.is_rgba = is_rgba(module, function, &function[inst], text);
            module.functions[id][inst].notation = shared(notation);
        }
    }
}

fn shared(notation: Notation) -> Option<Arc<Notation>> {
    (notation != Notation::default()).then(|| Arc::new(notation))
}

/// The digits that the source has within a span for the constants among some values.
fn of_literals(module: &Module, literals: &Literals, values: &[Value], span: Span) -> Notation {
    let mut notation = Notation::default();
    for &value in values {
        let Value::Const(id) = value else { continue };
        let constant = &module.constants[id];
        let Some(scalar) = constant.ty.scalar() else { continue };
        for magnitude in constant.lanes.iter().filter_map(|&bits| Magnitude::of(scalar, bits)) {
            let places = literals.get(&magnitude).map_or(&[][..], Vec::as_slice);
            let first = places.partition_point(|(place, _)| place.start < span.start);
            if let Some(&(place, digits)) = places.get(first)
                && span.contains(place)
            {
                notation.literals.insert(magnitude, digits);
            }
        }
    }
    notation
}

fn is_rgba(module: &Module, function: &Function, inst: &Inst, text: &Text) -> bool {
    if !matches!(inst.op, Op::Swizzle(_) | Op::Extract | Op::Access) || inst.span.is_none() {
        return false;
    }
    let whole = module.type_of(function, inst.args[0]);
    let written = text.tokens.text.get(text.file.bytes(inst.span)).unwrap_or_default();
    matches!(whole.pointee().unwrap_or(whole), Type::Vector(..))
        && written.trim_end_matches(['r', 'g', 'b', 'a']).ends_with('.')
}
