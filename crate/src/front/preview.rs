//! An entry point that draws one function of a module, so that a library can be looked at like any shader.
//!
//! The first parameter that can be a position is the pixel, one called `time` is the time, and the rest are uniforms.

use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{
    Build, Builder, Builtin, EntryPoint, Function, FunctionId, Global, GlobalKind, Inst, Io, Module, Resource, Scalar,
    Space, Type, Value,
};
use crate::ops::Op;
use crate::options::Stage;
use crate::source::Span;

const VEC2: Type = Type::Vector(Scalar::F32, 2);
const VEC3: Type = Type::Vector(Scalar::F32, 3);
const VEC4: Type = Type::Vector(Scalar::F32, 4);

/// A function's name with the types of its parameters, which tells overloads apart.
pub(crate) fn signature(module: &Module, function: &Function) -> String {
    let types: Vec<String> = function.params().iter().map(|&param| module.type_name(function[param].ty)).collect();
    format!("{}({})", &module[function.name], types.join(", "))
}

/// Makes the function with this name or [`signature`] the one thing that the module draws.
pub(super) fn add_entry_point(module: &mut Module, wanted: &str) -> Result<(), Diagnostic> {
    let callee = find(module, wanted)?;
    for id in module.entry_points().map(|(id, _)| id).collect::<Vec<_>>() {
        module.functions.remove(id);
    }
    let function = &module.functions[callee];
    let (result, span) = (function.result, function.span);
    let params: Vec<Inst> = function.params().iter().map(|&param| function[param].clone()).collect();
    let initializer = module.functions.iter().find(|(_, function)| &module[function.name] == "init_globals");
    let initializer = initializer.filter(|(id, function)| *id != callee && function.params().is_empty()).map(|it| it.0);

    let entry = Function::new(module.symbol("preview"), VEC4, span);
    let mut builder = Builder::new(module, entry);
    let position = builder.function.add_param(builder.region, VEC4, span);
    builder.function[position].name = Some(builder.module.symbol("position"));
    let mut preview = Preview { builder, position: position.into(), has_pixel: false };
    preview.set_frag_coord();
    if let Some(id) = initializer {
        preview.builder.emit(Op::Call(id), Type::Void, &[]);
    }
    let args: Vec<Value> = params.iter().map(|param| preview.argument(param)).collect::<Result<_, _>>()?;
    let called = preview.builder.emit(Op::Call(callee), result, &args).into();
    let output = args.iter().find(|&&arg| preview.builder.type_of(arg).space() == Some(Space::Function));
    let shown = match output {
        Some(&pointer) if result == Type::Void => preview.builder.load(pointer),
        _ => called,
    };
    let nothing = || Diagnostic::error(span, format!("`{wanted}` gives nothing that can be drawn"));
    let colour = preview.colour(shown).ok_or_else(|| nothing().with_code(Code::BadOption))?;
    preview.builder.terminate(Op::Return, &[colour]);

    let mut function = preview.builder.function;
    let (inputs, output) = (vec![Some(Io::builtin(Builtin::Position))], Some(Io::location(0)));
    function.entry = Some(EntryPoint { inputs, output, ..EntryPoint::new(Stage::Fragment) });
    module.functions.add(function);
    Ok(())
}

fn find(module: &Module, wanted: &str) -> Result<FunctionId, Diagnostic> {
    let plain = || module.functions.iter().filter(|(_, function)| function.entry.is_none());
    let found = plain().find(|(_, function)| &module[function.name] == wanted || signature(module, function) == wanted);
    found.map(|(id, _)| id).ok_or_else(|| {
        Diagnostic::error(Span::NONE, format!("there is no function `{wanted}` to preview"))
            .with_code(Code::BadOption)
            .with_suggestion(wanted, plain().map(|(_, function)| &module[function.name]))
    })
}

struct Preview<'m> {
    builder: Builder<'m>,
    position: Value,
    /// Whether a parameter has taken the pixel.
    has_pixel: bool,
}

impl Preview<'_> {
    /// A GLSL library keeps `gl_FragCoord` in a private variable.
    fn set_frag_coord(&mut self) {
        let module = self.builder.module();
        let is_it =
            |global: &Global| &module[global.name] == "frag_coord" && global.ty == Type::pointer(Space::Private, VEC4);
        let found = module.globals.iter().find(|(_, global)| is_it(global)).map(|(id, _)| id);
        if let Some(id) = found {
            self.builder.store(id.into(), self.position);
        }
    }

    fn argument(&mut self, param: &Inst) -> Result<Value, Diagnostic> {
        let name = param.name.map_or("value", |name| &self.builder.module()[name]).to_owned();
        let types = &self.builder.module().types;
        let is_time = param.ty == Type::F32 && (name == "t" && self.has_pixel || name.to_lowercase().contains("time"));
        Ok(match param.ty {
            _ if is_time => self.uniform("iTime", Type::F32),
            Type::F32 | VEC2 | VEC3 | VEC4 if !self.has_pixel => self.pixel(&name, param.ty),
            Type::Pointer(Space::Function, _) => self.builder.var(param.ty.pointee().unwrap_or_default(), None).into(),
            ty if types.is_handle(ty) => self.resource(&name, ty, Resource::default()),
            ty if types.is_constructible(ty) => self.uniform(&name, ty),
            ty => {
                let message =
                    format!("a preview has no value for `{name}`, a `{}`", self.builder.module().type_name(ty));
                return Err(Diagnostic::error(param.span, message).with_code(Code::BadOption));
            }
        })
    }

    /// From 0 to 1 across the picture, or in pixels if the name says so. A third lane sweeps with the time.
    fn pixel(&mut self, name: &str, ty: Type) -> Value {
        self.has_pixel = true;
        let mut xy = self.builder.swizzle(self.position, &[0, 1]);
        if !["fragcoord", "frag_coord", "pixel"].contains(&name.to_lowercase().as_str()) {
            let resolution = self.uniform("iResolution", VEC3);
            let size = self.builder.swizzle(resolution, &[0, 1]);
            xy = self.builder.op(Op::Div, &[xy, size]);
        }
        match ty {
            Type::F32 => self.builder.extract(xy, 0),
            VEC2 => xy,
            _ => {
                let operands = [self.uniform("iTime", Type::F32), self.builder.tables().number(Type::F32, 0.1)];
                let slow = self.builder.op(Op::Mul, &operands);
                let parts = [xy, self.builder.op(Op::Fract, &[slow]), self.builder.tables().number(Type::F32, 1.0)];
                self.builder.construct(ty, &parts[..if ty == VEC3 { 2 } else { 3 }])
            }
        }
    }

    fn uniform(&mut self, name: &str, ty: Type) -> Value {
        let pointer =
            self.resource(name, Type::pointer(Space::Uniform, ty), Resource { loose: true, ..Resource::default() });
        self.builder.load(pointer)
    }

    /// The module's own resource of this name and type, or a new one.
    fn resource(&mut self, name: &str, ty: Type, resource: Resource) -> Value {
        let module = &mut *self.builder.module;
        let name = module.symbol(name);
        let known = module.globals.iter().find(|(_, global)| global.name == name && global.ty == ty).map(|it| it.0);
        let new = Global::new(name, ty, GlobalKind::Resource(resource), self.builder.span);
        known.unwrap_or_else(|| module.globals.add(new)).into()
    }

    /// A number is grey, and a vector red, green, blue and alpha. Of anything else, the first part is shown.
    fn colour(&mut self, mut value: Value) -> Option<Value> {
        let builder = &mut self.builder;
        while matches!(builder.type_of(value), Type::Matrix(..) | Type::Array(_) | Type::Struct(_)) {
            value = builder.extract(value, 0);
        }
        let ty = builder.type_of(value);
        let width = ty.width()?;
        if ty.scalar() != Some(Scalar::F32) {
            value = builder.emit(Op::Convert, ty.with_scalar(Scalar::F32), &[value]).into();
        }
        let (zero, one) = (builder.tables().zero(Type::F32), builder.tables().number(Type::F32, 1.0));
        Some(match width {
            1 => builder.construct(VEC4, &[value, value, value, one]),
            2 => builder.construct(VEC4, &[value, zero, one]),
            3 => builder.construct(VEC4, &[value, one]),
            _ => value,
        })
    }
}
