"""The pipelines under test: every combination of stages, with work for several waves."""

from tests.graphics.scene import Scene

RESOURCES = """
layout(push_constant) uniform Push { vec4 tint; float table[28]; };
layout(set = 0, binding = 0) uniform Frame { mat4 turn; vec4 palette[8]; };
layout(set = 1, binding = 1) readonly buffer Rows { float values[]; } rows[4];
layout(set = 0, binding = 2) uniform sampler2D plain;
layout(set = 0, binding = 3) uniform sampler2DArray layers;
layout(set = 1, binding = 4) uniform samplerCube cube;
layout(set = 1, binding = 5) uniform sampler3D volume;
"""


def glsl(declarations, body):
    return f"#version 460\n{declarations}\nvoid main() {{\n{body}\n}}\n"


def vert(body="color = extra;", more=""):
    declarations = """
layout(location = 0) in vec4 position;
layout(location = 0) out vec4 color;
""" + ("layout(location = 1) in vec4 extra;\n" if "extra" in body else "")
    return glsl(declarations + more, f"gl_Position = position;\n{body}")


def frag(body="result = color;", more="", outputs="layout(location = 0) out vec4 result;"):
    return glsl(f"{more}\nlayout(location = 0) in vec4 color;\n{outputs}", body)


def tesc(vertices, body, more=""):
    declarations = f"""
layout(vertices = {vertices}) out;
layout(location = 0) in vec4 color[];
layout(location = 0) out vec4 control[];
{more}
#define ID gl_InvocationID"""
    return glsl(declarations, body)


def tese(qualifiers, body, more=""):
    declarations = f"""
layout({qualifiers}) in;
layout(location = 0) in vec4 control[];
layout(location = 0) out vec4 color;
{more}
#define U gl_TessCoord.x
#define V gl_TessCoord.y
#define P(k) gl_in[k].gl_Position"""
    return glsl(declarations, body)


def geom(takes, gives, body, more=""):
    declarations = f"""
layout({takes}) in;
layout({gives}) out;
layout(location = 0) in vec4 given[];
layout(location = 0) out vec4 color;
{more}
#define P(k) gl_in[k].gl_Position"""
    return glsl(declarations, body)


COPY_CONTROL = tesc(3, """
    gl_out[ID].gl_Position = gl_in[2 - ID].gl_Position;
    control[ID] = color[ID] + gl_PrimitiveID / 64.0;
    gl_TessLevelOuter = float[](1, 2, 1 + gl_PrimitiveID % 3, 0);
    gl_TessLevelInner[0] = 2;""")  # fmt: skip
ON_TRIANGLES = tese("triangles", """
    gl_Position = U * P(0) + V * P(1) + gl_TessCoord.z * P(2);
    color = U * control[0] + V * control[2] + gl_PrimitiveID / 32.0;""")  # fmt: skip
SOME_STRIPS = geom("triangles, invocations = 2", "triangle_strip, max_vertices = 4", """
    for (int k = 0; k < (gl_PrimitiveIDIn + gl_InvocationID) % 3 + 2; k++) {
        gl_Position = P(k % 3) + vec4(0.1 * gl_InvocationID, 0.15 * (k / 3), 0, 0);
        color = given[2 - k % 3] * (k + 1);
        EmitVertex();
    }""")  # fmt: skip
TESSELLATED = {"vert": vert(), "tesc": COPY_CONTROL, "tese": ON_TRIANGLES}

# Simple enough that RADV's choice of user registers and parameters is known.
CALIBRATING = {
    "plain": Scene({"vert": vert(), "frag": frag()}, vertices=300),
    "textured": Scene(
        {
            "vert": vert(),
            "frag": frag("""
    result = texture(plain, color.xy, -16.0);
    result += vec4(dFdxFine(color.x), dFdyFine(color.y), gl_FragCoord.w, gl_FrontFacing);
    gl_FragDepth = 0.1 + 0.5 * color.w;
    if (color.z < 0.3) discard;""", "layout(binding = 2) uniform sampler2D plain;"),
        },
        formats=("R32G32B32A32_SFLOAT", "R8G8B8A8_UNORM"),
        colors=("R16G16B16A16_SFLOAT",),
    ),
    "geometry": Scene({"vert": vert(), "geom": SOME_STRIPS, "frag": frag()}),
    "tessellation": Scene({**TESSELLATED, "frag": frag()}),
    "five stages": Scene({**TESSELLATED, "geom": SOME_STRIPS, "frag": frag()}, vertices=45),
}  # fmt: skip

_FORMATS = (
    "R8G8_SNORM", "R16G16B16_SFLOAT", "B8G8R8A8_UNORM", "A2B10G10R10_SNORM_PACK32",
    "R16G16B16A16_USCALED", "B10G11R11_UFLOAT_PACK32", "R32G32_SFLOAT", "R8G8B8_SINT", "R16_UINT",
)  # fmt: skip
_TYPES = ["vec4"] * 7 + ["ivec4", "uvec4"]

SCENES = CALIBRATING | {
    "vertex alone": Scene({"vert": vert("color = extra * gl_VertexIndex;")}, "line_list", 300),
    "instances": Scene(
        {
            "vert": vert("""
    gl_Position.x += 0.05 * (gl_InstanceIndex - gl_BaseInstance);
    color = vec4(extra.xy, gl_VertexIndex - gl_BaseVertex, gl_InstanceIndex) / 8;"""),
            "frag": frag(),
        },
        "triangle_strip", vertices=50, instances=3, per_instance=(1,),
    ),
    "vertex formats": Scene(
        {
            "vert": glsl(
                "layout(location = 0) in vec4 position;\n" + "\n".join(
                    f"layout(location = {k + 1}) in {type} in{k};\n"
                    f"layout(location = {k}) out {type} out{k};"
                    for k, type in enumerate(_TYPES)
                ),
                "gl_Position = position; gl_PointSize = 1;"
                + "".join(f"out{k} = in{k};" for k in range(9)),
            )
        },
        "point_list", formats=("R32G32B32A32_SFLOAT", *_FORMATS),
    ),
    "buffers and push constants": Scene({
        "vert": vert("""
    color = turn * extra + palette[gl_VertexIndex % 8] * tint;
    color.x += rows[2].values[gl_VertexIndex % 64] + rows[1].values.length();""", RESOURCES),
        "frag": frag("""
    result = color * table[int(gl_FragCoord.x) % 28];
    result += rows[int(tint.x * 4)].values[5];""", RESOURCES),
    }),
    "interpolation": Scene({
        "vert": vert("""
    color = unused = extra;
    screen = extra.yx;
    number = gl_VertexIndex;
    same = 0.25;
    bases = extra.wzyx;""", """
layout(location = 1) noperspective out vec2 screen;
layout(location = 1, component = 2) noperspective out float same;
layout(location = 2) flat out int number;
layout(location = 3) out vec4 unused;
layout(location = 4) centroid out vec4 bases;"""),
        "frag": frag("""
    result.xy = screen + same;
    result.z = number / 64.0 + color[number % 4];
    result.w = bases.y + interpolateAtCentroid(color.z);""", """
layout(location = 1) noperspective in vec2 screen;
layout(location = 1, component = 2) noperspective in float same;
layout(location = 2) flat in int number;
layout(location = 4) centroid in vec4 bases;"""),
    }),
    "primitive id": Scene(
        {"vert": vert(), "frag": frag("result = color + gl_PrimitiveID;")}, vertices=300
    ),
    "derivatives": Scene({
        "vert": vert(),
        "frag": frag("""
    vec2 at = gl_FragCoord.xy * gl_FragCoord.yx / 32;
    result = vec4(dFdxFine(at.x), dFdyFine(at.y), fwidthFine(color.z), gl_FragCoord.z);
    result.w += float(gl_HelperInvocation);"""),
    }),
    "sampling": Scene(
        {
            "vert": vert("color = extra + textureLod(plain, extra.xy, 1) / 16;", RESOURCES),
            "frag": frag("""
    result[0] = textureLod(plain, color.xy, 2) + textureLodOffset(plain, color.zw, 0, ivec2(1, -2));
    result[1] = texture(layers, color.xyz * vec3(1, 1, 3)) + texture(volume, color.zyx);
    result[2] = textureLod(cube, color.xyz - 0.5, 0) + textureProjLod(plain, color.xyz + 0.5, 0);
    result[3] = texelFetch(plain, ivec2(gl_FragCoord.xy) % 2, 1);
    result[3] += textureGather(plain, color.xy, 2);
    result[4] = textureGrad(plain, color.xy, vec2(0.5, 0), vec2(0));
    result[4] += vec4(textureSize(layers, 0), textureQueryLevels(plain));""",
                RESOURCES, "layout(location = 0) out vec4 result[5];"),
        },
        colors=("R32G32B32A32_SFLOAT",) * 5,
    ),
    "colour formats": Scene(
        {
            "vert": vert(),
            "frag": frag("""
    for (int k = 0; k < 4; k++) floats[k] = 2 * color.yzwx - 0.3 * k;
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    bytes = uvec4(pixel, pixel * 7);
    shorts = 1000 - pixel * 900;
    word = uint(pixel.x) << 24;""", outputs="""
layout(location = 0) out vec4 floats[4];
layout(location = 4) out uvec4 bytes;
layout(location = 5) out ivec2 shorts;
layout(location = 6) out uint word;"""),
        },
        colors=(
            "R8G8B8A8_UNORM", "R16G16B16A16_UNORM", "R16G16_SNORM", "R32G32_SFLOAT",
            "R8G8B8A8_UINT", "R16G16_SINT", "R32_UINT",
        ),
    ),
    "half outputs": Scene(
        {
            "vert": vert(),
            "frag": frag(
                "result = f16vec4(color) * 2.0hf;",
                "#extension GL_EXT_shader_explicit_arithmetic_types : require",
                "layout(location = 0) out f16vec4 result;",
            ),
        },
        colors=("R16G16B16A16_SFLOAT",),
    ),
    "null export": Scene(
        {
            "vert": vert(),
            "frag": frag("""
    for (int k = 0; k < 4; k++) {
        if (color[k] > 0.8) { if (k > 0) discard; break; }
    }""", outputs=""),
        },
        colors=(),
    ),
    "demotion": Scene({
        "vert": vert(),
        "frag": frag(
            "if (color.x > 0.6) demote;"
            "result = vec4(dFdxFine(color.xy), color.z, helperInvocationEXT());",
            "#extension GL_EXT_demote_to_helper_invocation : require",
        ),
    }),
    "points to quads": Scene(
        {
            "vert": vert(),
            "geom": geom("points", "triangle_strip, max_vertices = 4", """
    for (int k = 0; k < 4; k++) {
        gl_Position = P(0) + 0.1 * vec4(k % 2, k / 2, 0, 0);
        color = given[0];
        gl_PrimitiveID = 3 * gl_PrimitiveIDIn;
        EmitVertex();
    }"""),
            "frag": frag("result = color + gl_PrimitiveID;"),
        },
        "point_list",
    ),
    "broken lines": Scene(
        {
            "vert": vert(),
            "geom": geom("triangles_adjacency", "line_strip, max_vertices = 7", """
    for (int k = 0; k < 6; k++) {
        gl_Position = P(k);
        color = given[5 - k];
        EmitVertex();
        if (given[k].x > 0.6) EndPrimitive();
    }"""),
        },
        "triangle_list_with_adjacency", vertices=420,
    ),
    "groups that emit nothing": Scene(
        {
            "vert": vert(),
            "geom": geom("lines", "points, max_vertices = 20", """
    for (int k = 0; k < (gl_PrimitiveIDIn < 30 ? 0 : gl_PrimitiveIDIn % 21); k++) {
        gl_Position = mix(P(0), P(1), k / 20.0);
        gl_PointSize = 1;
        color = given[k % 2];
        EmitVertex();
    }"""),
        },
        "line_list", vertices=100,
    ),
    "a group for each invocation": Scene(
        {
            "vert": vert(),
            "geom": geom("lines_adjacency, invocations = 3", "line_strip, max_vertices = 100", """
    for (int k = 0; k < 70 + 10 * gl_InvocationID; k++) {
        gl_Position = mix(P(1), P(3), k / 100.0);
        color = given[gl_InvocationID];
        EmitVertex();
    }"""),
        },
        "line_list_with_adjacency", vertices=8,
    ),
    "quads with shared outputs": Scene(
        {
            "vert": vert(),
            "tesc": tesc(4, """
    gl_out[ID].gl_Position = gl_in[ID].gl_Position;
    control[ID] = color[ID] + color[gl_PatchVerticesIn - 1];
    gl_TessLevelOuter[ID] = 1 + (ID + gl_PrimitiveID) % 3;
    barrier();
    if (ID == 3) mean = (control[0] + control[1] + control[2]) / 3;
    if (ID == 1) gl_TessLevelInner = float[](gl_TessLevelOuter[2], gl_TessLevelOuter[3]);""",
                "layout(location = 1) patch out vec4 mean;"),
            "tese": tese("quads, fractional_odd_spacing, cw", """
    gl_Position = mix(mix(P(0), P(1), U), mix(P(2), P(3), U), V);
    color = mean + control[gl_PatchVerticesIn - 1] * gl_TessLevelInner[1];
    color += gl_TessLevelOuter[2];""",
                "layout(location = 1) patch in vec4 mean;"),
            "frag": frag("result = color + gl_PrimitiveID;"),
        },
        vertices=220, patch_size=5,
    ),
    "isolines": Scene(
        {
            "vert": vert(),
            "tesc": tesc(16, """
    gl_out[ID].gl_Position = mix(gl_in[0].gl_Position, gl_in[1].gl_Position, ID / 15.0);
    control[ID] = color[ID % 2] * ID;
    if (ID == 15) { gl_TessLevelOuter[0] = gl_PrimitiveID % 3; gl_TessLevelOuter[1] = 4; }"""),
            "tese": tese("isolines", """
    gl_Position = P(int(U * 12.5)) + V;
    color = control[int(V * 9 + 0.1)];"""),
        },
        vertices=50, patch_size=2,
    ),
    "tessellated points to geometry": Scene(
        {
            **TESSELLATED,
            "tese": ON_TRIANGLES.replace("triangles", "triangles, point_mode"),
            "geom": geom("points", "points, max_vertices = 2", """
    for (int k = 0; k < 2; k++) {
        gl_Position = P(0) + k;
        gl_PointSize = 1;
        color = given[0].wzyx;
        EmitVertex();
    }"""),
        },
        vertices=60,
    ),
}  # fmt: skip
