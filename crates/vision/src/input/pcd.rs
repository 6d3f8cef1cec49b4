//! The Point Cloud Library's PCD files.

use std::collections::HashMap;

type Points = Vec<[f64; 3]>;

/// The x, y and z of each point. The error is the cause.
pub fn parse(bytes: &[u8]) -> Result<Points, String> {
    let (mut header, mut rest) =
        (HashMap::new(), bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes));
    for line in rest.split_inclusive(|&byte| byte == b'\n').take(200) {
        rest = &rest[line.len()..];
        let line = String::from_utf8_lossy(line).to_lowercase();
        let mut words = line.split_whitespace().map(String::from);
        header.insert(words.next().unwrap_or_default(), words.collect::<Vec<_>>());
        if header.contains_key("data") {
            break;
        }
    }
    let words = |key: &str| {
        header.get(key).ok_or(format!("this is no PCD file: it has no line {}", key.to_uppercase()))
    };
    let numbers = |key: &str| -> Result<Vec<usize>, String> {
        let number = |word: &String| word.parse::<u32>().map(|number| number as usize);
        let numbers = words(key)?.iter().map(number).collect::<Result<_, _>>();
        numbers.map_err(|cause| format!("in the line {}: {cause}", key.to_uppercase()))
    };
    let (fields, sizes, total) = (words("fields")?, numbers("size")?, numbers("points")?);
    let counts =
        if header.contains_key("count") { numbers("count")? } else { vec![1; fields.len()] };
    if [sizes.len(), counts.len(), words("type")?.len()] != [fields.len(); 3]
        || sizes.iter().any(|&size| size > 8)
    {
        return Err("the lines FIELDS, SIZE, TYPE and COUNT disagree".into());
    }
    let field = |name: &str| {
        let is_float = |&at: &usize| {
            header["type"][at] == "f" && [4, 8].contains(&sizes[at]) && counts[at] == 1
        };
        fields
            .iter()
            .position(|field| field == name)
            .filter(is_float)
            .ok_or(format!("there is no float field {name}"))
    };
    let xyz = [field("x")?, field("y")?, field("z")?];
    let points = match words("data")?.join(" ").as_str() {
        "ascii" => from_text(rest, xyz.map(|field| counts[..field].iter().sum()))?,
        "binary" => {
            let offset =
                |field: usize| -> usize { (0..field).map(|at| sizes[at] * counts[at]).sum() };
            let places = xyz.map(|field| offset(field)..offset(field + 1));
            let records = rest.chunks_exact(offset(fields.len())).take(total.iter().sum());
            records.map(|record| places.clone().map(|place| float(&record[place]))).collect()
        }
        other => return Err(format!("DATA {other} is not read; save it as ascii or binary")),
    };
    match total == [points.len()] {
        true => Ok(points),
        false => Err(format!("it holds {} points, which is not what POINTS says", points.len())),
    }
}

fn float(bytes: &[u8]) -> f64 {
    match *bytes {
        [a, b, c, d] => f32::from_le_bytes([a, b, c, d]).into(),
        _ => bytes.try_into().map_or(f64::NAN, f64::from_le_bytes),
    }
}

fn from_text(bytes: &[u8], columns: [usize; 3]) -> Result<Points, String> {
    let point = |(index, line): (usize, &str)| {
        let value = |axis: usize| line.split_whitespace().nth(columns[axis])?.parse().ok();
        let point = || Some([value(0)?, value(1)?, value(2)?]);
        point().ok_or_else(|| format!("point {} lacks a number for x, y or z", index + 1))
    };
    String::from_utf8_lossy(bytes)
        .lines()
        .filter(|line| !line.trim().is_empty())
        .enumerate()
        .map(point)
        .collect()
}
