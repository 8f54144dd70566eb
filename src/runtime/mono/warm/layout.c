#include "runtime/mono/warm/layout.h"

#include "base/error.h"
#include "format/warm/manifest.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Instances are there only because the profile named them, so even one that is not recognised is
 * used. */
#define RANK_OF_OTHER_INSTANCE (G_MAXUINT - 1)
#define RANK_UNUSED G_MAXUINT

/* A method's text, from its section directive to its end label:
 *
 *     .text 0
 *         .balign 16
 *     .Lm_1f:
 *         .local Name_of_the_method
 *         ...
 *     .Lme_1f:
 */
typedef struct {
    const char *start;
    const char *end;
    guint rank;
    guint position; /* in the compiler's order */
    guint index;    /* by which Mono knows it */
    MethodNote note;
} Block;

struct Layout {
    GMappedFile *file;
    const Notes *notes;
    const char *start;
    const char *end;
    GArray *blocks;
    const char *first_block;
    const char *after_blocks;
    gboolean is_contiguous;
};

/* Returns what follows `text`, or NULL. */
static const char *skip_past(const char *from, const char *end, const char *text)
{
    const char *found = from ? memmem(from, (size_t)(end - from), text, strlen(text)) : NULL;
    return found ? found + strlen(text) : NULL;
}

static const char *start_of_block(const Layout *layout, const char *label)
{
    const char *line = label;
    for (int lines = 0; lines < 3 && line; lines++)
        line = memrchr(layout->start, '\n', (size_t)(line - layout->start));
    return line && strncmp(line, "\n.text", strlen("\n.text")) == 0 ? line + 1 : NULL;
}

/* `label` follows ".Lm_". Returns the end of the block. */
static const char *add_block(Layout *layout, const char *label, PlannedImage *image)
{
    const char *symbol = skip_past(label, layout->end, ".local ");
    const char *symbol_end = skip_past(symbol, layout->end, "\n");
    const char *end = skip_past(skip_past(symbol_end, layout->end, "\n.Lme_"), layout->end, "\n");
    if (!end)
        return NULL;
    guint64 index = g_ascii_strtoull(label, NULL, 16);
    gboolean is_instance = index >= assembly_method_count(image->assembly);
    char *key = is_instance ? block_key_of_instance(symbol, (gsize)(symbol_end - symbol))
                            : block_key_of_row((guint32)index + 1);
    guint rank = GPOINTER_TO_UINT(g_hash_table_lookup(image->ranks, key));
    MethodNote note = layout->notes ? notes_find(layout->notes, key) : (MethodNote){0};
    Block block = {
        .start = start_of_block(layout, label),
        .end = end,
        .rank = note.needs_jit ? RANK_UNUSED
                : rank         ? rank
                : is_instance  ? RANK_OF_OTHER_INSTANCE
                               : RANK_UNUSED,
        .position = layout->blocks->len,
        .index = (guint)index,
        .note = note,
    };
    if (block.position == 0)
        layout->first_block = layout->after_blocks = block.start;
    layout->is_contiguous &= block.start && block.start == layout->after_blocks;
    layout->after_blocks = end;
    g_array_append_val(layout->blocks, block);
    JitReason reason = note.needs_jit ? JITTED_WOULD_DIFFER
                       : note.needs   ? JITTED_LOADS_ASSEMBLY
                                      : JITTED_IMAGE_UNUSED;
    g_hash_table_insert(image->compiled, key, GUINT_TO_POINTER(reason));
    image->result.methods += !note.needs_jit;
    image->result.instances += is_instance && !note.needs_jit;
    return end;
}

Layout *layout_read(const char *path, const Notes *notes, PlannedImage *image, GError **error)
{
    GMappedFile *file = g_mapped_file_new(path, FALSE, error);
    if (!file)
        return NULL;
    const char *text = g_mapped_file_get_length(file) ? g_mapped_file_get_contents(file) : "";
    Layout *layout = g_new(Layout, 1);
    *layout = (Layout){
        .file = file,
        .notes = notes,
        .start = text,
        .end = text + g_mapped_file_get_length(file),
        .blocks = g_array_new(FALSE, FALSE, sizeof(Block)),
        .is_contiguous = TRUE,
    };
    for (const char *at = text; (at = skip_past(at, layout->end, "\n.Lm_"));)
        at = add_block(layout, at, image);
    return layout;
}

void layout_free(Layout *layout)
{
    g_mapped_file_unref(layout->file);
    g_array_unref(layout->blocks);
    g_free(layout);
}

static int compare_ranks(const void *a, const void *b)
{
    guint left = ((const Block *)a)->rank;
    guint right = ((const Block *)b)->rank;
    return (left > right) - (left < right);
}

gboolean layout_order(Layout *layout)
{
    if (layout->is_contiguous)
        g_array_sort(layout->blocks, compare_ranks);
    return layout->is_contiguous;
}

static void write_span(const char *start, const char *end, FILE *file)
{
    fwrite(start, 1, (size_t)(end - start), file);
}

/* Writes the gates as format/warm/gates.h lays them out. A method that has no gate is never used.
 * The image's id is the only run of bytes in its header. */
static gboolean write_gates(const Layout *layout, const char *tail, FILE *file)
{
    const char *header = skip_past(tail, layout->end, "\nmono_aot_file_info:\n");
    const char *id = skip_past(header, layout->end, ".byte ");
    const char *after_id = skip_past(id, layout->end, "\n");
    if (!after_id)
        return FALSE;
    const Block *blocks = (const Block *)layout->blocks->data;
    guint methods = 0;
    for (guint i = 0; layout->notes && i < layout->blocks->len; i++)
        methods += !blocks[i].note.needs_jit;
    const Notes *notes = layout->notes;
    guint classes = notes ? notes->classes->len : 0;
    guint assemblies = notes ? notes->mvids->len : 0;
    fputs(".data\n.balign 8\n.globl " WARM_GATES_SYMBOL "\n" WARM_GATES_SYMBOL ":\n.byte ", file);
    write_span(id, after_id, file);
    fprintf(file, ".long %u,%u,%u,%d\n", methods, classes, assemblies, notes != NULL);
    fputs(".quad -1,blob,method_addresses,class_info_offsets,extra_method_table\n", file);
    for (guint i = 0; notes && i < layout->blocks->len; i++) {
        if (!blocks[i].note.needs_jit)
            fprintf(file, ".quad %" G_GUINT64_FORMAT "\n.long %u,.Lm_%x-jit_code_start\n",
                    blocks[i].note.needs, blocks[i].index, blocks[i].index);
    }
    for (guint i = 0; i < classes; i++) {
        const WarmGate *gate = &g_array_index(notes->classes, WarmGate, i);
        fprintf(file, ".quad %" G_GUINT64_FORMAT "\n.long %u,0\n", gate->needs, gate->index);
    }
    for (guint i = 0; i < assemblies; i++) {
        const char *mvid = notes->mvids->pdata[i];
        fprintf(file, ".ascii \"%s\"\n.zero %zu\n", mvid, WARM_MVID_SIZE - strlen(mvid));
    }
    return TRUE;
}

/* The loader changes the name under which Mono has the image, so that must be writable. */
static gboolean write_tail(const Layout *layout, const char *start, FILE *file)
{
    const char *end = layout->end;
    const char *name = skip_past(start, end, "\nassembly_name:\n");
    const char *after_name = skip_past(name, end, "\n");
    if (!after_name)
        return FALSE;
    write_span(start, name - strlen("assembly_name:\n"), file);
    write_span(after_name, end, file);
    fputs("\n.data\n.globl " WARM_IMAGE_NAME_SYMBOL "\n" WARM_IMAGE_NAME_SYMBOL
          ":\nassembly_name:\n",
          file);
    write_span(name, after_name, file);
    fputs(".globl " WARM_IMAGE_SYMBOL "\n.set " WARM_IMAGE_SYMBOL ", mono_aot_file_info\n", file);
    return write_gates(layout, start, file);
}

gboolean layout_write(const Layout *layout, const char *path, GError **error)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return fail_errno(error, path);
    gboolean has_blocks = layout->is_contiguous && layout->blocks->len > 0;
    write_span(layout->start, has_blocks ? layout->first_block : layout->start, file);
    for (guint i = 0; has_blocks && i < layout->blocks->len; i++)
        write_span(g_array_index(layout->blocks, Block, i).start,
                   g_array_index(layout->blocks, Block, i).end, file);
    if (!write_tail(layout, has_blocks ? layout->after_blocks : layout->start, file)) {
        fclose(file);
        return fail(error, "this Mono's compiler writes images in a form that warm does not know");
    }
    gboolean written = !ferror(file);
    return (fclose(file) == 0 && written) || fail_errno(error, path);
}

typedef struct {
    guint64 address;
    guint64 size;
    gboolean is_used;
} Extent;

static int compare_addresses(const void *a, const void *b)
{
    guint64 left = ((const Extent *)a)->address;
    guint64 right = ((const Extent *)b)->address;
    return (left > right) - (left < right);
}

/* The functions of the image, by address. Its methods come first. */
static GArray *read_functions(Elf *elf)
{
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(Extent));
    GElf_Shdr header;
    Elf_Scn *section = NULL;
    while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header) &&
           header.sh_type != SHT_SYMTAB)
        continue;
    Elf_Data *symbols = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        Extent function = {symbol.st_value, symbol.st_size};
        if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0)
            g_array_append_val(functions, function);
    }
    g_array_sort(functions, compare_addresses);
    return functions;
}

static guint count_pages(const Extent *extents, guint count)
{
    guint64 page_size = (guint64)sysconf(_SC_PAGESIZE);
    guint64 pages = 0;
    guint64 next_new = 0;
    for (const Extent *extent = extents; extent < extents + count; extent++) {
        guint64 end = (extent->address + extent->size - 1) / page_size + 1;
        if (extent->is_used) {
            pages += end - MAX(next_new, extent->address / page_size);
            next_new = end;
        }
    }
    return (guint)pages;
}

gboolean layout_count_pages(const Layout *layout, const char *image, ImageResult *result,
                            GError **error)
{
    int fd = open(image, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(error, image);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    g_autoptr(GArray) functions = read_functions(elf);
    elf_end(elf);
    close(fd);
    guint count = layout->blocks->len;
    if (functions->len < count)
        return fail(error, "the linked image lacks some of its methods");
    Extent *actual = (Extent *)functions->data;
    /* Each method takes the same room in any order: up to where the next one starts. */
    g_autofree Extent *unordered = g_new0(Extent, count + 1);
    for (guint i = 0; i < count; i++) {
        const Block *block = &g_array_index(layout->blocks, Block, i);
        actual[i].is_used = block->rank != RANK_UNUSED;
        unordered[block->position] = actual[i];
        unordered[block->position].address =
            i + 1 < count ? actual[i + 1].address - actual[i].address : actual[i].size;
    }
    for (guint64 i = 0, address = count ? actual[0].address : 0; i < count; i++) {
        guint64 room = unordered[i].address;
        unordered[i].address = address;
        address += room;
    }
    result->pages = count_pages(actual, count);
    result->unordered_pages = count_pages(unordered, count);
    return TRUE;
}
