//! Numbers that many owners read in place, from a mapped file or from one aligned buffer.

use std::fs::File;
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::matrix::Block;

#[derive(Debug)]
enum Memory {
    Mapped(memmap2::Mmap),
    Owned(Vec<Block>),
}

/// An immutable slice that is cheap to clone. Its memory starts at a cache line.
#[derive(Clone, Debug)]
pub struct Shared<T> {
    memory: Arc<Memory>,
    bytes: Range<usize>,
    element: PhantomData<T>,
}

impl<T: Pod> Shared<T> {
    /// `length` values, which start as zeros and are written by `fill`.
    pub fn build(length: usize, fill: impl FnOnce(&mut [T])) -> Self {
        let size = length.checked_mul(size_of::<T>()).expect("a size that fits in memory");
        let mut blocks = vec![Block::zeroed(); size.div_ceil(size_of::<Block>())];
        fill(&mut bytemuck::cast_slice_mut(&mut blocks)[..length]);
        Self { memory: Arc::new(Memory::Owned(blocks)), bytes: 0..size, element: PhantomData }
    }

    /// A copy of `values`.
    pub fn copy_of(values: &[T]) -> Self {
        Self::build(values.len(), |target| target.copy_from_slice(values))
    }

    /// The same memory as numbers of another type, if its place and size allow that.
    pub fn cast<U: Pod>(&self) -> Option<Shared<U>> {
        bytemuck::try_cast_slice::<T, U>(self).ok()?;
        Some(Shared { memory: self.memory.clone(), bytes: self.bytes.clone(), element: PhantomData })
    }
}

impl Shared<u8> {
    /// Maps `file`. It may be removed or replaced afterwards, but must not be written to.
    pub fn map(file: &File) -> std::io::Result<Self> {
        // SAFETY: the mapping is read-only, and only the package's own files and caches are mapped. Nothing
        // writes to those: saving and installing rename a new file into place.
        let mapping = unsafe { memmap2::Mmap::map(file)? };
        Ok(Self { bytes: 0..mapping.len(), memory: Arc::new(Memory::Mapped(mapping)), element: PhantomData })
    }

    /// A copy of all of `file`.
    pub fn read(mut file: &File) -> std::io::Result<Self> {
        let mut result = Ok(());
        let bytes = Self::build(file.metadata()?.len() as usize, |target| {
            result = std::io::Read::read_exact(&mut file, target)
        });
        result.map(|()| bytes)
    }

    /// A part of the bytes, if it lies within them.
    pub fn slice(&self, range: Range<usize>) -> Option<Self> {
        self.get(range.clone())?;
        Some(Self { bytes: self.bytes.start + range.start..self.bytes.start + range.end, ..self.clone() })
    }
}

impl<T: Pod> Deref for Shared<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        let all: &[u8] = match &*self.memory {
            Memory::Mapped(mapping) => mapping,
            Memory::Owned(blocks) => bytemuck::cast_slice(blocks),
        };
        bytemuck::cast_slice(&all[self.bytes.clone()])
    }
}
