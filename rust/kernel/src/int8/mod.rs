//! The integer matrix product: unsigned 8-bit inputs times signed 8-bit weights.
//!
//! Without VNNI, byte products are summed in 16 bits, and widening them costs as much as making them.
//! So a 16-bit sum takes a whole *run* of eight products. Each column is scaled so that the positive
//! weights of any run add up to at most 128, and likewise the negative ones. No sum can then
//! overflow (128 · 255 < 2¹⁵), and every instruction set gives the same integers.

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
pub(super) mod amx;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
mod rows;
mod tile;
mod weights;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use rows::Int8Rows;
pub use weights::Int8Matrix;

use super::{Backend, Isa, Matrix};
use tile::{Operands, product};

/// For all-zero rows and columns. The product of two must not be subnormal, which is very slow.
const SMALLEST_SCALE: f32 = 1e-15;
const ZERO_POINT: i32 = 128;
/// Bytes that one lane multiplies and adds at a time.
const QUAD: usize = 4;
/// The quads of a block of rows hold two runs: their first pairs, and their second.
const QUADS_PER_BLOCK: usize = super::matrix::BLOCK / QUAD;

impl Backend {
    /// `target = bias + input · weights`, where `bias` is a padded row.
    pub fn int8_product(self, input: &Int8Rows, weights: &Int8Matrix, bias: &[f32], target: &mut Matrix) {
        let operands = Operands::new(input, weights, bias, target);
        match self.isa() {
            // SAFETY: it needs no particular instructions.
            Isa::Portable => unsafe { product::<portable::Portable>(operands) },
            // SAFETY: the backend exists only where AVX2 and FMA were detected.
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2 { vnni: false, .. } => unsafe { x86::avx2(operands) },
            // SAFETY: as above, and AVX-VNNI was detected too.
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2 { vnni: true, .. } => unsafe { x86::avx_vnni(operands) },
            // SAFETY: the backend exists only where AVX-512 was detected and the tiles are usable.
            #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
            Isa::Avx512 { amx: true, .. } if amx::suits(&operands) => unsafe { amx::product(operands) },
            // SAFETY: the backend exists only where AVX-512 F and BW were detected.
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512 { vnni: false, .. } => unsafe { x86::avx512(operands) },
            // SAFETY: as above, and VNNI was detected too.
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512 { vnni: true, .. } => unsafe { x86::avx512_vnni(operands) },
            // SAFETY: the backend exists only where NEON was detected.
            #[cfg(target_arch = "aarch64")]
            Isa::Neon { dot: false, .. } => unsafe { product::<neon::Neon<false>>(operands) },
            // SAFETY: as above, and the dot-product extension was detected too.
            #[cfg(target_arch = "aarch64")]
            Isa::Neon { dot: true, .. } => unsafe { neon::with_dot(operands) },
        }
    }
}
