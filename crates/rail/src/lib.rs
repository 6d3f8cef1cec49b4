//! Railway track.
