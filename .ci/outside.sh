# Echolith as an outsider gets it. Sourced by `packages` and `install`, from the repository's root.

repository=$PWD
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT
version=$(cargo pkgid -p echolith | sed 's/.*[#@]//')
mapfile -t crates < <(sed -n 's/^name = "\(.*\)"/\1/p' crates/*/Cargo.toml | sort -u)

fail() {
    echo "$0: $*" >&2
    exit 1
}

# Packages every crate, and lets those packages stand in for the registry in `$outside/packaged`.
unpack() {
    cargo package --quiet --locked --allow-dirty --no-verify --target-dir "$outside/target" "${crates[@]/#/--package=}"
    mkdir -p "$outside/packaged/.cargo"
    echo '[patch.crates-io]' > "$outside/packaged/.cargo/config.toml"
    for crate in "${crates[@]}"; do
        tar -xzf "$outside/target/package/$crate-$version.crate" -C "$outside/packaged"
        [ "$crate" = echolith-cli ] ||
            echo "$crate.path = \"$crate-$version\"" >> "$outside/packaged/.cargo/config.toml"
    done
}

# A new crate in the folder $1 that depends on every library through the keys $2. Its programs are
# the examples on their front pages. With the command's features and indicatif, it shares its burn.
new_user() {
    mkdir -p "$1/src/bin"
    printf '[package]\nname = "user"\nedition = "2024"\n\n[dependencies]\nindicatif = "0.18"\nndarray = "0.17"\ntempfile = "3"\n' > "$1/Cargo.toml"
    for folder in "$repository"/crates/*/; do
        crate=$(sed -n '0,/^name/s/^name = "\(.*\)"/\1/p' "$folder/Cargo.toml")
        [ "$crate" != echolith-cli ] || continue
        features=$([ "$crate" != echolith ] || echo ', features = ["gpu", "slurm"]')
        echo "$crate = { $2$features }" >> "$1/Cargo.toml"
        example=$(sed -n '/^```rust/,/^```$/{/^```/!p}' "$folder/README.md")
        grep -q assert <<< "$example" || fail "the front page of $crate asserts nothing"
        grep -q '^fn main' <<< "$example" || example="fn main() { $example }"
        echo "$example" > "$1/src/bin/use-$crate.rs"
    done
}
