# tags: threaded slow
only_on x86_64
needs rustc
cat >helper.rs <<'EOF'
thread_local!(pub static BASE: std::cell::Cell<u32> = std::cell::Cell::new(40));
pub fn give_up() { panic!("expected") }
EOF
cat >main.rs <<'EOF'
fn main() {
    helper::BASE.set(1);
    let fresh = std::thread::spawn(|| helper::BASE.get()).join().unwrap();
    let unwound = std::panic::catch_unwind(helper::give_up).is_err();
    let traced = std::backtrace::Backtrace::force_capture().to_string().contains("main.rs:5");
    println!("{} {unwound} {traced}", fresh + helper::BASE.get());
}
EOF
rust -g --crate-type=rlib helper.rs
link_with rust exe -g main.rs --extern helper=libhelper.rlib
prints '41 true true' ./exe
link_with rust exe -C strip=symbols -C target-feature=+crt-static main.rs --extern helper=libhelper.rlib
prints '41 true false' ./exe
