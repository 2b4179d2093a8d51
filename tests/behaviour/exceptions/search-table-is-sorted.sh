# Functions are laid out in another order than their frame descriptions.
# tags: threaded
{
    echo 'void f0() { throw 42; }'
    sections=(.text.unlikely .text.hot .text custom_code .text.startup)
    for i in {1..100}; do
        echo "[[gnu::section(\"${sections[i % 5]}\")]] void f$i() { f$((i - 1))(); }"
    done
    echo 'extern "C" int value() { try { f100(); } catch (int thrown) { return thrown; } return 0; }'
} | compile value.cc -fPIE
compile_value_printer
link_cxx exe main.o value.o
prints 42 ./exe
has GNU_EH_FRAME readelf -l exe
link_cxx exe main.o value.o -Wl,--no-eh-frame-hdr
lacks GNU_EH_FRAME readelf -l exe
link_cxx exe main.o value.o -Wl,--no-eh-frame-hdr,--eh-frame-hdr
has GNU_EH_FRAME readelf -l exe
