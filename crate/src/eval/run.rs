//! Running an entry point for a user: a fragment shader gives a picture, any other a table.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::assign::{assignments, scalar_at};
use super::data::{self, Data};
use super::machine::{Ending, Event, Launch, Observer, Outcome, Schedule};
use super::program::Program;
use super::scene::{Invocation, Port, Scene, input_ports, output_ports};
use super::{MAX_PIXELS, MAX_STEPS, made_up, text};
use crate::diagnostic::Diagnostic;
use crate::ir::{Bits, FunctionId, Io, Module, Place, Space};
use crate::options::{Options, Origin, Stage};
use crate::source::Span;

/// The vertices in a vertex shader's table.
const VERTICES: u32 = 8;

/// Eight bits a channel, top row first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct Image {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Four bytes a pixel.
    #[cfg_attr(feature = "js", tsify(type = "Uint8Array | number[]"))]
    pub rgba: Vec<u8>,
}

/// What to run a shader on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify), tsify(hashmap_as_object))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Inputs {
    /// The picture's width and height.
    pub size: [u32; 2],
    /// Values for uniforms, overrides and buffers, as numbers with commas.
    pub set: BTreeMap<String, String>,
    /// The entry point. Without one: the first fragment shader, or else the first of any stage.
    pub entry: Option<String>,
    /// What every 2D texture holds, in place of a pattern.
    pub image: Option<Image>,
    /// What single textures hold, by name.
    pub textures: BTreeMap<String, super::Texture>,
    /// The frame that the time belongs to, from 0 and at 60 a second. Without one, it is some seconds in.
    pub frame: Option<u32>,
    /// Which of its `runs` a probe shows. Without one: the last that each pixel reached.
    pub visit: Option<u32>,
    /// The contents of buffers, by the names that [`Inputs::set`] takes.
    pub buffers: BTreeMap<String, Data>,
    /// How many workgroups run along each axis. Without it: one, or for the sanitizer up to two.
    pub dispatch: Option<[u32; 3]>,
    /// The most steps for 64 invocations, in place of the usual limit.
    pub max_steps: Option<u32>,
    /// Makes up what is not given as the sanitizer did for a witness: see [`Witness::trial`](super::Witness::trial).
    pub trial: Option<u8>,
}

impl From<&Options> for Inputs {
    fn from(options: &Options) -> Self {
        Inputs {
            size: options.size,
            set: options.set.clone(),
            entry: None,
            image: None,
            textures: BTreeMap::new(),
            frame: None,
            visit: None,
            buffers: BTreeMap::new(),
            dispatch: None,
            max_steps: None,
            trial: None,
        }
    }
}

impl Default for Inputs {
    fn default() -> Self {
        Inputs::from(&Options::default())
    }
}

/// What running a shader gives.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Run {
    /// Of a fragment shader.
    Picture(Picture),
    /// Of a vertex or a compute shader.
    Table(Table),
}

/// A fragment shader's first colour output, top row first.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Picture {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Red, green, blue and alpha for each pixel, not clamped. A discarded pixel is all zeros.
    pub pixels: Vec<f32>,
    /// For each pixel, whether its invocation discarded.
    pub discarded: Vec<bool>,
}

impl Picture {
    /// Four bytes a pixel, as a screen would take them.
    pub fn to_rgba8(&self) -> Vec<u8> {
        self.pixels.iter().map(|channel| (255.0 * channel).round() as u8).collect()
    }
}

/// A row for each of some vertices, or for each invocation of one workgroup.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Table {
    /// The inputs and outputs.
    pub columns: Vec<Column>,
    /// One for each invocation, with a value for each column.
    pub rows: Vec<Vec<String>>,
    /// The buffers and storage textures that the shader can write to.
    pub buffers: Vec<Buffer>,
}

/// An input or an output of a [`Table`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Column {
    /// Its name in the source.
    pub name: String,
    /// Its type, as WGSL spells it.
    pub ty: String,
    /// Whether the shader is given it.
    pub is_input: bool,
}

/// A buffer after a run.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Buffer {
    /// Its name in the source.
    pub name: String,
    /// Each scalar or texel that changed: its path, its value before (empty for a texel) and its value after.
    pub changes: Vec<[String; 3]>,
}

/// Runs a module's entry point.
pub(crate) fn run(module: &Module, inputs: &Inputs) -> Result<Run, Diagnostic> {
    let job = Job::new(module, inputs, None)?;
    let outcome = job.run(&mut |_| {})?;
    Ok(match job.launch {
        Launch::Quads(_) => Run::Picture(job.picture(&outcome)),
        _ => Run::Table(job.table(&outcome)),
    })
}

/// An entry point, ready to run on a user's inputs.
pub(super) struct Job<'m> {
    pub program: Program<'m>,
    pub scene: Scene,
    pub launch: Launch,
    /// The steps that a wave may take.
    pub budget: u64,
}

impl<'m> Job<'m> {
    pub(crate) fn new(module: &'m Module, inputs: &Inputs, watched: Option<Place>) -> Result<Self, Diagnostic> {
        let entry = choose_entry(module, inputs.entry.as_deref(), watched)?;
        Job::for_entry(module, inputs, entry, &|place| Some(place) == watched)
    }

    pub(crate) fn for_entry(
        module: &'m Module,
        inputs: &Inputs,
        entry: FunctionId,
        watched: &dyn Fn(Place) -> bool,
    ) -> Result<Self, Diagnostic> {
        let function = &module.functions[entry];
        check_sizes(inputs).map_err(|reason| refusal(module, function, reason))?;
        let scene = Scene {
            size: inputs.size,
            set: inputs.set.clone(),
            image: inputs.image.clone(),
            textures: inputs.textures.iter().map(|(name, texture)| (name.clone(), texture.levels())).collect(),
            frame: inputs.frame,
            ..Scene::default()
        };
        let prepare = || {
            let mut given = data::assignments(module, &inputs.buffers)?;
            given.extend(assignments(module, &inputs.set).map_err(|error| error.message)?);
            let launch = match function.entry.as_ref().map(|entry| entry.stage) {
                Some(Stage::Fragment) => Launch::Quads(tiles(inputs.size)),
                Some(Stage::Compute) => {
                    let count = made_up::dispatch(module, function, inputs);
                    Launch::dispatch(module, function, &scene, &given, count)?
                }
                _ => Launch::Vertices(VERTICES),
            };
            given.extend(made_up::lengths(module, entry, inputs, &given, &launch));
            let mut program = Program::with_assignments(module, entry, &scene, given, watched)?;
            if inputs.trial == Some(made_up::SECOND_TRIAL) {
                made_up::vary_placeholders(&mut program, &scene);
            }
            Ok((program, launch))
        };
        let (program, launch) = prepare().map_err(|reason| refusal(module, function, reason))?;
        Ok(Job { program, scene, launch, budget: inputs.max_steps.map_or(MAX_STEPS, u64::from) })
    }

    pub(crate) fn run(&self, watcher: &mut dyn FnMut(Event)) -> Result<Outcome, Diagnostic> {
        let schedule = Schedule { serial: false, budget: self.budget };
        let outcome = self.program.launch(&self.scene, &self.launch, schedule, watcher);
        self.finished(outcome.map_err(|reason| self.refusal(reason))?)
    }

    /// Runs it under an observer. Running out of steps is no error here.
    pub(crate) fn observe(&self, observer: &mut dyn Observer) -> Result<Outcome, Diagnostic> {
        let schedule = Schedule { serial: false, budget: self.budget };
        let outcome = self.program.launch_observed(&self.scene, &self.launch, schedule, &mut |_| {}, observer);
        outcome.map_err(|reason| self.refusal(reason))
    }

    /// An error for an outcome that ran out of steps.
    pub(crate) fn finished(&self, outcome: Outcome) -> Result<Outcome, Diagnostic> {
        match outcome.out_of_steps {
            true => Err(self.refusal(format!("it takes more than {} steps; does every loop end?", self.budget))),
            false => Ok(outcome),
        }
    }

    pub(crate) fn refusal(&self, reason: String) -> Diagnostic {
        refusal(self.program.module, self.program.entry, reason)
    }

    /// How a user names an invocation: by its pixel's column and row from the top, its vertex index or its global id.
    pub(crate) fn coordinates(&self, index: usize) -> Option<[u32; 3]> {
        let width = self.scene.size[0];
        match self.launch.invocation(index) {
            Invocation::Fragment { .. } => self.position(index).map(|at| [at as u32 % width, at as u32 / width, 0]),
            Invocation::Vertex(index) => Some([index, 0, 0]),
            Invocation::Compute { workgroup, local, size, .. } => {
                Some(std::array::from_fn(|axis| workgroup[axis] * size[axis] + local[axis]))
            }
        }
    }

    /// An invocation in the shader's own terms.
    pub(crate) fn describe(&self, index: usize) -> String {
        let tuple = |ids: [u32; 3], extent: [u32; 3]| match extent {
            [_, 1, 1] => ids[0].to_string(),
            [_, _, 1] => format!("({}, {})", ids[0], ids[1]),
            _ => format!("({}, {}, {})", ids[0], ids[1], ids[2]),
        };
        match self.launch.invocation(index) {
            Invocation::Fragment { pixel: [x, y], .. } => format!("the pixel at ({x}.5, {y}.5)"),
            Invocation::Vertex(index) => format!("vertex {index}"),
            Invocation::Compute { count: [1, 1, 1], local, size, .. } => format!("invocation {}", tuple(local, size)),
            Invocation::Compute { workgroup, count, local, size, .. } => {
                format!("invocation {} of workgroup {}", tuple(local, size), tuple(workgroup, count))
            }
        }
    }

    /// The picture's size, or one row with all invocations.
    pub(crate) fn extent(&self) -> [u32; 2] {
        if let Launch::Quads(_) = self.launch { self.scene.size } else { [self.launch.len() as u32, 1] }
    }

    /// Where an invocation comes in the extent, top row first. One that only completes a quad has no place.
    pub(crate) fn position(&self, index: usize) -> Option<usize> {
        let Invocation::Fragment { pixel: [x, y], .. } = self.launch.invocation(index) else { return Some(index) };
        let [width, height] = self.scene.size;
        let is_flipped = self.program.module.settings.first_row() == Origin::BottomLeft;
        (x < width && y < height).then(|| (if is_flipped { height - 1 - y } else { y } * width + x) as usize)
    }

    fn result<'a>(&self, outcome: &'a Outcome, index: usize, port: &Port) -> &'a [Bits] {
        &outcome.results[index * self.program.frame.result.scalars..][port.scalars.clone()]
    }

    fn picture(&self, outcome: &Outcome) -> Picture {
        let (module, [width, height]) = (self.program.module, self.scene.size);
        let location = |port: &Port| if let Io::Location(at) = port.io { at.location } else { u32::MAX };
        let colour = output_ports(module, self.program.entry).into_iter().min_by_key(location);
        let count = (width * height) as usize;
        let mut picture = Picture { width, height, pixels: vec![0.0; 4 * count], discarded: vec![false; count] };
        for (index, &ending) in outcome.endings.iter().enumerate() {
            match self.position(index) {
                Some(at) if ending == Ending::Returned => {
                    picture.pixels[4 * at + 3] = 1.0;
                    let Some(port) = &colour else { continue };
                    for (nth, &bits) in self.result(outcome, index, port).iter().take(4).enumerate() {
                        picture.pixels[4 * at + nth] = scalar_at(module, port.ty, nth).decode(bits) as f32;
                    }
                }
                Some(at) => picture.discarded[at] = true,
                None => {}
            }
        }
        picture
    }

    fn table(&self, outcome: &Outcome) -> Table {
        let Program { module, entry, .. } = self.program;
        let (inputs, outputs) = (input_ports(module, entry), output_ports(module, entry));
        let column =
            |port: &Port, is_input| Column { name: port.name.clone(), ty: module.type_name(port.ty), is_input };
        let row = |index: usize| {
            let given =
                inputs.iter().map(|port| self.scene.input_text(&self.program, port, self.launch.invocation(index)));
            given
                .chain(outputs.iter().map(|port| text::value(module, port.ty, self.result(outcome, index, port))))
                .collect()
        };
        let columns =
            inputs.iter().map(|port| column(port, true)).chain(outputs.iter().map(|port| column(port, false)));
        Table {
            columns: columns.collect(),
            rows: (0..self.launch.workgroup_len().unwrap_or(self.launch.len())).map(row).collect(),
            buffers: self.buffers(outcome),
        }
    }

    fn buffers(&self, outcome: &Outcome) -> Vec<Buffer> {
        let module = self.program.module;
        let mut buffers = Vec::new();
        for held in self.program.memory.allocations.iter().filter(|held| held.space == Space::StorageReadWrite) {
            let name = module[module.globals[held.global].name].to_owned();
            let [before, after] = outcome.memory.each_ref().map(|memory| &memory[held.scalars.clone()]);
            let change = |nth: usize| {
                let number = |bits: &[Bits]| text::number(scalar_at(module, held.ty, nth), bits[nth]);
                [text::path(module, &name, held.ty, nth), number(before), number(after)]
            };
            let changes = (0..before.len()).filter(|&nth| before[nth] != after[nth]).map(change).collect();
            buffers.push(Buffer { name, changes });
        }
        for (texel, bits) in &outcome.texels {
            let name = &module[module.globals[texel.texture].name];
            let change = [texel.path(&self.program), String::new(), text::value(module, texel.ty(module), bits)];
            match buffers.last_mut().filter(|last| last.name == name) {
                Some(last) => last.changes.push(change),
                None => buffers.push(Buffer { name: name.to_owned(), changes: vec![change] }),
            }
        }
        buffers
    }
}

fn refusal(module: &Module, entry: &crate::ir::Function, reason: String) -> Diagnostic {
    Diagnostic::error(entry.span, format!("cannot run `{}`: {reason}", &module[entry.name]))
}

fn check_sizes(inputs: &Inputs) -> Result<(), String> {
    let area = |width: u32, height: u32| u64::from(width) * u64::from(height);
    if !(1..=MAX_PIXELS as u64).contains(&area(inputs.size[0], inputs.size[1])) {
        return Err(format!("a picture must have between 1 and {MAX_PIXELS} pixels"));
    }
    if let Some((name, _)) = inputs.textures.iter().find(|(_, texture)| !texture.is_whole()) {
        return Err(format!("the texture `{name}` must have four floats for each of its texels"));
    }
    match &inputs.image {
        Some(Image { width, height, rgba }) if rgba.is_empty() || area(*width, *height) != rgba.len() as u64 / 4 => {
            Err("the image must have four bytes for each of its pixels".to_owned())
        }
        _ => Ok(()),
    }
}

/// The named entry point, or else the best: one that reaches the watched instruction, then a fragment shader.
pub(super) fn choose_entry(
    module: &Module,
    name: Option<&str>,
    watched: Option<Place>,
) -> Result<FunctionId, Diagnostic> {
    use crate::ir::Item::Function;
    let misses = |id: FunctionId| {
        let reached =
            |place: Place| module.reachable([Function(id)]).is_ok_and(|all| all.contains(&Function(place.function)));
        !watched.is_none_or(reached)
    };
    let named = module.entry_points().filter(|(_, function)| name.is_none_or(|name| name == &module[function.name]));
    let best = named.min_by_key(|(id, function)| {
        (misses(*id), function.entry.as_ref().is_none_or(|entry| entry.stage != Stage::Fragment))
    });
    best.map(|(id, _)| id).ok_or_else(|| match name {
        Some(name) => Diagnostic::error(Span::NONE, format!("there is no entry point `{name}`"))
            .with_suggestion(name, module.entry_points().map(|(_, function)| &module[function.name])),
        None => Diagnostic::error(Span::NONE, "there is no entry point to run"),
    })
}

/// Every quad, in tiles of 8 by 8 pixels: neighbours tend to take the same branches.
fn tiles([width, height]: [u32; 2]) -> Vec<[u32; 2]> {
    let corners = (0..height).step_by(8).flat_map(|y| (0..width).step_by(8).map(move |x| [x, y]));
    let quads = corners.flat_map(|[x, y]| (0..16).map(move |index| [x + 2 * (index % 4), y + 2 * (index / 4)]));
    quads.filter(|&[x, y]| x < width && y < height).collect()
}

impl fmt::Display for Run {
    /// A line of `r g b a` for each pixel; or the table, with tabs between its columns, and then what was written.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let table = match self {
            Run::Table(table) => table,
            Run::Picture(picture) => {
                return picture.pixels.as_chunks().0.iter().try_for_each(|[r, g, b, a]| writeln!(f, "{r} {g} {b} {a}"));
            }
        };
        if table.columns.iter().any(|column| !column.is_input) {
            writeln!(f, "{}", table.columns.iter().map(|column| &*column.name).collect::<Vec<_>>().join("\t"))?;
            table.rows.iter().try_for_each(|row| writeln!(f, "{}", row.join("\t")))?;
        }
        table.buffers.iter().try_for_each(|buffer| {
            if buffer.changes.is_empty() {
                writeln!(f, "{} is unchanged", buffer.name)?;
            }
            buffer.changes.iter().try_for_each(|[path, _, after]| writeln!(f, "{path} = {after}"))
        })
    }
}
