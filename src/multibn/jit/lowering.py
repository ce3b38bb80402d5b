"""Short LLVM code for what kernels mostly do: index contiguous arrays, and loop over ranges.

Numba's general code takes about 35 instructions for an element, 120 for a slice and 80 for a loop,
and LLVM then spends its time removing them. The results here are the same. Every other operation,
and all indexing under bounds checks, is left to Numba.
"""

from typing import Any

from numba.core import cgutils, compiler_machinery, lowering, typed_passes, types

_ITEMS, _ITEM_SIZE, _DATA, _SHAPE, _STRIDES = range(2, 7)  # Members of Numba's arrays.
_ZERO, _ONE = cgutils.intp_t(0), cgutils.intp_t(1)


class _Lower(lowering.Lower):
    def lower_getitem(self, result: Any, call: Any, array: Any, index: Any, signature: Any) -> Any:
        kind, item = self.typeof(array.name), signature.return_type
        if not self._is_plain(kind, signature.args[1]):
            return super().lower_getitem(result, call, array, index, signature)
        address, shape = self._locate(array, index, signature.args[1])
        if shape:
            value = self._view(item, address, shape)
        else:
            value = self.context.unpack_value(self.builder, item, address)
        return self.context.cast(self.builder, value, item, result)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        kind = self.typeof(array.name)
        if self._is_plain(kind, signature.args[1]):
            address, shape = self._locate(array, index, signature.args[1])
            if not shape:
                element = self._cast_var(value, kind.dtype)
                return self.context.pack_value(self.builder, kind.dtype, element, address)
        return super().lower_setitem(array, index, value, signature)

    def lower_expr(self, result: Any, expression: Any) -> Any:
        if expression.op == "getiter" and result == types.range_iter64_type:
            return self._start_range(self.loadvar(expression.value.name), result)
        if expression.op == "iternext":
            kind, loop = self.typeof(expression.value.name), self.loadvar(expression.value.name)
            if kind == types.range_iter64_type:
                return self._next_in_range(loop, result)
        return super().lower_expr(result, expression)

    def _is_plain(self, array: Any, index: Any) -> bool:
        """Is this a contiguous array, indexed by integers and perhaps a last slice of step 1?"""
        *leading, last = getattr(index, "types", [index])
        return (
            isinstance(array, types.Array)
            and array.layout == "C"
            and not self.context.enable_boundscheck
            and all(kind in (types.intp, types.uintp) for kind in leading)
            and last in (types.intp, types.uintp, types.slice2_type)
        )

    def _locate(self, array: Any, index: Any, index_type: Any) -> tuple[Any, list[Any]]:
        """The address of the first element that the index picks, and the shape of what it picks."""
        builder, value = self.builder, self.loadvar(array.name)
        kinds, indices = [index_type], [self._cast_var(index, index_type)]
        if hasattr(index_type, "types"):  # It is a tuple.
            kinds, indices = index_type.types, cgutils.unpack_tuple(builder, indices[0])
        offset, shape = _ZERO, []
        for axis in range(self.typeof(array.name).ndim):
            size = builder.extract_value(value, [_SHAPE, axis])
            if axis >= len(indices):
                start = _ZERO
                shape.append(size)
            elif kinds[axis] == types.slice2_type:
                ends = (builder.extract_value(indices[axis], end) for end in range(2))
                start, stop = (self._clip(self._wrap(end, size), size) for end in ends)
                shape.append(self._clip(builder.sub(stop, start), size))
            else:
                start = self._wrap(indices[axis], size) if kinds[axis].signed else indices[axis]
            offset = builder.add(builder.mul(offset, size), start) if axis else start
        return builder.gep(builder.extract_value(value, _DATA), [offset]), shape

    def _wrap(self, index: Any, size: Any) -> Any:
        """A negative index counts from the end."""
        is_negative = self.builder.icmp_signed("<", index, _ZERO)
        return self.builder.select(is_negative, self.builder.add(index, size), index)

    def _clip(self, index: Any, size: Any) -> Any:
        index = self.builder.select(self.builder.icmp_signed(">", index, size), size, index)
        return self.builder.select(self.builder.icmp_signed("<", index, _ZERO), _ZERO, index)

    def _view(self, kind: Any, address: Any, shape: list[Any]) -> Any:
        builder, view = self.builder, self.context.get_constant_null(kind)
        items, stride = _ONE, cgutils.intp_t(self.context.get_abi_sizeof(address.type.pointee))
        for axis in reversed(range(len(shape))):
            view = builder.insert_value(view, shape[axis], [_SHAPE, axis])
            view = builder.insert_value(view, builder.mul(items, stride), [_STRIDES, axis])
            items = builder.mul(items, shape[axis])
        for member, value in ((_ITEMS, items), (_ITEM_SIZE, stride), (_DATA, address)):
            view = builder.insert_value(view, value, member)
        return view

    def _start_range(self, span: Any, kind: Any) -> Any:
        start, stop, step = (self.builder.extract_value(span, member) for member in range(3))
        position = cgutils.alloca_once_value(self.builder, start)
        return self._struct(kind, position, stop, step)

    def _next_in_range(self, loop: Any, kind: Any) -> Any:
        """The loop's next value, and whether it is still in range."""
        builder = self.builder
        position, stop, step = (builder.extract_value(loop, member) for member in range(3))
        value = builder.load(position)
        builder.store(builder.add(value, step, flags=["nsw"]), position)
        is_below, is_above = (builder.icmp_signed(order, value, stop) for order in "<>")
        ascends = builder.icmp_signed(">", step, _ZERO)
        return self._struct(kind, value, builder.select(ascends, is_below, is_above))

    def _struct(self, kind: Any, *members: Any) -> Any:
        struct = self.context.get_constant_null(kind)
        for position, member in enumerate(members):
            struct = self.builder.insert_value(struct, member, position)
        return struct


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class ShortLowering(typed_passes.NativeLowering):
    _name = "multibn_lowering"
    lowering_class = _Lower
