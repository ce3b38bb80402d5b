"""NamedTuples that Python passes to a kernel, which the kernel holds by reference.

Numba would pass a tuple as all the numbers in it, seven or more for each array. A call would then
have hundreds of arguments, and most of the time of compiling would go into those.

Invariant: a record is laid out once, with its nested records inside it, and is never written to.
"""

from hashlib import sha256
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import NativeValue, lower_getattr_generic, models, register_model, unbox


class Record(types.Type):
    def __init__(self, tuple_type: Any) -> None:
        self.python_class = tuple_type.instance_class
        self.fields = dict(zip(tuple_type.fields, map(by_reference, tuple_type), strict=True))
        name = f"{self.python_class.__module__}.{self.python_class.__name__}"
        super().__init__(f"{name}({', '.join(map(str, self.fields.values()))})")

    @property
    def key(self) -> Any:
        return self.python_class, *self.fields.values()

    @property
    def mangling_args(self) -> Any:
        """The full name would make symbols of several thousand characters."""
        return self.python_class.__name__, (sha256(self.name.encode()).hexdigest()[:12],)


def by_reference(kind: Any) -> Any:
    return Record(kind) if isinstance(kind, types.BaseNamedTuple) else kind


def _layout(manager: Any, kind: Any) -> Any:
    if isinstance(kind, Record):
        return ir.LiteralStructType([_layout(manager, field) for field in kind.fields.values()])
    return manager.lookup(kind).get_value_type()


@register_model(Record)
class _RecordModel(models.PrimitiveModel):
    def __init__(self, manager: Any, record: Record) -> None:
        super().__init__(manager, record, _layout(manager, record).as_pointer())


def mark_references(function: Any, target_data: Any) -> None:
    """Tell LLVM that records never change, so that it can read their fields outside loops."""
    for argument in function.args[2:]:  # The first two are for the result and for an exception.
        if isinstance(layout := getattr(argument.type, "pointee", None), ir.LiteralStructType):
            argument.attributes.update(["noalias", "readonly"])
            argument.attributes.dereferenceable = layout.get_abi_size(target_data)
            argument.attributes.align = layout.get_abi_alignment(target_data)


@lower_getattr_generic(Record)
def _read_field(context: Any, builder: Any, record: Record, address: Any, name: str) -> Any:
    field = cgutils.gep_inbounds(builder, address, 0, [*record.fields].index(name))
    return field if isinstance(record.fields[name], Record) else builder.load(field)


@unbox(Record)
def _unbox(record: Record, value: Any, unboxer: Any) -> NativeValue:
    address = cgutils.alloca_once(unboxer.builder, unboxer.context.get_value_type(record).pointee)
    _lay_out(record, value, address, unboxer)
    return NativeValue(address)


def _lay_out(kind: Any, value: Any, address: Any, unboxer: Any) -> None:
    """Copy a Python value to an address. The dispatcher has already checked its type."""
    builder, python = unboxer.builder, unboxer.pyapi
    if isinstance(kind, Record):
        for position, field in enumerate(kind.fields.values()):
            place = cgutils.gep_inbounds(builder, address, 0, position)
            _lay_out(field, python.tuple_getitem(value, position), place, unboxer)
    elif isinstance(kind, types.Array):
        python.numba_array_adaptor(value, builder.bitcast(address, python.voidptr))
    else:
        builder.store(unboxer.unbox(kind, value).value, address)
