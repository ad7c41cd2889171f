//! Saving and loading.
#![cfg(feature = "serde")]

use std::fs;

use linfa::prelude::*;
use linfa_classify::Error;
use linfa_classify::persist::{self, Format, from_bytes, to_bytes};
use linfa_classify::prelude::*;

const FORMATS: [Format; 2] = [Format::Json, Format::MessagePack];

#[test]
fn models_predict_the_same_after_loading() {
    fn check<M>(model: M)
    where
        M: Classifier + serde::Serialize + serde::de::DeserializeOwned,
    {
        let (iris, folder) = (linfa_datasets::iris(), tempfile::tempdir().unwrap());
        for (name, first_byte) in [("model.JSON", b'['), ("model.bin", 0x92)] {
            let path = folder.path().join(name);
            persist::save(&model, &path).unwrap();
            assert_eq!(fs::read(&path).unwrap()[0], first_byte);
            let loaded: M = persist::load(&path).unwrap();
            assert_eq!(
                loaded.predict_proba(&iris).unwrap(),
                model.predict_proba(&iris).unwrap()
            );
        }
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    }
    let iris = linfa_datasets::iris();
    check(Qda::params().fit(&iris).unwrap());
    check(Knn::params(3).fit(&iris).unwrap());
    check(Tree::params().fit(&iris).unwrap());
    check(AdaBoost::params().n_estimators(5).fit(&iris).unwrap());
    check(RandomForest::params().n_estimators(5).fit(&iris).unwrap());
}

#[test]
fn every_cut_and_every_flipped_bit_is_an_error() {
    let tree = Tree::params()
        .max_depth(Some(2))
        .fit(&linfa_datasets::iris())
        .unwrap();
    for format in FORMATS {
        let bytes = to_bytes(&tree, format).unwrap();
        for at in 0..bytes.len() {
            assert!(from_bytes::<Tree<usize>>(&bytes[..at]).is_err());
            for bit in 0..8 {
                let mut altered = bytes.clone();
                altered[at] ^= 1 << bit;
                assert!(
                    from_bytes::<Tree<usize>>(&altered).is_err(),
                    "{format:?} {at} {bit}"
                );
            }
        }
        assert!(from_bytes::<Tree<usize>>(&[&bytes[..], b"0"].concat()).is_err());
    }
}

#[test]
fn another_type_is_refused_but_a_borrowed_one_loads_as_owned() {
    let qda = Qda::params().fit(&linfa_datasets::iris()).unwrap();
    for format in FORMATS {
        let error = from_bytes::<Lda<usize>>(&to_bytes(&qda, format).unwrap()).unwrap_err();
        assert!(
            error
                .to_string()
                .contains("holds a Qda<usize>, not a Lda<usize>"),
            "{error}"
        );
        let bytes = to_bytes(&(&qda, &["a"][..]), format).unwrap();
        let (_, names): (Box<Qda<usize>>, Vec<String>) = from_bytes(&bytes).unwrap();
        assert_eq!(names, ["a"]);
    }
}

#[test]
fn a_newer_file_says_so_whatever_else_it_holds() {
    let file = serde_json::json!([{"format": "linfa-classify", "version": 2, "zip": 1}, 0]);
    for bytes in [
        serde_json::to_vec(&file).unwrap(),
        rmp_serde::to_vec(&file).unwrap(),
    ] {
        let error = from_bytes::<u8>(&bytes).unwrap_err();
        assert!(
            matches!(
                error,
                Error::NewerFormat {
                    found: 2,
                    supported: 1
                }
            ),
            "{error}"
        );
    }
}

#[test]
fn a_failed_save_keeps_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.json");
    persist::save(&vec![1.0], &path).unwrap();
    let error = persist::save(&vec![f64::INFINITY], &path).unwrap_err();
    assert!(error.to_string().contains("MessagePack"), "{error}");
    assert_eq!(persist::load::<Vec<f64>>(&path).unwrap(), [1.0]);
    assert!(matches!(persist::save(&1, &folder), Err(Error::Io { .. })));
    fs::write(&path, "a,b\n1,2\n").unwrap();
    assert!(
        persist::load::<u8>(&path)
            .unwrap_err()
            .to_string()
            .contains("model.json")
    );
}

#[cfg(unix)]
#[test]
fn saving_follows_a_link_and_keeps_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("file"), folder.path().join("link"));
    persist::save(&1u8, &file).unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&file, &link).unwrap();
    persist::save(&2u8, &link).unwrap();
    assert_eq!(persist::load::<u8>(&file).unwrap(), 2);
    assert_eq!(
        fs::metadata(&file).unwrap().permissions().mode() & 0o777,
        0o640
    );
}
