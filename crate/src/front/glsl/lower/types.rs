//! GLSL's types, as types of the IR.

use super::scope::Entity;
use super::{Context, Lowered, Reported};
use crate::diagnostic::Code;
use crate::front::glsl::dialect::Since;
use crate::front::glsl::limits::{MAX_MEMBERS, MAX_TYPE_DEPTH};
use crate::front::glsl::syntax::ast::{
    Declaration, Declarator, Expr, ExprId, ExprKind, ItemKind, Name, TypeBase, TypeSpec,
};
use crate::front::glsl::syntax::literal::Literal;
use crate::front::glsl::syntax::words::Qualifier;
use crate::ir::{ArrayType, Build, Length, MAX_LANES, Member, Scalar, StructType, Type};

/// Each scalar with its name and the prefix of its vectors and matrices.
const SCALARS: [(Scalar, &str, &str); 6] = [
    (Scalar::F32, "float", ""),
    (Scalar::I32, "int", "i"),
    (Scalar::U32, "uint", "u"),
    (Scalar::Bool, "bool", "b"),
    (Scalar::F64, "double", "d"),
    (Scalar::F16, "float16_t", "f16"),
];

pub(crate) const COMMON_TYPE_NAMES: [&str; 21] = [
    "void",
    "float",
    "int",
    "uint",
    "bool",
    "vec2",
    "vec3",
    "vec4",
    "ivec2",
    "ivec3",
    "ivec4",
    "uvec2",
    "uvec3",
    "uvec4",
    "mat2",
    "mat3",
    "mat4",
    "sampler2D",
    "sampler3D",
    "samplerCube",
    "image2D",
];

/// Whether a word names a scalar, a vector or a matrix.
pub(crate) fn is_plain_type_name(name: &str) -> bool {
    plain_type(name).is_some()
}

pub(crate) fn plain_type(name: &str) -> Option<Type> {
    let size = |digit: &u8| matches!(digit, b'2'..=b'4').then(|| digit - b'0');
    let prefixed = |prefix: &[u8]| SCALARS.iter().find(|entry| entry.2.as_bytes() == prefix).map(|entry| entry.0);
    let matrix = |prefix, columns, rows| {
        Some(Type::Matrix(prefixed(prefix).filter(|scalar| scalar.is_float())?, size(columns)?, size(rows)?))
    };
    match name.as_bytes() {
        [prefix @ .., b'v', b'e', b'c', lanes] => Some(Type::Vector(prefixed(prefix)?, size(lanes)?)),
        [prefix @ .., b'm', b'a', b't', side] => matrix(prefix, side, side),
        [prefix @ .., b'm', b'a', b't', columns, b'x', rows] => matrix(prefix, columns, rows),
        _ => SCALARS.iter().find(|entry| entry.1 == name).map(|entry| Type::Scalar(entry.0)),
    }
}

pub(crate) fn scalar_prefix(scalar: Scalar) -> &'static str {
    SCALARS.iter().find(|entry| entry.0 == scalar).map_or("", |entry| entry.2)
}

fn plain_type_since(ty: Type) -> Since {
    match (ty, ty.scalar()) {
        (_, Some(Scalar::F64)) => Since(Since::NEVER, 400),
        (_, Some(Scalar::F16)) => Since(310, 450),
        (_, Some(Scalar::U32)) => Since::MODERN,
        (Type::Matrix(_, columns, rows), _) if columns != rows => Since(300, 120),
        _ => Since::ALWAYS,
    }
}

/// A member of a struct or a block, with where it was declared.
pub(crate) struct Field<'a> {
    pub member: Member,
    pub declaration: &'a Declaration,
    pub declarator: &'a Declarator,
}

impl Context<'_> {
    /// Whether this version keeps a word for a type, so that nothing can be called by it.
    pub(super) fn is_type_keyword(&self, word: &str) -> bool {
        let is_reserved = |ty| self.version.is_at_least(plain_type_since(ty)) && ty.scalar() != Some(Scalar::F16);
        matches!(word, "void" | "sampler2D" | "samplerCube") || plain_type(word).is_some_and(is_reserved)
    }

    /// The built-in type of a name, if there is one.
    pub(super) fn builtin_type(&mut self, name: Name) -> Option<Type> {
        let text = self.text(name);
        let (ty, since) = match plain_type(text) {
            Some(ty) => (ty, plain_type_since(ty)),
            None if text == "void" => return Some(Type::Void),
            None => self.opaque_type(text)?,
        };
        self.at(name.extent(), |this| this.require(since, format_args!("the type `{text}`")));
        Some(ty)
    }

    fn named_type(&mut self, name: Name) -> Lowered<Type> {
        match self.scopes.get(name.symbol).map(|binding| (&binding.entity, binding.name)) {
            Some((Entity::Struct(ty), _)) => Ok(*ty),
            Some((Entity::Broken, _)) => Err(Reported),
            Some((_, declared)) => {
                let error = self.stream.error(name.extent(), format!("`{}` is not a type", self.text(name)));
                Err(self.report(error.with_label(self.stream.span(declared.extent()), "declared here")))
            }
            None => self.builtin_type(name).ok_or_else(|| {
                self.unknown(name, "type", |entity| matches!(entity, Entity::Struct(_)), COMMON_TYPE_NAMES.into_iter())
            }),
        }
    }

    /// A type as written. An array with empty brackets has a run-time length, until an initialiser settles it.
    pub(super) fn type_of_spec(&mut self, spec: &TypeSpec) -> Lowered<Type> {
        let base = match &spec.base {
            TypeBase::Named(name) => self.named_type(*name)?,
            TypeBase::Struct { name, members } => {
                let ty = self.struct_type(*name, members, spec);
                name.inspect(|name| self.declare(*name, ty.map(Entity::Struct)));
                ty?
            }
        };
        self.at(spec.extent, |this| this.with_sizes(base, &spec.sizes))
    }

    pub(super) fn with_sizes(&mut self, mut ty: Type, sizes: &[Option<ExprId>]) -> Lowered<Type> {
        for size in sizes.iter().rev() {
            match ty {
                Type::Void => return Err(self.fail("an array cannot hold `void`")),
                Type::Array(_) => self.require(Since(310, 430), "arrays of arrays"),
                _ => {}
            }
            let length = size.map_or(Ok(Length::Runtime), |size| self.array_size(size).map(Length::Fixed))?;
            ty = self.array_of(ty, length)?;
        }
        Ok(ty)
    }

    /// Desktop GLSL gives an array without a size that of a later declaration, or else as many elements as are used.
    pub(super) fn sized_by_use(&mut self, name: Name, ty: Type) -> Lowered<Type> {
        let Type::Array(id) = ty else { return Ok(ty) };
        let ArrayType { element, length } = self.module().types[id];
        if length != Length::Runtime || self.version.is_strict_es() {
            return Ok(ty);
        }
        if let Some(size) = self.size_in_redeclaration(name) {
            return self.with_sizes(element, &[Some(size)]);
        }
        let scope = self.scopes.rest(name.token);
        let reach = |expr: &Expr| match expr.kind {
            ExprKind::Index(base, index) if (scope.first..=scope.last).contains(&expr.extent.first) => {
                match (&self.ast[base].kind, &self.ast[index].kind) {
                    (ExprKind::Name(own), &ExprKind::Literal(Literal::Int(at))) if own.symbol == name.symbol => {
                        u32::try_from(at).ok()?.checked_add(1)
                    }
                    _ => None,
                }
            }
            _ => None,
        };
        let Some(count) = self.ast.exprs.iter().filter_map(reach).max() else { return Ok(ty) };
        self.remark(|this| format!("`{}` gets the {count} elements that its indices reach", this.text(name)));
        self.array_of(element, Length::Fixed(count))
    }

    /// The size that a later global declaration of the same name gives.
    fn size_in_redeclaration(&mut self, name: Name) -> Option<ExprId> {
        let declarations = self.ast.items.iter().filter_map(|item| match &item.kind {
            ItemKind::Variables(declaration) => Some(&declaration.declarators),
            _ => None,
        });
        let mut same = declarations.flatten().filter(|other| other.name.symbol == name.symbol);
        same.next().filter(|first| first.name.token == name.token)?;
        let later = same.next().filter(|later| later.init.is_none())?;
        self.redeclarations.push(later.name.token);
        *later.sizes.first()?
    }

    pub(super) fn array_of(&mut self, element: Type, length: Length) -> Lowered<Type> {
        let ty = self.program.module.types.array(element, length);
        self.check_type_depth(ty)
    }

    fn check_type_depth(&mut self, ty: Type) -> Lowered<Type> {
        if self.module().types.depth(ty) > MAX_TYPE_DEPTH {
            return Err(self.over_limit(format!("arrays and structs are nested more than {MAX_TYPE_DEPTH} deep")));
        }
        Ok(ty)
    }

    fn array_size(&mut self, size: ExprId) -> Lowered<u32> {
        match self.constant_integer(size, "an array's size")? {
            count @ 1.. => Ok(count as u32),
            count => Err(self.fail_at(self.ast[size].extent, format!("an array's size must be positive, not {count}"))),
        }
    }

    /// Checks that a variable, parameter or result can have a type.
    pub(super) fn check_data(&mut self, ty: Type, what: &str) -> Lowered<Type> {
        let types = &self.module().types;
        let problem = match ty {
            _ if types.lanes(ty) > MAX_LANES => {
                return Err(self.over_limit(format!("{what} cannot hold more than {MAX_LANES} numbers")));
            }
            _ if types.is_constructible(ty) => return Ok(ty),
            Type::Void => "be `void`",
            _ if self.is_opaque(ty) => "hold a sampler or an image: only uniforms and `in` parameters can",
            _ => "be an array without a size",
        };
        Err(self.fail(format!("{what} cannot {problem}")))
    }

    fn struct_type(&mut self, name: Option<Name>, members: &[Declaration], spec: &TypeSpec) -> Lowered<Type> {
        let comment = self.take_comment(spec.extent.first);
        let fields = self.fields(members)?;
        for field in &fields {
            let qualifiers = &field.declaration.qualifiers;
            self.check_qualifiers(qualifiers, "a struct's member", |qualifier| qualifier == Qualifier::Precision, &[]);
            if !self.is_opaque(field.member.ty) {
                self.at(field.declarator.extent, |this| this.check_data(field.member.ty, "a struct's member"))?;
            }
        }
        let name = self.program.module.symbol(name.map_or("Unnamed", |name| self.words.text(name.symbol)));
        let members = fields.into_iter().map(|field| field.member).collect();
        self.at(spec.extent, |this| this.structure(StructType { name, members, size: None, comment }))
    }

    /// Comments do not make two structs different, as they would in the IR: two stages may declare the same one.
    pub(super) fn structure(&mut self, definition: StructType) -> Lowered<Type> {
        let members = definition.members.iter().map(|member| Member { comment: None, ..member.clone() }).collect();
        let bare = StructType { members, comment: None, ..definition };
        let types = &mut self.program.module.types;
        let ty = *self.program.structs.entry(bare).or_insert_with(|| types.structure(definition));
        self.check_type_depth(ty)
    }

    pub(super) fn fields<'d>(&mut self, declarations: &'d [Declaration]) -> Lowered<Vec<Field<'d>>> {
        let mut fields: Vec<Field> = Vec::new();
        for declaration in declarations {
            let mut comment = self.take_comment_around(declaration.extent);
            let base = self.type_of_spec(&declaration.ty)?;
            for declarator in &declaration.declarators {
                let name = declarator.name;
                self.check_spelling(name);
                if fields.iter().any(|field| field.declarator.name.symbol == name.symbol) {
                    self.fail_at(name.extent(), format!("there is already a member `{}`", self.text(name)));
                }
                if declarator.init.is_some() {
                    self.fail_at(declarator.extent, "a member cannot have an initial value");
                }
                if fields.len() == MAX_MEMBERS {
                    let error =
                        self.stream.error(name.extent(), format!("a struct can have at most {MAX_MEMBERS} members"));
                    return Err(self.report(error.with_code(Code::Limit)));
                }
                let ty = self.at(declarator.extent, |this| this.with_sizes(base, &declarator.sizes))?;
                let qualifiers = self.member_qualifiers(&declaration.qualifiers, ty);
                let member = Member { qualifiers, comment: comment.take(), ..Member::new(self.symbol(name), ty) };
                fields.push(Field { member, declaration, declarator });
            }
        }
        Ok(fields)
    }

    /// The types of a composite's parts, in order.
    pub(super) fn part_types(&self, ty: Type) -> Vec<Type> {
        let types = &self.module().types;
        (0..types.part_count(ty).unwrap_or(0)).filter_map(|index| types.part(ty, index)).collect()
    }

    /// The scalar of a scalar, vector or matrix, or of an array of them.
    pub(super) fn innermost(&self, ty: Type) -> Type {
        if let Type::Array(id) = ty { self.innermost(self.module().types[id].element) } else { ty }
    }

    /// A type as GLSL spells it.
    pub(super) fn type_name(&self, ty: Type) -> String {
        let module = self.module();
        match ty {
            Type::Scalar(scalar) | Type::Atomic(scalar) => {
                SCALARS.iter().filter(|entry| entry.0 == scalar).map(|entry| entry.1).collect()
            }
            Type::Vector(scalar, lanes) => format!("{}vec{lanes}", scalar_prefix(scalar)),
            Type::Matrix(scalar, columns, rows) if columns == rows => format!("{}mat{columns}", scalar_prefix(scalar)),
            Type::Matrix(scalar, columns, rows) => format!("{}mat{columns}x{rows}", scalar_prefix(scalar)),
            Type::Array(id) => {
                let size = module.types.part_count(ty).map_or(String::new(), |count| count.to_string());
                let mut name = self.type_name(module.types[id].element);
                name.insert_str(name.find('[').unwrap_or(name.len()), &format!("[{size}]"));
                name
            }
            Type::Texture(texture) => super::opaque::texture_name(texture),
            Type::Sampler { .. } => "sampler".to_owned(),
            Type::Void | Type::Struct(_) | Type::Pointer(..) => module.type_name(ty),
        }
    }

    pub(super) fn type_list(&self, types: impl IntoIterator<Item = Type>) -> String {
        types.into_iter().map(|ty| self.type_name(ty)).collect::<Vec<_>>().join(", ")
    }
}
