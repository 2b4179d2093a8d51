# The compiler reads the library's .rustc section and then loads it.
# tags: slow
only_on x86_64
needs rustc
cat >answer.rs <<'EOF'
use proc_macro::TokenStream;
#[proc_macro]
pub fn answer(_: TokenStream) -> TokenStream { "42".parse().unwrap() }
EOF
link_with rust libanswer.so --crate-type=proc-macro --extern proc_macro answer.rs
echo 'fn main() { println!("{}", answer::answer!()); }' >main.rs
link_with rust exe main.rs --extern answer=libanswer.so
prints 42 ./exe
