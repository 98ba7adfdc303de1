//! A map from names whose copies share all that they have not changed.
//!
//! The walk copies its variables at every branch and compares the copies where branches meet. Here both
//! take time for what has changed, and not for how many variables there are.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::Rc;

/// Each level of the tree uses this many bits of a name's hash.
const BITS: u32 = 4;
const WIDTH: usize = 1 << BITS;
/// A leaf with more entries than this is split.
const MAX_LEAF: usize = 16;

type Entry<T> = (Rc<str>, T);

#[derive(Clone, Debug)]
pub struct NameMap<T>(Rc<Node<T>>);

#[derive(Clone, Debug)]
enum Node<T> {
    Leaf(Vec<Entry<T>>),
    /// Has [`WIDTH`] children.
    Branch(Vec<NameMap<T>>),
}

impl<T> Default for NameMap<T> {
    fn default() -> Self {
        Self(Rc::new(Node::Leaf(Vec::new())))
    }
}

/// Returns which child holds `name` in a branch at `level`.
fn slot(name: &str, level: u32) -> usize {
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(name);
    hash.rotate_right(level * BITS) as usize % WIDTH
}

impl<T: Clone + PartialEq> NameMap<T> {
    pub fn get(&self, name: &str) -> Option<&T> {
        let (mut map, mut level) = (self, 0);
        loop {
            match &*map.0 {
                Node::Leaf(entries) => {
                    return entries.iter().find(|(key, _)| **key == *name).map(|(_, value)| value);
                }
                Node::Branch(children) => (map, level) = (&children[slot(name, level)], level + 1),
            }
        }
    }

    pub fn insert(&mut self, name: &str, value: T) {
        self.put(name, Some(value), 0);
    }

    pub fn remove(&mut self, name: &str) {
        self.put(name, None, 0);
    }

    fn put(&mut self, name: &str, value: Option<T>, level: u32) {
        let node = Rc::make_mut(&mut self.0);
        match node {
            Node::Branch(children) => children[slot(name, level)].put(name, value, level + 1),
            Node::Leaf(entries) => {
                entries.retain(|(key, _)| **key != *name);
                entries.extend(value.map(|value| (name.into(), value)));
                if entries.len() > MAX_LEAF && level * BITS < u64::BITS {
                    let mut children = vec![Self::default(); WIDTH];
                    for (key, value) in entries.drain(..) {
                        children[slot(&key, level)].put(&key, Some(value), level + 1);
                    }
                    *node = Node::Branch(children);
                }
            }
        }
    }

    /// Returns every entry, in no particular order.
    pub fn entries(&self) -> Vec<&Entry<T>> {
        match &*self.0 {
            Node::Leaf(entries) => entries.iter().collect(),
            Node::Branch(children) => children.iter().flat_map(Self::entries).collect(),
        }
    }

    /// Returns the names that only one of the maps has, or that have different values.
    pub fn differences(&self, other: &Self) -> BTreeSet<Rc<str>> {
        let mut names = Vec::new();
        self.unshared(other, &mut names);
        names.into_iter().filter(|name| self.get(name) != other.get(name)).cloned().collect()
    }

    /// Collects the names of the entries that the two maps do not hold alike in the same leaf.
    fn unshared<'m>(&'m self, other: &'m Self, names: &mut Vec<&'m Rc<str>>) {
        match (&*self.0, &*other.0) {
            _ if Rc::ptr_eq(&self.0, &other.0) => {}
            (Node::Branch(these), Node::Branch(those)) => {
                these.iter().zip(those).for_each(|(this, that)| this.unshared(that, names));
            }
            (Node::Leaf(these), Node::Leaf(those)) => {
                for (entries, others) in [(these, those), (those, these)] {
                    let is_shared = |entry: &Entry<T>| {
                        others.iter().any(|other| Rc::ptr_eq(&entry.0, &other.0) && entry.1 == other.1)
                    };
                    names.extend(entries.iter().filter(|entry| !is_shared(entry)).map(|(name, _)| name));
                }
            }
            _ => names.extend(self.entries().into_iter().chain(other.entries()).map(|(name, _)| name)),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn a_copy_differs_exactly_where_an_ordinary_map_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut map, mut plain) = (NameMap::default(), BTreeMap::new());
        for _ in 0..100 {
            let (map_before, plain_before) = (map.clone(), plain.clone());
            for _ in 0..random.usize(..40) {
                let (name, value) = (Rc::<str>::from(random.u16(..800).to_string()), random.u8(..4));
                if value == 0 {
                    map.remove(&name);
                    plain.remove(&name);
                } else {
                    map.insert(&name, value);
                    plain.insert(name, value);
                }
            }
            let changed = plain
                .keys()
                .chain(plain_before.keys())
                .filter(|name| plain.get(*name) != plain_before.get(*name));
            assert_eq!(map.differences(&map_before), changed.cloned().collect());
            assert_eq!(map.entries().into_iter().cloned().collect::<BTreeMap<_, _>>(), plain);
        }
    }
}
