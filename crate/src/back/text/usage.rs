//! What a program names, and how often.

use rustc_hash::FxHashSet;

use crate::back::restructure::{FunctionTree, Kind, Program, Tree};
use crate::ir::{FunctionId, GlobalId, Module, StructId, Table, Type};
use crate::ops::Op;

#[derive(Default)]
pub(crate) struct Usage {
    pub globals: Table<GlobalId, u32>,
    pub functions: Table<FunctionId, u32>,
    pub structs: Table<StructId, u32>,
    /// The structs that the host sees, in a buffer.
    pub shared: Table<StructId, bool>,
    /// Every type of a value or variable, and their parts; pointers aside.
    pub types: FxHashSet<Type>,
    pub ops: FxHashSet<Op>,
}

impl Usage {
    pub(crate) fn of(module: &Module, program: &Program) -> Self {
        let mut usage = Usage::default();
        for (id, value) in &program.globals {
            let global = &module.globals[*id];
            let references = value.iter().flat_map(|value| &value.tree.nodes);
            references.for_each(|node| usage.node(module, node.kind, node.ty));
            usage.ty(module, global.ty);
            if global.resource().is_some() {
                usage.share(module, global.ty.pointee().unwrap_or(global.ty));
            }
        }
        program.tables.iter().for_each(|(_, value)| usage.tree(module, &value.tree));
        for FunctionTree { id, tree, workgroup_size, .. } in &program.functions {
            usage.tree(module, tree);
            usage.ty(module, module.functions[*id].result);
            workgroup_size.iter().flatten().for_each(|size| usage.tree(module, &size.tree));
        }
        if module.is_library() {
            usage.public_structs(module);
        }
        usage
    }

    /// A library keeps the structs that only its users name. Of several with one name, the others are earlier forms.
    fn public_structs(&mut self, module: &Module) {
        let used = module.types.structs().filter(|(id, _)| self.structs[*id] > 0);
        let mut names: FxHashSet<_> = used.map(|(_, definition)| definition.name).collect();
        for (id, definition) in module.types.structs() {
            let is_plain = definition.members.iter().all(|member| !module.types.is_handle(member.ty));
            if is_plain && self.structs[id] == 0 && names.insert(definition.name) {
                self.ty(module, Type::Struct(id));
            }
        }
    }

    fn tree(&mut self, module: &Module, tree: &Tree) {
        tree.nodes.iter().for_each(|node| self.node(module, node.kind, node.ty));
        tree.locals.iter().for_each(|local| self.ty(module, local.ty));
    }

    fn node(&mut self, module: &Module, kind: Kind, ty: Type) {
        match kind {
            Kind::Global(id) => self.globals[id] += 1,
            Kind::Op(Op::Call(id)) => self.functions[id] += 1,
            Kind::Local(_) | Kind::Part(_) | Kind::Index | Kind::Op(Op::Swizzle(_)) => {}
            Kind::Op(op) => {
                self.ops.insert(op);
                self.ty(module, ty);
            }
            _ => self.ty(module, ty),
        }
    }

    fn ty(&mut self, module: &Module, ty: Type) {
        let ty = ty.pointee().unwrap_or(ty);
        if let Type::Struct(id) = ty {
            self.structs[id] += 1;
        }
        match ty {
            _ if !self.types.insert(ty) => {}
            Type::Struct(id) => module.types[id].members.iter().for_each(|member| self.ty(module, member.ty)),
            Type::Array(id) => self.ty(module, module.types[id].element),
            _ => {}
        }
    }

    fn share(&mut self, module: &Module, ty: Type) {
        match ty {
            Type::Struct(id) if !std::mem::replace(&mut self.shared[id], true) => {
                module.types[id].members.iter().for_each(|member| self.share(module, member.ty));
            }
            Type::Array(id) => self.share(module, module.types[id].element),
            _ => {}
        }
    }

    pub(crate) fn has_scalar(&self, scalar: crate::ir::Scalar) -> bool {
        self.types.iter().any(|ty| ty.scalar() == Some(scalar))
    }
}
