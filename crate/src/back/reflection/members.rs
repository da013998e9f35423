//! The values in a buffer.

use super::{ArrayInfo, MemberInfo};
use crate::ir::{GlobalId, Layout, Layouter, Module, StructId, Type};

/// Members described in one buffer. Structs that each hold two of the next would otherwise take for ever.
const MAX_MEMBERS: usize = 1 << 16;

/// A buffer's size and members.
pub(crate) fn of_buffer(module: &Module, id: GlobalId) -> (u32, Vec<MemberInfo>) {
    let global = &module.globals[id];
    let layouter = Layouter::new(global.resource().map_or(Layout::Wgsl, |resource| resource.layout));
    let (mut walk, ty) = (Walk { module, layouter, count: 0 }, global.ty.pointee().unwrap_or_default());
    let mut members = match ty {
        Type::Struct(id) => walk.members(id, false),
        _ => vec![MemberInfo {
            default: module.content(id).and_then(|it| module.numbers(it)),
            ..walk.member(&module[global.name], ty, 0, false)
        }],
    };
    for member in &mut members {
        member.control = module.settings.host.as_ref().and_then(|host| host.controls.get(&member.name)).cloned();
        member.default = member.default.take().or_else(|| member.control.as_ref()?.default.clone());
    }
    (walk.layouter.extent(&module.types, ty, false).size, members)
}

struct Walk<'a> {
    module: &'a Module,
    layouter: Layouter,
    count: usize,
}

impl Walk<'_> {
    fn members(&mut self, id: StructId, row_major: bool) -> Vec<MemberInfo> {
        let (module, layout) = (self.module, self.layouter.structure(&self.module.types, id, row_major));
        let members = module.types[id].members.iter().zip(&layout.offsets).take(MAX_MEMBERS.saturating_sub(self.count));
        members
            .map(|(member, &offset)| MemberInfo {
                default: member.default.and_then(|constant| module.numbers(constant)),
                role: member.is_target_size.then(|| "target-size".to_owned()),
                ..self.member(&module[member.name], member.ty, offset, row_major || member.row_major)
            })
            .collect()
    }

    fn member(&mut self, name: &str, ty: Type, offset: u32, row_major: bool) -> MemberInfo {
        self.count += 1;
        let (types, mut element, mut array) = (&self.module.types, ty, Vec::new());
        while let Type::Array(id) = element {
            let count = types.part_count(element).map(|count| count as u32);
            array.push(ArrayInfo { count, stride: self.layouter.stride(types, element, row_major) });
            element = types[id].element;
        }
        let (columns, rows) = if let Type::Matrix(_, columns, rows) = element {
            (columns, rows)
        } else {
            (1, element.width().unwrap_or(1))
        };
        let scalar = if let Type::Atomic(scalar) = element { Some(scalar) } else { element.scalar() };
        MemberInfo {
            name: name.to_owned(),
            ty: self.module.type_name(ty),
            offset,
            size: self.layouter.extent(types, ty, row_major).size,
            array,
            scalar: scalar.map(|scalar| scalar.name().to_owned()),
            rows: rows.into(),
            columns: columns.into(),
            matrix_stride: (columns > 1).then(|| self.layouter.stride(types, element, row_major)),
            row_major: row_major && columns > 1,
            members: if let Type::Struct(id) = element { self.members(id, row_major) } else { Vec::new() },
            default: None,
            role: None,
            control: None,
        }
    }
}
