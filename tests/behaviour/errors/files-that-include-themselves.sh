not_with bfd "can loop for ever"
compile_start
echo @loop.rsp >loop.rsp
fails ld -o exe start.o @loop.rsp
says loop.rsp
veld_only
echo 'INPUT(loop.ld)' >loop.ld
fails ld -o exe start.o loop.ld
says loop.ld
