//! Declaring a tool.

use std::sync::Arc;

use futures_util::{FutureExt, future::BoxFuture};
use plure_service::{
    Error, StaffContext,
    calls::{CallContext, Caller},
};
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::{Refusal, Reply};

/// What a call may do. Clients go by it when they decide whether to ask the user first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Reads,
    /// Changes only which agent or tenant is active.
    Selects,
    /// Adds something, and loses nothing.
    Adds,
    /// May replace or delete. Repeating the call changes nothing more.
    Overwrites,
    /// Reaches someone outside, and cannot be taken back.
    Sends,
}

impl Effect {
    pub fn is_write(self) -> bool {
        !matches!(self, Self::Reads | Self::Selects)
    }
}

// Unknown ones are let pass: some clients invent an argument for a tool that has none.
#[derive(Deserialize, JsonSchema)]
pub struct NoArguments {}

/// A handler's first argument.
pub trait Context: Sized + Send {
    fn of(caller: &Caller) -> plure_service::Result<Self>;
}

impl Context for Caller {
    fn of(caller: &Caller) -> plure_service::Result<Self> {
        Ok(caller.clone())
    }
}

impl Context for CallContext {
    fn of(caller: &Caller) -> plure_service::Result<Self> {
        caller.in_tenant()
    }
}

impl Context for StaffContext {
    fn of(caller: &Caller) -> plure_service::Result<Self> {
        caller.as_staff()
    }
}

type Handler = dyn Fn(&Caller, &Value) -> Reply<BoxFuture<'static, Reply<Value>>> + Send + Sync;

pub struct Tool {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub effect: Effect,
    pub output_schema: Arc<Map<String, Value>>,
    pub(crate) input_schema: Arc<Map<String, Value>>,
    pub(crate) advice: Option<&'static str>,
    pub(crate) mask: fn(&mut Value),
    pub(crate) withheld: fn(&Caller) -> Option<&'static str>,
    pub(crate) handler: Box<Handler>,
}

impl Tool {
    /// `handler` is like `async fn(call: CallContext, arguments: A) -> Reply<O>`, and runs only once the call is allowed.
    ///
    /// `A` and `O` are structs, whose doc comments become the schemas' descriptions. Give `A` serde's
    /// `deny_unknown_fields`. Under a grant for several tenants, the path adds a write's `tenant` argument and checks it.
    pub fn new<C, A, O, F>(
        name: &'static str,
        title: &'static str,
        effect: Effect,
        description: &'static str,
        handler: impl Fn(C, A) -> F + Send + Sync + 'static,
    ) -> Self
    where
        C: Context,
        A: DeserializeOwned + JsonSchema,
        O: Serialize + JsonSchema,
        F: Future<Output = Reply<O>> + Send + 'static,
    {
        let handler = move |caller: &Caller, arguments: &Value| {
            let as_json =
                |output| Ok(serde_json::to_value(output).map_err(|cause| Error::Internal(cause.to_string()))?);
            Ok(handler(C::of(caller)?, parse(arguments)?).map(move |reply| reply.and_then(as_json)).boxed())
        };
        Self {
            name,
            title,
            description,
            effect,
            input_schema: schema::<A>(SchemaSettings::draft2020_12().for_deserialize()),
            output_schema: schema::<O>(SchemaSettings::draft2020_12().for_serialize()),
            advice: None,
            mask: |_| {},
            withheld: |_| None,
            handler: Box::new(handler),
        }
    }

    /// A paragraph for the server's instructions, given to those who are offered the tool.
    pub fn advising(self, advice: &'static str) -> Self {
        Self { advice: Some(advice), ..self }
    }

    /// Takes out of the arguments what the audit log must not keep, whatever becomes of the call.
    pub fn masking(self, mask: fn(&mut Value)) -> Self {
        Self { mask, ..self }
    }

    /// When `reason` gives one, the tool is not offered although access allows it, and a call is refused with it.
    pub fn withheld_when(self, reason: fn(&Caller) -> Option<&'static str>) -> Self {
        Self { withheld: reason, ..self }
    }
}

/// Without references, which some clients do not follow, or formats such as `uint`, of which they warn.
fn schema<T: JsonSchema>(settings: SchemaSettings) -> Arc<Map<String, Value>> {
    let settings = settings.with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
    let settings = settings.with_transform(RecursiveTransform(|schema: &mut Schema| _ = schema.remove("format")));
    let mut schema = std::mem::take(settings.into_generator().into_root_schema_for::<T>().ensure_object());
    schema.remove("title");
    schema.entry("properties").or_insert(Map::new().into());
    Arc::new(schema)
}

fn parse<A: DeserializeOwned>(arguments: &Value) -> Reply<A> {
    serde_path_to_error::deserialize(arguments).map_err(|error| {
        let refusal = match error.path().iter().next() {
            Some(_) => Refusal::argument(&error.path().to_string(), format_args!("{}.", error.inner())),
            None => Refusal::new(format!("The arguments do not fit: {}.", error.inner())),
        };
        refusal.then("Call again with arguments that follow the tool's input schema.")
    })
}
