//! Each limit admits its own size, and refuses one more.

use linfa_classify::io::Limits;

use super::*;

fn limited(change: impl Fn(&mut Limits)) -> TableReader {
    let mut limits = Limits::default();
    change(&mut limits);
    crops().limits(limits)
}

#[test]
fn limits_are_exact() {
    type Setter = fn(&mut Limits, u64);
    let cases: [(&str, u64, Setter); 4] = [
        ("bytes", CLEAN.len() as u64, |limits, most| {
            limits.bytes = most
        }),
        ("columns", 4, |limits, most| limits.columns = most),
        ("cells", 12, |limits, most| limits.cells = most),
        ("levels", 3, |limits, most| limits.levels = most),
    ];
    for (what, needed, set) in cases {
        read(&limited(|limits| set(limits, needed)), CLEAN).unwrap();
        let message = format!("more than {} {what}", needed - 1);
        assert_refused(
            &limited(|limits| set(limits, needed - 1)),
            CLEAN,
            &[&message],
        );
    }
}

#[test]
fn expansion_counts_against_the_byte_limit() {
    let text = format!("a,crop\n{}", "1,rye\n".repeat(20_000));
    let limit = 115_000;
    for (packed, limit) in [
        (gzip(text.as_bytes()), limit),
        (workbook(&[&text], (0, 0)), 4 * limit),
    ] {
        assert!((packed.len() as u64) < limit);
        read(&crops(), &packed).unwrap();
        assert_refused(&limited(|limits| limits.bytes = limit), &packed, &["bytes"]);
    }
}

#[test]
fn a_far_cell_in_a_worksheet_makes_no_grid() {
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, ["a", "crop"]).unwrap();
    sheet.write_row(1, 0, [1, 2]).unwrap();
    sheet.write(1_048_575, 16_383, 1).unwrap();
    assert_refused(&crops(), book.save_to_buffer().unwrap(), &["line 1048576"]);
}
