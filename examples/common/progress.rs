//! Progress bars, which show only when a person is watching, and leave nothing behind.

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use linfa_classify::ensemble::Progress;

/// A bar of `steps`, cleared when dropped. Call `inc(1)` on it from any thread, or `wrap_iter`.
pub fn progress(task: impl Into<String>, steps: usize) -> ProgressBar {
    let bar = shown(task.into(), "{msg} {bar:30} {pos}/{len} {elapsed}");
    bar.set_length(steps as u64);
    bar
}

/// A callback for `on_progress` that moves a bar, which shows from the first member to the last.
pub fn ticking(
    task: impl Into<String>,
) -> impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static {
    let (task, bar) = (task.into(), OnceLock::new());
    move |Progress { done, total }| {
        let bar = bar.get_or_init(|| progress(&task, total));
        bar.set_position(done as u64);
        if done == total {
            bar.finish_and_clear();
        }
        ControlFlow::Continue(())
    }
}

/// Runs `work` behind a spinner.
pub fn waiting<T>(task: impl Into<String>, work: impl FnOnce() -> T) -> T {
    let _spinner = shown(task.into(), "{msg} {spinner} {elapsed}");
    work()
}

fn shown(task: String, template: &str) -> ProgressBar {
    if !(io::stdout().is_terminal() && io::stderr().is_terminal()) {
        return ProgressBar::hidden();
    }
    let bar = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template(template).expect("the templates are constant"))
        .with_message(task)
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(120));
    bar
}
