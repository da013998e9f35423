//! WebGL defines `texelFetch` outside a texture as zero. WebGPU may give any texel.

use crate::front::glsl::lower::Context;
use crate::ir::{Build, Builder, Function, FunctionId, Scalar, Type, Value};
use crate::ops::Op;

impl Context<'_> {
    /// Takes the operands of a `texture_load` with a level.
    pub(super) fn fetch_or_zero(&mut self, args: &[Value]) -> Value {
        self.remark(|_| "a fetch outside the texture gives zero, as in WebGL".to_owned());
        let texture = self.type_of(args[0]);
        let helper = self.program.fetchers.get(&texture).copied().unwrap_or_else(|| self.fetcher(args));
        self.program.fetchers.insert(texture, helper);
        self.op(Op::Call(helper), args)
    }

    fn fetcher(&mut self, args: &[Value]) -> FunctionId {
        let (types, span): (Vec<Type>, _) = (args.iter().map(|&arg| self.type_of(arg)).collect(), self.span());
        let function = Function::new(self.tables().symbol("texel_or_zero"), Type::Void, span);
        let mut builder = Builder::new(&mut self.program.module, function);
        let names: &[&str] =
            if types.len() == 4 { &["source", "at", "layer", "level"] } else { &["source", "at", "level"] };
        let param = |(ty, name): (Type, &&str)| {
            let id = builder.function.add_param(builder.region, ty, span);
            builder.function[id].name = Some(builder.module.symbol(name));
            Value::from(id)
        };
        let params: Vec<Value> = types.iter().copied().zip(names).map(param).collect();
        // A negative coordinate becomes a large one.
        let at = builder.emit(Op::Convert, types[1].with_scalar(Scalar::U32), &[params[1]]).into();
        let size = builder.op(Op::TextureDimensions, &[params[0], params[params.len() - 1]]);
        let within = builder.op(Op::Lt, &[at, size]);
        let (is_inside, texel) = (builder.op(Op::All, &[within]), builder.op(Op::TextureLoad, &params));
        builder.function.result = builder.type_of(texel);
        let zero = builder.module.zero(builder.function.result);
        let result = builder.op(Op::Select, &[is_inside, texel, zero]);
        builder.terminate(Op::Return, &[result]);
        let function = builder.function;
        self.program.module.functions.add(function)
    }
}
