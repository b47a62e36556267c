//! `bare-proxy PORT URL`: passes each POST to `/mcp` on to URL and the answer back, on the libraries that plure uses.

use anyhow::{Context, Result};
use axum::{
    Router,
    body::Bytes,
    extract::State,
    http::{StatusCode, header::CONTENT_TYPE},
    response::IntoResponse,
    routing::post,
    serve::ListenerExt,
};
use reqwest::{Client, Url};

const JSON: &str = "application/json";

#[tokio::main]
async fn main() -> Result<()> {
    let argument = |place| std::env::args().nth(place).context("usage: bare-proxy PORT URL");
    let (port, upstream): (u16, Url) = (argument(1)?.parse()?, argument(2)?.parse()?);
    #[expect(deprecated, reason = "reqwest wants a provider even for plain HTTP, and this one is plure's")]
    let provider = rustls::crypto::ring::default_provider();
    _ = provider.install_default();
    let client = Client::builder().no_proxy().tls_certs_only([]).build()?;
    let listener = tokio::net::TcpListener::bind(("127.0.0.1", port)).await?;
    let router = Router::new().route("/mcp", post(pass_on)).with_state((client, upstream));
    Ok(axum::serve(listener.tap_io(|stream| _ = stream.set_nodelay(true)), router).await?)
}

async fn pass_on(
    State((client, upstream)): State<(Client, Url)>,
    body: Bytes,
) -> Result<impl IntoResponse, StatusCode> {
    let failed = |_| StatusCode::BAD_GATEWAY;
    let answer = client.post(upstream).header(CONTENT_TYPE, JSON).body(body).send().await.map_err(failed)?;
    Ok((answer.status(), [(CONTENT_TYPE, JSON)], answer.bytes().await.map_err(failed)?))
}
