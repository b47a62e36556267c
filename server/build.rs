//! Makes the assets: the CSS, the islands' wasm and the public files, each also compressed, under one hash.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    fmt::Write as _,
    fs,
    io::Write as _,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

const WASM_TARGET: &str = "wasm32-unknown-unknown";
const ISLANDS: &str = "plure_islands";
/// The design tokens of `style/tokens.css` that utility classes may name, as in `text-muted`.
const COLORS: [&str; 10] =
    ["ink", "muted", "surface", "sunken", "line", "accent", "info", "success", "warning", "danger"];

fn main() -> Result<()> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for watched in ["app/src", "app/islands", "public", "style", "Cargo.lock"] {
        println!("cargo::rerun-if-changed=../{watched}");
    }

    let mut assets = BTreeMap::from([("plure.css".to_owned(), stylesheet(&root)?.into_bytes())]);
    assets.extend(named_contents(&root.join("public"))?);
    if has_wasm_target()? {
        assets.extend(islands(&root, &out)?);
    } else {
        println!("cargo::warning=Building without live hints. For them, run `rustup target add {WASM_TARGET}`.");
    }
    embed(&assets, &out)
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| folder.display().to_string())? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_in(&path)? } else { vec![path] });
    }
    files.sort();
    Ok(files)
}

fn named_contents(folder: &Path) -> Result<Vec<(String, Vec<u8>)>> {
    let named = |path: PathBuf| Ok((path.strip_prefix(folder)?.to_string_lossy().replace('\\', "/"), fs::read(&path)?));
    files_in(folder)?.into_iter().map(named).collect()
}

fn texts_in(folder: &Path) -> Result<Vec<String>> {
    files_in(folder)?.iter().map(|path| Ok(fs::read_to_string(path)?)).collect()
}

/// The hand-written files put themselves in cascade layers, so the utilities, which are in none, win over them.
fn stylesheet(root: &Path) -> Result<String> {
    let mut config = encre_css::Config::default();
    config.preflight = encre_css::Preflight::new_none();
    COLORS.into_iter().for_each(|name| config.theme.colors.add(name, format!("var(--{name})")));
    let sources = texts_in(&root.join("app/src"))?;
    let classes = sources.iter().flat_map(|source| source.split("class=\"").skip(1));
    let classes = classes.filter_map(|rest| rest.split('"').next()).flat_map(str::split_whitespace);
    let own = texts_in(&root.join("style"))?.concat();
    // A class of the kit, such as `table`, must not also get the utility of that name.
    let classes = classes.collect::<BTreeSet<_>>().into_iter().filter(|class| !own.contains(&format!(" .{class} {{")));
    let utilities = encre_css::generate(classes, &config);
    Ok(format!("@layer base, kit, screens;\n{own}\n{utilities}"))
}

fn has_wasm_target() -> Result<bool> {
    let printed =
        Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", WASM_TARGET]).output()?;
    Ok(Path::new(String::from_utf8(printed.stdout)?.trim()).is_dir())
}

fn islands(root: &Path, out: &Path) -> Result<Vec<(String, Vec<u8>)>> {
    // Beside the profiles' folders, since the outer build holds the lock on those. Debug and release share it.
    let target = out.ancestors().nth(4).context("OUT_DIR is not inside a target folder")?.join("islands");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.current_dir(root).args(["rustc", "--locked", "--package", "plure-islands", "--crate-type", "cdylib"]);
    cargo.args(["--features", "hydrate", "--profile", "wasm", "--target", WASM_TARGET, "--target-dir"]).arg(&target);
    // Or clippy would run inside this build, and flags meant for the server would reach the wasm.
    for inherited in ["RUSTC_WRAPPER", "RUSTC_WORKSPACE_WRAPPER", "CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS"] {
        cargo.env_remove(inherited);
    }
    ensure!(cargo.status()?.success(), "the islands did not build");

    let wasm = target.join(WASM_TARGET).join("wasm").join(format!("{ISLANDS}.wasm"));
    let bound = target.join("bound").join(digest([&fs::read(&wasm)?]));
    if !bound.join(format!("{ISLANDS}_bg.wasm")).exists() {
        let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
        bindgen
            .input_path(&wasm)
            .web(true)?
            .remove_name_section(true)
            .remove_producers_section(true)
            .generate(&bound)?;
    }
    named_contents(&bound)
}

fn digest<'a>(parts: impl IntoIterator<Item = &'a Vec<u8>>) -> String {
    hex::encode(&parts.into_iter().fold(Sha256::new(), Sha256::chain_update).finalize()[..8])
}

/// Writes `assets.rs`. Files are named by their content, so that one which has not changed is not compressed again.
fn embed(assets: &BTreeMap<String, Vec<u8>>, out: &Path) -> Result<()> {
    let mut list = String::new();
    for (name, content) in assets {
        let [plain, gzip, brotli] = ["", ".gz", ".br"].map(|suffix| out.join(digest([content]) + suffix));
        if !brotli.exists() {
            fs::write(&plain, content)?;
            let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
            encoder.write_all(content)?;
            fs::write(&gzip, encoder.finish()?)?;
            let mut compressed = Vec::new();
            brotli::BrotliCompress(&mut &content[..], &mut compressed, &Default::default())?;
            fs::write(&brotli, compressed)?;
        }
        writeln!(
            list,
            "Asset {{ name: {name:?}, plain: include_bytes!({plain:?}), gzip: include_bytes!({gzip:?}), \
             brotli: include_bytes!({brotli:?}) }},"
        )?;
    }
    let hash = digest(assets.values());
    Ok(fs::write(out.join("assets.rs"), format!("const HASH: &str = {hash:?};\nstatic ASSETS: &[Asset] = &[{list}];"))?)
}
