// Names reach the page only as JSON, and leave the script only as text, so none can become markup.
#include "inspect/treemap.h"

#include "base/demangle.h"
#include "base/json.h"
#include "base/name_map.h"

#include <inttypes.h>

static const char page_start[] =
    "<!DOCTYPE html>\n"
    "<html lang=en>\n"
    "<meta charset=utf-8>\n"
    "<meta name=viewport content='width=device-width,initial-scale=1'>\n"
    "<meta http-equiv=Content-Security-Policy\n"
    "      content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
    "<title>Sizes</title>\n"
    "<style>\n"
    "html, body { height: 100%; margin: 0; font: 12px/16px system-ui, sans-serif; color: #111; }\n"
    "body { display: flex; flex-direction: column; background: #fff; }\n"
    "header { display: flex; gap: 12px; align-items: center; padding: 8px; font-size: 14px; }\n"
    "nav { flex: 1; overflow: hidden; white-space: nowrap; }\n"
    "nav button { font: inherit; margin-right: 4px; max-width: 30em; overflow: hidden; }\n"
    "main { flex: 1; position: relative; margin: 0 8px 8px; }\n"
    ".box { position: absolute; box-sizing: border-box; border: 1px solid #fff; padding: 0 3px;\n"
    "       overflow: hidden; white-space: nowrap; text-overflow: ellipsis; }\n"
    ".box[role] { cursor: zoom-in; }\n"
    ".box:hover, .box:focus { border-color: #111; outline: none; }\n"
    "</style>\n"
    "<header><nav></nav><label>Bytes in <select><option>the file<option>memory</select></label></header>\n"
    "<main></main>\n"
    "<script id=data type=application/json>";

static const char page_layout[] =
    "</script>\n"
    "<script>\n"
    "const data = JSON.parse(document.getElementById('data').textContent);\n"
    "const [nav, select, main] = ['nav', 'select', 'main'].map(tag => document.querySelector(tag));\n"
    "const makeNode = (name, parent) => ({name, parent, sizes: [0, 0], children: new Map()});\n"
    "const root = makeNode(data.name);\n"
    "// An item is its two sizes, and then its path as indices into the names.\n"
    "for (const [inFile, inMemory, ...path] of data.items) {\n"
    "  let node = root;\n"
    "  for (const index of [...path, null]) {\n"
    "    node.sizes[0] += inFile;\n"
    "    node.sizes[1] += inMemory;\n"
    "    if (index === null) break;\n"
    "    if (!node.children.has(index)) node.children.set(index, makeNode(data.names[index], node));\n"
    "    node = node.children.get(index);\n"
    "  }\n"
    "}\n"
    "const size = node => node.sizes[select.selectedIndex];\n"
    "const label = node => `${node.name} (${size(node).toLocaleString('en')} bytes)`;\n"
    "const folders = /^[^<(]*[/](?=[^/]*[.]o[)]? )/; // of an input, for which a box has no room\n"
    "let shown = root;\n"
    "\n"
    "// Fills the shorter side with a row of boxes, which grows while that makes them more nearly square.\n"
    "function tile(parent, x, y, width, height, hue, depth) {\n"
    "  const nodes = [...parent.children.values()].filter(size).sort((a, b) => size(b) - size(a));\n"
    "  const scale = width * height / size(parent), area = i => size(nodes[i]) * scale;\n"
    "  for (let first = 0, end; first < nodes.length && area(first) >= 4; first = end) {\n"
    "    const isWide = width >= height, side = Math.min(width, height);\n"
    "    const worst = (sum, last) =>\n"
    "      Math.max(side ** 2 * area(first) / sum ** 2, sum ** 2 / (side ** 2 * area(last)));\n"
    "    let sum = area(first);\n"
    "    for (end = first + 1; end < nodes.length && worst(sum + area(end), end) <= worst(sum, end - 1);)\n"
    "      sum += area(end++);\n"
    "    const thickness = sum / side;\n"
    "    for (let i = first, along = 0; i < end; along += area(i++) / thickness) {\n"
    "      const length = area(i) / thickness;\n"
    "      const place = isWide ? [x, y + along, thickness, length] : [x + along, y, length, thickness];\n"
    "      draw(nodes[i], ...place, depth ? hue : (210 + 47 * i) % 360, depth);\n"
    "    }\n"
    "    if (isWide) x += thickness, width -= thickness;\n"
    "    else y += thickness, height -= thickness;\n"
    "  }\n"
    "}\n"
    "\n";

static const char page_drawing[] =
    "function draw(node, x, y, width, height, hue, depth) {\n"
    "  const box = main.appendChild(document.createElement('div'));\n"
    "  box.className = 'box';\n"
    "  box.style.cssText = `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px;` +\n"
    "    `background: hsl(${hue} 55% ${72 + 9 * depth}%)`;\n"
    "  box.title = label(node);\n"
    "  if (width > 30 && height > 15) box.textContent = label(node).replace(folders, '');\n"
    "  else box.style.padding = 0;\n"
    "  const target = node.children.size ? node : node.parent;\n"
    "  if (target !== shown) {\n"
    "    box.setAttribute('role', 'button');\n"
    "    box.tabIndex = depth ? -1 : 0;\n"
    "    box.onclick = () => show(target);\n"
    "    box.onkeydown = event => event.key === 'Enter' && show(target);\n"
    "  }\n"
    "  if (width > 24 && height > 36) tile(node, x + 3, y + 18, width - 6, height - 21, hue, depth + 1);\n"
    "}\n"
    "\n"
    "function show(node) {\n"
    "  shown = node;\n"
    "  nav.replaceChildren();\n"
    "  for (let step = node; step; step = step.parent) {\n"
    "    const button = document.createElement('button'), target = step;\n"
    "    button.textContent = label(step);\n"
    "    button.onclick = () => show(target);\n"
    "    nav.prepend(button);\n"
    "  }\n"
    "  main.replaceChildren();\n"
    "  tile(node, 0, 0, main.clientWidth, main.clientHeight, 0, 0);\n"
    "}\n"
    "\n"
    "document.title = `Sizes in ${root.name}`;\n"
    "select.onchange = window.onresize = () => show(shown);\n"
    "show(root);\n"
    "</script>\n";

typedef struct {
    Arena *arena;
    NameMap indices;
    TextBuffer names;
} NameTable;

static uint32_t index_of(NameTable *table, const char *name, bool demangles)
{
    uint32_t next = table->indices.count;
    void **known = name_map_at(table->arena, &table->indices, name, strlen(name));
    if (!*known) {
        *known = memcpy(NEW(table->arena, uint32_t), &next, sizeof next);
        text_append(table->arena, &table->names, ",", next != 0);
        json_append_string(table->arena, &table->names, demangles ? demangle(table->arena, name) : name);
    }
    return *(const uint32_t *)*known;
}

static TextBuffer make_data(Arena *arena, const Sizes *sizes, bool demangles)
{
    NameTable table = {arena};
    TextBuffer json = {0};
    text_format(arena, &json, "{\"name\":");
    json_append_string(arena, &json, sizes->name);
    text_format(arena, &json, ",\"items\":[");
    VEC_EACH (item, &sizes->items) {
        text_format(arena, &json, "%s[%" PRIu64 ",%" PRIu64, item == sizes->items.items ? "" : ",",
                    item->file_size, item->memory_size);
        // Bytes with no name leave a gap in their box.
        for (Breakdown level = BY_SECTION; level < BREAKDOWN_COUNT; level++)
            if (item->names[level] || level == BY_SECTION)
                text_format(arena, &json, ",%u",
                            index_of(&table, size_item_name(item, level), demangles && level == BY_SYMBOL));
        text_append(arena, &json, "]", 1);
    }
    text_format(arena, &json, "],\"names\":[%s]}", table.names.items ? table.names.items : "");
    return json;
}

void write_treemap(Arena *arena, TextBuffer *out, const Sizes *sizes, bool demangles)
{
    text_append(arena, out, page_start, strlen(page_start));
    // A script element ends at "</script" even within a string, so the data has no "<".
    for (char *rest = make_data(arena, sizes, demangles).items; rest;) {
        const char *part = strsep(&rest, "<");
        text_format(arena, out, "%s%s", part, rest ? "\\u003c" : "");
    }
    text_format(arena, out, "%s%s", page_layout, page_drawing);
}
