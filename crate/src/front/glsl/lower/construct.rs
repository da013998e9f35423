//! Constructors, and initialisers in braces.

use smallvec::SmallVec;

use super::operand::{Argument, Operand, Values};
use super::{Context, Lowered, Reported};
use crate::front::glsl::dialect::Since;
use crate::front::glsl::syntax::ast::{ExprId, ExprKind};
use crate::ir::{Build, Length, Scalar, Type, Value};
use crate::ops::Op;

impl Context<'_> {
    pub(super) fn initializer(&mut self, id: ExprId, ty: Type) -> Lowered<Value> {
        let ExprKind::List(parts) = &self.ast[id].kind else { return self.value_as(id, ty) };
        self.at(self.ast[id].extent, |this| {
            this.require(Since(Since::NEVER, 420), "initialisers in braces");
            if parts.is_empty() && this.words.find("GL_EXT_null_initializer").is_some() {
                return this.check_data(ty, "a value").map(|ty| this.tables().zero(ty));
            }
            let value = this.aggregate(ty, parts.len(), |this, index, part| this.initializer(parts[index], part))?;
            let part_type = this.module().types.part(ty, 0).unwrap_or_default();
            let written: Vec<_> = parts.iter().map(|&part| (this.ast[part].extent, part_type)).collect();
            this.note_rows(value, &written);
            Ok(value)
        })
    }

    /// A composite from exactly its parts.
    fn aggregate(
        &mut self,
        ty: Type,
        count: usize,
        mut lower: impl FnMut(&mut Self, usize, Type) -> Lowered<Value>,
    ) -> Lowered<Value> {
        let wanted =
            self.module().types.part_count(ty).unwrap_or(if matches!(ty, Type::Array(_)) { count.max(1) } else { 0 });
        if wanted != count {
            let (name, plural) = (self.type_name(ty), if wanted == 1 { "" } else { "s" });
            return Err(self.fail(format!("`{name}` is made of {wanted} part{plural}, but is given {count}")));
        }
        let mut parts = Values::with_capacity(count);
        for index in 0..count {
            // The first element settles the sizes of inner arrays for the others.
            let first = parts.first().filter(|_| matches!(ty, Type::Array(_))).map(|&first| self.type_of(first));
            let part = first.or(self.module().types.part(ty, index)).unwrap_or_default();
            parts.push(lower(self, index, part)?);
        }
        let ty = if matches!(ty, Type::Array(_)) {
            self.array_of(self.type_of(parts[0]), Length::Fixed(count as u32))?
        } else {
            ty
        };
        self.check_data(ty, "a value")?;
        Ok(self.spell(Op::Construct, ty, &parts))
    }

    pub(super) fn constructor(&mut self, ty: Type, args: &[Argument]) -> Lowered<Operand> {
        if self.is_combination(ty) && self.version.vulkan {
            return self.combine(ty, args);
        }
        let value = match (ty, ty.scalar()) {
            (_, Some(scalar)) => self.numeric_constructor(ty, scalar, args)?,
            (Type::Array(_) | Type::Struct(_), _) if !self.is_opaque(ty) => {
                if matches!(ty, Type::Array(_)) {
                    self.require(Since(300, 120), "array constructors");
                }
                self.aggregate(ty, args.len(), |this, index, part| this.coerce(&args[index], part))?
            }
            _ => return Err(self.fail(format!("a `{}` cannot be constructed", self.type_name(ty)))),
        };
        let written: SmallVec<[_; 4]> = args.iter().map(|arg| (arg.extent, arg.ty)).collect();
        self.note_rows(value, &written);
        Ok(Operand::Value(value))
    }

    /// Vulkan's `sampler2D(texture, sampler)`.
    fn combine(&mut self, ty: Type, args: &[Argument]) -> Lowered<Operand> {
        let parts = self.part_types(ty);
        match args {
            [texture, Argument { ty: Type::Sampler { .. }, .. }]
                if self.conversion_rank(texture.ty, parts[0]).is_some() =>
            {
                Ok(Operand::Parts(ty, args[..parts.len()].iter().map(|arg| arg.operand.clone()).collect()))
            }
            _ => Err(self.fail(format!(
                "`{}` is made of a `{}` and a `sampler`",
                self.type_name(ty),
                self.type_name(parts[0])
            ))),
        }
    }

    fn numeric_constructor(&mut self, ty: Type, scalar: Scalar, args: &[Argument]) -> Lowered<Value> {
        if let Some(other) = args.iter().find(|arg| arg.ty.scalar().is_none()) {
            return Err(self.fail_at(
                other.extent,
                format!("a `{}` cannot be made from a `{}`", self.type_name(ty), self.type_name(other.ty)),
            ));
        }
        let is_matrix = |ty| matches!(ty, Type::Matrix(..));
        match args {
            [only] if is_matrix(ty) && is_matrix(only.ty) => {
                self.read_as(only, Some(scalar)).map(|matrix| self.resize(matrix, ty))
            }
            [only @ Argument { ty: Type::Scalar(_), .. }] => {
                let value = self.read_as(only, None)?;
                // Nobody would know `float(0xffffffffu)` by its decimal digits.
                let is_large = self.module().as_number(value).is_some_and(|number| number.abs() >= 65535.0);
                let keeps_conversion = is_large && ty == Type::F32 && matches!(only.ty, Type::I32 | Type::U32);
                let value = if keeps_conversion {
                    self.emit(Op::Convert, ty, &[value]).into()
                } else {
                    self.cast(value, scalar)
                };
                Ok(self.fill(ty, value))
            }
            _ if is_matrix(ty) && args.iter().any(|arg| is_matrix(arg.ty)) => {
                Err(self.fail("a matrix that is made from another takes nothing else"))
            }
            _ => {
                let pieces = self.pieces(ty, scalar, args)?;
                Ok(self.assemble(ty, pieces))
            }
        }
    }

    /// One scalar in every component of a vector, or along the diagonal of a matrix.
    fn fill(&mut self, ty: Type, value: Value) -> Value {
        match ty {
            Type::Vector(..) => {
                self.remark(|this| format!("the scalar is splatted to each component of the `{}`", this.type_name(ty)));
                self.spell(Op::Splat, ty, &[value])
            }
            Type::Matrix(scalar, columns, rows) => {
                self.remark(|_| "the scalar fills the diagonal, and the rest is zero".to_owned());
                let zero = self.tables().zero(Type::Scalar(scalar));
                let cells: Values =
                    (0..columns * rows).map(|at| if at / rows == at % rows { value } else { zero }).collect();
                self.spell(Op::Construct, ty, &cells)
            }
            _ => value,
        }
    }

    /// Cuts a matrix down, or extends it as the identity goes on.
    fn resize(&mut self, matrix: Value, ty: Type) -> Value {
        let from = self.type_of(matrix);
        let (Type::Matrix(scalar, old_columns, old_rows), Type::Matrix(_, columns, rows), true) =
            (from, ty, from != ty)
        else {
            return matrix;
        };
        self.remark(|this| format!("the `{}` is resized to `{}`", this.type_name(from), this.type_name(ty)));
        let mut pieces = Values::new();
        for column in 0..columns {
            let kept = if column < old_columns { rows.min(old_rows) } else { 0 };
            if kept > 0 {
                let old = self.extract(matrix, column.into());
                pieces.push(self.slice(old, 0..kept));
            }
            pieces.extend((kept..rows).map(|row| self.tables().number(Type::Scalar(scalar), f64::from(row == column))));
        }
        self.assemble(ty, pieces)
    }

    fn width_of(&self, value: Value) -> u8 {
        self.type_of(value).width().unwrap_or(0)
    }

    /// A run of the components of a scalar or a vector.
    pub(super) fn slice(&mut self, value: Value, lanes: std::ops::Range<u8>) -> Value {
        if lanes == (0..self.width_of(value)) {
            value
        } else {
            self.swizzle(value, &[0, 1, 2, 3][lanes.start.into()..lanes.end.into()])
        }
    }

    /// The arguments as scalars and vectors of the right scalar, with just as many components as `ty` has.
    fn pieces(&mut self, ty: Type, scalar: Scalar, args: &[Argument]) -> Lowered<Values> {
        let wanted = self.module().types.lanes(ty) as u8;
        let (mut pieces, mut missing) = (Values::new(), wanted);
        for arg in args {
            if missing == 0 {
                return Err(self.wrong_count(ty, args));
            }
            let value = self.read_as(arg, None)?;
            let columns = if let Type::Matrix(_, columns, _) = arg.ty { columns } else { 1 };
            for column in 0..columns {
                if missing > 0 {
                    let whole = if columns == 1 { value } else { self.extract(value, column.into()) };
                    let piece = self.slice(whole, 0..self.width_of(whole).min(missing));
                    missing -= self.width_of(piece);
                    let convert = if args.len() == 1 { Self::cast } else { Self::cast_implicitly };
                    pieces.push(self.at(arg.extent, |this| convert(this, piece, scalar)));
                }
            }
        }
        if missing == 0 { Ok(pieces) } else { Err(self.wrong_count(ty, args)) }
    }

    fn wrong_count(&mut self, ty: Type, args: &[Argument]) -> Reported {
        let types = &self.module().types;
        let (wanted, given) = (types.lanes(ty), args.iter().map(|arg| types.lanes(arg.ty)).sum::<usize>());
        let error = self.error(format!("`{}` has {wanted} components, but is given {given}", self.type_name(ty)));
        self.report(error.with_note(format!("the arguments are ({})", self.type_list(args.iter().map(|arg| arg.ty)))))
    }

    fn assemble(&mut self, ty: Type, pieces: Values) -> Value {
        match (ty, &pieces[..]) {
            (_, &[only]) if self.type_of(only) == ty => only,
            (Type::Matrix(scalar, _, rows), _) if pieces.len() < self.module().types.lanes(ty) => {
                let (mut columns, mut column, mut filled) = (Values::new(), Values::new(), 0);
                for piece in pieces {
                    let (width, mut used) = (self.width_of(piece), 0);
                    while used < width {
                        let taken = (width - used).min(rows - filled);
                        column.push(self.slice(piece, used..used + taken));
                        (used, filled) = (used + taken, (filled + taken) % rows);
                        if filled == 0 {
                            columns.push(self.assemble(Type::Vector(scalar, rows), std::mem::take(&mut column)));
                        }
                    }
                }
                self.spell(Op::Construct, ty, &columns)
            }
            _ => self.spell(Op::Construct, ty, &pieces),
        }
    }
}
