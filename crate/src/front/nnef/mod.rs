//! Reads an NNEF graph as a function of one pixel, with an entry point that shows it.

mod archive;

use self::archive::Archive;
use super::Reader;
use super::graph::{self, Evaluator, Scope, entry};
use crate::diagnostic::Diagnostic;
use crate::input::Input;
use crate::ir::{Builder, Function, Module, Type};
use crate::registry::nnef::{COLOR, COORDINATES, Document, KHRONOS_EXTENSIONS};
use crate::registry::syntax::{ExprKind, Name, Parser};
use crate::registry::{Registry, Stack};
use crate::source::{SourceFile, Span};
use crate::tensor::{Loaded, Network};

/// Room for a written graph of the most ops.
const MAX_GRAPH_BYTES: usize = 8 << 20;

pub(crate) fn read(reader: &mut Reader, input: &Input) -> Option<Module> {
    let archive = match Archive::open(input).transpose() {
        Ok(archive) => archive,
        Err(problem) => return reader.fail(Diagnostic::error(Span::NONE, problem)),
    };
    let file = reader.text_up_to(archive.as_ref().map_or(input, |archive| &archive.graph), MAX_GRAPH_BYTES)?;
    let files = |path: &str| match &archive {
        Some(archive) => archive.file(path),
        None => (reader.load)(&input.name, path).map(|file| file.bytes),
    };
    lower(&file, reader.registries, &files).map_or_else(|error| reader.fail(error), Some)
}

fn lower(file: &SourceFile, registries: &Stack, files: &dyn Fn(&str) -> Loaded<Vec<u8>>) -> Result<Module, Diagnostic> {
    let mut document = Document::parse(&mut Parser::new(file))?;
    let library = registries.for_nnef(uses_tract(&document.extensions)?);
    let mut own = Registry::new("this graph");
    std::mem::take(&mut document.fragments).into_iter().try_for_each(|fragment| own.add_compound(fragment))?;
    let stack = library.clone().with(own);

    let is_input = |name: &&str| document.inputs.iter().any(|input| input.text == *name);
    let is_picture = COORDINATES.iter().all(is_input) && matches!(&document.outputs[..], [only] if only.text == COLOR);
    let (mut module, span) = (Module::default(), document.name.span);
    let function = Function::new(module.symbol(&document.name.text), Type::Void, span);
    let network = Network::new(Builder::new(&mut module, function), files, is_picture);
    let (mut evaluator, mut scope) = (Evaluator::new(network, &stack, &library), Scope::default());
    let inputs = run(&document, &mut evaluator, &mut scope, is_picture)?;
    let graph = graph::finish(evaluator.network, &document.outputs, &scope);
    let graph = graph.map_err(|problem| Diagnostic::error(span, problem))?;
    entry::add(&mut module, graph, &inputs, is_picture, span);
    Ok(module)
}

fn uses_tract(extensions: &[Vec<Name>]) -> Result<bool, Diagnostic> {
    let mut uses_tract = false;
    for words in extensions {
        let (known, names, kind): (&[&str], _, _) = match &words[..] {
            [first, names @ ..] if first.text == "tract_registry" => (&["tract_core"], names, "tract registry"),
            names => (&KHRONOS_EXTENSIONS, names, "extension"),
        };
        if let Some(name) = names.iter().find(|name| !known.contains(&name.text.as_str())) {
            let error = Diagnostic::error(name.span, format!("unknown {kind} `{}`", name.text));
            return Err(error.with_note(format!("there is support for: {}", known.join(", "))));
        }
        uses_tract |= names.len() < words.len();
    }
    Ok(uses_tract)
}

/// Goes through the graph's body, and returns the inputs that it declared.
fn run<'a>(
    document: &'a Document,
    evaluator: &mut Evaluator<'a, '_>,
    scope: &mut Scope<'a>,
    is_picture: bool,
) -> Result<Vec<entry::Input<'a>>, Diagnostic> {
    let mut undeclared: indexmap::IndexMap<&str, Span> =
        document.inputs.iter().map(|input| (input.text.as_str(), input.span)).collect();
    let mut inputs = Vec::new();
    for assignment in &document.body {
        evaluator.run(assignment, scope).map_err(|error| *error)?;
        let Network { builder, inputs: params, .. } = &mut evaluator.network;
        let error = |message: &'static str| Err(Diagnostic::error(assignment.value.span, message));
        match (&params[inputs.len()..], &assignment.target.kind) {
            ([], _) => {}
            (&[(param, varies)], ExprKind::Name(name)) if undeclared.swap_remove(name.as_str()).is_some() => {
                let ty = builder.function[param].ty;
                if is_picture && ty != Type::F32 && (varies || COORDINATES.contains(&name.as_str())) {
                    return error("an input that differs from pixel to pixel has the shape [height, width]");
                }
                builder.function[param].name = Some(builder.module.symbol(name));
                inputs.push(entry::Input { name, ty, varies });
            }
            _ => return error("`external` has to be assigned to one of the graph's inputs"),
        }
    }
    match undeclared.first() {
        Some((name, &span)) => Err(Diagnostic::error(span, format!("the input `{name}` has no `external`"))),
        None => Ok(inputs),
    }
}
