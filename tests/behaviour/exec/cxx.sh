# C++ under veld exec: streams, exceptions through the library and other objects, and its thread-locals.
veld_only
only_on x86_64
compile passer.c <<<'int pass(int (*function)(void)) { return function() + 1; }'
compile main.cc -fPIE <<'END'
#include <mutex>
#include <ostream>
#include <stdexcept>
namespace std { extern ostream cout; static ios_base::Init streams; }
extern "C" int pass(int (*)());
struct Loud { const char *name; ~Loud() { std::cout << '~' << name << ' '; } };
Loud global{"global"};
thread_local Loud local{"local"};
int main() {
    std::once_flag once;
    std::call_once(once, [] { std::cout << local.name << ' '; });
    try {
        pass([] { Loud unwound{"unwound"}; return int(std::string("a").at(5)); });
    } catch (const std::out_of_range &) {
        std::cout << "caught ";
    }
}
END
prints 'local ~unwound caught ~local ~global ' "$LINKER" exec --cxx main.o passer.o
# A sanitizer brings the C++ library into the process.
is_sanitized && exit
fails "$LINKER" exec main.o passer.o
says 'undefined symbol: std::'
