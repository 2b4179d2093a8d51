# For the scripts in tests/proofs, which scripts/prove-targets runs.

[[ ${PROOF_FOLDER-} ]] || missing "scripts/prove-targets"

# enter_package NAME: sets `source`, and `objects`, a folder that is kept between runs.
enter_package() {
    source=$PROOF_FOLDER/$1/source objects=$PROOF_FOLDER/$1/$TARGET
    mkdir -p "$objects"
}

# compile_once OBJECT SOURCE FLAG...: the objects suit libraries and every kind of executable.
compile_once() {
    [[ ! -f $objects/$1 ]] || return 0
    recompile "$2" fresh.o -w -fPIC -I "$source" "${@:3}"
    mv fresh.o "$objects/$1"
}
