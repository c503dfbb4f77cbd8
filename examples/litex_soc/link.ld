/* All in the ROM, since the firmware keeps its variables on the stack. */
SECTIONS {
    . = 0;
    .image : { *(.text.start) *(.text*) *(.rodata* .srodata*) }
}
