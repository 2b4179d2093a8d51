compile_start
umask 027
link_direct exe start.o
same 750 "$(stat -c %a exe)"
umask 002
link_direct exe start.o
same 775 "$(stat -c %a exe)"
