//! The network's layers on the CPU, where burn's general operations are several times slower.
//! Each gives `None` on another device. Tensors are `[batch, row, column, channel]`.

use burn::tensor::Tensor;
pub use echolith_neural::layers::{enlarge, unit};
use echolith_neural::{Operand, Values, record};

/// Joins the channels of several tensors.
pub fn join<const N: usize>(parts: &[Tensor<4>; N]) -> Option<Tensor<4>> {
    let operands: Vec<Operand> = parts.iter().map(Operand::of).collect::<Option<_>>()?;
    let (widths, [batch, rows, columns, _]) =
        (parts.each_ref().map(|part| part.dims()[3]), parts[0].dims());
    let (pixels, channels) = (batch * rows * columns, widths.iter().sum());
    let sources: Vec<&[f32]> = operands.iter().map(|operand| &*operand.values).collect();
    let mut joined = Vec::with_capacity(pixels * channels);
    for pixel in 0..pixels {
        for (source, width) in sources.iter().zip(widths) {
            joined.extend_from_slice(&source[pixel * width..][..width]);
        }
    }
    let joined = Values::new(joined, [batch, rows, columns, channels]);
    Some(record(<[Operand; N]>::try_from(operands).ok()?, joined, move |gradient, _| {
        let mut parts = widths.map(|width| Vec::with_capacity(pixels * width));
        let mut rest = gradient.as_slice();
        while !rest.is_empty() {
            for (part, width) in parts.iter_mut().zip(widths) {
                part.extend_from_slice(&rest[..width]);
                rest = &rest[width..];
            }
        }
        parts
    }))
}

/// The greatest value within `reach` pixels along both axes.
pub fn pool(input: &Tensor<4>, reach: usize) -> Option<Tensor<4>> {
    let (x, shape @ [_, rows, columns, channels]) = (Operand::of(input)?, input.dims());
    let mut values = x.values.to_vec();
    let mut origins: Vec<u32> = (0..values.len() as u32).collect();
    for (count, step) in [(columns, channels), (rows, columns * channels)] {
        let (old_values, old_origins) = (values.clone(), origins.clone());
        let lines = values.chunks_exact_mut(step).zip(origins.chunks_exact_mut(step));
        for (line, (values, origins)) in lines.enumerate() {
            let place = line % count;
            for other in line - place.min(reach)..=line + reach.min(count - 1 - place) {
                let rivals = old_values[other * step..].iter().zip(&old_origins[other * step..]);
                for ((value, origin), (&rival, &from)) in
                    values.iter_mut().zip(&mut *origins).zip(rivals)
                {
                    (*value, *origin) =
                        if rival > *value { (rival, from) } else { (*value, *origin) };
                }
            }
        }
    }
    Some(record([x], Values::new(values, shape), move |gradient, _| {
        let mut sums = vec![0.0; gradient.len()];
        origins.iter().zip(gradient).for_each(|(&origin, part)| sums[origin as usize] += part);
        [sums]
    }))
}
