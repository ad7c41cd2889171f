//! Files as people save them read as the clean one does.

use linfa_classify::io::{Column, Decimal};

use super::*;

fn each_line(change: impl Fn(usize, &str) -> String) -> String {
    let lines = CLEAN.lines().enumerate();
    lines.map(|(at, line)| change(at, line) + "\n").collect()
}

fn separated_by(separator: &str) -> String {
    CLEAN
        .replace(", ", "~")
        .replace(',', separator)
        .replace('~', ", ")
}

fn indexed(corner: &str) -> String {
    each_line(|at, line| match at {
        0 => format!("{corner}{line}"),
        _ => format!("\"{at}\",{line}"),
    })
}

#[test]
fn the_clean_file_gives_a_named_dataset() {
    let table = read(&crops(), CLEAN).unwrap();
    assert_eq!(
        table.categories().levels(1).unwrap(),
        ["clay, wet", "loam", "sand"]
    );
    assert_eq!(table.class_names(), ["oats", "rye", "wheat"]);
    let data = table.to_dataset::<String>().unwrap();
    assert_eq!(data.feature_names(), ["depth", "soil", "rain"]);
    assert_eq!(data.target_names(), ["crop"]);
    assert_eq!(data.records.column(0).to_vec(), [1.5, 2.25, -0.5, 4.0]);
    assert_eq!(data.records.column(1).to_vec(), [2.0, 0.0, 2.0, 1.0]);
    assert!(data.records[[1, 2]].is_nan() && data.weights().is_none());
    assert_eq!(data.targets.to_vec(), ["rye", "wheat", "rye", "oats"]);
    assert_eq!(
        table.into_indexed_dataset().unwrap().targets.to_vec(),
        [1, 2, 1, 0]
    );
}

#[test]
fn every_form_reads_as_the_clean_file() {
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        let text = format!("\u{feff}{}", separated_by("\t").replace('\n', "\r\n"));
        text.encode_utf16().flat_map(to_bytes).collect()
    };
    let texts = [
        separated_by(";"),
        separated_by("\t"),
        separated_by("|"),
        separated_by(" , "),
        separated_by(";").replace('.', ","),
        separated_by("\t").replace('.', ","),
        format!("sep=;\n{}", separated_by(";")),
        format!("\u{feff}{CLEAN}"),
        format!("Crops\n\n{CLEAN}"),
        format!("Crops, by field, 2020\nExported:,12\n{CLEAN}"),
        format!("Crops,,,\n,,,\n{CLEAN},,,\n  \n"),
        format!("Site,,Outcome,\n{CLEAN}"),
        CLEAN
            .replace("1.5", "\"1,5\"")
            .replace("2.25", "\"2,25\"")
            .replace("-0.5", "\"-0,5\""),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace("\n", ",\n").replacen(",\n", "\n", 1),
        CLEAN.replacen('\n', ",\n", 1),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace("depth,soil,rain,crop", "DEPTH ,Soil,Rain,\"CROP\""),
        CLEAN
            .replace("loam", "\u{a0}loam ")
            .replace("-0.5", "\u{2212}5e-1"),
        CLEAN.replace(",,", ",NA,"),
        CLEAN.replace(",,", ",NaN,"),
        CLEAN.replace(",,", ", ? ,"),
        indexed(","),
        indexed("\"\","),
        indexed("Unnamed: 0,"),
        indexed(""),
    ];
    let binaries = [
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        gzip(CLEAN.as_bytes()),
        [gzip(&CLEAN.as_bytes()[..30]), gzip(&CLEAN.as_bytes()[30..])].concat(),
        workbook(&[CLEAN, "other\n1"], (0, 0)),
        workbook(&[&format!("Crops\n{CLEAN}")], (2, 1)),
    ];
    let expected = content(&read(&crops(), CLEAN).unwrap());
    for form in texts.map(String::into_bytes).into_iter().chain(binaries) {
        for reader in [crops(), TableReader::new().target(3)] {
            let table = read(&reader, &form).map_err(|error| error.to_string());
            let shown = String::from_utf8_lossy(&form);
            assert_eq!(
                table.map(|t| content(&t)).as_ref(),
                Ok(&expected),
                "{shown}"
            );
        }
    }
}

#[test]
fn a_file_with_no_header_keeps_its_first_row() {
    let last = TableReader::new().target(Column::Last);
    for text in [
        "1,2,3\n4,5,6\n",
        "1,5;2;a\n4;5;b\n",
        "x,s,p\nb,s,e\nx,y,p\n",
        "?,?,a\n1,2,b\n",
    ] {
        let table = read(&last, text).unwrap();
        assert_eq!(table.feature_names(), ["V1", "V2"], "{text}");
        assert_eq!(table.records().nrows(), text.lines().count(), "{text}");
    }
    let body = CLEAN.split_once('\n').unwrap().1;
    let named = crops().names(["depth", "soil", "rain", "crop"]);
    let expected = content(&read(&crops(), CLEAN).unwrap());
    assert_eq!(content(&read(&named, body).unwrap()), expected);
    assert_eq!(content(&read(&named, CLEAN).unwrap()), expected);
}

#[test]
fn headers_may_be_numbers() {
    let table = read(&crops(), "2019,2020,crop\n1,2,rye\n3,4,oats\n").unwrap();
    assert_eq!(table.feature_names(), ["2019", "2020"]);
    let table = read(&TableReader::new(), ",0,1\n0,5.5,6\n1,7,8\n").unwrap();
    assert_eq!(table.records(), ndarray::array![[5.5, 6.0], [7.0, 8.0]]);
}

#[test]
fn options_settle_what_is_ambiguous() {
    let first = |reader: TableReader, text: &str| read(&reader, text).unwrap().records()[[0, 0]];
    let any = TableReader::new;
    assert_eq!(
        first(any().decimal(Decimal::Comma), "a\tb\n1,234\t2\n"),
        1.234
    );
    assert_eq!(first(any().has_header(true), "7,b\n1,2\n"), 1.0);
    assert_eq!(
        first(any().delimiter(b' ').skip_lines(1), "2 rows\n5 6\n7 8\n"),
        5.0
    );
    assert!(first(any().missing(["-999"]), "a,b\n-999.0,2\n").is_nan());
    assert_eq!(first(any().missing(["-"]), "a,b\nNA,2\nEU,3\n"), 1.0);
    let book = workbook(&[CLEAN, "other\n9"], (0, 0));
    assert_eq!(
        read(&any().sheet("sheet2"), &book).unwrap().records()[[0, 0]],
        9.0
    );
    assert_refused(&any().sheet("Data"), &book, &["Data", "Sheet1", "Sheet2"]);
}

#[test]
fn odd_names_and_levels_survive() {
    let text = "\"x,y\",<b>,crop\n\"say \"\"hi\"\"\",1,é\n\"two\nlines\",2,5\" nail\n";
    let table = read(&crops(), text).unwrap();
    assert_eq!(table.feature_names(), ["x,y", "<b>"]);
    assert_eq!(
        table.categories().levels(0).unwrap(),
        ["say \"hi\"", "two\nlines"]
    );
    assert_eq!(table.class_names(), ["5\" nail", "é"]);
}

#[test]
fn an_accent_of_one_character_or_two_is_the_same_level() {
    let composed = CLEAN.replace("sand", "sabl\u{e9}");
    let mixed = composed.replacen("\u{e9}", "e\u{301}", 1);
    let [composed, mixed] = [composed, mixed].map(|text| content(&read(&crops(), text).unwrap()));
    assert_eq!(composed, mixed);
}
