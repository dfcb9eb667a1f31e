//! Byte dot products in plain Rust.

use super::ByteDot;

pub(super) struct Portable;

// SAFETY (all blocks): the trait's callers promise pointers valid for `LANES` values.
impl ByteDot for Portable {
    const LANES: usize = 4;
    const ROWS: usize = 4;
    const REGISTERS: usize = 1;
    const NARROW: bool = false;
    type Register = [i32; 4];

    #[inline(always)]
    unsafe fn load(from: *const i32) -> [i32; 4] {
        unsafe { from.cast::<[i32; 4]>().read() }
    }

    #[inline(always)]
    unsafe fn splat(quad: i32) -> [i32; 4] {
        [quad; 4]
    }

    #[inline(always)]
    unsafe fn dot(mut sums: [i32; 4], inputs: [i32; 4], weights: [i32; 4]) -> [i32; 4] {
        for lane in 0..4 {
            for shift in [0, 8, 16, 24] {
                let (input, weight) = ((inputs[lane] >> shift) as u8, (weights[lane] >> shift) as i8);
                sums[lane] += i32::from(input) * i32::from(weight);
            }
        }
        sums
    }

    #[inline(always)]
    unsafe fn store(sums: [i32; 4], row_scale: f32, scales: *const f32, bias: *const f32, to: *mut f32) {
        for (lane, sum) in sums.into_iter().enumerate() {
            unsafe { *to.add(lane) = sum as f32 * (*scales.add(lane) * row_scale) + *bias.add(lane) }
        }
    }
}
