//! The forms by which a word is found, whatever its accents, letter case and ending.

use plure_domain::text::fold;
use rust_stemmers::{Algorithm, Stemmer};

/// Words that would match nearly every entry, as [`fold`] leaves them.
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "a", "about", "al", "an", "and", "are", "as", "at", "be", "by", "como", "con", "cual", "de", "del", "do", "does",
    "el", "en", "es", "for", "from", "how", "i", "in", "is", "la", "las", "lo", "los", "me", "mi", "my", "o", "of", "on",
    "or", "our", "para", "por", "que", "s", "se", "su", "that", "the", "this", "to", "un", "una", "we", "what", "with",
    "y",
];

/// Folded, in order, without fillers.
pub fn words(text: &str) -> Vec<String> {
    let folded = fold(text);
    let words = folded.split(|c: char| !c.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty() && FILLERS.binary_search(word).is_err()).map(str::to_owned).collect()
}

/// A word's English and Spanish stems. Entries are too short to tell their language, and often mix the two,
/// so two words match when they share either.
pub fn stems(word: &str) -> Vec<String> {
    // The Spanish stemmer knows this ending only with its accent.
    let accented = word.strip_suffix("cion").map_or_else(|| word.to_owned(), |start| format!("{start}ción"));
    let mut stems = vec![
        Stemmer::create(Algorithm::English).stem(word).into_owned(),
        Stemmer::create(Algorithm::Spanish).stem(&accented).into_owned(),
    ];
    stems.dedup();
    stems
}

#[cfg(test)]
mod tests {
    use super::*;

    fn match_(a: &str, b: &str) -> bool {
        stems(&words(a)[0]).iter().any(|stem| stems(&words(b)[0]).contains(stem))
    }

    #[test]
    fn fillers_are_in_order() {
        assert!(FILLERS.is_sorted());
    }

    #[test]
    fn forms_of_one_word_match() {
        for (a, b) in [
            ("Albarán", "ALBARANES"),
            ("almacén", "almacenes"),
            ("facturación", "facturas"),
            ("devolucion", "devoluciones"),
            ("comisión", "comisiones"),
            ("camión", "camiones"),
            ("pedido", "pedidos"),
            ("proveedor", "proveedores"),
            ("envío", "envios"),
            ("país", "países"),
            ("mes", "meses"),
            ("categoría", "categorias"),
            ("invoicing", "invoices"),
            ("shipped", "shipping"),
            ("delivery", "deliveries"),
        ] {
            assert!(match_(a, b), "{a} and {b}: {:?}, {:?}", stems(&words(a)[0]), stems(&words(b)[0]));
        }
        assert!(!match_("cliente", "clima") && !match_("order", "ordinary"));
    }
}
