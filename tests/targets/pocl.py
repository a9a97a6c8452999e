"""What the tests do on PoCL. Each function gives back its arrays, since it runs elsewhere."""


def _queue():
    import pyopencl as cl

    return cl.CommandQueue(cl.create_some_context(interactive=False))


def run_on_array(code, array):
    import pyopencl as cl

    queue = _queue()
    buffer = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array)
    cl.Program(queue.context, code).build().test(queue, array.shape, None, buffer)
    cl.enqueue_copy(queue, array, buffer)
    return array


def run_python_kernel(code, entry, arguments, grid):
    from examples import opencl_host

    opencl_host.launch(_queue(), code, entry, arguments, grid)
    return arguments
