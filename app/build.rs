fn main() {
    // rust-i18n reads these in a macro, where cargo does not see it.
    println!("cargo::rerun-if-changed=locales");
}
