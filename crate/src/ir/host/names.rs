//! A name that the host knows can be that of a built-in function, which it then hides: an entry point `select`, a
//! uniform `distance`. Bringing that function in would force the printer to rename what the host asks for.

use crate::ir::{Function, Global, Module, Symbol, Type};
use crate::ops::{Op, Spelling};

impl Module {
    /// Whether WGSL or GLSL writes this op with a name that the host knows.
    pub(crate) fn is_hidden_by_host(&self, op: Op) -> bool {
        let is_hidden = |spelling: Spelling| match spelling {
            Spelling::Call(name, _) | Spelling::Adapted(name) => self.is_host_name(name),
            _ => false,
        };
        is_hidden(op.def().wgsl) || is_hidden(op.def().glsl)
    }

    /// Whether the host knows a name that some output declares outside every function.
    pub(crate) fn is_host_name(&self, name: &str) -> bool {
        let Some(name) = self.find_symbol(name) else { return false };
        let is_library = self.is_library();
        let in_global = |global: &Global| {
            let exposes_members = global.resource().is_some_and(|resource| resource.anonymous);
            let is_public = is_library || global.is_set_by_host();
            (is_public && global.name == name) || (exposes_members && self.has_member(global.ty, name))
        };
        let in_function = |function: &Function| match function.entry {
            Some(_) => function.name == name || self.has_stage_variable(function, name),
            None => is_library && function.name == name,
        };
        self.globals.iter().any(|(_, global)| in_global(global))
            || self.functions.iter().any(|(_, function)| in_function(function))
    }

    /// GLSL declares inputs and outputs as globals, and WebGL finds them by name.
    fn has_stage_variable(&self, function: &Function, name: Symbol) -> bool {
        let mut params = function.params().iter().map(|&param| &function[param]);
        params.any(|param| param.name == Some(name) || self.has_member(param.ty, name))
            || self.has_member(function.result, name)
            || function.entry.iter().any(|entry| entry.output_name == Some(name))
    }

    fn has_member(&self, ty: Type, name: Symbol) -> bool {
        let Type::Struct(id) = ty.pointee().unwrap_or(ty) else { return false };
        self.types[id].members.iter().any(|member| member.name == name)
    }
}
