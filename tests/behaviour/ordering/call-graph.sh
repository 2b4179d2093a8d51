# Functions that call each other often lie together, the densest group first, and the rest follow.
not_with bfd "has no profile ordering"
only_on x86_64 i386
needs clang-22
for name in idle warm_callee hot_leaf warm hot_callee hot; do
    printf '.section .text.f_%s,"ax"\n.globl f_%s\nf_%s: ret\n.fill 63\n' $name $name $name
done >functions.s
printf '%s\n' 'f_warm f_warm_callee 10' 'f_hot f_hot_callee 600' 'f_hot_callee	f_hot_leaf 900' 'f_hot f_hot_callee 400' >profile
awk '{ printf ".cg_profile %s, %s, %s\n", $1, $2, $3 }' profile >>functions.s
read -ra flags <<<"$TARGET_FLAGS"
clang-22 "${flags[@]}" -Wa,--noexecstack -c functions.s
compile main.c -fPIE <<<'void f_hot(void), f_warm(void); int main(void) { f_hot(); f_warm(); }'
check() { # EXPECTED OPTIONS
    link_c exe main.o functions.o "-Wl,$2"
    prints '' ./exe
    same "$1" "$(nm -n exe | sed -n 's/.* f_//p' | xargs)"
}
sorted='hot hot_callee hot_leaf warm warm_callee idle'
unsorted='idle warm_callee hot_leaf warm hot_callee hot'
check "$sorted" --call-graph-profile-sort=hfsort
check "$sorted" --call-graph-profile-sort=cdsort
check "$unsorted" --call-graph-profile-sort=cdsort,--call-graph-profile-sort=none
check "$unsorted" --call-graph-profile-sort=cdsort,--no-call-graph-profile-sort

# hfsort joins a function only to its likeliest caller; cdsort also draws the other caller near.
printf '%s\n' 'f_hot f_hot_leaf 100' 'f_warm f_hot_leaf 90' 'f_idle f_warm_callee 20' >profile
check 'hot hot_leaf idle warm_callee warm hot_callee' --call-graph-ordering-file=profile,--call-graph-profile-sort=hfsort
veld_only
check 'hot hot_leaf warm idle warm_callee hot_callee' --call-graph-ordering-file=profile
check "$sorted" --call-graph-profile-sort
damage functions.o -e f_hot --call-graph-profile-sort --icf=safe
echo 'f_hot f_warm often' >>profile
fails cc main.o functions.o -Wl,--call-graph-ordering-file=profile
says 'profile:4: expected CALLER CALLEE COUNT'
if on_target x86_64; then
    clang-22 "${flags[@]}" -Wa,--noexecstack,--crel,--allow-experimental-crel -c functions.s
    check "$sorted" --call-graph-profile-sort
fi
