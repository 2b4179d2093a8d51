# tags: threaded
veld_only
order=(7 3 9 1 5 8 2 6)
objects=()
for number in "${order[@]}"; do
    compile "part$number.s" <<<$'.data\n'".dc.a missing_$number"
    objects+=("part$number.o")
done
for threads in 1 2 16; do
    fails ld -o out -shared -z defs "--threads=$threads" "${objects[@]}"
    same "${order[*]}" "$(sed -n 's/.*undefined symbol: missing_//p' messages | xargs)"
done
