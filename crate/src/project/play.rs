//! Playing a project in the interpreter, frame by frame.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{FeedKind, Project, ProjectPass, Target};
use crate::eval::{Inputs, Run, Texture};
use crate::options::Role;
use crate::{Compilation, Error};

/// A cube of Shadertoy's size would take the interpreter minutes a frame.
const MAX_CUBE_SIDE: u32 = 128;

/// The contents of each target that has been drawn to.
type Drawn = BTreeMap<String, Texture>;

impl Project {
    /// What one pass is given in a frame: its size, and its textures after all that is drawn before it.
    ///
    /// `compilations` has one for each pass. Frames count from 0. Media are the interpreter's patterns.
    pub fn inputs_at(
        &self,
        compilations: &[Compilation],
        pass: usize,
        last: u32,
        base: &Inputs,
    ) -> Result<Inputs, Error> {
        let mut drawn = Drawn::new();
        for frame in 0..=last {
            let transient = self.passes.iter().filter_map(|pass| pass.target.as_ref()).filter(|it| !it.persistent);
            transient.for_each(|target| _ = drawn.remove(&target.name));
            let is_last = frame == last;
            for (each, compilation) in
                self.passes.iter().zip(compilations).take(if is_last { pass } else { usize::MAX })
            {
                if let Some(target) = &each.target {
                    let texture = draw(each, target, compilation, self.inputs(each, &drawn, frame, base))?;
                    drawn.insert(target.name.clone(), texture);
                }
            }
        }
        Ok(self.inputs(&self.passes[pass], &drawn, last, base))
    }

    fn size(&self, pass: &ProjectPass, picture: [u32; 2]) -> [u32; 2] {
        let Some(target) = &pass.target else { return picture };
        let most = if pass.role == Some(Role::Cubemap) { MAX_CUBE_SIDE } else { u32::MAX };
        [0, 1].map(|axis| target.size[axis].texels(picture[axis]).min(most))
    }

    fn inputs(&self, pass: &ProjectPass, drawn: &Drawn, frame: u32, base: &Inputs) -> Inputs {
        let mut inputs = Inputs { size: self.size(pass, base.size), frame: Some(frame), ..base.clone() };
        for feed in &pass.feeds {
            let blank = |layers| {
                let draws_it = |other: &&ProjectPass| other.target.as_ref().is_some_and(|it| it.name == feed.source);
                Texture::zeros(
                    self.passes.iter().find(draws_it).map_or([1, 1], |other| self.size(other, base.size)),
                    layers,
                )
            };
            let texture = match feed.kind {
                FeedKind::Buffer => drawn.get(&feed.source).cloned().unwrap_or_else(|| blank(1)),
                FeedKind::CubeBuffer => drawn.get(&feed.source).cloned().unwrap_or_else(|| blank(6)),
                FeedKind::Keyboard => Texture::zeros([256, 3], 1),
                _ => continue,
            };
            inputs.textures.insert(feed.texture.clone(), Texture { filter: feed.filter, wrap: feed.wrap, ..texture });
        }
        inputs
    }
}

fn draw(pass: &ProjectPass, target: &Target, compilation: &Compilation, mut inputs: Inputs) -> Result<Texture, Error> {
    let layers = if pass.role == Some(Role::Cubemap) { 6 } else { 1 };
    let mut texels = Vec::new();
    for face in 0..layers {
        inputs.set.insert("iFace".to_owned(), face.to_string());
        if let Run::Picture(picture) = compilation.run_on(&inputs)? {
            texels.extend(picture.pixels.chunks(4 * picture.width as usize).rev().flatten());
        }
    }
    if !target.float {
        texels.iter_mut().for_each(|channel: &mut f32| *channel = f32::from((*channel * 255.0).round() as u8) / 255.0);
    }
    Ok(Texture { texels: Arc::from(texels), ..Texture::zeros(inputs.size, layers) })
}
