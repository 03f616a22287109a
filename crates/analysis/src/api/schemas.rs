//! Holds the JSON Schemas in `schemas/` to the result types.
//! `PETRIPLOT_WRITE_SCHEMAS=1 cargo test -p petriplot-analysis schemas` writes them again.

#![allow(clippy::disallowed_methods, reason = "the schemas are files of the repository")]

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

/// Compares `schemas/NAME.schema.json` with what `T` is written as.
pub fn assert_current<T: JsonSchema>(name: &str) {
    let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let schema = format!("{:#}\n", generator.into_root_schema_for::<T>().to_value());
    let path = format!("{}/../../schemas/{name}.schema.json", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("PETRIPLOT_WRITE_SCHEMAS").is_some() {
        std::fs::write(&path, &schema).unwrap();
    }
    assert!(std::fs::read_to_string(&path).unwrap() == schema, "{path} is out of date");
}
