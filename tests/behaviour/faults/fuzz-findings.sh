# Each file in tests/fuzz/findings once crashed the target that its folder names, or made it hang.
veld_only
only_on x86_64
needs clang-22
# shellcheck source=../../fuzz/companions.sh
. "$ROOT/tests/fuzz/companions.sh"
for folder in "$ROOT"/tests/fuzz/findings/*; do
    succeeds timeout 60 "$BUILD/fuzz/replay" "${folder##*/}" "$folder"/*
done
