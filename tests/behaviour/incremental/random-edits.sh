# A quick run of the random-edit proof, on one program of each dynamic kind. A short run may have more fallbacks.
# tags: slow
only_on x86_64 aarch64
veld_only
"$PYTHON" "$ROOT/scripts/prove-relink" --veld "$LINKER" --target "$TARGET" --edits 60 --per-program 20 --modules 5 --variants 3 --fallbacks 15
