//! A screen: one URL, the function that shows it, and the actions of the forms that post back to it.

use std::sync::Arc;

use axum::{extract::Request, routing::MethodRouter};
use futures_util::{FutureExt, future::BoxFuture};
use plure_service::{Account, Error, OpContext, Result, StaffContext};

use super::{App, Done, Reply, Visit, dispatch};

/// Who a screen is for. It follows from the type of the first argument of its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// `()`: anyone.
    Public,
    /// [`Account`]: anyone who is signed in.
    Personal,
    /// [`OpContext`]: the people of the tenant in the URL.
    Tenant,
    /// [`StaffContext`]: Plur-e staff.
    Platform,
}

pub trait Caller: Sized + Send + 'static {
    const SCOPE: Scope;

    fn of(visit: &Visit) -> Result<Self>;
}

impl Caller for () {
    const SCOPE: Scope = Scope::Public;

    fn of(_: &Visit) -> Result<Self> {
        Ok(())
    }
}

impl Caller for Account {
    const SCOPE: Scope = Scope::Personal;

    fn of(visit: &Visit) -> Result<Self> {
        visit.account.clone().ok_or(Error::NotFound)
    }
}

impl Caller for OpContext {
    const SCOPE: Scope = Scope::Tenant;

    fn of(visit: &Visit) -> Result<Self> {
        visit.account.as_ref().ok_or(Error::NotFound)?.enter(&visit.param::<String>("tenant")?)
    }
}

impl Caller for StaffContext {
    const SCOPE: Scope = Scope::Platform;

    fn of(visit: &Visit) -> Result<Self> {
        visit.account.as_ref().ok_or(Error::NotFound)?.as_staff()
    }
}

pub(super) type Handler<T> = Box<dyn Fn(Visit) -> BoxFuture<'static, Result<T>> + Send + Sync>;

fn handler<C: Caller, T: Send + 'static, F>(run: impl Fn(C, Visit) -> F + Send + Sync + 'static) -> Handler<T>
where
    F: Future<Output = Result<T>> + Send + 'static,
{
    Box::new(move |visit| match C::of(&visit) {
        Ok(caller) => run(caller, visit).boxed(),
        Err(error) => std::future::ready(Err(error)).boxed(),
    })
}

pub struct Screen {
    pub path: &'static str,
    pub scope: Scope,
    /// The most that a form with a file may send, in MiB.
    pub(super) body_limit: usize,
    pub(super) show: Handler<Reply>,
    pub(super) actions: Vec<(&'static str, Handler<Done>)>,
}

impl Screen {
    pub fn new<C: Caller, F>(path: &'static str, show: impl Fn(C, Visit) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Reply>> + Send + 'static,
    {
        Self { path, scope: C::SCOPE, body_limit: 4, show: handler(show), actions: Vec::new() }
    }

    /// Handles the form made with `Form::new(name)`.
    pub fn action<C: Caller, F>(
        mut self,
        name: &'static str,
        run: impl Fn(C, Visit) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Done>> + Send + 'static,
    {
        self.actions.push((name, handler(run)));
        self
    }

    /// Leaves room for an import's file.
    pub fn taking_imports(self) -> Self {
        Self { body_limit: 21, ..self }
    }

    pub fn taking_up_to(self, megabytes: usize) -> Self {
        Self { body_limit: megabytes, ..self }
    }

    pub fn action_names(&self) -> impl Iterator<Item = &'static str> {
        self.actions.iter().map(|(name, _)| *name)
    }

    pub(crate) fn into_route(self, app: Arc<App>) -> MethodRouter {
        let screen = Arc::new(self);
        let answer = move |request: Request| dispatch::answer(screen.clone(), app.clone(), request);
        axum::routing::get(answer.clone()).post(answer)
    }
}
