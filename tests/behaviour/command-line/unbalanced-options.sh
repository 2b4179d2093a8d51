compile_start
for option in --pop-state --end-group --end-lib; do
    fails ld -o exe start.o "$option"
    veld_says "$option"
done
