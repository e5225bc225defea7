// What hipcc reads from, and adds to, ELF files.
#include "driver/objects.h"

#include "kernel/image.h"
#include "lower/target.h"

#include <llvm-c/Object.h>
#include <stdio.h>
#include <string.h>

// The linker joins these sections, so it is the linker that picks an archive's members.
#define UNIT_SECTION ".rosehip.device"

#define TWIN "\"__rh_device.%s\""

// The bitcode follows.
typedef struct {
    uint32_t version;
    uint16_t warp_size;
    rh_architecture architecture;
    uint64_t size;
    char id[30]; // Empty for a unit that registers nothing.
    uint8_t has_debug_info;
    uint8_t is_unoptimised;
} unit_header;

static LLVMBinaryRef open_object(bytes object) {
    char *error = NULL;
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(object.data, object.size, "", false);
    LLVMBinaryRef binary = LLVMCreateBinary(buffer, NULL, &error);
    if (binary == NULL || LLVMBinaryGetType(binary) != LLVMBinaryTypeELF64L)
        fail("clang made something other than an x86-64 object; HIP needs one");
    return binary;
}

const char *object_registered_unit(bytes object) {
    LLVMBinaryRef binary = open_object(object);
    for (LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(binary);
         !LLVMObjectFileIsSymbolIteratorAtEnd(binary, symbol); LLVMMoveToNextSymbol(symbol))
        if (text_starts(LLVMGetSymbolName(symbol), LOWER_HANDLE_PREFIX))
            return LLVMGetSymbolName(symbol) + strlen(LOWER_HANDLE_PREFIX);
    return NULL;
}

// Gives each shared name of the device code a twin that the host's linker sees, so that it takes
// an archive's member that only device code needs. Nothing refers to a twin's address.
static void write_twins(const lower_unit *unit, FILE *assembly) {
    const lower_symbols symbols = lower_unit_symbols(unit->bitcode);
    EACH (const char *, name, &symbols.defined)
        fprintf(assembly, ".weak " TWIN "\n.hidden " TWIN "\n" TWIN ":\n", name, name, name);
    EACH (const char *, name, &symbols.needed)
        fprintf(assembly, ".globl " TWIN "\n.hidden " TWIN "\n", name, name);
}

void object_write_unit(const lower_unit *unit, const lower_options *lowering, const char *path) {
    unit_header header = {RH_IMAGE_VERSION,
                          lowering->warp_size,
                          lowering->architecture,
                          unit->bitcode.size,
                          "",
                          lowering->keep_debug_info,
                          !lowering->optimise_cpu};
    snprintf(header.id, sizeof header.id, "%s", unit->id != NULL ? unit->id : "");
    const size_t size = sizeof header + unit->bitcode.size;
    char *record = NEW(char, size);
    memcpy(record, &header, sizeof header);
    memcpy(record + sizeof header, unit->bitcode.data, unit->bitcode.size);
    const char *record_path = scratch_path("unit");
    file_write(record_path, (bytes){record, size});

    // Assembly, since a section that holds an LLVM global is always loaded into memory.
    char *assembly;
    size_t length;
    FILE *out = open_memstream(&assembly, &length);
    if (out == NULL)
        fail("out of memory");
    fputs(".section " UNIT_SECTION ",\"\",@progbits\n.incbin \"", out);
    for (const char *letter = record_path; *letter != '\0'; letter++)
        fprintf(out, "\\%03o", (unsigned char)*letter);
    fputs("\"\n.text\n", out);
    write_twins(unit, out);
    fclose(out);
    LLVMModuleRef module = target_new_data_module();
    LLVMSetModuleInlineAsm2(module, assembly, length);
    target_write_data(module, path);
}

bool object_has_units(const char *path) {
    const bytes content = file_try_read(path);
    return content.data != NULL &&
           memmem(content.data, content.size, IR_TEXT(UNIT_SECTION)) != NULL;
}

static list parse_units(bytes section, lower_options *lowering) {
    list units = {0};
    while (section.size > 0) {
        unit_header header = {0};
        memcpy(&header, section.data, rh_min(sizeof header, section.size));
        if (section.size < sizeof header || header.version != RH_IMAGE_VERSION ||
            header.size > section.size - sizeof header)
            fail("an object's device code is damaged or from another release: rebuild it");
        if (units.count > 0 && header.warp_size != lowering->warp_size)
            fail("objects for 32 and for 64 lanes cannot share device code: build them all with "
                 "the same --offload-arch");
        lowering->warp_size = header.warp_size;
        if (header.architecture != RH_ARCHITECTURE_NONE)
            lowering->architecture = header.architecture;
        lowering->keep_debug_info |= header.has_debug_info != 0;
        lowering->optimise_cpu &= header.is_unoptimised == 0;
        lower_unit *unit = NEW(lower_unit, 1);
        unit->id = header.id[0] ? text_format("%.*s", (int)sizeof header.id, header.id) : NULL;
        unit->bitcode = (bytes){section.data + sizeof header, header.size};
        list_add(&units, unit);
        section.data += sizeof header + header.size;
        section.size -= sizeof header + header.size;
    }
    return units;
}

list object_read_units(bytes linked, lower_options *lowering) {
    LLVMBinaryRef binary = open_object(linked);
    for (LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(binary);
         !LLVMObjectFileIsSectionIteratorAtEnd(binary, section); LLVMMoveToNextSection(section)) {
        const char *name = LLVMGetSectionName(section);
        if (name != NULL && text_equals(name, UNIT_SECTION))
            return parse_units(
                (bytes){LLVMGetSectionContents(section), LLVMGetSectionSize(section)}, lowering);
    }
    return (list){0};
}
