//! Headers of `key: value` lines, however they were saved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::input::Input;

/// The trimmed lines that are not empty, whatever ends them.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty())
}

/// A finite number with a decimal point or comma. `1,250` could be either of two, and is refused.
pub(crate) fn number(text: &str) -> Option<f64> {
    let text = text.trim();
    let could_be_thousands = text.split_once(',').is_some_and(|(whole, fraction)| {
        let whole = whole.trim_start_matches('-');
        (1..=3).contains(&whole.len()) && !whole.starts_with('0') && fraction.len() == 3
    });
    let value = text.replacen(',', ".", 1).parse().ok();
    value.filter(|value: &f64| value.is_finite() && !could_be_thousands)
}

pub(crate) struct Header {
    pub path: PathBuf,
    /// Keys are in upper case, with single spaces.
    pub values: BTreeMap<String, String>,
    /// The lines that have no key.
    pub remarks: Vec<String>,
    /// The file as it stands.
    pub whole: String,
    /// Keys that stand twice with different values.
    conflicts: Vec<String>,
}

impl Header {
    pub fn read(input: &mut Input, path: &Path, separator: char) -> Result<Self> {
        let text = input.text(path)?;
        let mut header = Self {
            whole: text.clone(),
            path: path.into(),
            values: BTreeMap::new(),
            remarks: Vec::new(),
            conflicts: Vec::new(),
        };
        for line in lines(&text) {
            let Some((key, value)) = line.split_once(separator) else {
                header.remarks.push(line.into());
                continue;
            };
            let key = key.split_whitespace().collect::<Vec<_>>().join(" ").to_uppercase();
            let earlier = header.values.insert(key.clone(), value.trim().into());
            if earlier.is_some_and(|earlier| earlier != value.trim()) {
                header.conflicts.push(key);
            }
        }
        Ok(header)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.values.get(key).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// A value that may be absent, but is a number where it stands.
    pub fn number(&self, key: &str) -> Result<Option<f64>> {
        if self.conflicts.iter().any(|conflict| conflict == key) {
            return Err(self.invalid(format!("{key} stands twice, with different values")));
        }
        let parse = |text| {
            number(text).ok_or_else(|| {
                self.invalid(format!(
                    "{key} is {text:?}; write a plain number, with a decimal point"
                ))
            })
        };
        self.text(key).map(parse).transpose()
    }

    /// A value that no result depends on, so that a garbled one counts as absent.
    pub fn hint(&self, key: &str) -> Option<f64> {
        self.number(key).ok().flatten()
    }

    pub fn positive(&self, key: &str) -> Result<f64> {
        match self.number(key)? {
            Some(value) if value > 0.0 => Ok(value),
            Some(value) => Err(self.invalid(format!("{key} is {value}, but must be above 0"))),
            None => Err(self.invalid(format!("the key {key} is missing"))),
        }
    }

    pub fn count(&self, key: &str) -> Result<usize> {
        let value = self.positive(key)?;
        if value.fract() != 0.0 {
            return Err(self.invalid(format!("{key} is {value}, but must be a whole number")));
        }
        Ok(value as usize)
    }

    pub fn invalid(&self, cause: String) -> Error {
        Error::file(&self.path, cause)
    }

    /// Everything in the header, to keep with the survey.
    pub fn into_values(mut self) -> BTreeMap<String, String> {
        if !self.remarks.is_empty() {
            self.values.insert("remarks".into(), self.remarks.join("\n"));
        }
        self.values
    }
}
