//! How far a long command has come: a bar on a terminal, and a plain line now and then elsewhere.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use parking_lot::Mutex;

use crate::stdout::print;

const LINE_EVERY: Duration = Duration::from_secs(2);

/// One stage of a command. It ends when it is dropped.
pub struct Stage {
    name: &'static str,
    bar: ProgressBar,
    /// `None` on a terminal.
    next_line_at: Option<Mutex<Instant>>,
}

impl Stage {
    /// With a `total` of 0, it shows no more than that it is at work.
    pub fn begin(name: &'static str, total: u64) -> Self {
        let is_terminal = std::io::stdout().is_terminal();
        let target = if is_terminal { ProgressDrawTarget::stdout() } else { ProgressDrawTarget::hidden() };
        let template =
            if total > 0 { "{msg:20} {wide_bar} {percent:>3}%, {eta} left" } else { "{msg:20} {spinner} {elapsed}" };
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::with_draw_target(Some(total), target)
            .with_style(style)
            .with_message(name)
            .with_finish(ProgressFinish::AndClear);
        if is_terminal {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        let stage = Self { name, bar, next_line_at: (!is_terminal).then(|| Instant::now().into()) };
        stage.advance(0);
        stage
    }

    pub fn advance(&self, amount: u64) {
        self.bar.inc(amount);
        if let Some(mut at) = self.next_line_at.as_ref().map(Mutex::lock).filter(|at| **at <= Instant::now()) {
            *at = Instant::now() + LINE_EVERY;
            let total = self.bar.length().filter(|total| *total > 0);
            let count = total.map(|total| format!(": {} of {total}", self.bar.position())).unwrap_or_default();
            print(&format!("{}{count}...\n", self.name)).ok();
        }
    }
}
