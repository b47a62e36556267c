//! The OpenAPI document: the handlers' own descriptions, and what holds for all of them.

use std::sync::LazyLock;

use serde_json::{Value, json};

const COMMON_ERRORS: [(&str, &str); 5] = [
    ("400", "The request is wrong; `details` says where"),
    ("401", "The key is missing, unknown, revoked or expired"),
    ("403", "The key's person may not do this"),
    ("404", "There is no such thing for this caller, or the key lacks the permission"),
    ("429", "A limit is reached for now; `message` names it"),
];

/// Made on first use.
pub fn document() -> &'static Value {
    static DOCUMENT: LazyLock<Value> = LazyLock::new(make);
    &DOCUMENT
}

fn make() -> Value {
    let mut document = json!(super::operations().into_openapi());
    document["info"] = json!({
        "title": "Plur-e management API",
        "version": env!("CARGO_PKG_VERSION"),
        "description": "Manage AI agents from scripts, under the same review as everyone else. Times are epoch milliseconds.",
    });
    document["security"] = json!([{"api_key": []}]);
    document["components"]["securitySchemes"] = json!({"api_key": {"type": "http", "scheme": "bearer"}});
    // utoipa takes a body for required unless it may be null.
    document["paths"]["/v1/trash/{item_id}/restore"]["post"]["requestBody"]["required"] = false.into();

    let paths = document["paths"].as_object_mut().into_iter().flat_map(|paths| paths.values_mut());
    for operation in paths.filter_map(Value::as_object_mut).flat_map(|methods| methods.values_mut()) {
        let too_large = operation.get("requestBody").map(|_| ("413", "The body is too large"));
        for (status, description) in COMMON_ERRORS.into_iter().chain(too_large) {
            let content = json!({"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}});
            operation["responses"][status] = json!({"description": description, "content": content});
        }
        operation["responses"].sort_all_objects();
        operation.as_object_mut().map(|operation| operation.shift_remove("tags"));
    }
    document
}
