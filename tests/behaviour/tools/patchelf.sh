needs patchelf
folder=$PWD/$(printf 'long%.0s' {1..50})
mkdir "$folder"
shared "$folder/libvalue.so" <<<'int value(void) { return 42; }'
silently patchelf --set-rpath "$folder:$folder" "$folder/libvalue.so"
compile_value_printer
for kind in -pie -no-pie; do
    link_c exe "$kind" main.o -L "$folder" -lvalue
    strip -o stripped exe
    for file in exe stripped; do
        interpreter=$(patchelf --print-interpreter "$file")
        silently patchelf --set-rpath "$folder" "$file"
        silently patchelf --set-interpreter "$(printf '/.%.0s' {1..50})$interpreter" "$file"
        prints 42 "./$file"
    done
    strip exe
    prints 42 ./exe
done
