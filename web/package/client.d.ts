// The types of what `shaderlens/vite` imports.

declare module "*.wgsl" {
  const text: string;
  export default text;
}

declare module "*.glsl" {
  const text: string;
  export default text;
}

declare module "*.vert" {
  const text: string;
  export default text;
}

declare module "*.frag" {
  const text: string;
  export default text;
}

declare module "*.comp" {
  const text: string;
  export default text;
}

declare module "*.spv" {
  const text: string;
  export default text;
}

declare module "*.wesl" {
  const text: string;
  export default text;
}
