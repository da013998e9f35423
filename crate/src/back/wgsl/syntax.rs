//! Where WGSL's statements and operators differ from GLSL's.

use super::Wgsl;
use crate::back::restructure::{Block, Expr, Kind, Local, Loop, Storage};
use crate::back::text::{Language, Precedence, Printer, Typing};
use crate::ir::{Bits, Case, GlobalId, Scalar, Type};
use crate::ops::{Effect, Op, Spelling};

impl Language for Wgsl {
    const IS_C_LIKE: bool = false;

    fn ty(printer: &mut Printer<Self>, ty: Type) {
        printer.alias_or_type(ty);
    }

    fn literal(printer: &mut Printer<Self>, scalar: Scalar, bits: Bits, typing: Typing) {
        printer.number(scalar, bits, typing);
    }

    fn suffix(scalar: Scalar, typing: Typing) -> &'static str {
        match (scalar, typing) {
            (Scalar::Bool, _) | (_, Typing::Given) | (Scalar::I32 | Scalar::F32, Typing::Inferred) => "",
            (Scalar::I32, _) => "i",
            (Scalar::U32, _) => "u",
            (Scalar::F32, _) => "f",
            (Scalar::F16, _) => "h",
            (Scalar::F64, _) => "lf",
        }
    }

    fn zero(printer: &mut Printer<Self>, ty: Type) {
        printer.ty(ty);
        printer.put("()");
    }

    fn local(printer: &mut Printer<Self>, local: Local) {
        if printer.tree[local].ty.space().is_some() {
            printer.put("*");
        }
        printer.page.put(&printer.locals[local]);
    }

    fn global(printer: &mut Printer<Self>, id: GlobalId) {
        printer.note_reference(crate::ir::Item::Global(id));
        printer.page.put(printer.names.global(id));
    }

    fn operation(printer: &mut Printer<Self>, expr: Expr, op: Op) {
        printer.apply(expr, op);
    }

    fn precedence(printer: &Printer<Self>, expr: Expr) -> Precedence {
        match printer.tree[expr].kind {
            Kind::Local(local) if printer.tree[local].ty.space().is_some() => Precedence::Prefix,
            Kind::Op(op) => match op.def().wgsl {
                Spelling::Infix(symbol, _) => Precedence::of_infix(symbol),
                Spelling::Prefix(_) => Precedence::Prefix,
                _ => Precedence::Primary,
            },
            _ => Precedence::Primary,
        }
    }

    /// WGSL orders only some of its operators.
    fn takes(outer: Precedence, inner: Precedence, is_left: bool) -> bool {
        let chains = is_left && inner == outer;
        match outer {
            Precedence::Or | Precedence::And => chains || inner >= Precedence::Equality,
            Precedence::BitOr | Precedence::BitXor | Precedence::BitAnd => chains || inner >= Precedence::Prefix,
            Precedence::Equality | Precedence::Order => inner >= Precedence::Shift,
            Precedence::Shift => inner >= Precedence::Prefix,
            _ => chains || inner > outer,
        }
    }

    fn assigned() -> Typing {
        Typing::Given
    }

    fn declaration(printer: &mut Printer<Self>, local: Local, value: Option<Expr>) {
        if let Storage::Constant(value) = printer.tree[local].storage {
            return printer.local_constant(local, value);
        }
        printer.put(if printer.tree[local].is_mutable { "var " } else { "let " });
        printer.page.put(&printer.locals[local]);
        match value.filter(|&value| printer.tree[value].kind != Kind::Zero || !printer.tree[local].is_mutable) {
            Some(value) => {
                printer.put(" = ");
                printer.expression(value, Typing::Inferred);
            }
            // WGSL zeroes a variable on every trip, but Chromium on Vulkan does so only if it has an initialiser.
            None if printer.loops > 0 => {
                printer.put(" = ");
                match printer.tree[local].ty {
                    Type::Scalar(scalar) => printer.number(scalar, 0, Typing::Inferred),
                    ty => Self::zero(printer, ty),
                }
            }
            None => {
                printer.put(": ");
                printer.ty(printer.tree[local].ty);
            }
        }
    }

    fn evaluation(printer: &mut Printer<Self>, expr: Expr) {
        let node = printer.tree[expr];
        let stands_alone =
            matches!(node.kind, Kind::Op(op) if matches!(op.def().effect, Effect::Calls | Effect::Writes));
        if node.ty != Type::Void && !stands_alone {
            printer.put("_ = ");
        }
        printer.expression(expr, Typing::Inferred);
    }

    fn switch(printer: &mut Printer<Self>, selector: Expr, cases: &[(Vec<Case>, Block)]) {
        let scalar = printer.tree[selector].ty.scalar().unwrap_or(Scalar::I32);
        let typing = if printer.is_minified() { Typing::Given } else { Typing::Inferred };
        printer.condition(selector);
        printer.put(" ");
        printer.braces(false, |printer| {
            for (selectors, block) in cases {
                printer.put(if selectors[..] == [Case::Default] { "" } else { "case " });
                printer.list(selectors, |printer, case| match case {
                    Case::Value(bits) => printer.number(scalar, (*bits).into(), typing),
                    Case::Default => printer.put("default"),
                });
                printer.put(if printer.is_minified() { "" } else { ": " });
                printer.block(*block);
                printer.page.end_line();
            }
        });
    }

    fn other_loop(printer: &mut Printer<Self>, repeated: &Loop) {
        let has_continuing = !printer.tree.is_empty(repeated.continuing) || repeated.break_if.is_some();
        printer.put("loop ");
        printer.braces(printer.tree.is_empty(repeated.body) && !has_continuing, |printer| {
            printer.statements(repeated.body);
            if has_continuing {
                printer.put("continuing ");
                printer.braces(false, |printer| printer.continuing(repeated));
                printer.page.end_line();
            }
        });
    }
}

impl Printer<'_, Wgsl> {
    fn local_constant(&mut self, local: Local, value: Expr) {
        self.page.format(format_args!("const {}", self.locals[local]));
        // Without a type a scalar may be abstract, and arithmetic on it would be done in 64 bits.
        if let ty @ Type::Scalar(_) = self.tree[local].ty {
            self.put(": ");
            self.ty(ty);
        }
        self.put(" = ");
        self.expression(value, Typing::Inferred);
    }

    fn continuing(&mut self, repeated: &Loop) {
        self.statements(repeated.continuing);
        if let Some(test) = repeated.break_if {
            self.put("break if");
            self.condition(test);
            self.page.line(";");
        }
    }
}
