//! Fits the classifiers of `src/classify` and writes their weights. `npm run fit` runs it.
//!
//! It also fits without a fifth of the examples, and reports its accuracy on those.

mod data;
mod train;

use std::error::Error;
use std::path::Path;

use data::Example;
use purrsist_text::classify::table::Table;
use purrsist_text::classify::{CHANGE, KINDS, TOPICS, WANTS, likeliest};

fn report(table: &Table, examples: &[&Example]) {
    for (name, classes) in [("kind", KINDS), ("change", CHANGE), ("topic", TOPICS), ("want", WANTS)] {
        let [spaced, unspaced] = [false, true].map(|is_unspaced| {
            let (mut right, mut all, mut loss) = (0, 0, 0.0);
            for example in examples.iter().filter(|example| example.is_unspaced == is_unspaced) {
                for label in
                    example.labels.iter().filter(|label| label.classes == classes && label.weight == 1.0)
                {
                    let mut odds = table.weigh(&example.features);
                    let odds = &mut odds[classes.clone()];
                    purrsist_text::classify::softmax(odds);
                    (right, all) = (right + usize::from(likeliest(odds) == label.class), all + 1);
                    loss -= odds[label.class].ln();
                }
            }
            format!("{:.1}% of {all} (log loss {:.2})", 100.0 * right as f32 / all as f32, loss / all as f32)
        });
        println!("{name:>6}: right on {spaced} in Latin script, and {unspaced} in Chinese and Japanese");
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let examples = data::read(&root.join("../../bench/labelled"))?;
    // Neighbouring lines are often alike, so whole runs of them are held out.
    let part = |is_held_out: bool| -> Vec<_> {
        let runs = examples.chunks(10).enumerate().filter(|(n, _)| (n % 5 == 0) == is_held_out);
        runs.flat_map(|(_, run)| run).collect()
    };
    let columns = std::thread::scope(|threads| {
        threads.spawn(|| report(&Table::new(train::train(&part(false))), &part(true)));
        train::train(&examples.iter().collect::<Vec<_>>())
    });
    let bytes = postcard::to_allocvec(&columns)?;
    std::fs::write(root.join("src/classify/weights.bin"), &bytes)?;
    println!("Wrote weights.bin, {} bytes, from {} examples.", bytes.len(), examples.len());
    Ok(())
}
