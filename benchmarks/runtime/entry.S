@ The parts of the runtime that C cannot express.
        .file   "entry.S"
        .syntax unified
        .arm

        .macro  function name
        .section .text.\name, "ax", %progbits
        .global \name
        .type   \name, %function
        .balign 4
\name:
        .endm

@ Simulators put the initial stack at different addresses, so leave it at once.
        function _start
        mov     r0, sp
        ldr     sp, =__stack_top
        mov     fp, #0
        bl      pkbench_start
        .ltorg
        .size   _start, . - _start

@ long pkbench_linux_call(long a, long b, long c, long number)
        function pkbench_linux_call
        mov     ip, r7
        mov     r7, r3
        svc     0
        mov     r7, ip
        bx      lr
        .size   pkbench_linux_call, . - pkbench_linux_call

@ In assembly so that no optimiser can inline, merge or drop the markers.
        function pkbench_region_start
        bx      lr
        .size   pkbench_region_start, . - pkbench_region_start

        function pkbench_region_stop
        bx      lr
        .size   pkbench_region_stop, . - pkbench_region_stop
