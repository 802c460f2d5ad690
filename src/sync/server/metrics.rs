//! The Worker's counters, and their Prometheus text. No label names a user or a device.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::{Deserialize, Serialize};

use crate::base::Millis;

const BUCKETS: [Millis; 7] = [5, 10, 25, 50, 100, 250, 1000];

/// One request, once it is answered.
pub struct Sample {
    pub route: &'static str,
    pub status: u16,
    pub duration: Millis,
    pub received: u64,
    pub rows_written: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Metrics {
    /// By the text of their labels.
    requests: BTreeMap<String, u64>,
    /// The requests that took at most each of `BUCKETS`.
    within: [u64; BUCKETS.len()],
    duration: u64,
    received: u64,
    rows_written: u64,
}

impl Metrics {
    pub fn count(&mut self, sample: &Sample) {
        let labels = format!("route=\"{}\",status=\"{}\"", sample.route, sample.status);
        self.add(Metrics {
            requests: BTreeMap::from([(labels, 1)]),
            within: BUCKETS.map(|most| u64::from(sample.duration <= most)),
            duration: sample.duration.max(0) as u64,
            received: sample.received,
            rows_written: sample.rows_written,
        });
    }

    pub fn add(&mut self, more: Metrics) {
        for (labels, count) in more.requests {
            *self.requests.entry(labels).or_default() += count;
        }
        self.within = std::array::from_fn(|i| self.within[i] + more.within[i]);
        self.duration += more.duration;
        self.received += more.received;
        self.rows_written += more.rows_written;
    }

    pub fn text(&self) -> String {
        let total: u64 = self.requests.values().sum();
        let requests = self.requests.iter().map(|(labels, count)| format!("{{{labels}}} {count}")).collect();
        let buckets = BUCKETS.iter().zip(self.within);
        let durations = buckets
            .map(|(&most, count)| format!("_bucket{{le=\"{}\"}} {count}", most as f64 / 1000.0))
            .chain([
                format!("_bucket{{le=\"+Inf\"}} {total}"),
                format!("_sum {}", self.duration as f64 / 1000.0),
                format!("_count {total}"),
            ])
            .collect();
        let one = |value: u64| vec![format!(" {value}")];
        let families = [
            ("requests_total", "counter", "Requests answered.", requests),
            ("request_duration_seconds", "histogram", "Time to answer a request.", durations),
            (
                "received_bytes_total",
                "counter",
                "Bytes in the bodies of accepted requests.",
                one(self.received),
            ),
            ("rows_written_total", "counter", "SQLite rows written for users.", one(self.rows_written)),
        ];
        let mut text = String::new();
        for (name, kind, help, series) in families {
            let _ = writeln!(text, "# HELP kedge_worker_{name} {help}\n# TYPE kedge_worker_{name} {kind}");
            text.extend(series.iter().map(|rest| format!("kedge_worker_{name}{rest}\n")));
        }
        text
    }
}
