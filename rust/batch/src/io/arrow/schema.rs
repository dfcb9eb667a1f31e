//! Arrow's types: rewriting them, finding one schema for many files, and making columns fit it.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, GenericListArray, OffsetSizeTrait, StructArray, new_null_array};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{ArrowError, DataType, Field, FieldRef, Fields, Schema};
use deprs_document::{Error, Result};

use super::metadata;

/// `kind` with `change` applied, in order, to each type in it that is no struct, list or map.
pub(crate) fn map_leaves(kind: &DataType, change: &mut impl FnMut(&DataType) -> DataType) -> DataType {
    let mut changed =
        |field: &FieldRef| Arc::new((**field).clone().with_data_type(map_leaves(field.data_type(), change)));
    match kind {
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(changed).collect()),
        DataType::List(item) => DataType::List(changed(item)),
        DataType::LargeList(item) => DataType::LargeList(changed(item)),
        DataType::ListView(item) => DataType::ListView(changed(item)),
        DataType::LargeListView(item) => DataType::LargeListView(changed(item)),
        DataType::FixedSizeList(item, size) => DataType::FixedSizeList(changed(item), *size),
        DataType::Map(entries, is_sorted) => DataType::Map(changed(entries), *is_sorted),
        leaf => change(leaf),
    }
}

/// A type for the values of both, if there is one.
fn wider(first: &DataType, second: &DataType) -> Option<DataType> {
    use DataType::*;
    let item = |a: &FieldRef, b: &FieldRef| {
        Some(Arc::new(Field::new(a.name(), wider(a.data_type(), b.data_type())?, true)))
    };
    let bits = |kind: &DataType| kind.primitive_width().unwrap_or(0);
    Some(match (first, second) {
        _ if first == second => first.clone(),
        (Null, other) | (other, Null) => other.clone(),
        (Dictionary(_, values), other) | (other, Dictionary(_, values)) => wider(values, other)?,
        (Utf8 | LargeUtf8 | Utf8View, Utf8 | LargeUtf8 | Utf8View) => LargeUtf8,
        (Binary | LargeBinary | BinaryView, Binary | LargeBinary | BinaryView) => LargeBinary,
        (List(a), List(b)) => List(item(a, b)?),
        (List(a) | LargeList(a), List(b) | LargeList(b)) => LargeList(item(a, b)?),
        (Struct(a), Struct(b)) => Struct(joined(a, b).ok()?),
        (Timestamp(a, zone), Timestamp(b, other_zone)) if zone.is_some() == other_zone.is_some() => {
            Timestamp(*a.max(b), zone.clone())
        }
        (Decimal128(a, a_scale), Decimal128(b, b_scale)) => {
            let (whole, scale) = ((*a as i8 - a_scale).max(*b as i8 - b_scale), *a_scale.max(b_scale));
            Decimal128(Some((whole + scale) as u8).filter(|&digits| digits <= 38)?, scale)
        }
        (a, b) if a.is_integer() && b.is_integer() && a.is_signed_integer() != b.is_signed_integer() => Int64,
        (a, b) if (a.is_integer() && b.is_integer()) || (a.is_floating() && b.is_floating()) => {
            (if bits(a) > bits(b) { a } else { b }).clone()
        }
        (a, b) if (a.is_integer() || a.is_floating()) && (b.is_integer() || b.is_floating()) => Float64,
        _ => return None,
    })
}

/// The fields of both, which may all be null; or else the name of one for which no type will do.
fn joined(first: &Fields, second: &Fields) -> Result<Fields, String> {
    let mut fields: Vec<Field> = first.iter().map(|field| (**field).clone().with_nullable(true)).collect();
    for field in second {
        match fields.iter_mut().find(|known| known.name() == field.name()) {
            Some(known) => known.set_data_type(
                wider(known.data_type(), field.data_type()).ok_or_else(|| field.name().clone())?,
            ),
            None => fields.push((**field).clone().with_nullable(true)),
        }
    }
    Ok(fields.into())
}

/// One schema for the carried columns of all the named files, of which there is at least one.
pub(crate) fn unified(schemas: &[(String, Arc<Schema>)]) -> Result<Schema> {
    let first = &schemas[0].1;
    let mut fields = first.fields().clone();
    for (index, (file, schema)) in
        schemas.iter().enumerate().filter(|(_, (_, schema))| schema.fields() != first.fields())
    {
        fields = joined(&fields, schema.fields()).map_err(|name| {
            let kind_in = |schema: &Schema| schema.field_with_name(&name).ok().map(|field| field.data_type().clone());
            let kind = kind_in(schema).unwrap_or(DataType::Null);
            let rivals = schemas[..index].iter().filter_map(|(file, schema)| Some((file, kind_in(schema)?)));
            let (other_file, other) = rivals.min_by_key(|(_, other)| wider(other, &kind).is_some()).unwrap_or((file, DataType::Null));
            let [other, kind] = [other, kind].map(|kind| kind.to_string().to_lowercase());
            Error::input(format!(
                "the column '{name}' is {other} in {other_file} but {kind} in {file}, and the output needs one type; \
                 leave it out with --keep, or write JSONL"
            ))
        })?;
    }
    let metadata = metadata::merged(schemas.iter().map(|(_, schema)| &**schema), &fields);
    Ok(Schema::new_with_metadata(fields, metadata))
}

/// `column` as `kind`, with no value changed.
pub(super) fn conformed(column: &ArrayRef, kind: &DataType) -> Result<ArrayRef, ArrowError> {
    fn list<O: OffsetSizeTrait>(
        lists: &GenericListArray<O>,
        item: &FieldRef,
    ) -> Result<ArrayRef, ArrowError> {
        let items = conformed(lists.values(), item.data_type())?;
        Ok(Arc::new(GenericListArray::try_new(
            item.clone(),
            lists.offsets().clone(),
            items,
            lists.nulls().cloned(),
        )?))
    }
    let strictly = CastOptions { safe: false, ..CastOptions::default() };
    match (column.data_type(), kind) {
        (own, _) if own == kind => Ok(column.clone()),
        (DataType::Null, _) => Ok(new_null_array(kind, column.len())),
        (DataType::Struct(_), DataType::Struct(fields)) => {
            let inner = |field: &FieldRef| match column.as_struct().column_by_name(field.name()) {
                Some(values) => conformed(values, field.data_type()),
                None => Ok(new_null_array(field.data_type(), column.len())),
            };
            let columns = fields.iter().map(inner).collect::<Result<_, _>>()?;
            Ok(Arc::new(StructArray::try_new(fields.clone(), columns, column.nulls().cloned())?))
        }
        (DataType::List(_), DataType::List(item)) => list(column.as_list::<i32>(), item),
        (DataType::LargeList(_), DataType::LargeList(item)) => list(column.as_list::<i64>(), item),
        (DataType::List(own), DataType::LargeList(_)) => {
            conformed(&cast_with_options(column, &DataType::LargeList(own.clone()), &strictly)?, kind)
        }
        (own, _) => {
            let cast = cast_with_options(column, kind, &strictly)?;
            let is_rounded = own.is_integer()
                && kind.is_floating()
                && &cast_with_options(&cast, own, &strictly)? != column;
            if is_rounded {
                Err(ArrowError::CastError("a float would round one of its integers".into()))
            } else {
                Ok(cast)
            }
        }
    }
}
