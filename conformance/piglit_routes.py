"""The ways from a piglit program's bitcode to a device. Each gives a function that runs a case."""

import os
from functools import cache

import spirula as sp
from conformance.piglit_format import SLACK
from scripts import tools


def _value(argument):
    return argument.data[0, 0] if argument.lanes == 1 else argument.data[0]


def _argument(argument):
    settings = argument.settings
    match argument.kind:
        case "image":
            return sp.Image(argument.data)
        case "sampler":
            return sp.Sampler(
                normalized=settings["normalized_coords"] == "1",
                addressing=settings["addressing_mode"].lower(),
                filter=settings["filter_mode"].lower(),
            )
        case "value":
            return _value(argument)
    return sp.Local(argument.data.nbytes) if argument.kind == "local" else argument.data


def on_device(module, device):
    def launch(case, arguments):
        if case.offset and any(case.offset):
            raise sp.Error("a launch has no global offset")
        values = map(_argument, arguments)
        module[case.kernel](*values, grid=case.grid, group=case.group, device=device)

    return launch


@cache
def _intel_runtime():
    """PyOpenCL, which must be imported after the runtime is chosen, a context and a queue."""
    os.environ["OCL_ICD_VENDORS"] = str(tools.INTEL / "lib/libintelocl.so")
    import pyopencl as cl

    (platform,) = (found for found in cl.get_platforms() if "Intel" in found.name)
    context = cl.Context(platform.get_devices()[:1])
    return cl, context, cl.CommandQueue(context)


def on_opencl(code):
    cl, context, queue = _intel_runtime()
    program = cl.Program(context, code).build()
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR

    def upload(argument):
        settings, data = argument.settings, argument.data
        match argument.kind:
            case "buffer":
                return cl.Buffer(context, flags, hostbuf=data.tobytes() + bytes(SLACK))
            case "image":
                order = getattr(cl.channel_order, settings["image_channel_order"])
                type = getattr(cl.channel_type, settings["image_channel_data_type"])
                format, shape = cl.ImageFormat(order, type), data.shape[1::-1]
                return cl.create_image(context, flags, format, shape, hostbuf=data)
            case "sampler":
                return cl.Sampler(
                    context,
                    settings["normalized_coords"] == "1",
                    getattr(cl.addressing_mode, settings["addressing_mode"]),
                    getattr(cl.filter_mode, settings["filter_mode"]),
                )
        return cl.LocalMemory(data.nbytes) if argument.kind == "local" else data[0]

    def launch(case, arguments):
        kernel, values = cl.Kernel(program, case.kernel), list(map(upload, arguments))
        for index, value in enumerate(values):
            kernel.set_arg(index, value)
        cl.enqueue_nd_range_kernel(queue, kernel, case.grid, case.group, case.offset)
        for index in case.outputs:
            data, region = arguments[index].data, {}
            if arguments[index].kind == "image":
                region = {"origin": (0, 0), "region": data.shape[1::-1]}
            cl.enqueue_copy(queue, data, values[index], **region)

    return launch
