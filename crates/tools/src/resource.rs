//! Declaring a resource: Markdown that a client can read without calling a tool.

use futures_util::{FutureExt, future::BoxFuture};
use plure_service::calls::Caller;

use crate::{Reply, tool::Context};

type Reader = dyn Fn(&Caller) -> Reply<BoxFuture<'static, Reply<String>>> + Send + Sync;

pub struct Resource {
    pub name: &'static str,
    pub description: &'static str,
    pub(crate) tool: &'static str,
    pub(crate) reader: Box<Reader>,
}

impl Resource {
    /// It is offered to those who may call `tool`. `reader` is like `async fn(call: CallContext) -> Reply<String>`.
    pub fn new<C: Context, F: Future<Output = Reply<String>> + Send + 'static>(
        name: &'static str,
        tool: &'static str,
        description: &'static str,
        reader: impl Fn(C) -> F + Send + Sync + 'static,
    ) -> Self {
        Self { name, description, tool, reader: Box::new(move |caller| Ok(reader(C::of(caller)?).boxed())) }
    }

    pub fn uri(&self, caller: &Caller) -> String {
        format!("{}://{}", caller.scheme(), self.name)
    }
}
