"""What flash costs each scheme on a Cortex-M."""
