use plure_domain::scim::{self, Term};
use serde_json::{Value, json};

use super::{Target, json::read};

pub const FILTER: Target = Target {
    name: "scim_filter",
    seeds: &[
        r#"userName eq "a\"na\u00e9@contoso.example" AND active Eq true"#,
        r#"urn:ietf:params:scim:schemas:core:2.0:User:emails[type eq "work" and primary eq true].value eq "a""#,
    ],
    check: a_filter_written_out_again_reads_the_same,
};

pub const PATCH: Target = Target {
    name: "scim_patch",
    seeds: &[
        r#"{"Operations": [{"op": "Replace", "path": "emails[type eq \"home\"].value", "value": "b@contoso.example"},
            {"op": "remove", "path": "emails", "value": [{"value": "A@contoso.example"}]}]}"#,
        r#"{"Operations": [{"op": "add", "path": "ims[type eq \"a\"].$serde_json::privat", "value": "["}]}"#,
        r#"{"Operations": [{"op": "add", "value": {"name.givenName": "Ana", "urn:example:extension:User:manager.value":
            "$serde_json::private::RawValue"}}, {"op": "remove", "path": "emails[primary eq true]"}]}"#,
    ],
    check: a_patched_resource_can_be_stored_and_read_back,
};

fn a_filter_written_out_again_reads_the_same(input: &str) -> Option<()> {
    let terms = scim::parse_filter(input).ok()?;
    assert!(!terms.is_empty() && terms.iter().all(|term| !term.value.contains('\0')));
    let write = |Term { attribute, value }: &Term| format!("{attribute} eq {}", json!(value));
    assert_eq!(scim::parse_filter(&terms.iter().map(write).collect::<Vec<_>>().join(" and ")), Ok(terms));
    Some(())
}

fn a_patched_resource_can_be_stored_and_read_back(input: &str) -> Option<()> {
    let emails = json!([{"type": "work", "value": "a@contoso.example", "primary": true}]);
    let mut user = json!({"userName": "ana", "name": {"familyName": "Peña"}, "emails": emails});
    scim::patch(user.as_object_mut()?, read(input)?.as_object()?).ok()?;
    assert!(read(&user.to_string()).is_some(), "{user}");
    assert!(!user.as_object()?.values().any(Value::is_null), "{user}");
    Some(())
}
