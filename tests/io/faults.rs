//! What is wrong or ambiguous gets a message with its place and cause.

use super::*;

#[test]
fn faults_name_their_line_column_and_cause() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("4,loam,87", "4,loam", &["line 5", "3 cells", "4 columns"]),
        ("4,loam,87", "4,5,loam,87", &["line 5", "5 cells"]),
        ("87,oats", "87,", &["line 5", "\"crop\"", "needs a target"]),
        (
            "crop",
            "yield",
            &["line 1", "no target column \"crop\"", "\"yield\""],
        ),
        ("rain", "depth", &["line 1", "\"depth\"", "two columns"]),
        ("rain", "", &["line 2", "no name"]),
        (
            "4,loam",
            "depth,soil,rain,crop\n4,loam",
            &["line 5", "header is repeated"],
        ),
        (
            "1200",
            "lots",
            &["line 4", "\"rain\"", "\"lots\" is not a number"],
        ),
        (
            "310",
            "lots",
            &["line 2", "\"rain\"", "\"lots\" is not a number"],
        ),
        ("1200", "inf", &["line 4", "finite"]),
        ("1200", "1e999", &["line 4", "finite"]),
        (
            "1200",
            "\"1,200\"",
            &["line 4", "line 2 has a decimal point"],
        ),
        ("310", "$310", &["line 2", "plain number"]),
        ("loam", "Sand", &["line 5", "\"Sand\" looks like \"sand\""]),
        ("loam", "\"loam", &["line 5", "quote"]),
        ("1.5,sand", "1.5,\"sand", &["line 2", "quote"]),
    ];
    for (from, to, parts) in cases {
        for line_end in ["\n", "\r\n", "\r"] {
            assert_refused(
                &crops(),
                CLEAN.replace(from, to).replace('\n', line_end),
                parts,
            );
        }
    }
}

#[test]
fn lines_count_blank_ones_and_breaks_in_cells() {
    let text = "Title\r\n\r\na,b\r\n\r\n\"x\r\ny\",1\r\n\r\n\r\nz,2\r\n";
    assert_eq!(read(&TableReader::new(), text).unwrap().lines(), [5, 9]);
    let book = workbook(&[&CLEAN.replace("1200", "lots")], (3, 0));
    assert_refused(&crops(), book, &["line 7", "\"rain\""]);
}

#[test]
fn a_stray_word_is_found_however_late_the_numbers_start() {
    let text = format!("a,b\n{}2,1\n", "none,1\n".repeat(1000));
    assert_refused(&TableReader::new(), text, &["line 2", "line 1002"]);
}

#[test]
fn ambiguous_files_are_not_guessed_at() {
    let any = TableReader::new();
    assert_refused(&any, "a,b\n\"1,234\",2\n7,3\n", &["line 2", "thousands"]);
    assert_refused(&any, "1,x,3\n4,5,6\n7,8,9\n", &["line 1", "has_header"]);
    assert_refused(&any, "a,b,\n1,2,\n3,\n4,5,\n", &["line 3", "1 cells"]);
    assert_refused(
        &any.clone().ignore([0]),
        "id,b\n1,2\n2,3\nTotal,5\n",
        &["line 4", "totals"],
    );
    let names: String = (0..60).map(|row| format!("lake{row},{row}\n")).collect();
    assert_refused(&any, format!("name,size\n{names}"), &["\"name\"", "`text`"]);
}

#[test]
fn text_that_is_not_utf8_is_refused_where_it_is_used() {
    let latin = b"name,size\nV\xe4nern,1\n";
    let any = TableReader::new;
    assert_refused(&any(), latin, &["line 2", "\"name\"", "UTF-8"]);
    assert_refused(&any().text([0]), latin, &["line 2", "lossy_text"]);
    assert_refused(&any(), b"h\xf6he,b\n1,2\n", &["line 1", "UTF-8"]);
    assert_refused(&any(), b"a\0,\0b\0\n\0", &["UTF-8"]);
    assert_eq!(
        read(&any().ignore([0]), latin).unwrap().feature_names(),
        ["size"]
    );
    let lossy = read(&any().text([0]).lossy_text(true), latin).unwrap();
    assert_eq!(lossy.text("name").unwrap(), ["V\u{fffd}nern"]);
}

#[test]
fn files_with_no_table_are_refused() {
    assert_refused(&crops(), "", &["no table"]);
    assert_refused(&crops(), "depth,crop\n", &["no rows"]);
    assert_refused(&crops(), &gzip(CLEAN.as_bytes())[..40], &[]);
    assert_refused(&crops(), &workbook(&[CLEAN], (0, 0))[..900], &["xlsx"]);
    let error = crops().read::<f64>("absent.csv").unwrap_err();
    assert!(
        matches!(&error, linfa_classify::Error::Io { path, .. } if path.ends_with("absent.csv"))
    );
}

#[test]
fn numeric_names_spreadsheet_errors_and_inexact_labels_are_not_misread() {
    let last = TableReader::new().target(linfa_classify::io::Column::Last);
    let spectra = format!("400,410,label\n{}", "0.1,0.2,a\n0.3,0.4,b\n".repeat(10));
    assert_refused(&last, spectra, &["has_header"]);
    assert_refused(&last, "x,kind\n1,a\n2,#N/A\n", &["line 3", "#N/A"]);
    let long = read(&last, "x,kind\n1,9007199254740993\n2,9007199254740992\n");
    assert!(long.unwrap().into_dataset::<String>().is_err());
}

#[test]
fn skipped_lines_do_not_choose_the_delimiter() {
    let text = format!("\"open\n{}x\tkind\n1\ta\n2\tb\n", "note, note\n".repeat(59));
    let table = read(&TableReader::new().target("kind").skip_lines(60), text).unwrap();
    assert_eq!(table.class_names(), ["a", "b"]);
}
