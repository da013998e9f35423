//! Calls: choosing among overloads, and passing `in`, `out` and `inout`.

use smallvec::SmallVec;

use super::builtin::{builtin_names, is_builtin_function};
use super::function::{Direction, Signature};
use super::operand::{Argument, Operand, Place, Values};
use super::scope::Entity;
use super::types::COMMON_TYPE_NAMES;
use super::{Context, Lowered, Reported};
use crate::diagnostic::Diagnostic;
use crate::front::glsl::syntax::ast::{ExprId, Name};
use crate::ir::{Build, Space, Type, Value};
use crate::ops::Op;

/// The most candidates that an error lists.
const MAX_CANDIDATES: usize = 12;

type Ranks = SmallVec<[u8; 8]>;

impl Context<'_> {
    pub(super) fn call(&mut self, callee: Name, sizes: &[Option<ExprId>], ids: &[ExprId]) -> Lowered<Operand> {
        let args = self.arguments(callee, ids);
        self.apply(callee, sizes, ids, args.as_deref().map_err(|reported| *reported))
    }

    #[inline(never)]
    fn apply(
        &mut self,
        callee: Name,
        sizes: &[Option<ExprId>],
        ids: &[ExprId],
        args: Lowered<&[Argument]>,
    ) -> Lowered<Operand> {
        let text = self.text(callee);
        let ty = match self.scopes.get(callee.symbol).map(|binding| (&binding.entity, binding.name)) {
            Some((Entity::Struct(ty), _)) => Some(*ty),
            Some((Entity::Broken, _)) => return Err(Reported),
            Some((Entity::Functions(_), _)) => None,
            Some((_, declared)) => {
                let error = self.stream.error(callee.extent(), format!("`{text}` is a variable here, not a function"));
                return Err(self.report(error.with_label(self.stream.span(declared.extent()), "declared here")));
            }
            None if is_builtin_function(text) => None,
            None => Some(self.builtin_type(callee).ok_or_else(|| {
                let fits = |entity: &Entity| matches!(entity, Entity::Functions(_) | Entity::Struct(_));
                self.unknown(callee, "function", fits, builtin_names().chain(COMMON_TYPE_NAMES))
            })?),
        };
        match ty {
            Some(ty) => self.with_sizes(ty, sizes).and_then(|ty| self.constructor(ty, args?)),
            None if !sizes.is_empty() => {
                Err(self.fail_at(callee.extent(), format!("`{text}` is a function, not a type")))
            }
            None if text == "nonuniformEXT"
                && let [only] = args? =>
            {
                Ok(only.operand.clone())
            }
            None => self.call_function(callee, ids, args?).map(Operand::Value),
        }
    }

    fn call_function(&mut self, callee: Name, ids: &[ExprId], args: &[Argument]) -> Lowered<Value> {
        let is_builtin = is_builtin_function(self.text(callee));
        let own = self.resolve(callee, args)?;
        let outputs: SmallVec<[usize; 4]> = match own {
            Some(at) => {
                (0..args.len()).filter(|&position| self.signatures[at].params[position].1 != Direction::In).collect()
            }
            None if is_builtin => super::usage::builtin_outputs(self.text(callee)).into(),
            None => return Err(self.no_overload(callee, args, Vec::new())),
        };
        outputs.into_iter().filter(|&at| at < args.len()).try_for_each(|at| self.check_writable(&args[at], ids[at]))?;
        self.for_each_choice(args, &mut |this, args| match own {
            Some(at) => this.call_signature(at, args),
            None => this.call_builtin(callee, args),
        })
    }

    fn ranks(&self, signature: &Signature, args: &[Argument]) -> Option<Ranks> {
        (signature.params.len() == args.len()).then_some(())?;
        let rank = |(&(param, direction), arg): (&(Type, Direction), &Argument)| match direction {
            Direction::In => self.conversion_rank(arg.ty, param),
            Direction::Out => self.conversion_rank(param, arg.ty),
            Direction::InOut => (param == arg.ty).then_some(0),
        };
        signature.params.iter().zip(args).map(rank).collect()
    }

    /// The shader's own overload whose every conversion is at least as good as any other's.
    pub(super) fn resolve(&mut self, callee: Name, args: &[Argument]) -> Lowered<Option<usize>> {
        let overloads = self.overloads(callee.symbol).iter();
        let viable: SmallVec<[(usize, Ranks); 2]> =
            overloads.filter_map(|&at| Some((at, self.ranks(&self.signatures[at], args)?))).collect();
        let beats_all = |ranks: &Ranks| viable.iter().all(|(_, other)| ranks.iter().zip(other).all(|(a, b)| a <= b));
        match viable.iter().find(|(_, ranks)| beats_all(ranks)) {
            Some((_, ranks)) if ranks.iter().any(|&rank| rank > 0) && self.builtin_takes_exactly(callee, args) => {
                Ok(None)
            }
            Some((at, _)) => Ok(Some(*at)),
            None if viable.is_empty() => Ok(None),
            None => {
                let error = self.error(format!("this call to `{}` is ambiguous", self.text(callee)));
                let candidates = viable.iter().map(|(at, _)| self.describe(&self.signatures[*at])).collect();
                Err(self.report(with_candidates(error, candidates)))
            }
        }
    }

    fn describe(&self, signature: &Signature) -> String {
        let param = |&(ty, direction): &(Type, Direction)| {
            ["", "out ", "inout "][direction as usize].to_owned() + &self.type_name(ty)
        };
        let params: Vec<String> = signature.params.iter().map(param).collect();
        format!("{} {}({})", self.type_name(signature.result), self.text(signature.name), params.join(", "))
    }

    pub(super) fn no_overload(&mut self, callee: Name, args: &[Argument], builtins: Vec<String>) -> Reported {
        let (name, given) = (self.text(callee), self.type_list(args.iter().map(|arg| arg.ty)));
        let own = || self.overloads(callee.symbol).iter().map(|&at| &self.signatures[at]);
        let mut error = self.error(format!("`{name}` cannot be called with ({given})"));
        if let [only] = own().collect::<Vec<_>>()[..] {
            error = error.with_label(self.stream.span(only.name.extent()), "declared here");
            let misfits =
                only.params.iter().zip(args).filter(|((ty, _), arg)| self.conversion_rank(arg.ty, *ty).is_none());
            for ((ty, _), arg) in misfits.filter(|_| only.params.len() == args.len()) {
                let label = format!("expected `{}`, found `{}`", self.type_name(*ty), self.type_name(arg.ty));
                error = error.with_label(self.stream.span(arg.extent), label);
            }
        }
        let mut error =
            with_candidates(error, own().map(|signature| self.describe(signature)).chain(builtins).collect());
        let is_float = |arg: &Argument| arg.ty.scalar().is_some_and(crate::ir::Scalar::is_float);
        let whole_number =
            args.iter().find(|arg| arg.ty == Type::I32 && (args.iter().any(is_float) || args.len() == 1));
        if let Some(arg) = whole_number
            .filter(|_| !self.version.converts_implicitly() && own().next().is_none() && !self.is_opaque(args[0].ty))
        {
            error = self.with_conversion_advice(error, arg, Type::F32);
        }
        self.report(error)
    }

    pub(super) fn call_signature(&mut self, at: usize, args: &[Argument]) -> Lowered<Value> {
        let Signature { id, name, result, ref params, .. } = self.signatures[at];
        let params = params.clone();
        if self.text(name) == "main" {
            return Err(self.fail("`main` cannot be called"));
        }
        self.signatures[at].first_call.get_or_insert(self.here);
        if let Some(caller) = self.body.signature {
            self.signatures[caller].calls.push((at, self.here));
        }
        let (mut values, mut copies) = (Values::new(), Vec::new());
        for (position, (arg, &(ty, direction))) in args.iter().zip(params.iter()).enumerate() {
            if direction == Direction::In {
                self.pass_in(arg, ty, &mut values)?;
                continue;
            }
            let outputs = args
                .iter()
                .zip(params.iter())
                .enumerate()
                .filter(|(other, (_, param))| *other != position && param.1 != Direction::In);
            let is_alone =
                |pointer| outputs.clone().all(|(_, (other, _))| self.root_of(&other.operand) != Some(pointer));
            values.push(match self.whole_local(&arg.operand, ty).filter(|&pointer| is_alone(pointer)) {
                Some(pointer) => pointer,
                None => {
                    let copy = self.at(arg.extent, |this| this.copy_in(arg, ty, direction))?;
                    copies.push((arg, copy));
                    copy.pointer
                }
            });
        }
        let value = self.emit(Op::Call(id), result, &values).into();
        for (arg, copy) in copies {
            let copy = self.argument(Operand::Place(copy), arg.extent);
            let value = self.coerce(&copy, arg.ty)?;
            self.at(arg.extent, |this| this.write(&arg.operand, value))?;
        }
        Ok(value)
    }

    fn pass_in(&mut self, arg: &Argument, ty: Type, values: &mut Values) -> Lowered<()> {
        if !self.is_opaque(ty) {
            return self.coerce(arg, ty).map(|value| values.push(value));
        }
        if arg.ty != ty {
            let (found, wanted) = (self.module().type_name(arg.ty), self.module().type_name(ty));
            return Err(
                self.fail_at(arg.extent, format!("in WebGPU one function cannot take both `{wanted}` and `{found}`"))
            );
        }
        self.flatten(&arg.operand, values)
    }

    /// The pointer to a whole variable of this function, which the callee can reach in no other way.
    fn whole_local(&self, operand: &Operand, ty: Type) -> Option<Value> {
        let Operand::Place(Place { pointer, swizzle: None, .. }) = *operand else { return None };
        (self.type_of(pointer) == Type::pointer(Space::Function, ty) && self.function().root(pointer) == pointer)
            .then_some(pointer)
    }

    fn root_of(&self, operand: &Operand) -> Option<Value> {
        if let Operand::Place(place) = operand { Some(self.function().root(place.pointer)) } else { None }
    }

    fn copy_in(&mut self, arg: &Argument, ty: Type, direction: Direction) -> Lowered<Place> {
        let text = self.sources.text(self.span());
        let initial = (direction == Direction::InOut).then(|| self.read(&arg.operand)).transpose()?;
        self.remark(|_| {
            format!(
                "`{text}` is copied {} the call",
                if initial.is_some() { "in before and out after" } else { "out after" }
            )
        });
        let words =
            text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').filter(|word| !word.is_empty());
        let mut name: Vec<&str> = words.take(3).collect();
        if name.len() < 2 {
            name.push("copy");
        }
        Ok(self.local_variable(&name.join("_"), ty, initial))
    }
}

fn with_candidates(error: Diagnostic, mut candidates: Vec<String>) -> Diagnostic {
    if candidates.len() > MAX_CANDIDATES {
        let more = candidates.split_off(MAX_CANDIDATES).len();
        candidates.push(format!("and {more} more"));
    }
    match &candidates[..] {
        [] => error,
        [only] => error.with_note(format!("the candidate is {only}")),
        _ => error.with_note(format!("the candidates are\n  {}", candidates.join("\n  "))),
    }
}
