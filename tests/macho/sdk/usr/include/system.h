// What the test loader plays of libSystem. Every C source of the Mach-O tests starts with this.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

typedef __SIZE_TYPE__ size_t;

extern int optind;

int printf(const char *format, ...);
int puts(const char *text);
int putchar(int letter);
size_t strlen(const char *text);
int strcmp(const char *first, const char *second);
void *memcpy(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
void *malloc(size_t size);
void free(void *memory);
void abort(void);
void exit(int status);
int pthread_create(void *thread, const void *attributes, void *(*function)(void *), void *argument);
void *dlopen(const char *path, int mode);
void *dlsym(void *library, const char *name);

#ifdef __cplusplus
}
#endif
