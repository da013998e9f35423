//! The qualifiers that the IR carries for targets that have them: precision, `precise`, and those of memory.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Context;
use super::operand::{Operand, Place};
use crate::front::glsl::syntax::ast::{self, Name};
use crate::front::glsl::syntax::stream::Extent;
use crate::front::glsl::syntax::words::Qualifier;
use crate::ir::{Build, Function, Module, Precision, Qualifiers, Scalar, Type, Value};
use crate::ops::{Effect, Op};

#[derive(Default)]
pub(crate) struct Precisions {
    /// Each precision statement so far: where it holds, and for which scalar or sampler.
    defaults: Vec<(Extent, Type, Option<Precision>)>,
    /// The precisions that have been declared, each with whether it was for integers.
    declared: FxHashSet<(bool, Option<Precision>)>,
}

impl Precisions {
    /// Whether floats, or integers, are declared at several precisions.
    pub(crate) fn are_mixed(&self) -> bool {
        let count = |is_integer: bool| self.declared.iter().filter(|(kind, _)| *kind == is_integer).count();
        count(false) > 1 || count(true) > 1
    }
}

fn precision_named(word: &str) -> Option<Precision> {
    match word {
        "lowp" => Some(Precision::Low),
        "mediump" => Some(Precision::Medium),
        _ => None,
    }
}

impl Context<'_> {
    /// `precision mediump float;`
    pub(super) fn precision_statement(&mut self, precision: Name, ty: Name) {
        let ty = match self.text(ty) {
            "float" => Some(Type::F32),
            "int" => Some(Type::I32),
            name => self.opaque_type(name).and_then(|(ty, _)| self.precision_class(ty)),
        };
        if let Some(ty) = ty {
            let default = (self.scopes.rest(precision.token), ty, precision_named(self.text(precision)));
            self.precisions.defaults.push(default);
        }
    }

    /// The type whose precision statement holds for a type, if it has a precision.
    fn precision_class(&self, ty: Type) -> Option<Type> {
        match self.innermost(ty.pointee().unwrap_or(ty)) {
            texture @ Type::Texture(_) => Some(texture),
            combined if self.is_combination(combined) => self.module().types.part(combined, 0),
            plain => match plain.scalar()? {
                Scalar::F32 => Some(Type::F32),
                Scalar::I32 | Scalar::U32 => Some(Type::I32),
                _ => None,
            },
        }
    }

    /// In desktop OpenGL the words mean nothing.
    fn precision(&mut self, written: &ast::Qualifiers, ty: Type) -> Option<Precision> {
        let class = self.precision_class(ty).filter(|_| self.version.es || self.version.vulkan)?;
        let at = self.here.first;
        let holds = |(extent, ty, _): &&(Extent, Type, _)| *ty == class && (extent.first..=extent.last).contains(&at);
        let precision = match written.words.iter().find(|(qualifier, _)| *qualifier == Qualifier::Precision) {
            Some(&(_, word)) => precision_named(self.text(word)),
            None => self.precisions.defaults.iter().rfind(holds).and_then(|&(_, _, precision)| precision),
        };
        match class {
            // A texture at full precision widens nothing.
            Type::Texture(_) if precision.is_none() => {}
            Type::Texture(texture) => _ = self.precisions.declared.insert((texture.scalar().is_integer(), precision)),
            _ => _ = self.precisions.declared.insert((class == Type::I32, precision)),
        }
        precision
    }

    /// What a declaration of a type asks for.
    pub(super) fn kept_qualifiers(&mut self, written: &ast::Qualifiers, ty: Type) -> Qualifiers {
        let precision = self.precision(written, ty);
        let has = |wanted: &str| written.words.iter().any(|&(_, word)| self.text(word) == wanted);
        Qualifiers {
            precise: has("precise"),
            precision,
            coherent: has("coherent"),
            volatile: has("volatile"),
            restrict: has("restrict"),
        }
    }

    /// Those of a member. The stages of a pair share struct types, though not their default precisions.
    pub(super) fn member_qualifiers(&mut self, written: &ast::Qualifiers, ty: Type) -> Qualifiers {
        let Qualifiers { precise, precision, .. } = self.kept_qualifiers(written, ty);
        Qualifiers { precise, precision: precision.filter(|_| !self.program.is_pair), ..Qualifiers::default() }
    }

    /// Gives a variable, or each of its parts, the qualifiers of its declaration.
    pub(super) fn apply_qualifiers(&mut self, operand: &Operand, written: &ast::Qualifiers) {
        let value = match operand {
            Operand::Value(value) | Operand::Place(Place { pointer: value, .. }) => *value,
            Operand::Parts(_, parts) => return parts.iter().for_each(|part| self.apply_qualifiers(part, written)),
            Operand::Choice(..) => return,
        };
        let mut qualifiers = self.kept_qualifiers(written, self.type_of(value));
        match value {
            Value::Inst(id) => {
                self.body.function[id].qualifiers = Qualifiers {
                    precise: qualifiers.precise,
                    precision: qualifiers.precision,
                    ..Qualifiers::default()
                };
            }
            Value::Global(id) => {
                // The other stage, a block's member or a redeclaration may have asked for more.
                let earlier = &mut self.program.module.globals[id].qualifiers;
                qualifiers.precise |= earlier.precise;
                qualifiers.coherent |= earlier.coherent;
                qualifiers.volatile |= earlier.volatile;
                *earlier = qualifiers;
            }
            Value::Const(_) => {}
        }
    }

    /// `precise gl_Position;`
    pub(super) fn make_precise(&mut self, operand: &Operand) {
        match operand {
            Operand::Place(Place { pointer: Value::Global(id), .. }) => {
                self.program.module.globals[*id].qualifiers.precise = true;
            }
            Operand::Parts(_, parts) => parts.iter().for_each(|part| self.make_precise(part)),
            _ => {}
        }
    }

    /// A buffer is as coherent and as volatile as any of its members.
    pub(super) fn apply_block_qualifiers(&mut self, whole: &Operand, block: &ast::InterfaceBlock) {
        for member in &block.members {
            self.apply_qualifiers(whole, &member.qualifiers);
        }
        self.apply_qualifiers(whole, &block.qualifiers);
    }
}

/// Marks the arithmetic and the variables that contribute to anything `precise`. As in GLSL, that stops at the
/// function's own border: a callee is not changed by what its caller does with the result.
pub(super) fn spread_precise(module: &Module, function: &mut Function) {
    let mut pending: Vec<Value> = Vec::new();
    pending.extend(function.definitions().filter(|&id| function[id].qualifiers.precise).map(Value::Inst));
    for inst in function.walk().map(|id| &function[id]) {
        match inst.op {
            Op::Store if is_precise_place(module, function, inst.args[0]) => pending.push(inst.args[1]),
            Op::Return if function.qualifiers.precise => pending.extend(&inst.args),
            _ => {}
        }
    }
    if pending.is_empty() {
        return;
    }
    // What flows into each variable, parameter and result.
    let mut sources: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
    for id in function.walk() {
        let inst = &function[id];
        if inst.op == Op::Store {
            sources.entry(function.root(inst.args[0])).or_default().push(inst.args[1]);
        } else if inst.op == Op::Loop || inst.op.is_terminator() {
            for (position, target) in function.flows(id) {
                sources.entry(target.into()).or_default().extend(inst.args.get(position));
            }
        }
    }
    let mut seen = FxHashSet::default();
    while let Some(value) = pending.pop() {
        pending.extend(sources.remove(&value).unwrap_or_default());
        let Some(id) = value.inst().filter(|&id| seen.insert(id)) else { continue };
        let inst = &mut function[id];
        if inst.ty.pointee().unwrap_or(inst.ty).scalar().is_some_and(|scalar| !scalar.is_float()) {
            continue;
        }
        let def = inst.op.def();
        let computes = def.effect == Effect::Pure && !def.rearranges() && inst.ty.space().is_none();
        inst.qualifiers.precise |= computes || inst.op == Op::Var;
        pending.extend(&inst.args);
    }
}

/// Whether a pointer leads into a `precise` global or member.
fn is_precise_place(module: &Module, function: &Function, mut pointer: Value) -> bool {
    while let Some(step) = pointer.inst().map(|id| &function[id]).filter(|step| step.op == Op::Access) {
        if let Some(Type::Struct(owner)) = module.type_of(function, step.args[0]).pointee()
            && module.as_index(step.args[1]).is_some_and(|index| module.types[owner].members[index].qualifiers.precise)
        {
            return true;
        }
        pointer = step.args[0];
    }
    matches!(pointer, Value::Global(id) if module.globals[id].qualifiers.precise)
}
