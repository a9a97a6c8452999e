"""The operations across a subgroup's lanes that NVIDIA's and AMD's hardware has.

Each but `ACTIVE` takes first the mask of the lanes that execute it, an integer as wide as the
subgroup.
"""

from spirula.ir.effects import CONVERGENT, define

# The mask itself. Immediates: whether every lane that has not ended gets here.
ACTIVE = define("lanes.active", CONVERGENT)
BALLOT = define("lanes.ballot", CONVERGENT)  # Operand: a bool.
SHUFFLE = define("lanes.shuffle", CONVERGENT)  # Operands: an i32, and the lane to read.
READ = define("lanes.read", CONVERGENT)  # The same, where all read one lane.
BUTTERFLY = define("lanes.butterfly", CONVERGENT)  # Operand: an i32. Immediates: an xor below 32.
