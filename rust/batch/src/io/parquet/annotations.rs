//! The Parquet types that say more than Arrow's can: INTERVAL, VARIANT, GEOMETRY, a time in UTC, ENUM.
//! Their values pass through as they are stored, and the output gets the input's annotation back.

use std::sync::Arc;

use parquet::basic::{ConvertedType, LogicalType};
use parquet::errors::Result;
use parquet::schema::types::{Type, TypePtr};

fn is_interval(kind: &Type) -> bool {
    kind.get_basic_info().converted_type() == ConvertedType::INTERVAL
}

fn is_special(kind: &Type) -> bool {
    use LogicalType::{Bson, Enum, Geography, Geometry, Time, Variant};
    match kind.get_basic_info().logical_type_ref() {
        Some(Variant { .. } | Geometry { .. } | Geography { .. } | Enum | Bson) => true,
        Some(Time(time)) => time.is_adjusted_to_u_t_c,
        _ => is_interval(kind) || kind.get_basic_info().converted_type() == ConvertedType::ENUM,
    }
}

fn contains(kind: &Type, test: fn(&Type) -> bool) -> bool {
    test(kind) || (kind.is_group() && kind.get_fields().iter().any(|field| contains(field, test)))
}

/// A column's type, if it has such an annotation anywhere.
pub(super) fn of_column(kind: &TypePtr) -> Option<TypePtr> {
    contains(kind, is_special).then(|| kind.clone())
}

/// `kind` with the annotation of `model`, or none; and with these `fields`, if it is a group.
fn annotated(kind: &Type, model: Option<&Type>, fields: Vec<TypePtr>) -> Result<TypePtr> {
    let (info, model) = (kind.get_basic_info(), model.map(Type::get_basic_info));
    let logical = model.and_then(|model| model.logical_type_ref().cloned());
    let converted = model.map_or(ConvertedType::NONE, |model| model.converted_type());
    Ok(Arc::new(match *kind {
        Type::PrimitiveType { physical_type, type_length, .. } => {
            Type::primitive_type_builder(kind.name(), physical_type)
                .with_repetition(info.repetition())
                .with_length(type_length)
                .with_logical_type(logical)
                .with_converted_type(converted)
                .build()?
        }
        Type::GroupType { .. } => {
            let group = Type::group_type_builder(kind.name())
                .with_logical_type(logical)
                .with_converted_type(converted);
            (if info.has_repetition() { group.with_repetition(info.repetition()) } else { group })
                .with_fields(fields)
                .build()?
        }
    }))
}

/// `kind` with its intervals as plain bytes, if it has any. Arrow's reader would drop their months.
pub(super) fn without_intervals(kind: &TypePtr) -> Result<TypePtr> {
    match &**kind {
        _ if !contains(kind, is_interval) => Ok(kind.clone()),
        Type::PrimitiveType { .. } => annotated(kind, None, Vec::new()),
        Type::GroupType { fields, .. } => {
            annotated(kind, Some(kind), fields.iter().map(without_intervals).collect::<Result<_>>()?)
        }
    }
}

/// `written`, the type that Arrow's gives, with the annotations of the input's `original`.
pub(super) fn restored(written: &TypePtr, original: &Type) -> Result<TypePtr> {
    let model = Some(if is_special(original) { original } else { written });
    match (&**written, original) {
        _ if !contains(original, is_special) => Ok(written.clone()),
        (Type::GroupType { fields, .. }, Type::GroupType { fields: originals, .. })
            if fields.len() == originals.len() =>
        {
            let fields = fields.iter().zip(originals).map(|(field, original)| restored(field, original));
            annotated(written, model, fields.collect::<Result<_>>()?)
        }
        (Type::PrimitiveType { physical_type, .. }, Type::PrimitiveType { physical_type: stored, .. })
            if physical_type == stored =>
        {
            annotated(written, model, Vec::new())
        }
        _ => Err(parquet::errors::ParquetError::General("its type differs between the inputs".into())),
    }
}
