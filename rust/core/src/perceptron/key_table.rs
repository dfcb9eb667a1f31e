//! A table from hashed keys to small values, of eight bytes an entry.

use foldhash::HashMap;

use crate::store::Archive;
use crate::{Error, Result};

/// It keeps 32 bits of a key, so about one absent key in 50,000 is mistaken for a present one.
#[derive(Clone, Debug, Default)]
pub(crate) struct KeyTable(HashMap<u32, u32>);

#[inline]
fn short(key: u64) -> u32 {
    (key >> 32) as u32
}

impl KeyTable {
    #[inline]
    pub fn get(&self, key: u64) -> Option<u32> {
        self.0.get(&short(key)).copied()
    }

    pub fn insert(&mut self, key: u64, value: u32) {
        self.0.insert(short(key), value);
    }

    pub fn remove(&mut self, key: u64) {
        self.0.remove(&short(key));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn values(&self) -> impl Iterator<Item = u32> {
        self.0.values().copied()
    }

    pub fn save(&self, name: &str, archive: &mut Archive) {
        let mut entries: Vec<[u32; 2]> = self.0.iter().map(|(&key, &value)| [key, value]).collect();
        entries.sort_unstable();
        archive.put(name, entries.as_flattened());
    }

    pub fn load(name: &str, archive: &Archive) -> Result<Self> {
        let numbers = archive.get::<u32>(name)?;
        let (entries, []) = numbers.as_chunks::<2>() else {
            return Err(Error::damaged(format!("{name} has a key without a value")));
        };
        Ok(Self(entries.iter().map(|&[key, value]| (key, value)).collect()))
    }
}
