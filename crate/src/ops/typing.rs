//! Applying type rules, and the rules that families share.

use smallvec::SmallVec;

use super::{Op, Role, fragment, texture_roles};
use crate::ir::{Function, Module, Scalar, Type, Value};

/// One use of an op, as its type rule sees it.
pub(crate) struct Signature<'a> {
    pub module: &'a Module,
    pub op: Op,
    /// The result type, for an op that is told it.
    pub declared: Type,
    pub args: &'a [Type],
    /// The second operand, if it is a constant integer: which member of a struct is meant.
    pub index: Option<usize>,
}

/// The type of an op's result, or why it does not take these operands.
pub(crate) fn result_type(
    module: &Module,
    function: &Function,
    op: Op,
    declared: Type,
    args: &[Value],
) -> Result<Type, String> {
    let types: SmallVec<[Type; 8]> = args.iter().map(|&arg| module.type_of(function, arg)).collect();
    let index = args.get(1).and_then(|&index| module.as_index(index));
    let result = Signature { module, op, declared, args: &types, index }.result()?;
    let is_known = |value: Value| !matches!(value, Value::Inst(_));
    match (0..args.len()).find(|&position| !is_known(args[position]) && needs_constant(op, &types, position)) {
        Some(position) => Err(format!("operand {} of `{}` must be a constant", position + 1, op.name(module))),
        None => Ok(result),
    }
}

fn needs_constant(op: Op, args: &[Type], position: usize) -> bool {
    match op {
        Op::SubgroupBroadcast | Op::QuadBroadcast => position == 1,
        _ => texture_roles(op, args).is_some_and(|roles| matches!(roles[position], Role::Component | Role::Offset)),
    }
}

impl Signature<'_> {
    /// Like [`Signature::result`], without the cost of a message.
    pub(crate) fn try_result(&self) -> Option<Type> {
        let def = self.op.def();
        match self.op {
            Op::Fragment(id) => fragment::result_type(self.module, id, self.args),
            _ if self.args.len() == def.params.len() || def.accepts_count(self.args.len()) => (def.rule)(self),
            _ => None,
        }
    }

    pub(crate) fn result(&self) -> Result<Type, String> {
        self.try_result().ok_or_else(|| {
            let found: Vec<String> = self.args.iter().map(|&ty| self.module.type_name(ty)).collect();
            let (name, found) = (self.op.name(self.module), found.join(", "));
            match self.op.def().declares_type {
                true => format!("`{name}` cannot make {} from ({found})", self.module.type_name(self.declared)),
                false => format!("`{name}` does not take ({found})"),
            }
        })
    }
}

/// The width that scalars and vectors share, a scalar fitting any.
pub(super) fn common_width(args: &[Type]) -> Option<u8> {
    args.iter().try_fold(1, |common, ty| match ty.width()? {
        width if width == 1 || width == common => Some(common),
        width => (common == 1).then_some(width),
    })
}

/// The type that scalars and vectors of one accepted scalar share.
pub(super) fn common(args: &[Type], accepts: impl Fn(Scalar) -> bool) -> Option<Type> {
    let scalar = args.first()?.scalar().filter(|&scalar| accepts(scalar))?;
    args.iter().all(|ty| ty.scalar() == Some(scalar)).then_some(Type::of(scalar, common_width(args)?))
}

/// The one type of scalars or vectors that are all the same.
pub(super) fn same(args: &[Type], accepts: impl Fn(Scalar) -> bool) -> Option<Type> {
    common(args, accepts).filter(|ty| args.iter().all(|arg| arg == ty))
}

pub(super) fn is_number(scalar: Scalar) -> bool {
    scalar != Scalar::Bool
}

pub(super) fn is_index(ty: Type) -> bool {
    matches!(ty, Type::I32 | Type::U32)
}

pub(super) fn floats(signature: &Signature) -> Option<Type> {
    common(signature.args, Scalar::is_float)
}

pub(super) fn integers(signature: &Signature) -> Option<Type> {
    common(signature.args, Scalar::is_integer)
}

pub(super) fn numbers(signature: &Signature) -> Option<Type> {
    common(signature.args, is_number)
}

pub(super) fn signed_numbers(signature: &Signature) -> Option<Type> {
    common(signature.args, |scalar| scalar.is_float() || scalar == Scalar::I32)
}

pub(super) fn void(_: &Signature) -> Option<Type> {
    Some(Type::Void)
}
