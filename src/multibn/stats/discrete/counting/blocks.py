"""A block of 512 rows as one SIMD value.

Numba's vectoriser needs long loops to pay off, and most contexts fill only a few blocks.
LLVM lowers these operations to whatever the CPU has, from AVX-512 down to scalar words.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from multibn.jit import intrinsic

WORDS = 8
ROWS = 64 * WORDS

_LANES = ir.VectorType(ir.IntType(64), WORDS)


class BlockType(types.Type):
    def __init__(self) -> None:
        super().__init__("multibn.Block")


@register_model(BlockType)
class BlockModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: BlockType) -> None:
        super().__init__(manager, kind, _LANES)


BLOCK = BlockType()


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Where `array[row, block]` starts, for a C-contiguous array of rows, blocks and words."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    row = builder.mul(arguments[1], builder.extract_value(array.shape, 1))
    first = builder.bitcast(array.data, _LANES.as_pointer())
    return builder.gep(first, [builder.add(row, arguments[2])])


def _vector_at(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> Any:
    """The address of `array[start]`, as that of a vector."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), kind.as_pointer())


def _repeated(builder: Any, value: Any, kind: Any) -> Any:
    first = builder.insert_element(kind(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), kind.count)(None))


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


@intrinsic
def load(_: Any, array: Any, row: Any, block: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return BLOCK(array, types.intp, types.intp), emit


@intrinsic
def load_halves(_: Any, words: Any, first: Any, second: Any) -> Any:
    """A block whose halves start at any two words of a flat array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        half = ir.VectorType(ir.IntType(64), WORDS // 2)
        halves = [
            builder.load(
                _vector_at(context, builder, signature, (arguments[0], start), half), align=8
            )
            for start in arguments[1:]
        ]
        return builder.shuffle_vector(
            *halves, ir.VectorType(ir.IntType(32), WORDS)([*range(WORDS)])
        )

    return BLOCK(words, types.intp, types.intp), emit


@intrinsic
def prefetch(_: Any, words: Any, start: Any) -> Any:
    """Start to load a word's cache line, without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _vector_at(context, builder, signature, arguments, ir.IntType(8))
        read, second_level, data = map(ir.IntType(32), (0, 2, 1))
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, read, second_level, data)

    return types.void(words, types.intp), emit


@intrinsic
def store(_: Any, array: Any, row: Any, block: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=8)

    return types.void(array, types.intp, types.intp, BLOCK), emit


@intrinsic
def both(_: Any, left: Any, right: Any) -> Any:
    """The rows that are in both blocks."""
    return BLOCK(BLOCK, BLOCK), lambda _, builder, __, blocks: builder.and_(*blocks)


@intrinsic
def add_three(_: Any, first: Any, second: Any, third: Any) -> Any:
    """Add three blocks bit by bit. Return the sums' lower bits, and their upper bits."""

    def emit(context: Any, builder: Any, signature: Any, blocks: Any) -> Any:
        a, b, c = blocks
        odd = builder.xor(a, b)
        upper = builder.or_(builder.and_(a, b), builder.and_(odd, c))
        return context.make_tuple(builder, signature.return_type, [builder.xor(odd, c), upper])

    return types.UniTuple(BLOCK, 2)(BLOCK, BLOCK, BLOCK), emit


@intrinsic
def new_tally(_: Any) -> Any:
    """A running count of rows, kept lane by lane."""
    return BLOCK(), lambda *_: ir.Constant(_LANES, None)


@intrinsic
def add_rows(_: Any, tally: Any, block: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, blocks: Any) -> Any:
        return builder.add(blocks[0], _call(builder, "llvm.ctpop.v8i64", _LANES, blocks[1]))

    return BLOCK(BLOCK, BLOCK), emit


@intrinsic
def total(_: Any, tally: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, blocks: Any) -> Any:
        return _call(builder, "llvm.vector.reduce.add.v8i64", ir.IntType(64), blocks[0])

    return types.int64(BLOCK), emit


@intrinsic
def matches(_: Any, codes: Any, start: Any, state: Any) -> Any:
    """A word whose bit i says whether `codes[start + i]` is the state."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = ir.VectorType(ir.IntType(8), 64)
        address = _vector_at(context, builder, signature, arguments, lanes)
        wanted = _repeated(builder, arguments[2], lanes)
        equal = builder.icmp_unsigned("==", builder.load(address, align=1), wanted)
        return builder.bitcast(equal, ir.IntType(64))

    return types.uint64(codes, types.intp, types.uint8), emit


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of a word's lowest set bit, or 64 if it has none."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.uint64), emit


@intrinsic
def rarely(_: Any, condition: Any) -> Any:
    """The condition, with a hint to the compiler that it is usually false."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flag = ir.IntType(1)
        return _call(builder, "llvm.expect.i1", flag, arguments[0], flag(0))

    return types.boolean(types.boolean), emit


@intrinsic
def add_bits(_: Any, counts: Any, start: Any, word: Any, worth: Any) -> Any:
    """Add `worth` to the 32-bit `counts[start + i]` for each bit i that the word has set."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        flags, lanes = (ir.VectorType(ir.IntType(width), 64) for width in (1, 32))
        address = _vector_at(context, builder, signature, arguments, lanes)
        worths = _repeated(builder, arguments[3], lanes)
        added = builder.select(builder.bitcast(arguments[2], flags), worths, lanes(None))
        builder.store(builder.add(builder.load(address, align=4), added), address, align=4)

    return types.void(counts, types.intp, types.uint64, types.uint32), emit
