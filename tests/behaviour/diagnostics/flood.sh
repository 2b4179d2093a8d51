# tags: threaded
# A hundred thousand undefined symbols give twenty errors, the same ones at any thread count.
veld_only
for part in 1 2; do
    seq -f ".dc.a missing_${part}_%.0f" 50000 | cat <(echo .data) - | compile part$part.s
done
fails ld -e 0 part1.o part2.o --threads=1
same 20 "$(grep -c 'undefined symbol' messages)"
says '99980 more not shown'
mv messages expected
fails ld -e 0 part1.o part2.o --threads=4
same_bytes expected messages
