//! The studies' files.

use std::path::PathBuf;

use linfa_classify::io::Column;

use super::*;

fn real(reader: &TableReader, file: &str) -> Table<f64> {
    let folder = PathBuf::from(std::env::var_os("LINFA_CLASSIFY_DATA").unwrap());
    reader.read(folder.join(file)).unwrap()
}

#[test]
#[ignore = "needs the real data"]
fn the_two_forms_of_covertype_agree() {
    let last = TableReader::new().target(Column::Last);
    let all = real(&last, "covertype/covtype.data");
    assert_eq!(all.records().dim(), (581_012, 54));
    let some = real(&last.ignore(["Id"]), "covertype/train.csv");
    assert_eq!(
        some.records(),
        all.records().slice(ndarray::s![..15_120, ..])
    );
}

#[test]
#[ignore = "needs the real data"]
fn the_other_studies_have_their_published_shapes() {
    let glass = real(
        &TableReader::new().ignore([0]).target(10),
        "glass/glass.data",
    );
    assert_eq!(glass.records().dim(), (214, 9));
    assert_eq!(glass.class_names(), ["1", "2", "3", "5", "6", "7"]);

    let hot = TableReader::new().target("critical_temp");
    assert_eq!(
        real(&hot, "superconductivity/train.csv").records().dim(),
        (21_263, 81)
    );
    let elements = real(&hot.text(["material"]), "superconductivity/unique_m.csv");
    assert_eq!(elements.records().dim(), (21_263, 86));
    assert!(
        elements
            .text("material")
            .unwrap()
            .iter()
            .any(|name| name == "H2S1")
    );

    let reader = TableReader::new().target("Group").features(["PC1", "PC2"]);
    let lakes = real(
        &reader.text(["LakeName"]).lossy_text(true),
        "lakes/lakes.csv",
    );
    assert_eq!(
        (lakes.records().nrows(), lakes.class_names().len()),
        (732, 9)
    );
}
