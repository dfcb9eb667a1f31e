//! A page's flat rows as values, for a caller who takes them one by one.

use deprs_document::view::{Rows, Value};
use deprs_document::{Check, Result};

use super::page::{Encoded, Notes, Page, RowPlan};
use super::payload::{OwnedValue, Payload, RowValues};

/// Keeps each row, after the input's name if that has a column.
struct Collector<'a> {
    file: Option<Value<'a>>,
    rows: Vec<Vec<OwnedValue>>,
}

impl Rows for Collector<'_> {
    fn push(&mut self, values: &[Value]) {
        self.rows.push(self.file.iter().chain(values).map(|&value| OwnedValue::new(value)).collect());
    }

    fn count(&self) -> usize {
        self.rows.len()
    }
}

/// Rows that have failed are left out.
pub(crate) fn encode(plan: &RowPlan, page: &Page, notes: &mut Notes, check: Check) -> Result<Encoded> {
    let columns = page.columns.as_ref().map(|columns| columns.as_json()).transpose()?.unwrap_or_default();
    let file = plan.file_column.as_ref().map(|_| page.file.map_or(Value::Null, Value::Text));
    let (mut all, mut written) = (Vec::new(), 0);
    for (index, row) in page.rows.iter().enumerate().filter(|(_, row)| row.error.is_none()) {
        let mut collector = Collector { file, rows: Vec::new() };
        plan.push_rows(page, index, &mut collector, notes, check)?;
        if collector.rows.is_empty() {
            continue;
        }
        let of_members = row.members.iter().map(|member| (&*member.name, member.value.to_string()));
        let of_columns = columns.iter().map(|(name, spell)| {
            let mut json = Vec::new();
            spell(index, &mut json);
            (name.as_str(), String::from_utf8_lossy(&json).into_owned())
        });
        let (names, values): (Vec<_>, Vec<_>) = of_members.chain(of_columns).unzip();
        written += collector.rows.len();
        all.push(RowValues {
            carried: plan.names_for(&names, notes).into_iter().zip(values).collect(),
            added: collector.rows,
        });
    }
    Ok(Encoded { payload: Payload::Values(all), written })
}
