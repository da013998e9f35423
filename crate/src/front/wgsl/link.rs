//! Which declaration each name means, across the files that WESL's imports bring in.
//!
//! A file is read only when something in it is used, and of such a file only what is used is kept.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ast::{Declaration, DeclarationKind, File};
use super::limits::{MAX_ERRORS, MAX_MODULES};
use super::parse::parse;
use crate::diagnostic::Diagnostic;
use crate::front::Reader;
use crate::input::Input;
use crate::ir::{Module, Symbol};
use crate::source::{SourceFile, Span};

/// How many folders above a file the root of a package is looked for.
const MAX_FOLDERS_UP: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct DeclarationId {
    pub file: usize,
    pub index: usize,
}

#[derive(Default)]
pub(super) struct Program {
    /// The prelude and the main file come first.
    pub files: Vec<File>,
    /// How many files those are.
    pub roots: usize,
    /// What each reference of each file means. `None` is a name that WGSL may predeclare.
    pub targets: Vec<Vec<Option<DeclarationId>>>,
    /// Each after those that it names.
    pub order: Vec<DeclarationId>,
    /// The names that `as` gives.
    pub renamed: FxHashMap<DeclarationId, Symbol>,
}

impl std::ops::Index<DeclarationId> for Program {
    type Output = Declaration;

    fn index(&self, id: DeclarationId) -> &Declaration {
        &self.files[id.file].declarations[id.index]
    }
}

impl Program {
    /// The declarations that one names.
    pub(super) fn used_by(&self, id: DeclarationId) -> impl Iterator<Item = DeclarationId> {
        self.targets[id.file][self[id].references.clone()].iter().flatten().copied()
    }
}

/// What a file declares, and where its package is.
#[derive(Default)]
struct Scope {
    names: FxHashMap<Symbol, DeclarationId>,
    /// The folder that `package::` means, once that is known.
    package: Option<String>,
}

struct Linker<'a, 'r> {
    reader: &'a mut Reader<'r>,
    module: &'a mut Module,
    program: Program,
    /// For each file. The main files share the first.
    scopes: Vec<Scope>,
    by_name: FxHashMap<String, usize>,
    /// The file that each path of modules leads to from a file.
    found: FxHashMap<(usize, Vec<Symbol>), Option<usize>>,
    pending: Vec<DeclarationId>,
}

pub(super) fn link(reader: &mut Reader, module: &mut Module, roots: &[SourceFile]) -> Option<Program> {
    let program = Program { roots: roots.len(), ..Program::default() };
    let (scopes, by_name, found, pending) = Default::default();
    let mut linker = Linker { reader, module, program, scopes, by_name, found, pending };
    roots.iter().for_each(|root| _ = linker.add_file(root, None));
    if !linker.has_errors() {
        linker.order();
    }
    (!linker.has_errors()).then_some(linker.program)
}

impl Linker<'_, '_> {
    fn has_errors(&self) -> bool {
        self.reader.diagnostics.iter().any(Diagnostic::is_error)
    }

    fn report(&mut self, error: Diagnostic) {
        if self.reader.diagnostics.len() < MAX_ERRORS {
            self.reader.diagnostics.push(error);
        }
    }

    fn scope_of(&self, file: usize) -> usize {
        if file < self.program.roots { 0 } else { file }
    }

    fn add_file(&mut self, source: &SourceFile, package: Option<String>) -> usize {
        let parsed = parse(source, self.module, &self.reader.options.defines, self.reader.diagnostics);
        let file = self.program.files.len();
        self.program.targets.push(vec![None; parsed.references.len()]);
        self.program.files.push(parsed);
        self.scopes.push(Scope { package, ..Scope::default() });
        self.by_name.insert(source.name.clone(), file);
        let scope = self.scope_of(file);
        for index in 0..self.program.files[file].declarations.len() {
            let id = DeclarationId { file, index };
            let Declaration { name, ref kind, .. } = self.program[id];
            if file < self.program.roots || matches!(kind, DeclarationKind::Assertion(_)) {
                self.pending.push(id);
            }
            if let Some((name, first)) =
                name.and_then(|name| Some((name, self.scopes[scope].names.insert(name.symbol, id)?)))
            {
                let error =
                    Diagnostic::error(name.span, format!("`{}` is already declared", &self.module[name.symbol]));
                self.report(error.with_label(self.program[first].name.unwrap_or(name).span, "first declared here"));
            }
        }
        file
    }

    /// Resolves what the main files use, and lists it with each declaration after those that it names.
    fn order(&mut self) {
        let (mut open, mut done) = (FxHashSet::default(), FxHashSet::default());
        let mut next = 0;
        while let Some(&root) = self.pending.get(next) {
            next += 1;
            // No recursion here: chains can be as long as the source.
            let mut path =
                Vec::from_iter((!done.contains(&root)).then(|| (root, self.program[root].references.clone())));
            open.insert(root);
            while let Some((id, references)) = path.last_mut() {
                let (id, reference) = (*id, references.next());
                let Some(reference) = reference else {
                    path.pop();
                    done.insert(id);
                    self.program.order.push(id);
                    continue;
                };
                let target = self.resolve(id.file, reference);
                self.program.targets[id.file][reference] = target;
                match target.filter(|target| !done.contains(target)) {
                    Some(target) if open.insert(target) => path.push((target, self.program[target].references.clone())),
                    Some(target) => self.report_cycle(target, self.program.files[id.file].references[reference].span),
                    None => {}
                }
            }
        }
    }

    fn report_cycle(&mut self, target: DeclarationId, span: Span) {
        let Some(name) = self.program[target].name else { return };
        let message = format!(
            "`{}` is cyclic: this use makes it depend on itself, and shaders cannot recurse",
            &self.module[name.symbol]
        );
        self.report(Diagnostic::error(span, message).with_label(name.span, "declared here"));
    }

    fn resolve(&mut self, file: usize, reference: usize) -> Option<DeclarationId> {
        let reference = &self.program.files[file].references[reference];
        let (written, span) = (&reference.path, reference.span);
        if let ([_], Some(&declared)) = (&written[..], self.scopes[self.scope_of(file)].names.get(&written[0])) {
            return Some(declared);
        }
        let import = self.program.files[file].imports.iter().find(|import| import.name.symbol == written[0]);
        let mut path: Vec<Symbol> = match import {
            Some(import) => import.path.iter().chain(&written[1..]).copied().collect(),
            None if written.len() == 1 => return None,
            None => written.to_vec(),
        };
        let own_name = written[written.len() - 1];
        let item = path.pop()?;
        let holder = match self.found.get(&(file, path.clone())) {
            Some(&known) => known?,
            None => {
                let holder = self.find_module(file, &path, span);
                self.found.insert((file, path), holder);
                holder?
            }
        };
        let names = &self.scopes[self.scope_of(holder)].names;
        let Some(&declared) = names.get(&item) else {
            let (item, source) = (&self.module[item], &self.program.files[holder].source);
            let mut error = Diagnostic::error(span, format!("`{}` declares no `{item}`", source.name));
            if source.is_generated {
                error = error.with_note(format!("the module `constants` holds what is defined: `-D {item}=VALUE`"));
            }
            let error = error.with_suggestion(item, names.keys().map(|&name| &self.module[name]));
            self.report(error);
            return None;
        };
        if declared.file >= self.program.roots {
            self.program.renamed.entry(declared).or_insert(own_name);
        }
        Some(declared)
    }

    /// The file that a path of modules names, as seen from another file.
    fn find_module(&mut self, file: usize, path: &[Symbol], span: Span) -> Option<usize> {
        let segments: Vec<String> = path.iter().map(|&segment| self.module[segment].to_owned()).collect();
        let from = self.program.files[file].source.name.clone();
        if segments == ["package"] && file < self.program.roots {
            return Some(0);
        }
        let candidates = self.candidates(file, &segments);
        for (folder, stem) in &candidates {
            let load = |extension| (self.reader.load)("", &joined(folder, &format!("{stem}.{extension}"))).ok();
            let Some(input) = load("wesl").or_else(|| load("wgsl")) else { continue };
            let scope = self.scope_of(file);
            let package =
                if segments[0] == "super" { self.scopes[scope].package.clone() } else { Some(folder.clone()) };
            if segments[0] == "package" {
                self.scopes[scope].package = package.clone();
            }
            return self.open(&input, package, span);
        }
        if segments == ["constants"] {
            return Some(self.constants());
        }
        let own = if matches!(segments.first().map(String::as_str), Some("package" | "super")) { 1 } else { 0 };
        let error = Diagnostic::error(span, format!("cannot find the module `{}`", segments.join("::")));
        let note = format!(
            "add `{}.wesl`, beside `{from}` or in a folder that `-I` names",
            segments.get(own..).unwrap_or_default().join("/")
        );
        self.report(error.with_note(note));
        None
    }

    /// Where a module may be: each a package's folder, and the module's path within it.
    fn candidates(&self, file: usize, segments: &[String]) -> Vec<(String, String)> {
        let Some((first, rest)) = segments.split_first() else { return Vec::new() };
        let here =
            Path::new(&self.program.files[file].source.name).parent().map(Path::to_string_lossy).unwrap_or_default();
        let above = (0..MAX_FOLDERS_UP).map(|count| joined(&here, &"../".repeat(count)));
        let included = self.reader.include_dirs.iter().map(|folder| folder.to_string_lossy().into_owned());
        let inner = |rest: &[String]| {
            if rest.is_empty() { vec!["package".to_owned(), "lib".to_owned()] } else { vec![rest.join("/")] }
        };
        let folders: Vec<String> = match (first.as_str(), &self.scopes[self.scope_of(file)].package) {
            ("super", _) => {
                let count = segments.iter().take_while(|segment| *segment == "super").count();
                let folder = joined(&here, &"../".repeat(count - 1));
                return inner(&segments[count..]).into_iter().map(|stem| (folder.clone(), stem)).collect();
            }
            ("package", Some(root)) => vec![root.clone()],
            ("package", None) => above.chain(included).collect(),
            (name, _) => {
                // A folder that `-I` names may hold packages, or be one, as a crate's `src` is.
                let holders = above.chain(included.clone());
                let is_named = |folder: &String| {
                    folder
                        .split(['/', '\\'])
                        .any(|part| part == name || part.strip_prefix(name).is_some_and(|it| it.starts_with('-')))
                };
                let roots = included.clone().filter(is_named).chain(holders.map(|folder| joined(&folder, name)));
                let roots = roots.flat_map(|root| [joined(&root, "src"), root]);
                let lone = rest.is_empty().then(|| (here.to_string(), name.to_owned()));
                let within = roots
                    .chain(included)
                    .flat_map(|root| inner(rest).into_iter().map(move |stem| (root.clone(), stem)));
                return lone.into_iter().chain(within).collect();
            }
        };
        folders.into_iter().flat_map(|folder| inner(rest).into_iter().map(move |stem| (folder.clone(), stem))).collect()
    }

    fn open(&mut self, input: &Input, package: Option<String>, span: Span) -> Option<usize> {
        if let Some(&known) = self.by_name.get(&input.name) {
            return Some(known);
        }
        if self.program.files.len() > MAX_MODULES {
            self.report(Diagnostic::limit(span, format!("imports bring in more than {MAX_MODULES} files")));
            return None;
        }
        let source = self.reader.text(input)?;
        Some(self.add_file(&source, package))
    }

    /// The module that holds the options' definitions.
    fn constants(&mut self) -> usize {
        if let Some(known) = self.program.files.iter().position(|file| file.source.is_generated) {
            return known;
        }
        let declare =
            |(name, value): (&String, &String)| format!("const {name} = {};\n", value.replace([';', '\n', '\r'], " "));
        let text: String = self.reader.options.defines.iter().map(declare).collect();
        let source = self.reader.sources.add_generated("constants", &text);
        self.add_file(&source, None)
    }
}

fn joined(folder: &str, path: &str) -> String {
    Path::new(folder).join(path).to_string_lossy().into_owned()
}
