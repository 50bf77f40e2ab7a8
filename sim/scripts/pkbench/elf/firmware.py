from pkbench.targets.cortex_m.firmware import SRAM as SRAM
