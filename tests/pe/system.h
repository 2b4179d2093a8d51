// What the tests' programs use of the C library and of Windows.
#ifndef __ASSEMBLER__
#ifdef __cplusplus
extern "C" {
#endif

#define EXPORT __declspec(dllexport)
#define IMPORT __declspec(dllimport)

int puts(const char *text);
int printf(const char *format, ...);

IMPORT void *__stdcall LoadLibraryA(const char *name);
IMPORT void *__stdcall GetModuleHandleA(const char *name);
IMPORT void *__stdcall GetProcAddress(void *module, const char *name);
IMPORT void *__stdcall CreateThread(void *security, __SIZE_TYPE__ stack,
                                    unsigned long(__stdcall *start)(void *), void *argument,
                                    unsigned long flags, unsigned long *id);
IMPORT unsigned long __stdcall WaitForSingleObject(void *handle, unsigned long milliseconds);
IMPORT void *__stdcall FindResourceExA(void *module, const char *type, const char *name,
                                       unsigned short language);
IMPORT void *__stdcall LoadResource(void *module, void *resource);
IMPORT int __stdcall LoadStringA(void *module, unsigned id, char *buffer, int size);

#ifdef __cplusplus
}
#endif
#endif
