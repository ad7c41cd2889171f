//! A second file, read against the first one's columns and levels.

use super::*;

fn like_clean() -> TableReader {
    TableReader::like(read(&crops(), CLEAN).unwrap().layout())
}

#[test]
fn columns_match_by_name_and_levels_keep_their_codes() {
    let table = read(
        &like_clean(),
        "Crop;note;RAIN;soil;depth\nwheat;x;5;sand;0,5\n",
    )
    .unwrap();
    assert_eq!(table.feature_names(), ["depth", "soil", "rain"]);
    let data = table.into_indexed_dataset().unwrap();
    assert_eq!(data.records.row(0).to_vec(), [0.5, 2.0, 5.0]);
    assert_eq!(data.targets[0], 2);
}

#[test]
fn the_target_may_be_absent_but_no_feature_may() {
    let table = read(&like_clean(), "rain,soil,depth\n5,loam,1\n").unwrap();
    assert!(!table.has_target());
    assert!(
        table
            .targets::<String>()
            .unwrap_err()
            .to_string()
            .contains("\"crop\"")
    );
    let blank = read(
        &like_clean(),
        "rain,soil,depth,crop\n5,loam,1,?\n6,sand,2,\n",
    )
    .unwrap();
    assert!(!blank.has_target());
    let partly = "rain,soil,depth,crop\n5,loam,1,\n6,sand,2,rye\n";
    assert_refused(&like_clean(), partly, &["line 2", "needs a target"]);
    assert_refused(
        &like_clean(),
        "soil,depth\nloam,1\n",
        &["no feature column \"rain\""],
    );
    assert_refused(&like_clean(), "1,loam,5\n2,sand,6\n", &["no header"]);
    assert_refused(
        &like_clean(),
        "rain,soil,depth\nwet,loam,1\n",
        &["line 2", "\"rain\""],
    );
}

#[test]
fn new_levels_share_one_code_whatever_the_batch() {
    let text = "depth,soil,rain,crop\n1,peat,1,rice\n1,chalk,1,rye\n1,loam,1,rye\n";
    let table = read(&like_clean(), text).unwrap();
    assert_eq!(table.records().column(1).to_vec(), [3.0, 3.0, 1.0]);
    assert_eq!(table.unseen_levels().levels(1).unwrap(), ["chalk", "peat"]);
    assert_eq!(table.targets::<String>().unwrap()[0], "rice");
    assert!(
        table
            .into_indexed_dataset()
            .unwrap_err()
            .to_string()
            .contains("\"rice\"")
    );
    assert_refused(
        &like_clean(),
        text.replace("peat", "LOAM"),
        &["looks like \"loam\""],
    );
}

#[test]
fn files_with_no_header_match_by_position() {
    let first = read(
        &TableReader::new().target(0).ignore([1]),
        "7,1,2,3\n8,2,4,5\n",
    )
    .unwrap();
    let reader = TableReader::like(first.layout());
    for text in ["7,3,6,9\n", "3,6,9\n"] {
        assert_eq!(
            read(&reader, text).unwrap().records().row(0).to_vec(),
            [6.0, 9.0]
        );
    }
    assert_refused(&reader, "6,9\n", &["2 columns, expected 4"]);
}

#[cfg(feature = "serde")]
#[test]
fn a_layout_survives_saving() {
    let table = read(&crops().missing(["-"]), CLEAN).unwrap();
    let layout = serde_json::from_str(&serde_json::to_string(table.layout()).unwrap()).unwrap();
    let again = read(&TableReader::like(&layout), CLEAN.replace(",,", ",-,")).unwrap();
    assert_eq!(content(&again), content(&table));
}
