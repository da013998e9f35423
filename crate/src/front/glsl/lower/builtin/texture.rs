//! Texture lookups: `texture`, `texelFetch`, `textureGather` and the variants that their names spell out.

use smallvec::SmallVec;

use crate::front::glsl::dialect::Since;
use crate::front::glsl::lower::operand::{Argument, Values};
use crate::front::glsl::lower::{Context, Lowered, Reported};
use crate::front::glsl::syntax::ast::Name;
use crate::ir::{Build, Dimension, Scalar, Texture, TextureKind, Type, Value};
use crate::ops::{Op, Role};
use crate::options::Stage;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// The level comes from derivatives.
    Implicit,
    Level,
    Gradient,
    Fetch,
    Gather,
}

/// What the name of a lookup says.
#[derive(Clone, Copy)]
pub(crate) struct Lookup {
    pub since: Since,
    mode: Mode,
    projects: bool,
    has_offset: bool,
    /// `textureGatherOffsets`: each of the four texels has an offset of its own.
    has_four_offsets: bool,
    /// For the old names, such as `texture2D` and `shadow2D`: the one dimension that they take, and whether depth.
    legacy: Option<(Dimension, bool)>,
    /// It is one of those that need an extension, so that later versions may use the name.
    is_extension: bool,
}

impl Lookup {
    pub(crate) fn of(name: &str) -> Option<Lookup> {
        let stem =
            ["textureGather", "texelFetch", "texture", "shadow"].into_iter().find(|stem| name.starts_with(stem))?;
        let mut rest = &name[stem.len()..];
        let mut eat = |part: &str| rest.strip_prefix(part).map(|after| rest = after).is_some();
        let shapes = [("1D", Dimension::D1), ("2D", Dimension::D2), ("3D", Dimension::D3), ("Cube", Dimension::Cube)];
        let is_plain = matches!(stem, "texture" | "shadow");
        let legacy = shapes
            .into_iter()
            .find(|(shape, _)| is_plain && eat(shape))
            .map(|(_, dimension)| (dimension, stem == "shadow"));
        let projects = is_plain && eat("Proj");
        let mode = match stem {
            "textureGather" => Mode::Gather,
            "texelFetch" => Mode::Fetch,
            _ if eat("Lod") => Mode::Level,
            _ if eat("Grad") => Mode::Gradient,
            _ => Mode::Implicit,
        };
        let has_offset = legacy.is_none() && eat("Offset");
        let has_four_offsets = has_offset && mode == Mode::Gather && eat("s");
        let is_extension = legacy.is_some() && (eat("EXT") || eat("ARB"));
        let since = match (legacy, mode) {
            // Only old versions have these, and they let a shader define a function by any name.
            (Some(_), _) => Since(Since::NEVER, 110),
            (_, Mode::Gather) => Since(310, 400),
            _ => Since::MODERN,
        };
        (rest.is_empty() && (legacy.is_some() || stem != "shadow")).then_some(Lookup {
            since,
            mode,
            projects,
            has_offset,
            has_four_offsets,
            legacy,
            is_extension,
        })
    }
}

/// The first argument of a texture function.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub value: Value,
    pub texture: Texture,
    sampler: Option<Value>,
    compares: bool,
}

type Form = SmallVec<[(Role, Type); 4]>;

/// The parameters that a lookup can have after its sampler.
fn forms(lookup: Lookup, source: Source) -> Vec<Form> {
    let Source { texture, compares, .. } = source;
    let (lanes, is_cube) = (texture.dimension.coordinates(), texture.dimension == Dimension::Cube);
    let is_barred = match lookup.mode {
        Mode::Fetch => is_cube || compares || (texture.multisampled && lookup.has_offset),
        Mode::Gather => source.sampler.is_none() || matches!(texture.dimension, Dimension::D1 | Dimension::D3),
        _ => source.sampler.is_none(),
    };
    let misfits = |(dimension, depth)| dimension != texture.dimension || depth != compares || texture.arrayed;
    if is_barred
        || lookup.legacy.is_some_and(misfits)
        || (is_cube && lookup.has_offset)
        || (lookup.projects && (is_cube || texture.arrayed))
    {
        return Vec::new();
    }
    let addressed = lanes + u8::from(texture.arrayed);
    let has_own_reference = compares && (lookup.mode == Mode::Gather || addressed == 4);
    let width = addressed + u8::from(compares && !has_own_reference) + u8::from(lookup.projects);
    let mut form = Form::from_slice(&[(
        Role::Coordinate,
        Type::of(if lookup.mode == Mode::Fetch { Scalar::I32 } else { Scalar::F32 }, width),
    )]);
    form.extend(has_own_reference.then_some((Role::Reference, Type::F32)));
    match lookup.mode {
        Mode::Level => form.push((Role::Level, Type::F32)),
        Mode::Fetch => form.push((Role::Level, Type::I32)),
        Mode::Gradient => form.extend([Role::Ddx, Role::Ddy].map(|role| (role, Type::of(Scalar::F32, lanes)))),
        Mode::Implicit | Mode::Gather => {}
    }
    form.extend(lookup.has_offset.then_some((Role::Offset, Type::of(Scalar::I32, lanes))));
    let mut forms = vec![form.clone()];
    if lookup.projects && width < 4 {
        form[0].1 = Type::Vector(Scalar::F32, 4);
        forms.push(form);
    }
    let optional = match lookup.mode {
        Mode::Implicit => (Role::Bias, Type::F32),
        Mode::Gather if !compares => (Role::Component, Type::I32),
        _ => return forms,
    };
    forms.into_iter().flat_map(|form| [form.clone(), form.into_iter().chain([optional]).collect()]).collect()
}

/// The operands of a lookup, by role.
struct Operands(SmallVec<[(Role, Value); 6]>);

impl Operands {
    fn get(&self, role: Role) -> Option<Value> {
        self.0.iter().rfind(|(own, _)| *own == role).map(|(_, value)| *value)
    }

    fn set(&mut self, role: Role, value: Value) {
        self.0.push((role, value));
    }
}

impl Context<'_> {
    pub(super) fn texture_source(&mut self, arg: Option<&Argument>) -> Option<Source> {
        let arg = arg.filter(|arg| self.is_combination(arg.ty) || matches!(arg.ty, Type::Texture(_)))?;
        let mut handles = Values::new();
        self.flatten(&arg.operand, &mut handles).ok()?;
        let Type::Texture(texture) = self.type_of(handles[0]) else { return None };
        let compares = self.module().types.part(arg.ty, 1) == Some(Type::Sampler { comparison: true });
        Some(Source { value: handles[0], texture, sampler: handles.get(1).copied(), compares })
    }

    /// Reads the arguments after the first as the first of `forms` that fits them.
    pub(super) fn match_form(
        &mut self,
        callee: Name,
        args: &[Argument],
        forms: &[impl AsRef<[Type]>],
    ) -> Lowered<(usize, Values)> {
        let rest = args.get(1..).unwrap_or_default();
        let fits = |form: &[Type]| {
            form.len() == rest.len()
                && rest.iter().zip(form).all(|(arg, &ty)| self.conversion_rank(arg.ty, ty).is_some())
        };
        let Some(at) = forms.iter().position(|form| fits(form.as_ref())) else {
            let describe = |form: &[Type]| {
                format!(
                    "{}({})",
                    self.text(callee),
                    self.type_list([args[0].ty].into_iter().chain(form.iter().copied()))
                )
            };
            let candidates = forms.iter().map(|form| describe(form.as_ref())).collect();
            return Err(self.no_overload(callee, args, candidates));
        };
        Ok((at, rest.iter().zip(forms[at].as_ref()).map(|(arg, &ty)| self.coerce(arg, ty)).collect::<Lowered<_>>()?))
    }

    pub(super) fn texture_lookup(&mut self, callee: Name, lookup: Lookup, args: &[Argument]) -> Lowered<Value> {
        if lookup.has_four_offsets {
            return self.gather_at_four_offsets(callee, Lookup { has_four_offsets: false, ..lookup }, args);
        }
        self.check_lookup_version(self.text(callee), lookup);
        let source =
            self.texture_source(args.first()).filter(|source| !matches!(source.texture.kind, TextureKind::Storage(..)));
        let forms = source.map_or(Vec::new(), |source| forms(lookup, source));
        let types: Vec<SmallVec<[Type; 4]>> =
            forms.iter().map(|form| form.iter().map(|(_, ty)| *ty).collect()).collect();
        let (at, values) = self.match_form(callee, args, &types).inspect_err(|_| self.advise_on_channel(args))?;
        let source = source.ok_or(Reported)?;
        let mut operands = Operands(forms[at].iter().map(|(role, _)| *role).zip(values).collect());
        for (role, what) in [(Role::Offset, "a texel offset"), (Role::Component, "the component to gather")] {
            // Only a gather may have an offset that varies.
            let may_vary = role == Role::Offset && lookup.mode == Mode::Gather && self.version.has(Since(320, 400));
            if let Some(value) = operands.get(role).filter(|&value| !may_vary || self.known(value).is_some()) {
                operands.set(role, self.settle(value, what)?);
            }
        }
        self.unpack_coordinate(lookup, source, &mut operands);
        self.add_varying_offset(source, &mut operands);
        let texel = match lookup.mode {
            Mode::Fetch if self.version.is_webgl() => self.fetch(Op::TextureLoadOrZero, source, &operands),
            Mode::Fetch => self.fetch(Op::TextureLoad, source, &operands),
            Mode::Implicit | Mode::Level | Mode::Gradient if source.texture.scalar().is_integer() => {
                self.nearest(source, operands)
            }
            mode => self.sample(mode, source, operands)?,
        };
        Ok(match self.type_of(texel) {
            Type::F32 if lookup.legacy.is_some() && source.compares && !lookup.is_extension => self.grey(texel, texel),
            Type::F32 if !source.compares => {
                let zero = self.tables().zero(Type::F32);
                self.grey(texel, zero)
            }
            _ => texel,
        })
    }

    /// Four gathers. Each gives the texel at its own offset in its last lane.
    fn gather_at_four_offsets(&mut self, callee: Name, lookup: Lookup, args: &[Argument]) -> Lowered<Value> {
        let offsets = self.program.module.types.array(Type::Vector(Scalar::I32, 2), crate::ir::Length::Fixed(4));
        let Some(position) = args.iter().position(|arg| arg.ty == offsets) else {
            return Err(self.fail("`textureGatherOffsets` takes its offsets as an `ivec2[4]`"));
        };
        self.remark(|_| "this becomes a gather for each of the four offsets".to_owned());
        let (offsets, mut args, mut texels) = (self.read(&args[position].operand)?, args.to_vec(), Values::new());
        for index in 0..4 {
            let offset = self.extract(offsets, index);
            args[position] = self.argument(super::super::operand::Operand::Value(offset), args[position].extent);
            let four = self.texture_lookup(callee, lookup, &args)?;
            texels.push(self.extract(four, 3));
        }
        let scalar = self.type_of(texels[0]).scalar().unwrap_or(Scalar::F32);
        Ok(self.construct(Type::Vector(scalar, 4), &texels))
    }

    /// A depth as a colour.
    fn grey(&mut self, red: Value, others: Value) -> Value {
        let one = self.tables().number(Type::F32, 1.0);
        self.construct(Type::Vector(Scalar::F32, 4), &[red, others, others, one])
    }

    fn check_lookup_version(&mut self, name: &str, lookup: Lookup) {
        match lookup.legacy {
            None => self.require(lookup.since, format_args!("`{name}`")),
            Some(_) if self.version.has_legacy() => {}
            Some(_) => {
                let parts = [
                    ("Proj", lookup.projects),
                    ("Lod", lookup.mode == Mode::Level),
                    ("Grad", lookup.mode == Mode::Gradient),
                ];
                let suffix: String = parts.into_iter().filter_map(|(part, has)| has.then_some(part)).collect();
                let error = self.error(format!("{} does not have `{name}`", self.version));
                self.report(error.with_note(format!("write `texture{suffix}`")));
            }
        }
    }

    /// Shadertoy keeps the kind of a channel outside the code.
    fn advise_on_channel(&mut self, args: &[Argument]) {
        let [sampler, Argument { ty: Type::Vector(_, 3), .. }, ..] = args else { return };
        let channel = self.sources.text(self.stream.span(sampler.extent)).strip_prefix("iChannel");
        if let Some(number) = channel.filter(|_| self.version.shadertoy)
            && let Some(error) = self.diagnostics.last_mut()
        {
            error.notes.push(format!(
                "if the channel is a cube map or a volume, say so: `--channel {number}=cube` or `--channel {number}=3d`"
            ));
        }
    }

    /// GLSL packs the layer, the depth reference and the divisor into the coordinate.
    fn unpack_coordinate(&mut self, lookup: Lookup, source: Source, operands: &mut Operands) {
        let Some(mut packed) = operands.get(Role::Coordinate) else { return };
        let lanes = source.texture.dimension.coordinates();
        let needs_reference = source.compares && operands.get(Role::Reference).is_none();
        if lookup.projects {
            self.remark(|_| "the coordinate is divided by its last component".to_owned());
            let last = self.type_of(packed).width().unwrap_or(1) - 1;
            let operands =
                [self.slice(packed, 0..lanes + u8::from(needs_reference)), self.extract(packed, last.into())];
            packed = self.op(Op::Div, &operands);
        }
        operands.set(Role::Coordinate, self.slice(packed, 0..lanes));
        if source.texture.arrayed {
            let layer = self.extract(packed, lanes.into());
            let layer = if lookup.mode == Mode::Fetch { layer } else { self.op(Op::Round, &[layer]) };
            operands.set(Role::Layer, self.cast(layer, Scalar::I32));
        }
        if needs_reference {
            operands
                .set(Role::Reference, self.extract(packed, usize::from(lanes) + usize::from(source.texture.arrayed)));
        }
    }

    /// The IR's offsets are constants. A gather reads level 0, so one that varies can move the coordinate instead.
    fn add_varying_offset(&mut self, source: Source, operands: &mut Operands) {
        let (Some(offset @ Value::Inst(_)), Some(coordinate)) =
            (operands.get(Role::Offset), operands.get(Role::Coordinate))
        else {
            return;
        };
        self.remark(|_| "this offset varies, so it is added to the coordinate".to_owned());
        let size = self.op(Op::TextureDimensions, &[source.value]);
        let in_texels = [self.cast(offset, Scalar::F32), self.cast(size, Scalar::F32)];
        let shift = self.op(Op::Div, &in_texels);
        operands.set(Role::Coordinate, self.op(Op::Add, &[coordinate, shift]));
        operands.0.retain(|(role, _)| *role != Role::Offset);
    }

    fn fetch(&mut self, op: Op, source: Source, operands: &Operands) -> Value {
        let parts = [Role::Coordinate, Role::Offset].into_iter().filter_map(|role| operands.get(role));
        let coordinate = parts.reduce(|coordinate, offset| self.op(Op::Add, &[coordinate, offset]));
        let args = [Some(source.value), coordinate, operands.get(Role::Layer), operands.get(Role::Level)];
        let args: Values = args.into_iter().flatten().collect();
        self.op(op, &args)
    }

    /// WebGPU cannot sample integers, which GLSL samples without filtering.
    fn nearest(&mut self, source: Source, mut operands: Operands) -> Value {
        self.warn("WebGPU cannot sample an integer texture: the nearest texel is loaded, clamped to the edge");
        let (zero, one) = (self.tables().index(0), self.tables().index(1));
        let level = operands.get(Role::Level).map_or(zero, |level| self.cast(level, Scalar::I32));
        let size = self.op(Op::TextureDimensions, &[source.value, level]);
        let (extent, count) = (self.cast(size, Scalar::F32), self.cast(size, Scalar::I32));
        let scaled = self.op(Op::Mul, &[operands.get(Role::Coordinate).unwrap_or(extent), extent]);
        let (texel, last) = (self.cast(scaled, Scalar::I32), self.op(Op::Sub, &[count, one]));
        operands.set(Role::Coordinate, self.op(Op::Clamp, &[texel, zero, last]));
        operands.set(Role::Level, level);
        self.fetch(Op::TextureLoad, source, &operands)
    }

    fn sample(&mut self, mode: Mode, source: Source, mut operands: Operands) -> Lowered<Value> {
        let is_depth = source.texture.kind == TextureKind::Depth;
        let has_derivatives = self.stage == Stage::Fragment;
        if mode == Mode::Implicit && !has_derivatives {
            self.remark(|_| "only a fragment shader has derivatives, so this samples level 0".to_owned());
            operands.set(Role::Level, self.tables().zero(Type::F32));
        }
        let is_zero = |role| operands.get(role).is_none_or(|value| self.known_number(value) == Some(0.0));
        if source.compares && ![Role::Level, Role::Bias, Role::Ddx, Role::Ddy].into_iter().all(is_zero) {
            self.warn(
                "WebGPU compares depths only at level 0 or at the implicit level: the level given here is ignored",
            );
        }
        let (op, extra): (Op, &[Role]) = match mode {
            Mode::Gather if source.compares => (Op::TextureGatherCompare, &[Role::Reference]),
            Mode::Gather => (Op::TextureGather, &[]),
            Mode::Implicit if source.compares && has_derivatives => (Op::TextureSampleCompare, &[Role::Reference]),
            _ if source.compares => (Op::TextureSampleCompareLevel, &[Role::Reference]),
            Mode::Gradient => (Op::TextureSampleGrad, &[Role::Ddx, Role::Ddy]),
            _ if operands.get(Role::Level).is_some() => (Op::TextureSampleLevel, &[Role::Level]),
            _ if operands.get(Role::Bias).is_some() => (Op::TextureSampleBias, &[Role::Bias]),
            _ => (Op::TextureSample, &[]),
        };
        if let Some(level) = operands.get(Role::Level).filter(|_| is_depth && !source.compares) {
            operands.set(Role::Level, self.cast(level, Scalar::I32));
        }
        let component = (op == Op::TextureGather && !is_depth)
            .then(|| operands.get(Role::Component).unwrap_or(self.tables().index(0)));
        let tail =
            [Role::Coordinate, Role::Layer].iter().chain(extra).chain(&[Role::Offset]).map(|&role| operands.get(role));
        let args: SmallVec<[Value; 8]> =
            [component, Some(source.value), source.sampler].into_iter().chain(tail).flatten().collect();
        self.try_op(op, Type::Void, &args)
            .map_err(|_| self.unsupported("this lookup on a texture or sampler that also compares depths"))
    }
}
