//! Types.

use super::{Reader, look_up};
use crate::diagnostic::Diagnostic;
use crate::ir::{Access, Dimension, Length, Scalar, Space, TexelFormat, Texture, TextureKind, Type};
use crate::registry::syntax::{MAX_NESTING, Parser, TokenKind};
use crate::registry::{Result, literal};

/// Whether a word starts a type that is not a struct.
pub(in crate::text) fn is_type_word(word: &str) -> bool {
    literal::named_type(word).is_some()
        || generic_shape(word).is_some()
        || texture_shape(word).is_some()
        || ["array", "ptr", "atomic", "sampler", "sampler_comparison", "void"].contains(&word)
}

/// The `f32` type of the shape that `vec3` or `mat4x4` names.
fn generic_shape(word: &str) -> Option<Type> {
    word.starts_with(['v', 'm']).then(|| literal::named_type(&format!("{word}f")))?
}

/// The texture that a word names, with a stand-in for what its `<…>` says.
fn texture_shape(word: &str) -> Option<Texture> {
    let mut rest = word.strip_prefix("texture_")?;
    let mut has = |prefix: &str| rest.strip_prefix(prefix).map(|after| rest = after).is_some();
    let kind = match () {
        () if has("depth_") => TextureKind::Depth,
        () if has("storage_") => TextureKind::Storage(TexelFormat::R32Float, Access::Write),
        () if word == "texture_external" => TextureKind::External,
        () => TextureKind::Sampled(Scalar::F32),
    };
    let multisampled = has("multisampled_");
    let (dimension, arrayed) = rest.strip_suffix("_array").map_or((rest, false), |dimension| (dimension, true));
    let dimension = if kind == TextureKind::External { Dimension::D2 } else { Dimension::from_name(dimension)? };
    Some(Texture { kind, dimension, arrayed, multisampled })
}

fn keyword<T>(parser: &mut Parser, what: &str, from_name: impl Fn(&str) -> Option<T>) -> Result<T> {
    let found = from_name(parser.peek().text).ok_or_else(|| parser.expected(what))?;
    parser.take();
    Ok(found)
}

fn bracketed<'a, T>(parser: &mut Parser<'a>, inside: impl FnOnce(&mut Parser<'a>) -> Result<T>) -> Result<T> {
    parser.expect("<")?;
    let outer = parser.enter()?;
    let found = inside(parser)?;
    parser.leave(outer);
    parser.expect(">").map(|()| found)
}

fn scalar_argument(parser: &mut Parser, what: &str, accepts: impl Fn(Scalar) -> bool) -> Result<Scalar> {
    bracketed(parser, |parser| keyword(parser, what, |word| Scalar::from_name(word).filter(|&scalar| accepts(scalar))))
}

fn texture(parser: &mut Parser, shape: Texture) -> Result<Type> {
    let is_texel = |scalar: Scalar| scalar == Scalar::F32 || scalar.is_integer();
    let kind = match shape.kind {
        TextureKind::Sampled(_) => TextureKind::Sampled(scalar_argument(parser, "f32, i32 or u32", is_texel)?),
        TextureKind::Storage(..) => bracketed(parser, |parser| {
            let format = keyword(parser, "a texel format", TexelFormat::from_name)?;
            parser.expect(",")?;
            Ok(TextureKind::Storage(format, keyword(parser, "read, write or read_write", Access::from_name)?))
        })?,
        kind => kind,
    };
    Ok(Type::Texture(Texture { kind, ..shape }))
}

impl Reader {
    pub(crate) fn ty(&mut self, parser: &mut Parser) -> Result<Type> {
        if !matches!(parser.peek().kind, TokenKind::Word | TokenKind::Global) {
            return Err(parser.expected("a type"));
        }
        let (span, word) = (parser.span(), parser.take().text);
        if let Some(ty) = literal::named_type(word) {
            return Ok(ty);
        }
        if let Some(shape) = generic_shape(word) {
            let fits = |scalar: Scalar| scalar.is_float() || shape.width().is_some();
            return Ok(shape.with_scalar(scalar_argument(parser, "a scalar type that it can hold", fits)?));
        }
        let ty = match word {
            "void" => Type::Void,
            "sampler" | "sampler_comparison" => Type::Sampler { comparison: word != "sampler" },
            "atomic" => Type::Atomic(scalar_argument(parser, "i32 or u32", Scalar::is_integer)?),
            "ptr" => bracketed(parser, |parser| self.pointer(parser))?,
            "array" => bracketed(parser, |parser| self.array(parser))?,
            _ if let Some(shape) = texture_shape(word) => texture(parser, shape)?,
            _ => look_up(&self.structs, "type", word, span)?,
        };
        match self.module.types.depth(ty) > MAX_NESTING / 2 {
            true => Err(Diagnostic::limit(span, format!("this type nests more than {} deep", MAX_NESTING / 2))),
            false => Ok(ty),
        }
    }

    /// A type that memory can hold.
    pub(crate) fn stored_type(&mut self, parser: &mut Parser) -> Result<Type> {
        let (first, ty) = (parser.span(), self.ty(parser)?);
        match matches!(ty, Type::Void | Type::Pointer(..)) || self.module.types.is_handle(ty) {
            true => Err(Diagnostic::error(parser.since(first), "memory cannot hold this type")),
            false => Ok(ty),
        }
    }

    fn pointer(&mut self, parser: &mut Parser) -> Result<Type> {
        let space = Space::from_name(parser.peek().text);
        if space.is_some() {
            parser.take();
            parser.expect(",")?;
        }
        Ok(Type::pointer(space.unwrap_or(Space::Function), self.stored_type(parser)?))
    }

    fn array(&mut self, parser: &mut Parser) -> Result<Type> {
        let (first, element) = (parser.span(), self.ty(parser)?);
        if self.module.types.lanes(element) == 0 && !self.module.types.is_handle(element) {
            return Err(Diagnostic::error(parser.since(first), "an array cannot hold this type"));
        }
        let length = match (parser.eat(","), parser.span()) {
            (false, _) => Length::Runtime,
            (true, span) if parser.peek().kind == TokenKind::Global => {
                Length::Override(self.global_named(parser.take().text, span)?)
            }
            (true, span) => match parser.number()?.integer().and_then(|count| u32::try_from(count).ok()) {
                Some(count) if count > 0 => Length::Fixed(count),
                _ => return Err(Diagnostic::error(span, "an array's length is a positive 32-bit integer")),
            },
        };
        Ok(self.module.types.array(element, length))
    }
}
