//! Serves what `build.rs` made. The folder's name holds the assets' hash, so browsers may keep them for good.

use axum::{
    Router,
    extract::Path,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use leptos::config::{LeptosOptions, get_config_from_str};

struct Asset {
    name: &'static str,
    plain: &'static [u8],
    gzip: &'static [u8],
    brotli: &'static [u8],
}

include!(concat!(env!("OUT_DIR"), "/assets.rs"));

pub fn leptos_options() -> anyhow::Result<LeptosOptions> {
    let mut options = get_config_from_str(include_str!("../../Leptos.toml"))?;
    options.site_pkg_dir = format!("{}/{HASH}", options.site_pkg_dir).into();
    Ok(options)
}

pub fn has_islands() -> bool {
    ASSETS.iter().any(|asset| asset.name.ends_with(".wasm"))
}

pub fn router(options: &LeptosOptions) -> Router {
    Router::new().route(&format!("/{}/{{*name}}", options.site_pkg_dir), get(serve))
}

async fn serve(Path(name): Path<String>, headers: HeaderMap) -> Response {
    // Leptos asks for the wasm with or without `_bg`, by an environment variable at its compile time.
    let Some(asset) = ASSETS.iter().find(|asset| asset.name == name || asset.name.replace("_bg.", ".") == name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let kind = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("wasm") => "application/wasm",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    };
    let accepted = headers.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let (encoding, body) = [("br", asset.brotli), ("gzip", asset.gzip)]
        .into_iter()
        .find(|(encoding, _)| accepted.split(',').any(|each| each.trim() == *encoding))
        .unzip();
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::VARY, "accept-encoding"),
    ];
    (headers, encoding.map(|name| [(header::CONTENT_ENCODING, name)]), body.unwrap_or(asset.plain)).into_response()
}
