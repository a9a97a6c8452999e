"""Graphics pipelines on the wave model, beside lavapipe's results and RADV's code."""
