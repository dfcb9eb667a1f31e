//! HTML in the charset that it declares.

use std::io::{Cursor, Read};

use deprs_document::MAX_RECORD_BYTES;
use encoding_rs::Encoding;

/// The declaration is looked for in so much of a page.
const HEAD_BYTES: usize = 16 << 10;

/// Gives a page as UTF-8. It reads the page whole, since one that is valid UTF-8 was most likely saved again as that,
/// whatever it still declares.
pub(super) struct DeclaredCharset {
    source: Option<Box<dyn Read + Send>>,
    page: Cursor<Vec<u8>>,
}

impl DeclaredCharset {
    pub fn new(source: Box<dyn Read + Send>) -> Self {
        Self { source: Some(Box::new(source.take(4 * MAX_RECORD_BYTES as u64))), page: Cursor::default() }
    }
}

impl Read for DeclaredCharset {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        if let Some(source) = &mut self.source {
            let page = self.page.get_mut();
            // If a pipe pauses, what it has given stays in the page.
            source.read_to_end(page)?;
            self.source = None;
            let is_utf8 = str::from_utf8(page).is_ok() && !page.contains(&0x1b);
            let encoding = declared(page).filter(|_| !is_utf8 && Encoding::for_bom(page).is_none());
            let text = encoding.and_then(|own| own.decode_without_bom_handling_and_without_replacement(page));
            if let Some(text) = text.map(|text| text.into_owned()) {
                *page = text.into_bytes();
            }
        }
        self.page.read(buffer)
    }
}

/// The charset of the first `<meta>` tag or XML declaration that names one.
fn declared(page: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&page[..page.len().min(HEAD_BYTES)]).to_ascii_lowercase();
    let outside_comments = head
        .split("<!--")
        .enumerate()
        .filter_map(|(index, part)| if index == 0 { Some(part) } else { Some(part.split_once("-->")?.1) });
    outside_comments.flat_map(|part| part.split('<')).find_map(|tag| {
        let (_, key) = [("meta", "charset"), ("?xml", "encoding")]
            .into_iter()
            .find(|(name, _)| tag.starts_with(name))?;
        let value = tag.split('>').next()?.split_once(key)?.1.trim_start().strip_prefix('=')?;
        let label = value.trim_start_matches([' ', '"', '\'']).split([' ', '"', '\'', ';', '/']).next()?;
        Encoding::for_label_no_replacement(label.as_bytes())
            .filter(|encoding| encoding.output_encoding() == *encoding)
    })
}
