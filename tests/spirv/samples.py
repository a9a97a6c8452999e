"""Modules for tests, made by outside tools from text."""

import subprocess
import tempfile
from pathlib import Path

from scripts import tools

SHADER = """\
OpCapability Shader
OpCapability Int64
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %id %data
OpExecutionMode %main LocalSize 4 1 1
%file = OpString "a \\"quoted\\" \\\\ größe.comp"
OpName %main "main"
OpMemberName %Data 0 "values"
OpDecorate %id BuiltIn GlobalInvocationId
OpDecorate %floats ArrayStride 4
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%long = OpTypeInt 64 1
%float = OpTypeFloat 32
%uvec3 = OpTypeVector %uint 3
%floats = OpTypeRuntimeArray %float
%Data = OpTypeStruct %floats
%in_ptr = OpTypePointer Input %uvec3
%data_ptr = OpTypePointer StorageBuffer %Data
%float_ptr = OpTypePointer StorageBuffer %float
%signature = OpTypeFunction %void
%zero = OpConstant %uint 0
%minus = OpConstant %long -5000000000
%half = OpConstant %float 0.5
%sum = OpSpecConstantOp %uint IAdd %zero %zero
%id = OpVariable %in_ptr Input
%data = OpVariable %data_ptr StorageBuffer
%main = OpFunction %void None %signature
%start = OpLabel
OpLine %file 3 1
%ids = OpLoad %uvec3 %id
%x = OpCompositeExtract %uint %ids 0
%element = OpAccessChain %float_ptr %data %zero %x
%old = OpLoad %float %element Volatile|Aligned 4
OpSelectionMerge %end None
OpSwitch %minus %end -5000000000 %case
%case = OpLabel
%root = OpExtInst %float %glsl Sqrt %old
OpBranch %end
%end = OpLabel
%new = OpPhi %float %half %start %root %case
OpStore %element %new
OpReturn
OpFunctionEnd
"""


def spirv_as(text, *options):
    """The words that spirv-as gives, or None if it refuses the text."""
    command = [tools.find("spirv-as"), *options, "-", "-o", "-"]
    result = subprocess.run(command, input=text.encode(), capture_output=True)
    return None if result.returncode else result.stdout


def glsl(source, stage="comp", optimize=False):
    """A shader compiled by glslang and, to bring in phis, perhaps by spirv-opt."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "shader.spv")
        command = [tools.find("glslang"), "--target-env", "vulkan1.2", "--stdin", "-S", stage]
        text = f"#version 460\n{source}"
        result = subprocess.run([*command, "-o", path], input=text, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout
        if optimize:
            subprocess.run([tools.find("spirv-opt"), "-O", path, "-o", path], check=True)
        return path.read_bytes()
