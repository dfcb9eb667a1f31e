//! A table's rows, whatever their format: what to parse, and the columns to carry as JSON.

use std::borrow::Cow;

use super::array::{Array, Values};
use super::buffer::count_line_ends;
use super::chunk::{Chunk, is_blank, lines_of};
use super::delimited::{Dialect, Header, fit_width};
use super::json::{self, Member};
use super::names::{NOT_TEXT, find_column, matching};
use crate::document::too_large;

/// The usual text per job: some thousands of words.
pub const JOB_TEXT_BYTES: usize = 24 << 10;
/// A job whose rows hold little text still ends at this size.
pub(crate) const MOST_JOB_BYTES: usize = 1 << 20;

const NULL_TOKEN: &str = "a token is null";

/// What there is to parse in a row.
pub(crate) enum Content<'a> {
    Null,
    Text(Cow<'a, str>),
    /// One sentence.
    Tokens(Vec<Cow<'a, str>>),
}

impl Content<'_> {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Null => 0,
            Self::Text(text) => text.len(),
            Self::Tokens(tokens) => tokens.iter().map(|token| 1 + token.len()).sum(),
        }
    }
}

pub(crate) struct Row<'a> {
    /// Or why there is none.
    pub content: Result<Content<'a>, String>,
    pub line: Option<u64>,
    pub members: Vec<Member<'a>>,
    /// The members as one JSON object, as the input spelled it.
    pub spelled: Option<Cow<'a, str>>,
}

/// The rows of a job.
#[derive(Default)]
pub(crate) struct Table<'a> {
    pub rows: Vec<Row<'a>>,
    /// Whether any row has the column to parse.
    pub has_column: bool,
}

/// Reads a chunk of JSON Lines, CSV or TSV.
pub(crate) fn read_table<'a>(chunk: &'a Chunk, column: &'a str) -> Table<'a> {
    if chunk.is_oversized {
        let row = Row {
            content: Err(too_large("a line")),
            line: Some(chunk.line),
            members: Vec::new(),
            spelled: None,
        };
        return Table { rows: vec![row], ..Table::default() };
    }
    match &chunk.layout {
        Some((header, dialect)) => read_delimited(chunk, header, *dialect),
        None => read_jsonl(chunk, column),
    }
}

/// The size at which a chunk of rows like these holds a job's worth of text.
pub(super) fn job_bytes(chunk: &Chunk, column: &str, job_text_bytes: usize) -> usize {
    let rows = read_table(chunk, column).rows;
    // A row without text takes some work too.
    let text_bytes: usize = rows.iter().map(|row| 16 + row.content.as_ref().map_or(0, Content::bytes)).sum();
    (job_text_bytes * chunk.text.len() / text_bytes.max(1)).min(MOST_JOB_BYTES)
}

/// The reader marks bytes that are not text with NUL.
fn repaired(text: &str) -> Cow<'_, str> {
    if text.contains('\0') { text.replace('\0', "\u{fffd}").into() } else { text.into() }
}

fn read_delimited<'a>(chunk: &'a Chunk, header: &'a Header, dialect: Dialect) -> Table<'a> {
    let (mut rest, mut next_line, width) = (chunk.text.as_str(), chunk.line, header.names.len());
    let (mut rows, mut cells) = (Vec::new(), Vec::new());
    // Blank lines at the end of the input are no rows.
    let trailing_blanks = rest.len() - rest.trim_end().len();
    while rest.len() > trailing_blanks {
        let split = dialect.split(rest, &mut cells);
        let (raw, line) = (&rest[..split.length], next_line);
        rest = &rest[split.length..];
        next_line += count_line_ends(raw);
        // With one column, a blank line is how an empty cell is written.
        if width > 1 && split.is_balanced && cells.iter().all(|cell| is_blank(&dialect.value(cell))) {
            continue;
        }
        let found = cells.len();
        let fits = fit_width(&mut cells, width);
        let content = if raw.contains('\0') {
            Err(NOT_TEXT.into())
        } else if !split.is_balanced {
            Err("the row's quotes are unbalanced; if the file does not quote cells, give --quoting none"
                .into())
        } else if !fits {
            Err(format!("expected {width} cells as in the header, found {found}"))
        } else {
            Ok(Content::Text(dialect.value(cells[header.text_index])))
        };
        let member = |(index, name): (usize, &'a String)| {
            let is_text = index == header.text_index;
            // A row that cannot be split keeps its whole line in the text column.
            let whole_line = is_text.then(|| raw.trim_end_matches(['\r', '\n']).into());
            let cell = if fits { Some(dialect.value(cells[index])) } else { whole_line };
            Member { is_text, ..Member::of_text(name, cell.as_deref().map(repaired).as_deref()) }
        };
        let members = header.names.iter().enumerate().map(member).collect();
        rows.push(Row { content, line: Some(line), members, spelled: None });
    }
    Table { rows, has_column: true }
}

fn read_jsonl<'a>(chunk: &'a Chunk, column: &'a str) -> Table<'a> {
    let mut table = Table::default();
    let mut broken = Vec::new();
    for (number, line) in (chunk.line..).zip(lines_of(&chunk.text)) {
        let line = line.trim_start_matches('\u{feff}').trim();
        if line.is_empty() {
            continue;
        }
        let mut row =
            Row { content: Ok(Content::Null), line: Some(number), members: Vec::new(), spelled: None };
        let mended = repaired(line);
        match &mended {
            Cow::Borrowed(line) => read_object(line, column, &mut row, &mut table),
            Cow::Owned(line) => {
                let mut copy =
                    Row { content: Ok(Content::Null), line: None, members: Vec::new(), spelled: None };
                read_object(line, column, &mut copy, &mut table);
                row.spelled = copy.spelled.map(|object| object.into_owned().into());
                row.members = copy.members.into_iter().map(Member::into_owned).collect();
                row.content = Err(NOT_TEXT.into());
            }
        }
        if row.spelled.is_none() {
            broken.push((table.rows.len(), mended));
        }
        table.rows.push(row);
    }
    // A line that is no object is kept as the text of one, under the name that the other rows use.
    let text_member = table.rows.iter().flat_map(|row| &row.members).find(|member| member.is_text);
    let name = text_member.map_or(column.into(), |member| member.name.clone());
    for (index, line) in broken {
        table.rows[index].members =
            vec![Member { is_text: true, ..Member::of_text(name.clone(), Some(&line)) }];
    }
    table
}

fn read_object<'a>(line: &'a str, column: &str, row: &mut Row<'a>, table: &mut Table) {
    let members = match line.starts_with('{').then(|| json::members(line)) {
        Some(Ok(members)) => members,
        Some(Err(error)) => {
            row.content = Err(format!("the line is not JSON: {}", error.to_string().replace("line 1 ", "")));
            return;
        }
        None => {
            row.content = Err("expected one JSON object per line".into());
            return;
        }
    };
    row.spelled = Some(line.into());
    if let Some(value) = locate(&members, column).transpose() {
        table.has_column = true;
        row.content = value.and_then(content_of);
    }
    let member = |(name, value): (_, &'a str)| Member { name, value: value.into(), is_text: false };
    row.members = members.into_iter().map(member).collect();
    if let Some(&index) = matching(column, &row.members).last() {
        row.members[index].is_text = true;
    }
}

/// The value that `path` names: a member, or else with dots a member of a member.
fn locate<'a>(members: &[(Cow<str>, &'a str)], path: &str) -> Result<Option<&'a str>, String> {
    let names: Vec<&str> = members.iter().map(|(name, _)| name.as_ref()).collect();
    match matching(path, &names)[..] {
        [] => {}
        [first, .., last] if names[first] != names[last] => return find_column(path, &names).map(|_| None),
        // Of a repeated key the last counts, as in most readers of JSON.
        [.., last] => return Ok(Some(members[last].1)),
    }
    for (dot, _) in path.match_indices('.') {
        if let Some(&index) = matching(&path[..dot], &names).last()
            && members[index].1.starts_with('{')
        {
            return locate(&json::members(members[index].1).unwrap_or_default(), &path[dot + 1..]);
        }
    }
    Ok(None)
}

fn content_of<'a>(value: &'a str) -> Result<Content<'a>, String> {
    let unfit = || {
        format!("expected a text or a list of tokens, found {}", value.chars().take(40).collect::<String>())
    };
    let text = |json: &'a str| match json {
        "null" | "NaN" | "Infinity" | "-Infinity" => Ok(None),
        _ if json.starts_with('"') => match json::unquote(json) {
            Ok(text) => Ok(Some(text)),
            Err(_) => {
                Err("the text is not UTF-8: it has half of a surrogate pair, as of a cut emoji".to_owned())
            }
        },
        // A number is the text that spells it.
        _ if json.starts_with(|c: char| c == '-' || c.is_ascii_digit()) => Ok(Some(json.into())),
        _ => Err(unfit()),
    };
    if !value.starts_with('[') {
        return Ok(text(value)?.map_or(Content::Null, Content::Text));
    }
    let tokens = json::items(value).into_iter().map(|item| text(item)?.ok_or_else(|| NULL_TOKEN.to_owned()));
    tokens.collect::<Result<_, _>>().map(Content::Tokens)
}

/// A row of Arrow columns: `texts` holds strings or lists of them, and `carried` is a struct.
pub(crate) fn read_row<'a>(texts: &'a Array, carried: Option<&'a Array>, row: usize) -> Row<'a> {
    let string = |strings: &'a Array, index: usize| match &strings.values {
        Values::Text(bytes) if strings.valid[index] => match std::str::from_utf8(bytes.get(index)) {
            Ok(text) => Ok(Some(Cow::from(text))),
            Err(error) => Err(format!("the text is not UTF-8: {error}")),
        },
        _ => Ok(None),
    };
    let content = match &texts.values {
        Values::List { offsets, items } if texts.valid[row] => (offsets[row]..offsets[row + 1])
            .map(|item| string(items, item as usize)?.ok_or_else(|| NULL_TOKEN.to_owned()))
            .collect::<Result<_, _>>()
            .map(Content::Tokens),
        _ => string(texts, row).map(|text| text.map_or(Content::Null, Content::Text)),
    };
    let mut members = Vec::new();
    if let Some(Array { values: Values::Struct(columns), .. }) = carried {
        for (name, column) in columns {
            members.push(Member { name: name.into(), value: column.json(row).into(), is_text: false });
        }
    }
    Row { content, line: None, members, spelled: None }
}
