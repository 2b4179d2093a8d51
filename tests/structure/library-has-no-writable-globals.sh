# All state hangs off a link, so that two can run at once in one process.
if is_sanitized; then does_not_apply "sanitizers add globals of their own"; fi
objdump --syms "$BUILD/libveld_internal.a" >symbols
has ' F \.text' cat symbols
# Constant tables of pointers are in .data.rel.ro, which is read-only once it has been relocated.
awk '/file format/ { member = $1 }
     /[ \t](\.t?data|\.t?bss|\*COM\*)[^ \t]*\t/ && !/\.data\.rel\.ro/ && !/ d  / { print member, $NF }' symbols >writable
# The exception: an LTO plugin calls back with no context, so links take turns at it.
same 'plugin.c.o: process_plugin' "$(<writable)"
