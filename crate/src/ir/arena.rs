//! Typed ids and the containers that they index.

use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// A typed index.
pub trait Id: Copy {
    /// The id at a position.
    fn new(index: usize) -> Self;
    /// Its position, from 0.
    fn index(self) -> usize;
}

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[doc = ""]
        #[doc = "An index into one of the IR's tables."]
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(std::num::NonZeroU32);

        impl $crate::ir::Id for $name {
            #[inline]
            fn new(index: usize) -> Self {
                $name(std::num::NonZeroU32::MIN.saturating_add(index as u32))
            }

            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({})", stringify!($name), self.0.get() - 1)
            }
        }
    };
}
pub(super) use id;

/// Gives equal values the same id. It only grows, so an id stays good in every later state of a module.
#[derive(Clone, Debug)]
pub(crate) struct Interner<I, T> {
    pub(super) values: IndexSet<T, FxBuildHasher>,
    id: PhantomData<I>,
}

impl<I, T> Default for Interner<I, T> {
    fn default() -> Self {
        Interner { values: IndexSet::default(), id: PhantomData }
    }
}

impl<I: Id, T: Hash + Eq> Interner<I, T> {
    pub(crate) fn intern(&mut self, value: T) -> I {
        I::new(self.values.insert_full(value).0)
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (I, &T)> {
        self.values.iter().enumerate().map(|(index, value)| (I::new(index), value))
    }
}

impl<I: Id, T> Index<I> for Interner<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.values[id.index()]
    }
}

/// A module's functions or globals. Copies share an item until one of them changes it; ids are never reused.
#[derive(Clone, Debug)]
pub struct Items<I, T> {
    slots: Vec<Option<Arc<T>>>,
    id: PhantomData<I>,
}

impl<I, T> Default for Items<I, T> {
    fn default() -> Self {
        Items { slots: Vec::new(), id: PhantomData }
    }
}

impl<I: Id, T> Items<I, T> {
    pub(crate) fn add(&mut self, item: T) -> I {
        self.slots.push(Some(Arc::new(item)));
        I::new(self.slots.len() - 1)
    }

    /// An id whose item comes later, through [`Items::set`].
    pub(crate) fn reserve(&mut self) -> I {
        self.slots.push(None);
        I::new(self.slots.len() - 1)
    }

    /// Fills, replaces or empties a slot.
    pub(crate) fn set(&mut self, id: I, item: Option<Arc<T>>) {
        if self.slots.len() <= id.index() {
            self.slots.resize_with(id.index() + 1, || None);
        }
        self.slots[id.index()] = item;
    }

    pub(crate) fn remove(&mut self, id: I) {
        self.set(id, None);
    }

    /// An item, unless it has been removed.
    #[inline]
    pub fn get(&self, id: I) -> Option<&Arc<T>> {
        self.slots.get(id.index())?.as_ref()
    }

    /// The items that have not been removed, in the order of their ids.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (I, &T)> {
        self.slots.iter().enumerate().filter_map(|(index, slot)| Some((I::new(index), slot.as_deref()?)))
    }

    /// Their ids, so that the items can change meanwhile.
    pub fn ids(&self) -> Vec<I> {
        self.iter().map(|(id, _)| id).collect()
    }
}

impl<I: Id, T> Index<I> for Items<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        self.get(id).expect("the item was removed")
    }
}

impl<I: Id, T: Clone> IndexMut<I> for Items<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        Arc::make_mut(self.slots[id.index()].as_mut().expect("the item was removed"))
    }
}

/// A dense side table: every id has a value, the default one until it is set.
#[derive(Clone, Debug)]
pub(crate) struct Table<I, T> {
    values: Vec<T>,
    default: T,
    id: PhantomData<I>,
}

impl<I, T: Default> Default for Table<I, T> {
    fn default() -> Self {
        Table { values: Vec::new(), default: T::default(), id: PhantomData }
    }
}

impl<I, T: Default + Clone> Table<I, T> {
    /// A table that will not have to grow for ids below `length`.
    pub(crate) fn with_length(length: usize) -> Self {
        Table { values: vec![T::default(); length], ..Table::default() }
    }

    pub(crate) fn clear(&mut self) {
        self.values.clear();
    }
}

impl<I: Id, T> Index<I> for Table<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        self.values.get(id.index()).unwrap_or(&self.default)
    }
}

impl<I: Id, T: Clone> IndexMut<I> for Table<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        if self.values.len() <= id.index() {
            self.values.resize(id.index() + 1, self.default.clone());
        }
        &mut self.values[id.index()]
    }
}
