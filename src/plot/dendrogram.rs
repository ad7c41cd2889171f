//! The top of a tree of merges.

use std::collections::BTreeMap;
use std::fmt::Display;

use ndarray::{Array2, ArrayBase, Data, Ix2};
use plotters::style::Color;

use super::axis::Axis;
use super::canvas::Pen;
use super::figure::{check_count, check_plot};
use super::frame::{Frame, Surround};
use super::legend::Swatch;
use super::palette::{self, MUTED};
use super::scale::Scale;
use super::text::strings;
use super::{Figure, Plot};
use crate::Result;
use crate::error::check_parameter;

/// A dendrogram that stays legible at any size: below its last merges, each branch is one wedge
/// with the number of its rows.
///
/// ```
/// use linfa_classify::plot::{DendrogramPlot, Plot};
///
/// let linkage = ndarray::array![[0.0, 2.0, 0.5, 2.0], [1.0, 3.0, 2.0, 3.0]];
/// let figure = DendrogramPlot::new("Ward's method", &linkage)
///     .leaf_names(["Nb", "YBCO", "Pb"])
///     .clusters(["metal", "cuprate", "metal"])
///     .draw()?;
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct DendrogramPlot {
    title: String,
    linkage: Array2<f64>,
    y: Axis,
    leaf_names: Option<Vec<String>>,
    /// Each leaf's position in `cluster_names`.
    clusters: Option<Vec<usize>>,
    cluster_names: Vec<String>,
    max_branches: usize,
}

#[derive(Clone, Copy)]
struct Node {
    children: Option<[usize; 2]>,
    height: f64,
    leaves: usize,
    /// The cluster of all of its leaves, if they share one.
    cluster: Option<usize>,
}

impl DendrogramPlot {
    /// The plot of a linkage in SciPy's layout. For n leaves, row i holds the two nodes that merge
    /// into node n + i, the height of the merge, and the number of leaves under it.
    pub fn new(title: impl Into<String>, linkage: &ArrayBase<impl Data<Elem = f64>, Ix2>) -> Self {
        Self {
            title: title.into(),
            linkage: linkage.to_owned(),
            y: Axis::labelled("Merge height"),
            leaf_names: None,
            clusters: None,
            cluster_names: Vec::new(),
            max_branches: 40,
        }
    }

    axis_setters!(y, "height": y_label, log_y, y_range, horizontal_line);

    /// The name of each leaf. By default leaves are numbered from 0.
    pub fn leaf_names(mut self, names: impl IntoIterator<Item: ToString>) -> Self {
        self.leaf_names = Some(strings(names));
        self
    }

    /// The cluster of each leaf, as a cut gives them. Branches within one cluster get its colour.
    pub fn clusters(mut self, labels: impl IntoIterator<Item: Ord + Display>) -> Self {
        let labels: Vec<_> = labels.into_iter().collect();
        let mut sizes = BTreeMap::new();
        for label in &labels {
            *sizes.entry(label).or_insert(0) += 1;
        }
        let sorted: Vec<_> = sizes.keys().copied().collect();
        let index = |label| sorted.partition_point(|&other| other < label);
        self.clusters = Some(labels.iter().map(index).collect());
        let name = |(label, size)| format!("{label} (n = {size})");
        self.cluster_names = sizes.into_iter().map(name).collect();
        self
    }

    /// The most leaves and wedges to draw, from 2 to 500. The default is 40.
    pub fn max_branches(mut self, branches: usize) -> Self {
        self.max_branches = branches;
        self
    }

    fn nodes(&self) -> Result<Vec<Node>> {
        let (merges, width) = self.linkage.dim();
        check_plot(
            merges > 0 && width == 4,
            "a linkage has 4 columns, and a row or more",
        )?;
        let leaves = merges + 1;
        let names = self.leaf_names.as_ref().map_or(leaves, Vec::len);
        check_count(&self.title, "leaf names", leaves, names)?;
        let labels = self.clusters.as_ref().map_or(leaves, Vec::len);
        check_count(&self.title, "cluster labels", leaves, labels)?;
        let leaf = |index: usize| Node {
            children: None,
            height: 0.0,
            leaves: 1,
            cluster: self.clusters.as_ref().map(|clusters| clusters[index]),
        };
        let mut nodes: Vec<_> = (0..leaves).map(leaf).collect();
        let mut is_merged = vec![false; leaves + merges];
        for (index, row) in self.linkage.rows().into_iter().enumerate() {
            let mut take = |id: f64| {
                let exists = id as usize as f64 == id && (id as usize) < nodes.len();
                exists && !std::mem::replace(&mut is_merged[id as usize], true)
            };
            let is_sound = take(row[0]) && take(row[1]) && row[2].is_finite() && row[2] >= 0.0;
            let problem = "must join two earlier, unmerged nodes at a finite height of 0 or more";
            check_plot(
                is_sound,
                format_args!("row {index} of the linkage {problem}"),
            )?;
            let children = [row[0] as usize, row[1] as usize];
            let [left, right] = children.map(|child| nodes[child]);
            nodes.push(Node {
                children: Some(children),
                height: row[2],
                leaves: left.leaves + right.leaves,
                cluster: left.cluster.filter(|_| left.cluster == right.cluster),
            });
        }
        Ok(nodes)
    }

    fn label(&self, id: usize, node: &Node) -> String {
        match (node.leaves, &self.leaf_names) {
            (1, Some(names)) => names[id].clone(),
            (1, None) => id.to_string(),
            (leaves, _) => format!("({leaves})"),
        }
    }
}

impl Plot for DendrogramPlot {
    fn draw(&self) -> Result<Figure> {
        let most = self.max_branches;
        check_parameter((2..=500).contains(&most), "max_branches", most, "2 to 500")?;
        let nodes = self.nodes()?;
        let leaves = self.linkage.nrows() + 1;
        let first_drawn = nodes.len() + 1 - most.min(leaves);
        let (mut tips, mut pending) = (Vec::new(), vec![nodes.len() - 1]);
        while let Some(id) = pending.pop() {
            match nodes[id].children {
                Some([left, right]) if id >= first_drawn => pending.extend([right, left]),
                _ => tips.push(id),
            }
        }
        let labels: Vec<_> = tips.iter().map(|&id| self.label(id, &nodes[id])).collect();
        let label = if most < leaves {
            "Branches, with their numbers of rows in brackets"
        } else {
            ""
        };
        let drawn = tips.iter().copied().chain(first_drawn..nodes.len());
        let y = Scale::from_zero(&self.y, drawn.map(|id| nodes[id].height))?;
        let base = y.value_at(0.0).max(0.0);
        let mut around = Surround::new(&self.title, Scale::of_bands(label, &labels), y);
        around.area.0 = around.area.0.max(15.0 * tips.len() as f64);
        for (index, name) in self.cluster_names.iter().enumerate() {
            around
                .legend
                .add(name, Swatch::Block(palette::series(index)));
        }
        let mut frame = Frame::new(around);
        let plain = if self.clusters.is_some() {
            MUTED
        } else {
            palette::series(0)
        };
        let colour = |id: usize| nodes[id].cluster.map_or(plain, palette::series);
        let height = |id: usize| nodes[id].height.max(base);
        let mut places = BTreeMap::new();
        for (index, &id) in tips.iter().enumerate() {
            let x = index as f64;
            places.insert(id, x);
            let top = height(id).min(frame.around.y.value_at(1.0));
            let wedge = [(x - 0.42, base), (x, top), (x + 0.42, base)];
            let corners: Option<Vec<_>> = wedge.iter().map(|&at| frame.visible(at)).collect();
            if let Some(corners) = corners.filter(|_| nodes[id].leaves > 1) {
                frame.canvas.polygon(corners, colour(id).mix(0.45));
                frame.line(wedge, Pen::solid(colour(id), 1.0));
            }
        }
        for (id, node) in nodes.iter().enumerate().skip(first_drawn) {
            let children = node.children.unwrap_or_default();
            let [left, right] = children.map(|child| places[&child]);
            places.insert(id, (left + right) / 2.0);
            for (child, x) in children.into_iter().zip([left, right]) {
                let stem = [(x, height(child)), (x, height(id))];
                frame.line(stem, Pen::solid(colour(child), 1.6));
            }
            frame.line(
                [(left, height(id)), (right, height(id))],
                Pen::solid(colour(id), 1.6),
            );
        }
        frame.finish()
    }
}
