# cargo deletes the output before each link and gives it a second name afterwards, and rustc renames its objects.
# tags: slow
needs cargo rustc
only_on x86_64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
mkdir src logging
printf '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n[workspace]\n' >Cargo.toml
# rustc hides what a successful link prints.
cat >logging/ld <<EOF
#!/bin/sh
exec "$LINKER_DIR/ld" "\$@" 2>"$PWD/messages"
EOF
chmod +x logging/ld
flags=("-Clink-arg=-B$PWD/logging" '-Clink-arg=-Wl,--incremental,--incremental-explain')
if [[ $(rustc -C help) == *linker-features* ]]; then flags+=(-Clinker-features=-lld); fi
CARGO_ENCODED_RUSTFLAGS=$(IFS=$'\x1f' && echo "${flags[*]}")
export CARGO_ENCODED_RUSTFLAGS CARGO_TARGET_DIR=target CARGO_INCREMENTAL=1

# builds NOTE-REGEX EXPECTED
builds() {
    cargo build --offline --quiet || fail "$(<messages)"
    noted "$1"
    prints "$2" target/debug/app
    rm messages
}
echo 'pub fn value() -> u32 { 1 }' >src/lib.rs
echo 'fn main() { println!("{}", app::value()); }' >src/main.rs
builds 'full link' 1
assert_linker target/debug/app

echo 'fn main() { println!("value {}", app::value() + 1); }' >src/main.rs
builds "$PATCHED" 'value 2'
echo 'pub fn value() -> u32 { vec![1, 2].pop().unwrap() }' >src/lib.rs
builds "$PATCHED" 'value 3'
cat >src/main.rs <<'EOF'
fn main() {
    let unwound = std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(0))).is_err();
    let traced = std::backtrace::Backtrace::force_capture().to_string().contains("main.rs:3");
    println!("{} {unwound} {traced}", app::value());
}
EOF
builds "$PATCHED" '2 true true'
