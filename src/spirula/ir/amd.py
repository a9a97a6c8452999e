"""Operations that only AMD's targets know.

`VALUE`, `FETCH` and `EFFECT` call the intrinsic `llvm.amdgcn.<name>`, where the name is their
immediate. They differ in what a pass may assume of the call.
"""

from spirula.ir.effects import CONVERGENT, PURE, READS, UNKNOWN, define

VALUE = define("amd.value", PURE)
FETCH = define("amd.fetch", READS | CONVERGENT)
EFFECT = define("amd.effect", UNKNOWN)

# The `StorageBuffer` pointer to the start of the buffer that its operand, four i32s, describes.
BUFFER_POINTER = define("amd.buffer_pointer", PURE)
