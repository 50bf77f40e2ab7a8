"""The simulators that turn a job into counters."""
