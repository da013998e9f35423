declare module "*?bundle" {
  const text: string;
  export default text;
}

declare module "virtual:compiler" {
  export const core: string;
  export const parts: string[];
}
