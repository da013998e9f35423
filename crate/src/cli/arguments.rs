//! The command line's grammar.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::options::{Channel, DepthRange, Dialect, Format, Language, Options, Origin, Role, Stage};

/// A parser for an enum of keywords, which lists them in the help.
macro_rules! one_of {
    ($keywords:ident) => {
        PossibleValuesParser::new($keywords::ALL.iter().map(|keyword| keyword.name()))
            .try_map(|name| $keywords::from_name(&name).ok_or("unknown value"))
    };
}

const EXAMPLES: &str = "\
Examples:
  shaderlens compile toy.glsl --passes port          Port a Shadertoy shader to WGSL
  shaderlens compile a.vert a.frag -o a.wgsl         Link two GLSL stages into one module
  shaderlens compile export.json -o out              Port every pass of a Shadertoy export
  shaderlens compile blur.wgsl --passes min          Minify
  shaderlens compile shaders -o out --check          Fail if a folder's outputs are out of date
  shaderlens trace toy.glsl --passes fast            See what each pass did
  shaderlens check toy.glsl --rules mine.rules       Test each pass by running it
  shaderlens run toy.glsl --set iTime=2 -o toy.png   Draw without a GPU
  shaderlens sanitize toy.glsl                       Find NaNs, races and undefined results
  shaderlens profile toy.glsl                        See which lines do the work

Exit status: 0 fine, 1 bad input, a failed check or a finding, 2 bad usage.";

/// A shader compiler that you can see through. Reads GLSL, Shadertoy, WGSL, SPIR-V, NNEF and ONNX.
#[derive(Parser)]
#[command(name = "shaderlens", version, after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// How errors and warnings go to standard error: for people, or as one JSON object a line
    #[arg(long, global = true, value_name = "STYLE", default_value = "text")]
    pub diagnostics: Style,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Style {
    Text,
    Json,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Compile a shader to another language, a graph or reflection data
    Compile {
        #[command(flatten)]
        shader: Shader,
        #[command(flatten)]
        writing: Writing,
    },
    /// Print the IR after each pass, with its remarks
    Trace {
        #[command(flatten)]
        shader: Shader,
        /// Print the trace as JSON
        #[arg(long)]
        json: bool,
    },
    /// Run the shader before and after each pass and compare; this is testing, not proof
    Check {
        #[command(flatten)]
        shader: Shader,
    },
    /// Run the shader in the interpreter: "r g b a" per pixel, top row first, or a table for other stages
    Run {
        #[command(flatten)]
        shader: Shader,
        #[command(flatten)]
        data: Data,
        /// Write a PNG here instead, or a compute shader's buffers into this folder; - is standard output
        #[arg(short, long, value_name = "PATH")]
        output: Option<PathBuf>,
    },
    /// Run the shader and report what would differ from one GPU to the next
    Sanitize {
        #[command(flatten)]
        shader: Shader,
        #[command(flatten)]
        data: Data,
    },
    /// Count the operations that each line, function and loop executes
    Profile {
        #[command(flatten)]
        shader: Shader,
        #[command(flatten)]
        data: Data,
        /// Print the profile as JSON
        #[arg(long)]
        json: bool,
    },
}

/// What `compile` does with its results.
#[derive(Args, Clone)]
#[command(next_help_heading = "Writing")]
pub(crate) struct Writing {
    /// Write here, in the format that the extension names; for a project or many shaders, a folder; for NNEF, a folder or a .nnef.tgz
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// Write nothing; fail if a shader is refused, or if what -o names is out of date
    #[arg(long)]
    pub check: bool,
    /// Take the files as separate shaders, even if they could be a project or two stages
    #[arg(long)]
    pub each: bool,
    /// Write a source map beside each WGSL or GLSL output, as NAME.map
    #[arg(long, requires = "output")]
    pub source_map: bool,
}

/// What the interpreter runs a shader on.
#[derive(Args)]
#[command(next_help_heading = "Running")]
pub(crate) struct Data {
    /// Fill a buffer: with numbers, JSON, a pattern such as ramp(256), or @FILE (raw, JSON or .npy)
    #[arg(long = "buffer", value_name = "NAME=DATA", value_parser = assignment)]
    pub buffers: Vec<(String, String)>,
    /// The number of workgroups
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = dispatch)]
    pub dispatch: Option<[u32; 3]>,
    /// Play this many frames from frame 0, at 60 a second, and take the last
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub frames: Option<u32>,
    /// The most steps for 64 invocations, after which a loop counts as endless
    #[arg(long, value_name = "N")]
    pub max_steps: Option<u32>,
}

#[derive(Args, Clone)]
pub(crate) struct Shader {
    /// A shader, a GLSL vertex and fragment shader, or a project: an export, its tabs or their folder; - is standard input. `compile` also takes many shaders, and folders of them
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// A preset (none, port, opt, fast, min) or pass names with commas [default: opt; for sanitize and profile, none]
    #[arg(long)]
    pub passes: Option<String>,
    /// The output format [default: from -o, or wgsl]; trace and check include the passes that it needs
    #[arg(long, value_name = "FORMAT", value_parser = one_of!(Format))]
    pub to: Option<Format>,
    /// The input language [default: from the extension and content]
    #[arg(long, value_name = "LANGUAGE", value_parser = one_of!(Language))]
    from: Option<Language>,
    /// The shader stage [default: from the extension and content]
    #[arg(long, value_parser = one_of!(Stage))]
    stage: Option<Stage>,
    /// Keep only this entry point
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Draw this function of a library; its parameters become the pixel, the time and uniforms
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Fix a uniform or an override, as in iTime=2 or tint=1,0.5,0
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// The size of the picture or of an NNEF graph's inputs
    #[arg(long, value_name = "WxH", default_value = "64x36", value_parser = size)]
    size: [u32; 2],
    /// Rewrite rules and fragments of your own, one a line
    #[arg(long, value_name = "FILE")]
    pub rules: Option<PathBuf>,

    /// Give an entry point or a resource another name, as in fs_main=shade
    #[arg(long, value_name = "OLD=NEW", value_parser = assignment, help_heading = "Fitting a host")]
    rename: Vec<(String, String)>,
    /// Put a resource or a block at a group and binding, as in paint=1:0
    #[arg(long, value_name = "NAME=GROUP:BINDING", value_parser = binding, help_heading = "Fitting a host")]
    bind: Vec<(String, [u32; 2])>,
    /// Gather these loose uniforms into a block, in this order or at these bytes, as in frame=time,tint@32
    #[arg(long = "block", value_name = "NAME=UNIFORMS", value_parser = block, help_heading = "Fitting a host")]
    blocks: Vec<(String, Vec<String>)>,

    /// Work on this pass of a project, such as image or buffer-a
    #[arg(long, value_name = "NAME", help_heading = "Projects")]
    pub tab: Option<String>,
    /// What a pass's channel reads: a pass, or keyboard, texture, cubemap or volume, as in image:0=buffer-b
    #[arg(long = "feed", value_name = "PASS:N=SOURCE", value_parser = feed, help_heading = "Projects")]
    pub feeds: Vec<(String, usize, String)>,
    /// What a lone shader draws; all but image draw to a texture [default: from the file's name]
    #[arg(long, value_parser = one_of!(Role), help_heading = "Projects")]
    role: Option<Role>,

    /// Define a macro, or turn a WESL feature on
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]", value_parser = definition, help_heading = "Preprocessing")]
    defines: Vec<(String, String)>,
    /// Look here too for files to #include or import
    #[arg(short = 'I', long = "include", value_name = "DIR", help_heading = "Preprocessing")]
    pub include_dirs: Vec<PathBuf>,
    /// Code that comes first: Shadertoy's Common tab, or an engine's declarations
    #[arg(long, value_name = "FILE", help_heading = "Preprocessing")]
    pub prelude: Option<PathBuf>,
    /// The dialect [default: from #version and the content]
    #[arg(long, value_parser = one_of!(Dialect), help_heading = "GLSL")]
    dialect: Option<Dialect>,
    /// What a Shadertoy channel holds (2d, cube or 3d), as in 0=cube
    #[arg(long = "channel", value_name = "N=KIND", value_parser = channel, help_heading = "GLSL")]
    channels: Vec<(usize, Channel)>,
    /// Where the source's gl_FragCoord counts from
    #[arg(long, value_parser = one_of!(Origin), help_heading = "GLSL")]
    origin: Option<Origin>,
    /// The depth range that the source's gl_Position is written for
    #[arg(long, value_name = "RANGE", value_parser = one_of!(DepthRange), help_heading = "GLSL")]
    depth_range: Option<DepthRange>,
}

impl Shader {
    /// The options, but for those that are read from files or that depend on the command.
    pub(crate) fn options(&self) -> Options {
        let mut channels = [None; 4];
        self.channels.iter().for_each(|&(number, kind)| channels[number] = Some(kind));
        let mut blocks = BTreeMap::<String, Vec<String>>::new();
        for (name, members) in &self.blocks {
            blocks.entry(name.clone()).or_default().extend_from_slice(members);
        }
        Options {
            from: self.from,
            dialect: self.dialect,
            stage: self.stage,
            entry: self.entry.clone(),
            passes: self.passes.clone().unwrap_or(Options::default().passes),
            role: self.role,
            function: self.function.clone(),
            defines: self.defines.iter().cloned().collect(),
            channels,
            origin: self.origin,
            depth_range: self.depth_range,
            set: self.set.iter().cloned().collect(),
            rename: self.rename.iter().cloned().collect(),
            bind: self.bind.iter().cloned().collect(),
            blocks,
            size: self.size,
            ..Options::default()
        }
    }
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("expected NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

fn definition(text: &str) -> Result<(String, String), &'static str> {
    if text.contains('=') { assignment(text) } else { Ok((text.to_owned(), "1".to_owned())) }
}

fn binding(text: &str) -> Result<(String, [u32; 2]), &'static str> {
    let (name, place) = assignment(text)?;
    let numbers = place.split_once(':').and_then(|(group, binding)| Some([group.parse().ok()?, binding.parse().ok()?]));
    Ok((name, numbers.ok_or("expected a name, a group and a binding, as in paint=1:0")?))
}

fn block(text: &str) -> Result<(String, Vec<String>), &'static str> {
    let (name, members) = assignment(text)?;
    Ok((name, members.split(',').map(|member| member.trim().to_owned()).collect()))
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |side: &str| side.parse().ok().filter(|&side| side > 0);
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("expected a width and a height, as in 640x360")
}

fn channel(text: &str) -> Result<(usize, Channel), &'static str> {
    let (number, kind) = assignment(text)?;
    let number = number.trim_start_matches("iChannel").parse().ok().filter(|&number| number < 4);
    number.zip(Channel::from_name(&kind)).ok_or("expected a channel from 0 to 3 and 2d, cube or 3d, as in 0=cube")
}

fn feed(text: &str) -> Result<(String, usize, String), &'static str> {
    let (place, source) = assignment(text)?;
    let (pass, number) = place.rsplit_once(':').unwrap_or_default();
    let number = number.trim_start_matches("iChannel").parse().ok().filter(|&number| number < 4);
    let feed = number.map(|number| (pass.to_owned(), number, source));
    feed.ok_or("expected a pass, a channel from 0 to 3 and what it reads, as in image:0=buffer-a")
}

fn dispatch(text: &str) -> Result<[u32; 3], &'static str> {
    let counts: Option<Vec<u32>> = text.split([',', 'x']).map(|count| count.trim().parse().ok()).collect();
    let counts = counts.filter(|counts| counts.len() <= 3).ok_or("expected one to three numbers, as in 4,4")?;
    Ok(std::array::from_fn(|axis| counts.get(axis).copied().unwrap_or(1)))
}
