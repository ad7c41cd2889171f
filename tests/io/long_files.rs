//! Past its first rows, a regular file is read in bulk. It must come out as it would row by row.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;

const HEADER: [&str; 8] = ["", "depth", "soil", "note", "rain", "skip", "say", "crop"];

/// Cells that may take the place of any other.
const ODDITIES: [&str; 22] = [
    "",
    "NA",
    " 7 ",
    "\"7\"",
    "007",
    "7.0",
    "1.5",
    "\"1,5\"",
    "-3",
    "1e999",
    "1e60",
    "peat",
    "Sand",
    "\"a\"\"b\"",
    "\"a\nb\"",
    "\"a\"b",
    "a\"b",
    "#N/A",
    "soil",
    "crop",
    "Total",
    "1;2,3",
];

fn rows(count: usize, mark: &str, random: &mut impl Rng) -> Vec<Vec<String>> {
    let crops = *[["rye", "oats"], ["7", "12"]].choose(random).unwrap();
    let soils = ["sand", "\"clay, wet\"", " loam", "NA", ""];
    let row = |index: usize| {
        vec![
            format!("\"{index}\""),
            format!(
                "{}{mark}{}",
                random.gen_range(-99..99),
                random.gen_range(0..99)
            ),
            soils.choose(random).unwrap().to_string(),
            format!("plot {index}"),
            ["310", "0", "?", ""].choose(random).unwrap().to_string(),
            "x".to_owned(),
            random.gen_range(0..3).to_string(),
            crops.choose(random).unwrap().to_string(),
        ]
    };
    let header = HEADER.map(String::from).into();
    std::iter::once(header).chain((0..count).map(row)).collect()
}

fn outcome(text: &str) -> String {
    let reader = crops().text(["note"]).ignore(["skip"]).weights("say");
    let all = read(&reader, text).and_then(|table| {
        let dataset = table.to_dataset::<String>()?;
        let cells = (dataset.records.as_slice(), dataset.weights.to_vec());
        let rest = (dataset.targets.to_vec(), table.text("note")?, table.lines());
        Ok(format!("{cells:?} {rest:?} {:?}", table.layout()))
    });
    all.unwrap_or_else(|error| {
        error
            .to_string()
            .split_once("-field.csv")
            .unwrap()
            .1
            .to_owned()
    })
}

#[test]
fn bulk_reading_gives_the_same_table_or_the_same_error() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut tables = 0;
    for case in 0..400 {
        let (delimiter, mark) = [(",", "."), (";", ","), ("\t", ".")][case % 3];
        let count = if case < 6 { 20_000 } else { 220 };
        let mut rows = rows(count, mark, &mut random);
        let odd = &mut rows[random.gen_range(count - 5..=count)];
        match case % 40 {
            0..3 => {}
            3 => *odd = HEADER.map(String::from).into(),
            4 => drop(odd.pop()),
            _ => *odd.choose_mut(&mut random).unwrap() = ODDITIES[case % 22].to_owned(),
        }
        let end = ["\n", "\r\n"][case / 3 % 2];
        let text: String = rows.iter().map(|row| row.join(delimiter) + end).collect();
        // An empty row is skipped, and sends the whole file the general way.
        let (fast, general) = (outcome(&text), outcome(&(text + &delimiter.repeat(7))));
        assert!(
            fast == general,
            "case {case}: {fast:.300} against {general:.300}"
        );
        tables += usize::from(fast.starts_with("(Some("));
    }
    assert!((100..300).contains(&tables), "{tables}");
}

#[test]
fn two_spellings_of_a_number_are_not_merged_into_one_class() {
    for rows in [1, 300] {
        let file = |first: &str, last: &str| {
            format!(
                "rain,crop\n{}5,{last}\n",
                format!("3,{first}\n").repeat(rows)
            )
        };
        for (first, last) in [("7", "007"), ("1.1", "1.10")] {
            let table = read(&crops(), file(first, last)).unwrap();
            assert_eq!(
                table.targets::<f64>().unwrap()[rows],
                first.parse::<f64>().unwrap()
            );
            let message = table.targets::<String>().unwrap_err().to_string();
            let line = format!("line {}", rows + 2);
            assert!(
                [&line, last, "categorical"]
                    .iter()
                    .all(|part| message.contains(part)),
                "{message}"
            );

            let table = read(&crops().categorical(["crop"]), file(first, last)).unwrap();
            assert_eq!(table.class_names().len(), 2);
        }
        let table = read(&crops(), file("7", "7.00")).unwrap();
        assert_eq!(table.targets::<usize>().unwrap()[rows], 7);
    }
}
