//! A whole shader: its globals, its functions and the tables that they share.

use std::ops::Index;
use std::sync::Arc;

use super::arena::id;
use super::{
    Const, Constant, DiagnosticFilter, Feature, Fragment, FragmentId, Function, FunctionId, Id, Initializer, Interner,
    Items, Length, Notation, Resource, Table, TextureKind, Type, Types, Value,
};
use crate::ops::Op;
use crate::options::{DepthRange, Origin};
use crate::source::Span;

id!(
    /// An interned name or comment; `&module[symbol]` is its text.
    Symbol
);
id!(GlobalId);

/// A whole shader. `&module[symbol]` is a name's text.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// Its arrays and structs.
    pub types: Types,
    pub(crate) constants: Interner<Const, Constant>,
    pub(crate) fragments: Interner<FragmentId, Arc<Fragment>>,
    symbols: Interner<Symbol, Arc<str>>,
    pub(crate) settings: Settings,
    /// Its constants, overrides, variables and resources.
    pub globals: Items<GlobalId, Global>,
    /// In any order; they never recurse.
    pub functions: Items<FunctionId, Function>,
}

/// What holds for a whole module.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Settings {
    /// What a fragment's position counts from, and so the sign of `dpdy`. An output with the other origin flips them.
    pub origin: Origin,
    /// What the source counted from, once y has been flipped.
    pub source_origin: Option<Origin>,
    /// What is drawn is read back as a texture, so rows keep their numbers whichever edge the target counts from.
    pub draws_to_texture: bool,
    /// What a vertex's position is written for. An output with the other range remaps it.
    pub depth_range: DepthRange,
    /// Which vertex gives a flat varying its value. An output with the other one warns.
    pub provoking_vertex: super::ProvokingVertex,
    /// Which of WGSL's rules the source was not held to.
    pub lenient: Leniency,
    /// Text outputs are as short as they can be.
    pub minify: bool,
    /// A WGSL source's `enable` directives. Printers add those that the code needs.
    pub enables: Vec<Symbol>,
    pub requires: Vec<Symbol>,
    /// What the code needed when it was lowered. The reflection lists these, whatever code is left.
    pub features: Vec<Feature>,
    pub filters: Vec<DiagnosticFilter>,
    /// The comment at the top of the source.
    pub comment: Option<Symbol>,
    /// The licence and copyright notices among all of the source's comments.
    pub notices: Vec<Symbol>,
    /// What has been settled for GLSL output.
    pub glsl: GlslSettings,
    /// How the source's host sets uniforms. Stored formats do not keep it.
    pub host: Option<Arc<super::HostControls>>,
    /// The text that all passes of a project share. Stored formats do not keep it.
    pub common: Span,
    /// The user's blocks have been made. Stored formats do not keep it.
    pub has_users_blocks: bool,
    /// The user's names and bindings have been given. Stored formats do not keep it.
    pub fits_host: bool,
}

impl Settings {
    /// The edge of the picture that row 0 is at.
    pub(crate) fn first_row(&self) -> Origin {
        self.source_origin.filter(|_| self.draws_to_texture).unwrap_or(self.origin)
    }
}

/// What the passes for GLSL output have settled.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct GlslSettings {
    /// Vulkan GLSL 450 is needed, by this stage or by another of the same module.
    pub is_vulkan: bool,
    /// By location, the name of each varying that the module's stages called differently. WebGL links by name.
    pub varyings: Vec<(u32, Symbol)>,
    /// The entry point only passes its inputs and outputs through variables, and calls the function that is `main`.
    pub has_stage_variables: bool,
}

/// Where a module's source is freer than WGSL. The default is WGSL itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Leniency {
    /// Derivatives, samples, subgroup ops and barriers may stand under any condition.
    pub uniformity: bool,
    /// A buffer or an image may be declared with more access than the shader makes, or than WebGPU allows.
    pub access: bool,
    /// Two resources may state one binding and still be distinct, since OpenGL numbers each kind by itself.
    pub bindings: bool,
    /// Division by zero, long shifts, conversions out of range, fresh workgroup memory and the components that a
    /// colour output lacks may give anything.
    pub edge_cases: bool,
}

impl Leniency {
    /// GLSL's and SPIR-V's.
    pub(crate) const ALL: Leniency = Leniency { uniformity: true, access: true, bindings: true, edge_cases: true };
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            origin: Origin::TopLeft,
            source_origin: None,
            draws_to_texture: false,
            host: None,
            common: Span::NONE,
            has_users_blocks: false,
            fits_host: false,
            depth_range: DepthRange::ZeroToOne,
            provoking_vertex: super::ProvokingVertex::First,
            lenient: Leniency::default(),
            minify: false,
            enables: Vec::new(),
            requires: Vec::new(),
            features: Vec::new(),
            filters: Vec::new(),
            glsl: GlslSettings::default(),
            comment: None,
            notices: Vec::new(),
        }
    }
}

/// Something that a module declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    /// A constant, override, variable or resource.
    Global(GlobalId),
    /// A function or an entry point.
    Function(FunctionId),
}

/// A constant, override, variable or resource.
#[derive(Clone, Debug, PartialEq)]
pub struct Global {
    /// Its name in the source.
    pub name: Symbol,
    /// The type of `Value::Global`: a pointer for a variable or buffer, the value's own for anything else.
    pub ty: Type,
    /// What it is.
    pub kind: GlobalKind,
    pub(crate) qualifiers: super::Qualifiers,
    /// A private variable's first value (else zero), an override's default, a buffer's content, or a constant as it was written.
    pub(crate) init: Option<Initializer>,
    /// Its declaration in the source.
    pub span: Span,
    /// Comments are held without their `//` or `/* */`, with `\n` between lines.
    pub(crate) comment: Option<Symbol>,
    /// How the source wrote its value, where that is not how a printer would.
    pub(crate) notation: Option<Arc<Notation>>,
}

/// What a [`Global`] is.
#[derive(Clone, Debug, PartialEq)]
pub enum GlobalKind {
    /// A named constant.
    Constant(Const),
    /// A constant that the host can set when it makes a pipeline.
    Override {
        /// The number by which the host sets it, if not by name.
        id: Option<u32>,
    },
    /// In the private or workgroup space.
    Variable,
    /// A uniform, buffer, push constant block, texture or sampler.
    Resource(Resource),
}

impl Global {
    /// A global with no initial value.
    pub fn new(name: Symbol, ty: Type, kind: GlobalKind, span: Span) -> Self {
        Global {
            name,
            ty,
            kind,
            qualifiers: super::Qualifiers::default(),
            init: None,
            span,
            comment: None,
            notation: None,
        }
    }

    pub(crate) fn notation_mut(&mut self) -> &mut Notation {
        Arc::make_mut(self.notation.get_or_insert_default())
    }

    /// How the host provides it, if it is a resource.
    pub fn resource(&self) -> Option<&Resource> {
        if let GlobalKind::Resource(resource) = &self.kind { Some(resource) } else { None }
    }
}

impl Module {
    /// Interns a name or a comment.
    pub fn symbol(&mut self, text: &str) -> Symbol {
        match self.symbols.values.get_index_of(text) {
            Some(index) => Symbol::new(index),
            None => self.symbols.intern(text.into()),
        }
    }

    /// The symbol of a text, if anything has been called that.
    pub(crate) fn find_symbol(&self, text: &str) -> Option<Symbol> {
        self.symbols.values.get_index_of(text).map(Symbol::new)
    }

    /// The type of a value in a function of this module.
    #[inline]
    pub fn type_of(&self, function: &Function, value: Value) -> Type {
        match value {
            Value::Inst(id) => function[id].ty,
            Value::Const(id) => self.constants[id].ty,
            Value::Global(id) => self.globals[id].ty,
        }
    }

    /// What the host has to fill a storage buffer with, if the source says: a network's weights.
    pub(crate) fn content(&self, id: GlobalId) -> Option<Const> {
        let global = self.globals.get(id).filter(|global| global.ty.space() == Some(super::Space::Storage))?;
        if let Value::Const(content) = global.init.as_ref()?.as_plain()? { Some(content) } else { None }
    }

    /// The functions that a pipeline can start at.
    pub fn entry_points(&self) -> impl Iterator<Item = (FunctionId, &Function)> {
        self.functions.iter().filter(|(_, function)| function.entry.is_some())
    }

    /// Calls `visit` with every item that `item` names directly, perhaps more than once.
    pub(crate) fn each_reference(&self, item: Item, visit: &mut impl FnMut(Item)) {
        self.each_reference_in_code(item, visit);
        if let Item::Function(id) = item
            && let Some(entry) = &self.functions[id].entry
        {
            entry.static_use.references().for_each(|global| visit(Item::Global(global)));
        }
    }

    /// The same, without the record of an entry point's static use.
    fn each_reference_in_code(&self, item: Item, visit: &mut impl FnMut(Item)) {
        fn value(value: Value, visit: &mut impl FnMut(Item)) {
            if let Value::Global(id) = value {
                visit(Item::Global(id));
            }
        }
        match item {
            Item::Global(id) => {
                let global = &self.globals[id];
                global.init.iter().flat_map(Initializer::inputs).for_each(|used| value(used, visit));
                if let Some(texture) = global.resource().and_then(|resource| resource.sampler_of) {
                    visit(Item::Global(texture));
                }
                if let Some(Type::Array(array)) = global.ty.pointee()
                    && let Length::Override(length) = self.types[array].length
                {
                    visit(Item::Global(length));
                }
            }
            Item::Function(id) => {
                let function = &self.functions[id];
                for size in function.entry.iter().flat_map(|entry| &entry.workgroup_size) {
                    size.inputs().for_each(|used| value(used, visit));
                }
                for inst in function.walk().map(|id| &function[id]) {
                    inst.args.iter().for_each(|&arg| value(arg, visit));
                    if let Op::Call(callee) = inst.op {
                        visit(Item::Function(callee));
                    }
                }
            }
        }
    }

    /// `roots` and all that they use, each item after those that it names; or an item that reaches itself.
    pub(crate) fn reachable(&self, roots: impl IntoIterator<Item = Item>) -> Result<Vec<Item>, Item> {
        self.post_order(roots, true)
    }

    /// The same for a verified module, without what an entry point only keeps in its static use.
    pub(crate) fn reachable_in_code(&self, root: Item) -> Vec<Item> {
        self.post_order([root], false).unwrap_or_default()
    }

    fn post_order(&self, roots: impl IntoIterator<Item = Item>, with_static_use: bool) -> Result<Vec<Item>, Item> {
        #[derive(Clone, Copy, Default, PartialEq)]
        enum State {
            #[default]
            New,
            Open,
            Done,
        }
        let (mut globals, mut functions) = (Table::<GlobalId, State>::default(), Table::<FunctionId, State>::default());
        let mut order = Vec::new();
        // No recursion here: call chains can be as long as the source.
        let mut stack: Vec<(Item, bool)> = roots.into_iter().map(|root| (root, false)).collect();
        stack.reverse();
        while let Some((item, finished)) = stack.pop() {
            let state = match item {
                Item::Global(id) => &mut globals[id],
                Item::Function(id) => &mut functions[id],
            };
            match (*state, finished) {
                (State::Done, _) => {}
                (State::Open, false) => return Err(item),
                (_, true) => {
                    *state = State::Done;
                    order.push(item);
                }
                (State::New, false) => {
                    *state = State::Open;
                    stack.push((item, true));
                    let first = stack.len();
                    let mut push = |used| stack.push((used, false));
                    match with_static_use {
                        true => self.each_reference(item, &mut push),
                        false => self.each_reference_in_code(item, &mut push),
                    }
                    stack[first..].reverse();
                }
            }
        }
        Ok(order)
    }

    /// Every function, each after those that it calls.
    pub(crate) fn callees_first(&self) -> Vec<FunctionId> {
        let all = self.functions.ids();
        // After inlining there is mostly one, and it is long.
        if all.len() == 1 {
            return all;
        }
        let items = self.reachable(all.into_iter().map(Item::Function));
        let items = items.expect("functions do not recurse");
        items.into_iter().filter_map(|item| if let Item::Function(id) = item { Some(id) } else { None }).collect()
    }

    /// A type as WGSL spells it, for messages.
    pub fn type_name(&self, ty: Type) -> String {
        match ty {
            Type::Void => "void".to_owned(),
            Type::Scalar(scalar) => scalar.name().to_owned(),
            Type::Vector(scalar, lanes) => format!("vec{lanes}<{}>", scalar.name()),
            Type::Matrix(scalar, columns, rows) => format!("mat{columns}x{rows}<{}>", scalar.name()),
            Type::Atomic(scalar) => format!("atomic<{}>", scalar.name()),
            Type::Array(id) => {
                let element = self.type_name(self.types[id].element);
                match self.types[id].length {
                    Length::Fixed(count) => format!("array<{element}, {count}>"),
                    Length::Runtime => format!("array<{element}>"),
                    Length::Override(global) => format!("array<{element}, {}>", &self[self.globals[global].name]),
                }
            }
            Type::Struct(id) => self[self.types[id].name].to_owned(),
            Type::Pointer(space, _) => {
                format!("ptr<{}, {}>", space.name(), self.type_name(ty.pointee().unwrap_or_default()))
            }
            Type::Sampler { comparison } => if comparison { "sampler_comparison" } else { "sampler" }.to_owned(),
            Type::Texture(texture) => {
                let multisampled = if texture.multisampled { "multisampled_" } else { "" };
                let array = if texture.arrayed { "_array" } else { "" };
                let shape = format!("{multisampled}{}{array}", texture.dimension.name());
                match texture.kind {
                    TextureKind::Sampled(scalar) => format!("texture_{shape}<{}>", scalar.name()),
                    TextureKind::Depth => format!("texture_depth_{shape}"),
                    TextureKind::Storage(format, access) => {
                        format!("texture_storage_{shape}<{}, {}>", format.name(), access.name())
                    }
                    TextureKind::External => "texture_external".to_owned(),
                }
            }
        }
    }
}

impl Index<Symbol> for Module {
    type Output = str;

    #[inline]
    fn index(&self, symbol: Symbol) -> &str {
        &self.symbols[symbol]
    }
}
