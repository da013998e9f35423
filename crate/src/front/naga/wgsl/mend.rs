//! Mends what naga makes of valid WGSL and then refuses itself.

use naga::{Arena, Block, Expression, Function, GatherMode, Literal, Module, Scalar, Statement};
use rustc_hash::FxHashSet;

use super::tokens::Tokens;

/// Fails with the name of a function that can reach its end without returning its value.
pub(crate) fn mend(module: &mut Module) -> Result<(), String> {
    let constants: Vec<_> =
        module.constants.iter().map(|(_, item)| module.global_expressions[item.init].clone()).collect();
    let helpers = module.functions.iter_mut().map(|(_, function)| function);
    for function in helpers.chain(module.entry_points.iter_mut().map(|entry| &mut entry.function)) {
        let Function { name, result, body, expressions, .. } = function;
        each_block(body, &mut |block| {
            if result.is_some() && block.span_iter().last().is_some_and(is_added_return) {
                block.cull(block.len() - 1..);
            }
            make_lanes_unsigned(block, expressions, &constants);
        });
        if result.is_some() && exits(body).falls_through {
            return Err(name.clone().unwrap_or_default());
        }
    }
    Ok(())
}

fn each_block(block: &mut Block, visit: &mut impl FnMut(&mut Block)) {
    visit(block);
    for statement in block.iter_mut() {
        match statement {
            Statement::Block(inner) => each_block(inner, visit),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                each_block(first, visit);
                each_block(second, visit);
            }
            Statement::Switch { cases, .. } => cases.iter_mut().for_each(|case| each_block(&mut case.body, visit)),
            _ => {}
        }
    }
}

/// naga ends every path with a `return`, even after a loop that is never left.
fn is_added_return((statement, span): (&Statement, &naga::Span)) -> bool {
    matches!(statement, Statement::Return { value: None }) && !span.is_defined()
}

#[derive(Clone, Copy)]
struct Exits {
    falls_through: bool,
    breaks: bool,
}

fn exits(block: &Block) -> Exits {
    let mut breaks = false;
    let falls_through = block.iter().all(|statement| {
        let only = |falls_through| Exits { falls_through, breaks: false };
        let own = match statement {
            Statement::Return { .. } | Statement::Continue => only(false),
            Statement::Break => Exits { falls_through: false, breaks: true },
            Statement::Block(inner) => exits(inner),
            Statement::If { accept, reject, .. } => {
                let (accept, reject) = (exits(accept), exits(reject));
                Exits {
                    falls_through: accept.falls_through || reject.falls_through,
                    breaks: accept.breaks || reject.breaks,
                }
            }
            Statement::Loop { body, break_if, .. } => only(break_if.is_some() || exits(body).breaks),
            Statement::Switch { cases, .. } => {
                let mut bodies = cases.iter().filter(|case| !case.fall_through).map(|case| exits(&case.body));
                only(bodies.any(|body| body.falls_through || body.breaks))
            }
            _ => only(true),
        };
        breaks |= own.breaks;
        own.falls_through
    });
    Exits { falls_through, breaks }
}

/// WGSL also takes a lane as an `i32`, and naga makes one of any unsuffixed literal.
fn make_lanes_unsigned(block: &mut Block, expressions: &mut Arena<Expression>, constants: &[Expression]) {
    use GatherMode::{Broadcast, QuadBroadcast, Shuffle, ShuffleDown, ShuffleUp, ShuffleXor};
    for position in (0..block.len()).rev() {
        let Statement::SubgroupGather { mode, .. } = &mut block[position] else { continue };
        let (Broadcast(lane) | QuadBroadcast(lane) | Shuffle(lane) | ShuffleUp(lane) | ShuffleDown(lane)
        | ShuffleXor(lane)) = mode
        else {
            continue;
        };
        let (span, start) = (expressions.get_span(*lane), expressions.len());
        let known = if let Expression::Constant(item) = expressions[*lane] {
            &constants[item.index()]
        } else {
            &expressions[*lane]
        };
        match *known {
            Expression::Literal(Literal::I32(number)) => {
                *lane = expressions.append(Expression::Literal(Literal::U32(number as u32)), span);
            }
            Expression::Literal(_) => {}
            _ => {
                *lane = expressions.append(Expression::As { expr: *lane, target: Scalar::U32 }, span);
                let mut emit = Block::new();
                emit.push(Statement::Emit(expressions.range_from(start)), span);
                block.splice(position..position, emit);
            }
        }
    }
}

/// naga's validator takes a `let` of a constant for the constant, and so refuses `let zero = 0; x / zero`. This gives
/// the module's text with a `var` for each such `let`, if it has any.
pub(crate) fn with_variables_for_lets(module: &Module, text: &str) -> Option<String> {
    use Expression::{Compose, Constant, Literal, Splat, ZeroValue};
    let helpers = module.functions.iter().map(|(_, function)| function);
    let mut names = FxHashSet::default();
    for function in helpers.chain(module.entry_points.iter().map(|entry| &entry.function)) {
        for (&value, name) in &function.named_expressions {
            let is_known = matches!(
                function.expressions[value],
                Literal(_) | Constant(_) | ZeroValue(_) | Compose { .. } | Splat { .. }
            );
            names.extend(is_known.then_some(name.as_str()));
        }
    }
    let (tokens, mut changed) = (Tokens::new(text), text.to_owned());
    for keyword in (0..tokens.list.len()).filter(|&at| tokens.at(at) == "let" && names.contains(tokens.at(at + 1))) {
        super::overwrite(&mut changed, tokens.bytes(keyword, keyword), "var");
    }
    (changed != text).then_some(changed)
}
