//! The registry's functions, and the named arguments of its calls, as ONNX.

use std::convert::Infallible;

use rustc_hash::FxHashMap;

use super::graph::Graph;
use crate::registry::onnx::Function;
use crate::registry::onnx::proto::{self, Attribute, attribute_type, data_type};
use crate::registry::syntax::{Expr, ExprKind};

/// The standard op for each operator, by the name of its op.
const OPERATORS: [(&str, &str); 11] = [
    ("add", "Add"),
    ("sub", "Sub"),
    ("mul", "Mul"),
    ("div", "Div"),
    ("and", "And"),
    ("or", "Or"),
    ("eq", "Equal"),
    ("lt", "Less"),
    ("le", "LessOrEqual"),
    ("gt", "Greater"),
    ("ge", "GreaterOrEqual"),
];

const TYPES: [(&str, i32); 6] = [
    ("f32", data_type::FLOAT),
    ("f64", data_type::DOUBLE),
    ("i32", data_type::INT32),
    ("u32", data_type::UINT32),
    ("i64", data_type::INT64),
    ("bool", data_type::BOOL),
];

type Names<'a> = FxHashMap<&'a str, String>;

impl Graph {
    pub(super) fn define(&mut self, function: &Function) {
        let definition = &function.definition;
        let inputs = definition.param_names().map(str::to_owned).collect();
        let Ok(mut made) = self.function(inputs, |body, _| {
            let mut names: Names = definition.param_names().map(|name| (name, name.to_owned())).collect();
            for (name, value) in &definition.bindings {
                let value = body.expression(value, &names, Some(&name.text));
                names.insert(&name.text, value);
            }
            Ok::<_, Infallible>(body.expression(&definition.result, &names, Some("result")))
        });
        (made.name, made.doc_string) = (definition.name.text.clone(), function.help.clone());
        self.functions.insert(made.name.clone(), made);
    }

    fn expression(&mut self, expr: &Expr, names: &Names, result_name: Option<&str>) -> String {
        if let ExprKind::Name(name) = &expr.kind {
            return names[name.as_str()].clone();
        }
        let Some((name, operands)) = expr.as_call() else {
            return self.constant(literal(expr).expect("the built-in functions are well formed"));
        };
        let inputs = operands.into_iter().map(|operand| self.expression(operand, names, None)).collect();
        let (op_type, attributes) = match &expr.kind {
            ExprKind::Invocation(call) => {
                (name, call.named().filter_map(|(key, value)| attribute(&key.text, value)).collect())
            }
            _ => (OPERATORS.iter().find(|known| known.0 == name).expect("ONNX has the operator").1, Vec::new()),
        };
        self.label.name = result_name.map(str::to_owned);
        self.node(op_type, inputs, attributes)
    }
}

/// A number, a truth value, or arrays of them.
pub(super) fn literal(expr: &Expr) -> Option<proto::Tensor> {
    let (data_type, bytes) = match &expr.kind {
        ExprKind::Array(items) => {
            let mut items = items.iter().map(literal).collect::<Option<Vec<_>>>()?;
            let raw_data = Some(items.iter_mut().flat_map(|item| item.raw_data.take().unwrap_or_default()).collect());
            let dims = [&[items.len() as i64], &items.first()?.dims[..]].concat();
            return Some(proto::Tensor { dims, raw_data, ..items.swap_remove(0) });
        }
        ExprKind::Bool(value) => (data_type::BOOL, vec![u8::from(*value)]),
        ExprKind::Number(number) => match (number.suffix, number.integer()) {
            ("i", Some(whole)) => (data_type::INT32, (whole as i32).to_le_bytes().into()),
            ("", Some(whole)) => (data_type::INT64, (whole as i64).to_le_bytes().into()),
            ("lf", _) => (data_type::DOUBLE, number.to_f64().to_le_bytes().into()),
            _ => (data_type::FLOAT, number.to_f32().to_le_bytes().into()),
        },
        _ => return None,
    };
    Some(proto::Tensor { data_type, raw_data: Some(bytes), ..Default::default() })
}

/// A number, a string, an array of integers or the name of a type.
pub(super) fn attribute(name: &str, value: &Expr) -> Option<Attribute> {
    let integer = |expr: &Expr| if let ExprKind::Number(it) = &expr.kind { Some(it.integer()? as i64) } else { None };
    Some(match (&value.kind, integer(value)) {
        (_, Some(whole)) => Attribute::of_int(name, whole),
        (ExprKind::Number(number), _) => {
            Attribute { float: Some(number.to_f32()), ..Attribute::new(name, attribute_type::FLOAT) }
        }
        (ExprKind::String(text), _) => {
            Attribute { string: Some(text.clone().into_bytes()), ..Attribute::new(name, attribute_type::STRING) }
        }
        (ExprKind::Name(ty), _) => Attribute::of_int(name, TYPES.iter().find(|known| known.0 == ty)?.1.into()),
        (ExprKind::Array(items), _) => Attribute::of_ints(name, items.iter().map(integer).collect::<Option<_>>()?),
        _ => return None,
    })
}
