# Each instruction field holds what lld puts there, and both linkers refuse the same values.
# Those on which lld is laxer than the ABI, or stricter, are left out.
# tags: freestanding slow
only_on aarch64 arm riscv64 riscv32 s390x loongarch64 ppc64le ppc64
veld_only
needs clang-22 ld.lld-22
bits=64
if on_target arm riscv32; then bits=32; fi
cases() {
    case $TARGET in
    aarch64)
        echo .quad 0: R_AARCH64_{ABS{64,32,16},PREL64~,{LD_PREL_LO19,ADR_PREL_LO21,ADR_PREL_PG_HI21{,_NC},CONDBR19}~}
        echo .quad 0: R_AARCH64_{ADD,LDST{8,16,32,64,128}}_ABS_LO12_NC
        echo .quad 0xd2800000: R_AARCH64_MOVW_{UABS_G{{0,1,2}{,_NC},3},SABS_G{0,1,2}}
        ;;
    arm)
        echo .quad 0: R_ARM_{ABS32,{REL32,PREL31,THM_JUMP{11,8}}~,MOV{W_ABS_NC,T_ABS,W_PREL_NC~,T_PREL~},THM_ALU_ABS_G{{0,1,2}_NC,3}}
        echo .quad 0xf240: R_ARM_THM_MOVW_{ABS_NC,PREL_NC~}
        echo .quad 0xf2c0: R_ARM_THM_MOVT_{ABS,PREL~}
        echo .quad 0xe28f0000: R_ARM_ALU_PC_G{0_NC,0,1_NC,1,2}~
        echo .quad 0xe59f0000: R_ARM_LDR_PC_G{0,1,2}~
        echo .quad 0xe1cf00d0: R_ARM_LDRS_PC_G{0,1,2}~
        echo .quad 0xf20f: R_ARM_THM_ALU_PREL_11_0~
        echo .quad 0xf85f: R_ARM_THM_PC12~
        echo .quad 0x4800: R_ARM_THM_PC8~
        ;;
    riscv*)
        echo .quad 0: R_RISCV_{{BRANCH,JAL,CALL_PLT,RVC_BRANCH,RVC_JUMP,32_PCREL,PLT32}~,HI20,LO12_I,LO12_S}
        echo .quad 0x123456789abcdef: R_RISCV_{{ADD,SUB}{8,16,32},SUB6,SET{6,8,16}}
        ;;
    s390x)
        echo .quad 0: R_390_{8,12,16,20,32,64,{PC{16,32,64},PC{12,16,32}DBL,PLT{16,32}DBL}~}
        ;;
    loongarch64)
        echo .quad 0: R_LARCH_{{B16,B21,B26,CALL36,PCREL20_S2,{32,64}_PCREL,PCALA_LO12,PCALA64_{LO20,HI12}}~,ABS_{HI20,LO12},ABS64_{LO20,HI12}}
        echo .quad 0x123456789abcdef: R_LARCH_{ADD,SUB}{6,8,16,32,64}
        ;;
    ppc64*)
        echo .quad 0: R_PPC64_{ADDR{64,32},ADDR16_{LO,HI,HA,DS,LO_DS,HIGH,HIGHER,HIGHERA,HIGHEST,HIGHESTA},{REL{32,64},REL16_{LO,HI,HA},PCREL34}~}
        ;;
    esac
}
cases | "$PYTHON" "$ROOT/tests/behaviour/machines/compare_fields.py" "clang-22 $TARGET_CLANG_FLAGS -Qunused-arguments -c cases.s" \
    "$(printf %q "$LINKER") -m $TARGET_EMULATION" ld.lld-22 "$bits"
