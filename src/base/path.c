#include "base/path.h"

#include "base/vec.h"

const char *path_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_directory(Arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return !slash ? "." : slash == path ? "/" : arena_text(arena, path, (size_t)(slash - path));
}

const char *path_join(Arena *arena, const char *directory, const char *name)
{
    size_t length = strlen(directory), name_length = strlen(name);
    if (name[0] == '/' || length == 0)
        return name;
    char *path = arena_alloc(arena, length + name_length + 2, 1);
    memcpy(path, directory, length + 1);
    if (directory[length - 1] != '/')
        path[length++] = '/';
    memcpy(path + length, name, name_length + 1);
    return path;
}

const char *path_in_reproducer(Arena *arena, const char *directory, const char *path)
{
    static const char top[] = "root";
    TextBuffer copy = {0};
    text_append(arena, &copy, top, strlen(top));
    for (const char *part = path_join(arena, directory, path); *(part += strspn(part, "/"));) {
        size_t length = strcspn(part, "/");
        const char *parent_end = memrchr(copy.items, '/', copy.count);
        if (length == 2 && starts_with(part, ".."))
            copy.count = parent_end ? (uint32_t)(parent_end - copy.items) : copy.count;
        else if (length != 1 || part[0] != '.')
            text_format(arena, &copy, "/%.*s", (int)length, part);
        part += length;
    }
    return arena_text(arena, copy.items, copy.count);
}
