//! Where GLSL's statements and operators differ from WGSL's.

use super::Glsl;
use crate::back::restructure::{Block, Expr, Kind, Local, Loop, Stmt, Storage};
use crate::back::text::{Language, Precedence, Printer, Typing};
use crate::ir::{Bits, Case, GlobalId, Scalar, Type};
use crate::ops::Op;

impl Language for Glsl {
    const IS_C_LIKE: bool = true;

    fn ty(printer: &mut Printer<Self>, ty: Type) {
        printer.spell_type(ty);
    }

    fn literal(printer: &mut Printer<Self>, scalar: Scalar, bits: Bits, typing: Typing) {
        printer.number(scalar, bits, typing);
    }

    fn suffix(scalar: Scalar, _: Typing) -> &'static str {
        match scalar {
            Scalar::U32 => "u",
            Scalar::F16 => "hf",
            Scalar::F64 => "lf",
            Scalar::Bool | Scalar::I32 | Scalar::F32 => "",
        }
    }

    fn zero(printer: &mut Printer<Self>, ty: Type) {
        printer.zero_value(ty);
    }

    fn local(printer: &mut Printer<Self>, local: Local) {
        printer.page.put(&printer.locals[local]);
    }

    fn global(printer: &mut Printer<Self>, id: GlobalId) {
        printer.page.put(printer.names.global(id));
    }

    fn member(printer: &mut Printer<Self>, base: Expr, index: usize) -> bool {
        let Kind::Global(id) = printer.tree[base].kind else { return false };
        printer.language.exposed.get(&id).map(|names| printer.page.put(&names[index])).is_some()
    }

    fn operation(printer: &mut Printer<Self>, expr: Expr, op: Op) {
        printer.apply(expr, op);
    }

    fn precedence(printer: &Printer<Self>, expr: Expr) -> Precedence {
        printer.operator_precedence(expr)
    }

    fn takes(outer: Precedence, inner: Precedence, is_left: bool) -> bool {
        inner > outer || (is_left && inner == outer)
    }

    fn assigned() -> Typing {
        Typing::Inferred
    }

    fn declaration(printer: &mut Printer<Self>, local: Local, value: Option<Expr>) {
        let (variable, name) = (&printer.tree[local], printer.locals[local].clone());
        if matches!(variable.storage, Storage::Constant(_)) {
            printer.put("const ");
        } else {
            printer.precise(variable.qualifiers);
        }
        printer.precision(variable.ty, variable.qualifiers);
        printer.declarator(variable.ty, &name);
        match value {
            Some(value) if printer.tree[value].kind != Kind::Zero => {
                printer.put(" = ");
                printer.expression(value, Typing::Inferred);
            }
            None if !variable.is_zeroed => {}
            _ => printer.zero_initializer(variable.ty),
        }
    }

    fn evaluation(printer: &mut Printer<Self>, expr: Expr) {
        printer.expression(expr, Typing::Inferred);
    }

    fn switch(printer: &mut Printer<Self>, selector: Expr, cases: &[(Vec<Case>, Block)]) {
        let scalar = printer.tree[selector].ty.scalar().unwrap_or(Scalar::I32);
        printer.condition(selector);
        printer.put(" ");
        printer.braces(false, |printer| {
            for (selectors, block) in cases {
                for case in selectors {
                    printer.put(if *case == Case::Default { "default" } else { "case " });
                    if let Case::Value(bits) = *case {
                        printer.number(scalar, bits.into(), Typing::Inferred);
                    }
                    printer.put(": ");
                }
                printer.case(*block);
            }
        });
    }

    fn other_loop(printer: &mut Printer<Self>, repeated: &Loop) {
        let Some(test) = repeated.break_if else {
            printer.put("while (true)");
            return printer.body(repeated.body, false);
        };
        printer.put("do ");
        printer.block(repeated.body);
        printer.put(" while (");
        match printer.tree[test].kind {
            Kind::Op(Op::Not) => printer.expression(printer.tree.operands(test)[0], Typing::Inferred),
            _ => printer.prefix("!", test),
        }
        printer.put(");");
    }
}

impl Printer<'_, Glsl> {
    fn case(&mut self, block: Block) {
        let content = |printer: &mut Self| {
            printer.statements(block);
            if printer.tree.exits_of(&printer.tree[block].list).falls {
                printer.page.line("break;");
            }
        };
        if self.is_minified() && !self.tree[block].list.iter().any(|it| matches!(it.kind, Stmt::Declare(..))) {
            return content(self);
        }
        self.braces(false, content);
        self.page.end_line();
    }
}
