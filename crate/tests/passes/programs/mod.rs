//! Random shaders that always end, with some of everything that passes and printers look for.
//!
//! A program is a tree of templates. So it can shrink: any node may give way to a simpler one of its kind.

mod buffers;
mod grammar;
mod shells;
mod shrink;

use std::fmt;

use fastrand::Rng;

pub use shells::Shell;
pub use shrink::Programs;

/// The functions beside the entry point. Each may call those before it.
const FUNCTIONS: usize = 3;

/// A random Shadertoy shader.
pub fn program(seed: u64) -> String {
    Program::new(Shell::Shadertoy, seed).to_string()
}

#[derive(Clone)]
pub struct Program {
    pub shell: Shell,
    root: Node,
}

/// Text with a hole for each child. A hole is `$` and a kind: `F`loat, `V`ector, `I`nteger, `U`nsigned, `C`ondition,
/// `B`lock, `L`oop body, `K` for a continuing block, or `S`tatement.
#[derive(Clone)]
struct Node {
    kind: char,
    template: String,
    children: Vec<Node>,
}

impl Node {
    fn write(&self, text: &mut String) {
        let mut pieces = self.template.split('$');
        text.push_str(pieces.next().unwrap_or_default());
        for (piece, child) in pieces.zip(&self.children) {
            child.write(text);
            text.push_str(&piece[1..]);
        }
    }
}

impl Program {
    pub fn new(shell: Shell, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let frame = shell.frame(&mut random);
        let mut writer = Writer { random, shell, own: frame.own, callable: 0, loops: 0, is_continuing: false };
        let mut root = Node { kind: 'P', template: frame.declarations, children: Vec::new() };
        for index in 0..FUNCTIONS {
            root.template += &shell.function(index);
            root.children.push(writer.block(2, 4));
            root.children.push(writer.node('F', 2));
            writer.callable += 1;
        }
        root.template += &frame.entry;
        Program { shell, root }
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.root.write(&mut text);
        // `~` is the vector that a function gets by reference.
        f.write_str(&text.replace('~', self.shell.reference()))
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:\n{self}", self.shell.file_name())
    }
}

/// The templates that use one program's own resources.
#[derive(Default)]
struct Own {
    floats: Vec<String>,
    statements: Vec<String>,
}

struct Writer {
    random: Rng,
    shell: Shell,
    own: Own,
    callable: usize,
    loops: usize,
    /// Nothing may leave a continuing block.
    is_continuing: bool,
}

impl Writer {
    fn fill(&mut self, kind: char, template: &str, depth: u32) -> Node {
        let holes = template.split('$').skip(1).filter_map(|piece| piece.chars().next());
        let children = holes.map(|hole| self.node(hole, depth)).collect();
        Node { kind, template: template.to_owned(), children }
    }

    /// One of the templates that this language has.
    fn pick(&mut self, kind: char, templates: &grammar::Templates, depth: u32) -> Node {
        let special = if self.shell.is_wgsl() { templates.wgsl } else { templates.glsl };
        let index = self.random.usize(..templates.both.len() + special.len());
        let template = templates.both.iter().chain(special).nth(index).expect("the index is in range");
        self.fill(kind, template, depth)
    }

    fn node(&mut self, kind: char, depth: u32) -> Node {
        match kind {
            'B' => self.block(depth.saturating_sub(1), 2),
            'L' => {
                self.loops += 1;
                let body = self.block(depth.saturating_sub(1), 2);
                self.loops -= 1;
                body
            }
            'K' => {
                let outer = std::mem::replace(&mut self.is_continuing, true);
                let body = self.block(0, 2);
                self.is_continuing = outer;
                body
            }
            _ => self.expression(kind, depth),
        }
    }

    fn expression(&mut self, kind: char, depth: u32) -> Node {
        let (leaves, nodes) = grammar::expressions(kind);
        if depth == 0 || self.random.u8(..4) == 0 {
            return self.pick(kind, leaves, 0);
        }
        if kind == 'F' && self.random.u8(..4) == 0 {
            let template = self.random.choice(&self.own.floats).expect("every shell has inputs").clone();
            return self.fill(kind, &template, depth - 1);
        }
        self.pick(kind, nodes, depth - 1)
    }

    fn block(&mut self, depth: u32, most: usize) -> Node {
        let children: Vec<Node> = (0..self.random.usize(1..=most)).map(|_| self.statement(depth)).collect();
        Node { kind: 'B', template: "$S\n".repeat(children.len()), children }
    }

    fn statement(&mut self, depth: u32) -> Node {
        match self.random.u8(..18) {
            0..3 if depth > 0 => self.pick('S', &grammar::BRANCHES, depth),
            3..6 if depth > 0 => self.pick('S', &grammar::LOOPS, depth),
            6..9 if self.loops > 0 && !self.is_continuing => self.pick('S', &grammar::JUMPS, 1),
            9 if !self.is_continuing => self.fill('S', "if ($C) { return $F; }", 1),
            10..12 if self.callable > 0 => {
                let targets = if self.shell.is_wgsl() { ["&u", "&u", "&hit.at"] } else { ["u", "tint", "hit.at"] };
                let (callee, target) = (self.random.usize(..self.callable), targets[self.random.usize(..3)]);
                self.fill('S', &format!("y += sin(f{callee}($F, $V, {target}));"), 1)
            }
            12..15 if !self.own.statements.is_empty() && !self.is_continuing => {
                let template = self.random.choice(&self.own.statements).expect("there are some").clone();
                self.fill('S', &template, 1)
            }
            _ => self.pick('S', &grammar::ASSIGNMENTS, 2),
        }
    }
}
