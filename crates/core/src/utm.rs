//! The Universal Transverse Mercator projection of WGS 84, by Krüger's series to third order.

/// The third flattening of the ellipsoid.
const N: f64 = 1.0 / (2.0 * 298.257_223_563 - 1.0);
/// Metres per radian of the rectifying sphere, with the scale on the central meridian.
const RADIUS_M: f64 = 0.9996 * 6_378_137.0 / (1.0 + N) * (1.0 + N * N / 4.0);
const FORWARD: [f64; 3] = [
    N / 2.0 - 2.0 * N * N / 3.0 + 5.0 * N * N * N / 16.0,
    13.0 * N * N / 48.0 - 3.0 * N * N * N / 5.0,
    61.0 * N * N * N / 240.0,
];
const BACKWARD: [f64; 3] = [
    -(N / 2.0 - 2.0 * N * N / 3.0 + 37.0 * N * N * N / 96.0),
    -(N * N / 48.0 + N * N * N / 15.0),
    -17.0 * N * N * N / 480.0,
];
const TO_LATITUDE: [f64; 3] = [
    2.0 * N - 2.0 * N * N / 3.0 - 2.0 * N * N * N,
    7.0 * N * N / 3.0 - 8.0 * N * N * N / 5.0,
    56.0 * N * N * N / 15.0,
];

/// One UTM zone, in which degrees become metres to about a millimetre.
///
/// ```
/// let zone = echolith_core::Utm::around([46.4, 9.7]);
/// assert_eq!(zone.epsg(), 32632);
/// assert_eq!(zone.project([0.0, 9.0]), [500_000.0, 0.0]);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Utm {
    number: u32,
    is_south: bool,
}

impl Utm {
    /// The zone of a `[latitude, longitude]` in degrees.
    pub fn around([latitude, longitude]: [f64; 2]) -> Self {
        let number = (((longitude + 180.0).rem_euclid(360.0) / 6.0) as u32).min(59) + 1;
        Self { number, is_south: latitude < 0.0 }
    }

    /// The zone that an EPSG code names, if it is one.
    pub fn from_epsg(code: u32) -> Option<Self> {
        matches!(code, 32601..=32660 | 32701..=32760)
            .then_some(Self { number: code % 100, is_south: code > 32700 })
    }

    /// Its EPSG code.
    pub fn epsg(self) -> u32 {
        self.number + if self.is_south { 32700 } else { 32600 }
    }

    /// `[easting, northing]` in metres from `[latitude, longitude]` in degrees.
    pub fn project(self, [latitude, longitude]: [f64; 2]) -> [f64; 2] {
        let eccentricity = 2.0 * N.sqrt() / (1.0 + N);
        let sine = latitude.to_radians().sin();
        let conformal = (sine.atanh() - eccentricity * (eccentricity * sine).atanh()).sinh();
        let (east, north) = (longitude - self.meridian_deg()).to_radians().sin_cos();
        let sphere = [(east / conformal.hypot(1.0)).atanh(), conformal.atan2(north)];
        let ([x, y], origin) = (series(FORWARD, sphere), self.origin_m());
        [origin[0] + RADIUS_M * x, origin[1] + RADIUS_M * y]
    }

    /// The inverse of [`Self::project`].
    pub fn unproject(self, map_m: [f64; 2]) -> [f64; 2] {
        let plane = [0, 1].map(|axis| (map_m[axis] - self.origin_m()[axis]) / RADIUS_M);
        let [x, y] = series(BACKWARD, plane);
        let latitude = series(TO_LATITUDE, [0.0, (y.sin() / x.cosh()).asin()])[1];
        let longitude = self.meridian_deg() + x.sinh().atan2(y.cos()).to_degrees();
        [latitude.to_degrees(), (longitude + 180.0).rem_euclid(360.0) - 180.0]
    }

    fn meridian_deg(self) -> f64 {
        6.0 * f64::from(self.number) - 183.0
    }

    fn origin_m(self) -> [f64; 2] {
        [5e5, if self.is_south { 1e7 } else { 0.0 }]
    }
}

/// `z + Σ terms[j] sin 2(j + 1)z`, for `z = y + ix`.
fn series(terms: [f64; 3], [x, y]: [f64; 2]) -> [f64; 2] {
    [2.0, 4.0, 6.0].into_iter().zip(terms).fold([x, y], |[east, north], (order, term)| {
        let (sine, cosine) = (order * y).sin_cos();
        [east + term * cosine * (order * x).sinh(), north + term * sine * (order * x).cosh()]
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_proj_both_ways() {
        let cases = [
            ([46.41585, 9.7334], 32632, [556_361.851, 5_140_514.268]),
            ([-33.9, 18.42], 32734, [261_433.059, 6_245_934.716]),
            ([75.63, -35.99], 32625, [417_198.974, 8_395_993.633]),
        ];
        for (degrees, epsg, [east, north]) in cases {
            let zone = Utm::around(degrees);
            assert_eq!((zone.epsg(), Utm::from_epsg(epsg)), (epsg, Some(zone)));
            let [x, y] = zone.project(degrees);
            assert!((x - east).hypot(y - north) < 2e-3, "{x} {y}");
            let [latitude, longitude] = zone.unproject([east, north]);
            assert!((latitude - degrees[0]).hypot(longitude - degrees[1]) < 2e-8);
        }
    }
}
