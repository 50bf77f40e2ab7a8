"""MinorCPU set up as the single-issue pipeline that docs/timing.md describes."""

from __future__ import annotations

from typing import Any

import limits
from m5 import objects
from m5.params import NULL

# The BTB gained ways in gem5 24.1, and in 25.1 the direction predictor became a child object.
BTB_HAS_WAYS = "associativity" in objects.SimpleBTB._params
_PREDICTOR_IS_CHILD = "conditionalBranchPred" in objects.BranchPredictor._params

# Encodings are (mask, match) on gem5's ExtMachInst: the instruction, with its state above it.
_THUMB = 1 << 36
_WIDE = 1 << 35


def _arm(mask: int, match: int) -> tuple[int, int]:
    return _THUMB | mask, match


def _thumb(mask: int, match: int) -> tuple[int, int]:
    return _THUMB | _WIDE | mask, _THUMB | match


_ANY = [(0, 0)]
_BRANCH = [
    _arm(0x0E000000, 0x0A000000),  # B, BL, BLX
    _arm(0x0FFFFFD0, 0x012FFF10),  # BX, BLX by register
    _thumb(0xF000, 0xD000),  # conditional B
    _thumb(0xF800, 0xE000),  # B
    _thumb(0xFF00, 0x4700),  # BX, BLX by register
    (_THUMB | _WIDE, _THUMB | _WIDE),  # BL and BLX, the only wide instructions of ARMv5
]
_LOAD_MULTIPLE = [_arm(0x0E100000, 0x08100000), _thumb(0xF800, 0xC800), _thumb(0xFE00, 0xBC00)]
_NO_SHIFT = [
    _arm(0x0E000FF0, 0x00000000),  # LSL #0
    _arm(0x0F900000, 0x01000000),  # CLZ, MRS, QADD and the rest of the miscellaneous space
    _thumb(0xFFC0, 0x0000),  # LSL #0
    _thumb(0xF800, 0x1800),  # ADD and SUB, among the shifts
]
_SHIFT_BY_REGISTER = [
    _arm(0x0E000090, 0x00000010),
    _thumb(0xFF80, 0x4080),  # LSL, LSR
    _thumb(0xFFC0, 0x4100),  # ASR
    _thumb(0xFFC0, 0x41C0),  # ROR
]
_SHIFTED_MOVE = [_arm(0x0FA00010, 0x01A00000), _thumb(0xE000, 0x0000)]
_SHIFTED_OPERAND = [_arm(0x0E000010, 0x00000000)]

# An ALU result leaves its unit after two cycles and is forwarded one cycle before that, to any
# source but the one that goes through the shifter.
_ALU_CYCLES = 2
_FORWARDED = [1]
_MEMORY_CLASSES = ["MemRead", "MemWrite", "FloatMemRead", "FloatMemWrite"]


def build(machine: dict[str, Any], btb_ways_work: bool) -> Any:
    return objects.ArmMinorCPU(
        threadPolicy="SingleThreaded",
        # Waking from idle costs a cycle, which would lengthen some misses and not others.
        enableIdling=False,
        fetch1LineWidth=4,
        fetch1LineSnapWidth=4,
        fetch1FetchLimit=2,
        fetch1ToFetch2BackwardDelay=0,
        # The three buffers together are the fetch queue.
        fetch2InputBufferSize=2,
        decodeInputBufferSize=1,
        executeInputBufferSize=limits.realised(machine, "core.fetch_ahead") - 3,
        # One instruction a cycle. The second place is only ever that instruction's next micro-op,
        # so that a base write-back is free, as it is on XScale.
        decodeInputWidth=1,
        decodeCycleInput=False,
        executeInputWidth=2,
        executeCycleInput=False,
        executeIssueLimit=2,
        executeMemoryIssueLimit=2,
        # Issue alone limits the rate: whatever has finished retires.
        executeCommitLimit=16,
        executeMemoryCommitLimit=16,
        # No access is made on a wrong path.
        executeAllowEarlyMemoryIssue=False,
        # Two entries are the fewest that let a store issue every cycle.
        executeLSQStoreBufferSize=2,
        executeLSQMaxStoreBufferStoresPerCycle=1,
        executeMaxAccessesInMemory=3,
        executeBranchDelay=limits.realised(machine, "pipeline.mispredict_cycles") - 4,
        executeFuncUnits=objects.MinorFUPool(funcUnits=_units(machine)),
        branchPred=_predictor(machine, btb_ways_work),
    )


def _units(machine: dict[str, Any]) -> list[Any]:
    load_cycles = limits.realised(machine, "pipeline.load_use_cycles")
    multiply_cycles = machine["pipeline.multiply_cycles"]
    known = {"No_OpClass", "IntAlu", "IntMult", *_MEMORY_CLASSES}
    others = [name for name in objects.OpClass.vals if name not in known]
    return [
        _unit(["IntAlu"], 1, 1, _timings(_BRANCH) + _timings(_ANY, suppress=True)),
        # Minor keeps a result in its unit until it retires, in order. These stand for one ALU and
        # the pipeline registers behind it: at most one of them starts an instruction in a cycle.
        *(_alu() for _ in range(max(load_cycles, multiply_cycles))),
        # The cache access is the load's last cycle.
        _unit(
            _MEMORY_CLASSES,
            load_cycles - 1,
            1,
            _timings(_LOAD_MULTIPLE, suppress=True) + _timings(_ANY),
        ),
        # gem5 loads two registers a micro-op, where XScale loads one a cycle.
        _unit(
            ["MemRead"],
            load_cycles - 1,
            2,
            _timings(_LOAD_MULTIPLE) + _timings(_ANY, suppress=True),
        ),
        _unit(
            ["IntMult"],
            multiply_cycles,
            max(1, multiply_cycles - 1),
            _timings(_ANY, extraAssumedLat=1),
        ),
        # No ARMv5TE program needs this unit, but Minor waits for ever for one that is missing.
        _unit(others, 1, 1, []),
    ]


def _alu() -> Any:
    timings = [
        *_timings(_NO_SHIFT),
        *_timings(_SHIFT_BY_REGISTER, extraAssumedLat=1),
        *_timings(_SHIFTED_MOVE, srcRegsRelativeLats=[0, 1]),
        *_timings(_SHIFTED_OPERAND, srcRegsRelativeLats=[1, 0, 1]),
        *_timings(_ANY),
    ]
    return _unit(["IntAlu"], _ALU_CYCLES, _ALU_CYCLES, timings)


def _unit(classes: list[str], cycles: int, repeat_cycles: int, timings: list[Any]) -> Any:
    boxed = [objects.MinorOpClass(opClass=name) for name in classes]
    return objects.MinorFU(
        opClasses=objects.MinorOpClassSet(opClasses=boxed),
        opLat=cycles,
        issueLat=repeat_cycles,
        timings=timings,
    )


def _timings(encodings: list[tuple[int, int]], **values: Any) -> list[Any]:
    values.setdefault("srcRegsRelativeLats", _FORWARDED)
    return [objects.MinorFUTiming(mask=mask, match=match, **values) for mask, match in encodings]


def _predictor(machine: dict[str, Any], btb_ways_work: bool) -> Any:
    btb = objects.SimpleBTB(numEntries=machine["predictor.btb_entries"], instShiftAmt=2)
    # With one way an update replaces the branch's own entry, so it can leave no duplicate.
    if btb_ways_work:
        btb.associativity = machine["predictor.btb_ways"]
    # The size is in bits. The shift is given because its default differs between versions.
    bimodal = objects.LocalBP(
        localPredictorSize=2 * machine["predictor.counters"], localCtrBits=2, instShiftAmt=2
    )
    predictor = bimodal
    if _PREDICTOR_IS_CHILD:
        predictor = objects.BranchPredictor(conditionalBranchPred=bimodal, instShiftAmt=2)
    predictor.btb = btb
    predictor.ras = NULL
    predictor.indirectBranchPred = NULL
    return predictor
