//! How many threads the serial part of a run could feed, measured on a machine with few cores.
//!
//!     cargo bench --bench threads -- MODEL ROUNDS INPUT:FORMAT...
//!
//! A real run on one thread records each task's result and time. A second run, on sixteen threads and many
//! copies of the input, replaces each task by a wait of that length. Reading, cutting and writing stay real.
//! This leaves out what sixteen cores would share: memory bandwidth, caches and the allocator.
#![allow(missing_docs)]

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use deprs_batch::io::{AtomicFile, Format, Location};
use deprs_batch::options::{ReadOptions, WriteOptions};
use deprs_batch::run::{Input, Job, Models, Outcome, Output, Rows, StandIn};
use deprs_document::{Result, Workers};
use deprs_kernel::Backend;
use deprs_model::ParseOptions;
use deprs_model::{Model, Parser, Tuning};

const THREADS: usize = 16;
const COPIES: usize = 32;

/// The time and the result of each chunk, and of each task.
type Recording = [Vec<(Duration, Outcome)>; 2];

struct Timing {
    seconds: f64,
    /// The CPU time of the thread that reads and writes.
    serial_seconds: f64,
}

/// Linux counts this in nanoseconds.
fn cpu_seconds_of_this_thread() -> f64 {
    let counts = std::fs::read_to_string("/proc/thread-self/schedstat").expect("this benchmark needs Linux");
    counts.split(' ').next().unwrap().parse::<f64>().unwrap() / 1e9
}

fn format_named(name: &str) -> Format {
    serde_json::from_value(if name == "txt" { "text" } else { name }.into()).expect("a format's name")
}

fn run(
    models: &Models,
    route: (&Path, Format),
    copies: usize,
    threads: usize,
    stand_in: StandIn,
) -> Result<Timing> {
    let (path, format) = route;
    let ending = path.extension().unwrap().to_str().unwrap();
    let input = || {
        let mut input = Input::new(Location::File(path.into()), format_named(ending));
        input.size = Some(path.metadata().unwrap().len());
        input
    };
    let inputs: Vec<_> = (0..copies).map(|_| input()).collect();
    let mut job = Job::new(
        models,
        ReadOptions::default(),
        ParseOptions::default(),
        WriteOptions::default(),
        Rows::Words,
    );
    // The first copy tells the columns of all.
    let columns = job.infer_schema(&inputs[..1], Workers::ALONE, &mut |_| Ok(()))?;
    job.stand_in = Some(stand_in);
    let output =
        Output::File(Box::new(AtomicFile::new(path.with_file_name("threads.out"))?), "output".into());
    let (start, serial_start) = (Instant::now(), cpu_seconds_of_this_thread());
    job.write(&inputs, output, (format, None), &columns, Workers { threads, ..Workers::ALONE }, &mut |_| {
        Ok(())
    })?;
    Ok(Timing {
        seconds: start.elapsed().as_secs_f64(),
        serial_seconds: cpu_seconds_of_this_thread() - serial_start,
    })
}

/// The gain of sixteen threads over one, and the serial share in percent.
fn measure(models: &Models, route: (&Path, Format)) -> Result<(f64, f64)> {
    let recording = Mutex::new(Recording::default());
    let real = run(models, route, 1, 1, &|is_encoding, work| {
        let (start, outcome) = (Instant::now(), work()?);
        recording.lock().unwrap()[usize::from(is_encoding)].push((start.elapsed(), outcome.clone()));
        Ok(outcome)
    })?;
    let (recording, next) = (recording.into_inner().unwrap(), AtomicUsize::new(0));
    let replayed = run(models, route, COPIES, THREADS, &|is_encoding, _| {
        // Each task but a run's last is of full size, as the first one is.
        let place = if is_encoding { 0 } else { next.fetch_add(1, Ordering::Relaxed) % recording[0].len() };
        let (time, outcome) = &recording[usize::from(is_encoding)][place];
        std::thread::sleep(*time);
        Ok(outcome.clone())
    })?;
    let work = real.seconds * COPIES as f64;
    Ok((work / replayed.seconds, 100.0 * replayed.serial_seconds / work))
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [model, rounds, routes @ ..] = &arguments[..] else {
        eprintln!("usage: cargo bench --bench threads -- MODEL ROUNDS INPUT:FORMAT...");
        return Ok(());
    };
    let parser = Parser::new(
        Model::from_bytes(&std::fs::read(model)?)?,
        Tuning { backend: Backend::best(), int8: true, caches: true },
    )?;
    let models = Models::of(Arc::new(parser));
    println!("| Route | 16 simulated threads, times one | Serial share, % |\n| --- | --- | --- |");
    for route in routes {
        let (input, format) = route.rsplit_once(':').expect("a route such as in.csv:jsonl");
        let input = PathBuf::from(input);
        let rounds = (0..rounds.parse().expect("a number of rounds"))
            .map(|_: usize| measure(&models, (&input, format_named(format))));
        let mut results = rounds.collect::<Result<Vec<_>>>()?;
        results.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (gain, share) = results[results.len() / 2];
        println!("| {} to {format} | {gain:.1} | {share:.1} |", input.extension().unwrap().display());
    }
    Ok(())
}
