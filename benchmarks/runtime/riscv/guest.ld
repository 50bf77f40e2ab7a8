/* The layout of ../guest.ld, which gives the reasons for it, with RISC-V's small data. All of it
   lies below 0x80000000, where VexRiscv's data cache applies. */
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
    . = ALIGN(0x100000 + __stack_bytes, 0x10000);
    .stack . - ALIGN(__stack_bytes, 0x1000) (NOLOAD) :
    {
        __stack_limit = .;
        . += ALIGN(__stack_bytes, 0x1000);
        __stack_top = .;
    } :stack

    . += 0x10000;
    .text : { *(.text._start) *(.text .text.*) } :text
    PROVIDE(etext = .);
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } :text

    . = ALIGN(0x1000);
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
    /* There is one thread, so it uses these where they lie. */
    .tdata : { *(.tdata .tdata.* .tbss .tbss.* .tcommon) } :data
    __thread_pointer = ADDR(.tdata);
    /* The linker gives that section no room if it holds only zeros. */
    . = ADDR(.tdata) + SIZEOF(.tdata);
    .data :
    {
        *(.data .data.*) *(.got .got.*)
        __global_pointer$ = . + 0x800;
        *(.sdata .sdata.*)
    } :data
    PROVIDE(edata = .);
    .bss : { *(.sbss .sbss.* .scommon) *(.bss .bss.*) *(COMMON) } :data
    PROVIDE(end = .);

    .heap ALIGN(0x1000) (NOLOAD) :
    {
        __heap_start = .;
        . += ALIGN(__heap_bytes, 0x1000);
        __heap_end = .;
    } :data
}
