// The compiler's messages name the command's flags. A page has options in their place.

/** What the playground's controls call each flag. */
const CONTROLS: Record<string, string> = {
  "--channel": "Shadertoy channels",
  "--depth-range": "Depth range",
  "--dialect": "GLSL dialect",
  "--entry": "Only this entry point",
  "--feed": "Channels",
  "--from": "Language",
  "--function": "Function to draw",
  "--origin": "Pixel origin",
  "--prelude": "Prelude",
  "--role": "Draws",
  "--size": "Graph width and height",
  "--set": "Fixed uniforms and overrides",
  "--stage": "Stage",
  "--to": "Output format",
};

const FLAG = `(?:${Object.keys(CONTROLS).join("|")})(?![\\w-])`;
/** In backticks with its values, or as a bare word. Any other code in backticks is matched only to be passed over. */
const MENTION = new RegExp(`\`(${FLAG})([^\`\\n]*)\`|\`[^\`\\n]*\`|(?<![^ ])(${FLAG})(?= )`, "g");

export function withoutFlags(message: string): string {
  return message.replace(MENTION, (code, quoted?: string, rest: string = "", bare?: string) => {
    const flag = quoted ?? bare;
    if (!flag) return code;
    const [option, values] = [`the option “${CONTROLS[flag]}”`, rest.replaceAll(` ${flag}`, ",").trim()];
    return values ? `${option} (\`${values}\`)` : option;
  });
}
