//! The server whose API the commands call.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use plure_connectors::http::{self, Client, Networks};
use plure_domain::{AgentId, import::UNPACKED_LIMIT, text::name_key};
use plure_service::api::import::{Import, Imported};
use reqwest::{Method, RequestBuilder};
use serde_json::Value;
use url::Url;

const TIMEOUT: Duration = Duration::from_secs(300);

#[derive(clap::Args)]
pub struct Remote {
    /// The Admin Center's address, such as https://admin.example.com
    #[arg(long, env = "PLURE_URL")]
    url: Url,
    /// An API key with live_ai_agents. Prefer the variable, which other users of the machine cannot see
    #[arg(long, env = "PLURE_API_KEY", hide_env_values = true)]
    key: String,
}

impl Remote {
    fn request(&self, method: Method, path: &str) -> Result<RequestBuilder> {
        let client = Client::new(Networks::all());
        Ok(client.request(method, &self.url.join(path)?)?.bearer_auth(self.key.trim()).timeout(TIMEOUT))
    }

    async fn send(&self, request: RequestBuilder) -> Result<Vec<u8>> {
        let response = request.send().await.map_err(http::Error::from);
        let response = response.with_context(|| format!("cannot reach {}", self.url))?;
        let (status, body) = (response.status(), http::read(response, UNPACKED_LIMIT).await?);
        if status.is_success() {
            return Ok(body);
        }
        match serde_json::from_slice::<Value>(&body).unwrap_or_default()["error"]["message"].as_str() {
            Some(message) => bail!("{message}"),
            None => bail!("{} answered {status}; is it the Admin Center's address?", self.url),
        }
    }

    fn read<T: serde::de::DeserializeOwned>(&self, body: &[u8]) -> Result<T> {
        serde_json::from_slice(body).with_context(|| format!("{} does not answer as an Admin Center does", self.url))
    }

    pub async fn agent_id(&self, name: &str) -> Result<AgentId> {
        if let Ok(id) = name.parse() {
            return Ok(id);
        }
        let mut next = vec![("/v1/ai/system-agents", vec![]), ("/v1/ai/agents", vec![("q", name.to_owned())])];
        while let Some((path, query)) = next.pop() {
            let page: Value = self.read(&self.send(self.request(Method::GET, path)?.query(&query)).await?)?;
            let is_it = |item: &&Value| item["name"].as_str().is_some_and(|other| name_key(other) == name_key(name));
            if let Some(item) = page["items"].as_array().into_iter().flatten().find(is_it) {
                return Ok(serde_json::from_value(item["id"].clone())?);
            } else if let Some(cursor) = page["next_cursor"].as_str() {
                next.push((path, vec![("q", name.to_owned()), ("cursor", cursor.to_owned())]));
            }
        }
        bail!("there is no published agent named “{name}”")
    }

    /// As a zip.
    pub async fn export(&self, root: Option<AgentId>) -> Result<Vec<u8>> {
        let request = self.request(Method::GET, "/v1/ai/export?format=zip")?;
        self.send(request.query(&[("agent_id", root)])).await
    }

    pub async fn import(&self, import: &Import) -> Result<Imported> {
        self.read(&self.send(self.request(Method::POST, "/v1/ai/import")?.json(import)).await?)
    }
}
