//! The identifier's weights: a table for each script, with a column for each of its languages.

use std::sync::LazyLock;

use deprs_document::Language;
use deprs_kernel::prefetch_all;
use unicode_script::Script;

/// Scores are logarithms, of which so many make 1.
pub(super) const UNIT: i16 = 8;
/// A table's columns are padded to a multiple of this, and are added so many at a time.
pub(super) const LANES: usize = 16;
pub(super) const MOST_COLUMNS: usize = 3 * LANES;
const NAMES: Language = Language::of("mul");
const HEADER_BYTES: usize = 2048;

/// The languages that most users have, and those that most of the others have. Each list has a head start.
const COMMONEST: &str = "de en es fr it ja nl pt ru zh";
const COMMON: &str = "ar cs da el fa fi he hi id ko no pl ro sv th tr uk vi";
const COMMONEST_HEAD_START: i16 = 38;
const COMMON_HEAD_START: i16 = 35;

#[repr(align(64))]
struct Aligned<T: ?Sized>(T);

/// A line for each script, with its name, its number of rows and its languages; and then the tables.
static MODEL: &Aligned<[u8]> = &Aligned(*include_bytes!("../identifier.bin"));

/// The first table is that of Latin letters.
pub(super) static TABLES: LazyLock<Vec<Table>> = LazyLock::new(|| {
    let (header, mut weights) = MODEL.0.split_at(HEADER_BYTES);
    let lines = str::from_utf8(header).expect("the header is ASCII").trim_end().lines();
    lines.map(|line| Table::read(line, &mut weights).expect("the header is well formed")).collect()
});

pub(super) struct Table {
    pub script: Script,
    /// A language may have several columns. `und` stands for those that have another script of their own.
    pub languages: Vec<Language>,
    pub head_starts: [i16; MOST_COLUMNS],
    /// The column of names, which follows those of the languages.
    pub names_column: Option<usize>,
    /// The number of columns, with the padding.
    pub width: usize,
    rows: usize,
    weights: &'static [[i8; LANES]],
}

impl Table {
    fn read(line: &str, rest: &mut &'static [u8]) -> Option<Self> {
        let mut cells = line.split(' ');
        let (script, rows) = (Script::from_short_name(cells.next()?)?, cells.next()?.parse().ok()?);
        let mut languages: Vec<_> = cells.map(Language::of).collect();
        let width = Some(languages.len().next_multiple_of(LANES)).filter(|&width| width <= MOST_COLUMNS)?;
        let weights = rest.split_off(..rows * width)?;
        let names_column = languages.pop_if(|last| *last == NAMES).map(|_| languages.len());
        let head_start = |language: &Language| {
            let lists = [(COMMONEST, COMMONEST_HEAD_START), (COMMON, COMMON_HEAD_START)];
            let list =
                lists.into_iter().find(|(codes, _)| codes.split(' ').any(|code| code == language.code()));
            list.map_or(0, |(_, head_start)| head_start)
        };
        let head_starts = std::array::from_fn(|column| languages.get(column).map_or(0, head_start));
        Some(Self {
            script,
            languages,
            head_starts,
            names_column,
            width,
            rows,
            weights: bytemuck::cast_slice(weights),
        })
    }

    /// Whether many users have `language`.
    pub fn is_common(&self, language: Language) -> bool {
        self.languages
            .iter()
            .zip(&self.head_starts)
            .any(|(&own, &head_start)| own == language && head_start > 0)
    }

    /// Fills `logits`, of the table's width, with the sum of the rows of `features`.
    pub fn sum_rows(&self, features: &[u32], logits: &mut [i16]) {
        if self.rows == 0 {
            return logits.fill(0);
        }
        let row_of =
            |feature: u32| ((u64::from(feature) * self.rows as u64) >> 32) as usize * (self.width / LANES);
        for &feature in features {
            prefetch_all(&self.weights[row_of(feature)..][..self.width / LANES]);
        }
        // A block's sums stay in registers.
        for (block, sums) in logits.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let mut own = [0; LANES];
            for &feature in features {
                let weights = &self.weights[row_of(feature) + block];
                for lane in 0..LANES {
                    own[lane] += i16::from(weights[lane]);
                }
            }
            *sums = own;
        }
    }
}
