//! The words after a command's colon.

use std::fmt::Display;
use std::str::FromStr;

use super::lines::Line;
use crate::error::{Error, Result};
use crate::{Axis, Block, Fill, Point, Time};

pub(super) struct Values<'a> {
    line: &'a Line,
    usage: &'static str,
    words: std::vec::IntoIter<&'a str>,
    /// `inf` has a meaning only in a 2D model.
    pub flat: Option<Flat>,
}

/// The domain of a 2D model.
#[derive(Clone, Copy)]
pub(super) struct Flat {
    pub domain_m: [f64; 3],
    pub thin_axis: usize,
    /// Where the fields are along that axis.
    pub plane_m: f64,
}

/// What a coordinate is, which decides what `inf` stands for.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Point,
    Lower,
    Upper,
}

impl<'a> Values<'a> {
    pub fn new(line: &'a Line, usage: &'static str) -> Self {
        let words = line.rest.split_whitespace().collect::<Vec<_>>().into_iter();
        Self { line, usage, words, flat: None }
    }

    pub fn wrong(&self, cause: impl Display) -> Error {
        self.line.origin.invalid(format!("{cause}; write `#{}: {}`", self.line.command, self.usage))
    }

    pub fn left(&self) -> &[&'a str] {
        self.words.as_slice()
    }

    pub fn rest(&mut self) -> Vec<String> {
        self.words.by_ref().map(String::from).collect()
    }

    pub fn finish(&self) -> Result<()> {
        self.left()
            .first()
            .map_or(Ok(()), |word| Err(self.wrong(format!("{word} is one value too many"))))
    }

    pub fn word(&mut self) -> Result<&'a str> {
        self.words.next().ok_or_else(|| self.wrong("values are missing"))
    }

    pub fn name(&mut self) -> Result<String> {
        self.word().map(String::from)
    }

    /// `read`, unless the line has ended.
    pub fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        (!self.left().is_empty()).then(|| read(self)).transpose()
    }

    pub fn whole<T: FromStr>(&mut self) -> Result<T> {
        let word = self.word()?;
        word.parse().map_err(|_| self.wrong(format!("{word} is not a whole number from 0")))
    }

    pub fn number(&mut self) -> Result<f64> {
        let word = self.word()?;
        let number = word.parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| self.wrong(format!("{word} is not a finite number")))
    }

    pub fn numbers<const N: usize>(&mut self) -> Result<[f64; N]> {
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = self.number()?;
        }
        Ok(numbers)
    }

    /// Takes the next word if it is `word`.
    pub fn accept(&mut self, word: &str) -> bool {
        self.left().first().is_some_and(|next| next.eq_ignore_ascii_case(word))
            && self.words.next().is_some()
    }

    pub fn coordinate(&mut self, axis: usize, role: Role) -> Result<f64> {
        let Some(Flat { domain_m, thin_axis, plane_m }) = self.flat else { return self.number() };
        let is_high = self.accept("inf") || self.accept("+inf");
        if !is_high && !self.accept("-inf") {
            return self.number();
        }
        Ok(match role {
            Role::Point if axis == thin_axis => plane_m,
            Role::Point if is_high => domain_m[axis],
            Role::Upper => domain_m[axis],
            Role::Point | Role::Lower => 0.0,
        })
    }

    fn coordinates(&mut self, role: Role) -> Result<Point> {
        Ok([self.coordinate(0, role)?, self.coordinate(1, role)?, self.coordinate(2, role)?])
    }

    pub fn point(&mut self) -> Result<Point> {
        self.coordinates(Role::Point)
    }

    pub fn lower(&mut self) -> Result<Point> {
        self.coordinates(Role::Lower)
    }

    pub fn upper(&mut self) -> Result<Point> {
        self.coordinates(Role::Upper)
    }

    pub fn block(&mut self) -> Result<Block> {
        Ok(Block { lower_m: self.lower()?, upper_m: self.upper()?, step_m: self.upper()? })
    }

    pub fn choice<T: Copy>(&mut self, all: &[T], name: impl Fn(T) -> String) -> Result<T> {
        let word = self.word()?;
        all.iter().copied().find(|&one| name(one).eq_ignore_ascii_case(word)).ok_or_else(|| {
            let names: Vec<String> = all.iter().map(|&one| name(one)).collect();
            self.wrong(format!("{word} is not one of {}", names.join(", ")))
        })
    }

    pub fn axis(&mut self) -> Result<Axis> {
        self.choice(&Axis::ALL, |axis| axis.to_string())
    }

    pub fn switch(&mut self) -> Result<bool> {
        self.choice(&[true, false], |on| if on { "y" } else { "n" }.into())
    }

    pub fn time(&mut self) -> Result<Time> {
        match self.left().first().map(|word| word.parse::<usize>()) {
            Some(Ok(_)) => self.whole().map(Time::Iterations),
            _ => self.number().map(Time::Seconds),
        }
    }

    pub fn fill(&mut self) -> Result<Fill> {
        let is_switch = |word: &str| matches!(word, "y" | "n" | "Y" | "N");
        let is_single = self.left().len() < 3 || is_switch(self.left()[1]);
        let is_sided =
            self.line.command == "plate" && self.left().len() == 2 && !is_switch(self.left()[1]);
        let materials = (0..if is_sided {
            2
        } else if is_single {
            1
        } else {
            3
        })
            .map(|_| self.name());
        Ok(Fill {
            materials: materials.collect::<Result<_>>()?,
            smooth: self.optional(Self::switch)?.unwrap_or(true),
            tag: self.optional(Self::name)?,
        })
    }
}
