//! What this server says of its own SCIM (RFC 7643, 5 to 7).

use plure_domain::scim::{GROUP, USER};
use plure_service::scim::PAGE_LIMIT;
use serde_json::{Value, json};

const CORE: &str = "urn:ietf:params:scim:schemas:core:2.0";

/// `kind` is in lower case.
pub fn document(kind: &str, id: Option<&str>) -> Option<Value> {
    let all = match kind {
        "serviceproviderconfig" => return Some(configuration()),
        "resourcetypes" => [resource_type("User", USER), resource_type("Group", GROUP)],
        "schemas" => schemas(),
        _ => return None,
    };
    match id.map(|id| percent_encoding::percent_decode_str(id).decode_utf8_lossy()) {
        Some(id) => all.into_iter().find(|document| document["id"] == *id),
        None => Some(super::list(all.into(), 2, 0)),
    }
}

fn configuration() -> Value {
    json!({
        "schemas": [format!("{CORE}:ServiceProviderConfig")],
        "patch": {"supported": true},
        "bulk": {"supported": false, "maxOperations": 0, "maxPayloadSize": 0},
        "filter": {"supported": true, "maxResults": PAGE_LIMIT},
        "changePassword": {"supported": false},
        "sort": {"supported": false},
        "etag": {"supported": false},
        "authenticationSchemes": [
            {"type": "oauthbearertoken", "name": "Bearer token", "description": "The tenant's provisioning token."},
        ],
    })
}

fn resource_type(name: &str, schema: &str) -> Value {
    let schemas = [format!("{CORE}:ResourceType")];
    json!({"schemas": schemas, "id": name, "name": name, "endpoint": format!("/{name}s"), "schema": schema})
}

fn attribute(name: &str, kind: &str) -> Value {
    json!({
        "name": name, "type": kind, "multiValued": false, "required": false, "caseExact": false,
        "mutability": "readWrite", "returned": "default", "uniqueness": "none",
    })
}

fn schemas() -> [Value; 2] {
    let text = |name| attribute(name, "string");
    let unique = |name| {
        let mut unique = text(name);
        (unique["required"], unique["uniqueness"]) = (true.into(), "server".into());
        unique
    };
    let complex = |name, is_list: bool, parts: &[Value]| {
        let mut complex = attribute(name, "complex");
        (complex["multiValued"], complex["subAttributes"]) = (is_list.into(), parts.into());
        complex
    };
    let user = [
        unique("userName"),
        text("displayName"),
        attribute("active", "boolean"),
        complex("name", false, &["formatted", "givenName", "familyName"].map(text)),
        complex("emails", true, &[text("value"), text("type"), attribute("primary", "boolean")]),
    ];
    let group = [unique("displayName"), complex("members", true, &[text("value")])];
    let schema = |id, name, attributes: &[Value]| json!({"schemas": [format!("{CORE}:Schema")], "id": id, "name": name, "attributes": attributes});
    [schema(USER, "User", &user), schema(GROUP, "Group", &group)]
}
