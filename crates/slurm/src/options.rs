//! Those of the user's options for `sbatch` that bear on what Echolith does.

/// The last value of an option, however `sbatch` lets it be spelt.
pub(super) fn value<'a>(options: &'a [String], long: &str, short: Option<&str>) -> Option<&'a str> {
    let own = |(index, option): (usize, &'a String)| {
        let next = || options.get(index + 1).map(String::as_str);
        let attached = short.and_then(|short| option.strip_prefix(short));
        match option.strip_prefix(long).or(attached)? {
            "" => next(),
            rest if attached.is_some() => Some(rest.trim()),
            rest => rest.strip_prefix(['=', ' ']),
        }
    };
    options.iter().enumerate().filter_map(own).next_back()
}

/// The options without `--array`, since Echolith chooses the tasks.
pub(super) fn without_array(options: &[String]) -> impl Iterator<Item = String> {
    let is_array = |index: usize| {
        let is_bare = |option: &String| option == "--array" || option == "-a";
        options[index].starts_with("--array")
            || options[index].starts_with("-a")
            || (index > 0 && is_bare(&options[index - 1]))
    };
    (0..options.len()).filter(move |&index| !is_array(index)).map(|index| options[index].clone())
}

/// How many tasks may run at once, as `%2`; or nothing.
pub(super) fn throttle(options: &[String]) -> &str {
    value(options, "--array", Some("-a"))
        .and_then(|tasks| tasks.get(tasks.find('%')?..))
        .unwrap_or_default()
}

/// What `--mem` allows a task; `None` if that is all of a node's.
pub(super) fn memory_bytes(options: &[String]) -> Option<u64> {
    let size = value(options, "--mem", None)?.to_uppercase();
    let (digits, unit) =
        size.split_at(size.find(|c: char| !c.is_ascii_digit()).unwrap_or(size.len()));
    let power = "KMGT".find(unit.chars().next().unwrap_or('M'))? as u32 + 1;
    digits.parse::<u64>().ok().filter(|&count| count > 0)?.checked_mul(1024u64.pow(power))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> Vec<String> {
        text.split(' ').map(String::from).collect()
    }

    #[test]
    fn every_spelling_gives_the_same_value() {
        for text in [
            "--array=0-7%2 --mem=2G",
            "--array 0-7%2 --mem 2048",
            "-a0-7%2 --mem=2gb",
            "-a %2 --mem=2097152K",
        ] {
            let options = words(&format!("--mem=1 {text} --mem-per-gpu=5"));
            assert_eq!(
                (throttle(&options), memory_bytes(&options)),
                ("%2", Some(2 << 30)),
                "{text}"
            );
            assert!(without_array(&options).all(|option| !option.contains('%')));
        }
        assert_eq!((throttle(&words("--array=0-7")), memory_bytes(&words("--mem=0"))), ("", None));
    }
}
