//! Functions of whole vectors and matrices. Sums run from the first lane to the last.

use super::Broadcast::Never;
use super::Spelling::Infix;
use super::batch::{Invocation, Real};
use super::domain::Condition::NonZeroVector;
use super::domain::{no_overflow, require};
use super::polyfill::Polyfill;
use super::polyfill::Replacement::Inline;
use super::typing::{is_number, same};
use super::{Batch, Cost, Op, OpDef, Operand, Range, Signature, Work};
use crate::ir::{Module, Scalar, Type};

/// Takes vectors only, as in WGSL; so do `normalize`, `face_forward`, `reflect` and `refract`.
pub(crate) static DOT: OpDef = OpDef::new("dot", &["a", "b"], |signature| lane_of(vectors(signature.args, is_number)?))
    .eval(|e| match e.result.scalar().is_some_and(Scalar::is_float) {
        true => e.fill(|at, _| dot(at, 0, 1)),
        false => e.fill(|at, _| {
            let product = |lane| at.get::<i64>(0, lane).wrapping_mul(at.get(1, lane));
            (0..at.width(0)).map(product).fold(0, i64::wrapping_add)
        }),
    })
    .flipped(Op::Dot)
    .means("The sum of the products of two vectors' lanes.")
    .domain(&[no_overflow(exact_dot)])
    .range(|b| (b.is_square && b.result.is_float()).then_some(Range::POSITIVE))
    .polyfills(&[
        Polyfill::when(
            |it| !it.gives_float() && it.operand.width() == Some(2),
            Inline(
                "fragment sum_of_2_products(a, b) { p = a * b
    return p[0] + p[1] }",
            ),
        ),
        Polyfill::when(
            |it| !it.gives_float() && it.operand.width() == Some(3),
            Inline(
                "fragment sum_of_3_products(a, b) { p = a * b
    return p[0] + p[1] + p[2] }",
            ),
        ),
        Polyfill::when(
            |it| !it.gives_float() && it.operand.width() == Some(4),
            Inline(
                "fragment sum_of_4_products(a, b) { p = a * b
    return p[0] + p[1] + p[2] + p[3] }",
            ),
        ),
    ]);

pub(crate) static CROSS: OpDef =
    OpDef::new("cross", &["a", "b"], |signature| float_vectors(signature).filter(|ty| ty.width() == Some(3)))
        .eval(|e| {
            e.fill(|at, lane| {
                let (next, last) = ((lane + 1) % 3, (lane + 2) % 3);
                at.real(0, next) * at.real(1, last) - at.real(0, last) * at.real(1, next)
            })
        })
        .work(Work::Arithmetic(2))
        .means("The cross product of two vectors of three lanes.");

pub(crate) static LENGTH: OpDef = OpDef::new("length", &["x"], measure)
    .eval(|e| e.fill(|at, _| norm(at.width(0), |lane| at.real(0, lane))))
    .work(Work::Custom(with_root::<1>))
    .means("The Euclidean length.")
    .range(|_| Some(Range::POSITIVE));

pub(crate) static DISTANCE: OpDef = OpDef::new("distance", &["a", "b"], measure)
    .eval(|e| e.fill(|at, _| norm(at.width(0), |lane| at.real(0, lane) - at.real(1, lane))))
    .flipped(Op::Distance)
    .work(Work::Custom(with_root::<2>))
    .means("The length of `a - b`.")
    .range(|_| Some(Range::POSITIVE));

pub(crate) static NORMALIZE: OpDef = OpDef::new("normalize", &["x"], float_vectors)
    .eval(|e| e.fill(|at, lane| at.real(0, lane) / norm(at.width(0), |lane| at.real(0, lane))))
    .work(Work::Custom(with_root::<2>))
    .approximate()
    .means("The vector of length 1 in the direction of `x`.")
    .domain(&[require(NonZeroVector(0), "the vector is zero")])
    .range(|_| Some(Range::SIGNED_UNIT.or_nan(true)));

pub(crate) static FACE_FORWARD: OpDef = OpDef::new("face_forward", &["normal", "incident", "reference"], float_vectors)
    .eval(|e| e.fill(|at, lane| if dot(at, 1, 2).value < 0.0 { at.real(0, lane) } else { -at.real(0, lane) }))
    .work(Work::Arithmetic(2))
    .calls("faceForward", "faceforward")
    .means("`normal` if `dot(incident, reference)` is negative, and otherwise `-normal`.");

pub(crate) static REFLECT: OpDef = OpDef::new("reflect", &["incident", "normal"], float_vectors)
    .eval(|e| e.fill(|at, lane| at.real(0, lane) - dot(at, 1, 0).map(|cosine| 2.0 * cosine) * at.real(1, lane)))
    .work(Work::Arithmetic(3))
    .means("`incident` mirrored at a surface with a unit `normal`.");

pub(crate) static REFRACT: OpDef = OpDef::new("refract", &["incident", "normal", "ratio"], refraction)
    .eval(|e| {
        e.fill(|at, lane| {
            let (cosine, ratio) = (dot(at, 1, 0), at.real(2, 0));
            let one = ratio.with(1.0);
            match one - ratio * ratio * (one - cosine * cosine) {
                k if k.value < 0.0 => one.with(0.0),
                k => ratio * at.real(0, lane) - (ratio * cosine + k.map(f64::sqrt)) * at.real(1, lane),
            }
        })
    })
    .work(Work::Custom(with_root::<5>))
    .means("`incident` bent at a surface by a `ratio` of refractive indices; zero on total internal reflection.");

pub(crate) static MATMUL: OpDef = OpDef::new("matmul", &["a", "b"], product)
    .eval(matmul)
    .work(Work::Custom(|module, args, result| {
        let inner = module.types.part_count(args[0]).unwrap_or(1);
        Cost { arithmetic: (inner * module.types.lanes(result)) as u32, ..Cost::default() }
    }))
    .spelled(Infix("*", Never))
    .means("The product of two matrices, of a matrix and a column vector, or of a row vector and a matrix.");

pub(crate) static TRANSPOSE: OpDef = OpDef::new("transpose", &["m"], |signature| match signature.args[0] {
    Type::Matrix(scalar, columns, rows) => Some(Type::Matrix(scalar, rows, columns)),
    _ => None,
})
.eval(|e| {
    let Type::Matrix(_, columns, rows) = e.args[0].ty else { return };
    let (columns, rows) = (usize::from(columns), usize::from(rows));
    e.fill(|at, cell| at.get::<u64>(0, cell % columns * rows + cell / columns));
})
.work(Work::Free)
.means("The matrix with rows and columns exchanged.");

pub(crate) static DETERMINANT: OpDef = OpDef::new("determinant", &["m"], |signature| match signature.args[0] {
    Type::Matrix(scalar, columns, rows) if columns == rows => Some(Type::Scalar(scalar)),
    _ => None,
})
.eval(|e| {
    let Type::Matrix(_, size, _) = e.args[0].ty else { return };
    e.fill(|at, _| minor(at, size.into(), 0, 0));
})
.work(Work::Arithmetic(2))
.means("The determinant of a square matrix.");

fn vectors(args: &[Type], accepts: impl Fn(Scalar) -> bool) -> Option<Type> {
    same(args, accepts).filter(|ty| matches!(ty, Type::Vector(..)))
}

fn float_vectors(signature: &Signature) -> Option<Type> {
    vectors(signature.args, Scalar::is_float)
}

fn lane_of(ty: Type) -> Option<Type> {
    ty.scalar().map(Type::Scalar)
}

fn measure(signature: &Signature) -> Option<Type> {
    lane_of(same(signature.args, Scalar::is_float)?)
}

fn refraction(signature: &Signature) -> Option<Type> {
    vectors(&signature.args[..2], Scalar::is_float).filter(|&ty| lane_of(ty) == Some(signature.args[2]))
}

fn product(signature: &Signature) -> Option<Type> {
    let (result, fits) = match *signature.args {
        [Type::Matrix(a, inner, rows), Type::Matrix(b, columns, n)] => {
            (Type::Matrix(a, columns, rows), (a, inner) == (b, n))
        }
        [Type::Matrix(a, inner, rows), Type::Vector(b, n)] => (Type::Vector(a, rows), (a, inner) == (b, n)),
        [Type::Vector(a, inner), Type::Matrix(b, columns, n)] => (Type::Vector(a, columns), (a, inner) == (b, n)),
        _ => return None,
    };
    fits.then_some(result)
}

fn with_root<const PER_LANE: u32>(module: &Module, args: &[Type], _: Type) -> Cost {
    Cost { arithmetic: PER_LANE * module.types.lanes(args[0]) as u32, transcendentals: 1, texture_reads: 0 }
}

fn sum(count: usize, term: impl Fn(usize) -> Real) -> Real {
    (1..count).fold(term(0), |total, index| total + term(index))
}

fn dot(at: Invocation, a: usize, b: usize) -> Real {
    sum(at.width(a), |lane| at.real(a, lane) * at.real(b, lane))
}

fn exact_dot(args: &[Operand], _: usize) -> f64 {
    (0..args[0].bits.len()).map(|lane| args[0].number(lane) * args[1].number(lane)).sum()
}

fn norm(width: usize, lane: impl Fn(usize) -> Real) -> Real {
    if width == 1 { lane(0).map(f64::abs) } else { sum(width, |index| lane(index) * lane(index)).map(f64::sqrt) }
}

fn matmul(batch: &mut Batch) {
    let (inner, rows) = match batch.args[0].ty {
        Type::Matrix(_, columns, rows) => (usize::from(columns), usize::from(rows)),
        row => (row.width().unwrap_or(1).into(), 1),
    };
    batch.fill(|at, cell| sum(inner, |k| at.real(0, k * rows + cell % rows) * at.real(1, cell / rows * inner + k)));
}

/// The determinant of the columns from `column` on, without the rows in the mask `used`.
fn minor(at: Invocation, size: usize, column: usize, used: u32) -> Real {
    let term = |index: usize| {
        let row = (0..size).filter(|row| used & (1 << row) == 0).nth(index).unwrap_or(0);
        let cell = at.real(0, column * size + row);
        let term = if column + 1 == size { cell } else { cell * minor(at, size, column + 1, used | 1 << row) };
        if index.is_multiple_of(2) { term } else { -term }
    };
    sum(size - column, term)
}
