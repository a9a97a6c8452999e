"""An LLVM module written for Vulkan compiles to a shader with the interface that it declared."""

import numpy as np

import spirula as sp
from tests.frontends.llvm.test_producers import HLSL, compiled


def test_hlsl_keeps_its_descriptors_and_push_constants():
    triple = "spirv1.6-unknown-vulkan1.3-compute"
    flags = ("-cc1", "-triple", triple, "-x", "hlsl", "-hlsl-entry", "main", "-emit-llvm", "-O2")
    source = sp.load(compiled(HLSL, "clang-22", *flags))
    shader = sp.load(source.compile("vulkan"))
    for module in (source, shader):
        resources = module.reflect()["entry_points"][0]["resources"]
        assert [(found["set"], found["binding"], found["kind"]) for found in resources] == [
            (0, 1, "uniform_buffer"),
            (0, 2, "storage_buffer"),
            (1, 0, "storage_buffer"),
        ]

    settings = np.array([4, 0, 0, 0, 10, 0, 0, 0, 20, 0, 0, 0], np.float32)
    x = np.linspace(0, 1, 8, dtype=np.float32)
    items = np.zeros(8, [("key", "i4"), ("place", "2f4")])
    shader["main"](settings, x, items, 7, 0.5, grid=8, device="vulkan")
    assert items["key"].tolist() == [*range(100, 107), 0]
    np.testing.assert_array_equal(items["place"][:7, 0], x[:0:-1] * 4)
    assert items["place"][:2, 1].tolist() == [10.5, 20.5]
