//! Timing, and the tables that show it.

use std::hint::black_box;
use std::time::{Duration, Instant};

const ROUNDS: usize = 5;
/// In each round, a contender runs again and again for at least this long.
const SHORTEST_TURN: Duration = Duration::from_millis(150);

pub type Contender<'a> = &'a mut dyn FnMut();

/// Each contender's best time, in seconds. They take turns, so that a slow moment hits them alike.
pub fn best_times<const N: usize>(mut contenders: [Contender<'_>; N]) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    for _ in 0..ROUNDS {
        for (contender, best) in contenders.iter_mut().zip(&mut best) {
            let turn = Instant::now();
            while turn.elapsed() < SHORTEST_TURN {
                *best = best.min(time(&mut **contender));
            }
        }
    }
    best
}

pub fn time<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64()
}

/// Makes sure that a result is worked out, and then drops it.
pub fn consume<T>(result: T) {
    black_box(result);
}

pub fn megabytes_per_second(bytes: usize, seconds: f64) -> String {
    format!("{:.0}", bytes as f64 / seconds / 1e6)
}

/// How many times as fast as a peer.
pub fn ratio(own_seconds: f64, peer_seconds: f64) -> String {
    format!("{:.1}×", peer_seconds / own_seconds)
}

pub fn heading(title: &str, columns: &[&str]) {
    println!("\n{title}\n\n| {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len() - 1));
}

pub fn row(cells: &[String]) {
    println!("| {} |", cells.join(" | "));
}

/// A figure that Linux keeps for a process. Elsewhere it is not a number.
pub fn kilobytes(process: u32, name: &str) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let figure = status
        .lines()
        .find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse().ok());
    figure.unwrap_or(f64::NAN)
}
