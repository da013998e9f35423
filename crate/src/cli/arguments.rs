//! The command line's grammar.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};

use crate::options::{Channel, DepthRange, Dialect, Format, Language, Options, Origin, Stage};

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
  shaderlens compile blur.wgsl --passes min          Minify
  shaderlens trace toy.glsl --passes fast            See what each pass did
  shaderlens check toy.glsl --rules mine.rules       Test each pass by running it
  shaderlens run toy.glsl --set iTime=2 -o toy.png   Draw without a GPU

Exit status: 0 fine, 1 bad input or a failed check, 2 bad usage.";

/// A shader compiler that you can see through. Reads GLSL, Shadertoy, WGSL, SPIR-V and NNEF.
#[derive(Parser)]
#[command(name = "shaderlens", version, after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Compile a shader to another language, a graph or reflection data
    Compile {
        #[command(flatten)]
        shader: Shader,
        /// Write here, in the format that the extension names; for NNEF, a folder or a .nnef.tgz
        #[arg(short, long, value_name = "PATH")]
        output: Option<PathBuf>,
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
        /// Write a PNG here instead; - is standard output
        #[arg(short, long, value_name = "PATH")]
        output: Option<PathBuf>,
    },
}

#[derive(Args)]
pub(crate) struct Shader {
    /// The shader, or a GLSL vertex and fragment shader; - is standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// A preset (none, port, opt, fast, min) or pass names with commas
    #[arg(long, default_value = "opt")]
    passes: String,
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
    /// Fix a uniform or an override, as in iTime=2 or tint=1,0.5,0
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// The size of the picture or of an NNEF graph's inputs
    #[arg(long, value_name = "WxH", default_value = "64x36", value_parser = size)]
    size: [u32; 2],
    /// Rewrite rules and fragments of your own, one a line
    #[arg(long, value_name = "FILE")]
    pub rules: Option<PathBuf>,

    /// Define a macro
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]", value_parser = definition, help_heading = "GLSL")]
    defines: Vec<(String, String)>,
    /// Look here too for files to #include
    #[arg(short = 'I', long = "include", value_name = "DIR", help_heading = "GLSL")]
    pub include_dirs: Vec<PathBuf>,
    /// Code that comes first: Shadertoy's Common tab, or an engine's declarations
    #[arg(long, value_name = "FILE", help_heading = "GLSL")]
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
        Options {
            from: self.from,
            dialect: self.dialect,
            stage: self.stage,
            entry: self.entry.clone(),
            passes: self.passes.clone(),
            defines: self.defines.iter().cloned().collect(),
            channels,
            origin: self.origin,
            depth_range: self.depth_range,
            set: self.set.iter().cloned().collect(),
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
