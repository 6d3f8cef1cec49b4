//! Who may ask. Other users of the machine lack the token, and other sites also fail the host or the origin.

use std::sync::Mutex;

use subtle::ConstantTimeEq;

use crate::failure::refusal;
use crate::lock;

pub struct Guard {
    port: u16,
    token: String,
    /// Stands for the token once. A browser's arguments can be read by any user of the machine.
    ticket: Mutex<Option<String>>,
}

#[derive(Debug, PartialEq)]
pub enum Admission<'a> {
    /// With the rest of its path.
    Admitted(&'a str),
    /// To the page.
    Redirected,
    Refused,
}

fn secret() -> echolith::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(|cause| refusal(format!("the system gives no random numbers: {cause}")))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

impl Guard {
    pub fn new(port: u16) -> echolith::Result<Self> {
        Ok(Self { port, token: secret()?, ticket: Mutex::new(None) })
    }

    /// The token is in the path, since a cookie would go to every port of the machine.
    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}{}", self.port, self.path())
    }

    pub fn path(&self) -> String {
        format!("/{}/", self.token)
    }

    pub fn one_time_address(&self) -> echolith::Result<String> {
        Ok(format!("http://127.0.0.1:{}/{}", self.port, lock(&self.ticket).insert(secret()?)))
    }

    pub fn admit<'a>(
        &self,
        url: &'a str,
        host: Option<&str>,
        origin: Option<&str>,
    ) -> Admission<'a> {
        let is_own = |host: &&str| {
            let (name, port) = host.split_once(':').unwrap_or((host, "80"));
            matches!(name, "127.0.0.1" | "localhost") && port.parse() == Ok(self.port)
        };
        let Some(host) = host.filter(is_own) else { return Admission::Refused };
        if origin.is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
            return Admission::Refused;
        }
        let path = url.split('?').next().unwrap_or_default().trim_start_matches('/');
        let (first, rest) = path.split_once('/').map_or((path, None), |(a, b)| (a, Some(b)));
        let is = |secret: &str| bool::from(secret.as_bytes().ct_eq(first.as_bytes()));
        if is(&self.token) {
            rest.map_or(Admission::Redirected, Admission::Admitted)
        } else if lock(&self.ticket).take_if(|ticket| is(ticket)).is_some() {
            Admission::Redirected
        } else {
            Admission::Refused
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ticket_admits_once() {
        let guard = Guard::new(8000).unwrap();
        let address = guard.one_time_address().unwrap();
        let url = address.strip_prefix("http://127.0.0.1:8000").unwrap();
        let ask = || guard.admit(url, Some("127.0.0.1:8000"), None);
        assert_eq!([ask(), ask()], [Admission::Redirected, Admission::Refused]);
    }
}
