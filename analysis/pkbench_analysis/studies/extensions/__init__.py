"""What a custom instruction, an extension or an accelerator buys."""
