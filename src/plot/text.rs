//! Measuring, fitting and escaping text.

/// Whether a character takes two cells of a terminal, as East Asian scripts and emoji do.
pub(super) fn is_wide(character: char) -> bool {
    matches!(character as u32,
        0x1100..=0x115f | 0x2e80..=0xa4cf | 0xac00..=0xd7a3 | 0xf900..=0xfaff | 0xff01..=0xff60
        | 0x1f300..)
}

/// A generous width in pixels: the font is the viewer's, so it cannot be measured.
pub(super) fn width(text: &str, size: f64) -> f64 {
    text.chars().map(advance).sum::<f64>() * size
}

fn advance(character: char) -> f64 {
    match character {
        'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' | ' ' | '|' => 0.32,
        'f' | 't' | 'r' | '(' | ')' | '-' | '/' => 0.41,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' => 0.98,
        'a'..='z' | '_' => 0.61,
        '0'..='9' => 0.64,
        _ if is_wide(character) => 1.1,
        _ => 0.76,
    }
}

pub(super) fn widest<'a>(texts: impl IntoIterator<Item = &'a String>, size: f64) -> f64 {
    let widths = texts.into_iter().map(|text| width(text, size));
    widths.fold(0.0, f64::max)
}

/// `text`, less its middle if it is wider than `room`. Long names tend to differ at their ends.
pub(super) fn shortened(text: &str, size: f64, room: f64) -> String {
    if width(text, size) <= room {
        return text.to_owned();
    }
    let half = (room / size - advance('…')) / 2.0;
    let fitting = |characters: &mut dyn Iterator<Item = char>| {
        let mut used = 0.0;
        let fit = characters.take_while(|&character| {
            used += advance(character);
            used <= half
        });
        fit.map(char::len_utf8).sum::<usize>()
    };
    let (head, tail) = (fitting(&mut text.chars()), fitting(&mut text.chars().rev()));
    format!("{}…{}", &text[..head], &text[text.len() - tail..])
}

/// `text` on one line or two, each no wider than `room`.
pub(super) fn wrapped(text: &str, size: f64, room: f64) -> Vec<String> {
    let breaks = text.match_indices(' ').map(|(at, _)| at);
    match breaks
        .take_while(|&at| width(&text[..at], size) <= room)
        .last()
    {
        Some(at) if width(text, size) > room => {
            vec![
                text[..at].to_owned(),
                shortened(&text[at + 1..], size, room),
            ]
        }
        _ => vec![shortened(text, size, room)],
    }
}

/// `text` with spaces for the characters that XML forbids or a terminal would obey.
pub(super) fn printable(text: &str) -> String {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace(is_unsafe, " ")
}

/// `text` as HTML, for an element or a quoted attribute.
pub(super) fn escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// A value to three figures or so, in few characters.
pub(super) fn brief(value: f64) -> String {
    match value.abs() {
        size if size < 1e7 && value.fract() == 0.0 => format!("{}", value + 0.0),
        100.0..1e7 => format!("{value:.0}"),
        10.0..100.0 => format!("{value:.1}"),
        1.0..10.0 => format!("{value:.2}"),
        0.01..1.0 => format!("{value:.3}"),
        0.001..0.01 => format!("{value:.4}"),
        _ => format!("{value:.1e}"),
    }
}

pub(super) fn strings(names: impl IntoIterator<Item: ToString>) -> Vec<String> {
    names.into_iter().map(|name| name.to_string()).collect()
}
