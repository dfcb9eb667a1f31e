//! What pandas, Spark and GeoParquet keep in a schema's metadata, and trust more than the columns themselves.

use arrow_schema::{DataType, FieldRef, Fields, Metadata, Schema};
use serde_json::{Value, json};

use crate::io::page::RowPlan;

const PANDAS: &str = "pandas";
const SPARK: &str = "org.apache.spark.sql.parquet.row.metadata";
/// GeoParquet's note of the columns whose bytes are geometries.
const GEO: &str = "geo";
/// Our own note of the column that `words` is the parse of.
const TEXT_COLUMN: &str = "deprs.text_column";
/// Other programs' copies of the schema.
const STALE: [&str; 7] =
    [GEO, "parquet.avro.schema", "avro.schema", "iceberg.schema", "huggingface", "ARROW:schema", SPARK];

/// A named index that pandas has stored only as its start and step.
pub(super) struct RangeIndex {
    pub name: String,
    pub start: i64,
    pub step: i64,
}

fn json_of(metadata: &Metadata, key: &str) -> Option<Value> {
    serde_json::from_str(metadata.get(key)?).ok().filter(Value::is_object)
}

fn items(object: &Value, key: &str) -> Vec<Value> {
    object[key].as_array().cloned().unwrap_or_default()
}

pub(super) fn text_column(metadata: &Metadata) -> &str {
    metadata.get(TEXT_COLUMN).map_or("text", String::as_str)
}

/// The names of the columns that hold geometries.
pub(super) fn geometry_columns(metadata: &Metadata) -> Vec<String> {
    let geo = json_of(metadata, GEO).unwrap_or_default();
    geo["columns"].as_object().into_iter().flat_map(|columns| columns.keys().cloned()).collect()
}

/// Such an index of a table of so many `rows`, if it has one. `metadata` then calls it a column.
pub(super) fn take_range_index(
    metadata: &mut Metadata,
    fields: &[FieldRef],
    rows: usize,
) -> Option<RangeIndex> {
    let mut pandas = json_of(metadata, PANDAS)?;
    let index = &pandas["index_columns"][0];
    let name = match index.get("name")? {
        Value::Null => return None,
        name => name.as_str().map_or_else(|| name.to_string(), str::to_owned),
    };
    let [start, stop, step] = ["start", "stop", "step"].map(|key| index[key].as_i64());
    let (start, stop, step) = (start?, stop?, step.filter(|&step| step != 0)?);
    let length = (i128::from(stop) - i128::from(start) + i128::from(step - step.signum())) / i128::from(step);
    if length.max(0) != rows as i128 || fields.iter().any(|field| *field.name() == name) {
        return None;
    }
    let described = json!({"name": name, "field_name": name, "pandas_type": "int64", "numpy_type": "int64", "metadata": null});
    pandas["index_columns"] = json!([name]);
    pandas["columns"] = [items(&pandas, "columns"), vec![described]].concat().into();
    metadata.insert(PANDAS.to_owned(), pandas.to_string());
    Some(RangeIndex { name, start, step })
}

/// The metadata of several files as one, whose columns are `fields`.
pub(super) fn merged<'a>(mut schemas: impl Iterator<Item = &'a Schema> + Clone, fields: &Fields) -> Metadata {
    let Some(first) = schemas.clone().next() else { return Metadata::default() };
    if schemas.clone().all(|schema| schema.fields() == first.fields()) {
        return first.metadata().clone();
    }
    // What pandas says of a column holds as long as the column keeps its type.
    let mut columns: Vec<Value> = Vec::new();
    for schema in schemas.clone() {
        for column in json_of(schema.metadata(), PANDAS).iter().flat_map(|pandas| items(pandas, "columns")) {
            let kind_in =
                |fields: &Fields| Some(fields.find(column["field_name"].as_str()?)?.1.data_type().clone());
            if kind_in(schema.fields()) == kind_in(fields)
                && columns.iter().all(|known| known["field_name"] != column["field_name"])
            {
                columns.push(column);
            }
        }
    }
    let geo = schemas.clone().find_map(|schema| Some((GEO.to_owned(), schema.metadata().get(GEO)?.clone())));
    let pandas = schemas.find_map(|schema| json_of(schema.metadata(), PANDAS)).map(|mut pandas| {
        (pandas["columns"], pandas["index_columns"]) = (columns.into(), json!([]));
        (PANDAS.to_owned(), pandas.to_string())
    });
    pandas.into_iter().chain(geo).collect()
}

/// The metadata of an output with `fields`, whose first ones are the `carried` columns, perhaps renamed.
pub(super) fn for_output(carried: &Schema, fields: &[FieldRef], plan: &RowPlan) -> Metadata {
    let source = carried.metadata();
    let kept = source.iter().filter(|(key, _)| !STALE.contains(&key.as_str()));
    let mut metadata: Metadata = kept.map(|(key, value)| (key.clone(), value.clone())).collect();
    if let Some(column) = plan.text_column.as_ref().filter(|column| *column != "text" && !plan.is_flat) {
        metadata.insert(TEXT_COLUMN.to_owned(), column.clone());
    }
    let new_name = |old: &Value| Some(fields[carried.fields().find(old.as_str()?)?.0].name());
    if let Some(mut pandas) = json_of(source, PANDAS) {
        let renamed = |mut column: Value| {
            let name = new_name(&column["field_name"])?;
            if column["field_name"] != **name || (plan.is_flat && column["name"].is_null()) {
                (column["name"], column["field_name"]) = (json!(name), json!(name));
            }
            Some(column)
        };
        // In flat rows an index repeats, so it becomes a column like any other.
        let index = items(&pandas, "index_columns").into_iter().filter(|_| !plan.is_flat);
        pandas["index_columns"] = index
            .filter_map(
                |old| if old.is_string() { new_name(&old).map(|name| json!(name)) } else { Some(old) },
            )
            .collect();
        pandas["columns"] = items(&pandas, "columns").into_iter().filter_map(renamed).collect();
        metadata.insert(PANDAS.to_owned(), pandas.to_string());
    }
    if let Some(mut geo) = json_of(source, GEO) {
        let mut columns = serde_json::Map::new();
        for (name, mut facts) in geo["columns"].as_object().cloned().unwrap_or_default() {
            // One input's bounds and kinds need not hold for the others' rows.
            if let (Some(name), Some(known)) = (new_name(&json!(name)), facts.as_object_mut()) {
                known.retain(|key, _| key != "bbox" && key != "covering");
                known.insert("geometry_types".to_owned(), json!([]));
                columns.insert(name.clone(), facts);
            }
        }
        if let Some(primary) = new_name(&geo["primary_column"]).or(columns.keys().next()).cloned() {
            (geo["primary_column"], geo["columns"]) = (primary.into(), columns.into());
            metadata.insert(GEO.to_owned(), geo.to_string());
        }
    }
    // It tells Spark of types that Parquet lacks, such as vectors. Without it, Spark reads the file's own.
    if let Some(spark) = json_of(source, SPARK) {
        let known = items(&spark, "fields");
        let described = |field: &FieldRef| match known
            .iter()
            .find(|old| new_name(&old["name"]) == Some(field.name()))
        {
            Some(old) => Some(
                json!({"name": field.name(), "type": old["type"], "nullable": old["nullable"], "metadata": old["metadata"]}),
            ),
            None => spark_field(field),
        };
        if let Some(fields) = fields.iter().map(described).collect::<Option<Vec<_>>>() {
            metadata.insert(SPARK.to_owned(), json!({"type": "struct", "fields": fields}).to_string());
        }
    }
    metadata
}

/// None for a type that no added column has.
fn spark_field(field: &FieldRef) -> Option<Value> {
    let kind = match field.data_type() {
        DataType::Utf8 => json!("string"),
        DataType::Int32 => json!("integer"),
        DataType::Float32 => json!("float"),
        DataType::Boolean => json!("boolean"),
        DataType::List(item) => {
            json!({"type": "array", "elementType": spark_field(item)?["type"], "containsNull": true})
        }
        DataType::Struct(fields) => {
            json!({"type": "struct", "fields": fields.iter().map(spark_field).collect::<Option<Vec<_>>>()?})
        }
        _ => return None,
    };
    Some(json!({"name": field.name(), "type": kind, "nullable": true, "metadata": {}}))
}
