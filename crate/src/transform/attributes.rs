//! Typed notes that passes attach to elements of the IR. They last for the whole pipeline.

use std::any::Any;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::ir::{Item, Place};

/// What an attribute can be attached to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    /// A global or a function.
    Item(Item),
    /// An instruction, parameter or result.
    Inst(Place),
}

#[derive(Default)]
pub(super) struct Attributes(FxHashMap<Element, Vec<Rc<dyn Any>>>);

impl Attributes {
    pub(crate) fn get<T: Any>(&self, element: Element) -> Option<&T> {
        self.0.get(&element)?.iter().find_map(|attribute| attribute.downcast_ref())
    }

    pub(crate) fn set<T: Any>(&mut self, element: Element, attribute: T) {
        let attributes = self.0.entry(element).or_default();
        attributes.retain(|other| !other.is::<T>());
        attributes.push(Rc::new(attribute));
    }

    /// Gives `output` the attributes of `input`. Where both have one of a type, its own comes first and so wins.
    #[inline]
    pub(crate) fn follow(&mut self, input: Place, output: Place) {
        if !self.0.is_empty()
            && let Some(inherited) = self.0.get(&Element::Inst(input)).cloned()
        {
            let own = self.0.entry(Element::Inst(output)).or_default();
            for attribute in inherited {
                if !own.iter().any(|other| (**other).type_id() == (*attribute).type_id()) {
                    own.push(attribute);
                }
            }
        }
    }
}
