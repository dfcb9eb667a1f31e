//! A table from hashed keys to small values, which a file holds in eight bytes an entry.

use deprs_document::{Error, Result};
use deprs_kernel::hash_table::HashTable;

use crate::store::Archive;

/// It keeps 32 bits of a key, so about one absent key in 50,000 is mistaken for a present one.
#[derive(Clone, Debug, Default)]
pub struct KeyTable(HashTable<u32, 8>);

#[inline]
fn short(key: u64) -> u32 {
    (key >> 32) as u32
}

impl KeyTable {
    #[inline]
    pub fn get(&self, key: u64) -> Option<u32> {
        self.0.get(short(key))
    }

    /// It is faster than [`KeyTable::get`] where nobody can foresee whether the key is there.
    #[inline]
    pub fn get_or_zero(&self, key: u64) -> u32 {
        self.0.get_or(short(key), 0)
    }

    #[inline]
    pub fn prefetch(&self, key: u64) {
        self.0.prefetch(short(key));
    }

    pub fn insert(&mut self, key: u64, value: u32) {
        self.0.insert(short(key), value);
    }

    pub fn remove(&mut self, key: u64) {
        self.0.remove(short(key));
    }

    pub fn is_empty(&self) -> bool {
        self.0.entries().next().is_none()
    }

    pub fn values(&self) -> impl Iterator<Item = u32> {
        self.0.entries().map(|(_, value)| value)
    }

    /// An entry is the gap to the key before it, and its value. The first bytes of all entries come first,
    /// then the second, and so on: most of those planes are zeros, which compress to nothing.
    pub fn save(&self, name: &str, archive: &mut Archive) {
        let mut entries: Vec<_> = self.0.entries().collect();
        entries.sort_unstable();
        let (mut planes, mut previous) = (vec![0; 8 * entries.len()], 0);
        for (index, &(key, value)) in entries.iter().enumerate() {
            let entry = u64::from(key - previous) | u64::from(value) << 32;
            for (plane, byte) in entry.to_le_bytes().into_iter().enumerate() {
                planes[plane * entries.len() + index] = byte;
            }
            previous = key;
        }
        archive.put::<u8>(name, &planes);
    }

    /// A table that is not there is empty. Formats 1 and 2 hold plain pairs of a key and a value.
    pub fn load(name: &str, archive: &Archive) -> Result<Self> {
        let uneven = || Error::damaged(format!("{name} has a key without a value"));
        if !archive.has(name) {
            return Ok(Self::default());
        }
        if let Ok(numbers) = archive.view::<u32>(name) {
            let (entries, []) = numbers.as_chunks::<2>() else { return Err(uneven()) };
            return Ok(Self(HashTable::of(entries.iter().map(|&[key, value]| (key, value)))));
        }
        let bytes = archive.view::<u8>(name)?;
        if bytes.len() % 8 != 0 {
            return Err(uneven());
        }
        let (count, mut key) = (bytes.len() / 8, 0_u32);
        let planes: [&[u8]; 8] = std::array::from_fn(|plane| &bytes[plane * count..][..count]);
        let entries = (0..count).map(|index| {
            let entry = u64::from_le_bytes(planes.map(|plane| plane[index]));
            key = key.wrapping_add(entry as u32);
            (key, (entry >> 32) as u32)
        });
        Ok(Self(HashTable::of(entries)))
    }
}
