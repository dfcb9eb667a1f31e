//! Products are computed in tiles that fit the register file.

/// Products are fastest on multiples of this many rows.
pub const TILE_ROWS: usize = 6;

/// Calls `$tile::<$isa, ROWS, REGISTERS>` with the run-time tile shape as constants.
macro_rules! with_tile_shape {
    ($rows:expr, $registers:expr, $tile:ident::<$isa:ty>$arguments:tt) => {
        match $registers {
            1 => with_tile_shape!(@rows $rows, 1, $tile, $isa, $arguments),
            2 => with_tile_shape!(@rows $rows, 2, $tile, $isa, $arguments),
            3 => with_tile_shape!(@rows $rows, 3, $tile, $isa, $arguments),
            _ => with_tile_shape!(@rows $rows, 4, $tile, $isa, $arguments),
        }
    };
    (@rows $rows:expr, $registers:literal, $tile:ident, $isa:ty, $arguments:tt) => {
        match $rows {
            1 => $tile::<$isa, 1, $registers>$arguments,
            2 => $tile::<$isa, 2, $registers>$arguments,
            3 => $tile::<$isa, 3, $registers>$arguments,
            4 => $tile::<$isa, 4, $registers>$arguments,
            5 => $tile::<$isa, 5, $registers>$arguments,
            _ => $tile::<$isa, 6, $registers>$arguments,
        }
    };
}
pub(crate) use with_tile_shape;
