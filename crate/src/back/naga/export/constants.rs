//! Constants, at module scope and in functions.
//!
//! naga holds its constants to WGSL's rules for constant expressions: none is infinite or NaN, and none divides an
//! integer by zero. The IR's constants are values at run time, so such a one reaches naga through a variable.

use naga::{Expression, Literal};

use super::function::FunctionExporter;
use super::{Exporter, Expr, Result, naga_span, types};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Bits, Const, Constant, GlobalId, GlobalKind, Initializer, Module, Scalar, Type, Value};
use crate::options::Format;
use crate::source::Span;

/// An arena of expressions in which a constant can be spelled.
trait Arena {
    fn exporter(&mut self) -> &mut Exporter;
    fn append(&mut self, expression: Expression) -> Expr;

    fn scalar(&mut self, scalar: Scalar, bits: Bits) -> Expr {
        self.append(Expression::Literal(literal(scalar, bits)))
    }
}

impl Arena for Exporter {
    fn exporter(&mut self) -> &mut Exporter {
        self
    }

    fn append(&mut self, expression: Expression) -> Expr {
        self.out.global_expressions.append(expression, naga::Span::UNDEFINED)
    }
}

impl Arena for FunctionExporter<'_> {
    fn exporter(&mut self) -> &mut Exporter {
        self.module
    }

    fn append(&mut self, expression: Expression) -> Expr {
        self.add(expression)
    }

    fn scalar(&mut self, scalar: Scalar, bits: Bits) -> Expr {
        let number = scalar.decode(bits);
        if number.is_finite() {
            return self.add(Expression::Literal(literal(scalar, bits)));
        }
        let single = if scalar == Scalar::F32 { bits } else { Scalar::F32.encode(number) };
        let word = self.through_variable(Type::U32, &[single], if number.is_nan() { "nan_bits" } else { "inf_bits" });
        let ty = self.module.ty(Type::F32);
        let float = self.add(Expression::Bitcast { expr: word, ty });
        self.convert(float, Scalar::F32, scalar)
    }
}

fn literal(scalar: Scalar, bits: Bits) -> Literal {
    match scalar {
        Scalar::Bool => Literal::Bool(bits != 0),
        Scalar::I32 => Literal::I32(bits as i32),
        Scalar::U32 => Literal::U32(bits as u32),
        Scalar::F32 => Literal::F32(f32::from_bits(bits as u32)),
        Scalar::F16 => Literal::F16(half::f16::from_bits(bits as u16)),
        Scalar::F64 => Literal::F64(f64::from_bits(bits)),
    }
}

fn is_aggregate(ty: Type) -> bool {
    matches!(ty, Type::Array(_) | Type::Struct(_))
}

/// The type and the scalars of each part of a composite.
fn parts<'a>(module: &Module, ty: Type, mut scalars: &'a [Bits]) -> Vec<(Type, &'a [Bits])> {
    let mut parts = Vec::new();
    for index in 0..module.types.part_count(ty).unwrap_or(0) {
        let part = module.types.part(ty, index).unwrap_or_default();
        let (own, rest) = scalars.split_at(module.types.lanes(part));
        parts.push((part, own));
        scalars = rest;
    }
    parts
}

fn is_finite(module: &Module, ty: Type, scalars: &[Bits]) -> bool {
    match ty.scalar() {
        Some(scalar) => scalars.iter().all(|&bits| scalar.decode(bits).is_finite()),
        None => parts(module, ty, scalars).into_iter().all(|(part, own)| is_finite(module, part, own)),
    }
}

/// naga gives such an array another type inside an HLSL struct than outside.
fn is_of_two_row_matrices(module: &Module, ty: Type) -> bool {
    match ty {
        Type::Array(id) => is_of_two_row_matrices(module, module.types[id].element),
        _ => matches!(ty, Type::Matrix(_, _, 2)),
    }
}

fn spell(arena: &mut impl Arena, ty: Type, scalars: &[Bits]) -> Expr {
    let is_uniform = scalars.iter().all(|&bits| bits == scalars[0]);
    match ty {
        Type::Scalar(scalar) => return arena.scalar(scalar, scalars[0]),
        Type::Vector(scalar, width) if is_uniform => {
            let value = arena.scalar(scalar, scalars[0]);
            return arena.append(Expression::Splat { size: types::vector_size(width), value });
        }
        _ => {}
    }
    let handle = arena.exporter().ty(ty);
    if is_aggregate(ty) && is_uniform && scalars[0] == 0 {
        if !arena.exporter().needs_wrapper_to_zero(ty) {
            return arena.append(Expression::ZeroValue(handle));
        }
        if !is_of_two_row_matrices(&arena.exporter().ir, ty) {
            let wrapper = arena.exporter().wrapper(ty);
            let base = arena.append(Expression::ZeroValue(wrapper));
            return arena.append(Expression::AccessIndex { base, index: 0 });
        }
    }
    let parts = parts(&arena.exporter().ir, ty, scalars);
    let components = parts.into_iter().map(|(part, own)| spell(arena, part, own)).collect();
    arena.append(Expression::Compose { ty: handle, components })
}

impl Exporter {
    pub(super) fn evaluate(&mut self, init: &Initializer, span: Span) -> Result<Const> {
        let message = format!("{} output needs a constant here", self.format.name());
        init.evaluate(&mut self.ir).ok_or_else(|| Diagnostic::error(span, message).with_code(Code::Unsupported))
    }

    /// The content of a literal or a named constant.
    pub(super) fn content(&self, value: Value) -> Option<Const> {
        match value {
            Value::Const(id) => Some(id),
            Value::Global(id) if let GlobalKind::Constant(id) = self.ir.globals[id].kind => Some(id),
            _ => None,
        }
    }

    pub(super) fn is_zero(&self, id: Const) -> bool {
        self.ir.constants[id].lanes.iter().all(|&bits| bits == 0)
    }

    pub(super) fn is_finite(&self, id: Const) -> bool {
        let Constant { ty, lanes } = &self.ir.constants[id];
        is_finite(&self.ir, *ty, lanes)
    }

    /// In HLSL naga makes arrays and structs by calling functions, which glslang refuses outside a function.
    pub(super) fn fits_module_scope(&self, id: Const) -> bool {
        let needs_call = self.format == Format::Hlsl && is_aggregate(self.ir.constants[id].ty);
        !needs_call && self.is_finite(id)
    }

    pub(super) fn global_expression(&mut self, id: Const) -> Expr {
        let Constant { ty, lanes } = self.ir.constants[id].clone();
        spell(self, ty, &lanes)
    }

    pub(super) fn declare_named_constant(&mut self, id: GlobalId) {
        if let Some(content) = self.content(id.into())
            && self.fits_module_scope(content)
        {
            self.declare_constant(id.into(), content);
        }
    }

    fn declare_constant(&mut self, value: Value, content: Const) -> naga::Handle<naga::Constant> {
        let span = if let Value::Global(id) = value { self.ir.globals[id].span } else { Span::NONE };
        let constant = naga::Constant {
            name: Some(self.constant_name(value)),
            ty: self.ty(self.ir.constants[content].ty),
            init: self.global_expression(content),
        };
        let handle = self.out.constants.append(constant, naga_span(span));
        self.constants.insert(value, handle);
        handle
    }

    fn constant_name(&self, value: Value) -> String {
        match value {
            Value::Global(id) => self.ir[self.ir.globals[id].name].to_owned(),
            _ => "table".to_owned(),
        }
    }
}

impl FunctionExporter<'_> {
    /// A literal or a named constant. An array is spelled once, however often it is used.
    pub(super) fn constant(&mut self, value: Value, content: Const) -> Expr {
        if let Some(&declared) = self.module.constants.get(&value) {
            return self.add(Expression::Constant(declared));
        }
        if let Some(&known) = self.local_constants.get(&value) {
            return known;
        }
        let is_table = matches!(self.module.ir.constants[content].ty, Type::Array(_)) && !self.module.is_zero(content);
        if !is_table && matches!(value, Value::Const(_)) {
            return self.literal(content);
        }
        if self.module.fits_module_scope(content) {
            let declared = self.module.declare_constant(value, content);
            return self.add(Expression::Constant(declared));
        }
        let expression = self.in_prologue(|this| this.literal(content));
        self.name(expression, self.module.constant_name(value));
        self.local_constants.insert(value, expression);
        expression
    }

    /// A constant, written out here.
    pub(super) fn literal(&mut self, content: Const) -> Expr {
        let Constant { ty, lanes } = self.module.ir.constants[content].clone();
        self.spell(ty, &lanes)
    }

    pub(super) fn spell(&mut self, ty: Type, scalars: &[Bits]) -> Expr {
        spell(self, ty, scalars)
    }

    /// A value with the same bits in every scalar.
    pub(super) fn filled(&mut self, ty: Type, bits: Bits) -> Expr {
        self.spell(ty, &vec![bits; self.module.ir.types.lanes(ty)])
    }

    /// Finite scalars, as a value that naga does not take for a constant.
    pub(super) fn through_variable(&mut self, ty: Type, scalars: &[Bits], name: &str) -> Expr {
        let init = self.spell(ty, scalars);
        let pointer = self.local(ty, Some(name.to_owned()), Some(init));
        self.add(Expression::Load { pointer })
    }
}
