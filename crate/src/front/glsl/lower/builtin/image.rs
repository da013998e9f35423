//! Storage images, input attachments, and the sizes of textures.

use super::texture::Source;
use crate::front::glsl::dialect::Since;
use crate::front::glsl::lower::operand::{Argument, Values};
use crate::front::glsl::lower::{Context, Lowered, Reported};
use crate::front::glsl::syntax::ast::Name;
use crate::ir::{Build, Scalar, TextureKind, Type, Value};
use crate::ops::Op;

pub(crate) const FUNCTIONS: [(&str, Since); 7] = [
    ("textureSize", Since::MODERN),
    ("textureQueryLevels", Since(Since::NEVER, 430)),
    ("textureSamples", Since(Since::NEVER, 450)),
    ("imageSize", Since(310, 420)),
    ("imageLoad", Since(310, 420)),
    ("imageStore", Since(310, 420)),
    ("subpassLoad", Since(310, 140)),
];

pub(crate) fn since(name: &str) -> Option<Since> {
    FUNCTIONS.iter().find(|function| function.0 == name).map(|function| function.1)
}

/// The parameters after the first, if the function takes such a texture.
fn form(name: &str, source: Source, is_attachment: bool) -> Option<Vec<Type>> {
    let texture = source.texture;
    let is_image = matches!(texture.kind, TextureKind::Storage(..));
    (is_image == name.starts_with("image") && is_attachment == (name == "subpassLoad")).then_some(())?;
    let coordinate = Type::of(Scalar::I32, texture.dimension.coordinates() + u8::from(texture.arrayed));
    Some(match (name, texture.multisampled) {
        ("textureSize", false) | ("subpassLoad", true) => vec![Type::I32],
        ("imageLoad", _) => vec![coordinate],
        ("imageStore", _) => vec![coordinate, Type::Vector(texture.scalar(), 4)],
        ("textureQueryLevels", true) | ("textureSamples", false) => return None,
        _ => Vec::new(),
    })
}

impl Context<'_> {
    pub(super) fn image_function(&mut self, callee: Name, args: &[Argument]) -> Lowered<Value> {
        let name = self.text(callee);
        self.require(since(name).ok_or(Reported)?, format_args!("`{name}`"));
        let source = self.texture_source(args.first());
        let form = source.and_then(|source| form(name, source, self.type_name(args[0].ty).contains("subpassInput")));
        let (_, values) = self.match_form(callee, args, form.as_slice())?;
        let source = source.ok_or(Reported)?;
        match name {
            "imageLoad" | "imageStore" => self.image_access(source, &values),
            "subpassLoad" => self.attachment_load(source, values.first().copied()),
            "textureSize" | "imageSize" => Ok(self.size(source, values.first().copied())),
            _ => {
                let count = self.op(
                    if name == "textureSamples" { Op::TextureNumSamples } else { Op::TextureNumLevels },
                    &[source.value],
                );
                Ok(self.cast(count, Scalar::I32))
            }
        }
    }

    fn size(&mut self, source: Source, level: Option<Value>) -> Value {
        let args: Values = [source.value].into_iter().chain(level).collect();
        let mut size = self.op(Op::TextureDimensions, &args);
        if source.texture.arrayed {
            let layers = self.op(Op::TextureNumLayers, &[source.value]);
            size = self.construct(Type::Vector(Scalar::U32, 3), &[size, layers]);
        }
        self.cast(size, Scalar::I32)
    }

    fn image_access(&mut self, source: Source, values: &[Value]) -> Lowered<Value> {
        let lanes = source.texture.dimension.coordinates();
        let mut args = Values::from_slice(&[source.value, self.slice(values[0], 0..lanes)]);
        args.extend(source.texture.arrayed.then(|| self.extract(values[0], lanes.into())));
        args.extend(values.get(1).copied());
        // OpenGL defines a load outside an image. Vulkan leaves that to a feature of the device.
        let load = if self.version.vulkan { Op::TextureLoad } else { Op::TextureLoadOrZero };
        let (op, problem) = match values.len() {
            1 => (load, "a `writeonly` image cannot be read"),
            _ => (Op::TextureStore, "a `readonly` image cannot be written"),
        };
        self.try_op(op, Type::Void, &args).map_err(|_| self.fail(problem))
    }

    fn attachment_load(&mut self, source: Source, sample: Option<Value>) -> Lowered<Value> {
        self.warn("WebGPU has no subpasses: bind the attachment as a texture, in a render pass of its own");
        let position = self.builtin_variable("gl_FragCoord")?;
        let position = self.lanes(&position, &[0, 1]);
        let position = self.read(&position)?;
        let args = [source.value, self.cast(position, Scalar::I32), sample.unwrap_or(self.tables().index(0))];
        Ok(self.op(Op::TextureLoad, &args))
    }
}
