//! Choosing columns, and the types that they are read as.

use super::*;

#[test]
fn columns_are_chosen_by_name_or_position() {
    let table = read(&crops().features(["RAIN", "depth"]).text([1]), CLEAN).unwrap();
    assert_eq!(table.feature_names(), ["RAIN", "depth"]);
    assert_eq!(table.records().row(0).to_vec(), [310.0, 1.5]);
    assert_eq!(table.feature("rain").unwrap()[3], 87.0);
    assert_eq!(
        table.text("Soil").unwrap(),
        ["sand", "clay, wet", "sand", "loam"]
    );
    assert!(table.text("depth").is_err() && table.feature("soil").is_err());
    assert_eq!(
        read(&crops().ignore(0..2), CLEAN).unwrap().feature_names(),
        ["rain"]
    );
    assert_refused(&crops().ignore([9]), CLEAN, &["position 9"]);
    assert_refused(
        &crops().features(["depth", "crop"]),
        CLEAN,
        &["chosen twice"],
    );
}

#[test]
fn names_that_differ_only_in_case_are_told_apart() {
    let table = read(&TableReader::new().target("CO"), "Co,CO\n1,2\n").unwrap();
    assert_eq!(table.targets::<usize>().unwrap()[0], 2);
    assert_refused(
        &TableReader::new().target("co"),
        "Co,CO\n1,2\n",
        &["\"co\""],
    );
}

#[test]
fn declared_levels_sort_by_value_and_then_by_spelling() {
    let reader = TableReader::new().categorical(["doors"]);
    let table = read(&reader, "doors,b\n10,1\n5more,1\n2.0,1\nNA,1\n2,1\n").unwrap();
    assert_eq!(table.categories().levels(0).unwrap(), ["2", "10", "5more"]);
    assert_eq!(table.records().column(0).to_string(), "[1, 2, 0, NaN, 0]");
}

#[test]
fn targets_convert_only_when_nothing_is_lost() {
    let table = read(&crops(), "a,crop\n1,10\n2,2.0\n").unwrap();
    assert_eq!(table.class_names(), ["2", "10"]);
    assert_eq!(table.targets::<usize>().unwrap().to_vec(), [10, 2]);
    assert_eq!(table.targets::<String>().unwrap().to_vec(), ["10", "2"]);
    assert!(table.targets::<bool>().is_err());
    let table = read(&crops(), "a,crop\n1,1\n2,2.5\n").unwrap();
    assert_eq!(table.targets::<f32>().unwrap().to_vec(), [1.0, 2.5]);
    assert!(
        table
            .targets::<usize>()
            .unwrap_err()
            .to_string()
            .contains("line 3")
    );
    assert!(table.into_indexed_dataset().is_err());
    let table = read(&crops(), "a,crop\n1,True\n2,False\n").unwrap();
    assert_eq!(table.targets::<bool>().unwrap().to_vec(), [true, false]);
    assert!(table.targets::<f64>().is_err());
}

#[test]
fn weights_reach_the_dataset() {
    let reader = crops().weights("w");
    let data = read(&reader, "a,w,crop\n1,0.5,x\n2,3,y\n")
        .unwrap()
        .into_dataset::<String>();
    assert_eq!(data.unwrap().weights().unwrap(), [0.5, 3.0]);
    assert_refused(&reader, "a,w,crop\n1,-1,x\n", &["line 2", "no weight"]);
}

#[test]
fn single_precision_refuses_what_it_cannot_hold() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "a,b\n0.1,1e39\n").unwrap();
    let error = TableReader::new().read::<f32>(&file).unwrap_err();
    assert!(error.to_string().contains("too large for f32"));
    let table = TableReader::new()
        .features(["a"])
        .read::<f32>(&file)
        .unwrap();
    assert_eq!(table.into_records()[[0, 0]], 0.1);
}
