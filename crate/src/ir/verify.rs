//! Checks the invariants of the IR. Whatever passes here can go through every pass and printer.

use rustc_hash::FxHashSet;

use super::{
    Case, Function, Global, GlobalKind, Initializer, InstId, Io, Item, MAX_LANES, MAX_NESTING, Module, RegionId, Space,
    Table, Type, Value,
};
use crate::diagnostic::Diagnostic;
use crate::ops::{self, Op};
use crate::options::Stage;

type Checked<T = ()> = Result<T, String>;

macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

/// The first broken invariant, if any, at the span of what breaks it.
pub fn verify(module: &Module) -> Result<(), Diagnostic> {
    for (_, global) in module.globals.iter() {
        check_global(module, global).map_err(|message| {
            Diagnostic::error(global.span, message).with_note(format!("in `{}`", &module[global.name]))
        })?;
    }
    module.functions.iter().try_for_each(|(_, function)| verify_function(module, function))?;
    let globals = module.globals.iter().map(|(id, _)| Item::Global(id));
    let (name, span) = match module.reachable(globals.chain(module.functions.iter().map(|(id, _)| Item::Function(id))))
    {
        Ok(_) => return Ok(()),
        Err(Item::Global(id)) => (module.globals[id].name, module.globals[id].span),
        Err(Item::Function(id)) => (module.functions[id].name, module.functions[id].span),
    };
    Err(Diagnostic::error(span, format!("`{}` depends on itself, and shaders cannot recurse", &module[name])))
}

/// [`verify`] for one function alone.
pub(crate) fn verify_function(module: &Module, function: &Function) -> Result<(), Diagnostic> {
    let mut checker = Checker { module, function, in_scope: Table::with_length(function.id_bound()), at: None };
    checker.function().map_err(|message| {
        let span = checker.at.map_or(function.span, |id| function[id].span.or(function.span));
        let inst = checker.at.map_or(String::new(), |id| format!(", at %{}", super::Id::index(id)));
        Diagnostic::error(span, message).with_note(format!("in `{}`{inst}", &module[function.name]))
    })
}

fn check_global(module: &Module, global: &Global) -> Checked {
    let (types, stored) = (&module.types, global.ty.pointee().unwrap_or(global.ty));
    let fits = match (&global.kind, global.ty.space()) {
        (GlobalKind::Constant(value), None) => module.constants[*value].ty == global.ty,
        (GlobalKind::Override { .. }, None) => matches!(global.ty, Type::Scalar(_)),
        (GlobalKind::Variable, Some(Space::Private)) => types.is_constructible(stored),
        (GlobalKind::Variable, Some(Space::Workgroup)) => stored != Type::Void && global.init.is_none(),
        (GlobalKind::Resource(_), Some(space)) => space.is_buffer() && stored != Type::Void,
        (GlobalKind::Resource(_), None) => types.is_handle(stored),
        _ => false,
    };
    ensure!(fits, "a global of this kind cannot have the type {}", module.type_name(global.ty));
    ensure!(global.resource().is_some() || types.lanes(stored) <= MAX_LANES, "it holds over {MAX_LANES} scalars");
    if let Some(texture) = global.resource().and_then(|resource| resource.sampler_of) {
        ensure!(module.globals.get(texture).is_some(), "its texture was removed");
    }
    if let Some(init) = &global.init {
        expect(module, initializer_type(module, init)?, stored, "the initial value")?;
    }
    Ok(())
}

fn initializer_type(module: &Module, init: &Initializer) -> Checked<Type> {
    for input in init.inputs() {
        if let Value::Global(id) = input {
            let kind = module.globals.get(id).map(|global| &global.kind);
            let is_known_early = matches!(kind, Some(GlobalKind::Constant(_) | GlobalKind::Override { .. }));
            ensure!(is_known_early, "an initial value can only use constants and overrides");
        }
    }
    if let Some(code) = init.code() {
        for inst in init.insts() {
            let is_pure = inst.op.def().effect == ops::Effect::Pure;
            ensure!(is_pure, "an initial value cannot use `{}`", inst.op.name(module));
            expect(module, ops::result_type(module, code, inst.op, inst.ty, &inst.args)?, inst.ty, "the result")?;
        }
    }
    Ok(init.type_of(module, init.value()))
}

fn expect(module: &Module, found: Type, expected: Type, what: &str) -> Checked {
    ensure!(found == expected, "{what} is {}, not {}", module.type_name(found), module.type_name(expected));
    Ok(())
}

struct Checker<'a> {
    module: &'a Module,
    function: &'a Function,
    in_scope: Table<InstId, bool>,
    at: Option<InstId>,
}

impl Checker<'_> {
    fn function(&mut self) -> Checked {
        let (function, types) = (self.function, &self.module.types);
        ensure!(function.result == Type::Void || types.is_constructible(function.result), "it cannot return its type");
        for &param in function.params() {
            ensure!(
                function[param].ty.pointee().unwrap_or(function[param].ty) != Type::Void,
                "a parameter has no type"
            );
        }
        self.entry_point()?;
        self.set_scope(function.params(), true);
        self.region(function.body(), 0)
    }

    fn entry_point(&self) -> Checked {
        let Some(entry) = &self.function.entry else { return Ok(()) };
        let params = self.function.params();
        ensure!(entry.inputs.len() == params.len(), "each parameter of an entry point needs its input");
        for (&param, &io) in params.iter().zip(&entry.inputs) {
            self.connection(self.function[param].ty, io)?;
        }
        if self.function.result != Type::Void {
            self.connection(self.function.result, entry.output)?;
        }
        self.static_use(&entry.static_use)?;
        let sizes = if entry.stage == Stage::Compute { 1..=3 } else { 0..=0 };
        ensure!(sizes.contains(&entry.workgroup_size.len()), "compute shaders, and only they, have a workgroup size");
        for size in &entry.workgroup_size {
            ensure!(matches!(initializer_type(self.module, size)?, Type::I32 | Type::U32), "a size is an integer");
        }
        Ok(())
    }

    fn static_use(&self, static_use: &super::StaticUse) -> Checked {
        let globals = &self.module.globals;
        for id in static_use.references() {
            ensure!(globals.get(id).is_some(), "it keeps a removed global in use");
            ensure!(globals[id].is_set_by_host(), "only resources and overrides can be kept in use");
        }
        Ok(())
    }

    fn connection(&self, ty: Type, io: Option<Io>) -> Checked {
        let types = &self.module.types;
        let by_members = matches!(ty, Type::Struct(id) if types[id].members.iter().all(|member| member.io.is_some()));
        ensure!(types.is_constructible(ty), "an entry point cannot take {}", self.module.type_name(ty));
        ensure!(io.is_some() || by_members, "an entry point's input or output needs a location or a built-in");
        Ok(())
    }

    fn set_scope(&mut self, values: &[InstId], in_scope: bool) {
        values.iter().for_each(|&id| self.in_scope[id] = in_scope);
    }

    fn region(&mut self, region: RegionId, depth: usize) -> Checked {
        let function = self.function;
        ensure!(depth <= MAX_NESTING, "control flow nests more than {MAX_NESTING} deep");
        ensure!(function[region].last().is_some(), "a region is empty; it needs a terminator");
        for id in function.insts(region) {
            self.at = Some(id);
            let inst = &function[id];
            match (inst.op.is_terminator(), inst.next()) {
                (true, Some(_)) => return Err(format!("`{}` must end its region", inst.op.name(self.module))),
                (false, None) => return Err("this region needs a terminator".to_owned()),
                _ => self.inst(id)?,
            }
            self.control(id, depth)?;
            self.in_scope[id] = inst.ty != Type::Void;
            self.set_scope(inst.results(), true);
        }
        for id in function.insts(region) {
            self.in_scope[id] = false;
            self.set_scope(function[id].results(), false);
        }
        Ok(())
    }

    fn inst(&self, id: InstId) -> Checked {
        let (module, function) = (self.module, self.function);
        let inst = &function[id];
        for &arg in &inst.args {
            match arg {
                Value::Inst(used) => {
                    ensure!(self.in_scope[used], "%{} is not a value in scope", super::Id::index(used))
                }
                Value::Global(used) => ensure!(module.globals.get(used).is_some(), "it uses a removed global"),
                Value::Const(_) => {}
            }
        }
        ensure!(!matches!(inst.op, Op::Param | Op::Result), "a parameter or result is not an instruction");
        expect(module, ops::result_type(module, function, inst.op, inst.ty, &inst.args)?, inst.ty, "the result")?;
        let held = if inst.op == Op::Var { inst.ty.pointee().unwrap_or_default() } else { inst.ty };
        ensure!(module.types.lanes(held) <= MAX_LANES, "it holds over {MAX_LANES} scalars");
        if inst.op.is_terminator() {
            self.terminator(id)?;
        }
        Ok(())
    }

    fn terminator(&self, id: InstId) -> Checked {
        let function = self.function;
        let (inst, region, target) = (&function[id], function.region_of(id), function.target(id));
        let name = inst.op.name(self.module);
        let placed = match (inst.op, target) {
            (Op::Return | Op::Unreachable, _) => true,
            (_, None) => false,
            (Op::Yield, Some(owner)) => function[owner].op == Op::If || function.is_continuing(owner, region),
            (Op::BreakIf, Some(owner)) => function.is_continuing(owner, region),
            _ => true,
        };
        ensure!(placed, "`{name}` cannot end this region");
        if matches!(inst.op, Op::Break | Op::Continue | Op::Return) {
            let mut inner = region;
            while let Some(owner) = function[inner].owner() {
                ensure!(!function.is_continuing(owner, inner), "`{name}` cannot leave a continuing region");
                if Some(owner) == target {
                    break;
                }
                inner = function.region_of(owner);
            }
        }
        match inst.op {
            Op::Return => {
                ensure!(inst.args.len() <= 1, "`return` takes at most one value");
                let returned = inst.args.first().map_or(Type::Void, |&value| self.module.type_of(function, value));
                expect(self.module, returned, function.result, "the returned value")
            }
            _ => self.flows(id),
        }
    }

    fn flows(&self, id: InstId) -> Checked {
        let (inst, function) = (&self.function[id], self.function);
        let expected = function.flows(id).count() + usize::from(inst.op == Op::BreakIf);
        let name = inst.op.name(self.module);
        ensure!(inst.args.len() == expected, "`{name}` takes {expected} operands here, not {}", inst.args.len());
        function.flows(id).try_for_each(|(position, target)| {
            expect(self.module, self.module.type_of(function, inst.args[position]), function[target].ty, "the operand")
        })
    }

    fn control(&mut self, id: InstId, depth: usize) -> Checked {
        let function = self.function;
        let (op, regions) = (function[id].op, function[id].regions());
        match op {
            Op::If | Op::Loop => ensure!(regions.len() == 2, "`{}` has two regions", op.name(self.module)),
            Op::Switch => self.cases(regions)?,
            _ => ensure!(regions.is_empty() && function[id].results().is_empty(), "only control flow has regions"),
        }
        for ty in function.pseudo_insts(id).map(|value| function[value].ty) {
            ensure!(
                self.module.types.is_constructible(ty),
                "{} cannot flow out of a region",
                self.module.type_name(ty)
            );
        }
        if op == Op::Loop {
            self.flows(id)?;
        }
        for &region in regions {
            ensure!(op == Op::Loop || function[region].params().is_empty(), "only a loop's regions have parameters");
            self.set_scope(function[region].params(), true);
            self.region(region, depth + 1)?;
            self.at = Some(id);
        }
        regions.iter().for_each(|&region| self.set_scope(function[region].params(), false));
        Ok(())
    }

    fn cases(&self, regions: &[RegionId]) -> Checked {
        let mut seen = FxHashSet::default();
        for cases in regions.iter().map(|&region| &self.function[region].cases) {
            ensure!(!cases.is_empty(), "a region of a `switch` needs a case");
            ensure!(cases.iter().all(|&case| seen.insert(case)), "a case appears twice");
        }
        ensure!(seen.contains(&Case::Default), "a `switch` needs a default");
        Ok(())
    }
}
