veld_only
printf '#!/bin/sh\necho "asked about $*"\n' >advise
chmod +x advise
compile start.c <<<'void absent(void); void _start(void) { absent(); }'
fails ld -o exe start.o --error-handling-script=./advise
says 'undefined symbol: absent' 'asked about undefined-symbol absent'
PATH=$PWD:$PATH fails ld -o exe start.o '-lno such' --error-handling-script=advise
says 'asked about missing-lib no such'
fails ld -o exe start.o --error-handling-script=./gone
says 'undefined symbol: absent' 'cannot run ./gone'
silently ld -o exe start.o --defsym=absent=_start --error-handling-script=./advise
