/* The stack and the heap are part of the image, so every simulator gives them the same addresses.
   The link may define __stack_bytes, __heap_bytes and __executable_stack.

   The stack lies lowest, with nothing mapped under it: a frame of any size that overflows it
   faults, and cannot land in the data. Its top and the text are aligned to 64 KB, so their cache
   sets do not depend on its size.

   For a Cortex-M the link also defines __flash. The code and the constants then lie there, and the
   rest in RAM, from 0x20000000. */
ENTRY(_start)
EXTERN(pkbench_start)
PROVIDE(__stack_bytes = 8M);
PROVIDE(__heap_bytes = 32M);

PHDRS
{
    stack PT_LOAD FLAGS(DEFINED(__executable_stack) ? 7 : 6);
    text PT_LOAD FLAGS(5);
    data PT_LOAD FLAGS(6);
}

SECTIONS
{
    . = ALIGN((DEFINED(__flash) ? 0x20000000 : 0x100000) + __stack_bytes, 0x10000);
    .stack . - ALIGN(__stack_bytes, 0x1000) (NOLOAD) :
    {
        __stack_limit = .;
        . += ALIGN(__stack_bytes, 0x1000);
        __stack_top = .;
    } :stack

    . = DEFINED(__flash) ? __flash : . + 0x10000;
    .text : { *(.text._start) *(.text .text.*) *(.glue_7 .glue_7t .v4_bx) } :text
    PROVIDE(etext = .);
    .rodata : { *(.rodata .rodata.*) } :text
    .ARM.extab : { *(.ARM.extab*) } :text
    .ARM.exidx :
    {
        PROVIDE(__exidx_start = .);
        *(.ARM.exidx*)
        PROVIDE(__exidx_end = .);
    } :text

    . = DEFINED(__flash) ? __stack_top + 0x10000 : ALIGN(0x1000);
    .init_array :
    {
        __preinit_array_start = .;
        KEEP(*(.preinit_array))
        __preinit_array_end = .;
        __init_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*))) KEEP(*(.init_array))
        __init_array_end = .;
        __fini_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*))) KEEP(*(.fini_array))
        __fini_array_end = .;
    } :data
    .data : { *(.data .data.*) *(.got .got.*) } :data
    /* There is one thread, so it uses these where they lie. */
    .tdata : { *(.tdata .tdata.* .tbss .tbss.* .tcommon) } :data
    PROVIDE(__thread_pointer = ADDR(.tdata) - MAX(8, ALIGNOF(.tdata)));
    /* The linker gives that section no room if it holds only zeros. */
    . = SIZEOF(.tdata) ? ADDR(.tdata) + SIZEOF(.tdata) : .;
    PROVIDE(edata = .);
    .bss : { *(.bss .bss.*) *(COMMON) } :data
    PROVIDE(end = .);

    .heap ALIGN(0x1000) (NOLOAD) :
    {
        __heap_start = .;
        . += ALIGN(__heap_bytes, 0x1000);
        __heap_end = .;
    } :data
}

/* newlib runs the destructors at exit only where this symbol exists. */
__libc_fini = _fini;
