use sha2::{Digest, Sha256};

use super::Grid;

impl Grid {
    /// A hash of all that a trace depends on, and of its title. The number of traces is left out,
    /// unless each has a scene of its own.
    ///
    /// It is the same on every machine: numbers count to the precision of `f32`, beyond which
    /// mathematical libraries differ.
    pub fn fingerprint(&self) -> String {
        let mut hash = Hash(Sha256::new());
        let plan = &self.plan;
        hash.text(&self.title);
        hash.counts(plan.cells.into_iter().chain([plan.iterations]));
        hash.numbers(plan.cell_m.into_iter().chain([plan.dt_s]));
        hash.counts(
            [self.source_step, self.receiver_step].concat().into_iter().map(isize::cast_unsigned),
        );
        for layer in self.absorber.as_flattened() {
            hash.numbers([layer.cells as f64, layer.sigma_max]);
        }
        for medium in &self.media {
            let poles =
                medium.poles.iter().flat_map(|pole| [pole.delta_permittivity, pole.relaxation_s]);
            let (electric, magnetic) = (
                [medium.permittivity, medium.conductivity],
                [medium.permeability, medium.magnetic_loss],
            );
            hash.numbers(
                electric.into_iter().chain(magnetic).chain([medium.is_pec.into()]).chain(poles),
            );
            for pole in &medium.lorentz_poles {
                hash.numbers([pole.delta_permittivity, pole.frequency_hz, pole.damping_per_s]);
            }
            for pole in &medium.drude_poles {
                hash.numbers([pole.frequency_hz, pole.collisions_per_s]);
            }
        }
        for map in &self.maps {
            let ([planes, rows, _], mut is_hashed) =
                (map.shape(), vec![false; map.distinct_rows()]);
            for i in 0..planes {
                hash.words((0..rows).map(|j| map.row_id(i, j)));
                for j in 0..rows {
                    if !std::mem::replace(&mut is_hashed[map.row_id(i, j) as usize], true) {
                        hash.words(map.row(i, j).iter().copied());
                    }
                }
            }
        }
        for source in &self.sources {
            hash.text(&format!("{:?} {}", source.kind, source.axis));
            hash.counts(source.index.into_iter().chain([source.active.start, source.active.end]));
            hash.numbers(source.samples.iter().copied().chain([source.initial_voltage]));
        }
        for receiver in &self.receivers {
            hash.text(&receiver.name);
            let components = receiver.components.iter().map(|&component| component as usize);
            hash.counts(receiver.index.into_iter().chain(components));
        }
        // What a plain model lacks adds nothing, so that its shards of an earlier release still fit.
        let tracks = self
            .sources
            .iter()
            .map(|one| &one.track)
            .chain(self.receivers.iter().map(|one| &one.track));
        for track in tracks.filter(|track| !track.is_empty()) {
            hash.counts(track.as_flattened().iter().copied());
        }
        if plan.is_te || !self.stretching.terms.is_empty() {
            hash.text(&format!("{} {:?}", plan.is_te, self.stretching));
        }
        if let Some(series) = &self.series {
            serde_json::to_writer(std::io::BufWriter::new(&mut hash.0), &series.scene)
                .expect("a scene is plain data");
        }
        format!("{:x}", hash.0.finalize())
    }
}

struct Hash(Sha256);

impl Hash {
    /// Each list comes with its length, so that two cannot run together.
    fn bytes(&mut self, bytes: &[u8]) {
        self.0.update((bytes.len() as u64).to_le_bytes());
        self.0.update(bytes);
    }

    fn text(&mut self, text: &str) {
        self.bytes(text.as_bytes());
    }

    fn words(&mut self, words: impl IntoIterator<Item = u32>) {
        self.bytes(words.into_iter().map(u32::to_le_bytes).collect::<Vec<_>>().as_flattened());
    }

    fn counts(&mut self, counts: impl IntoIterator<Item = usize>) {
        self.words(counts.into_iter().map(|count| count as u32));
    }

    fn numbers(&mut self, numbers: impl IntoIterator<Item = f64>) {
        self.words(numbers.into_iter().map(|number| (number as f32).to_bits()));
    }
}
