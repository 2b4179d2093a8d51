# Every fact in api.txt has been released, so it must hold for good. What the header gains is added there.
needs clang-22
"$PYTHON" "$ROOT/tests/structure/api.py" "$ROOT/include/veld/veld.h" | sort >present
sort "$ROOT/tests/structure/api.txt" >recorded
has '^function veld_link:' cat present
broken=$(comm -13 present recorded) added=$(comm -23 present recorded)
[[ -z $broken ]] || fail "callers rely on these, which no longer hold:"$'\n'"$broken"
[[ -z $added ]] || fail "add these lines to tests/structure/api.txt:"$'\n'"$added"
