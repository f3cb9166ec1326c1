"""A trop_message, and the array of bytes as which Ray carries it without copies."""

import ctypes
from ctypes import c_char_p, c_size_t, c_void_p

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]


class Message(ctypes.Structure):
    _fields_ = (("bytes", c_void_p), ("size", c_size_t), ("host", c_char_p))

    @classmethod
    def of(cls, array: Bytes, host: bytes | None = None) -> "Message":
        """It points into the array, which must outlast it."""
        return cls(array.ctypes.data, array.nbytes, host)

    def copy(self) -> Bytes:
        array = np.empty(self.size, np.uint8)
        ctypes.memmove(array.ctypes.data, self.bytes, self.size)
        return array
