//! HDF5 files as text. Their checksums would stop a changed byte before it reached our own checks.
//!
//! A line is a path, a kind and values, parted by tabs. A dataset of numbers has its shape for a
//! kind, and its values repeat to fill that.

use std::collections::BTreeMap;
use std::fmt::Write;

use hdf5_pure::{AttrValue, File, FileBuilder, Group, GroupBuilder};

const MAX_VALUES: u64 = 20_000;
const MAX_DEPTH: usize = 6;

pub fn from_hdf5(bytes: Vec<u8>) -> String {
    let (file, mut text) = (File::from_bytes(bytes).unwrap(), String::new());
    list(&file, &file.root(), "", &mut text);
    text
}

fn list(file: &File, group: &Group, place: &str, text: &mut String) {
    let mut line = |name: &str, kind: &str, values: Vec<String>| {
        writeln!(text, "{place}{name}\t{kind}\t{}", values.join("\t")).unwrap();
    };
    fn words<T: std::fmt::Debug>(values: Vec<T>) -> Vec<String> {
        values.iter().take(48).map(|value| format!("{value:?}")).collect()
    }
    for (name, value) in BTreeMap::from_iter(group.attrs().unwrap()) {
        match (value.as_str(), value.to_i64s(), value.to_f64s()) {
            (Some(value), ..) => line(&name, "@text", vec![value.into()]),
            (_, Some(values), _) => line(&name, "@whole", words(values)),
            (.., values) => line(&name, "@real", words(values.unwrap_or_default())),
        }
    }
    for name in group.datasets().unwrap() {
        let dataset = file.dataset(&format!("{place}{name}")).unwrap();
        let shape = words(dataset.shape().unwrap()).join(" ");
        match dataset.read_string() {
            Ok(values) => line(&name, "text", values),
            Err(_) => line(&name, &shape, words(dataset.read_f64().unwrap())),
        }
    }
    for name in group.groups().unwrap() {
        let place = format!("{place}{name}");
        list(file, &file.group(&place).unwrap(), &format!("{place}/"), text);
    }
}

#[derive(Default)]
struct Node<'a> {
    leaves: BTreeMap<&'a str, (&'a str, Vec<&'a str>)>,
    groups: BTreeMap<&'a str, Node<'a>>,
}

/// A file and a group are built alike, but share no trait.
macro_rules! fill {
    ($builder:expr, $node:expr) => {
        for (name, (kind, words)) in &$node.leaves {
            let numbers: Vec<f64> = words.iter().flat_map(|word| word.parse()).collect();
            let whole = |values: &[f64]| Vec::from_iter(values.iter().map(|&value| value as i64));
            match *kind {
                "@text" => _ = $builder.set_attr(name, AttrValue::VarLenString(words.concat())),
                "@whole" => _ = $builder.set_attr(name, AttrValue::I64Array(whole(&numbers))),
                "@real" => _ = $builder.set_attr(name, AttrValue::F64Array(numbers)),
                "text" => _ = $builder.create_dataset(name).with_vlen_strings(words),
                shape => {
                    let shape: Vec<u64> = shape.split(' ').flat_map(str::parse).collect();
                    let count = shape.iter().try_fold(1u64, |count, &n| count.checked_mul(n))?;
                    let values = numbers.into_iter().cycle().take(count.min(MAX_VALUES) as usize);
                    let values =
                        Some(Vec::from_iter(values)).filter(|all| all.len() as u64 == count)?;
                    let dataset = $builder.create_dataset(name);
                    match words.iter().all(|word| word.ends_with(".0")) {
                        true => dataset.with_i64_data(&whole(&values)).with_shape(&shape),
                        false => dataset.with_f64_data(&values).with_shape(&shape),
                    };
                }
            }
        }
        for (name, node) in &$node.groups {
            let mut group = $builder.create_group(name);
            fill_group(&mut group, node)?;
            $builder.add_group(group.finish());
        }
    };
}

fn fill_group(builder: &mut GroupBuilder, node: &Node) -> Option<()> {
    fill!(builder, node);
    Some(())
}

pub fn to_hdf5(text: &str) -> Option<Vec<u8>> {
    let mut root = Node::default();
    for line in text.lines() {
        let mut words = line.split('\t');
        let (Some(path), Some(kind)) = (words.next(), words.next()) else { continue };
        let mut names = Vec::from_iter(path.split('/').take(MAX_DEPTH));
        let name = names.pop()?;
        let node = names.iter().fold(&mut root, |node, name| node.groups.entry(name).or_default());
        node.leaves.insert(name, (kind, words.collect()));
    }
    let mut file = FileBuilder::new();
    fill!(file, root);
    file.finish().ok()
}
