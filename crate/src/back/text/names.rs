//! Names for everything outside the functions. Those that the host sees choose first.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Usage;
use crate::back::restructure::Program;
use crate::ir::{Const, FunctionId, GlobalId, Io, Module, StructId, Table};
use crate::ops::Op;

pub(crate) type Name = Rc<str>;

/// The longest name that WebGL takes, less room for a suffix.
const MAX_NAME_LENGTH: usize = 1000;

/// The words of a language.
pub(crate) struct Lexicon {
    /// Nothing can have this name.
    pub is_keyword: fn(&str) -> bool,
    /// A name that the printer may write at any point, which only a struct member can also have.
    pub is_predeclared: fn(&str) -> bool,
    /// A name that nothing outside a function should have.
    pub is_built_in: fn(&str) -> bool,
    /// The function that an op is written as. Its name is free wherever the op is not used.
    pub spelling: fn(&Module, Op) -> Option<&str>,
    /// Beginnings that the language keeps for itself.
    pub reserved_prefixes: &'static [&'static str],
    /// Names are ASCII, with no two underscores in a row.
    pub is_strict: bool,
    /// The host finds a buffer by the name of its type.
    pub has_block_names: bool,
}

impl Lexicon {
    /// The nearest thing to `wanted` that is an identifier.
    pub(crate) fn identifier<'a>(&self, wanted: &'a str) -> Cow<'a, str> {
        let is_part = |character: char| match character.is_ascii() {
            true => character.is_ascii_alphanumeric() || character == '_',
            false => !self.is_strict && unicode_ident::is_xid_continue(character),
        };
        let starts_well = |name: &str| {
            name.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first))
                && name != "_"
                && !self.reserved_prefixes.iter().any(|prefix| name.starts_with(prefix))
        };
        let is_short = wanted.len() <= MAX_NAME_LENGTH;
        if is_short && wanted.chars().all(is_part) && starts_well(wanted) && !(self.is_strict && wanted.contains("__"))
        {
            return wanted.into();
        }
        let cut: String = wanted.chars().take(MAX_NAME_LENGTH / 4).collect();
        let words = cut.split(|character| character == '_' || !is_part(character)).filter(|word| !word.is_empty());
        let name = words.collect::<Vec<_>>().join("_");
        if starts_well(&name) { name } else { format!("x{name}") }.into()
    }

    pub(crate) fn is_reserved(&self, name: &str) -> bool {
        (self.is_keyword)(name) || (self.is_predeclared)(name)
    }
}

/// Finds free names. It remembers how far it has counted, so that many clashes take linear time.
#[derive(Default)]
pub(crate) struct Suffixes(FxHashMap<Name, u32>);

impl Suffixes {
    /// `wanted`; or `wanted_` for one that is reserved; or `wanted_1`, `wanted_2` and so on.
    pub(crate) fn vary(
        &mut self,
        wanted: &str,
        is_reserved: impl Fn(&str) -> bool,
        is_taken: impl Fn(&str) -> bool,
    ) -> Name {
        if !is_reserved(wanted) && !is_taken(wanted) {
            return wanted.into();
        }
        let stem = format!("{}_", wanted.trim_end_matches('_'));
        let is_free = |name: &str| !is_reserved(name) && !is_taken(name);
        // `gl` must not become `gl_`.
        let stem = if stem == "gl_" || stem == "webgl_" { format!("{wanted}x") } else { stem };
        if is_reserved(wanted) && is_free(&stem) { stem.into() } else { self.number(&stem, is_free) }
    }

    pub(crate) fn number(&mut self, stem: &str, is_free: impl Fn(&str) -> bool) -> Name {
        let count = self.0.entry(stem.into()).or_default();
        loop {
            *count += 1;
            let name = format!("{stem}{count}");
            if is_free(&name) {
                return name.into();
            }
        }
    }
}

/// Every identifier of ASCII letters and digits, shortest first.
pub(crate) fn short_names() -> impl Iterator<Item = String> {
    const SYMBOLS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    (0usize..).map(|index| {
        let (mut name, mut rest) = (String::from(SYMBOLS[index % 52] as char), index / 52);
        while rest > 0 {
            name.push(SYMBOLS[(rest - 1) % 62] as char);
            rest = (rest - 1) / 62;
        }
        name
    })
}

/// Whether names that the host does not see are made short. All of a library's names are public.
fn shortens(module: &Module) -> bool {
    module.settings.minify && !module.is_library()
}

pub(crate) struct Names {
    pub lexicon: &'static Lexicon,
    globals: Table<GlobalId, Name>,
    functions: Table<FunctionId, Name>,
    structs: Table<StructId, Name>,
    members: Table<StructId, Vec<Name>>,
    tables: FxHashMap<Const, Name>,
    taken: FxHashSet<Name>,
    /// The names that no local may have, whether or not its function uses them.
    pub(super) pinned: FxHashSet<Name>,
    built_ins: FxHashSet<Name>,
    suffixes: Suffixes,
    short: Option<Box<dyn Iterator<Item = String>>>,
}

#[derive(Clone, Copy)]
enum Entity {
    Global(GlobalId),
    Function(FunctionId),
    Struct(StructId),
    Table(Const),
}

impl Names {
    /// Has no names yet: a printer may claim some of its own before it calls [`Names::assign`].
    pub(crate) fn new(module: &Module, usage: &Usage, lexicon: &'static Lexicon) -> Self {
        Names {
            lexicon,
            globals: Table::default(),
            functions: Table::default(),
            structs: Table::default(),
            members: Table::default(),
            tables: FxHashMap::default(),
            taken: FxHashSet::default(),
            pinned: FxHashSet::default(),
            built_ins: usage.ops.iter().filter_map(|&op| (lexicon.spelling)(module, op)).map(Name::from).collect(),
            suffixes: Suffixes::default(),
            short: shortens(module).then(|| Box::new(short_names()) as Box<dyn Iterator<Item = String>>),
        }
    }

    pub(crate) fn assign(&mut self, module: &Module, program: &Program, usage: &Usage) {
        let overloads = super::overloads::names(module);
        let mut entities: Vec<(Entity, &str, bool, u32)> = Vec::new();
        for &(id, _) in program.globals.iter().filter(|(id, _)| self.globals[*id].is_empty()) {
            let global = &module.globals[id];
            entities.push((Entity::Global(id), &module[global.name], global.is_set_by_host(), usage.globals[id]));
        }
        for id in program.functions.iter().map(|body| body.id).filter(|&id| self.functions[id].is_empty()) {
            let function = &module.functions[id];
            let wanted = overloads[id].as_deref().unwrap_or(&module[function.name]);
            entities.push((Entity::Function(id), wanted, function.entry.is_some(), usage.functions[id]));
        }
        for (id, definition) in module.types.structs().filter(|(id, _)| usage.structs[*id] > 0) {
            let is_interface = usage.shared[id] && self.lexicon.has_block_names;
            entities.push((Entity::Struct(id), &module[definition.name], is_interface, usage.structs[id]));
            self.members[id] = self.name_members(module, id, usage.shared[id]);
        }
        entities.extend(program.tables.iter().map(|&(id, _)| (Entity::Table(id), "TABLE", false, 1)));
        // The most used get the shortest names. The host's choose in the source's order, whatever code is left.
        let shortens = self.short.is_some();
        entities.sort_by_key(|&(_, _, is_interface, uses)| {
            (!is_interface, Reverse(if shortens && !is_interface { uses } else { 0 }))
        });
        for (entity, wanted, is_interface, _) in entities {
            let name = self.choose(wanted, is_interface);
            match entity {
                Entity::Global(id) => self.globals[id] = name,
                Entity::Function(id) => self.functions[id] = name,
                Entity::Table(id) => drop(self.tables.insert(id, name)),
                Entity::Struct(id) => {
                    self.pinned.insert(name.clone());
                    self.structs[id] = name;
                }
            }
        }
    }

    fn name_members(&self, module: &Module, id: StructId, is_shared: bool) -> Vec<Name> {
        let (members, is_keyword) = (&module.types[id].members, self.lexicon.is_keyword);
        let is_kept =
            |index: &usize| is_shared || self.short.is_none() || matches!(members[*index].io, Some(Io::Location(_)));
        let (mut names, mut taken) = (vec![Name::default(); members.len()], FxHashSet::<Name>::default());
        let mut suffixes = Suffixes::default();
        for index in (0..members.len()).filter(is_kept) {
            let wanted = self.lexicon.identifier(&module[members[index].name]);
            names[index] = suffixes.vary(&wanted, is_keyword, |name| taken.contains(name));
            taken.insert(names[index].clone());
        }
        let short = short_names().filter(|name| !is_keyword(name) && !taken.contains(name.as_str()));
        names.iter_mut().filter(|name| name.is_empty()).zip(short).for_each(|(name, short)| *name = short.into());
        names
    }

    fn choose(&mut self, wanted: &str, is_interface: bool) -> Name {
        let lexicon = self.lexicon;
        let is_reserved = |name: &str| {
            lexicon.is_reserved(name) || self.built_ins.contains(name) || (!is_interface && (lexicon.is_built_in)(name))
        };
        let is_taken = |name: &str| self.taken.contains(name);
        let short = self.short.as_mut().filter(|_| !is_interface);
        let name = match short.and_then(|short| short.find(|name| !is_reserved(name) && !is_taken(name))) {
            Some(name) => name.into(),
            None => self.suffixes.vary(&lexicon.identifier(wanted), is_reserved, is_taken),
        };
        self.taken.insert(name.clone());
        name
    }

    /// A name for something that a printer adds, which no local will hide.
    pub(crate) fn claim(&mut self, wanted: &str, is_interface: bool) -> Name {
        let name = self.choose(wanted, is_interface);
        self.pinned.insert(name.clone());
        name
    }

    /// Gives a global the name that the language expects, ahead of [`Names::assign`].
    pub(crate) fn fix_global(&mut self, id: GlobalId, name: Name) {
        self.globals[id] = name;
    }

    /// Names a global that the host sees, ahead of [`Names::assign`].
    pub(crate) fn name_first(&mut self, id: GlobalId, wanted: &str) {
        self.globals[id] = self.choose(wanted, true);
    }

    /// Keeps every local from hiding a global.
    pub(crate) fn pin_global(&mut self, id: GlobalId) {
        self.pinned.insert(self.globals[id].clone());
    }

    pub(crate) fn fix_function(&mut self, id: FunctionId, name: Name) {
        self.functions[id] = name;
    }

    pub(crate) fn global(&self, id: GlobalId) -> &Name {
        &self.globals[id]
    }

    pub(crate) fn function(&self, id: FunctionId) -> &Name {
        &self.functions[id]
    }

    pub(crate) fn structure(&self, id: StructId) -> &Name {
        &self.structs[id]
    }

    pub(crate) fn member(&self, id: StructId, index: usize) -> &Name {
        &self.members[id][index]
    }

    pub(crate) fn table(&self, id: Const) -> &Name {
        &self.tables[&id]
    }
}
