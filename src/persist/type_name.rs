//! A name for a type that outlasts a move between modules and a change of compiler.

/// Wrappers that leave the saved form as it is, and defaults that only some compilers print.
const UNSEEN: [&str; 7] = ["Box", "Arc", "Rc", "Vec", "mut", "Global", "RandomState"];

/// The type's name without paths, as in `Qda<String>`.
pub(super) fn of<T: ?Sized>() -> String {
    let pieces = std::any::type_name::<T>().split_inclusive(|c| !is_in_word(c) && c != ':');
    let name: String = pieces
        .filter_map(|piece| piece.rsplit("::").next())
        .collect();
    name.replace('&', "")
}

/// Whether a value of one type loads as the other: a reference as its value, `str` as `String`.
pub(super) fn are_alike(saved: &str, wanted: &str) -> bool {
    words(saved).eq(words(wanted))
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c| !is_in_word(c))
        .filter(|word| !(word.is_empty() || word.starts_with('\'') || UNSEEN.contains(word)))
        .map(|word| if word == "str" { "String" } else { word })
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || "_'".contains(character)
}
