//! What every saved model must do.

use std::path::PathBuf;

use linfa_classify::Result;
use linfa_classify::persist::{FORMAT_VERSION, Format, from_bytes, to_bytes};
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const FORMATS: [(Format, &str); 2] = [(Format::Json, "json"), (Format::MessagePack, "msgpack")];

/// What a model says about some fixed rows.
pub type Use<M> = fn(M) -> Result<Array2<f64>>;

pub fn run<M: Serialize + DeserializeOwned>(name: &str, model: M, answer: Use<M>, exercise: fn(M)) {
    let files = FORMATS.map(|(format, _)| to_bytes(&model, format).unwrap());
    let plain = serde_json::to_value(&model).unwrap();
    let load = |bytes: &[u8]| answer(from_bytes(bytes)?);
    check_files(name, &files, &answer(model).unwrap(), &load);
    check_alterations(&plain, &|altered| {
        serde_json::from_str(&altered.to_string())
            .map(exercise)
            .is_ok()
    });
}

fn check_files(
    name: &str,
    files: &[Vec<u8>; 2],
    expected: &Array2<f64>,
    load: &dyn Fn(&[u8]) -> Result<Array2<f64>>,
) {
    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(0);
    for file in files {
        assert_eq!(load(file).unwrap(), expected);
        for _ in 0..40 {
            let (mut flipped, place) = (file.clone(), random.gen_range(file.len() / 2..file.len()));
            flipped[place] ^= 1 << random.gen_range(0..8);
            assert!(load(&flipped).is_err() && load(&file[..place]).is_err());
        }
    }

    let path = |version: u32, extension: &str| {
        PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(format!(
            "tests/fixtures/saved/v{version}/{name}.{extension}"
        ))
    };
    // Released files are never written again: this only adds those of a new model or version.
    if std::env::var_os("ADD_SAVED_FIXTURES").is_some() && !path(FORMAT_VERSION, "answers").exists()
    {
        std::fs::create_dir_all(path(FORMAT_VERSION, "").parent().unwrap()).unwrap();
        let answers: Vec<f64> = expected.iter().take(32).copied().collect();
        std::fs::write(path(FORMAT_VERSION, "answers"), json!(answers).to_string()).unwrap();
        for ((_, extension), file) in FORMATS.iter().zip(files) {
            std::fs::write(path(FORMAT_VERSION, extension), file).unwrap();
        }
    }
    assert!(
        path(FORMAT_VERSION, "answers").exists(),
        "run with ADD_SAVED_FIXTURES=1 to save {name}"
    );
    for version in (1..=FORMAT_VERSION).filter(|&version| path(version, "answers").exists()) {
        let answers: Vec<f64> =
            serde_json::from_slice(&std::fs::read(path(version, "answers")).unwrap()).unwrap();
        for (_, extension) in FORMATS {
            let loaded = load(&std::fs::read(path(version, extension)).unwrap()).unwrap();
            assert!(
                loaded.len() >= answers.len()
                    && loaded
                        .iter()
                        .zip(&answers)
                        .all(|(now, then)| (now - then).abs() < 1e-9)
            );
        }
    }
}

/// Alters the model behind the checksum's back. Whatever still loads must be safe to use.
fn check_alterations(plain: &Value, loads_and_works: &dyn Fn(&Value) -> bool) {
    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
    let mut refused = 0;
    for _ in 0..400 {
        let mut altered = plain.clone();
        alter(&mut altered, &mut random);
        refused += usize::from(!loads_and_works(&altered));
    }
    assert!(refused > 0 && loads_and_works(plain));
}

/// Changes one value, reached by a random walk so that small fields are hit as often as long lists.
fn alter(value: &mut Value, random: &mut impl Rng) {
    let numbers = [
        json!(0),
        json!(1),
        json!(2),
        json!(5),
        json!(4_000_000_000u32),
        json!(u64::MAX),
        json!(-1.0),
        json!(1e308),
        json!(1e-320),
    ];
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            let place = random.gen_range(0..fields.len());
            alter(fields.values_mut().nth(place).unwrap(), random);
        }
        Value::Array(items) if !items.is_empty() => {
            let (place, other) = (
                random.gen_range(0..items.len()),
                random.gen_range(0..items.len()),
            );
            match random.gen_range(0..12) {
                0 => drop(items.remove(place)),
                1 => items.push(items[place].clone()),
                2 => items.swap(place, other),
                3 => items.clear(),
                _ => alter(&mut items[place], random),
            }
        }
        Value::Array(items) => items.push(json!(1)),
        Value::Bool(flag) => *flag = !*flag,
        _ => *value = numbers[random.gen_range(0..numbers.len())].clone(),
    }
}
