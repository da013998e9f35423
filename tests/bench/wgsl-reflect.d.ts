// The package's `main` is CommonJS though it declares itself a module, and its module has no types of its own.
declare module "wgsl_reflect/wgsl_reflect.module.js" {
  export * from "wgsl_reflect";
}
