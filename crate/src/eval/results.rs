//! A compute shader's buffers and storage textures after a dispatch, as a host would read them back.

use serde::Serialize;

use super::assign::{open_lanes, scalar_at};
use super::machine::{Launch, Outcome};
use super::made_up::{self, Source};
use super::program::Allocation;
use super::run::{Inputs, Job};
use super::text;
use super::wiring::BufferLayout;
use crate::diagnostic::Diagnostic;
use crate::ir::{Bits, Module, Scalar, Space, Type};

/// The most fields that are listed for an element, and again for the rest of a buffer.
const MAX_FIELDS: usize = 256;
/// The most bytes in all of a dispatch's buffers.
const MAX_BYTES: u64 = 1 << 28;

/// What a dispatch leaves behind.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Results {
    /// The entry point that ran.
    pub entry: String,
    /// The workgroups along each axis.
    pub dispatch: [u32; 3],
    /// The invocations of each along each axis.
    pub workgroup_size: [u32; 3],
    /// Every buffer that it uses, uniforms included.
    pub buffers: Vec<BufferContents>,
    /// The storage textures that it wrote to.
    pub textures: Vec<TextureContents>,
}

/// A buffer as bytes, and how to read them as a table.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct BufferContents {
    /// Its name in the source.
    pub name: String,
    /// Its type, as WGSL spells it.
    pub ty: String,
    /// Whether the shader may write to it.
    pub is_writable: bool,
    /// Whether any of what it held at the start was made up.
    pub is_made_up: bool,
    /// The scalars that are outside the array that it ends in.
    pub head: Vec<Field>,
    /// The scalars of that array's first element.
    pub columns: Vec<Field>,
    /// The elements of that array.
    pub rows: usize,
    /// The bytes from one element to the next.
    pub stride: u32,
    /// Its bytes before the dispatch.
    #[serde(with = "serde_bytes")]
    #[cfg_attr(feature = "js", tsify(type = "Uint8Array"))]
    pub before: Vec<u8>,
    /// Its bytes after it.
    #[serde(with = "serde_bytes")]
    #[cfg_attr(feature = "js", tsify(type = "Uint8Array"))]
    pub after: Vec<u8>,
}

/// One scalar of a buffer.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Field {
    /// The way to it from the buffer or the element, such as `velocity.x`. Empty for the element itself.
    pub name: String,
    /// Its type.
    pub scalar: Scalar,
    /// In bytes from the start of the buffer.
    pub offset: u32,
}

/// The first layer of a storage texture, up to the last row and column that were written.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct TextureContents {
    /// Its name in the source.
    pub name: String,
    /// In texels.
    pub width: u32,
    /// In texels.
    pub height: u32,
    /// The type of its channels.
    pub scalar: Scalar,
    /// Four channels for each texel, row 0 first. Zero where nothing was written.
    pub texels: Vec<f64>,
}

/// Dispatches a compute shader.
pub(crate) fn results(module: &Module, inputs: &Inputs) -> Result<Results, Diagnostic> {
    let job = Job::new(module, inputs, None)?;
    let Launch::Workgroups { count, size } = job.launch else {
        return Err(job.refusal("only a compute shader can be dispatched".to_owned()));
    };
    let held = || job.program.memory.allocations.iter().filter(|held| held.space != Space::Workgroup);
    if held().map(|held| BufferLayout::new(module, held.global).size(held.length)).sum::<u64>() > MAX_BYTES {
        return Err(job.refusal(format!("its buffers take more than {MAX_BYTES} bytes")));
    }
    let (outcome, sources) = (job.run(&mut |_| {})?, made_up::sources(&job.program, &job.scene));
    Ok(Results {
        entry: module[job.program.entry.name].to_owned(),
        dispatch: count,
        workgroup_size: size,
        buffers: held().map(|held| buffer(module, held, &outcome, &sources)).collect(),
        textures: textures(module, &outcome),
    })
}

fn buffer(module: &Module, held: &Allocation, outcome: &Outcome, sources: &[Source]) -> BufferContents {
    let layout = BufferLayout::new(module, held.global);
    let places = layout.places(held.length);
    let [before, after] = outcome.memory.each_ref().map(|memory| {
        let mut bytes = vec![0; layout.size(held.length) as usize];
        for (place, bits) in places.iter().zip(&memory[held.scalars.clone()]) {
            let size = place.size as usize;
            bytes[place.offset as usize..][..size].copy_from_slice(&Bits::to_le_bytes(*bits)[..size]);
        }
        bytes
    });
    let fields = |ty: Type, first: usize, count: usize| {
        let field = |nth: usize| Field {
            name: text::path(module, "", ty, nth).trim_start_matches('.').to_owned(),
            scalar: scalar_at(module, ty, nth),
            offset: places[first + nth].offset as u32,
        };
        (0..count.min(MAX_FIELDS)).map(field).collect::<Vec<_>>()
    };
    let (element, rows) = last_array(module, held).unwrap_or((Type::Void, 0));
    let each = module.types.lanes(element);
    let first = places.len() - each * rows;
    BufferContents {
        name: module[module.globals[held.global].name].to_owned(),
        ty: module.type_name(held.ty),
        is_writable: held.space == Space::StorageReadWrite,
        is_made_up: sources[held.scalars.clone()].iter().any(|&source| source != Source::Given),
        head: fields(held.ty, 0, first),
        columns: fields(element, first, each),
        rows,
        stride: if rows > 1 { (places[first + each].offset - places[first].offset) as u32 } else { 0 },
        before,
        after,
    }
}

/// The element and the length of the array that a buffer is or ends in.
fn last_array(module: &Module, held: &Allocation) -> Option<(Type, usize)> {
    let mut ty = held.ty;
    while let Type::Struct(id) = ty {
        ty = module.types[id].members.last()?.ty;
    }
    let Type::Array(id) = ty else { return None };
    let length = if open_lanes(module, ty) > 0 { held.length } else { module.types.part_count(ty)? };
    Some((module.types[id].element, length))
}

fn textures(module: &Module, outcome: &Outcome) -> Vec<TextureContents> {
    let shown: Vec<_> = outcome.texels.iter().filter(|(texel, _)| texel.at[2] == 0 && texel.element == 0).collect();
    let contents = shown.chunk_by(|(a, _), (b, _)| a.texture == b.texture).map(|written| {
        let first = written[0].0;
        let [width, height] = [0, 1].map(|axis| written.iter().map(|(texel, _)| texel.at[axis] + 1).max().unwrap_or(0));
        let scalar = first.ty(module).scalar().unwrap_or(Scalar::F32);
        let mut texels = vec![0.0; (4 * width * height) as usize];
        for (texel, bits) in written {
            let start = (4 * (texel.at[1] * width + texel.at[0])) as usize;
            texels[start..start + 4].copy_from_slice(&bits.map(|bits| scalar.decode(bits)));
        }
        let name = module[module.globals[first.texture].name].to_owned();
        TextureContents { name, width: width as u32, height: height as u32, scalar, texels }
    });
    contents.collect()
}
