"""The transposed bitsets, which count 512 states of a row at once.

A row is a string of bits, one for every state except each variable's last. Rows are added up in
binary, with a block for each digit of the 512 sums (Harley and Seal's carry-save adder).
Rows that fit in half a block are added two at a time, one in each half.

Invariant: once `ready`, bit `first[x] - x + s` of a row says whether variable x has state s there.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from multibn.arrays import Bools, Ints, Words
from multibn.jit import inline, inner
from multibn.stats.discrete.counting import blocks
from multibn.stats.discrete.counting.bitsets import Index, aligned_zeros
from multibn.stats.discrete.counting.blocks import (
    add_bits,
    add_three,
    load,
    load_halves,
    new_tally,
    prefetch,
    store,
)
from multibn.stats.discrete.counting.grouping import Rows

_HALF = blocks.WORDS // 2
_AHEAD = 32  # Rows are prefetched this far ahead, because a cell's rows are scattered.


class RowBits(NamedTuple):
    words: Words  # (rows × width + a block of zeros,): what is loaded past a row's end is ignored.
    width: int
    states: Ints  # The state of the index that each bit stands for.
    ready: Bools  # (1,): the words are filled on first use.
    digits: Words  # (64, 1, words): the sums' binary digits, the lowest first.
    counts: NDArray[np.uint32]  # (64 × width + 1,): by bit.


def new_row_bits(index: Index) -> RowBits:
    states = np.delete(np.arange(len(index.bits)), index.first + index.states - 1)
    width = -(-len(states) // 64)
    if width > 2:  # No row should straddle two cache lines.
        width += -width % (blocks.WORDS if width > _HALF else _HALF)
    return RowBits(
        aligned_zeros(1, index.bits.shape[1] * 64 * width + 1).ravel(),
        width,
        states,
        np.zeros(1, dtype=bool),
        aligned_zeros(64, 1),
        np.empty(64 * width + 1, dtype=np.uint32),
    )


@inline
def blocks_a_row(row_bits: RowBits, first: int, stop: int) -> float:
    """The number of blocks that each row adds, for a range of words."""
    return 0.5 if row_bits.width <= _HALF else -(-stop // blocks.WORDS) - first // blocks.WORDS


@inner
def count_all_states(row_bits: RowBits, rows: Rows, first: int, stop: int) -> None:
    """Fill `counts` for the bits in a range of words."""
    digits, length = row_bits.digits, 3
    while len(rows) >> length:
        length += 1
    for bit in range(np.uint64(64 * first), np.uint64(64 * stop)):
        row_bits.counts[bit] = 0
    for start in range(first - first % blocks.WORDS, stop, blocks.WORDS):
        _add_up(row_bits, rows, start, length)
        for digit in range(length):
            for lane in range(blocks.WORDS):
                word = start + lane if row_bits.width > _HALF else lane % _HALF
                if first <= word < stop:
                    add_bits(
                        row_bits.counts, 64 * word, digits[digit, 0, lane], np.uint32(1 << digit)
                    )


class _Addends(NamedTuple):
    """Block i is half a block of row `lefts[i]`, and half from word `shift` of `rights[i]`."""

    words: Words
    width: int
    lefts: Rows
    rights: Rows
    shift: int


@inline
def _add_up(row_bits: RowBits, rows: Rows, start: int, length: int) -> None:
    """Set `length` digits to the sum of the rows' blocks that begin at the word `start`."""
    words, width, digits = row_bits.words[start:], row_bits.width, row_bits.digits
    count, shift = (len(rows), _HALF) if width > _HALF else (len(rows) // 2, 0)
    addends = _Addends(words, width, rows, rows[len(rows) - count :], shift)
    ones = twos = fours = new_tally()
    if not shift and len(rows) % 2:
        ones = load_halves(words, rows[count] * width, len(words) - _HALF)
    for digit in range(3, length):
        store(digits, digit, 0, new_tally())
    for at in range(0, count - 7, 8):
        if shift and at + _AHEAD + 8 <= count:
            for later in range(8):
                prefetch(words, rows[np.uint64(at + _AHEAD + later)] * width)
        ones, twos, early = _add_four(addends, at, ones, twos)
        ones, twos, late = _add_four(addends, at + 4, ones, twos)
        fours, eights = add_three(fours, early, late)
        _carry(digits, 3, length, eights)
    store(digits, 0, 0, ones)
    store(digits, 1, 0, twos)
    store(digits, 2, 0, fours)
    for at in range(count - count % 8, count):
        _carry(digits, 0, length, _block(addends, at))


@inline
def _add_four(addends: _Addends, at: int, ones: Any, twos: Any) -> Any:
    """The two lowest digits after four more blocks, and what is carried to the third."""
    ones, early = add_three(ones, _block(addends, at), _block(addends, at + 1))
    ones, late = add_three(ones, _block(addends, at + 2), _block(addends, at + 3))
    twos, fours = add_three(twos, early, late)
    return ones, twos, fours


@inline
def _block(addends: _Addends, at: int) -> Any:
    words, width, lefts, rights, shift = addends
    return load_halves(words, lefts[np.uint64(at)] * width, rights[np.uint64(at)] * width + shift)


@inline
def _carry(digits: Words, lowest: int, length: int, carried: Any) -> None:
    for digit in range(lowest, length):
        kept, carried = add_three(load(digits, digit, 0), carried, new_tally())
        store(digits, digit, 0, kept)


@inner
def fill(row_bits: RowBits, bits: Words) -> None:
    """Transpose squares of 64 states by 64 rows, by swapping ever smaller off-diagonal quarters.

    The squares of a block's eight words are transposed side by side, in `digits`.
    """
    row_bits.ready[0] = True
    squares, states = row_bits.digits, row_bits.states
    for block in range(bits.shape[1]):
        for word in range((len(states) + 63) // 64):
            for bit in range(min(64, len(states) - 64 * word)):
                store(squares, bit, 0, load(bits, states[64 * word + bit], block))
            half, mask = 32, np.uint64(0xFFFFFFFF)
            while half:
                for pair in range(32):
                    low = pair + (pair & -half)
                    lower, upper = squares[low, 0], squares[low + half, 0]
                    for lane in range(blocks.WORDS):
                        moved = (lower[lane] >> np.uint64(half) ^ upper[lane]) & mask
                        lower[lane] ^= moved << np.uint64(half)
                        upper[lane] ^= moved
                half //= 2
                mask ^= mask << np.uint64(half)
            for row in range(blocks.ROWS):
                at = (block * blocks.ROWS + row) * row_bits.width + word
                row_bits.words[np.uint64(at)] = squares[row & 63, 0, row >> 6]
