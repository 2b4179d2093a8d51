compile_start
fails ld -o exe start.o -L. -lnowhere
says -lnowhere
veld_says 'cannot find -lnowhere'
fails ld -o exe start.o nowhere.o
says nowhere.o 'No such file'
fails ld -o exe start.o @nowhere.rsp
says nowhere.rsp
fails ld -o exe start.o --version-script=nowhere.map
says nowhere.map
mkdir folder
fails ld -o exe start.o folder
says folder
absent exe
