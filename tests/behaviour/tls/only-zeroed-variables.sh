# .tbss takes no address space: it neither moves later sections nor stretches RELRO.
compile value.c -fPIE <<<'__thread char zeroed[1 << 20]; int data = 42; int value(void) { return data++ + zeroed[sizeof zeroed - 1]; }'
compile_value_printer
link_c exe main.o value.o -Wl,-z,relro
prints 42 ./exe
holds "$(segment_field exe TLS file_size) == 0 && $(segment_field exe TLS memory_size) == 1 << 20"
holds "$(segment_field exe GNU_RELRO memory_size) < 1 << 19"
holds "$(section_field exe .data address) - $(section_field exe .tbss address) < 1 << 19"

# The template needs no bytes of the file, so its offset must stay valid when tools cut the file down.
if linker_is veld; then holds "$(section_field exe .tbss offset) < $(segment_field exe LOAD alignment)"; fi
silently strip exe
prints 42 ./exe
