//! The eight families, their settings, and the grid of each.

use std::fmt;
use std::str::FromStr;

use echolith_core::require;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

const MAX_SIZE: usize = 100_000;

/// A kind of classifier.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "Settings describes each")]
pub enum Family {
    LogisticRegression,
    Perceptron,
    Knn,
    LinearSvc,
    DecisionTree,
    RandomForest,
    ExtraTrees,
    GradientBoosting,
}

/// How logistic regression is minimised.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Solver {
    /// Limited-memory BFGS.
    Lbfgs,
    /// Stochastic average gradient.
    Sag,
    /// Newton steps, each solved by conjugate gradients.
    NewtonCg,
}

/// What a split of a classification tree reduces.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Criterion {
    /// Gini impurity.
    Gini,
    /// Shannon entropy.
    Entropy,
}

/// How many features each split draws.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MaxFeatures {
    /// An older name for `Sqrt`.
    Auto,
    /// The square root of their number.
    Sqrt,
    /// The binary logarithm of their number.
    Log2,
}

/// A family with a value for each of its settings.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "family", rename_all = "snake_case")]
#[allow(missing_docs, reason = "the variants describe their fields")]
pub enum Settings {
    /// Multinomial. `c` weighs the loss against an L2 penalty.
    LogisticRegression { c: f64, solver: Solver },
    /// One against the rest. The weights shrink by `alpha` at each row.
    Perceptron { alpha: f64 },
    /// An equal vote of the nearest rows, by Euclidean distance.
    Knn { neighbours: usize },
    /// One against the rest. `c` weighs the squared hinge loss against an L2 penalty.
    LinearSvc { c: f64 },
    /// One tree, grown until its leaves are pure.
    DecisionTree { criterion: Criterion, max_features: MaxFeatures },
    /// Such trees, each on rows drawn with replacement.
    RandomForest { criterion: Criterion, max_features: MaxFeatures, trees: usize },
    /// Such trees on all rows, with one random threshold for each feature drawn.
    ExtraTrees { criterion: Criterion, max_features: MaxFeatures, trees: usize },
    /// Stages of regression trees of depth 3, one for each class, on the logistic loss.
    GradientBoosting { learning_rate: f64, stages: usize },
}

impl Family {
    /// All eight.
    pub const ALL: [Self; 8] = [
        Self::LogisticRegression,
        Self::Perceptron,
        Self::Knn,
        Self::LinearSvc,
        Self::DecisionTree,
        Self::RandomForest,
        Self::ExtraTrees,
        Self::GradientBoosting,
    ];

    /// The name in files and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::LogisticRegression => "logistic_regression",
            Self::Perceptron => "perceptron",
            Self::Knn => "knn",
            Self::LinearSvc => "linear_svc",
            Self::DecisionTree => "decision_tree",
            Self::RandomForest => "random_forest",
            Self::ExtraTrees => "extra_trees",
            Self::GradientBoosting => "gradient_boosting",
        }
    }

    /// The settings to search: Table I of "Machine Learning Based Obstacle Detection for Automatic
    /// Train Pairing".
    pub fn grid(self) -> Vec<Settings> {
        const C: [f64; 7] = [0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0];
        const SIZES: [usize; 5] = [16, 32, 64, 128, 256];
        let splits = [Criterion::Gini, Criterion::Entropy].into_iter().flat_map(|criterion| {
            [MaxFeatures::Auto, MaxFeatures::Sqrt, MaxFeatures::Log2].map(|max| (criterion, max))
        });
        let solvers = [Solver::Lbfgs, Solver::Sag, Solver::NewtonCg];
        match self {
            Self::LogisticRegression => {
                C.map(|c| solvers.map(|solver| Settings::LogisticRegression { c, solver })).concat()
            }
            Self::Perceptron => {
                [0.0001, 0.001, 0.01, 0.1, 1.0].map(|alpha| Settings::Perceptron { alpha }).into()
            }
            Self::Knn => (1..=30).map(|neighbours| Settings::Knn { neighbours }).collect(),
            Self::LinearSvc => C.map(|c| Settings::LinearSvc { c }).into(),
            Self::DecisionTree => splits
                .map(|(criterion, max_features)| Settings::DecisionTree { criterion, max_features })
                .collect(),
            Self::RandomForest => splits
                .flat_map(|(criterion, max_features)| {
                    SIZES.map(|trees| Settings::RandomForest { criterion, max_features, trees })
                })
                .collect(),
            Self::ExtraTrees => splits
                .flat_map(|(criterion, max_features)| {
                    SIZES.map(|trees| Settings::ExtraTrees { criterion, max_features, trees })
                })
                .collect(),
            Self::GradientBoosting => [0.2, 0.5, 0.8, 1.0]
                .map(|learning_rate| {
                    SIZES.map(|stages| Settings::GradientBoosting { learning_rate, stages })
                })
                .concat(),
        }
    }
}

impl FromStr for Family {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim().to_lowercase().replace(['-', ' '], "_");
        Self::ALL.into_iter().find(|family| family.name() == name).ok_or_else(|| {
            Error::Setting(format!("choose from {}", Self::ALL.map(Self::name).join(", ")).into())
        })
    }
}

impl MaxFeatures {
    pub(crate) fn of(self, features: usize) -> usize {
        match self {
            Self::Auto | Self::Sqrt => features.isqrt(),
            Self::Log2 => (features.ilog2() as usize).max(1),
        }
    }
}

impl Settings {
    /// The number of neighbours, trees or stages; 1 for the other families.
    pub(crate) fn size(mut self) -> usize {
        self.size_mut().map_or(1, |size| *size)
    }

    /// The same at another size. Settings that agree at one size can share a fit.
    pub(crate) fn resized(mut self, size: usize) -> Self {
        self.size_mut().into_iter().for_each(|own| *own = size);
        if let Self::DecisionTree { max_features, .. }
        | Self::RandomForest { max_features, .. }
        | Self::ExtraTrees { max_features, .. } = &mut self
            && *max_features == MaxFeatures::Auto
        {
            *max_features = MaxFeatures::Sqrt;
        }
        self
    }

    fn size_mut(&mut self) -> Option<&mut usize> {
        match self {
            Self::Knn { neighbours: size }
            | Self::RandomForest { trees: size, .. }
            | Self::ExtraTrees { trees: size, .. }
            | Self::GradientBoosting { stages: size, .. } => Some(size),
            _ => None,
        }
    }

    pub(crate) fn check(self) -> Result<()> {
        if let Self::LogisticRegression { c: value, .. }
        | Self::LinearSvc { c: value }
        | Self::Perceptron { alpha: value }
        | Self::GradientBoosting { learning_rate: value, .. } = self
        {
            require((1e-12..=1e12).contains(&value), &format!("{self}: must be 1e-12 to 1e12"))?;
        }
        require(
            (1..=MAX_SIZE).contains(&self.size()),
            &format!("{self}: must be 1 to {MAX_SIZE}"),
        )?;
        Ok(())
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match self {
            Self::LogisticRegression { c, solver } => format!("C {c}, {solver:?}"),
            Self::Perceptron { alpha } => format!("alpha {alpha}"),
            Self::Knn { neighbours } => format!("neighbours {neighbours}"),
            Self::LinearSvc { c } => format!("C {c}"),
            Self::DecisionTree { criterion, max_features } => {
                format!("{criterion:?}, {max_features:?}")
            }
            Self::RandomForest { criterion, max_features, trees }
            | Self::ExtraTrees { criterion, max_features, trees } => {
                format!("{criterion:?}, {max_features:?}, {trees} trees")
            }
            Self::GradientBoosting { learning_rate, stages } => {
                format!("rate {learning_rate}, {stages} stages")
            }
        })
    }
}
