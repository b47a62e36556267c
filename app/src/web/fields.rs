//! The named values of a query string or of a posted form.

use std::{
    collections::{BTreeMap, BTreeSet},
    str::FromStr,
};

use plure_domain::{Keyed, msg};
use plure_service::{Approval, Error, Result};
use secrecy::SecretString;

#[derive(Clone, Default)]
pub struct Fields(BTreeMap<String, Vec<String>>);

impl Fields {
    pub const CONFIRMED: &str = "confirmed";

    pub fn decode(encoded: &[u8]) -> Self {
        let mut fields = Self::default();
        form_urlencoded::parse(encoded).for_each(|(name, value)| fields.add(&name, value));
        fields
    }

    pub fn encode(&self) -> String {
        form_urlencoded::Serializer::new(String::new()).extend_pairs(self.pairs()).finish()
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().flat_map(|(name, values)| values.iter().map(move |value| (name.as_str(), value.as_str())))
    }

    pub fn add(&mut self, name: &str, value: impl Into<String>) {
        self.0.entry(name.to_owned()).or_default().push(value.into());
    }

    /// With `value` in place of whatever `name` held. An empty value removes it.
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.0.remove(name);
        Some(value.to_string()).filter(|value| !value.is_empty()).into_iter().for_each(|value| self.add(name, value));
        self
    }

    /// Those of `names` that are filled in.
    pub fn only(&self, names: &[&str]) -> Self {
        names.iter().fold(Self::default(), |kept, name| kept.with(name, self.get(name)))
    }

    /// What may be written back into a page. A password's field has `password` in its name.
    pub fn without_passwords(mut self) -> Self {
        self.0.retain(|name, _| !name.contains("password"));
        self
    }

    pub fn all(&self, name: &str) -> &[String] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// The last value, so that the pressed button outranks a hidden field. Empty if there is none.
    pub fn get(&self, name: &str) -> &str {
        self.all(name).last().map_or("", String::as_str)
    }

    pub fn text(&self, name: &str) -> String {
        self.get(name).to_owned()
    }

    pub fn secret(&self, name: &str) -> SecretString {
        self.get(name).into()
    }

    /// For filters, where a value that means nothing is as good as none.
    pub fn parsed<T: FromStr>(&self, name: &str) -> Option<T> {
        self.get(name).parse().ok()
    }

    /// Like [`Self::parsed`].
    pub fn keyed<T: Keyed>(&self, name: &str) -> Option<T> {
        T::from_key(self.get(name))
    }

    pub fn required<T: FromStr>(&self, name: &str) -> Result<T> {
        self.parsed(name).ok_or_else(|| not_offered(name))
    }

    /// `None` if the field is empty; refused if it holds anything that is not a `T`.
    pub fn optional<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        (!self.get(name).is_empty()).then(|| self.required(name)).transpose()
    }

    pub fn choice<T: Keyed>(&self, name: &str) -> Result<T> {
        self.keyed(name).ok_or_else(|| not_offered(name))
    }

    /// The values of the ticked boxes.
    pub fn ticked<T: FromStr + Ord>(&self, name: &str) -> Result<BTreeSet<T>> {
        self.all(name).iter().map(|value| value.parse().map_err(|_| not_offered(name))).collect()
    }

    /// Which of its form's buttons was pressed.
    pub fn intent(&self) -> &str {
        self.get("intent")
    }

    /// Whether it comes from the dialog that asks first, and not from the button that opens that.
    pub fn is_confirmed(&self) -> bool {
        self.intent() == Self::CONFIRMED
    }

    /// The object of a form that was made with `Form::about`. One that cannot exist answers as one that does not.
    pub fn about<T: FromStr>(&self) -> Result<T> {
        self.parsed("about").ok_or(Error::NotFound)
    }

    /// The state that the person saw, or the later one that they have chosen to overwrite.
    pub fn seen(&self) -> &str {
        self.get(if self.has("overwrite") { "overwrite" } else { "seen" })
    }

    /// `None` until the form has shown an access diff.
    pub fn approval(&self) -> Option<Approval> {
        self.has("digest").then(|| Approval { digest: self.text("digest"), acknowledged: self.has("acknowledged") })
    }
}

fn not_offered(name: &str) -> Error {
    Error::invalid(name, msg!("Choose one of the options."))
}
