/* Fits both the micro:bit (Cortex-M0) and the MPS2 AN386 (Cortex-M4F). */
MEMORY { FLASH (rx) : ORIGIN = 0, LENGTH = 256K  RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 16K }
ENTRY(reset)
SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) *(.ARM.exidx*) . = ALIGN(4); } > FLASH
    .data : { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > RAM AT > FLASH
    .bss : { *(.bss*) . = ALIGN(4); bss_end = .; } > RAM
    data_load = LOADADDR(.data);
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
