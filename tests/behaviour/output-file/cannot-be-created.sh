compile_start
fails ld -o nowhere/exe start.o
says nowhere/exe
mkdir folder
fails ld -o folder start.o
says folder
