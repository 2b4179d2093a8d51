// Linux's system calls, for programs that have no C library.
#pragma once

// The registers for the call's number, its three arguments and its result; and the instruction.
#if defined(__aarch64__)
#define SYSTEM_CALL(X) X("x8", "x0", "x1", "x2", "x0", "svc 0")
#elif defined(__arm__)
#define SYSTEM_CALL(X) X("r7", "r0", "r1", "r2", "r0", "svc 0")
#elif defined(__riscv)
#define SYSTEM_CALL(X) X("a7", "a0", "a1", "a2", "a0", "ecall")
#elif defined(__loongarch__)
#define SYSTEM_CALL(X) X("$a7", "$a0", "$a1", "$a2", "$a0", "syscall 0")
#elif defined(__s390x__)
#define SYSTEM_CALL(X) X("r1", "r2", "r3", "r4", "r2", "svc 0")
#else // 64-bit PowerPC
#define SYSTEM_CALL(X) X("r0", "r3", "r4", "r5", "r3", "sc")
#endif

#if defined(__aarch64__) || defined(__riscv) || defined(__loongarch__)
enum { SYSTEM_READ = 63, SYSTEM_WRITE = 64, SYSTEM_EXIT = 93 };
#else
enum { SYSTEM_EXIT = 1, SYSTEM_READ = 3, SYSTEM_WRITE = 4 };
#endif

#define MAKE_CALL(number_register, first, second, third, result_register, instruction)                       \
    register long number_in __asm__(number_register) = number;                                               \
    register long a_in __asm__(first) = a;                                                                   \
    register long b_in __asm__(second) = b;                                                                  \
    register long c_in __asm__(third) = c;                                                                   \
    register long result __asm__(result_register);                                                           \
    __asm__ volatile(instruction                                                                             \
                     : "=r"(result)                                                                          \
                     : "r"(number_in), "r"(a_in), "r"(b_in), "r"(c_in)                                       \
                     : "memory");                                                                            \
    return result;

// It is never inlined, so that its callers expect to lose the registers that the kernel changes.
__attribute__((noinline, unused)) static long system_call(long number, long a, long b, long c)
{
    SYSTEM_CALL(MAKE_CALL)
}

static inline void say(const char *text)
{
    long length = 0;
    while (text[length])
        length++;
    system_call(SYSTEM_WRITE, 1, (long)text, length);
}

static inline void quit(int status)
{
    system_call(SYSTEM_EXIT, status, 0, 0);
}
