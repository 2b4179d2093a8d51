# The first link and the first load in docs/library.md work as they are written.
veld_only
only_on x86_64
if is_sanitized; then does_not_apply "a sanitized library needs a sanitized program"; fi
mkdir tree
ln -s "$ROOT/include" tree/include
ln -s "$BUILD" tree/build
export VELD=$PWD/tree
# A block of C goes in the file that its first line names, and the shell's blocks in one script.
awk '/^## A first link/ { started = 1 }
     /^```$/ { file = "" }
     file == "?" { file = $1 == "//" ? $2 : "/dev/null" }
     file { print >file }
     started && /^```c$/ { file = "?" }
     started && /^```sh$/ { file = "steps.sh" }' "$ROOT/docs/library.md"
same $'hello\nhello' "$(bash -e steps.sh)"
assert_linker hello
