veld_only
compile use.s <<<$'.data\n.dc.a _ZN5shape4area17h0123456789abcdefE, _RNvC5shape9perimeter'
fails ld -o out -shared -z defs use.o
says shape::area ::perimeter
