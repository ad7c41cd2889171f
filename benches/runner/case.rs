//! One job on one data set: its input, its clock and its results.

use std::cell::RefCell;
use std::fs::File;
use std::hint::black_box;
use std::io::{BufReader, Read};
use std::path::Path;
use std::time::Instant;

use linfa::{Dataset, Float};
use linfa_classify::prelude::*;
use ndarray::{Array1, Array2, Ix1, s};
use serde_json::{Value, json};

pub type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

pub struct Case<F: Float> {
    pub train: Dataset<F, usize, Ix1>,
    pub test: Dataset<F, usize, Ix1>,
    request: Value,
    results: RefCell<Value>,
}

impl<F: Float> Case<F> {
    pub fn load(request: Value) -> Outcome<Self> {
        let folder = Path::new(request["folder"].as_str().ok_or("no folder")?);
        let width = request["features"].as_u64().ok_or("no width")? as usize;
        let dataset = |part: &str| -> Outcome<_> {
            let labels: Array1<usize> =
                read(&folder.join(format!("{part}_y")), |y| y as usize)?.into();
            let cells = read(&folder.join(format!("{part}_x")), F::cast)?;
            Ok(Dataset::new(
                Array2::from_shape_vec((labels.len(), width), cells)?,
                labels,
            ))
        };
        Ok(Self {
            train: dataset("train")?,
            test: dataset("test")?,
            request,
            results: json!({"seconds": {}, "quality": {}}).into(),
        })
    }

    pub fn area(&self) -> String {
        self.request["area"].as_str().unwrap_or_default().to_owned()
    }

    /// The name of the data set.
    pub fn data(&self) -> &str {
        self.request["data"].as_str().unwrap_or_default()
    }

    /// The `source` of the real data, or the `folder` of this case's own.
    pub fn folder(&self, which: &str) -> &Path {
        Path::new(self.request[which].as_str().unwrap_or_default())
    }

    /// What to run: the job's `task` in Python.
    pub fn task(&self) -> &str {
        self.request["task"].as_str().unwrap_or_default()
    }

    /// One of the job's `settings`, or null.
    pub fn setting(&self, name: &str) -> &Value {
        &self.request["settings"][name]
    }

    pub fn count(&self, name: &str) -> Option<usize> {
        self.setting(name).as_u64().map(|count| count as usize)
    }

    pub fn unknown(&self) -> Outcome<()> {
        Err(format!("no task {} in {}", self.task(), self.area()).into())
    }

    /// Records the best of up to `repeats` runs of `work`, stopping once the time budget is spent.
    pub fn time<T>(&self, step: &str, mut work: impl FnMut() -> T) -> T {
        let budget = self.request["budget"].as_f64().unwrap_or(0.0);
        let mut repeats = self.request["repeats"].as_u64().unwrap_or(1);
        let (mut best, mut spent) = (f64::INFINITY, 0.0);
        loop {
            let start = Instant::now();
            let output = black_box(work());
            let seconds = start.elapsed().as_secs_f64();
            (best, spent, repeats) = (best.min(seconds), spent + seconds, repeats - 1);
            if repeats == 0 || spent > budget {
                self.results.borrow_mut()["seconds"][step] = best.into();
                return output;
            }
        }
    }

    /// Records a figure that shows that the answer was right.
    pub fn quality(&self, name: &str, value: f64) {
        self.results.borrow_mut()["quality"][name] = value.into();
    }

    pub fn accuracy(&self, predicted: &Array1<usize>) {
        let right = predicted
            .iter()
            .zip(&self.test.targets)
            .filter(|(a, b)| a == b);
        self.quality("accuracy", right.count() as f64 / predicted.len() as f64);
    }

    /// Times fitting, labels, probabilities and one row, as `measure.classifier` does in Python.
    pub fn classifier<M: Classifier<Target = usize>>(
        &self,
        fit: impl Fn(&Dataset<F, usize, Ix1>) -> linfa_classify::Result<M>,
    ) -> Outcome<M> {
        let model = self.time("fit", || fit(&self.train))?;
        self.accuracy(&self.time("predict", || model.try_predict(&self.test))?);
        self.time("proba", || model.predict_proba(&self.test))?;
        let row = self.test.records.slice(s![..1, ..]);
        self.time("one row", || model.try_predict(&row))?;
        Ok(model)
    }

    pub fn results(self) -> Value {
        self.results.into_inner()
    }
}

/// Reads little-endian `f64`s a piece at a time, so that loading does not set the peak memory.
fn read<T>(path: &Path, convert: impl Fn(f64) -> T) -> Outcome<Vec<T>> {
    let file = File::open(path)?;
    let mut values = Vec::with_capacity(file.metadata()?.len() as usize / 8);
    let (mut reader, mut bytes) = (BufReader::new(file), [0; 8]);
    for _ in 0..values.capacity() {
        reader.read_exact(&mut bytes)?;
        values.push(convert(f64::from_le_bytes(bytes)));
    }
    Ok(values)
}
