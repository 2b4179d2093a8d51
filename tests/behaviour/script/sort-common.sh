compile_start
compile commons.s <<<'.comm c_two,2,2; .comm c_eight,8,8; .comm c_one,1,1; .comm c_four,4,4'
order() {
    link_direct exe start.o commons.o "$1"
    nm -n exe | awk '$3 ~ /^c_/ { print $3 }' | xargs
}
same 'c_eight c_four c_two c_one' "$(order --sort-common)"
same 'c_one c_two c_four c_eight' "$(order --sort-common=ascending)"
