//! Textures and samplers. Each combined one is split in two, and every use names the variables directly.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Dim, Op};

use super::binary::{Binary, Id, Instruction};
use super::index::Index;

#[derive(Default)]
pub(crate) struct Handles {
    /// For a type, variable, parameter or value that held both halves, the id of the sampler half.
    pub samplers: FxHashMap<Id, Id>,
    /// For the sampler half of a variable or parameter, the texture half.
    pub textures: FxHashMap<Id, Id>,
    /// The textures and samplers that take part in a depth comparison.
    pub compared: FxHashSet<Id>,
    /// What a load or copy of a handle stands for.
    aliases: FxHashMap<Id, Id>,
    /// Pairs that must agree on being compared: an array and its element, an argument and its parameter.
    links: Vec<(Id, Id)>,
}

impl Handles {
    pub(crate) fn split(binary: &mut Binary, index: &mut Index) -> Handles {
        let mut handles = Handles::default();
        for declaration in std::mem::take(&mut binary.declarations) {
            handles.declare(declaration, binary, index);
        }
        let parameters = |function: &Vec<Instruction>| {
            let parameters = function.iter().filter(|it| it.op == Op::FunctionParameter).map(|it| it.word(1));
            (function[0].word(1), parameters.collect())
        };
        let parameters: FxHashMap<Id, Vec<Id>> = binary.functions.iter().map(parameters).collect();
        for function in std::mem::take(&mut binary.functions) {
            let mut rewritten = Vec::with_capacity(function.len());
            for instruction in function {
                handles.link_arguments(&instruction, &parameters);
                handles.rewrite(instruction, &mut rewritten, binary, index);
            }
            binary.functions.push(rewritten);
        }
        handles.spread_comparison();
        handles
    }

    /// The variable, parameter or array element behind a handle.
    pub(crate) fn resolve(&self, id: Id) -> Id {
        self.aliases.get(&id).copied().unwrap_or(id)
    }

    fn declare(&mut self, mut declaration: Instruction, binary: &mut Binary, index: &mut Index) {
        let mut twin = declaration.clone();
        // The position of the operand that makes it combined, and of its result.
        let (inner, result) = match declaration.op {
            Op::TypeArray | Op::TypeRuntimeArray => (1, 0),
            Op::TypePointer => (2, 0),
            Op::Variable => (0, 1),
            _ => (usize::MAX, 0),
        };
        if declaration.op == Op::TypeSampledImage {
            twin = Instruction::new(Op::TypeSampler, &[self.new_sampler(declaration.word(0), binary)]);
        } else if let Some(&sampler) = self.samplers.get(&declaration.word(inner)) {
            twin.words[inner] = sampler;
            twin.words[result] = self.new_sampler(declaration.word(result), binary);
        } else {
            if declaration.op == Op::TypeFunction {
                declaration.words = self.with_samplers(&declaration.words, 2);
            } else if declaration.op == Op::TypeImage && declaration.word(2) == Dim::DimSubpassData as u32 {
                // An input attachment is a texture that is read at the fragment's own position.
                declaration.words[2] = Dim::Dim2D as u32;
                declaration.words.get_mut(6).into_iter().for_each(|sampled| *sampled = 1);
            }
            return binary.declarations.push(declaration);
        }
        index.declare(&twin);
        binary.declarations.extend([declaration, twin]);
    }

    fn new_sampler(&mut self, combined: Id, binary: &mut Binary) -> Id {
        let sampler = binary.fresh_id();
        self.samplers.insert(combined, sampler);
        self.textures.insert(sampler, combined);
        sampler
    }

    /// The operands, where each combined one from position `from` on is followed by its sampler.
    fn with_samplers(&self, words: &[u32], from: usize) -> smallvec::SmallVec<[u32; 6]> {
        let (kept, operands) = words.split_at(from.min(words.len()));
        let halves = operands.iter().flat_map(|id| [Some(self.resolve(*id)), self.samplers.get(id).copied()]);
        kept.iter().copied().chain(halves.flatten()).collect()
    }

    fn link_arguments(&mut self, call: &Instruction, parameters: &FxHashMap<Id, Vec<Id>>) {
        if let Some(parameters) = parameters.get(&call.word(2)).filter(|_| call.op == Op::FunctionCall) {
            self.links.extend(call.rest(3).iter().copied().zip(parameters.iter().copied()));
        }
    }

    fn rewrite(
        &mut self,
        mut instruction: Instruction,
        out: &mut Vec<Instruction>,
        binary: &mut Binary,
        index: &Index,
    ) {
        let (ty, id, first) = (instruction.word(0), instruction.word(1), instruction.word(2));
        let is_handle = |ty: &Instruction| matches!(ty.op, Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage);
        match instruction.op {
            Op::Load | Op::CopyObject | Op::Image | Op::SampledImage if index.innermost(ty).is_some_and(is_handle) => {
                let sampler = match instruction.op {
                    Op::SampledImage => Some(self.resolve(instruction.word(3))),
                    Op::Image => None,
                    _ => self.samplers.get(&first).copied(),
                };
                self.aliases.insert(id, self.resolve(first));
                self.samplers.extend(sampler.map(|sampler| (id, sampler)));
                return;
            }
            Op::FunctionParameter if self.samplers.contains_key(&ty) => {
                let twin = Instruction::new(instruction.op, &[self.samplers[&ty], self.new_sampler(id, binary)]);
                return out.extend([instruction, twin]);
            }
            Op::AccessChain | Op::InBoundsAccessChain if index.innermost(ty).is_some_and(is_handle) && first != 0 => {
                self.links.push((id, first));
                instruction.words[2] = self.resolve(first);
                if let (Some(&sampler_type), Some(&base)) = (self.samplers.get(&ty), self.samplers.get(&first)) {
                    let mut twin = instruction.clone();
                    twin.words[..3].copy_from_slice(&[sampler_type, self.new_sampler(id, binary), base]);
                    out.push(twin);
                }
            }
            Op::FunctionCall => instruction.words = self.with_samplers(&instruction.words, 3),
            op if super::intrinsics::compares_depth(op) => drop(self.compared.insert(first)),
            _ => {}
        }
        out.push(instruction);
    }

    fn spread_comparison(&mut self) {
        let mut neighbours = FxHashMap::<Id, Vec<Id>>::default();
        for (a, b) in self.links.iter().copied().chain(self.aliases.iter().map(|(a, b)| (*a, *b))) {
            neighbours.entry(a).or_default().push(b);
            neighbours.entry(b).or_default().push(a);
        }
        let mut pending: Vec<Id> = self.compared.iter().copied().collect();
        while let Some(id) = pending.pop() {
            let next = neighbours.get(&id).into_iter().flatten().chain(self.samplers.get(&id));
            pending.extend(next.filter(|&&next| self.compared.insert(next)));
        }
    }
}
