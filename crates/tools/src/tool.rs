//! Declaring a tool.

use std::{borrow::Cow, sync::Arc};

use futures_util::{FutureExt, future::BoxFuture};
use plure_domain::{
    tools::{self, SEND_EMAIL},
    upstream::Definition,
    writes::{Verdict, WriteKind},
};
use plure_service::{
    Error, StaffContext,
    calls::{CallContext, Caller},
};
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::{Refusal, Reply, Write, write::why_no_writes};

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
    /// Starts a run, which may write only if the caller may.
    Delegates,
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

/// What a tool answers.
#[derive(Clone, Debug)]
pub enum Output {
    Structured(Value),
    /// Another server's whole `CallToolResult`, to be passed on as it is.
    Whole(Value),
}

impl Output {
    pub fn of(value: impl Serialize) -> Reply<Self> {
        Ok(Self::Structured(serde_json::to_value(value).map_err(|cause| Error::Internal(cause.to_string()))?))
    }

    pub fn is_error(&self) -> bool {
        matches!(self, Self::Whole(result) if result["isError"] == true)
    }

    /// What a reader of text alone can be told.
    pub fn text(&self) -> String {
        match self {
            Self::Structured(value) => value.to_string(),
            Self::Whole(result) => {
                let blocks = result["content"].as_array().into_iter().flatten();
                let texts: Vec<_> = blocks.filter_map(|block| block["text"].as_str()).collect();
                match &result["structuredContent"] {
                    structured if texts.is_empty() && !structured.is_null() => structured.to_string(),
                    _ => texts.join("\n"),
                }
            }
        }
    }
}

impl From<Output> for Value {
    fn from((Output::Structured(value) | Output::Whole(value)): Output) -> Self {
        value
    }
}

/// How a handler ends.
pub(crate) enum Step {
    Output(Output),
    Write(Write),
}

pub(crate) type Running = BoxFuture<'static, Reply<Step>>;
pub(crate) type Text = Cow<'static, str>;
type Handler = dyn Fn(&Caller, &Value) -> Reply<Running> + Send + Sync;
type Withheld = dyn Fn(&Caller) -> Option<Text> + Send + Sync;

pub struct Tool {
    pub name: Text,
    pub title: Text,
    pub description: Text,
    pub effect: Effect,
    pub output_schema: Option<Arc<Map<String, Value>>>,
    pub(crate) input_schema: Arc<Map<String, Value>>,
    /// For another server's tool, as that server describes it.
    pub relayed: Option<Arc<Definition>>,
    pub(crate) advice: Option<&'static str>,
    pub(crate) mask: fn(&mut Value),
    withheld: Box<Withheld>,
    handler: Box<Handler>,
}

impl Tool {
    /// `handler` is like `async fn(call: CallContext, arguments: A) -> Reply<O>`, and runs only once the call is allowed.
    ///
    /// `A` and `O` are structs, whose doc comments become the schemas' descriptions. Give `A` serde's
    /// `deny_unknown_fields`. Under a grant for several tenants, the path adds a write's `tenant` argument and checks it.
    pub fn new<C, A, O, F>(
        name: impl Into<Text>,
        title: impl Into<Text>,
        effect: Effect,
        description: impl Into<Text>,
        handler: impl Fn(C, A) -> F + Send + Sync + 'static,
    ) -> Self
    where
        C: Context,
        A: DeserializeOwned + JsonSchema,
        O: Serialize + JsonSchema,
        F: Future<Output = Reply<O>> + Send + 'static,
    {
        let handler = move |caller: &Caller, arguments: &Value| {
            let running = handler(C::of(caller)?, parse(arguments)?);
            Ok(running.map(|reply| reply.and_then(Output::of).map(Step::Output)).boxed())
        };
        let texts = [name.into(), title.into(), description.into()];
        Self::untyped(texts, effect, input_schema::<A>(), handler).giving::<O>()
    }

    /// For a write to the outside. `plan` makes every check and changes nothing; it runs again when the write is released.
    pub fn writing<A, F>(
        name: impl Into<Text>,
        title: impl Into<Text>,
        effect: Effect,
        description: impl Into<Text>,
        plan: impl Fn(CallContext, A) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema,
        F: Future<Output = Reply<Write>> + Send + 'static,
    {
        let handler = move |caller: &Caller, arguments: &Value| {
            Ok(plan(caller.in_tenant()?, parse(arguments)?).map(|reply| reply.map(Step::Write)).boxed())
        };
        Self::untyped([name.into(), title.into(), description.into()], effect, input_schema::<A>(), handler)
    }

    pub(crate) fn untyped(
        [name, title, description]: [Text; 3],
        effect: Effect,
        input_schema: Arc<Map<String, Value>>,
        handler: impl Fn(&Caller, &Value) -> Reply<Running> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name,
            title,
            description,
            effect,
            input_schema,
            output_schema: None,
            relayed: None,
            advice: None,
            mask: |_| {},
            withheld: Box::new(|_| None),
            handler: Box::new(handler),
        }
    }

    pub(crate) fn giving<O: JsonSchema>(self) -> Self {
        Self { output_schema: Some(schema::<O>(SchemaSettings::draft2020_12().for_serialize())), ..self }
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
    pub fn withheld_when<R: Into<Text>>(self, reason: impl Fn(&Caller) -> Option<R> + Send + Sync + 'static) -> Self {
        Self { withheld: Box::new(move |caller| reason(caller).map(Into::into)), ..self }
    }

    pub(crate) fn withheld_from(&self, caller: &Caller) -> Option<Text> {
        if caller.run().is_some() && tools::Tool::find(&self.name).is_some_and(tools::Tool::is_only_for_clients) {
            return Some("A run cannot select another agent or tenant, hand off, or work on definitions.".into());
        }
        // Whether a write is refused outright does not hang on where it goes, email aside.
        let kind = if self.name == SEND_EMAIL { WriteKind::Email } else { WriteKind::Own };
        let writes = self.effect.is_write() && self.effect != Effect::Delegates;
        if writes && caller.mandate().verdict(kind) == Verdict::Refuse {
            return Some(why_no_writes(caller.mandate()).into());
        }
        (self.withheld)(caller)
    }

    /// The only way to a handler.
    pub(crate) fn start(&self, caller: &Caller, arguments: &Value) -> Reply<Running> {
        caller.decide(&self.name)?;
        self.withheld_from(caller).map_or_else(|| (self.handler)(caller, arguments), |reason| Err(Refusal::new(reason)))
    }
}

fn input_schema<A: JsonSchema>() -> Arc<Map<String, Value>> {
    schema::<A>(SchemaSettings::draft2020_12().for_deserialize())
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
