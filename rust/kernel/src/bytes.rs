//! The places of one byte in a text. Where they lie close together, as tabs and line breaks do in a treebank, a
//! search for each in turn takes three times as long.

/// So many bytes are compared at a time.
pub const WINDOW: usize = 64;

/// Bit `i` says whether `window[i]` is `byte`.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub fn bits_of(byte: u8, window: &[u8; WINDOW]) -> u64 {
    use std::arch::x86_64::{_mm_cmpeq_epi8, _mm_movemask_epi8, _mm_set1_epi8};
    let mut bits = 0;
    for (index, &part) in window.as_chunks::<16>().0.iter().enumerate() {
        // SAFETY: every x86-64 CPU has these instructions.
        let found =
            unsafe { _mm_movemask_epi8(_mm_cmpeq_epi8(bytemuck::cast(part), _mm_set1_epi8(byte as i8))) };
        bits |= u64::from(found as u16) << (16 * index);
    }
    bits
}

#[cfg(not(target_arch = "x86_64"))]
pub use portable_bits_of as bits_of;

/// Bit `i` says whether `window[i]` is `byte`.
#[cfg(any(test, not(target_arch = "x86_64")))]
#[inline(always)]
pub fn portable_bits_of(byte: u8, window: &[u8; WINDOW]) -> u64 {
    const LOW_BITS: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    let mut bits = 0;
    for (index, &part) in window.as_chunks::<8>().0.iter().enumerate() {
        let differences = u64::from_le_bytes(part) ^ u64::from_le_bytes([byte; 8]);
        // The high bit of each byte that is zero, which the product gathers in its top byte.
        let zeros = !(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS);
        bits |= ((zeros >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56) << (8 * index);
    }
    bits
}

/// The places of `byte` in `text`, in order.
#[inline]
pub fn places_of(byte: u8, text: &[u8]) -> impl Iterator<Item = usize> + Clone {
    // `bits` are those of the window that ends at `end`.
    let (mut bits, mut end) = (0_u64, 0);
    std::iter::from_fn(move || {
        while bits == 0 {
            let rest = text.get(end..).filter(|rest| !rest.is_empty())?;
            bits = match rest.first_chunk() {
                Some(window) => bits_of(byte, window),
                None => {
                    let mut window = [!byte; WINDOW];
                    window[..rest.len()].copy_from_slice(rest);
                    bits_of(byte, &window)
                }
            };
            end += WINDOW;
        }
        let place = end - WINDOW + bits.trailing_zeros() as usize;
        bits &= bits - 1;
        Some(place)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_place_is_found_at_any_length() {
        let mut rng = fastrand::Rng::with_seed(1);
        for length in 0..200 {
            let text: Vec<u8> = (0..length).map(|_| [0, 9, 10, 0x89, 0xf6][rng.usize(..5)]).collect();
            let expected: Vec<_> = (0..length).filter(|&place| text[place] == 9).collect();
            assert_eq!(places_of(9, &text).collect::<Vec<_>>(), expected);
            if let Some(window) = text.first_chunk() {
                assert_eq!(portable_bits_of(9, window), bits_of(9, window));
            }
        }
    }
}
