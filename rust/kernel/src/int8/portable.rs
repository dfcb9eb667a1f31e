//! Byte dot products in plain Rust, on 16-bit halves, which compilers turn into baseline vector code.

use bytemuck::cast;

use super::tile::ByteDot;

/// With fewer, the compiler unrolls the loops into scalar code.
const LANES: usize = 16;
type Wholes = [i32; LANES];
type Halves = [i16; 2 * LANES];

pub(super) struct Portable;

impl ByteDot for Portable {
    const LANES: usize = LANES;
    const ROWS: usize = 2;
    const REGISTERS: usize = 1;
    const NARROW: bool = true;
    type Register = Halves;

    #[inline(always)]
    unsafe fn load(from: *const i32) -> Halves {
        // SAFETY: the caller promises `LANES` values.
        unsafe { from.cast::<Halves>().read() }
    }

    #[inline(always)]
    unsafe fn splat(quad: i32) -> Halves {
        cast([quad; LANES])
    }

    #[inline(always)]
    unsafe fn dot(mut sums: Halves, inputs: Halves, weights: Halves) -> Halves {
        for half in 0..2 * LANES {
            let (input, weight) = (inputs[half] as u16, weights[half]);
            let (even, odd) =
                ((input & 0xff) as i16 * (weight << 8 >> 8), (input >> 8) as i16 * (weight >> 8));
            sums[half] = sums[half].wrapping_add(even).wrapping_add(odd);
        }
        sums
    }

    #[inline(always)]
    unsafe fn widen(sums: Halves, narrow: Halves) -> Halves {
        let (mut sums, narrow): (Wholes, Wholes) = (cast(sums), cast(narrow));
        for lane in 0..LANES {
            sums[lane] = sums[lane].wrapping_add((narrow[lane] << 16 >> 16) + (narrow[lane] >> 16));
        }
        cast(sums)
    }

    #[inline(always)]
    unsafe fn store(sums: Halves, row_scale: f32, scales: *const f32, bias: *const f32, to: *mut f32) {
        for (lane, sum) in cast::<_, Wholes>(sums).into_iter().enumerate() {
            // SAFETY: the caller promises `LANES` values behind each pointer.
            unsafe { *to.add(lane) = sum as f32 * (*scales.add(lane) * row_scale) + *bias.add(lane) }
        }
    }
}
