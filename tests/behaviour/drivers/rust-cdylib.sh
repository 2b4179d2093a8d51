only_on x86_64
needs rustc
echo '#[no_mangle] pub extern "C" fn value() -> i32 { vec![40, 2].iter().sum() }' >value.rs
link_with rust libvalue.so --crate-type=cdylib -C strip=debuginfo value.rs
same value "$(exported_symbols libvalue.so)"
compile_value_printer
link_c exe main.o -L. -lvalue
prints 42 ./exe
