//! The sanitizer: what makes a shader differ from one GPU to the next.
//!
//! It runs the shader beside a shadow of its registers and memory. An instruction with an undefined result is a
//! `site`, and marks its result. Marks follow the values, and a site becomes a finding only when one of its marks
//! reaches an output or a branch.

mod describe;
mod memory;
mod observer;
mod races;
mod sites;
mod taint;
mod values;

use indexmap::IndexMap;
use observer::{Sanitizer, Subject};
use sites::{Basis, Fault, Site};

use super::machine::invocations_of;
use super::made_up::{self, FIRST_TRIAL, SECOND_TRIAL, Source};
use super::run::{Inputs, Job, choose_entry};
use crate::diagnostic::Diagnostic;
use crate::ir::{FunctionId, Module, Place, Space, Value};
use crate::options::keywords;
use crate::source::Span;

keywords! {
    /// What is wrong.
    #[non_exhaustive]
    pub enum FindingKind {
        /// A NaN or an infinity comes from finite operands.
        NotFinite = "not-finite",
        /// An op has operands for which its result is undefined.
        Domain = "domain",
        /// An index or a texel's coordinate is out of range.
        OutOfRange = "out-of-range",
        /// A variable is read before it is set.
        Unset = "unset",
        /// A derivative needs a neighbouring pixel that is not running.
        Derivative = "derivative",
        /// Two invocations use the same memory with no barrier between them.
        Race = "race",
        /// Only some invocations of a workgroup reach a barrier.
        Barrier = "barrier",
        /// A loop is still running when the steps run out.
        EndlessLoop = "endless-loop",
    }
}

/// One fault that reaches an output or decides a branch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// What is wrong.
    pub kind: FindingKind,
    /// The same for people: the place, the witness's values, the way to an output, and the usual mend.
    pub diagnostic: Diagnostic,
    /// The entry point that ran.
    pub entry: String,
    /// The picture's width and height, or one row with all invocations.
    pub extent: [u32; 2],
    /// For each pixel or invocation, top row first: whether the fault matters there.
    pub affected: Vec<bool>,
    /// Whether it depends on buffers, textures, uniforms or stage inputs that the user did not give.
    pub is_made_up: bool,
    /// One occurrence.
    pub witness: Witness,
}

/// Where the debugger finds one occurrence of a fault.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Witness {
    /// A pixel's column and row from the top, a vertex index, or a global invocation id.
    pub invocation: [u32; 3],
    /// The instruction.
    pub place: Place,
    /// Tells apart the runs of an instruction in a loop.
    pub time: u64,
    /// The value of [`Inputs::trial`] that gives the same run.
    pub trial: u8,
}

/// All that the sanitizer has to say.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Findings {
    /// In the order of the source.
    pub findings: Vec<Finding>,
    /// What was not checked, and why. An error means that some invocations did not run.
    pub gaps: Vec<Diagnostic>,
}

/// Sanitizes the entry point that the inputs name, or else all of them. `progress` hears how far each run has come.
pub(crate) fn sanitize(
    module: &Module,
    inputs: &Inputs,
    ignores_alpha: bool,
    progress: &dyn Fn(f64),
) -> Result<Findings, Diagnostic> {
    let chosen = choose_entry(module, inputs.entry.as_deref(), None)?;
    let mut all = Findings::default();
    let mut found = IndexMap::new();
    for (entry, _) in module.entry_points().filter(|&(id, _)| inputs.entry.is_none() || id == chosen) {
        let run = |number| {
            Trial::run(module, entry, &Inputs { trial: Some(number), ..inputs.clone() }, ignores_alpha, progress)
        };
        match run(FIRST_TRIAL) {
            Ok(mut first) => {
                if first.needs_second {
                    first.compare(run(SECOND_TRIAL)?);
                }
                all.gaps.extend(first.gaps);
                // Entry points may share a function.
                first.found.into_iter().for_each(|(key, it)| _ = found.entry(key).or_insert(it.finding));
            }
            Err(error) => all.gaps.push(error),
        }
    }
    all.findings = found.into_values().collect();
    all.findings.sort_by_key(|finding| finding.diagnostic.span);
    Ok(all)
}

/// Sites with the same key are one finding: the copies of a line, the reads of a variable, the two sides of a race.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    At(Span, Fault),
    Unplaced(Place, Fault),
    Unset(Option<FunctionId>, Value),
    Race([Place; 2]),
}

impl Key {
    fn of(job: &Job, site: &Site) -> Key {
        let Site { place, fault, .. } = *site;
        let inst = job.program.inst(place);
        match fault {
            Fault::Unset => {
                let root = job.program.module.functions[place.function].root(inst.args[0]);
                Key::Unset(root.inst().map(|_| place.function), root)
            }
            Fault::Race { other, .. } => Key::Race([place.min(other), place.max(other)]),
            _ if inst.span.is_none() => Key::Unplaced(place, fault),
            _ => Key::At(inst.span, fault),
        }
    }
}

struct Found {
    finding: Finding,
    basis: Basis,
    /// Whether it is a race in workgroup memory.
    lacks_barrier: bool,
}

/// What one set of made-up inputs shows.
struct Trial {
    found: IndexMap<Key, Found>,
    gaps: Vec<Diagnostic>,
    needs_second: bool,
}

impl Trial {
    fn run(
        module: &Module,
        entry: FunctionId,
        inputs: &Inputs,
        ignores_alpha: bool,
        progress: &dyn Fn(f64),
    ) -> Result<Trial, Diagnostic> {
        let job = Job::for_entry(module, inputs, entry, &|_| false)?;
        let sources = made_up::sources(&job.program, &job.scene);
        let subject = Subject { job: &job, entry, inputs, ignores_alpha, progress, sources };
        let mut sanitizer = Sanitizer::new(&subject, Default::default());
        let mut outcome = job.observe(&mut sanitizer)?;
        if !sanitizer.races.late_writes.is_empty() && !outcome.out_of_steps {
            sanitizer = Sanitizer::new(&subject, std::mem::take(&mut sanitizer.races.late_writes));
            outcome = job.observe(&mut sanitizer)?;
        }

        let mut sites: Vec<&Site> = sanitizer.sites.all.iter().filter(|site| site.witness.is_some()).collect();
        let has = |fault| sites.iter().any(|site| site.fault == fault);
        let (is_endless, is_out_of_step) = (has(Fault::EndlessLoop), has(Fault::Barrier));
        // Once invocations disagree about a barrier, nothing can be said about their order.
        sites.retain(|site| {
            site.basis != Basis::Unknown && !(is_out_of_step && matches!(site.fault, Fault::Race { .. }))
        });
        sites.sort_by_key(|site| site.basis);
        let mut groups = IndexMap::<Key, Vec<&Site>>::new();
        sites.into_iter().for_each(|site| groups.entry(Key::of(&job, site)).or_default().push(site));
        let found = |(key, sites): (Key, Vec<&Site>)| Some((key, Found::new(&subject, &sanitizer, &sites)?));
        let found: IndexMap<Key, Found> = groups.into_iter().filter_map(found).collect();

        let mut gaps = describe::gaps(&job, &sanitizer);
        gaps.extend(job.finished(outcome).err().filter(|_| !is_endless));
        let has_workgroup_memory = job.program.memory.allocations.iter().any(|held| held.space == Space::Workgroup);
        let needs_second = subject.sources.contains(&Source::Placeholder)
            && (has_workgroup_memory || found.values().any(|it| it.basis == Basis::Placeholder));
        Ok(Trial { found, gaps, needs_second })
    }

    /// Drops what only the first placeholders caused. Adds the missing barriers in code that they did not reach.
    fn compare(&mut self, second: Trial) {
        self.found.retain(|key, it| it.basis != Basis::Placeholder || second.found.contains_key(key));
        for (key, it) in second.found.into_iter().filter(|(_, it)| it.lacks_barrier && it.basis != Basis::Placeholder) {
            self.found.entry(key).or_insert(it);
        }
    }
}

impl Found {
    /// The first site gives the witness.
    fn new(subject: &Subject, sanitizer: &Sanitizer, sites: &[&Site]) -> Option<Found> {
        let (job, site) = (subject.job, sites[0]);
        let extent = job.extent();
        let mut affected = vec![false; (extent[0] * extent[1]) as usize];
        for (first, &mask) in sites.iter().flat_map(|site| &site.reached) {
            invocations_of(mask).filter_map(|at| job.position(first + at)).for_each(|pixel| affected[pixel] = true);
        }
        let (example, ..) = site.witness.as_ref()?;
        // A helper has no pixel, but the first of its quad has.
        let invocation = job.coordinates(example.invocation).or_else(|| job.coordinates(example.invocation & !3))?;
        let count = affected.iter().filter(|&&is_affected| is_affected).count();
        let (kind, diagnostic) = describe::finding(subject, &sanitizer.sites, site, [count, affected.len()])?;
        let trial = subject.inputs.trial.unwrap_or(FIRST_TRIAL);
        let finding = Finding {
            kind,
            diagnostic,
            entry: job.program.module[job.program.entry.name].to_owned(),
            extent,
            affected,
            is_made_up: site.basis != Basis::Given,
            witness: Witness { invocation, place: site.place, time: example.time, trial },
        };
        let lacks_barrier = matches!(example.evidence, sites::Evidence::Race { address, .. }
            if job.program.memory.holder(address).space == Space::Workgroup);
        Some(Found { finding, basis: site.basis, lacks_barrier })
    }
}
