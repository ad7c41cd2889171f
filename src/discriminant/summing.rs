//! The pass over the rows that gives the moments. The order of its sums depends only on the data.

use std::ops::Range;

use super::moments::{Class, Moments, Size};
use crate::algebra::{Lanes, PANEL_ROWS, Panel, Triangle, accumulate};

use crate::Result;
use crate::data::{Missing, TrainingSet};
use crate::parallel::Threads;

/// Rows of one or more classes that add to the same scatter matrix.
type Task<'a> = Vec<(usize, &'a [usize])>;

impl Moments {
    /// Sums up rows whose cells have been checked.
    pub fn of(
        data: &TrainingSet<'_>,
        weights: &[f64],
        pooled: bool,
        threads: Threads,
    ) -> Result<Self> {
        let (classes, names) = data.classes()?;
        let pass = Pass {
            data,
            classes,
            count: names.len(),
            width: data.features().count(),
            weights,
            pooled,
        };
        // Reading rows in order is quickest, if each stripe fits in the cache and fills its panels.
        let stripe = (pass.count * PANEL_ROWS).max(2048);
        if pass.width <= PANEL_ROWS && stripe * pass.width <= 1 << 18 {
            pass.by_stripes(stripe, threads)
        } else {
            Ok(pass.by_classes(threads))
        }
    }
}

struct Pass<'a, 'b> {
    data: &'a TrainingSet<'b>,
    classes: &'a [u32],
    count: usize,
    width: usize,
    weights: &'a [f64],
    pooled: bool,
}

impl Pass<'_, '_> {
    /// Lists each class's weighted `rows`, counted from the first of them.
    fn members(&self, rows: Range<usize>, members: &mut Vec<Vec<usize>>) {
        members.resize(self.count, Vec::new());
        members.iter_mut().for_each(Vec::clear);
        let pairs = self.classes[rows.clone()].iter().zip(&self.weights[rows]);
        for (place, (&class, &weight)) in pairs.enumerate() {
            if weight > 0.0 {
                members[class as usize].push(place);
            }
        }
    }

    fn by_stripes(&self, stripe: usize, threads: Threads) -> Result<Moments> {
        let height = self.weights.len();
        let empty = || Moments::empty(self.count, self.width, self.pooled);
        // A task takes several stripes, so that there are few partial results to hold and to merge.
        let span = stripe * height.div_ceil(32 * stripe);
        let parts = threads.map((0..height).step_by(span), |first| -> Result<Moments> {
            let mut moments = empty();
            let (mut buffer, mut members, mut strips) = Default::default();
            for start in (first..height.min(first + span)).step_by(stripe) {
                let range = start..height.min(start + stripe);
                let block = self
                    .data
                    .rows()
                    .block(range.clone(), Missing::Refused, &mut buffer)?;
                self.members(range, &mut members);
                for (index, rows) in members.iter().enumerate() {
                    let slot = moments.slot(index);
                    let sums = (&mut moments.classes[index], &mut moments.scatters[slot]);
                    for rows in rows.chunks(PANEL_ROWS) {
                        let weights = rows.iter().map(|&row| self.weights[start + row]);
                        add_panel(sums.0, sums.1, block.cells(), rows, weights, &mut strips);
                    }
                }
            }
            Ok(moments)
        });
        let (mut moments, positions) = (empty(), Vec::from_iter(0..self.count));
        for part in parts {
            moments.merge(&part?, &positions);
        }
        Ok(moments)
    }

    fn by_classes(&self, threads: Threads) -> Moments {
        let (height, mut members) = (self.weights.len(), Vec::new());
        self.members(0..height, &mut members);
        // Tasks are long enough for their matrices to take less memory than their rows.
        let tasks = self.split(&members, (2 * self.width).max(height / 64).max(1024));
        let mut moments = Moments::empty(self.count, self.width, self.pooled);
        for (classes, scatter) in threads.map(tasks, |task| self.sum_up(task)) {
            let slot = moments.slot(classes[0].0);
            moments.scatters[slot].add(1.0, &scatter);
            for (index, class) in &classes {
                moments.classes[*index].merge(class, &mut moments.scatters[slot]);
            }
        }
        moments
    }

    fn split<'a>(&self, members: &'a [Vec<usize>], task_rows: usize) -> Vec<Task<'a>> {
        let mut tasks: Vec<Task<'_>> = Vec::new();
        let mut room = 0;
        for (class, rows) in members.iter().enumerate() {
            for rows in rows.chunks(task_rows) {
                match tasks.last_mut() {
                    Some(task) if self.pooled && rows.len() <= room => task.push((class, rows)),
                    _ => {
                        tasks.push(vec![(class, rows)]);
                        room = task_rows;
                    }
                }
                room -= rows.len();
            }
        }
        tasks
    }

    fn sum_up(&self, task: Task<'_>) -> (Vec<(usize, Class)>, Triangle) {
        let mut scatter = Triangle::zeros(self.width);
        let (mut strips, places) = (Vec::new(), Vec::from_iter(0..PANEL_ROWS));
        let sum_class = |(index, rows): (usize, &[usize])| {
            let mut class = Class::empty(self.width);
            for rows in rows.chunks(PANEL_ROWS) {
                let copy = self.data.rows().select(rows);
                let cells = copy.as_slice().expect("a selection is in standard layout");
                let weights = rows.iter().map(|&row| self.weights[row]);
                add_panel(
                    &mut class,
                    &mut scatter,
                    cells,
                    &places[..rows.len()],
                    weights,
                    &mut strips,
                );
            }
            (index, class)
        };
        (task.into_iter().map(sum_class).collect(), scatter)
    }
}

fn add_panel(
    class: &mut Class,
    scatter: &mut Triangle,
    cells: &[f64],
    rows: &[usize],
    weights: impl Iterator<Item = f64>,
    strips: &mut Vec<Lanes>,
) {
    let weights: Vec<f64> = weights.collect();
    let mut size = Size::default();
    weights
        .iter()
        .for_each(|&weight| size.add(Size::of(weight)));
    let panel = Panel {
        cells,
        rows,
        weights: &weights,
        total_weight: size.weight,
    };
    accumulate(&panel, class.size.weight, &mut class.mean, scatter, strips);
    class.size.add(size);
}
