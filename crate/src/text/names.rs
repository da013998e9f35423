//! The spelling of everything that IR text names: items, types, values and constants.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{
    Accesses, Bits, FragmentId, Function, FunctionId, Global, GlobalId, GlobalKind, Id, Initializer, InstId, Length,
    Module, Space, StructId, Table, Type, Value,
};
use crate::ops::Op;
use crate::registry::syntax::is_word;
use crate::registry::{Call, Entry, Node, Stack, literal};

/// Distinct names for the items of one module.
pub(crate) struct Names<'m> {
    pub module: &'m Module,
    core: Stack,
    globals: Table<GlobalId, String>,
    functions: Table<FunctionId, String>,
    struct_names: Table<StructId, String>,
    fragment_names: Table<FragmentId, String>,
    /// Those in use, each after those that it contains.
    pub structs: BTreeSet<StructId>,
    pub fragments: BTreeSet<FragmentId>,
    accesses: OnceCell<Table<GlobalId, Accesses>>,
}

/// Numbers the second and later items of a name: `@f`, `@f.2`.
#[derive(Default)]
struct Numbering<'m>(FxHashMap<&'m str, u32>);

impl<'m> Numbering<'m> {
    fn next(&mut self, name: &'m str) -> String {
        match *self.0.entry(name).and_modify(|count| *count += 1).or_insert(1) {
            1 => format!("@{}", word_or_string(name)),
            count => format!("@{}.{count}", word_or_string(name)),
        }
    }
}

pub(super) fn word_or_string(text: &str) -> std::borrow::Cow<'_, str> {
    if is_word(text) { text.into() } else { format!("{text:?}").into() }
}

impl<'m> Names<'m> {
    pub(crate) fn new(module: &'m Module) -> Self {
        let mut names = Names {
            module,
            core: Stack::default(),
            globals: Table::default(),
            functions: Table::default(),
            struct_names: Table::default(),
            fragment_names: Table::default(),
            structs: BTreeSet::new(),
            fragments: BTreeSet::new(),
            accesses: OnceCell::new(),
        };
        let mut numbering = Numbering::default();
        for (id, global) in module.globals.iter() {
            names.globals[id] = numbering.next(&module[global.name]);
            names.note_type(global.ty);
            global.init.iter().for_each(|init| names.note_initializer(init));
        }
        for (id, function) in module.functions.iter() {
            names.functions[id] = numbering.next(&module[function.name]);
            names.note_function(function);
        }
        names.name_fragments();
        names.name_structs();
        names
    }

    /// What the code shows of a resource's accesses, which its attributes then need not say.
    pub(crate) fn accesses_in_code(&self, id: GlobalId) -> Accesses {
        self.accesses.get_or_init(|| self.module.accesses_in_code())[id]
    }

    fn note_function(&mut self, function: &Function) {
        self.note_type(function.result);
        function.params().iter().for_each(|&param| self.note_type(function[param].ty));
        function.entry.iter().flat_map(|entry| &entry.workgroup_size).for_each(|size| self.note_initializer(size));
        for id in function.walk() {
            self.note_op(function[id].op);
            function.pseudo_insts(id).chain([id]).for_each(|value| self.note_type(function[value].ty));
            function[id].args.iter().for_each(|&arg| self.note_constant(arg));
        }
    }

    fn note_initializer(&mut self, init: &Initializer) {
        for inst in init.insts() {
            self.note_op(inst.op);
            self.note_type(inst.ty);
        }
        init.inputs().for_each(|input| self.note_constant(input));
    }

    fn note_constant(&mut self, value: Value) {
        if let Value::Const(id) = value {
            self.note_type(self.module.constants[id].ty);
        }
    }

    fn note_op(&mut self, op: Op) {
        if let Op::Fragment(id) = op
            && self.fragments.insert(id)
        {
            self.module.fragments[id].steps.iter().for_each(|step| self.note_op(step.op));
        }
    }

    fn note_type(&mut self, ty: Type) {
        let types = &self.module.types;
        match ty.pointee().unwrap_or(ty) {
            Type::Array(id) => self.note_type(types[id].element),
            Type::Struct(id) if self.structs.insert(id) => {
                types[id].members.iter().for_each(|member| self.note_type(member.ty));
            }
            _ => {}
        }
    }

    fn name_fragments(&mut self) {
        let mut taken = FxHashSet::default();
        for &id in &self.fragments {
            let mut name = self.module.fragments[id].name.to_string();
            let is_op = |name: &str| self.core.get(name).is_some_and(|entry| !matches!(entry, Entry::Fragment(_)));
            while is_op(&name) || is_reserved(&name) || !taken.insert(name.clone()) {
                name.push('_');
            }
            self.fragment_names[id] = name;
        }
    }

    fn name_structs(&mut self) {
        let mut numbering = Numbering::default();
        for &id in &self.structs {
            let name = &self.module[self.module.types[id].name];
            let marked = numbering.next(name);
            let is_op = self.core.get(name).is_some() || self.fragments.iter().any(|&id| self.fragment(id) == name);
            let is_plain = marked[1..] == *name && !is_op && !is_reserved(name);
            self.struct_names[id] = if is_plain { name.to_owned() } else { marked };
        }
    }

    pub(crate) fn global(&self, id: GlobalId) -> &str {
        &self.globals[id]
    }

    pub(crate) fn function(&self, id: FunctionId) -> &str {
        &self.functions[id]
    }

    pub(crate) fn fragment(&self, id: FragmentId) -> &str {
        &self.fragment_names[id]
    }

    /// The word that declares a global.
    pub(crate) fn keyword(global: &Global) -> &'static str {
        match (&global.kind, global.ty.space()) {
            (_, Some(space)) => space.name(),
            (GlobalKind::Constant(_), _) => "const",
            (GlobalKind::Override { .. }, _) => "override",
            _ => "handle",
        }
    }

    pub(crate) fn ty(&self, ty: Type) -> String {
        let types = &self.module.types;
        match ty {
            Type::Struct(id) => self.struct_names[id].clone(),
            Type::Array(id) => match (self.ty(types[id].element), types[id].length) {
                (element, Length::Fixed(count)) => format!("array<{element}, {count}>"),
                (element, Length::Override(count)) => format!("array<{element}, {}>", self.global(count)),
                (element, Length::Runtime) => format!("array<{element}>"),
            },
            Type::Pointer(space, _) => match (space, self.ty(ty.pointee().unwrap_or_default())) {
                (Space::Function, held) => format!("ptr<{held}>"),
                (_, held) => format!("ptr<{}, {held}>", space.name()),
            },
            _ => literal::type_name(ty).unwrap_or_else(|| self.module.type_name(ty)),
        }
    }

    /// `%sum.3`, or `%3` for a value without a name.
    pub(crate) fn local(&self, function: &Function, id: InstId) -> String {
        match function[id].name {
            Some(name) => format!("%{}.{}", word_or_string(&self.module[name]), id.index()),
            None => format!("%{}", id.index()),
        }
    }

    /// A global or a constant; a local only by its number.
    pub(crate) fn value(&self, value: Value) -> String {
        match value {
            Value::Inst(id) => format!("%{}", id.index()),
            Value::Global(id) => self.global(id).to_owned(),
            Value::Const(id) => {
                let (constant, mut text) = (&self.module.constants[id], String::new());
                self.write_constant(&mut text, constant.ty, &constant.lanes);
                text
            }
        }
    }

    fn write_constant(&self, text: &mut String, ty: Type, lanes: &[Bits]) {
        let types = &self.module.types;
        if let Type::Scalar(scalar) = ty {
            return text.push_str(&literal::write(scalar, lanes[0]));
        }
        let parts = match ty {
            Type::Vector(..) if lanes.iter().all(|&lane| lane == lanes[0]) => 1,
            _ if lanes.iter().all(|&lane| lane == 0) => 0,
            Type::Matrix(..) => lanes.len(),
            _ => types.part_count(ty).unwrap_or(0),
        };
        let _ = write!(text, "{}(", self.ty(ty));
        let mut rest = lanes;
        for index in 0..parts {
            let part = ty.scalar().map(Type::Scalar).or_else(|| types.part(ty, index)).unwrap_or_default();
            text.push_str(if index == 0 { "" } else { ", " });
            let (own, later) = rest.split_at(types.lanes(part));
            self.write_constant(text, part, own);
            rest = later;
        }
        text.push(')');
    }

    /// How an op is written. `core` has no use for the types.
    pub(crate) fn call(&self, op: Op) -> Call {
        match op {
            Op::Fragment(id) => Call::new(self.fragment(id).to_owned()),
            _ => {
                let node = Node { module: self.module, op, operands: &[], result: Type::Void };
                self.core.serialize(&node).unwrap_or_else(|| Call::new(op.def().name))
            }
        }
    }

    /// `name<type>(operands, parameters)`, with the type only if the op is told it.
    pub(crate) fn invocation(&self, op: Op, ty: Type, operands: impl Iterator<Item = String>) -> String {
        let call = self.call(op);
        let generic = if op.def().declares_type { format!("<{}>", self.ty(ty)) } else { String::new() };
        let parameters = call.parameters.iter().map(|(key, value)| format!("{key} = {value}"));
        format!("{}{generic}({})", call.name, operands.chain(parameters).collect::<Vec<_>>().join(", "))
    }

    pub(crate) fn initializer(&self, init: &Initializer) -> String {
        self.nested(init, init.value())
    }

    fn nested(&self, init: &Initializer, value: Value) -> String {
        match init.definition(value) {
            Some(inst) => self.invocation(inst.op, inst.ty, inst.args.iter().map(|&arg| self.nested(init, arg))),
            None => self.value(value),
        }
    }
}

/// Whether the reader would take a word for something other than a struct or a fragment.
fn is_reserved(word: &str) -> bool {
    super::read::is_type_word(word)
        || literal::WORDS.contains(&word)
        || Space::from_name(word).is_some()
        || ["fn", "call", "comment", "in", "else", "case", "default", "continuing"].contains(&word)
}
