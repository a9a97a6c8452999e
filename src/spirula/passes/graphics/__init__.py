"""Turns the stages of a Vulkan pipeline into the hardware shaders of an AMD GPU, all in the IR.

| Hardware shader | Stages |
|---|---|
| HS | vertex, then tessellation control |
| GS | vertex or tessellation evaluation, then geometry if there is one (NGG) |
| PS | fragment |
| CS | compute |

`interface` makes every input and output a load or store of one word, and `linking` drops those that
no neighbour needs. `pipeline` then builds each hardware shader round its stages, with `vertex`,
`tessellation`, `ngg`, `geometry` and `fragment`. `resources` and `images` lower descriptors and
their uses, and `hardware` names the registers.
"""
