//! A finished part, as the end of the name of an empty file in its folder's journal.

use std::cmp::Reverse;
use std::fmt::Write;

use deprs_document::Language;

use super::folder::Part;
use super::sink::Progress;

/// A file's name has room for the counts of so many languages.
const MOST_NAMED_LANGUAGES: usize = 6;

impl Part {
    /// Its number, whether it is the last, its size and its progress, with dots between them.
    pub fn marker(&self) -> String {
        let Self { number, is_last, size, progress: Progress { chunks, sentences, stats } } = self;
        let mut marker = format!("{number}.{}.{size}.{chunks}.{sentences}", u8::from(*is_last));
        for (_, count) in stats.counts() {
            write!(marker, ".{count}").expect("a string");
        }
        // The rarest languages count as undetermined, which takes no language's place.
        let mut unparsed = stats.unparsed.clone();
        let mut named: Vec<_> =
            unparsed.keys().copied().filter(|&own| own != Language::UNDETERMINED).collect();
        named.sort_by_key(|language| Reverse(unparsed[language]));
        for language in named.iter().skip(MOST_NAMED_LANGUAGES) {
            *unparsed.entry(Language::UNDETERMINED).or_default() += unparsed.remove(language).unwrap_or(0);
        }
        for (language, rows) in unparsed {
            write!(marker, ".{language}-{rows}").expect("a string");
        }
        marker
    }

    /// The part that has this `marker`, if any.
    pub fn of_marker(marker: &str) -> Option<Self> {
        let mut fields = marker.split('.');
        let mut next = || fields.next()?.parse::<u64>().ok();
        let (number, is_last, size) = (next()? as usize, next()? == 1, next()?);
        let mut progress = Progress { chunks: next()? as usize, sentences: next()?, ..Progress::default() };
        for (_, count) in progress.stats.counts_mut() {
            *count = next()? as usize;
        }
        for field in fields {
            let (language, rows) = field.split_once('-')?;
            progress.stats.unparsed.insert(language.parse().ok()?, rows.parse().ok()?);
        }
        Some(Self { number, is_last, size, progress })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_is_read_back_as_it_was_written() {
        let part = Part::of_marker("3.1.400.6.8.30.80.7.1.4.2.de-5").unwrap();
        let stats = &part.progress.stats;
        assert_eq!((part.number, part.is_last, part.size, part.progress.chunks), (3, true, 400, 6));
        assert_eq!(
            (stats.rows, stats.words, stats.guarded, stats.unparsed[&Language::of("de")]),
            (30, 80, 2, 5)
        );
        assert_eq!(part.marker(), "3.1.400.6.8.30.80.7.1.4.2.de-5");
        assert_eq!(Part::of_marker("3.1.400"), None);
    }

    #[test]
    fn the_rarest_of_many_unparsed_languages_count_as_undetermined() {
        let part =
            Part::of_marker("1.1.9.1.0.0.0.0.0.0.0.ar-1.cs-2.da-3.el-4.fi-5.hi-6.ko-7.pl-8.und-9").unwrap();
        assert_eq!(part.marker(), "1.1.9.1.0.0.0.0.0.0.0.da-3.el-4.fi-5.hi-6.ko-7.pl-8.und-12");
    }
}
