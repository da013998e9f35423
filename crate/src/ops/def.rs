//! The form of one entry of the op table.

use serde::Serialize;

use super::domain::Requirement;
use super::range::RangeRule;
use super::{Batch, Op, Signature};
use crate::ir::{Module, Type};

/// What an op does besides giving a value, and so how freely it can move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Its operands alone decide its result, and it is safe to run anywhere.
    Pure,
    /// Each run makes a new variable.
    Declares,
    /// Reads through its first operand, which may be memory that nothing writes.
    Reads,
    /// Writes through its first operand, and perhaps reads.
    Writes,
    /// Needs its neighbours in the quad: it can be merged or removed, but never moves into a branch.
    Derivative,
    /// Depends on which invocations run it: it can be removed, but not moved or merged across control flow.
    Subgroup,
    /// Waits for the workgroup; shared memory may have changed after it. It never moves.
    Barrier,
    /// Orders accesses to shared memory, which may have changed after it. It waits for nobody, and never moves.
    Fence,
    /// Drops the fragment's outputs and later writes. The invocation goes on.
    Discards,
    /// Whatever the callee does.
    Calls,
    /// Owns regions.
    Control,
    /// Ends a region.
    Terminator,
    /// A parameter, a result or a comment: nothing runs.
    None,
}

/// When an op without effects may run on paths that used to skip it.
///
/// The IR defines every division and index, but GLSL, HLSL and MSL do not, and a branch may be their guard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Speculation {
    Safe,
    /// If the operand at this position is a constant.
    IfConstant(usize),
    /// The same, or if it works on floats.
    IfFloatOrConstant(usize),
    Never,
}

/// Which operands of a vector op a target takes as scalars. Any other has to be splatted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Broadcast {
    Never,
    Any,
    /// The operands at these positions, all of them or none.
    Together(&'static [usize]),
}

/// How a target language writes an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spelling {
    Infix(&'static str, Broadcast),
    Prefix(&'static str),
    /// A function of the operands in order.
    Call(&'static str, Broadcast),
    /// An operator for scalars and a function for vectors.
    Operator {
        scalar: &'static str,
        vector: &'static str,
    },
    /// A function whose operands or result differ from the op's; the printer adapts them.
    Adapted(&'static str),
    /// The language's own syntax.
    Syntax,
    /// The language has nothing like it.
    Missing,
}

impl Spelling {
    pub(crate) const fn call(name: &'static str) -> Spelling {
        Spelling::Call(name, Broadcast::Never)
    }

    /// The function's name, if it is spelled as one.
    pub(crate) fn name(self) -> Option<&'static str> {
        if let Spelling::Call(name, _) | Spelling::Adapted(name) = self { Some(name) } else { None }
    }
}

/// What an op costs.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Work {
    Free,
    /// This many simple operations for each scalar of its widest operand or result.
    Arithmetic(u32),
    /// One slow operation for each scalar of its result.
    Transcendental,
    TextureRead,
    Custom(fn(&Module, &[Type], Type) -> Cost),
}

/// A static count of scalar operations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify), tsify(rename = "OpCost"))]
#[serde(rename_all = "camelCase")]
pub struct Cost {
    /// Additions, multiplications and their like, one for each lane.
    pub arithmetic: u32,
    /// Sines, powers, roots and their like.
    pub transcendentals: u32,
    /// Samples and loads.
    pub texture_reads: u32,
}

impl Cost {
    /// One figure to compare by: a transcendental counts as 4 simple operations, a texture read as 16.
    pub(crate) fn weight(self) -> u32 {
        self.arithmetic + 4 * self.transcendentals + 16 * self.texture_reads
    }
}

impl std::ops::AddAssign for Cost {
    fn add_assign(&mut self, other: Cost) {
        self.arithmetic += other.arithmetic;
        self.transcendentals += other.transcendentals;
        self.texture_reads += other.texture_reads;
    }
}

/// The cost of one op on operands of these types. A call costs nothing by itself.
pub(crate) fn cost(module: &Module, op: Op, args: &[Type], result: Type) -> Cost {
    let scalars = |ty: Type| module.types.lanes(ty) as u32;
    match (op, op.def().work) {
        (Op::Fragment(id), _) => super::fragment::cost(module, id, args),
        (_, Work::Free) => Cost::default(),
        (_, Work::Arithmetic(each)) => Cost {
            arithmetic: each * args.iter().map(|&ty| scalars(ty)).fold(scalars(result), u32::max),
            ..Cost::default()
        },
        (_, Work::Transcendental) => Cost { transcendentals: scalars(result), ..Cost::default() },
        (_, Work::TextureRead) => Cost { texture_reads: 1, ..Cost::default() },
        (_, Work::Custom(count)) => count(module, args, result),
    }
}

pub(super) type TypeRule = fn(&Signature) -> Option<Type>;

/// Everything about one op.
#[derive(Debug)]
#[non_exhaustive]
pub struct OpDef {
    /// Its name in IR text and rules.
    pub name: &'static str,
    /// What it does, in a sentence for the op reference.
    pub meaning: &'static str,
    /// A name that ends in `?` is optional, and one that ends in `…` takes any number.
    pub params: &'static [&'static str],
    pub(crate) effect: Effect,
    /// What its operands have to meet for every target to agree on the result.
    pub(crate) domain: &'static [Requirement],
    pub(crate) speculation: Speculation,
    pub(crate) range: RangeRule,
    /// See [`Op::is_lanewise`].
    pub(crate) lanewise: bool,
    /// See [`Op::is_portable`].
    pub(crate) portable: bool,
    /// Its result type is given with it, as in `construct`, and does not follow from its operands.
    pub(crate) declares_type: bool,
    /// The op that gives the same with the two operands swapped: itself, if it commutes.
    pub(crate) flipped: Option<Op>,
    /// For an atomic or a subgroup reduction: the op that combines the values.
    pub(crate) combiner: Option<Op>,
    pub(crate) work: Work,
    pub(crate) wgsl: Spelling,
    pub(crate) glsl: Spelling,
    /// What GLSL does where it lacks the op, or defines it for fewer operands.
    pub(crate) polyfills: &'static [super::polyfill::Polyfill],
    /// Whether GLSL ES 3.00 has the op or what its polyfills need.
    pub(crate) is_in_glsl_es: bool,
    pub(super) rule: TypeRule,
    /// Pure ops on data have one. The rest need the interpreter's state.
    pub(super) eval: Option<fn(&mut Batch)>,
}

impl OpDef {
    /// A pure op at one operation a lane, which both targets call by its name.
    pub(super) const fn new(name: &'static str, params: &'static [&'static str], rule: TypeRule) -> Self {
        OpDef {
            name,
            params,
            meaning: "",
            effect: Effect::Pure,
            domain: &[],
            speculation: Speculation::Safe,
            range: |_| None,
            lanewise: false,
            portable: true,
            declares_type: false,
            flipped: None,
            combiner: None,
            work: Work::Arithmetic(1),
            wgsl: Spelling::call(name),
            glsl: Spelling::call(name),
            polyfills: &[],
            is_in_glsl_es: true,
            rule,
            eval: None,
        }
    }

    pub(super) const fn means(self, meaning: &'static str) -> Self {
        OpDef { meaning, ..self }
    }

    pub(super) const fn domain(self, domain: &'static [Requirement]) -> Self {
        OpDef { domain, ..self }
    }

    pub(super) const fn speculation(self, speculation: Speculation) -> Self {
        OpDef { speculation, ..self }
    }

    pub(super) const fn range(self, range: RangeRule) -> Self {
        OpDef { range, ..self }
    }

    pub(super) const fn eval(self, eval: fn(&mut Batch)) -> Self {
        OpDef { eval: Some(eval), ..self }
    }

    /// A lane-wise op and its evaluation.
    pub(super) const fn lanes(self, eval: fn(&mut Batch)) -> Self {
        OpDef { lanewise: true, ..self.eval(eval) }
    }

    pub(super) const fn effect(self, effect: Effect) -> Self {
        OpDef { effect, ..self }
    }

    pub(super) const fn work(self, work: Work) -> Self {
        OpDef { work, ..self }
    }

    /// Every GPU approximates it in its own way.
    pub(super) const fn approximate(self) -> Self {
        OpDef { portable: false, ..self }
    }

    pub(super) const fn transcendental(self) -> Self {
        self.approximate().work(Work::Transcendental)
    }

    pub(super) const fn typed(self) -> Self {
        OpDef { declares_type: true, ..self }
    }

    pub(super) const fn flipped(self, twin: Op) -> Self {
        OpDef { flipped: Some(twin), ..self }
    }

    pub(super) const fn combiner(self, op: Op) -> Self {
        OpDef { combiner: Some(op), ..self }
    }

    pub(super) const fn wgsl(self, wgsl: Spelling) -> Self {
        OpDef { wgsl, ..self }
    }

    pub(super) const fn glsl(self, glsl: Spelling) -> Self {
        OpDef { glsl, ..self }
    }

    pub(super) const fn polyfills(self, polyfills: &'static [super::polyfill::Polyfill]) -> Self {
        OpDef { polyfills, ..self }
    }

    pub(super) const fn not_in_glsl_es(self) -> Self {
        OpDef { is_in_glsl_es: false, ..self }
    }

    pub(super) const fn spelled(self, both: Spelling) -> Self {
        self.wgsl(both).glsl(both)
    }

    pub(super) const fn calls(self, wgsl: &'static str, glsl: &'static str) -> Self {
        self.wgsl(Spelling::call(wgsl)).glsl(Spelling::call(glsl))
    }

    /// Free, and written in each language's own syntax.
    pub(super) const fn syntax(self) -> Self {
        self.spelled(Spelling::Syntax).work(Work::Free)
    }

    /// Whether it only moves its operands' bits around.
    pub(crate) fn rearranges(&self) -> bool {
        self.eval.is_some() && matches!(self.work, Work::Free)
    }

    /// Whether it takes this many operands.
    pub(crate) fn accepts_count(&self, count: usize) -> bool {
        let required = self.params.iter().filter(|param| !param.ends_with(['?', '…'])).count();
        count >= required && (count <= self.params.len() || self.params.last().is_some_and(|last| last.ends_with('…')))
    }
}
