//! Watching and cancelling a fit.

use std::ops::ControlFlow;
use std::sync::Arc;

/// How far a fit has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The members fitted so far.
    pub done: usize,
    /// The members to fit.
    pub total: usize,
}

type Callback = dyn Fn(Progress) -> ControlFlow<()> + Send + Sync;

#[derive(Clone, Default)]
pub(super) struct Observer(Option<Arc<Callback>>);

impl Observer {
    pub(super) fn new(
        callback: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self(Some(Arc::new(callback)))
    }

    /// Reports a member, and says whether the rest are cancelled.
    pub(super) fn cancels(&self, done: usize, total: usize) -> bool {
        self.0
            .as_ref()
            .is_some_and(|callback| callback(Progress { done, total }).is_break())
            && done < total
    }
}

impl std::fmt::Debug for Observer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(if self.0.is_some() {
            "Some(callback)"
        } else {
            "None"
        })
    }
}
