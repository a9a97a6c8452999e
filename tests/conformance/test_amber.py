import pytest

from conformance.amber_data import Mismatch
from conformance.amber_scripts import run_script

SOURCE = """#version 430
layout(binding = 0) buffer Data { vec3 values[]; };
void main() { values[gl_GlobalInvocationID.x] *= 2; }
"""
SCRIPTS = {
    "amber": f"""SHADER compute twice GLSL\n{SOURCE}END
        BUFFER data DATA_TYPE vec3<float> SIZE 2 SERIES_FROM 1 INC_BY 1
        PIPELINE compute main
          ATTACH twice
          BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
        END
        RUN main 2 1 1
        EXPECT data IDX 0 TOLERANCE 1% EQ 2 4 6 8 10 LAST""",
    "vkscript": f"""[compute shader]\n{SOURCE}[test]
        ssbo 0 subdata vec3 0 1 2 3 4 5 6
        compute 2 1 1
        tolerance 1%
        probe ssbo vec3 0 16 ~= 8 10 LAST""",
}


@pytest.mark.parametrize("suffix", SCRIPTS)
def test_a_script_passes_only_within_its_tolerance(suffix, tmp_path):
    path = tmp_path / f"script.{suffix}"
    path.write_text(SCRIPTS[suffix].replace("LAST", "12.1"))
    run_script(path, "cpu")
    path.write_text(SCRIPTS[suffix].replace("LAST", "12.2"))
    with pytest.raises(Mismatch, match=r"is 12\.0, not"):
        run_script(path, "cpu")
